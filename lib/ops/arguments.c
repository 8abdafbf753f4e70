#include "ops/arguments.h"

#include "base/scalar.h"
#include "graph/step.h"
#include "ops/registry.h"

static bool check_type(kiln_call *call, const clkiln_op *primitive, clkiln_type type)
{
    if (!type)
        return KILN_REFUSE(call, "takes numbers, and is given an array of structs");
    if (kiln_op_takes(primitive, type))
        return true;
    bool is_depth = !(primitive->depths & KILN_BIT(clkiln_type_depth(type)));
    kiln_buffer taken = {0};
    for (unsigned n = 1; n <= CLKILN_S64; n++) {
        const char *name = is_depth ? clkiln_type_name(clkiln_type_make(n, 1)) : (const char[]){(char)('0' + n), 0};
        if ((is_depth ? primitive->depths : primitive->channels) & KILN_BIT(n))
            kiln_buffer_printf(&taken, "%s%.*s", taken.size ? ", " : "", (int)strcspn(name, "c"), name);
    }
    kiln_call_raise(call, CLKILN_ERROR_INVALID, "takes %s %s, and is given %s",
                    is_depth ? "the depths" : "channel counts of", kiln_buffer_text(&taken), clkiln_type_name(type));
    kiln_buffer_free(&taken);
    return false;
}

/* The things that are counted are named in two parts, such as "numbers for " and "size". */
static bool check_count(kiln_call *call, const char *what, const char *name, size_t count, size_t min, size_t max)
{
    if (count >= min && count <= max)
        return true;
    return min == max ? KILN_REFUSE(call, "takes %zu %s%s, not %zu", min, what, name, count)
                      : KILN_REFUSE(call, "takes %zu to %zu %s%s, not %zu", min, max, what, name, count);
}

static bool check_value(const kiln_operation *op, const clkiln_op_param *param, clkiln_value value)
{
    double min = param->kind == CLKILN_PARAM_DEPTH ? CLKILN_U8 : param->least;
    double max = param->kind == CLKILN_PARAM_DEPTH ? CLKILN_S64 : param->most, number = value.numbers[0];
    for (size_t i = 0; param->choices && param->choices[i]; i++)
        max = (double)i;
    if (param->kind == CLKILN_PARAM_LIST)
        return check_count(op->call, "numbers for ", param->name, value.count, (size_t)min, (size_t)max);
    if (value.count != 1 && (param->kind != CLKILN_PARAM_PER_CHANNEL || value.count != op->channels))
        return KILN_REFUSE(op->call, "%s has %zu numbers, and takes one%s", param->name, value.count,
                           param->kind == CLKILN_PARAM_PER_CHANNEL ? ", or one for each channel" : "");
    return param->kind == CLKILN_PARAM_NUMBER || param->kind == CLKILN_PARAM_PER_CHANNEL ||
           (number >= min && number <= max && (double)(int64_t)number == number) ||
           KILN_REFUSE(op->call, "%s must be an integer from %.0f to %.0f, not %g", param->name, min, max, number);
}

static clkiln_value default_of(const clkiln_op_param *param)
{
    return isnan(param->preset) ? (clkiln_value){0} : (clkiln_value){&param->preset, 1};
}

/* Integers become doubles too, for the steps that need no more than that. */
static clkiln_value read_value(kiln_operation *op, const clkiln_op_desc *desc, size_t index)
{
    const clkiln_arg given = kiln_given_value(desc, index);
    op->given[index].depth = kiln_carrier_depth(given.flags);
    op->given[index].numbers = given.value.bytes;
    if (!given.flags)
        return (clkiln_value){given.value.lanes, given.size};
    double *numbers = kiln_call_allocate(op->call, given.size * sizeof *numbers);
    clkiln_depth_convert(given.flags, given.value.bytes, CLKILN_F64, numbers, given.size, &op->call->error);
    return (clkiln_value){numbers, given.size};
}

/* The numbers that meet 64-bit pixels are those that can be given for each channel. */
static bool check_precision(const kiln_operation *op, const clkiln_op_param *param, size_t index)
{
    const clkiln_value value = op->values[index];
    for (size_t i = 0;
         param->kind == CLKILN_PARAM_PER_CHANNEL && op->given[index].depth == CLKILN_F64 && i < value.count; i++)
        if (kiln_is_too_coarse(op->depth, value.numbers[i]))
            return KILN_REFUSE(op->call, "for %s, " KILN_TOO_COARSE "; give it as an integer", param->name,
                               value.numbers[i]);
    return true;
}

static bool read_values(kiln_operation *op, const clkiln_op_desc *desc)
{
    const clkiln_op_param *const *params = op->primitive->info.params;
    size_t i = 0;
    for (op->has_defaults = true; params[i]; i++) {
        clkiln_value value = read_value(op, desc, i);
        bool is_given = value.numbers && value.count;
        if (!is_given && !params[i]->is_optional)
            return KILN_REFUSE(op->call, "needs %s: %s", params[i]->name, params[i]->summary);
        if (is_given && !check_value(op, params[i], value))
            return false;
        op->values[i] = is_given ? value : default_of(params[i]);
        if (!is_given)
            op->given[i].depth = CLKILN_F64, op->given[i].numbers = op->values[i].numbers;
        else if (kiln_is_long_depth(op->depth) && !check_precision(op, params[i], i))
            return false;
        op->has_defaults &= !is_given || !params[i]->is_optional || value.numbers[0] == params[i]->preset;
    }
    return check_count(op->call, "parameters", "", desc->value_count, 0, i);
}

static bool read_matrices(kiln_operation *op, const clkiln_op_desc *desc)
{
    static const char *const names[] = {"the first input", "the second input", "the third input", "the fourth input"};
    const clkiln_op *primitive = &op->primitive->info;
    kiln_call *call = op->call;
    if ((!desc->inputs && desc->input_count) || !desc->outputs)
        return KILN_REFUSE(call, "needs its inputs and a pointer for its output, and was given NULL");
    if (!check_count(call, "input(s)", "", desc->input_count, primitive->least_inputs, primitive->most_inputs))
        return false;
    clkiln_mat *first = desc->input_count ? desc->inputs[0] : desc->outputs[0];
    if (!first)
        return KILN_REFUSE(call, "%s is NULL", desc->input_count ? names[0] : "the output");
    const clkiln_mat_desc shape = kiln_shape_of(first);
    if (!check_type(call, primitive, shape.type) ||
        !check_count(call, "output(s)", "", desc->output_count, primitive->least_outputs, primitive->most_outputs))
        return false;
    for (size_t i = 0; i < desc->input_count; i++) {
        memcpy(&op->inputs[i], &(clkiln_mat *const *){desc->inputs + i * op->list_length}, sizeof op->inputs[i]);
        for (size_t entry = i == 0; entry < op->list_length; entry++)
            if (!op->inputs[i][entry] || !op->primitive->has_mixed_inputs || i == 0)
                kiln_expect_shape(call, names[i], op->inputs[i][entry], &shape);
    }
    for (size_t i = 0; i < desc->output_count; i++)
        op->outputs[i] = desc->outputs + i * op->list_length;
    op->depth = clkiln_type_depth(shape.type);
    op->channels = clkiln_type_channels(shape.type);
    return !call->error && (!desc->mask || primitive->takes_mask || KILN_REFUSE(call, "takes no mask"));
}

bool kiln_read_arguments(kiln_operation *op, const clkiln_op_desc *desc)
{
    op->input_count = desc->input_count;
    op->output_count = desc->output_count;
    op->list_length = desc->list_length ? desc->list_length : 1;
    op->mask = desc->mask;
    return read_matrices(op, desc) && read_values(op, desc);
}
