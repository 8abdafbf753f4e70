/* Telling a context's recording about calls and graphs. They are written as the caller made them, and not as the
 * programs that they generate. A call is left out if the context has recorded a similar one, and it needed no program
 * that was new to the context. Trouble is logged. Call these only if the context has a record_path. */
#ifndef KILN_GRAPH_TRANSCRIPT_H
#define KILN_GRAPH_TRANSCRIPT_H

#include "graph/step.h"

/* Each records a plain call when its graph is finished, if it has succeeded. The descriptor must last until then. */
void kiln_transcribe_primitive(kiln_graph *graph, const clkiln_op *op, const clkiln_op_desc *desc);
void kiln_transcribe_formula(kiln_graph *graph, const kiln_skeleton_desc *desc);

/* How many programs the context has compiled or loaded. */
uint64_t kiln_programs_obtained(const clkiln_context *context);
/* Records the steps with this run's swaps, after they have been planned. */
void kiln_transcribe_graph(const kiln_steps *steps, kiln_fusion fusion, uint64_t programs_before);

#endif
