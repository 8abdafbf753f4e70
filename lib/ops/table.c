/* Finding a primitive's row, and checking a call against it. */
#include "ops/table.h"

#include "base/api.h"
#include "base/scalar.h"
#include "ops/source.h"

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

static bool takes_type(const clkiln_op *op, clkiln_type type)
{
    return (op->depths & KILN_BIT(clkiln_type_depth(type))) && (op->channels & KILN_BIT(clkiln_type_channels(type)));
}

size_t clkiln_op_shapes(const clkiln_op *op, const clkiln_mat_desc *picture, clkiln_mat_desc inputs[CLKILN_MAX_OP_MATS],
                        size_t *output_count)
{
    clkiln_mat_desc ours;
    if (!op || !inputs || KILN_DESC_READ(&ours, picture, NULL) != CLKILN_OK)
        return 0;
    const kiln_op *row = (const kiln_op *)op;
    size_t count = op->least_inputs + !op->least_inputs;
    ours.struct_size = sizeof ours;
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++)
        inputs[i] = ours;
    if (row->shape_inputs)
        row->shape_inputs(&ours, inputs, &count);
    if (output_count)
        *output_count = op->least_outputs > 1 ? clkiln_type_channels(ours.type) : op->most_outputs;
    return count >= op->least_inputs && count <= CLKILN_MAX_OP_MATS && takes_type(op, inputs[0].type) ? count : 0;
}

static bool check_type(kiln_run *run, const clkiln_op *op, clkiln_type type)
{
    if (takes_type(op, type))
        return true;
    bool is_depth = !(op->depths & KILN_BIT(clkiln_type_depth(type)));
    kiln_buffer taken = {0};
    for (unsigned n = 1; n <= CLKILN_F64; n++) {
        const char *name = is_depth ? clkiln_type_name(clkiln_type_make(n, 1)) : (const char[]){(char)('0' + n), 0};
        if ((is_depth ? op->depths : op->channels) & KILN_BIT(n))
            kiln_buffer_printf(&taken, "%s%.*s", taken.size ? ", " : "", (int)strcspn(name, "c"), name);
    }
    kiln_run_raise(run, CLKILN_ERROR_INVALID, "takes %s %s, and is given %s",
                   is_depth ? "the depths" : "channel counts of", kiln_buffer_text(&taken), clkiln_type_name(type));
    kiln_buffer_free(&taken);
    return false;
}

static bool check_count(kiln_run *run, const char *what, size_t count, size_t least, size_t most)
{
    if (count >= least && count <= most)
        return true;
    return least == most ? KILN_REFUSE(run, "takes %zu %s, not %zu", least, what, count)
                         : KILN_REFUSE(run, "takes %zu to %zu %s, not %zu", least, most, what, count);
}

static bool check_value(const kiln_call *call, const clkiln_op_param *param, clkiln_value value)
{
    double least = param->kind == CLKILN_PARAM_DEPTH ? CLKILN_U8 : param->least;
    double most = param->kind == CLKILN_PARAM_DEPTH ? CLKILN_F64 : param->most, number = value.numbers[0];
    for (size_t i = 0; param->choices && param->choices[i]; i++)
        most = (double)i;
    if (param->kind == CLKILN_PARAM_LIST) {
        char what[64];
        snprintf(what, sizeof what, "numbers for %s", param->name);
        return check_count(call->run, what, value.count, (size_t)least, (size_t)most);
    }
    if (value.count != 1 && (param->kind != CLKILN_PARAM_PER_CHANNEL || value.count != call->channels))
        return KILN_REFUSE(call->run, "%s has %zu numbers, and takes one%s", param->name, value.count,
                           param->kind == CLKILN_PARAM_PER_CHANNEL ? ", or one for each channel" : "");
    return param->kind == CLKILN_PARAM_NUMBER || param->kind == CLKILN_PARAM_PER_CHANNEL ||
           (number >= least && number <= most && (double)(int64_t)number == number) ||
           KILN_REFUSE(call->run, "%s must be a whole number from %.0f to %.0f, not %g", param->name, least, most,
                       number);
}

static clkiln_value preset_of(const clkiln_op_param *param)
{
    return isnan(param->preset) ? (clkiln_value){0} : (clkiln_value){&param->preset, 1};
}

static bool read_values(kiln_call *call, const clkiln_op_desc *desc)
{
    const clkiln_op_param *const *params = call->op->shown.params;
    size_t i = 0;
    for (call->has_presets = true; params[i]; i++) {
        clkiln_value value = desc->values && i < desc->value_count ? desc->values[i] : (clkiln_value){0};
        bool is_given = value.numbers && value.count;
        if (!is_given && !params[i]->is_optional)
            return KILN_REFUSE(call->run, "needs %s: %s", params[i]->name, params[i]->summary);
        if (is_given && !check_value(call, params[i], value))
            return false;
        call->values[i] = is_given ? value : preset_of(params[i]);
        call->has_presets &= !is_given || !params[i]->is_optional || value.numbers[0] == params[i]->preset;
    }
    return check_count(call->run, "parameters", desc->value_count, 0, i);
}

static bool read_matrices(kiln_call *call, const clkiln_op_desc *desc)
{
    static const char *const names[] = {"the first input", "the second input", "the third input", "the fourth input"};
    const clkiln_op *op = &call->op->shown;
    kiln_run *run = call->run;
    if ((!desc->inputs && desc->input_count) || !desc->outputs)
        return KILN_REFUSE(run, "needs its inputs and a place for its output, and was given NULL");
    if (!check_count(run, "input(s)", desc->input_count, op->least_inputs, op->most_inputs))
        return false;
    clkiln_mat *first = desc->input_count ? desc->inputs[0] : desc->outputs[0];
    if (!first)
        return KILN_REFUSE(run, "%s is NULL", desc->input_count ? names[0] : "the output");
    const clkiln_mat_desc shape = kiln_shape_of(first);
    if (!check_type(run, op, shape.type) ||
        !check_count(run, "output(s)", desc->output_count, op->least_outputs, op->most_outputs))
        return false;
    for (size_t i = 0; i < desc->input_count; i++) {
        memcpy(&call->inputs[i], &(clkiln_mat *const *){desc->inputs + i * call->list_length}, sizeof call->inputs[i]);
        for (size_t entry = 0; entry < call->list_length; entry++)
            if (!call->inputs[i][entry] || !call->op->mixes_types || i == 0)
                kiln_run_expect(run, names[i], call->inputs[i][entry], &shape);
    }
    for (size_t i = 0; i < desc->output_count; i++)
        call->outputs[i] = desc->outputs + i * call->list_length;
    call->depth = clkiln_type_depth(shape.type);
    call->channels = clkiln_type_channels(shape.type);
    return !run->error && (!desc->mask || op->takes_mask || KILN_REFUSE(run, "takes no mask"));
}

static void run_as_map(kiln_call *call)
{
    const kiln_op *op = call->op;
    kiln_recipe recipe;
    kiln_recipe_start(call, &recipe);
    kiln_recipe_map(call, &recipe,
                    clkiln_type_make(op->out_depth ? op->out_depth : call->depth,
                                     op->out_channels ? op->out_channels : call->channels));
}

static void run_entries_apart(kiln_call *call)
{
    size_t length = call->list_length, mark = kiln_run_mark(call->run);
    call->list_length = 1;
    if (call->inputs[0] && strcmp(call->op->shown.family, "histogram") != 0)
        kiln_check_plane(call->run, "the input", *call->inputs[0]);
    for (size_t entry = 0; entry < length && !call->run->error; entry++) {
        call->op->run(call);
        kiln_run_release(call->run, mark);
        for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++) {
            call->inputs[i] = i < call->input_count ? call->inputs[i] + 1 : NULL;
            call->outputs[i] = i < call->output_count ? call->outputs[i] + 1 : NULL;
        }
    }
}

clkiln_status clkiln_op_run(clkiln_queue *queue, const clkiln_op *op, const clkiln_op_desc *desc, clkiln_error **error)
{
    clkiln_op_desc ours;
    clkiln_status status = KILN_ENTER(error, op && desc, "a primitive and a descriptor");
    if (status == CLKILN_OK)
        status = KILN_DESC_READ(&ours, desc, error);
    if (status != CLKILN_OK)
        return status;
    kiln_run run;
    kiln_call call = {.run = &run,
                      .op = (const kiln_op *)op,
                      .input_count = ours.input_count,
                      .output_count = ours.output_count,
                      .list_length = ours.list_length ? ours.list_length : 1,
                      .mask = ours.mask};
    if (kiln_run_begin(&run, op->name, queue, ours.prepare) && read_matrices(&call, &ours) && read_values(&call, &ours))
        (call.op->runs_entries_apart ? run_entries_apart : call.op->run ? call.op->run : run_as_map)(&call);
    return kiln_run_end(&run, error);
}

clkiln_status kiln_op_call(_Atomic(const clkiln_op *) *row, const char *function, clkiln_queue *queue,
                           const clkiln_op_desc *desc, clkiln_error **error)
{
    if (!*row)
        *row = clkiln_op_find(function + strlen("clkiln_"), NULL);
    return clkiln_op_run(queue, *row, desc, error);
}

clkiln_status kiln_call_with_second_output(const clkiln_op *op, clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                           clkiln_mat **second, clkiln_error **error)
{
    if (!out || !second)
        return clkiln_op_run(queue, op, CLKILN_OP(KILN_FROM(a), KILN_TO_OUT), error);
    clkiln_mat *both[] = {*out, *second};
    clkiln_status status = clkiln_op_run(queue, op, CLKILN_OP(KILN_FROM(a), .outputs = both, .output_count = 2), error);
    *out = both[0];
    *second = both[1];
    return status;
}
