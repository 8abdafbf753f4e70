#include "cache/entry.h"

#include "base/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NEVER "never"
#define MAGIC "clkiln\r\n"

enum {
    FORMAT = 1,
    RETRY_SECONDS = 3600,
    CHECKSUM_AT = 16,
    BODY_AT = CHECKSUM_AT + sizeof(kiln_hash)
};

const char kiln_entry_too_new[] = "was written by a newer clkiln";
const char kiln_entry_no_memory[] = "does not fit in memory";

static void put_field(kiln_buffer *out, kiln_field field, kiln_bytes bytes)
{
    kiln_put_number(out, field);
    kiln_put_text(out, bytes);
}

bool kiln_entry_key(const kiln_entry *entry, kiln_hash *key)
{
    kiln_hash device = kiln_hash_bytes(entry->fields[KILN_FIELD_IDENTITY]);
    kiln_buffer fields = {0};
    put_field(&fields, KILN_FIELD_SOURCE, entry->fields[KILN_FIELD_SOURCE]);
    put_field(&fields, KILN_FIELD_OPTIONS, entry->fields[KILN_FIELD_OPTIONS]);
    put_field(&fields, KILN_FIELD_IDENTITY, (kiln_bytes){(const char *)device.bytes, sizeof device.bytes});
    bool succeeded = !fields.failed;
    *key = kiln_hash_bytes(kiln_buffer_bytes(&fields));
    kiln_buffer_free(&fields);
    return succeeded;
}

static kiln_hash checksum_of(const kiln_buffer *file)
{
    return kiln_hash_bytes((kiln_bytes){file->data + BODY_AT, file->size - BODY_AT});
}

void kiln_entry_encode(const kiln_entry *entry, kiln_buffer *out)
{
    kiln_buffer_puts(out, MAGIC);
    kiln_put_number(out, FORMAT);
    kiln_buffer_extend(out, sizeof(kiln_hash));
    kiln_put_number(out, entry->code);
    for (kiln_field field = 0; field < KILN_FIELD_END; field++)
        put_field(out, field, entry->fields[field]);
    if (!out->failed) {
        kiln_hash checksum = checksum_of(out);
        memcpy(out->data + CHECKSUM_AT, checksum.bytes, sizeof checksum.bytes);
    }
}

const char *kiln_entry_decode(kiln_entry *entry, kiln_hash key)
{
    const kiln_buffer *file = &entry->storage;
    for (kiln_field field = 0; field < KILN_FIELD_END; field++)
        entry->fields[field] = kiln_bytes_of("");
    if (file->size < BODY_AT)
        return file->size ? "is cut short" : "is empty";
    if (memcmp(file->data, MAGIC, strlen(MAGIC)) != 0)
        return "is not a clkiln entry";
    kiln_reader reader = {.rest = {file->data + strlen(MAGIC), file->size - strlen(MAGIC)}};
    uint64_t version = kiln_get_number(&reader);
    if (memcmp(checksum_of(file).bytes, file->data + CHECKSUM_AT, sizeof(kiln_hash)) != 0)
        return "fails its checksum";
    if (version != FORMAT)
        return version > FORMAT ? kiln_entry_too_new : "has no format version";

    reader.rest = (kiln_bytes){file->data + BODY_AT, file->size - BODY_AT};
    uint64_t code = kiln_get_number(&reader);
    while (reader.rest.size && !reader.failed) {
        uint64_t field = kiln_get_number(&reader);
        kiln_bytes bytes = kiln_get_text(&reader);
        if (field < KILN_FIELD_END)
            entry->fields[field] = bytes;
    }
    if (reader.failed || code > CLKILN_CODE_NATIVE ||
        (code == CLKILN_CODE_NONE) != (entry->fields[KILN_FIELD_CODE].size == 0))
        return "is malformed";
    entry->code = (clkiln_code)code;
    kiln_hash own_key;
    if (!kiln_entry_key(entry, &own_key))
        return kiln_entry_no_memory;
    return kiln_hash_equal(own_key, key) ? NULL : "belongs to another key";
}

void kiln_entry_free(kiln_entry *entry)
{
    kiln_buffer_free(&entry->storage);
    *entry = (kiln_entry){0};
}

void kiln_entry_set_note(kiln_entry *entry, const char *note, bool cause_lasts)
{
    snprintf(entry->retry, sizeof entry->retry, "%lld", (long long)time(NULL) + RETRY_SECONDS);
    entry->fields[KILN_FIELD_NOTE] = kiln_bytes_of(note);
    entry->fields[KILN_FIELD_RETRY] = kiln_bytes_of(!note ? NULL : cause_lasts ? NEVER : entry->retry);
}

bool kiln_entry_retry_is_due(const kiln_entry *entry)
{
    kiln_bytes retry = entry->fields[KILN_FIELD_RETRY];
    if (!entry->fields[KILN_FIELD_NOTE].size || kiln_bytes_are(retry, NEVER))
        return false;
    /* A time that is further off than any that is written came from a clock that was wrong. */
    long long due = retry.size ? strtoll(retry.data, NULL, 10) : 0, now = time(NULL);
    return due <= now || due > now + RETRY_SECONDS;
}

kiln_bytes kiln_identity_value(kiln_bytes identity, kiln_bytes name)
{
    for (kiln_bytes line, own_name; kiln_bytes_split(&identity, '\n', &line);)
        if (kiln_bytes_split(&line, '=', &own_name) && kiln_bytes_equal(own_name, name))
            return line;
    return kiln_bytes_of("");
}

const char *clkiln_code_name(clkiln_code code)
{
    return code == CLKILN_CODE_NATIVE ? "native" : code == CLKILN_CODE_PORTABLE ? "portable" : "none";
}
