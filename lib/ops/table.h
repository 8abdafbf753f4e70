/* The table of primitives. Each family's file holds its rows and their plain functions. */
#ifndef KILN_OPS_TABLE_H
#define KILN_OPS_TABLE_H

#include "graph/graph.h"

#include <clkiln/op.h>
#include <math.h>
#include <stdatomic.h>

/* How a parameter reaches the code, where it has its own name. The types are those of kernels/ops/types.clh. */
typedef enum kiln_cast {
    KILN_NOT_PASSED,
    KILN_AS_SOURCE, /* saturated to T */
    KILN_AS_WIDE,   /* rounded, for integers */
    KILN_AS_FLOOR,
    KILN_AS_CEILING,
    KILN_AS_WORK_TYPE,
    KILN_AS_LEVEL, /* a WORK_T that compares with an integer as the exact number would */
    KILN_AS_MACRO, /* in capitals; each value is a program */
} kiln_cast;

typedef struct kiln_param {
    clkiln_op_param shown;
    kiln_cast cast;
} kiln_param;

#define KILN_PARAM(how, ...) (&(const kiln_param){{.name = __VA_ARGS__}, how}.shown)
#define KILN_OPTIONAL(number) .is_optional = true, .preset = (number)

typedef struct kiln_operation kiln_operation;

typedef struct kiln_primitive {
    clkiln_op shown;
    /* Default: a map of the code, on inputs a to d and the output `out`. */
    void (*add_nodes)(kiln_operation *op);
    /* Default: every input has the picture's shape. */
    void (*shape_inputs)(const clkiln_mat_desc *picture, clkiln_mat_desc *inputs, size_t *count);

    const char *header, *code;
    const char *preset_code; /* if there is a simpler one for the parameters' defaults */
    bool runs_entries_apart; /* run is called once for each entry of a list */
    bool per_pixel;
    bool is_costly;         /* so for 8 bits it is worked out for each value, and then looked up */
    bool mixes_types;       /* run checks the inputs after the first */
    clkiln_depth out_depth; /* these two default to the first input's */
    size_t out_channels;
    const void *more; /* for run */
} kiln_primitive;

typedef struct kiln_family {
    const kiln_primitive *rows;
    size_t count;
} kiln_family;

extern const kiln_family kiln_conversion, kiln_colour, kiln_arithmetic, kiln_lookup, kiln_threshold, kiln_statistics,
    kiln_histograms, kiln_smoothing, kiln_derivatives, kiln_morphology, kiln_geometry, kiln_integrals, kiln_blobs,
    kiln_matching, kiln_fourier;

#define KILN_BIT(n) (1U << (n))
#define KILN_REALS (KILN_BIT(CLKILN_F32) | KILN_BIT(CLKILN_F64))
#define KILN_UNSIGNED (KILN_BIT(CLKILN_U8) | KILN_BIT(CLKILN_U16))
#define KILN_ALL_DEPTHS (KILN_BIT(CLKILN_F16) - KILN_BIT(CLKILN_U8) + KILN_REALS)
#define KILN_CHANNELS(least, most) (KILN_BIT((most) + 1) - KILN_BIT(least))

/* The start of a row's public part. */
#define KILN_TAKES(count, names) .least_inputs = (count), .most_inputs = (count), .inputs = (names)
#define KILN_GIVES_ONE .least_outputs = 1, .most_outputs = 1, .outputs = "OUTPUT"
#define KILN_UNARY KILN_TAKES(1, "A"), KILN_GIVES_ONE
#define KILN_BINARY KILN_TAKES(2, "A B"), KILN_GIVES_ONE
#define KILN_ANY_TYPE .depths = KILN_ALL_DEPTHS, .channels = KILN_CHANNELS(1, 4)
#define KILN_INCLUDE(file) "#include <clkiln/ops/" file ".clh>"

/* A call that has been checked against its row. */
struct kiln_operation {
    kiln_graph *graph;
    kiln_call *call; /* the graph's */
    const kiln_primitive *primitive;
    size_t input_count, output_count, list_length;
    clkiln_mat **inputs[CLKILN_MAX_OP_MATS], **outputs[CLKILN_MAX_OP_MATS];
    clkiln_mat *mask;
    clkiln_value values[CLKILN_MAX_OP_PARAMS]; /* with defaults filled in */
    bool has_presets;
    clkiln_depth depth; /* of the first input */
    size_t channels;
};

static inline double kiln_number(const kiln_operation *op, size_t param)
{
    return op->values[param].count ? op->values[param].numbers[0] : (double)NAN;
}

/* A call's formula, for a row's run to change before it is carried out. It must not be moved. */
typedef struct kiln_builder {
    kiln_skeleton_desc desc;
    clkiln_operand operands[CLKILN_MAX_OPERANDS];
    double numbers[CLKILN_MAX_OPERANDS][4];
    char options[192], names[CLKILN_MAX_OP_PARAMS][16];
} kiln_builder;

/* With the inputs and the parameters, and no outputs. */
void kiln_builder_start(const kiln_operation *op, kiln_builder *builder);
void kiln_builder_add(kiln_builder *builder, clkiln_operand operand);
void kiln_builder_add_scalar(kiln_builder *builder, const char *name, clkiln_depth depth, double value);
void kiln_builder_define(kiln_builder *builder, const char *name, long value);
/* Adds the output and runs the map. */
void kiln_builder_map(const kiln_operation *op, kiln_builder *builder, clkiln_type out_type);

/* LOWEST and HIGHEST. */
double kiln_lowest(clkiln_depth depth);
double kiln_highest(clkiln_depth depth);
/* Maps the call's input through a table with an entry for each value of its depth. */
void kiln_look_up(const kiln_operation *op, clkiln_mat *table);

/* The body of a plain function, which finds its row by its own name. */
clkiln_status kiln_op_call(_Atomic(const clkiln_op *) *row, const char *function, clkiln_queue *queue,
                           const clkiln_op_desc *desc, clkiln_error **error);
#define KILN_CALL(...)                     \
    static _Atomic(const clkiln_op *) row; \
    return kiln_op_call(&row, __func__, queue, CLKILN_OP(__VA_ARGS__), error)
#define KILN_FROM(...) CLKILN_LIST_(inputs, input_count, kiln_mat_pointer, __VA_ARGS__)
#define KILN_TO_OUT .outputs = out, .output_count = 1
#define KILN_WITH(...) CLKILN_LIST_(values, value_count, clkiln_value, __VA_ARGS__)
#define KILN_ONE(number)            \
    {                               \
        (const double[]){number}, 1 \
    }
#define KILN_UNLESS_ZERO(number)                \
    {                                           \
        (const double[]){number}, (number) != 0 \
    }
typedef clkiln_mat *kiln_mat_pointer;

/* The whole of one whose second output may be NULL. */
clkiln_status kiln_call_with_second_output(const clkiln_op *primitive, clkiln_queue *queue, clkiln_mat *a,
                                           clkiln_mat **out, clkiln_mat **second, clkiln_error **error);

#define KILN_UNARY_FUNCTION(name)                                                                           \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error) \
    {                                                                                                       \
        KILN_CALL(KILN_FROM(a), KILN_TO_OUT);                                                               \
    }

#endif
