#ifndef KILN_GRAPH_PASSES_H
#define KILN_GRAPH_PASSES_H

#include "graph/graph.h"

/* Runs, tunes or precompiles the graph, as its preparation asks, and frees it. */
clkiln_status kiln_graph_finish(kiln_graph *graph, clkiln_error **error);

#endif
