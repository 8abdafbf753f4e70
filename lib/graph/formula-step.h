#ifndef KILN_GRAPH_FORMULA_STEP_H
#define KILN_GRAPH_FORMULA_STEP_H

#include "graph/graph.h"

/* Adds a user's formula to a new graph, runs or records it, and frees the graph. */
clkiln_status kiln_finish_formula(kiln_graph *graph, const kiln_skeleton_desc *desc, clkiln_error **error);

#endif
