#include "graph/record.h"

#include "graph/passes.h"

#include <clkiln/graph.h>

static size_t count_nodes(const kiln_graph *graph)
{
    size_t count;
    const kiln_node *node;
    DL_COUNT(graph->nodes, node, count);
    return count ? count : 1;
}

static void refuse_waiting(kiln_graph *graph)
{
    for (const kiln_node *node = graph->nodes; node; node = node->next)
        for (const kiln_command *command = node->commands; command; command = command->next)
            if (command->kind == KILN_READ)
                kiln_call_raise(&graph->call, CLKILN_ERROR_INVALID,
                                ".to_host cannot be recorded in a graph, because it waits for the device; use "
                                ".to_device, and read that matrix after a run");
}

bool kiln_record_begin(kiln_step_builder *builder, kiln_graph *graph)
{
    kiln_graph_recorder *recorder = (kiln_graph_recorder *)graph->queue->recording.recorder;
    *builder = (kiln_step_builder){graph, recorder, &recorder->steps->memory, NULL};
    graph->step = recorder->base.step_count + 1;
    kiln_graph_translate(graph);
    kiln_graph_lower(graph);
    refuse_waiting(graph);
    if (recorder->steps->node_count + count_nodes(graph) > CLKILN_MAX_GRAPH_NODES)
        kiln_call_raise(&graph->call, CLKILN_ERROR_LIMIT,
                        "a graph holds at most %d nodes; end this graph, and record the rest as another",
                        CLKILN_MAX_GRAPH_NODES);
    return !graph->call.error;
}

kiln_graph_step *kiln_step_start(kiln_step_builder *builder, kiln_step_kind kind, kiln_step_replay *replay,
                                 size_t max_mats, size_t max_scalars)
{
    kiln_call *memory = builder->memory;
    kiln_graph_step step = {
        .kind = kind, .number = builder->graph->step, .title = builder->graph->call.title, .replay = replay};
    step.mats = kiln_call_allocate(memory, max_mats * sizeof(clkiln_mat *));
    step.is_made = kiln_call_allocate(memory, max_mats * sizeof *step.is_made);
    step.names = kiln_call_allocate(memory, max_scalars * sizeof *step.names);
    step.scalars = kiln_call_allocate(memory, max_scalars * sizeof *step.scalars);
    return builder->step = kiln_call_copy(memory, &step, sizeof step);
}

clkiln_mat **kiln_step_keep_mats(kiln_step_builder *builder, clkiln_mat *const *mats, size_t count, bool are_outputs)
{
    kiln_graph_step *step = builder->step;
    for (size_t i = 0; i < count; i++) {
        kiln_mat_check(mats[i], builder->recorder->context, builder->recorder->base.serial, &builder->memory->error);
        step->is_made[step->mat_count] = are_outputs && kiln_call_has_made(&builder->graph->call, &mats[i]);
        step->mats[step->mat_count++] = mats[i];
    }
    return step->mats + step->mat_count - count;
}

static void release_image(void *image)
{
    clkiln_image_unref(image);
}

static void release_sampler(void *sampler)
{
    clkiln_sampler_unref(sampler);
}

clkiln_arg kiln_step_keep_scalar(kiln_step_builder *builder, const char *name, clkiln_arg arg)
{
    kiln_graph_step *step = builder->step;
    if (arg.kind == CLKILN_ARG_IMAGE)
        kiln_call_hold(builder->memory, clkiln_image_ref(arg.value.image), release_image);
    else if (arg.kind == CLKILN_ARG_SAMPLER)
        kiln_call_hold(builder->memory, clkiln_sampler_ref(arg.value.sampler), release_sampler);
    else if (kiln_pointed_size(&arg))
        arg.value.bytes = kiln_call_copy(builder->memory, arg.value.bytes, kiln_pointed_size(&arg));
    step->names[step->scalar_count] = name;
    return step->scalars[step->scalar_count++] = arg;
}

static void extend_signature(kiln_steps *steps, const kiln_graph *graph, const kiln_graph_step *step)
{
    uint64_t hash = XXH3_64bits_withSeed(step->title, strlen(step->title), steps->signature);
    for (size_t i = 0; i < step->mat_count; i++) {
        const uint64_t words[] = {step->shared[i]->index, step->mats[i]->layout.type};
        hash = XXH3_64bits_withSeed(words, sizeof words, hash);
    }
    for (const kiln_node *node = graph->nodes; node; node = node->next) {
        if (!node->skeleton)
            continue;
        hash = XXH3_64bits_withSeed(&node->operands->params.window, sizeof(kiln_window), hash);
        hash = kiln_formula_hash(&node->operands->formula, hash).low64;
    }
    steps->signature = hash;
}

clkiln_status kiln_record_end(kiln_step_builder *builder, clkiln_error **error)
{
    kiln_graph *graph = builder->graph;
    kiln_steps *steps = builder->recorder->steps;
    if (builder->step && !builder->memory->error)
        kiln_steps_append(steps, builder->step);
    kiln_forward(&graph->call.error, builder->memory->error);
    builder->memory->error = NULL;
    if (builder->step && !graph->call.error) {
        builder->recorder->base.step_count++;
        steps->node_count += count_nodes(graph);
        extend_signature(steps, graph, builder->step);
    }
    kiln_call_release(&graph->call);
    return kiln_forward(error, kiln_graph_take_error(graph));
}
