/* A graph: the nodes that a call comes down to, in the order in which they run. */
#ifndef KILN_GRAPH_GRAPH_H
#define KILN_GRAPH_GRAPH_H

#include "graph/plan-cache.h"
#include "skeleton/skeleton.h"

/* A skeleton with its formula and operands; or, without a skeleton, commands that are opaque to the passes. */
typedef struct kiln_node {
    struct kiln_node *prev, *next;
    const kiln_skeleton *skeleton;
    kiln_operands *operands;
    const char *users_code, *users_first; /* as the user wrote them; NULL in a primitive, whose code is OpenCL C */
    kiln_command *commands;               /* a skeleton's are there once it has been lowered */
    size_t step;                          /* of the recorded call that added it, from 1; 0 in a plain call */
    const char *title;                    /* of that call, to start the messages of errors */
    struct kiln_node *members;            /* the nodes that a fused node replaces, in order; else NULL */
    const char *why_apart;                /* a clause that says why it was not fused with what came before, or NULL */
} kiln_node;

typedef enum kiln_fusion {
    KILN_FUSE_NOTHING,
    KILN_FUSE_BY_COST,
    KILN_FUSE_POINTWISE, /* nothing goes through tiles */
    KILN_FUSE_ALL,       /* whatever is legal */
} kiln_fusion;

/* It must not be moved. */
typedef struct kiln_graph {
    kiln_call call;
    kiln_node *nodes;
    clkiln_queue *queue;
    kiln_plan_cache *plans;
    clkiln_preparation prepare;
    kiln_fusion fusion;
    size_t step;                   /* that is being added, or that the visited node is of */
    const kiln_node *node;         /* see kiln_graph_visit */
    max_align_t first_memory[256]; /* of the call's arena, so that a short call needs no malloc */
} kiln_graph;

/* Whether it succeeds or not, end the graph with kiln_graph_finish of graph/passes.h. prepare may be NULL. */
bool kiln_graph_init(kiln_graph *graph, const char *title, clkiln_queue *queue, const clkiln_preparation *prepare);
/* The part of that which cannot fail. It leaves .plans NULL, which is enough for a graph with no skeleton or dispatch.
 */
void kiln_graph_open(kiln_graph *graph, const char *title, clkiln_queue *queue);

/* Tells which node a pass is working on, so that an error can name its step. */
static inline void kiln_graph_visit(kiln_graph *graph, const kiln_node *node)
{
    graph->node = node;
    graph->step = node->step;
    graph->call.title = node->title;
}

/* Takes the graph's error away from it, with the number and the title of its step at the start of the message. */
clkiln_error *kiln_graph_take_error(kiln_graph *graph);

/* Adds a skeleton's node, which copies what it needs of the descriptor. Returns NULL after an error. */
kiln_node *kiln_graph_add(kiln_graph *graph, const kiln_skeleton_desc *desc);
/* Makes a node of the commands that were added to the call since the last node, if any. kiln_graph_add does this. */
void kiln_graph_add_commands(kiln_graph *graph);

#endif
