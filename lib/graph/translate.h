#ifndef KILN_GRAPH_TRANSLATE_H
#define KILN_GRAPH_TRANSLATE_H

#include "graph/graph.h"

/* Takes each user's formula through lib/codegen: replaces its codes, and settles the depths that the user left open.
 * The primitives' own formulas are plain OpenCL C, and stay as they are. */
void kiln_translate_formulas(kiln_graph *graph);

/* CLKILN_S64 or CLKILN_U64 if a reduction's totals make its results such integers, which only a translation can tell.
 * Otherwise it is 0. */
clkiln_depth kiln_depth_of_totals(kiln_graph *graph, const kiln_skeleton_desc *desc);

#endif
