/* A caller's code with its operands, and the OpenCL C that fits it into a skeleton; see kernels/skeletons/formula.clh.
 */
#ifndef KILN_CODEGEN_FORMULA_H
#define KILN_CODEGEN_FORMULA_H

#include "base/buffer.h"
#include "base/scalar.h"

#include <clkiln/skeleton.h>
#include <xxhash.h>

typedef enum kiln_role {
    KILN_IN = CLKILN_ROLE_IN,
    KILN_OUT = CLKILN_ROLE_OUT,
    KILN_SCALAR = CLKILN_ROLE_SCALAR,
    KILN_TABLE = CLKILN_ROLE_TABLE,
    KILN_SOURCE = CLKILN_ROLE_SOURCE, /* the skeleton passes it itself */
    KILN_PARTIAL = CLKILN_ROLE_PARTIAL,
    KILN_TAPS = CLKILN_ROLE_TAPS,
    KILN_UNUSED,
    KILN_MASK,
    KILN_SAMPLED, /* a matrix of any size that the code reads where it likes */
    KILN_RESULT,  /* a matrix of another size, which the skeleton writes itself */
    KILN_TOTAL,   /* a value that the code hands to the skeleton */
} kiln_role;

typedef struct kiln_term {
    const char *name;   /* in the code and in messages */
    const char *member; /* in the skeleton; default: in0, in1... and out0..., or else a word and the term's index */
    kiln_role role;
    clkiln_depth depth;
    size_t channels;
    const clkiln_total *total; /* in a reduction */
    bool is_untyped;           /* values, a partial or a total whose depth the caller left open */
    bool passes_length;        /* a table: the kernel is told how many values it has */

    /* These do not bear on the text, but for the number of taps. */
    clkiln_mat **mats;
    const double *values; /* in the kiln_carrier_depth of its depth */
    size_t value_count;
} kiln_term;

enum {
    KILN_MAX_TERMS = CLKILN_MAX_OPERANDS + CLKILN_MAX_TOTALS + 2
};

/* Which offsets a call on the source takes. */
typedef enum kiln_offsets {
    KILN_BOTH_OFFSETS,
    KILN_ACROSS_ONLY,
    KILN_DOWN_ONLY
} kiln_offsets;

typedef struct kiln_formula {
    const char *code, *header, *options;
    const char *first; /* the code that assigns the partials, or NULL */
    kiln_offsets offsets;
    bool per_pixel, is_first_stage;
    bool uses_helpers, leaves_window; /* as in codegen/translate.h */
    uint64_t translation_hash;        /* stands for all the texts of a formula that has been translated; else 0 */
    size_t channels;                  /* that the code is run for, one after another */
    size_t batch;                     /* sets of matrices among the kernel's parameters */
    const char *const *results;
    size_t result_count;
    const struct kiln_fused *fused; /* or NULL; its stages then stand for the codes, and `first` is only a flag */
    size_t term_count;
    kiln_term terms[KILN_MAX_TERMS];
} kiln_formula;

#define KILN_EACH_TERM(term, formula)                                                                                 \
    for (const kiln_term *term = (formula)->terms; term < (formula)->terms + (formula)->term_count; term++) /* NOLINT \
                                                                                                             */

/* Each set of a list has its own matrix for it. */
static inline bool kiln_is_listed(const kiln_term *term)
{
    return term->role == KILN_IN || term->role == KILN_OUT || term->role == KILN_RESULT || term->role == KILN_SOURCE;
}

/* Whether it is among the kernel's parameters as a pointer, a step and an offset. */
static inline bool kiln_is_in_memory(const kiln_term *term)
{
    return term->role == KILN_TABLE || term->role == KILN_MASK || term->role == KILN_SAMPLED ||
           (kiln_is_listed(term) && term->role != KILN_SOURCE);
}

/* Or else how many numbers it has among them. */
static inline size_t kiln_number_count(const kiln_term *term)
{
    return term->role == KILN_SCALAR ? term->channels : term->role == KILN_TAPS ? term->value_count : 0;
}

static inline bool kiln_is_written(const kiln_term *term)
{
    return term->role == KILN_OUT || term->role == KILN_RESULT;
}

static inline size_t kiln_count_terms(const kiln_formula *formula, kiln_role role)
{
    size_t count = 0;
    KILN_EACH_TERM(term, formula)
        count += term->role == role;
    return count;
}

static inline size_t kiln_index_in_role(const kiln_formula *formula, const kiln_term *term)
{
    size_t index = 0;
    for (const kiln_term *earlier = formula->terms; earlier < term; earlier++)
        index += earlier->role == term->role;
    return index;
}

/* The floating-point depth that holds every value of a depth exactly, or for a 64-bit integer comes nearest. */
static inline clkiln_depth kiln_work_depth(clkiln_depth depth)
{
    return depth <= CLKILN_S16 || depth == CLKILN_F16 || depth == CLKILN_F32 ? CLKILN_F32 : CLKILN_F64;
}

static inline bool kiln_has_longs(const kiln_formula *formula)
{
    KILN_EACH_TERM(term, formula)
        if (kiln_is_long_depth(term->depth))
            return true;
    return false;
}

/* CLKILN_S64 or CLKILN_U64 for a reduction whose results are integers, and otherwise 0. */
static inline clkiln_depth kiln_integer_results(const kiln_formula *formula)
{
    KILN_EACH_TERM(term, formula)
        if (term->role == KILN_RESULT && kiln_is_long_depth(term->depth))
            return term->depth;
    return 0;
}

/* Whether the code knows it by its name. */
static inline bool kiln_is_variable(const kiln_term *term)
{
    return term->role != KILN_MASK && term->role != KILN_RESULT && term->role != KILN_UNUSED;
}

/* Whether the code calls it with an offset or a position. */
static inline bool kiln_is_called(const kiln_formula *f, const kiln_term *term)
{
    return term->role == KILN_SOURCE || (term->role == KILN_PARTIAL && kiln_count_terms(f, KILN_SOURCE));
}

static inline bool kiln_has_location(const kiln_term *term)
{
    return term->total && (term->total->combiner == CLKILN_MIN_PLACE || term->total->combiner == CLKILN_MAX_PLACE);
}

/* A minimum or a maximum of floats is found among their ranks; see kernels/skeletons/rank.clh. */
static inline bool kiln_is_ranked(const kiln_term *term)
{
    return kiln_is_float_depth(term->depth) && term->total->combiner != CLKILN_SUM &&
           term->total->combiner != CLKILN_CUSTOM;
}

/* Whether a total is a sum that is kept in 128 bits. */
bool kiln_is_int128_sum(const kiln_formula *formula, const kiln_term *total);
/* The type that a total has in the expressions for the results. KILN_DOUBLE stands for the device's widest float. */
kiln_scalar kiln_type_in_results(const kiln_formula *formula, const kiln_term *total);

/* Whether the code may read one of `col`, `row` and `channel`. */
bool kiln_formula_mentions(const kiln_formula *formula, const char *name);

/* The first code as a formula of its own, in which the partials are totals. */
kiln_formula kiln_first_stage(const kiln_formula *formula);

/* It differs whenever the text or the options would. */
XXH128_hash_t kiln_formula_hash(const kiln_formula *formula, uint64_t seed);

/* For the writers. */
typedef struct kiln_member {
    char text[16];
} kiln_member;

kiln_member kiln_member_of(const kiln_formula *formula, const kiln_term *term);
/* In OpenCL C: the type in memory, and the variable's. They differ for a half. */
const char *kiln_stored_type(clkiln_depth depth);
const char *kiln_value_type(clkiln_depth depth);
/* The functions NAME_first and NAME around the codes, and those of the totals. The parts are what comes before the
 * first code, that code, what comes between, the other code, and the rest. They may all be the same buffer. */
void kiln_write_codes(const kiln_formula *formula, const char *name, kiln_buffer *const parts[5], clkiln_error **error);
/* The code, with each assignment to an output or a total made to saturate. */
void kiln_write_code(const kiln_formula *formula, kiln_buffer *code, clkiln_error **error);
/* The functions around a reduction's combiners and results. */
void kiln_write_totals(const kiln_formula *formula, kiln_buffer *out);

#endif
