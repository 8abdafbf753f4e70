/* The stages of a launch, for a graph, which binds a launch once and queues it many times. */
#ifndef KILN_KERNEL_LAUNCH_H
#define KILN_KERNEL_LAUNCH_H

#include "kernel/grid.h"

/* Reads a caller's launch, with the kernel's stored arguments if it has none. The caller frees *converted. */
clkiln_status kiln_launch_read(const clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                               size_t arg_size, clkiln_launch_desc *ours, void **converted, clkiln_error **error);
/* Queues a launch that has been read. It is neither checked for stray writes nor captured. */
clkiln_status kiln_launch_directly(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                   clkiln_error **error);
/* Makes every check of a launch that can be made without queueing it. */
clkiln_status kiln_launch_check(const clkiln_kernel *kernel, const clkiln_launch_desc *desc, clkiln_error **error);

/* A launch with a driver's kernel of its own, which keeps its arguments. It is for one thread at a time. */
typedef struct kiln_bound_launch {
    clkiln_kernel *kernel;
    kiln_entry_point *point;
    clkiln_launch_desc desc; /* without events; its owner keeps what it points to */
    kiln_grid grid;
    bool is_noted; /* the program knows of this shape of launch */
} kiln_bound_launch;

/* Clear the launch whatever this returns. */
clkiln_status kiln_bound_launch_init(kiln_bound_launch *launch, clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                     clkiln_error **error);
void kiln_bound_launch_clear(kiln_bound_launch *launch);
/* Comes first, and again after a change to the arguments. It sets only those that differ. */
clkiln_status kiln_bound_launch_bind(kiln_bound_launch *launch, clkiln_error **error);
/* Each of its matrices must have been through kiln_mat_use. */
clkiln_status kiln_bound_launch_enqueue(kiln_bound_launch *launch, clkiln_queue *queue, clkiln_error **error);

#endif
