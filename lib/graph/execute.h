/* The executor: the one place where the work of skeletons and primitives reaches a queue. */
#ifndef KILN_GRAPH_EXECUTE_H
#define KILN_GRAPH_EXECUTE_H

#include "graph/graph.h"

/* before_dispatch may be NULL. When it is called, the command's arguments have their memory and their data. */
void kiln_execute(kiln_graph *graph, void (*before_dispatch)(kiln_graph *graph, const kiln_command *command));

#endif
