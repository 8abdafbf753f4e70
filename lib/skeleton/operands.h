/* A descriptor's operands: checked, given their types, and turned into a kernel's arguments. */
#ifndef KILN_SKELETON_OPERANDS_H
#define KILN_SKELETON_OPERANDS_H

#include "skeleton/skeleton.h"

/* Roles that a skeleton takes beyond inputs, outputs, scalars, taps and tables. */
#define KILN_ROLE(role) (1U << (role))
#define KILN_SIZED_BY_SOURCE 1U

/* Checks and copies the operands, and makes the outputs that are NULL. */
bool kiln_operands_read(kiln_call *call, const kiln_skeleton_desc *desc, unsigned roles, kiln_operands *o);

void kiln_operands_add(kiln_call *call, kiln_operands *o, kiln_term term);

/* CLKILN_S64 or CLKILN_U64 if the caller's values are such integers, and otherwise 0. */
static inline clkiln_depth kiln_integers_in(const clkiln_operand *operand)
{
    clkiln_depth depth = (clkiln_depth)(operand->type / CLKILN_VALUES_ARE(1));
    return kiln_is_long_depth(depth) ? depth : 0;
}

/* Puts the caller's values in their terms' carrier depths. Beside 64-bit integers, values that have no type are
 * integers too if they can be. kiln_operands_read does this itself, unless there are totals still to be added. */
void kiln_operands_settle_values(kiln_call *call, const kiln_skeleton_desc *desc, kiln_operands *o);

/* Adds the term for a matrix that the skeleton itself writes, and makes those of the list that are NULL. */
void kiln_operands_add_result(kiln_call *call, kiln_operands *o, clkiln_mat **mats, const clkiln_mat_desc *shape);

/* Refuses a name that cannot be used, and a depth that the device lacks. */
bool kiln_check_terms(kiln_call *call, const kiln_formula *formula);

/* Adds the arguments for KILN_PARAMETERS. For each entry of the formula's batch, mats has a matrix for each term. */
void kiln_dispatch_operands(kiln_call *call, kiln_dispatch *dispatch, clkiln_mat *(*mats)[KILN_MAX_TERMS], size_t rows,
                            size_t cols);

static inline size_t kiln_table_length(const kiln_term *table)
{
    const clkiln_mat *mat = table->mats ? *table->mats : NULL;
    return mat ? clkiln_mat_slices(mat) * clkiln_mat_rows(mat) * clkiln_mat_cols(mat) *
                     clkiln_type_channels(clkiln_mat_type(mat))
               : table->value_count;
}

#endif
