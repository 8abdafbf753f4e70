/* Running a plan. Each launch has a driver's kernel of its own, so a run with no changes only queues them. These
 * leave their errors in the plan's graph. */
#ifndef KILN_GRAPH_RUN_H
#define KILN_GRAPH_RUN_H

#include "graph/graph-plan.h"

/* Builds the programs, gives the buffers their memory, and binds each launch. Its buffers must have been shared. */
void kiln_graph_plan_bind(kiln_graph_plan *plan);
/* Whether a plan can run with the steps' matrices and scalars as they are now. It takes those scalars. */
bool kiln_graph_plan_adapt(kiln_graph_plan *plan, clkiln_queue *queue);
/* Sets the arguments that have changed, and only if all are accepted queues the work. */
void kiln_graph_plan_run(kiln_graph_plan *plan, clkiln_queue *queue);

#endif
