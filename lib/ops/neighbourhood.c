#include "ops/neighbourhood.h"

const char *const kiln_border_names[] = {"default", "constant", "replicate", "reflect", "reflect-101", "wrap", NULL};

size_t kiln_side(const kiln_call *call, double number, size_t most, bool must_be_odd)
{
    if (number >= 1 && number <= (double)most && number == floor(number) && ((size_t)number % 2 || !must_be_odd))
        return (size_t)number;
    kiln_run_raise(call->run, CLKILN_ERROR_INVALID, "a size must be %s number from 1 to %zu, not %g",
                   must_be_odd ? "an odd" : "a whole", most, number);
    return 1;
}

clkiln_type kiln_out_type(const kiln_call *call, size_t param, clkiln_depth usual)
{
    return clkiln_type_make(call->values[param].count ? (clkiln_depth)kiln_number(call, param) : usual, call->channels);
}

kiln_source kiln_border_of(const kiln_call *call, clkiln_border usual)
{
    const clkiln_op_param *const *params = call->op->shown.params;
    kiln_source source = {.border = usual};
    for (size_t i = 0; params[i]; i++) {
        if (params[i]->choices != kiln_border_names)
            continue;
        source.border = kiln_number(call, i) != 0 ? (clkiln_border)kiln_number(call, i) : usual;
        /* Morphology's fill has no default, and without one a constant border does not count. The edge's own pixels,
         * which the window holds already, change no extreme. */
        if (source.border == CLKILN_BORDER_CONSTANT && !call->values[i + 1].count)
            source.border = CLKILN_BORDER_REPLICATE;
        for (size_t c = 0; call->values[i + 1].count && c < KILN_COUNT(source.fill); c++)
            source.fill[c] = kiln_pair(call, i + 1, c);
    }
    return source;
}

void kiln_recipe_start_with_source(const kiln_call *call, kiln_recipe *recipe)
{
    kiln_recipe_start(call, recipe);
    recipe->operands[0].role = CLKILN_ROLE_SOURCE;
}

void kiln_recipe_add_fixed_point(kiln_recipe *recipe, const char *const names[2], double value)
{
    double scaled = rint(value * 0x1p32), high = floor(scaled * 0x1p-32);
    kiln_recipe_add_scalar(recipe, names[0], CLKILN_S32, high);
    kiln_recipe_add_scalar(recipe, names[1], CLKILN_U32, scaled - high * 0x1p32);
}

void kiln_recipe_stencil(const kiln_call *call, kiln_recipe *recipe, const char *across,
                         const kiln_stencil_extras *extras, clkiln_border usual, clkiln_type out_type)
{
    const kiln_source border = kiln_border_of(call, usual);
    clkiln_stencil_desc desc = {.border = border.border, .across = across};
    kiln_recipe_add(recipe, (clkiln_operand)CLKILN_OUT("out", call->outputs[0], out_type));
    memcpy(&desc, &recipe->desc, sizeof recipe->desc);
    memcpy(desc.fill, border.fill, sizeof desc.fill);
    kiln_stencil(call->run, &desc, extras);
}

void kiln_recipe_resample(const kiln_call *call, kiln_recipe *recipe, const kiln_source *border,
                          clkiln_interpolation interpolation, size_t rows, size_t cols)
{
    clkiln_resample_desc desc = {.border = border->border, .interpolation = interpolation, .rows = rows, .cols = cols};
    kiln_recipe_add(recipe,
                    (clkiln_operand)CLKILN_OUT("out", call->outputs[0], clkiln_type_make(call->depth, call->channels)));
    memcpy(&desc, &recipe->desc, sizeof recipe->desc);
    memcpy(desc.fill, border->fill, sizeof desc.fill);
    kiln_resample(call->run, &desc);
}
