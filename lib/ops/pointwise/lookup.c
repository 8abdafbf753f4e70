/* Primitives that look their values up. */
#include "ops/table.h"

#include <clkiln/pointwise.h>

static void lut(kiln_operation *op)
{
    clkiln_mat *table = op->inputs[1][0];
    const clkiln_mat_desc shape = kiln_shape_of(table);
    size_t channels = clkiln_type_channels(shape.type);
    for (size_t entry = 1; entry < op->list_length; entry++)
        if (op->inputs[1][entry] != table)
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "every entry of a list must have the same table");
    if (shape.slices || shape.rows * shape.cols != 256 || (channels != 1 && channels != op->channels))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the table is %s, and must have 256 pixels of 1 channel or %zu",
                        KILN_SHAPE(&shape), op->channels);
    kiln_look_up(op, table);
}

static void shape_table(const clkiln_mat_desc *picture, clkiln_mat_desc *inputs, size_t *count)
{
    (void)count;
    inputs[1] = *CLKILN_MAT(.rows = 1, .cols = 256, .type = clkiln_type_make(clkiln_type_depth(picture->type), 1));
}

static void by_levels(kiln_operation *op)
{
    const clkiln_value at = op->values[0], to = op->values[1];
    clkiln_depth depth = kiln_work_depth(op->depth);
    if (at.count != to.count)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "there are %zu levels and %zu values", at.count, to.count);
    for (size_t i = 1; i < at.count; i++)
        if (!(at.numbers[i] > at.numbers[i - 1]))
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the levels must rise, and %g follows %g", at.numbers[i],
                            at.numbers[i - 1]);
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    kiln_builder_define(&builder, "count", (long)at.count);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_TABLE_OF("levels", depth, at.numbers, at.count));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_TABLE_OF("values", depth, to.numbers, to.count));
    kiln_builder_map(op, &builder, clkiln_type_make(op->depth, op->channels));
}

#define POINTS(name, summary, example) \
    KILN_PARAM(KILN_NOT_PASSED, name, summary, CLKILN_PARAM_LIST, example, .least = 2, .most = 4096)
#define LEVELS(name, summary)                                                                        \
    {name,                                                                                           \
     "lookup",                                                                                       \
     summary,                                                                                        \
     KILN_UNARY,                                                                                     \
     KILN_ANY_TYPE,                                                                                  \
     .takes_mask = true,                                                                             \
     .params = {POINTS("levels", "rising; a pixel outside them stays as it is", "0,64,100,192,255"), \
                POINTS("values", "one for each level", "0,40,120,220,255")}},                        \
        .add_nodes = by_levels, .header = KILN_INCLUDE("levels"), .is_costly = true

static const kiln_primitive rows[] = {
    {{"lut", "lookup", "the table's entry for A; it has 256, of any depth", KILN_TAKES(2, "A TABLE"), KILN_GIVES_ONE,
      .depths = KILN_BIT(CLKILN_U8) | KILN_BIT(CLKILN_S8), .channels = KILN_CHANNELS(1, 4), .takes_mask = true},
     .add_nodes = lut,
     .shape_inputs = shape_table,
     .mixes_types = true},
    {LEVELS("levels", "the value of the level at or below A"), .code = "by_steps(a, levels, values)"},
    {LEVELS("levels-linear", "along lines between the levels' values"), .code = "by_lines(a, levels, values)"},
};

const kiln_family kiln_lookup = {rows, KILN_COUNT(rows)};

clkiln_status clkiln_lut(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *table, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a, table), KILN_TO_OUT);
}

#define LEVELS_FUNCTION(name)                                                                                   \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, const double *levels, const double *values, \
                                size_t count, clkiln_mat **out, clkiln_error **error)                           \
    {                                                                                                           \
        KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH({levels, count}, {values, count}));                      \
    }
LEVELS_FUNCTION(levels)
LEVELS_FUNCTION(levels_linear)
