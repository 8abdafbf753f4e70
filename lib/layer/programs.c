#include "layer/programs.h"

#include "layer/builds.h"
#include "layer/query.h"
#include "source/input.h"

#include <stdlib.h>

static cl_program CL_API_CALL create_from_source(cl_context context, cl_uint count, const char **texts,
                                                 const size_t *sizes, cl_int *code)
{
    cl_program id = clCreateProgramWithSource(context, count, texts, sizes, code);
    kiln_program_input input = {.kind = KILN_FROM_SOURCE, .context = context};
    for (size_t i = 0; id && i < count; i++)
        kiln_buffer_add(&input.bytes, texts[i], sizes && sizes[i] ? sizes[i] : strlen(texts[i]));
    if (id)
        kiln_host_program_add(id, &input);
    return id;
}

static cl_program CL_API_CALL create_from_binaries(cl_context context, cl_uint count, const cl_device_id *devices,
                                                   const size_t *sizes, const unsigned char **binaries,
                                                   cl_int *statuses, cl_int *code)
{
    cl_program id = clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, code);
    kiln_program_input input = {.kind = KILN_FROM_BINARIES, .context = context};
    for (size_t i = 0; id && i < count; i++) {
        const kiln_host_binary binary = {devices[i], input.bytes.size, sizes[i]};
        kiln_buffer_add(&input.binaries, &binary, sizeof binary);
        kiln_buffer_add(&input.bytes, binaries[i], sizes[i]);
    }
    if (id)
        kiln_host_program_add(id, &input);
    return id;
}

static cl_program CL_API_CALL create_from_il(cl_context context, const void *il, size_t size, cl_int *code)
{
    cl_program id = clCreateProgramWithIL(context, il, size, code);
    if (id)
        kiln_host_program_add(id, &(kiln_program_input){.kind = KILN_FROM_IL, .context = context});
    return id;
}

static cl_int CL_API_CALL retain(cl_program id)
{
    cl_int code = clRetainProgram(id);
    if (code == CL_SUCCESS)
        kiln_host_program_ref(id);
    return code;
}

static cl_int CL_API_CALL release(cl_program id)
{
    kiln_host_program_unref(id);
    return clReleaseProgram(id);
}

/* Some drivers count a program's kernels. The stand-in's count shows whether this one does. */
static cl_int count_references(const kiln_host_program *program, kiln_query query)
{
    cl_uint own = 0, other = 0;
    cl_int code = clGetProgramInfo(program->id, CL_PROGRAM_REFERENCE_COUNT, sizeof own, &own, NULL);
    if (code == CL_SUCCESS)
        code = clGetProgramInfo(program->stand_in->id, CL_PROGRAM_REFERENCE_COUNT, sizeof other, &other, NULL);
    cl_uint count = own - (cl_uint)program->kernel_count + other - 1;
    return code == CL_SUCCESS ? kiln_answer(query, &count, sizeof count) : code;
}

/* A host that gave binaries gets the same ones back. */
static cl_int answer_binaries(const kiln_host_program *program, cl_program_info name, kiln_query query)
{
    kiln_stand_in *stand_in = program->stand_in;
    bool are_given = program->input.kind == KILN_FROM_BINARIES;
    size_t size = stand_in->count * (name == CL_PROGRAM_BINARIES ? sizeof(char *) : sizeof(size_t));
    if (query.value && query.capacity < size)
        return CL_INVALID_VALUE;
    cl_int code = query.value && !are_given ? kiln_stand_in_read_binaries(stand_in) : CL_SUCCESS;
    if (code != CL_SUCCESS)
        return code;
    for (size_t i = 0; query.value && i < stand_in->count; i++) {
        kiln_bytes binary = are_given ? kiln_host_binary_for(&program->input, stand_in->devices[i])
                                      : kiln_buffer_bytes(&stand_in->binaries[i]);
        if (name == CL_PROGRAM_BINARY_SIZES)
            ((size_t *)query.value)[i] = binary.size;
        else if (binary.size && ((char **)query.value)[i])
            memcpy(((char **)query.value)[i], binary.data, binary.size);
    }
    if (query.size)
        *query.size = size;
    return CL_SUCCESS;
}

static cl_int served_info(kiln_host_program *program, cl_program_info name, kiln_query query)
{
    const kiln_stand_in *stand_in = program->stand_in;
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return count_references(program, query);
    case CL_PROGRAM_CONTEXT:
    case CL_PROGRAM_NUM_DEVICES:
    case CL_PROGRAM_DEVICES:
    case CL_PROGRAM_SOURCE:
    case CL_PROGRAM_IL:
        return clGetProgramInfo(program->id, name, KILN_QUERY_ARGS(query));
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        /* Drivers differ in how they lay these out when some devices have no binary. */
        if (!stand_in->is_for_all_devices) {
            kiln_build_for_question(program, "the binaries of devices that it was not built for");
            return clGetProgramInfo(program->id, name, KILN_QUERY_ARGS(query));
        }
        return answer_binaries(program, name, query);
    default:
        return clGetProgramInfo(stand_in->id, name, KILN_QUERY_ARGS(query));
    }
}

static cl_int CL_API_CALL program_info(cl_program id, cl_program_info name, size_t capacity, void *value, size_t *size)
{
    kiln_host_program *program = kiln_host_program_find(id);
    if (!program || !program->stand_in)
        return clGetProgramInfo(id, name, capacity, value, size);
    pthread_mutex_lock(&program->lock);
    cl_int code = program->stand_in ? served_info(program, name, (kiln_query){capacity, value, size})
                                    : clGetProgramInfo(id, name, capacity, value, size);
    pthread_mutex_unlock(&program->lock);
    return code;
}

static cl_int answer_log(const kiln_build *build, kiln_query query)
{
    char *log = kiln_log_show(build->request.unit, build->log);
    cl_int code = log ? kiln_answer_text(query, log) : CL_OUT_OF_HOST_MEMORY;
    free(log);
    return code;
}

/* PoCL lists a sub-device's parent in its place, and answers for the parent. */
static const kiln_build *build_asked_about(const kiln_stand_in *stand_in, cl_device_id device)
{
    const kiln_build *build = kiln_stand_in_build(stand_in, device);
    while (!build && device && stand_in->is_for_all_devices &&
           clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &device, NULL) == CL_SUCCESS)
        build = kiln_stand_in_build(stand_in, device);
    return build;
}

static cl_int served_build_info(kiln_host_program *program, cl_device_id device, cl_program_build_info name,
                                kiln_query query)
{
    const kiln_stand_in *stand_in = program->stand_in;
    const kiln_build *build = build_asked_about(stand_in, device);
    if (!build) {
        if (device)
            kiln_build_for_question(program, "the state of a device that it was not built for");
        return clGetProgramBuildInfo(program->id, device, name, KILN_QUERY_ARGS(query));
    }
    if (name == CL_PROGRAM_BUILD_OPTIONS)
        return kiln_answer_text(query, program->options ? program->options : "");
    if (name == CL_PROGRAM_BUILD_LOG)
        return answer_log(build, query);
    return clGetProgramBuildInfo(stand_in->id, device, name, KILN_QUERY_ARGS(query));
}

static cl_int refused_build_info(const kiln_host_program *program, cl_device_id device, cl_program_build_info name,
                                 kiln_query query)
{
    const cl_build_status status = CL_BUILD_ERROR;
    if (name == CL_PROGRAM_BUILD_STATUS)
        return kiln_answer(query, &status, sizeof status);
    if (name == CL_PROGRAM_BUILD_LOG)
        return kiln_answer_text(query, program->refusal);
    if (name == CL_PROGRAM_BUILD_OPTIONS && program->options)
        return kiln_answer_text(query, program->options);
    return clGetProgramBuildInfo(program->id, device, name, KILN_QUERY_ARGS(query));
}

static cl_int CL_API_CALL build_info(cl_program id, cl_device_id device, cl_program_build_info name, size_t capacity,
                                     void *value, size_t *size)
{
    kiln_host_program *program = kiln_host_program_find(id);
    if (!program)
        return clGetProgramBuildInfo(id, device, name, capacity, value, size);
    const kiln_query query = {capacity, value, size};
    pthread_mutex_lock(&program->lock);
    cl_int code = program->stand_in  ? served_build_info(program, device, name, query)
                  : program->refusal ? refused_build_info(program, device, name, query)
                                     : clGetProgramBuildInfo(id, device, name, capacity, value, size);
    pthread_mutex_unlock(&program->lock);
    return code;
}

/* Whether the driver counts a program as a reference to its context, which has this count now. */
static bool counts_programs(cl_context context, cl_uint count)
{
    cl_uint with_another = 0;
    cl_program another = clCreateProgramWithSource(context, 1, (const char *[]){"\n"}, NULL, NULL);
    if (another) {
        clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof with_another, &with_another, NULL);
        clReleaseProgram(another);
    }
    return with_another > count;
}

static cl_int CL_API_CALL context_info(cl_context context, cl_context_info name, size_t capacity, void *value,
                                       size_t *size)
{
    cl_int code = clGetContextInfo(context, name, capacity, value, size);
    if (code == CL_SUCCESS && value && name == CL_CONTEXT_REFERENCE_COUNT) {
        cl_uint *count = value, hidden = kiln_stand_ins_of(context);
        if (hidden && hidden < *count && counts_programs(context, *count))
            *count -= hidden;
    }
    return code;
}

void kiln_intercept_programs(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_from_source;
    table->clCreateProgramWithBinary = create_from_binaries;
    table->clCreateProgramWithIL = create_from_il;
    table->clRetainProgram = retain;
    table->clReleaseProgram = release;
    table->clGetProgramInfo = program_info;
    table->clGetProgramBuildInfo = build_info;
    table->clGetContextInfo = context_info;
}
