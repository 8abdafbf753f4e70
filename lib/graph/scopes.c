#include "graph/scopes.h"

#include "graph/program.h"
#include "program/build.h"
#include "source/input.h"

#include <stdio.h>

typedef struct cached_scope {
    kiln_cached cached;
    kiln_scope scope;
} cached_scope;

static void clear_scope(kiln_cached *cached)
{
    kiln_scope_free(&((cached_scope *)cached)->scope);
}

/* The inlined text from the start of a piece on, with the #line that names it. */
static const char *text_from(const kiln_input *input, size_t piece)
{
    const kiln_span *span = KILN_ITEMS(&input->spans, kiln_span);
    kiln_bytes rest = kiln_buffer_bytes(&input->text), line;
    while (span->node != piece)
        span++;
    for (size_t number = 1; number + 1 < span->first_line; number++)
        kiln_bytes_split(&rest, '\n', &line);
    return rest.data;
}

/* The shared headers come first, so that the header's own includes of them are left out. */
static void read_text(kiln_call *call, const kiln_formula *f, kiln_scope *scope, kiln_buffer *flags)
{
    const clkiln_text pieces[] = {{.name = "shared", .text = KILN_SHARED_HEADERS},
                                  {.name = "header", .text = f->header}};
    const bool has_header = f->header && *f->header;
    kiln_options options;
    if (kiln_options_parse(f->options, &options, &call->error) != CLKILN_OK)
        return;
    kiln_buffer_puts(&scope->text, kiln_buffer_text(&options.defines->text));
    kiln_buffer_puts(flags, kiln_buffer_text(&options.flags));
    kiln_options_free(&options);
    clkiln_program_source *source = has_header ? kiln_source_with_kernels(call, pieces, KILN_COUNT(pieces)) : NULL;
    kiln_unit *unit = NULL;
    kiln_input input = {0};
    if (source && kiln_unit_for(call->context, source, f->options, &unit, &call->error) == CLKILN_OK &&
        kiln_input_make(unit, &input, &call->error) == CLKILN_OK) {
        const char *own = input.folder ? NULL : text_from(&input, 1);
        kiln_buffer_puts(&scope->text, own ? own : "");
        scope->obstacle = own ? NULL : "its header's includes cannot be inlined";
    }
    kiln_input_free(&input);
    kiln_unit_unref(unit);
    clkiln_program_source_unref(source);
}

static void read_scope(kiln_call *call, const kiln_formula *f, kiln_scope *scope)
{
    kiln_buffer flags = {0};
    char macros[256];
    snprintf(
        macros, sizeof macros,
        "#define KILN_GPU %d\n#define KILN_DOUBLES %d\n#define KILN_UNROLLS_ACROSS 1\n#define KILN_UNROLLS_DOWN 1\n",
        call->is_gpu, call->has_doubles);
    read_text(call, f, scope, &flags);
    if (!call->error && kiln_buffer_check(&flags, &call->error) == CLKILN_OK)
        kiln_scope_read(scope, kiln_buffer_text(&flags), macros, f, &call->error);
    kiln_buffer_free(&flags);
}

const kiln_scope *kiln_find_scope(kiln_graph *graph, const kiln_formula *formula)
{
    kiln_call *call = &graph->call;
    const XXH128_hash_t key = kiln_formula_hash(formula, (uintptr_t)clear_scope);
    cached_scope *found = kiln_plan_cache_find(graph->plans, key);
    if (!found && (found = kiln_cached_new(call, key, sizeof *found, clear_scope))) {
        read_scope(call, formula, &found->scope);
        if (!call->error)
            kiln_plan_cache_add(graph->plans, &found->cached);
    }
    return kiln_call_hold(call, found, kiln_cached_unref) ? &found->scope : NULL;
}
