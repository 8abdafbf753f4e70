#include "graph/transcript.h"

#include "graph/item-writer.h"
#include "manifest/words.h"
#include "program/record.h"
#include "skeleton/operands.h"

/* A plain call has a primitive or a formula, and a graph has steps. */
typedef struct transcript {
    clkiln_context *context;
    uint64_t programs_before;
    const kiln_graph *graph;
    const char *title;
    const clkiln_op *op;
    const clkiln_op_desc *primitive;
    const kiln_skeleton_desc *formula;
    const kiln_steps *steps;
    kiln_fusion fusion;
} transcript;

/* A run may have changed a step's numbers. step is NULL for a plain call. */
static clkiln_arg value_now(const kiln_graph_step *step, const char *name, clkiln_arg given)
{
    for (size_t i = 0; step && i < step->scalar_count; i++)
        if (strcmp(step->names[i], name) == 0)
            return step->scalars_now[i];
    return given;
}

static void write_parameter(kiln_item_writer *w, json_t *parameters, const clkiln_op_param *param, clkiln_arg value)
{
    double first =
        value.size && value.value.lanes ? kiln_load_depth(kiln_carrier_depth(value.flags), value.value.lanes) : 0;
    if (!value.value.lanes || !value.size || (param->is_optional && value.size == 1 && first == param->preset))
        return;
    if (param->kind == CLKILN_PARAM_CHOICE)
        kiln_write_text(w, parameters, param->name, param->choices[(size_t)first]);
    else if (param->kind == CLKILN_PARAM_DEPTH)
        kiln_write_type(w, parameters, param->name, (uint32_t)first);
    else
        kiln_write_numbers(w, parameters, param->name, value,
                           param->kind == CLKILN_PARAM_WHOLE || param->kind == CLKILN_PARAM_LIST);
}

/* Takes over a list or an object, and leaves it out if it is empty. */
static void write_unless_empty(kiln_item_writer *w, json_t *entry, const char *key, json_t *items)
{
    if (!items || json_array_size(items) || json_object_size(items))
        kiln_write_key(w, entry, key, items);
    else
        json_decref(items);
}

static void write_lists(kiln_item_writer *w, json_t *entry, const char *key, clkiln_mat *const *mats, size_t count,
                        size_t length)
{
    if (length <= 1) {
        kiln_write_matrices(w, entry, key, mats, count);
        return;
    }
    json_t *lists = json_array();
    for (size_t i = 0; i < count; i++)
        kiln_write_item(w, lists, kiln_name_matrices(w, mats + i * length, length));
    write_unless_empty(w, entry, key, lists);
}

static void write_primitive(kiln_item_writer *w, json_t *entry, const clkiln_op *op, const clkiln_op_desc *desc,
                            const kiln_graph_step *step)
{
    json_t *parameters = json_object();
    for (size_t i = 0; op->params[i]; i++)
        write_parameter(w, parameters, op->params[i], value_now(step, op->params[i]->name, kiln_given_value(desc, i)));
    write_unless_empty(w, entry, "parameters", parameters);
    write_lists(w, entry, "inputs", desc->inputs, desc->input_count, desc->list_length);
    kiln_write_matrices(w, entry, "mask", &desc->mask, 1);
    write_lists(w, entry, "outputs", desc->outputs, desc->output_count, desc->list_length);
}

static json_t *describe_operand(kiln_item_writer *w, const clkiln_operand *operand, size_t list_length,
                                const kiln_graph_step *step)
{
    json_t *entry = json_object();
    kiln_write_text(w, entry, "name", operand->name);
    kiln_write_word(w, entry, "role", kiln_role_words, operand->role);
    kiln_write_type(w, entry, "type", operand->type % CLKILN_VALUES_ARE(1));
    bool is_table = operand->role == CLKILN_ROLE_TABLE;
    if (operand->role == CLKILN_ROLE_SCALAR || operand->role == CLKILN_ROLE_TAPS || (is_table && !operand->mats)) {
        const clkiln_arg given = kiln_vector_of(kiln_integers_in(operand), operand->values, operand->value_count);
        kiln_write_numbers(w, entry, "values", value_now(step, operand->name, given), false);
    } else if (operand->role != CLKILN_ROLE_PARTIAL) {
        kiln_write_matrices(w, entry, "matrix", operand->mats, is_table ? 1 : list_length);
    }
    return entry;
}

static void write_totals(kiln_item_writer *w, json_t *entry, const kiln_skeleton_desc *desc)
{
    json_t *totals = json_array(), *results = json_array();
    for (const clkiln_total *given = desc->totals; given < desc->totals + desc->total_count; given++) {
        json_t *total = json_object();
        kiln_write_text(w, total, "name", given->name);
        kiln_write_word(w, total, "combiner", kiln_combiner_words, given->combiner);
        kiln_write_type(w, total, "depth", given->depth);
        kiln_write_text(w, total, "combine", given->combiner == CLKILN_CUSTOM ? given->combine : NULL);
        kiln_write_text(w, total, "identity", given->combiner == CLKILN_CUSTOM ? given->identity : NULL);
        kiln_write_item(w, totals, total);
    }
    for (size_t i = 0; desc->results && i < desc->result_count; i++)
        kiln_write_item(w, results, kiln_exact_text(w, "results", desc->results[i]));
    write_unless_empty(w, entry, "totals", totals);
    write_unless_empty(w, entry, "results", results);
    kiln_write_matrices(w, entry, "to_device", desc->to_device, desc->list_length ? desc->list_length : 1);
    kiln_write_type(w, entry, "result_depth", desc->params.result_depth);
    kiln_write_flag(w, entry, "to_host", desc->params.to_host != NULL);
}

static void write_formula(kiln_item_writer *w, json_t *entry, const kiln_skeleton_desc *desc,
                          const kiln_graph_step *step)
{
    const kiln_skeleton_params *params = &desc->params;
    kiln_write_text(w, entry, desc->skeleton == &kiln_scan ? "summand" : "across", desc->first);
    kiln_write_text(w, entry, "code", desc->code);
    kiln_write_text(w, entry, "header", desc->header);
    kiln_write_text(w, entry, "options", desc->options && *desc->options ? desc->options : NULL);
    kiln_write_flag(w, entry, "per_pixel", desc->per_pixel);
    json_t *operands = json_array();
    for (size_t i = 0; i < desc->operand_count; i++)
        kiln_write_item(w, operands,
                        describe_operand(w, &desc->operands[i], desc->list_length ? desc->list_length : 1, step));
    kiln_write_key(w, entry, "operands", operands);
    kiln_write_matrices(w, entry, "mask", &desc->mask, 1);
    if (desc->skeleton == &kiln_reduce)
        write_totals(w, entry, desc);
    if (desc->skeleton == &kiln_stencil) {
        kiln_write_size(w, entry, "width", params->window.left + 1 + params->window.right);
        kiln_write_size(w, entry, "height", params->window.above + 1 + params->window.below);
    }
    kiln_write_size(w, entry, "rows", desc->size ? desc->size->rows : 0);
    kiln_write_size(w, entry, "cols", desc->size ? desc->size->cols : 0);
    kiln_write_word(w, entry, "border", kiln_border_words, params->border);
    kiln_write_numbers(
        w, entry, "fill",
        kiln_vector_of(params->fill_depth, params->fill, params->border == CLKILN_BORDER_CONSTANT ? 4 : 0), false);
    kiln_write_word(w, entry, "interpolation", kiln_interpolation_words, params->interpolation);
    kiln_write_word(w, entry, "direction", kiln_direction_words, params->direction);
}

static void write_launch(kiln_item_writer *w, json_t *entry, const kiln_graph_step *step)
{
    const clkiln_launch_desc *desc = &step->launch.desc;
    kiln_write_text(w, entry, "kernel", step->title);
    for (unsigned access = 0; kiln_access_words[access]; access++) {
        json_t *names = json_array();
        for (size_t i = 0; i < desc->arg_count; i++)
            if (desc->args[i].kind == CLKILN_ARG_MAT &&
                (desc->args[i].flags & (CLKILN_READ_ONLY | CLKILN_WRITE_ONLY)) == access)
                kiln_write_item(w, names, kiln_name_matrices(w, &desc->args[i].value.mat, 1));
        write_unless_empty(w, entry, kiln_access_words[access], names);
    }
}

static json_t *describe_step(kiln_item_writer *w, const kiln_graph_step *step)
{
    json_t *entry = json_object();
    kiln_write_text(w, entry, "call", step->kind == KILN_STEP_LAUNCH ? "launch" : step->title);
    switch (step->kind) {
    case KILN_STEP_PRIMITIVE:
        write_primitive(w, entry, step->primitive.op, &step->primitive.desc, step);
        break;
    case KILN_STEP_FORMULA:
        write_formula(w, entry, &step->formula, step);
        break;
    case KILN_STEP_LAUNCH:
        write_launch(w, entry, step);
        break;
    case KILN_STEP_FILL:
        kiln_write_matrices(w, entry, "matrix", step->mats, 1);
        kiln_write_numbers(w, entry, "values", *step->scalars_now, false);
        break;
    case KILN_STEP_COPY:
        kiln_write_matrices(w, entry, "from", &step->mats[0], 1);
        kiln_write_matrices(w, entry, "to", &step->mats[1], 1);
        break;
    }
    for (size_t i = 0; i < step->mat_count; i++)
        if (step->is_made[i] && !step->shared[i]->is_swapped)
            kiln_note_made(w, &step->shared[i]->now);
    return entry;
}

static json_t *describe(const transcript *t, bool is_outline, clkiln_error **error)
{
    kiln_item_writer w = {.is_outline = is_outline, .steps = t->steps};
    json_t *item = json_object();
    kiln_write_text(&w, item, "call", t->steps ? NULL : t->title);
    kiln_write_key(&w, item, "matrices", json_object());
    if (t->steps) {
        json_t *steps = json_array();
        for (size_t i = 0; i < kiln_step_count(t->steps); i++)
            kiln_write_item(&w, steps, describe_step(&w, kiln_step_at(t->steps, i)));
        kiln_write_key(&w, item, "steps", steps);
        kiln_write_word(&w, item, "fusion", kiln_fusion_words, t->fusion == KILN_FUSE_BY_COST ? 0 : t->fusion + 1);
    } else if (t->op) {
        write_primitive(&w, item, t->op, t->primitive, NULL);
    } else {
        write_formula(&w, item, t->formula, NULL);
    }
    kiln_declare_matrices(&w, item);
    kiln_forward(error, w.error);
    return item;
}

static void clear_nothing(kiln_cached *cached)
{
    (void)cached;
}

/* The plan cache remembers the outlines that have been recorded. Forgetting one only costs time. */
static bool is_new_outline(const transcript *t)
{
    kiln_call call = {.title = t->title, .context = t->context};
    kiln_buffer text = {0};
    json_t *outline = describe(t, true, NULL);
    kiln_json_dump(&text, outline, JSON_COMPACT);
    const XXH128_hash_t key = XXH3_128bits(text.data, text.size);
    kiln_plan_cache *plans = text.failed ? NULL : kiln_plan_cache_open(&call);
    kiln_cached *known = plans ? kiln_plan_cache_find(plans, key) : NULL;
    kiln_cached *added = plans && !known ? kiln_cached_new(&call, key, sizeof *added, clear_nothing) : NULL;
    if (added)
        kiln_plan_cache_add(plans, added);
    bool is_new = !known;
    kiln_cached_unref(known ? known : added);
    clkiln_error_free(call.error);
    kiln_buffer_free(&text);
    json_decref(outline);
    return is_new;
}

uint64_t kiln_programs_obtained(const clkiln_context *context)
{
    return clkiln_context_count(context, CLKILN_COUNT_COMPILES) + clkiln_context_count(context, CLKILN_COUNT_DISK_HITS);
}

static void transcribe(const transcript *t)
{
    if (!is_new_outline(t) && kiln_programs_obtained(t->context) == t->programs_before)
        return;
    clkiln_error *trouble = NULL;
    json_t *item = describe(t, false, &trouble);
    kiln_record_calls(t->context, t->steps ? "graphs" : "calls", item, t->title, trouble);
    json_decref(item);
}

static void transcribe_finished(void *object)
{
    const transcript *t = object;
    if (!t->graph->call.error)
        transcribe(t);
}

/* The call releases what it holds from the newest to the oldest, so all that the descriptor points to is still there.
 */
static void transcribe_later(kiln_graph *graph, transcript t)
{
    if (graph->call.recording || graph->prepare.precompile)
        return;
    t.context = graph->call.context;
    t.programs_before = kiln_programs_obtained(t.context);
    t.graph = graph;
    t.title = graph->call.title;
    kiln_call_hold(&graph->call, kiln_call_copy(&graph->call, &t, sizeof t), transcribe_finished);
}

void kiln_transcribe_primitive(kiln_graph *graph, const clkiln_op *op, const clkiln_op_desc *desc)
{
    transcribe_later(graph, (transcript){.op = op, .primitive = desc});
}

void kiln_transcribe_formula(kiln_graph *graph, const kiln_skeleton_desc *desc)
{
    transcribe_later(graph, (transcript){.formula = desc});
}

void kiln_transcribe_graph(const kiln_steps *steps, kiln_fusion fusion, uint64_t programs_before)
{
    transcribe(
        &(transcript){steps->memory.context, programs_before, .title = "a graph", .steps = steps, .fusion = fusion});
}
