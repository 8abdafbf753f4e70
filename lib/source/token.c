#include "source/token.h"

#include <errno.h>
#include <stdlib.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static void join_lines(kiln_buffer *text)
{
    size_t kept = 0;
    for (size_t at = 0, joined = 0; at < text->size; at++) {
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

void kiln_tokenize(kiln_buffer *text, kiln_buffer *tokens)
{
    join_lines(text);
    kiln_token token = {.starts_line = true};
    for (const char *at = kiln_buffer_text(text); *at;) {
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
            token.follows_space = true;
        } else if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
            token.starts_line |= *at++ == '\n';
            token.follows_space = true;
        } else {
            token.text = (kiln_bytes){at, token_length(at)};
            token.origin = at;
            token.is_name = kiln_is_name_part(*at) && !is_digit(*at);
            kiln_buffer_add(tokens, &token, sizeof token);
            at += token.text.size;
            token = (kiln_token){0};
        }
    }
}

bool kiln_token_is_one_of(const kiln_token *token, const char *const *words)
{
    for (; token->text.size && *words; words++) {
        if (**words != token->text.data[0])
            continue;
        size_t length = strlen(*words);
        bool is_prefix = (*words)[length - 1] == '*';
        if ((is_prefix ? token->text.size >= length - 1 : token->text.size == length) &&
            memcmp(token->text.data, *words, length - is_prefix) == 0)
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
    static const struct {
        const char *text;
        int precedence;
    } operators[] = {{"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
                     {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (kiln_token_is(token, operators[i].text))
            return operators[i].precedence;
    return 0;
}
