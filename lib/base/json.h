/* Small additions to Jansson, which reads and writes all of the library's JSON. */
#ifndef KILN_BASE_JSON_H
#define KILN_BASE_JSON_H

#include "base/buffer.h"

#include <jansson.h>

/* A JSON string in which each byte that is not part of a UTF-8 character has become '?'. NULL if memory runs out. */
json_t *kiln_json_text(const char *text);

/* The string under a key, or "" if there is none. */
const char *kiln_json_get(const json_t *object, const char *key);

/* Appends a value as Jansson writes it with these flags. A NULL value counts as a failed append. */
void kiln_json_dump(kiln_buffer *out, const json_t *value, size_t flags);

#endif
