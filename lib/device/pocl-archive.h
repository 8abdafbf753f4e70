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

/* The name and the files of the kernel at this index. False past the last, and for an archive of another version. */
bool kiln_pocl_archive_kernel(kiln_bytes archive, size_t index, kiln_bytes *name, kiln_bytes *files);
/* Takes the first of the files. False if none is left. */
bool kiln_pocl_files_next(kiln_bytes *files, kiln_bytes *path, kiln_bytes *content);

/* The program's folder within PoCL's cache, or nothing for an archive of another version. */
kiln_bytes kiln_pocl_archive_folder(kiln_bytes archive);

/* Adds files for one kernel to out, with kiln_pocl_files_add. folder is the first part of the kernel's paths, and files
 * are those that it has. */
typedef void (*kiln_pocl_add_fn)(void *user, const char *folder, kiln_bytes files, kiln_buffer *out);
void kiln_pocl_files_add(kiln_buffer *files, const char *path, kiln_bytes content);
/* How many of the files have a path that holds part. */
size_t kiln_pocl_files_count(kiln_bytes files, const char *part);

/* Copies an archive without the files that kiln_pocl_archive_drop would take out, and with those that add gives. add
 * may be NULL. False where kiln_pocl_archive_drop would leave the archive as it is. */
bool kiln_pocl_archive_copy(kiln_bytes archive, const char *part, kiln_pocl_add_fn add, void *user, kiln_buffer *out);

#endif
