#include "codegen/lexer.h"

static size_t splice_length(const char *at)
{
    return at[0] != '\\' ? 0 : kiln_ends_line(at + 1) ? 2 : at[1] == '\r' ? 3 : 0;
}

static const char *skip_blanks(const char *at, bool *starts_line)
{
    for (;;) {
        if (splice_length(at)) {
            at += splice_length(at);
        } else if (*at && strchr(" \t\r\n\f\v", *at)) {
            *starts_line |= kiln_ends_line(at++);
        } else if (at[0] == '/' && at[1] == '/') {
            while (*at && !kiln_ends_line(at))
                at += splice_length(at) ? splice_length(at) : 1;
        } else if (at[0] == '/' && at[1] == '*' && strstr(at + 2, "*/")) {
            at = strstr(at + 2, "*/") + 2;
        } else {
            return at;
        }
    }
}

static const char *end_of_number(const char *at)
{
    while (kiln_is_word_letter(*at) || *at == '.' || ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    return at;
}

static const char *end_of_quote(const char *start)
{
    const char *at = start + 1;
    while (*at && *at != *start && !kiln_ends_line(at))
        at += splice_length(at) ? splice_length(at) : at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == *start);
}

static size_t operator_length(const char *at)
{
    static const char *const operators[] = {"<<=", ">>=", "...", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
                                            "--",  "->",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##", "/*"};
    for (size_t i = 0; i < KILN_COUNT(operators); i++)
        if (*at == *operators[i] && strncmp(at, operators[i], strlen(operators[i])) == 0)
            return strlen(operators[i]);
    return 1;
}

/* C allows letters beyond ASCII in a name. A no-break space is not one, and so is reported as a stray character. */
static bool continues_word(const char *at)
{
    return kiln_is_word_letter(*at) || ((unsigned char)*at >= 0x80 && strncmp(at, "\xC2\xA0", 2) != 0);
}

kiln_bytes kiln_lex(const char *at, bool *starts_line)
{
    bool unused = false;
    const char *start = skip_blanks(at, starts_line ? starts_line : &unused), *end = start;
    if (kiln_is_digit(start[*start == '.'])) {
        end = end_of_number(start + 1);
    } else if (continues_word(start)) {
        while (continues_word(end))
            end++;
    } else if (*start == '"' || *start == '\'') {
        end = end_of_quote(start);
    } else if (*start) {
        end += (unsigned char)*start >= 0x80 ? 2 : operator_length(start);
    }
    return (kiln_bytes){start, (size_t)(end - start)};
}
