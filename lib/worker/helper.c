#include "worker/helper.h"

#include "base/api.h"
#include "base/file.h"
#include "configured.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HELPER "clkiln-worker"

/* The file that this code was loaded from, or NULL. dladdr may give a relative path, which a chdir would spoil. */
static char *own_file(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    uintptr_t here = (uintptr_t)own_file;
    char *line = NULL, *path = NULL, *rest;
    for (size_t room = 0; maps && !path && getline(&line, &room, maps) > 0;) {
        uintmax_t start = strtoumax(line, &rest, 16), end = strtoumax(rest + 1, &rest, 16);
        rest = strchr(rest, '/');
        if (start <= here && here < end && rest)
            path = strndup(rest, strcspn(rest, "\n"));
    }
    free(line);
    if (maps)
        fclose(maps);
    return path;
}

/* Appends the way to an installed file from a folder of the installation. */
static void add_way_from(kiln_buffer *path, const char *folder, const char *installed)
{
    kiln_bytes from = kiln_bytes_of(folder), to = kiln_bytes_of(installed), step, other;
    bool is_shared = true;
    while (kiln_bytes_split(&from, '/', &step)) {
        kiln_bytes rest = to;
        is_shared = is_shared && kiln_bytes_split(&rest, '/', &other) && kiln_bytes_equal(step, other);
        if (is_shared)
            to = rest;
        else if (step.size)
            kiln_buffer_puts(path, "../");
    }
    kiln_buffer_add(path, to.data, to.size);
}

/* A program may lie under a folder that anyone can write, such as /tmp, so a stranger's file is passed over. */
static bool is_trusted(const char *path, const char *own)
{
    struct stat helper, library;
    return stat(path, &helper) == 0 && S_ISREG(helper.st_mode) &&
           (helper.st_uid == 0 || helper.st_uid == geteuid() ||
            (stat(own, &library) == 0 && library.st_uid == helper.st_uid));
}

static char *look_near(const char *own, const char *installed, const char *built)
{
    kiln_buffer path = {0};
    size_t folder_size = (size_t)(kiln_base_name(own) - own);
    bool is_in_build_tree = folder_size >= 7 && strncmp(own + folder_size - 7, "/.libs/", 7) == 0;
    const char *const installed_in[] = {NULL, KILN_LIB_DIR, KILN_BIN_DIR};
    for (size_t i = 0; i < KILN_COUNT(installed_in); i++) {
        kiln_buffer_add(&path, own, folder_size);
        if (installed_in[i])
            add_way_from(&path, installed_in[i], installed);
        else if (is_in_build_tree)
            kiln_buffer_printf(&path, "../%s", built);
        else
            kiln_buffer_puts(&path, kiln_base_name(installed));
        if (!path.failed && is_trusted(path.data, own))
            return kiln_buffer_take(&path);
        kiln_buffer_free(&path);
    }
    return NULL;
}

char *kiln_installed_file(const char *installed, const char *built)
{
    char *own = own_file(), *near = own ? look_near(own, installed, built) : NULL;
    free(own);
    return near ? near : strdup(installed);
}

char *kiln_helper_path(void)
{
    const char *setting = kiln_setting("CLKILN_WORKER");
    return setting ? strdup(setting) : kiln_installed_file(KILN_HELPER_DIR "/" HELPER, HELPER);
}
