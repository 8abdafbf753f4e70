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
     * default they are floats or doubles, whichever the values that they are used with need. The
     * values are doubles, unless CLKILN_VALUES_ARE(CLKILN_S64) or CLKILN_VALUES_ARE(CLKILN_U64) is added to this. */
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
/* A double of magnitude 2^53 or more is refused for a 64-bit integer, since it may not be the integer that was meant.
 * These take int64_t or uint64_t values, and so give any such integer exactly. */
#define CLKILN_SCALAR_S64(name, ...) \
    CLKILN_INTEGERS_(name, CLKILN_ROLE_SCALAR, CLKILN_S64, ((const int64_t[]){__VA_ARGS__}), CLKILN_COUNT_(__VA_ARGS__))
#define CLKILN_SCALAR_U64(name, ...) \
    CLKILN_INTEGERS_(name, CLKILN_ROLE_SCALAR, CLKILN_U64, ((const uint64_t[]){__VA_ARGS__}), CLKILN_COUNT_(__VA_ARGS__))
#define CLKILN_TABLE_S64(name, values, count) \
    CLKILN_INTEGERS_(name, CLKILN_ROLE_TABLE, CLKILN_S64, *(const int64_t *[]){values}, count)
#define CLKILN_TABLE_U64(name, values, count) \
    CLKILN_INTEGERS_(name, CLKILN_ROLE_TABLE, CLKILN_U64, *(const uint64_t *[]){values}, count)
#define CLKILN_VALUES_ARE(depth) ((uint32_t)(depth) << 16)
#define CLKILN_INTEGERS_(name, role, depth, values, count) \
    {name, role, (depth) | CLKILN_VALUES_ARE(depth), NULL, (const double *)(const void *)(values), count}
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
    /* The depth of one value, not of the total. A narrower one is faster. The default is F64; but in a formula with
     * 64-bit integers it is S64 or U64, if the code gives the total only integers that one of those holds.
     *
     * Sums cannot overflow. Floats are added as doubles, and so are 32-bit integers unless the results are integers.
     * All other sums are exact, and are rounded or saturated only when they become results. */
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
    /* An expression for each result. It may use the totals, NAME_col and NAME_row of a total that has a location, and
     * `count`, the number of pixels that were included. These are all doubles, unless the results are integers. By
     * default the results are the totals, each followed by its col and row if it has them. */
    const char *const *results;
    size_t result_count;
    /* Give either or both. to_device is like an output. It has a row for each result and a column for each channel, or
     * one column with .per_pixel. to_host receives the same numbers without gaps, and makes the call wait for them. */
    clkiln_mat **to_device;
    double *to_host;

    /* CLKILN_F64 gives doubles, or floats on a device without doubles. CLKILN_S64 and CLKILN_U64 give exact integers,
     * which saturate; a location of -1 is then UINT64_MAX in a U64. The default follows the pointer to the host, or a
     * to_device that exists. Without either it is F64, unless there are no expressions and the totals are 64-bit
     * integers of one sign, perhaps beside narrower integers; it is then their depth. */
    clkiln_depth result_depth;
    /* Either may take the place of to_host. */
    int64_t *to_host_s64;
    uint64_t *to_host_u64;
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
