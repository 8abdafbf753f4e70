/* Recording launches, fills and copies. Each needs this thread to be recording on the queue, and no earlier error. */
#ifndef KILN_GRAPH_OPAQUE_STEPS_H
#define KILN_GRAPH_OPAQUE_STEPS_H

#include "kernel/fill.h"

clkiln_status kiln_record_launch(clkiln_queue *queue, clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                 size_t arg_size, clkiln_error **error);
clkiln_status kiln_record_fill(clkiln_queue *queue, clkiln_mat *mat, const kiln_fill_values *values,
                               clkiln_error **error);
clkiln_status kiln_record_copy(clkiln_queue *queue, clkiln_mat *from, clkiln_mat *to, clkiln_error **error);

/* A step that is planned as a launch with these arguments would be, but has no kernel. Its graph can only be
 * precompiled. */
clkiln_status kiln_record_opaque_step(clkiln_queue *queue, const clkiln_arg *args, size_t count, clkiln_error **error);

#endif
