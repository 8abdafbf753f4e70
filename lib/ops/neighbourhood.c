#include "ops/neighbourhood.h"

const char *const kiln_border_names[] = {"default", "constant", "replicate", "reflect", "reflect-101", "wrap", NULL};

size_t kiln_side(const kiln_operation *op, double number, size_t most, bool must_be_odd)
{
    if (number >= 1 && number <= (double)most && number == floor(number) && ((size_t)number % 2 || !must_be_odd))
        return (size_t)number;
    kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "a size must be %s number from 1 to %zu, not %g",
                    must_be_odd ? "an odd" : "a whole", most, number);
    return 1;
}

clkiln_type kiln_out_type(const kiln_operation *op, size_t param, clkiln_depth usual)
{
    return clkiln_type_make(op->values[param].count ? (clkiln_depth)kiln_number(op, param) : usual, op->channels);
}

kiln_source kiln_border_of(const kiln_operation *op, clkiln_border usual)
{
    const clkiln_op_param *const *params = op->primitive->shown.params;
    kiln_source source = {.border = usual};
    for (size_t i = 0; params[i]; i++) {
        if (params[i]->choices != kiln_border_names)
            continue;
        source.border = kiln_number(op, i) != 0 ? (clkiln_border)kiln_number(op, i) : usual;
        /* Morphology's fill has no default, and without one a constant border does not count. The edge's own pixels,
         * which the window holds already, change no extreme. */
        if (source.border == CLKILN_BORDER_CONSTANT && !op->values[i + 1].count)
            source.border = CLKILN_BORDER_REPLICATE;
        for (size_t c = 0; op->values[i + 1].count && c < KILN_COUNT(source.fill); c++)
            source.fill[c] = kiln_pair(op, i + 1, c);
    }
    return source;
}

void kiln_builder_start_with_source(const kiln_operation *op, kiln_builder *builder)
{
    kiln_builder_start(op, builder);
    builder->operands[0].role = CLKILN_ROLE_SOURCE;
}

void kiln_builder_add_fixed_point(kiln_builder *builder, const char *const names[2], double value)
{
    double scaled = rint(value * 0x1p32), high = floor(scaled * 0x1p-32);
    kiln_builder_add_scalar(builder, names[0], CLKILN_S32, high);
    kiln_builder_add_scalar(builder, names[1], CLKILN_U32, scaled - high * 0x1p32);
}

static void add_with_border(const kiln_operation *op, kiln_builder *builder, const kiln_source *border,
                            clkiln_type out_type)
{
    kiln_builder_add(builder, (clkiln_operand)CLKILN_OUT("out", op->outputs[0], out_type));
    builder->desc.params.border = border->border;
    memcpy(builder->desc.params.fill, border->fill, sizeof border->fill);
    kiln_graph_add(op->graph, &builder->desc);
}

void kiln_builder_stencil(const kiln_operation *op, kiln_builder *builder, const char *across,
                          const kiln_skeleton_params *params, clkiln_border usual, clkiln_type out_type)
{
    const kiln_source border = kiln_border_of(op, usual);
    builder->desc.skeleton = &kiln_stencil;
    builder->desc.first = across;
    builder->desc.params = *params;
    add_with_border(op, builder, &border, out_type);
}

void kiln_builder_resample(const kiln_operation *op, kiln_builder *builder, const kiln_source *border,
                           clkiln_interpolation interpolation, size_t rows, size_t cols)
{
    builder->desc.skeleton = &kiln_resample;
    builder->desc.size = rows || cols ? CLKILN_MAT(.rows = rows, .cols = cols) : NULL;
    builder->desc.params.interpolation = interpolation;
    add_with_border(op, builder, border, clkiln_type_make(op->depth, op->channels));
}
