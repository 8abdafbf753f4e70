/* A program is a source that has been built with some options for a context's device. It is taken from memory, or else
 * from a cache on disk, or else from the compiler. Threads and processes that ask for the same program share one
 * compile. */
#ifndef CLKILN_PROGRAM_H
#define CLKILN_PROGRAM_H

#include <clkiln/context.h>
#include <clkiln/source.h>

CLKILN_BEGIN_DECLS

/* Immutable. */
typedef struct clkiln_program clkiln_program;

typedef enum clkiln_origin {
    CLKILN_ORIGIN_MEMORY = 1,
    CLKILN_ORIGIN_DISK,
    CLKILN_ORIGIN_COMPILER,
    CLKILN_ORIGIN_CALLER, /* a binary or SPIR-V that the caller gave */
} clkiln_origin;

/* May compile. options may be NULL; see options.h. A build that fails is remembered, so asking again for the same text
 * and options gives the same error without compiling. If the program is not in memory, this call may also make the
 * cache entries of programs that have left memory ready to launch, as clkiln_context_flush_cache would. */
CLKILN_API clkiln_program *clkiln_program_new(clkiln_context *context, clkiln_program_source *source,
                                              const char *options, clkiln_error **error);
/* These load what clkiln_program_binary gave for this kind of device, or a SPIR-V module. The driver may compile it,
 * and the result is not cached. A driver need not report the parameters of such a program, or what its typedefs mean.
 * Those parameters then take a matrix (with int sizes), an image, a sampler, local memory or clkiln_arg_bytes, which
 * only the driver checks, and they take no plain number. */
CLKILN_API clkiln_program *clkiln_program_new_binary(clkiln_context *context, const void *binary, size_t size,
                                                     const char *options, clkiln_error **error);
CLKILN_API clkiln_program *clkiln_program_new_spirv(clkiln_context *context, const void *module, size_t size,
                                                    const char *options, clkiln_error **error);
CLKILN_API clkiln_program *clkiln_program_ref(clkiln_program *program);
/* Never compiles. */
CLKILN_API void clkiln_program_unref(clkiln_program *program);

CLKILN_API clkiln_context *clkiln_program_context(const clkiln_program *program);
/* Where the call that made this handle found the program. */
CLKILN_API clkiln_origin clkiln_program_origin(const clkiln_program *program);
/* The compiler's warnings, with the caller's file names and line numbers, wherever the program came from. */
CLKILN_API const char *clkiln_program_log(const clkiln_program *program);
/* The name of its cache entry. */
CLKILN_API const char *clkiln_program_key(const clkiln_program *program);
/* Why no cache can hold the program, or NULL if one can. */
CLKILN_API const char *clkiln_program_uncached_reason(const clkiln_program *program);

/* The kernels are sorted by name, in byte order. */
CLKILN_API size_t clkiln_program_kernel_count(const clkiln_program *program);
CLKILN_API const char *clkiln_program_kernel_name(const clkiln_program *program, size_t index);
/* The signature reads like "axpy(global const float *x, int x_step, ...)". Free it with clkiln_free. */
CLKILN_API char *clkiln_program_kernel_signature(const clkiln_program *program, size_t index, clkiln_error **error);

/* The driver's binary. Free it with clkiln_free. */
CLKILN_API void *clkiln_program_binary(const clkiln_program *program, size_t *size, clkiln_error **error);

/* What the context's caches hold of a program. The texts are never NULL. */
typedef struct clkiln_explanation {
    size_t struct_size;
    bool hit;
    bool source_differs, options_differ, device_differs; /* from the nearest entry */
    clkiln_code code;
    const char *key;
    const char *folder;  /* of a hit, or of the nearest entry */
    const char *nearest; /* on a miss, the key of the most similar entry */
    const char *reason;  /* on a miss, a line for each difference; on a hit, why the code is not native */
} clkiln_explanation;

/* Compiles nothing and changes nothing. A miss reads every entry. Free the result with clkiln_free. */
CLKILN_API clkiln_explanation *clkiln_cache_explain(clkiln_context *context, clkiln_program_source *source,
                                                    const char *options, clkiln_error **error);

CLKILN_END_DECLS
#endif
