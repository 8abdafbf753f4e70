/* What functions.c shares with the generated calls on each primitive's C function. */
#ifndef OPS_FUNCTIONS_H
#define OPS_FUNCTIONS_H

#include "ops/trial.h"

/* `out` is 11x13, `a` has three channels, and `planes` holds b, c and a. */
extern clkiln_mat *a, *b, *c, *d, *mask, *out, *planes[3];

/* Checks the last call: its inputs, its parameters and its outputs, as in "a b; alpha=2 beta=3; out". */
void assert_passed(const char *name, const char *expected);

void call_each_function(void);

#endif
