/* Primitives that move pixels. */
#include "ops/neighbourhood.h"

#include <clkiln/geometry.h>

enum {
    MAX_PLACE = 1 << 30
};

static void turn_over(const kiln_operation *op, clkiln_flip_direction direction)
{
    static const char *const codes[] = {"a(col, last_row - row)", "a(last_col - col, row)",
                                        "a(last_col - col, last_row - row)"};
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    builder.desc.code = codes[direction];
    kiln_builder_add_scalar(&builder, "last_col", CLKILN_S32, (double)shape.cols - 1);
    kiln_builder_add_scalar(&builder, "last_row", CLKILN_S32, (double)shape.rows - 1);
    kiln_builder_resample(op, &builder, &(kiln_source){0}, CLKILN_NEAREST, shape.rows, shape.cols);
}

static void mirror(kiln_operation *op)
{
    turn_over(op, CLKILN_FLIP_HORIZONTAL);
}

static void flip(kiln_operation *op)
{
    turn_over(op, (clkiln_flip_direction)kiln_number(op, 0));
}

static void transpose(kiln_operation *op)
{
    kiln_call *call = op->call;
    clkiln_mat *input = *op->inputs[0];
    const clkiln_mat_desc *shape =
        CLKILN_MAT(.rows = clkiln_mat_cols(input), .cols = clkiln_mat_rows(input), .type = clkiln_mat_type(input));
    clkiln_mat *out = kiln_make_output(call, "out", op->outputs[0], shape);
    kiln_transpose(call, clkiln_mat_overlap(input, out) ? kiln_temporary_copy(call, input) : input, out);
}

/* The parameter's, or else the input's times a factor. */
static size_t side_of(const kiln_operation *op, size_t param, size_t axis, double factor)
{
    double own = (double)(axis ? clkiln_mat_rows : clkiln_mat_cols)(*op->inputs[0]), given = kiln_pair(op, param, axis);
    return given == 0 && own == 0 ? 0 : kiln_side(op, given != 0 ? given : rint(own * factor), CLKILN_MAX_SIDE, false);
}

/* A bound on the terms of the places that an inverse transform gives. */
static double reach_of(const double *inverse, size_t rows, size_t cols)
{
    double reach = 0;
    for (const double *m = inverse; m < inverse + 6; m += 3)
        reach = fmax(reach, fabs(m[0]) * (double)cols + fabs(m[1]) * (double)rows + fabs(m[2]));
    return reach;
}

static void locate_in_fixed_point(kiln_builder *builder, const double *inverse)
{
    static const char *const names[][2] = {{"xx_high", "xx_low"}, {"xy_high", "xy_low"}, {"x0_high", "x0_low"},
                                           {"yx_high", "yx_low"}, {"yy_high", "yy_low"}, {"y0_high", "y0_low"}};
    builder->desc.header = KILN_INCLUDE("geometry");
    builder->desc.code = "a(nearest(FIXED(xx) * col, FIXED(xy) * row + FIXED(x0)),"
                         "nearest(FIXED(yx) * col, FIXED(yy) * row + FIXED(y0)))";
    for (size_t i = 0; i < KILN_COUNT(names); i++)
        kiln_builder_add_fixed_point(builder, names[i], inverse[i]);
}

static void locate_in_reals(const kiln_operation *op, kiln_builder *builder, const double *inverse, double reach)
{
    static const char *const names[] = {"xx", "xy", "x0", "yx", "yy", "y0"};
    if (reach > KILN_MAX_FLOAT_PLACE)
        kiln_require_depth(op->call, "a transform that reaches more than 65536 pixels from the corner", CLKILN_F64);
    clkiln_depth depth = reach > KILN_MAX_FLOAT_PLACE ? CLKILN_F64 : kiln_work_depth(op->depth);
    builder->desc.code = "a(xx * col + (xy * row + x0), yx * col + (yy * row + y0))";
    for (size_t i = 0; i < KILN_COUNT(names); i++)
        kiln_builder_add_scalar(builder, names[i], depth, inverse[i]);
}

/* m takes the input's places to the output's. The parameters from `first` on are the size and the interpolation. */
static void warp(const kiln_operation *op, const double *m, size_t first)
{
    double determinant = m[0] * m[4] - m[1] * m[3];
    double inverse[] = {m[4], -m[1], m[1] * m[5] - m[2] * m[4], -m[3], m[0], m[2] * m[3] - m[0] * m[5]};
    for (size_t i = 0; i < KILN_COUNT(inverse); i++) {
        inverse[i] /= determinant;
        if (!isfinite(inverse[i]))
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the transform has no inverse");
    }
    const kiln_source border = kiln_border_of(op, CLKILN_BORDER_CONSTANT);
    clkiln_interpolation interpolation = (clkiln_interpolation)kiln_number(op, first + 1);
    size_t rows = side_of(op, first, 1, 1), cols = side_of(op, first, 0, 1);
    double reach = reach_of(inverse, rows, cols);
    /* The kernel stops places at the limit, which matters only where the border repeats the picture. */
    if (reach > MAX_PLACE && border.border > CLKILN_BORDER_REPLICATE)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT,
                        "the transform reaches %g pixels from the corner, and with this border the limit is %d", reach,
                        MAX_PLACE);
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    if (interpolation == CLKILN_NEAREST && reach <= MAX_PLACE)
        locate_in_fixed_point(&builder, inverse);
    else
        locate_in_reals(op, &builder, inverse, reach);
    kiln_builder_resample(op, &builder, &border, interpolation, rows, cols);
}

static void warp_affine(kiln_operation *op)
{
    warp(op, op->values[0].numbers, 1);
}

/* The input's centre goes to the output's. */
static void rotate(kiln_operation *op)
{
    double angle = fmod(kiln_number(op, 0), 360), c = cos(angle * M_PI / 180), s = sin(angle * M_PI / 180);
    if (fmod(angle, 90) == 0)
        c = rint(c), s = rint(s);
    double x = ((double)clkiln_mat_cols(*op->inputs[0]) - 1) / 2, y = ((double)clkiln_mat_rows(*op->inputs[0]) - 1) / 2;
    double to_x = ((double)side_of(op, 1, 0, 1) - 1) / 2, to_y = ((double)side_of(op, 1, 1, 1) - 1) / 2;
    warp(op, (const double[]){c, s, to_x - c * x - s * y, -s, c, to_y + s * x - c * y}, 1);
}

static void shear(kiln_operation *op)
{
    warp(op, (const double[]){1, kiln_number(op, 0), 0, kiln_number(op, 1), 1, 0}, 2);
}

static void remap(kiln_operation *op)
{
    const kiln_source border = kiln_border_of(op, CLKILN_BORDER_CONSTANT);
    clkiln_mat_desc shape = kiln_shape_of(*op->inputs[1]);
    shape.type = CLKILN_F32C1;
    kiln_expect_shape(op->call, "the map of x", *op->inputs[1], &shape);
    kiln_expect_shape(op->call, "the map of y", *op->inputs[2], &shape);
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    kiln_builder_define(&builder, "kiln_ties_to_even", 1); /* as OpenCV's remap has them, unlike its warps */
    kiln_builder_resample(op, &builder, &border, (clkiln_interpolation)kiln_number(op, 0), shape.rows, shape.cols);
}

static void shape_maps(const clkiln_mat_desc *picture, clkiln_mat_desc *inputs, size_t *count)
{
    (void)picture, (void)count;
    inputs[1].type = inputs[2].type = CLKILN_F32C1;
}

/* As in OpenCV, the step follows the scale even where the size that it gives is rounded, unless neither side changes.
 */
static void resize(kiln_operation *op)
{
    const size_t from[] = {clkiln_mat_cols(*op->inputs[0]), clkiln_mat_rows(*op->inputs[0])};
    const size_t to[] = {side_of(op, 0, 0, kiln_pair(op, 1, 0)), side_of(op, 0, 1, kiln_pair(op, 1, 1))};
    bool needs_steps = from[0] && from[1] && (from[0] != to[0] || from[1] != to[1]);
    double steps[] = {1, 1};
    /* Divided in OpenCV's order, for the nearest pixel can hang on the last bit. */
    for (size_t axis = 0; needs_steps && axis < 2; axis++)
        steps[axis] =
            1 / (kiln_pair(op, 0, axis) != 0 ? (double)to[axis] / (double)from[axis] : kiln_pair(op, 1, axis));
    if (!op->call->error)
        kiln_resize(op, to[1], to[0], steps, (clkiln_interpolation)kiln_number(op, 2));
}

static const char *const directions[] = {"vertical", "horizontal", "both", NULL};
static const char *const samplings[] = {"nearest", "linear", "cubic", "lanczos", NULL};
static const char *const resizings[] = {"nearest", "linear", "cubic", "lanczos", "area", NULL};

#define ROW(name, summary, function, ...)                                                                     \
    {name, "geometry", summary, KILN_UNARY, KILN_ANY_TYPE, .params = {__VA_ARGS__}}, .add_nodes = (function), \
                                                                                     .runs_entries_apart = true
#define INTERPOLATION(names)                                                                       \
    KILN_PARAM(KILN_NOT_PASSED, "interpolation", "between pixels", CLKILN_PARAM_CHOICE, "nearest", \
               KILN_OPTIONAL(CLKILN_LINEAR), .choices = (names))
#define WARPING                                                                                     \
    KILN_PAIR("size", "the output's width and height; 0 is A's", "0", 0), INTERPOLATION(samplings), \
        KILN_BORDER_PARAMS("constant")
#define SLOPE(name, summary) KILN_PARAM(KILN_NOT_PASSED, name, summary, CLKILN_PARAM_NUMBER, "0.25", KILN_OPTIONAL(0))

static const kiln_primitive rows[] = {
    {ROW("mirror", "A with left and right exchanged", mirror, NULL)},
    {ROW("flip", "A upside down, or mirrored, or both", flip,
         KILN_PARAM(KILN_NOT_PASSED, "direction", "in which pixels move", CLKILN_PARAM_CHOICE, "both", KILN_OPTIONAL(0),
                    .choices = directions))},
    {ROW("transpose", "A's rows as columns", transpose, NULL)},
    {ROW("rotate", "A turned about its centre", rotate,
         KILN_PARAM(KILN_NOT_PASSED, "angle", "in degrees, anticlockwise", CLKILN_PARAM_NUMBER, "30"), WARPING)},
    {ROW("shear", "A sheared about its top left pixel", shear, SLOPE("x", "how far right each further row moves"),
         SLOPE("y", "how far down each further column moves"), WARPING)},
    {ROW("warp-affine", "A with each x, y moved to a x + b y + c, d x + e y + f", warp_affine,
         KILN_PARAM(KILN_NOT_PASSED, "matrix", "a to f", CLKILN_PARAM_LIST, "0.9,0.2,5,-0.1,1.1,-3", .least = 6,
                    .most = 6),
         WARPING)},
    {{"remap", "geometry", "A at the places that two F32C1 maps give", KILN_TAKES(3, "A X Y"), KILN_GIVES_ONE,
      KILN_ANY_TYPE, .params = {INTERPOLATION(samplings), KILN_BORDER_PARAMS("constant")}},
     .add_nodes = remap,
     .runs_entries_apart = true,
     .shape_inputs = shape_maps,
     .mixes_types = true,
     .code = "a(b, c)"},
    {ROW("resize", "A at another size", resize,
         KILN_PAIR("size", "the output's width and height; 0 follows the scale", "0", 0),
         KILN_PAIR("scale", "for both ways or for each; the size is rounded, and the scale is not", "0.75", 1),
         INTERPOLATION(resizings))},
};

const kiln_family kiln_geometry = {rows, KILN_COUNT(rows)};

KILN_UNARY_FUNCTION(mirror)
KILN_UNARY_FUNCTION(transpose)

clkiln_status clkiln_flip(clkiln_queue *queue, clkiln_mat *a, clkiln_flip_direction direction, clkiln_mat **out,
                          clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(direction)));
}

/* An output that is there gives the size. */
#define AS_WARP                                                                                              \
    {CLKILN_VALUES((double)clkiln_mat_cols(out ? *out : NULL), (double)clkiln_mat_rows(out ? *out : NULL))}, \
        KILN_ONE(interpolation), KILN_ONE(border)

clkiln_status clkiln_rotate(clkiln_queue *queue, clkiln_mat *a, double degrees, clkiln_interpolation interpolation,
                            clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(degrees), AS_WARP));
}

clkiln_status clkiln_shear(clkiln_queue *queue, clkiln_mat *a, double x, double y, clkiln_interpolation interpolation,
                           clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(x), KILN_ONE(y), AS_WARP));
}

clkiln_status clkiln_warp_affine(clkiln_queue *queue, clkiln_mat *a, const double matrix[6],
                                 clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                 clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH({matrix, 6}, AS_WARP));
}

clkiln_status clkiln_remap(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *x, clkiln_mat *y,
                           clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                           clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a, x, y), KILN_TO_OUT, KILN_WITH(KILN_ONE(interpolation), KILN_ONE(border)));
}

clkiln_status clkiln_resize(clkiln_queue *queue, clkiln_mat *a, size_t width, size_t height,
                            clkiln_interpolation interpolation, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT,
              KILN_WITH({CLKILN_VALUES((double)width, (double)height)}, KILN_ONE(1), KILN_ONE(interpolation)));
}
