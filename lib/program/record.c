/* What a manifest says of an application's programs. docs/precompiling.md describes the keys. */
#include "program/record.h"

#include <clkiln/precompile.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#define UNKNOWN_LOCAL "\"local\": \"unknown\""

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

/* For text that must come back from the manifest unchanged. */
static void add_exact(kiln_buffer *line, const char *text, const char *what, clkiln_error **error)
{
    if (kiln_utf8_span(kiln_bytes_of(text)) < strlen(text))
        kiln_raise(error, CLKILN_ERROR_UNSUPPORTED, "a manifest holds only UTF-8, and %s '%s' is not", what, text);
    kiln_buffer_json(line, kiln_bytes_of(text));
}

static void add_text(const kiln_recording *recording, const clkiln_text *text, kiln_buffer *line, clkiln_error **error)
{
    kiln_recording_add_text(recording, text->name, (kiln_bytes){text->text, text->size}, line, error);
}

static void add_headers(const kiln_recording *recording, const clkiln_program_source_desc *contents, kiln_buffer *line,
                        clkiln_error **error)
{
    for (size_t i = 0; !*error && i < contents->header_count; i++) {
        const clkiln_text *header = &contents->headers[i];
        kiln_buffer_puts(line, i ? ", " : "");
        add_exact(line, header->name, "the header's name", error);
        kiln_buffer_puts(line, header->same_as ? ": {\"same_as\": " : ": ");
        if (header->same_as)
            kiln_buffer_json(line, kiln_bytes_of(header->same_as));
        else
            add_text(recording, header, line, error);
        kiln_buffer_puts(line, header->same_as ? "}" : "");
    }
}

/* The program's line, up to where its launches start. */
static void describe(const kiln_recording *recording, const kiln_build *build, kiln_buffer *line, clkiln_error **error)
{
    const kiln_unit *unit = build->request.unit;
    clkiln_program_source *bundle = kiln_unit_bundle(unit, error);
    if (!bundle)
        return;
    kiln_buffer_puts(line, "{\"source\": [");
    for (size_t i = 0; !*error && i < bundle->contents.piece_count; i++) {
        kiln_buffer_puts(line, i ? ", " : "");
        add_text(recording, &bundle->contents.pieces[i], line, error);
    }
    kiln_buffer_puts(line, "], \"headers\": {");
    add_headers(recording, &bundle->contents, line, error);
    kiln_buffer_puts(line, "}, \"options\": ");
    add_exact(line, kiln_buffer_text(&unit->options.canonical), "the text of the options", error);
    char *target = is_generated(&unit->source->contents) ? clkiln_device_target(build->context->device, error) : NULL;
    if (target) {
        kiln_buffer_puts(line, ", \"generated_for\": ");
        kiln_buffer_json(line, kiln_bytes_of(target));
    }
    kiln_buffer_puts(line, ", \"launches\": [");
    kiln_buffer_check(line, error);
    free(target);
    clkiln_program_source_unref(bundle);
}

/* So that clkiln precompile can say what the recording lacks. */
static void note_omission(const kiln_recording *recording, const kiln_unit *unit, const clkiln_error *reason)
{
    kiln_buffer item = {0};
    kiln_buffer_puts(&item, "{\"program\": ");
    kiln_buffer_json(&item, kiln_bytes_of(kiln_unit_title(unit)));
    kiln_buffer_puts(&item, ", \"reason\": ");
    kiln_buffer_json(&item, kiln_bytes_of(clkiln_error_message(reason)));
    kiln_buffer_puts(&item, "}");
    if (!item.failed)
        kiln_recording_add(recording, &(kiln_manifest_items){.omitted = item.data}, NULL);
    kiln_buffer_free(&item);
}

static void add_program(const kiln_recording *recording, const kiln_build *build, const char *launch,
                        clkiln_error **error)
{
    kiln_buffer line = {0}, device = {0};
    kiln_buffer_puts(&device, "{\"device\": ");
    kiln_buffer_json(&device, kiln_bytes_of(clkiln_device_name(build->context->device)));
    kiln_buffer_printf(&device, ", \"type\": \"%s\"}",
                       clkiln_device_text(build->context->device, CLKILN_PROPERTY_TYPE));
    describe(recording, build, &line, error);
    if (*error)
        note_omission(recording, build->request.unit, *error);
    else if (kiln_buffer_check(&device, error) == CLKILN_OK)
        kiln_recording_add(recording,
                           &(kiln_manifest_items){.recorded_on = device.data, .program = line.data, .launch = launch},
                           error);
    kiln_buffer_free(&device);
    kiln_buffer_free(&line);
}

/* Takes over trouble, which may be NULL. */
static void warn(const clkiln_context *context, const char *part, const char *title, clkiln_error *trouble)
{
    if (trouble)
        kiln_log(&context->logger, CLKILN_LOG_WARNING, "the recording in %s lacks %s%s: %s", context->record_path, part,
                 title, clkiln_error_message(trouble));
    clkiln_error_free(trouble);
}

static void record(const kiln_build *build, const char *launch)
{
    clkiln_error *trouble = NULL;
    kiln_recording recording;
    if (kiln_recording_open(build->context->record_path, &recording, &trouble) == CLKILN_OK)
        add_program(&recording, build, launch, &trouble);
    kiln_recording_close(&recording);
    warn(build->context, launch ? "a launch of " : "", kiln_unit_title(build->request.unit), trouble);
}

/* A program that cannot be cached is noted once, when it is built. */
static bool records_launches(const kiln_build *build)
{
    return build->context->record_path && build->request.unit && !build->request.unit->uncacheable_reason;
}

static void record_launch(const kiln_build *build, const kiln_kernel_shape *launch)
{
    const kiln_shape *shape = &launch->shape;
    clkiln_error *trouble = NULL;
    kiln_buffer text = {0};
    kiln_buffer_puts(&text, "{\"kernel\": ");
    kiln_buffer_json(&text, kiln_bytes_of(launch->kernel));
    if (shape->local[0])
        kiln_buffer_printf(&text, ", \"local\": [%zu, %zu, %zu]%s}", shape->local[0], shape->local[1], shape->local[2],
                           shape->has_offset ? ", \"offset\": true" : "");
    else
        kiln_buffer_puts(&text, ", " UNKNOWN_LOCAL "}");
    if (kiln_buffer_check(&text, &trouble) == CLKILN_OK)
        record(build, text.data);
    if (!shape->local[0])
        kiln_raise(&trouble, CLKILN_ERROR_UNSUPPORTED, "the driver chose the work-group of %s; give it a .local",
                   launch->kernel);
    warn(build->context, "a launch of ", kiln_unit_title(build->request.unit), trouble);
    kiln_buffer_free(&text);
}

void kiln_record(const kiln_build *build, const kiln_kernel_shape *launch)
{
    if (launch && records_launches(build))
        record_launch(build, launch);
    else if (!launch && build->context->record_path && build->request.unit)
        record(build, NULL);
}

void kiln_record_unseen_launches(const kiln_build *build)
{
    if (records_launches(build))
        record(build, "{" UNKNOWN_LOCAL "}");
}

void kiln_record_winner(const clkiln_context *context, const char *name, kiln_rewrite_fn add_winner, const void *user)
{
    if (!context->record_path)
        return;
    clkiln_error *trouble = NULL;
    kiln_recording recording;
    if (kiln_recording_open(context->record_path, &recording, &trouble) == CLKILN_OK)
        kiln_recording_rewrite(&recording, name, add_winner, user, &trouble);
    kiln_recording_close(&recording);
    warn(context, "the winner ", name, trouble);
}

clkiln_status kiln_record_check(const clkiln_context *context, clkiln_error **error)
{
    if (!context->record_path)
        return CLKILN_OK;
    kiln_recording recording;
    clkiln_status status = kiln_recording_open(context->record_path, &recording, error);
    if (status == CLKILN_OK)
        status = kiln_recording_add(&recording, &(kiln_manifest_items){0}, error);
    kiln_recording_close(&recording);
    return status;
}
