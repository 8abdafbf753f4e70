/* Telling a step's scalars from the rest of its nodes, so that a run can change them without planning again. */
#ifndef KILN_GRAPH_STRUCTURE_H
#define KILN_GRAPH_STRUCTURE_H

#include "graph/graph.h"

/* Bytes of a node that hold values which may reach a kernel as arguments. */
typedef struct kiln_value_span {
    void *at;
    size_t size;
} kiln_value_span;

typedef void kiln_value_visitor(void *user, kiln_value_span span);

/* For nodes that have been translated and not yet lowered: returns a hash of all but their spans, and visits those in
 * order. Nodes with the same hash have spans of the same sizes. visit may be NULL. */
uint64_t kiln_structure_of(const kiln_node *nodes, kiln_value_visitor *visit, void *user);

#endif
