#include "source/expand.h"

#include <stdlib.h>

enum {
    MAX_PARAMETERS = 127
};

/* A token that is yet to be scanned, or the end of a macro's expansion. */
typedef struct pending {
    kiln_token token;
    kiln_definition *ends;
} pending;

bool kiln_definition_read(kiln_definition *definition, kiln_tokens line)
{
    kiln_tokens parameters = {0};
    size_t count = 0, commas = 0;
    if (line.at != line.end && !line.at->follows_space && kiln_tokens_take(&line, "(")) {
        for (parameters = (kiln_tokens){line.at, line.at}; line.at != line.end && !kiln_tokens_take(&line, ")");
             count++) {
            commas += kiln_token_is(line.at, ",");
            parameters.end = ++line.at;
        }
    }
    *definition = (kiln_definition){.parameters = parameters, .body = line};
    /* Each parameter is one token, with a comma between. */
    return count / 2 < MAX_PARAMETERS && commas == count / 2;
}

void kiln_expander_release(kiln_expander *e, kiln_buffer *buffer)
{
    if (buffer->failed)
        e->result = KILN_PREPROCESS_NO_MEMORY;
    kiln_buffer_free(buffer);
}

void kiln_texts_free(kiln_buffer *texts)
{
    for (size_t i = 0; i < KILN_ITEM_COUNT(texts, char *); i++)
        free(KILN_ITEMS(texts, char *)[i]);
    kiln_buffer_free(texts);
}

/* The index of the parameter that the token names, or -1. */
static int parameter_index(const kiln_definition *m, const kiln_token *token)
{
    int index = 0;
    for (const kiln_token *at = m->parameters.at; token->is_name && at && at != m->parameters.end; at++) {
        if (kiln_bytes_equal(at->text, token->text) ||
            (kiln_token_is(at, "...") && kiln_token_is(token, "__VA_ARGS__")))
            return index;
        index += kiln_token_is(at, ",");
    }
    return -1;
}

/* Gives a token a new text, and takes that over. A text can double at each macro, so it counts towards the limit. */
static void replace_text(kiln_expander *e, kiln_token *token, char *text)
{
    kiln_buffer_add(e->texts, &text, sizeof text);
    if (!text || e->texts->failed) {
        free(text);
        e->result = KILN_PREPROCESS_NO_MEMORY;
        return;
    }
    kiln_token made = kiln_token_of(kiln_bytes_of(text));
    made.origin = token->origin;
    made.follows_space = token->follows_space;
    *token = made;
    e->expanded += made.text.size / sizeof made;
    if (e->expanded > e->limit)
        kiln_expander_stop(e, KILN_PAST_LIMIT);
}

void kiln_paste(kiln_expander *e, kiln_token *left, const kiln_token *right)
{
    replace_text(e, left, kiln_format("%.*s%.*s", KILN_SHOW(left->text), KILN_SHOW(right->text)));
}

/* As # does. */
static void stringify(kiln_expander *e, kiln_token *string, kiln_tokens argument)
{
    kiln_buffer text = {0};
    kiln_buffer_puts(&text, "\"");
    for (const kiln_token *at = argument.at; at != argument.end; at++) {
        bool is_literal = at->text.size > 1 && strchr("\"'", *at->text.data);
        kiln_buffer_puts(&text, at != argument.at && at->follows_space ? " " : "");
        for (size_t i = 0; i < at->text.size; i++) {
            kiln_buffer_puts(&text, is_literal && strchr("\"\\", at->text.data[i]) ? "\\" : "");
            kiln_buffer_add(&text, &at->text.data[i], 1);
        }
    }
    kiln_buffer_puts(&text, "\"");
    replace_text(e, string, kiln_buffer_take(&text));
}

/* The macro's body with its arguments in place. Argument i is tokens[starts[i]] up to tokens[starts[i + 1]]. */
static void substitute(kiln_expander *e, const kiln_definition *m, const kiln_token *tokens, const size_t *starts,
                       kiln_buffer *out)
{
    size_t operand_start = 0;
    for (kiln_tokens body = m->body; !e->result && body.at != body.end;) {
        bool is_pasted = kiln_tokens_take(&body, "##"), is_string = m->parameters.at && kiln_tokens_take(&body, "#");
        if (body.at == body.end)
            break;
        const kiln_token *token = body.at++;
        kiln_token string = token[-is_string];
        int index = parameter_index(m, token);
        kiln_tokens piece = index < 0 ? (kiln_tokens){token, token + 1}
                                      : (kiln_tokens){tokens + starts[index], tokens + starts[index + 1]};
        if (is_string) {
            stringify(e, &string, piece);
            piece = (kiln_tokens){&string, &string + 1};
        }
        if (!is_pasted)
            operand_start = out->size;
        kiln_token *last =
            out->size > operand_start ? KILN_ITEMS(out, kiln_token) + out->size / sizeof *last - 1 : NULL;
        if (last && piece.at != piece.end && !kiln_token_is(last, ","))
            kiln_paste(e, last, piece.at++);
        if (index < 0 || is_pasted || (body.at != body.end && kiln_token_is(body.at, "##")))
            kiln_buffer_add(out, piece.at, (size_t)(piece.end - piece.at) * sizeof *token);
        else
            kiln_expand_macros(e, piece, out);
        if (!is_pasted && out->size > operand_start)
            KILN_ITEMS(out, kiln_token)[operand_start / sizeof *token].follows_space = string.follows_space;
    }
}

/* What is to be scanned: a stack of expansions, on top of the rest of the input. */
typedef struct scanner {
    kiln_buffer stack; /* pending */
    kiln_tokens rest;
} scanner;

static const kiln_token *peek(scanner *s)
{
    for (; s->stack.size; s->stack.size -= sizeof(pending)) {
        pending *top = &KILN_ITEMS(&s->stack, pending)[KILN_ITEM_COUNT(&s->stack, pending) - 1];
        if (!top->ends)
            return &top->token;
        top->ends->is_active = false;
    }
    return s->rest.at != s->rest.end ? s->rest.at : NULL;
}

static bool next(scanner *s, kiln_token *token)
{
    const kiln_token *found = peek(s);
    if (!found)
        return false;
    *token = *found;
    if (s->stack.size)
        s->stack.size -= sizeof(pending);
    else
        s->rest.at++;
    return true;
}

static void read_arguments(kiln_expander *e, const kiln_definition *m, scanner *s, kiln_buffer *tokens, size_t *starts)
{
    size_t count = 0, depth = 0, parameter_count = (size_t)(m->parameters.end - m->parameters.at) / 2 + 1;
    kiln_token token;
    starts[0] = 0;
    for (next(s, &token); next(s, &token);) {
        if (!depth && kiln_token_is(&token, ")")) {
            while (count < parameter_count)
                starts[++count] = KILN_ITEM_COUNT(tokens, kiln_token);
            return;
        }
        depth += kiln_token_is(&token, "(");
        depth -= kiln_token_is(&token, ")");
        if (!depth && kiln_token_is(&token, ",") && count + 1 < parameter_count)
            starts[++count] = KILN_ITEM_COUNT(tokens, kiln_token);
        else
            kiln_buffer_add(tokens, &token, sizeof token);
    }
    kiln_expander_stop(e, KILN_NOT_FOLLOWED);
}

static void invoke(kiln_expander *e, kiln_definition *m, const kiln_token *name, scanner *s)
{
    kiln_buffer arguments = {0}, body = {0};
    size_t starts[MAX_PARAMETERS + 1] = {0};
    *e->latest = *name;
    if (m->parameters.at && kiln_buffer_extend(&arguments, 0))
        read_arguments(e, m, s, &arguments, starts);
    if (!arguments.failed)
        substitute(e, m, KILN_ITEMS(&arguments, kiln_token), starts, &body);
    m->is_active = true;
    kiln_buffer_add(&s->stack, &(pending){.ends = m}, sizeof(pending));
    for (size_t i = KILN_ITEM_COUNT(&body, kiln_token); i-- > 0;) {
        pending one = {.token = KILN_ITEMS(&body, kiln_token)[i]};
        one.token.origin = name->origin;
        one.token.follows_space = i ? one.token.follows_space : name->follows_space;
        kiln_buffer_add(&s->stack, &one, sizeof one);
    }
    e->expanded += 1 + KILN_ITEM_COUNT(&body, kiln_token) + KILN_ITEM_COUNT(&arguments, kiln_token);
    kiln_expander_release(e, &arguments);
    kiln_expander_release(e, &body);
}

void kiln_expand_macros(kiln_expander *e, kiln_tokens input, kiln_buffer *out)
{
    scanner s = {.rest = input};
    kiln_token token;
    e->depth++;
    while (!e->result && !s.stack.failed && next(&s, &token)) {
        kiln_definition *m = token.is_name && !token.never_expands ? e->find(e, &token) : NULL;
        token.never_expands |= m && m->is_active;
        if (e->depth > KILN_MAX_MACRO_NESTING || e->expanded > e->limit)
            kiln_expander_stop(e, KILN_PAST_LIMIT);
        else if (m && !m->is_active && (!m->parameters.at || (peek(&s) && kiln_token_is(peek(&s), "("))))
            invoke(e, m, &token, &s);
        else
            kiln_buffer_add(out, &token, sizeof token);
    }
    e->depth--;
    /* A run may go on after an error. */
    for (size_t i = 0; i < KILN_ITEM_COUNT(&s.stack, pending); i++)
        if (KILN_ITEMS(&s.stack, pending)[i].ends)
            KILN_ITEMS(&s.stack, pending)[i].ends->is_active = false;
    kiln_expander_release(e, &s.stack);
}
