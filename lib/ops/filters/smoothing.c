/* Primitives that blur, and those that take a blur away. */
#include "ops/filters/sliding.h"

#include <clkiln/filters.h>

enum {
    MAX_GAUSSIAN_SIDE = (1 << 20) - 1,
    MIN_FOLDED_RADIUS = 128 /* so that the usual windows have one program for all sizes of picture */
};

/* From the centre out. Without a sigma, small windows have OpenCV's fixed taps. */
static void weigh_gaussian(size_t size, double sigma, double *taps)
{
    static const double fixed[][5] = {{256}, {128, 64}, {96, 64, 16}, {72, 56, 28, 8}, {60, 51, 30, 13, 4}};
    size_t radius = size / 2;
    double spread = sigma > 0 ? sigma : 0.3 * ((double)radius - 1) + 0.8, sum = 0;
    for (size_t i = 0; i <= radius; i++) {
        taps[i] = sigma <= 0 && radius < KILN_COUNT(fixed) ? fixed[radius][i]
                  : i                                      ? exp(-0.5 * pow((double)i / spread, 2))
                                                           : 1;
        sum += taps[i] * (i ? 2 : 1);
    }
    for (size_t i = 0; i <= radius; i++)
        taps[i] /= sum;
}

/* Multiples of 1/256, each passing its rounding error inwards, as OpenCV's are for bytes. */
static void to_fixed_point(size_t radius, double *taps)
{
    double carried = 0;
    taps[0] = 256;
    for (size_t i = radius; i > 0; i--) {
        double exact = taps[i] * 256 + carried;
        taps[i] = rint(exact);
        carried = exact - taps[i];
        taps[0] -= 2 * taps[i];
    }
}

/* Beyond the picture's side, each offset reads the same pixels as a nearer one, which can take over its tap. Returns
 * the radius that is left. That is a power of two, because each radius compiles a separate program. */
static size_t fold_taps(double *taps, size_t radius, size_t side, clkiln_border border)
{
    size_t kept = MIN_FOLDED_RADIUS;
    while (kept < side)
        kept *= 2;
    size_t period = border <= CLKILN_BORDER_REPLICATE || side < 2 ? 1
                    : border == CLKILN_BORDER_WRAP                ? side
                    : border == CLKILN_BORDER_REFLECT             ? 2 * side
                                                                  : 2 * side - 2;
    for (size_t i = radius; i > kept; i--) {
        size_t nearer = i > period ? i - period : period - i;
        taps[nearer] += nearer ? taps[i] : 2 * taps[i];
    }
    return radius < kept ? radius : kept;
}

/* The sigma down the columns defaults to the one across, as in OpenCV. */
static double sigma_of(const kiln_operation *op, size_t axis)
{
    double own = kiln_pair(op, "sigma", axis);
    return own != 0 || !axis ? own : kiln_number(op, "sigma");
}

static size_t gaussian_side(const kiln_operation *op, size_t axis, double sigma)
{
    double size = kiln_pair(op, "size", axis);
    if (!(sigma >= 0 && isfinite(sigma)))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "sigma must be finite and not negative, and is %g", sigma);
    if (size == 0)
        size = sigma > 0 ? floor(rint(sigma * (op->depth == CLKILN_U8 ? 6 : 8) + 1) / 2) * 2 + 1 : 3;
    if (size > MAX_GAUSSIAN_SIDE)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "the window would be %.0f pixels a side, and the limit is %d",
                        size, MAX_GAUSSIAN_SIDE);
    return kiln_side(op, size, MAX_GAUSSIAN_SIDE, true);
}

/* Adds the taps of one axis, as `across` or `down`, and returns the side of the window that they need. Those of the
 * depth S32 are in fixed point. */
static size_t add_gaussian_taps(kiln_builder *builder, size_t axis, size_t size, double sigma, clkiln_depth depth)
{
    const kiln_operation *op = builder->op;
    size_t x, y;
    const clkiln_mat *readable = clkiln_mat_surroundings(*op->inputs[0], &x, &y);
    double *taps = kiln_call_allocate(op->call, size * sizeof *taps);
    if (!taps)
        return 1;
    weigh_gaussian(size, sigma, taps);
    if (depth == CLKILN_S32)
        to_fixed_point(size / 2, taps);
    size_t radius = fold_taps(taps, size / 2, axis ? clkiln_mat_rows(readable) : clkiln_mat_cols(readable),
                              kiln_border_of(op).border);
    if (radius > CLKILN_MAX_WINDOW / 2)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT,
                        "the window would be %zu pixels a side, and on so large a picture the limit is %d", size,
                        CLKILN_MAX_WINDOW);
    kiln_builder_add(builder, (clkiln_operand)CLKILN_TAPS(axis ? "down" : "across", depth, taps, radius + 1));
    return 2 * radius + 1;
}

/* The usual taps of a small window are constants, so that bytes need no multiplying and no more than 16 bits. */
static void blur_binomially(const kiln_operation *op, const size_t *sizes)
{
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("h", op->call->is_gpu ? CLKILN_S32 : CLKILN_U16));
    builder.desc.code = "SYMMETRIC_SUM(int, EACH_BELOW, BINOMIAL(WINDOW_HEIGHT), h); out = BINOMIAL_MEAN(sum)";
    kiln_builder_finish_stencil(&builder, kiln_window_of(sizes[0], sizes[1]),
                                "SYMMETRIC_BYTE_SUM(BINOMIAL(WINDOW_WIDTH)); h = sum");
}

static const char weigh_row[] = "SYMMETRIC_SUM(WORK_T, EACH_RIGHT, across, a); h = sum";

static void gaussian_blur(const kiln_operation *op)
{
    bool is_fixed_point = op->depth == CLKILN_U8;
    clkiln_depth work = is_fixed_point ? CLKILN_S32 : kiln_work_depth(op->depth);
    const double sigmas[] = {sigma_of(op, 0), sigma_of(op, 1)};
    const size_t sizes[] = {gaussian_side(op, 0, sigmas[0]), gaussian_side(op, 1, sigmas[1])};
    if (is_fixed_point && sigmas[1] == 0 && sizes[0] <= 5 && sizes[1] <= 5) {
        blur_binomially(op, sizes);
        return;
    }
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    const clkiln_operand *across = &builder.operands[builder.desc.operand_count];
    size_t sides[2];
    for (size_t axis = 0; axis < 2; axis++)
        sides[axis] = add_gaussian_taps(&builder, axis, sizes[axis], sigmas[axis], work);
    kiln_builder_add(&builder,
                     (clkiln_operand)CLKILN_PARTIAL("h", is_fixed_point && !op->call->is_gpu ? CLKILN_U16 : work));
    builder.desc.code = is_fixed_point ? "SYMMETRIC_SUM(int, EACH_BELOW, down, h); out = narrow((sum + 32768U) >> 16)"
                                       : "SYMMETRIC_SUM(WORK_T, EACH_BELOW, down, h); out = sum";
    bool fits_bytes = is_fixed_point && !op->call->error;
    for (size_t i = 0; fits_bytes && i < across->value_count; i++)
        fits_bytes = across->values[i] >= 0 && across->values[i] <= UINT8_MAX;
    kiln_builder_finish_stencil(&builder, kiln_window_of(sides[0], sides[1]),
                                fits_bytes       ? "SYMMETRIC_BYTE_SUM(across); h = (ushort)sum"
                                : is_fixed_point ? "SYMMETRIC_SUM(int, EACH_RIGHT, across, a); h = (ushort)sum"
                                                 : weigh_row);
}

/* The row's code finishes a sum over the window. If it needs the centre pixel too, it reads that as CENTRE(b). */
static void sum_window(const kiln_operation *op, kiln_window w, bool needs_centre)
{
    double area = (double)((w.left + 1 + w.right) * (w.above + 1 + w.below));
    bool is_small = op->depth <= CLKILN_S16 && area * (kiln_highest(op->depth) + 1) < INT32_MAX / 2;
    clkiln_depth sum = is_small ? CLKILN_S32 : op->depth < CLKILN_F16 ? CLKILN_F64 : op->depth;
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_define(&builder, "SUM_DEPTH", sum);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("h", sum));
    /* Under a small window it is cheaper to pass the centre as a partial than to load it again. */
    bool is_partial = needs_centre && area <= 9;
    kiln_builder_define(&builder, "KEEPS_CENTRE", is_partial);
    if (needs_centre)
        kiln_builder_add(&builder, is_partial ? (clkiln_operand)CLKILN_PARTIAL("b", sum)
                                              : (clkiln_operand)CLKILN_IN_LIST("b", op->inputs[0]));
    builder.desc.params.cost = is_partial ? 4 : 0;
    kiln_builder_finish_stencil(&builder, w, is_partial ? "ROW_SUM; h = sum; b = a(0)" : "ROW_SUM; h = sum");
}

static void box(const kiln_operation *op)
{
    const kiln_window window = kiln_window_param(op, false);
    if (kiln_should_slide(op->call, &window))
        kiln_slide(op, &window, CLKILN_SUM);
    else
        sum_window(op, window, false);
}

static void subtract_box(const kiln_operation *op)
{
    sum_window(op, kiln_window_param(op, true), true);
}

/* Unlike the blur of bytes, OpenCV's threshold has its Gaussian in floats. */
static void threshold_by_gaussian(const kiln_operation *op, const kiln_window *w)
{
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    const size_t width = add_gaussian_taps(&builder, 0, 2 * w->left + 1, 0, CLKILN_F32);
    const size_t height = add_gaussian_taps(&builder, 1, 2 * w->above + 1, 0, CLKILN_F32);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("h", CLKILN_F32));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_IN_LIST("b", op->inputs[0]));
    builder.desc.code = "SYMMETRIC_SUM(WORK_T, EACH_BELOW, down, h); out = ADAPT(b, sum)";
    kiln_builder_finish_stencil(&builder, kiln_window_of(width, height), weigh_row);
}

static void threshold_by_large_box(const kiln_operation *op, const kiln_window *w)
{
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    clkiln_mat *means = kiln_temporary_of(op->call, &shape);
    const kiln_operation step = kiln_step(op, op->inputs[0], &means);
    kiln_slide(&step, w, CLKILN_SUM);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_IN_LIST("mean", &means));
    builder.desc.code = "ADAPT(a, mean)";
    kiln_builder_finish(&builder);
}

static void adaptive_threshold(const kiln_operation *op)
{
    const kiln_window window = kiln_window_param(op, true);
    if (kiln_integer(op, "method") == CLKILN_ADAPTIVE_GAUSSIAN)
        threshold_by_gaussian(op, &window);
    else if (kiln_should_slide(op->call, &window))
        threshold_by_large_box(op, &window);
    else
        sum_window(op, window, true);
}

#define FILTER(name, ...)                                                                                              \
    KILN_OP(name, "filters", __VA_ARGS__, KILN_BORDER_PARAMS(REFLECT_101)), KILN_UNARY, KILN_ANY_TYPE, KILN_ONE_PLANE, \
        .header = KILN_INCLUDE("filters")
#define ODD_WINDOW KILN_SIZE_PARAM("the size of the window, which is odd", "5", KILN_DEFAULT(3), .in_c = "int size")
#define BOX_SUM "WINDOW_SUM(EACH_DY, h); "

static const kiln_primitive rows[] = {
    {FILTER("gaussian-blur", "A blurred by a Gaussian",
            KILN_SIZE_PARAM("the size of the window, which is odd; 0 derives it from sigma, or is 3 if that is 0 too",
                            "5", KILN_DEFAULT(0), .in_c = "int width, int height"),
            KILN_PAIR_PARAM("sigma", "the standard deviation; 0 derives it from the size", "1.5", KILN_DEFAULT(0),
                            .in_c = "double sigma")),
     .info.details =
         "A side may be up to 32767, or up to 2^20 - 1 if the picture has at most 8192 pixels along that axis. "
         "Past the picture's own size, a larger window costs no more. A sigma of 0 for y repeats the one for x.",
     .add_nodes = gaussian_blur},
    {FILTER("box", "the mean of each window", KILN_WINDOW_PARAM),
     .info.details =
         "It is rounded to the nearest, and an exact half may go either way. OpenCV's can differ by 1 on bytes.",
     .add_nodes = box, .code = BOX_SUM "out = sum * KILN_INVERSE(WORK_T, WINDOW_AREA)"},
    {FILTER("sharpen", "twice each pixel, minus the mean of the rest of its window", ODD_WINDOW,
            KILN_TYPE_PARAM("A's")),
     .infer = kiln_infer_depth, .add_nodes = subtract_box,
     .code = BOX_SUM
     "out = CENTRE(b) + (CENTRE(b) * (SUM_T)WINDOW_AREA - sum) * KILN_INVERSE(WORK_T, KILN_MAX(WINDOW_AREA - 1, 1))"},
    {FILTER("high-pass", "the sum of each pixel's differences from the rest of its window", ODD_WINDOW,
            KILN_TYPE_PARAM("A's")),
     .infer = kiln_infer_depth, .add_nodes = subtract_box,
     .code = BOX_SUM "out = CENTRE(b) * (SUM_T)WINDOW_AREA - sum"},
    {KILN_OP(
         "adaptive-threshold", "filters", "max-value where A is above the mean of its window minus c, and 0 elsewhere",
         KILN_NUMBER_PARAM("max-value", "the value for the pixels that pass", "255", KILN_DEFAULT(255),
                           .cast = KILN_AS_SOURCE),
         KILN_CHOICE_PARAM("method", "whether the mean is plain or weighted by a Gaussian", "gaussian",
                           KILN_CHOICES("mean", "gaussian"), KILN_DEFAULT(0), .in_c = "clkiln_adaptive_method method"),
         KILN_CHOICE_PARAM("threshold-type", "whether the pixels that pass are those above, or the others", "binary",
                           KILN_CHOICES("binary", "binary-inv"), KILN_DEFAULT(0), .cast = KILN_AS_MACRO,
                           .in_c = "bool inverts"),
         ODD_WINDOW,
         KILN_NUMBER_PARAM("c", "what is subtracted from the mean", "2", KILN_DEFAULT(0), .cast = KILN_AS_LEVEL),
         KILN_BORDER_PARAMS(REPLICATE)),
     KILN_UNARY, KILN_TYPES(KILN_BIT(CLKILN_U8), 1, 4), KILN_ONE_PLANE, .header = KILN_INCLUDE("filters"),
     .info.details = "As in OpenCV, the mean is rounded to an integer, and the inverted type rounds c down.",
     .add_nodes = adaptive_threshold,
     .code = BOX_SUM "out = ADAPT(CENTRE(b), sum * KILN_INVERSE(WORK_T, WINDOW_AREA))"},
};

const kiln_op_table kiln_smoothing_ops = {"filters.h", rows, KILN_COUNT(rows)};
