/* Checking a call's matrices and parameters against the primitive's row. */
#ifndef KILN_OPS_ARGUMENTS_H
#define KILN_OPS_ARGUMENTS_H

#include "ops/primitive.h"

/* Fills the rest of an operation that has its graph, its call and its primitive. */
bool kiln_read_arguments(kiln_operation *op, const clkiln_op_desc *desc);

#endif
