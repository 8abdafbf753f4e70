/* Primitives that move pixels. */
#include "ops/filters/sliding.h"

#include <clkiln/geometry.h>

enum {
    MAX_COORDINATE = 1 << 30
};

static void flip_towards(const kiln_operation *op, clkiln_flip_direction direction)
{
    static const char *const codes[] = {"a(col, last_row - row)", "a(last_col - col, row)",
                                        "a(last_col - col, last_row - row)"};
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    builder.desc.code = codes[direction];
    kiln_builder_add_scalar(&builder, "last_col", CLKILN_S32, (double)shape.cols - 1);
    kiln_builder_add_scalar(&builder, "last_row", CLKILN_S32, (double)shape.rows - 1);
    kiln_builder_finish_resample(&builder, (kiln_source){0}, CLKILN_NEAREST);
}

static void mirror(const kiln_operation *op)
{
    flip_towards(op, CLKILN_FLIP_HORIZONTAL);
}

static void flip(const kiln_operation *op)
{
    flip_towards(op, (clkiln_flip_direction)kiln_integer(op, "direction"));
}

static void infer_transpose(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    outputs->rows = clkiln_mat_cols(*op->inputs[0]);
    outputs->cols = clkiln_mat_rows(*op->inputs[0]);
}

static void transpose(const kiln_operation *op)
{
    clkiln_mat *input = *op->inputs[0], *out = *op->outputs[0];
    kiln_transpose(op->call, clkiln_mat_overlap(input, out) ? kiln_temporary_copy(op->call, input) : input, out);
}

/* A bound on the terms of the coordinates that an inverse transform gives. */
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

static void locate_in_floats(const kiln_operation *op, kiln_builder *builder, const double *inverse, double reach)
{
    static const char *const names[] = {"xx", "xy", "x0", "yx", "yy", "y0"};
    if (reach > KILN_MAX_FLOAT_COORDINATE)
        kiln_require_depth(op->call, "a transform that reaches more than 65536 pixels from the corner", CLKILN_F64);
    clkiln_depth depth = reach > KILN_MAX_FLOAT_COORDINATE ? CLKILN_F64 : kiln_work_depth(op->depth);
    builder->desc.code = "a(xx * col + (xy * row + x0), yx * col + (yy * row + y0))";
    for (size_t i = 0; i < KILN_COUNT(names); i++)
        kiln_builder_add_scalar(builder, names[i], depth, inverse[i]);
}

/* m takes the input's coordinates to the output's. */
static void warp(const kiln_operation *op, const double *m)
{
    double determinant = m[0] * m[4] - m[1] * m[3];
    double inverse[] = {m[4], -m[1], m[1] * m[5] - m[2] * m[4], -m[3], m[0], m[2] * m[3] - m[0] * m[5]};
    for (size_t i = 0; i < KILN_COUNT(inverse); i++) {
        inverse[i] /= determinant;
        if (!isfinite(inverse[i]))
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the transform has no inverse");
    }
    const kiln_source border = kiln_border_of(op);
    clkiln_interpolation interpolation = kiln_interpolation_param(op);
    double reach = reach_of(inverse, clkiln_mat_rows(*op->outputs[0]), clkiln_mat_cols(*op->outputs[0]));
    /* The kernel clamps coordinates to the limit, which matters only where the border repeats the picture. */
    if (reach > MAX_COORDINATE && border.border > CLKILN_BORDER_REPLICATE)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT,
                        "the transform reaches %g pixels from the corner, and with this border the limit is %d", reach,
                        MAX_COORDINATE);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    if (interpolation == CLKILN_NEAREST && reach <= MAX_COORDINATE)
        locate_in_fixed_point(&builder, inverse);
    else
        locate_in_floats(op, &builder, inverse, reach);
    kiln_builder_finish_resample(&builder, border, interpolation);
}

static void warp_affine(const kiln_operation *op)
{
    warp(op, kiln_list(op, "matrix").numbers);
}

/* The input's centre goes to the output's. */
static void rotate(const kiln_operation *op)
{
    double angle = fmod(kiln_number(op, "angle"), 360), c = cos(angle * M_PI / 180), s = sin(angle * M_PI / 180);
    if (fmod(angle, 90) == 0)
        c = rint(c), s = rint(s);
    double x = ((double)clkiln_mat_cols(*op->inputs[0]) - 1) / 2, y = ((double)clkiln_mat_rows(*op->inputs[0]) - 1) / 2;
    double to_x = ((double)clkiln_mat_cols(*op->outputs[0]) - 1) / 2,
           to_y = ((double)clkiln_mat_rows(*op->outputs[0]) - 1) / 2;
    warp(op, (const double[]){c, s, to_x - c * x - s * y, -s, c, to_y + s * x - c * y});
}

static void shear(const kiln_operation *op)
{
    warp(op, (const double[]){1, kiln_number(op, "x"), 0, kiln_number(op, "y"), 1, 0});
}

static void infer_remap(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    outputs->rows = clkiln_mat_rows(*op->inputs[1]);
    outputs->cols = clkiln_mat_cols(*op->inputs[1]);
    const clkiln_mat_desc *map = CLKILN_MAT(.rows = outputs->rows, .cols = outputs->cols, .type = CLKILN_F32C1);
    kiln_expect_shape(op->call, "the map of x", *op->inputs[1], map);
    kiln_expect_shape(op->call, "the map of y", *op->inputs[2], map);
}

static void remap(const kiln_operation *op)
{
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_define(&builder, "KILN_TIES_TO_EVEN", 1); /* as OpenCV's remap has them, unlike its warps */
    kiln_builder_finish_resample(&builder, kiln_border_of(op), kiln_interpolation_param(op));
}

static void example_maps(clkiln_mat_desc *inputs)
{
    inputs[1].type = inputs[2].type = CLKILN_F32C1;
}

static const kiln_primitive rows[] = {
    {KILN_GEOMETRY("mirror", "A with left and right exchanged"), KILN_UNARY, .add_nodes = mirror},
    {KILN_GEOMETRY("flip", "A upside down, or mirrored, or both",
                   KILN_CHOICE_PARAM("direction", "the direction in which pixels move", "both", KILN_DEFAULT(0),
                                     KILN_CHOICES("vertical", "horizontal", "both"),
                                     .in_c = "clkiln_flip_direction direction")),
     KILN_UNARY, .add_nodes = flip},
    {KILN_GEOMETRY("transpose", "A's rows as columns"), KILN_UNARY, .infer = infer_transpose, .add_nodes = transpose},
    {KILN_WARP("rotate", "A rotated about its centre, which goes to the output's centre",
               KILN_NUMBER_PARAM("angle", "the angle in degrees, anticlockwise", "30", .in_c = "double degrees")),
     .add_nodes = rotate},
    {KILN_WARP("shear", "A sheared about its top left pixel",
               KILN_NUMBER_PARAM("x", "a pixel moves right by this times its row", "0.25", KILN_DEFAULT(0)),
               KILN_NUMBER_PARAM("y", "a pixel moves down by this times its column", "0.25", KILN_DEFAULT(0))),
     .add_nodes = shear},
    {KILN_WARP("warp-affine", "A moved by an affine transform",
               KILN_LIST_PARAM("matrix", "two rows of three, which take the input's x, y, 1 to the output's x, y",
                               "0.9,0.2,5,-0.1,1.1,-3", KILN_RANGE(6, 6), .in_c = "const double matrix[6]")),
     .add_nodes = warp_affine},
    {KILN_GEOMETRY("remap", "A at the coordinates that the maps X and Y give", KILN_SAMPLING_PARAMS),
     KILN_INPUTS("A X Y", 3, 3), KILN_ONE_OUTPUT,
     .info.details =
         "The maps are F32C1, and the output has their shape. As in OpenCV, the nearest pixel to a coordinate "
         "halfway between two is the even one. A coordinate beyond 2^30 counts as 2^30.",
     .has_mixed_inputs = true, .infer = infer_remap, .add_nodes = remap, .example_inputs = example_maps,
     .code = "a(b, c)"},
};

const kiln_op_table kiln_warp_ops = {"geometry.h", rows, KILN_COUNT(rows)};
