#include "codegen/lexemes.h"

#include "source/file.h"

#define NO_BREAK_SPACE "\xC2\xA0"

typedef struct place {
    const char *at;
    uint32_t line;
} place;

static bool is_in_code(const kiln_translator *t, const kiln_token *token)
{
    return (uintptr_t)token->origin - (uintptr_t)t->code_text.data <= t->code_text.size;
}

static kiln_lexeme_kind kind_of(const kiln_token *token)
{
    const char *text = token->text.data;
    return !token->text.size                                                  ? KILN_LEXEME_END
           : token->is_name                                                   ? KILN_LEXEME_WORD
           : *text == '#' && token->text.size > 2                             ? KILN_LEXEME_PRAGMA
           : strchr("\"'", *text) && token->text.size > 1                     ? KILN_LEXEME_QUOTED
           : strchr("0123456789", text[*text == '.' && token->text.size > 1]) ? KILN_LEXEME_NUMBER
                                                                              : KILN_LEXEME_OPERATOR;
}

/* Tokens come nearly in the order of their places, so each line is counted from the place before. */
static kiln_lexeme *lexeme_of(kiln_translator *t, const kiln_token *token, place *latest)
{
    for (; latest && latest->at < token->origin; latest->at++)
        latest->line += *latest->at == '\n';
    while (latest && latest->at > token->origin)
        latest->line -= *--latest->at == '\n';
    kiln_lexeme *lexeme = KILN_NEW(t, kiln_lexeme);
    *lexeme = (kiln_lexeme){kind_of(token), .text = token->text, .at = token->origin, .line = latest ? latest->line : 0,
                            .names_own_macro = token->never_expands};
    for (size_t i = 0; lexeme->kind == KILN_LEXEME_OPERATOR && i < token->text.size && i < 3; i++)
        lexeme->op |= (unsigned char)token->text.data[i] << 8 * i;
    return lexeme;
}

static void reject_unread(kiln_translator *t, kiln_preprocessed result)
{
    if (result == KILN_PREPROCESS_NO_MEMORY)
        kiln_reject_for_memory(t);
    const kiln_token *token = &t->preprocessor.latest;
    t->is_in_code = is_in_code(t, token);
    const kiln_lexeme *where = lexeme_of(t, token, t->is_in_code ? &(place){t->code_text.data, 1} : NULL);
    if (result == KILN_PAST_LIMIT)
        kiln_reject(t, CLKILN_ERROR_LIMIT, where, "macros nest more than %d deep, or expand to more than %d tokens",
                    KILN_MAX_MACRO_NESTING, KILN_MAX_EXPANDED_TOKENS);
    if (result == KILN_REACHED_ERROR)
        kiln_reject(t, CLKILN_ERROR_BUILD, where, "this #error is reached");
    kiln_reject(t, CLKILN_ERROR_BUILD, where,
                "this directive or macro cannot be read. It may be malformed; if it is an #include, or a condition on "
                "one of the driver's macros, move it to the header");
}

static void tokenize(kiln_translator *t)
{
    kiln_file *file = kiln_file_new(kiln_bytes_of(t->code->text), t->code->name, NULL);
    if (file)
        kiln_buffer_add(&t->code_text, file->text.data, file->text.size - 1);
    const char *problem = file ? file->problem : NULL;
    kiln_file_free(file);
    t->is_in_code = problem && t->code_text.data;
    if (t->is_in_code)
        kiln_reject(t, CLKILN_ERROR_BUILD, &(kiln_lexeme){.line = 1}, "the code %s", problem);
    kiln_buffer_puts(&t->header_text, t->prelude->text);
    kiln_tokenize(&t->header_text, &t->tokens);
    t->preprocessor.lenient_count = KILN_ITEM_COUNT(&t->tokens, kiln_token);
    kiln_tokenize(&t->code_text, &t->tokens);
    if (!t->code_text.data || t->header_text.failed || t->tokens.failed)
        kiln_reject_for_memory(t);
}

void kiln_read_lexemes(kiln_translator *t, kiln_lexeme **header, kiln_lexeme **code)
{
    tokenize(t);
    t->preprocessor.input = &t->tokens;
    t->preprocessor.driver_flags = "";
    t->preprocessor.reads_formula = true;
    kiln_preprocessed result = kiln_preprocessor_run(&t->preprocessor);
    if (result != KILN_PREPROCESSED)
        reject_unread(t, result);
    place latest = {t->code_text.data, 1};
    for (const kiln_token *token = KILN_ITEMS(&t->preprocessor.output, kiln_token); token->text.size; token++) {
        if (!is_in_code(t, token)) {
            header = &(*header = lexeme_of(t, token, NULL))->next;
            continue;
        }
        *code = lexeme_of(t, token, &latest);
        t->is_in_code = memmem(token->text.data, token->text.size, NO_BREAK_SPACE, 2) && token->is_name;
        if (t->is_in_code)
            kiln_reject(t, CLKILN_ERROR_BUILD, *code, "there is a no-break space here; replace it with a plain one");
        code = &(*code)->next;
    }
    const kiln_token end = {{"", 0}, .origin = t->code_text.data + t->code_text.size};
    *header = lexeme_of(t, &end, NULL);
    *code = lexeme_of(t, &end, &latest);
}

void kiln_forget_lexemes(kiln_translator *t)
{
    kiln_preprocessor_free(&t->preprocessor);
    kiln_buffer_free(&t->tokens);
    kiln_buffer_free(&t->header_text);
    kiln_buffer_free(&t->code_text);
}
