#ifndef KILN_GRAPH_PRECOMPILE_H
#define KILN_GRAPH_PRECOMPILE_H

#include "graph/graph.h"

/* Hands each program that the graph needs to its preparation's .precompile. Nothing is launched. */
void kiln_precompile_graph(kiln_graph *graph);

#endif
