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

static void resample(const kiln_operation *op, size_t rows, size_t cols, const double *steps,
                     clkiln_interpolation interpolation)
{
    static const char *const names[] = {"x", "y"}, *const halves[][2] = {{"x_high", "x_low"}, {"y_high", "y_low"}};
    bool is_nearest = interpolation == CLKILN_NEAREST, is_fixed_point = is_nearest && !op->call->has_doubles;
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    builder.desc.header = is_fixed_point ? KILN_INCLUDE("geometry") : NULL;
    builder.desc.code = is_fixed_point ? "a((int)(col * FIXED(x) >> 32), (int)(row * FIXED(y) >> 32))"
                        : is_nearest   ? "a((int)(col * x), (int)(row * y))"
                                       : "a((col + 0.5f) * x - 0.5f, (row + 0.5f) * y - 0.5f)";
    for (size_t axis = 0; axis < 2; axis++) {
        /* In fixed point it is rounded up, so that a place on a pixel's edge does not fall short of it. */
        if (is_fixed_point)
            kiln_builder_add_fixed_point(&builder, halves[axis], ceil(steps[axis] * 0x1p32) * 0x1p-32);
        else
            kiln_builder_add_scalar(&builder, names[axis], is_nearest ? CLKILN_F64 : kiln_work_depth(op->depth),
                                    steps[axis]);
    }
    kiln_builder_resample(op, &builder, &(kiln_source){.border = CLKILN_BORDER_REPLICATE}, interpolation, rows, cols);
}

/* So many of the source's pixels make so many of the output's. */
typedef struct ratio {
    double from, to;
} ratio;

/* By continued fractions, with terms that the kernel can hold. A step that came of two sizes gives their ratio. */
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

static void one_axis_at_a_time(const kiln_operation *op, size_t rows, size_t cols, const double *steps,
                               clkiln_interpolation interpolation)
{
    kiln_call *call = op->call;
    const clkiln_mat_desc from = kiln_shape_of(*op->inputs[0]);
    kiln_source source = {.border = CLKILN_BORDER_REPLICATE};
    kiln_source_open(call, &source, *op->inputs[0], NULL);
    kiln_require_depth(call, "this depth", kiln_work_depth(op->depth));
    clkiln_mat *out =
        kiln_make_output(call, "out", op->outputs[0], CLKILN_MAT(.rows = rows, .cols = cols, .type = from.type));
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

void kiln_resize(const kiln_operation *op, size_t rows, size_t cols, const double steps[2],
                 clkiln_interpolation interpolation)
{
    const clkiln_mat *input = *op->inputs[0];
    bool fits_floats = clkiln_mat_rows(input) <= KILN_MAX_FLOAT_PLACE && clkiln_mat_cols(input) <= KILN_MAX_FLOAT_PLACE;
    bool has_few_taps =
        interpolation == CLKILN_NEAREST || (interpolation == CLKILN_LINEAR && op->call->is_gpu && fits_floats);
    (has_few_taps ? resample : one_axis_at_a_time)(op, rows, cols, steps, interpolation);
}
