/* Measuring how a recorded graph is best fused, and remembering that among the winners of sweeps. */
#ifndef KILN_GRAPH_TUNE_FUSION_H
#define KILN_GRAPH_TUNE_FUSION_H

#include "graph/step.h"

#include <clkiln/graph.h>

/* The fusion that is asked for; or by default the stored winner for these steps, or else KILN_FUSE_BY_COST. */
kiln_fusion kiln_choose_fusion(const kiln_steps *steps, clkiln_fusion wanted, clkiln_error **error);

/* Times each kind of fusion unless one is asked for, and then sweeps the kernels of the fastest, which it returns. All
 * of that runs on copies of the matrices. error must not be NULL. */
kiln_fusion kiln_tune_steps(kiln_steps *steps, clkiln_queue *queue, clkiln_fusion wanted,
                            const clkiln_preparation *prepare, clkiln_error **error);

#endif
