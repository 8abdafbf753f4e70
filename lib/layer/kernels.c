#include "layer/kernels.h"

#include "layer/builds.h"
#include "layer/query.h"
#include "program/kernel-info.h"

#include <stdlib.h>

char *kiln_kernel_name(cl_kernel kernel)
{
    size_t size = 0;
    char *name =
        clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) == CL_SUCCESS ? calloc(size + 1, 1) : NULL;
    if (name)
        clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
    return name;
}

/* Needs the program's lock. */
static cl_kernel adopt(kiln_host_program *program, cl_kernel kernel, cl_int *code)
{
    if (!kernel || kiln_host_kernel_add(kernel, program))
        return kernel;
    clReleaseKernel(kernel);
    if (code)
        *code = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

static cl_kernel CL_API_CALL create(cl_program id, const char *name, cl_int *code)
{
    kiln_host_program *program = kiln_host_program_find(id);
    if (!program)
        return clCreateKernel(id, name, code);
    pthread_mutex_lock(&program->lock);
    cl_kernel kernel = program->stand_in ? adopt(program, clCreateKernel(program->stand_in->id, name, code), code)
                                         : clCreateKernel(id, name, code);
    pthread_mutex_unlock(&program->lock);
    return kernel;
}

static cl_int CL_API_CALL create_all(cl_program id, cl_uint capacity, cl_kernel *kernels, cl_uint *count)
{
    kiln_host_program *program = kiln_host_program_find(id);
    if (!program || !program->stand_in)
        return clCreateKernelsInProgram(id, capacity, kernels, count);
    cl_uint own_count = 0, added = 0, *made = count ? count : &own_count;
    pthread_mutex_lock(&program->lock);
    cl_int code = clCreateKernelsInProgram(program->stand_in->id, capacity, kernels, made);
    cl_uint wanted = code == CL_SUCCESS && kernels ? *made : 0;
    while (added < wanted && kiln_host_kernel_add(kernels[added], program))
        added++;
    pthread_mutex_unlock(&program->lock);
    for (size_t i = 0; added < wanted && i < wanted; i++)
        kiln_host_kernel_release(kernels[i]);
    return added < wanted ? CL_OUT_OF_HOST_MEMORY : code;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel id, cl_int *code)
{
    kiln_host_program *program = kiln_host_kernel_program(id);
    if (!program)
        return clCloneKernel(id, code);
    pthread_mutex_lock(&program->lock);
    cl_kernel kernel = adopt(program, clCloneKernel(id, code), code);
    pthread_mutex_unlock(&program->lock);
    return kernel;
}

static cl_int CL_API_CALL retain(cl_kernel id)
{
    cl_int code = clRetainKernel(id);
    if (code == CL_SUCCESS)
        kiln_host_kernel_ref(id);
    return code;
}

/* The same kernel from the host's own program, for the caller to release, or NULL. */
static cl_kernel create_for_question(kiln_host_program *program, cl_kernel id, const char *question)
{
    char *name = kiln_kernel_name(id);
    pthread_mutex_lock(&program->lock);
    cl_kernel kernel =
        name && kiln_build_for_question(program, question) ? clCreateKernel(program->id, name, NULL) : NULL;
    pthread_mutex_unlock(&program->lock);
    free(name);
    return kernel;
}

/* Whether the entry has the answer, which it then gives. */
static bool answer_from_entry(const kiln_host_program *program, cl_kernel id, cl_uint index, cl_uint name,
                              kiln_query query, cl_int *code)
{
    kiln_bytes value;
    char *kernel = kiln_kernel_name(id);
    bool is_found = kernel && kiln_kernel_info_find(kiln_buffer_bytes(&program->stand_in->builds[0]->kernel_info),
                                                    kernel, index, name, &value);
    if (is_found)
        *code = kiln_answer(query, value.data, value.size);
    free(kernel);
    return is_found;
}

static cl_int CL_API_CALL kernel_info(cl_kernel id, cl_kernel_info name, size_t capacity, void *value, size_t *size)
{
    const kiln_query query = {capacity, value, size};
    kiln_host_program *program =
        name == CL_KERNEL_PROGRAM || name == CL_KERNEL_ATTRIBUTES ? kiln_host_kernel_program(id) : NULL;
    cl_int code;
    if (!program)
        return clGetKernelInfo(id, name, capacity, value, size);
    if (name == CL_KERNEL_PROGRAM)
        return kiln_answer(query, &program->id, sizeof(cl_program));
    if (answer_from_entry(program, id, 0, name, query, &code))
        return code;
    cl_kernel own = create_for_question(program, id, "a kernel's attributes");
    code = clGetKernelInfo(own ? own : id, name, capacity, value, size);
    if (own)
        clReleaseKernel(own);
    return code;
}

static bool has_argument(cl_kernel id, cl_uint index)
{
    cl_uint count = 0;
    return clGetKernelInfo(id, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) == CL_SUCCESS && index < count;
}

/* The cache always compiles with -cl-kernel-arg-info, and what a driver tells without that option is up to the driver.
 * So an entry has these answers only if the host gave the option too. */
static cl_int CL_API_CALL arg_info(cl_kernel id, cl_uint index, cl_kernel_arg_info name, size_t capacity, void *value,
                                   size_t *size)
{
    kiln_host_program *program = kiln_host_kernel_program(id);
    cl_int code;
    if (!program || program->input.kind != KILN_FROM_SOURCE)
        return clGetKernelArgInfo(id, index, name, capacity, value, size);
    cl_int refusal = CL_INVALID_ARG_INDEX;
    if (!has_argument(id, index) &&
        answer_from_entry(program, id, 0, KILN_QUERY_BAD_INDEX, (kiln_query){sizeof refusal, &refusal, NULL}, &code))
        return refusal;
    if (name != CL_KERNEL_ATTRIBUTES && name != KILN_QUERY_BAD_INDEX &&
        answer_from_entry(program, id, index, name, (kiln_query){capacity, value, size}, &code))
        return code;
    cl_kernel own = create_for_question(program, id, "information on a kernel's arguments");
    code = clGetKernelArgInfo(own ? own : id, index, name, capacity, value, size);
    if (own)
        clReleaseKernel(own);
    return code;
}

void kiln_intercept_kernels(cl_icd_dispatch *table)
{
    table->clCreateKernel = create;
    table->clCreateKernelsInProgram = create_all;
    table->clCloneKernel = clone_kernel;
    table->clRetainKernel = retain;
    table->clReleaseKernel = kiln_host_kernel_release;
    table->clGetKernelInfo = kernel_info;
    table->clGetKernelArgInfo = arg_info;
}
