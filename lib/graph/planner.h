/* Making a recorded graph's plans. */
#ifndef KILN_GRAPH_PLANNER_H
#define KILN_GRAPH_PLANNER_H

#include "graph/graph-plan.h"

/* A plan for the steps' matrices and scalars as they are now. It is ready to run, unless prepare has it precompiled
 * or tuned instead. If a fused launch cannot be made, nothing is fused. Returns NULL after an error. */
kiln_graph_plan *kiln_plan_steps(kiln_steps *steps, kiln_shared_buffers *buffers, clkiln_queue *queue,
                                 kiln_fusion fusion, const clkiln_preparation *prepare, clkiln_error **error);

#endif
