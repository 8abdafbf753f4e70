#include "base/file.h"

#include "base/api.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool fail(int cause)
{
    errno = cause;
    return false;
}

bool kiln_read_all(int fd, size_t limit, kiln_buffer *contents)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return false;
    if ((uint64_t)info.st_size > limit)
        return fail(EFBIG);
    /* One byte more than the size, so that the read that finds the end needs no new allocation. */
    size_t start = contents->size, filled = start, chunk = (size_t)info.st_size + 1;
    for (;;) {
        if (filled == contents->size) {
            if (!kiln_buffer_extend(contents, chunk))
                return fail(ENOMEM);
            chunk = 65536;
        }
        ssize_t got = read(fd, contents->data + filled, contents->size - filled);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0) {
            kiln_buffer_truncate(contents, filled);
            return got == 0;
        }
        filled += (size_t)got;
        if (filled - start > limit)
            return fail(EFBIG);
    }
}

bool kiln_read_file(const char *path, size_t limit, kiln_buffer *contents)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool done = fd >= 0 && kiln_read_all(fd, limit, contents);
    kiln_close(fd);
    return done;
}

bool kiln_write_at(int fd, off_t offset, kiln_bytes rest)
{
    /* Writing past the limit would raise SIGXFSZ and end the host. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + rest.size > limit.rlim_cur)
        return fail(EFBIG);
    while (rest.size > 0) {
        ssize_t written = pwrite(fd, rest.data, rest.size, offset);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            offset += written;
            rest.data += written;
            rest.size -= (size_t)written;
        }
    }
    return true;
}

bool kiln_replace_file(int folder_fd, const char *name, kiln_bytes contents, mode_t mode)
{
    uint32_t random = (uint32_t)kiln_now_ns();
    if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0)
        random ^= (uint32_t)getpid() << 16;
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s" KILN_TEMPORARY_MARK "%08x", name, random) >= (int)sizeof temporary)
        return fail(ENAMETOOLONG);
    int fd = openat(folder_fd, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    bool done = kiln_write_at(fd, 0, contents) && fchmod(fd, mode) == 0;
    if (done)
        done = close(fd) == 0 && renameat(folder_fd, temporary, folder_fd, name) == 0;
    else
        kiln_close(fd);
    if (done)
        return true;
    int cause = errno;
    unlinkat(folder_fd, temporary, 0);
    return fail(cause);
}

bool kiln_make_folders(const char *path, mode_t mode)
{
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof partial)
        return fail(ENAMETOOLONG);
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        memcpy(partial, path, end);
        partial[end] = '\0';
        if (access(partial, F_OK) == 0)
            continue;
        if (mkdir(partial, mode) == 0 ? chmod(partial, mode) != 0 : errno != EEXIST)
            return false;
    }
    return true;
}

char *kiln_absolute_path(const char *path)
{
    char here[PATH_MAX];
    if (path[0] == '/' || !getcwd(here, sizeof here))
        return strdup(path);
    return kiln_format("%s/%s", here, path);
}

const char *kiln_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void kiln_close(int fd)
{
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
}

bool kiln_lock(int fd, off_t byte, uint32_t wait_ms)
{
    /* Polled, because a blocking wait cannot be bounded without a signal. */
    uint64_t deadline = kiln_now_ns() + (uint64_t)wait_ms * 1000000;
    for (long pause_ns = 100000;; pause_ns = pause_ns < 4000000 ? pause_ns * 2 : pause_ns) {
        struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
        if (fcntl(fd, F_OFD_SETLK, &range) == 0)
            return true;
        if (errno != EAGAIN && errno != EACCES)
            return false;
        if (kiln_now_ns() >= deadline)
            return fail(ETIMEDOUT);
        nanosleep(&(struct timespec){.tv_nsec = pause_ns}, NULL);
    }
}

void kiln_unlock(int fd)
{
    if (fd < 0)
        return;
    /* Closing alone would leave the lock with a child that was forked meanwhile. */
    int cause = errno;
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK, .l_whence = SEEK_SET});
    close(fd);
    errno = cause;
}
