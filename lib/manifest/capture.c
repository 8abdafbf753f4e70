#include "manifest/capture.h"

#include "source/options.h"

#include <stdlib.h>

#define SHAPE(field) {#field, offsetof(kiln_captured_arg, shape.field)}
const kiln_size_key kiln_matrix_keys[] = {
    SHAPE(slices),
    SHAPE(rows),
    SHAPE(cols),
    SHAPE(step),
    SHAPE(slice_step),
    SHAPE(offset),
    {"element_size", offsetof(kiln_captured_arg, element_size)},
    {"misalignment", offsetof(kiln_captured_arg, misalignment)},
    {0},
};

#define GRID(prefix, field) {#field, offsetof(clkiln_capture_info, prefix##field)}
const kiln_size_key kiln_grid_keys[] = {
    GRID(, global), GRID(, at_least), GRID(, per_item), GRID(, local), GRID(, offset), GRID(, driver_local), {0},
};
const kiln_size_key kiln_untuned_keys[] = {GRID(untuned_, per_item), GRID(untuned_, local), {0}};

void *kiln_capture_keep(clkiln_capture *capture, kiln_bytes bytes, clkiln_error **error)
{
    char *copy = kiln_allocated(kiln_arena_allocate(&capture->arena, bytes.size + 1), error);
    if (copy)
        memset(copy, 0, bytes.size + 1);
    return copy && bytes.data ? memcpy(copy, bytes.data, bytes.size) : copy;
}

clkiln_capture *kiln_capture_allocate(size_t arg_count, clkiln_error **error)
{
    if (arg_count > CLKILN_MAX_CAPTURE_ARGS) {
        kiln_raise(error, CLKILN_ERROR_LIMIT, "it has %zu arguments, and the limit is %d", arg_count,
                   CLKILN_MAX_CAPTURE_ARGS);
        return NULL;
    }
    clkiln_capture *capture = kiln_allocated(calloc(1, sizeof *capture), error);
    if (!capture)
        return NULL;
    atomic_init(&capture->refs, 1);
    capture->info =
        (clkiln_capture_info){.struct_size = sizeof capture->info, .arg_count = arg_count, .over = arg_count};
    capture->args = kiln_capture_keep(capture, (kiln_bytes){NULL, arg_count * sizeof *capture->args}, error);
    capture->buffers = kiln_capture_keep(capture, (kiln_bytes){NULL, arg_count * sizeof *capture->buffers}, error);
    if (capture->args && capture->buffers)
        return capture;
    clkiln_capture_unref(capture);
    return NULL; /* NOLINT(clang-analyzer-unix.Malloc): that was the only reference */
}

clkiln_capture *clkiln_capture_ref(clkiln_capture *capture)
{
    return KILN_REF(capture);
}

void clkiln_capture_unref(clkiln_capture *capture)
{
    if (!capture || !kiln_unref(&capture->refs))
        return;
    for (size_t i = 0; i < capture->buffer_count; i++) {
        free(capture->buffers[i].before);
        free(capture->buffers[i].after);
    }
    clkiln_program_source_unref(capture->info.source);
    kiln_arena_release(&capture->arena);
    free(capture);
}

const clkiln_capture_info *clkiln_capture_get_info(const clkiln_capture *capture)
{
    return capture ? &capture->info : NULL;
}

bool kiln_pass_same_pixels(const kiln_captured_arg *a, const kiln_captured_arg *b)
{
    bool is_same = kiln_has_captured_buffer(a) && a->value.kind == b->value.kind && a->buffer == b->buffer &&
                   a->shape.type == b->shape.type;
    for (const kiln_size_key *size = kiln_matrix_keys; is_same && size->key; size++)
        is_same = memcmp((const char *)a + size->offset, (const char *)b + size->offset, sizeof(size_t)) == 0;
    return is_same;
}

bool kiln_is_captured_name(kiln_bytes name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return name.size && name.size <= KILN_MAX_CAPTURED_NAME && strspn(name.data, allowed) >= name.size;
}

/* No list has every driver's options, so only those pass that have no room for a path. */
static bool may_name_file(kiln_bytes word, kiln_bytes before)
{
    bool takes_value = kiln_bytes_start_with(word, "-cl-") || kiln_bytes_start_with(word, "-Werror=");
    bool is_flag = kiln_bytes_start_with(word, "-") || kiln_bytes_are(before, "-x");
    return !is_flag || strcspn(word.data, takes_value ? "/" : "/.,=") < word.size;
}

clkiln_status kiln_capture_check_options(const char *options, clkiln_error **error)
{
    kiln_options parsed;
    if (kiln_options_parse(options, &parsed, error) != CLKILN_OK)
        return kiln_stuck(error);
    if (parsed.folders.size || parsed.reads_files)
        kiln_raise(error, CLKILN_ERROR_INVALID, "the options '%.200s' lead to files outside the capture", options);
    kiln_bytes rest = kiln_buffer_bytes(&parsed.flags), before = {0};
    for (kiln_bytes word; kiln_bytes_split(&rest, ' ', &word); before = word)
        if (may_name_file(word, before))
            kiln_raise(error, CLKILN_ERROR_INVALID, "the option '%.*s' may name a file outside the capture",
                       KILN_SHOW(word));
    kiln_options_free(&parsed);
    return kiln_stuck(error);
}
