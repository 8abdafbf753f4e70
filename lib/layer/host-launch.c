#include "layer/host-launch.h"

#include "layer/handles.h"
#include "layer/kernels.h"

#include <stdlib.h>

static kiln_host_launch_fn *handler;
static __typeof__(&clEnqueueNDRangeKernel) wrapped;

cl_int kiln_host_launch_enqueue(const kiln_host_launch *l)
{
    return wrapped(l->queue, l->kernel, l->dims, l->offset, l->global, l->local, l->wait_count, l->wait, l->event);
}

static cl_device_id device_of(cl_command_queue queue)
{
    cl_device_id device = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    return device;
}

bool kiln_host_launch_is_from_library(const kiln_host_launch *launch)
{
    cl_program program = NULL;
    cl_device_id device = device_of(launch->queue);
    size_t size = 0;
    if (kiln_host_kernel_program(launch->kernel) ||
        clGetKernelInfo(launch->kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL) != CL_SUCCESS ||
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, 0, NULL, &size) != CL_SUCCESS)
        return false;
    char *options = calloc(size + 1, 1);
    bool is_marked =
        options &&
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, size, options, NULL) == CL_SUCCESS &&
        strstr(options, KILN_OWN_BUILD_MARK);
    free(options);
    return is_marked;
}

/* The driver reports a malformed launch itself. */
static cl_int CL_API_CALL enqueue_grid(cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset,
                                       const size_t *global, const size_t *local, cl_uint wait_count,
                                       const cl_event *wait, cl_event *event)
{
    kiln_host_launch l = {queue, kernel,     dims, offset, global,
                          local, wait_count, wait, event,  .args = kiln_host_args_of(kernel)};
    char *name = l.args && queue && global && dims >= 1 && dims <= 3 ? kiln_kernel_name(kernel) : NULL;
    if (!name)
        return kiln_host_launch_enqueue(&l);
    const kiln_host_program *program = kiln_host_kernel_program(kernel);
    l.name = name;
    if (program && program->input.kind == KILN_FROM_SOURCE)
        l.build = kiln_stand_in_build(program->stand_in, device_of(queue));
    l.signature = l.build ? kiln_signatures_find(&l.build->signatures, name, "", NULL) : NULL;
    l.build = l.signature ? l.build : NULL;
    cl_int code = handler(&l);
    free(name);
    return code;
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                       const cl_event *wait, cl_event *event)
{
    const size_t one = 1;
    return enqueue_grid(queue, kernel, 1, NULL, &one, &one, wait_count, wait, event);
}

void kiln_intercept_host_launches(cl_icd_dispatch *table, kiln_host_launch_fn *handle)
{
    kiln_intercept_arguments(table);
    handler = handle;
    wrapped = table->clEnqueueNDRangeKernel ? table->clEnqueueNDRangeKernel : clEnqueueNDRangeKernel;
    table->clEnqueueNDRangeKernel = enqueue_grid;
    table->clEnqueueTask = enqueue_task;
}
