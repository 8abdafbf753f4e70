#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

bool kiln_bytes_split(kiln_bytes *rest, char separator, kiln_bytes *part)
{
    if (rest->size == 0)
        return false;
    const char *end = memchr(rest->data, separator, rest->size);
    *part = (kiln_bytes){rest->data, end ? (size_t)(end - rest->data) : rest->size};
    size_t taken = part->size + (end != NULL);
    rest->data += taken;
    rest->size -= taken;
    return true;
}

void *kiln_buffer_extend(kiln_buffer *buffer, size_t size)
{
    if (size > SIZE_MAX / 4 - buffer->size)
        buffer->failed = true;
    if (buffer->failed)
        return NULL;
    size_t needed = buffer->size + size + 1;
    if (!buffer->data || needed > buffer->capacity) {
        size_t doubled = buffer->capacity ? buffer->capacity * 2 : 128;
        size_t capacity = needed > doubled ? needed : doubled;
        char *data = realloc(buffer->data, capacity);
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    char *space = buffer->data + buffer->size;
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return space;
}

void kiln_buffer_add(kiln_buffer *buffer, const void *data, size_t size)
{
    void *space = kiln_buffer_extend(buffer, size);
    if (space && size)
        memcpy(space, data, size);
}

void kiln_buffer_puts(kiln_buffer *buffer, const char *text)
{
    kiln_buffer_add(buffer, text, strlen(text));
}

void kiln_buffer_printf(kiln_buffer *buffer, const char *format, ...)
{
    char small[256];
    va_list args;
    va_start(args, format);
    int size = vsnprintf(small, sizeof small, format, args);
    va_end(args);
    char *space = kiln_buffer_extend(buffer, (size_t)size);
    if (space && (size_t)size < sizeof small) {
        memcpy(space, small, (size_t)size);
    } else if (space) {
        va_start(args, format);
        vsnprintf(space, (size_t)size + 1, format, args);
        va_end(args);
    }
}

/* The size of the UTF-8 character that text starts with, or 0 if it starts with none. Table 3-7 of the Unicode
 * standard gives the ranges, which leave out surrogates and forms that are too long. */
static size_t character_size(const char *text, size_t space)
{
    const unsigned char *bytes = (const unsigned char *)text, lead = bytes[0];
    size_t size = lead < 0x80 ? 1 : lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 0;
    unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < size; i++, low = 0x80, high = 0xbf)
        if (i == space || bytes[i] < low || bytes[i] > high)
            return 0;
    return size;
}

size_t kiln_utf8_span(kiln_bytes text)
{
    size_t span = 0;
    for (size_t size = 1; size && span < text.size; span += size)
        size = character_size(text.data + span, text.size - span);
    return span;
}

void kiln_buffer_quote(kiln_buffer *buffer, kiln_bytes text)
{
    kiln_buffer_puts(buffer, "\"");
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '"' || c == '\\')
            kiln_buffer_printf(buffer, "\\%c", c);
        else if ((unsigned char)c < ' ')
            kiln_buffer_printf(buffer, "\\%03o", (unsigned)c);
        else
            kiln_buffer_add(buffer, &c, 1);
    }
    kiln_buffer_puts(buffer, "\"");
}

void kiln_buffer_truncate(kiln_buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

void kiln_buffer_free(kiln_buffer *buffer)
{
    free(buffer->data);
    *buffer = (kiln_buffer){0};
}

char *kiln_buffer_take(kiln_buffer *buffer)
{
    char *text = NULL;
    if (kiln_buffer_extend(buffer, 0)) {
        text = buffer->data;
        buffer->data = NULL;
    }
    kiln_buffer_free(buffer);
    return text;
}

char *kiln_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = kiln_vformat(format, args);
    va_end(args);
    return text;
}

static const char *text_field(const void *model, size_t offset)
{
    const char *text;
    memcpy(&text, (const char *)model + offset, sizeof text);
    return text ? text : "";
}

void *kiln_pack(const void *model, size_t size, const size_t *offsets, size_t count)
{
    size_t total = size;
    for (size_t i = 0; i < count; i++)
        total += strlen(text_field(model, offsets[i])) + 1;
    char *packed = malloc(total);
    if (!packed)
        return NULL;
    char *next = mempcpy(packed, model, size);
    for (size_t i = 0; i < count; i++) {
        memcpy(packed + offsets[i], &next, sizeof next);
        next = stpcpy(next, text_field(model, offsets[i])) + 1;
    }
    return packed;
}
