#include "graph/explain.h"

#include "codegen/fused.h"

/* What a run queues, one after another. Starts zeroed. */
typedef struct launch {
    const kiln_node *node;
    const kiln_command *command;
    size_t number;
    bool starts_node;
} launch;

static bool next_launch(const kiln_graph_plan *p, launch *l)
{
    const kiln_node *before = l->node;
    const kiln_command *command = l->command ? l->command->next : NULL;
    while (!command || !kiln_is_queued(command)) {
        if (command) {
            command = command->next;
            continue;
        }
        l->node = l->node ? l->node->next : p->graph.nodes;
        if (!l->node)
            return false;
        command = l->node->commands;
    }
    *l = (launch){l->node, command, l->number + 1, l->node != before};
    return true;
}

size_t kiln_count_launches(const kiln_graph_plan *p)
{
    launch l = {0};
    while (next_launch(p, &l))
        continue;
    return l.number;
}

/* For each of the graph's buffers, its size, or 0 if this plan does not use it. */
static kiln_buffer buffer_sizes(const kiln_graph_plan *p)
{
    kiln_buffer sizes = {0};
    for (size_t i = 0; i < kiln_shared_buffer_count(p->buffers); i++)
        kiln_buffer_add(&sizes, &(size_t){0}, sizeof(size_t));
    for (launch l = {0}; !sizes.failed && next_launch(p, &l);) {
        for (size_t i = 0; i < l.command->arg_count; i++) {
            const kiln_storage *temporary = kiln_temporary_storage(&l.command->args[i]);
            size_t *size = temporary ? &KILN_ITEMS(&sizes, size_t)[temporary->buffer_number - 1] : NULL;
            if (size && *size < temporary->size)
                *size = temporary->size;
        }
    }
    return sizes;
}

size_t kiln_count_buffers(const kiln_graph_plan *p, size_t *bytes)
{
    kiln_buffer sizes = buffer_sizes(p);
    size_t count = *bytes = 0;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&sizes, size_t); i++) {
        count += KILN_ITEMS(&sizes, size_t)[i] != 0;
        *bytes += KILN_ITEMS(&sizes, size_t)[i];
    }
    kiln_buffer_free(&sizes);
    return count;
}

static const char *plural(size_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

/* On one line, so that no text of a user's can pass for a line of the explanation. */
static void write_quoted(const char *text, kiln_buffer *out)
{
    kiln_buffer line = {0};
    for (const char *at = text; *at; at++)
        kiln_buffer_add(&line, (unsigned char)*at < ' ' ? " " : at, 1);
    kiln_buffer_quote(out, kiln_buffer_bytes(&line));
    out->failed |= line.failed;
    kiln_buffer_free(&line);
}

static void write_summary(const kiln_graph_plan *p, kiln_buffer *out)
{
    static const char *const fusions[] = {[KILN_FUSE_NOTHING] = "nothing is fused",
                                          [KILN_FUSE_BY_COST] = "fused by cost",
                                          [KILN_FUSE_POINTWISE] = "fused pointwise",
                                          [KILN_FUSE_ALL] = "fused wherever possible"};
    size_t steps = kiln_step_count(p->steps), launches = kiln_count_launches(p), bytes;
    size_t buffers = kiln_count_buffers(p, &bytes);
    kiln_buffer_printf(out, "%zu step%s in %zu launch%s, with %zu buffer%s of %zu bytes in all; %s\n", steps,
                       plural(steps, "s"), launches, plural(launches, "es"), buffers, plural(buffers, "s"), bytes,
                       fusions[p->graph.fusion]);
    if (p->fallback_reason) {
        kiln_buffer_puts(out, "a fused launch did not build: ");
        write_quoted(p->fallback_reason, out);
        kiln_buffer_puts(out, "\n");
    }
}

static void write_step(const kiln_graph_plan *p, size_t number, kiln_buffer *out)
{
    const kiln_graph_step *step = kiln_step_at(p->steps, number - 1);
    kiln_buffer_printf(out, "step %zu: %s%s", number, step->kind == KILN_STEP_LAUNCH ? "kernel " : "", step->title);
    if (step->kind == KILN_STEP_FORMULA) {
        kiln_buffer_puts(out, " ");
        write_quoted(step->formula.code, out);
    }
}

/* A step that has several nodes in a row is listed once. */
static void write_steps_in(const kiln_graph_plan *p, const kiln_node *node, size_t *last, kiln_buffer *out)
{
    for (const kiln_node *member = node->members; member; member = member->next)
        write_steps_in(p, member, last, out);
    if (node->members || !node->step || node->step == *last)
        return;
    *last = node->step;
    kiln_buffer_puts(out, "  ");
    write_step(p, node->step, out);
    kiln_buffer_puts(out, "\n");
}

static const char *name_of(const kiln_command *command)
{
    return command->kind == KILN_DISPATCH      ? command->dispatch->kernel->name
           : command->kind == KILN_LAUNCH      ? command->launch->kernel
           : command->kind == KILN_USER_LAUNCH ? (command->user_kernel ? clkiln_kernel_name(command->user_kernel) : "")
           : command->kind == KILN_COPY        ? "copy"
                                               : "fill";
}

static void write_launch(const kiln_graph_plan *p, const launch *l, kiln_buffer *out)
{
    size_t last = 0;
    kiln_buffer_printf(out, "launch %zu: %s", l->number, name_of(l->command));
    const kiln_formula *formula = l->command->kind == KILN_DISPATCH ? l->command->dispatch->formula : NULL;
    if (formula && kiln_is_tiled(formula))
        kiln_buffer_printf(out, ", through tiles of %dx%d with margins of %dx%d", formula->fused->tile_size[0],
                           formula->fused->tile_size[1], formula->fused->margin[0], formula->fused->margin[1]);
    kiln_buffer_puts(out, "\n");
    write_steps_in(p, l->node, &last, out);
    if (l->starts_node && l->node->why_apart)
        kiln_buffer_printf(out, "  not fused%s, because %s\n", l->number > 1 ? " with what comes before" : "",
                           l->node->why_apart);
}

static void write_idle_steps(const kiln_graph_plan *p, kiln_buffer *out)
{
    for (size_t i = 0; i < kiln_step_count(p->steps); i++) {
        if (p->planned[i].is_live)
            continue;
        write_step(p, i + 1, out);
        kiln_buffer_printf(out, " is left out, because %s\n",
                           p->planned[i].has_nodes ? "nothing reads or keeps its results" : "it has no work");
    }
}

/* One of the graph's matrices or buffers, counted from 1. The library's own tables have no kind. */
typedef struct memory {
    const char *kind;
    size_t number;
} memory;

/* Intermediates are not counted. */
static size_t number_of_matrix(const kiln_graph_plan *p, size_t index)
{
    size_t number = 1;
    for (size_t i = 0; i < index; i++)
        number += !kiln_is_intermediate(p->mats[i]);
    return number;
}

static memory memory_of(const kiln_graph_plan *p, const clkiln_arg *arg)
{
    const kiln_storage *temporary = kiln_temporary_storage(arg);
    if (temporary)
        return (memory){"buffer", temporary->buffer_number};
    size_t index =
        arg->kind == CLKILN_ARG_MAT && arg->value.mat ? kiln_graph_plan_find_mat(p, arg->value.mat) : SIZE_MAX;
    return index == SIZE_MAX ? (memory){0} : (memory){"matrix", number_of_matrix(p, index)};
}

/* The library flags only the arguments that it does not write. */
static const char *access_of(const kiln_command *command, const clkiln_arg *arg)
{
    return arg->flags & CLKILN_READ_ONLY                                         ? "reads"
           : arg->flags & CLKILN_WRITE_ONLY || command->kind != KILN_USER_LAUNCH ? "writes"
                                                                                 : "reads and writes";
}

static bool is_repeat(const kiln_command *command, size_t index)
{
    const clkiln_arg *arg = &command->args[index];
    for (const clkiln_arg *earlier = command->args; earlier < arg; earlier++)
        if (earlier->kind == CLKILN_ARG_MAT && earlier->value.mat == arg->value.mat &&
            access_of(command, earlier) == access_of(command, arg))
            return true;
    return false;
}

static void write_matrix(const kiln_graph_plan *p, size_t index, kiln_buffer *out)
{
    size_t first = 0;
    for (size_t i = kiln_step_count(p->steps); i--;)
        for (size_t j = 0; j < kiln_step_at(p->steps, i)->mat_count; j++)
            first = kiln_step_at(p->steps, i)->shared[j]->index == index ? i + 1 : first;
    kiln_buffer_printf(out, "matrix %zu: %s, first used in step %zu\n", number_of_matrix(p, index),
                       kiln_layout_name(&p->mats[index]->layout).text, first);
}

void kiln_explain_as_text(const kiln_graph_plan *p, kiln_buffer *out)
{
    write_summary(p, out);
    for (launch l = {0}; next_launch(p, &l);) {
        write_launch(p, &l, out);
        for (size_t i = 0; i < l.command->arg_count; i++) {
            const clkiln_arg *arg = &l.command->args[i];
            const memory m = memory_of(p, arg);
            if (m.kind && !is_repeat(l.command, i))
                kiln_buffer_printf(out, "  %s %s %zu as %s\n", access_of(l.command, arg), m.kind, m.number,
                                   kiln_layout_name(&arg->value.mat->layout).text);
        }
    }
    write_idle_steps(p, out);
    for (size_t i = 0; i < kiln_graph_mat_count(p->steps); i++)
        if (!kiln_is_intermediate(p->mats[i]))
            write_matrix(p, i, out);
    kiln_buffer sizes = buffer_sizes(p);
    for (size_t i = 0; i < KILN_ITEM_COUNT(&sizes, size_t); i++)
        if (KILN_ITEMS(&sizes, size_t)[i])
            kiln_buffer_printf(out, "buffer %zu: %zu bytes\n", i + 1, KILN_ITEMS(&sizes, size_t)[i]);
    out->failed |= sizes.failed;
    kiln_buffer_free(&sizes);
}

/* Writes lines as a label, each aligned to the left, and empties them. Graphviz reads escapes and entities in it. */
static void write_label(kiln_buffer *lines, kiln_buffer *out)
{
    kiln_buffer_puts(out, "label=\"");
    for (kiln_bytes rest = kiln_buffer_bytes(lines); rest.size;) {
        size_t valid = kiln_utf8_span(rest);
        for (const char *c = rest.data; c < rest.data + valid; c++) {
            const char *escape = *c == '\n'   ? "\\l"
                                 : *c == '"'  ? "\\\""
                                 : *c == '\\' ? "\\\\"
                                 : *c == '&'  ? "&amp;"
                                              : NULL;
            kiln_buffer_add(out, escape ? escape : c, escape ? strlen(escape) : 1);
        }
        if (valid < rest.size)
            kiln_buffer_add(out, "?", 1), valid++;
        rest = (kiln_bytes){rest.data + valid, rest.size - valid};
    }
    kiln_buffer_puts(out, "\"");
    out->failed |= lines->failed;
    kiln_buffer_free(lines);
}

/* Each temporary is a node of its own, though it shares a buffer, so that the arrows show where the data go. It is
 * known by its position in the list of those that have been drawn. */
static size_t draw_temporary(const clkiln_arg *arg, kiln_buffer *drawn, kiln_buffer *out)
{
    const kiln_storage *storage = arg->value.mat->storage;
    size_t count = KILN_ITEM_COUNT(drawn, kiln_storage *);
    for (size_t i = count; i--;)
        if (KILN_ITEMS(drawn, kiln_storage *)[i] == storage)
            return i + 1;
    kiln_buffer_add(drawn, &storage, sizeof(kiln_storage *));
    kiln_buffer_printf(out, "    temporary%zu [style=dashed, label=\"%s\\nin buffer %zu\"];\n", count + 1,
                       kiln_layout_name(&arg->value.mat->layout).text, storage->buffer_number);
    return count + 1;
}

static void draw_arrows(const kiln_graph_plan *p, const launch *l, kiln_buffer *drawn, kiln_buffer *out)
{
    for (size_t i = 0; i < l->command->arg_count; i++) {
        const clkiln_arg *arg = &l->command->args[i];
        memory m = memory_of(p, arg);
        if (!m.kind || is_repeat(l->command, i))
            continue;
        if (kiln_temporary_storage(arg))
            m = (memory){"temporary", draw_temporary(arg, drawn, out)};
        if (strstr(access_of(l->command, arg), "reads"))
            kiln_buffer_printf(out, "    %s%zu -> launch%zu;\n", m.kind, m.number, l->number);
        if (strstr(access_of(l->command, arg), "writes"))
            kiln_buffer_printf(out, "    launch%zu -> %s%zu;\n", l->number, m.kind, m.number);
    }
}

void kiln_explain_as_dot(const kiln_graph_plan *p, kiln_buffer *out)
{
    kiln_buffer lines = {0}, drawn = {0};
    kiln_buffer_puts(out, "digraph clkiln {\n    ");
    write_summary(p, &lines);
    write_idle_steps(p, &lines);
    write_label(&lines, out);
    kiln_buffer_puts(out, ";\n");
    for (size_t i = 0; i < kiln_graph_mat_count(p->steps); i++) {
        if (kiln_is_intermediate(p->mats[i]))
            continue;
        kiln_buffer_printf(out, "    matrix%zu [", number_of_matrix(p, i));
        write_matrix(p, i, &lines);
        write_label(&lines, out);
        kiln_buffer_puts(out, "];\n");
    }
    for (launch l = {0}; next_launch(p, &l);) {
        kiln_buffer_printf(out, "    launch%zu [shape=box, ", l.number);
        write_launch(p, &l, &lines);
        write_label(&lines, out);
        kiln_buffer_puts(out, "];\n");
        draw_arrows(p, &l, &drawn, out);
    }
    kiln_buffer_puts(out, "}\n");
    out->failed |= drawn.failed;
    kiln_buffer_free(&drawn);
}
