/* Primitives that blur, and those that take a blur away. */
#include "base/scalar.h"
#include "ops/neighbourhood.h"

#include <clkiln/filters.h>
#include <stdlib.h>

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

/* Whole 256ths, each passing its rounding error inwards, as OpenCV's are for bytes. */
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
    return kiln_pair(op, 1, kiln_pair(op, 1, axis) != 0 ? axis : 0);
}

static size_t gaussian_side(const kiln_operation *op, size_t axis)
{
    double sigma = sigma_of(op, axis), size = kiln_pair(op, 0, axis);
    if (!(sigma >= 0 && isfinite(sigma)))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "sigma must be finite and not negative, and is %g", sigma);
    if (size == 0)
        size = sigma > 0 ? floor(rint(sigma * (op->depth == CLKILN_U8 ? 6 : 8) + 1) / 2) * 2 + 1 : 3;
    if (size > MAX_GAUSSIAN_SIDE)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "the window would be %.0f pixels a side, and the limit is %d",
                        size, MAX_GAUSSIAN_SIDE);
    return kiln_side(op, size, MAX_GAUSSIAN_SIDE, true);
}

/* Fills the taps of one axis, and returns the side of the window that they need. */
static size_t make_gaussian_taps(const kiln_operation *op, size_t axis, size_t size, double *taps)
{
    size_t x, y;
    const clkiln_mat *readable = clkiln_mat_surroundings(*op->inputs[0], &x, &y);
    weigh_gaussian(size, sigma_of(op, axis), taps);
    if (op->depth == CLKILN_U8)
        to_fixed_point(size / 2, taps);
    size_t radius = fold_taps(taps, size / 2, axis ? clkiln_mat_rows(readable) : clkiln_mat_cols(readable),
                              kiln_border_of(op, CLKILN_BORDER_REFLECT_101).border);
    if (radius > CLKILN_MAX_WINDOW / 2)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT,
                        "the window would be %zu pixels a side, and on so large a picture the limit is %d", size,
                        CLKILN_MAX_WINDOW);
    return 2 * radius + 1;
}

/* The usual taps of a small window are constants, so that bytes need no multiplying and no more than 16 bits. */
static void blur_binomially(const kiln_operation *op, const size_t *sizes)
{
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("h", op->call->is_gpu ? CLKILN_S32 : CLKILN_U16));
    builder.desc.code = "SYMMETRIC_SUM(int, EACH_BELOW, BINOMIAL(WINDOW_HEIGHT), h); out = BINOMIAL_MEAN(sum)";
    kiln_builder_stencil(op, &builder, "SYMMETRIC_SUM(int, EACH_RIGHT, BINOMIAL(WINDOW_WIDTH), a); h = sum",
                         &(kiln_skeleton_params){.window = kiln_window_of(sizes[0], sizes[1])},
                         CLKILN_BORDER_REFLECT_101, clkiln_type_make(op->depth, op->channels));
}

static void gaussian_blur(kiln_operation *op)
{
    bool is_fixed_point = op->depth == CLKILN_U8;
    clkiln_depth work = is_fixed_point ? CLKILN_S32 : kiln_work_depth(op->depth);
    const size_t sizes[] = {gaussian_side(op, 0), gaussian_side(op, 1)};
    if (is_fixed_point && sigma_of(op, 1) == 0 && sizes[0] <= 5 && sizes[1] <= 5) {
        blur_binomially(op, sizes);
        return;
    }
    double *taps = malloc((sizes[0] + sizes[1]) * sizeof *taps);
    if (!taps)
        kiln_raise_memory(&op->call->error);
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    size_t sides[] = {1, 1};
    for (size_t axis = 0; taps && !op->call->error && axis < 2; axis++) {
        double *own = taps + axis * sizes[0];
        sides[axis] = make_gaussian_taps(op, axis, sizes[axis], own);
        kiln_builder_add(&builder,
                         (clkiln_operand)CLKILN_TAPS(axis ? "down" : "across", work, own, sides[axis] / 2 + 1));
    }
    kiln_builder_add(&builder,
                     (clkiln_operand)CLKILN_PARTIAL("h", is_fixed_point && !op->call->is_gpu ? CLKILN_U16 : work));
    builder.desc.code = is_fixed_point ? "SYMMETRIC_SUM(int, EACH_BELOW, down, h); out = (uchar)((sum + 32768) >> 16)"
                                       : "SYMMETRIC_SUM(WORK_T, EACH_BELOW, down, h); out = sum";
    kiln_builder_stencil(op, &builder,
                         is_fixed_point ? "SYMMETRIC_SUM(int, EACH_RIGHT, across, a); h = (ushort)sum"
                                        : "SYMMETRIC_SUM(WORK_T, EACH_RIGHT, across, a); h = sum",
                         &(kiln_skeleton_params){.window = kiln_window_of(sides[0], sides[1])},
                         CLKILN_BORDER_REFLECT_101, clkiln_type_make(op->depth, op->channels));
    free(taps);
}

static kiln_window window_param(const kiln_operation *op, bool must_be_odd)
{
    return kiln_window_of(kiln_side(op, kiln_pair(op, 0, 0), CLKILN_MAX_WINDOW, must_be_odd),
                          kiln_side(op, kiln_pair(op, 0, 1), CLKILN_MAX_WINDOW, must_be_odd));
}

/* The row's code ends a sum over the window. With .more it has the pixel itself too, as CENTRE(b). */
static void over_box(const kiln_operation *op, const kiln_window *w, clkiln_type out_type)
{
    double area = (double)((w->left + 1 + w->right) * (w->above + 1 + w->below));
    bool is_small = op->depth <= CLKILN_S16 && area * (kiln_highest(op->depth) + 1) < INT32_MAX / 2;
    clkiln_depth sum = is_small ? CLKILN_S32 : op->depth < CLKILN_F16 ? CLKILN_F64 : op->depth;
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    kiln_builder_define(&builder, "sum_depth", sum);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("h", sum));
    /* Under a small window it is cheaper to hand the pixel on than to load it again. */
    bool hands_on = op->primitive->more && area <= 9;
    kiln_builder_define(&builder, "hands_on", hands_on);
    if (op->primitive->more)
        kiln_builder_add(&builder, hands_on ? (clkiln_operand)CLKILN_PARTIAL("b", sum)
                                            : (clkiln_operand)CLKILN_IN_LIST("b", op->inputs[0]));
    kiln_builder_stencil(
        op, &builder, hands_on ? "WINDOW_SUM(EACH_DX, a); h = sum; b = a(0)" : "WINDOW_SUM(EACH_DX, a); h = sum",
        &(kiln_skeleton_params){.window = *w, .cost = hands_on ? 4 : 0}, CLKILN_BORDER_REFLECT_101, out_type);
}

static void box(kiln_operation *op)
{
    const kiln_window window = window_param(op, false);
    if (kiln_should_slide(op->call, &window))
        kiln_slide(op, kiln_border_of(op, CLKILN_BORDER_REFLECT_101), &window, CLKILN_SUM);
    else
        over_box(op, &window, clkiln_type_make(op->depth, op->channels));
}

static void take_box_away(kiln_operation *op)
{
    const kiln_window window = window_param(op, true);
    over_box(op, &window, kiln_out_type(op, 1, op->depth));
}

enum {
    MAX_HISTOGRAM_SIDE = 255, /* a count has 16 bits */
    MIN_HISTOGRAM_BAND = 64
};

static const kiln_tunables median_gpu = {{CLKILN_AXIS("KILN_GROUP", "64", "32"), CLKILN_AXIS("KILN_LANES", "1")},
                                         .local = {"KILN_GROUP"}};
static const kiln_tunables median_cpu = {{CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_LANES", "64")},
                                         .per_item = {"KILN_LANES"}};
static const kiln_template median_template = {"ops/median.cl", "median", &median_gpu, &median_cpu};

static void median_by_histogram(const kiln_operation *op, size_t side)
{
    kiln_call *call = op->call;
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    const kiln_window window = kiln_window_of(side, side);
    kiln_source source = kiln_border_of(op, CLKILN_BORDER_REPLICATE);
    kiln_source_open(call, &source, *op->inputs[0], &window);
    clkiln_mat *out = kiln_make_output(call, "out", op->outputs[0], &shape);
    kiln_source_protect(call, &source, out);
    size_t band = MIN_HISTOGRAM_BAND + 2 * side;
    clkiln_arg args[KILN_MAX_ARGS];
    kiln_dispatch dispatch = {.kernel = &median_template,
                              .over = out,
                              .work = {shape.cols * op->channels, kiln_divide_up(shape.rows, band)},
                              .args = args};
    kiln_dispatch_arg(&dispatch, clkiln_arg_scaled(out, CLKILN_READ_WRITE, (uint32_t)op->channels, 1));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(side));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(band));
    kiln_dispatch_source(&dispatch, &source);
    if (dispatch.work[0] && dispatch.work[1])
        kiln_add_dispatch(call, &dispatch);
}

/* Of three rows that are each in order, the median is among the greatest low, the middle middle and the least high. */
static const char sort_three[] =
    "const KEY x = TO_KEY(a(-1)), y = TO_KEY(a(0)), z = TO_KEY(a(1));"
    "low = KEEP_KEY(least(x, y, z)); mid = KEEP_KEY(middle(x, y, z)); high = KEEP_KEY(most(x, y, z))";
static const char median_of_nine[] =
    "FROM_KEY(middle(OF_COLUMN(most, low), OF_COLUMN(middle, mid), OF_COLUMN(least, high)))";
static const char sort_five[] =
    "const five line = sorted(TO_KEY(a(-2)), TO_KEY(a(-1)), TO_KEY(a(0)), TO_KEY(a(1)), TO_KEY(a(2)));"
    "low = KEEP_KEY(line.of[0]); lower = KEEP_KEY(line.of[1]); mid = KEEP_KEY(line.of[2]);"
    "higher = KEEP_KEY(line.of[3]); high = KEEP_KEY(line.of[4])";
static const char median_of_25[] =
    "FROM_KEY(median_of_columns(SORTED_COLUMN(low), SORTED_COLUMN(lower), SORTED_COLUMN(mid),"
    "SORTED_COLUMN(higher), SORTED_COLUMN(high)))";

static void median(kiln_operation *op)
{
    size_t side = kiln_side(op, kiln_number(op, 0), CLKILN_MAX_WINDOW, true);
    bool has_room = kiln_call_property(op->call, CLKILN_PROPERTY_LOCAL_MEMORY) >= 32768;
    if (side > 5 && side <= MAX_HISTOGRAM_SIDE && op->depth <= CLKILN_S8 && has_room) {
        median_by_histogram(op, side);
        return;
    }
    static const char *const partials[] = {"low", "mid", "high", "lower", "higher"};
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    builder.desc.code = side == 1   ? "a(0, 0)"
                        : side == 3 ? median_of_nine
                        : side == 5 ? median_of_25
                                    : "MEDIAN_BY_BITS(median, a); out = median";
    /* These stay in registers, where a narrow type would only cost. */
    bool stays_wide = op->call->is_gpu && side == 3 && op->depth <= CLKILN_S16;
    const char *across = side == 3 ? sort_three : side == 5 ? sort_five : NULL;
    for (size_t i = 0; across && i < side; i++)
        kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL(partials[i], stays_wide ? CLKILN_S32 : op->depth));
    kiln_builder_stencil(
        op, &builder, across,
        &(kiln_skeleton_params){.window = kiln_window_of(side, side), .cost = side == 3 ? 12 : 4 * side * side},
        CLKILN_BORDER_REPLICATE, clkiln_type_make(op->depth, op->channels));
}

#define ROW(name, summary, ...) \
    {name, "filters", summary, KILN_UNARY, KILN_ANY_TYPE, .params = {__VA_ARGS__}}, .runs_entries_apart = true
#define BOX_SUM "WINDOW_SUM(EACH_DY, h); "
#define TAKES_BOX_AWAY(name, summary)                                                               \
    ROW(name, summary, KILN_SIZE_PARAM, KILN_TYPE_PARAM("A's"), KILN_BORDER_PARAMS("reflect-101")), \
        .add_nodes = take_box_away, .header = KILN_INCLUDE("filters"), .more = "b"

static const kiln_primitive rows[] = {
    {ROW("gaussian-blur", "A blurred by a Gaussian",
         KILN_PAIR("size", "the window's side, or its width and height; 0 follows sigma, or else is 3", "5", 0),
         KILN_PAIR("sigma", "for both ways or for each; 0 follows the size, but a second 0 repeats the first", "1.5",
                   0),
         KILN_BORDER_PARAMS("reflect-101")),
     .add_nodes = gaussian_blur, .header = KILN_INCLUDE("filters")},
    {ROW("box", "the mean of each window", KILN_SIZE_PARAM, KILN_BORDER_PARAMS("reflect-101")), .add_nodes = box,
     .header = KILN_INCLUDE("filters"), .code = BOX_SUM "out = sum * (1 / (WORK_T)WINDOW_AREA)"},
    {TAKES_BOX_AWAY("sharpen", "twice a pixel, less the mean of the rest of its window"),
     .code = BOX_SUM
     "out = CENTRE(b) + (CENTRE(b) * (SUM_T)WINDOW_AREA - sum) * (1 / (WORK_T)KILN_MAX(WINDOW_AREA - 1, 1))"},
    {TAKES_BOX_AWAY("high-pass", "the sum of a pixel's differences from the rest of its window"),
     .code = BOX_SUM "out = CENTRE(b) * (SUM_T)WINDOW_AREA - sum"},
    {ROW("median", "the median of each window",
         KILN_PARAM(KILN_NOT_PASSED, "size", "the window's side, which is odd", CLKILN_PARAM_WHOLE, "5",
                    KILN_OPTIONAL(3), .least = 1, .most = CLKILN_MAX_WINDOW),
         KILN_BORDER_PARAMS("replicate")),
     .add_nodes = median, .header = KILN_INCLUDE("median")},
};

const kiln_family kiln_smoothing = {rows, KILN_COUNT(rows)};

clkiln_status clkiln_gaussian_blur(clkiln_queue *queue, clkiln_mat *a, int width, int height, double sigma,
                                   clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH({CLKILN_VALUES(width, height)}, KILN_ONE(sigma), KILN_ONE(border)));
}

clkiln_status clkiln_box(clkiln_queue *queue, clkiln_mat *a, int width, int height, clkiln_border border,
                         clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH({CLKILN_VALUES(width, height)}, KILN_ONE(border)));
}

KILN_SIZED_FUNCTION(sharpen)
KILN_SIZED_FUNCTION(high_pass)

clkiln_status clkiln_median(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_border border, clkiln_mat **out,
                            clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(size), KILN_ONE(border)));
}
