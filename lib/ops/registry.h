/* The registry: every table of primitives, in the order in which users see them. */
#ifndef KILN_OPS_REGISTRY_H
#define KILN_OPS_REGISTRY_H

#include "ops/primitive.h"

/* Ends with NULL. */
extern const kiln_op_table *const kiln_op_tables[];

static inline bool kiln_op_takes(const clkiln_op *op, clkiln_type type)
{
    return (op->depths & KILN_BIT(clkiln_type_depth(type))) && (op->channels & KILN_BIT(clkiln_type_channels(type)));
}

#endif
