#include "source/expression.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_DEPTH = 128,
    UNARY_PRECEDENCE = 11
};

typedef struct evaluator {
    const kiln_token *at, *end;
    kiln_lookup_fn lookup; /* NULL for #if */
    const void *user;
    unsigned depth;
    unsigned skipping; /* inside an operand of && || or ?: whose value does not count */
    const char *problem, *problem_at;
} evaluator;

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

static void require(evaluator *e, bool holds, const char *problem)
{
    if (!holds && !e->problem) {
        e->problem = problem;
        e->problem_at = e->at != e->end ? e->at->origin : "";
    }
}

static bool take(evaluator *e, int op)
{
    bool found = e->at != e->end && e->at->op == op;
    if (found)
        e->at++;
    return found;
}

static int64_t number_of(evaluator *e, kiln_term term)
{
    require(e, term.is_number || e->skipping, "a value that is not an integer can only be compared with == or !=");
    return term.number;
}

static kiln_term evaluate(evaluator *e, int min_precedence, bool counts);

static kiln_term evaluate_operand(evaluator *e)
{
    kiln_term term = number(0);
    const kiln_token *token = e->at;
    if (take(e, '(')) {
        term = evaluate(e, 0, true);
        require(e, take(e, ')'), "a ) should follow");
        return term;
    }
    if (take(e, '!') || take(e, '~') || take(e, '-') || take(e, '+')) {
        uint64_t x = (uint64_t)number_of(e, evaluate(e, UNARY_PRECEDENCE, true));
        return number((int64_t)(token->op == '!' ? !x : token->op == '~' ? ~x : token->op == '-' ? 0 - x : x));
    }
    if (token->is_name && !e->lookup)
        term = number(kiln_token_is(token, "true"));
    else if (token->is_name)
        require(e, e->lookup(e->user, token->text, &term),
                "that name is not an axis, a -D, or local_x, local_y or local_z");
    else if (e->lookup && *token->text.data == '"' && !token->op)
        term = kiln_term_of((kiln_bytes){token->text.data + 1, token->text.size - 2});
    else
        require(e, kiln_token_integer(token, &term.number),
                token->op == '"' ? "a quote is never closed" : "a name or an integer should follow");
    e->at++;
    return term;
}

/* False if C leaves the result undefined. */
static bool calculate(int op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case '+':
        return !__builtin_add_overflow(a, b, result);
    case '-':
        return !__builtin_sub_overflow(a, b, result);
    case '*':
        return !__builtin_mul_overflow(a, b, result);
    case '/':
    case '%':
        if (b == 0 || (a == INT64_MIN && b == -1))
            return false;
        *result = op == '/' ? a / b : a % b;
        return true;
    case KILN_SHIFT_LEFT:
        return !__builtin_mul_overflow(a, UINT64_C(1) << (b & 63), result) && b >= 0 && b < 63;
    case KILN_SHIFT_RIGHT:
        *result = a >> (b & 63);
        return b >= 0 && b < 64;
    case '&':
    case '|':
    case '^':
        *result = op == '&' ? a & b : op == '|' ? a | b : a ^ b;
        return true;
    default:
        *result = op == '<' ? a < b : op == '>' ? a > b : op == KILN_AT_MOST ? a <= b : a >= b;
        return true;
    }
}

static kiln_term apply(evaluator *e, int op, int precedence, kiln_term left)
{
    if (op == KILN_AND || op == KILN_OR) {
        bool is_decided = (number_of(e, left) != 0) == (op == KILN_OR);
        const kiln_term right = evaluate(e, precedence + 1, !is_decided);
        return number(number_of(e, is_decided ? left : right) != 0);
    }
    const kiln_term right = evaluate(e, precedence + 1, true);
    if (op == KILN_EQUAL || op == KILN_UNEQUAL) {
        bool equal = left.is_number == right.is_number &&
                     (left.is_number ? left.number == right.number : kiln_bytes_equal(left.text, right.text));
        return number(equal == (op == KILN_EQUAL));
    }
    int64_t result = 0;
    bool is_defined = calculate(op, number_of(e, left), number_of(e, right), &result);
    require(e, is_defined || e->skipping || !e->lookup, "it overflows or divides by zero");
    return number(result);
}

/* Takes the binary operators that bind at least so tightly. A precedence of 0 admits ?: too. */
static kiln_term evaluate(evaluator *e, int min_precedence, bool counts)
{
    require(e, e->at != e->end, "a name or an integer should follow");
    require(e, e->depth < MAX_DEPTH, "it nests more than 128 deep");
    if (e->problem)
        return number(0);
    e->depth++;
    e->skipping += !counts;
    kiln_term value = evaluate_operand(e);
    for (int own; !e->problem && e->at != e->end && (own = kiln_token_precedence(e->at)) && own >= min_precedence;)
        value = apply(e, e->at++->op, own, value);
    if (!min_precedence && take(e, '?')) {
        bool holds = number_of(e, value) != 0;
        const kiln_term first = evaluate(e, 0, holds);
        require(e, take(e, ':'), "a : should follow");
        const kiln_term second = evaluate(e, 0, !holds);
        value = holds ? first : second;
    }
    e->skipping -= !counts;
    e->depth--;
    return value;
}

static bool evaluate_list(evaluator *e, int64_t *values, size_t capacity)
{
    size_t count = 0;
    do
        values[count++] = number_of(e, evaluate(e, 0, true));
    while (count < capacity && take(e, ','));
    require(e, e->at == e->end, "an operator should follow");
    return !e->problem;
}

bool kiln_evaluate_condition(const kiln_token *first, const kiln_token *end, int64_t *value)
{
    return evaluate_list(&(evaluator){first, .end = end}, value, 1);
}

clkiln_status kiln_evaluate(const char *text, kiln_lookup_fn lookup, const void *user, int64_t *values, size_t capacity,
                            clkiln_error **error)
{
    kiln_buffer copy = {0}, tokens = {0};
    kiln_buffer_puts(&copy, text);
    kiln_tokenize(&copy, &tokens);
    const kiln_token *first = KILN_ITEMS(&tokens, kiln_token);
    evaluator e = {first, first ? first + KILN_ITEM_COUNT(&tokens, kiln_token) : NULL, lookup, .user = user};
    clkiln_status status = copy.failed || tokens.failed ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
    if (status == CLKILN_OK && !evaluate_list(&e, values, capacity))
        status = KILN_FAIL(error, CLKILN_ERROR_INVALID, "in '%.200s', at %s%.30s%s: %s", text,
                           *e.problem_at ? "'" : "the end", e.problem_at, *e.problem_at ? "'" : "", e.problem);
    kiln_buffer_free(&tokens);
    kiln_buffer_free(&copy);
    return status;
}
