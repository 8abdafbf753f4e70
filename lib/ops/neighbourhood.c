#include "ops/neighbourhood.h"

#include "base/scalar.h"

size_t kiln_side(const kiln_operation *op, double number, size_t max, bool must_be_odd)
{
    if (number >= 1 && number <= (double)max && number == floor(number) && ((size_t)number % 2 || !must_be_odd))
        return (size_t)number;
    kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "a size must be %s from 1 to %zu, not %g",
                    must_be_odd ? "an odd number" : "an integer", max, number);
    return 1;
}

kiln_window kiln_window_param(const kiln_operation *op, bool must_be_odd)
{
    size_t width = kiln_side(op, kiln_pair(op, "size", 0), CLKILN_MAX_WINDOW, must_be_odd);
    return kiln_window_of(width, kiln_side(op, kiln_pair(op, "size", 1), CLKILN_MAX_WINDOW, must_be_odd));
}

clkiln_interpolation kiln_interpolation_param(const kiln_operation *op)
{
    clkiln_interpolation interpolation = (clkiln_interpolation)kiln_integer(op, "interpolation");
    if (interpolation != CLKILN_NEAREST && kiln_is_long_depth(op->depth))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID,
                        "cannot interpolate %s exactly; set the interpolation to nearest, or convert the matrix to f64",
                        clkiln_type_name(clkiln_mat_type(*op->inputs[0])));
    return interpolation;
}

size_t kiln_output_side(const kiln_operation *op, size_t axis, double factor)
{
    double own = (double)(axis ? clkiln_mat_rows : clkiln_mat_cols)(*op->inputs[0]),
           given = kiln_pair(op, "size", axis);
    return given == 0 && own == 0 ? 0 : kiln_side(op, given != 0 ? given : rint(own * factor), CLKILN_MAX_SIDE, false);
}

void kiln_infer_size(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    outputs->rows = kiln_output_side(op, 1, 1);
    outputs->cols = kiln_output_side(op, 0, 1);
}

kiln_source kiln_border_of(const kiln_operation *op)
{
    clkiln_value border, fill = kiln_list(op, "fill");
    const kiln_op_param *param = kiln_find_param(op, "border", &border);
    kiln_source source = {0};
    if (param)
        source.border = border.numbers[0] != 0 ? (clkiln_border)border.numbers[0] : param->default_border;
    /* Morphology's fill has no default, and without one a constant border must not count. Replicating has that effect,
     * because the window holds the edge's pixels already. */
    if (source.border == CLKILN_BORDER_CONSTANT && !fill.count)
        source.border = CLKILN_BORDER_REPLICATE;
    for (size_t i = 0; kiln_is_long_depth(op->depth) && fill.count && i < CLKILN_MAX_OP_PARAMS; i++)
        if (op->values[i].numbers == fill.numbers && op->given[i].depth != CLKILN_F64)
            source.fill_depth = op->given[i].depth, fill.numbers = op->given[i].numbers;
    for (size_t c = 0; fill.count && c < KILN_COUNT(source.fill); c++)
        memcpy(&source.fill[c], &fill.numbers[c % fill.count], sizeof *source.fill);
    return source;
}

void kiln_builder_add_fixed_point(kiln_builder *builder, const char *const names[2], double value)
{
    double scaled = rint(value * 0x1p32), high = floor(scaled * 0x1p-32);
    kiln_builder_add_scalar(builder, names[0], CLKILN_S32, high);
    kiln_builder_add_scalar(builder, names[1], CLKILN_U32, scaled - high * 0x1p32);
}

void kiln_builder_use_source(kiln_builder *builder, const kiln_skeleton *skeleton, const kiln_source *border)
{
    builder->operands[0].role = CLKILN_ROLE_SOURCE;
    builder->desc.skeleton = skeleton;
    builder->desc.params.border = border->border;
    memcpy(builder->desc.params.fill, border->fill, sizeof border->fill);
    builder->desc.params.fill_depth = border->fill_depth;
}

void kiln_builder_finish_stencil(kiln_builder *builder, kiln_window window, const char *across)
{
    const kiln_source border = kiln_border_of(builder->op);
    builder->desc.first = across;
    builder->desc.params.window = window;
    kiln_builder_use_source(builder, &kiln_stencil, &border);
    kiln_builder_finish(builder);
}

void kiln_builder_finish_resample(kiln_builder *builder, kiln_source border, clkiln_interpolation interpolation)
{
    builder->desc.params.interpolation = interpolation;
    kiln_builder_use_source(builder, &kiln_resample, &border);
    kiln_builder_finish(builder);
}
