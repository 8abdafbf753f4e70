/* Builds a skeleton's node from a primitive's row and a call on it. */
#ifndef KILN_OPS_BUILDER_H
#define KILN_OPS_BUILDER_H

#include "ops/primitive.h"

/* Text that is written at each call, and so should need no malloc. It starts zeroed. */
typedef struct kiln_short_text {
    size_t size;
    char text[192];
} kiln_short_text;

/* Refuses the call if the part does not fit. */
void kiln_short_text_add(kiln_call *call, kiln_short_text *text, const char *part);

/* `add_nodes` may change the descriptor before it adds the node. The builder must not be moved. */
typedef struct kiln_builder {
    const kiln_operation *op;
    kiln_skeleton_desc desc;
    clkiln_operand operands[CLKILN_MAX_OPERANDS];
    kiln_short_text options;
} kiln_builder;

/* Starts a map of the row's formula, with the call's inputs, its mask and the parameters that have a cast. */
void kiln_builder_start(kiln_builder *builder, const kiln_operation *op);
void kiln_builder_add(kiln_builder *builder, clkiln_operand operand);
void kiln_builder_add_scalar(kiln_builder *builder, const char *name, clkiln_depth depth, double value);
/* An array of numbers, which must last until the node is added. */
void kiln_builder_add_taps(kiln_builder *builder, const char *name, clkiln_depth depth, const double *values,
                           size_t count);
void kiln_builder_define(kiln_builder *builder, const char *name, size_t value);
/* Adds the call's first output as `out`, and then adds the node to the graph. */
void kiln_builder_finish(kiln_builder *builder);

/* Adds a map of the call's input through a table that has an entry for each value of its depth. */
void kiln_look_up(const kiln_operation *op, clkiln_mat *table);

/* The range of a depth, which for floats is that of a picture: 0 to 1. */
double kiln_lowest(clkiln_depth depth);
double kiln_highest(clkiln_depth depth);

#endif
