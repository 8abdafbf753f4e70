/* The executor: it queues the commands of a graph that is run once. */
#ifndef KILN_GRAPH_EXECUTE_H
#define KILN_GRAPH_EXECUTE_H

#include "graph/graph.h"

/* before_dispatch may be NULL. When it is called, the command's arguments have their memory and their data. */
void kiln_execute(kiln_graph *graph, void (*before_dispatch)(kiln_graph *graph, const kiln_command *command));
/* Only one command, which is a KILN_SETUP. The uses of its buffers must have been counted. */
void kiln_execute_setup(kiln_graph *graph, const kiln_command *command);

#endif
