#include "base/file.h"
#include "program/build.h"

#include <inttypes.h>

kiln_entry kiln_request_entry(const kiln_request *request)
{
    return (kiln_entry){.fields = {
                            [KILN_FIELD_SOURCE] = kiln_buffer_bytes(&request->unit->listing),
                            [KILN_FIELD_OPTIONS] = kiln_buffer_bytes(&request->unit->options.canonical),
                            [KILN_FIELD_IDENTITY] = kiln_buffer_bytes(&request->identity),
                            [KILN_FIELD_LABEL] = kiln_bytes_of(kiln_base_name(kiln_unit_title(request->unit))),
                        }};
}

clkiln_status kiln_unit_for(const clkiln_context *context, clkiln_program_source *source, const char *options,
                            kiln_unit **unit, clkiln_error **error)
{
    kiln_buffer extra = {0};
    *unit = NULL;
    kiln_driver_appended_options(context->device->driver, &extra);
    clkiln_status status = kiln_buffer_check(&extra, error);
    if (status == CLKILN_OK)
        status = kiln_unit_new_extra(source, options, extra.data, unit, error);
    kiln_buffer_free(&extra);
    return status;
}

static clkiln_status make_key(kiln_request *request, clkiln_error **error)
{
    /* Its listing leaves things out, so it may share a build only with the same source object and the same -I. */
    const kiln_unit *unit = request->unit;
    if (unit->uncacheable_reason)
        kiln_buffer_printf(&request->identity, "open=%" PRIu64 " %p\n", unit->generation, (void *)unit->search);
    kiln_entry entry = kiln_request_entry(request);
    return request->identity.failed || !kiln_entry_key(&entry, &request->key) ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
}

clkiln_status kiln_request_make(clkiln_context *context, clkiln_program_source *source, const char *options,
                                kiln_request *request, clkiln_error **error)
{
    *request = (kiln_request){0};
    clkiln_status status = kiln_unit_for(context, source, options, &request->unit, error);
    if (status != CLKILN_OK)
        return status;
    kiln_driver_identity(context->device, &request->identity);
    return make_key(request, error);
}

clkiln_status kiln_request_leave_to_compiler(kiln_request *request, clkiln_error **error)
{
    char **reason = &request->unit->uncacheable_reason;
    if (!*reason)
        *reason = strdup("only the compiler can tell which header a computed #include names");
    return *reason ? make_key(request, error) : KILN_FAIL_MEMORY(error);
}

void kiln_request_free(kiln_request *request)
{
    kiln_unit_unref(request->unit);
    kiln_buffer_free(&request->identity);
    *request = (kiln_request){0};
}
