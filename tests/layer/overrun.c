/* Usage: overrun SCENE SHIFT...
 *
 * A plain OpenCL program for checked mode. For each shift it launches y[i + shift] = x[i] + 1 on 64 ints, and prints
 * the launch's code and the sum of the buffer that y lies in. The scene says what x and y are. The platform's name
 * holds $HOST_PLATFORM. */
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    N = 64,
    PARENT = 4096
};

static const char *text = "kernel void add_one(global const int *x, global int *y, int shift) {\n"
                          "    int i = get_global_id(0);\n"
                          "    y[i + shift] = x[i] + 1;\n"
                          "    mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
                          "    if (!shift) y[i] += x[i];\n"
                          "}";

static cl_device_id find_device(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    const char *wanted = getenv("HOST_PLATFORM");
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; !device && i < count; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (!wanted || strstr(name, wanted))
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    }
    return device;
}

static cl_mem part_of(cl_mem parent)
{
    return clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){4096, N * sizeof(int)}, NULL);
}

int main(int argc, char **argv)
{
    static int values[PARENT];
    for (int i = 0; i < PARENT; i++)
        values[i] = i % N;
    const char *scene = argc > 1 ? argv[1] : "";
    bool is_aliased = strcmp(scene, "aliased") == 0, is_part = is_aliased || strcmp(scene, "sub-buffer") == 0;
    size_t size = (is_part ? PARENT : N) * sizeof(int);
    cl_device_id device = find_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    if (clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS)
        return EXIT_FAILURE;
    cl_kernel kernel = clCreateKernel(program, "add_one", NULL);
    cl_mem whole = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, NULL);
    cl_mem y = is_part ? part_of(whole) : whole;
    cl_mem x = is_aliased ? part_of(whole)
                          : clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, size, values, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &x);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &y);
    for (int at = 2; at < argc; at++) {
        /* Only the last launch is held back, so it shows whether the earlier ones left the kernel its own arguments. */
        cl_event gate = strcmp(scene, "user-event") == 0 && at + 1 == argc ? clCreateUserEvent(context, NULL) : NULL;
        cl_event done = NULL;
        clSetKernelArg(kernel, 2, sizeof(int), &(int){(int)strtol(argv[at], NULL, 10)});
        cl_int code = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){N}, &(size_t){N}, gate != NULL,
                                             gate ? &gate : NULL, &done);
        if (gate)
            clSetUserEventStatus(gate, CL_COMPLETE);
        if (code == CL_SUCCESS)
            code = clWaitForEvents(1, &done);
        clEnqueueReadBuffer(queue, whole, CL_TRUE, 0, size, values, 0, NULL, NULL);
        long sum = 0;
        for (size_t i = 0; i < size / sizeof(int); i++)
            sum += values[i];
        printf("%d %ld\n", code, sum);
    }
    return EXIT_SUCCESS;
}
