/* Turning a call on a queue that is recording into a step. The call is first described as if it were to run, which
 * checks it and makes its outputs. Then:
 *
 *   if (kiln_record_begin(&builder, &graph))
 *       kiln_step_start, and kiln_step_keep_... for each argument
 *   return kiln_record_end(&builder, error);
 */
#ifndef KILN_GRAPH_RECORD_H
#define KILN_GRAPH_RECORD_H

#include "graph/step.h"

typedef struct kiln_graph_recorder {
    kiln_recorder base;
    kiln_steps *steps;
    clkiln_context *context;
} kiln_graph_recorder;

typedef struct kiln_step_builder {
    kiln_graph *graph; /* of the call alone */
    kiln_graph_recorder *recorder;
    kiln_call *memory; /* for the step's copies, and for errors */
    kiln_graph_step *step;
} kiln_step_builder;

/* Lowers the call's nodes, for the errors that this finds. False if there is one. */
bool kiln_record_begin(kiln_step_builder *builder, kiln_graph *graph);
/* Appends the step unless there has been an error, and frees the call's graph. */
clkiln_status kiln_record_end(kiln_step_builder *builder, clkiln_error **error);

/* A step with room for so many matrices and scalars, or NULL after an error. */
kiln_graph_step *kiln_step_start(kiln_step_builder *builder, kiln_step_kind kind, kiln_step_replay *replay,
                                 size_t max_mats, size_t max_scalars);
/* Each returns the step's copy. The name of a scalar must last as long as the step. */
clkiln_mat **kiln_step_keep_mats(kiln_step_builder *builder, clkiln_mat *const *mats, size_t count, bool are_outputs);
clkiln_arg kiln_step_keep_scalar(kiln_step_builder *builder, const char *name, clkiln_arg arg);

#endif
