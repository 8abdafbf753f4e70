#include "manifest/includes.h"

#include "base/file.h"
#include "manifest/location.h"
#include "manifest/read.h"
#include "source/unit.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void make_folders_for(const kiln_recording *r, char *path)
{
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        if (mkdirat(r->folder, path, 0755) == 0)
            fchmodat(r->folder, path, 0755, 0);
    }
}

/* A second name is a link, so that it leads to the same file. */
static bool link_header(const kiln_recording *r, const char *folder, const char *path, const char *first_name)
{
    kiln_buffer target = {0};
    char *first = kiln_header_name(folder, first_name);
    for (const char *at = path; *first_name != '/' && *at; at++)
        kiln_buffer_puts(&target, *at == '/' ? "../" : "");
    kiln_buffer_puts(&target, first);
    bool is_linked = first && !target.failed && (symlinkat(target.data, r->folder, path) == 0 || errno == EEXIST);
    kiln_buffer_free(&target);
    free(first);
    return is_linked;
}

/* A header that is included by its absolute path can only stay where it is. */
static void store_header(const kiln_recording *r, const char *folder, const clkiln_text *header, clkiln_error **error)
{
    char *path = *header->name == '/' ? NULL : kiln_allocated(kiln_header_name(folder, header->name), error);
    if (!path)
        return;
    make_folders_for(r, path);
    if (header->same_as ? !link_header(r, folder, path, header->same_as)
                        : !kiln_replace_file(r->folder, path, (kiln_bytes){header->text, header->size}, 0644))
        kiln_raise_errno(error, "cannot write %s", path);
    free(path);
}

/* The folder is named after its contents. It lies one level deeper for each "../" that a header's name starts with. */
static json_t *store_headers(const kiln_recording *r, const kiln_unit *unit, clkiln_error **error)
{
    clkiln_program_source *bundle = kiln_unit_bundle(unit, error);
    if (!bundle)
        return NULL;
    const clkiln_program_source_desc *contents = &bundle->contents;
    kiln_buffer folder = {0};
    kiln_buffer_printf(&folder, "sources/%.16s-include/",
                       kiln_hash_to_name(kiln_hash_bytes(kiln_buffer_bytes(&unit->listing))).text);
    for (size_t i = 0, depth = 0; i < contents->header_count; i++)
        for (size_t ups = 0; strncmp(contents->headers[i].name + 3 * ups, "../", 3) == 0; ups++)
            if (ups == depth)
                kiln_buffer_puts(&folder, "in/"), depth++;
    if (kiln_buffer_check(&folder, error) == CLKILN_OK)
        make_folders_for(r, folder.data);
    for (size_t i = 0; !*error && i < contents->header_count; i++)
        store_header(r, folder.data, &contents->headers[i], error);
    json_t *stored = json_string(kiln_buffer_text(&folder));
    kiln_buffer_free(&folder);
    clkiln_program_source_unref(bundle);
    return stored;
}

/* Steps with the same options share a folder, so that their options are still the same when they are read back. */
static void store_for_options(const kiln_recording *r, json_t *steps, const json_t *options, clkiln_error **error)
{
    kiln_buffer headers = {0};
    for (size_t i = 0; i < kiln_item_count(steps); i++)
        if (json_equal(json_object_get(kiln_item_at(steps, i), "options"), options))
            kiln_buffer_printf(&headers, "%s\n", kiln_json_get(kiln_item_at(steps, i), "header"));
    kiln_buffer_check(&headers, error);
    clkiln_program_source *source = clkiln_program_source_new(kiln_buffer_text(&headers), error);
    kiln_unit *unit = NULL;
    if (source)
        kiln_unit_new(source, json_string_value(options), &unit, error);
    json_t *folder = *error ? NULL : store_headers(r, unit, error);
    for (size_t i = 0; !*error && i < kiln_item_count(steps); i++) {
        json_t *step = kiln_item_at(steps, i);
        if (json_equal(json_object_get(step, "options"), options) &&
            (json_object_set_new(step, "options", json_string(kiln_buffer_text(&unit->options.canonical))) != 0 ||
             json_object_set(step, "include", folder) != 0))
            kiln_raise_memory(error);
    }
    json_decref(folder);
    kiln_unit_unref(unit);
    clkiln_program_source_unref(source);
    kiln_buffer_free(&headers);
}

void kiln_recording_store_includes(const kiln_recording *r, json_t *item, clkiln_error **error)
{
    json_t *steps = json_object_get(item, "steps") ? json_object_get(item, "steps") : item;
    for (size_t i = 0; !*error && i < kiln_item_count(steps); i++) {
        json_t *options = json_incref(json_object_get(kiln_item_at(steps, i), "options"));
        if (options && kiln_names_folder(json_string_value(options)))
            store_for_options(r, steps, options, error);
        json_decref(options);
    }
}
