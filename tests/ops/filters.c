/* References for the filters and for morphology. */
#include "ops/trial.h"

typedef enum folding {
    WEIGH,
    LEAST,
    MOST
} folding;

/* A window along one axis: its taps, or only their number, and how many lie before the pixel. */
typedef struct line {
    const double *taps;
    long count, before;
} line;

static double fold_in(folding how, double so_far, double value, double tap, long index)
{
    return how == WEIGH   ? so_far + tap * value
           : index == 0   ? value
           : how == LEAST ? fmin(so_far, value)
                          : fmax(so_far, value);
}

/* Unrounded. The slack is the sum of the terms' magnitudes. */
static picture fold(const picture *a, border b, folding how, line across, line down)
{
    picture rows = blank_picture(a->rows + down.count - 1, a->cols, a->channels, CLKILN_F64);
    picture out = blank_picture(a->rows, a->cols, a->channels, CLKILN_F64);
    EACH_VALUE(&rows) {
        for (long i = 0; a->rows && i < across.count; i++) {
            double value = beyond(a, b, row - down.before, col + i - across.before, c),
                   tap = across.taps ? across.taps[i] : 1;
            AT(&rows, row, col, c) = fold_in(how, AT(&rows, row, col, c), value, tap, i);
            SLACK(&rows, row, col, c) += fabs(tap * value);
        }
    }
    EACH_VALUE(&out) {
        for (long i = 0; i < down.count; i++) {
            double tap = down.taps ? down.taps[i] : 1;
            AT(&out, row, col, c) = fold_in(how, AT(&out, row, col, c), AT(&rows, row + i, col, c), tap, i);
            SLACK(&out, row, col, c) += fabs(tap) * SLACK(&rows, row + i, col, c);
        }
    }
    return out;
}

static line centred(const double *taps, long count)
{
    return (line){taps, count, count / 2};
}

static picture start_output(const trial *t)
{
    const picture *a = &t->inputs[0];
    bool is_told = has_param(t, "type") && param_list(t, "type").count;
    return blank_picture(a->rows, a->cols, a->channels, is_told ? (clkiln_depth)param(t, "type", 0) : a->depth);
}

/* A sum of so many terms, whose magnitudes add up to size. */
static void expect_sum(const trial *t, picture *out, long row, long col, long c, double value, double size, long terms)
{
    double epsilon = out->depth == CLKILN_F16
                         ? 0x1p-10
                         : fmax(epsilon_of(t->inputs[0].depth), out->depth == CLKILN_F32 ? 0x1p-23 : 0);
    bool may_overflow = out->depth == CLKILN_F16 && size > 65000;
    expect_value(out, row, col, c, value,
                 may_overflow ? INFINITY : epsilon * (size + 1e-3) * (4 + sqrt((double)terms)));
}

static line gaussian_of(long size, double sigma, bool is_bytes)
{
    static const double fixed[][9] = {
        {1}, {1, 2, 1}, {1, 4, 6, 4, 1}, {2, 7, 14, 18, 14, 7, 2}, {4, 13, 30, 51, 60, 51, 30, 13, 4}};
    double sum = 0, carried = 0;
    size = size ? size : sigma > 0 ? lrint(sigma * (is_bytes ? 6 : 8) + 1) | 1 : 3;
    double *taps = KEEP((double *)calloc(size, sizeof(double))),
           spread = sigma > 0 ? sigma : 0.15 * (double)size + 0.35;
    long centre = size / 2;
    for (long i = 0; i < size; i++)
        sum += taps[i] =
            sigma == 0 && size <= 9 ? fixed[centre][i] : exp(-pow((double)(i - centre), 2) / (2 * spread * spread));
    for (long i = 0; i < size; i++)
        taps[i] /= sum;
    /* For bytes the running sum is rounded to 256ths. */
    for (long i = 0, given = 0; is_bytes && i < centre; i++) {
        carried += taps[i];
        taps[i] = taps[size - 1 - i] = (rint(carried * 256) - (double)given) / 256;
        given = lrint(carried * 256);
        taps[centre] = 1 - (double)given / 128;
    }
    return centred(taps, size);
}

static line gaussian(const trial *t, long axis)
{
    return gaussian_of((long)param(t, "size", axis), param(t, "sigma", param(t, "sigma", axis) ? axis : 0),
                       t->inputs[0].depth == CLKILN_U8);
}

static void expect_adaptive(const trial *t, border b, picture *out)
{
    const picture *a = &t->inputs[0];
    const bool is_plain = param(t, "method", 0) == CLKILN_ADAPTIVE_MEAN, inverts = param(t, "threshold-type", 0) != 0;
    line lines[2];
    for (long axis = 0; axis < 2; axis++)
        lines[axis] = is_plain ? centred(NULL, (long)param(t, "size", axis))
                               : gaussian_of((long)param(t, "size", axis), 0, false);
    const picture sums = fold(a, b, WEIGH, lines[0], lines[1]);
    const double offset = inverts ? floor(param(t, "c", 0)) : ceil(param(t, "c", 0));
    EACH_VALUE(out) {
        const double mean = AT(&sums, row, col, c) / (is_plain ? (double)(lines[0].count * lines[1].count) : 1);
        const double level = AT(a, row, col, c) + offset;
        /* A float cannot tell on which side of a half such a mean lies. */
        const bool is_unsure = !is_plain && lines[0].count + lines[1].count > 14 && fabs(level - 0.5 - mean) < 1e-4;
        expect_value(out, row, col, c, (level > rint(mean)) != inverts ? param(t, "max-value", 0) : 0,
                     is_unsure ? 255 : 0);
    }
}

static void expect_bilateral(const trial *t, border b, picture *out)
{
    const picture *a = &t->inputs[0];
    const double color = param(t, "sigma-color", 0), space = param(t, "sigma-space", 0);
    const long radius = (long)fmax(param(t, "size", 0) ? param(t, "size", 0) / 2 : rint(1.5 * space), 1),
               side = 2 * radius + 1;
    if (a->channels == 4)
        note_that_opencv_lacks(t);
    EACH_PIXEL(out) {
        double sums[4] = {0}, sizes[4] = {0}, total = 0;
        for (long i = 0; i < side * side; i++) {
            const long dx = i % side - radius, dy = i / side - radius, distance = dx * dx + dy * dy;
            double values[4] = {0}, difference = 0;
            if (distance > radius * radius)
                continue;
            for (long c = 0; c < a->channels; c++)
                difference += fabs((values[c] = beyond(a, b, row + dy, col + dx, c)) - AT(a, row, col, c));
            const double weight =
                exp(-0.5 * (difference * difference / (color * color) + (double)distance / (space * space)));
            for (long c = 0; c < a->channels; c++)
                sums[c] += weight * values[c], sizes[c] = fmax(sizes[c], fabs(values[c]));
            total += weight;
        }
        for (long c = 0; c < a->channels; c++)
            expect_value(out, row, col, c, sums[c] / total, sizes[c] * (a->depth <= CLKILN_S8 ? 2e-4 : 2e-6));
    }
}

static void expect_blur(const trial *t, border b, picture *out)
{
    const picture *a = &t->inputs[0];
    line lines[2];
    for (long axis = 0; axis < 2; axis++) {
        clkiln_value taps = IS("separable-filter") ? param_list(t, axis ? "down" : "across") : (clkiln_value){0};
        lines[axis] = IS("gaussian-blur")
                          ? gaussian(t, axis)
                          : centred(taps.numbers, taps.count ? (long)taps.count : (long)param(t, "size", axis));
    }
    picture sums = fold(a, b, WEIGH, lines[0], lines[1]);
    double area = (double)(lines[0].count * lines[1].count);
    double share = IS("box") ? 1 / area : IS("sharpen") ? -1 / fmax(area - 1, 1) : IS("high-pass") ? -1 : 1;
    double own = IS("sharpen") ? 1 - area * share : IS("high-pass") ? area : 0;
    EACH_VALUE(out) {
        double value = share * AT(&sums, row, col, c) + own * AT(a, row, col, c);
        if (IS("gaussian-blur") && a->depth == CLKILN_U8)
            expect_value(out, row, col, c, floor(value + 0.5), 0);
        else
            expect_sum(t, out, row, col, c, value,
                       fabs(share) * SLACK(&sums, row, col, c) + fabs(own * AT(a, row, col, c)),
                       lines[0].count + lines[1].count);
    }
}

static double choose(long n, long k)
{
    return k < 0 || k > n ? 0 : rint(exp(lgamma((double)n + 1) - lgamma((double)k + 1) - lgamma((double)(n - k) + 1)));
}

static line derivative(const trial *t, long order)
{
    long size = has_param(t, "size") ? (long)param(t, "size", 0) : 3;
    size = size == 1 && order ? 3 : size;
    double *taps = KEEP((double *)calloc(size, sizeof(double)));
    for (long i = 0; i < size; i++)
        for (long k = 0; k <= order; k++)
            taps[i] += ((order - k) % 2 ? -1 : 1) * choose(order, k) * choose(size - 1 - order, i - k);
    return centred(order == 0 && IS("prewitt")  ? NULL
                   : order == 0 && IS("scharr") ? memcpy(taps, (double[]){3, 10, 3}, 3 * sizeof *taps)
                                                : taps,
                   size);
}

picture sobel_of(const trial *t, border b, long axis)
{
    return fold(&t->inputs[0], b, WEIGH, derivative(t, !axis), derivative(t, axis));
}

static void expect_derivative(const trial *t, border b, picture *out)
{
    const picture *a = &t->inputs[0];
    int part = IS("laplace") ? -1 : (int)param(t, "gradient", 0);
    line smooth = derivative(t, 0), change = derivative(t, IS("laplace") ? 2 : 1);
    picture x = fold(a, b, WEIGH, change, part == CLKILN_GRADIENT_CROSS ? change : smooth),
            y = fold(a, b, WEIGH, smooth, change);
    EACH_VALUE(out) {
        double dx = AT(&x, row, col, c), dy = AT(&y, row, col, c);
        double value = part < 0                            ? dx + dy
                       : part == CLKILN_GRADIENT_Y         ? dy
                       : part == CLKILN_GRADIENT_MAGNITUDE ? hypot(dx, dy)
                                                           : dx;
        if (a->depth <= CLKILN_S16 && change.count <= 7 && part != CLKILN_GRADIENT_MAGNITUDE &&
            out->depth != CLKILN_F16)
            expect_value(out, row, col, c, value, 0);
        else
            expect_sum(t, out, row, col, c, value, SLACK(&x, row, col, c) + SLACK(&y, row, col, c), 2 * change.count);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void expect_whole_window(const trial *t, border b, picture *out)
{
    clkiln_value taps = IS("filter") ? param_list(t, "taps") : (clkiln_value){0};
    long width = (long)(IS("median")           ? param(t, "size", 0)
                        : param(t, "width", 0) ? param(t, "width", 0)
                                               : sqrt((double)taps.count));
    long count = IS("median") ? width * width : (long)taps.count;
    double *window = KEEP((double *)calloc(count + 1, sizeof(double)));
    EACH_VALUE(out) {
        double sum = 0, size = 0;
        for (long i = 0; i < count; i++) {
            window[i] = beyond(&t->inputs[0], b, row + i / width - count / width / 2, col + i % width - width / 2, c);
            sum += taps.count ? taps.numbers[i] * window[i] : 0;
            size += taps.count ? fabs(taps.numbers[i] * window[i]) : 0;
        }
        if (taps.count) {
            expect_sum(t, out, row, col, c, sum, size, count);
        } else {
            qsort(window, count, sizeof *window, ascending);
            AT(out, row, col, c) = window[count / 2];
        }
    }
}

static bool is_in_element(const trial *t, long x, long y)
{
    const long width = (long)param(t, "size", 0), across = width / 2, down = (long)param(t, "size", 1) / 2;
    const double sine = down ? (double)(y - down) / (double)down : 1;
    return param_list(t, "kernel").count                    ? param(t, "kernel", y * width + x) != 0
           : param(t, "element", 0) == CLKILN_ELEMENT_CROSS ? x == across || y == down
           : param(t, "element", 0) == CLKILN_ELEMENT_ELLIPSE
               ? labs(x - across) <= lrint((double)across * sqrt(1 - sine * sine))
               : true;
}

static picture fold_element(const trial *t, const picture *a, border b, folding how)
{
    const long width = (long)param(t, "size", 0), height = (long)param(t, "size", 1);
    picture padded = blank_picture(a->rows ? a->rows + height : 0, a->cols + width, a->channels, CLKILN_F64);
    picture out = blank_picture(a->rows, a->cols, a->channels, CLKILN_F64);
    EACH_VALUE(&padded)
        AT(&padded, row, col, c) = beyond(a, b, row - height / 2, col - width / 2, c);
    for (long i = 0, taken = 0; i < width * height; i++) {
        const long x = i % width, y = i / width, length = a->cols * a->channels;
        if (!is_in_element(t, x, y))
            continue;
        for (long row = 0; row < a->rows; row++) {
            const double *from = &AT(&padded, row + y, x, 0);
            for (double *to = &AT(&out, row, 0, 0), *end = to + length; to < end; to++, from++)
                *to = !taken || (how == LEAST ? *from < *to : *from > *to) ? *from : *to;
        }
        taken++;
    }
    return out;
}

static picture morph(const trial *t, const picture *a, folding how)
{
    const long width = (long)param(t, "size", 0), height = (long)param(t, "size", 1),
               times = (long)param(t, "iterations", 0);
    border b = border_of(t, CLKILN_BORDER_CONSTANT);
    for (size_t c = 0; !param_list(t, "fill").count && c < COUNT(b.fill); c++)
        b.fill[c] = stored_as(t->inputs[0].depth, how == LEAST ? INFINITY : -INFINITY);
    bool is_full = true;
    for (long i = 0; is_full && i < width * height; i++)
        is_full = is_in_element(t, i % width, i / width);
    if (is_full)
        return fold(a, b, how, (line){NULL, (width - 1) * times + 1, width / 2 * times},
                    (line){NULL, (height - 1) * times + 1, height / 2 * times});
    picture out = *a;
    for (long i = 0; i < times; i++)
        out = fold_element(t, &out, b, how);
    return out;
}

#define DOES(text) \
    (strcmp(IS("morphology") ? t->op->params[0]->choices[(int)param(t, "operation", 0)] : t->op->name, text) == 0)

static void expect_morphology(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    bool opens = DOES("open") || DOES("top-hat"), closes = DOES("close") || DOES("black-hat");
    picture first = morph(t, a, DOES("erode") || opens ? LEAST : MOST);
    picture last = opens || closes ? morph(t, &first, opens ? MOST : LEAST) : first,
            least = DOES("gradient") ? morph(t, a, LEAST) : first;
    const bool is_gradient = DOES("gradient"), is_hat = DOES("top-hat") || DOES("black-hat");
    EACH_VALUE(out) {
        double value = AT(&last, row, col, c), own = AT(a, row, col, c);
        expect_value(out, row, col, c,
                     is_gradient       ? value - AT(&least, row, col, c)
                     : is_hat && opens ? own - value
                     : is_hat          ? value - own
                                       : value,
                     0);
    }
}

bool expect_filtered(const trial *t, picture *out)
{
    if (!FAMILY("filters") && !FAMILY("morphology"))
        return false;
    border b =
        border_of(t, IS("median") || IS("adaptive-threshold") ? CLKILN_BORDER_REPLICATE : CLKILN_BORDER_REFLECT_101);
    *out = start_output(t);
    if (FAMILY("morphology"))
        expect_morphology(t, out);
    else if (IS("median") || IS("filter"))
        expect_whole_window(t, b, out);
    else if (IS("bilateral"))
        expect_bilateral(t, b, out);
    else if (IS("adaptive-threshold"))
        expect_adaptive(t, b, out);
    else if (IS("laplace") || has_param(t, "gradient"))
        expect_derivative(t, b, out);
    else
        expect_blur(t, b, out);
    return true;
}
