/* References for the primitives that mix or move channels. The colour spaces are by their definitions in reals. */
#include "ops/trial.h"

static void to_hsv(const double *rgb, double *hsv, clkiln_depth depth, double *slack)
{
    double r = rgb[0], g = rgb[1], b = rgb[2], high = fmax(fmax(r, g), b), range = high - fmin(fmin(r, g), b);
    double guard = is_integer(depth) ? 1e-30 : 0x1p-23;
    double hue = 60 *
                     (high == r   ? g - b
                      : high == g ? b - r
                                  : r - g) /
                     (range + guard) +
                 (high == r   ? 0
                  : high == g ? 120
                              : 240);
    hsv[0] = is_integer(depth) ? hue / 2 + (hue < -1 ? 180 : 0) : hue + (hue < 0 ? 360 : 0);
    hsv[1] = range / (fabs(high) + guard) * highest_of(depth);
    hsv[2] = high;
    /* Just short of a full turn, an 8-bit hue may round either way. */
    slack[0] = !is_integer(depth) ? 1500 * epsilon_of(depth) : fabs(hue + 1) < 0.3 ? INFINITY : 0.16;
    slack[1] = is_integer(depth) ? 0.04 : 8 * epsilon_of(depth) * hsv[1];
    slack[2] = 0;
}

static void from_hsv(const double *hsv, double *rgb, clkiln_depth depth, double *slack)
{
    double sixths = hsv[0] / (is_integer(depth) ? 30 : 60), s = hsv[1] / highest_of(depth), v = hsv[2];
    double part = sixths - floor(sixths), low = v * (1 - s), falling = v * (1 - s * part),
           rising = v * (1 - s * (1 - part));
    const double by_sector[6][3] = {{v, rising, low},  {falling, v, low}, {low, v, rising},
                                    {low, falling, v}, {rising, low, v},  {v, low, falling}};
    memcpy(rgb, by_sector[((int)floor(sixths) % 6 + 6) % 6], 3 * sizeof *rgb);
    slack[0] = slack[1] = slack[2] = 16 * epsilon_of(depth) * (fabs(v) + fabs(v * s) * (1 + fabs(sixths))) + 1e-30;
}

static void convert_colour(const trial *t, const double *in, double *out, double *slack)
{
    clkiln_depth depth = t->inputs[0].depth;
    double middle = is_integer(depth) ? (highest_of(depth) + 1) / 2 : 0.5,
           size = fabs(in[0]) + fabs(in[1]) + fabs(in[2]) + 1;
    double y = 0.299 * in[0] + 0.587 * in[1] + 0.114 * in[2], cr = in[1] - middle, cb = in[2] - middle;
    bool is_fixed_point = depth == CLKILN_U8 || depth == CLKILN_U16;
    slack[0] = slack[1] = slack[2] = is_fixed_point ? 0x1p-14 * highest_of(depth) : 4 * epsilon_of(depth) * size;
    if (MENTIONS("to-hsv")) {
        to_hsv(in, out, depth, slack);
    } else if (MENTIONS("hsv-to")) {
        from_hsv(in, out, depth, slack);
    } else if (MENTIONS("ycrcb-to")) {
        out[0] = in[0] + 1.403 * cr, out[1] = in[0] - 0.714 * cr - 0.344 * cb, out[2] = in[0] + 1.773 * cb;
    } else {
        out[0] = y, out[1] = (in[0] - y) * 0.713 + middle, out[2] = (in[2] - y) * 0.564 + middle;
        /* In fixed point the chroma comes of the rounded luma. */
        slack[1] = slack[2] = slack[0] * 2 + (is_fixed_point ? 0.36 : 0);
    }
}

static void expect_colour(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    bool from_bgr = MENTIONS("bgr-to"), to_bgr = MENTIONS("to-bgr");
    *out = blank_picture(a->rows, a->cols, MENTIONS("to-gray") ? 1 : 3, a->depth);
    EACH_PIXEL(a) {
        double in[3], result[3] = {0}, slack[3] = {0};
        for (long c = 0; c < 3; c++)
            in[c] = AT(a, row, col, from_bgr ? 2 - c : c);
        convert_colour(t, in, result, slack);
        for (long c = 0; c < (MENTIONS("to-gray") ? 1 : 3); c++)
            expect_value(out, row, col, to_bgr ? 2 - c : c, result[c], slack[c]);
    }
}

static void pick_channels(const picture *a, const double *order, size_t count, picture *out)
{
    *out = blank_picture(a->rows, a->cols, (long)count, a->depth);
    EACH_PIXEL(out)
        for (long c = 0; c < (long)count; c++)
            AT(out, row, col, c) = order[c] < 0 ? highest_of(a->depth) : AT(a, row, col, (long)order[c]);
}

static void expect_in_range(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    *out = blank_picture(a->rows, a->cols, 1, CLKILN_U8);
    EACH_PIXEL(a) {
        long inside = 0;
        for (long c = 0; c < a->channels; c++) {
            double low = param(t, "low", c), high = param(t, "high", c), value = AT(a, row, col, c);
            inside += is_integer(a->depth) ? value >= rint(low) && value <= rint(high) : value >= low && value <= high;
        }
        AT(out, row, col, 0) = inside == a->channels ? 255 : 0;
    }
}

bool expect_per_pixel(const trial *t, picture *out)
{
    const picture *a = &t->inputs[0];
    if (MENTIONS("gray-to")) {
        pick_channels(a, (double[]){0, 0, 0}, 3, out);
    } else if (strcmp(t->op->family, "colour") == 0) {
        expect_colour(t, out);
    } else if (IS("select-channel") || IS("reorder-channels")) {
        pick_channels(a, t->values[0].numbers, t->values[0].count, out);
    } else if (IS("swap-red-blue")) {
        pick_channels(a, (double[]){2, 1, 0, 3}, a->channels, out);
    } else if (IS("split")) {
        for (long c = 0; c < a->channels; c++)
            pick_channels(a, &(double){(double)c}, 1, &out[c]);
    } else if (IS("merge") || IS("select")) {
        *out = blank_picture(a->rows, a->cols, IS("merge") ? (long)t->input_count : a->channels, a->depth);
        EACH_VALUE(out)
            AT(out, row, col, c) = IS("merge") ? AT(&t->inputs[c], row, col, 0)
                                               : AT(&t->inputs[AT(&t->inputs[2], row, col, 0) == 0], row, col, c);
    } else if (IS("in-range")) {
        expect_in_range(t, out);
    } else {
        return false;
    }
    return true;
}
