#include "codegen/scope.h"

#include "source/preprocess.h"

#define EXACT_ROUNDING "-cl-fp32-correctly-rounded-divide-sqrt"
#define CODE_MARK "kiln_code_starts"
#define MACROS_MARK "kiln_macros_start"

enum {
    MAX_NAMES = 1000,
    LIBRARY_CALL_OPERATIONS = 30,
    DIVISION_OPERATIONS = 6
};

/* A name at file scope, with the tokens of the declaration that it is in. */
typedef struct declared {
    kiln_bytes name;
    const kiln_token *first, *end;
    bool is_reached;
} declared;

static bool has_word(const kiln_buffer *list, kiln_bytes word)
{
    for (kiln_bytes rest = kiln_buffer_bytes(list), each; kiln_bytes_split(&rest, ' ', &each);)
        if (kiln_bytes_equal(each, word))
            return true;
    return false;
}

static void add_word(kiln_scope *scope, kiln_buffer *list, kiln_bytes word)
{
    if (list->size > (size_t)MAX_NAMES * 32)
        scope->obstacle = "its header declares too many names";
    else if (!has_word(list, word))
        kiln_buffer_printf(list, "%.*s ", KILN_SHOW(word));
}

static void read_directives(kiln_scope *scope)
{
    kiln_buffer text = {0}, tokens = {0};
    kiln_buffer_puts(&text, kiln_buffer_text(&scope->text));
    kiln_tokenize(&text, &tokens);
    scope->macros.failed |= text.failed || tokens.failed;
    for (size_t i = 0, count = KILN_ITEM_COUNT(&tokens, kiln_token); i + 2 < count; i++) {
        const kiln_token *token = &KILN_ITEMS(&tokens, kiln_token)[i];
        bool is_directive = token->starts_line && token->op == '#';
        if (is_directive && kiln_token_is(token + 1, "define"))
            add_word(scope, &scope->macros, token[2].text);
        else if (kiln_token_is(token, "ifndef") || kiln_token_is(token, "ifdef") || kiln_token_is(token, "defined"))
            add_word(scope, &scope->tested, token[1 + (token[1].op == '(')].text);
        else if (is_directive && kiln_token_is(token + 1, "pragma") && !kiln_token_is(token + 2, "unroll") &&
                 !(i + 3 < count && kiln_token_is(token + 3, "EXTENSION")))
            scope->obstacle = "its header has a pragma, which would reach the other steps too";
        else if (kiln_token_is(token, "overloadable"))
            scope->obstacle = "its header overloads a function";
    }
    kiln_buffer_free(&tokens);
    kiln_buffer_free(&text);
}

static bool is_declarator(const kiln_token *token, bool is_in_enum)
{
    if (!token->is_name || kiln_is_one_of(token->text, " struct union enum _* kiln_* KILN_* "))
        return false;
    if (is_in_enum)
        return token[-1].op == '{' || token[-1].op == ',';
    return token[1].op && token[1].op < 128 && strchr("(=[;,{", token[1].op);
}

/* Notes the names of the declaration that starts at this token, and returns the token after it. */
static const kiln_token *read_declaration(const kiln_token *first, const kiln_token *end, kiln_buffer *names)
{
    const size_t earlier = KILN_ITEM_COUNT(names, declared);
    const kiln_token *token = first;
    bool is_enum = false, is_function = false, is_initialiser = false, is_over = false;
    for (int depth = 0; token < end && !is_over; token++) {
        if ((depth == 0 && !is_initialiser) || (depth == 1 && is_enum))
            if (is_declarator(token, depth == 1))
                kiln_buffer_add(names, &(declared){token->text, first, NULL, false}, sizeof(declared));
        if (depth == 0) {
            is_enum |= kiln_token_is(token, "enum");
            is_function |= token->op == '{' && token > first && token[-1].op == ')' && !is_initialiser;
            is_enum &= !is_function && token->op != '(';
            is_initialiser = token->op == '=' || (is_initialiser && token->op != ',');
        }
        depth += (token->op == '(' || token->op == '[' || token->op == '{') -
                 (token->op == ')' || token->op == ']' || token->op == '}');
        is_over = depth <= 0 && (token->op == ';' || (token->op == '}' && is_function));
    }
    for (size_t i = earlier; i < KILN_ITEM_COUNT(names, declared); i++)
        KILN_ITEMS(names, declared)[i].end = token;
    return token;
}

/* Dividing by a power of two is exact under any option. */
static bool is_division(const kiln_token *token)
{
    int64_t divisor;
    return (token->op == '/' || token->op == KILN_OPERATOR('/', '=')) &&
           !(kiln_token_integer(token + 1, &divisor) && (divisor & (divisor - 1)) == 0);
}

static void read_name(kiln_scope *scope, const kiln_token *token, bool is_users)
{
    static const char costly[] =
        " exp exp2 exp10 expm1 log log2 log10 log1p pow pown powr rootn cbrt hypot sin cos tan "
        "sincos sinpi cospi tanpi sinh cosh tanh asin* acos* atan* erf erfc tgamma lgamma "
        "fmod remainder ";
    bool is_called = token[1].op == '(', is_costly = is_called && kiln_is_one_of(token->text, costly);
    /* A macro that is still here depends on the driver, and may stand for anything. */
    bool is_unknown = has_word(&scope->active, token->text);
    scope->divides |= is_unknown || kiln_token_is(token, "sqrt");
    scope->has_loops |= is_users && (is_unknown || kiln_is_one_of(token->text, " for while goto "));
    scope->calls_library |=
        is_costly || (is_called && kiln_is_one_of(token->text, " floor ceil rint round trunc convert_* vload_half "));
    if (is_costly || kiln_is_one_of(token->text, " clkiln_log clkiln_sin clkiln_cos "))
        scope->operations += LIBRARY_CALL_OPERATIONS;
    else if (is_called && kiln_is_one_of(token->text, " KILN_MIN KILN_MAX min max fmin fmax abs fabs sqrt kiln_* "))
        scope->operations++;
    if (!is_users && kiln_token_is(token, "kiln_o"))
        scope->obstacle = "it reads its input's first pixel from memory";
}

/* Calls go no deeper than there are names. */
static void read_code(kiln_scope *scope, const kiln_token *token, const kiln_token *end, const kiln_buffer *names,
                      bool is_users)
{
    for (; token < end; token++) {
        scope->divides |= is_division(token);
        scope->operations += is_division(token) ? DIVISION_OPERATIONS : kiln_token_precedence(token) > 2;
        if (!token->is_name)
            continue;
        read_name(scope, token, is_users);
        for (size_t i = 0; i < KILN_ITEM_COUNT(names, declared); i++) {
            declared *name = &KILN_ITEMS(names, declared)[i];
            if (!name->is_reached && kiln_bytes_equal(name->name, token->text)) {
                name->is_reached = true;
                read_code(scope, name->first, name->end, names, is_users);
            }
        }
    }
}

static void read_expanded(kiln_scope *scope, const kiln_buffer *tokens, bool is_users, kiln_buffer *names)
{
    const kiln_token *token = KILN_ITEMS(tokens, kiln_token), *code = token;
    const kiln_token *end = token + KILN_ITEM_COUNT(tokens, kiln_token) - 1;
    while (end > token && !kiln_token_is(--end, MACROS_MARK))
        add_word(scope, &scope->active, (kiln_bytes){end->text.data + 1, end->text.size - 1});
    while (code < end && !kiln_token_is(code, CODE_MARK))
        code++;
    while (token < code && KILN_ITEM_COUNT(names, declared) <= MAX_NAMES)
        token = read_declaration(token, code, names);
    if (KILN_ITEM_COUNT(names, declared) > MAX_NAMES) {
        scope->obstacle = "its header declares too many names";
        return;
    }
    for (size_t i = 0; i < KILN_ITEM_COUNT(names, declared); i++)
        if (!has_word(&scope->active, KILN_ITEMS(names, declared)[i].name))
            add_word(scope, &scope->names, KILN_ITEMS(names, declared)[i].name);
    read_code(scope, code, end, names, is_users);
}

static void write_codes(const kiln_formula *f, kiln_buffer *out)
{
    kiln_buffer_printf(out, "\n" CODE_MARK "\n%s\n;\n%s\n", f->first ? f->first : "", f->code);
    for (size_t i = 0; i < f->result_count; i++)
        kiln_buffer_printf(out, ";\n%s\n", f->results[i]);
    KILN_EACH_TERM(term, f)
        if (term->total && term->total->combine)
            kiln_buffer_printf(out, ";\n%s\n;\n%s\n", term->total->combine, term->total->identity);
}

/* The name of each macro that is defined comes out, with a character before it that keeps it from being expanded. */
static void write_macro_tests(const kiln_scope *scope, kiln_buffer *out)
{
    kiln_buffer_puts(out, MACROS_MARK "\n");
    for (kiln_bytes rest = kiln_buffer_bytes(&scope->macros), name; kiln_bytes_split(&rest, ' ', &name);)
        kiln_buffer_printf(out, "#ifdef %.*s\n$%.*s\n#endif\n", KILN_SHOW(name), KILN_SHOW(name));
}

static void read_flags(kiln_scope *scope, const char *flags)
{
    for (kiln_bytes rest = kiln_bytes_of(flags), word; kiln_bytes_split(&rest, ' ', &word);) {
        if (kiln_bytes_are(word, EXACT_ROUNDING))
            scope->rounds_exactly = true;
        else
            kiln_buffer_printf(&scope->flags, "%.*s ", KILN_SHOW(word));
    }
}

clkiln_status kiln_scope_read(kiln_scope *scope, const char *flags, const char *macros, const kiln_formula *formula,
                              clkiln_error **error)
{
    kiln_buffer text = {0}, tokens = {0}, names = {0};
    read_flags(scope, flags);
    scope->hash = XXH3_64bits(kiln_buffer_text(&scope->text), scope->text.size);
    read_directives(scope);
    /* A header may choose its code by KILN_SOURCE_TILE, which is only defined once the stages have been placed. */
    kiln_buffer_printf(&text, "%s\n#undef KILN_SOURCE_TILE\n%s", macros, kiln_buffer_text(&scope->text));
    write_codes(formula, &text);
    write_macro_tests(scope, &text);
    kiln_tokenize(&text, &tokens);
    const size_t count = KILN_ITEM_COUNT(&tokens, kiln_token);
    kiln_preprocessor preprocessor = {&tokens, flags, .reads_formula = true, .lenient_count = count};
    kiln_preprocessed outcome =
        text.failed || tokens.failed ? KILN_PREPROCESS_NO_MEMORY : kiln_preprocessor_run(&preprocessor);
    if (outcome == KILN_PREPROCESSED)
        read_expanded(scope, &preprocessor.output, formula->translation_hash != 0, &names);
    else
        scope->obstacle = "its header cannot be followed without the compiler";
    bool has_failed = outcome == KILN_PREPROCESS_NO_MEMORY || names.failed || scope->text.failed ||
                      scope->flags.failed || scope->names.failed || scope->macros.failed || scope->active.failed ||
                      scope->tested.failed;
    kiln_preprocessor_free(&preprocessor);
    kiln_buffer_free(&names);
    kiln_buffer_free(&tokens);
    kiln_buffer_free(&text);
    return has_failed ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
}

void kiln_scope_free(kiln_scope *scope)
{
    kiln_buffer *buffers[] = {&scope->text,   &scope->flags,  &scope->names,
                              &scope->macros, &scope->active, &scope->tested};
    for (size_t i = 0; i < KILN_COUNT(buffers); i++)
        kiln_buffer_free(buffers[i]);
}

/* After "#ifndef M_PI" and "#define M_PI", the macro may be the driver's, which has to stay. */
void kiln_write_scope_opening(const kiln_scope *scope, int number, kiln_buffer *out)
{
    for (kiln_bytes rest = kiln_buffer_bytes(&scope->names), name; kiln_bytes_split(&rest, ' ', &name);)
        kiln_buffer_printf(out, "#define %.*s kiln_%d_%.*s\n", KILN_SHOW(name), number, KILN_SHOW(name));
    for (kiln_bytes rest = kiln_buffer_bytes(&scope->macros), name; kiln_bytes_split(&rest, ' ', &name);)
        if (has_word(&scope->tested, name))
            kiln_buffer_printf(out, "#ifndef %.*s\n#define KILN_%d_OWNS_%.*s\n#endif\n", KILN_SHOW(name), number,
                               KILN_SHOW(name));
    kiln_buffer_printf(out, "%s\n", kiln_buffer_text(&scope->text));
}

void kiln_write_scope_closing(const kiln_scope *scope, int number, kiln_buffer *out)
{
    for (kiln_bytes rest = kiln_buffer_bytes(&scope->names), name; kiln_bytes_split(&rest, ' ', &name);)
        kiln_buffer_printf(out, "#undef %.*s\n", KILN_SHOW(name));
    for (kiln_bytes rest = kiln_buffer_bytes(&scope->macros), name; kiln_bytes_split(&rest, ' ', &name);) {
        if (has_word(&scope->tested, name))
            kiln_buffer_printf(out, "#ifdef KILN_%d_OWNS_%.*s\n#undef %.*s\n#endif\n", number, KILN_SHOW(name),
                               KILN_SHOW(name));
        else
            kiln_buffer_printf(out, "#undef %.*s\n", KILN_SHOW(name));
    }
}
