/* A plan for a whole recorded graph: its steps fused and lowered for one layout of its matrices.
 *
 * It is planned on stand-ins, which have the matrices' layouts and overlaps but no reference to their memory. So a
 * plan serves every run whose matrices are laid out alike, and keeps none of them alive. */
#ifndef KILN_GRAPH_GRAPH_PLAN_H
#define KILN_GRAPH_GRAPH_PLAN_H

#include "graph/buffers.h"
#include "graph/step.h"
#include "graph/structure.h"

typedef struct kiln_stand_in {
    clkiln_mat mat, surroundings;
    kiln_storage storage; /* used only in the first of those that share one */
    const kiln_storage *real;
    struct kiln_stand_in *next_sharing;
    UT_hash_handle hh;
} kiln_stand_in;

typedef struct kiln_planned_step {
    uint64_t scalars_hash; /* of the scalars that its nodes have now */
    uint64_t structure;    /* a hash of all the rest of its nodes */
    size_t first_span;
    bool has_nodes, is_live; /* fusion drops a step whose results nobody reads */
} kiln_planned_step;

typedef struct kiln_graph_plan {
    kiln_graph graph; /* comes first */
    kiln_steps *steps;
    kiln_shared_buffers *buffers;
    uint64_t layout_key;
    kiln_stand_in *stand_ins; /* for each kiln_graph_mat */
    clkiln_mat **mats;        /* the matrices of those */
    kiln_planned_step *planned;
    kiln_buffer spans;
    char *fallback_reason; /* NULL, or the error that made it give up fusing */

    struct kiln_bound_plan *bound; /* see run.h; NULL if it is only for precompiling or tuning */
    struct kiln_graph_plan *prev, *next;
} kiln_graph_plan;

/* Adds and lowers the steps, with the matrices and scalars that they have now. It returns NULL only if memory runs out;
 * any other error is in the plan's graph. prepare may be NULL. */
kiln_graph_plan *kiln_graph_plan_new(kiln_steps *steps, kiln_shared_buffers *buffers, clkiln_queue *queue,
                                     kiln_fusion fusion, const clkiln_preparation *prepare);
void kiln_graph_plan_free(kiln_graph_plan *plan);

/* The index of the kiln_graph_mat that an argument is a view of, or lies in the surroundings of; else SIZE_MAX. */
size_t kiln_graph_plan_find_mat(const kiln_graph_plan *plan, const clkiln_mat *mat);
bool kiln_is_stand_in(const kiln_graph_plan *plan, const kiln_storage *storage);

/* Gives the nodes the scalars that the steps have now, and calls `find_users` for each span that changes. Returns false
 * if the nodes cannot take them, or if that function finds no argument there. An error is left in the graph. */
bool kiln_graph_plan_take_scalars(kiln_graph_plan *plan,
                                  bool (*find_users)(kiln_graph_plan *plan, kiln_value_span span));

#endif
