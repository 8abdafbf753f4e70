/* What a careful user of raw OpenCL would write. */
#include "bench/bench.h"

cl_program raw_build(const char *text, const char *options)
{
    cl_int code;
    cl_program program = clCreateProgramWithSource(clkiln_context_cl(ctx), 1, &text, NULL, &code);
    check_cl(code);
    check_cl(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

const size_t *image_group(const clkiln_device *device)
{
    static const size_t cpu[] = {128, 1}, gpu[] = {64, 4};
    return clkiln_device_get_type(device) == CLKILN_DEVICE_CPU ? cpu : gpu;
}

void raw_copy(cl_command_queue on, cl_kernel kernel, cl_mem from, cl_mem to, int rows, int cols, int offset,
              const size_t *local)
{
    size_t global[] = {(size_t)cols, (size_t)rows};
    for (int axis = 0; local && axis < 2; axis++)
        global[axis] = (global[axis] + local[axis] - 1) / local[axis] * local[axis];
    check_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &from) | clSetKernelArg(kernel, 1, sizeof cols, &cols) |
             clSetKernelArg(kernel, 2, sizeof offset, &offset) | clSetKernelArg(kernel, 3, sizeof(cl_mem), &to) |
             clSetKernelArg(kernel, 4, sizeof cols, &cols) | clSetKernelArg(kernel, 5, sizeof offset, &offset) |
             clSetKernelArg(kernel, 6, sizeof rows, &rows) | clSetKernelArg(kernel, 7, sizeof cols, &cols) |
             clEnqueueNDRangeKernel(on, kernel, 2, NULL, global, local, 0, NULL, NULL));
}
