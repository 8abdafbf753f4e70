/* Large rectangular windows at a cost that does not depend on their size, and the transposing that turns their rows
 * into columns. */
#ifndef KILN_OPS_FILTERS_SLIDING_H
#define KILN_OPS_FILTERS_SLIDING_H

#include "ops/neighbourhood.h"

/* A temporary whose rows each start at a cache line. */
clkiln_mat *kiln_aligned_temporary(kiln_call *call, size_t rows, size_t cols, clkiln_type type);
/* The output must not overlap the input. */
void kiln_transpose(kiln_call *call, clkiln_mat *from, clkiln_mat *out);
/* Whether a window is so large that sliding it costs less than reading all of it. */
bool kiln_should_slide(const kiln_call *call, const kiln_window *window);
/* Gives the call's output the minimum, the maximum, or for CLKILN_SUM the mean, of each window of its input. */
void kiln_slide(const kiln_operation *op, const kiln_window *window, clkiln_combiner combiner);

#endif
