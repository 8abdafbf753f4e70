/* The variables that put a program under the layer, and why they may fail to. */
#include "base/api.h"
#include "base/file.h"
#include "configured.h"
#include "device/loader.h"
#include "layer/executable.h"
#include "layer/mapped-file.h"
#include "worker/helper.h"

#include <clkiln/loader.h>
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

static char *find_layer(clkiln_error **error)
{
    char *found = kiln_installed_file(KILN_LAYER_DIR "/" KILN_LAYER_FILE, "lib/layer/.libs/" KILN_LAYER_FILE);
    char *path = found ? realpath(found, NULL) : NULL;
    if (!found)
        kiln_raise_memory(error);
    else if (!path)
        kiln_raise_errno(error, "cannot find the layer %s", found);
    free(found);
    if (!path || !strpbrk(path, ":;\n"))
        return path;
    kiln_raise(error, CLKILN_ERROR_UNSUPPORTED,
               "the path of the layer, %s, has a colon, a semicolon or a newline, so no list of paths can hold it",
               path);
    free(path);
    return NULL;
}

/* The file that the program would get for a library's name, or NULL. */
static char *find_library(const kiln_executable *program, const char *name, bool *is_in_rpath)
{
    char *path = kiln_find_in_folders(program->rpath.data, name, R_OK);
    *is_in_rpath = path;
    path = path ? path : kiln_find_in_folders(getenv("LD_LIBRARY_PATH"), name, R_OK);
    path = path ? path : kiln_find_in_folders(program->runpath.data, name, R_OK);
    /* Only the dynamic linker reads its cache. A loader starts no driver until it is called. */
    void *library = path ? NULL : dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    const struct link_map *loaded;
    char *absolute = path                                                        ? kiln_absolute_path(path)
                     : library && dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0 ? kiln_absolute_path(loaded->l_name)
                                                                                 : NULL;
    if (library)
        dlclose(library);
    free(path);
    return absolute;
}

/* Appends NAME=VALUE, where the value is the item and then the variable's other items. */
static void put_first(kiln_buffer *variables, const char *name, kiln_bytes item)
{
    kiln_buffer_printf(variables, "%s=%.*s", name, KILN_SHOW(item));
    for (kiln_bytes rest = kiln_bytes_of(getenv(name)), other; kiln_bytes_split(&rest, ':', &other);)
        if (!kiln_bytes_equal(other, item))
            kiln_buffer_printf(variables, ":%.*s", KILN_SHOW(other));
    kiln_buffer_add(variables, "", 1);
}

/* Programs link the first name. Those that use dlopen, as OpenCV does, often try the second first. */
static void add_shim_if_needed(kiln_buffer *variables, const char *layer, const kiln_executable *program)
{
    static const char *const names[] = {KILN_SHIM_FILE, "libOpenCL.so"};
    kiln_buffer loaders = {0};
    bool is_needed = false, must_preload = false;
    for (size_t i = 0; i < KILN_COUNT(names); i++) {
        bool is_in_rpath;
        char *path = find_library(program, names[i], &is_in_rpath);
        bool ignores_layers = path && !kiln_loader_takes_layers(path);
        is_needed |= ignores_layers;
        must_preload |= ignores_layers && is_in_rpath;
        if (path)
            kiln_buffer_printf(&loaders, "%s%s", loaders.size ? ":" : "", path);
        free(path);
    }
    kiln_bytes folder = kiln_folder_of(layer);
    char *shim = kiln_format("%.*s" KILN_SHIM_FILE, KILN_SHOW(folder));
    variables->failed |= !shim || loaders.failed;
    if (is_needed) {
        put_first(variables, "LD_LIBRARY_PATH", (kiln_bytes){folder.data, folder.size - 1});
        kiln_buffer_printf(variables, "CLKILN_LAYER_LOADERS=%s%c", kiln_buffer_text(&loaders), '\0');
    }
    if (must_preload && shim && !strchr(shim, ' '))
        put_first(variables, "LD_PRELOAD", kiln_bytes_of(shim));
    free(shim);
    kiln_buffer_free(&loaders);
}

static char **pack(const kiln_buffer *variables)
{
    size_t count = 0;
    for (size_t i = 0; i < variables->size; i++)
        count += !variables->data[i];
    char **list = variables->failed ? NULL : calloc(1, (count + 1) * sizeof *list + variables->size);
    char *text = list ? memcpy(list + count + 1, kiln_buffer_text(variables), variables->size) : NULL;
    for (size_t i = 0; list && i < count; text += strlen(text) + 1)
        list[i++] = text;
    return list;
}

char **clkiln_layer_environment(const char *program, clkiln_error **error)
{
    char *layer = kiln_stuck(error) ? NULL : find_layer(error);
    if (!layer)
        return NULL;
    kiln_buffer variables = {0};
    kiln_executable executable = kiln_executable_read(program);
    /* The first layer is the nearest to the driver. It is also the only one that a child is sure to inherit, because
     * ocl-icd splits the variable in place. */
    put_first(&variables, "OPENCL_LAYERS", kiln_bytes_of(layer));
    add_shim_if_needed(&variables, layer, &executable);
    char **list = kiln_allocated(pack(&variables), error);
    kiln_executable_free(&executable);
    kiln_buffer_free(&variables);
    free(layer);
    return list;
}

static char *describe_obstacle(const char *layer, const kiln_executable *program)
{
    if (program->is_privileged)
        return strdup("it runs with privileges of its own, such as set-user-ID, and so ignores the environment");
    if (program->is_static)
        return strdup("it is linked statically, and so loads no ICD loader");
    if (!dlopen(layer, RTLD_NOW | RTLD_LOCAL))
        return kiln_format("the layer does not load: %s", dlerror());
    kiln_buffer problems = {0};
    char *obstacle = !kiln_check_installed_drivers(&problems)
                         ? strdup("no OpenCL driver is installed")
                         : kiln_format("it made no OpenCL call; or it first cleared its environment or became another "
                                       "user; or it opened a loader that ignores layers by its full path%s%s",
                                       problems.size ? "; or no driver started:" : "", kiln_buffer_text(&problems));
    kiln_buffer_free(&problems);
    return obstacle;
}

char *clkiln_layer_obstacle(const char *program, clkiln_error **error)
{
    char *layer = kiln_stuck(error) ? NULL : find_layer(error);
    if (!layer)
        return NULL;
    kiln_executable executable = kiln_executable_read(program);
    char *obstacle = kiln_allocated(describe_obstacle(layer, &executable), error);
    kiln_executable_free(&executable);
    free(layer);
    return obstacle;
}
