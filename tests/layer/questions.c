/* All that a host can ask about a program, by which it might tell that it is under the layer. */
#include "host.h"

#include <stdio.h>
#include <string.h>

static union {
    char text[1 << 16];
    size_t number;
    void *handle;
} answer;
static size_t size;

#define ASK(function, ...) \
    (memset(&answer, 0, sizeof answer), size = 0, function(__VA_ARGS__, sizeof answer, &answer, &size))
#define SHOW(format, value, ...)                 \
    do {                                         \
        cl_int code_ = ASK(__VA_ARGS__);         \
        printf("%s: %d", #__VA_ARGS__, code_);   \
        if (code_ == CL_SUCCESS)                 \
            printf(" %zu " format, size, value); \
        putchar('\n');                           \
    } while (0)
#define SHOW_NUMBER(...) SHOW("%zu", answer.number, __VA_ARGS__)
#define SHOW_TEXT(...) SHOW("'%s'", answer.text, __VA_ARGS__)
#define SHOW_IS(expected, ...) SHOW("%d", answer.handle == (expected), __VA_ARGS__)
#define SHOW_CODE(call) printf("%s: %d\n", #call, call)

static void describe_binaries(void)
{
    size_t sizes[COUNT(devices)] = {0};
    SHOW_CODE(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &size));
    for (size_t i = 0; i < device_count; i++)
        printf("binary %zu: %s\n", i, sizes[i] ? "yes" : "no");
}

void describe_program(char **words)
{
    SHOW_IS(context, clGetProgramInfo, program, CL_PROGRAM_CONTEXT);
    SHOW_NUMBER(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
    SHOW_IS(devices[0], clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    SHOW_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    SHOW_NUMBER(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS);
    SHOW_TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    for (size_t i = 0; i < device_count; i++) {
        SHOW_NUMBER(clGetProgramBuildInfo, program, devices[i], CL_PROGRAM_BUILD_STATUS);
        SHOW_TEXT(clGetProgramBuildInfo, program, devices[i], CL_PROGRAM_BUILD_OPTIONS);
        SHOW_NUMBER(clGetProgramBuildInfo, program, devices[i], CL_PROGRAM_BINARY_TYPE);
    }
    describe_binaries();
    cl_kernel kernels[8];
    cl_uint count = 0;
    SHOW_CODE(clCreateKernelsInProgram(program, COUNT(kernels), kernels, &count));
    for (size_t i = 0; i < count; i++) {
        SHOW_TEXT(clGetKernelInfo, kernels[i], CL_KERNEL_FUNCTION_NAME);
        SHOW_NUMBER(clGetKernelInfo, kernels[i], CL_KERNEL_NUM_ARGS);
        SHOW_IS(program, clGetKernelInfo, kernels[i], CL_KERNEL_PROGRAM);
        SHOW_IS(context, clGetKernelInfo, kernels[i], CL_KERNEL_CONTEXT);
        for (size_t j = 0; j < device_count; j++) {
            SHOW_NUMBER(clGetKernelWorkGroupInfo, kernels[i], devices[j], CL_KERNEL_WORK_GROUP_SIZE);
            SHOW_NUMBER(clGetKernelWorkGroupInfo, kernels[i], devices[j], CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
            SHOW_NUMBER(clGetKernelWorkGroupInfo, kernels[i], devices[j], CL_KERNEL_LOCAL_MEM_SIZE);
            SHOW_NUMBER(clGetKernelWorkGroupInfo, kernels[i], devices[j], CL_KERNEL_PRIVATE_MEM_SIZE);
            SHOW_NUMBER(clGetKernelWorkGroupInfo, kernels[i], devices[j], CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
        }
        clReleaseKernel(kernels[i]);
    }
}

void describe_arguments(char **words)
{
    cl_kernel kernel = clCreateKernel(program, words[0], NULL);
    cl_uint count = 0;
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    SHOW_TEXT(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES);
    for (cl_uint i = 0; i <= count; i++) {
        SHOW_TEXT(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME);
        SHOW_TEXT(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME);
        SHOW_NUMBER(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
        SHOW_NUMBER(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER);
        SHOW_NUMBER(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER);
    }
    clReleaseKernel(kernel);
}

static void show_counts(void)
{
    SHOW_NUMBER(clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT);
    SHOW_NUMBER(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
}

void describe_references(char **words)
{
    show_counts();
    clRetainProgram(program);
    show_counts();
    clReleaseProgram(program);
    cl_kernel kernel = clCreateKernel(program, words[0], NULL), clone = clCloneKernel(kernel, NULL);
    clRetainKernel(kernel);
    show_counts();
    SHOW_NUMBER(clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT);
    SHOW_IS(program, clGetKernelInfo, clone, CL_KERNEL_PROGRAM);
    clReleaseKernel(clone);
    clReleaseKernel(kernel);
    clReleaseKernel(kernel);
    show_counts();
}

/* Only the kernel holds the program. Intel's runtime no longer takes the program's handle then, so it is not used. */
void release_before_kernel(char **words)
{
    cl_kernel kernel = clCreateKernel(program, words[0], NULL);
    clReleaseProgram(program);
    SHOW_IS(program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
    SHOW_TEXT(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    SHOW_CODE(clReleaseKernel(kernel));
    program = NULL;
}

static cl_int kernel_code(cl_program from, const char *name)
{
    cl_int code = 1;
    cl_kernel kernel = clCreateKernel(from, name, &code);
    if (kernel)
        clReleaseKernel(kernel);
    return code;
}

void make_mistakes(char **words)
{
    SHOW_CODE(kernel_code(program, "no_such_kernel"));
    SHOW_CODE(kernel_code(program, NULL));
    SHOW_CODE(kernel_code(NULL, words[0]));
    SHOW_CODE(clBuildProgram(NULL, 0, NULL, "", NULL, NULL));
    SHOW_CODE(clBuildProgram(program, 1, NULL, "", NULL, NULL));
    SHOW_CODE(clBuildProgram(program, 0, devices, "", NULL, NULL));
    SHOW_CODE(clBuildProgram(program, 0, NULL, "", NULL, &answer));
    SHOW_CODE(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 1, &answer, NULL));
    SHOW_CODE(clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, 1, &answer, NULL));
    SHOW_CODE(ASK(clGetProgramInfo, program, 0x7777));
    SHOW_CODE(ASK(clGetProgramBuildInfo, program, devices[0], 0x7777));
    SHOW_CODE(ASK(clGetProgramBuildInfo, program, NULL, CL_PROGRAM_BUILD_STATUS));
    cl_kernel kernel = clCreateKernel(program, words[0], NULL);
    SHOW_CODE(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    SHOW_CODE(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, 1, &answer, NULL));
    SHOW_CODE(clSetKernelArg(kernel, 99, sizeof size, &size));
    SHOW_CODE(clSetKernelArg(kernel, 0, 1, &size));
    SHOW_CODE(kernel_code(program, words[0]));
    clReleaseKernel(kernel);
}

void describe_queues(char **words)
{
    const cl_queue_properties plain[] = {CL_QUEUE_PROPERTIES, 0, 0};
    const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue queues[] = {clCreateCommandQueue(context, devices[0], 0, NULL),
                                 clCreateCommandQueueWithProperties(context, devices[0], NULL, NULL),
                                 clCreateCommandQueueWithProperties(context, devices[0], plain, NULL),
                                 clCreateCommandQueueWithProperties(context, devices[0], timed, NULL)};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    for (size_t i = 0; i < COUNT(queues); i++) {
        cl_event event = NULL;
        SHOW_NUMBER(clGetCommandQueueInfo, queues[i], CL_QUEUE_PROPERTIES);
        SHOW_NUMBER(clGetCommandQueueInfo, queues[i], CL_QUEUE_PROPERTIES_ARRAY);
        SHOW_CODE(clEnqueueFillBuffer(queues[i], buffer, &size, sizeof size, 0, 64, 0, NULL, &event));
        void *mapped = clEnqueueMapBuffer(queues[i], buffer, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, NULL);
        SHOW_CODE(clEnqueueUnmapMemObject(queues[i], buffer, mapped, 0, NULL, NULL));
        clFinish(queues[i]);
        SHOW_CODE(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong), &answer, NULL));
        clReleaseEvent(event);
        clReleaseCommandQueue(queues[i]);
    }
    clReleaseMemObject(buffer);
}
