/* What a recording is told about an application's programs. */
#include "program/record.h"

#include "manifest/document.h"
#include "manifest/includes.h"

#include <clkiln/precompile.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

char *clkiln_device_target(const clkiln_device *device, clkiln_error **error)
{
    if (KILN_ENTER(error, device, "a device") != CLKILN_OK)
        return NULL;
    const char *shape = kiln_setting("CLKILN_KERNEL_SHAPE");
    bool is_gpu = shape ? strcasecmp(shape, "gpu") == 0 : device->type != CLKILN_DEVICE_CPU;
    bool has_doubles = clkiln_device_supports(device, CLKILN_FEATURE_DOUBLES) && !kiln_setting("CLKILN_NO_DOUBLES");
    char *target = kiln_format(
        "clkiln %s on a %s of %s, %s doubles, with work-groups up to %" PRIu64 " and %" PRIu64 " bytes of local memory",
        clkiln_version(), is_gpu ? "GPU" : "CPU", device->platform->shown.name, has_doubles ? "with" : "without",
        kiln_device_value(device, CLKILN_PROPERTY_MAX_WORK_GROUP),
        kiln_device_value(device, CLKILN_PROPERTY_LOCAL_MEMORY));
    if (!target)
        kiln_raise_memory(error);
    return target;
}

/* The library names its own programs clkiln-*.cl. All but the one that fills matrices are generated, and a recording
 * holds the calls that they are generated from. */
static bool is_generated(const clkiln_program_source_desc *contents)
{
    const clkiln_text *last = &contents->pieces[contents->piece_count - 1];
    return !last->path && kiln_bytes_start_with(kiln_bytes_of(last->name), "clkiln-") &&
           strcmp(last->name, "clkiln-fill.cl") != 0;
}

/* Stores the program's texts, and returns its entry in a manifest. Takes over the launch, which may be NULL. */
static json_t *describe_program(const kiln_recording *r, const kiln_build *build, json_t *launch, clkiln_error **error)
{
    const kiln_unit *unit = build->request.unit;
    clkiln_program_source *bundle = kiln_unit_bundle(unit, error);
    json_t *entry = json_object();
    kiln_recording_store_program(r, bundle, kiln_buffer_text(&unit->options.canonical), entry, error);
    json_t *launches = json_pack("{so* s[o*]}", "no_other_launches", build->records_all_launches ? json_true() : NULL,
                                 "launches", launch);
    if (json_object_update_new(entry, launches) != 0)
        kiln_raise_memory(error);
    clkiln_program_source_unref(bundle);
    return entry;
}

/* Zeros in .local say that the work-group is unknown, and .kernel may then be NULL. */
static json_t *describe_launch(const kiln_kernel_shape *launch, clkiln_error **error)
{
    const size_t *local = launch->shape.local;
    json_t *kernel = launch->kernel ? kiln_json_text(launch->kernel) : NULL;
    json_t *entry =
        local[0] ? json_pack("{so s[III] so*}", "kernel", kernel, "local", (json_int_t)local[0], (json_int_t)local[1],
                             (json_int_t)local[2], "offset", launch->shape.has_offset ? json_true() : NULL)
                 : json_pack("{so* ss}", "kernel", kernel, "local", "unknown");
    if (!entry)
        kiln_raise_memory(error);
    return entry;
}

/* After an error the item is listed as omitted instead, so that precompiling can say what the recording lacks. */
static void add_item(const kiln_recording *r, const clkiln_device *device, const char *list, json_t *item,
                     const char *title, clkiln_error **error)
{
    json_t *addition =
        *error ? json_pack("{s[{so so}]}", "omitted", "program", kiln_json_text(title), "reason",
                           kiln_json_text(clkiln_error_message(*error)))
               : json_pack("{s[{so ss}] s[O]}", "recorded_on", "device", kiln_json_text(clkiln_device_name(device)),
                           "type", clkiln_device_text(device, CLKILN_PROPERTY_TYPE), list, item);
    clkiln_error *trouble = NULL;
    kiln_recording_add(r, addition, &trouble);
    kiln_forward(error, trouble);
    json_decref(addition);
}

static void add_program(const kiln_recording *r, const kiln_build *build, const kiln_kernel_shape *launch,
                        clkiln_error **error)
{
    json_t *program = describe_program(r, build, launch ? describe_launch(launch, error) : NULL, error);
    add_item(r, build->context->device, "programs", program, kiln_unit_title(build->request.unit), error);
    json_decref(program);
}

/* Takes over trouble, which may be NULL. */
static void warn(const clkiln_context *context, const char *part, const char *title, clkiln_error *trouble)
{
    if (trouble)
        kiln_log(&context->logger, CLKILN_LOG_WARNING, "the recording in %s lacks %s%s: %s", context->record_path, part,
                 title, clkiln_error_message(trouble));
    clkiln_error_free(trouble);
}

void kiln_record(const kiln_build *build, const kiln_kernel_shape *launch)
{
    const kiln_unit *unit = build->request.unit;
    /* A program that cannot be cached is noted once, when it is built. */
    if (!build->context->record_path || !unit || (launch && unit->uncacheable_reason) ||
        is_generated(&unit->source->contents))
        return;
    clkiln_error *trouble = NULL;
    kiln_recording r;
    if (kiln_recording_open(build->context->record_path, &r, &trouble) == CLKILN_OK)
        add_program(&r, build, launch, &trouble);
    kiln_recording_close(&r);
    if (launch && launch->kernel && !launch->shape.local[0])
        kiln_raise(&trouble, CLKILN_ERROR_UNSUPPORTED, "the driver chose the work-group of %s; give it a .local",
                   launch->kernel);
    warn(build->context, launch ? "a launch of " : "", kiln_unit_title(unit), trouble);
}

void kiln_record_calls(const clkiln_context *context, const char *list, json_t *item, const char *title,
                       clkiln_error *trouble)
{
    clkiln_error *closed = NULL;
    kiln_recording r;
    if (kiln_recording_open(context->record_path, &r, &closed) == CLKILN_OK) {
        kiln_recording_store_includes(&r, item, &trouble);
        add_item(&r, context->device, list, item, title, &trouble);
    }
    kiln_recording_close(&r);
    kiln_forward(&trouble, closed);
    warn(context, "", title, trouble);
}

void kiln_record_winner(const clkiln_context *context, const char *name, kiln_rewrite_fn add_winner, const void *user)
{
    if (!context->record_path)
        return;
    clkiln_error *trouble = NULL;
    kiln_recording r;
    if (kiln_recording_open(context->record_path, &r, &trouble) == CLKILN_OK)
        kiln_recording_rewrite(&r, name, add_winner, user, &trouble);
    kiln_recording_close(&r);
    warn(context, "the winner ", name, trouble);
}

clkiln_status kiln_record_check(const clkiln_context *context, clkiln_error **error)
{
    if (!context->record_path)
        return CLKILN_OK;
    clkiln_error *trouble = NULL;
    kiln_recording r;
    if (kiln_recording_open(context->record_path, &r, &trouble) == CLKILN_OK)
        kiln_recording_flush(&r, &trouble);
    kiln_recording_close(&r);
    return kiln_forward(error, trouble);
}

void kiln_record_flush(const clkiln_context *context)
{
    char *journal = context->record_path ? kiln_format("%s/" KILN_JOURNAL, context->record_path) : NULL;
    if (journal && access(journal, F_OK) == 0)
        kiln_record_check(context, NULL);
    free(journal);
}
