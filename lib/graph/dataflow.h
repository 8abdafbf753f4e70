/* What each node of a graph reads and writes, and who reads its results. */
#ifndef KILN_GRAPH_DATAFLOW_H
#define KILN_GRAPH_DATAFLOW_H

#include "graph/graph.h"

typedef struct kiln_access {
    clkiln_mat *mat; /* NULL for an image, which may share its pixels with any matrix but an intermediate */
    bool is_read, is_written;
    const kiln_term *term; /* NULL in an opaque node */
    size_t readers;        /* the later accesses that may read what it writes */
} kiln_access;

typedef struct kiln_flow {
    kiln_node *node;
    kiln_access *accesses;
    size_t access_count;
} kiln_flow;

/* Returns the flows of the nodes, in order, without those whose results nobody reads. NULL after an error. */
kiln_flow *kiln_trace_flows(kiln_graph *graph, size_t *count);

/* Whether the order of the two matters. */
bool kiln_flows_conflict(const kiln_flow *a, const kiln_flow *b);
/* Whether the matrix is dead when the graph ends. */
bool kiln_is_intermediate(const clkiln_mat *mat);
/* Whether the two have the same pixels, and read them as the same type. */
bool kiln_is_same_view(const clkiln_mat *a, const clkiln_mat *b);

#endif
