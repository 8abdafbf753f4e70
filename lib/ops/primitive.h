/* A primitive's row, which is its only description, and a call on one. docs/adding-a-primitive.md has examples. */
#ifndef KILN_OPS_PRIMITIVE_H
#define KILN_OPS_PRIMITIVE_H

#include "graph/graph.h"

#include <clkiln/op.h>
#include <math.h>

/* How a parameter reaches the formula, where it has its own name. The types are those of kernels/ops/types.clh. */
typedef enum kiln_cast {
    KILN_NOT_PASSED,
    KILN_AS_SOURCE,  /* saturated to T */
    KILN_AS_WIDE,    /* rounded to the nearest, for integers */
    KILN_AS_FLOOR,   /* rounded down */
    KILN_AS_CEILING, /* rounded up */
    KILN_AS_WORK_TYPE,
    KILN_AS_LEVEL, /* a WORK_T that compares with an integer as the exact number would */
    KILN_AS_MACRO, /* in capitals; each value compiles a separate program */
} kiln_cast;

typedef struct kiln_op_param {
    clkiln_op_param info;
    kiln_cast cast;
    /* Its declaration in the C function, such as "int width, int height", or "" to leave it out. NULL gives the usual
     * one for its kind. "*out" takes its value from the size of the output that the caller gives. */
    const char *in_c;
    clkiln_border default_border; /* for the parameter named "border" */
    bool has_unusual_example;     /* so precompiling and tuning leave it at its default, unless it is given */
} kiln_op_param;

/* Each takes a name, a summary and an example, and then any other fields. */
#define KILN_NUMBER_PARAM(...) KILN_PARAM_(CLKILN_PARAM_NUMBER, __VA_ARGS__, )
#define KILN_INTEGER_PARAM(...) KILN_PARAM_(CLKILN_PARAM_WHOLE, __VA_ARGS__, )
#define KILN_PER_CHANNEL_PARAM(...) KILN_PARAM_(CLKILN_PARAM_PER_CHANNEL, __VA_ARGS__, )
#define KILN_LIST_PARAM(...) KILN_PARAM_(CLKILN_PARAM_LIST, __VA_ARGS__, )
#define KILN_CHOICE_PARAM(...) KILN_PARAM_(CLKILN_PARAM_CHOICE, __VA_ARGS__, )
#define KILN_DEPTH_PARAM(...) KILN_PARAM_(CLKILN_PARAM_DEPTH, __VA_ARGS__, )
#define KILN_PARAM_(kind_, name_, summary_, example_, ...)               \
    (&(const kiln_op_param){.info.struct_size = sizeof(clkiln_op_param), \
                            .info.name = (name_),                        \
                            .info.summary = (summary_),                  \
                            .info.kind = (kind_),                        \
                            .info.example = (example_),                  \
                            __VA_ARGS__}                                 \
          .info)
#define KILN_DEFAULT(number) .info.is_optional = true, .info.preset = (number)
#define KILN_OPTIONAL KILN_DEFAULT((double)NAN)                      /* it has no numbers unless they are given */
#define KILN_RANGE(min, max) .info.least = (min), .info.most = (max) /* of an integer, or of a list's length */
#define KILN_CHOICES(...) .info.choices = ((const char *const[]){__VA_ARGS__, NULL})

/* What a total adds up or compares, which decides the narrowest depth that holds it. */
typedef enum kiln_measure {
    KILN_OF_VALUES,
    KILN_OF_MAGNITUDES,
    KILN_OF_SQUARES,
    KILN_OF_FLAGS,
    KILN_OF_DIFFERENCES,
    KILN_OF_PRODUCTS,
} kiln_measure;

typedef struct kiln_op_total {
    const char *name;
    clkiln_combiner combiner;
    kiln_measure of;
} kiln_op_total;

typedef struct kiln_operation kiln_operation;

typedef struct kiln_primitive {
    clkiln_op info;
    bool has_mask_in_c; /* the C function takes the mask, and not only clkiln_op_run */

    bool has_mixed_inputs; /* the inputs may differ in shape and type, so `infer` checks them */
    bool is_2d;            /* a 3-D input is refused */
    bool splits_lists;     /* `infer` and `add_nodes` are called for each entry of a list, and not once for all */

    /* The outputs start with the first input's shape and type, or with this depth and these channels if they are set.
     * `infer` may then change them, or refuse the call. */
    clkiln_depth out_depth;
    size_t out_channels;
    void (*infer)(const kiln_operation *op, clkiln_mat_desc *outputs);
    /* The outputs exist by now. The default adds a map of the formula. */
    void (*add_nodes)(const kiln_operation *op);
    /* For clkiln_op_shapes: adjusts inputs that all start with one picture's shape, so that they make a valid call. */
    void (*example_inputs)(clkiln_mat_desc *inputs);

    /* The formula, in OpenCL C, on the inputs a to d and the output `out`. */
    const char *header, *code;
    const char *default_code; /* a simpler one, for when every optional parameter has its default */
    const char *long_code;    /* another for 64-bit integers, with the macros of kernels/ops/long.clh */
    bool per_pixel;
    bool is_costly;              /* so for bytes it is evaluated once for each value, and then looked up */
    bool divides_totals;         /* so a reduction's results are floats, even for 64-bit integers */
    const kiln_op_total *totals; /* of a reduction; they end with one that has no name */
    const char *const *results;  /* an expression on the totals for each row of its output, and then NULL */
} kiln_primitive;

/* Starts a row. It takes the name, the family and the summary, and then the parameters. */
#define KILN_OP(...) KILN_OP_(__VA_ARGS__, NULL)
#define KILN_OP_(name_, family_, summary_, ...)                                                                        \
    .info.struct_size = sizeof(clkiln_op), .info.name = (name_), .info.family = (family_), .info.summary = (summary_), \
    .info.params = ((const clkiln_op_param *const[]){__VA_ARGS__})

#define KILN_INPUTS(names, min, max) .info.inputs = (names), .info.least_inputs = (min), .info.most_inputs = (max)
#define KILN_OUTPUTS(names, min, max) .info.outputs = (names), .info.least_outputs = (min), .info.most_outputs = (max)
#define KILN_ONE_OUTPUT KILN_OUTPUTS("OUTPUT", 1, 1)
#define KILN_UNARY KILN_INPUTS("A", 1, 1), KILN_ONE_OUTPUT
#define KILN_BINARY KILN_INPUTS("A B", 2, 2), KILN_ONE_OUTPUT
#define KILN_MASKED .info.takes_mask = true
#define KILN_ONE_PLANE .is_2d = true, .splits_lists = true
#define KILN_INCLUDE(file) "#include <clkiln/ops/" file ".clh>"

#define KILN_BIT(n) (1U << (n))
#define KILN_FLOATS (KILN_BIT(CLKILN_F32) | KILN_BIT(CLKILN_F64))
#define KILN_UNSIGNED (KILN_BIT(CLKILN_U8) | KILN_BIT(CLKILN_U16))
#define KILN_ALL_DEPTHS (KILN_BIT(CLKILN_F16) - KILN_BIT(CLKILN_U8) + KILN_FLOATS) /* but F16, U64 and S64 */
#define KILN_LONGS (KILN_BIT(CLKILN_U64) | KILN_BIT(CLKILN_S64))
#define KILN_TYPES(depths_, min_channels, max_channels) \
    .info.depths = (depths_), .info.channels = KILN_BIT((max_channels) + 1) - KILN_BIT(min_channels)
#define KILN_ANY_TYPE KILN_TYPES(KILN_ALL_DEPTHS, 1, 4)
#define KILN_WITH_LONGS KILN_TYPES(KILN_ALL_DEPTHS | KILN_LONGS, 1, 4)

/* The rows of one source file. registry.c lists these. */
typedef struct kiln_op_table {
    const char *public_header; /* which declares their C functions */
    const kiln_primitive *rows;
    size_t count;
} kiln_op_table;

/* A call that has been checked against its row. Each input and output is an array of list_length matrices. */
struct kiln_operation {
    kiln_graph *graph;
    kiln_call *call; /* the graph's */
    const kiln_primitive *primitive;
    size_t input_count, output_count, list_length;
    clkiln_mat **inputs[CLKILN_MAX_OP_MATS], **outputs[CLKILN_MAX_OP_MATS];
    clkiln_mat *mask;
    clkiln_value values[CLKILN_MAX_OP_PARAMS]; /* with the defaults filled in */
    /* The same numbers as they were given: of the depth F64, S64 or U64. */
    struct {
        clkiln_depth depth;
        const void *numbers;
    } given[CLKILN_MAX_OP_PARAMS];
    bool has_defaults;
    clkiln_depth depth; /* of the first input */
    size_t channels;
};

/* These read a parameter by its name. A name that the row lacks is an error. */
const kiln_op_param *kiln_find_param(const kiln_operation *op, const char *name, clkiln_value *value);
clkiln_value kiln_list(const kiln_operation *op, const char *name);
/* For x (axis 0) or y (axis 1), of a list in which one number serves both. NaN if there is none. */
double kiln_pair(const kiln_operation *op, const char *name, size_t axis);

static inline double kiln_number(const kiln_operation *op, const char *name)
{
    return kiln_pair(op, name, 0);
}

/* An integer, a choice or a depth. 0 if there is none. */
static inline int kiln_integer(const kiln_operation *op, const char *name)
{
    const clkiln_value value = kiln_list(op, name);
    return value.count ? (int)value.numbers[0] : 0;
}

/* The same call on other matrices, for one step of a primitive. */
kiln_operation kiln_step(const kiln_operation *op, clkiln_mat **input, clkiln_mat **output);

/* An `infer` for an output whose depth is the parameter "type", if that is given. */
void kiln_infer_depth(const kiln_operation *op, clkiln_mat_desc *outputs);

#endif
