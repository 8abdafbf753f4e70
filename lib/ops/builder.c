#include "ops/builder.h"

#include "base/scalar.h"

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

static bool is_rounded(kiln_cast cast)
{
    return cast == KILN_AS_WIDE || cast == KILN_AS_FLOOR || cast == KILN_AS_CEILING;
}

static clkiln_depth cast_depth(kiln_cast cast, clkiln_depth depth)
{
    return cast == KILN_AS_SOURCE                   ? depth
           : is_rounded(cast) && depth < CLKILN_U32 ? CLKILN_S32
                                                    : kiln_work_depth(depth);
}

static double cast_value(kiln_cast cast, clkiln_depth depth, double value)
{
    bool is_moderate = kiln_scalars[depth].is_integer && value > -0x1p51 && value < 0x1p51;
    double nearest = is_moderate ? rint(value) : value;
    nearest += (cast == KILN_AS_CEILING && nearest < value) - (cast == KILN_AS_FLOOR && nearest > value);
    if (is_rounded(cast))
        value = depth >= CLKILN_U32     ? nearest
                : nearest > WIDE_LIMIT  ? WIDE_LIMIT
                : nearest < -WIDE_LIMIT ? -WIDE_LIMIT
                                        : nearest;
    else if (cast == KILN_AS_LEVEL && is_moderate && nearest != value)
        value = nearest + (value > nearest ? 0.5 : -0.5);
    return kiln_saturate(cast_depth(cast, depth), value);
}

void kiln_short_text_add(kiln_call *call, kiln_short_text *text, const char *part)
{
    size_t size = strlen(part);
    if (size >= sizeof text->text - text->size) {
        kiln_call_raise(call, CLKILN_ERROR_LIMIT, "its code or options exceed %zu bytes", sizeof text->text - 1);
        return;
    }
    memcpy(text->text + text->size, part, size + 1);
    text->size += size;
}

void kiln_builder_add(kiln_builder *builder, clkiln_operand operand)
{
    if (builder->desc.operand_count < CLKILN_MAX_OPERANDS)
        builder->operands[builder->desc.operand_count++] = operand;
    else
        kiln_call_raise(builder->op->call, CLKILN_ERROR_LIMIT, "has more than %d operands", CLKILN_MAX_OPERANDS);
}

void kiln_builder_add_scalar(kiln_builder *builder, const char *name, clkiln_depth depth, double value)
{
    const double *kept = kiln_call_copy(builder->op->call, &(double){kiln_saturate(depth, value)}, sizeof value);
    kiln_builder_add(builder, (clkiln_operand){name, CLKILN_ROLE_SCALAR, depth, .values = kept, .value_count = 1});
}

void kiln_builder_add_taps(kiln_builder *builder, const char *name, clkiln_depth depth, const double *values,
                           size_t count)
{
    kiln_builder_add(builder, (clkiln_operand){name, CLKILN_ROLE_TAPS, depth, .values = values, .value_count = count});
}

void kiln_builder_define(kiln_builder *builder, const char *name, size_t value)
{
    char digits[24] = {'=', (char)('0' + value % 10)};
    if (value > 9) /* snprintf would be a large share of a call's cost */
        snprintf(digits, sizeof digits, "=%zu", value);
    kiln_short_text_add(builder->op->call, &builder->options, " -D ");
    kiln_short_text_add(builder->op->call, &builder->options, name);
    kiln_short_text_add(builder->op->call, &builder->options, digits);
}

/* The formula spells a parameter's hyphens as underscores, and a macro in capitals. */
static const char *name_in_code(kiln_call *call, const kiln_op_param *param)
{
    char *name = kiln_call_copy(call, param->info.name, strlen(param->info.name) + 1);
    for (char *at = name; at && *at; at++)
        *at = (char)(*at == '-' ? '_' : param->cast == KILN_AS_MACRO && *at >= 'a' ? *at - 'a' + 'A' : *at);
    return name ? name : "";
}

/* Rounds a double that is used with 64-bit integers, or refuses it if the result would then not be exact. */
static double round_for_longs(const kiln_operation *op, const kiln_op_param *param, double value)
{
    if (param->cast == KILN_AS_WORK_TYPE ? value != rint(value) : isnan(value) && param->cast != KILN_AS_SOURCE)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID,
                        "with 64-bit integers, %s must be %s, not %g; convert the matrix to f64 first",
                        param->info.name, param->cast == KILN_AS_WORK_TYPE ? "an integer" : "a number", value);
    return param->cast == KILN_AS_CEILING                                 ? ceil(value)
           : param->cast == KILN_AS_FLOOR || param->cast == KILN_AS_LEVEL ? floor(value)
                                                                          : rint(value);
}

static void add_fractions(kiln_builder *builder, const char *name, clkiln_value level)
{
    static const char suffix[] = "_has_fraction";
    size_t size = strlen(name) + sizeof suffix;
    char *own_name = kiln_call_allocate(builder->op->call, size);
    double *flags = kiln_call_allocate(builder->op->call, level.count * sizeof *flags);
    if (!own_name || !flags)
        return;
    snprintf(own_name, size, "%s%s", name, suffix);
    for (size_t c = 0; c < level.count; c++)
        flags[c] = level.numbers[c] != floor(level.numbers[c]);
    kiln_builder_add(builder, (clkiln_operand){own_name, CLKILN_ROLE_SCALAR, CLKILN_S32, .values = flags,
                                               .value_count = level.count});
}

/* It has the matrix's depth, or the other 64-bit one if it is not to saturate and lies outside that. */
static void add_long_parameter(kiln_builder *builder, const kiln_op_param *param, size_t index, const char *name,
                               size_t count)
{
    const kiln_operation *op = builder->op;
    const clkiln_value value = op->values[index];
    if (param->info.is_optional) {
        if (value.numbers[0] != param->info.preset)
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID,
                            "takes no %s for 64-bit integers; convert the matrix to f64 first", name);
        return;
    }
    double *kept = kiln_call_allocate(op->call, count * sizeof *kept);
    clkiln_depth given = op->given[index].depth, depth = op->depth;
    for (size_t c = 0; kept && c < count; c++) {
        memcpy(&kept[c], (const double *)op->given[index].numbers + c % value.count, sizeof *kept);
        if (given == CLKILN_F64)
            kept[c] = round_for_longs(op, param, kept[c]);
        if (param->cast != KILN_AS_SOURCE && !kiln_holds(op->depth, given, &kept[c]))
            depth = op->depth == CLKILN_S64 ? CLKILN_U64 : CLKILN_S64;
    }
    for (size_t c = 0; kept && c < count; c++)
        kiln_convert_value(given, &kept[c], depth, &kept[c]);
    kiln_builder_add(builder, (clkiln_operand){name, CLKILN_ROLE_SCALAR, depth | CLKILN_VALUES_ARE(depth),
                                               .values = kept, .value_count = count});
    if (param->cast == KILN_AS_LEVEL)
        add_fractions(builder, name, value);
}

static void add_parameter(kiln_builder *builder, const kiln_op_param *param, size_t index)
{
    const kiln_operation *op = builder->op;
    const clkiln_value value = op->values[index];
    bool uses_default_code = op->primitive->default_code && op->has_defaults;
    if (param->cast == KILN_NOT_PASSED || !value.count || (param->info.is_optional && uses_default_code))
        return;
    const char *name = name_in_code(op->call, param);
    if (param->cast == KILN_AS_MACRO) {
        kiln_builder_define(builder, name, (size_t)value.numbers[0]);
        return;
    }
    /* Code that works per pixel takes an array. */
    size_t count =
        op->primitive->per_pixel && param->info.kind == CLKILN_PARAM_PER_CHANNEL ? op->channels : value.count;
    if (kiln_is_long_depth(op->depth)) {
        add_long_parameter(builder, param, index, name, count);
        return;
    }
    double *kept = kiln_call_allocate(op->call, count * sizeof *kept);
    for (size_t c = 0; kept && c < count; c++)
        kept[c] = cast_value(param->cast, op->depth, value.numbers[c % value.count]);
    kiln_builder_add(builder, (clkiln_operand){name, CLKILN_ROLE_SCALAR, cast_depth(param->cast, op->depth),
                                               .values = kept, .value_count = count});
}

static void start_map(kiln_builder *builder, const kiln_operation *op, const char *code, const char *header)
{
    builder->op = op;
    builder->desc = *KILN_SKELETON(map, .code = code, .header = header, .options = builder->options.text,
                                   .operands = builder->operands, .mask = op->mask, .list_length = op->list_length);
    builder->options.size = 0;
}

void kiln_builder_start(kiln_builder *builder, const kiln_operation *op)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    const kiln_primitive *row = op->primitive;
    kiln_call *call = op->call;
    const char *code = row->long_code && kiln_is_long_depth(op->depth) ? row->long_code
                       : row->default_code && op->has_defaults         ? row->default_code
                                                                       : row->code;
    start_map(builder, op, code, row->header);
    builder->desc.per_pixel = row->per_pixel;
    builder->desc.params.is_costly = row->is_costly;
    if (op->depth == CLKILN_F32 && kiln_call_property(call, CLKILN_PROPERTY_FLOAT_CONFIG) & FP_CORRECTLY_ROUNDED)
        kiln_short_text_add(call, &builder->options, "-cl-fp32-correctly-rounded-divide-sqrt");
    kiln_builder_define(builder, "DEPTH", op->depth);
    for (size_t i = 0; i < op->input_count; i++)
        kiln_builder_add(builder, (clkiln_operand)CLKILN_IN_LIST(names[i], op->inputs[i]));
    for (size_t i = 0; row->info.params[i]; i++)
        add_parameter(builder, (const kiln_op_param *)row->info.params[i], i);
    /* Code that is chosen later is taken to need floats, unless it is exact even for 64-bit integers. */
    if (!call->has_doubles && row->header && (code ? strstr(code, "WORK_T") != NULL : !(row->info.depths & KILN_LONGS)))
        kiln_require_depth(call, "this depth", kiln_work_depth(op->depth));
}

void kiln_builder_finish(kiln_builder *builder)
{
    clkiln_mat **out = builder->op->outputs[0];
    kiln_builder_add(builder, (clkiln_operand)CLKILN_OUT("out", out, clkiln_mat_type(*out)));
    kiln_graph_add(builder->op->graph, &builder->desc);
}

void kiln_look_up(const kiln_operation *op, clkiln_mat *table)
{
    size_t channels = clkiln_type_channels(clkiln_mat_type(table));
    kiln_builder builder;
    start_map(&builder, op, channels > 1 ? "table[INDEX_OF(a) * CHANNELS + channel]" : "table[INDEX_OF(a)]",
              KILN_INCLUDE("types"));
    builder.desc.params.is_costly = true;
    kiln_builder_define(&builder, "DEPTH", op->depth);
    kiln_builder_define(&builder, "CHANNELS", channels);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_IN_LIST("a", op->inputs[0]));
    kiln_builder_add(&builder, (clkiln_operand){"table", CLKILN_ROLE_TABLE, .mats = &table});
    kiln_builder_finish(&builder);
}
