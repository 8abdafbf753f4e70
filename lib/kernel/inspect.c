/* A kernel's parameters and resources. */
#include "program/inspect.h"

#include "kernel/kernel.h"

#include <clkiln/inspect.h>

clkiln_parameter *clkiln_kernel_parameter(const clkiln_kernel *kernel, size_t index, clkiln_error **error)
{
    static const size_t texts[] = {offsetof(clkiln_parameter, declaration), offsetof(clkiln_parameter, name),
                                   offsetof(clkiln_parameter, type), offsetof(clkiln_parameter, address_space)};
    if (KILN_ENTER(error, kernel, "a kernel") != CLKILN_OK)
        return NULL;
    const kiln_signature *signature = kernel->point->signature;
    if (index >= signature->param_count) {
        kiln_raise(error, CLKILN_ERROR_NOT_FOUND, "%s has %zu parameters, and none at index %zu", signature->name,
                   signature->param_count, index);
        return NULL;
    }
    const kiln_param *param = &signature->params[index];
    clkiln_parameter model = {.struct_size = sizeof model};
    kiln_buffer declaration = {0};
    kiln_param_write(&declaration, param);
    if (*param->type && !declaration.failed)
        model = (clkiln_parameter){sizeof model, declaration.data,
                                   declaration.data + declaration.size - kiln_param_name(param).size, param->type,
                                   kiln_space_name(param->space)};
    clkiln_parameter *packed = declaration.failed ? NULL : kiln_pack(&model, sizeof model, texts, KILN_COUNT(texts));
    kiln_buffer_free(&declaration);
    return kiln_allocated(packed, error);
}

const char *clkiln_resource_name(clkiln_resource resource)
{
    static const char *const names[] = {"max_work_group", "local_memory", "private_memory",
                                        "registers",      "spills",       "spill_loads"};
    return (size_t)resource < KILN_COUNT(names) ? names[resource] : NULL;
}

clkiln_status clkiln_kernel_resources(const clkiln_kernel *kernel, int64_t resources[CLKILN_MAX_RESOURCES],
                                      clkiln_error **error)
{
    for (size_t i = 0; resources && i < CLKILN_MAX_RESOURCES; i++)
        resources[i] = CLKILN_RESOURCE_UNKNOWN;
    clkiln_status status = KILN_ENTER_CL(error, kernel && resources, "a kernel and an array to fill");
    return status == CLKILN_OK ? kiln_entry_point_resources(kernel->point, resources, error) : status;
}
