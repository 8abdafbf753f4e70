#ifndef KILN_GRAPH_PASSES_H
#define KILN_GRAPH_PASSES_H

#include "graph/graph.h"

/* Takes the nodes through the passes that end in their commands. */
void kiln_graph_lower(kiln_graph *graph);
/* Lowers the graph; then runs, tunes or precompiles it, as its preparation asks; and frees it. */
clkiln_status kiln_graph_finish(kiln_graph *graph, clkiln_error **error);

#endif
