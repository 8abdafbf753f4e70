/* Working out which matrices and scalars each step has in one run. */
#ifndef KILN_GRAPH_SWAPS_H
#define KILN_GRAPH_SWAPS_H

#include "graph/step.h"

#include <clkiln/graph.h>

/* Undoes the previous run's swaps and applies these. It sets each matrix's .now, each step's .scalars_now and the
 * steps' .layout_key, which are valid while the swaps are. The sizes are those of the caller's structs. */
clkiln_status kiln_apply_swaps(kiln_steps *steps, const clkiln_swap *swaps, size_t count, size_t swap_size,
                               size_t arg_size, clkiln_error **error);

#endif
