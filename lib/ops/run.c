/* A call on a primitive: check the arguments, make the outputs, add the nodes, and hand the graph to its passes. */
#include "ops/run.h"

#include "base/api.h"
#include "graph/passes.h"
#include "graph/record.h"
#include "graph/transcript.h"
#include "ops/arguments.h"
#include "ops/builder.h"

#include <stdlib.h>

static void make_outputs(const kiln_operation *op)
{
    static const char *const names[] = {"out", "the second output", "the third output", "the fourth output"};
    const kiln_primitive *row = op->primitive;
    clkiln_mat *first = op->input_count ? *op->inputs[0] : *op->outputs[0];
    clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS];
    if (row->is_2d && !kiln_check_plane(op->call, "the input", first))
        return;
    shapes[0] = kiln_shape_of(first);
    if (row->out_depth || row->out_channels)
        shapes[0].type = clkiln_type_make(row->out_depth ? row->out_depth : op->depth,
                                          row->out_channels ? row->out_channels : op->channels);
    for (size_t i = 1; i < op->output_count; i++)
        shapes[i] = shapes[0];
    if (row->infer)
        row->infer(op, shapes);
    for (size_t i = 0; i < op->output_count; i++) {
        for (clkiln_mat **slot = op->outputs[i]; slot < op->outputs[i] + op->list_length; slot++) {
            bool needs_zeros = !*slot && op->mask && !row->info.results;
            if (kiln_make_output(op->call, row->info.results ? "the result" : names[i], slot, &shapes[i]) &&
                needs_zeros)
                kiln_add_zero(op->call, *slot);
        }
    }
}

static void add_map(const kiln_operation *op)
{
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_finish(&builder);
}

/* Takes a step for the whole list, or for each of its entries if the row says so. */
static void take_step(const kiln_operation *op, void (*step)(const kiln_operation *op))
{
    if (!op->primitive->splits_lists || op->list_length == 1) {
        step(op);
        return;
    }
    kiln_operation entry = *op;
    entry.list_length = 1;
    for (size_t index = 0; index < op->list_length && !op->call->error; index++) {
        for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++) {
            entry.inputs[i] = i < op->input_count ? op->inputs[i] + index : NULL;
            entry.outputs[i] = i < op->output_count ? op->outputs[i] + index : NULL;
        }
        step(&entry);
    }
}

static void add_primitive(kiln_graph *graph, const clkiln_op *info, const clkiln_op_desc *desc)
{
    const kiln_primitive *row = (const kiln_primitive *)info;
    kiln_operation op = {.graph = graph, .call = &graph->call, .primitive = row};
    if (kiln_read_arguments(&op, desc))
        take_step(&op, make_outputs);
    if (!graph->call.error)
        take_step(&op, row->add_nodes ? row->add_nodes : add_map);
}

static void replay(kiln_graph *graph, const kiln_graph_step *step, clkiln_mat **mats)
{
    clkiln_op_desc desc = step->primitive.desc;
    clkiln_value values[CLKILN_MAX_OP_PARAMS];
    for (size_t i = 0; i < step->scalar_count; i++) {
        const clkiln_arg *now = &step->scalars_now[i];
        values[i] = clkiln_value_of(now->flags, now->value.bytes, now->size);
    }
    desc.values = values;
    desc.inputs = mats + (desc.inputs - step->mats);
    desc.outputs = mats + (desc.outputs - step->mats);
    desc.mask = desc.mask ? mats[step->mat_count - 1] : NULL;
    add_primitive(graph, step->primitive.op, &desc);
}

static void copy_call(kiln_step_builder *builder, const clkiln_op *op, const clkiln_op_desc *desc)
{
    size_t length = desc->list_length ? desc->list_length : 1, count = 0;
    while (op->params[count])
        count++;
    kiln_graph_step *step = kiln_step_start(builder, KILN_STEP_PRIMITIVE, replay,
                                            (desc->input_count + desc->output_count) * length + 1, count);
    clkiln_value *values = kiln_call_allocate(builder->memory, count * sizeof *values);
    if (!step || !values)
        return;
    for (size_t i = 0; i < count; i++) {
        const clkiln_arg kept = kiln_step_keep_scalar(builder, op->params[i]->name, kiln_given_value(desc, i));
        values[i] = clkiln_value_of(kept.flags, kept.value.bytes, kept.size);
    }
    step->primitive.op = op;
    step->primitive.desc = *desc;
    step->primitive.desc.prepare = NULL;
    step->primitive.desc.values = values;
    step->primitive.desc.value_count = count;
    step->primitive.desc.inputs = kiln_step_keep_mats(builder, desc->inputs, desc->input_count * length, false);
    step->primitive.desc.outputs = kiln_step_keep_mats(builder, desc->outputs, desc->output_count * length, true);
    kiln_step_keep_mats(builder, &desc->mask, desc->mask != NULL, false);
}

static clkiln_status run(clkiln_queue *queue, const clkiln_op *op, const clkiln_op_desc *desc, clkiln_error **error)
{
    kiln_graph graph;
    if (kiln_graph_init(&graph, op->name, queue, desc->prepare))
        add_primitive(&graph, op, desc);
    if (!graph.call.error && graph.call.context->record_path)
        kiln_transcribe_primitive(&graph, op, desc);
    if (!graph.call.recording)
        return kiln_graph_finish(&graph, error);
    kiln_step_builder builder;
    if (kiln_record_begin(&builder, &graph))
        copy_call(&builder, op, desc);
    return kiln_record_end(&builder, error);
}

clkiln_status clkiln_op_run_sized(clkiln_queue *queue, const clkiln_op *op, const clkiln_op_desc *desc,
                                  size_t value_size, clkiln_error **error)
{
    clkiln_op_desc ours;
    void *copy = NULL;
    clkiln_status status = KILN_ENTER(error, op && desc, "a primitive and a descriptor");
    if (status == CLKILN_OK)
        status = KILN_DESC_READ(&ours, desc, error);
    if (status == CLKILN_OK)
        status = KILN_ARRAY_READ(&ours.values, ours.value_count, value_size, &copy, error);
    if (status == CLKILN_OK)
        status = run(queue, op, &ours, error);
    free(copy);
    return status;
}

clkiln_status kiln_op_call(_Atomic(const clkiln_op *) *row, const char *name, clkiln_queue *queue,
                           const clkiln_op_desc *desc, clkiln_error **error)
{
    clkiln_status status = kiln_stuck(error);
    if (!*row)
        *row = clkiln_op_find(name, NULL);
    if (status == CLKILN_OK && !*row)
        status = KILN_FAIL(error, CLKILN_ERROR_NOT_FOUND, "%s has no row; run make generate", name);
    return status == CLKILN_OK ? run(queue, *row, desc, error) : status;
}
