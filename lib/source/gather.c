/* Makes a unit by following the includes of a source. */
#include "source/computed.h"
#include "source/macros.h"

#include <stdlib.h>

static void clear_edge(kiln_edge *head)
{
    for (kiln_edge *edge = head, *next; edge; edge = next) {
        next = edge->next;
        free(edge->name);
        free(edge->expanded);
        kiln_buffer_free(&edge->condition);
        if (edge != head)
            free(edge);
    }
    *head = (kiln_edge){0};
}

static void free_node(kiln_unit_file *node)
{
    for (size_t i = 0; node->edges && i < kiln_directive_count(node->file); i++)
        clear_edge(&node->edges[i]);
    free(node->edges);
    free(node->name);
    free(node);
}

/* Two folders can each have a header of one name. The second is told apart by its index. */
static char *unique_name(const kiln_unit *unit, const char *name)
{
    kiln_unit_file *taken;
    HASH_FIND(by_name, unit->by_name, name, strlen(name), taken);
    return taken ? kiln_format("%s (%zu)", name, kiln_node_count(unit)) : strdup(name);
}

static kiln_unit_file *add_node(kiln_unit *unit, const kiln_file *file, const char *name)
{
    kiln_unit_file *node = calloc(1, sizeof *node);
    if (!node)
        return NULL;
    node->file = file;
    node->index = kiln_node_count(unit);
    node->name = unique_name(unit, name);
    node->edges = calloc(kiln_directive_count(file) + 1, sizeof *node->edges);
    if (node->name && node->edges)
        kiln_buffer_add(&unit->nodes, &node, sizeof(kiln_unit_file *));
    if (kiln_node_count(unit) == node->index) {
        free_node(node);
        return NULL;
    }
    HASH_ADD_PTR(unit->by_file, file, node);
    HASH_ADD_KEYPTR(by_name, unit->by_name, node->name, strlen(node->name), node);
    return KILN_ADDED(node) && node->by_name.tbl ? node : NULL;
}

static clkiln_status fail_too_deep(const kiln_unit_file *node, clkiln_error **error)
{
    return KILN_FAIL(error, CLKILN_ERROR_LIMIT,
                     "includes nest more than %d deep at %s; a header that includes itself needs a guard",
                     CLKILN_MAX_INCLUDE_DEPTH, node->file->shown);
}

static clkiln_status follow_includes(kiln_unit *unit, kiln_unit_file *node, unsigned depth, clkiln_error **error);

static clkiln_status follow(kiln_unit *unit, kiln_unit_file *node, kiln_edge *edge, unsigned depth,
                            clkiln_error **error)
{
    kiln_found found;
    clkiln_status status = kiln_search_find(unit->search, node->file, node->name, edge->spelling, &found, error);
    edge->name = found.name;
    if (status != CLKILN_OK || !found.file)
        return status;
    HASH_FIND_PTR(unit->by_file, &found.file, edge->target);
    if (edge->target)
        return CLKILN_OK;
    if (depth >= CLKILN_MAX_INCLUDE_DEPTH)
        return fail_too_deep(node, error);
    edge->target = add_node(unit, found.file, found.name);
    if (!edge->target)
        return KILN_FAIL_MEMORY(error);
    edge->target->is_builtin = found.is_builtin;
    return follow_includes(unit, edge->target, depth + 1, error);
}

static clkiln_status follow_includes(kiln_unit *unit, kiln_unit_file *node, unsigned depth, clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    for (size_t i = 0; status == CLKILN_OK && i < kiln_directive_count(node->file); i++) {
        const kiln_directive *directive = kiln_directive_at(node->file, i);
        if (directive->kind == KILN_INCLUDE) {
            node->edges[i].spelling = kiln_word(node->file, directive->name);
            status = follow(unit, node, &node->edges[i], depth, error);
        }
    }
    return status;
}

/* Takes over reason. */
static clkiln_status mark_uncacheable(kiln_unit *unit, char *reason, clkiln_error **error)
{
    unit->uncacheable_reason = reason;
    return reason ? CLKILN_OK : KILN_FAIL_MEMORY(error);
}

/* One pass over the unit's includes that go through a macro. */
typedef struct macro_pass {
    kiln_macro *macros; /* collected at the first such include */
    bool is_collected;
    bool has_followed;
    bool is_unsure; /* some #include may name more than one header, or needs a full expansion */
    unsigned number;
} macro_pass;

static clkiln_status follow_macro(kiln_unit *unit, kiln_unit_file *node, size_t index, macro_pass *pass,
                                  clkiln_error **error)
{
    if (!pass->is_collected && !(kiln_macros_collect(unit, &pass->macros) && kiln_macros_order(unit, pass->macros)))
        return KILN_FAIL_MEMORY(error);
    pass->is_collected = true;
    kiln_edge *edge = &node->edges[index];
    kiln_buffer spelling = {0};
    kiln_naming naming = kiln_macro_header(pass->macros, node, index, &spelling);
    clkiln_status status = kiln_buffer_check(&spelling, error);
    bool is_known = naming != KILN_NAMES_UNKNOWN &&
                    (!edge->spelling || kiln_bytes_are(kiln_buffer_bytes(&spelling), edge->spelling));
    if (status == CLKILN_OK && is_known && naming == KILN_NAMES_HEADER && !edge->spelling) {
        edge->spelling = edge->expanded = spelling.data;
        spelling = (kiln_buffer){0};
        pass->has_followed = true;
        status = follow(unit, node, edge, pass->number, error);
        is_known = edge->target || *edge->spelling == '"' || !kiln_has_reserved_name(edge->spelling);
    }
    kiln_buffer_free(&spelling);
    pass->is_unsure = !is_known;
    return status;
}

static clkiln_status follow_computed(kiln_unit *unit, kiln_definitions *definitions, kiln_unit_file *node, size_t index,
                                     unsigned depth, clkiln_error **error)
{
    kiln_edge *head = &node->edges[index];
    clear_edge(head);
    head->is_computed = true;
    kiln_computed result = kiln_compute_include(definitions, node, index);
    clkiln_status status = result == KILN_COMPUTED_NO_MEMORY ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
    for (kiln_edge *edge = head->next; status == CLKILN_OK && result != KILN_NOT_COMPUTED && edge; edge = edge->next) {
        status = follow(unit, node, edge, depth, error);
        result = edge->target ? KILN_COMPUTED : result;
    }
    if (status != CLKILN_OK || result == KILN_COMPUTED)
        return status;
    return mark_uncacheable(
        unit,
        kiln_format("%s has a computed #include, and only the compiler can tell which header it names",
                    node->file->shown),
        error);
}

/* Each pass starts afresh, because a header that the last one found may define the same macros in other ways. */
static clkiln_status follow_all_computed(kiln_unit *unit, clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    size_t known = 0, work = 0;
    for (unsigned pass = 0; status == CLKILN_OK && !unit->uncacheable_reason && known < kiln_node_count(unit); pass++) {
        known = kiln_node_count(unit);
        kiln_definitions *definitions = kiln_definitions_new(unit, &work);
        status = definitions ? CLKILN_OK : KILN_FAIL_MEMORY(error);
        for (size_t i = 0; status == CLKILN_OK && !unit->uncacheable_reason && i < known; i++) {
            kiln_unit_file *node = kiln_node_at(unit, i);
            /* No marker follows a definition that a pragma restores. */
            if (node->file->cannot_inline)
                status = mark_uncacheable(
                    unit,
                    kiln_format("it has a computed #include, and %s uses pop_macro or _Pragma(\"once\")",
                                node->file->shown),
                    error);
            for (size_t j = 0; status == CLKILN_OK && !unit->uncacheable_reason && j < kiln_directive_count(node->file);
                 j++) {
                kiln_directive_kind kind = kiln_directive_at(node->file, j)->kind;
                if (kind == KILN_INCLUDE_MACRO || kind == KILN_INCLUDE_COMPUTED)
                    status = follow_computed(unit, definitions, node, j, pass, error);
            }
        }
        kiln_definitions_free(definitions);
    }
    return status;
}

/* Follows each `#include MACRO` that can name only one header, as the keys of existing entries require. A header
 * that a macro names can define more macros, so this repeats until no include is new. If any #include is not so simple,
 * all of them are computed instead. */
static clkiln_status follow_macros(kiln_unit *unit, clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    macro_pass pass = {.has_followed = true};
    for (unsigned number = 0; status == CLKILN_OK && pass.has_followed && !pass.is_unsure; number++) {
        pass = (macro_pass){.number = number};
        for (size_t i = 0, known = kiln_node_count(unit); status == CLKILN_OK && i < known; i++) {
            kiln_unit_file *node = kiln_node_at(unit, i);
            for (size_t j = 0; status == CLKILN_OK && !pass.is_unsure && j < kiln_directive_count(node->file); j++) {
                kiln_directive_kind kind = kiln_directive_at(node->file, j)->kind;
                pass.is_unsure = kind == KILN_INCLUDE_COMPUTED;
                if (kind == KILN_INCLUDE_MACRO)
                    status = follow_macro(unit, node, j, &pass, error);
            }
        }
        kiln_macros_free(&pass.macros);
    }
    return status == CLKILN_OK && pass.is_unsure ? follow_all_computed(unit, error) : status;
}

/* Counts the text that unguarded, unconditional includes are sure to bring in. A few small headers can multiply to more
 * than any compiler would finish. */
static clkiln_status measure(kiln_unit_file *node, unsigned depth, clkiln_error **error)
{
    if (node->expanded_size)
        return CLKILN_OK;
    if (depth > CLKILN_MAX_INCLUDE_DEPTH)
        return fail_too_deep(node, error);
    uint64_t size = node->file->text.size;
    for (size_t i = 0; i < kiln_directive_count(node->file); i++) {
        kiln_unit_file *target = node->edges[i].target;
        if (!target || kiln_directive_at(node->file, i)->depth > 0 || target->file->guard || target->file->has_once ||
            target->file->cannot_inline)
            continue;
        clkiln_status status = measure(target, depth + 1, error);
        if (status != CLKILN_OK)
            return status;
        size += target->expanded_size;
        if (size > CLKILN_MAX_SOURCE_BYTES)
            return kiln_fail_too_large(node->file->shown, error);
    }
    node->expanded_size = size;
    return CLKILN_OK;
}

static clkiln_status check_limits(kiln_unit *unit, clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    size_t total = 0;
    for (size_t i = 0; status == CLKILN_OK && i < kiln_node_count(unit); i++) {
        kiln_unit_file *node = kiln_node_at(unit, i);
        total += node->file->text.size - 1; /* less the newline that may have been added */
        status =
            total > CLKILN_MAX_SOURCE_BYTES ? kiln_fail_too_large(node->file->shown, error) : measure(node, 0, error);
    }
    return status;
}

static clkiln_status find_uncacheable(kiln_unit *unit, clkiln_error **error)
{
    if (unit->options.reads_files)
        return mark_uncacheable(unit, strdup("an option makes the compiler read files that clkiln cannot follow"),
                                error);
    if (unit->options.extra_is_unreadable)
        return mark_uncacheable(
            unit,
            kiln_format("clkiln cannot read the options that the driver takes from the environment: %.200s",
                        unit->extra),
            error);
    const kiln_file *const defines[] = {unit->options.defines, unit->options.extra_defines};
    for (size_t i = 0, count = kiln_node_count(unit); i < count + KILN_COUNT(defines); i++) {
        const kiln_file *file = i < count ? kiln_node_at(unit, i)->file : defines[i - count];
        if (file && file->uncacheable)
            return mark_uncacheable(unit, kiln_format("%s %s", file->shown, file->uncacheable), error);
    }
    return CLKILN_OK;
}

static void write_listing(kiln_unit *unit)
{
    for (size_t i = 0; i < kiln_node_count(unit); i++) {
        const kiln_unit_file *node = kiln_node_at(unit, i);
        kiln_buffer_printf(&unit->listing, "%s [", kiln_hash_to_name(node->file->hash).text);
        for (size_t j = 0; j < kiln_directive_count(node->file); j++) {
            if (!kiln_is_include(kiln_directive_at(node->file, j)))
                continue;
            for (const kiln_edge *edge = &node->edges[j]; edge; edge = edge->next) {
                if (edge->target)
                    kiln_buffer_printf(&unit->listing, "%zu", edge->target->index);
                kiln_buffer_printf(&unit->listing, "%s%s", edge->target ? "" : "-", edge->next ? "|" : ",");
            }
        }
        kiln_buffer_printf(&unit->listing, "] %s\n", node->name);
    }
}

static clkiln_status gather(kiln_unit *unit, clkiln_error **error)
{
    clkiln_program_source *source = unit->source;
    unit->generation = atomic_load(&source->generation);
    unit->search = kiln_search_for(source, kiln_buffer_bytes(&unit->options.folders));
    if (!unit->search)
        return KILN_FAIL_MEMORY(error);
    for (size_t i = 0; i < source->piece_count; i++)
        if (!add_node(unit, source->pieces[i].file, "<source>"))
            return KILN_FAIL_MEMORY(error);
    clkiln_status status = CLKILN_OK;
    for (size_t i = 0; status == CLKILN_OK && i < source->piece_count; i++)
        status = follow_includes(unit, kiln_node_at(unit, i), 0, error);
    return status == CLKILN_OK ? follow_macros(unit, error) : status;
}

clkiln_status kiln_unit_new(clkiln_program_source *source, const char *options, kiln_unit **made, clkiln_error **error)
{
    return kiln_unit_new_extra(source, options, NULL, made, error);
}

clkiln_status kiln_unit_new_extra(clkiln_program_source *source, const char *options, const char *extra,
                                  kiln_unit **made, clkiln_error **error)
{
    *made = NULL;
    kiln_unit *unit = calloc(1, sizeof *unit);
    if (!unit)
        return KILN_FAIL_MEMORY(error);
    atomic_init(&unit->refs, 1);
    unit->source = clkiln_program_source_ref(source);
    clkiln_status status = kiln_options_parse(options, &unit->options, error);
    if (status == CLKILN_OK && extra && *extra) {
        unit->extra = strdup(extra);
        status = unit->extra ? kiln_options_add_extra(&unit->options, extra, error) : KILN_FAIL_MEMORY(error);
    }
    if (status == CLKILN_OK) {
        pthread_mutex_lock(&source->lock);
        status = gather(unit, error);
        pthread_mutex_unlock(&source->lock);
        if (status == CLKILN_OK)
            status = check_limits(unit, error);
        if (status != CLKILN_OK)
            kiln_source_forget(source);
    }
    if (status == CLKILN_OK && !unit->uncacheable_reason)
        status = find_uncacheable(unit, error);
    if (status == CLKILN_OK) {
        write_listing(unit);
        status = kiln_buffer_check(&unit->listing, error);
    }
    if (status == CLKILN_OK)
        *made = unit;
    else
        kiln_unit_unref(unit);
    return status;
}

kiln_unit *kiln_unit_ref(kiln_unit *unit)
{
    return KILN_REF(unit);
}

void kiln_unit_unref(kiln_unit *unit)
{
    if (!unit || !kiln_unref(&unit->refs))
        return;
    HASH_CLEAR(hh, unit->by_file);
    HASH_CLEAR(by_name, unit->by_name);
    for (size_t i = 0; i < kiln_node_count(unit); i++)
        free_node(kiln_node_at(unit, i));
    kiln_buffer_free(&unit->nodes);
    kiln_buffer_free(&unit->listing);
    kiln_buffer_free(&unit->markers);
    kiln_options_free(&unit->options);
    kiln_search_unref(unit->search);
    clkiln_program_source_unref(unit->source);
    free(unit->extra);
    free(unit->uncacheable_reason);
    free(unit);
}
