#ifndef KILN_GRAPH_TUNE_H
#define KILN_GRAPH_TUNE_H

#include "graph/graph.h"

/* Comes before the nodes are lowered, so that each dispatch can be swept by itself. */
void kiln_mark_for_tuning(const kiln_graph *graph);
/* Runs the graph, and sweeps each dispatch's variants on its real arguments just before it is launched. */
void kiln_tune_graph(kiln_graph *graph);

#endif
