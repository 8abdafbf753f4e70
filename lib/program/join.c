#include "program/join.h"

#include <stdlib.h>

clkiln_status kiln_build_try_kernel(kiln_build *build, clkiln_error **error)
{
    cl_kernel kernel = NULL;
    pthread_mutex_lock(&build->lock);
    clkiln_status status = build->from_binary && build->signatures.count
                               ? kiln_build_create_kernel(build, build->signatures.kernels[0].name, &kernel, error)
                               : CLKILN_OK;
    pthread_mutex_unlock(&build->lock);
    if (kernel)
        clReleaseKernel(kernel);
    return status;
}

cl_int kiln_build_read_binary(const kiln_build *build, cl_program program, kiln_buffer *binary)
{
    kiln_entry entry = {0};
    kiln_request_load(build->context, &build->request, 0, &entry);
    kiln_buffer_add(binary, entry.fields[KILN_FIELD_CODE].data, entry.fields[KILN_FIELD_CODE].size);
    kiln_entry_free(&entry);
    return binary->size ? CL_SUCCESS : kiln_fetch_binary(program, build->context->device, binary);
}

cl_int kiln_builds_join(kiln_build *const *builds, kiln_device_ids devices, cl_program *program)
{
    kiln_buffer *contents = calloc(devices.count, sizeof *contents);
    size_t *sizes = calloc(devices.count, sizeof *sizes);
    const unsigned char **binaries = calloc(devices.count, sizeof *binaries);
    cl_int code = contents && sizes && binaries ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (size_t i = 0; code == CL_SUCCESS && i < devices.count; i++) {
        size_t first = 0;
        while (builds[first] != builds[i])
            first++;
        if (first == i)
            code = kiln_build_read_binary(builds[i], builds[i]->id, &contents[i]);
        sizes[i] = contents[first].size;
        binaries[i] = (const unsigned char *)contents[first].data;
    }
    if (code == CL_SUCCESS)
        code = kiln_load_for(builds[0]->context->id, devices, sizes, binaries,
                             kiln_buffer_text(&builds[0]->request.unit->options.flags), program);
    for (size_t i = 0; contents && i < devices.count; i++)
        kiln_buffer_free(&contents[i]);
    free(contents);
    free(sizes);
    free(binaries);
    return code;
}
