/* The nodes are taken in order. Each joins a launch that comes before it, or starts one. */
#include "graph/fuse.h"

#include "graph/compose.h"
#include "graph/cost.h"
#include "graph/scopes.h"

#include <stdlib.h>

enum {
    /* How many launches a node can move back over, which keeps the pass linear. */
    MAX_OPEN = 6
};

typedef struct launch {
    const kiln_flow *flow; /* its first */
    const char *obstacle;  /* why nothing can join it; it then has no group */
    double cost;
    kiln_group *group;
} launch;

typedef struct fuser {
    kiln_graph *graph;
    launch open[MAX_OPEN + 1]; /* the oldest first. Those past the count have spare groups */
    size_t open_count;
    kiln_group *trial;
    kiln_group groups[MAX_OPEN + 2];
} fuser;

static bool has_several_sources(const kiln_node *node)
{
    return node->skeleton == &kiln_stencil && kiln_count_terms(&node->operands->formula, KILN_SOURCE) > 1;
}

static void close_oldest(fuser *f)
{
    kiln_call *call = &f->graph->call;
    const launch oldest = f->open[0];
    kiln_node *node = oldest.flow->node;
    if (has_several_sources(node) || (!oldest.obstacle && oldest.group->fused.stage_count > 1)) {
        call->title = node->title;
        node = kiln_compose(call, oldest.group);
        for (int s = 0; node && oldest.group->fused.stage_count > 1 && s < oldest.group->fused.stage_count; s++)
            DL_APPEND(node->members, oldest.group->flows[s]->node);
    }
    if (node)
        DL_APPEND(f->graph->nodes, node);
    memmove(f->open, f->open + 1, MAX_OPEN * sizeof *f->open);
    f->open[MAX_OPEN] = oldest;
    f->open_count--;
}

static bool conflicts(const launch *earlier, const kiln_flow *flow)
{
    if (earlier->obstacle)
        return kiln_flows_conflict(earlier->flow, flow);
    for (int s = 0; s < earlier->group->fused.stage_count; s++)
        if (kiln_flows_conflict(earlier->group->flows[s], flow))
            return true;
    return false;
}

/* Returns NULL if the node has joined, and otherwise why it has not. */
static const char *join(fuser *f, launch *earlier, const launch *alone)
{
    const kiln_call *call = &f->graph->call;
    if (earlier->obstacle)
        return "the step before it runs alone";
    memcpy(f->trial, earlier->group,
           offsetof(kiln_group, fused.stages) + (size_t)earlier->group->fused.stage_count * sizeof(kiln_stage));
    const char *obstacle = kiln_group_add(call, f->trial, alone->flow, alone->group->fused.scopes[0]);
    if (obstacle)
        return obstacle;
    const double cost = kiln_estimate(call, f->trial);
    if (f->graph->fusion == KILN_FUSE_POINTWISE && f->trial->fused.is_tiled)
        return "tuning found tiles to be slower";
    if (f->graph->fusion != KILN_FUSE_ALL && cost > earlier->cost + alone->cost)
        return "the work that it would repeat or slow down costs more than a launch and the memory saved";
    kiln_group *former = earlier->group;
    earlier->group = f->trial, earlier->cost = cost;
    f->trial = former;
    return NULL;
}

/* It tries the last launch that it depends on, and then those that come after that one. */
static bool join_any(fuser *f, const launch *alone)
{
    size_t first = f->open_count;
    while (first > 0 && !conflicts(&f->open[--first], alone->flow))
        continue;
    for (size_t i = first; i < f->open_count; i++) {
        const char *obstacle = join(f, &f->open[i], alone);
        if (!obstacle)
            return true;
        alone->flow->node->why_apart = i == first ? obstacle : alone->flow->node->why_apart;
    }
    return false;
}

static void take(fuser *f, const kiln_flow *flow)
{
    kiln_call *call = &f->graph->call;
    kiln_node *node = flow->node;
    launch *own = &f->open[f->open_count];
    const bool may_fuse = f->graph->fusion != KILN_FUSE_NOTHING;
    call->title = node->title;
    own->flow = flow;
    own->obstacle = "it has kernels of its own";
    if (node->skeleton && (may_fuse || has_several_sources(node))) {
        const kiln_scope *scope = kiln_find_scope(f->graph, &node->operands->formula);
        if (!scope)
            return;
        own->obstacle = kiln_fusion_obstacle(flow, scope);
        if (!own->obstacle || has_several_sources(node))
            kiln_group_start(call, own->group, flow, scope);
    }
    node->why_apart = may_fuse ? own->obstacle : NULL;
    if (may_fuse && !own->obstacle) {
        own->cost = kiln_estimate(call, own->group);
        if (join_any(f, own)) {
            node->why_apart = NULL;
            return;
        }
    }
    if (++f->open_count > MAX_OPEN)
        close_oldest(f);
}

/* Tiles take one set of matrices at a time. */
static void split_list(kiln_graph *graph, kiln_node *node)
{
    kiln_operands *o = node->operands;
    while (o->list_length > 1) {
        kiln_node *entry = kiln_call_copy(&graph->call, node, sizeof *node);
        kiln_operands *own = kiln_call_copy(&graph->call, o, sizeof *o);
        if (!entry || !own)
            return;
        o->list_length--;
        own->list_length = 1;
        for (kiln_term *term = own->formula.terms; term < own->formula.terms + own->formula.term_count; term++)
            term->mats += kiln_is_listed(term) ? o->list_length : 0;
        entry->operands = own;
        DL_APPEND_ELEM(graph->nodes, node, entry);
    }
}

void kiln_fuse(kiln_graph *graph)
{
    bool is_needed = graph->fusion != KILN_FUSE_NOTHING;
    for (kiln_node *node = graph->nodes; node && !graph->call.error; node = node->next)
        if (has_several_sources(node))
            is_needed = true, split_list(graph, node);
    size_t count = 0;
    const kiln_flow *flows = is_needed && graph->nodes ? kiln_trace_flows(graph, &count) : NULL;
    fuser *f = flows ? malloc(sizeof *f) : NULL;
    if (!f) {
        if (flows)
            kiln_raise_memory(&graph->call.error);
        return;
    }
    f->graph = graph, f->open_count = 0, f->trial = &f->groups[MAX_OPEN + 1];
    for (size_t i = 0; i <= MAX_OPEN; i++)
        f->open[i].group = &f->groups[i];
    graph->nodes = NULL;
    for (size_t i = 0; i < count && !graph->call.error; i++)
        take(f, &flows[i]);
    while (f->open_count && !graph->call.error)
        close_oldest(f);
    free(f);
}
