#!/bin/sh
# Usage: embed.sh FOLDER FILE... Writes the files as the table that lib/base/embedded.h declares.
set -eu
cd "$1"
shift

echo '#include "base/embedded.h"'
index=0
for file; do
    echo "static const unsigned char text_${index}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '};'
    index=$((index + 1))
done

echo 'const kiln_embedded_file kiln_embedded_files[] = {'
index=0
for file; do
    name=${file#kernels/}
    echo "    {\"clkiln/${name#include/clkiln/}\", text_$index, sizeof text_$index},"
    index=$((index + 1))
done
echo '    {NULL, NULL, 0},'
echo '};'
