/* A plan: the program, the options and the work-group that a dispatch uses on this device. */
#ifndef KILN_GRAPH_PLAN_H
#define KILN_GRAPH_PLAN_H

#include "graph/graph.h"

typedef void kiln_launch_user(kiln_graph *graph, const kiln_launch *launch, const kiln_command *command);

/* Finds or makes the plan for a command's dispatch, and calls `use` with the launch that it gives. If that fails
 * because the work-group is too large for the kernel, it is called again with a smaller one. */
void kiln_use_plan(kiln_graph *graph, const kiln_command *command, kiln_launch_user *use);

#endif
