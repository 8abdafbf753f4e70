/* Skeletons are tuned kernels into which the library inserts a formula: a few lines of the caller's OpenCL C.
 *
 *   clkiln_map(queue, CLKILN_MAP(.code = "y = a * gain + b",
 *                                CLKILN_OPERANDS(CLKILN_IN("a", a), CLKILN_IN("b", b), CLKILN_SCALAR("gain", 1.5),
 *                                                CLKILN_OUT("y", &y, CLKILN_U8C3))), &err);
 *
 * The code consists of statements on plain scalars, and runs once for each channel of each pixel. Its integer
 * arithmetic is exact, and a value that it assigns to an output with = is rounded and saturated. docs/skeletons.md
 * states that rule in full. An output that is not assigned is 0. If there is only one output, the code may be just an
 * expression. The code may also read `col`, `row` and `channel`. An input with one channel is used for every channel.
 *
 * With .per_pixel the code runs once for each pixel, and an operand with several channels is an array, as in
 * "y = (a[0] + a[2]) / 2". Vector types work too, but they keep a CPU's compiler from vectorising the code.
 *
 * The matrices must have the same shape, and may be any views. The slices of a 3-D matrix count as further rows. An
 * output may also be an input, or overlap one, and the result is then as if all inputs had been read first. Two outputs
 * must not overlap.
 *
 * A call queues its work and returns. It compiles only for a new formula or new types, and uses the context's cache.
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
    CLKILN_ROLE_TABLE,  /* an array: all the values of a matrix without gaps, or the caller's values */
                        /* The rest are for the skeletons of stencil.h. */
    CLKILN_ROLE_SOURCE,
    CLKILN_ROLE_PARTIAL, /* passes from one piece of code to the next; by default F32, or F64 if it needs that */
    CLKILN_ROLE_TAPS,    /* a table of the caller's values, which is faster if its indices are constants */
} clkiln_role;

/* A named input or output of a formula. Unused fields are zero. */
typedef struct clkiln_operand {
    const char *name;
    uint32_t role; /* a clkiln_role */
    /* A clkiln_type or a clkiln_depth. An output that exists has its own type by default, and a new one has the first
     * input's. A depth alone takes that input's channels. For values this is their depth, which they must fit. By
     * default they are floats or doubles, whichever the values that they are used with need. */
    uint32_t type;
    /* One matrix, or .list_length matrices for an input or an output. An output that is NULL is made, and the caller
     * must release it. After an error it is NULL again. */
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
    /* If this is set, nothing is launched. It is called with each program that the call needs, and can pass that on to
     * clkiln_precompile. Each has at most one planned launch. */
    clkiln_status (*precompile)(void *user, const clkiln_precompile_desc *program, clkiln_error **error);
    /* If this is set instead, each kernel is tuned by clkiln_sweep before it is launched. The fastest variants are
     * stored, and later calls on matrices of a similar size use them; see tune.h. */
    const clkiln_search_desc *tune;
    void (*tuned)(void *user, const char *kernel, clkiln_space *space, clkiln_search *search); /* may be NULL */
    void *user;
} clkiln_preparation;
#define CLKILN_PREPARATION(...) CLKILN_DESC(clkiln_preparation, __VA_ARGS__)

typedef struct clkiln_map_desc {
    size_t struct_size;
    const char *code;
    const char *header;  /* OpenCL C that comes before the code: functions, macros and includes */
    const char *options; /* for the build; see options.h */
    const clkiln_operand *operands;
    size_t operand_count;
    bool per_pixel;
    /* U8C1. Where it is 0, outputs keep their values and totals ignore the pixel, though the code still runs. */
    clkiln_mat *mask;
    /* Does the work for this many sets of matrices, in order, and small sets share launches. All the matrices have the
     * same shape, and those of one operand have the same type. Masks and tables apply to every set. */
    size_t list_length;
    const clkiln_preparation *prepare;
} clkiln_map_desc;
#define CLKILN_MAP(...) CLKILN_DESC(clkiln_map_desc, __VA_ARGS__)

/* Runs the code on each pixel. With a mask, a new output starts as zeros. */
CLKILN_API clkiln_status clkiln_map_sized(clkiln_queue *queue, const clkiln_map_desc *desc, size_t operand_size,
                                          clkiln_error **error);
static inline clkiln_status clkiln_map(clkiln_queue *queue, const clkiln_map_desc *desc, clkiln_error **error)
{
    return clkiln_map_sized(queue, desc, sizeof(clkiln_operand), error);
}

/* A context reads the files that a formula's header includes at the formula's first call. This makes it read them
 * again at the next, and the edited kernels of CLKILN_KERNEL_PATH too. Only a formula whose text has changed compiles.
 */
CLKILN_API void clkiln_formulas_refresh(clkiln_context *context);

typedef enum clkiln_combiner {
    CLKILN_SUM = 1,
    CLKILN_MIN, /* this and the next three skip NaN, unless every value is NaN */
    CLKILN_MAX,
    CLKILN_MIN_PLACE, /* also finds the first location of the value, row by row, or -1, -1 with no pixels */
    CLKILN_MAX_PLACE,
    CLKILN_CUSTOM,
} clkiln_combiner;

/* A variable that the code assigns as it would an output, and how its values are combined over all pixels. */
typedef struct clkiln_total {
    const char *name;
    uint32_t combiner; /* a clkiln_combiner */
    /* The depth of one value, not of the total. The default is F64. A narrower one is faster. Sums cannot overflow: 8-
     * and 16-bit values are added as 64-bit integers, and others as doubles. */
    uint32_t depth;
    /* For CLKILN_CUSTOM: an expression that combines a and b, which have that depth and whose order must not matter;
     * and the value that leaves a total unchanged. */
    const char *combine, *identity;
} clkiln_total;
/* clang-format off */
#define CLKILN_TOTAL(name, combiner, depth) {name, combiner, depth, NULL, NULL}
#define CLKILN_CUSTOM_TOTAL(name, depth, combine, identity) {name, CLKILN_CUSTOM, depth, combine, identity}
/* clang-format on */
#define CLKILN_TOTALS(...) CLKILN_LIST_(totals, total_count, clkiln_total, __VA_ARGS__)

typedef struct clkiln_reduce_desc {
    size_t struct_size;
    /* These are as in clkiln_map_desc. */
    const char *code, *header, *options;
    const clkiln_operand *operands;
    size_t operand_count;
    bool per_pixel;
    clkiln_mat *mask;
    size_t list_length;
    const clkiln_preparation *prepare;

    const clkiln_total *totals;
    size_t total_count;
    /* An expression on doubles for each result. It may use the totals, NAME_col and NAME_row of a total that has a
     * location, and `count`, the number of pixels that were included. By default the results are the totals, each
     * followed by its col and row if it has them. */
    const char *const *results;
    size_t result_count;
    /* Give either or both. to_device is like an output. It has a row for each result and a column for each channel, or
     * one column with .per_pixel. It is F64C1, or F32C1 on a device without doubles. to_host receives the same numbers
     * without gaps, and makes the call wait for them. */
    clkiln_mat **to_device;
    double *to_host;
} clkiln_reduce_desc;
#define CLKILN_REDUCE(...) CLKILN_DESC(clkiln_reduce_desc, __VA_ARGS__)
#define CLKILN_RESULTS(...) CLKILN_LIST_(results, result_count, char *const, __VA_ARGS__)

/* Combines the code's values over all pixels. The code may write outputs too, as a map's does. It takes one launch, or
 * two on a device with no known memory fence between work-groups. The same call on the same device gives the same bits
 * every time. */
CLKILN_API clkiln_status clkiln_reduce_sized(clkiln_queue *queue, const clkiln_reduce_desc *desc, size_t operand_size,
                                             size_t total_size, clkiln_error **error);
static inline clkiln_status clkiln_reduce(clkiln_queue *queue, const clkiln_reduce_desc *desc, clkiln_error **error)
{
    return clkiln_reduce_sized(queue, desc, sizeof(clkiln_operand), sizeof(clkiln_total), error);
}

CLKILN_END_DECLS
#endif
