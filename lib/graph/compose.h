#ifndef KILN_GRAPH_COMPOSE_H
#define KILN_GRAPH_COMPOSE_H

#include "graph/group.h"

/* Returns a node that does all that the group's nodes do, as one skeleton with a fused formula. NULL after an error. */
kiln_node *kiln_compose(kiln_call *call, const kiln_group *group);

#endif
