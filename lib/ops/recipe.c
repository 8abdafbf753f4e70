/* From a primitive's row and a call on it to a formula. */
#include "base/scalar.h"
#include "ops/table.h"

#include <stdio.h>

enum {
    FP_CORRECTLY_ROUNDED = 1 << 7, /* CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT */
    WIDE_LIMIT = 1 << 20           /* beyond any 16-bit sum or difference, and far from overflowing an int */
};

double kiln_lowest(clkiln_depth depth)
{
    return (double)kiln_scalars[depth].min;
}

double kiln_highest(clkiln_depth depth)
{
    return kiln_scalars[depth].is_integer ? (double)kiln_scalars[depth].max : 1;
}

static bool is_whole(kiln_cast cast)
{
    return cast == KILN_AS_WIDE || cast == KILN_AS_FLOOR || cast == KILN_AS_CEILING;
}

static clkiln_depth cast_depth(kiln_cast cast, clkiln_depth depth)
{
    return cast == KILN_AS_SOURCE                 ? depth
           : is_whole(cast) && depth < CLKILN_U32 ? CLKILN_S32
                                                  : kiln_fraction_depth(depth);
}

static double cast_value(kiln_cast cast, clkiln_depth depth, double value)
{
    bool is_moderate = kiln_scalars[depth].is_integer && value > -0x1p51 && value < 0x1p51;
    double nearest = is_moderate ? rint(value) : value;
    nearest += (cast == KILN_AS_CEILING && nearest < value) - (cast == KILN_AS_FLOOR && nearest > value);
    if (is_whole(cast))
        value = depth >= CLKILN_U32     ? nearest
                : nearest > WIDE_LIMIT  ? WIDE_LIMIT
                : nearest < -WIDE_LIMIT ? -WIDE_LIMIT
                                        : nearest;
    else if (cast == KILN_AS_LEVEL && is_moderate && nearest != value)
        value = nearest + (value > nearest ? 0.5 : -0.5);
    return kiln_saturate(cast_depth(cast, depth), value);
}

void kiln_recipe_add(kiln_recipe *recipe, clkiln_operand operand)
{
    recipe->operands[recipe->desc.operand_count++] = operand;
}

void kiln_recipe_add_scalar(kiln_recipe *recipe, const char *name, clkiln_depth depth, double value)
{
    double *kept = recipe->numbers[recipe->desc.operand_count];
    *kept = kiln_saturate(depth, value);
    kiln_recipe_add(recipe, (clkiln_operand){name, CLKILN_ROLE_SCALAR, depth, .values = kept, .value_count = 1});
}

void kiln_recipe_define(kiln_recipe *recipe, const char *name, long value)
{
    char *end = recipe->options + strlen(recipe->options), *at = stpcpy(end, " -D ");
    for (; *name; name++)
        *at++ = (char)(*name >= 'a' ? *name - 'a' + 'A' : *name);
    snprintf(at, sizeof recipe->options - (size_t)(at - recipe->options), "=%ld", value);
}

/* The code spells a parameter's hyphens as underscores. */
static const char *code_name(const clkiln_op_param *param, char *room)
{
    size_t i = 0;
    for (; param->name[i]; i++)
        room[i] = (char)(param->name[i] == '-' ? '_' : param->name[i]);
    room[i] = '\0';
    return room;
}

static void add_parameter(const kiln_call *call, size_t index, kiln_recipe *recipe)
{
    const kiln_param *param = (const kiln_param *)call->op->shown.params[index];
    const clkiln_value value = call->values[index];
    const char *name = code_name(&param->shown, recipe->names[index]);
    double *kept = recipe->numbers[recipe->desc.operand_count];
    if (param->cast == KILN_AS_MACRO)
        kiln_recipe_define(recipe, name, (long)value.numbers[0]);
    if (param->cast == KILN_AS_MACRO || param->cast == KILN_NOT_PASSED ||
        (param->shown.is_optional && recipe->desc.code == call->op->preset_code))
        return;
    /* Per pixel, the code takes an array. */
    size_t count = call->op->per_pixel && param->shown.kind == CLKILN_PARAM_PER_CHANNEL ? call->channels : value.count;
    for (size_t c = 0; c < count; c++)
        kept[c] = cast_value(param->cast, call->depth, value.numbers[c % value.count]);
    kiln_recipe_add(recipe, (clkiln_operand){name, CLKILN_ROLE_SCALAR, cast_depth(param->cast, call->depth),
                                             .values = kept, .value_count = count});
}

void kiln_recipe_start(const kiln_call *call, kiln_recipe *recipe)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    const kiln_op *op = call->op;
    kiln_run *run = call->run;
    recipe->desc = *CLKILN_MAP(.code = op->preset_code && call->has_presets ? op->preset_code : op->code,
                               .header = op->header, .options = recipe->options, .operands = recipe->operands,
                               .per_pixel = op->per_pixel, .mask = call->mask, .list_length = call->list_length);
    bool rounds =
        call->depth == CLKILN_F32 && kiln_run_property(run, CLKILN_PROPERTY_FLOAT_CONFIG) & FP_CORRECTLY_ROUNDED;
    snprintf(recipe->options, sizeof recipe->options, "%s", rounds ? "-cl-fp32-correctly-rounded-divide-sqrt" : "");
    kiln_recipe_define(recipe, "depth", call->depth);
    for (size_t i = 0; i < call->input_count; i++)
        kiln_recipe_add(recipe, (clkiln_operand)CLKILN_IN_LIST(names[i], call->inputs[i]));
    for (size_t i = 0; op->shown.params[i]; i++)
        add_parameter(call, i, recipe);
    if (!run->has_doubles && (!op->code || strstr(recipe->desc.code, "FRACTION")) && op->header)
        kiln_require_depth(run, "this depth", kiln_fraction_depth(call->depth));
}

void kiln_look_up(const kiln_call *call, clkiln_mat *table)
{
    static const char *const codes[] = {"table[INDEX_OF(a)]", "table[INDEX_OF(a) * CHANNELS + channel]"};
    clkiln_type type = clkiln_mat_type(table);
    kiln_recipe recipe = {.desc = *CLKILN_MAP(.code = codes[clkiln_type_channels(type) > 1],
                                              .header = KILN_INCLUDE("types"), .options = recipe.options,
                                              .operands = recipe.operands, .mask = call->mask,
                                              .list_length = call->list_length)};
    kiln_recipe_define(&recipe, "depth", call->depth);
    kiln_recipe_define(&recipe, "channels", (long)clkiln_type_channels(type));
    kiln_recipe_add(&recipe, (clkiln_operand)CLKILN_IN_LIST("a", call->inputs[0]));
    kiln_recipe_add(&recipe, (clkiln_operand){"table", CLKILN_ROLE_TABLE, .mats = &table});
    kiln_recipe_add(&recipe, (clkiln_operand)CLKILN_OUT("out", call->outputs[0],
                                                        clkiln_type_make(clkiln_type_depth(type), call->channels)));
    kiln_map(call->run, &recipe.desc, true);
}

void kiln_recipe_map(const kiln_call *call, kiln_recipe *recipe, clkiln_type out_type)
{
    kiln_recipe_add(recipe, (clkiln_operand)CLKILN_OUT("out", call->outputs[0], out_type));
    kiln_map(call->run, &recipe->desc, call->op->is_costly);
}
