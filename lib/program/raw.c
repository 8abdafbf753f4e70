/* Programs for a host that makes its own OpenCL calls. Each device gets a context that lasts only for the call, so
 * nothing but the cl_program is left to hold the host's cl_context. */
#include "program/collect.h"
#include "program/join.h"
#include "program/program.h"
#include "program/record.h"

#include <stdlib.h>

/* The program as it is built for one device. */
typedef struct part {
    clkiln_context *context;
    clkiln_program *program; /* NULL if an earlier device is of the same kind */
    kiln_buffer identity;
} part;

typedef struct request {
    cl_context context;
    clkiln_context_desc settings;
    clkiln_program_source *source;
    char *options;
    kiln_buffer devices; /* cl_device_id */
    size_t count;
    part *parts;
} request;

static clkiln_status list_devices(request *r, const clkiln_cl_program_desc *desc, clkiln_error **error)
{
    cl_int code = CL_SUCCESS;
    if (desc->device_count) {
        kiln_buffer_add(&r->devices, desc->devices, desc->device_count * sizeof(cl_device_id));
    } else {
        size_t size = 0;
        code = clGetContextInfo(r->context, CL_CONTEXT_DEVICES, 0, NULL, &size);
        if (code == CL_SUCCESS && kiln_buffer_extend(&r->devices, size))
            code = clGetContextInfo(r->context, CL_CONTEXT_DEVICES, size, r->devices.data, NULL);
    }
    if (code != CL_SUCCESS)
        return KILN_CHECK_CL(error, code, "cannot list the devices of the cl_context");
    r->parts = r->devices.failed ? NULL : calloc(KILN_ITEM_COUNT(&r->devices, cl_device_id) + 1, sizeof *r->parts);
    r->count = r->parts ? KILN_ITEM_COUNT(&r->devices, cl_device_id) : 0;
    return r->count ? CLKILN_OK : KILN_FAIL_MEMORY(error);
}

/* The first part whose device is of the same kind as this one's. */
static part *first_alike(const request *r, const part *own)
{
    part *first = r->parts;
    while (!kiln_bytes_equal(kiln_buffer_bytes(&first->identity), kiln_buffer_bytes(&own->identity)))
        first++;
    return first;
}

static clkiln_status build_part(request *r, size_t index, clkiln_error **error)
{
    part *own = &r->parts[index];
    clkiln_error *failure = NULL;
    r->settings.device = kiln_device_describe(KILN_ITEMS(&r->devices, cl_device_id)[index], &failure);
    own->context = r->settings.device ? kiln_context_make(&r->settings, r->context, NULL, &failure) : NULL;
    clkiln_device_unref(r->settings.device);
    if (!own->context)
        return kiln_forward(error, failure);
    kiln_driver_identity(own->context->device, &own->identity);
    if (own->identity.failed || first_alike(r, own) != own)
        return kiln_buffer_check(&own->identity, error);
    kiln_program_cache_skip_types(own->context);
    own->program = clkiln_program_new(own->context, r->source, r->options, &failure);
    if (!own->program)
        return kiln_forward(error, failure);
    if (!own->program->use.unit->uncacheable_reason)
        kiln_collect_later(own->context, own->program->use.build->request.key);
    return kiln_build_try_kernel(own->program->use.build, error);
}

static cl_int load_for_all(const request *r, cl_program *program)
{
    kiln_build **builds = calloc(r->count, sizeof(kiln_build *));
    if (!builds)
        return CL_OUT_OF_HOST_MEMORY;
    for (size_t i = 0; i < r->count; i++) {
        builds[i] = first_alike(r, &r->parts[i])->program->use.build;
        /* The host's launches are not seen. */
        kiln_record(builds[i], &(kiln_kernel_shape){0});
    }
    cl_int code =
        kiln_builds_join(builds, (kiln_device_ids){KILN_ITEMS(&r->devices, cl_device_id), (cl_uint)r->count}, program);
    free(builds);
    return code;
}

static clkiln_status join_parts(const request *r, cl_program *program, clkiln_origin *origin, clkiln_error **error)
{
    clkiln_context *context = r->parts->context;
    const kiln_unit *unit = r->parts->program->use.unit;
    cl_int code = load_for_all(r, program);
    clkiln_status status = CLKILN_OK;
    if (code != CL_SUCCESS && !kiln_is_shortage(code) && context->cache.mode != CLKILN_CACHE_FAIL_ON_MISS) {
        kiln_input input;
        *origin = CLKILN_ORIGIN_COMPILER;
        status = kiln_input_make(unit, &input, error);
        if (status == CLKILN_OK)
            code =
                kiln_compile_for(context, (kiln_device_ids){KILN_ITEMS(&r->devices, cl_device_id), (cl_uint)r->count},
                                 &input, NULL, program, NULL);
        kiln_input_free(&input);
    }
    return status != CLKILN_OK
               ? status
               : KILN_CHECK_CL(error, code, "cannot build %s for %zu devices", kiln_unit_title(unit), r->count);
}

static cl_program build(request *r, const clkiln_cl_program_desc *desc, clkiln_error **error)
{
    clkiln_origin origin = CLKILN_ORIGIN_DISK;
    for (size_t i = 0; i < r->count; i++) {
        if (build_part(r, i, error) != CLKILN_OK)
            return NULL;
        if (r->parts[i].program && !r->parts[i].program->use.build->from_binary)
            origin = CLKILN_ORIGIN_COMPILER;
    }
    /* The analyser cannot tell that there is a first part, and that it has been built. */
    if (r->count == 0 || !r->parts->program)
        return NULL;
    cl_program program = NULL;
    if (r->count == 1) {
        /* Nothing else uses the build, so its program is handed over. */
        program = clkiln_program_cl(r->parts->program);
        r->parts->program->use.build->id = NULL;
    } else if (join_parts(r, &program, &origin, error) != CLKILN_OK) {
        return NULL;
    }
    if (desc->log && !(*desc->log = kiln_allocated(strdup(clkiln_program_log(r->parts->program)), error))) {
        clReleaseProgram(program);
        return NULL;
    }
    if (desc->origin)
        *desc->origin = origin;
    return program;
}

cl_program clkiln_cl_program_new(cl_context context, const char *text, const char *options,
                                 const clkiln_cl_program_desc *desc, clkiln_error **error)
{
    clkiln_cl_program_desc ours;
    request r = {.context = context};
    if (KILN_ENTER_CL(error, context, "a cl_context") != CLKILN_OK || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK ||
        KILN_ENTER(error, ours.devices || !ours.device_count, ".devices if .device_count is not 0") != CLKILN_OK ||
        KILN_DESC_READ(&r.settings, ours.settings, error) != CLKILN_OK)
        return NULL;
    const char *mistake = !text == !ours.source                      ? "give either a text or .source"
                          : ours.devices && !ours.device_count       ? "give .device_count with .devices"
                          : ours.device_count > UINT16_MAX           ? ".device_count is larger than any context's"
                          : r.settings.device || r.settings.selector ? "choose devices with .devices, not in .settings"
                                                                     : NULL;
    if (mistake) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "clkiln_cl_program_new: %s", mistake);
        return NULL;
    }
    r.source = text ? clkiln_program_source_new(text, error) : clkiln_program_source_ref(ours.source);
    /* Drivers look for the headers of a text in the working folder, and hosts rely on it. */
    r.options = kiln_allocated(kiln_format("%s%s", text ? "-I . " : "", options ? options : ""), error);
    cl_program program =
        r.source && r.options && list_devices(&r, &ours, error) == CLKILN_OK ? build(&r, &ours, error) : NULL;
    /* Releasing a context makes its entries ready to launch, where the driver needs no launch for that. */
    for (size_t i = 0; i < r.count; i++) {
        clkiln_program_unref(r.parts[i].program);
        clkiln_context_unref(r.parts[i].context);
        kiln_buffer_free(&r.parts[i].identity);
    }
    free(r.parts);
    kiln_buffer_free(&r.devices);
    free(r.options);
    clkiln_program_source_unref(r.source);
    return program;
}

void clkiln_cl_flush_cache(void)
{
    if (!kiln_forked())
        kiln_collect_all();
}
