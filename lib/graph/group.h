/* A group: nodes that are to run as one launch. This says which nodes can join one, and which skeleton then runs it. */
#ifndef KILN_GRAPH_GROUP_H
#define KILN_GRAPH_GROUP_H

#include "codegen/fused.h"
#include "graph/dataflow.h"

typedef struct kiln_group {
    clkiln_mat_desc shape; /* of its outputs */
    const kiln_flow *flows[KILN_MAX_STAGES];
    struct {
        clkiln_mat *mat; /* NULL for a partial */
        size_t readers;  /* outside the group */
        bool is_overwritten;
    } values[KILN_MAX_VALUES];
    kiln_fused fused;
} kiln_group;

/* Those that return text give NULL if they succeed, and otherwise a clause that says why the node stays apart. */

/* Whether the node can be in a group with any other. */
const char *kiln_fusion_obstacle(const kiln_flow *flow, const kiln_scope *scope);
void kiln_group_start(const kiln_call *call, kiln_group *group, const kiln_flow *flow, const kiln_scope *scope);
/* The node must come after the group's in the graph. If this fails, the group is of no further use. */
const char *kiln_group_add(const kiln_call *call, kiln_group *group, const kiln_flow *flow, const kiln_scope *scope);

/* Whether the group is built with -cl-fp32-correctly-rounded-divide-sqrt. */
bool kiln_group_rounds_exactly(const kiln_group *group);

static inline const kiln_operands *kiln_stage_operands(const kiln_group *group, int stage)
{
    return group->flows[stage]->node->operands;
}

/* Whether a loaded value is one of the launch's inputs, and not merely a source that the skeleton reads itself. */
bool kiln_is_input(const kiln_fused *fused, int value);
/* How many terms of the fused formula a stage's source takes: none, its fill, or its matrix, extent and fill. */
int kiln_source_term_count(const kiln_fused *fused, int stage, const kiln_link *link);

#endif
