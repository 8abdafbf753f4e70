/* Staging: for the few units that cannot be inlined, a temporary folder from which the compiler includes. */
#include "source/input.h"

#include "base/embedded.h"
#include "base/file.h"
#include "source/computed.h"
#include "source/staging.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The name changes with every header of the unit, so that the driver's own cache cannot serve an old one. */
static bool make_folder(kiln_input *input)
{
    const kiln_hash parts[] = {kiln_hash_bytes(kiln_buffer_bytes(&input->unit->listing)),
                               kiln_hash_bytes(kiln_buffer_bytes(&input->unit->options.canonical))};
    input->folder =
        kiln_staging_make(kiln_hash_bytes((kiln_bytes){(const char *)parts, sizeof parts}), &input->folder_lock);
    return input->folder != NULL;
}

static bool write_file(const kiln_input *input, const char *name, kiln_bytes text)
{
    char *path = kiln_format("%s/%s", input->folder, name);
    if (!path)
        return false;
    char *slash = strrchr(path, '/');
    *slash = '\0';
    bool written = kiln_make_folders(path, 0700);
    *slash = '/';
    written = written && kiln_replace_file(AT_FDCWD, path, text, 0600);
    free(path);
    return written;
}

static void add_rename(kiln_input *input, const char *staged, kiln_bytes shown)
{
    kiln_buffer_printf(&input->renames, "%s/%s%c%.*s%c", input->folder, staged, 0, KILN_SHOW(shown), 0);
}

static void write_include(const kiln_input *input, const kiln_unit_file *node, size_t index, const kiln_edge *edge,
                          kiln_buffer *text)
{
    if (!kiln_write_failed_include(text, node, index, edge))
        kiln_buffer_printf(text, "#include \"%s/%zu.h\"", input->folder, edge->target->index);
}

/* A computed #include, or a #define with its marker, takes several lines. They go into a file of their own, so that the
 * node's lines keep their numbers. */
static bool stage_directive(const kiln_input *input, const kiln_unit_file *node, size_t index, kiln_buffer *text)
{
    const kiln_directive *directive = kiln_directive_at(node->file, index);
    kiln_buffer lines = {0};
    if (node->edges[index].marker) {
        kiln_buffer_add(&lines, node->file->text.data + directive->start, directive->end - directive->start);
        kiln_buffer_puts(&lines, "\n\n");
        kiln_write_marker(&lines, node, index);
    } else {
        kiln_buffer_puts(&lines, "#if 0");
        for (const kiln_edge *edge = node->edges[index].next; edge; edge = edge->next) {
            if (!edge->target)
                continue;
            kiln_buffer_printf(&lines, "\n#elif %s\n", edge->condition.data);
            write_include(input, node, index, edge, &lines);
        }
        kiln_buffer_puts(&lines, "\n#else\n");
        kiln_write_unresolved(&lines, &node->edges[index]);
        kiln_buffer_puts(&lines, "#endif\n");
    }
    char name[64];
    snprintf(name, sizeof name, "%zu-%zu.h", node->index, index);
    kiln_buffer_printf(text, "#include \"%s/%s\"", input->folder, name);
    bool written = !lines.failed && write_file(input, name, kiln_buffer_bytes(&lines));
    kiln_buffer_free(&lines);
    return written;
}

/* Writes a node with each #include pointing to its target's copy, on the same line. */
static bool stage_node(kiln_input *input, const kiln_unit_file *node)
{
    const kiln_file *file = node->file;
    kiln_buffer text = {0};
    size_t copied = 0;
    for (size_t i = 0; i < kiln_directive_count(file); i++) {
        const kiln_directive *directive = kiln_directive_at(file, i);
        const kiln_edge *edge = &node->edges[i];
        if (!kiln_is_include(directive) && !edge->marker)
            continue;
        kiln_buffer_add(&text, file->text.data + copied, directive->start - copied);
        if (edge->is_computed || edge->marker)
            text.failed |= !stage_directive(input, node, i, &text);
        else
            write_include(input, node, i, edge, &text);
        for (copied = directive->start; copied < directive->end; copied++)
            if (file->text.data[copied] == '\n')
                kiln_buffer_puts(&text, "\n");
    }
    kiln_buffer_add(&text, file->text.data + copied, file->text.size - copied);
    char name[32], location[32];
    snprintf(name, sizeof name, "%zu.h", node->index);
    snprintf(location, sizeof location, "\x1f%zu\x1f", node->index);
    add_rename(input, name, kiln_bytes_of(location));
    bool written = !text.failed && write_file(input, name, kiln_buffer_bytes(&text));
    kiln_buffer_free(&text);
    return written;
}

/* Copies of the nodes and nothing else, so the key still covers all that is compiled. */
static bool stage_cacheable(kiln_input *input)
{
    kiln_buffer_puts(&input->text, kiln_buffer_text(&input->unit->markers));
    for (size_t i = 0; i < kiln_node_count(input->unit); i++) {
        if (!stage_node(input, kiln_node_at(input->unit, i)))
            return false;
        if (i < input->unit->source->piece_count)
            kiln_buffer_printf(&input->text, "#include \"%s/%zu.h\"\n", input->folder, i);
    }
    return true;
}

/* A link with a plain name stands for a folder whose own name a driver might misread. */
static bool link_folder(kiln_input *input, const char *name, kiln_bytes folder, kiln_bytes shown)
{
    char *target = kiln_format("%.*s", KILN_SHOW(folder)), *link = kiln_format("%s/%s", input->folder, name);
    char *absolute = target ? kiln_absolute_path(target) : NULL;
    bool linked = absolute && link && symlink(absolute, link) == 0;
    add_rename(input, name, shown);
    free(absolute);
    free(target);
    free(link);
    return linked;
}

static bool stage_memory_headers(kiln_input *input)
{
    const clkiln_program_source_desc *contents = &input->unit->source->contents;
    kiln_buffer name = {0}, text = {0};
    bool written = true;
    for (const kiln_embedded_file *builtin = kiln_embedded_files; written && builtin->name; builtin++) {
        kiln_buffer_truncate(&name, 0);
        kiln_buffer_printf(&name, "memory/%s", builtin->name);
        written =
            !name.failed && write_file(input, name.data, (kiln_bytes){(const char *)builtin->text, builtin->size});
    }
    for (size_t i = 0; written && i < contents->header_count; i++) {
        const clkiln_text *header = &contents->headers[i];
        if (strncmp(header->name, "../", 3) == 0 || header->name[0] == '/')
            continue;
        kiln_buffer_truncate(&name, 0);
        kiln_buffer_truncate(&text, 0);
        kiln_buffer_printf(&name, "memory/%s", header->name);
        if (header->same_as)
            kiln_buffer_printf(&text, "#include \"%s/memory/%s\"\n", input->folder, header->same_as);
        written = !name.failed && !text.failed &&
                  write_file(input, name.data,
                             header->same_as ? kiln_buffer_bytes(&text) : (kiln_bytes){header->text, header->size});
    }
    kiln_buffer_free(&name);
    kiln_buffer_free(&text);
    add_rename(input, "memory/", kiln_bytes_of(""));
    kiln_buffer_printf(&input->flags, " -I %s/memory", input->folder);
    return written;
}

/* A piece from a file is included where it lies, so that the compiler looks beside it first. */
static bool stage_piece(kiln_input *input, size_t index)
{
    const kiln_file *file = kiln_node_at(input->unit, index)->file;
    char name[48];
    if (file->path && !strpbrk(kiln_base_name(file->path), "\"\n") && access(file->path, R_OK) == 0) {
        snprintf(name, sizeof name, "piece-%zu", index);
        kiln_buffer_printf(&input->text, "#include \"%s/%s/%s\"\n", input->folder, name, kiln_base_name(file->path));
        kiln_bytes shown = kiln_folder_of(file->shown);
        return link_folder(input, name, kiln_folder_of(file->path),
                           shown.size ? (kiln_bytes){shown.data, shown.size - 1} : kiln_bytes_of("."));
    }
    snprintf(name, sizeof name, "memory/clkiln-piece-%zu.cl", index);
    kiln_buffer_printf(&input->text, "#include \"%s/%s\"\n", input->folder, name);
    add_rename(input, name, kiln_bytes_of(file->shown));
    return write_file(input, name, kiln_buffer_bytes(&file->text));
}

/* The compiler searches for itself. */
static bool stage_uncacheable(kiln_input *input)
{
    bool staged = true;
    for (size_t i = 0; staged && i < input->unit->source->piece_count; i++)
        staged = stage_piece(input, i);
    staged = staged && stage_memory_headers(input);
    kiln_bytes rest = kiln_buffer_bytes(&input->unit->options.folders), folder;
    for (size_t i = 0; staged && kiln_bytes_split(&rest, '\0', &folder); i++) {
        char name[48];
        snprintf(name, sizeof name, "folder-%zu-link", i);
        kiln_buffer_printf(&input->flags, " -I %s/%s", input->folder, name);
        staged = link_folder(input, name, folder, folder);
    }
    return staged;
}

clkiln_status kiln_input_make(const kiln_unit *unit, kiln_input *input, clkiln_error **error)
{
    *input = (kiln_input){.unit = unit};
    kiln_buffer_puts(&input->flags, kiln_buffer_text(&unit->options.flags));
    if (unit->uncacheable_reason || !kiln_flatten(input)) {
        kiln_buffer_truncate(&input->text, 0);
        kiln_buffer_truncate(&input->spans, 0);
        kiln_buffer_printf(&input->text, "#line 1 \"%s\"\n%s", unit->options.defines->shown,
                           unit->options.defines->text.data);
        kiln_buffer_add(&input->spans, &(kiln_span){2, KILN_OPTIONS_NODE, 1}, sizeof(kiln_span));
        if (!make_folder(input) || !(unit->uncacheable_reason ? stage_uncacheable(input) : stage_cacheable(input)))
            return KILN_FAIL_ERRNO(error,
                                   "the headers of %s need a temporary folder, which cannot be made in $TMPDIR or /tmp",
                                   kiln_unit_title(unit));
    }
    bool failed = input->text.failed || input->flags.failed || input->spans.failed || input->renames.failed;
    return failed ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
}

void kiln_input_free(kiln_input *input)
{
    kiln_staging_remove(input->folder, input->folder_lock);
    kiln_buffer_free(&input->text);
    kiln_buffer_free(&input->flags);
    kiln_buffer_free(&input->spans);
    kiln_buffer_free(&input->renames);
}
