#ifndef KILN_GRAPH_COMPILE_H
#define KILN_GRAPH_COMPILE_H

#include "graph/graph.h"

/* Gets a lowered graph's programs into the context's memory, several at a time, and holds them until its call ends. A
 * program that does not build is no error here; that is found when its kernel is asked for. */
void kiln_compile_side_by_side(kiln_graph *graph);

#endif
