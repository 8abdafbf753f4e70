#include "tune/check-cache.h"

#include "base/wire.h"
#include "program/build.h"
#include "tune/harness-message.h"

#include <stdlib.h>

#define HEAD "clkiln checked 1\n"

enum {
    LINE_SIZE = sizeof(kiln_hash_name), /* the digits, with a newline for the NUL */
    MAX_LINES = 256
};

/* A program's key covers its source, headers and options, and the device with its driver's version. */
static bool put_variant(kiln_buffer *out, const clkiln_rig *harness, const clkiln_variant *variant)
{
    kiln_put_number(out, variant != NULL);
    if (!variant)
        return true;
    kiln_request request;
    bool is_known = kiln_request_make(harness->queue->context, harness->desc.source, variant->options, &request,
                                      NULL) == CLKILN_OK &&
                    !request.unit->uncacheable_reason;
    kiln_buffer_add(out, &request.key, sizeof request.key);
    kiln_buffer_add(out, variant->per_item, sizeof variant->per_item);
    kiln_buffer_add(out, variant->local, sizeof variant->local);
    kiln_buffer_add(out, variant->global, sizeof variant->global);
    kiln_request_free(&request);
    return is_known;
}

static bool hash_arguments(clkiln_rig *harness)
{
    if (harness->has_args_hash)
        return true;
    clkiln_error *trouble = NULL;
    kiln_buffer args = {0};
    kiln_harness_restore(harness, false, &trouble);
    kiln_put_args(&args, harness->queue, &harness->desc, &trouble);
    harness->has_args_hash = !trouble && !args.failed;
    harness->args_hash = kiln_hash_bytes(kiln_buffer_bytes(&args));
    kiln_buffer_free(&args);
    clkiln_error_free(trouble);
    return harness->has_args_hash;
}

/* Hashes everything that the check's result depends on. Returns false if some of that cannot be known. */
static bool name_check(const kiln_shape_check *check, clkiln_shape_kind kind, kiln_hash_name *name)
{
    clkiln_rig *harness = check->harness;
    kiln_buffer all = {0};
    bool is_known = put_variant(&all, harness, check->winner) && put_variant(&all, harness, check->references[0]) &&
                    put_variant(&all, harness, check->references[1]) && hash_arguments(harness);
    kiln_buffer_add(&all, &harness->args_hash, sizeof harness->args_hash);
    kiln_buffer_add(&all, harness->desc.at_least, sizeof harness->desc.at_least);
    kiln_buffer_printf(&all, "%s %d %u %a %a", clkiln_version(), (int)kind, check->passed, harness->desc.relative,
                       harness->desc.absolute);
    *name = kiln_hash_to_name(kiln_hash_bytes(kiln_buffer_bytes(&all)));
    is_known &= !all.failed;
    kiln_buffer_free(&all);
    return is_known;
}

void kiln_check_shape_kind_cached(const kiln_winners *winners, const kiln_shape_check *check, clkiln_shape_kind kind,
                                  kiln_buffer *message, clkiln_error **error)
{
    kiln_cache *cache = &winners->context->cache;
    char *file_name = kiln_format("%s.checked", kiln_hash_to_name(winners->key).text);
    kiln_hash_name name;
    kiln_buffer old = {0}, file = {0};
    bool can_cache = file_name && name_check(check, kind, &name);
    if (can_cache)
        kiln_cache_read_file(cache, 0, file_name, &old);
    const char *lines = kiln_bytes_start_with(kiln_buffer_bytes(&old), HEAD) ? old.data + strlen(HEAD) : "";
    bool has_passed = can_cache && strstr(lines, name.text);
    if (!has_passed && kiln_check_shape_kind(check, kind, message, error) == CLKILN_OK && !message->size && can_cache) {
        kiln_buffer_printf(&file, HEAD "%s\n%.*s", name.text, (MAX_LINES - 1) * LINE_SIZE, lines);
        if (!file.failed)
            kiln_cache_write_file(cache, file_name, kiln_buffer_bytes(&file), NULL);
    }
    kiln_buffer_free(&old);
    kiln_buffer_free(&file);
    free(file_name);
}
