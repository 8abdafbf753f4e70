#include "base/wire.h"

#include <endian.h>

void kiln_put_number(kiln_buffer *out, uint64_t number)
{
    uint64_t stored = htole64(number);
    kiln_buffer_add(out, &stored, sizeof stored);
}

void kiln_put_text(kiln_buffer *out, kiln_bytes text)
{
    kiln_put_number(out, text.size);
    kiln_buffer_add(out, text.data, text.size);
    kiln_buffer_add(out, "", 1);
}

static const char *take(kiln_reader *reader, uint64_t size)
{
    if (size > reader->rest.size)
        reader->failed = true;
    if (reader->failed)
        return NULL;
    const char *taken = reader->rest.data;
    reader->rest.data += size;
    reader->rest.size -= (size_t)size;
    return taken;
}

uint64_t kiln_get_number(kiln_reader *reader)
{
    uint64_t stored = 0;
    const char *bytes = take(reader, sizeof stored);
    if (bytes)
        memcpy(&stored, bytes, sizeof stored);
    return le64toh(stored);
}

kiln_bytes kiln_get_text(kiln_reader *reader)
{
    uint64_t size = kiln_get_number(reader);
    const char *data = take(reader, size), *end = take(reader, 1);
    if (!end || *end) {
        reader->failed = true;
        return kiln_bytes_of("");
    }
    return (kiln_bytes){data, (size_t)size};
}
