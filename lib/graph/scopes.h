/* Reading a formula's header and options as the driver will see them. */
#ifndef KILN_GRAPH_SCOPES_H
#define KILN_GRAPH_SCOPES_H

#include "codegen/scope.h"
#include "graph/graph.h"

/* Lasts until the call ends. Returns NULL after an error. */
const kiln_scope *kiln_find_scope(kiln_graph *graph, const kiln_formula *formula);

#endif
