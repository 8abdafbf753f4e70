/* Filling a cache ahead of time with one program's entry, ready to launch. None of the caller's kernels runs.
 * manifest.h does the same for many programs at once. */
#ifndef CLKILN_PRECOMPILE_H
#define CLKILN_PRECOMPILE_H

#include <clkiln/program.h>

CLKILN_BEGIN_DECLS

/* A way in which a kernel will be launched. Some drivers compile code for each. */
typedef struct clkiln_planned_launch {
    const char *kernel; /* "" stands for no launch, for a program whose kernels are never launched */
    size_t local[3];    /* zeros mean the work-group that the library picks for an image */
    clkiln_flag offset; /* the launch has a global offset */
} clkiln_planned_launch;

typedef struct clkiln_precompile_desc {
    size_t struct_size;
    clkiln_program_source *source;
    const char *options;
    /* Without any, every kernel is made ready for the work-group that the library picks for an image. */
    const clkiln_planned_launch *launches;
    size_t launch_count;
    clkiln_flag check; /* only look: nothing is built or written */
} clkiln_precompile_desc;
#define CLKILN_PRECOMPILE(...) CLKILN_DESC(clkiln_precompile_desc, __VA_ARGS__)

typedef struct clkiln_precompiled {
    size_t struct_size;
    char key[33];
    bool written;  /* this call wrote the entry */
    bool complete; /* nothing is left to gain; the code may still be portable, and note then says why */
    clkiln_code code;
    const char *note; /* what is missing, or why the code is not native; never NULL */
    const char *log;  /* the compiler's warnings; never NULL */
} clkiln_precompiled;

/* Builds what the context's binary path lacks of one program. The read-only caches count only with .check. Unlike in
 * other calls, trouble with the cache is an error here, and so is a program that cannot be cached. Free the result with
 * clkiln_free.
 *
 * PoCL's code for each work-group is compiled in worker processes, which have ended by the time this returns. If none
 * can be started, a warning is logged, the entry stays portable and the result is not complete. */
CLKILN_API clkiln_precompiled *clkiln_precompile_sized(clkiln_context *context, const clkiln_precompile_desc *desc,
                                                       size_t launch_size, clkiln_error **error);
static inline clkiln_precompiled *clkiln_precompile(clkiln_context *context, const clkiln_precompile_desc *desc,
                                                    clkiln_error **error)
{
    return clkiln_precompile_sized(context, desc, sizeof(clkiln_planned_launch), error);
}

/* The library generates the programs of primitives and skeletons for a target: its own version, the kind of device,
 * and a few of the device's limits. This returns the target in words, to be freed with clkiln_free. */
CLKILN_API char *clkiln_device_target(const clkiln_device *device, clkiln_error **error);
/* Whether the driver compiles a kernel again for each work-group, so that it matters which launches are planned. */
CLKILN_API bool clkiln_device_compiles_each_work_group(const clkiln_device *device);

CLKILN_END_DECLS
#endif
