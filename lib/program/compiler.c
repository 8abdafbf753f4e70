#include "program/compiler.h"

#include "program/signature.h"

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

void kiln_take_report(const kiln_driver *driver, const char *own_flags, char *log, kiln_buffer *kept)
{
    if (!driver->report_option)
        return;
    bool is_asked_for = strstr(own_flags, driver->report_option);
    kiln_buffer report = {0};
    for (char *line = log, *next = log; *line; line = next) {
        size_t length = strcspn(line, "\n");
        next = line + length + (line[length] != '\0');
        if (!kiln_log_line_matches((kiln_bytes){line, length}, driver->report_lines))
            continue;
        kiln_buffer_add(&report, line, (size_t)(next - line));
        if (!is_asked_for)
            next = memmove(line, next, strlen(next) + 1);
    }
    bool is_better = report.size > kept->size && !report.failed;
    kiln_buffer_free(is_better ? kept : &report);
    if (is_better)
        *kept = report;
}

static cl_int keep_if_built(cl_program *program, cl_int code)
{
    if (code != CL_SUCCESS && *program) {
        clReleaseProgram(*program);
        *program = NULL;
    }
    return code;
}

static bool cache_sees_headers(const clkiln_device *device)
{
    const char *version = clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION);
    unsigned since = device->driver->cache_sees_headers_since;
    return since && version && strtoul(version, NULL, 10) >= since;
}

/* Keeps the driver's own cache from spoiling the log. PoCL's goes by the preprocessed tokens and the options, and would
 * hand back the log of a text that differs only in its lines. NVIDIA's keeps no log, so it must never hit. Nor need a
 * driver's cache go by all of the driver's settings.
 *
 * A source that clkiln cannot cache has only the driver's cache, which is worth more than its warnings. It gets that
 * unless an edit to a header could go unnoticed there. False if memory runs out. */
static bool make_salt(const clkiln_device *device, const kiln_input *input, bool needs_log, kiln_hash *salt)
{
    const uint64_t unique[] = {kiln_now_ns(), (uint64_t)getpid()};
    bool fresh =
        input->unit->uncacheable_reason ? !cache_sees_headers(device) : needs_log && device->driver->forgets_log;
    *salt =
        kiln_hash_bytes(fresh ? (kiln_bytes){(const char *)unique, sizeof unique} : kiln_buffer_bytes(&input->text));
    kiln_buffer settings = {0};
    kiln_driver_settings(device->driver, &settings);
    if (settings.size) {
        kiln_buffer_add(&settings, salt->bytes, sizeof salt->bytes);
        *salt = kiln_hash_bytes(kiln_buffer_bytes(&settings));
    }
    bool is_made = !settings.failed;
    kiln_buffer_free(&settings);
    return is_made;
}

/* The program is made even if it does not build, for the sake of its log. */
static cl_int build_source(clkiln_context *context, kiln_device_ids devices, const kiln_input *input,
                           const char *appendix, bool needs_log, const char *arg_info, cl_program *program)
{
    const char *texts[] = {input->text.data, appendix};
    /* The report costs nothing now, and another compile later. */
    const char *extra = needs_log ? context->device->driver->report_option : appendix ? "-w" : NULL;
    if (needs_log && extra && strstr(kiln_buffer_text(&input->flags), extra))
        extra = NULL;
    kiln_hash salt;
    char *flags = NULL;
    if (make_salt(context->device, input, needs_log, &salt))
        flags = kiln_format("%s%s " KILN_OWN_BUILD_MARK "%s%s%s", kiln_buffer_text(&input->flags), arg_info,
                            kiln_hash_to_name(salt).text, extra ? " " : "", extra ? extra : "");
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    *program = flags ? clCreateProgramWithSource(context->id, appendix ? 2 : 1, texts, NULL, &code) : NULL;
    if (code == CL_SUCCESS)
        code = clBuildProgram(*program, devices.count, devices.ids, flags, NULL, NULL);
    free(flags);
    return code;
}

static bool failed_on_parameterless_kernel(cl_program program, const clkiln_device *device)
{
    char *log = device->driver->parameterless_failure ? kiln_read_log(program, device) : NULL;
    bool failed = log && strstr(log, device->driver->parameterless_failure);
    free(log);
    return failed;
}

static bool has_no_parameters(cl_program program, const clkiln_device *device)
{
    kiln_signatures signatures;
    bool has_none = kiln_signatures_query(program, device, &signatures, NULL) == CLKILN_OK;
    for (size_t i = 0; has_none && i < signatures.count; i++)
        has_none = signatures.kernels[i].param_count == 0;
    kiln_signatures_free(&signatures);
    return has_none;
}

cl_int kiln_compile_for(clkiln_context *context, kiln_device_ids devices, const kiln_input *input, const char *appendix,
                        cl_program *program, char **log)
{
    const clkiln_device *device = context->device;
    cl_int code = build_source(context, devices, input, appendix, log != NULL, " -cl-kernel-arg-info", program);
    if (code == CL_BUILD_PROGRAM_FAILURE && failed_on_parameterless_kernel(*program, device)) {
        clReleaseProgram(*program);
        code = build_source(context, devices, input, appendix, log != NULL, "", program);
        /* Without their types, a launch could neither check nor convert the other kernels' arguments. */
        if (code == CL_SUCCESS && !has_no_parameters(*program, device)) {
            if (log)
                *log = strdup("One kernel has no parameters, and this driver then cannot tell those of the others. "
                              "Give it a parameter, or move it to a source of its own.\n");
            return keep_if_built(program, log && !*log ? CL_OUT_OF_HOST_MEMORY : CL_BUILD_PROGRAM_FAILURE);
        }
    }
    if (*program && log) {
        char *raw = kiln_read_log(*program, device);
        *log = raw ? kiln_log_abstract(input, raw, device->driver->source_name, device->driver->log_noise) : NULL;
        code = *log ? code : CL_OUT_OF_HOST_MEMORY;
        free(raw);
    }
    return keep_if_built(program, code);
}

cl_int kiln_compile(clkiln_context *context, const kiln_input *input, const char *appendix, cl_program *program,
                    char **log)
{
    return kiln_compile_for(context, (kiln_device_ids){&context->device->id, 1}, input, appendix, program, log);
}

cl_int kiln_load_for(cl_context context, kiln_device_ids devices, const size_t *sizes, const unsigned char **binaries,
                     const char *flags, cl_program *program)
{
    cl_int code = CL_SUCCESS;
    *program = clCreateProgramWithBinary(context, devices.count, devices.ids, sizes, binaries, NULL, &code);
    char *marked = kiln_setting("OPENCL_LAYERS") ? kiln_format("%s " KILN_OWN_BUILD_MARK "BINARY", flags) : NULL;
    if (code == CL_SUCCESS)
        code = clBuildProgram(*program, devices.count, devices.ids, marked ? marked : flags, NULL, NULL);
    free(marked);
    return keep_if_built(program, code);
}

cl_int kiln_load(clkiln_context *context, kiln_bytes binary, const char *flags, cl_program *program)
{
    const unsigned char *bytes = (const unsigned char *)binary.data;
    return kiln_load_for(context->id, (kiln_device_ids){&context->device->id, 1}, &binary.size, &bytes, flags, program);
}

/* PoCL lists every device of the context, yet gives sizes only for those that the program was built for, and it lists a
 * sub-device's parent in its place. The program was built for one device, so a binary that stands alone is that one's.
 */
static size_t own_binary(const cl_device_id *devices, const size_t *sizes, size_t count, cl_device_id device)
{
    size_t own = 0;
    for (size_t i = 0; i < count; i++)
        if (sizes[i] && (!sizes[own] || devices[i] == device))
            own = i;
    return own;
}

/* The arrays have an element for each device of the program. */
static cl_int fetch_own_binary(cl_program program, cl_device_id device, size_t count, cl_device_id *devices,
                               size_t *sizes, unsigned char **outputs, kiln_buffer *binary)
{
    cl_int code = clGetProgramInfo(program, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id), devices, NULL);
    if (code == CL_SUCCESS)
        code = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
    size_t own = code == CL_SUCCESS ? own_binary(devices, sizes, count, device) : 0, others = 1;
    if (code != CL_SUCCESS || sizes[own] == 0)
        return code;
    /* The specification lets a NULL skip a device, but Rusticl refuses one and PoCL writes through it. */
    for (size_t i = 0; i < count; i++)
        if (i != own && sizes[i] > others)
            others = sizes[i];
    unsigned char *unwanted = malloc(others);
    for (size_t i = 0; i < count; i++)
        outputs[i] = unwanted;
    outputs[own] = kiln_buffer_extend(binary, sizes[own]);
    code = unwanted && outputs[own]
               ? clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *outputs, outputs, NULL)
               : CL_OUT_OF_HOST_MEMORY;
    free(unwanted);
    return code;
}

/* A program has a binary for each device of its context, and a caller's context may have several. */
cl_int kiln_fetch_binary(cl_program program, const clkiln_device *device, kiln_buffer *binary)
{
    size_t listed = 0;
    cl_int code = clGetProgramInfo(program, CL_PROGRAM_DEVICES, 0, NULL, &listed);
    size_t count = listed / sizeof(cl_device_id), *sizes = calloc(count + 1, sizeof *sizes);
    cl_device_id *devices = calloc(count + 1, sizeof(cl_device_id));
    unsigned char **outputs = calloc(count + 1, sizeof *outputs);
    if (code == CL_SUCCESS)
        code = sizes && devices && outputs
                   ? fetch_own_binary(program, device->id, count, devices, sizes, outputs, binary)
                   : CL_OUT_OF_HOST_MEMORY;
    free(sizes);
    free(devices);
    free(outputs);
    return code;
}
