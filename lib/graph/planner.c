#include "graph/planner.h"

#include "graph/precompile.h"
#include "graph/run.h"
#include "graph/tune.h"

#include <stdlib.h>

static void complete(kiln_graph_plan *p)
{
    kiln_graph *graph = &p->graph;
    if (graph->call.error)
        return;
    if (graph->prepare.tune && !graph->prepare.precompile) {
        kiln_tune_graph(graph);
        return;
    }
    kiln_share_buffers(graph, p->buffers);
    if (graph->prepare.precompile)
        kiln_precompile_graph(graph);
    else if (!graph->call.error)
        kiln_graph_plan_bind(p);
}

/* A shortage or a miss in the cache would strike the separate steps too. */
static bool is_fault_of_fusion(const kiln_graph *graph)
{
    clkiln_status status = clkiln_error_status(graph->call.error);
    return graph->fusion != KILN_FUSE_NOTHING && (!graph->node || graph->node->members) && status != CLKILN_OK &&
           status != CLKILN_ERROR_MEMORY && status != CLKILN_ERROR_IO && status != CLKILN_ERROR_CACHE_MISS;
}

kiln_graph_plan *kiln_plan_steps(kiln_steps *steps, kiln_shared_buffers *buffers, clkiln_queue *queue,
                                 kiln_fusion fusion, const clkiln_preparation *prepare, clkiln_error **error)
{
    kiln_graph_plan *p = kiln_allocated(kiln_graph_plan_new(steps, buffers, queue, fusion, prepare), error);
    if (!p)
        return NULL;
    complete(p);
    if (!p->graph.call.error)
        return p;
    bool tries_again = is_fault_of_fusion(&p->graph);
    clkiln_error *failure = kiln_graph_take_error(&p->graph);
    kiln_graph_plan_free(p);
    if (!tries_again) {
        kiln_forward(error, failure);
        return NULL;
    }
    p = kiln_plan_steps(steps, buffers, queue, KILN_FUSE_NOTHING, prepare, error);
    if (p) {
        p->fallback_reason = strdup(clkiln_error_message(failure));
        kiln_log(&queue->context->logger, CLKILN_LOG_WARNING,
                 "a graph runs without fusion, because a fused launch did not build: %.*s",
                 (int)strcspn(clkiln_error_message(failure), "\n"), clkiln_error_message(failure));
    }
    clkiln_error_free(failure);
    return p;
}
