/* Getting a program from a cache or from the compiler, and keeping the cache right about it. */
#include "program/build.h"

#include "base/file.h"
#include "context/trace.h"
#include "program/compiler.h"
#include "program/kernel-info.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LOG_IN_MESSAGE = 4000,
    MAX_OPTIONS_IN_MESSAGE = 400
};

/* What a look in the caches came to, short of a program. */
typedef enum miss {
    MISS_ABSENT,
    MISS_REFUSED_PORTABLE,
    MISS_REFUSED_NATIVE,
    MISS_REFUSED_AGAIN,
    MISS_NO_BINARY,  /* the entry says that the driver gave none */
    MISS_UNLOADABLE, /* the entry says that there is no use in storing one */
} miss;

kiln_build *kiln_build_new(clkiln_context *context, kiln_request *request)
{
    kiln_build *build = calloc(1, sizeof *build);
    if (!build)
        return NULL;
    build->context = context;
    build->request = *request;
    build->key_name = kiln_hash_to_name(request->key);
    pthread_mutex_init(&build->lock, NULL);
    *request = (kiln_request){0};
    return build;
}

void kiln_build_free(kiln_build *build)
{
    if (build->id)
        clReleaseProgram(build->id);
    free(build->entry_points);
    free(build->log);
    kiln_buffer_free(&build->kernel_info);
    kiln_buffer_free(&build->report);
    kiln_signatures_free(&build->signatures);
    kiln_request_free(&build->request);
    pthread_mutex_destroy(&build->lock);
    free(build);
}

/* NULL if memory runs out. */
static char *describe_options(const kiln_unit *unit)
{
    kiln_buffer text = {0};
    kiln_buffer_printf(&text, "%.*s", MAX_OPTIONS_IN_MESSAGE, kiln_buffer_text(&unit->options.canonical));
    kiln_bytes rest = {kiln_buffer_text(&unit->options.folders),
                       unit->options.folders.size - unit->options.extra_folders_size};
    for (kiln_bytes folder; text.size < 2 * (size_t)MAX_OPTIONS_IN_MESSAGE && kiln_bytes_split(&rest, '\0', &folder);) {
        kiln_options_add_word(&text, "-I");
        kiln_options_add_word(&text, folder.data);
    }
    if (!text.size)
        kiln_buffer_puts(&text, "no options");
    if (unit->extra)
        kiln_buffer_printf(&text, ", and %.*s from the driver's environment", MAX_OPTIONS_IN_MESSAGE, unit->extra);
    return kiln_buffer_take(&text);
}

static clkiln_status raise_rejection(const kiln_build *build, const kiln_unit *unit, cl_int code, const char *raw_log,
                                     clkiln_error **error)
{
    char *options = describe_options(unit), *log = kiln_log_show(unit, raw_log), *message = NULL;
    if (options && log) {
        size_t length = strlen(log), shown = length < MAX_LOG_IN_MESSAGE ? length - (length > 0) : MAX_LOG_IN_MESSAGE;
        message = kiln_format("%s does not build on %s with %s (%s)%s%.*s%s", kiln_unit_title(unit),
                              clkiln_device_name(build->context->device), options, kiln_cl_name(code),
                              length ? ":\n" : ", and the driver's log is blank", (int)shown, log,
                              length < MAX_LOG_IN_MESSAGE ? "" : "...");
    }
    kiln_raise_copy(error, &(clkiln_error){CLKILN_ERROR_BUILD, code, kiln_cl_name(code), message, log});
    free(message);
    free(options);
    free(log);
    return CLKILN_ERROR_BUILD;
}

clkiln_status kiln_build_raise(const kiln_build *build, const kiln_unit *unit, clkiln_error **error)
{
    return raise_rejection(build, unit, build->rejection, build->log, error);
}

static miss note_refusal(const kiln_build *build, const kiln_entry *entry, cl_int code)
{
    kiln_log(&build->context->logger, CLKILN_LOG_WARNING, "the driver refuses the cached %s code of %s (%s)",
             clkiln_code_name(entry->code), kiln_unit_title(build->request.unit), kiln_cl_name(code));
    if (entry->code == CLKILN_CODE_NATIVE && build->context->device->driver->finish)
        return MISS_REFUSED_NATIVE;
    return kiln_bytes_are(entry->fields[KILN_FIELD_REFUSED], "portable") ? MISS_REFUSED_AGAIN : MISS_REFUSED_PORTABLE;
}

static clkiln_status load_entry(kiln_build *build, const kiln_entry *entry, miss *missed, clkiln_error **error)
{
    clkiln_status status = kiln_entry_signatures(build->context->device, entry, &build->signatures);
    if (status != CLKILN_OK)
        return status == CLKILN_ERROR_MEMORY ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
    const char *flags = kiln_buffer_text(&build->request.unit->options.flags);
    cl_int code = kiln_load(build->context, entry->fields[KILN_FIELD_CODE], flags, &build->id);
    if (kiln_is_shortage(code))
        return KILN_CHECK_CL(error, code, "cannot load %s", kiln_unit_title(build->request.unit));
    if (code != CL_SUCCESS) {
        *missed = note_refusal(build, entry, code);
        return CLKILN_OK;
    }
    build->origin = CLKILN_ORIGIN_DISK;
    build->from_binary = true;
    build->may_improve = entry->code == CLKILN_CODE_PORTABLE;
    kiln_buffer_add(&build->kernel_info, entry->fields[KILN_FIELD_KERNEL_INFO].data,
                    entry->fields[KILN_FIELD_KERNEL_INFO].size);
    kiln_buffer_add(&build->report, entry->fields[KILN_FIELD_REPORT].data, entry->fields[KILN_FIELD_REPORT].size);
    build->log = strdup(entry->fields[KILN_FIELD_LOG].data);
    return build->log ? CLKILN_OK : KILN_FAIL_MEMORY(error);
}

/* Sets build->id on a hit. */
static clkiln_status try_caches(kiln_build *build, unsigned look, miss *missed, clkiln_error **error)
{
    clkiln_context *context = build->context;
    kiln_entry entry;
    uint64_t start = kiln_now_ns();
    const char *folder = kiln_request_load(context, &build->request, look, &entry);
    clkiln_status status = CLKILN_OK;
    *missed = MISS_ABSENT;
    if (folder && entry.code == CLKILN_CODE_NONE)
        *missed = entry.fields[KILN_FIELD_REFUSED].size ? MISS_UNLOADABLE : MISS_NO_BINARY;
    else if (folder)
        status = load_entry(build, &entry, missed, error);
    if (build->id) {
        kiln_count(context, CLKILN_COUNT_DISK_HITS);
        kiln_trace_span(context->trace, "disk hit", kiln_unit_title(build->request.unit), start);
        kiln_log(&context->logger, CLKILN_LOG_INFO, "%s: %s code from %s/%s" KILN_ENTRY_SUFFIX,
                 kiln_unit_title(build->request.unit), clkiln_code_name(entry.code), folder, build->key_name.text);
    } else {
        kiln_signatures_free(&build->signatures);
    }
    kiln_entry_free(&entry);
    return status;
}

static clkiln_status fail_on_miss(const kiln_build *build, miss missed, clkiln_error **error)
{
    clkiln_explanation *why = missed == MISS_ABSENT ? kiln_explain(build->context, &build->request, NULL) : NULL;
    kiln_raise(error, CLKILN_ERROR_CACHE_MISS,
               "%s is not cached, and the cache mode is fail-on-miss; run `clkiln precompile`:\n%s",
               kiln_unit_title(build->request.unit), why ? why->reason : "the driver has no binary that it will load");
    free(why);
    return CLKILN_ERROR_CACHE_MISS;
}

/* On its first compile a build also gets its log and signatures. */
static clkiln_status compile(kiln_build *build, bool is_first, const char *appendix, cl_program *program,
                             clkiln_error **error)
{
    clkiln_context *context = build->context;
    const kiln_unit *unit = build->request.unit;
    kiln_input input;
    char *log = NULL;
    uint64_t start = kiln_now_ns();
    clkiln_status status = kiln_input_make(unit, &input, error);
    if (status == CLKILN_OK) {
        kiln_count(context, CLKILN_COUNT_COMPILES);
        kiln_bytes binary = build->request.binary;
        cl_int code = binary.size ? kiln_load(context, binary, kiln_buffer_text(&input.flags), program)
                                  : kiln_compile(context, &input, appendix, program, &log);
        if (binary.size && code == CL_SUCCESS && !(log = kiln_read_log(*program, context->device)))
            code = CL_OUT_OF_HOST_MEMORY;
        if (log && !binary.size)
            kiln_take_report(context->device->driver, kiln_buffer_text(&unit->options.flags), log, &build->report);
        build->compile_ns = kiln_now_ns() - start;
        bool rejected = code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS;
        status = rejected ? raise_rejection(build, unit, code, log ? log : "", error)
                          : KILN_CHECK_CL(error, code, "cannot compile %s", kiln_unit_title(unit));
        if (is_first) {
            build->rejection = rejected && log ? code : CL_SUCCESS;
            build->log = log;
            log = NULL;
        }
    }
    if (status == CLKILN_OK && is_first)
        status = kiln_signatures_query(*program, context->device, &build->signatures, error);
    if (status == CLKILN_OK && is_first)
        kiln_kernel_info_query(*program, &build->signatures,
                               strstr(kiln_buffer_text(&input.flags), "-cl-kernel-arg-info"), &build->kernel_info);
    if (status == CLKILN_OK && is_first && !build->request.skips_types) {
        cl_int code = kiln_resolve_types(context, &input, &build->signatures);
        status = KILN_CHECK_CL(error, code, "cannot resolve the parameter types of %s", kiln_unit_title(unit));
    }
    kiln_trace_span(context->trace, "compile", kiln_unit_title(unit), start);
    free(log);
    kiln_input_free(&input);
    return status;
}

/* An entry remembers what the driver refused, so that one that will never load is not written at every run. */
static void describe_code(const kiln_driver *driver, kiln_entry *entry, miss missed)
{
    entry->code = !entry->fields[KILN_FIELD_CODE].size ? CLKILN_CODE_NONE
                  : driver->gives_native_code          ? CLKILN_CODE_NATIVE
                                                       : CLKILN_CODE_PORTABLE;
    if (missed == MISS_REFUSED_AGAIN)
        kiln_entry_set_note(entry, "the driver refuses its own binaries", false);
    else if (entry->code == CLKILN_CODE_NONE)
        kiln_entry_set_note(entry, "the driver gives no binary", false);
    else if (missed == MISS_REFUSED_NATIVE)
        kiln_entry_set_note(entry, "the driver refused the native code", false);
    else
        kiln_entry_set_note(entry, driver->portable_reason, true);
    if (missed == MISS_REFUSED_NATIVE)
        entry->fields[KILN_FIELD_REFUSED] = kiln_bytes_of("native");
    else if (missed == MISS_REFUSED_PORTABLE || missed == MISS_REFUSED_AGAIN)
        entry->fields[KILN_FIELD_REFUSED] = kiln_bytes_of("portable");
}

static clkiln_status write_entry(kiln_build *build, kiln_bytes binary, miss missed, clkiln_error **error)
{
    clkiln_context *context = build->context;
    kiln_buffer signatures = {0};
    kiln_signatures_encode(&build->signatures, &signatures);
    kiln_entry entry = kiln_request_entry(&build->request);
    entry.fields[KILN_FIELD_SIGNATURES] = kiln_buffer_bytes(&signatures);
    entry.fields[KILN_FIELD_LOG] = kiln_bytes_of(build->log);
    entry.fields[KILN_FIELD_KERNEL_INFO] = kiln_buffer_bytes(&build->kernel_info);
    entry.fields[KILN_FIELD_REPORT] = kiln_buffer_bytes(&build->report);
    entry.fields[KILN_FIELD_CODE] = binary;
    entry.fields[KILN_FIELD_REVISION] = kiln_bytes_of(KILN_ENTRY_REVISION);
    if (build->request.skips_types && kiln_has_types_to_resolve(&build->signatures))
        entry.fields[KILN_FIELD_UNRESOLVED] = kiln_bytes_of("yes");
    char compile_time[24];
    snprintf(compile_time, sizeof compile_time, "%" PRIu64, build->compile_ns / 1000);
    entry.fields[KILN_FIELD_COMPILE_TIME] = kiln_bytes_of(compile_time);
    describe_code(context->device->driver, &entry, missed);
    clkiln_status status = kiln_buffer_check(&signatures, error);
    if (status == CLKILN_OK)
        status = kiln_cache_store(&context->cache, build->request.key, &entry, error);
    if (status == CLKILN_OK) {
        kiln_count(context, CLKILN_COUNT_STORES);
        build->may_improve = true;
    }
    kiln_buffer_free(&signatures);
    return status;
}

/* With error NULL, trouble is logged instead. */
static clkiln_status store(kiln_build *build, miss missed, clkiln_error **error)
{
    clkiln_context *context = build->context;
    if (missed == MISS_UNLOADABLE || !kiln_cache_writes(&context->cache))
        return CLKILN_OK;
    kiln_buffer binary = {0};
    cl_int code = missed == MISS_REFUSED_AGAIN ? CL_SUCCESS : kiln_fetch_binary(build->id, context->device, &binary);
    clkiln_status status =
        KILN_CHECK_CL(error, code, "cannot fetch the binary of %s", kiln_unit_title(build->request.unit));
    if (status == CLKILN_OK && (binary.size || missed != MISS_NO_BINARY))
        status = write_entry(build, kiln_buffer_bytes(&binary), missed, error);
    else if (status != CLKILN_OK && !error)
        kiln_log(&context->logger, CLKILN_LOG_WARNING, "%s is not cached, for the driver gives no binary (%s)",
                 kiln_unit_title(build->request.unit), kiln_cl_name(code));
    kiln_buffer_free(&binary);
    return status;
}

static clkiln_status compile_and_store(kiln_build *build, miss missed, bool installing, clkiln_error **error)
{
    const kiln_unit *unit = build->request.unit;
    uint64_t start = kiln_now_ns();
    build->origin = CLKILN_ORIGIN_COMPILER;
    clkiln_status status = compile(build, true, NULL, &build->id, error);
    if (status != CLKILN_OK)
        return status;
    kiln_log(&build->context->logger, CLKILN_LOG_INFO, "%s: compiled as %s in %u ms", kiln_unit_title(unit),
             build->key_name.text, (unsigned)((kiln_now_ns() - start) / 1000000));
    if (unit->uncacheable_reason) {
        kiln_log(&build->context->logger, CLKILN_LOG_WARNING, "%s is not cached: %s", kiln_unit_title(unit),
                 unit->uncacheable_reason);
        return CLKILN_OK;
    }
    clkiln_error *trouble = NULL;
    store(build, missed, installing ? &trouble : NULL);
    return kiln_forward(error, trouble);
}

static clkiln_status find_or_compile(kiln_build *build, bool installing, clkiln_error **error)
{
    kiln_cache *cache = &build->context->cache;
    bool cacheable = !build->request.unit->uncacheable_reason;
    miss missed = MISS_ABSENT;
    clkiln_status status = CLKILN_OK;
    if (cacheable)
        status = try_caches(build, KILN_LOOK_USE | (installing ? KILN_LOOK_OWN_ONLY : 0), &missed, error);
    if (status != CLKILN_OK || build->id)
        return status;
    if (cache->mode == CLKILN_CACHE_FAIL_ON_MISS)
        return fail_on_miss(build, missed, error);
    int claim = cacheable && missed == MISS_ABSENT ? kiln_cache_claim(cache, build->request.key, true) : -1;
    /* Whoever held the claim may have stored it. */
    if (claim >= 0)
        status = try_caches(build, KILN_LOOK_OWN_ONLY, &missed, error);
    if (status == CLKILN_OK && !build->id)
        status = compile_and_store(build, missed, installing, error);
    kiln_unlock(claim);
    return status;
}

clkiln_status kiln_build_obtain(kiln_build *build, bool installing, clkiln_error **error)
{
    clkiln_status status = find_or_compile(build, installing, error);
    return status == CLKILN_OK ? kiln_build_complete(build, error) : status;
}

clkiln_status kiln_build_complete(kiln_build *build, clkiln_error **error)
{
    build->entry_points = calloc(build->signatures.count + 1, sizeof *build->entry_points);
    return build->entry_points ? CLKILN_OK : KILN_FAIL_MEMORY(error);
}

bool kiln_build_may_compile_again(const kiln_build *build)
{
    return build->request.unit && !build->request.binary.size &&
           build->context->cache.mode != CLKILN_CACHE_FAIL_ON_MISS;
}

clkiln_status kiln_build_compile_again(kiln_build *build, const char *appendix, cl_program *program,
                                       clkiln_error **error)
{
    return compile(build, false, appendix, program, error);
}

static clkiln_status replace_with_source(kiln_build *build, cl_int refusal, clkiln_error **error)
{
    kiln_entry entry;
    kiln_request_load(build->context, &build->request, 0, &entry);
    miss missed = note_refusal(build, &entry, refusal);
    kiln_entry_free(&entry);
    if (build->context->cache.mode == CLKILN_CACHE_FAIL_ON_MISS)
        return fail_on_miss(build, missed, error);
    cl_program program = NULL;
    clkiln_status status = compile(build, false, NULL, &program, error);
    if (status != CLKILN_OK)
        return status;
    clReleaseProgram(build->id);
    build->id = program;
    build->from_binary = false;
    store(build, missed, NULL);
    return CLKILN_OK;
}

clkiln_status kiln_build_create_kernel(kiln_build *build, const char *name, cl_kernel *kernel, clkiln_error **error)
{
    cl_int code = CL_SUCCESS;
    *kernel = clCreateKernel(build->id, name, &code);
    if (code != CL_SUCCESS && !kiln_is_shortage(code) && build->from_binary) {
        clkiln_status status = replace_with_source(build, code, error);
        if (status != CLKILN_OK)
            return status;
        *kernel = clCreateKernel(build->id, name, &code);
    }
    return KILN_CHECK_CL(error, code, "cannot create the kernel %s", name);
}
