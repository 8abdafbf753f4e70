/* The entries that 0.1.0 stored do not say how large the structs are that kernels point to. */
#ifndef KILN_PROGRAM_STRUCT_SIZES_H
#define KILN_PROGRAM_STRUCT_SIZES_H

#include "program/build.h"

/* Asks the compiler for the sizes that the build's signatures lack, and adds them to its cache entry. Afterwards no
 * pointer's struct_size is 0. It takes the build's lock. */
clkiln_status kiln_build_learn_struct_sizes(kiln_build *build, clkiln_error **error);

#endif
