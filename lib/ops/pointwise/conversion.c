/* Primitives that convert, copy and rearrange. */
#include "base/scalar.h"
#include "ops/builder.h"

/* Scaling is done in doubles. */
static void check_exactness(const kiln_operation *op, clkiln_depth to, double scale, double offset)
{
    bool is_large = kiln_is_too_coarse(to, fabs(scale) * (kiln_highest(op->depth) + 1) + fabs(offset));
    if (!kiln_is_float_depth(op->depth) && !kiln_is_float_depth(to) && (kiln_is_long_depth(op->depth) || is_large))
        kiln_call_raise(
            op->call, CLKILN_ERROR_INVALID,
            "cannot scale or offset exactly from %s to %s; use multiply-constant and add-constant, or convert to f64",
            kiln_scalars[op->depth].name, kiln_scalars[to].name);
}

static void convert_linearly(const kiln_operation *op, double scale, double offset)
{
    clkiln_depth to = clkiln_type_depth(clkiln_mat_type(*op->outputs[0]));
    clkiln_depth work = kiln_work_depth(to) == CLKILN_F64 ? CLKILN_F64 : kiln_work_depth(op->depth);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    if (builder.desc.code != op->primitive->default_code) {
        check_exactness(op, to, scale, offset);
        kiln_builder_add_scalar(&builder, "scale", work, scale);
        kiln_builder_add_scalar(&builder, "offset", work, offset);
    }
    kiln_builder_finish(&builder);
}

static void convert(const kiln_operation *op)
{
    convert_linearly(op, kiln_number(op, "scale"), kiln_number(op, "offset"));
}

static void scale_to_type(const kiln_operation *op)
{
    clkiln_depth from = op->depth, to = (clkiln_depth)kiln_integer(op, "type");
    double scale = (kiln_highest(to) - kiln_lowest(to)) / (kiln_highest(from) - kiln_lowest(from));
    convert_linearly(op, scale, kiln_lowest(to) - kiln_lowest(from) * scale);
}

static void scale_range(const kiln_operation *op)
{
    const double *from = kiln_list(op, "from").numbers, *to = kiln_list(op, "to").numbers;
    double scale = (to[1] - to[0]) / (from[1] - from[0]);
    if (from[0] != from[1] ||
        KILN_REFUSE(op->call, "the range that it is scaled from is empty: both ends are %g", from[0]))
        convert_linearly(op, scale, to[0] - from[0] * scale);
}

static void infer_select(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    clkiln_mat_desc condition = *outputs;
    condition.type = CLKILN_U8C1;
    kiln_expect_shape(op->call, "the second input", *op->inputs[1], outputs);
    kiln_expect_shape(op->call, "the condition", *op->inputs[2], &condition);
}

static void example_condition(clkiln_mat_desc *inputs)
{
    inputs[2].type = CLKILN_U8C1;
}

static const char *const input_channels[] = {"a[0]", "a[1]", "a[2]", "a[3]"};
static const char *const output_channels[] = {"out[0]", "out[1]", "out[2]", "out[3]"};

static void write_assignment(const kiln_operation *op, kiln_short_text *code, const char *to, const char *from)
{
    const char *const parts[] = {to, " = ", from, "; "};
    for (size_t i = 0; i < KILN_COUNT(parts); i++)
        kiln_short_text_add(op->call, code, parts[i]);
}

static void reorder(const kiln_operation *op, clkiln_value order)
{
    kiln_short_text code = {0};
    for (size_t i = 0; i < order.count; i++) {
        double index = order.numbers[i];
        if (!(index >= -1 && index < (double)op->channels) || (int)index != index) {
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "there is no channel %g; the input has %zu, counted from 0",
                            index, op->channels);
            return;
        }
        const char *from = index < 0 ? "HIGHEST" : op->channels > 1 ? input_channels[(int)index] : "a";
        write_assignment(op, &code, order.count > 1 ? output_channels[i] : "out", from);
    }
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    builder.desc.code = code.text;
    kiln_builder_finish(&builder);
}

static void select_channel(const kiln_operation *op)
{
    reorder(op, kiln_list(op, "index"));
}

static void infer_reorder(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    outputs->type = clkiln_type_make(op->depth, kiln_list(op, "order").count);
}

static void reorder_channels(const kiln_operation *op)
{
    reorder(op, kiln_list(op, "order"));
}

static void swap_red_blue(const kiln_operation *op)
{
    reorder(op, (clkiln_value){(const double[]){2, 1, 0, 3}, op->channels});
}

static void split(const kiln_operation *op)
{
    static const char *const names[] = {"first", "second", "third", "fourth"};
    kiln_short_text code = {0};
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    if (op->output_count != op->channels)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the input has %zu channels, and there are %zu outputs",
                        op->channels, op->output_count);
    for (size_t c = 0; c < op->output_count; c++) {
        write_assignment(op, &code, names[c], input_channels[c]);
        kiln_builder_add(&builder,
                         (clkiln_operand)CLKILN_OUT(names[c], op->outputs[c], clkiln_type_make(op->depth, 1)));
    }
    builder.desc.code = code.text;
    kiln_graph_add(op->graph, &builder.desc);
}

static void infer_merge(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    outputs->type = clkiln_type_make(op->depth, op->input_count);
}

static void merge(const kiln_operation *op)
{
    kiln_short_text code = {0};
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    for (size_t c = 0; c < op->input_count; c++)
        write_assignment(op, &code, output_channels[c], builder.operands[c].name);
    builder.desc.code = code.text;
    kiln_builder_finish(&builder);
}

static void example_planes(clkiln_mat_desc *inputs)
{
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++)
        inputs[i].type = clkiln_type_make(clkiln_type_depth(inputs[i].type), 1);
}

#define CONVERSION(name, ...) KILN_OP(name, "conversion", __VA_ARGS__), KILN_MASKED
#define WITH_HALVES(more) KILN_TYPES(KILN_ALL_DEPTHS | KILN_BIT(CLKILN_F16) | (more), 1, 4)
#define CHANNELS(min, max) KILN_TYPES(KILN_ALL_DEPTHS | KILN_LONGS, min, max)
#define TO_DEPTH KILN_DEPTH_PARAM("type", "the output's depth", "f32")
#define ENDS(...) KILN_LIST_PARAM(__VA_ARGS__, KILN_RANGE(2, 2), .info.placeholder = "LOW,HIGH")

static const kiln_primitive rows[] = {
    {CONVERSION("convert", "A * scale + offset, in another depth", TO_DEPTH,
                KILN_NUMBER_PARAM("scale", "the factor", "0.5", KILN_DEFAULT(1)),
                KILN_NUMBER_PARAM("offset", "what is added after scaling", "3", KILN_DEFAULT(0))),
     KILN_UNARY, WITH_HALVES(KILN_LONGS), .infer = kiln_infer_depth, .add_nodes = convert, .code = "a * scale + offset",
     .default_code = "a"},
    {CONVERSION("scale-to-type", "A scaled from the range of its depth to that of another", TO_DEPTH), KILN_UNARY,
     WITH_HALVES(0), .info.details = "The range of floats is 0 to 1.", .infer = kiln_infer_depth,
     .add_nodes = scale_to_type, .code = "a * scale + offset"},
    {CONVERSION("scale-range", "A mapped linearly from one range to another",
                ENDS("from", "the ends of A's range", "16,235", .in_c = "double from_low, double from_high"),
                ENDS("to", "what those ends become", "0,255", .in_c = "double to_low, double to_high")),
     KILN_UNARY, KILN_ANY_TYPE, .add_nodes = scale_range, .code = "a * scale + offset"},
    {CONVERSION("copy", "a copy of A"), KILN_UNARY, KILN_WITH_LONGS, .has_mask_in_c = true, .code = "a"},
    {CONVERSION("set", "one value in every pixel, or in those of the mask",
                KILN_PER_CHANNEL_PARAM("value", "the pixel", "7", .cast = KILN_AS_SOURCE)),
     KILN_INPUTS("A", 0, 0), KILN_ONE_OUTPUT, KILN_WITH_LONGS, .has_mask_in_c = true,
     .info.details = "In C there is no input, so the output must exist already.", .code = "value"},
    {CONVERSION("select", "A where the U8C1 CONDITION is not 0, and B elsewhere"), KILN_INPUTS("A B CONDITION", 3, 3),
     KILN_ONE_OUTPUT, KILN_WITH_LONGS, .has_mixed_inputs = true, .infer = infer_select,
     .example_inputs = example_condition, .code = "c ? a : b"},
    {CONVERSION("select-channel", "one channel of A",
                KILN_INTEGER_PARAM("index", "the channel, counted from 0", "0", KILN_RANGE(0, 3))),
     KILN_UNARY, KILN_WITH_LONGS, .out_channels = 1, .add_nodes = select_channel, .header = KILN_INCLUDE("types"),
     .per_pixel = true},
    {CONVERSION("reorder-channels", "any of A's channels, in any order",
                KILN_LIST_PARAM("order", "for each of 1 to 4 channels, its index in A, or -1 for an opaque alpha",
                                "0,0,0,-1", KILN_RANGE(1, 4))),
     KILN_UNARY, KILN_WITH_LONGS, .infer = infer_reorder, .add_nodes = reorder_channels,
     .header = KILN_INCLUDE("types"), .per_pixel = true},
    {CONVERSION("swap-red-blue", "BGR from RGB, or the reverse; a fourth channel is kept"), KILN_UNARY, CHANNELS(3, 4),
     .add_nodes = swap_red_blue, .per_pixel = true},
    {CONVERSION("split", "each channel of A as a matrix of its own"), KILN_INPUTS("A", 1, 1),
     KILN_OUTPUTS("OUTPUT...", 2, 4), CHANNELS(2, 4), .out_channels = 1, .add_nodes = split, .per_pixel = true},
    {CONVERSION("merge", "one matrix whose channels are the 2 to 4 inputs"), KILN_INPUTS("A B [C [D]]", 2, 4),
     KILN_ONE_OUTPUT, CHANNELS(1, 1), .infer = infer_merge, .add_nodes = merge, .example_inputs = example_planes,
     .per_pixel = true},
};

const kiln_op_table kiln_conversion_ops = {"pointwise.h", rows, KILN_COUNT(rows)};
