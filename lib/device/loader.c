/* The places to look in are those of ocl-icd's libOpenCL(7), and the list that Khronos's loader takes. */
#include "device/loader.h"

#include "base/api.h"
#include "base/file.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* The library stays loaded, for a driver may have started threads. */
static void check_library(const char *named_by, const char *library, kiln_buffer *problems)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    if (!handle || !dlsym(handle, "clGetExtensionFunctionAddress"))
        kiln_buffer_printf(problems,
                           "\n  %s names a driver that does not load: %s; reinstall that driver, or remove %s",
                           named_by, dlerror(), named_by);
}

static void check_icd_file(const char *path, kiln_buffer *problems)
{
    kiln_buffer library = {0};
    char cause[128];
    if (!kiln_read_file(path, PATH_MAX, &library)) {
        kiln_buffer_printf(problems, "\n  %s cannot be read: %s", path, strerror_r(errno, cause, sizeof cause));
    } else {
        /* As in the loader, a carriage return is part of the name. */
        kiln_buffer_truncate(&library, strcspn(kiln_buffer_text(&library), "\n"));
        if (library.size)
            check_library(path, library.data, problems);
        else
            kiln_buffer_printf(problems, "\n  %s names no driver; reinstall the driver, or remove that file", path);
    }
    kiln_buffer_free(&library);
}

static size_t check_folder(const char *folder, DIR *listing, kiln_buffer *problems)
{
    size_t count = 0;
    for (const struct dirent *item = readdir(listing); item; item = readdir(listing)) {
        if (fnmatch("*.icd", item->d_name, 0) != 0)
            continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", item->d_name);
        check_icd_file(path, problems);
        count++;
    }
    closedir(listing);
    return count;
}

static size_t check_vendors(kiln_buffer *problems)
{
    const char *usual = kiln_setting("OPENCL_VENDOR_PATH"), *chosen = kiln_setting("OCL_ICD_VENDORS");
    usual = usual ? usual : "/etc/OpenCL/vendors";
    DIR *listing = opendir(chosen ? chosen : usual);
    if (listing || !chosen)
        return listing ? check_folder(chosen ? chosen : usual, listing, problems) : 0;
    if (fnmatch("*.icd", chosen, 0) == 0) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", usual, chosen);
        check_icd_file(!strchr(chosen, '/') && access(path, F_OK) == 0 ? path : chosen, problems);
        return 1;
    }
    /* Anything else, such as a folder that is not there, is a way to turn OpenCL off. */
    bool is_library = strstr(kiln_base_name(chosen), ".so");
    if (is_library)
        check_library("OCL_ICD_VENDORS", chosen, problems);
    return is_library;
}

size_t kiln_check_installed_drivers(kiln_buffer *problems)
{
    size_t count = check_vendors(problems);
    for (kiln_bytes rest = kiln_bytes_of(kiln_setting("OCL_ICD_FILENAMES")), name;
         kiln_bytes_split(&rest, ':', &name);) {
        char library[PATH_MAX];
        snprintf(library, sizeof library, "%.*s", KILN_SHOW(name));
        if (name.size)
            check_library("OCL_ICD_FILENAMES", library, problems);
        count += name.size > 0;
    }
    return count;
}
