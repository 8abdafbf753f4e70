#include "precompile/calls.h"

#include "graph/opaque-steps.h"
#include "manifest/read.h"
#include "manifest/words.h"
#include "precompile/formula.h"
#include "precompile/primitive.h"

#include <clkiln/graph.h>
#include <stdlib.h>

#define ITEM_KEYS "name, shape, matrices"

static void read_parameters(kiln_replay *r, const kiln_location *at, json_t *parameters, const clkiln_op *op,
                            clkiln_value *values)
{
    const char *name;
    json_t *value;
    if (parameters && !json_is_object(parameters))
        kiln_refuse(at, "must be an object from names to values");
    json_object_foreach(parameters, name, value) {
        clkiln_error *trouble = NULL;
        size_t i = kiln_param_index(op, name, &trouble);
        if (kiln_relay(at, trouble)) {
            const clkiln_arg given = kiln_replay_numbers(r, KILN_AT_KEY(at, name), value, op->params[i]);
            values[i] = clkiln_value_of(given.flags, given.value.bytes, given.size);
        }
    }
    for (size_t i = 0; op->params[i]; i++)
        if (!op->params[i]->is_optional && !values[i].count)
            kiln_refuse(at, "needs \"%s\", such as \"%s\": %s", op->params[i]->name, op->params[i]->example,
                        op->params[i]->summary);
}

/* Each of the names under the key may be a list of `length` names. Gives all of the first's matrices, and so on. */
static clkiln_mat **read_matrices(kiln_replay *r, const kiln_location *at, json_t *step, const char *key, size_t min,
                                  size_t max, size_t length)
{
    json_t *names = json_object_get(step, key);
    size_t count = kiln_item_count(names);
    if (count < min || count > max)
        kiln_refuse(KILN_AT_KEY(at, key), "names %zu matrices, and must name %s%zu", count,
                    min == max    ? ""
                    : count < min ? "at least "
                                  : "at most ",
                    count < min ? min : max);
    clkiln_mat **mats = kiln_replay_allocate(r, count * length, sizeof(clkiln_mat *));
    for (size_t i = 0; mats && i < count; i++)
        kiln_replay_fill(r, KILN_AT_KEY(at, key), kiln_item_at(names, i), strcmp(key, "outputs") == 0,
                         mats + i * length, length);
    return mats;
}

static void replay_primitive(kiln_replay *r, const kiln_location *at, json_t *step)
{
    clkiln_error *trouble = NULL;
    const clkiln_op *op = clkiln_op_find(kiln_json_get(step, "call"), &trouble);
    if (!kiln_relay(KILN_AT_KEY(at, "call"), trouble))
        return;
    json_t *outputs = json_object_get(step, "outputs");
    size_t length = kiln_item_count(kiln_item_at(outputs, 0));
    clkiln_value values[CLKILN_MAX_OP_PARAMS] = {{0}};
    clkiln_op_desc desc = *CLKILN_OP(.input_count = kiln_item_count(json_object_get(step, "inputs")),
                                     .output_count = kiln_item_count(outputs), .values = values,
                                     .list_length = length ? length : 1, .prepare = r->prepare);
    while (op->params[desc.value_count])
        desc.value_count++;
    read_parameters(r, KILN_AT_KEY(at, "parameters"), json_object_get(step, "parameters"), op, values);
    desc.inputs = read_matrices(r, at, step, "inputs", op->least_inputs, op->most_inputs, desc.list_length);
    desc.outputs = read_matrices(r, at, step, "outputs", op->least_outputs, op->most_outputs, desc.list_length);
    desc.mask = kiln_replay_matrix(r, KILN_AT_KEY(at, "mask"), json_object_get(step, "mask"));
    if (r->queue)
        clkiln_op_run(r->queue, op, &desc, at->error);
    for (size_t i = 0; desc.outputs && i < desc.output_count; i++)
        kiln_replay_adopt(r, kiln_item_at(outputs, i), desc.outputs + i * desc.list_length);
}

static void replay_fill(kiln_replay *r, const kiln_location *at, json_t *step)
{
    const clkiln_arg values = kiln_replay_numbers(r, KILN_AT_KEY(at, "values"), json_object_get(step, "values"), NULL);
    clkiln_mat *mat = kiln_replay_matrix(r, KILN_AT_KEY(at, "matrix"), json_object_get(step, "matrix"));
    if (!values.size || !json_object_get(step, "matrix"))
        kiln_refuse(at, "needs a \"matrix\" and \"values\"");
    if (r->queue && values.flags == CLKILN_S64)
        clkiln_mat_fill_s64(r->queue, mat, values.value.bytes, values.size, at->error);
    else if (r->queue && values.flags == CLKILN_U64)
        clkiln_mat_fill_u64(r->queue, mat, values.value.bytes, values.size, at->error);
    else if (r->queue)
        clkiln_mat_fill(r->queue, mat, values.value.lanes, values.size, at->error);
}

static void replay_copy(kiln_replay *r, const kiln_location *at, json_t *step)
{
    clkiln_mat *from = kiln_replay_matrix(r, KILN_AT_KEY(at, "from"), json_object_get(step, "from"));
    clkiln_mat *to = kiln_replay_matrix(r, KILN_AT_KEY(at, "to"), json_object_get(step, "to"));
    if (!json_object_get(step, "from") || !json_object_get(step, "to"))
        kiln_refuse(at, "needs \"from\" and \"to\"");
    if (r->queue)
        clkiln_mat_copy(r->queue, from, to, at->error);
}

/* Its program is listed by itself. Here it matters only for the matrices that it keeps from being fused away. */
static void replay_launch(kiln_replay *r, const kiln_location *at, json_t *step)
{
    const char *const *keys = kiln_access_words;
    kiln_buffer args = {0};
    kiln_read_text(at, step, "kernel");
    for (unsigned access = 0; keys[access]; access++) {
        json_t *names = json_object_get(step, keys[access]);
        for (size_t i = 0; i < kiln_item_count(names); i++) {
            clkiln_arg arg =
                clkiln_arg_mat(kiln_replay_matrix(r, KILN_AT_KEY(at, keys[access]), kiln_item_at(names, i)), access);
            kiln_buffer_add(&args, &arg, sizeof arg);
        }
    }
    kiln_buffer_check(&args, at->error);
    if (r->queue && !*at->error)
        kiln_record_opaque_step(r->queue, KILN_ITEMS(&args, clkiln_arg), KILN_ITEM_COUNT(&args, clkiln_arg), at->error);
    kiln_buffer_free(&args);
}

/* A call that stands alone is also its item, and has an item's keys. */
static void replay_step(kiln_replay *r, const kiln_location *at, json_t *step, bool is_in_graph)
{
    static const struct {
        const char *name, *keys;
        void (*replay)(kiln_replay *r, const kiln_location *at, json_t *step);
    } only_in_graphs[] = {{"fill", "matrix, values", replay_fill},
                          {"copy", "from, to", replay_copy},
                          {"launch", "kernel, reads, writes, updates", replay_launch}};
    const char *name = kiln_json_get(step, "call"), *own_keys = kiln_formula_keys(name);
    void (*replay)(kiln_replay *, const kiln_location *, json_t *) = own_keys ? kiln_replay_formula : replay_primitive;
    for (size_t i = 0; is_in_graph && i < KILN_COUNT(only_in_graphs); i++)
        if (strcmp(name, only_in_graphs[i].name) == 0)
            own_keys = only_in_graphs[i].keys, replay = only_in_graphs[i].replay;
    if (!*name)
        kiln_refuse(at, "must be an object whose \"call\" names a primitive or a skeleton");
    char *keys = kiln_format("%scall, %s", is_in_graph ? "" : ITEM_KEYS ", ",
                             own_keys ? own_keys : "parameters, inputs, outputs, mask");
    if (kiln_allocated(keys, at->error) && kiln_check_keys(at, step, keys))
        replay(r, at, step);
    free(keys);
}

static void replay_graph(kiln_replay *r, const kiln_location *at, json_t *item, const clkiln_preparation *prepare)
{
    json_t *steps = json_object_get(item, "steps"), *kept = json_object_get(item, "keep");
    const kiln_location *at_steps = KILN_AT_KEY(at, "steps");
    if (kiln_check_keys(at, item, ITEM_KEYS ", steps, keep, fusion") && !json_is_array(steps))
        kiln_refuse(at, "needs a list of \"steps\"");
    if (json_array_size(steps) > CLKILN_MAX_GRAPH_NODES)
        kiln_refuse(at_steps, "has more than %d steps", CLKILN_MAX_GRAPH_NODES);
    clkiln_fusion fusion = (clkiln_fusion)kiln_read_word(at, item, "fusion", kiln_fusion_words);
    bool has_begun = r->queue && clkiln_graph_begin(r->queue, at->error) == CLKILN_OK;
    for (size_t i = 0; !*at->error && i < json_array_size(steps); i++)
        replay_step(r, KILN_AT_INDEX(at_steps, i), json_array_get(steps, i), true);
    size_t count = kiln_item_count(kept);
    clkiln_mat **keep = kiln_replay_allocate(r, count, sizeof(clkiln_mat *));
    kiln_replay_fill(r, KILN_AT_KEY(at, "keep"), kept, false, keep, count);
    if (has_begun)
        clkiln_graph_unref(clkiln_graph_end(
            r->queue, CLKILN_GRAPH(.keep = keep, .keep_count = count, .fusion = fusion, .prepare = prepare),
            at->error));
}

/* Without a context, it only checks. */
static void replay(const kiln_location *at, const kiln_manifest_calls *calls, clkiln_context *context,
                   const clkiln_preparation *prepare)
{
    kiln_replay r = {.context = context,
                     .queue = clkiln_context_queue(context),
                     .prepare = calls->is_graph ? NULL : prepare,
                     .needs_pixels = prepare && prepare->tune,
                     .rows = calls->rows,
                     .cols = calls->cols};
    kiln_replay_open(&r, KILN_AT_KEY(at, "matrices"), json_object_get(calls->item, "matrices"));
    if (calls->is_graph)
        replay_graph(&r, at, calls->item, prepare);
    else
        replay_step(&r, at, calls->item, false);
    kiln_replay_close(&r);
}

static bool has_launch(const json_t *item)
{
    const json_t *steps = json_object_get(item, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (strcmp(kiln_json_get(json_array_get(steps, i), "call"), "launch") == 0)
            return true;
    return false;
}

void kiln_prepare_calls(clkiln_context *context, const kiln_manifest_calls *calls, const clkiln_preparation *prepare,
                        clkiln_error **error)
{
    const kiln_location *top = &(kiln_location){.path = calls->path, .error = error};
    const kiln_location *list = KILN_AT_KEY(top, calls->is_graph ? "graphs" : "calls");
    if (prepare->precompile || !has_launch(calls->item))
        replay(KILN_AT_INDEX(list, calls->index), calls, context, prepare);
}

static void read_item(const kiln_location *at, json_t *item, clkiln_manifest *manifest)
{
    bool is_graph = strcmp(at->parent->key, "graphs") == 0;
    kiln_manifest_calls calls = {item, manifest->path, is_graph, at->index, KILN_DEFAULT_ROWS, KILN_DEFAULT_COLS};
    const char *name = kiln_read_text(at, item, "name");
    const char *title = name ? name : is_graph ? "a graph" : kiln_json_get(item, "call");
    replay(at, &calls, NULL, NULL);
    json_t *shapes = json_object_get(item, "shape");
    bool has_several = json_is_array(json_array_get(shapes, 0));
    for (size_t i = 0; !*at->error && i < (has_several ? json_array_size(shapes) : 1); i++)
        if (kiln_read_shape(KILN_AT_KEY(at, "shape"), has_several ? json_array_get(shapes, i) : shapes, &calls.rows,
                            &calls.cols))
            kiln_manifest_add(at, manifest, &(kiln_manifest_program){.title = title, .calls = calls}, 1);
}

void kiln_read_calls(const kiln_location *top, clkiln_manifest *manifest)
{
    kiln_read_list(top, manifest, "calls", NULL, read_item);
    kiln_read_list(top, manifest, "graphs", NULL, read_item);
}
