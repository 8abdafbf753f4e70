/* Primitives of arithmetic and logic, and functions of one value. */
#include "ops/table.h"

#include <clkiln/pointwise.h>

#define ROW(name, family, summary, arity, ...)                                                  \
    {name, family, summary, arity, KILN_ANY_TYPE, .takes_mask = true, .params = {__VA_ARGS__}}, \
        .header = KILN_INCLUDE("arithmetic")
#define VALUE(cast) KILN_PARAM(cast, "value", "the constant", CLKILN_PARAM_PER_CHANNEL, "3")
#define FACTOR(name, summary, example, ...) \
    KILN_PARAM(KILN_AS_WORK_TYPE, name, summary, CLKILN_PARAM_NUMBER, example, __VA_ARGS__)
#define SCALE FACTOR("scale", "a factor on the result", "0.25", KILN_OPTIONAL(1))
#define WEIGHTS                                                          \
    FACTOR("alpha", "the first's weight", "0.75", KILN_OPTIONAL(1)),     \
        FACTOR("beta", "the second's weight", "0.25", KILN_OPTIONAL(1)), \
        FACTOR("gamma", "added to them", "2", KILN_OPTIONAL(0))

#define WITH_MATRIX(name, summary, ...) ROW(name, "arithmetic", summary, KILN_BINARY, __VA_ARGS__)
#define WITH_CONSTANT(name, summary, ...) ROW(name "-constant", "arithmetic", summary, KILN_UNARY, __VA_ARGS__)
#define UNARY(name, summary) ROW(name, "unary", summary, KILN_UNARY, NULL)
#define LOGIC(name, sign)                                                                                  \
    {ROW(name, "logic", "the bits of A " sign " B", KILN_BINARY, NULL),                                    \
     .code = "FROM_BITS(TO_BITS(a) " sign " TO_BITS(b))"},                                                 \
    {                                                                                                      \
        ROW(name "-constant", "logic", "the bits of A " sign " value", KILN_UNARY, VALUE(KILN_AS_SOURCE)), \
            .code = "FROM_BITS(TO_BITS(a) " sign " TO_BITS(value))"                                        \
    }

static const kiln_primitive rows[] = {
    {WITH_MATRIX("add", "A + B", NULL), .code = "(WIDE)a + b"},
    {WITH_CONSTANT("add", "A + value", VALUE(KILN_AS_WIDE)), .code = "a + value"},
    {WITH_MATRIX("subtract", "A - B", NULL), .code = "(WIDE)a - b"},
    {WITH_CONSTANT("subtract", "A - value", VALUE(KILN_AS_WIDE)), .code = "a - value"},
    {WITH_MATRIX("absdiff", "|A - B|", NULL), .code = "ABS((WIDE)a - b)"},
    {WITH_CONSTANT("absdiff", "|A - value|", VALUE(KILN_AS_WIDE)), .code = "a > value ? a - value : value - a"},
    {WITH_MATRIX("min", "the less of A and B", NULL), .code = "b < a ? b : a"},
    {WITH_CONSTANT("min", "the less of A and value", VALUE(KILN_AS_SOURCE)), .code = "value < a ? value : a"},
    {WITH_MATRIX("max", "the greater of A and B", NULL), .code = "b > a ? b : a"},
    {WITH_CONSTANT("max", "the greater of A and value", VALUE(KILN_AS_SOURCE)), .code = "value > a ? value : a"},
    {WITH_MATRIX("average", "the mean of A and B", NULL), .code = "(WORK_T)a / 2 + (WORK_T)b / 2"},
    {WITH_CONSTANT("average", "the mean of A and value", VALUE(KILN_AS_WORK_TYPE)),
     .code = "(WORK_T)a / 2 + value / 2"},
    {WITH_MATRIX("add-square", "A + B * B", NULL), .code = "a + (PRODUCT)b * b"},
    {WITH_CONSTANT("add-square", "A + value * value", VALUE(KILN_AS_WORK_TYPE)), .code = "a + value * value"},
    {WITH_MATRIX("magnitude", "the root of A * A + B * B", NULL), .code = "magnitude((WORK_T)a, b)"},
    {WITH_CONSTANT("magnitude", "the root of A * A + value * value", VALUE(KILN_AS_WORK_TYPE)),
     .code = "magnitude(a, value)"},
    {WITH_MATRIX("multiply", "scale * A * B", SCALE), .code = "scale * a * b", .preset_code = "(PRODUCT)a * b"},
    {WITH_CONSTANT("multiply", "A * value", VALUE(KILN_AS_WORK_TYPE)), .code = "a * value"},
    {WITH_MATRIX("divide", "scale * A / B; for integers, 0 where B is 0", SCALE), .code = "quotient(scale * a, b)"},
    {WITH_CONSTANT("divide", "A / value", VALUE(KILN_AS_WORK_TYPE)), .code = "quotient(a, value)"},
    {WITH_MATRIX("reverse-divide", "scale * B / A; for integers, 0 where A is 0", SCALE),
     .code = "quotient(scale * b, a)"},
    {WITH_CONSTANT("reverse-divide", "value / A", VALUE(KILN_AS_WORK_TYPE)), .code = "quotient(value, a)"},
    {WITH_MATRIX("add-weighted", "A * alpha + B * beta + gamma", WEIGHTS), .code = "a * alpha + (b * beta + gamma)"},
    {WITH_CONSTANT("add-weighted", "A * alpha + value * beta + gamma", VALUE(KILN_AS_WORK_TYPE), WEIGHTS),
     .code = "a * alpha + (value * beta + gamma)"},

    {UNARY("abs", "|A|"), .code = "ABS((WIDE)a)"},
    {UNARY("invert", "A mirrored in its depth's range; for reals, 1 - A"), .code = "(WIDE)LOWEST + HIGHEST - a"},
    {UNARY("square", "A * A"), .code = "(PRODUCT)a * a"},
    {UNARY("exp", "e to the power of A"), .code = "exp((WORK_T)a)", .is_costly = true},
    {UNARY("log", "the natural logarithm"), .code = "clkiln_log((WORK_T)a)", .is_costly = true},
    {UNARY("sqrt", "the square root"), .code = "sqrt((WORK_T)a)"},
    {UNARY("sin", "the sine, of radians"), .code = "clkiln_sin((WORK_T)a)", .is_costly = true},
    {UNARY("cos", "the cosine, of radians"), .code = "clkiln_cos((WORK_T)a)", .is_costly = true},

    LOGIC("and", "&"),
    LOGIC("or", "|"),
    LOGIC("xor", "^"),
    {ROW("not", "logic", "the bits of A, flipped", KILN_UNARY, NULL), .code = "FROM_BITS(~TO_BITS(a))"},
};

const kiln_family kiln_arithmetic = {rows, KILN_COUNT(rows)};

#define CONSTANT_FUNCTION(name)                                                                                   \
    clkiln_status clkiln_##name##_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count, \
                                           clkiln_mat **out, clkiln_error **error)                                \
    {                                                                                                             \
        KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH({value, count}));                                          \
    }
#define BINARY_FUNCTIONS(name)                                                                       \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out, \
                                clkiln_error **error)                                                \
    {                                                                                                \
        KILN_CALL(KILN_FROM(a, b), KILN_TO_OUT);                                                     \
    }                                                                                                \
    CONSTANT_FUNCTION(name)
#define SCALED_FUNCTIONS(name)                                                                                     \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double scale, clkiln_mat **out, \
                                clkiln_error **error)                                                              \
    {                                                                                                              \
        KILN_CALL(KILN_FROM(a, b), KILN_TO_OUT, KILN_WITH(KILN_ONE(scale)));                                       \
    }                                                                                                              \
    CONSTANT_FUNCTION(name)

BINARY_FUNCTIONS(add)
BINARY_FUNCTIONS(subtract)
BINARY_FUNCTIONS(absdiff)
BINARY_FUNCTIONS(min)
BINARY_FUNCTIONS(max)
BINARY_FUNCTIONS(average)
BINARY_FUNCTIONS(add_square)
BINARY_FUNCTIONS(magnitude)
BINARY_FUNCTIONS(and)
BINARY_FUNCTIONS(or)
BINARY_FUNCTIONS(xor)
SCALED_FUNCTIONS(multiply)
SCALED_FUNCTIONS(divide)
SCALED_FUNCTIONS(reverse_divide)
KILN_UNARY_FUNCTION(abs)
KILN_UNARY_FUNCTION(invert)
KILN_UNARY_FUNCTION(square)
KILN_UNARY_FUNCTION(exp)
KILN_UNARY_FUNCTION(log)
KILN_UNARY_FUNCTION(sqrt)
KILN_UNARY_FUNCTION(sin)
KILN_UNARY_FUNCTION(cos)
KILN_UNARY_FUNCTION(not )

clkiln_status clkiln_add_weighted(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double alpha, double beta,
                                  double gamma, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a, b), KILN_TO_OUT, KILN_WITH(KILN_ONE(alpha), KILN_ONE(beta), KILN_ONE(gamma)));
}

clkiln_status clkiln_add_weighted_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                           double alpha, double beta, double gamma, clkiln_mat **out,
                                           clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH({value, count}, KILN_ONE(alpha), KILN_ONE(beta), KILN_ONE(gamma)));
}
