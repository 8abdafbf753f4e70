/* The code for one kernel and one work-group is PROGRAM/KERNEL/WORK-GROUP/KERNEL.so there. An archive names the folder
 * PROGRAM, and holds its files under the rest of their paths. */
#include "device/pocl-cache.h"

#include "base/api.h"
#include "base/file.h"
#include "cache/folder.h"
#include "device/pocl-archive.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>

enum {
    /* For one kernel. Loading an archive writes each of its files, and a driver may choose a work-group for each size.
     */
    MAX_WORK_GROUPS = 32
};

typedef struct collection {
    int program_fd;
    size_t work_groups; /* of all kernels */
} collection;

static int open_program_folder(kiln_bytes name)
{
    const char *named = kiln_setting("POCL_CACHE_DIR"), *xdg = kiln_setting("XDG_CACHE_HOME");
    const char *home = kiln_setting("HOME");
    char *path = named  ? kiln_format("%s/%.*s", named, KILN_SHOW(name))
                 : xdg  ? kiln_format("%s/pocl/kcache/%.*s", xdg, KILN_SHOW(name))
                 : home ? kiln_format("%s/.cache/pocl/kcache/%.*s", home, KILN_SHOW(name))
                        : kiln_format("/tmp/pocl/kcache/%.*s", KILN_SHOW(name));
    int fd = path && name.size ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    free(path);
    return fd;
}

static int is_work_group(const struct dirent *entry)
{
    return entry->d_name[0] >= '1' && entry->d_name[0] <= '9';
}

static void add_work_groups(void *user, const char *kernel, kiln_bytes files, kiln_buffer *out)
{
    collection *c = user;
    struct dirent **groups = NULL;
    int count = scandirat(c->program_fd, kernel, &groups, is_work_group, versionsort);
    size_t held = kiln_pocl_files_count(files, "/") - kiln_pocl_files_count(files, KILN_POCL_ANY_GROUP);
    for (int i = 0; i < count; i++) {
        char *path = kiln_format("/%s/%s/%s.so", kernel, groups[i]->d_name, kernel);
        kiln_buffer code = {0};
        if (path && held < MAX_WORK_GROUPS && !kiln_pocl_files_count(files, path) &&
            kiln_folder_read_file(c->program_fd, path + 1, &code) && code.size) {
            kiln_pocl_files_add(out, path, kiln_buffer_bytes(&code));
            held++;
        }
        kiln_buffer_free(&code);
        free(path);
        free(groups[i]);
    }
    free(groups);
    c->work_groups += held;
}

bool kiln_pocl_cache_collect(kiln_bytes archive, kiln_buffer *ready)
{
    collection c = {.program_fd = open_program_folder(kiln_pocl_archive_folder(archive))};
    bool is_copied =
        c.program_fd >= 0 && kiln_pocl_archive_copy(archive, KILN_POCL_ANY_GROUP, add_work_groups, &c, ready);
    kiln_close(c.program_fd);
    return is_copied && c.work_groups && !kiln_bytes_equal(archive, kiln_buffer_bytes(ready));
}
