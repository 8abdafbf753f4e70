#include "graph/graph.h"

bool kiln_graph_init(kiln_graph *graph, const char *title, clkiln_queue *queue, const clkiln_preparation *prepare)
{
    kiln_call *call = &graph->call;
    memset(graph, 0, offsetof(kiln_graph, first_memory));
    graph->queue = queue;
    call->title = title;
    call->context = clkiln_queue_context(queue);
    call->arena = (kiln_arena){.next = (char *)graph->first_memory, .left = sizeof graph->first_memory};
    if (!queue)
        return KILN_REFUSE(call, "needs a queue, and was given NULL");
    if (prepare && KILN_DESC_READ(&graph->prepare, prepare, &call->error) != CLKILN_OK)
        return false;
    graph->plans = kiln_plan_cache_open(call);
    return !call->error;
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
