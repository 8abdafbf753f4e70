/* References for integrals, blobs, template matching and the Fourier transform. */
#include "ops/trial.h"

#include <complex.h>

static void expect_integral(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    clkiln_depth depth = param_list(t, "type").count               ? (clkiln_depth)param(t, "type", 0)
                         : IS("integral") && a->depth <= CLKILN_S8 ? CLKILN_S32
                                                                   : CLKILN_F64;
    *out = blank_picture(a->rows + 1, a->cols + 1, a->channels, depth);
    for (long c = 0; c < a->channels; c++) {
        long double *sums = KEEP((long double *)calloc(2 * a->cols + 1, sizeof(long double))), *sizes = sums + a->cols;
        for (long row = 0; row < a->rows; row++) {
            long double along = 0, size = 0;
            for (long col = 0; col < a->cols; col++) {
                long double value = AT(a, row, col, c);
                value *= IS("integral") ? 1 : value;
                value = is_integer(depth) ? stored_as(depth, value) : value;
                sums[col] += along += value, sizes[col] += size += fabsl(value);
                long double wrapped = sums[col] - 0x1p32L * floorl((sums[col] - lowest_of(depth)) / 0x1p32L);
                expect_value(out, row + 1, col + 1, c, is_integer(depth) ? wrapped : sums[col],
                             is_integer(depth) ? 0 : 30 * epsilon_of(depth) * (double)sizes[col]);
            }
        }
    }
}

static void expect_labels(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    long *stack = KEEP((long *)calloc(a->rows * a->cols + 1, sizeof(long)));
    *out = blank_picture(a->rows, a->cols, 1, CLKILN_S32);
    for (long seed = 0; seed < a->rows * a->cols; seed++) {
        long count = a->values[seed] != 0 && out->values[seed] == 0;
        stack[0] = seed;
        out->values[seed] += (double)(count * (seed + 1));
        while (count > 0) {
            long at = stack[--count];
            for (long i = 0; i < 9; i++) {
                long row = at / a->cols + i / 3 - 1, col = at % a->cols + i % 3 - 1;
                if (row < 0 || row >= a->rows || col < 0 || col >= a->cols ||
                    (i % 2 == 0 && param(t, "connectivity", 0) == 4) || AT(a, row, col, 0) == 0 ||
                    AT(out, row, col, 0) != 0)
                    continue;
                AT(out, row, col, 0) = (double)seed + 1;
                stack[count++] = row * a->cols + col;
            }
        }
    }
}

static void expect_numbers(const picture *a, picture *out)
{
    long pixels = a->rows * a->cols;
    picture numbers = blank_picture(1, pixels + 1, 1, CLKILN_S32);
    out[0] = blank_picture(a->rows, a->cols, 1, CLKILN_S32);
    out[1] = blank_picture(1, 1, 1, CLKILN_S32);
    for (long i = 0; i < pixels; i++)
        if (a->values[i] > 0 && a->values[i] <= (double)pixels)
            numbers.values[(long)a->values[i]] = 1;
    for (long label = 1; label <= pixels; label++)
        numbers.values[label] = out[1].values[0] += numbers.values[label];
    for (long i = 0; i < pixels; i++)
        out[0].values[i] = a->values[i] < 0 || a->values[i] > (double)pixels ? -1 : numbers.values[(long)a->values[i]];
}

static void expect_label_stats(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    const long last = (long)param(t, "max-label", 0);
    out[0] = blank_picture(last + 1, 5, 1, CLKILN_S32);
    out[1] = blank_picture(last + 1, 2, 1, CLKILN_F64);
    EACH_PIXEL(a) {
        const long label = (long)fmin(AT(a, row, col, 0), (double)last);
        const double at[] = {(double)col, (double)row};
        for (long axis = 0; label >= 0 && axis < 2; axis++) {
            double *start = &AT(out, label, axis, 0), *size = start + 2, *area = &AT(out, label, 4, 0);
            const double end = fmax(*start + *size, at[axis] + 1);
            *start = *area ? fmin(*start, at[axis]) : at[axis];
            *size = end - *start;
            *area += (double)axis;
            AT(&out[1], label, axis, 0) += at[axis];
        }
    }
    EACH_PIXEL(&out[1])
        AT(&out[1], row, col, 0) /= AT(out, row, 4, 0);
}

typedef struct comparison {
    long double squared, absolute, product, own, other, raw;
} comparison;

static comparison compare_at(const picture *a, const picture *pattern, long top, long left, bool takes_mean_away)
{
    comparison sums = {0};
    long double means[2][4] = {{0}}, area = (long double)pattern->rows * pattern->cols;
    EACH_VALUE(pattern)
        if (takes_mean_away)
            means[0][c] += AT(a, top + row, left + col, c), means[1][c] += AT(pattern, row, col, c);
    EACH_VALUE(pattern) {
        long double raw = AT(a, top + row, left + col, c), x = raw - means[0][c] / area,
                    y = AT(pattern, row, col, c) - means[1][c] / area;
        sums.squared += (x - y) * (x - y), sums.absolute += fabsl(x - y), sums.product += x * y;
        sums.own += x * x, sums.other += y * y, sums.raw += raw * raw;
    }
    return sums;
}

static void expect_match(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0], *pattern = &t->inputs[1];
    clkiln_match method = (clkiln_match)param(t, "method", 0);
    double epsilon = 30 * epsilon_of(a->depth), peak = 0,
           count = (double)(pattern->rows * pattern->cols * pattern->channels);
    EACH_VALUE(a)
        peak = fmax(peak, fabs(AT(a, row, col, c)));
    *out = blank_picture(a->rows - pattern->rows + 1, a->cols - pattern->cols + 1, 1,
                         epsilon < 1e-10 ? CLKILN_F64 : CLKILN_F32);
    EACH_PIXEL(out) {
        comparison s = compare_at(a, pattern, row, col, method / 2 == 2);
        long double score = method == CLKILN_MATCH_ABSOLUTE ? s.absolute
                            : method < 2                    ? s.squared
                                                            : s.product,
                    norm = sqrtl(s.own * s.other);
        double slack = method == CLKILN_MATCH_ABSOLUTE
                           ? epsilon * (double)score
                           : epsilon * (double)(s.raw + s.other + (count > 324 ? peak * peak * count : 0)) +
                                 1e-15 * peak * peak * (double)(a->rows * a->cols);
        if (method % 2 == 0)
            expect_value(out, row, col, 0, score, slack);
        else /* Where a window is all but flat, OpenCV's rule and not the arithmetic decides. */
            expect_value(out, row, col, 0, fminl(score / norm, 1),
                         s.own < 1e-5 * s.raw + 1e3 * slack || !norm ? INFINITY
                                                                     : 4 * slack / (double)fminl(norm, s.own));
    }
}

/* Along one axis, by the definition. */
static picture transform(const picture *a, bool is_across, double sign)
{
    picture out = blank_picture(a->rows, a->cols, 2, CLKILN_F64);
    long length = is_across ? a->cols : a->rows;
    double complex *turns = KEEP((double complex *)calloc(length + 1, sizeof(double complex)));
    for (long i = 0; i < length; i++)
        turns[i] = cexp(sign * 2 * M_PI * I * (double)i / (double)length);
    EACH_PIXEL(&out) {
        double complex sum = 0;
        for (long i = 0; i < length; i++) {
            const double *value = &AT(a, is_across ? row : i, is_across ? i : col, 0);
            sum += (value[0] + (a->channels == 2 ? value[1] : 0) * I) * turns[i * (is_across ? col : row) % length];
        }
        AT(&out, row, col, 0) = creal(sum), AT(&out, row, col, 1) = cimag(sum);
    }
    return out;
}

static void expect_spectrum(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    double sign = IS("fft") ? -1 : 1, scale = IS("fft") ? 1 : 1 / (double)(a->rows * a->cols), energy = 0;
    picture half = transform(a, true, sign), whole = transform(&half, false, sign);
    EACH_VALUE(a)
        energy += pow(AT(a, row, col, c), 2);
    *out = blank_picture(a->rows, a->cols, IS("inverse-fft") && param(t, "part", 0) ? 1 : 2, a->depth);
    EACH_VALUE(out)
        expect_value(out, row, col, c, scale * AT(&whole, row, col, c),
                     60 * epsilon_of(a->depth) * scale * (sqrt(energy) + fabs(AT(&whole, row, col, c))));
}

bool expect_analysis(const trial *t, picture *out)
{
    if (FAMILY("integral"))
        expect_integral(t, out);
    else if (IS("label"))
        expect_labels(t, out);
    else if (IS("renumber"))
        expect_numbers(&t->inputs[0], out), note_that_opencv_lacks(t); /* opencv.c compares it together with label */
    else if (IS("label-stats"))
        expect_label_stats(t, out);
    else if (FAMILY("matching"))
        expect_match(t, out);
    else if (FAMILY("fft"))
        expect_spectrum(t, out);
    else
        return false;
    return true;
}
