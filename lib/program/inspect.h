/* What the compiler made of a build's kernels. */
#ifndef KILN_PROGRAM_INSPECT_H
#define KILN_PROGRAM_INSPECT_H

#include "program/entry-point.h"

/* As clkiln_kernel_resources, for an array that is full of CLKILN_RESOURCE_UNKNOWN. */
clkiln_status kiln_entry_point_resources(const kiln_entry_point *point, int64_t *resources, clkiln_error **error);

#endif
