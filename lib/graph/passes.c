/* The passes over a graph, in their order. */
#include "graph/passes.h"

#include "graph/execute.h"
#include "graph/fuse.h"
#include "graph/precompile.h"
#include "graph/translate.h"
#include "graph/tune.h"

static void lower(kiln_graph *graph)
{
    for (kiln_node *node = graph->nodes; node && !graph->call.error; node = node->next) {
        if (node->skeleton) {
            kiln_graph_visit(graph, node);
            node->skeleton->lower(&graph->call, node->operands);
            node->commands = kiln_take_commands(&graph->call);
        }
    }
}

void kiln_graph_translate(kiln_graph *graph)
{
    kiln_graph_add_commands(graph);
    kiln_translate_formulas(graph);
}

void kiln_graph_lower(kiln_graph *graph)
{
    if (graph->prepare.tune)
        kiln_mark_for_tuning(graph);
    kiln_fuse(graph);
    lower(graph);
}

clkiln_status kiln_graph_finish(kiln_graph *graph, clkiln_error **error)
{
    kiln_graph_translate(graph);
    kiln_graph_lower(graph);
    if (graph->prepare.precompile)
        kiln_precompile_graph(graph);
    else if (graph->prepare.tune)
        kiln_tune_graph(graph);
    else
        kiln_execute(graph, NULL);

    kiln_call_release(&graph->call);
    return kiln_forward(error, graph->call.error);
}
