/* Splits OpenCL C into tokens. */
#ifndef KILN_CODEGEN_LEXER_H
#define KILN_CODEGEN_LEXER_H

#include "base/buffer.h"

static inline bool kiln_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool kiln_is_word_letter(char c)
{
    return kiln_is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_';
}

/* Whether a line ends here: at LF, or at a CR that has none after it. */
static inline bool kiln_ends_line(const char *at)
{
    return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

/* The next word, number, quoted text or operator, past blanks and comments. It is empty at the end of the text.
 * starts_line, which may be NULL, is set if a line has ended on the way. */
kiln_bytes kiln_lex(const char *at, bool *starts_line);

#endif
