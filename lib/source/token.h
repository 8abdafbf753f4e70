/* The preprocessing tokens of OpenCL C. */
#ifndef KILN_SOURCE_TOKEN_H
#define KILN_SOURCE_TOKEN_H

#include "base/buffer.h"

#include <stdint.h>

typedef struct kiln_token {
    kiln_bytes text;
    const char *origin; /* where it is written, or the macro that it comes from is used */
    bool is_name, starts_line, follows_space;
    bool never_expands; /* it was met inside the expansion of the macro that it names */
} kiln_token;

static inline bool kiln_is_name_part(char c)
{
    return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || c == '$' || (c & 0x80);
}

/* Joins the text's spliced lines in place, and appends its tokens, which borrow from it. Later lines keep their
 * numbers. */
void kiln_tokenize(kiln_buffer *text, kiln_buffer *tokens);

static inline bool kiln_token_is(const kiln_token *token, const char *text)
{
    return token->text.size && token->text.data[0] == text[0] && kiln_bytes_are(token->text, text);
}

/* The list ends with NULL. A word that ends in * stands for all that start so. */
bool kiln_token_is_one_of(const kiln_token *token, const char *const *words);

/* False unless it is an integer literal that an int64_t holds. */
bool kiln_token_integer(const kiln_token *token, int64_t *value);

/* From 1 for || to 10 for *, or 0 if it is no binary operator. */
int kiln_token_precedence(const kiln_token *token);

#endif
