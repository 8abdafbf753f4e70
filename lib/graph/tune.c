#include "graph/tune.h"

#include "graph/execute.h"
#include "graph/program.h"
#include "graph/variants.h"
#include "tune/builtin.h"

void kiln_mark_for_tuning(const kiln_graph *graph)
{
    for (kiln_node *node = graph->nodes; node; node = node->next)
        if (node->skeleton)
            node->operands->will_be_tuned = true;
}

static void sweep(kiln_graph *graph, const kiln_command *command)
{
    kiln_call *call = &graph->call;
    const kiln_dispatch *dispatch = command->dispatch;
    if (dispatch->is_untunable)
        return;
    const clkiln_rig_desc *harness =
        CLKILN_RIG(.source = kiln_dispatch_program(call, dispatch), .kernel = dispatch->kernel->name,
                   .space = kiln_variant_space(call, dispatch), .args = command->args, .arg_count = command->arg_count,
                   .over = dispatch->over);
    clkiln_queue_finish(graph->queue, &call->error);
    clkiln_search *search =
        kiln_builtin_sweep(call->context, harness, dispatch->work, graph->prepare.tune, &call->error);
    const clkiln_result *best = clkiln_search_ranking(search, NULL);
    if (best && best->verdict != CLKILN_VERDICT_OK)
        kiln_call_raise(call, best->verdict == CLKILN_VERDICT_BUILD_FAILED ? CLKILN_ERROR_BUILD : CLKILN_ERROR_INVALID,
                        "no variant works; of the first: %s", best->message);
    if (!call->error && graph->prepare.tuned)
        graph->prepare.tuned(graph->prepare.user, dispatch->kernel->name, harness->space, search);
    kiln_plan_cache_clear(graph->plans);
    clkiln_search_unref(search);
    clkiln_space_unref(harness->space);
    clkiln_program_source_unref(harness->source);
}

void kiln_tune_graph(kiln_graph *graph)
{
    kiln_execute(graph, sweep);
}
