/* Why a program is not in the cache: the nearest entry, and how its key differs. */
#include "base/file.h"
#include "cache/upkeep.h"
#include "program/build.h"

#include <stdlib.h>

enum {
    MAX_FILES_NAMED = 8,
    HASH_DIGITS = 2 * sizeof(kiln_hash)
};

typedef struct search {
    kiln_entry wanted;
    const kiln_request *request;
    const clkiln_context *context;
    size_t folder_index; /* that is being read */
    const char *folder;
    clkiln_explanation *result;
    kiln_hash_name nearest;
    unsigned best_score;
    kiln_buffer trouble, differences;
} search;

static bool same(const search *s, const kiln_entry *entry, kiln_field field)
{
    return kiln_bytes_equal(s->wanted.fields[field], entry->fields[field]);
}

/* 0 for an entry of another program altogether. */
static unsigned score(const search *s, const kiln_entry *entry)
{
    kiln_bytes ours = s->wanted.fields[KILN_FIELD_SOURCE], theirs = entry->fields[KILN_FIELD_SOURCE];
    bool same_main = theirs.size > HASH_DIGITS && memcmp(ours.data, theirs.data, HASH_DIGITS) == 0;
    if (!same_main && !same(s, entry, KILN_FIELD_LABEL))
        return 0;
    return 1U + same_main + 2U * same(s, entry, KILN_FIELD_OPTIONS) + 2U * same(s, entry, KILN_FIELD_IDENTITY) +
           2U * same(s, entry, KILN_FIELD_SOURCE);
}

static void compare_files(search *s, kiln_bytes listing)
{
    const kiln_unit *unit = s->request->unit;
    size_t changed = 0;
    for (size_t i = 0; i < kiln_node_count(unit) && changed < MAX_FILES_NAMED; i++) {
        const kiln_file *file = kiln_node_at(unit, i)->file;
        if (!memmem(listing.data, listing.size, kiln_hash_to_name(file->hash).text, HASH_DIGITS)) {
            kiln_buffer_printf(&s->differences, "source: %s is new or has changed\n", file->shown);
            changed++;
        }
    }
    if (changed == 0)
        kiln_buffer_puts(&s->differences, "source: an #include leads elsewhere, or nowhere\n");
}

static void compare_settings(search *s, kiln_bytes ours, kiln_bytes theirs)
{
    for (int side = 0; side < 2; side++) {
        for (kiln_bytes rest = side ? theirs : ours, line, name; kiln_bytes_split(&rest, '\n', &line);) {
            if (!kiln_bytes_split(&line, '=', &name))
                continue;
            kiln_bytes now = kiln_identity_value(ours, name), then = kiln_identity_value(theirs, name);
            if (!kiln_bytes_equal(now, then) && (side == 0) == (now.size > 0))
                kiln_buffer_printf(&s->differences, "device: %.*s is '%.*s', and was '%.*s'\n", KILN_SHOW(name),
                                   KILN_SHOW(now), KILN_SHOW(then));
        }
    }
}

static void consider(void *user, const kiln_visit *visit)
{
    search *s = user;
    const kiln_entry *entry = visit->entry;
    if (kiln_hash_equal(visit->listed->key, s->request->key)) {
        const char *problem = visit->reading.problem;
        if (!problem)
            problem = kiln_request_objection(s->context, s->request, s->folder_index, entry);
        kiln_buffer_printf(&s->trouble, "its entry in %s %s\n", s->folder,
                           problem ? problem : "cannot be read by other users");
        return;
    }
    if (visit->reading.problem || score(s, entry) <= s->best_score)
        return;
    s->best_score = score(s, entry);
    s->nearest = kiln_hash_to_name(visit->listed->key);
    clkiln_explanation *result = s->result;
    result->folder = s->folder;
    result->source_differs = !same(s, entry, KILN_FIELD_SOURCE);
    result->options_differ = !same(s, entry, KILN_FIELD_OPTIONS);
    result->device_differs = !same(s, entry, KILN_FIELD_IDENTITY);
    kiln_buffer_truncate(&s->differences, 0);
    if (result->source_differs)
        compare_files(s, entry->fields[KILN_FIELD_SOURCE]);
    if (result->options_differ)
        kiln_buffer_printf(&s->differences, "options: they are '%.*s', and were '%.*s'\n",
                           KILN_SHOW(s->wanted.fields[KILN_FIELD_OPTIONS]),
                           KILN_SHOW(entry->fields[KILN_FIELD_OPTIONS]));
    if (result->device_differs)
        compare_settings(s, s->wanted.fields[KILN_FIELD_IDENTITY], entry->fields[KILN_FIELD_IDENTITY]);
}

static void search_caches(const kiln_cache *cache, search *s)
{
    for (size_t i = 0; i < cache->folder_count; i++) {
        clkiln_error *trouble = NULL;
        s->folder_index = i;
        s->folder = cache->folders[i].path;
        if (s->folder && kiln_cache_walk(s->folder, false, consider, s, &trouble) != CLKILN_OK)
            kiln_buffer_printf(&s->trouble, "%s\n", clkiln_error_message(trouble));
        clkiln_error_free(trouble);
    }
    if (!s->trouble.size && !s->differences.size)
        kiln_buffer_puts(&s->trouble,
                         cache->mode == CLKILN_CACHE_OFF ? "the cache is off\n" : "no entry is for this source\n");
    kiln_buffer_add(&s->trouble, s->differences.data, s->differences.size);
    kiln_buffer_truncate(&s->trouble, s->trouble.size - 1);
}

clkiln_explanation *kiln_explain(clkiln_context *context, const kiln_request *request, clkiln_error **error)
{
    kiln_hash_name key = kiln_hash_to_name(request->key);
    clkiln_explanation result = {.struct_size = sizeof result, .key = key.text};
    search s = {.wanted = kiln_request_entry(request), .request = request, .context = context, .result = &result};
    kiln_entry entry = {0};
    if (request->unit->uncacheable_reason) {
        kiln_buffer_printf(&s.trouble, "it cannot be cached: %s", request->unit->uncacheable_reason);
    } else {
        result.folder = kiln_request_load(context, request, 0, &entry);
        result.hit = result.folder && entry.code != CLKILN_CODE_NONE;
        result.code = entry.code;
        if (!result.folder)
            search_caches(&context->cache, &s);
    }
    result.nearest = s.nearest.text;
    result.reason = s.trouble.size ? s.trouble.data : entry.fields[KILN_FIELD_NOTE].data;
    static const size_t texts[] = {offsetof(clkiln_explanation, key), offsetof(clkiln_explanation, folder),
                                   offsetof(clkiln_explanation, nearest), offsetof(clkiln_explanation, reason)};
    clkiln_explanation *packed =
        s.trouble.failed || s.differences.failed ? NULL : kiln_pack(&result, sizeof result, texts, KILN_COUNT(texts));
    if (!packed)
        kiln_raise_memory(error);
    kiln_entry_free(&entry);
    kiln_buffer_free(&s.trouble);
    kiln_buffer_free(&s.differences);
    return packed;
}

clkiln_explanation *clkiln_cache_explain(clkiln_context *context, clkiln_program_source *source, const char *options,
                                         clkiln_error **error)
{
    if (KILN_ENTER(error, context && source, "a context and a source") != CLKILN_OK)
        return NULL;
    kiln_request request;
    clkiln_explanation *explanation = NULL;
    if (kiln_request_make(context, source, options, &request, error) == CLKILN_OK)
        explanation = kiln_explain(context, &request, error);
    kiln_request_free(&request);
    return explanation;
}
