/* Moving through the tokens. Only the parser's own files include this, so the names are short. */
#ifndef KILN_SOURCE_PARSER_CURSOR_H
#define KILN_SOURCE_PARSER_CURSOR_H

#include "source/parser-state.h"

static inline bool is_end(const kiln_token *token)
{
    return !token->text.size;
}

/* The partner of an opening bracket, or the end. */
static inline kiln_token *closing_bracket(kiln_token *token)
{
    for (size_t depth = 0; !is_end(token); token++) {
        if (token->op == '(' || token->op == '[' || token->op == '{')
            depth++;
        else if ((token->op == ')' || token->op == ']' || token->op == '}') && --depth == 0)
            break;
    }
    return token;
}

/* Pragmas and attributes are left out of the tree. The preprocessor makes each #pragma one token. */
static inline kiln_token *skip_attributes(kiln_token *token)
{
    for (;; token += !is_end(token)) {
        if (*token->text.data == '_' && token[1].op == '(' &&
            kiln_is_one_of(token->text, " _Pragma _Alignas __attribute __attribute__ "))
            token = closing_bracket(token + 1);
        else if (*token->text.data != '#' || token->op)
            return token;
    }
}

static inline kiln_token *after(kiln_token *token)
{
    return skip_attributes(token + !is_end(token));
}

static inline void seek(kiln_parser *p, kiln_token *token)
{
    p->previous = token;
    p->next = skip_attributes(token);
}

static inline kiln_token *take(kiln_parser *p)
{
    if (is_end(p->next))
        kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "the code ends too soon");
    p->previous = p->next;
    p->next = after(p->next);
    return p->previous;
}

static inline kiln_token *take_if(kiln_parser *p, int op)
{
    return p->next->op == op ? take(p) : NULL;
}

static inline kiln_token *take_word(kiln_parser *p, const char *word)
{
    return kiln_token_is(p->next, word) ? take(p) : NULL;
}

static inline void expect(kiln_parser *p, int op)
{
    if (take_if(p, op))
        return;
    if (is_end(p->next))
        kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "a '%c' is missing at the end", op);
    kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "a '%c' is missing before '%.*s'", op, KILN_SHOW(p->next->text));
}

static inline kiln_symbol *symbol_for(const kiln_parser *p, const kiln_token *token)
{
    return token->is_name ? kiln_find_symbol(p, token->text) : NULL;
}

/* Takes an opening bracket, which it returns, and everything up to its partner. */
static inline kiln_token *skip_brackets(kiln_parser *p)
{
    kiln_token *first = p->next;
    p->next = closing_bracket(first);
    if (is_end(p->next))
        kiln_reject(p, CLKILN_ERROR_BUILD, first, "this '%c' is never closed", first->op);
    for (const kiln_token *token = first; p->is_formula && token != p->next; token++)
        if (symbol_for(p, token))
            symbol_for(p, token)->escapes = true;
    take(p);
    return first;
}

/* Comes before each recursion, and p->nesting-- comes after it. */
static inline void nest(kiln_parser *p)
{
    if (++p->nesting > KILN_MAX_SYNTAX_NESTING)
        kiln_reject(p, CLKILN_ERROR_LIMIT, p->next, "brackets or statements nest more than %d deep",
                    KILN_MAX_SYNTAX_NESTING);
}

#endif
