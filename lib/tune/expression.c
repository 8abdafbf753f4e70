#include "tune/expression.h"

#include "source/file.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_DEPTH = 100
};

typedef struct parser {
    const char *at;
    kiln_lookup_fn lookup;
    const void *user;
    unsigned depth;
    unsigned skipping; /* inside the side of && or || that does not count */
    const char *problem, *problem_at;
} parser;

/* Longer spellings come first. Each is known by a letter of its own. */
static const struct binary {
    const char *spelling;
    char letter;
    int precedence;
} binaries[] = {{"||", '|', 1}, {"&&", '&', 2}, {"==", '=', 3}, {"!=", '!', 3}, {"<=", 'l', 4},
                {">=", 'g', 4}, {"<<", 'L', 5}, {">>", 'R', 5}, {"<", '<', 4},  {">", '>', 4},
                {"+", '+', 6},  {"-", '-', 6},  {"*", '*', 7},  {"/", '/', 7},  {"%", '%', 7}};

static kiln_term number(int64_t value)
{
    return (kiln_term){.is_number = true, .number = value};
}

kiln_term kiln_term_of(kiln_bytes text)
{
    char *end;
    errno = 0;
    int64_t value = strtoll(text.data, &end, 0);
    return (kiln_term){text.size && !errno && end == text.data + text.size, value, text};
}

static kiln_term fail(parser *p, const char *problem)
{
    if (!p->problem) {
        p->problem = problem;
        p->problem_at = p->at;
    }
    return number(0);
}

static bool take(parser *p, const char *spelling)
{
    p->at += strspn(p->at, " \t");
    bool there = strncmp(p->at, spelling, strlen(spelling)) == 0;
    p->at += there ? strlen(spelling) : 0;
    return there;
}

static int64_t number_of(parser *p, kiln_term term)
{
    if (!term.is_number && !p->skipping)
        fail(p, "a value that is not an integer can only be compared with == or !=");
    return term.number;
}

static kiln_term read_expression(parser *p, int precedence);

static kiln_term read_word(parser *p)
{
    kiln_term term;
    kiln_bytes word = {p->at, kiln_identifier_length(p->at)};
    if (word.size && !p->lookup(p->user, word, &term))
        return fail(p, "that name is not an axis, a -D, or local_x, local_y or local_z");
    if (!word.size) {
        word.size = strspn(p->at, "0123456789abcdefABCDEFxX");
        term = kiln_term_of(word);
        if (!term.is_number)
            return fail(p, "a name or an integer should follow");
    }
    p->at += word.size;
    return term;
}

static kiln_term read_operand(parser *p)
{
    if (p->problem || ++p->depth > MAX_DEPTH)
        return fail(p, "it nests more than 100 deep");
    kiln_term term;
    if (take(p, "!")) {
        term = number(!number_of(p, read_operand(p)));
    } else if (take(p, "-")) {
        term = number((int64_t)(0 - (uint64_t)number_of(p, read_operand(p))));
    } else if (take(p, "(")) {
        term = read_expression(p, 0);
        if (!take(p, ")"))
            fail(p, "a ) should follow");
    } else if (take(p, "\"")) {
        term = kiln_term_of((kiln_bytes){p->at, strcspn(p->at, "\"")});
        p->at += term.text.size;
        if (!take(p, "\""))
            fail(p, "a quote is never closed");
    } else {
        term = read_word(p);
    }
    p->depth--;
    return term;
}

/* False if the result is undefined. */
static bool calculate(char letter, int64_t a, int64_t b, int64_t *result)
{
    switch (letter) {
    case '+':
        return !__builtin_add_overflow(a, b, result);
    case '-':
        return !__builtin_sub_overflow(a, b, result);
    case '*':
        return !__builtin_mul_overflow(a, b, result);
    case 'L':
        return b >= 0 && b < 63 && !__builtin_mul_overflow(a, INT64_C(1) << b, result);
    case 'R':
        *result = a >> (b & 63);
        return b >= 0 && b < 64;
    case '/':
    case '%':
        if (b == 0 || (a == INT64_MIN && b == -1))
            return false;
        *result = letter == '/' ? a / b : a % b;
        return true;
    default:
        *result = letter == '|'   ? a || b
                  : letter == '&' ? a && b
                  : letter == 'l' ? a <= b
                  : letter == 'g' ? a >= b
                  : letter == '<' ? a < b
                                  : a > b;
        return true;
    }
}

static kiln_term apply(parser *p, const struct binary *binary, kiln_term left)
{
    char letter = binary->letter;
    bool decided = (letter == '|' && number_of(p, left)) || (letter == '&' && !number_of(p, left));
    p->skipping += decided;
    kiln_term right = read_expression(p, binary->precedence);
    p->skipping -= decided;
    if (decided)
        return number(letter == '|');
    if (letter == '=' || letter == '!') {
        bool equal = left.is_number == right.is_number &&
                     (left.is_number ? left.number == right.number : kiln_bytes_equal(left.text, right.text));
        return number(equal == (letter == '='));
    }
    int64_t result = 0;
    if (!calculate(letter, number_of(p, left), number_of(p, right), &result) && !p->skipping)
        fail(p, "it overflows or divides by zero");
    return number(result);
}

/* Takes the operators that bind tighter than precedence. */
static kiln_term read_expression(parser *p, int precedence)
{
    kiln_term left = read_operand(p);
    while (!p->problem) {
        const char *before = p->at;
        const struct binary *binary = binaries;
        while (binary < binaries + KILN_COUNT(binaries) && !take(p, binary->spelling))
            binary++;
        if (binary == binaries + KILN_COUNT(binaries) || binary->precedence <= precedence) {
            p->at = before;
            break;
        }
        left = apply(p, binary, left);
    }
    return left;
}

clkiln_status kiln_evaluate(const char *text, kiln_lookup_fn lookup, const void *user, int64_t *values, size_t room,
                            clkiln_error **error)
{
    parser p = {.at = text, .lookup = lookup, .user = user};
    size_t count = 0;
    do
        values[count++] = number_of(&p, read_expression(&p, 0));
    while (count < room && take(&p, ","));
    if (take(&p, "") && *p.at)
        fail(&p, "an operator should follow");
    if (!p.problem)
        return CLKILN_OK;
    return KILN_FAIL(error, CLKILN_ERROR_INVALID, "in '%.200s', at %s%.30s%s: %s", text,
                     *p.problem_at ? "'" : "the end", p.problem_at, *p.problem_at ? "'" : "", p.problem);
}
