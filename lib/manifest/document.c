#include "manifest/document.h"

#include <stdio.h>

json_t *kiln_document_parse(kiln_bytes text, const char *path, clkiln_error **error)
{
    size_t mark = kiln_bytes_start_with(text, "\xef\xbb\xbf") ? 3 : 0;
    json_error_t where;
    json_t *document = json_loadb(text.data + mark, text.size - mark, JSON_REJECT_DUPLICATES, &where);
    if (!document && memchr(text.data, '\0', text.size))
        kiln_raise(error, CLKILN_ERROR_INVALID, "%s is UTF-16 or not text; save it as UTF-8", path);
    else if (!document)
        kiln_raise(error, CLKILN_ERROR_INVALID, "%s:%d:%d: %s", path, where.line, where.column, where.text);
    return document;
}

const char *kiln_recorded_name(const char *path)
{
    int start = 0;
    (void)sscanf(path, "sources/%*16[0-9a-f]-%n", &start);
    return path + start;
}

bool kiln_matches_recorded_name(const char *path, kiln_hash hash)
{
    const size_t start = strlen("sources/"), digits = 16;
    return kiln_recorded_name(path) != path + start + digits + 1 ||
           strncmp(path + start, kiln_hash_to_name(hash).text, digits) == 0;
}

json_t *kiln_exact_string(const char *text, const char *what, clkiln_error **error)
{
    if (kiln_utf8_span(kiln_bytes_of(text)) < strlen(text))
        kiln_raise(error, CLKILN_ERROR_UNSUPPORTED, "JSON holds only UTF-8, and %s '%s' is not", what, text);
    return kiln_allocated(json_string(text), error);
}

/* One that 0.1.0 recorded has only programs, with recorded sources. */
bool kiln_document_is_recording(const json_t *document)
{
    const json_t *programs = json_object_get(document, "programs");
    if (json_object_get(document, "recorded_on") || json_object_get(document, "omitted"))
        return true;
    for (size_t i = 0; i < json_array_size(programs); i++) {
        const char *source =
            json_string_value(json_array_get(json_object_get(json_array_get(programs, i), "source"), 0));
        if (!source || kiln_recorded_name(source) == source)
            return false;
    }
    return json_is_array(programs) && json_object_size(document) == 1;
}

typedef struct merging {
    json_t *indexes; /* under the address of each list that was searched, an object of its items by their text */
    bool is_changed, has_failed;
} merging;

/* Returns the indexed item that equals this one but for its launches. If there is none, this one takes that role. */
static json_t *index_item(merging *m, json_t *index, json_t *item)
{
    kiln_buffer key = {0};
    json_t *bare = json_copy(item);
    key.failed = json_object_size(bare) != json_object_size(item);
    json_object_del(bare, "launches");
    kiln_json_dump(&key, bare, JSON_SORT_KEYS | JSON_ENCODE_ANY);
    json_t *held = json_object_get(index, kiln_buffer_text(&key));
    m->has_failed |= key.failed || (!held && json_object_set(index, key.data, item) != 0);
    kiln_buffer_free(&key);
    json_decref(bare);
    return held ? held : item;
}

/* Adds items to the object's list under a key; launches go to the front. The list is made if there is none, or around a
 * value that stands alone.
 */
static void merge_list(merging *m, json_t *object, const char *key, const json_t *items)
{
    size_t i;
    json_t *list = json_object_get(object, key), *item;
    if (json_array_size(items) == 0)
        return;
    if (!json_is_array(list))
        m->has_failed |= json_object_set_new(object, key, json_pack("[O*]", list)) != 0;
    list = json_object_get(object, key);
    char address[32];
    snprintf(address, sizeof address, "%p", (void *)list);
    json_t *index = json_object_get(m->indexes, address);
    if (!index) {
        m->has_failed |= json_object_set_new(m->indexes, address, json_object()) != 0;
        index = json_object_get(m->indexes, address);
        json_array_foreach(list, i, item)
            index_item(m, index, item);
    }
    json_array_foreach(items, i, item) {
        json_t *held = index_item(m, index, item);
        m->is_changed |= held == item;
        if (held == item)
            m->has_failed |= json_array_insert(list, strcmp(key, "launches") ? json_array_size(list) : 0, item) != 0;
        else
            merge_list(m, held, "launches", json_object_get(item, "launches"));
    }
}

bool kiln_document_merge(json_t *document, kiln_bytes journal, clkiln_error **error)
{
    merging m = {.indexes = json_object()};
    for (kiln_bytes line;
         !*error && memchr(journal.data, '\n', journal.size) && kiln_bytes_split(&journal, '\n', &line);) {
        const char *key;
        json_t *addition = kiln_document_parse(line, "a line of " KILN_JOURNAL, error), *items;
        json_object_foreach(addition, key, items)
            merge_list(&m, document, key, items);
        json_decref(addition);
        if (m.has_failed)
            kiln_raise_memory(error);
    }
    json_decref(m.indexes);
    return m.is_changed;
}
