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
    return cast == KILN_AS_SOURCE ? depth : is_whole(cast) && depth < CLKILN_U32 ? CLKILN_S32 : kiln_work_depth(depth);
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

void kiln_builder_add(kiln_builder *builder, clkiln_operand operand)
{
    builder->operands[builder->desc.operand_count++] = operand;
}

void kiln_builder_add_scalar(kiln_builder *builder, const char *name, clkiln_depth depth, double value)
{
    double *kept = builder->numbers[builder->desc.operand_count];
    *kept = kiln_saturate(depth, value);
    kiln_builder_add(builder, (clkiln_operand){name, CLKILN_ROLE_SCALAR, depth, .values = kept, .value_count = 1});
}

void kiln_builder_define(kiln_builder *builder, const char *name, long value)
{
    char *end = builder->options + strlen(builder->options), *at = stpcpy(end, " -D ");
    for (; *name; name++)
        *at++ = (char)(*name >= 'a' ? *name - 'a' + 'A' : *name);
    snprintf(at, sizeof builder->options - (size_t)(at - builder->options), "=%ld", value);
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

static void add_parameter(const kiln_operation *op, size_t index, kiln_builder *builder)
{
    const kiln_param *param = (const kiln_param *)op->primitive->shown.params[index];
    const clkiln_value value = op->values[index];
    const char *name = code_name(&param->shown, builder->names[index]);
    double *kept = builder->numbers[builder->desc.operand_count];
    if (param->cast == KILN_AS_MACRO)
        kiln_builder_define(builder, name, (long)value.numbers[0]);
    if (param->cast == KILN_AS_MACRO || param->cast == KILN_NOT_PASSED ||
        (param->shown.is_optional && builder->desc.code == op->primitive->preset_code))
        return;
    /* Per pixel, the code takes an array. */
    size_t count =
        op->primitive->per_pixel && param->shown.kind == CLKILN_PARAM_PER_CHANNEL ? op->channels : value.count;
    for (size_t c = 0; c < count; c++)
        kept[c] = cast_value(param->cast, op->depth, value.numbers[c % value.count]);
    kiln_builder_add(builder, (clkiln_operand){name, CLKILN_ROLE_SCALAR, cast_depth(param->cast, op->depth),
                                               .values = kept, .value_count = count});
}

void kiln_builder_start(const kiln_operation *op, kiln_builder *builder)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    const kiln_primitive *primitive = op->primitive;
    kiln_call *call = op->call;
    builder->desc = *KILN_SKELETON(
        map, .code = primitive->preset_code && op->has_presets ? primitive->preset_code : primitive->code,
        .header = primitive->header, .options = builder->options, .operands = builder->operands,
        .per_pixel = primitive->per_pixel, .mask = op->mask, .list_length = op->list_length);
    bool rounds =
        op->depth == CLKILN_F32 && kiln_call_property(call, CLKILN_PROPERTY_FLOAT_CONFIG) & FP_CORRECTLY_ROUNDED;
    snprintf(builder->options, sizeof builder->options, "%s", rounds ? "-cl-fp32-correctly-rounded-divide-sqrt" : "");
    kiln_builder_define(builder, "depth", op->depth);
    for (size_t i = 0; i < op->input_count; i++)
        kiln_builder_add(builder, (clkiln_operand)CLKILN_IN_LIST(names[i], op->inputs[i]));
    for (size_t i = 0; primitive->shown.params[i]; i++)
        add_parameter(op, i, builder);
    if (!call->has_doubles && (!primitive->code || strstr(builder->desc.code, "WORK_T")) && primitive->header)
        kiln_require_depth(call, "this depth", kiln_work_depth(op->depth));
}

void kiln_look_up(const kiln_operation *op, clkiln_mat *table)
{
    static const char *const codes[] = {"table[INDEX_OF(a)]", "table[INDEX_OF(a) * CHANNELS + channel]"};
    clkiln_type type = clkiln_mat_type(table);
    kiln_builder builder = {.desc = *KILN_SKELETON(map, .code = codes[clkiln_type_channels(type) > 1],
                                                   .header = KILN_INCLUDE("types"), .options = builder.options,
                                                   .operands = builder.operands, .mask = op->mask,
                                                   .list_length = op->list_length)};
    kiln_builder_define(&builder, "depth", op->depth);
    kiln_builder_define(&builder, "channels", (long)clkiln_type_channels(type));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_IN_LIST("a", op->inputs[0]));
    kiln_builder_add(&builder, (clkiln_operand){"table", CLKILN_ROLE_TABLE, .mats = &table});
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_OUT("out", op->outputs[0],
                                                          clkiln_type_make(clkiln_type_depth(type), op->channels)));
    builder.desc.params.is_costly = true;
    kiln_graph_add(op->graph, &builder.desc);
}

void kiln_builder_map(const kiln_operation *op, kiln_builder *builder, clkiln_type out_type)
{
    kiln_builder_add(builder, (clkiln_operand)CLKILN_OUT("out", op->outputs[0], out_type));
    builder->desc.params.is_costly = op->primitive->is_costly;
    kiln_graph_add(op->graph, &builder->desc);
}
