#ifndef KILN_GRAPH_PASSES_H
#define KILN_GRAPH_PASSES_H

#include "graph/graph.h"

/* The passes that look at one call's nodes. */
void kiln_graph_translate(kiln_graph *graph);
/* The passes that come after those, see the whole graph, and end in its commands. */
void kiln_graph_lower(kiln_graph *graph);
/* Does both; then runs, tunes or precompiles the graph, as its preparation asks; and frees it. */
clkiln_status kiln_graph_finish(kiln_graph *graph, clkiln_error **error);

#endif
