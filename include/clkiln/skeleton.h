/* Skeletons: tuned kernels with a hole for a few lines of the caller's OpenCL C, the formula.
 *
 *   clkiln_map(queue, CLKILN_MAP(.code = "y = a * gain + b",
 *                                CLKILN_OPERANDS(CLKILN_IN("a", a), CLKILN_IN("b", b), CLKILN_SCALAR("gain", 1.5),
 *                                                CLKILN_OUT("y", &y, CLKILN_U8C3))), &err);
 *
 * The code is statements on plain scalars, and runs once for each channel of each pixel. Its integer arithmetic is
 * exact, and what it assigns to an output with = is rounded and saturated; docs/skeletons.md states the rule in full.
 * An output that is not assigned is 0. With only one output, the code may be a bare expression. It may also read `col`,
 * `row` and `channel`. An input of one channel serves every channel.
 *
 * With .per_pixel it runs once for each pixel, and an operand of several channels is an array: "y = (a[0] + a[2]) / 2".
 * Vector types work, but keep a CPU's compiler from vectorising.
 *
 * Matrices are of one size, and may be any views. The slices of a 3-D matrix count as further rows. An output may be an
 * input too, or overlap one: the result is as if all had been read first. Two outputs may not overlap.
 *
 * Every call is asynchronous, and compiles only for a new formula or new types, through the context's cache.
 */
#ifndef CLKILN_SKELETON_H
#define CLKILN_SKELETON_H

#include <clkiln/precompile.h>
#include <clkiln/tune.h>

CLKILN_BEGIN_DECLS

#define CLKILN_MAX_OPERANDS 24
#define CLKILN_MAX_TOTALS 8

typedef enum clkiln_role {
    CLKILN_ROLE_IN = 1,
    CLKILN_ROLE_OUT,
    CLKILN_ROLE_SCALAR, /* an argument of the kernel: one value, or one for each channel */
    CLKILN_ROLE_TABLE,  /* a pointer to all the values of a matrix, packed, or to the caller's */
                        /* These are for the skeletons of stencil.h. */
    CLKILN_ROLE_SOURCE,
    CLKILN_ROLE_PARTIAL, /* passes from one code to the next; by default F32, or F64 where its values need that */
    CLKILN_ROLE_TAPS,    /* a table of the caller's values that is faster where its indices are constants */
} clkiln_role;

/* Unused fields are zero. */
typedef struct clkiln_operand {
    const char *name;
    uint32_t role;
    /* A clkiln_type or a clkiln_depth. For an output: default, what it has, or else the first input's; a depth alone
     * takes that input's channels. For values: their depth, which they must fit; by default they are floats or
     * doubles, as the values beside them need. */
    uint32_t type;
    /* One matrix, or for an input or an output .list_length of them. An output that is NULL is made, and is then the
     * caller's to release; after an error it is NULL again. */
    clkiln_mat **mats;
    const double *values;
    size_t value_count;
} clkiln_operand;

/* clang-format off */
#define CLKILN_VALUES(...) (const double[]){__VA_ARGS__}, CLKILN_COUNT_(__VA_ARGS__)
#define CLKILN_IN(name, mat) {name, CLKILN_ROLE_IN, 0, (clkiln_mat *[]){mat}, NULL, 0}
#define CLKILN_IN_LIST(name, mats) {name, CLKILN_ROLE_IN, 0, mats, NULL, 0}
#define CLKILN_OUT(name, mats, type) {name, CLKILN_ROLE_OUT, type, mats, NULL, 0}
#define CLKILN_SCALAR(name, ...) CLKILN_SCALAR_OF(name, 0, __VA_ARGS__)
#define CLKILN_SCALAR_OF(name, depth, ...) {name, CLKILN_ROLE_SCALAR, depth, NULL, CLKILN_VALUES(__VA_ARGS__)}
#define CLKILN_TABLE(name, mat) {name, CLKILN_ROLE_TABLE, 0, (clkiln_mat *[]){mat}, NULL, 0}
#define CLKILN_TABLE_OF(name, depth, values, count) {name, CLKILN_ROLE_TABLE, depth, NULL, values, count}
#define CLKILN_LIST_(field, count, type, ...) \
    .field = (const type[]){__VA_ARGS__}, .count = sizeof((const type[]){__VA_ARGS__}) / sizeof(type)
/* clang-format on */
#define CLKILN_OPERANDS(...) CLKILN_LIST_(operands, operand_count, clkiln_operand, __VA_ARGS__)

/* Makes a call on a skeleton or a primitive prepare for later calls like it. */
typedef struct clkiln_preparation {
    size_t struct_size;
    /* Each program that the call needs is handed to this, to pass on to clkiln_precompile. Nothing is launched. */
    clkiln_status (*precompile)(void *user, const clkiln_precompile_desc *program, clkiln_error **error);
    /* Or: each kernel is swept, as by clkiln_sweep, before it is launched. The winners are stored, and later calls in
     * the same size class use them. */
    const clkiln_search_desc *tune;
    void (*tuned)(void *user, const char *kernel, clkiln_space *space, clkiln_search *search); /* may be NULL */
    void *user;
} clkiln_preparation;
#define CLKILN_PREPARATION(...) CLKILN_DESC(clkiln_preparation, __VA_ARGS__)

/* The fields that every skeleton's descriptor starts with:
 *
 *   header        OpenCL C that comes before the code: functions, macros and includes
 *   options       for the build, as in options.h
 *   mask          U8C1. Where it is 0, outputs stay as they were and totals take nothing; the code runs all the same
 *   list_length   does the work for so many sets of matrices, in order; small ones share launches. All have one size,
 *                 and an operand has one type. Masks and tables serve every set
 */
#define CLKILN_FORMULA_FIELDS_           \
    size_t struct_size;                  \
    const char *code, *header, *options; \
    const clkiln_operand *operands;      \
    size_t operand_count;                \
    bool per_pixel;                      \
    clkiln_mat *mask;                    \
    size_t list_length;                  \
    const clkiln_preparation *prepare

typedef struct clkiln_map_desc {
    CLKILN_FORMULA_FIELDS_;
} clkiln_map_desc;
#define CLKILN_MAP(...) CLKILN_DESC(clkiln_map_desc, __VA_ARGS__)

/* An output that is made under a mask starts as zeros. */
CLKILN_API clkiln_status clkiln_map(clkiln_queue *queue, const clkiln_map_desc *desc, clkiln_error **error);

/* A context reads the files that a formula's header includes at the formula's first call. This makes it read them
 * again at the next, and the edited kernels of CLKILN_KERNEL_PATH too. Only a formula whose text has changed compiles.
 */
CLKILN_API void clkiln_formulas_refresh(clkiln_context *context);

typedef enum clkiln_combiner {
    CLKILN_SUM = 1,
    CLKILN_MIN, /* these four pass over NaN, and give it only if there is nothing else */
    CLKILN_MAX,
    CLKILN_MIN_PLACE, /* with the first place that has the value, row by row; -1, -1 if there are no pixels */
    CLKILN_MAX_PLACE,
    CLKILN_CUSTOM,
} clkiln_combiner;

/* A variable that the code assigns as it would an output, and what to make of its values. */
typedef struct clkiln_total {
    const char *name;
    uint32_t combiner;
    /* Of one value, not of the total; default F64. A narrower one is faster. Sums cannot overflow: 8- and 16-bit values
     * are added as 64-bit integers, and others as doubles. */
    uint32_t depth;
    /* For CLKILN_CUSTOM: an expression on a and b, both of that depth, in which their order must not matter; and the
     * value that changes nothing. */
    const char *combine, *identity;
} clkiln_total;
/* clang-format off */
#define CLKILN_TOTAL(name, combiner, depth) {name, combiner, depth, NULL, NULL}
#define CLKILN_CUSTOM_TOTAL(name, depth, combine, identity) {name, CLKILN_CUSTOM, depth, combine, identity}
/* clang-format on */
#define CLKILN_TOTALS(...) CLKILN_LIST_(totals, total_count, clkiln_total, __VA_ARGS__)

typedef struct clkiln_reduce_desc {
    CLKILN_FORMULA_FIELDS_;
    const clkiln_total *totals;
    size_t total_count;
    /* An expression for each result, on doubles: the totals, NAME_col and NAME_row of those with a place, and `count`,
     * the pixels that were taken. Default: each total, and after it any col and row. */
    const char *const *results;
    size_t result_count;
    /* Either or both. The matrix is like an output, with a row for each result and a column for each channel (one with
     * .per_pixel), and is F64C1, or F32C1 on a device without doubles. The host gets the same, packed, and the call
     * then waits. */
    clkiln_mat **to_device;
    double *to_host;
} clkiln_reduce_desc;
#define CLKILN_REDUCE(...) CLKILN_DESC(clkiln_reduce_desc, __VA_ARGS__)
#define CLKILN_RESULTS(...) CLKILN_LIST_(results, result_count, char *const, __VA_ARGS__)

/* One launch, or two on a device with no known fence between work-groups. The same call on the same device gives the
 * same bits every time. */
CLKILN_API clkiln_status clkiln_reduce(clkiln_queue *queue, const clkiln_reduce_desc *desc, clkiln_error **error);

CLKILN_END_DECLS
#endif
