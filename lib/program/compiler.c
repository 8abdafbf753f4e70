#include "program/compiler.h"

#include <stdlib.h>
#include <unistd.h>

char *kiln_read_log(cl_program program, const clkiln_device *device)
{
    size_t size = 0;
    cl_int code = clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *raw = calloc(size + 1, 1);
    if (raw && code == CL_SUCCESS && size)
        code = clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, raw, NULL);
    if (!kiln_is_shortage(code))
        return raw;
    free(raw);
    return NULL;
}

static char *read_log(cl_program program, const clkiln_device *device, const kiln_input *input)
{
    char *raw = kiln_read_log(program, device);
    char *log = raw ? kiln_log_abstract(input, raw, device->driver->source_name, device->driver->log_noise) : NULL;
    free(raw);
    return log;
}

static cl_int keep_if_built(cl_program *program, cl_int code)
{
    if (code != CL_SUCCESS && *program) {
        clReleaseProgram(*program);
        *program = NULL;
    }
    return code;
}

/* Keeps the driver's own cache from spoiling the log. PoCL's goes by the preprocessed tokens and the options, and would
 * hand back the log of a text that differs only in its lines. NVIDIA's keeps no log, so it must never hit. */
static kiln_hash_name salt(const clkiln_device *device, const kiln_input *input, bool needs_log)
{
    const uint64_t unique[] = {kiln_now_ns(), (uint64_t)getpid()};
    bool fresh = needs_log && device->driver->forgets_log;
    return kiln_hash_to_name(
        kiln_hash_bytes(fresh ? (kiln_bytes){(const char *)unique, sizeof unique} : kiln_buffer_bytes(&input->text)));
}

cl_int kiln_compile(clkiln_context *context, const kiln_input *input, const char *appendix, cl_program *program,
                    char **log)
{
    const char *texts[] = {input->text.data, appendix};
    char *flags = kiln_format("%s -cl-kernel-arg-info -DCLKILN_INPUT_%s%s", kiln_buffer_text(&input->flags),
                              salt(context->device, input, log != NULL).text, appendix ? " -w" : "");
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    *program = flags ? clCreateProgramWithSource(context->id, appendix ? 2 : 1, texts, NULL, &code) : NULL;
    if (code == CL_SUCCESS) {
        code = clBuildProgram(*program, 1, &context->device->id, flags, NULL, NULL);
        if (log)
            *log = read_log(*program, context->device, input);
        if (log && !*log)
            code = CL_OUT_OF_HOST_MEMORY;
    }
    free(flags);
    return keep_if_built(program, code);
}

cl_int kiln_load(clkiln_context *context, kiln_bytes binary, const char *flags, cl_program *program)
{
    const unsigned char *bytes = (const unsigned char *)binary.data;
    cl_int code = CL_SUCCESS;
    *program = clCreateProgramWithBinary(context->id, 1, &context->device->id, &binary.size, &bytes, NULL, &code);
    if (code == CL_SUCCESS)
        code = clBuildProgram(*program, 1, &context->device->id, flags, NULL, NULL);
    return keep_if_built(program, code);
}

/* A program has a binary for each device of its context, and a caller's context may have several. */
cl_int kiln_fetch_binary(cl_program program, const clkiln_device *device, kiln_buffer *binary)
{
    enum {
        MAX_DEVICES = 64
    };
    cl_device_id devices[MAX_DEVICES] = {0};
    size_t sizes[MAX_DEVICES] = {0}, listed = 0, own = 0;
    unsigned char *places[MAX_DEVICES] = {0};
    cl_int code = clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &listed);
    size_t count = listed / sizeof(cl_device_id);
    while (own + 1 < count && devices[own] != device->id)
        own++;
    if (code == CL_SUCCESS)
        code = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
    if (code != CL_SUCCESS || sizes[own] == 0)
        return code;
    places[own] = kiln_buffer_extend(binary, sizes[own]);
    if (!places[own])
        return CL_OUT_OF_HOST_MEMORY;
    return clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *places, places, NULL);
}
