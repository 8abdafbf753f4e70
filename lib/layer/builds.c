#include "layer/builds.h"

#include "context/trace.h"
#include "layer/report.h"
#include "layer/settings.h"
#include "program/record.h"

#include <stdlib.h>

typedef void(CL_CALLBACK *notify_fn)(cl_program program, void *user);

/* One call of clBuildProgram or clCompileProgram. */
typedef struct call {
    kiln_host_program *program; /* NULL if the layer does not know it */
    kiln_device_ids devices;
    const char *options; /* may be NULL, which PoCL does not take for "" */
    uint64_t start_ns;
    const char *reason;  /* why the driver has to do it */
    clkiln_error *error; /* may hold the reason */
} call;

static const char library_reason[] = "the program uses libclkiln, which has cached it already";

static bool is_from_library(const call *c)
{
    return c->options && strstr(c->options, KILN_OWN_BUILD_MARK);
}

/* False if memory runs out. */
static bool keep_options(const call *c)
{
    return !c->options || (c->program->options = strdup(c->options));
}

static bool fails_on_miss(void)
{
    return kiln_layer_settings.cache.mode == CLKILN_CACHE_FAIL_ON_MISS;
}

static void report_passed(const char *title, const char *reason, uint64_t start_ns)
{
    kiln_trace_span(kiln_layer_settings.trace, "build by the driver", title, start_ns);
    kiln_report_build((kiln_build_report){"passed through", title, reason, start_ns, 0});
}

static void record_omitted(const kiln_program_input *input, const char *title, const char *reason)
{
    clkiln_error *omission = NULL;
    if (!kiln_layer_settings.record_path)
        return;
    if (input && input->kind == KILN_FROM_BINARIES)
        reason = "it came as a binary with no source; if the application has a cache of its own, empty that and record "
                 "into a new folder";
    kiln_raise(&omission, CLKILN_ERROR_UNSUPPORTED, "%s", reason);
    kiln_record_calls(&kiln_layer_settings, "programs", NULL, title, omission);
}

bool kiln_build_for_question(kiln_host_program *program, const char *question)
{
    const kiln_stand_in *stand_in = program->stand_in;
    if (program->driver_has_built || (fails_on_miss() && program->input.kind == KILN_FROM_SOURCE))
        return program->driver_has_built;
    uint64_t start_ns = kiln_now_ns();
    program->driver_has_built =
        clBuildProgram(program->id, stand_in->count, stand_in->devices, program->options, NULL, NULL) == CL_SUCCESS;
    char *reason = kiln_format("the program asked for %s, which the cache does not hold", question);
    report_passed(kiln_program_title(&program->input, stand_in->id).text, reason, start_ns);
    free(reason);
    return program->driver_has_built;
}

/* False if the driver will not tell. */
static bool list_devices(cl_program program, kiln_buffer *list)
{
    size_t size = 0;
    return clGetProgramInfo(program, CL_PROGRAM_DEVICES, 0, NULL, &size) == CL_SUCCESS && size &&
           kiln_buffer_extend(list, size) &&
           clGetProgramInfo(program, CL_PROGRAM_DEVICES, size, list->data, NULL) == CL_SUCCESS;
}

/* Whether each of some devices is among others, and is named once. */
static bool is_subset(kiln_device_ids some, kiln_device_ids others)
{
    size_t found = 0;
    for (size_t i = 0; i < others.count; i++) {
        size_t j = 0;
        while (j < some.count && some.ids[j] != others.ids[i])
            j++;
        found += j < some.count;
    }
    return found == some.count;
}

/* Readies a program for another build, which replaces the last one only on the devices that it names. */
static cl_int clear_last_build(kiln_host_program *program, kiln_device_ids devices)
{
    const kiln_stand_in *last = program->stand_in;
    if (program->kernel_count)
        return CL_INVALID_OPERATION;
    if (last && devices.count && !is_subset((kiln_device_ids){last->devices, last->count}, devices))
        kiln_build_for_question(program, "a second build on other devices");
    kiln_host_program_reset(program);
    return CL_SUCCESS;
}

/* NULL, or why the cache cannot serve the call whatever its source is. */
static const char *find_obstacle(const call *c, kiln_device_ids all)
{
    if (is_from_library(c))
        return library_reason;
    if (c->program->input.kind == KILN_FROM_IL)
        return "it came as IL, such as SPIR-V, with no source";
    if (kiln_layer_settings.cache.mode == CLKILN_CACHE_OFF && !kiln_layer_settings.record_path &&
        !kiln_layer_settings.capture)
        return "the cache is off";
    if (kiln_forked())
        return "the process was forked from one that had built a program";
    if (c->program->driver_has_built)
        return "the driver has built this cl_program before";
    return all.count && is_subset(c->devices, all) ? NULL : "its devices are not those that the driver lists for it";
}

/* The error of a miss advises precompiling, which cannot help a program that has no source. */
static const char *reason_of_error(const call *c)
{
    clkiln_status status = clkiln_error_status(c->error);
    if (status == CLKILN_ERROR_CACHE_MISS && c->program->input.kind == KILN_FROM_BINARIES)
        return "no entry is for this binary, and the cache mode is fail-on-miss";
    return status == CLKILN_ERROR_BUILD ? "it does not build" : clkiln_error_message(c->error);
}

static void try_cache(call *c)
{
    kiln_host_program *program = c->program;
    kiln_buffer list = {0};
    bool is_listed = list_devices(program->id, &list);
    const kiln_device_ids all = {KILN_ITEMS(&list, cl_device_id),
                                 is_listed ? (cl_uint)KILN_ITEM_COUNT(&list, cl_device_id) : 0};
    bool is_for_all = !c->devices.count || c->devices.count == all.count;
    c->reason = find_obstacle(c, all);
    kiln_stand_in *stand_in = NULL;
    if (!c->reason && !keep_options(c))
        kiln_raise_memory(&c->error);
    else if (!c->reason)
        stand_in =
            kiln_stand_in_new(&program->input, is_for_all ? all : c->devices, c->options ? c->options : "", &c->error);
    if (stand_in) {
        stand_in->is_for_all_devices = is_for_all;
        program->stand_in = stand_in;
    } else if (!c->reason) {
        c->reason = reason_of_error(c);
    }
    kiln_buffer_free(&list);
}

/* Under fail-on-miss, fails a call that would compile, and returns whether it did. Loading a binary is allowed, as a
 * portable entry is. */
static bool refuse(call *c)
{
    kiln_host_program *program = c->program;
    if (!fails_on_miss() || c->reason == library_reason || program->input.kind == KILN_FROM_BINARIES)
        return false;
    kiln_title title = kiln_program_title(&program->input, NULL);
    kiln_host_program_reset(program);
    keep_options(c);
    program->refusal =
        clkiln_error_status(c->error) == CLKILN_ERROR_CACHE_MISS
            ? strdup(c->reason)
            : kiln_format("%s cannot be cached, and the cache mode is fail-on-miss: %s", title.text, c->reason);
    const char *log = program->refusal ? program->refusal : c->reason;
    kiln_log(&kiln_layer_logger, CLKILN_LOG_WARNING, "%s", log);
    kiln_report_build((kiln_build_report){"refused", title.text, log, c->start_ns, 0});
    return true;
}

/* Settles the call if the layer can, and returns true with its code. A separate compile has a reason already. */
static bool settle(call *c, cl_int failure, cl_int *code)
{
    kiln_host_program *program = c->program;
    pthread_mutex_lock(&program->lock);
    *code = clear_last_build(program, c->devices);
    if (*code == CL_SUCCESS && !c->reason)
        try_cache(c);
    if (*code == CL_SUCCESS && c->reason && refuse(c))
        *code = failure;
    bool is_settled = *code != CL_SUCCESS || !c->reason;
    program->driver_has_built |= !is_settled;
    if (*code == CL_SUCCESS && !c->reason && program->input.kind == KILN_FROM_BINARIES &&
        kiln_layer_settings.record_path)
        record_omitted(&program->input, kiln_program_title(&program->input, program->stand_in->id).text, NULL);
    pthread_mutex_unlock(&program->lock);
    return is_settled;
}

/* The driver reports a malformed call itself. */
static bool is_well_formed(cl_uint count, const cl_device_id *devices, notify_fn notify, const void *user)
{
    return !count == !devices && (notify || !user);
}

static cl_int end_settled(call *c, cl_int code, notify_fn notify, void *user)
{
    clkiln_error_free(c->error);
    if (notify && code != CL_INVALID_OPERATION)
        notify(c->program->id, user);
    return code;
}

static bool is_observed(void)
{
    return kiln_reports_builds() || kiln_layer_settings.record_path || kiln_layer_settings.trace;
}

/* The host's callback may release the program before the driver returns, so it is held meanwhile. */
static void begin_passed(const call *c)
{
    if (c->program && is_observed()) {
        kiln_host_program_ref(c->program->id);
        clRetainProgram(c->program->id);
    }
}

/* built is NULL unless the driver has finished. */
static cl_int end_passed(call *c, cl_program built, cl_int code)
{
    const kiln_program_input *input = c->program ? &c->program->input : NULL;
    if (is_observed()) {
        kiln_title title = kiln_program_title(input, code == CL_SUCCESS ? built : NULL);
        report_passed(title.text, c->reason, c->start_ns);
        if (code == CL_SUCCESS && c->reason != library_reason)
            record_omitted(input, title.text, c->reason);
    }
    if (c->program && is_observed()) {
        cl_program id = c->program->id;
        kiln_host_program_unref(id);
        clReleaseProgram(id);
    }
    clkiln_error_free(c->error);
    return code;
}

static cl_int CL_API_CALL build(cl_program id, cl_uint count, const cl_device_id *devices, const char *options,
                                notify_fn notify, void *user)
{
    if (!id || !is_well_formed(count, devices, notify, user))
        return clBuildProgram(id, count, devices, options, notify, user);
    call c = {kiln_host_program_find(id), {devices, count}, options, kiln_now_ns(), NULL, NULL};
    cl_int code;
    if (!c.program)
        c.reason = is_from_library(&c) ? library_reason : "it came with neither a source nor a binary";
    else if (settle(&c, CL_BUILD_PROGRAM_FAILURE, &code))
        return end_settled(&c, code, notify, user);
    begin_passed(&c);
    return end_passed(&c, notify ? NULL : id, clBuildProgram(id, count, devices, options, notify, user));
}

static cl_int CL_API_CALL compile(cl_program id, cl_uint count, const cl_device_id *devices, const char *options,
                                  cl_uint header_count, const cl_program *headers, const char **header_names,
                                  notify_fn notify, void *user)
{
    if (!id || !is_well_formed(count, devices, notify, user))
        return clCompileProgram(id, count, devices, options, header_count, headers, header_names, notify, user);
    call c = {kiln_host_program_find(id),
              {devices, count},
              options,
              kiln_now_ns(),
              "it is compiled separately, with clCompileProgram",
              NULL};
    cl_int code;
    if (c.program && settle(&c, CL_COMPILE_PROGRAM_FAILURE, &code))
        return end_settled(&c, code, notify, user);
    begin_passed(&c);
    return end_passed(&c, NULL,
                      clCompileProgram(id, count, devices, options, header_count, headers, header_names, notify, user));
}

static cl_program CL_API_CALL link_programs(cl_context context, cl_uint count, const cl_device_id *devices,
                                            const char *options, cl_uint input_count, const cl_program *inputs,
                                            notify_fn notify, void *user, cl_int *code)
{
    call c = {.start_ns = kiln_now_ns(), .reason = "it is linked separately, with clLinkProgram"};
    cl_int own = CL_SUCCESS;
    cl_program linked = clLinkProgram(context, count, devices, options, input_count, inputs, notify, user, &own);
    end_passed(&c, notify ? NULL : linked, own);
    if (code)
        *code = own;
    return linked;
}

void kiln_intercept_builds(cl_icd_dispatch *table)
{
    table->clBuildProgram = build;
    table->clCompileProgram = compile;
    table->clLinkProgram = link_programs;
}
