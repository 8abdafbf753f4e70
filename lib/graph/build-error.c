#include "graph/build-error.h"

#include "codegen/translate.h"

#include <stdlib.h>

enum {
    MAX_DIAGNOSTICS = 8
};

static void raise_build_error(kiln_call *call, clkiln_error model, const char *reasons)
{
    model.status = CLKILN_ERROR_BUILD;
    model.message = kiln_format("%s: the formula cannot be compiled:\n%s", call->title, reasons);
    model.build_log = kiln_format("%s\n", reasons);
    kiln_raise_copy(&call->error, &model);
    free(model.message);
    free(model.build_log);
}

void kiln_raise_formula_error(kiln_call *call, clkiln_status status, const char *reason)
{
    if (status == CLKILN_ERROR_BUILD)
        raise_build_error(call, (clkiln_error){0}, reason);
    else
        kiln_raise(&call->error, status, "%s: %s", call->title, reason);
}

/* A compiler writes a location as NAME:LINE:COLUMN:, and drivers differ on whether "error: " comes before or after. */
typedef struct diagnostic {
    kiln_bytes file, reason;
    size_t line;
} diagnostic;

static kiln_bytes after(kiln_bytes text, const char *at)
{
    return (kiln_bytes){at, (size_t)(text.data + text.size - at)};
}

static kiln_bytes without_severity(kiln_bytes text)
{
    static const char *const prefixes[] = {" ", "fatal ", "error: "};
    for (size_t i = 0; i < KILN_COUNT(prefixes); i++)
        if (kiln_bytes_start_with(text, prefixes[i]))
            text = after(text, text.data + strlen(prefixes[i]));
    return text;
}

static diagnostic read_diagnostic(kiln_bytes text)
{
    text = without_severity(text);
    const char *colon = text.data;
    while (colon < text.data + text.size && !(*colon == ':' && colon[1] >= '0' && colon[1] <= '9'))
        colon++;
    const kiln_bytes rest = after(text, colon);
    const char *end = memmem(rest.data, rest.size, ": ", 2);
    if (!end)
        return (diagnostic){.reason = text};
    return (diagnostic){
        {text.data, (size_t)(colon - text.data)}, without_severity(after(text, end + 1)), strtoul(colon + 1, NULL, 10)};
}

static void write_diagnostic(const kiln_node *node, const diagnostic *d, kiln_buffer *out)
{
    bool is_first = node->users_first && kiln_bytes_are(d->file, "first-code");
    bool is_generated = kiln_bytes_start_with(d->file, "clkiln") || kiln_bytes_are(d->file, "definitions") ||
                        kiln_bytes_are(d->file, "operands") || kiln_bytes_are(d->file, "first-operands");
    kiln_buffer_puts(out, out->size ? "\n" : "");
    if (is_first || kiln_bytes_are(d->file, "code")) {
        kiln_buffer_printf(out, "%s:%zu: %.*s", is_first ? kiln_first_code_name(node) : "code", d->line,
                           KILN_SHOW(d->reason));
        kiln_quote_line(out, is_first ? node->users_first : node->users_code, d->line, NULL);
    } else if (d->file.size && !is_generated) {
        kiln_buffer_printf(out, "%.*s:%zu: %.*s", KILN_SHOW(d->file), d->line, KILN_SHOW(d->reason));
    } else {
        kiln_buffer_printf(out, "%.*s", KILN_SHOW(d->reason));
    }
}

static void rewrite_error(kiln_call *call, const kiln_node *node)
{
    clkiln_error *original = call->error;
    kiln_buffer told = {0};
    size_t count = 0;
    for (kiln_bytes rest = kiln_bytes_of(clkiln_error_build_log(original)), line;
         count < MAX_DIAGNOSTICS && kiln_bytes_split(&rest, '\n', &line);) {
        const diagnostic d = read_diagnostic(line);
        /* One about the generated code that comes after another only follows from that. */
        if (d.file.size && memmem(line.data, line.size, "error: ", 7) &&
            !(count && memmem(d.reason.data, d.reason.size, "kiln_", 5))) {
            write_diagnostic(node, &d, &told);
            count++;
        }
    }
    if (count && !told.failed) {
        call->error = NULL;
        raise_build_error(call, *original, told.data);
        clkiln_error_free(original);
    }
    kiln_buffer_free(&told);
}

void kiln_explain_build_error(kiln_graph *graph, const kiln_node *node)
{
    kiln_call *call = &graph->call;
    if (!call->error || call->error->status != CLKILN_ERROR_BUILD || !node->users_code)
        return;
    /* A header that is then mended must be read again. */
    kiln_plan_cache_clear(graph->plans);
    if (call->error->driver_code)
        rewrite_error(call, node);
}
