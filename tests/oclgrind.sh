#!/bin/sh
# Runs the tests that are tagged for it under Oclgrind, and fails on anything that Oclgrind reports.
set -eu
command -v oclgrind >/dev/null || { echo 'NOT RUN: Oclgrind is not installed, and Debian 13 has no package of it'; exit 77; }
log=$(mktemp)
trap 'rm -f "$log"' EXIT
unset CLKILN_DEVICE

status=0
for suite in ops skeleton graph source program memory kernel tune; do
    CK_INCLUDE_TAGS=oclgrind oclgrind --data-races --check-api "$BUILD_DIR/tests/$suite/check" >>"$log" 2>&1 || status=1
done
cat "$log"
# A report about a kernel names it, and one about the API names the function. Some tests fail to build on purpose.
! grep -E '^	(Kernel|Function): |OCLGRIND FATAL ERROR' "$log" | grep -qv clBuildProgram && exit $status
