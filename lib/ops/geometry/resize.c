/* Resizing. */
#include "ops/neighbourhood.h"

#include <float.h>

static const kiln_tunables for_gpu = {{CLKILN_AXIS("KILN_GROUP_X", "128", "256", "64"),
                                       CLKILN_AXIS("KILN_GROUP_Y", "1"), CLKILN_AXIS("KILN_ROWS", "8", "16", "4")},
                                      .per_item = {NULL, "KILN_ROWS"},
                                      .local = {"KILN_GROUP_X"}};
static const kiln_tunables for_cpu = {{CLKILN_AXIS("KILN_GROUP_X", "1"), CLKILN_AXIS("KILN_GROUP_Y", "1"),
                                       CLKILN_AXIS("KILN_LANES", "512", "256", "1024"),
                                       CLKILN_AXIS("KILN_ROWS", "128", "32")},
                                      .per_item = {"KILN_LANES", "KILN_ROWS"}};
static const kiln_template kernel_template = {"ops/resize.cl", "resize", &for_gpu, &for_cpu};

static void resample(const kiln_operation *op, const double *steps, clkiln_interpolation interpolation)
{
    static const char *const names[] = {"x", "y"}, *const halves[][2] = {{"x_high", "x_low"}, {"y_high", "y_low"}};
    bool is_nearest = interpolation == CLKILN_NEAREST, is_fixed_point = is_nearest && !op->call->has_doubles;
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    builder.desc.header = is_fixed_point ? KILN_INCLUDE("geometry") : NULL;
    builder.desc.code = is_fixed_point ? "a((int)(col * FIXED(x) >> 32), (int)(row * FIXED(y) >> 32))"
                        : is_nearest   ? "a((int)(col * x), (int)(row * y))"
                                       : "a((col + 0.5f) * x - 0.5f, (row + 0.5f) * y - 0.5f)";
    for (size_t axis = 0; axis < 2; axis++) {
        /* In fixed point it is rounded up, so that a coordinate on a pixel's edge does not fall short of it. */
        if (is_fixed_point)
            kiln_builder_add_fixed_point(&builder, halves[axis], ceil(steps[axis] * 0x1p32) * 0x1p-32);
        else
            kiln_builder_add_scalar(&builder, names[axis], is_nearest ? CLKILN_F64 : kiln_work_depth(op->depth),
                                    steps[axis]);
    }
    kiln_builder_finish_resample(&builder, (kiln_source){.border = CLKILN_BORDER_REPLICATE}, interpolation);
}

/* So many of the source's pixels make so many of the output's. */
typedef struct ratio {
    double from, to;
} ratio;

/* By continued fractions, with terms that the kernel can hold. A step that came from two sizes gives their ratio. */
static ratio ratio_of(double step)
{
    double rest = fmin(step, CLKILN_MAX_SIDE);
    ratio before = {1, 0}, best = {floor(rest), 1};
    while (fabs(best.from - step * best.to) > 2 * DBL_EPSILON * best.from && rest != floor(rest)) {
        rest = 1 / (rest - floor(rest));
        const ratio next = {floor(rest) * best.from + before.from, floor(rest) * best.to + before.to};
        if (fmax(next.from, next.to) > CLKILN_MAX_SIDE)
            break;
        before = best, best = next;
    }
    return best;
}

/* The AXIS_PARAMETERS of kernels/ops/reach.clh. */
static void add_axis(kiln_dispatch *dispatch, size_t size, double step)
{
    const ratio r = ratio_of(step);
    kiln_dispatch_arg(dispatch, clkiln_arg_uint(size));
    kiln_dispatch_arg(dispatch, clkiln_arg_uint((uint64_t)r.from));
    kiln_dispatch_arg(dispatch, clkiln_arg_uint((uint64_t)r.to));
    kiln_dispatch_arg(dispatch, clkiln_arg_uint(((uint64_t)r.from << 31) / (uint64_t)r.to));
}

static void one_axis_at_a_time(const kiln_operation *op, const double *steps, clkiln_interpolation interpolation)
{
    kiln_call *call = op->call;
    const clkiln_mat_desc from = kiln_shape_of(*op->inputs[0]);
    kiln_source source = {.border = CLKILN_BORDER_REPLICATE};
    kiln_source_open(call, &source, *op->inputs[0], NULL);
    kiln_require_depth(call, "this depth", kiln_work_depth(op->depth));
    clkiln_mat *out = *op->outputs[0];
    size_t rows = clkiln_mat_rows(out), cols = clkiln_mat_cols(out);
    if (!kiln_check_plane(call, "out", out) || !rows || !cols || !kiln_source_has_pixels(call, &source))
        return;
    kiln_source_protect(call, &source, out);
    clkiln_arg args[KILN_MAX_ARGS];
    kiln_dispatch dispatch = {
        .kernel = &kernel_template, .over = out, .work = {cols * op->channels, rows}, .args = args};
    kiln_dispatch_define_blending(call, &dispatch, from.type, interpolation);
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(out, CLKILN_READ_WRITE));
    add_axis(&dispatch, from.cols, steps[0]);
    add_axis(&dispatch, from.rows, steps[1]);
    kiln_dispatch_arg(&dispatch, clkiln_arg_int(steps[0] < 1 || steps[1] < 1));
    kiln_dispatch_source(&dispatch, &source);
    kiln_add_dispatch(call, &dispatch);
}

static void infer_resize(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    outputs->cols = kiln_output_side(op, 0, kiln_pair(op, "scale", 0));
    outputs->rows = kiln_output_side(op, 1, kiln_pair(op, "scale", 1));
}

static void resize(const kiln_operation *op)
{
    const size_t from[] = {clkiln_mat_cols(*op->inputs[0]), clkiln_mat_rows(*op->inputs[0])};
    const size_t to[] = {clkiln_mat_cols(*op->outputs[0]), clkiln_mat_rows(*op->outputs[0])};
    /* A step is the source's pixels for each of the output's. As in OpenCV, it follows the scale even where the size is
     * rounded, unless neither side changes. The divisions are in OpenCV's order, since the last bit can pick a pixel.
     */
    bool needs_steps = from[0] && from[1] && (from[0] != to[0] || from[1] != to[1]);
    double steps[] = {1, 1};
    for (size_t axis = 0; needs_steps && axis < 2; axis++)
        steps[axis] = 1 / (kiln_pair(op, "size", axis) != 0 ? (double)to[axis] / (double)from[axis]
                                                            : kiln_pair(op, "scale", axis));
    clkiln_interpolation interpolation = kiln_interpolation_param(op);
    bool fits_floats = from[0] <= KILN_MAX_FLOAT_COORDINATE && from[1] <= KILN_MAX_FLOAT_COORDINATE;
    bool has_few_taps =
        interpolation == CLKILN_NEAREST || (interpolation == CLKILN_LINEAR && op->call->is_gpu && fits_floats);
    (has_few_taps ? resample : one_axis_at_a_time)(op, steps, interpolation);
}

static const kiln_primitive rows[] = {
    {KILN_OP("resize", "geometry", "A at another size",
             KILN_SIZE_PARAM("the size of the output; a side of 0 is A's, times any scale", "0", KILN_DEFAULT(0),
                             .in_c = "size_t width, size_t height"),
             KILN_PAIR_PARAM("scale", "a factor on A's size; the size is rounded, and the factor is not", "0.75",
                             KILN_DEFAULT(1), .in_c = ""),
             KILN_INTERPOLATION_PARAM("nearest", "linear", "cubic", "lanczos", "area")),
     KILN_UNARY, KILN_WITH_LONGS, KILN_ONE_PLANE,
     .info.details =
         "Area interpolation takes the mean of what each pixel covers. But as in OpenCV, where one side shrinks "
         "and the other grows, it blends only two pixels each way; for the true mean, resize one side at a time.",
     .infer = infer_resize, .add_nodes = resize},
};

const kiln_op_table kiln_resize_ops = {"geometry.h", rows, KILN_COUNT(rows)};
