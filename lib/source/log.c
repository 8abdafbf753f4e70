/* Build logs, with the driver's locations translated to the user's files and lines. */
#include "source/input.h"

#include "base/file.h"

#include <fnmatch.h>
#include <stdlib.h>

#define MARK '\x1f'

enum {
    MAX_NAME = 1024
};

static const kiln_span *span_at(const kiln_input *input, size_t line)
{
    const kiln_span *spans = KILN_ITEMS(&input->spans, kiln_span);
    size_t low = 0, high = KILN_ITEM_COUNT(&input->spans, kiln_span);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (spans[middle].first_line <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &spans[low - 1] : NULL;
}

/* If NAME:LINE is a location in the input, writes it. */
static bool write_location(kiln_buffer *out, const kiln_input *input, const char *own_name, kiln_bytes name,
                           size_t line)
{
    kiln_unit_file *node = NULL;
    const kiln_span *span = own_name && kiln_bytes_are(name, own_name) ? span_at(input, line) : NULL;
    if (!own_name)
        HASH_FIND(by_name, input->unit->by_name, name.data, name.size, node);
    if (span)
        line = span->node_line + (line - span->first_line);
    if (span && span->node == KILN_OPTIONS_NODE)
        kiln_buffer_printf(out, "%s:%zu", input->unit->options.defines->shown, line);
    else if (span || node)
        kiln_buffer_printf(out, "%c%zu%c:%zu", MARK, span ? span->node : node->index, MARK, line);
    return span || node;
}

/* Where something that names a file starts at text, writes what it stands for, and returns its length. */
static size_t translate(kiln_buffer *out, const kiln_input *input, const char *own_name, kiln_bytes text)
{
    kiln_bytes renames = kiln_buffer_bytes(&input->renames), staged, shown;
    while (*text.data == '/' && kiln_bytes_split(&renames, '\0', &staged) && kiln_bytes_split(&renames, '\0', &shown)) {
        if (kiln_bytes_start_with(text, staged.data)) {
            kiln_buffer_add(out, shown.data, shown.size);
            return staged.size;
        }
    }
    const char *colon = memchr(text.data, ':', text.size < MAX_NAME ? text.size : MAX_NAME);
    if (!colon || colon[1] < '0' || colon[1] > '9')
        return 0;
    char *end;
    size_t line = strtoul(colon + 1, &end, 10);
    bool known = write_location(out, input, own_name, (kiln_bytes){text.data, (size_t)(colon - text.data)}, line);
    return known ? (size_t)(end - text.data) : 0;
}

bool kiln_log_line_matches(kiln_bytes line, const char *const *patterns)
{
    char *text = strndup(line.data, line.size);
    bool matches = strspn(line.data, " \t\r") >= line.size;
    for (; text && !matches && patterns && *patterns; patterns++)
        matches = fnmatch(*patterns, text, 0) == 0;
    free(text);
    return matches;
}

char *kiln_log_abstract(const kiln_input *input, const char *log, const char *own_name, const char *const *noise)
{
    kiln_buffer out = {0};
    kiln_bytes rest = kiln_bytes_of(log);
    for (kiln_bytes line; kiln_bytes_split(&rest, '\n', &line);) {
        if (kiln_log_line_matches(line, noise))
            continue;
        for (size_t at = 0; at < line.size;) {
            bool starts_word = at == 0 || strchr(" \t=(\"'", line.data[at - 1]);
            size_t taken =
                starts_word ? translate(&out, input, own_name, (kiln_bytes){line.data + at, line.size - at}) : 0;
            if (taken == 0 && line.data[at] != MARK)
                kiln_buffer_add(&out, line.data + at, 1);
            at += taken ? taken : 1;
        }
        kiln_buffer_puts(&out, "\n");
    }
    return kiln_buffer_take(&out);
}

/* Whether the node looks beside itself for the missing header that this part of a log names last. */
static bool looks_beside(const kiln_unit_file *node, kiln_bytes before)
{
    for (size_t i = 0; node && node->file->path && i < kiln_directive_count(node->file); i++) {
        const kiln_edge *edge = &node->edges[i];
        if (!edge->spelling || edge->target || *edge->spelling != '"')
            continue;
        size_t length = strlen(edge->spelling), closing = strlen("\" ");
        if (before.size >= length + closing &&
            memcmp(before.data + before.size - closing - length, edge->spelling, length) == 0)
            return true;
    }
    return false;
}

static void write_searched(kiln_buffer *out, const kiln_unit *unit, const kiln_unit_file *beside)
{
    const char *separator = " in ";
    kiln_buffer_puts(out, KILN_NOT_FOUND);
    if (beside) {
        kiln_bytes folder = kiln_folder_of(beside->file->shown);
        folder.size -= folder.size > 1;
        kiln_buffer_printf(out, " in '%.*s%s'", KILN_SHOW(folder), folder.size ? "" : ".");
        separator = " or ";
    }
    kiln_bytes rest = kiln_buffer_bytes(&unit->options.folders);
    for (kiln_bytes folder; kiln_bytes_split(&rest, '\0', &folder); separator = " or ")
        kiln_buffer_printf(out, "%s'%s'", separator, folder.data);
    if (!unit->options.folders.size)
        kiln_buffer_puts(out, KILN_NOT_FOUND_ADVICE);
}

/* node is the one that the log named last, or NULL. */
static void show_text(kiln_buffer *out, const kiln_unit *unit, const kiln_unit_file *node, kiln_bytes text)
{
    static const char missing[] = KILN_NOT_FOUND KILN_NOT_FOUND_ADVICE;
    for (const char *at; unit && (at = memmem(text.data, text.size, missing, strlen(missing)));) {
        kiln_bytes before = {text.data, (size_t)(at - text.data)};
        kiln_buffer_add(out, before.data, before.size);
        write_searched(out, unit, looks_beside(node, before) ? node : NULL);
        text = (kiln_bytes){at + strlen(missing), text.size - before.size - strlen(missing)};
    }
    kiln_buffer_add(out, text.data, text.size);
}

char *kiln_log_show(const kiln_unit *unit, const char *log)
{
    kiln_buffer out = {0};
    kiln_bytes rest = kiln_bytes_of(log), part;
    const kiln_unit_file *node = NULL;
    for (bool is_node = false; kiln_bytes_split(&rest, MARK, &part); is_node = !is_node) {
        size_t index = is_node ? strtoul(part.data, NULL, 10) : SIZE_MAX;
        if (unit && index < kiln_node_count(unit)) {
            node = kiln_node_at(unit, index);
            kiln_buffer_puts(&out, node->file->shown);
        } else {
            show_text(&out, unit, node, part);
        }
    }
    return kiln_buffer_take(&out);
}
