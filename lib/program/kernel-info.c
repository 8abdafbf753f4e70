#include "program/kernel-info.h"

#include "base/wire.h"
#include "program/compiler.h"

static cl_int ask(cl_kernel kernel, cl_uint index, cl_uint query, size_t capacity, void *value, size_t *size)
{
    return query == CL_KERNEL_ATTRIBUTES ? clGetKernelInfo(kernel, query, capacity, value, size)
                                         : clGetKernelArgInfo(kernel, index, query, capacity, value, size);
}

static void put(const char *name, cl_uint index, cl_uint query, kiln_bytes value, kiln_buffer *answers)
{
    kiln_put_text(answers, kiln_bytes_of(name));
    kiln_put_number(answers, index);
    kiln_put_number(answers, query);
    kiln_put_text(answers, value);
}

static void put_answer(cl_kernel kernel, const char *name, cl_uint index, cl_uint query, kiln_buffer *answers)
{
    size_t size = 0;
    kiln_buffer value = {0};
    if (ask(kernel, index, query, 0, NULL, &size) == CL_SUCCESS && kiln_buffer_extend(&value, size) &&
        ask(kernel, index, query, size, value.data, NULL) == CL_SUCCESS)
        put(name, index, query, kiln_buffer_bytes(&value), answers);
    kiln_buffer_free(&value);
}

static void put_arguments(cl_kernel kernel, const kiln_signature *signature, kiln_buffer *answers)
{
    cl_uint index = 0;
    for (; index < signature->param_count; index++)
        for (cl_uint query = CL_KERNEL_ARG_ADDRESS_QUALIFIER; query <= CL_KERNEL_ARG_NAME; query++)
            put_answer(kernel, signature->name, index, query, answers);
    cl_int code = ask(kernel, index, CL_KERNEL_ARG_NAME, 0, NULL, &(size_t){0});
    if (!kiln_is_shortage(code))
        put(signature->name, 0, KILN_QUERY_BAD_INDEX, (kiln_bytes){(const char *)&code, sizeof code}, answers);
}

void kiln_kernel_info_query(cl_program program, const kiln_signatures *signatures, bool with_arguments,
                            kiln_buffer *answers)
{
    for (size_t i = 0; i < signatures->count; i++) {
        const kiln_signature *signature = &signatures->kernels[i];
        cl_kernel kernel = clCreateKernel(program, signature->name, NULL);
        if (!kernel)
            continue;
        put_answer(kernel, signature->name, 0, CL_KERNEL_ATTRIBUTES, answers);
        if (with_arguments)
            put_arguments(kernel, signature, answers);
        clReleaseKernel(kernel);
    }
}

bool kiln_kernel_info_find(kiln_bytes answers, const char *kernel, cl_uint index, cl_uint query, kiln_bytes *value)
{
    for (kiln_reader reader = {.rest = answers}; reader.rest.size && !reader.failed;) {
        bool is_match = kiln_bytes_are(kiln_get_text(&reader), kernel);
        is_match &= kiln_get_number(&reader) == index;
        is_match &= kiln_get_number(&reader) == query;
        *value = kiln_get_text(&reader);
        if (is_match && !reader.failed)
            return true;
    }
    return false;
}
