/* A caller's code with its operands, and the OpenCL C that fits it into a skeleton; see kernels/skeletons/formula.clh.
 */
#ifndef KILN_OPS_FORMULA_H
#define KILN_OPS_FORMULA_H

#include "ops/run.h"

typedef enum kiln_role {
    KILN_IN = CLKILN_ROLE_IN,
    KILN_OUT = CLKILN_ROLE_OUT,
    KILN_SCALAR = CLKILN_ROLE_SCALAR,
    KILN_TABLE = CLKILN_ROLE_TABLE,
    KILN_MASK,
    KILN_RESULT, /* a matrix of another size, which the skeleton writes itself */
    KILN_TOTAL,  /* a value that the code hands to the skeleton */
} kiln_role;

typedef struct kiln_term {
    const char *name;   /* in the code and in messages */
    const char *member; /* in the skeleton; default: m and the term's index */
    kiln_role role;
    clkiln_depth depth;
    size_t channels;
    const clkiln_total *total; /* in a reduction */

    /* These do not bear on the text. */
    clkiln_mat **mats;
    const double *values;
    size_t value_count;
} kiln_term;

enum {
    KILN_MAX_TERMS = CLKILN_MAX_OPERANDS + CLKILN_MAX_TOTALS + 2
};

typedef struct kiln_formula {
    const char *code, *header, *options;
    bool per_pixel;
    size_t channels; /* that the code is run for, one after another */
    size_t batch;    /* sets of matrices among the kernel's parameters */
    const char *const *results;
    size_t result_count;
    size_t term_count;
    kiln_term terms[KILN_MAX_TERMS];
} kiln_formula;

#define KILN_EACH_TERM(term, formula)                                                                                 \
    for (const kiln_term *term = (formula)->terms; term < (formula)->terms + (formula)->term_count; term++) /* NOLINT \
                                                                                                             */

/* Each set of a list has its own matrix for it. */
static inline bool kiln_is_listed(const kiln_term *term)
{
    return term->role == KILN_IN || term->role == KILN_OUT || term->role == KILN_RESULT;
}

static inline bool kiln_has_place(const kiln_term *term)
{
    return term->total && (term->total->combiner == CLKILN_MIN_PLACE || term->total->combiner == CLKILN_MAX_PLACE);
}

/* Whether the code may read one of `col`, `row` and `channel`. */
bool kiln_formula_mentions(const kiln_formula *formula, const char *name);

/* Appends bytes that differ whenever the text or the options would. */
void kiln_formula_identify(const kiln_formula *formula, kiln_buffer *bytes);

/* In the order of the program, where the skeleton and the caller's header come after the first. */
typedef struct kiln_formula_text {
    kiln_buffer frame, opening, code, closing;
} kiln_formula_text;

void kiln_formula_write(kiln_run *run, const kiln_formula *formula, kiln_formula_text *text);

/* For the writers. */
typedef struct kiln_member {
    char text[16];
} kiln_member;

kiln_member kiln_member_of(const kiln_formula *formula, const kiln_term *term);
/* In OpenCL C: the type in memory, and the variable's. They differ for a half. */
const char *kiln_stored_type(clkiln_depth depth);
const char *kiln_value_type(clkiln_depth depth);
/* The code, with each assignment to an output or a total made to saturate. */
void kiln_write_code(kiln_run *run, const kiln_formula *formula, kiln_buffer *code);
/* What kernels/skeletons/reduce.cl needs besides. */
void kiln_write_totals(const kiln_formula *formula, kiln_formula_text *text);

#endif
