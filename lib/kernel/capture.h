/* Capturing one of the library's launches, for CLKILN_CAPTURE. */
#ifndef KILN_KERNEL_CAPTURE_H
#define KILN_KERNEL_CAPTURE_H

#include "kernel/slices.h"

/* Calls `launch`, and captures it if the context's request asks for it. desc must have passed kiln_launch_check. */
clkiln_status kiln_capture_launch(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                  kiln_launch_fn *launch, clkiln_error **error);

#endif
