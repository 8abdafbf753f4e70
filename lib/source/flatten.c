/* Inlines a unit's headers without evaluating conditions: each stands where its #include stood, under the same ones.
 * A guarded header is left out only where it is certain to have been included already. */
#include "source/computed.h"
#include "source/input.h"
#include "source/macros.h"

#include <stdlib.h>

enum {
    MAX_NAMES_IN_ERROR = 4
};

typedef struct node_state {
    bool included_once; /* a second #include of it has no effect */
    bool covered;       /* included for certain, under the conditions that are open now */
    bool active;
} node_state;

typedef struct cover {
    size_t node, scope;
} cover;

typedef struct flattener {
    kiln_input *input;
    node_state *states;
    kiln_buffer covers;
    size_t scope;         /* conditionals that are open, private guards aside */
    size_t skewed_scope;  /* in this scope and those around it, a #line of ours may have been skipped */
    size_t line, counted; /* the text's line at byte `counted` */
    size_t budget;
} flattener;

static const char *header_problem(const kiln_file *file)
{
    return file->problem ? file->problem : file->unbalanced;
}

static void write_error(kiln_buffer *out, const char *subject, const char *predicate)
{
    kiln_buffer_puts(out, "#error ");
    kiln_buffer_quote(out, kiln_bytes_of(subject));
    kiln_buffer_printf(out, " %s", predicate);
}

bool kiln_write_failed_include(kiln_buffer *out, const kiln_unit_file *node, size_t directive, const kiln_edge *edge)
{
    if (!edge->spelling)
        write_error(out, kiln_word(node->file, kiln_directive_at(node->file, directive)->name),
                    "should name a header, but that macro is not defined");
    else if (!edge->target)
        write_error(out, edge->spelling + 1, KILN_NOT_FOUND KILN_NOT_FOUND_ADVICE);
    else if (header_problem(edge->target->file))
        write_error(out, edge->spelling + 1, header_problem(edge->target->file));
    else
        return false;
    return true;
}

void kiln_write_unresolved(kiln_buffer *out, const kiln_edge *head)
{
    kiln_buffer_puts(out, "#error " KILN_UNRESOLVED);
    size_t count = 0;
    for (const kiln_edge *edge = head->next; edge && count < MAX_NAMES_IN_ERROR; edge = edge->next) {
        if (edge->target)
            continue;
        kiln_buffer_puts(out, count++ ? ", " : "; it did not find ");
        kiln_buffer_quote(out, kiln_bytes_of(edge->spelling + 1));
    }
    kiln_buffer_puts(out, "\n");
}

static size_t count_lines(const char *text, size_t size)
{
    size_t lines = 0;
    for (size_t i = 0; i < size; i++)
        lines += text[i] == '\n';
    return lines;
}

/* Says, to the compiler and in the spans, that the next line is this line of this node. */
static void mark(flattener *f, size_t node, const char *name, size_t node_line)
{
    kiln_buffer *text = &f->input->text;
    kiln_buffer_printf(text, "#line %zu ", node_line);
    kiln_buffer_quote(text, kiln_bytes_of(name));
    kiln_buffer_puts(text, "\n");
    f->line += count_lines(kiln_buffer_text(text) + f->counted, text->size - f->counted);
    f->counted = text->size;
    kiln_buffer_add(&f->input->spans, &(kiln_span){f->line, node, node_line}, sizeof(kiln_span));
}

static void leave_branch(flattener *f)
{
    const cover *covers = KILN_ITEMS(&f->covers, cover);
    size_t count = KILN_ITEM_COUNT(&f->covers, cover);
    for (; count > 0 && covers[count - 1].scope >= f->scope; count--)
        f->states[covers[count - 1].node].covered = false;
    kiln_buffer_truncate(&f->covers, count * sizeof(cover));
}

static bool write_node(flattener *f, const kiln_unit_file *node, unsigned depth);

/* A branch for each header that was found, of which the compiler takes at most one. */
static bool write_computed(flattener *f, const kiln_unit_file *node, size_t index, size_t line, unsigned depth)
{
    kiln_buffer *text = &f->input->text;
    kiln_buffer_puts(text, "#if 0\n");
    f->scope++;
    for (const kiln_edge *edge = node->edges[index].next; edge; edge = edge->next) {
        if (!edge->target)
            continue;
        kiln_buffer_printf(text, "#elif %s\n", edge->condition.data);
        mark(f, node->index, node->name, line);
        if (kiln_write_failed_include(text, node, index, edge))
            kiln_buffer_puts(text, "\n");
        else if (!write_node(f, edge->target, depth + 1))
            return false;
        leave_branch(f);
    }
    f->scope--;
    kiln_buffer_puts(text, "#else\n");
    mark(f, node->index, node->name, line);
    kiln_write_unresolved(text, &node->edges[index]);
    kiln_buffer_puts(text, "#endif\n");
    return true;
}

static bool write_include(flattener *f, const kiln_unit_file *node, size_t index, size_t line, unsigned depth)
{
    kiln_buffer *text = &f->input->text;
    if (node->edges[index].is_computed)
        return write_computed(f, node, index, line, depth);
    if (kiln_write_failed_include(text, node, index, &node->edges[index])) {
        kiln_buffer_puts(text, "\n");
        return true;
    }
    const kiln_directive *directive = kiln_directive_at(node->file, index);
    if (directive->kind == KILN_INCLUDE_MACRO) {
        const char *macro = kiln_word(node->file, directive->name);
        kiln_buffer_printf(text, "#ifndef %s\n", macro);
        mark(f, node->index, node->name, line);
        write_error(text, macro, "should name a header, but that macro is not defined here\n#endif\n");
    }
    kiln_buffer_puts(text, "\n");
    return write_node(f, node->edges[index].target, depth + 1);
}

/* Whether the lines after the directive need marking. */
static bool track_conditional(flattener *f, const kiln_directive *directive)
{
    if (directive->kind == KILN_IF) {
        f->scope++;
        return false;
    }
    if (f->scope == 0)
        return false;
    bool skewed = f->skewed_scope >= f->scope;
    leave_branch(f);
    f->scope -= directive->kind == KILN_ENDIF;
    if (f->skewed_scope > f->scope)
        f->skewed_scope = f->scope;
    return skewed;
}

static bool write_lines(flattener *f, const kiln_unit_file *node, unsigned depth)
{
    const kiln_file *file = node->file;
    kiln_buffer *text = &f->input->text;
    bool private_guard = file->guard && f->states[node->index].included_once;
    size_t copied = 0, line = 1, count = kiln_directive_count(file);
    for (size_t i = 0; i < count; i++) {
        const kiln_directive *directive = kiln_directive_at(file, i);
        bool replaced = kiln_is_include(directive) || directive->kind == KILN_ONCE;
        bool has_marker = node->edges[i].marker > 0;
        if (!has_marker &&
            (directive->kind == KILN_DEFINE || directive->kind == KILN_UNDEF ||
             (private_guard && (i == 0 || i == count - 1)) || (!replaced && !track_conditional(f, directive))))
            continue;
        size_t kept = replaced ? directive->start : directive->end;
        size_t next = directive->end + (directive->end < file->text.size);
        kiln_buffer_add(text, file->text.data + copied, kept - copied);
        line += count_lines(file->text.data + copied, kept - copied);
        if (directive->kind == KILN_ONCE)
            kiln_buffer_printf(text, "#define CLKILN_ONCE_%zu\n", node->index);
        else if (!replaced)
            kiln_buffer_puts(text, "\n");
        else if (!write_include(f, node, i, line, depth))
            return false;
        if (has_marker)
            kiln_write_marker(text, node, i);
        line += count_lines(file->text.data + kept, next - kept);
        copied = next;
        mark(f, node->index, node->name, line);
        f->skewed_scope = f->scope;
    }
    kiln_buffer_add(text, file->text.data + copied, file->text.size - copied);
    /* The last line may end in a splice. */
    kiln_buffer_puts(text, "\n");
    return true;
}

static bool write_node(flattener *f, const kiln_unit_file *node, unsigned depth)
{
    node_state *state = &f->states[node->index];
    kiln_buffer *text = &f->input->text;
    if (state->covered)
        return true;
    if (state->active || node->file->cannot_inline || depth > CLKILN_MAX_INCLUDE_DEPTH || text->size > f->budget)
        return false;
    if (state->included_once) {
        state->covered = true;
        kiln_buffer_add(&f->covers, &(cover){node->index, f->scope}, sizeof(cover));
    }
    if (node->file->has_once)
        kiln_buffer_printf(text, "#ifndef CLKILN_ONCE_%zu\n", node->index);
    mark(f, node->index, node->name, 1);
    f->skewed_scope = f->scope;
    state->active = true;
    bool written = write_lines(f, node, depth);
    state->active = false;
    if (node->file->has_once)
        kiln_buffer_puts(text, "#endif\n");
    return written && !text->failed && !f->covers.failed;
}

bool kiln_flatten(kiln_input *input)
{
    const kiln_unit *unit = input->unit;
    size_t count = kiln_node_count(unit);
    flattener f = {.input = input, .states = calloc(count, sizeof *f.states), .line = 1, .budget = (size_t)4 << 20};
    kiln_macro *macros = NULL;
    bool enough_memory = f.states && kiln_macros_collect(unit, &macros), written = enough_memory;
    for (size_t i = 0; written && i < count; i++) {
        const kiln_file *file = kiln_node_at(unit, i)->file;
        f.states[i].included_once = file->is_once || kiln_guard_is_private(macros, file);
        f.budget += 8 * file->text.size;
    }
    kiln_buffer_puts(&input->text, kiln_buffer_text(&unit->markers));
    mark(&f, KILN_OPTIONS_NODE, unit->options.defines->shown, 1);
    kiln_buffer_puts(&input->text, unit->options.defines->text.data);
    for (size_t i = 0; written && i < unit->source->piece_count; i++)
        written = write_node(&f, kiln_node_at(unit, i), 0);
    input->text.failed |= !enough_memory || f.covers.failed || input->spans.failed;
    kiln_macros_free(&macros);
    kiln_buffer_free(&f.covers);
    free(f.states);
    return written || input->text.failed;
}
