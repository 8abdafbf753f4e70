/* References for the statistics, and for what stands on a histogram. */
#include "ops/trial.h"

#include <float.h>

typedef struct survey {
    long double count, non_zero, sum, magnitudes, squares;
    double low[3], high[3]; /* the value, its col and its row */
} survey;

static bool is_taken(const trial *t, long row, long col)
{
    return !t->mask.values || AT(&t->mask, row, col, 0) != 0;
}

static survey take_survey(const trial *t, long c)
{
    const picture *a = &t->inputs[0];
    bool is_absolute = MENTIONS("abs");
    survey s = {.low = {0, -1, -1}, .high = {0, -1, -1}};
    EACH_PIXEL(a) {
        double v = is_absolute ? fabs(AT(a, row, col, c)) : AT(a, row, col, c), here[] = {v, (double)col, (double)row};
        if (!is_taken(t, row, col))
            continue;
        if (s.count == 0 || v < s.low[0] || (isnan(s.low[0]) && !isnan(v)))
            memcpy(s.low, here, sizeof here);
        if (s.count == 0 || v > s.high[0] || (isnan(s.high[0]) && !isnan(v)))
            memcpy(s.high, here, sizeof here);
        s.count++, s.non_zero += v != 0, s.sum += v, s.magnitudes += fabs(v), s.squares += (long double)v * v;
    }
    return s;
}

static void expect_numbers(const trial *t, long c, picture *out)
{
    survey s = take_survey(t, c);
    long double n = s.count ? s.count : 1, mean = s.sum / n;
    /* Sums of up to 16 bits are exact. */
    double error = t->inputs[0].depth <= CLKILN_S16 ? 0 : 1e-13, divided = error + DBL_EPSILON;
    long half = IS("min-max") ? 1 : IS("min-max-place") ? 3 : MENTIONS("max") ? 0 : out->rows;
    if (IS("sum") || IS("mean")) {
        expect_value(out, 0, c, 0, IS("sum") ? s.sum : mean,
                     (double)(IS("sum") ? error * s.magnitudes : divided * s.magnitudes / n));
    } else if (IS("sum-squares") || IS("mean-square")) {
        expect_value(out, 0, c, 0, s.squares / (MENTIONS("mean") ? n : 1),
                     (double)(MENTIONS("mean") ? divided * s.squares / n : error * s.squares));
    } else if (IS("deviation")) {
        long double spread = 0;
        EACH_PIXEL(&t->inputs[0])
            spread += is_taken(t, row, col) ? powl(AT(&t->inputs[0], row, col, c) - mean, 2) : 0;
        expect_value(out, 0, c, 0, sqrtl(spread / n), 1e-11 * (double)sqrtl(spread / n));
        expect_value(out, 1, c, 0, mean, divided * fmax(fabs(s.low[0]), fabs(s.high[0])));
    } else {
        for (long row = 0; row < out->rows; row++)
            AT(out, row, c, 0) = IS("count-non-zero") ? (double)s.non_zero
                                 : row < half         ? s.low[row]
                                                      : s.high[row - half];
    }
}

static void expect_dot_or_norm(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    const int type = IS("dot") ? -1 : (int)param(t, "norm-type", 0);
    long double sum = 0, size = 0, largest = 0;
    EACH_VALUE(a) {
        long double x = AT(a, row, col, c), y = t->input_count > 1 ? AT(&t->inputs[1], row, col, c) : 0;
        long double term = IS("dot") ? x * y : type == CLKILN_NORM_L2 ? (x - y) * (x - y) : fabsl(x - y);
        if (is_taken(t, row, col))
            sum += term, size += fabsl(term), largest = fmaxl(largest, term);
    }
    /* A difference of floats is a float. */
    double error = a->depth <= CLKILN_S16 ? 0 : a->depth == CLKILN_F32 && IS("norm-difference") ? 0x1p-23 : 1e-13;
    *out = blank_picture(1, 1, 1, CLKILN_F64);
    if (type == CLKILN_NORM_L2)
        expect_value(out, 0, 0, 0, sqrtl(sum), (error + DBL_EPSILON) * (double)sqrtl(sum));
    else if (type == CLKILN_NORM_INF)
        expect_value(out, 0, 0, 0, largest, error * (double)largest);
    else
        expect_value(out, 0, 0, 0, sum, error * (double)size);
}

static picture count_bins(const trial *t, long bins, double low, double high)
{
    const picture *a = &t->inputs[0];
    picture counts = blank_picture(a->channels, bins, 1, CLKILN_U32);
    EACH_VALUE(a) {
        double v = AT(a, row, col, c);
        if (!is_taken(t, row, col) || !(v >= low && v < high))
            continue;
        long double at = (v - (long double)low) * bins / ((long double)high - low);
        long edge = lroundl(at);
        AT(&counts, c, (long)at, 0)++;
        /* Unless the width of a bin is a power of two, a value on an edge may fall to either side. */
        if (fabsl(at - edge) < 1e-9 && edge > 0 && edge < bins && frexp((high - low) / (double)bins, &(int){0}) != 0.5)
            counts.slack[c * bins + edge - 1]++, counts.slack[c * bins + edge]++;
    }
    return counts;
}

static double otsu_level(const double *counts, long bins)
{
    long double all = 0, total = 0, below = 0, sum = 0, best = 0;
    double level = 0;
    for (long i = 0; i < bins; i++)
        all += counts[i], total += counts[i] * (double)i;
    for (long i = 0; i < bins && below + counts[i] < all; i++) {
        below += counts[i], sum += counts[i] * (double)i;
        long double spread = below ? powl(total * below - sum * all, 2) / (below * (all - below)) : 0;
        if (spread > best)
            best = spread, level = (double)i;
    }
    return level;
}

static void expect_from_counts(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    long bins = (long)highest_of(a->depth) + 1;
    picture counts = count_bins(t, bins, 0, (double)bins);
    out[0] = blank_picture(a->rows, a->cols, a->channels, a->depth);
    out[1] = blank_picture(1, a->channels, 1, CLKILN_S32);
    for (long c = 0; c < a->channels; c++) {
        double *sums = &AT(&counts, c, 0, 0), level = AT(&out[1], 0, c, 0) = otsu_level(sums, bins), lowest = sums[0];
        for (long i = 1; i < bins; i++) {
            sums[i] += sums[i - 1];
            lowest = lowest ? lowest : sums[i];
        }
        EACH_PIXEL(a) {
            double v = AT(a, row, col, c), rest = sums[bins - 1] - lowest;
            if (IS("otsu"))
                AT(out, row, col, c) = v > level ? highest_of(a->depth) : 0;
            else
                expect_value(out, row, col, c, rest ? (sums[(long)v] - lowest) * highest_of(a->depth) / rest : v,
                             0x1p-22 * (double)bins);
        }
    }
}

/* Fills the table of the tile whose corner is at x, y. */
static void equalise_tile(const trial *t, long x, long y, const long size[2], double *table)
{
    const picture *a = &t->inputs[0];
    const long bins = (long)highest_of(a->depth) + 1, area = size[0] * size[1];
    const double clip = param(t, "clip-limit", 0), limit = fmax(floor(clip * (double)area / (double)bins), 1);
    long excess = 0;
    for (long i = 0; i < area; i++) {
        double *count =
            &table[(long)beyond(a, (border){CLKILN_BORDER_REFLECT_101}, y + i / size[0], x + i % size[0], 0)];
        if (clip > 0 && *count >= limit)
            excess++;
        else
            ++*count;
    }
    for (long i = 0; i < excess % bins; i++)
        table[i * (bins / (excess % bins))]++;
    for (long i = 0, sum = 0; i < bins; i++) {
        sum += (long)table[i] + excess / bins;
        table[i] = rintf((float)sum * ((float)(bins - 1) / (float)area));
    }
}

static void expect_clahe(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    const long across = (long)param(t, "tiles", 0), down = (long)param(t, "tiles", 1);
    const long extra = a->cols % across || a->rows % down, size[] = {a->cols / across + extra, a->rows / down + extra};
    picture tables = blank_picture(a->rows ? down : 0, across, 1, CLKILN_F64);
    const long bins = (long)highest_of(a->depth) + 1;
    double *entries = KEEP((double *)calloc(across * down * bins, sizeof(double)));
    EACH_PIXEL(&tables) {
        AT(&tables, row, col, 0) = (double)((row * across + col) * bins);
        equalise_tile(t, col * size[0], row * size[1], size, entries + (row * across + col) * bins);
    }
    *out = blank_picture(a->rows, a->cols, 1, a->depth);
    EACH_PIXEL(a) {
        const double x = (double)col / (double)size[0] - 0.5, y = (double)row / (double)size[1] - 0.5;
        double sum = 0;
        for (long i = 0; i < 4; i++) {
            const long u = (long)floor(x) + i % 2, v = (long)floor(y) + i / 2;
            const double start = beyond(&tables, (border){CLKILN_BORDER_REPLICATE}, v, u, 0);
            sum += (1 - fabs(x - (double)u)) * (1 - fabs(y - (double)v)) * entries[(long)(start + AT(a, row, col, 0))];
        }
        expect_value(out, row, col, 0, sum, 2e-6 * (double)bins);
    }
}

bool expect_statistics(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    if (IS("dot") || MENTIONS("norm")) {
        expect_dot_or_norm(t, out);
    } else if (FAMILY("statistics")) {
        long rows = (MENTIONS("place") ? 3L : 1L) * (MENTIONS("min-max") || IS("deviation") ? 2 : 1);
        *out = blank_picture(rows, a->channels, 1, CLKILN_F64);
        for (long c = 0; c < a->channels; c++)
            expect_numbers(t, c, out);
    } else if (IS("histogram")) {
        bool has_range = param_list(t, "range").count;
        *out = count_bins(t, (long)param(t, "bins", 0), has_range ? param(t, "range", 0) : lowest_of(a->depth),
                          has_range ? param(t, "range", 1) : highest_of(a->depth) + is_integer(a->depth));
    } else if (IS("clahe")) {
        expect_clahe(t, out);
    } else if (IS("equalise") || IS("otsu")) {
        expect_from_counts(t, out);
    } else {
        return false;
    }
    return true;
}
