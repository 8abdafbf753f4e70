/* Prints the primitives' rows as JSON, for generate.py. It is not installed. */
#include "ops/registry.h"

#include <jansson.h>

static json_t *describe_param(const kiln_op_param *param)
{
    static const char *const kinds[] = {
        [CLKILN_PARAM_NUMBER] = "number", [CLKILN_PARAM_WHOLE] = "integer",  [CLKILN_PARAM_PER_CHANNEL] = "array",
        [CLKILN_PARAM_LIST] = "array",    [CLKILN_PARAM_CHOICE] = "integer", [CLKILN_PARAM_DEPTH] = "depth"};
    return json_pack("{ss ss ss sb ss?}", "name", param->info.name, "summary", param->info.summary, "kind",
                     kinds[param->info.kind], "is_optional", param->info.is_optional, "in_c", param->in_c);
}

static json_t *describe(const kiln_primitive *row, const char *header)
{
    const clkiln_op *op = &row->info;
    json_t *params = json_array();
    for (size_t i = 0; params && op->params[i]; i++)
        if (i == CLKILN_MAX_OP_PARAMS ||
            json_array_append_new(params, describe_param((const kiln_op_param *)op->params[i])) != 0)
            json_decrefp(&params);
    char *types = op->depths && op->channels ? clkiln_op_types(op, NULL) : NULL;
    json_t *description = json_pack(
        "{ss ss ss ss ss? ss? ss ss ss s[ii] s[ii] sb so}", "header", header, "name", op->name, "family", op->family,
        "summary", op->summary, "details", op->details, "results", op->results, "types", types, "inputs", op->inputs,
        "outputs", op->outputs, "input_range", (int)op->least_inputs, (int)op->most_inputs, "output_range",
        (int)op->least_outputs, (int)op->most_outputs, "has_mask", row->has_mask_in_c, "params", params);
    clkiln_free(types);
    return description;
}

int main(void)
{
    json_auto_t *all = json_array();
    for (const kiln_op_table *const *table = kiln_op_tables; *table; table++) {
        for (const kiln_primitive *row = (*table)->rows; row < (*table)->rows + (*table)->count; row++) {
            if (clkiln_op_find(row->info.name, NULL) != &row->info ||
                json_array_append_new(all, describe(row, (*table)->public_header)) != 0) {
                fprintf(stderr,
                        "%s: a row needs a name of its own, inputs, outputs, types, and at most %d parameters\n",
                        row->info.name, CLKILN_MAX_OP_PARAMS);
                return 1;
            }
        }
    }
    return json_dumpf(all, stdout, JSON_INDENT(1)) != 0;
}
