/* What a recording is told about an application's programs. */
#include "program/record.h"

#include <clkiln/precompile.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

static void write_target(const clkiln_device *device, kiln_buffer *text)
{
    const char *shape = kiln_setting("CLKILN_KERNEL_SHAPE");
    bool is_gpu = shape ? strcasecmp(shape, "gpu") == 0 : device->type != CLKILN_DEVICE_CPU;
    bool has_doubles = clkiln_device_supports(device, CLKILN_FEATURE_DOUBLES) && !kiln_setting("CLKILN_NO_DOUBLES");
    kiln_buffer_printf(text,
                       "clkiln %s on a %s of %s, %s doubles, with work-groups up to %" PRIu64 " and %" PRIu64
                       " bytes of local memory",
                       clkiln_version(), is_gpu ? "GPU" : "CPU", device->platform->shown.name,
                       has_doubles ? "with" : "without", kiln_device_value(device, CLKILN_PROPERTY_MAX_WORK_GROUP),
                       kiln_device_value(device, CLKILN_PROPERTY_LOCAL_MEMORY));
}

char *clkiln_device_target(const clkiln_device *device, clkiln_error **error)
{
    if (KILN_ENTER(error, device, "a device") != CLKILN_OK)
        return NULL;
    kiln_buffer text = {0};
    write_target(device, &text);
    kiln_buffer_check(&text, error);
    return kiln_buffer_take(&text);
}

/* The library names its own programs clkiln-*.cl. All but the one that fills matrices are generated for a target. */
static bool is_generated(const clkiln_program_source_desc *contents)
{
    const clkiln_text *last = &contents->pieces[contents->piece_count - 1];
    return !last->path && kiln_bytes_start_with(kiln_bytes_of(last->name), "clkiln-") &&
           strcmp(last->name, "clkiln-fill.cl") != 0;
}

/* Takes over trouble, which may be NULL. */
static void warn(const clkiln_context *context, const char *part, const char *title, clkiln_error *trouble)
{
    if (trouble)
        kiln_log(&context->logger, CLKILN_LOG_WARNING, "the recording in %s lacks %s%s: %s", context->record_path, part,
                 title, clkiln_error_message(trouble));
    clkiln_error_free(trouble);
}

static void record(const kiln_build *build, const clkiln_planned_launch *launch)
{
    const clkiln_device *device = build->context->device;
    const kiln_unit *unit = build->request.unit;
    clkiln_error *trouble = NULL;
    char *target = is_generated(&unit->source->contents) ? clkiln_device_target(device, &trouble) : NULL;
    if (!trouble)
        kiln_recording_add(build->context->record_path,
                           &(kiln_recorded_program){unit, clkiln_device_name(device),
                                                    clkiln_device_text(device, CLKILN_PROPERTY_TYPE), target, launch},
                           &trouble);
    if (launch && launch->kernel && !launch->local[0])
        kiln_raise(&trouble, CLKILN_ERROR_UNSUPPORTED, "the driver chose the work-group of %s; give it a .local",
                   launch->kernel);
    warn(build->context, launch ? "a launch of " : "", kiln_unit_title(unit), trouble);
    free(target);
}

/* A program that cannot be cached is noted once, when it is built. */
static bool records_launches(const kiln_build *build)
{
    return build->context->record_path && build->request.unit && !build->request.unit->uncacheable_reason;
}

void kiln_record(const kiln_build *build, const kiln_kernel_shape *launch)
{
    if (launch && records_launches(build)) {
        const size_t *local = launch->shape.local;
        record(build,
               &(clkiln_planned_launch){launch->kernel, {local[0], local[1], local[2]}, launch->shape.has_offset});
    } else if (!launch && build->context->record_path && build->request.unit) {
        record(build, NULL);
    }
}

void kiln_record_unseen_launches(const kiln_build *build)
{
    if (records_launches(build))
        record(build, &(clkiln_planned_launch){0});
}

void kiln_record_winner(const clkiln_context *context, const char *name, kiln_rewrite_fn add_winner, const void *user)
{
    clkiln_error *trouble = NULL;
    if (context->record_path)
        kiln_recording_rewrite(context->record_path, name, add_winner, user, &trouble);
    warn(context, "the winner ", name, trouble);
}

clkiln_status kiln_record_check(const clkiln_context *context, clkiln_error **error)
{
    return context->record_path ? kiln_recording_check(context->record_path, error) : CLKILN_OK;
}
