#include "codegen/interval.h"

#include <float.h>

#define EXACT_LIMIT 0x1p53

kiln_interval kiln_interval_of(kiln_scalar type)
{
    const kiln_scalar_info *info = &kiln_scalars[type];
    return info->is_integer ? (kiln_interval){(double)info->min, (double)info->max} : KILN_ANY_VALUE;
}

kiln_interval kiln_round_outwards(kiln_interval x, bool is_integer)
{
    if (is_integer)
        return (kiln_interval){fabs(x.min) < EXACT_LIMIT ? x.min : nextafter(x.min, -(double)INFINITY),
                               fabs(x.max) < EXACT_LIMIT ? x.max : nextafter(x.max, (double)INFINITY)};
    if (!(kiln_magnitude(x) < (double)FLT_MAX / 2))
        return KILN_ANY_VALUE;
    /* Rounding keeps the order of numbers, so a bound that is a small integer still holds. */
    bool keeps_min = x.min == trunc(x.min) && fabs(x.min) <= 0x1p24;
    bool keeps_max = x.max == trunc(x.max) && fabs(x.max) <= 0x1p24;
    double room = kiln_magnitude(x) * 0x1p-20 + (double)FLT_MIN;
    return (kiln_interval){keeps_min ? x.min : x.min - room, keeps_max ? x.max : x.max + room};
}

kiln_interval kiln_interval_convert(kiln_interval x, kiln_scalar type)
{
    if (!kiln_scalars[type].is_integer)
        return type ? kiln_round_outwards(x, false) : KILN_ANY_VALUE;
    const kiln_interval truncated = {trunc(x.min), trunc(x.max)}, all = kiln_interval_of(type);
    return kiln_is_within(truncated, all) ? truncated : all;
}

static double product(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static kiln_interval multiply(kiln_interval a, kiln_interval b)
{
    const double corners[] = {product(a.min, b.min), product(a.min, b.max), product(a.max, b.min),
                              product(a.max, b.max)};
    kiln_interval result = KILN_NO_VALUE;
    for (size_t i = 0; i < 4; i++)
        result = kiln_hull(result, kiln_exactly(corners[i]));
    return result;
}

/* b has one sign. */
static kiln_interval quotients(kiln_interval a, kiln_interval b)
{
    if (!kiln_is_bounded(a))
        return KILN_ANY_VALUE;
    return kiln_hull(kiln_hull(kiln_exactly(a.min / b.min), kiln_exactly(a.min / b.max)),
                     kiln_hull(kiln_exactly(a.max / b.min), kiln_exactly(a.max / b.max)));
}

/* Dividing by zero gives zero. */
static kiln_interval divide_integers(kiln_interval a, kiln_interval b)
{
    kiln_interval result = b.min <= 0 && b.max >= 0 ? kiln_exactly(0) : KILN_NO_VALUE;
    if (b.max >= 1)
        result = kiln_hull(result, quotients(a, (kiln_interval){fmax(b.min, 1), b.max}));
    if (b.min <= -1)
        result = kiln_hull(result, quotients(a, (kiln_interval){b.min, fmin(b.max, -1)}));
    /* A large quotient may have been rounded to the next integer. */
    double room = kiln_magnitude(a) < EXACT_LIMIT ? 0 : 1;
    return (kiln_interval){trunc(result.min) - room, trunc(result.max) + room};
}

static kiln_interval remainders(kiln_interval a, kiln_interval b)
{
    if (a.min == a.max && b.min == b.max)
        return kiln_exactly(b.min == 0 ? 0 : fmod(a.min, b.min));
    double largest = fmax(kiln_magnitude(b) - 1, 0);
    return (kiln_interval){fmax(fmin(a.min, 0), -largest), fmin(fmax(a.max, 0), largest)};
}

static kiln_interval combine_bits(int op, kiln_interval a, kiln_interval b)
{
    if (a.min == a.max && b.min == b.max) {
        int64_t x = (int64_t)a.min, y = (int64_t)b.min;
        return kiln_exactly((double)(op == '&' ? x & y : op == '|' ? x | y : x ^ y));
    }
    if (op == '&' && (a.min >= 0 || b.min >= 0))
        return (kiln_interval){0, a.min < 0 ? b.max : b.min < 0 ? a.max : fmin(a.max, b.max)};
    const kiln_interval both = kiln_hull(a, b);
    if (!kiln_is_bounded(both))
        return KILN_ANY_VALUE;
    int bits;
    frexp(fmax(fmax(both.max, -both.min - 1), 0), &bits);
    return (kiln_interval){both.min < 0 ? -ldexp(1, bits) : 0, ldexp(1, bits) - 1};
}

static kiln_interval shift(int op, kiln_interval a, kiln_interval count)
{
    if (count.min < 0)
        return KILN_ANY_VALUE;
    int min_count = (int)fmin(count.min, 1000), max_count = (int)fmin(count.max, 1000);
    if (op == KILN_SHIFT_LEFT)
        return multiply(a, (kiln_interval){ldexp(1, min_count), ldexp(1, max_count)});
    const kiln_interval scaled = multiply(a, (kiln_interval){ldexp(1, -max_count), ldexp(1, -min_count)});
    return (kiln_interval){floor(scaled.min), floor(scaled.max)};
}

static kiln_interval apply_exactly(int op, kiln_interval a, kiln_interval b)
{
    switch (op) {
    case '+':
        return (kiln_interval){a.min + b.min, a.max + b.max};
    case '-':
        return (kiln_interval){a.min - b.max, a.max - b.min};
    case '*':
        return multiply(a, b);
    case '/':
        return divide_integers(a, b);
    case '%':
        return remainders(a, b);
    default:
        return kiln_is_shift(op) ? shift(op, a, b) : combine_bits(op, a, b);
    }
}

/* Rounding the bounds outwards would hide that some operators never leave a type that holds their operands. */
static bool stays_within(kiln_interval type, int op, kiln_interval a, kiln_interval b)
{
    if (op == '&' && type.min == 0)
        return kiln_is_within(a, type) || kiln_is_within(b, type);
    if (op == '&' || op == '|' || op == '^')
        return kiln_is_within(kiln_hull(a, b), type);
    return (op == '%' || ((op == '/' || op == KILN_SHIFT_RIGHT) && b.min >= 0)) && kiln_is_within(a, type);
}

kiln_interval kiln_interval_apply(int op, kiln_interval a, kiln_interval b, bool is_integer)
{
    if (is_integer) {
        kiln_interval result = apply_exactly(op, a, b);
        result = result.min <= result.max ? kiln_round_outwards(result, true) : KILN_ANY_VALUE;
        for (kiln_scalar type = KILN_ULONG; type <= KILN_LONG; type++)
            if (stays_within(kiln_interval_of(type), op, a, b))
                result = kiln_intersection(result, kiln_interval_of(type));
        return result;
    }
    if (!kiln_is_bounded(kiln_hull(a, b)))
        return KILN_ANY_VALUE;
    if (op == '+' || op == '-' || op == '*')
        return kiln_round_outwards(apply_exactly(op, a, b), false);
    if (op != '/' || (b.min <= 0 && b.max >= 0))
        return KILN_ANY_VALUE;
    /* OpenCL's division is not correctly rounded. */
    const kiln_interval slack = {1 - 0x1p-20, 1 + 0x1p-20};
    return kiln_round_outwards(multiply(quotients(a, b), slack), false);
}

kiln_interval kiln_interval_compare(int op, kiln_interval a, kiln_interval b)
{
    if (op == '>' || op == KILN_AT_LEAST)
        return kiln_interval_compare(op == '>' ? '<' : KILN_AT_MOST, b, a);
    if (!kiln_is_bounded(kiln_hull(a, b)))
        return (kiln_interval){0, 1};
    if (op == '<')
        return (kiln_interval){a.max < b.min, a.min < b.max};
    if (op == KILN_AT_MOST)
        return (kiln_interval){a.max <= b.min, a.min <= b.max};
    bool always = a.min == a.max && b.min == b.max && a.min == b.min, ever = a.min <= b.max && b.min <= a.max;
    return op == KILN_EQUAL ? (kiln_interval){always, ever} : (kiln_interval){!ever, !always};
}
