/* The preprocessing tokens of OpenCL C. */
#ifndef KILN_SOURCE_TOKEN_H
#define KILN_SOURCE_TOKEN_H

#include "base/buffer.h"

#include <stdint.h>

/* An operator's characters as one number, with the first in the lowest byte. */
#define KILN_OPERATOR(a, b) ((a) | (b) << 8)
enum {
    KILN_SHIFT_LEFT = KILN_OPERATOR('<', '<'),
    KILN_SHIFT_RIGHT = KILN_OPERATOR('>', '>'),
    KILN_AT_MOST = KILN_OPERATOR('<', '='),
    KILN_AT_LEAST = KILN_OPERATOR('>', '='),
    KILN_EQUAL = KILN_OPERATOR('=', '='),
    KILN_UNEQUAL = KILN_OPERATOR('!', '='),
    KILN_AND = KILN_OPERATOR('&', '&'),
    KILN_OR = KILN_OPERATOR('|', '|'),
    KILN_INCREMENT = KILN_OPERATOR('+', '+'),
    KILN_DECREMENT = KILN_OPERATOR('-', '-'),
    KILN_ARROW = KILN_OPERATOR('-', '>'),
};

static inline bool kiln_is_shift(int op)
{
    return op == KILN_SHIFT_LEFT || op == KILN_SHIFT_RIGHT;
}

static inline bool kiln_is_comparison(int op)
{
    return op == '<' || op == '>' || op == KILN_AT_MOST || op == KILN_AT_LEAST || op == KILN_EQUAL ||
           op == KILN_UNEQUAL;
}

typedef struct kiln_token {
    kiln_bytes text;
    const char *origin; /* where it is written, or the macro that it comes from is used */
    int op;             /* as by KILN_OPERATOR, for an operator or other punctuation; else 0 */
    bool is_name, starts_line, follows_space;
    bool never_expands; /* it was met inside the expansion of the macro that it names */
} kiln_token;

static inline bool kiln_is_name_part(char c)
{
    return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || c == '$' || (c & 0x80);
}

/* The token that has this text, which must not be empty. */
kiln_token kiln_token_of(kiln_bytes text);

/* Joins the text's spliced lines in place, and appends its tokens, which borrow from it. Later lines keep their
 * numbers. */
void kiln_tokenize(kiln_buffer *text, kiln_buffer *tokens);

static inline bool kiln_token_is(const kiln_token *token, const char *text)
{
    return token->text.size && token->text.data[0] == text[0] && kiln_bytes_are(token->text, text);
}

/* The list has a space before and after each word. A word that ends in * stands for all that start that way. */
bool kiln_is_one_of(kiln_bytes word, const char *list);

/* False unless it is an integer literal that an int64_t holds. */
bool kiln_token_integer(const kiln_token *token, int64_t *value);

/* From 1 for || to 10 for *, or 0 if it is no binary operator. */
int kiln_token_precedence(const kiln_token *token);

#endif
