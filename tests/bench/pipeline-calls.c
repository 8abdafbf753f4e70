/* The pipelines, as a user would write them, and the pictures that they are given. tests/peers has the same in NPP,
 * OpenCV and Halide. Borders are replicated, since NPP has no other. */
#include "bench/pipelines.h"

#include <math.h>
#include <stdlib.h>

#define EDGE CLKILN_BORDER_REPLICATE

/* Surveillance: what differs from the background, and how many pixels do. */
static void motion(clkiln_mat *const *in, clkiln_mat **t, clkiln_mat **out)
{
    clkiln_bgr_to_gray(queue, in[0], &t[0], &err);
    clkiln_gaussian_blur(queue, t[0], 5, 5, 0, EDGE, &t[1], &err);
    clkiln_absdiff(queue, t[1], in[1], &t[1], &err);
    clkiln_threshold(queue, t[1], 25, 255, CLKILN_GREATER, &t[1], &err);
    clkiln_dilate(queue, t[1], 3, 3, 1, EDGE, &out[0], &err);
    clkiln_count_non_zero(queue, out[0], NULL, &out[1], &err);
}

/* A neural network's input: three planes of normalised floats. The size is not exactly half, which has shortcuts. */
static void network(clkiln_mat *const *in, clkiln_mat **t, clkiln_mat **out)
{
    clkiln_resize(queue, in[0], clkiln_mat_cols(in[0]) / 2, clkiln_mat_rows(in[0]) / 2 + 2, CLKILN_LINEAR, &t[0], &err);
    clkiln_swap_red_blue(queue, t[0], &t[0], &err);
    clkiln_convert(queue, t[0], CLKILN_F32, 1, 0, &t[1], &err);
    clkiln_subtract_constant(queue, t[1], CLKILN_VALUES(124, 116, 104), &t[1], &err);
    clkiln_multiply_constant(queue, t[1], CLKILN_VALUES(0.017, 0.018, 0.0175), &t[1], &err);
    clkiln_split(queue, t[1], out, &err);
}

/* Tracking: a clean mask of the saturated colours. */
static void colour(clkiln_mat *const *in, clkiln_mat **t, clkiln_mat **out)
{
    clkiln_gaussian_blur(queue, in[0], 5, 5, 0, EDGE, &t[0], &err);
    clkiln_rgb_to_hsv(queue, t[0], &t[0], &err);
    clkiln_select_channel(queue, t[0], 1, &t[1], &err);
    clkiln_threshold(queue, t[1], 60, 255, CLKILN_GREATER, &t[1], &err);
    clkiln_open(queue, t[1], 3, 3, 1, EDGE, &out[0], &err);
}

/* Medical imaging: a 12-bit detector's frame less its dark frame, sharpened and shown as bytes, with their histogram.
 */
static void radiograph(clkiln_mat *const *in, clkiln_mat **t, clkiln_mat **out)
{
    clkiln_subtract(queue, in[0], in[1], &t[0], &err);
    clkiln_gaussian_blur(queue, t[0], 5, 5, 0, EDGE, &t[1], &err);
    clkiln_add_weighted(queue, t[0], t[1], 2, -1, 0, &t[1], &err);
    clkiln_convert(queue, t[1], CLKILN_U8, 1. / 16, 0, &out[0], &err);
    clkiln_histogram(queue, out[0], NULL, 256, 0, 256, &out[1], &err);
}

/* Astronomy: the peaks that stand above the local sky in a calibrated frame of floats, and their number. */
static void stars(clkiln_mat *const *in, clkiln_mat **t, clkiln_mat **out)
{
    clkiln_map(
        queue,
        CLKILN_MAP(.code = "(raw - dark) / flat", CLKILN_OPERANDS(CLKILN_IN("raw", in[0]), CLKILN_IN("dark", in[1]),
                                                                  CLKILN_IN("flat", in[2]), CLKILN_OUT("y", &t[0], 0))),
        &err);
    clkiln_gaussian_blur(queue, t[0], 3, 3, 0, EDGE, &t[1], &err);
    clkiln_box(queue, t[0], 9, 9, EDGE, &t[2], &err);
    clkiln_subtract(queue, t[1], t[2], &t[1], &err);
    clkiln_dilate(queue, t[1], 3, 3, 1, EDGE, &t[2], &err);
    clkiln_map(queue,
               CLKILN_MAP(.code = "height >= max(peak, level) ? 255 : 0",
                          CLKILN_OPERANDS(CLKILN_IN("height", t[1]), CLKILN_IN("peak", t[2]),
                                          CLKILN_SCALAR("level", 30), CLKILN_OUT("y", &out[0], CLKILN_U8))),
               &err);
    clkiln_count_non_zero(queue, out[0], NULL, &out[1], &err);
}

/* A video effect: eight levels of each colour, and black lines along the edges. */
static void cartoon(clkiln_mat *const *in, clkiln_mat **t, clkiln_mat **out)
{
    clkiln_bgr_to_gray(queue, in[0], &t[0], &err);
    clkiln_sobel(queue, t[0], CLKILN_GRADIENT_X, 3, CLKILN_S16, EDGE, &t[1], &err);
    clkiln_sobel(queue, t[0], CLKILN_GRADIENT_Y, 3, CLKILN_S16, EDGE, &t[2], &err);
    clkiln_map(queue,
               CLKILN_MAP(.code = "abs(dx) + abs(dy) > 100 ? 0 : a & 0xe0",
                          CLKILN_OPERANDS(CLKILN_IN("a", in[0]), CLKILN_IN("dx", t[1]), CLKILN_IN("dy", t[2]),
                                          CLKILN_OUT("y", &out[0], 0))),
               &err);
}

/* The last two took no part in tuning. */

/* Scanning documents: the marks that are darker than the paper around them, and how many pixels they cover. */
static void documents(clkiln_mat *const *in, clkiln_mat **t, clkiln_mat **out)
{
    clkiln_bgr_to_gray(queue, in[0], &t[0], &err);
    clkiln_close(queue, t[0], 7, 7, 1, EDGE, &t[1], &err);
    clkiln_subtract(queue, t[1], t[0], &t[1], &err);
    clkiln_threshold(queue, t[1], 3, 255, CLKILN_GREATER, &out[0], &err);
    clkiln_count_non_zero(queue, out[0], NULL, &out[1], &err);
}

/* Manufacturing: where a part is brighter or darker than a good one is anywhere within a pixel of there. */
static void inspection(clkiln_mat *const *in, clkiln_mat **t, clkiln_mat **out)
{
    clkiln_dilate(queue, in[1], 3, 3, 1, EDGE, &t[0], &err);
    clkiln_erode(queue, in[1], 3, 3, 1, EDGE, &t[1], &err);
    clkiln_subtract(queue, in[0], t[0], &t[0], &err);
    clkiln_subtract(queue, t[1], in[0], &t[1], &err);
    clkiln_add(queue, t[0], t[1], &t[0], &err);
    clkiln_box(queue, t[0], 3, 3, EDGE, &t[1], &err);
    clkiln_threshold(queue, t[1], 20, 255, CLKILN_GREATER, &out[0], &err);
    clkiln_count_non_zero(queue, out[0], NULL, &out[1], &err);
}

/* The pictures are smooth shapes with a little noise. On pure noise, a peer whose Gaussian has slightly other weights
 * would give an unrelated mask, and its results could not be checked. */

static unsigned hash(unsigned x, unsigned y, unsigned salt)
{
    const unsigned bits = (x * 0x9e3779b1U ^ y * 0x85ebca6bU) + salt * 0xc2b2ae35U;
    return (bits ^ bits >> 15) * 0x2c1b3c6dU >> 8;
}

/* The square of the distance to a point that lies near the middle of each square cell. */
static int from_spot(unsigned x, unsigned y, unsigned cell)
{
    const unsigned where = hash(x / cell, y / cell, 0), spread = cell / 4;
    const int dx = (int)(x % cell - cell * 3 / 8 - where % spread);
    const int dy = (int)(y % cell - cell * 3 / 8 - where / spread % spread);
    return dx * dx + dy * dy;
}

static double background_at(unsigned x, unsigned y, unsigned channel)
{
    return 90 + abs((int)((x + 2 * y) / 4 % 128) - 64);
}

static double frame_at(unsigned x, unsigned y, unsigned channel)
{
    const double level =
        from_spot(x, y, 128) < 1800 ? hash(x / 128, y / 128, channel + 1) % 240 : background_at(x, y, 0);
    return level + hash(x, y, channel + 4) % 12;
}

static double dark_at(unsigned x, unsigned y, unsigned channel)
{
    return 100 + hash(x, y, 8) % 32;
}

static double detector_at(unsigned x, unsigned y, unsigned channel)
{
    return dark_at(x, y, 0) + 15 * frame_at(x, y, 0) + hash(x, y, 9) % 15;
}

static double flat_at(unsigned x, unsigned y, unsigned channel)
{
    return 0.8 + background_at(x, y, 0) / 512;
}

static double sky_at(unsigned x, unsigned y, unsigned channel)
{
    const double star = (100 + hash(x / 32, y / 32, 10) % 2000) * fmax(0, 1 - from_spot(x, y, 32) / 6.);
    return dark_at(x, y, 0) + flat_at(x, y, 0) * (200 + star + hash(x, y, 11) % 1024 / 64.);
}

static const scene frame = {CLKILN_U8C3, frame_at}, background = {CLKILN_U8C1, background_at};
static const scene part = {CLKILN_U8C1, frame_at};
static const scene detector = {CLKILN_U16C1, detector_at}, detector_dark = {CLKILN_U16C1, dark_at};
static const scene sky = {CLKILN_F32C1, sky_at}, sky_dark = {CLKILN_F32C1, dark_at}, flat = {CLKILN_F32C1, flat_at};

const pipeline pipelines[] = {
    {"motion", motion, {&frame, &background}},
    {"network", network, {&frame}, 1e-6},
    {"colour", colour, {&frame}},
    {"radiograph", radiograph, {&detector, &detector_dark}},
    {"stars", stars, {&sky, &sky_dark, &flat}, 1e-3},
    {"cartoon", cartoon, {&frame}},
    {"documents", documents, {&frame}},
    {"inspection", inspection, {&part, &background}},
};
const size_t pipeline_count = COUNT(pipelines);
