/* A growable buffer. It remembers that memory ran out, so a series of appends needs one check. open_memstream would
 * not do, because glibc's drops what it cannot store and sets no error. */
#ifndef KILN_BASE_BUFFER_H
#define KILN_BASE_BUFFER_H

#include "base/error.h"

#include <string.h>

/* Borrowed bytes. */
typedef struct kiln_bytes {
    const char *data;
    size_t size;
} kiln_bytes;

static inline kiln_bytes kiln_bytes_of(const char *text)
{
    return (kiln_bytes){text, text ? strlen(text) : 0};
}

static inline bool kiln_bytes_equal(kiln_bytes a, kiln_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool kiln_bytes_are(kiln_bytes bytes, const char *text)
{
    return kiln_bytes_equal(bytes, kiln_bytes_of(text));
}

static inline bool kiln_bytes_start_with(kiln_bytes bytes, const char *prefix)
{
    size_t size = strlen(prefix);
    return bytes.size >= size && (size == 0 || memcmp(bytes.data, prefix, size) == 0);
}

/* For "%.*s". */
#define KILN_SHOW(bytes) (int)(bytes).size, (bytes).data

/* Takes from *rest what comes before the next separator, and the separator. False when nothing is left. */
bool kiln_bytes_split(kiln_bytes *rest, char separator, kiln_bytes *part);

/* How many bytes at the start of the text are valid UTF-8. */
size_t kiln_utf8_span(kiln_bytes text);

/* Starts zeroed. data, once there is any, has a NUL after it. */
typedef struct kiln_buffer {
    char *data;
    size_t size, capacity;
    bool failed;
} kiln_buffer;

/* Adds size uninitialised bytes and returns them, or NULL. */
void *kiln_buffer_extend(kiln_buffer *buffer, size_t size);
void kiln_buffer_add(kiln_buffer *buffer, const void *data, size_t size);
void kiln_buffer_puts(kiln_buffer *buffer, const char *text);
void kiln_buffer_printf(kiln_buffer *buffer, const char *format, ...) KILN_PRINTF(2, 3);
/* As a string literal of C. Bytes past ASCII stay as they are. */
void kiln_buffer_quote(kiln_buffer *buffer, kiln_bytes text);
void kiln_buffer_truncate(kiln_buffer *buffer, size_t size);
void kiln_buffer_free(kiln_buffer *buffer);
/* The text for the caller to free, or NULL if an append failed. Leaves the buffer empty. */
char *kiln_buffer_take(kiln_buffer *buffer);

static inline const char *kiln_buffer_text(const kiln_buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

static inline kiln_bytes kiln_buffer_bytes(const kiln_buffer *buffer)
{
    return (kiln_bytes){kiln_buffer_text(buffer), buffer->size};
}

static inline clkiln_status kiln_buffer_check(const kiln_buffer *buffer, clkiln_error **error)
{
    return buffer->failed ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
}

/* A buffer as an array of one type. */
#define KILN_ITEMS(buffer, type) ((type *)(void *)(buffer)->data)
#define KILN_ITEM_COUNT(buffer, type) ((buffer)->size / sizeof(type))

/* asprintf that returns the text, or NULL. */
char *kiln_format(const char *format, ...) KILN_PRINTF(1, 2);

/* One allocation that holds a struct and its texts, so that one free releases it. offsets say where in the struct the
 * `const char *` fields are; a NULL one becomes "". */
void *kiln_pack(const void *model, size_t size, const size_t *offsets, size_t count);

#endif
