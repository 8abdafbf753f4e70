/* Interval arithmetic. An interval holds every value that an expression can have. */
#ifndef KILN_CODEGEN_INTERVAL_H
#define KILN_CODEGEN_INTERVAL_H

#include "base/scalar.h"
#include "source/token.h"

#include <math.h>

/* Past 2^53 the bounds of an integer are rounded outwards. A float may be NaN only if both bounds are infinite.
 * No double is the largest long or ulong, so an upper bound of 2^63 or 2^64 stands for the integer before it. */
typedef struct kiln_interval {
    double min, max;
} kiln_interval;

#define KILN_ANY_VALUE ((kiln_interval){-(double)INFINITY, (double)INFINITY})
#define KILN_NO_VALUE ((kiln_interval){(double)INFINITY, -(double)INFINITY})

static inline kiln_interval kiln_exactly(double value)
{
    return (kiln_interval){value, value};
}

static inline bool kiln_is_empty(kiln_interval x)
{
    return x.min > x.max;
}

static inline bool kiln_is_bounded(kiln_interval x)
{
    return isfinite(x.min) && isfinite(x.max);
}

static inline bool kiln_is_within(kiln_interval x, kiln_interval bounds)
{
    return x.min >= bounds.min && x.max <= bounds.max;
}

static inline kiln_interval kiln_hull(kiln_interval a, kiln_interval b)
{
    return (kiln_interval){fmin(a.min, b.min), fmax(a.max, b.max)};
}

static inline kiln_interval kiln_intersection(kiln_interval a, kiln_interval b)
{
    return (kiln_interval){fmax(a.min, b.min), fmin(a.max, b.max)};
}

static inline double kiln_magnitude(kiln_interval x)
{
    return fmax(fabs(x.min), fabs(x.max));
}

/* All values of a type; any value for a float, or for KILN_NOT_SCALAR. */
kiln_interval kiln_interval_of(kiln_scalar type);
/* With room for the rounding of an integer's bounds, or of a float's value. */
kiln_interval kiln_round_outwards(kiln_interval x, bool is_integer);
/* After C's conversion to a type. */
kiln_interval kiln_interval_convert(kiln_interval x, kiln_scalar type);
/* For + - * / % << >> & | and ^ on integers that never overflow, or on floats. */
kiln_interval kiln_interval_apply(int op, kiln_interval a, kiln_interval b, bool is_integer);
/* 0, 1 or both. */
kiln_interval kiln_interval_compare(int op, kiln_interval a, kiln_interval b);

#endif
