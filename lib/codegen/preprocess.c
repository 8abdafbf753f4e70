#include "codegen/preprocess.h"

#include "codegen/analyse.h"
#include "codegen/builtins.h"
#include "codegen/lexer.h"
#include "codegen/parse.h"

enum {
    MAX_PARAMETERS = 256
};

typedef struct kiln_macro_definition {
    UT_hash_handle hh;
    kiln_bytes name;
    bool is_defined, is_uncertain, is_function, is_variadic;
    size_t parameter_count;
    kiln_lexeme *parameters, *body;
} macro;

typedef struct kiln_macro_set {
    const macro *macro;
    const struct kiln_macro_set *rest;
    size_t size;
} macro_set;

typedef struct list {
    kiln_lexeme *first, *last;
} list;

typedef enum truth {
    NO,
    MAYBE,
    YES
} truth;

/* An #if that is open. */
typedef struct conditional {
    truth is_live, was_taken;
    struct conditional *outer;
} conditional;

static kiln_lexeme *append(kiln_translator *t, list *to, const kiln_lexeme *model)
{
    if (++t->lexeme_count > KILN_MAX_FORMULA_TOKENS)
        kiln_reject(t, CLKILN_ERROR_LIMIT, model, "the formula expands to more than %d tokens",
                    KILN_MAX_FORMULA_TOKENS);
    kiln_lexeme *copy = KILN_NEW(t, kiln_lexeme);
    *copy = *model;
    copy->next = NULL;
    *(to->last ? &to->last->next : &to->first) = copy;
    return to->last = copy;
}

static void move(list *to, kiln_lexeme *lexeme)
{
    *(to->last ? &to->last->next : &to->first) = lexeme;
    to->last = lexeme;
    lexeme->next = NULL;
}

static void spell(kiln_lexeme *lexeme, kiln_bytes text)
{
    const char c = *text.data;
    lexeme->text = text;
    lexeme->op = 0;
    lexeme->kind = !text.size                                            ? KILN_LEXEME_END
                   : kiln_is_digit(text.data[c == '.' && text.size > 1]) ? KILN_LEXEME_NUMBER
                   : c == '"' || c == '\''                               ? KILN_LEXEME_QUOTED
                   : kiln_is_word_letter(c) || (unsigned char)c >= 0x80  ? KILN_LEXEME_WORD
                                                                         : KILN_LEXEME_OPERATOR;
    for (size_t i = 0; lexeme->kind == KILN_LEXEME_OPERATOR && i < text.size && i < 3; i++)
        lexeme->op |= (unsigned char)text.data[i] << 8 * i;
}

static kiln_lexeme *split(kiln_translator *t, const char *text)
{
    list all = {0};
    kiln_lexeme lexeme = {.line = 1, .starts_line = true};
    for (const char *at = text, *counted = text;; lexeme.starts_line = false) {
        spell(&lexeme, kiln_lex(at, &lexeme.starts_line));
        lexeme.at = lexeme.text.data;
        lexeme.follows_blank = lexeme.at != at;
        lexeme.starts_line |= !lexeme.text.size;
        for (; lexeme.text.size && counted < lexeme.at; counted++)
            lexeme.line += kiln_ends_line(counted);
        if (t->is_in_code && kiln_lexeme_is(&lexeme, "\xC2\xA0"))
            kiln_reject(t, CLKILN_ERROR_BUILD, &lexeme, "this is a no-break space; replace it with a plain one");
        append(t, &all, &lexeme);
        if (!lexeme.text.size)
            return all.first;
        at = lexeme.at + lexeme.text.size;
    }
}

static macro *find_macro(const kiln_translator *t, const kiln_lexeme *name)
{
    macro *found = NULL;
    if (name->kind == KILN_LEXEME_WORD)
        HASH_FIND(hh, t->macros, name->text.data, name->text.size, found);
    return found;
}

static bool is_hidden(const kiln_lexeme *lexeme, const macro *m)
{
    for (const macro_set *set = lexeme->hidden; set; set = set->rest)
        if (set->macro == m)
            return true;
    return false;
}

/* Takes the arguments from after the opening bracket, and returns what follows the closing one. */
static kiln_lexeme *read_arguments(kiln_translator *t, const macro *m, const kiln_lexeme *name, list *arguments)
{
    size_t count = 0, depth = 0;
    for (kiln_lexeme *lexeme = name->next->next; lexeme && lexeme->kind != KILN_LEXEME_END; lexeme = lexeme->next) {
        if (lexeme->op == ')' && depth == 0) {
            if (count + 1 + m->is_variadic < m->parameter_count)
                break;
            return lexeme->next;
        }
        depth = depth + (lexeme->op == '(') - (lexeme->op == ')');
        bool is_last = count + 1 >= m->parameter_count;
        if (lexeme->op == ',' && depth == 0 && !(m->is_variadic && is_last)) {
            if (is_last)
                break;
            count++;
        } else if (m->parameter_count) {
            append(t, &arguments[count], lexeme);
        } else {
            break;
        }
    }
    kiln_reject(t, CLKILN_ERROR_BUILD, name, "the macro %.*s needs %zu argument(s) and a closing bracket",
                KILN_SHOW(m->name), m->parameter_count);
}

static const list *argument_for(const macro *m, const list *arguments, const kiln_lexeme *lexeme)
{
    size_t index = 0;
    for (const kiln_lexeme *parameter = m->parameters; lexeme && parameter; parameter = parameter->next, index++)
        if (kiln_bytes_equal(parameter->text, lexeme->text))
            return &arguments[index];
    return NULL;
}

static void append_quoted(kiln_translator *t, list *to, const kiln_lexeme *sign, const list *argument)
{
    size_t room = 3;
    for (const kiln_lexeme *part = argument->first; part; part = part->next)
        room += 2 * part->text.size + 1;
    char *text = kiln_arena_alloc(t, room), *end = stpcpy(text, "\"");
    for (const kiln_lexeme *part = argument->first; part; part = part->next) {
        if (part->follows_blank && part != argument->first)
            *end++ = ' ';
        for (size_t i = 0; i < part->text.size; *end++ = part->text.data[i++])
            if (strchr("\"\\", part->text.data[i]))
                *end++ = '\\';
    }
    *end = '"';
    spell(append(t, to, sign), kiln_bytes_of(text));
}

static list expand(kiln_translator *t, kiln_lexeme *lexeme);

static list copy_of(kiln_translator *t, const list *model)
{
    list copy = {0};
    for (const kiln_lexeme *lexeme = model->first; lexeme; lexeme = lexeme->next)
        append(t, &copy, lexeme);
    return copy;
}

static list substitute(kiln_translator *t, const macro *m, const list *arguments)
{
    list result = {0};
    bool pastes = false, has_left = false;
    for (const kiln_lexeme *part = m->body; part; part = part->next) {
        if (part->op == KILN_PASTE) {
            pastes = true;
            continue;
        }
        list piece = {0};
        const list *argument = argument_for(m, arguments, part->op == '#' ? part->next : part);
        if (!argument)
            append(t, &piece, part);
        else if (part->op == '#')
            append_quoted(t, &piece, part = part->next, argument);
        else if (pastes || (part->next && part->next->op == KILN_PASTE))
            piece = copy_of(t, argument);
        else
            piece = expand(t, copy_of(t, argument).first);
        bool joins = pastes && has_left && piece.first && result.last->op != ',';
        if (joins)
            spell(result.last, kiln_bytes_of(kiln_arena_format(t, "%.*s%.*s", KILN_SHOW(result.last->text),
                                                               KILN_SHOW(piece.first->text))));
        for (kiln_lexeme *next = joins ? piece.first->next : piece.first, *lexeme; (lexeme = next);) {
            next = lexeme->next;
            move(&result, lexeme);
        }
        has_left = piece.first || (pastes && has_left);
        pastes = false;
    }
    return result;
}

/* Returns the expansion, followed by what came after the macro. */
static kiln_lexeme *invoke(kiln_translator *t, const macro *m, kiln_lexeme *name)
{
    list *arguments = kiln_arena_alloc(t, (m->parameter_count + 1) * sizeof *arguments);
    kiln_lexeme *rest = m->is_function ? read_arguments(t, m, name, arguments) : name->next;
    macro_set *hidden = KILN_NEW(t, macro_set);
    *hidden = (macro_set){m, name->hidden, name->hidden ? name->hidden->size + 1 : 1};
    if (hidden->size > KILN_MAX_FORMULA_NESTING)
        kiln_reject(t, CLKILN_ERROR_LIMIT, name, "macros nest more than %d deep", KILN_MAX_FORMULA_NESTING);
    kiln_nest(t, name);
    const list result = substitute(t, m, arguments);
    kiln_unnest(t);
    for (kiln_lexeme *lexeme = result.first; lexeme; lexeme = lexeme->next) {
        const macro *own = find_macro(t, lexeme);
        lexeme->hidden = own && is_hidden(lexeme, own) ? lexeme->hidden : hidden;
        lexeme->at = name->at;
        lexeme->line = name->line;
        lexeme->starts_line = false;
    }
    if (result.last)
        result.last->next = rest;
    return result.first ? result.first : rest;
}

static list expand(kiln_translator *t, kiln_lexeme *lexeme)
{
    list result = {0};
    while (lexeme) {
        const macro *m = find_macro(t, lexeme);
        kiln_lexeme *next = lexeme->next;
        if (m && m->is_defined && !m->is_uncertain && !is_hidden(lexeme, m) &&
            (!m->is_function || (next && next->op == '(')))
            next = invoke(t, m, lexeme);
        else
            move(&result, lexeme);
        lexeme = next;
    }
    return result;
}

static void read_parameters(kiln_translator *t, macro *m)
{
    list parameters = {0};
    kiln_lexeme *lexeme = m->body->next;
    for (bool has_name = false; lexeme && lexeme->op != ')'; lexeme = lexeme->next) {
        m->is_variadic |= kiln_lexeme_is(lexeme, "...");
        if (lexeme->op != ',' && !has_name) {
            if (++m->parameter_count > MAX_PARAMETERS)
                kiln_reject(t, CLKILN_ERROR_LIMIT, lexeme, "a macro has at most %d parameters", MAX_PARAMETERS);
            append(t, &parameters, lexeme)->text = m->is_variadic ? kiln_bytes_of("__VA_ARGS__") : lexeme->text;
        }
        has_name = lexeme->op != ',';
    }
    m->is_function = true;
    m->parameters = parameters.first;
    m->body = lexeme ? lexeme->next : NULL;
}

static void define(kiln_translator *t, kiln_lexeme *name, bool is_defined, truth is_live)
{
    macro *m = find_macro(t, name);
    if (!m) {
        m = KILN_NEW(t, macro);
        m->name = name->text;
        HASH_ADD_KEYPTR(hh, t->macros, m->name.data, m->name.size, m);
        if (!KILN_ADDED(m))
            kiln_reject_for_memory(t);
    }
    *m = (macro){m->hh, m->name, .is_defined = is_defined, .is_uncertain = is_live == MAYBE, .body = name->next};
    if (is_defined && m->body && m->body->op == '(' && !m->body->follows_blank)
        read_parameters(t, m);
}

static truth is_defined(const kiln_translator *t, const kiln_lexeme *name)
{
    static const char *const drivers_own[] = {"__", "cl_", "CL_", "CLK_", "FP_", "KILN_", "POCL_", "LLVM_"};
    const macro *m = find_macro(t, name);
    if (m)
        return m->is_uncertain ? MAYBE : m->is_defined ? YES : NO;
    if (kiln_lexeme_is(name, "__cplusplus") || kiln_lexeme_is(name, "__CUDACC__"))
        return NO;
    if (kiln_lexeme_is(name, "__OPENCL_VERSION__") || kiln_find_constant(name->text))
        return YES;
    for (size_t i = 0; i < KILN_COUNT(drivers_own); i++)
        if (kiln_bytes_start_with(name->text, drivers_own[i]))
            return MAYBE;
    return t->has_unread_include ? MAYBE : NO;
}

typedef struct condition {
    kiln_lexeme *first;
    truth value;
} condition;

/* A name that is left in the end is one that the parser does not know, and so may have any value. */
static void decide(kiln_translator *t, void *user)
{
    static const char *const spelt[] = {"0", "__unknown", "1"};
    condition *c = user;
    list plain = {0};
    for (const kiln_lexeme *lexeme = c->first->next; lexeme; lexeme = lexeme->next) {
        kiln_lexeme *copy = append(t, &plain, lexeme);
        if (!kiln_lexeme_is(lexeme, "defined") || !lexeme->next)
            continue;
        bool has_brackets = lexeme->next->op == '(' && lexeme->next->next && lexeme->next->next->next;
        lexeme = has_brackets ? lexeme->next->next : lexeme->next;
        spell(copy, kiln_bytes_of(spelt[is_defined(t, lexeme)]));
        lexeme = has_brackets ? lexeme->next : lexeme;
    }
    plain = expand(t, plain.first);
    for (kiln_lexeme *lexeme = plain.first; lexeme; lexeme = lexeme->next) {
        const macro *m = find_macro(t, lexeme);
        if (lexeme->kind == KILN_LEXEME_WORD && !kiln_find_constant(lexeme->text))
            spell(lexeme, kiln_bytes_of(spelt[is_defined(t, lexeme) != NO && (!m || m->is_uncertain)]));
    }
    spell(append(t, &plain, c->first), kiln_bytes_of(""));
    const kiln_interval value = kiln_interval_compare(
        KILN_UNEQUAL, kiln_constant_values(t, kiln_parse_expression(t, plain.first)), kiln_exactly(0));
    c->value = (truth)(value.min + value.max);
}

static truth test(kiln_translator *t, kiln_lexeme *directive)
{
    condition c = {directive, MAYBE};
    if (kiln_lexeme_is(directive, "else"))
        c.value = YES;
    else if (kiln_lexeme_is(directive, "ifdef") && directive->next)
        c.value = is_defined(t, directive->next);
    else if (kiln_lexeme_is(directive, "ifndef") && directive->next)
        c.value = (truth)(YES - is_defined(t, directive->next));
    else
        kiln_attempt(t, decide, &c);
    if (c.value == MAYBE && t->is_in_code)
        kiln_reject(t, CLKILN_ERROR_BUILD, directive,
                    "this condition cannot be decided without the driver; move it into a function in the header");
    return c.value;
}

static truth lesser(truth a, truth b)
{
    return a < b ? a : b;
}

static void follow_conditional(kiln_translator *t, kiln_lexeme *directive, conditional **open)
{
    if (kiln_bytes_start_with(directive->text, "if")) {
        conditional *inner = KILN_NEW(t, conditional);
        inner->outer = *open;
        *open = inner;
    }
    conditional *c = *open;
    if (!c->outer) {
        if (t->is_in_code)
            kiln_reject(t, CLKILN_ERROR_BUILD, directive, "this #%.*s has no #if", KILN_SHOW(directive->text));
    } else if (kiln_lexeme_is(directive, "endif")) {
        *open = c->outer;
    } else {
        truth may_be_taken = lesser(c->outer->is_live, (truth)(YES - c->was_taken));
        truth holds = may_be_taken == NO ? NO : test(t, directive);
        c->is_live = lesser(may_be_taken, holds);
        c->was_taken = holds > c->was_taken ? holds : c->was_taken;
    }
}

static void obey(kiln_translator *t, const list *line, conditional **open, list *out)
{
    kiln_lexeme *directive = line->first->next;
    if (!directive)
        return;
    if (kiln_is_one_of(directive->text, " if ifdef ifndef elif else endif ")) {
        follow_conditional(t, directive, open);
    } else if ((*open)->is_live == NO) {
        return;
    } else if (kiln_is_one_of(directive->text, " define undef ") && directive->next) {
        define(t, directive->next, kiln_lexeme_is(directive, "define"), (*open)->is_live);
    } else if (!t->is_in_code) {
        t->has_unread_include |= kiln_lexeme_is(directive, "include");
    } else if (kiln_is_one_of(directive->text, " pragma error warning ")) {
        kiln_lexeme *kept = append(t, out, line->first);
        kept->kind = KILN_LEXEME_PRAGMA;
        kept->op = 0;
        kept->text.size = 1;
        for (const kiln_lexeme *part = expand(t, directive).first; part; part = part->next)
            kept->text = kiln_bytes_of(kiln_arena_format(t, "%.*s %.*s", KILN_SHOW(kept->text), KILN_SHOW(part->text)));
    } else {
        kiln_reject(t, CLKILN_ERROR_BUILD, directive, "#%.*s cannot stand in the code; move it to the header",
                    KILN_SHOW(directive->text));
    }
}

static void flush(kiln_translator *t, list *waiting, list *out)
{
    const list expanded = expand(t, waiting->first);
    if (expanded.first) {
        *(out->last ? &out->last->next : &out->first) = expanded.first;
        out->last = expanded.last;
    }
    *waiting = (list){0};
}

kiln_lexeme *kiln_preprocess(kiln_translator *t, const char *text)
{
    list out = {0}, waiting = {0};
    conditional outermost = {.is_live = YES}, *open = &outermost;
    kiln_lexeme *next = split(t, text);
    while (next->kind != KILN_LEXEME_END) {
        list line = {0};
        bool is_directive = next->op == '#';
        if (is_directive)
            flush(t, &waiting, &out);
        do {
            kiln_lexeme *lexeme = next;
            next = next->next;
            move(is_directive || open->is_live == NO ? &line : &waiting, lexeme);
        } while (!next->starts_line);
        if (is_directive)
            obey(t, &line, &open, &out);
    }
    if (open->outer && t->is_in_code)
        kiln_reject(t, CLKILN_ERROR_BUILD, next, "an #if has no #endif");
    flush(t, &waiting, &out);
    move(&out, next);
    return out.first;
}

void kiln_forget_macros(kiln_translator *t)
{
    HASH_CLEAR(hh, t->macros);
}
