#include "source/staging.h"

#include "base/api.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STEADY_NAMES = 16 /* for one hash */
};

static int remove_inner(const char *path, const struct stat *info, int kind, struct FTW *position)
{
    (void)info, (void)kind;
    return position->level > 0 && remove(path) != 0;
}

/* FTW_PHYS, so that the links go and the user's folders stay. */
static bool make_empty(const char *path)
{
    return nftw(path, remove_inner, 8, FTW_DEPTH | FTW_PHYS) == 0;
}

/* The folder may be left from a process that was killed, be in use, be on its way out, or be another user's. Returns
 * its lock, or -1. */
static int claim(const char *path)
{
    bool is_new = mkdir(path, 0700) == 0;
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat opened, named;
    bool is_private = fd >= 0 && fstat(fd, &opened) == 0 && opened.st_uid == geteuid() && !(opened.st_mode & 077);
    bool is_locked = is_private && flock(fd, LOCK_EX | LOCK_NB) == 0;
    bool is_busy = is_private && !is_locked && errno == EWOULDBLOCK;
    if (is_locked && lstat(path, &named) == 0 && named.st_ino == opened.st_ino && make_empty(path))
        return fd;
    /* Not every file system has owners and locks. */
    if (is_new && fd >= 0 && !is_locked && !is_busy)
        rmdir(path);
    kiln_close(fd);
    return -1;
}

char *kiln_staging_make(kiln_hash hash, int *lock)
{
    /* Drivers disagree on quoting, so a $TMPDIR that would need any is not used. */
    const char *parent = kiln_setting("TMPDIR");
    parent = parent && !strpbrk(parent, " \t\n\"'\\") ? parent : "/tmp";
    for (unsigned i = 0; i < STEADY_NAMES; i++) {
        char *path = kiln_format("%s/clkiln-%u-%s-%u", parent, (unsigned)geteuid(), kiln_hash_to_name(hash).text, i);
        *lock = path ? claim(path) : -1;
        if (!path || *lock >= 0)
            return path;
        free(path);
    }
    char *path = kiln_format("%s/clkiln-XXXXXX", parent);
    if (path && mkdtemp(path))
        return path;
    free(path);
    return NULL;
}

void kiln_staging_remove(char *path, int lock)
{
    if (!path)
        return;
    make_empty(path);
    rmdir(path);
    kiln_close(lock);
    free(path);
}
