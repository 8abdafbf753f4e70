/* Checked mode: a launch runs on shadows of its buffers, and only its outputs' pixels are copied back. */
#ifndef KILN_KERNEL_CHECKED_H
#define KILN_KERNEL_CHECKED_H

#include "kernel/slices.h"

/* Calls `launch` one or more times, and waits for it. The grid must not be empty, the matrices must have been through
 * kiln_mat_use, and none may be a misaligned slice. */
clkiln_status kiln_launch_on_shadows(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                     kiln_launch_fn *launch, clkiln_error **error);

#endif
