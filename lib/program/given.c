/* Programs from a caller's binary or SPIR-V. */
#include "program/compiler.h"
#include "program/program.h"

#include <stdlib.h>

/* Weak, because a loader for OpenCL 1.2 lacks it. */
#pragma weak clCreateProgramWithIL

static cl_program create_from_spirv(clkiln_context *context, kiln_bytes module, cl_int *code)
{
    const clkiln_device *device = context->device;
    clCreateProgramWithILKHR_fn create = clCreateProgramWithIL;
    if (clkiln_device_has_extension(device, "cl_khr_il_program")) {
        void *found = clGetExtensionFunctionAddressForPlatform(device->platform->id, "clCreateProgramWithILKHR");
        if (found)
            memcpy(&create, &found, sizeof found);
    }
    *code = CL_INVALID_OPERATION;
    return create ? create(context->id, module.data, module.size, code) : NULL;
}

static clkiln_status build_given(kiln_build *build, kiln_bytes bytes, bool is_spirv, const char *options,
                                 clkiln_error **error)
{
    clkiln_context *context = build->context;
    const unsigned char *data = (const unsigned char *)bytes.data;
    cl_int code = CL_SUCCESS;
    build->id = is_spirv
                    ? create_from_spirv(context, bytes, &code)
                    : clCreateProgramWithBinary(context->id, 1, &context->device->id, &bytes.size, &data, NULL, &code);
    char *flags = kiln_format("%s -cl-kernel-arg-info", options ? options : "");
    if (code == CL_SUCCESS)
        code = flags ? clBuildProgram(build->id, 1, &context->device->id, flags, NULL, NULL) : CL_OUT_OF_HOST_MEMORY;
    free(flags);
    build->log = build->id ? kiln_read_log(build->id, context->device) : strdup("");
    if (!build->log)
        return KILN_FAIL_MEMORY(error);
    if (code == CL_SUCCESS || kiln_is_shortage(code))
        return KILN_CHECK_CL(error, code, "cannot load the program");
    char *message = kiln_format("%s does not take this %s (%s)%s%s", clkiln_device_name(context->device),
                                is_spirv ? "SPIR-V" : "binary; it may be for another device or driver",
                                kiln_cl_name(code), *build->log ? ":\n" : "", build->log);
    kiln_raise_copy(error, &(clkiln_error){CLKILN_ERROR_BUILD, code, kiln_cl_name(code), message, build->log});
    free(message);
    return CLKILN_ERROR_BUILD;
}

static clkiln_program *make(clkiln_context *context, kiln_bytes bytes, bool is_spirv, const char *options,
                            clkiln_error **error)
{
    kiln_build *build = kiln_build_new(context, &(kiln_request){.key = kiln_hash_bytes(bytes)});
    if (!build) {
        kiln_raise_memory(error);
        return NULL;
    }
    if (build_given(build, bytes, is_spirv, options, error) == CLKILN_OK &&
        kiln_signatures_query(build->id, context->device, &build->signatures, error) == CLKILN_OK &&
        kiln_build_complete(build, error) == CLKILN_OK)
        return kiln_program_make((kiln_use){.build = build, .origin = CLKILN_ORIGIN_CALLER}, error);
    kiln_build_free(build);
    return NULL;
}

clkiln_program *clkiln_program_new_binary(clkiln_context *context, const void *binary, size_t size, const char *options,
                                          clkiln_error **error)
{
    if (KILN_ENTER_CL(error, context && binary && size, "a context and a binary") != CLKILN_OK)
        return NULL;
    return make(context, (kiln_bytes){binary, size}, false, options, error);
}

clkiln_program *clkiln_program_new_spirv(clkiln_context *context, const void *module, size_t size, const char *options,
                                         clkiln_error **error)
{
    if (KILN_ENTER_CL(error, context && module, "a context and a module") != CLKILN_OK)
        return NULL;
    kiln_bytes bytes = {module, size};
    if (size % 4 ||
        !(kiln_bytes_start_with(bytes, "\x03\x02\x23\x07") || kiln_bytes_start_with(bytes, "\x07\x23\x02\x03")))
        kiln_raise(error, CLKILN_ERROR_INVALID, "the module is not SPIR-V");
    else if (!clkiln_device_supports(context->device, CLKILN_FEATURE_SPIRV))
        kiln_raise(error, CLKILN_ERROR_UNSUPPORTED, "%s does not take SPIR-V; give it OpenCL C",
                   clkiln_device_name(context->device));
    else
        return make(context, bytes, true, options, error);
    return NULL;
}
