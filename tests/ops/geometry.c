/* References for the primitives that move pixels. */
#include "ops/trial.h"

static double sinc(double x)
{
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

static double weight(clkiln_interpolation how, double distance)
{
    double d = fabs(distance);
    if (how == CLKILN_CUBIC)
        return d <= 1 ? 1.25 * d * d * d - 2.25 * d * d + 1 : -0.75 * (d * d * d - 5 * d * d + 8 * d - 4);
    return how == CLKILN_LINEAR ? 1 - d : sinc(d) * sinc(d / 4);
}

double interpolate(const picture *a, border b, clkiln_interpolation how, double x, double y, long c, double *size)
{
    if (how == CLKILN_NEAREST)
        return beyond(a, b, lrint(y), lrint(x), c);
    long taps = 1L << how, left = (long)floor(x) + 1 - taps / 2, top = (long)floor(y) + 1 - taps / 2;
    double across[8], sum = 0, weights = 0;
    for (long i = 0; i < taps; i++)
        across[i] = weight(how, x - (double)(left + i));
    for (long j = 0; j < taps; j++) {
        double down = weight(how, y - (double)(top + j));
        for (long i = 0; i < taps; i++) {
            double value = beyond(a, b, top + j, left + i, c);
            sum += down * across[i] * value, weights += down * across[i], *size += fabs(value);
        }
    }
    return sum / weights;
}

/* The device's place may be off by `doubt`, so whatever lies that near is right too. */
static void expect_at(const trial *t, border b, double x, double y, double doubt, picture *out, long row, long col)
{
    clkiln_interpolation how = (clkiln_interpolation)param(t, "interpolation", 0);
    const picture *a = &t->inputs[0];
    for (long c = 0; c < out->channels; c++) {
        double size = 0, value = interpolate(a, b, how, x, y, c, &size), slack = 0;
        for (int corner = 0; how == CLKILN_NEAREST && doubt > 0 && corner < 4; corner++)
            slack = fmax(slack, fabs(value - interpolate(a, b, how, x + (corner % 2 ? doubt : -doubt),
                                                         y + (corner / 2 ? doubt : -doubt), c, &size)));
        /* Just past a whole number, a pixel that the reference has no tap on comes in. */
        if (how != CLKILN_NEAREST && (fabs(x - rint(x)) < doubt || fabs(y - rint(y)) < doubt))
            interpolate(a, b, how, x - doubt, y - doubt, c, &size),
                interpolate(a, b, how, x + doubt, y + doubt, c, &size);
        expect_value(out, row, col, c, value, slack + size * (3 * doubt + 8 * epsilon_of(a->depth)));
    }
}

static long side(const trial *t, long axis)
{
    long own = axis ? t->inputs[0].rows : t->inputs[0].cols;
    return param(t, "size", axis) ? (long)param(t, "size", axis)
           : IS("resize")         ? lrint((double)own * param(t, "scale", axis))
           : IS("pyr-up")         ? 2 * own
                                  : own;
}

static void expect_warp(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    double m[6] = {1, IS("shear") ? param(t, "x", 0) : 0, 0, IS("shear") ? param(t, "y", 0) : 0, 1, 0};
    if (IS("warp-affine"))
        memcpy(m, param_list(t, "matrix").numbers, sizeof m);
    border b = border_of(t, CLKILN_BORDER_CONSTANT);
    EACH_PIXEL(out) {
        double u = (double)col - m[2], v = (double)row - m[5], determinant = m[0] * m[4] - m[1] * m[3];
        double x = (m[4] * u - m[1] * v) / determinant, y = (m[0] * v - m[3] * u) / determinant;
        if (IS("rotate")) {
            u -= (double)(out->cols - 1) / 2, v -= (double)(out->rows - 1) / 2;
            double turned = atan2(-v, u) - param(t, "angle", 0) * M_PI / 180;
            x = (double)(a->cols - 1) / 2 + hypot(u, v) * cos(turned),
            y = (double)(a->rows - 1) / 2 - hypot(u, v) * sin(turned);
        }
        double reach = (double)(a->rows + a->cols + out->rows + out->cols + 20) * (1 + 2 / fabs(determinant));
        bool is_nearest = param(t, "interpolation", 0) == CLKILN_NEAREST;
        expect_at(t, b, x, y, is_nearest ? 0x1.01p-10 : 4 * epsilon_of(a->depth) * reach, out, row, col);
    }
}

/* The point that a matrix of 3 by 3 takes to u and v, by Cramer's rule. */
static void solve(const double *m, double u, double v, double *x, double *y)
{
    const double a = m[0] - u * m[6], b = m[1] - u * m[7], e = u * m[8] - m[2];
    const double c = m[3] - v * m[6], d = m[4] - v * m[7], f = v * m[8] - m[5];
    *x = (e * d - b * f) / (a * d - b * c), *y = (a * f - e * c) / (a * d - b * c);
}

/* The model in OpenCV's manual of calib3d. */
static void distort(const trial *t, double u, double v, double *to_x, double *to_y)
{
    const clkiln_value given = param_list(t, "dist-coeffs"), other = param_list(t, "new-camera-matrix");
    const double *camera = param_list(t, "camera-matrix").numbers;
    double k[14] = {0}, x, y;
    memcpy(k, given.numbers, given.count * sizeof *k);
    solve(other.count ? other.numbers : camera, u, v, &x, &y);
    const double r2 = x * x + y * y, r4 = r2 * r2, r6 = r4 * r2;
    const double radial = (1 + k[0] * r2 + k[1] * r4 + k[4] * r6) / (1 + k[5] * r2 + k[6] * r4 + k[7] * r6);
    const double xd = x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x) + k[8] * r2 + k[9] * r4;
    const double yd = y * radial + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y + k[10] * r2 + k[11] * r4;
    const double w = sin(k[13]) * xd - cos(k[13]) * sin(k[12]) * yd + cos(k[13]) * cos(k[12]);
    *to_x = camera[0] * cos(k[12]) * xd / w + camera[2];
    *to_y = camera[4] * (cos(k[13]) * yd - sin(k[12]) * sin(k[13]) * xd) / w + camera[5];
}

static void expect_through_lens(const trial *t, picture *out)
{
    const double reach = (double)(t->inputs->rows + t->inputs->cols + out->rows + out->cols + 20);
    const border b = border_of(t, CLKILN_BORDER_CONSTANT);
    /* It is in a module that the tests do not link, so tests/cli/primitives.py compares the two. */
    if (IS("undistort"))
        note_that_opencv_lacks(t);
    EACH_PIXEL(out) {
        double x, y;
        if (IS("undistort"))
            distort(t, (double)col, (double)row, &x, &y);
        else
            solve(param_list(t, "matrix").numbers, (double)col, (double)row, &x, &y);
        const double epsilon = epsilon_of(param(t, "interpolation", 0) == CLKILN_NEAREST ? CLKILN_F32 : out->depth);
        expect_at(t, b, x, y, 16 * epsilon * (reach + fabs(x) + fabs(y)), out, row, col);
    }
}

/* A blur of the larger picture. Going up, that has A's pixels at its even places and zeros between them. */
static void expect_pyramid(const trial *t, picture *out)
{
    const long factor = IS("pyr-up") ? 2 : 1;
    const picture *a = &t->inputs[0];
    const border b = {factor == 2 || !param(t, "border", 0) ? CLKILN_BORDER_REFLECT_101
                                                            : (clkiln_border)param(t, "border", 0)};
    const double weights[] = {1, 4, 6, 4, 1};
    picture larger = blank_picture(a->rows * factor, a->cols * factor, a->channels, a->depth);
    EACH_VALUE(a)
        AT(&larger, row * factor, col * factor, c) = AT(a, row, col, c) * (double)(factor * factor);
    EACH_VALUE(out) {
        double sum = 0, size = 0;
        for (long i = 0; i < 25; i++) {
            const double part = weights[i / 5] * weights[i % 5] / 256 *
                                beyond(&larger, b, row * 2 / factor + i / 5 - 2, col * 2 / factor + i % 5 - 2, c);
            sum += part, size += fabs(part);
        }
        expect_value(out, row, col, c, is_integer(a->depth) ? floor(sum + 0.5) : sum,
                     is_integer(a->depth) ? 0 : 8 * epsilon_of(a->depth) * size);
    }
}

static void expect_padded(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    const long top = (long)param(t, "top", 0), left = (long)param(t, "left", 0);
    const border b = border_of(t, CLKILN_BORDER_CONSTANT);
    *out = blank_picture(top + a->rows + (long)param(t, "bottom", 0), left + a->cols + (long)param(t, "right", 0),
                         a->channels, a->depth);
    EACH_VALUE(out)
        AT(out, row, col, c) = beyond(a, b, row - top, col - left, c);
}

/* A pixel's share in the span that starts at `from`. Where a side grows, OpenCV blends only the first two. */
static double share(long pixel, double from, double step, long size, bool either_grows)
{
    double to = either_grows ? from + step : fmin(from + step, (double)size), first = floor(from + 1e-9);
    if (either_grows && (double)pixel > first)
        return (double)pixel == first + 1 ? fmax(to - (double)pixel, 0) / step : 0;
    return fmax(fmin((double)pixel + 1, to) - fmax((double)pixel, from), 0) / (to - from);
}

static double step_of(const trial *t, const picture *out, long axis)
{
    const picture *a = &t->inputs[0];
    double ratio = axis ? (double)out->rows / (double)a->rows : (double)out->cols / (double)a->cols;
    return a->rows == out->rows && a->cols == out->cols
               ? 1
               : 1 / (param(t, "size", axis) ? ratio : param(t, "scale", axis));
}

static void expect_resize(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    const border b = {CLKILN_BORDER_REPLICATE};
    double across = step_of(t, out, 0), down = step_of(t, out, 1);
    bool grows = across < 1 || down < 1;
    EACH_PIXEL(out) {
        double x = (double)col * across, y = (double)row * down;
        if (param(t, "interpolation", 0) == CLKILN_NEAREST) {
            expect_at(t, b, floor(x), floor(y), 0, out, row, col);
        } else if (param(t, "interpolation", 0) != CLKILN_AREA) {
            expect_at(t, b, x + across / 2 - 0.5, y + down / 2 - 0.5,
                      2 * epsilon_of(a->depth) * (x + y + across + down + 1), out, row, col);
        } else {
            for (long c = 0; c < out->channels; c++) {
                double sum = 0, size = 0;
                for (long j = (long)y; (double)j < y + down; j++)
                    for (long i = (long)x; (double)i < x + across; i++)
                        sum += share(i, x, across, a->cols, grows) * share(j, y, down, a->rows, grows) *
                               beyond(a, b, j, i, c),
                            size += fabs(beyond(a, b, j, i, c));
                expect_value(out, row, col, c, sum, size * (8 * epsilon_of(a->depth) + 1e-12));
            }
        }
    }
}

bool expect_geometry(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0], *x = &t->inputs[1];
    if (!FAMILY("geometry"))
        return false;
    bool has_size = has_param(t, "size");
    *out = blank_picture(has_size          ? side(t, 1)
                         : IS("transpose") ? a->cols
                         : IS("pyr-down")  ? (a->rows + 1) / 2
                         : IS("remap")     ? x->rows
                                           : a->rows,
                         has_size          ? side(t, 0)
                         : IS("transpose") ? a->rows
                         : IS("pyr-down")  ? (a->cols + 1) / 2
                         : IS("remap")     ? x->cols
                                           : a->cols,
                         a->channels, a->depth);
    if (IS("resize")) {
        expect_resize(t, out);
    } else if (MENTIONS("pyr-")) {
        expect_pyramid(t, out);
    } else if (IS("pad")) {
        expect_padded(t, out);
    } else if (IS("warp-perspective") || IS("undistort")) {
        expect_through_lens(t, out);
    } else if (has_size) {
        expect_warp(t, out);
    } else if (IS("remap")) {
        border b = border_of(t, CLKILN_BORDER_CONSTANT);
        EACH_PIXEL(out)
            expect_at(t, b, AT(x, row, col, 0), AT(&t->inputs[2], row, col, 0),
                      param(t, "interpolation", 0) == CLKILN_NEAREST ? 0 : 0x1p-24, out, row, col);
    } else {
        int direction = IS("flip") ? (int)param(t, "direction", 0) : CLKILN_FLIP_HORIZONTAL;
        EACH_VALUE(out)
            AT(out, row, col, c) = IS("transpose")
                                       ? AT(a, col, row, c)
                                       : AT(a, direction == CLKILN_FLIP_HORIZONTAL ? row : a->rows - 1 - row,
                                            direction == CLKILN_FLIP_VERTICAL ? col : a->cols - 1 - col, c);
    }
    return true;
}
