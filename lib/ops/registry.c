/* Finding a primitive's row, and checking a call against it. */
#include "ops/table.h"

#include "base/api.h"
#include "base/scalar.h"
#include "graph/passes.h"

#include <stdio.h>

static const kiln_family *const families[] = {&kiln_conversion,  &kiln_colour,     &kiln_arithmetic, &kiln_lookup,
                                              &kiln_threshold,   &kiln_statistics, &kiln_histograms, &kiln_smoothing,
                                              &kiln_derivatives, &kiln_morphology, &kiln_geometry,   &kiln_integrals,
                                              &kiln_blobs,       &kiln_matching,   &kiln_fourier};

const clkiln_op *clkiln_op_at(size_t index)
{
    for (size_t i = 0; i < KILN_COUNT(families); index -= families[i++]->count)
        if (index < families[i]->count)
            return &families[i]->rows[index].shown;
    return NULL;
}

static bool is_spelt(const char *name, const char *given)
{
    while (*name &&
           (*given == *name || (*given == '_' && *name == '-') || (*name >= 'a' && *given == *name - 'a' + 'A')))
        name++, given++;
    return !*name && !*given;
}

const clkiln_op *clkiln_op_find(const char *name, clkiln_error **error)
{
    if (KILN_ENTER(error, name, "a name") != CLKILN_OK)
        return NULL;
    for (size_t i = 0; clkiln_op_at(i); i++)
        if (is_spelt(clkiln_op_at(i)->name, name))
            return clkiln_op_at(i);
    kiln_buffer alike = {0};
    for (size_t i = 0; strlen(name) > 2 && clkiln_op_at(i); i++)
        if (strcasestr(clkiln_op_at(i)->name, name) || strncasecmp(clkiln_op_at(i)->name, name, 4) == 0)
            kiln_buffer_printf(&alike, "%s%s", alike.size ? ", " : "; these are like it: ", clkiln_op_at(i)->name);
    kiln_raise(error, CLKILN_ERROR_NOT_FOUND, "there is no primitive named '%s'%s", name, kiln_buffer_text(&alike));
    kiln_buffer_free(&alike);
    return NULL;
}

static bool takes_type(const clkiln_op *primitive, clkiln_type type)
{
    return (primitive->depths & KILN_BIT(clkiln_type_depth(type))) &&
           (primitive->channels & KILN_BIT(clkiln_type_channels(type)));
}

size_t clkiln_op_shapes(const clkiln_op *primitive, const clkiln_mat_desc *picture,
                        clkiln_mat_desc inputs[CLKILN_MAX_OP_MATS], size_t *output_count)
{
    clkiln_mat_desc ours;
    if (!primitive || !inputs || KILN_DESC_READ(&ours, picture, NULL) != CLKILN_OK)
        return 0;
    const kiln_primitive *row = (const kiln_primitive *)primitive;
    size_t count = primitive->least_inputs + !primitive->least_inputs;
    ours.struct_size = sizeof ours;
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++)
        inputs[i] = ours;
    if (row->shape_inputs)
        row->shape_inputs(&ours, inputs, &count);
    if (output_count)
        *output_count = primitive->least_outputs > 1 ? clkiln_type_channels(ours.type) : primitive->most_outputs;
    return count >= primitive->least_inputs && count <= CLKILN_MAX_OP_MATS && takes_type(primitive, inputs[0].type)
               ? count
               : 0;
}

static bool check_type(kiln_call *call, const clkiln_op *primitive, clkiln_type type)
{
    if (takes_type(primitive, type))
        return true;
    bool is_depth = !(primitive->depths & KILN_BIT(clkiln_type_depth(type)));
    kiln_buffer taken = {0};
    for (unsigned n = 1; n <= CLKILN_F64; n++) {
        const char *name = is_depth ? clkiln_type_name(clkiln_type_make(n, 1)) : (const char[]){(char)('0' + n), 0};
        if ((is_depth ? primitive->depths : primitive->channels) & KILN_BIT(n))
            kiln_buffer_printf(&taken, "%s%.*s", taken.size ? ", " : "", (int)strcspn(name, "c"), name);
    }
    kiln_call_raise(call, CLKILN_ERROR_INVALID, "takes %s %s, and is given %s",
                    is_depth ? "the depths" : "channel counts of", kiln_buffer_text(&taken), clkiln_type_name(type));
    kiln_buffer_free(&taken);
    return false;
}

static bool check_count(kiln_call *call, const char *what, size_t count, size_t least, size_t most)
{
    if (count >= least && count <= most)
        return true;
    return least == most ? KILN_REFUSE(call, "takes %zu %s, not %zu", least, what, count)
                         : KILN_REFUSE(call, "takes %zu to %zu %s, not %zu", least, most, what, count);
}

static bool check_value(const kiln_operation *op, const clkiln_op_param *param, clkiln_value value)
{
    double least = param->kind == CLKILN_PARAM_DEPTH ? CLKILN_U8 : param->least;
    double most = param->kind == CLKILN_PARAM_DEPTH ? CLKILN_F64 : param->most, number = value.numbers[0];
    for (size_t i = 0; param->choices && param->choices[i]; i++)
        most = (double)i;
    if (param->kind == CLKILN_PARAM_LIST) {
        char what[64];
        snprintf(what, sizeof what, "numbers for %s", param->name);
        return check_count(op->call, what, value.count, (size_t)least, (size_t)most);
    }
    if (value.count != 1 && (param->kind != CLKILN_PARAM_PER_CHANNEL || value.count != op->channels))
        return KILN_REFUSE(op->call, "%s has %zu numbers, and takes one%s", param->name, value.count,
                           param->kind == CLKILN_PARAM_PER_CHANNEL ? ", or one for each channel" : "");
    return param->kind == CLKILN_PARAM_NUMBER || param->kind == CLKILN_PARAM_PER_CHANNEL ||
           (number >= least && number <= most && (double)(int64_t)number == number) ||
           KILN_REFUSE(op->call, "%s must be a whole number from %.0f to %.0f, not %g", param->name, least, most,
                       number);
}

static clkiln_value preset_of(const clkiln_op_param *param)
{
    return isnan(param->preset) ? (clkiln_value){0} : (clkiln_value){&param->preset, 1};
}

static bool read_values(kiln_operation *op, const clkiln_op_desc *desc)
{
    const clkiln_op_param *const *params = op->primitive->shown.params;
    size_t i = 0;
    for (op->has_presets = true; params[i]; i++) {
        clkiln_value value = desc->values && i < desc->value_count ? desc->values[i] : (clkiln_value){0};
        bool is_given = value.numbers && value.count;
        if (!is_given && !params[i]->is_optional)
            return KILN_REFUSE(op->call, "needs %s: %s", params[i]->name, params[i]->summary);
        if (is_given && !check_value(op, params[i], value))
            return false;
        op->values[i] = is_given ? value : preset_of(params[i]);
        op->has_presets &= !is_given || !params[i]->is_optional || value.numbers[0] == params[i]->preset;
    }
    return check_count(op->call, "parameters", desc->value_count, 0, i);
}

static bool read_matrices(kiln_operation *op, const clkiln_op_desc *desc)
{
    static const char *const names[] = {"the first input", "the second input", "the third input", "the fourth input"};
    const clkiln_op *primitive = &op->primitive->shown;
    kiln_call *call = op->call;
    if ((!desc->inputs && desc->input_count) || !desc->outputs)
        return KILN_REFUSE(call, "needs its inputs and a place for its output, and was given NULL");
    if (!check_count(call, "input(s)", desc->input_count, primitive->least_inputs, primitive->most_inputs))
        return false;
    clkiln_mat *first = desc->input_count ? desc->inputs[0] : desc->outputs[0];
    if (!first)
        return KILN_REFUSE(call, "%s is NULL", desc->input_count ? names[0] : "the output");
    const clkiln_mat_desc shape = kiln_shape_of(first);
    if (!check_type(call, primitive, shape.type) ||
        !check_count(call, "output(s)", desc->output_count, primitive->least_outputs, primitive->most_outputs))
        return false;
    for (size_t i = 0; i < desc->input_count; i++) {
        memcpy(&op->inputs[i], &(clkiln_mat *const *){desc->inputs + i * op->list_length}, sizeof op->inputs[i]);
        for (size_t entry = 0; entry < op->list_length; entry++)
            if (!op->inputs[i][entry] || !op->primitive->mixes_types || i == 0)
                kiln_expect_shape(call, names[i], op->inputs[i][entry], &shape);
    }
    for (size_t i = 0; i < desc->output_count; i++)
        op->outputs[i] = desc->outputs + i * op->list_length;
    op->depth = clkiln_type_depth(shape.type);
    op->channels = clkiln_type_channels(shape.type);
    return !call->error && (!desc->mask || primitive->takes_mask || KILN_REFUSE(call, "takes no mask"));
}

static void run_as_map(kiln_operation *op)
{
    const kiln_primitive *primitive = op->primitive;
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    kiln_builder_map(op, &builder,
                     clkiln_type_make(primitive->out_depth ? primitive->out_depth : op->depth,
                                      primitive->out_channels ? primitive->out_channels : op->channels));
}

static void run_entries_apart(kiln_operation *op)
{
    size_t length = op->list_length;
    op->list_length = 1;
    if (op->inputs[0] && strcmp(op->primitive->shown.family, "histogram") != 0)
        kiln_check_plane(op->call, "the input", *op->inputs[0]);
    for (size_t entry = 0; entry < length && !op->call->error; entry++) {
        op->primitive->add_nodes(op);
        for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++) {
            op->inputs[i] = i < op->input_count ? op->inputs[i] + 1 : NULL;
            op->outputs[i] = i < op->output_count ? op->outputs[i] + 1 : NULL;
        }
    }
}

clkiln_status clkiln_op_run(clkiln_queue *queue, const clkiln_op *primitive, const clkiln_op_desc *desc,
                            clkiln_error **error)
{
    clkiln_op_desc ours;
    clkiln_status status = KILN_ENTER(error, primitive && desc, "a primitive and a descriptor");
    if (status == CLKILN_OK)
        status = KILN_DESC_READ(&ours, desc, error);
    if (status != CLKILN_OK)
        return status;
    kiln_graph graph;
    kiln_operation op = {.graph = &graph,
                         .call = &graph.call,
                         .primitive = (const kiln_primitive *)primitive,
                         .input_count = ours.input_count,
                         .output_count = ours.output_count,
                         .list_length = ours.list_length ? ours.list_length : 1,
                         .mask = ours.mask};
    if (kiln_graph_init(&graph, primitive->name, queue, ours.prepare) && read_matrices(&op, &ours) &&
        read_values(&op, &ours))
        (op.primitive->runs_entries_apart ? run_entries_apart
         : op.primitive->add_nodes        ? op.primitive->add_nodes
                                          : run_as_map)(&op);
    return kiln_graph_finish(&graph, error);
}

clkiln_status kiln_op_call(_Atomic(const clkiln_op *) *row, const char *function, clkiln_queue *queue,
                           const clkiln_op_desc *desc, clkiln_error **error)
{
    if (!*row)
        *row = clkiln_op_find(function + strlen("clkiln_"), NULL);
    return clkiln_op_run(queue, *row, desc, error);
}

clkiln_status kiln_call_with_second_output(const clkiln_op *primitive, clkiln_queue *queue, clkiln_mat *a,
                                           clkiln_mat **out, clkiln_mat **second, clkiln_error **error)
{
    if (!out || !second)
        return clkiln_op_run(queue, primitive, CLKILN_OP(KILN_FROM(a), KILN_TO_OUT), error);
    clkiln_mat *both[] = {*out, *second};
    clkiln_status status =
        clkiln_op_run(queue, primitive, CLKILN_OP(KILN_FROM(a), .outputs = both, .output_count = 2), error);
    *out = both[0];
    *second = both[1];
    return status;
}
