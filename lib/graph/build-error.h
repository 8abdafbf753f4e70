/* Errors in a user's formula, told in terms of what the user wrote. */
#ifndef KILN_GRAPH_BUILD_ERROR_H
#define KILN_GRAPH_BUILD_ERROR_H

#include "graph/graph.h"

/* For a reason that quotes the formula. */
void kiln_raise_formula_error(kiln_call *call, clkiln_status status, const char *reason);
/* If the driver has just failed to build a user's formula, this makes the error name the lines of that formula. */
void kiln_explain_build_error(kiln_graph *graph, const kiln_node *node);

/* The field of the public descriptor that holds the node's first code. */
static inline const char *kiln_first_code_name(const kiln_node *node)
{
    return node->skeleton == &kiln_scan ? "summand" : "across";
}

#endif
