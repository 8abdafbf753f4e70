/* The files of a unit: as a list of paths, and as a source that needs no file. */
#include "source/unit.h"

#include <stdlib.h>

/* A header can be reached under other names than the one that it was first met by. */
static void add_other_names(const kiln_unit *unit, kiln_buffer *headers)
{
    kiln_named_file *added = NULL;
    for (size_t i = 0; i < kiln_node_count(unit); i++) {
        const kiln_unit_file *node = kiln_node_at(unit, i);
        for (size_t j = 0; j < kiln_directive_count(node->file); j++) {
            for (const kiln_edge *edge = &node->edges[j]; edge; edge = edge->next) {
                if (!edge->target || edge->target->is_builtin)
                    continue;
                kiln_unit_file *holder;
                kiln_named_file *known;
                HASH_FIND(by_name, unit->by_name, edge->name, strlen(edge->name), holder);
                HASH_FIND_STR(added, edge->name, known);
                if (holder || known)
                    continue;
                headers->failed |= !kiln_named_file_add(&added, edge->name);
                kiln_buffer_add(headers, &(clkiln_text){.name = edge->name, .same_as = edge->target->name},
                                sizeof(clkiln_text));
            }
        }
    }
    kiln_named_files_free(&added);
}

static clkiln_status check_same(const kiln_unit *unit, clkiln_program_source *bundle, clkiln_error **error)
{
    kiln_unit *again;
    clkiln_status status =
        kiln_unit_new_extra(bundle, kiln_buffer_text(&unit->options.canonical), unit->extra, &again, error);
    if (status != CLKILN_OK)
        return status;
    if (!kiln_bytes_equal(kiln_buffer_bytes(&unit->listing), kiln_buffer_bytes(&again->listing))) {
        size_t i = 0;
        while (i + 1 < kiln_node_count(unit) && i < kiln_node_count(again) &&
               kiln_hash_equal(kiln_node_at(unit, i)->file->hash, kiln_node_at(again, i)->file->hash))
            i++;
        status = KILN_FAIL(error, CLKILN_ERROR_INVALID,
                           "%s cannot be bundled: one #include name leads to different headers, such as %s; "
                           "include them by names that differ",
                           kiln_unit_title(unit), kiln_node_at(unit, i)->file->shown);
    }
    kiln_unit_unref(again);
    return status;
}

clkiln_program_source *kiln_unit_bundle(const kiln_unit *unit, clkiln_error **error)
{
    if (unit->uncacheable_reason) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "clkiln cannot tell which headers %s includes: %s",
                   kiln_unit_title(unit), unit->uncacheable_reason);
        return NULL;
    }
    kiln_buffer headers = {0};
    for (size_t i = unit->source->piece_count; i < kiln_node_count(unit); i++) {
        const kiln_unit_file *node = kiln_node_at(unit, i);
        clkiln_text header = kiln_file_contents(node->name, node->file);
        if (node->file->problem)
            kiln_raise(error, CLKILN_ERROR_INVALID, "%s %s", node->file->shown, node->file->problem);
        headers.failed |= node->file->problem != NULL;
        if (!node->is_builtin)
            kiln_buffer_add(&headers, &header, sizeof header);
    }
    add_other_names(unit, &headers);
    clkiln_program_source *bundle = NULL;
    if (kiln_buffer_check(&headers, error) == CLKILN_OK)
        bundle = clkiln_program_source_new_pieces(
            CLKILN_PROGRAM_SOURCE(.pieces = unit->source->contents.pieces, .piece_count = unit->source->piece_count,
                                  .headers = KILN_ITEMS(&headers, clkiln_text),
                                  .header_count = KILN_ITEM_COUNT(&headers, clkiln_text)),
            error);
    kiln_buffer_free(&headers);
    if (bundle && check_same(unit, bundle, error) != CLKILN_OK) {
        clkiln_program_source_unref(bundle);
        return NULL;
    }
    return bundle;
}

clkiln_program_source *clkiln_program_source_bundle(clkiln_program_source *source, const char *options,
                                                    clkiln_error **error)
{
    kiln_unit *unit;
    if (KILN_ENTER(error, source, "a source") != CLKILN_OK || kiln_unit_new(source, options, &unit, error) != CLKILN_OK)
        return NULL;
    clkiln_program_source *bundle = kiln_unit_bundle(unit, error);
    kiln_unit_unref(unit);
    return bundle;
}

static const char *path_at(const kiln_unit *unit, size_t index)
{
    return kiln_file_contents(NULL, kiln_node_at(unit, index)->file).path;
}

static char **list_files(const kiln_unit *unit)
{
    size_t count = kiln_node_count(unit), size = (count + 1) * sizeof(char *);
    for (size_t i = 0; i < count; i++)
        size += kiln_bytes_of(path_at(unit, i)).size + 1;
    char **list = calloc(1, size), **next = list, *text = list ? (char *)(list + count + 1) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        const char *path = path_at(unit, i);
        if (path) {
            *next++ = text;
            text = stpcpy(text, path) + 1;
        }
    }
    return list;
}

char **clkiln_program_source_files(clkiln_program_source *source, const char *options, clkiln_error **error)
{
    kiln_unit *unit;
    if (KILN_ENTER(error, source, "a source") != CLKILN_OK || kiln_unit_new(source, options, &unit, error) != CLKILN_OK)
        return NULL;
    char **list = list_files(unit);
    kiln_unit_unref(unit);
    return kiln_allocated(list, error);
}
