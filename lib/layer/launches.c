#include "layer/launches.h"

#include "layer/handles.h"
#include "layer/kernels.h"
#include "layer/settings.h"
#include "layer/tracing.h"
#include "program/record.h"

#include <stdlib.h>

typedef struct launch {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dims;
    const size_t *offset, *global, *local;
} launch;

static const char probe_source[] =
    "kernel void work_group(global uint *size) {\n"
    "    if (!(get_global_id(0) | get_global_id(1) | get_global_id(2)))\n"
    "        size[0] = get_local_size(0), size[1] = get_local_size(1), size[2] = get_local_size(2);\n"
    "}\n";

/* No OpenCL call tells, so a kernel that reports its own is launched on the same grid. It has its own queue, so that it
 * waits for none of the host's work. */
void kiln_ask_work_group(const clkiln_context *context, cl_uint dims, const size_t *global, size_t local[3])
{
    cl_uint told[3] = {0};
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context->id, 1, (const char *[]){probe_source}, NULL, &code);
    if (code == CL_SUCCESS)
        code = clBuildProgram(program, 1, &context->device->id, "", NULL, NULL);
    cl_kernel kernel = code ? NULL : clCreateKernel(program, "work_group", &code);
    cl_mem buffer = code ? NULL : clCreateBuffer(context->id, CL_MEM_WRITE_ONLY, sizeof told, NULL, &code);
    cl_command_queue queue = code ? NULL : clCreateCommandQueue(context->id, context->device->id, 0, &code);
    if (queue && clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) == CL_SUCCESS &&
        clEnqueueNDRangeKernel(queue, kernel, dims, NULL, global, NULL, 0, NULL, NULL) == CL_SUCCESS &&
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof told, told, 0, NULL, NULL) == CL_SUCCESS)
        for (size_t axis = 0; axis < 3; axis++)
            local[axis] = told[axis];
    if (queue)
        clReleaseCommandQueue(queue);
    if (buffer)
        clReleaseMemObject(buffer);
    if (kernel)
        clReleaseKernel(kernel);
    if (program)
        clReleaseProgram(program);
}

/* False for an empty grid. The grid itself matters only where the driver both chooses and compiles by it. */
static bool read_shape(const launch *l, const kiln_signature *signature, const kiln_driver *driver, kiln_shape *shape)
{
    *shape = (kiln_shape){0};
    for (size_t axis = 0; l->global && axis < 3; axis++) {
        bool is_used = axis < l->dims;
        if (is_used && !l->global[axis])
            return false;
        shape->local[axis] = !l->local ? signature->required[axis] : is_used ? l->local[axis] : 1;
        if (!shape->local[0] && driver->holds)
            shape->global[axis] = is_used ? l->global[axis] : 1;
        shape->has_offset |= is_used && l->offset && l->offset[axis];
    }
    return l->global;
}

static const kiln_build *build_of(const kiln_stand_in *stand_in, cl_command_queue queue)
{
    cl_device_id device = NULL;
    if (stand_in->count > 1)
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    const kiln_build *build = kiln_stand_in_build(stand_in, device);
    return build ? build : stand_in->builds[0];
}

static void record(const launch *l)
{
    kiln_host_program *program = kiln_host_kernel_program(l->kernel);
    if (!program || program->input.kind != KILN_FROM_SOURCE)
        return;
    const kiln_build *build = build_of(program->stand_in, l->queue);
    char *name = kiln_kernel_name(l->kernel);
    const kiln_signature *signature = name ? kiln_signatures_find(&build->signatures, name, "", NULL) : NULL;
    free(name);
    kiln_shape shape;
    if (!signature || !read_shape(l, signature, build->context->device->driver, &shape))
        return;
    pthread_mutex_lock(&program->lock);
    bool is_new = kiln_stand_in_note_launch(program->stand_in, signature, &shape);
    pthread_mutex_unlock(&program->lock);
    if (!is_new)
        return;
    if (shape.global[0])
        kiln_ask_work_group(build->context, l->dims, l->global, shape.local);
    kiln_record(build, &(kiln_kernel_shape){shape.local[0] ? signature->name : NULL, shape});
}

static cl_int end_launch(const launch *l, kiln_traced *traced, cl_int code)
{
    char *name = code == CL_SUCCESS && kiln_layer_settings.trace ? kiln_kernel_name(l->kernel) : NULL;
    kiln_traced_end(traced, code, "launch", name ? name : "kernel", false);
    free(name);
    if (code == CL_SUCCESS && kiln_layer_settings.record_path)
        record(l);
    return code;
}

static cl_int CL_API_CALL enqueue_grid(cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset,
                                       const size_t *global, const size_t *local, cl_uint wait_count,
                                       const cl_event *wait, cl_event *event)
{
    kiln_traced traced;
    cl_int code = clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, wait_count, wait,
                                         kiln_traced_begin(&traced, queue, event));
    return end_launch(&(launch){queue, kernel, dims, offset, global, local}, &traced, code);
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                       const cl_event *wait, cl_event *event)
{
    const size_t one = 1;
    kiln_traced traced;
    cl_int code = clEnqueueTask(queue, kernel, wait_count, wait, kiln_traced_begin(&traced, queue, event));
    return end_launch(&(launch){queue, kernel, 1, NULL, &one, &one}, &traced, code);
}

void kiln_intercept_launches(cl_icd_dispatch *table)
{
    if (!kiln_layer_settings.record_path && !kiln_layer_settings.trace)
        return;
    table->clEnqueueNDRangeKernel = enqueue_grid;
    table->clEnqueueTask = enqueue_task;
}
