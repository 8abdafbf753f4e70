#include "graph/graph.h"

#include "context/queue.h"

#include <stdlib.h>

void kiln_graph_open(kiln_graph *graph, const char *title, clkiln_queue *queue)
{
    kiln_call *call = &graph->call;
    memset(graph, 0, offsetof(kiln_graph, first_memory));
    graph->queue = queue;
    call->title = title;
    call->context = clkiln_queue_context(queue);
    call->arena = (kiln_arena){.next = (char *)graph->first_memory, .left = sizeof graph->first_memory};
}

static bool join_recording(kiln_graph *graph)
{
    const kiln_recorder *recorder = kiln_own_recorder(&graph->queue->recording);
    kiln_call *call = &graph->call;
    if (!recorder)
        return kiln_recorder_refuse(&graph->queue->recording, call->title, &call->error) == CLKILN_OK;
    call->recording = recorder->serial;
    graph->step = recorder->step_count + 1;
    return (!graph->prepare.precompile && !graph->prepare.tune) ||
           KILN_REFUSE(call, ".prepare cannot be recorded; give it to clkiln_graph_end, for the whole graph");
}

bool kiln_graph_init(kiln_graph *graph, const char *title, clkiln_queue *queue, const clkiln_preparation *prepare)
{
    kiln_call *call = &graph->call;
    kiln_graph_open(graph, title, queue);
    if (!queue)
        return KILN_REFUSE(call, "needs a queue, and was given NULL");
    if ((prepare && KILN_DESC_READ(&graph->prepare, prepare, &call->error) != CLKILN_OK) ||
        (kiln_is_recording(queue) && !join_recording(graph)))
        return false;
    graph->plans = kiln_plan_cache_open(call);
    return !call->error;
}

clkiln_error *kiln_graph_take_error(kiln_graph *graph)
{
    clkiln_error *error = graph->call.error, *named = NULL;
    graph->call.error = NULL;
    if (!error || !graph->step)
        return error;
    const char *title = graph->call.title, *reason = clkiln_error_message(error);
    size_t length = strlen(title);
    if (strncmp(reason, title, length) == 0 && strncmp(reason + length, ": ", 2) == 0)
        reason += length + 2;
    clkiln_error model = *error;
    model.message = kiln_format("step %zu (%s): %s", graph->step, title, reason);
    kiln_raise_copy(&named, &model);
    free(model.message);
    clkiln_error_free(error);
    return named;
}

static kiln_node *append(kiln_graph *graph, kiln_node node)
{
    node.step = graph->step;
    node.title = graph->call.title;
    kiln_node *kept = kiln_call_copy(&graph->call, &node, sizeof node);
    if (kept)
        DL_APPEND(graph->nodes, kept);
    return kept;
}

void kiln_graph_add_commands(kiln_graph *graph)
{
    if (graph->call.commands)
        append(graph, (kiln_node){.commands = kiln_take_commands(&graph->call)});
}

kiln_node *kiln_graph_add(kiln_graph *graph, const kiln_skeleton_desc *desc)
{
    kiln_operands *operands = kiln_call_allocate(&graph->call, sizeof *operands);
    if (operands)
        desc->skeleton->read(&graph->call, desc, operands);
    kiln_graph_add_commands(graph);
    return append(graph, (kiln_node){.skeleton = desc->skeleton, .operands = operands});
}
