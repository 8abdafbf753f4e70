/* The shim: a libOpenCL.so.1 that puts the layer in front of a loader that ignores layers, such as the CUDA toolkit's.
 * Another loader could take that one's place instead, but it would list other platforms, or list them in another order,
 * and the host would then run on another device. */
#include "layer/forward.h"
#include "layer/mapped-file.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static kiln_dispatch_table loader, top;
static atomic_bool is_ready;

/* This ends the process as the dynamic linker would have. */
static _Noreturn void give_up(const char *problem)
{
    fprintf(stderr, "clkiln: %s\n", problem);
    _exit(127);
}

static void lack_function(void)
{
    give_up("the program has called an OpenCL function that its ICD loader lacks");
}

/* NULL unless the file is a loader, and not this shim. */
static void *open_loader(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    void *function = library ? dlsym(library, "clGetPlatformIDs") : NULL;
    Dl_info found, own;
    return function && dladdr(function, &found) && dladdr(&top, &own) && found.dli_fbase != own.dli_fbase ? library
                                                                                                          : NULL;
}

/* The loader of the name that this shim was opened by, or else the first. */
static void *open_named_loader(const char *own_name)
{
    const char *setting = secure_getenv("CLKILN_LAYER_LOADERS");
    char *list = setting ? strdup(setting) : NULL, *rest = list, *chosen = list;
    for (char *path; (path = strsep(&rest, ":"));)
        if (strcmp(basename(path), own_name) == 0)
            chosen = path;
    void *library = chosen && *chosen ? open_loader(chosen) : NULL;
    free(list);
    return library;
}

/* For a process that has lost the variable, or whose loader has moved since the variable was written. */
static void *open_next_loader(void)
{
    Dl_serinfo sizes;
    void *program = dlopen(NULL, RTLD_LAZY), *library = NULL;
    Dl_serinfo *search = dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) == 0 ? malloc(sizes.dls_size) : NULL;
    if (search)
        *search = sizes;
    bool is_listed = search && dlinfo(program, RTLD_DI_SERINFO, search) == 0;
    const Dl_serpath *folders = is_listed ? search->dls_serpath : NULL;
    for (size_t i = 0; is_listed && !library && i < search->dls_cnt; i++) {
        char *path;
        if (asprintf(&path, "%s/" KILN_SHIM_FILE, folders[i].dls_name) < 0)
            break;
        library = open_loader(path);
        free(path);
    }
    free(search);
    return library;
}

static void find_function(void *library, const char *name, size_t index)
{
    void *function = dlsym(library, name);
    if (function)
        memcpy(&loader.entries[index], &function, sizeof function);
    else
        loader.entries[index] = (kiln_cl_function)lack_function;
}

/* If the layer does not start, calls go straight to the loader. */
static void add_layer(const char *own_path)
{
    char *path;
    if (asprintf(&path, "%.*s" KILN_LAYER_FILE, (int)(basename(own_path) - own_path), own_path) < 0)
        return;
    void *layer = dlopen(path, RTLD_LAZY | RTLD_LOCAL), *function = layer ? dlsym(layer, "clInitLayer") : NULL;
    free(path);
    pfn_clInitLayer init;
    memcpy(&init, &function, sizeof function);
    const cl_icd_dispatch *table;
    cl_uint count;
    if (!init || init(KILN_DISPATCH_COUNT, &loader.named, &count, &table) != CL_SUCCESS)
        return;
    const kiln_dispatch_table *intercepted = (const kiln_dispatch_table *)table;
    for (size_t i = 0; i < count; i++)
        if (intercepted->entries[i])
            top.entries[i] = intercepted->entries[i];
}

static void set_up(void)
{
    Dl_info own, found;
    void *library = dladdr(&top, &own) ? open_named_loader(basename(own.dli_fname)) : NULL;
    if (!library && !(library = open_next_loader()))
        give_up("there is no ICD loader; set CLKILN_LAYER_LOADERS to the path of libOpenCL.so.1");
#define X(name) find_function(library, #name, KILN_DISPATCH_INDEX(name));
#include "layer/functions.def"
#undef X
    top = loader;
    if (dladdr(dlsym(library, "clGetPlatformIDs"), &found) && !kiln_loader_takes_layers(found.dli_fname))
        add_layer(own.dli_fname);
    is_ready = true;
}

static inline const kiln_dispatch_table *table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load_explicit(&is_ready, memory_order_acquire))
        pthread_once(&once, set_up);
    return &top;
}

#pragma GCC visibility push(default)
#define X(name) KILN_FORWARD(name, table())
#include "layer/functions.def"
#pragma GCC visibility pop
