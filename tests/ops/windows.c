/* The inputs and parameters of trials on primitives that look beyond one pixel. */
#include "ops/trial.h"

static size_t pair(double *numbers, double x, double y)
{
    numbers[0] = x, numbers[1] = y;
    return 2;
}

static size_t random_numbers(double *numbers, size_t count, double reach)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = (float)random_between(-reach, reach);
    return count;
}

static size_t choose_size(const trial *t, unsigned variant, double *numbers)
{
    static const double odd[][2] = {{3, 3}, {5, 5}, {1, 7}, {9, 3}, {13, 11}, {7, 1}, {41, 35}};
    const double *size = odd[variant % COUNT(odd)];
    if (FAMILY("tensor"))
        return pair(numbers, 1 + random_below(70), 1 + random_below(20));
    if (IS("pyr-up") && t->inputs[0].rows)
        return pair(numbers, (double)(2 * t->inputs[0].cols - random_below(2)),
                    (double)(2 * t->inputs[0].rows - random_below(2)));
    if (FAMILY("geometry"))
        return t->inputs[0].rows
                   ? pair(numbers, 1 + random_below(2 * t->inputs[0].cols), 1 + random_below(t->inputs[0].rows + 4))
                   : pair(numbers, 0, 0);
    if (IS("canny") || IS("bilateral"))
        return pair(numbers, IS("canny") ? 3 + variant % 3 * 2 : variant % 8, 0) - 1;
    if (IS("median") || IS("adaptive-threshold") || IS("sobel") || IS("laplace"))
        return pair(numbers, fmin(size[0], 9), 0) - 1;
    return pair(numbers, size[0] + ((IS("box") || FAMILY("morphology")) && variant % 4 == 1), size[1]);
}

#define NAMED(text) (strcmp(p->name, text) == 0)

/* It is compiled, and so follows from the variant. It has the centre, so that some pixel always counts. */
static size_t choose_kernel(const trial *t, unsigned variant, double *numbers)
{
    const size_t width = (size_t)param(t, "size", 0), height = (size_t)param(t, "size", 1);
    for (size_t i = 0; i < width * height; i++)
        numbers[i] = (variant = variant * 1664525 + 1013904223) >> 30;
    numbers[height / 2 * width + width / 2] = 1;
    return width * height;
}

/* Numbers that are in proportion to the picture's values. */
static size_t choose_level(const trial *t, const clkiln_op_param *p, unsigned variant, double *numbers)
{
    const clkiln_depth depth = t->inputs[0].depth;
    const double gains[] = {1, 12, 160}, gain = gains[variant % 3];
    *numbers = NAMED("sigma-color")   ? random_between(0.05, 0.6) * (highest_of(depth) - lowest_of(depth))
               : NAMED("sigma-space") ? 0.8 + variant % 4 * 0.5
               : NAMED("low")         ? random_between(1, 400) * gain
               : NAMED("high")        ? random_between(200, 900) * gain
               : NAMED("clip-limit")  ? random_between(-1, 6)
               : NAMED("max-value")   ? random_between(-20, 300)
               : NAMED("c")           ? random_below(40) / 2. - 10.5
                                      : NAN;
    return !isnan(*numbers);
}

static size_t single(double *numbers, double number)
{
    *numbers = number;
    return 1;
}

static size_t choose_for_tensor(const trial *t, const clkiln_op_param *p, unsigned variant, double *numbers)
{
    const picture *a = &t->inputs[0];
    const size_t count = variant % 2 ? 4 : 4 * (2 + random_below(4));
    for (size_t i = 0; NAMED("regions") && i < count; i++) {
        const long side = i % 2 ? a->rows : a->cols;
        numbers[i] = i % 4 < 2 ? random_below(side) : 1 + random_below(side - (long)numbers[i - 2]);
    }
    return NAMED("regions")                  ? count
           : NAMED("mean") || NAMED("scale") ? random_numbers(numbers, a->channels, NAMED("mean") ? 100 : 0.02)
           : NAMED("type")    ? single(numbers, a->depth != CLKILN_U8 && variant % 4 < 2 ? CLKILN_F16 : CLKILN_F32)
           : NAMED("swap-rb") ? single(numbers, a->channels > 2 && random_below(2))
           : NAMED("fit")     ? single(numbers, random_below(2))
                              : 0;
}

static size_t choose_for_lens(const trial *t, const clkiln_op_param *p, unsigned variant, double *numbers)
{
    const double rows = (double)t->inputs[0].rows, cols = (double)t->inputs[0].cols, focus = rows + cols + 4;
    if (NAMED("dist-coeffs"))
        return random_numbers(numbers, (size_t[]){4, 5, 8, 12, 14}[variant % 5], 0.08);
    const double camera[] = {focus * random_between(0.9, 1.1),
                             random_between(-0.1, 0.1),
                             cols * random_between(0.4, 0.6),
                             0,
                             focus * random_between(0.9, 1.1),
                             rows * random_between(0.4, 0.6),
                             0,
                             0,
                             1};
    memcpy(numbers, camera, sizeof camera);
    return COUNT(camera);
}

/* The largest picture has what OpenCV has too. */
static size_t choose_for_camera(const trial *t, const clkiln_op_param *p, double *numbers)
{
    return single(numbers, NAMED("pattern") ? random_below(4) : t->inputs[0].rows > 50 ? 0 : random_below(2));
}

static size_t choose_matrix(const trial *t, const clkiln_op_param *p, double *numbers)
{
    random_numbers(numbers, 6, 0.5);
    numbers[0] += 1.2, numbers[4] -= 1.2, numbers[2] *= 20, numbers[5] += (double)t->inputs[0].rows;
    random_numbers(numbers + 6, 2, 1e-4);
    numbers[8] = 1;
    return (size_t)p->most;
}

static size_t choose_usual_numbers(const trial *t, const clkiln_op_param *p, unsigned variant, double *numbers)
{
    size_t width = 1 + variant % 7;
    if (choose_level(t, p, variant, numbers))
        return 1;
    if (NAMED("tiles"))
        return pair(numbers, 1 + random_below(4), 1 + random_below(3));
    if (NAMED("kernel"))
        return choose_kernel(t, variant, numbers);
    if (NAMED("size"))
        return choose_size(t, variant, numbers);
    if (NAMED("sigma"))
        return variant % 2 ? pair(numbers, random_between(0.5, 4), random_between(0.5, 4)) : pair(numbers, 0, 0);
    if (NAMED("taps"))
        return random_numbers(numbers, width * (variant % 3 ? 1 + variant / 7 % 6 : width), 0.5);
    if (NAMED("across") || NAMED("down"))
        return random_numbers(numbers, NAMED("down") ? 1 + variant / 7 % 12 : width, 0.7);
    if (NAMED("matrix"))
        return choose_matrix(t, p, numbers);
    if (NAMED("scale") && FAMILY("geometry"))
        return pair(numbers, random_between(0.6, 2), random_between(0.6, 1.4));
    if (NAMED("x") || NAMED("y") || NAMED("angle"))
        return random_numbers(numbers, 1, NAMED("angle") ? 400 : 0.6);
    const clkiln_depth sums[] = {CLKILN_U32, CLKILN_S32, CLKILN_F32, CLKILN_F64};
    *numbers = NAMED("width")          ? (double)width
               : NAMED("iterations")   ? 1 + variant % 2
               : NAMED("max-label")    ? 1 + variant % 40
               : NAMED("connectivity") ? 4U << variant % 2
               : NAMED("type") && FAMILY("integral")
                   ? sums[is_integer(t->inputs[0].depth) ? variant % 4 : 2 + variant % 2]
                   : 0;
    return *numbers != 0;
}

size_t choose_window_numbers(const trial *t, const clkiln_op_param *p, unsigned variant, double *numbers)
{
    if (FAMILY("camera"))
        return choose_for_camera(t, p, numbers);
    if (FAMILY("tensor") && !NAMED("size"))
        return choose_for_tensor(t, p, variant, numbers);
    if (IS("undistort") && (NAMED("dist-coeffs") || strstr(p->name, "camera")))
        return choose_for_lens(t, p, variant, numbers);
    if (IS("pad") && p->kind == CLKILN_PARAM_WHOLE)
        return single(numbers, t->inputs[0].rows ? random_below(14) : 0);
    if (IS("pyr-down"))
        return single(numbers, CLKILN_BORDER_REPLICATE + variant % 4);
    return choose_usual_numbers(t, p, variant, numbers);
}

void shape_window_inputs(trial *t, clkiln_type type, bool is_tame)
{
    picture *a = &t->inputs[0];
    double density = random_between(0.35, 0.95);
    EACH_PIXEL(a) {
        if (IS("label") && random_between(0, 1) > density)
            AT(a, row, col, 0) = 0;
        if (IS("renumber") && random_below(50))
            AT(a, row, col, 0) = random_below(2) || !col ? random_below(a->rows * a->cols + 1) : AT(a, row, col - 1, 0);
        if (IS("label-stats") && random_below(500))
            AT(a, row, col, 0) = random_below(9) == 0 || !row || !col ? (double)random_below(3 + a->cols * 2) - 1
                                 : random_below(2)                    ? AT(a, row, col - 1, 0)
                                                                      : AT(a, row - 1, col, 0);
    }
    for (size_t i = 1; IS("remap") && i < 3; i++) {
        t->inputs[i] = blank_picture(a->rows ? a->rows / 2 + 1 : 0, a->cols + 3, 1, CLKILN_F32);
        EACH_PIXEL(&t->inputs[i])
            AT(&t->inputs[i], row, col, 0) =
                (float)(random_below(9) ? random_between(-12, (double)(i == 1 ? a->cols : a->rows) + 12)
                                        : 0.5 * random_below(9));
    }
    if ((FAMILY("filters") || FAMILY("morphology") || FAMILY("edges") || FAMILY("geometry") || FAMILY("tensor") ||
         MENTIONS("bayer")) &&
        a->rows && random_below(3) == 0) {
        long x = random_below(12), y = random_below(5);
        picture *parent = KEEP((picture *)malloc(sizeof *parent));
        *parent = random_picture(y + a->rows + random_below(9), x + a->cols + random_below(30), type, is_tame);
        a->parent = parent, a->x = x, a->y = y;
        EACH_VALUE(a)
            AT(a, row, col, c) = AT(parent, y + row, x + col, c);
    }
}

border border_of(const trial *t, clkiln_border usual)
{
    border b = {param(t, "border", 0) ? (clkiln_border)param(t, "border", 0) : usual};
    for (long c = 0; c < 4; c++)
        b.fill[c] = stored_as(t->inputs[0].depth, param(t, "fill", c));
    return b;
}
