/* The archive that PoCL gives as a program's binary. */
#ifndef KILN_DEVICE_POCL_ARCHIVE_H
#define KILN_DEVICE_POCL_ARCHIVE_H

#include "base/buffer.h"

/* Whether a kernel has a file whose path holds part, which starts with a slash. In an archive of another version, that
 * is judged by the paths alone. */
bool kiln_pocl_archive_holds(kiln_bytes archive, const char *kernel, const char *part);

/* Takes out the kernels' files whose paths hold part. The layout is PoCL's own affair, so an archive of another
 * version, or one that does not add up to the byte, is left as it is. */
void kiln_pocl_archive_drop(kiln_buffer *archive, const char *part);

#endif
