/* A descriptor's operands: checked, given their types, and turned into a kernel's arguments. */
#ifndef KILN_OPS_OPERANDS_H
#define KILN_OPS_OPERANDS_H

#include "ops/job.h"

typedef struct kiln_operands {
    kiln_formula formula;
    clkiln_mat_desc shape; /* of every input and output, with the first input's type */
    size_t list_length;
    clkiln_mat *mask;
} kiln_operands;

/* Roles that a skeleton takes beyond inputs, outputs, scalars, taps and tables. */
#define KILN_ROLE(role) (1U << (role))
#define KILN_SIZED_BY_SOURCE 1U

/* The fields that every skeleton's descriptor starts with. */
#define KILN_COMMON(desc) memcpy(&(clkiln_map_desc){0}, desc, sizeof(clkiln_map_desc))

/* Checks the operands, and makes the outputs that are NULL. size, unless it is NULL, is that of inputs and outputs. */
bool kiln_operands_read(kiln_run *run, const clkiln_map_desc *desc, const clkiln_mat_desc *size, unsigned roles,
                        kiln_operands *o);

static inline void kiln_operands_add(kiln_operands *o, kiln_term term)
{
    o->formula.terms[o->formula.term_count++] = term;
}

/* Adds the term for a skeleton's own matrix, and makes those of the list that are NULL. */
void kiln_operands_add_result(kiln_run *run, kiln_operands *o, clkiln_mat **mats, const clkiln_mat_desc *shape);

/* The arguments for KILN_PARAMETERS. mats has, for each entry of the formula's batch, a matrix for each term. */
void kiln_operands_pass(const kiln_formula *formula, clkiln_mat *(*mats)[KILN_MAX_TERMS], size_t rows, size_t cols,
                        kiln_buffer *tables, kiln_job *job);

#endif
