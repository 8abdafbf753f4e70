/* The program cache: the builds that a context keeps in memory. It holds those in use, and a bounded number of idle
 * ones and of failures. */
#ifndef KILN_PROGRAM_PROGRAM_CACHE_H
#define KILN_PROGRAM_PROGRAM_CACHE_H

#include "program/ready.h"

/* One use of a build. It does not hold the context. */
typedef struct kiln_use {
    kiln_build *build;
    kiln_unit *unit; /* as the caller named its files, which the build's own need not be; NULL for a caller's binary */
    clkiln_origin origin;
} kiln_use;

clkiln_status kiln_program_cache_get(clkiln_context *context, clkiln_program_source *source, const char *options,
                                     kiln_use *use, clkiln_error **error);
/* Never compiles. */
void kiln_program_cache_release(kiln_use *use);

/* Before a context's first build: gives all of its requests skips_types. */
void kiln_program_cache_skip_types(clkiln_context *context);

/* NULL if memory runs out. */
kiln_finisher *kiln_program_cache_finisher(clkiln_context *context);

#endif
