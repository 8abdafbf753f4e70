/* Describing a plan to a person. */
#ifndef KILN_GRAPH_EXPLAIN_H
#define KILN_GRAPH_EXPLAIN_H

#include "graph/graph-plan.h"

size_t kiln_count_launches(const kiln_graph_plan *plan);
/* The buffers that it uses, and in *bytes their size. */
size_t kiln_count_buffers(const kiln_graph_plan *plan, size_t *bytes);

void kiln_explain_as_text(const kiln_graph_plan *plan, kiln_buffer *out);
void kiln_explain_as_dot(const kiln_graph_plan *plan, kiln_buffer *out);

#endif
