#include "codegen/translate.h"

#include "codegen/analyse.h"
#include "codegen/check.h"
#include "codegen/lower.h"
#include "source/file.h"
#include "source/parser.h"
#include "source/preprocess.h"

#define NO_BREAK_SPACE "\xC2\xA0"

enum {
    QUOTED_BYTES = 160
};

typedef struct translation {
    kiln_translator t;
    kiln_buffer header_text, tokens;
    kiln_preprocessor preprocessor;
} translation;

static bool is_in_code(const kiln_translator *t, const kiln_token *token)
{
    return (uintptr_t)token->origin - (uintptr_t)t->code_text.data <= t->code_text.size;
}

static void tokenize(translation *all)
{
    kiln_translator *t = &all->t;
    kiln_file *file = kiln_file_new(kiln_bytes_of(t->code->text), t->code->name, NULL);
    if (file)
        kiln_buffer_add(&t->code_text, file->text.data, file->text.size - 1);
    const char *problem = file ? file->problem : NULL;
    kiln_file_free(file);
    kiln_require_memory(&t->parser, t->code_text.data != NULL);
    if (problem)
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, NULL, "the code %s", problem);
    kiln_buffer_puts(&all->header_text, t->prelude->text);
    kiln_tokenize(&all->header_text, &all->tokens);
    all->preprocessor.lenient_count = KILN_ITEM_COUNT(&all->tokens, kiln_token);
    kiln_tokenize(&t->code_text, &all->tokens);
    kiln_require_memory(&t->parser, !all->header_text.failed && !all->tokens.failed);
}

/* Macros are expanded first, so that the rule for formulas holds inside them too. A macro that depends on the driver's
 * own is left for the driver to expand, and so is a name of unknown type here. */
static void preprocess(kiln_parser *p, kiln_preprocessor *preprocessor)
{
    kiln_preprocessed result = kiln_preprocessor_run(preprocessor);
    const kiln_token *where = &preprocessor->latest;
    kiln_require_memory(p, result != KILN_PREPROCESS_NO_MEMORY);
    if (result == KILN_PAST_LIMIT)
        kiln_reject(p, CLKILN_ERROR_LIMIT, where, "macros nest more than %d deep, or expand to more than %d tokens",
                    KILN_MAX_MACRO_NESTING, KILN_MAX_EXPANDED_TOKENS);
    if (result == KILN_REACHED_ERROR)
        kiln_reject(p, CLKILN_ERROR_BUILD, where, "this #error is reached");
    if (result != KILN_PREPROCESSED)
        kiln_reject(p, CLKILN_ERROR_BUILD, where,
                    "this directive or macro cannot be read. It may be malformed; if it is an #include, or a condition "
                    "on one of the driver's macros, move it to the header");
}

/* Moves the code's tokens to the translator, and returns the header's, which come before them. */
static kiln_token *split_tokens(kiln_translator *t, const kiln_buffer *output)
{
    kiln_token *header = KILN_ITEMS(output, kiln_token), *code = header;
    while (code->text.size && !is_in_code(t, code))
        code++;
    t->has_header = code != header;
    t->token_count = KILN_ITEM_COUNT(output, kiln_token) - (size_t)(code - header) - 1;
    t->insertions = kiln_arena_alloc(&t->parser, t->token_count * sizeof *t->insertions);
    t->tokens = kiln_arena_alloc(&t->parser, (t->token_count + 1) * sizeof *code);
    memcpy(t->tokens, code, t->token_count * sizeof *code);
    *code = t->tokens[t->token_count] = (kiln_token){{"", 0}, .origin = t->code_text.data + t->code_text.size};
    for (const kiln_token *token = t->tokens; token->text.size; token++)
        if (token->is_name && memmem(token->text.data, token->text.size, NO_BREAK_SPACE, 2))
            kiln_reject(&t->parser, CLKILN_ERROR_BUILD, token,
                        "there is a no-break space here; replace it with a plain one");
    return header;
}

static void run_passes(void *user)
{
    translation *all = user;
    kiln_translator *t = &all->t;
    kiln_parser *p = &t->parser;
    kiln_code *code = t->code;
    tokenize(all);
    preprocess(p, &all->preprocessor);
    kiln_check_header(t, kiln_parse_program(p, split_tokens(t, &all->preprocessor.output)));
    kiln_declare_bindings(t);
    kiln_ast *root = code->expression_type ? kiln_parse_expression(p, t->tokens) : kiln_parse_statements(p, t->tokens);
    kiln_check_code(t, root);
    kiln_analyse(t, root);
    if (code->expression_type)
        kiln_lower_result(t, root, code->expression_type);
    else
        kiln_lower_statement(t, root);

    kiln_buffer text = {0};
    kiln_write_tokens(t, &text);
    kiln_buffer_puts(&text, t->has_return ? "; kiln_done:;" : "");
    code->translated = kiln_buffer_take(&text);
    kiln_require_memory(p, code->translated != NULL);
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

void kiln_quote_line(kiln_buffer *out, const char *text, size_t line, const char *at)
{
    for (; *text && line > 1; text++)
        line -= text[0] == '\n' || (text[0] == '\r' && text[1] != '\n');
    const char *start = text, *end = text + strcspn(text, "\r\n");
    bool is_marked = at && at >= start && at <= end;
    if (is_marked && at - start > QUOTED_BYTES / 2)
        start = at - QUOTED_BYTES / 2;
    if (end - start > QUOTED_BYTES)
        end = start + QUOTED_BYTES;
    while (continues_character(*start) && start < end)
        start++;
    while (continues_character(*end))
        end++;
    kiln_buffer_printf(out, "\n    %.*s%s", (int)(end - start), start, is_marked ? "\n    " : "");
    for (const char *c = start; is_marked && c <= at; c++)
        kiln_buffer_puts(out, c == at ? "^" : *c == '\t' ? "\t" : continues_character(*c) ? "" : " ");
}

static clkiln_status report(const kiln_translator *t, clkiln_error **error)
{
    const kiln_parser *p = &t->parser;
    if (p->status == CLKILN_ERROR_MEMORY)
        return KILN_FAIL_MEMORY(error);
    if (p->failed_at && !is_in_code(t, p->failed_at))
        return KILN_FAIL(error, p->status, "in the header, %s", p->reason);
    const char *at = p->failed_at ? p->failed_at->origin : NULL;
    size_t line = 1;
    for (const char *c = t->code_text.data; at && c < at; c++)
        line += *c == '\n';
    kiln_buffer quote = {0};
    kiln_quote_line(&quote, t->code_text.data, line, at);
    clkiln_status status = kiln_buffer_check(&quote, error);
    if (status == CLKILN_OK)
        status = KILN_FAIL(error, p->status, "%s:%zu: %s%s", t->code->name, line, p->reason, quote.data);
    kiln_buffer_free(&quote);
    return status;
}

clkiln_status kiln_translate(const kiln_prelude *prelude, kiln_code *code, clkiln_error **error)
{
    translation all = {.t = {{.is_formula = true, .loop_macros = prelude->has_window ? " EACH_DX EACH_DY " : NULL},
                             prelude,
                             .code = code},
                       .preprocessor = {.input = &all.tokens, .driver_flags = "", .reads_formula = true}};
    clkiln_status status = kiln_try(&all.t.parser, run_passes, &all) == CLKILN_OK ? CLKILN_OK : report(&all.t, error);
    kiln_parser_free(&all.t.parser);
    kiln_preprocessor_free(&all.preprocessor);
    kiln_buffer_free(&all.tokens);
    kiln_buffer_free(&all.header_text);
    kiln_buffer_free(&all.t.code_text);
    return status;
}
