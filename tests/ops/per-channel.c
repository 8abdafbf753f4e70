/* References for the primitives that take each value by itself. */
#include "ops/trial.h"

#include <float.h>

typedef struct outcome {
    long double value;
    long double size; /* of the terms that rounding errors grow with; 0 if it must be exact */
    bool is_known;
} outcome;

static outcome exactly(long double value)
{
    return (outcome){value, 0, true};
}

static outcome about(long double value, long double size)
{
    return (outcome){value, fmaxl(size, fabsl(value)) + FLT_MIN, true};
}

static bool relates(const trial *t, long double a, long double b)
{
    return (bool[]){a == b, a > b, a >= b, a < b, a <= b, a != b}[(int)param(t, "relation", 0)];
}

static outcome quotient(long double a, long double b, bool is_plain, clkiln_depth depth)
{
    if (is_integer(depth) && b == 0)
        return exactly(0);
    return is_plain && depth <= CLKILN_S16 ? exactly(a / b) : about(a / b, 0);
}

static long double on_bits(char sign, clkiln_depth depth, double a, double b)
{
    uint64_t x = 0, y = 0;
    double result;
    clkiln_depth_convert(CLKILN_F64, &a, depth, &x, 1, &err);
    clkiln_depth_convert(CLKILN_F64, &b, depth, &y, 1, &err);
    x = sign == 'a' ? x & y : sign == 'o' ? x | y : sign == 'x' ? x ^ y : ~x;
    clkiln_depth_convert(depth, &x, CLKILN_F64, &result, 1, &err);
    return result;
}

#define STARTS(text) (strncmp(t->op->name, text, strlen(text)) == 0)

static outcome arithmetic(const trial *t, long double a, long double b, clkiln_depth depth)
{
    bool is_constant = MENTIONS("-constant");
    long double whole = is_integer(depth) ? rintl(b) : b;
    if (STARTS("add-square"))
        return is_constant || !is_integer(depth) ? about(a + b * b, fabsl(a) + b * b) : exactly(a + b * b);
    if (STARTS("add-weighted")) {
        long double x = a * param(t, "alpha", 0), y = b * param(t, "beta", 0), z = param(t, "gamma", 0);
        return about(x + y + z, fabsl(x) + fabsl(y) + fabsl(z));
    }
    if (STARTS("add") || STARTS("subtract") || STARTS("absdiff")) {
        long double value = STARTS("add") ? a + whole : STARTS("subtract") ? a - whole : fabsl(a - whole);
        return depth == CLKILN_F64 ? about(value, 0) : exactly(value);
    }
    if (STARTS("min") || STARTS("max"))
        return exactly((STARTS("min") ? b < a : b > a) ? b : a);
    if (STARTS("average"))
        return is_constant || !is_integer(depth) ? about((a + b) / 2, fabsl(a) + fabsl(b)) : exactly((a + b) / 2);
    if (STARTS("magnitude"))
        return about(hypotl(a, b), 0);
    long double scale = is_constant ? 1 : param(t, "scale", 0);
    if (STARTS("multiply"))
        return is_constant || scale != 1 || !is_integer(depth) ? about(scale * a * b, 0) : exactly(a * b);
    bool is_plain = scale == 1 && b == rintl(b) && fabsl(b) < 65536;
    return STARTS("divide") ? quotient(scale * a, b, is_plain, depth) : quotient(scale * b, a, is_plain, depth);
}

static outcome unary(const trial *t, long double a, clkiln_depth depth)
{
    if (IS("abs"))
        return exactly(fabsl(a));
    if (IS("invert") || IS("square")) {
        long double value = IS("square") ? a * a : lowest_of(depth) + highest_of(depth) - a;
        return depth == CLKILN_F64 ? about(value, 0) : exactly(value);
    }
    return about(IS("exp") ? expl(a) : IS("log") ? logl(a) : IS("sqrt") ? sqrtl(a) : IS("sin") ? sinl(a) : cosl(a), 0);
}

static outcome threshold(const trial *t, long double a, long double b, long c)
{
    if (IS("threshold"))
        return exactly(relates(t, a, param(t, "level", c)) ? param(t, "value", c) : 0);
    if (IS("threshold-greater") || IS("threshold-less"))
        return exactly(
            (IS("threshold-less") ? a < param(t, "level", c) : a > param(t, "level", c)) ? param(t, "value", c) : a);
    if (IS("threshold-both"))
        return exactly(a < param(t, "low", c)    ? param(t, "low-value", c)
                       : a > param(t, "high", c) ? param(t, "high-value", c)
                                                 : a);
    if (IS("threshold-matrix"))
        return exactly(relates(t, a, b) ? a : b);
    return STARTS("compare") ? exactly(relates(t, a, b) ? 255 : 0) : (outcome){0};
}

static outcome along_line(long double a, long double from_low, long double from_high, long double to_low,
                          long double to_high)
{
    long double slope = (to_high - to_low) / (from_high - from_low);
    return about(to_low + (a - from_low) * slope, (fabsl(a) + fabsl(from_low)) * fabsl(slope) + fabsl(to_low));
}

static outcome lookup(const trial *t, long double a, long c)
{
    const picture *table = &t->inputs[1];
    if (IS("lut"))
        return exactly(AT(table, 0, (long)(a < 0 ? a + 256 : a), c % table->channels));
    clkiln_value levels = param_list(t, "levels");
    const double *at = levels.numbers, *to = param_list(t, "values").numbers;
    for (size_t i = 0; i + 1 < levels.count; i++)
        if (a >= at[i] && a <= at[i + 1] && (a < at[i + 1] || i + 2 == levels.count))
            return IS("levels") ? exactly(to[i + (a == at[i + 1])]) : along_line(a, at[i], at[i + 1], to[i], to[i + 1]);
    return exactly(a);
}

static outcome conversion(const trial *t, long double a, long c, clkiln_depth from, clkiln_depth to)
{
    if (IS("convert")) {
        long double scaled = a * param(t, "scale", 0), offset = param(t, "offset", 0);
        return param(t, "scale", 0) == 1 && !offset && to != CLKILN_F16
                   ? exactly(a)
                   : about(scaled + offset, fabsl(scaled) + fabsl(offset));
    }
    if (IS("scale-to-type"))
        return along_line(a, lowest_of(from), highest_of(from), lowest_of(to), highest_of(to));
    if (IS("scale-range"))
        return along_line(a, param(t, "from", 0), param(t, "from", 1), param(t, "to", 0), param(t, "to", 1));
    return IS("copy") ? exactly(a) : IS("set") ? exactly(param(t, "value", c)) : (outcome){0};
}

static outcome evaluate(const trial *t, double a, double b, long c, clkiln_depth to)
{
    clkiln_depth depth = t->inputs[0].depth;
    if (FAMILY("logic"))
        return exactly(on_bits(*t->op->name, depth, a, b));
    return FAMILY("arithmetic")   ? arithmetic(t, a, b, depth)
           : FAMILY("unary")      ? unary(t, a, depth)
           : FAMILY("threshold")  ? threshold(t, a, b, c)
           : FAMILY("lookup")     ? lookup(t, a, c)
           : FAMILY("conversion") ? conversion(t, a, c, depth, to)
                                  : (outcome){0};
}

bool expect_per_channel(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    clkiln_depth to = IS("convert") || IS("scale-to-type") ? (clkiln_depth)param(t, "type", 0)
                      : STARTS("compare")                  ? CLKILN_U8
                      : IS("lut")                          ? t->inputs[1].depth
                                                           : a->depth;
    if (!evaluate(t, 1, 1, 0, to).is_known)
        return false;
    /* OpenCL allows its functions up to 4 ulp. */
    double epsilon =
        to == CLKILN_F16 ? 0x1p-10 : 4 * (to == CLKILN_F32 ? FLT_EPSILON : fmin(epsilon_of(a->depth), epsilon_of(to)));
    bool is_constant = MENTIONS("-constant"), has_second = t->input_count > 1 && !IS("lut");
    *out = blank_picture(a->rows, a->cols, a->channels, to);
    EACH_VALUE(a) {
        double b = is_constant ? param(t, "value", c) : has_second ? AT(&t->inputs[1], row, col, c) : 0;
        outcome o = evaluate(t, AT(a, row, col, c), b, c, to);
        bool is_finite = o.size > 0 && isfinite((double)o.size);
        expect_value(out, row, col, c, o.value,
                     is_finite ? epsilon * (double)o.size + (to == CLKILN_F16 ? 0x1p-24 : 0) : 0);
    }
    return true;
}
