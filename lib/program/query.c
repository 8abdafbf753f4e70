/* Asking the driver for a program's signatures. */
#include "base/wire.h"
#include "program/signature.h"

#include <stdlib.h>

void kiln_param_read_builtin(kiln_param *param, kiln_bytes type)
{
    for (kiln_scalar scalar = KILN_UCHAR; scalar < KILN_SCALAR_END; scalar++) {
        static const char *const suffixes[] = {[1] = "", [2] = "2", [3] = "3", [4] = "4", [8] = "8", [16] = "16"};
        size_t length = strlen(kiln_scalars[scalar].name);
        if (!kiln_bytes_start_with(type, kiln_scalars[scalar].name))
            continue;
        for (size_t lanes = 1; lanes < KILN_COUNT(suffixes); lanes++)
            if (suffixes[lanes] &&
                kiln_bytes_are((kiln_bytes){type.data + length, type.size - length}, suffixes[lanes]))
                kiln_param_set_scalar(param, scalar, lanes);
    }
}

static void classify(kiln_param *param, cl_kernel_arg_address_qualifier space)
{
    kiln_bytes type = kiln_bytes_of(param->type);
    bool starred = type.size && type.data[type.size - 1] == '*';
    param->space = space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? KILN_GLOBAL
                   : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? KILN_CONSTANT
                   : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? KILN_LOCAL
                                                             : KILN_PRIVATE;
    kiln_param_read_builtin(param, (kiln_bytes){type.data, type.size - starred});
    if (kiln_bytes_are(type, "sampler_t"))
        param->kind = KILN_PARAM_SAMPLER;
    else if (starred)
        param->kind = KILN_PARAM_POINTER;
    else if (param->space == KILN_GLOBAL && kiln_bytes_start_with(type, "image"))
        param->kind = KILN_PARAM_IMAGE;
    else if (param->scalar)
        param->kind = KILN_PARAM_NUMBER;
}

static cl_int get_arg_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info query, kiln_buffer *text)
{
    size_t size = 0;
    cl_int code = clGetKernelArgInfo(kernel, index, query, 0, NULL, &size);
    if (code != CL_SUCCESS)
        return code;
    char *room = kiln_buffer_extend(text, size);
    return room ? clGetKernelArgInfo(kernel, index, query, size, room, NULL) : CL_OUT_OF_HOST_MEMORY;
}

static cl_int put_param(cl_kernel kernel, cl_uint index, kiln_buffer *out)
{
    kiln_buffer name = {0}, type = {0};
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    cl_int code = get_arg_text(kernel, index, CL_KERNEL_ARG_NAME, &name);
    if (code == CL_SUCCESS)
        code = get_arg_text(kernel, index, CL_KERNEL_ARG_TYPE_NAME, &type);
    if (code == CL_SUCCESS)
        code = clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL);
    kiln_param param = {0};
    if (code == CL_SUCCESS) {
        param = (kiln_param){.name = name.data, .type = type.data, .is_const = qualifiers & CL_KERNEL_ARG_TYPE_CONST};
        classify(&param, space);
    }
    kiln_param_put(out, &param);
    kiln_buffer_free(&name);
    kiln_buffer_free(&type);
    return code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE ? CL_SUCCESS : code;
}

static cl_int put_kernel(cl_program program, cl_device_id device, const char *name, kiln_buffer *out)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    if (code != CL_SUCCESS)
        return code;
    kiln_signature signature = {.name = name};
    cl_uint count = 0;
    code = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof signature.required,
                                        signature.required, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof signature.work_group_limit,
                                        &signature.work_group_limit, NULL);
    signature.param_count = count;
    kiln_signature_put(out, &signature);
    for (cl_uint i = 0; code == CL_SUCCESS && i < count; i++)
        code = put_param(kernel, i, out);
    clReleaseKernel(kernel);
    return code;
}

static cl_int put_kernels(cl_program program, cl_device_id device, kiln_buffer *out)
{
    size_t count = 0, size = 0;
    cl_int code = clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
    kiln_put_number(out, count);
    if (code != CL_SUCCESS || count == 0)
        return code;
    code = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    char *names = calloc(size + 1, 1), *rest = names;
    if (code == CL_SUCCESS)
        code = names ? clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL) : CL_OUT_OF_HOST_MEMORY;
    for (size_t i = 0; code == CL_SUCCESS && i < count && rest; i++)
        code = put_kernel(program, device, strsep(&rest, ";"), out);
    free(names);
    return code;
}

/* This creates every kernel, which is also when some drivers compile; the binary is fetched afterwards. */
clkiln_status kiln_signatures_query(cl_program program, const clkiln_device *device, kiln_signatures *signatures,
                                    clkiln_error **error)
{
    kiln_buffer bytes = {0};
    *signatures = (kiln_signatures){0};
    cl_int code = put_kernels(program, device->id, &bytes);
    clkiln_status status = KILN_CHECK_CL(error, code, "cannot read the kernels' parameters");
    if (status == CLKILN_OK) {
        status = bytes.failed ? CLKILN_ERROR_MEMORY : kiln_signatures_decode(kiln_buffer_bytes(&bytes), signatures);
        if (status != CLKILN_OK)
            status = status == CLKILN_ERROR_MEMORY
                         ? KILN_FAIL_MEMORY(error)
                         : KILN_FAIL(error, CLKILN_ERROR_DRIVER, "the driver's list of kernels makes no sense");
    }
    kiln_buffer_free(&bytes);
    return status;
}
