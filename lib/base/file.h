/* Files, in the manner of libc: false means that errno says why. */
#ifndef KILN_BASE_FILE_H
#define KILN_BASE_FILE_H

#include "base/buffer.h"

#include <sys/types.h>

/* Appends all that fd holds. EFBIG past limit. */
bool kiln_read_all(int fd, size_t limit, kiln_buffer *contents);
bool kiln_read_file(const char *path, size_t limit, kiln_buffer *contents);

/* Writes all of the bytes. EFBIG, and no signal, past the process's limit on the size of a file. */
bool kiln_write_at(int fd, off_t offset, kiln_bytes rest);

/* Writes NAME.tmp-XXXXXXXX beside the file, then renames it, so that a reader sees all of the old file or all of the
 * new one. mode is exact, whatever the umask. */
bool kiln_replace_file(int folder_fd, const char *name, kiln_bytes contents, mode_t mode);
#define KILN_TEMPORARY_MARK ".tmp-"

/* mkdir -p. Folders that it makes get exactly this mode. */
bool kiln_make_folders(const char *path, mode_t mode);

/* The path from the root, so that a later chdir does not move it, or NULL. */
char *kiln_absolute_path(const char *path);

/* The part after the last slash. */
const char *kiln_base_name(const char *path);

/* The part up to and including the last slash. */
static inline kiln_bytes kiln_folder_of(const char *path)
{
    return (kiln_bytes){path, (size_t)(kiln_base_name(path) - path)};
}

/* Closes without disturbing errno. Takes -1. */
void kiln_close(int fd);

/* Locks one byte of an open file against other threads and processes, waiting at most wait_ms. The lock ends with
 * kiln_unlock, or when its holder exits. ETIMEDOUT if another kept it. */
bool kiln_lock(int fd, off_t byte, uint32_t wait_ms);
/* Unlocks and closes. Takes -1. */
void kiln_unlock(int fd);

#endif
