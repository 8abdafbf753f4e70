#include "manifest/location.h"

#include <stdlib.h>

static void write_location(kiln_buffer *text, const kiln_location *at)
{
    if (!at->parent)
        return;
    write_location(text, at->parent);
    if (at->key)
        kiln_buffer_printf(text, "%s%s", text->size ? "." : "", at->key);
    else
        kiln_buffer_printf(text, "[%zu]", at->index);
}

bool kiln_refuse(const kiln_location *at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *reason = kiln_vformat(format, args);
    va_end(args);
    kiln_buffer where = {0};
    write_location(&where, at);
    if (!reason || where.failed)
        kiln_raise_memory(at->error);
    else if (at->path)
        kiln_raise(at->error, CLKILN_ERROR_INVALID, "%s: %s: %s", at->path, where.size ? where.data : "at the top",
                   reason);
    else
        kiln_raise(at->error, CLKILN_ERROR_INVALID, "%s", reason);
    kiln_buffer_free(&where);
    free(reason);
    return false;
}

bool kiln_relay(const kiln_location *at, clkiln_error *trouble)
{
    if (clkiln_error_status(trouble) == CLKILN_ERROR_MEMORY)
        kiln_raise_memory(at->error);
    else if (trouble)
        kiln_refuse(at, "%s", clkiln_error_message(trouble));
    clkiln_error_free(trouble);
    return !*at->error;
}

bool kiln_check_keys(const kiln_location *at, json_t *object, const char *keys)
{
    const char *key;
    json_t *value;
    if (!json_is_object(object))
        return kiln_refuse(at, "must be an object with %s", keys);
    json_object_foreach(object, key, value) {
        const char *known = keys;
        while (*known && !kiln_bytes_are((kiln_bytes){known, strcspn(known, ",")}, key)) {
            known += strcspn(known, ",");
            known += strspn(known, ", ");
        }
        if (!*known)
            return kiln_refuse(at, "unknown key \"%s\"; the keys are %s", key, keys);
    }
    return !*at->error;
}

bool kiln_read_flag(const kiln_location *at, const json_t *entry, const char *key, bool *flag)
{
    const json_t *value = json_object_get(entry, key);
    *flag = json_is_true(value);
    return !value || json_is_boolean(value) || kiln_refuse(KILN_AT_KEY(at, key), "must be true or false");
}

const char *kiln_read_text(const kiln_location *at, const json_t *entry, const char *key)
{
    const json_t *value = json_object_get(entry, key);
    if (value && !json_is_string(value))
        kiln_refuse(KILN_AT_KEY(at, key), "must be a string");
    return json_string_value(value);
}

size_t kiln_read_size(const kiln_location *at, const json_t *entry, const char *key)
{
    const json_t *value = json_object_get(entry, key);
    if (value && (!json_is_integer(value) || json_integer_value(value) < 0))
        kiln_refuse(KILN_AT_KEY(at, key), "must be an integer that is not negative");
    return *at->error ? 0 : (size_t)json_integer_value(value);
}

uint32_t kiln_read_word(const kiln_location *at, const json_t *entry, const char *key, const char *const *words)
{
    const char *word = kiln_read_text(at, entry, key);
    for (uint32_t i = 0; word && *word && words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    kiln_buffer known = {0};
    for (size_t i = 0; word && words[i]; i++)
        kiln_buffer_printf(&known, "%s%s", known.size ? ", " : "", words[i]);
    if (word)
        kiln_refuse(KILN_AT_KEY(at, key), "must be one of %s, not \"%s\"", kiln_buffer_text(&known), word);
    kiln_buffer_free(&known);
    return 0;
}

bool kiln_read_shape(const kiln_location *at, json_t *shape, size_t *rows, size_t *cols)
{
    json_int_t sizes[2];
    if (!shape)
        return true;
    if (json_unpack(shape, "[II!]", &sizes[0], &sizes[1]) != 0 || sizes[0] < 1 || sizes[1] < 1)
        return kiln_refuse(at, "must be [ROWS, COLS]");
    *rows = (size_t)sizes[0];
    *cols = (size_t)sizes[1];
    return true;
}

size_t kiln_item_count(const json_t *value)
{
    return json_is_array(value) ? json_array_size(value) : value != NULL;
}

json_t *kiln_item_at(json_t *value, size_t index)
{
    return json_is_array(value) ? json_array_get(value, index) : value;
}
