/* The cost model: a rough time for a group's launch, which is enough to tell where fusing would lose. */
#ifndef KILN_GRAPH_COST_H
#define KILN_GRAPH_COST_H

#include "graph/group.h"

/* In microseconds. */
double kiln_estimate(const kiln_call *call, const kiln_group *group);
/* For each output pixel, in the stages other than `but`, which may be none. */
size_t kiln_count_operations(const kiln_fused *fused, int but);

#endif
