/* One of the host's launches with all that the layer knows of it, for the modes that look inside a kernel. */
#ifndef KILN_LAYER_HOST_LAUNCH_H
#define KILN_LAYER_HOST_LAUNCH_H

#include "layer/arguments.h"
#include "program/build.h"

typedef struct kiln_host_launch {
    /* As in clEnqueueNDRangeKernel. The driver has not yet checked them. */
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dims;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *wait;
    cl_event *event;

    const char *name;
    const kiln_host_args *args;
    /* Both are NULL unless the cache has built the kernel from its source. Typedefs may be unresolved. */
    const kiln_build *build;
    const kiln_signature *signature;
} kiln_host_launch;

typedef cl_int kiln_host_launch_fn(const kiln_host_launch *launch);

/* Has the host's launches given to a function. It comes after the table's other functions have been set. */
void kiln_intercept_host_launches(cl_icd_dispatch *table, kiln_host_launch_fn *handle);

/* Passes a launch on to the trace, the recording and the driver. */
cl_int kiln_host_launch_enqueue(const kiln_host_launch *launch);

/* Whether libclkiln, inside the host, has built the kernel. */
bool kiln_host_launch_is_from_library(const kiln_host_launch *launch);

#endif
