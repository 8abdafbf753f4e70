/* Kernels come from a program's stand-in, and answer as if they came from the program. */
#ifndef KILN_LAYER_KERNELS_H
#define KILN_LAYER_KERNELS_H

#include <CL/cl_icd.h>

void kiln_intercept_kernels(cl_icd_dispatch *table);

/* The kernel's name for the caller to free, or NULL. */
char *kiln_kernel_name(cl_kernel kernel);

#endif
