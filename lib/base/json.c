#include "base/json.h"

#include <stdlib.h>

json_t *kiln_json_text(const char *text)
{
    size_t size = strlen(text);
    char *copy = strdup(text);
    for (size_t at = 0; copy && (at += kiln_utf8_span((kiln_bytes){copy + at, size - at})) < size;)
        copy[at] = '?';
    json_t *string = copy ? json_string(copy) : NULL;
    free(copy);
    return string;
}

const char *kiln_json_get(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int append(const char *text, size_t size, void *out)
{
    kiln_buffer_add(out, text, size);
    return 0;
}

void kiln_json_dump(kiln_buffer *out, const json_t *value, size_t flags)
{
    if (!value || json_dump_callback(value, append, out, flags) != 0)
        out->failed = true;
}
