/* A driver's complaints about a generated program, retold on the formula that the user wrote. */
#include "codegen/translate.h"
#include "ops/workshop.h"

#include <stdlib.h>

enum {
    MAX_COMPLAINTS = 8
};

static void raise_build_error(kiln_run *run, clkiln_error model, const char *reasons)
{
    model.status = CLKILN_ERROR_BUILD;
    model.message = kiln_format("%s: the formula cannot be compiled:\n%s", run->title, reasons);
    model.build_log = kiln_format("%s\n", reasons);
    kiln_raise_copy(&run->error, &model);
    free(model.message);
    free(model.build_log);
}

void kiln_run_raise_formula(kiln_run *run, clkiln_status status, const char *reason)
{
    if (status == CLKILN_ERROR_BUILD)
        raise_build_error(run, (clkiln_error){0}, reason);
    else
        kiln_raise(&run->error, status, "%s: %s", run->title, reason);
}

/* A compiler writes a place as NAME:LINE:COLUMN:, and drivers differ on whether "error: " comes before or after. */
typedef struct complaint {
    kiln_bytes file, reason;
    size_t line;
} complaint;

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

static complaint read_complaint(kiln_bytes text)
{
    text = without_severity(text);
    const char *colon = text.data;
    while (colon < text.data + text.size && !(*colon == ':' && colon[1] >= '0' && colon[1] <= '9'))
        colon++;
    const kiln_bytes rest = after(text, colon);
    const char *end = memmem(rest.data, rest.size, ": ", 2);
    if (!end)
        return (complaint){.reason = text};
    return (complaint){
        {text.data, (size_t)(colon - text.data)}, without_severity(after(text, end + 1)), strtoul(colon + 1, NULL, 10)};
}

static void retell(const kiln_run *run, const complaint *c, kiln_buffer *out)
{
    bool is_first = run->first && kiln_bytes_are(c->file, "first-code");
    bool is_generated = kiln_bytes_start_with(c->file, "clkiln") || kiln_bytes_are(c->file, "frame") ||
                        kiln_bytes_are(c->file, "operands") || kiln_bytes_are(c->file, "first-operands");
    kiln_buffer_puts(out, out->size ? "\n" : "");
    if (is_first || kiln_bytes_are(c->file, "code")) {
        kiln_buffer_printf(out, "%s:%zu: %.*s", is_first ? run->first_name : "code", c->line, KILN_SHOW(c->reason));
        kiln_quote_line(out, is_first ? run->first : run->code, c->line, NULL);
    } else if (c->file.size && !is_generated) {
        kiln_buffer_printf(out, "%.*s:%zu: %.*s", KILN_SHOW(c->file), c->line, KILN_SHOW(c->reason));
    } else {
        kiln_buffer_printf(out, "%.*s", KILN_SHOW(c->reason));
    }
}

void kiln_run_retell_build_error(kiln_run *run)
{
    clkiln_error *original = run->error;
    kiln_buffer told = {0};
    size_t count = 0;
    for (kiln_bytes rest = kiln_bytes_of(clkiln_error_build_log(original)), line;
         count < MAX_COMPLAINTS && kiln_bytes_split(&rest, '\n', &line);) {
        const complaint c = read_complaint(line);
        /* One about the generated code that comes after another only follows from that. */
        if (c.file.size && memmem(line.data, line.size, "error: ", 7) &&
            !(count && memmem(c.reason.data, c.reason.size, "kiln_", 5))) {
            retell(run, &c, &told);
            count++;
        }
    }
    if (count && !told.failed) {
        run->error = NULL;
        raise_build_error(run, *original, told.data);
        clkiln_error_free(original);
    }
    kiln_buffer_free(&told);
}
