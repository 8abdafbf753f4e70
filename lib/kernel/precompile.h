/* Precompiling one program, as far as one process can take it. */
#ifndef KILN_KERNEL_PRECOMPILE_H
#define KILN_KERNEL_PRECOMPILE_H

#include <clkiln/precompile.h>

/* Whether a new worker process could add to an entry. PoCL makes code for a work-group without a launch only if a
 * variable asks for it, which only a worker may set. One process then makes code for a single set of work-groups, and
 * either for small grids or for large ones. */
typedef enum kiln_sequel {
    KILN_SEQUEL_NONE,
    KILN_SEQUEL_MAY_HELP, /* this process tried, and something is still missing */
    KILN_SEQUEL_NEEDED,   /* this process could not try */
} kiln_sequel;

/* clkiln_precompile, without starting any process. desc has our size and a source. sequel may be NULL. */
clkiln_precompiled *kiln_precompile_here(clkiln_context *context, const clkiln_precompile_desc *desc, bool is_worker,
                                         kiln_sequel *sequel, clkiln_error **error);

/* One allocation that holds the result and its texts. A NULL text means that memory ran out. */
clkiln_precompiled *kiln_precompiled_copy(const clkiln_precompiled *result, clkiln_error **error);

#endif
