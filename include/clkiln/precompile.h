/* Filling a cache ahead of time, with entries that are ready to launch. No kernel of the caller's runs. */
#ifndef CLKILN_PRECOMPILE_H
#define CLKILN_PRECOMPILE_H

#include <clkiln/program.h>

CLKILN_BEGIN_DECLS

/* A way in which a kernel will be launched. Some drivers compile code for each. */
typedef struct clkiln_planned_launch {
    const char *kernel;
    size_t local[3]; /* zeros: the work-group that the library picks for an image */
    bool offset;     /* with a global offset */
} clkiln_planned_launch;

typedef struct clkiln_precompile_desc {
    size_t struct_size;
    clkiln_program_source *source;
    const char *options;
    /* Without any, every kernel is made ready for the work-group that the library picks for an image. */
    const clkiln_planned_launch *launches;
    size_t launch_count;
    /* Only looks: nothing is built or written. */
    bool check;
    /* PoCL compiles a work-group's code without running it only when an environment variable asks, and the library
     * never changes its host's environment. A host with no other thread that reads the environment may pass setenv
     * here. Without it, an entry for PoCL stays portable. */
    int (*set_environment)(const char *name, const char *value, int overwrite);
} clkiln_precompile_desc;
#define CLKILN_PRECOMPILE(...) CLKILN_DESC(clkiln_precompile_desc, __VA_ARGS__)

typedef struct clkiln_precompiled {
    char key[33];
    clkiln_code code;
    bool written;  /* by this call */
    bool complete; /* nothing is left to gain; code may still be portable, and note then says why */
    /* Another process can add what is missing: one PoCL process makes code for only one set of work-groups, and either
     * for small grids or for large ones. */
    bool needs_new_process;
    const char *note; /* what is missing, or why the code is not native; never NULL */
    const char *log;  /* the compiler's warnings; never NULL */
    bool is_put_off;  /* with needs_new_process: nothing was tried, for this process is bound to other work-groups */
} clkiln_precompiled;

/* Builds what the context's binary path lacks of one program; its read-only caches count only for .check. Here trouble
 * with the cache is an error, and so is a program that cannot be cached. Free the result with clkiln_free. */
CLKILN_API clkiln_precompiled *clkiln_precompile(clkiln_context *context, const clkiln_precompile_desc *desc,
                                                 clkiln_error **error);

/* The library generates the programs of primitives and skeletons for a target: its own version, the kind of device,
 * and a few of the device's limits. This returns the target in words, to be freed with clkiln_free. */
CLKILN_API char *clkiln_device_target(const clkiln_device *device, clkiln_error **error);
/* Whether the driver compiles a kernel again for each work-group, so that it matters which launches are planned. */
CLKILN_API bool clkiln_device_compiles_each_work_group(const clkiln_device *device);

/* For a process that will only build, before its first use of OpenCL: through the caller's setenv, sets variables that
 * make drivers start sooner. Those that are set already stay. Kernels still run, but queues may not overlap. */
CLKILN_API void clkiln_prepare_build_process(int (*set_environment)(const char *name, const char *value,
                                                                    int overwrite));

CLKILN_END_DECLS
#endif
