/* References for the camera formats and for tensors, and the trials' inputs for them. */
#include "ops/trial.h"

#include <float.h>

static bool is_encoder(const trial *t)
{
    return strncmp(t->op->name, "rgb", 3) == 0 || strncmp(t->op->name, "bgr", 3) == 0;
}

/* Where U (0) or V (1) of a pixel is kept, in a frame of one matrix or of several. */
static double *chroma_of(const trial *t, const picture *planes, size_t count, long row, long col, long which)
{
    const long cols = planes->cols, rows = count == 1 ? planes->rows / 3 * 2 : planes->rows;
    const long block = row / 2 * (cols / 2) + col / 2;
    if (MENTIONS("yuyv"))
        return &AT(planes, row, col / 2 * 2 + which, 1);
    if (count == 3)
        return &planes[1 + which].values[block];
    double *chroma = count == 1 ? planes->values + rows * cols : planes[1].values;
    return &chroma[MENTIONS("i420") ? which * rows * cols / 4 + block : 2 * block + (which != MENTIONS("nv21"))];
}

static void blank_planes(const trial *t, long rows, long cols, size_t count, picture *planes)
{
    planes[0] = blank_picture(count == 1 ? rows / 2 * 3 : rows, cols, 1, CLKILN_U8);
    for (size_t i = 1; i < count; i++)
        planes[i] = blank_picture(rows / 2, cols / 2, MENTIONS("i420") ? 1 : 2, CLKILN_U8);
}

void choose_planes(trial *t)
{
    if (!FAMILY("camera") || random_below(2))
        return;
    t->output_count = 1;
    t->input_count = t->op->most_inputs;
    if (t->input_count == 1)
        return;
    blank_planes(t, t->inputs->rows / 3 * 2, t->inputs->cols, t->input_count, t->inputs);
    const bool has_bare_pairs = t->input_count == 2 && random_below(2);
    for (picture *p = t->inputs; p < t->inputs + t->input_count; p++)
        *p = has_bare_pairs ? random_picture(p->rows, p->cols * p->channels, CLKILN_U8C1, true)
                            : random_picture(p->rows, p->cols, clkiln_type_make(CLKILN_U8, p->channels), true);
}

typedef struct standard {
    double red, green, blue, black, luma_span, chroma_span;
    double slack; /* OpenCV's coefficients have three decimals */
} standard;

static standard standard_of(const trial *t)
{
    const bool is_709 = param(t, "standard", 0) == CLKILN_BT709, is_full = param(t, "range", 0) == CLKILN_FULL_RANGE;
    return (standard){is_709 ? 0.2126 : 0.299, is_709 ? 0.7152 : 0.587, is_709 ? 0.0722 : 0.114,       is_full ? 0 : 16,
                      is_full ? 255 : 219,     is_full ? 255 : 224,     is_709 || is_full ? 1e-3 : 0.3};
}

static void expect_decoded(const trial *t, picture *out)
{
    const picture *a = t->inputs;
    const long rows = t->input_count == 1 && !MENTIONS("yuyv") ? a->rows / 3 * 2 : a->rows;
    *out = blank_picture(rows, a->cols, MENTIONS("gray") ? 1 : 3, CLKILN_U8);
    EACH_PIXEL(out) {
        AT(out, row, col, 0) = AT(a, row, col, 0);
        if (MENTIONS("gray"))
            continue;
        const standard s = standard_of(t);
        const double y = fmax(AT(a, row, col, 0) - s.black, 0) / s.luma_span;
        const double b = y + 2 * (1 - s.blue) * (*chroma_of(t, a, t->input_count, row, col, 0) - 128) / s.chroma_span;
        const double r = y + 2 * (1 - s.red) * (*chroma_of(t, a, t->input_count, row, col, 1) - 128) / s.chroma_span;
        const double rgb[] = {r, (y - s.red * r - s.blue * b) / s.green, b};
        for (long c = 0; c < 3; c++)
            expect_value(out, row, col, c, 255 * rgb[MENTIONS("bgr") ? 2 - c : c], s.slack);
    }
}

static void expect_encoded(const trial *t, picture *out)
{
    const picture *a = t->inputs;
    const standard s = standard_of(t);
    blank_planes(t, a->rows, a->cols, t->output_count, out);
    EACH_PIXEL(a) {
        const double r = AT(a, row, col, MENTIONS("bgr") ? 2 : 0) / 255;
        const double b = AT(a, row, col, MENTIONS("bgr") ? 0 : 2) / 255;
        const double y = s.red * r + s.green * AT(a, row, col, 1) / 255 + s.blue * b;
        const double chroma[] = {(b - y) / (1 - s.blue) / 2, (r - y) / (1 - s.red) / 2};
        expect_value(out, row, col, 0, s.black + s.luma_span * y, s.slack);
        for (long i = 0; i < 2 && row % 2 == 0 && col % 2 == 0; i++) {
            picture *plane = &out[t->output_count == 3 ? 1 + i : (long)t->output_count - 1];
            expect_value(plane, 0, 0, chroma_of(t, out, t->output_count, row, col, i) - plane->values,
                         128 + s.chroma_span * chroma[i], s.slack);
        }
    }
}

/* A colour that a pixel does not see is the mean of its neighbours that do. */
static void expect_demosaiced(const trial *t, picture *out)
{
    const char *pattern = t->op->params[0]->choices[(int)param(t, "pattern", 0)];
    const char *order = strrchr(t->op->name, '-') + 1;
    const picture *a = t->inputs;
    *out = blank_picture(a->rows, a->cols, 3, a->depth);
    EACH_VALUE(out) {
        const long y = row + (row == 0) - (row == a->rows - 1), x = col + (col == 0) - (col == a->cols - 1);
        const long reach = pattern[y % 2 * 2 + x % 2] != order[c];
        double sum = 0, count = 0;
        for (long j = y - reach; j <= y + reach; j++)
            for (long i = x - reach; i <= x + reach; i++)
                if (pattern[j % 2 * 2 + i % 2] == order[c])
                    sum += AT(a, j, i, 0), count++;
        AT(out, row, col, c) = floor(sum / count + 0.5);
    }
}

static void expect_plane(const trial *t, const double *region, long plane, picture *out)
{
    const picture *a = t->inputs;
    const long width = (long)region[2], height = (long)region[3];
    const long channel = param(t, "swap-rb", 0) && plane % 2 == 0 ? 2 - plane : plane;
    long cols = out->cols, rows = out->rows;
    if (param(t, "fit", 0) == CLKILN_FIT_LETTERBOX && width * rows > height * cols)
        rows = (long)fmax(1, floor((double)(height * cols) / (double)width));
    else if (param(t, "fit", 0) == CLKILN_FIT_LETTERBOX)
        cols = (long)fmax(1, floor((double)(width * rows) / (double)height));
    picture crop = blank_picture(height, width, 1, a->depth);
    EACH_PIXEL(&crop)
        AT(&crop, row, col, 0) = AT(a, (long)region[1] + row, (long)region[0] + col, channel);
    EACH_PIXEL(out) {
        const long u = col - (out->cols - cols) / 2, v = row - (out->rows - rows) / 2;
        const double x = ((double)u + 0.5) * (double)width / (double)cols - 0.5;
        const double y = ((double)v + 0.5) * (double)height / (double)rows - 0.5;
        double value = param(t, "fill", channel), size = 0;
        if (u >= 0 && u < cols && v >= 0 && v < rows) {
            value = interpolate(&crop, (border){CLKILN_BORDER_REPLICATE}, CLKILN_LINEAR, x, y, 0, &size);
            for (int side = -1; side <= 1; side += 2)
                interpolate(&crop, (border){CLKILN_BORDER_REPLICATE}, CLKILN_LINEAR, x + side * 1e-3, y + side * 1e-3,
                            0, &size);
        }
        const double mean = param(t, "mean", plane), scale = param(t, "scale", plane), wanted = (value - mean) * scale;
        const double doubt = FLT_EPSILON * (size * (double)(a->rows + a->cols + 8) + 4 * (fabs(mean) + fabs(value)));
        expect_value(out, row, col, 0, wanted,
                     doubt * fabs(scale) + (out->depth == CLKILN_F16 ? 0x1p-10 * fabs(wanted) + 0x1p-24 : 0));
    }
}

static void expect_tensor(const trial *t, picture *out)
{
    const picture *a = t->inputs;
    const clkiln_value given = param_list(t, "regions");
    const double whole[] = {0, 0, (double)a->cols, (double)a->rows}, *regions = given.count ? given.numbers : whole;
    const long planes = (given.count ? (long)given.count / 4 : 1) * a->channels, rows = (long)param(t, "size", 1);
    *out = blank_picture(planes * rows, (long)param(t, "size", 0), 1,
                         param(t, "type", 0) == CLKILN_F16 ? CLKILN_F16 : CLKILN_F32);
    for (long i = 0; i < planes; i++) {
        picture plane = {rows, out->cols, 1, out->depth, &AT(out, i * rows, 0, 0), &SLACK(out, i * rows, 0, 0)};
        expect_plane(t, regions + i / a->channels * 4, i % a->channels, &plane);
    }
}

bool expect_camera(const trial *t, picture *out)
{
    if (FAMILY("tensor"))
        expect_tensor(t, out);
    else if (FAMILY("camera"))
        (MENTIONS("bayer") ? expect_demosaiced : is_encoder(t) ? expect_encoded : expect_decoded)(t, out);
    return FAMILY("tensor") || FAMILY("camera");
}
