/* Primitives that convert, copy and rearrange. */
#include "ops/table.h"

#include <clkiln/pointwise.h>

static void convert_linearly(const kiln_operation *op, clkiln_depth to, double scale, double offset)
{
    clkiln_depth work = kiln_work_depth(to) == CLKILN_F64 ? CLKILN_F64 : kiln_work_depth(op->depth);
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    if (builder.desc.code != op->primitive->preset_code) {
        kiln_builder_add_scalar(&builder, "scale", work, scale);
        kiln_builder_add_scalar(&builder, "offset", work, offset);
    }
    kiln_builder_map(op, &builder, clkiln_type_make(to, op->channels));
}

static void convert(kiln_operation *op)
{
    convert_linearly(op, (clkiln_depth)kiln_number(op, 0), kiln_number(op, 1), kiln_number(op, 2));
}

static void scale_to_type(kiln_operation *op)
{
    clkiln_depth from = op->depth, to = (clkiln_depth)kiln_number(op, 0);
    double scale = (kiln_highest(to) - kiln_lowest(to)) / (kiln_highest(from) - kiln_lowest(from));
    convert_linearly(op, to, scale, kiln_lowest(to) - kiln_lowest(from) * scale);
}

static void scale_range(kiln_operation *op)
{
    const double *from = op->values[0].numbers, *to = op->values[1].numbers;
    double scale = (to[1] - to[0]) / (from[1] - from[0]);
    if (from[0] != from[1] ||
        KILN_REFUSE(op->call, "the range that it is scaled from is empty: both ends are %g", from[0]))
        convert_linearly(op, op->depth, scale, to[0] - from[0] * scale);
}

static void select_between(kiln_operation *op)
{
    clkiln_mat_desc shape = kiln_shape_of(op->inputs[0][0]), condition = shape;
    condition.type = CLKILN_U8C1;
    kiln_expect_shape(op->call, "the second input", op->inputs[1][0], &shape);
    kiln_expect_shape(op->call, "the condition", op->inputs[2][0], &condition);
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    kiln_builder_map(op, &builder, shape.type);
}

static void shape_condition(const clkiln_mat_desc *picture, clkiln_mat_desc *inputs, size_t *count)
{
    (void)picture, (void)count;
    inputs[2].type = CLKILN_U8C1;
}

typedef struct code_text {
    char text[128];
    size_t size;
} code_text;

/* "name[index]", or the bare name for one channel. */
static void write_channel(code_text *code, const char *name, size_t index, size_t channels, const char *after)
{
    char *at = stpcpy(code->text + code->size, name);
    if (channels > 1)
        at = stpcpy(at, (const char[]){'[', (char)('0' + index), ']', '\0'});
    code->size = (size_t)(stpcpy(at, after) - code->text);
}

static void reorder(kiln_operation *op)
{
    const clkiln_value order = op->values[0];
    code_text code = {0};
    for (size_t i = 0; i < order.count; i++) {
        double index = order.numbers[i];
        if (!(index >= -1 && index < (double)op->channels) || (int)index != index) {
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "there is no channel %g; the input has %zu, counted from 0",
                            index, op->channels);
            return;
        }
        write_channel(&code, "out", i, order.count, " = ");
        write_channel(&code, index < 0 ? "HIGHEST" : "a", index < 0 ? 0 : (size_t)index, index < 0 ? 1 : op->channels,
                      "; ");
    }
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    builder.desc.code = code.text;
    kiln_builder_map(op, &builder, clkiln_type_make(op->depth, order.count));
}

static void swap_red_blue(kiln_operation *op)
{
    static const double order[] = {2, 1, 0, 3};
    op->values[0] = (clkiln_value){order, op->channels};
    reorder(op);
}

static void split(kiln_operation *op)
{
    static const char *const names[] = {"first", "second", "third", "fourth"};
    code_text code = {0};
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    if (op->output_count != op->channels)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the input has %zu channels, and there are %zu outputs",
                        op->channels, op->output_count);
    for (size_t c = 0; c < op->output_count; c++) {
        write_channel(&code, names[c], 0, 1, " = ");
        write_channel(&code, "a", c, op->channels, "; ");
        kiln_builder_add(&builder,
                         (clkiln_operand)CLKILN_OUT(names[c], op->outputs[c], clkiln_type_make(op->depth, 1)));
    }
    builder.desc.code = code.text;
    kiln_graph_add(op->graph, &builder.desc);
}

static void merge(kiln_operation *op)
{
    code_text code = {0};
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    for (size_t c = 0; c < op->input_count; c++) {
        write_channel(&code, "out", c, op->input_count, " = ");
        write_channel(&code, builder.operands[c].name, 0, 1, "; ");
    }
    builder.desc.code = code.text;
    kiln_builder_map(op, &builder, clkiln_type_make(op->depth, op->input_count));
}

static void shape_planes(const clkiln_mat_desc *picture, clkiln_mat_desc *inputs, size_t *count)
{
    *count = clkiln_type_channels(picture->type);
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++)
        inputs[i].type = clkiln_type_make(clkiln_type_depth(picture->type), 1);
}

#define WITH_HALVES \
    .depths = KILN_ALL_DEPTHS | KILN_BIT(CLKILN_F16), .channels = KILN_CHANNELS(1, 4), .takes_mask = true
#define TO_DEPTH KILN_PARAM(KILN_NOT_PASSED, "type", "the output's depth", CLKILN_PARAM_DEPTH, "f32")
#define RANGE(name, summary, example) \
    KILN_PARAM(KILN_NOT_PASSED, name, summary, CLKILN_PARAM_LIST, example, .least = 2, .most = 2)
#define REORDERS .add_nodes = reorder, .header = KILN_INCLUDE("types"), .per_pixel = true

static const kiln_primitive rows[] = {
    {{"convert", "conversion", "A * scale + offset, in another depth", KILN_UNARY, WITH_HALVES,
      .params = {TO_DEPTH,
                 KILN_PARAM(KILN_NOT_PASSED, "scale", "the factor", CLKILN_PARAM_NUMBER, "0.5", KILN_OPTIONAL(1)),
                 KILN_PARAM(KILN_NOT_PASSED, "offset", "added after it", CLKILN_PARAM_NUMBER, "3", KILN_OPTIONAL(0))}},
     .add_nodes = convert,
     .code = "a * scale + offset",
     .preset_code = "a"},
    {{"scale-to-type", "conversion", "from the range of A's depth to that of another; for reals it is 0 to 1",
      KILN_UNARY, WITH_HALVES, .params = {TO_DEPTH}},
     .add_nodes = scale_to_type,
     .code = "a * scale + offset"},
    {{"scale-range", "conversion", "from one range to another, along a line", KILN_UNARY, KILN_ANY_TYPE,
      .takes_mask = true,
      .params = {RANGE("from", "the ends of A's range", "16,235"), RANGE("to", "what they become", "0,255")}},
     .add_nodes = scale_range,
     .code = "a * scale + offset"},
    {{"copy", "conversion", "A", KILN_UNARY, KILN_ANY_TYPE, .takes_mask = true}, .code = "a"},
    {{"set", "conversion", "sets every pixel, or those of the mask", KILN_TAKES(0, "A"), KILN_GIVES_ONE, KILN_ANY_TYPE,
      .takes_mask = true, .params = {KILN_PARAM(KILN_AS_SOURCE, "value", "the pixel", CLKILN_PARAM_PER_CHANNEL, "7")}},
     .code = "value"},
    {{"select", "conversion", "A where the U8C1 condition is not 0, and else B", KILN_TAKES(3, "A B CONDITION"),
      KILN_GIVES_ONE, KILN_ANY_TYPE, .takes_mask = true},
     .add_nodes = select_between,
     .shape_inputs = shape_condition,
     .mixes_types = true,
     .code = "c ? a : b"},
    {{"select-channel", "conversion", "one channel of A", KILN_UNARY, KILN_ANY_TYPE, .takes_mask = true,
      .params = {KILN_PARAM(KILN_NOT_PASSED, "index", "the channel, from 0", CLKILN_PARAM_WHOLE, "0", .most = 3)}},
     REORDERS},
    {{"reorder-channels", "conversion", "any of A's channels, in any order", KILN_UNARY, KILN_ANY_TYPE,
      .takes_mask = true,
      .params = {KILN_PARAM(KILN_NOT_PASSED, "order", "for each channel, A's from 0, or -1 for an opaque alpha",
                            CLKILN_PARAM_LIST, "0,0,0,-1", .least = 1, .most = 4)}},
     REORDERS},
    {{"swap-red-blue", "conversion", "RGB to BGR and back; a fourth channel is kept", KILN_UNARY,
      .depths = KILN_ALL_DEPTHS, .channels = KILN_CHANNELS(3, 4), .takes_mask = true},
     .add_nodes = swap_red_blue,
     .per_pixel = true},
    {{"split", "conversion", "each channel as a matrix", KILN_TAKES(1, "A"), .outputs = "OUTPUT...", .least_outputs = 2,
      .most_outputs = 4, .depths = KILN_ALL_DEPTHS, .channels = KILN_CHANNELS(2, 4), .takes_mask = true},
     .add_nodes = split,
     .per_pixel = true},
    {{"merge", "conversion", "matrices as the channels of one", .inputs = "A B [C [D]]", .least_inputs = 2,
      .most_inputs = 4, KILN_GIVES_ONE, .depths = KILN_ALL_DEPTHS, .channels = KILN_CHANNELS(1, 1), .takes_mask = true},
     .add_nodes = merge,
     .shape_inputs = shape_planes,
     .per_pixel = true},
};

const kiln_family kiln_conversion = {rows, KILN_COUNT(rows)};

clkiln_status clkiln_convert(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, double scale, double offset,
                             clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(depth), KILN_ONE(scale), KILN_ONE(offset)));
}

clkiln_status clkiln_scale_to_type(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, clkiln_mat **out,
                                   clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(depth)));
}

clkiln_status clkiln_scale_range(clkiln_queue *queue, clkiln_mat *a, double from_low, double from_high, double to_low,
                                 double to_high, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT,
              KILN_WITH({CLKILN_VALUES(from_low, from_high)}, {CLKILN_VALUES(to_low, to_high)}));
}

clkiln_status clkiln_copy(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, .mask = mask);
}

clkiln_status clkiln_set(clkiln_queue *queue, const double *value, size_t count, clkiln_mat *mask, clkiln_mat **out,
                         clkiln_error **error)
{
    KILN_CALL(KILN_TO_OUT, KILN_WITH({value, count}), .mask = mask);
}

clkiln_status clkiln_select(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat *condition, clkiln_mat **out,
                            clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a, b, condition), KILN_TO_OUT);
}

clkiln_status clkiln_select_channel(clkiln_queue *queue, clkiln_mat *a, int index, clkiln_mat **out,
                                    clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(index)));
}

clkiln_status clkiln_reorder_channels(clkiln_queue *queue, clkiln_mat *a, const double *order, size_t count,
                                      clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH({order, count}));
}

KILN_UNARY_FUNCTION(swap_red_blue)

clkiln_status clkiln_split(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **planes, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), .outputs = planes, .output_count = clkiln_type_channels(clkiln_mat_type(a)));
}

clkiln_status clkiln_merge(clkiln_queue *queue, clkiln_mat *const *planes, size_t count, clkiln_mat **out,
                           clkiln_error **error)
{
    KILN_CALL(.inputs = planes, .input_count = count, KILN_TO_OUT);
}
