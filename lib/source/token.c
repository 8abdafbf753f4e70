#include "source/token.h"

#include <errno.h>
#include <stdlib.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static void join_lines(kiln_buffer *text)
{
    size_t kept = strcspn(kiln_buffer_text(text), "\\");
    for (size_t at = kept, joined = 0; at < text->size; at++) {
        size_t end = text->data[at] == '\\' ? at + 1 + strspn(text->data + at + 1, " \t\r") : at;
        if (end > at && text->data[end] == '\n') {
            at = end;
            joined++;
            continue;
        }
        for (text->data[kept++] = text->data[at]; joined && text->data[at] == '\n'; joined--)
            text->data[kept++] = '\n';
    }
    kiln_buffer_truncate(text, kept);
}

static size_t token_length(const char *at)
{
    size_t n = 1;
    if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
        while (kiln_is_name_part(at[n]) || at[n] == '.' ||
               ((at[n] == '+' || at[n] == '-') && strchr("eEpP", at[n - 1])))
            n++;
    } else if (kiln_is_name_part(at[0])) {
        while (kiln_is_name_part(at[n]))
            n++;
    } else if (at[0] == '"' || at[0] == '\'') {
        while (at[n] && at[n] != '\n' && at[n] != at[0])
            n += at[n] == '\\' && at[n + 1] ? 2 : 1;
        n = at[n] == at[0] ? n + 1 : 1;
    } else if (at[0] == at[1] && strchr("<>.", at[0]) && at[2] == (at[0] == '.' ? '.' : '=')) {
        n = 3;
    } else if ((at[0] == at[1] && strchr("+-<>&|#", at[0])) || (at[1] == '=' && strchr("+-*/%&|^<>=!", at[0])) ||
               (at[0] == '-' && at[1] == '>')) {
        n = 2;
    }
    return n;
}

kiln_token kiln_token_of(kiln_bytes text)
{
    const char *at = text.data;
    kiln_token token = {text, .origin = at, .is_name = kiln_is_name_part(*at) && !is_digit(*at)};
    bool is_literal =
        is_digit(*at) || (text.size > 1 && (*at == '"' || *at == '\'' || (*at == '.' && is_digit(at[1]))));
    if (!token.is_name && !is_literal && text.size <= 3)
        for (size_t i = 0; i < text.size; i++)
            token.op |= (unsigned char)at[i] << 8 * i;
    return token;
}

void kiln_tokenize(kiln_buffer *text, kiln_buffer *tokens)
{
    join_lines(text);
    bool starts_line = true, follows_space = false;
    for (const char *at = kiln_buffer_text(text); *at;) {
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
            follows_space = true;
        } else if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
            starts_line |= *at++ == '\n';
            follows_space = true;
        } else {
            kiln_token *token = kiln_buffer_extend(tokens, sizeof *token);
            if (!token)
                return;
            *token = kiln_token_of((kiln_bytes){at, token_length(at)});
            token->starts_line = starts_line;
            token->follows_space = follows_space;
            starts_line = follows_space = false;
            at += token->text.size;
        }
    }
}

bool kiln_is_one_of(kiln_bytes word, const char *list)
{
    for (const char *at = list; word.size && (at = strchr(at + 1, *word.data));) {
        size_t same = 0;
        while (at[-1] == ' ' && same < word.size && at[same] == word.data[same])
            same++;
        if (same && (at[same] == '*' || (at[same] == ' ' && same == word.size)))
            return true;
    }
    return false;
}

bool kiln_token_integer(const kiln_token *token, int64_t *value)
{
    char digits[32] = {0}, *end;
    if (!token->text.size || token->text.size >= sizeof digits || !is_digit(token->text.data[0]))
        return false;
    memcpy(digits, token->text.data, token->text.size);
    errno = 0;
    *value = strtoll(digits, &end, 0);
    return !errno && !end[strspn(end, "uUlL")];
}

int kiln_token_precedence(const kiln_token *token)
{
    static const int operators[][2] = {
        {KILN_OR, 1},          {KILN_AND, 2}, {'|', 3}, {'^', 4},          {'&', 5},           {KILN_EQUAL, 6},
        {KILN_UNEQUAL, 6},     {'<', 7},      {'>', 7}, {KILN_AT_MOST, 7}, {KILN_AT_LEAST, 7}, {KILN_SHIFT_LEFT, 8},
        {KILN_SHIFT_RIGHT, 8}, {'+', 9},      {'-', 9}, {'*', 10},         {'/', 10},          {'%', 10}};
    for (size_t i = 0; i < KILN_COUNT(operators); i++)
        if (token->op == operators[i][0])
            return operators[i][1];
    return 0;
}
