/* The modes that look inside the host's kernels. Unless one is on, its arguments and launches are not followed. */
#ifndef KILN_LAYER_MODES_H
#define KILN_LAYER_MODES_H

#include <CL/cl_icd.h>

/* Comes after the table's other functions have been set. */
void kiln_intercept_for_modes(cl_icd_dispatch *table);

#endif
