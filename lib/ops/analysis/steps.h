/* Steps that template matching takes from other primitives. */
#ifndef KILN_OPS_ANALYSIS_H
#define KILN_OPS_ANALYSIS_H

#include "ops/neighbourhood.h"

/* Gives the call's output a row and a column of zeros, and then the running sums of an expression on its input, a. If
 * the output has fewer channels, the expression takes a whole pixel. It may read `centre`, unless NULL, as a table. */
void kiln_integrate(const kiln_operation *op, const char *summand, clkiln_mat *centre);

bool kiln_has_fft(void);
/* In place, on a packed matrix of two channels that starts its buffer. The inverse is divided by the pixels. */
void kiln_fft(kiln_graph *graph, clkiln_mat *values, bool is_inverse);

#endif
