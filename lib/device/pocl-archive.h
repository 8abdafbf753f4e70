/* The archive that PoCL gives as a program's binary. */
#ifndef KILN_DEVICE_POCL_ARCHIVE_H
#define KILN_DEVICE_POCL_ARCHIVE_H

#include "base/buffer.h"

/* Takes out the kernels' files whose paths hold part. The layout is PoCL's own affair, so an archive of another
 * version, or one that does not add up to the byte, is left as it is. */
void kiln_pocl_archive_drop(kiln_buffer *archive, const char *part);

#endif
