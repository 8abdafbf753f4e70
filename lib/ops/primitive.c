#include "ops/primitive.h"

const kiln_op_param *kiln_find_param(const kiln_operation *op, const char *name, clkiln_value *value)
{
    const clkiln_op_param *const *params = op->primitive->info.params;
    for (size_t i = 0; params[i]; i++) {
        if (params[i]->name == name || (*params[i]->name == *name && strcmp(params[i]->name, name) == 0)) {
            *value = op->values[i];
            return (const kiln_op_param *)params[i];
        }
    }
    *value = (clkiln_value){0};
    kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "has no parameter named %s", name);
    return NULL;
}

clkiln_value kiln_list(const kiln_operation *op, const char *name)
{
    clkiln_value value;
    kiln_find_param(op, name, &value);
    return value;
}

double kiln_pair(const kiln_operation *op, const char *name, size_t axis)
{
    const clkiln_value value = kiln_list(op, name);
    return value.count ? value.numbers[axis < value.count ? axis : 0] : (double)NAN;
}

kiln_operation kiln_step(const kiln_operation *op, clkiln_mat **input, clkiln_mat **output)
{
    kiln_operation step = *op;
    step.inputs[0] = input;
    step.outputs[0] = output;
    step.input_count = 1;
    step.depth = clkiln_type_depth(clkiln_mat_type(*input));
    step.channels = clkiln_type_channels(clkiln_mat_type(*input));
    return step;
}

void kiln_infer_depth(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    clkiln_depth depth = (clkiln_depth)kiln_integer(op, "type");
    if (depth)
        outputs->type = clkiln_type_make(depth, op->channels);
}
