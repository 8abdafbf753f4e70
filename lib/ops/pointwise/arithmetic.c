/* Primitives of arithmetic and logic, and functions of one value. */
#include "ops/primitive.h"

#define COMMON KILN_MASKED, .header = KILN_INCLUDE("arithmetic")
#define BINARY(name, ...) KILN_OP(name, "arithmetic", __VA_ARGS__), KILN_BINARY, COMMON
#define WITH_CONSTANT(name, ...) KILN_OP(name, "arithmetic", __VA_ARGS__), KILN_UNARY, COMMON
#define UNARY(name, ...) KILN_OP(name, "unary", __VA_ARGS__), KILN_UNARY, COMMON
#define LOGIC(name, ...) KILN_OP(name, "logic", __VA_ARGS__), COMMON, KILN_WITH_LONGS
#define LONGS(code_) KILN_WITH_LONGS, .long_code = (code_)

#define VALUE(how) KILN_PER_CHANNEL_PARAM("value", "the constant", "3", .cast = (how))
#define FACTOR(...) KILN_NUMBER_PARAM(__VA_ARGS__, .cast = KILN_AS_WORK_TYPE)
#define SCALE FACTOR("scale", "a factor on the result", "0.25", KILN_DEFAULT(1))
#define WEIGHTS                                                       \
    FACTOR("alpha", "the first weight", "0.75", KILN_DEFAULT(1)),     \
        FACTOR("beta", "the second weight", "0.25", KILN_DEFAULT(1)), \
        FACTOR("gamma", "an offset", "2", KILN_DEFAULT(0))

static const kiln_primitive rows[] = {
    {BINARY("add", "A + B"), .code = "(WIDE)a + b", LONGS("PLUS(a, b)")},
    {WITH_CONSTANT("add-constant", "A + value", VALUE(KILN_AS_WIDE)), .code = "a + value", LONGS("PLUS(a, value)")},
    {BINARY("subtract", "A - B"), .code = "(WIDE)a - b", LONGS("MINUS(a, b)")},
    {WITH_CONSTANT("subtract-constant", "A - value", VALUE(KILN_AS_WIDE)), .code = "a - value",
     LONGS("MINUS(a, value)")},
    {BINARY("absdiff", "|A - B|"), .code = "distance_between(a, b)", LONGS("kiln_exact_abs(MINUS(a, b))")},
    {WITH_CONSTANT("absdiff-constant", "|A - value|", VALUE(KILN_AS_WIDE)), .code = "a > value ? a - value : value - a",
     LONGS("kiln_exact_abs(MINUS(a, value))")},
    {BINARY("min", "the smaller of A and B"), .code = "b < a ? b : a", KILN_WITH_LONGS},
    {WITH_CONSTANT("min-constant", "the smaller of A and value", VALUE(KILN_AS_SOURCE)),
     .code = "value < a ? value : a", KILN_WITH_LONGS},
    {BINARY("max", "the larger of A and B"), .code = "b > a ? b : a", KILN_WITH_LONGS},
    {WITH_CONSTANT("max-constant", "the larger of A and value", VALUE(KILN_AS_SOURCE)), .code = "value > a ? value : a",
     KILN_WITH_LONGS},
    {BINARY("average", "the mean of A and B"), .code = "(WORK_T)a / 2 + (WORK_T)b / 2", LONGS("half_of(PLUS(a, b))")},
    {WITH_CONSTANT("average-constant", "the mean of A and value", VALUE(KILN_AS_WORK_TYPE)),
     .code = "(WORK_T)a / 2 + value / 2", LONGS("half_of(PLUS(a, value))")},
    {BINARY("add-square", "A + B * B"), .code = "a + (PRODUCT)b * b",
     LONGS("kiln_exact_add(kiln_widen(a), TIMES(b, b))")},
    {WITH_CONSTANT("add-square-constant", "A + value * value", VALUE(KILN_AS_WORK_TYPE)), .code = "a + value * value",
     LONGS("kiln_exact_add(kiln_widen(a), TIMES(value, value))")},
    {BINARY("magnitude", "the square root of A * A + B * B"), .code = "magnitude((WORK_T)a, b)", KILN_ANY_TYPE},
    {WITH_CONSTANT("magnitude-constant", "the square root of A * A + value * value", VALUE(KILN_AS_WORK_TYPE)),
     .code = "magnitude(a, value)", KILN_ANY_TYPE},
    {BINARY("multiply", "scale * A * B", SCALE), .code = "scale * a * b", .default_code = "(PRODUCT)a * b",
     LONGS("TIMES(a, b)")},
    {WITH_CONSTANT("multiply-constant", "A * value", VALUE(KILN_AS_WORK_TYPE)), .code = "a * value",
     LONGS("TIMES(a, value)")},
    {BINARY("divide", "scale * A / B, or for integers 0 where B is 0", SCALE), .code = "quotient(scale * a, b)",
     LONGS("QUOTIENT(a, b)")},
    {WITH_CONSTANT("divide-constant", "A / value", VALUE(KILN_AS_WORK_TYPE)), .code = "quotient(a, value)",
     LONGS("QUOTIENT(a, value)")},
    {BINARY("reverse-divide", "scale * B / A, or for integers 0 where A is 0", SCALE), .code = "quotient(scale * b, a)",
     LONGS("QUOTIENT(b, a)")},
    {WITH_CONSTANT("reverse-divide-constant", "value / A", VALUE(KILN_AS_WORK_TYPE)), .code = "quotient(value, a)",
     LONGS("QUOTIENT(value, a)")},
    {BINARY("add-weighted", "A * alpha + B * beta + gamma", WEIGHTS), .code = "a * alpha + (b * beta + gamma)",
     KILN_ANY_TYPE},
    {WITH_CONSTANT("add-weighted-constant", "A * alpha + value * beta + gamma", VALUE(KILN_AS_WORK_TYPE), WEIGHTS),
     .code = "a * alpha + (value * beta + gamma)", KILN_ANY_TYPE},

    {UNARY("abs", "|A|"), .code = "ABS((WIDE)a)", LONGS("MAGNITUDE(a)")},
    {UNARY("invert", "A mirrored within its depth's range; for floats, 1 - A"), .code = "(WIDE)LOWEST + HIGHEST - a",
     LONGS("~a")},
    {UNARY("square", "A * A"), .code = "(PRODUCT)a * a", LONGS("TIMES(a, a)")},
    {UNARY("exp", "e to the power of A"), .code = "exp((WORK_T)a)", .is_costly = true, KILN_ANY_TYPE},
    {UNARY("log", "the natural logarithm of A"), .code = "clkiln_log((WORK_T)a)", .is_costly = true, KILN_ANY_TYPE},
    {UNARY("sqrt", "the square root of A"), .code = "sqrt((WORK_T)a)", KILN_ANY_TYPE},
    {UNARY("sin", "the sine of A, which is in radians"), .code = "clkiln_sin((WORK_T)a)", .is_costly = true,
     KILN_ANY_TYPE},
    {UNARY("cos", "the cosine of A, which is in radians"), .code = "clkiln_cos((WORK_T)a)", .is_costly = true,
     KILN_ANY_TYPE},

    {LOGIC("and", "the bits of A & B"), KILN_BINARY, .code = "FROM_BITS(TO_BITS(a) & TO_BITS(b))"},
    {LOGIC("and-constant", "the bits of A & value", VALUE(KILN_AS_SOURCE)), KILN_UNARY,
     .code = "FROM_BITS(TO_BITS(a) & TO_BITS(value))"},
    {LOGIC("or", "the bits of A | B"), KILN_BINARY, .code = "FROM_BITS(TO_BITS(a) | TO_BITS(b))"},
    {LOGIC("or-constant", "the bits of A | value", VALUE(KILN_AS_SOURCE)), KILN_UNARY,
     .code = "FROM_BITS(TO_BITS(a) | TO_BITS(value))"},
    {LOGIC("xor", "the bits of A ^ B"), KILN_BINARY, .code = "FROM_BITS(TO_BITS(a) ^ TO_BITS(b))"},
    {LOGIC("xor-constant", "the bits of A ^ value", VALUE(KILN_AS_SOURCE)), KILN_UNARY,
     .code = "FROM_BITS(TO_BITS(a) ^ TO_BITS(value))"},
    {LOGIC("not", "the bits of A, flipped"), KILN_UNARY, .code = "FROM_BITS(~TO_BITS(a))"},
};

const kiln_op_table kiln_arithmetic_ops = {"pointwise.h", rows, KILN_COUNT(rows)};
