/* The search follows ocl-icd's libOpenCL(7), and adds the list of libraries that Khronos's loader takes. */
#include "device/loader.h"

#include "base/api.h"
#include "base/file.h"

#include <clkiln/loader.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct search {
    clkiln_driver_callback found;
    void *user;
    bool is_out_of_memory;
} search;

/* Takes over the finding. */
static void report(search *s, bool loads, char *finding)
{
    if (finding)
        s->found(s->user, loads, finding);
    s->is_out_of_memory |= !finding;
    free(finding);
}

/* The library stays loaded, because a driver may have started threads. */
static void check_library(search *s, const char *named_by, const char *library)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    bool loads = handle && dlsym(handle, "clGetExtensionFunctionAddress");
    report(s, loads,
           loads ? kiln_format("%s names %s", named_by, library)
                 : kiln_format("%s names a driver that does not load: %s; reinstall that driver, or remove %s",
                               named_by, dlerror(), named_by));
}

static void check_icd_file(search *s, const char *path)
{
    kiln_buffer library = {0};
    char cause[128];
    bool is_read = kiln_read_file(path, PATH_MAX, &library);
    /* As in the loader, a carriage return is part of the name. */
    if (is_read)
        kiln_buffer_truncate(&library, strcspn(kiln_buffer_text(&library), "\n"));
    if (!is_read)
        report(s, false, kiln_format("%s cannot be read: %s", path, strerror_r(errno, cause, sizeof cause)));
    else if (!library.size)
        report(s, false, kiln_format("%s names no driver; reinstall the driver, or remove that file", path));
    else
        check_library(s, path, library.data);
    kiln_buffer_free(&library);
}

/* Returns whether the folder has a file of that name. */
static bool check_icd_file_in(search *s, const char *folder, const char *name)
{
    char *path = kiln_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    struct stat info;
    bool exists = path && lstat(path, &info) == 0;
    s->is_out_of_memory |= !path;
    if (exists)
        check_icd_file(s, path);
    free(path);
    return exists;
}

static void check_vendors(search *s)
{
    const char *usual = kiln_setting("OPENCL_VENDOR_PATH"), *chosen = kiln_setting("OCL_ICD_VENDORS");
    usual = usual ? usual : "/etc/OpenCL/vendors";
    DIR *listing = opendir(chosen ? chosen : usual);
    if (listing) {
        for (const struct dirent *item = readdir(listing); item; item = readdir(listing))
            if (fnmatch("*.icd", item->d_name, 0) == 0)
                check_icd_file_in(s, chosen ? chosen : usual, item->d_name);
        closedir(listing);
    } else if (chosen && fnmatch("*.icd", chosen, 0) == 0) {
        if (strchr(chosen, '/') || !check_icd_file_in(s, usual, chosen))
            check_icd_file(s, chosen);
    } else if (chosen && strstr(kiln_base_name(chosen), ".so")) {
        /* Any other value, such as a folder that does not exist, is a way to turn OpenCL off. */
        check_library(s, "OCL_ICD_VENDORS", chosen);
    }
}

clkiln_status clkiln_check_drivers(clkiln_driver_callback found, void *user, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER(error, found, "a callback");
    if (status != CLKILN_OK)
        return status;
    search s = {found, user, false};
    check_vendors(&s);
    for (kiln_bytes rest = kiln_bytes_of(kiln_setting("OCL_ICD_FILENAMES")), name;
         kiln_bytes_split(&rest, ':', &name);) {
        char *library = kiln_format("%.*s", KILN_SHOW(name));
        s.is_out_of_memory |= !library;
        if (library && *library)
            check_library(&s, "OCL_ICD_FILENAMES", library);
        free(library);
    }
    return s.is_out_of_memory ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
}

typedef struct tally {
    size_t drivers;
    kiln_buffer *problems;
} tally;

static void count_driver(void *user, bool loads, const char *finding)
{
    tally *t = user;
    t->drivers++;
    if (!loads)
        kiln_buffer_printf(t->problems, "\n  %s", finding);
}

size_t kiln_check_installed_drivers(kiln_buffer *problems)
{
    tally t = {0, problems};
    problems->failed |= clkiln_check_drivers(count_driver, &t, NULL) != CLKILN_OK;
    return t.drivers;
}
