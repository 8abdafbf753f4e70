#ifndef KILN_GRAPH_TRANSLATE_H
#define KILN_GRAPH_TRANSLATE_H

#include "graph/graph.h"

/* Takes each user's formula through lib/codegen: replaces its codes, and settles the depths that the user left open.
 * The primitives' own formulas are plain OpenCL C, and stay as they are. */
void kiln_translate_formulas(kiln_graph *graph);

#endif
