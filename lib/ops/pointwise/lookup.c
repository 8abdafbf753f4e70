/* Primitives that look their values up. */
#include "ops/builder.h"

static void infer_lut(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    const clkiln_mat *table = op->inputs[1][0];
    const clkiln_mat_desc shape = kiln_shape_of(table);
    size_t channels = clkiln_type_channels(shape.type);
    for (size_t entry = 1; entry < op->list_length; entry++)
        if (op->inputs[1][entry] != table)
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "every entry of a list must have the same table");
    if (shape.slices || shape.rows * shape.cols != 256 || (channels != 1 && channels != op->channels))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the table is %s, and must have 256 pixels of 1 channel or %zu",
                        KILN_SHAPE(&shape), op->channels);
    outputs->type = clkiln_type_make(clkiln_type_depth(shape.type), op->channels);
}

static void lut(const kiln_operation *op)
{
    kiln_look_up(op, *op->inputs[1]);
}

static void example_table(clkiln_mat_desc *inputs)
{
    inputs[1] = (clkiln_mat_desc){.struct_size = inputs->struct_size,
                                  .rows = 1,
                                  .cols = 256,
                                  .type = clkiln_type_make(clkiln_type_depth(inputs->type), 1)};
}

static void by_levels(const kiln_operation *op)
{
    const clkiln_value at = kiln_list(op, "levels"), to = kiln_list(op, "values");
    clkiln_depth depth = kiln_work_depth(op->depth);
    if (at.count != to.count)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "there are %zu levels and %zu values", at.count, to.count);
    for (size_t i = 1; i < at.count; i++)
        if (!(at.numbers[i] > at.numbers[i - 1]))
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the levels must rise, and %g follows %g", at.numbers[i],
                            at.numbers[i - 1]);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_define(&builder, "COUNT", at.count);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_TABLE_OF("levels", depth, at.numbers, at.count));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_TABLE_OF("values", depth, to.numbers, to.count));
    kiln_builder_finish(&builder);
}

#define LEVELS(name, summary)                                                                                 \
    KILN_OP(name, "lookup", summary,                                                                          \
            KILN_LIST_PARAM("levels", "2 to 4096 rising levels", "0,64,100,192,255", KILN_RANGE(2, 4096),     \
                            .in_c = "const double *levels"),                                                  \
            KILN_LIST_PARAM("values", "a value for each level", "0,40,120,220,255", KILN_RANGE(2, 4096))),    \
        KILN_UNARY, KILN_ANY_TYPE, KILN_MASKED, .info.details = "A pixel outside the levels stays as it is.", \
                                                .add_nodes = by_levels, .header = KILN_INCLUDE("levels"),     \
                                                .is_costly = true

static const kiln_primitive rows[] = {
    {KILN_OP("lut", "lookup", "the entry of TABLE for each value of A"), KILN_INPUTS("A TABLE", 2, 2), KILN_ONE_OUTPUT,
     KILN_TYPES(KILN_BIT(CLKILN_U8) | KILN_BIT(CLKILN_S8), 1, 4), KILN_MASKED,
     .info.details = "The table has 256 pixels of the output's depth, with one channel or as many as A. As in OpenCV, "
                     "S8's values from -128 to -1 take the entries from 128 to 255.",
     .has_mixed_inputs = true, .infer = infer_lut, .add_nodes = lut, .example_inputs = example_table},
    {LEVELS("levels", "the value of the level at or below A"), .code = "by_steps(a, levels, values)"},
    {LEVELS("levels-linear", "a linear interpolation between the values of the levels around A"),
     .code = "by_lines(a, levels, values)"},
};

const kiln_op_table kiln_lookup_ops = {"pointwise.h", rows, KILN_COUNT(rows)};
