/* Steps that template matching takes from other primitives. */
#ifndef KILN_OPS_ANALYSIS_H
#define KILN_OPS_ANALYSIS_H

#include "ops/neighbourhood.h"

/* The running sums of an expression on a, the call's input, after a row and a column of zeros. With more channels than
 * the type has, the expression takes a whole pixel. Unless `centre` is NULL, it may read that as a table. */
void kiln_integrate(const kiln_operation *op, const char *summand, clkiln_mat *centre, clkiln_type type);

bool kiln_has_fft(void);
/* In place, on a packed matrix of two channels that starts its buffer. The inverse is divided by the pixels. */
void kiln_fft(kiln_graph *graph, clkiln_mat *values, bool is_inverse);

#endif
