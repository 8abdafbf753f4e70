#include "graph/graph-plan.h"

#include "graph/passes.h"

#include <stdlib.h>

/* Its one reference is never dropped. It has the buffer's handle too, which is valid for the length of this run. */
static void copy_storage(kiln_storage *to, const kiln_storage *from)
{
    *to = (kiln_storage){.refs = 1,
                         .context = from->context,
                         .id = from->id,
                         .size = from->size,
                         .serial = from->serial,
                         .root = from->root,
                         .root_offset = from->root_offset,
                         .address = from->address,
                         .misalignment = from->misalignment,
                         .is_deferred = from->is_deferred};
}

static void copy_mat(clkiln_mat *to, const clkiln_mat *from, kiln_storage *storage)
{
    *to = (clkiln_mat){
        .refs = 1, .context = from->context, .storage = storage, .layout = from->layout, .x = from->x, .y = from->y};
}

static void make_stand_ins(kiln_graph_plan *p)
{
    kiln_call *call = &p->graph.call;
    size_t count = kiln_graph_mat_count(p->steps);
    kiln_stand_in *by_storage = NULL;
    p->stand_ins = kiln_call_allocate(call, count * sizeof *p->stand_ins);
    p->mats = kiln_call_allocate(call, count * sizeof(clkiln_mat *));
    for (size_t i = 0; !call->error && i < count; i++) {
        const clkiln_mat *now = &kiln_graph_mat_at(p->steps, i)->now;
        kiln_stand_in *own = &p->stand_ins[i], *first = NULL;
        own->real = now->storage;
        HASH_FIND_PTR(by_storage, &own->real, first);
        own->next_sharing = first ? first->next_sharing : NULL;
        if (first) {
            first->next_sharing = own;
        } else if (own->real) {
            first = own;
            copy_storage(&own->storage, own->real);
            HASH_ADD_PTR(by_storage, real, own);
            if (!KILN_ADDED(own))
                kiln_raise_memory(&call->error);
        }
        p->mats[i] = &own->mat;
        copy_mat(&own->mat, now, first ? &first->storage : NULL);
        if (now->surroundings)
            copy_mat(own->mat.surroundings = &own->surroundings, now->surroundings, own->mat.storage);
    }
    HASH_CLEAR(hh, by_storage);
}

/* The index of the stand-in that holds this address, or one that is past the last. */
static size_t index_holding(const kiln_graph_plan *p, const void *address)
{
    return ((uintptr_t)address - (uintptr_t)p->stand_ins) / sizeof *p->stand_ins;
}

bool kiln_is_stand_in(const kiln_graph_plan *p, const kiln_storage *storage)
{
    return index_holding(p, storage) < kiln_graph_mat_count(p->steps);
}

/* Any of several will do: their spans meet, so every run of this plan has them the same distance apart. */
size_t kiln_graph_plan_find_mat(const kiln_graph_plan *p, const clkiln_mat *mat)
{
    if (index_holding(p, mat) < kiln_graph_mat_count(p->steps))
        return index_holding(p, mat);
    if (!kiln_is_stand_in(p, mat->storage))
        return SIZE_MAX;
    for (const kiln_stand_in *each = &p->stand_ins[index_holding(p, mat->storage)]; each; each = each->next_sharing) {
        const kiln_layout *all = each->mat.surroundings ? &each->surroundings.layout : &each->mat.layout;
        if (!mat->layout.span ||
            (mat->layout.offset >= all->offset && mat->layout.offset + mat->layout.span <= all->offset + all->span))
            return (size_t)(each - p->stand_ins);
    }
    return SIZE_MAX;
}

static void keep_span(void *spans, kiln_value_span span)
{
    kiln_buffer_add(spans, &span, sizeof span);
}

static void add_steps(kiln_graph_plan *p)
{
    kiln_graph *graph = &p->graph;
    kiln_node *all = NULL;
    p->planned = kiln_call_allocate(&graph->call, kiln_step_count(p->steps) * sizeof *p->planned);
    for (size_t i = 0; !graph->call.error && i < kiln_step_count(p->steps); i++) {
        const kiln_graph_step *step = kiln_step_at(p->steps, i);
        kiln_node *nodes = kiln_step_add(graph, step, p->mats);
        if (graph->call.error)
            return;
        p->planned[i] = (kiln_planned_step){.scalars_hash = step->scalars_hash_now,
                                            .first_span = KILN_ITEM_COUNT(&p->spans, kiln_value_span),
                                            .has_nodes = nodes};
        if (step->scalar_count)
            p->planned[i].structure = kiln_structure_of(nodes, keep_span, &p->spans);
        DL_CONCAT(all, nodes);
    }
    graph->nodes = all;
    kiln_buffer_check(&p->spans, &graph->call.error);
}

static void mark_live_steps(kiln_graph_plan *p, const kiln_node *nodes)
{
    for (const kiln_node *node = nodes; node; node = node->next) {
        if (node->step)
            p->planned[node->step - 1].is_live = true;
        mark_live_steps(p, node->members);
    }
}

kiln_graph_plan *kiln_graph_plan_new(kiln_steps *steps, kiln_shared_buffers *buffers, clkiln_queue *queue,
                                     kiln_fusion fusion, const clkiln_preparation *prepare)
{
    kiln_graph_plan *p = calloc(1, sizeof *p);
    if (!p)
        return NULL;
    kiln_graph *graph = &p->graph;
    kiln_graph_open(graph, "graph", queue);
    p->steps = steps;
    p->buffers = buffers;
    p->layout_key = steps->layout_key;
    graph->call.has_temporaries = true;
    if (prepare)
        graph->prepare = *prepare;
    make_stand_ins(p);
    add_steps(p);
    if (graph->call.error)
        return p;
    graph->fusion = fusion;
    graph->step = 0;
    graph->call.title = "graph";
    kiln_graph_lower(graph);
    if (!graph->call.error)
        mark_live_steps(p, graph->nodes);
    return p;
}

void kiln_graph_plan_free(kiln_graph_plan *p)
{
    if (!p)
        return;
    kiln_call_release(&p->graph.call);
    clkiln_error_free(p->graph.call.error);
    kiln_buffer_free(&p->spans);
    free(p->fallback_reason);
    free(p);
}

typedef struct update {
    kiln_graph_plan *plan;
    bool (*find_users)(kiln_graph_plan *plan, kiln_value_span span);
    size_t next_span;
    bool is_possible;
} update;

/* A value that no argument points to has gone into the code or into a table, so it must stay as it is. */
static void update_span(void *user, kiln_value_span fresh)
{
    update *u = user;
    kiln_value_span ours = KILN_ITEMS(&u->plan->spans, kiln_value_span)[u->next_span++];
    if (memcmp(ours.at, fresh.at, ours.size) == 0)
        return;
    if (u->find_users(u->plan, ours))
        memcpy(ours.at, fresh.at, ours.size);
    else
        u->is_possible = false;
}

/* Only the step's own code knows what its scalars come to, so it adds its nodes again, to a graph on the side. */
static bool take_scalars_of(update *u, const kiln_graph_step *step)
{
    kiln_graph_plan *p = u->plan;
    kiln_planned_step *planned = &p->planned[step->number - 1];
    kiln_graph side;
    kiln_graph_open(&side, step->title, p->graph.queue);
    const kiln_node *nodes = kiln_step_add(&side, step, p->mats);
    u->is_possible = !side.call.error && kiln_structure_of(nodes, NULL, NULL) == planned->structure;
    if (u->is_possible) {
        u->next_span = planned->first_span;
        if (planned->is_live)
            kiln_structure_of(nodes, update_span, u);
        planned->scalars_hash = u->is_possible ? step->scalars_hash_now : 0;
    }
    kiln_call_release(&side.call);
    p->graph.step = step->number;
    p->graph.call.title = step->title;
    p->graph.call.error = side.call.error;
    return u->is_possible;
}

bool kiln_graph_plan_take_scalars(kiln_graph_plan *p, bool (*find_users)(kiln_graph_plan *plan, kiln_value_span span))
{
    update u = {.plan = p, .find_users = find_users};
    for (size_t i = 0; i < kiln_step_count(p->steps); i++) {
        const kiln_graph_step *step = kiln_step_at(p->steps, i);
        if (step->scalars_hash_now != p->planned[i].scalars_hash && !take_scalars_of(&u, step))
            return false;
    }
    return true;
}
