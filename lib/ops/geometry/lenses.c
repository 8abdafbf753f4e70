/* Warps whose coordinates come from a model of a camera. */
#include "ops/neighbourhood.h"

#include <float.h>

typedef struct matrix {
    double m[9];
} matrix;

static matrix product(const double *a, const double *b)
{
    matrix p = {{0}};
    for (size_t i = 0; i < 9; i++)
        for (size_t k = 0; k < 3; k++)
            p.m[i] += a[i / 3 * 3 + k] * b[3 * k + i % 3];
    return p;
}

/* A matrix counts as singular if its determinant is no larger than the rounding errors in that. */
static matrix inverse_of(const kiln_operation *op, const char *name, const double *m)
{
    matrix inverse;
    double determinant = 0, size = 0;
    for (size_t i = 0; i < 9; i++) {
        const double *second = m + (i + 1) % 3 * 3, *third = m + (i + 2) % 3 * 3;
        const size_t left = (i / 3 + 1) % 3, right = (i / 3 + 2) % 3;
        inverse.m[i] = second[left] * third[right] - second[right] * third[left];
        if (i < 3) {
            determinant += m[3 * i] * inverse.m[i];
            size += fabs(m[3 * i]) * (fabs(second[left] * third[right]) + fabs(second[right] * third[left]));
        }
    }
    if (!(fabs(determinant) > 4 * DBL_EPSILON * size))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "%s is singular or not finite, so it has no inverse", name);
    for (size_t i = 0; i < 9; i++)
        inverse.m[i] /= determinant;
    return inverse;
}

/* Floats, unless they would be too coarse for the pixels or the coordinates. */
static clkiln_depth coordinate_depth(const kiln_operation *op)
{
    for (size_t i = 0; i < 2; i++) {
        const clkiln_mat *mat = i ? *op->outputs[0] : *op->inputs[0];
        if (clkiln_mat_rows(mat) > KILN_MAX_FLOAT_COORDINATE || clkiln_mat_cols(mat) > KILN_MAX_FLOAT_COORDINATE) {
            kiln_require_depth(op->call, "a side of more than 65536 pixels", CLKILN_F64);
            return CLKILN_F64;
        }
    }
    /* The last bit can pick the nearest pixel. */
    if (kiln_interpolation_param(op) == CLKILN_NEAREST)
        return op->call->has_doubles ? CLKILN_F64 : CLKILN_F32;
    return kiln_work_depth(op->depth);
}

static void start(kiln_builder *builder, const kiln_operation *op, const double *numbers, size_t count)
{
    const clkiln_depth depth = coordinate_depth(op);
    kiln_builder_start(builder, op);
    kiln_builder_define(builder, "IN_DOUBLES", depth == CLKILN_F64);
    kiln_builder_define(builder, "KILN_TIES_TO_EVEN", 1);
    kiln_builder_add_taps(builder, "k", depth, numbers, count);
}

static void warp_perspective(const kiln_operation *op)
{
    matrix inverse = inverse_of(op, "the matrix", kiln_list(op, "matrix").numbers);
    /* Any multiple is the same transform, and this one is within the range of floats. */
    int exponent;
    frexp(fabs(inverse.m[6]) + fabs(inverse.m[7]) + fabs(inverse.m[8]), &exponent);
    for (size_t i = 0; i < 9; i++)
        inverse.m[i] = ldexp(inverse.m[i], -exponent);
    kiln_builder builder;
    start(&builder, op, inverse.m, 9);
    kiln_builder_finish_resample(&builder, kiln_border_of(op), kiln_interpolation_param(op));
}

static const double *camera_matrix(const kiln_operation *op, const char *name, matrix *inverse)
{
    const double *m = kiln_list(op, name).numbers;
    if (m[6] != 0 || m[7] != 0 || m[8] != 1)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "%s is given row by row, so it must end in 0,0,1, not %g,%g,%g",
                        name, m[6], m[7], m[8]);
    *inverse = inverse_of(op, name, m);
    return m;
}

/* From the plane that is square to the lens onto a sensor that is tilted about x and then about y. */
static matrix tilt(double x, double y)
{
    const matrix turn = product((const double[]){cos(y), 0, -sin(y), 0, 1, 0, sin(y), 0, cos(y)},
                                (const double[]){1, 0, 0, 0, cos(x), sin(x), 0, -sin(x), cos(x)});
    return product((const double[]){turn.m[8], 0, -turn.m[2], 0, turn.m[8], -turn.m[5], 0, 0, 1}, turn.m);
}

static void undistort(const kiln_operation *op)
{
    const clkiln_value given = kiln_list(op, "dist-coeffs");
    double d[14] = {0}, k[6 + 12 + 9];
    bool is_simple = true;
    if (given.count != 4 && given.count != 5 && given.count != 8 && given.count != 12 && given.count != 14)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "takes 4, 5, 8, 12 or 14 numbers for dist-coeffs, not %zu",
                        given.count);
    for (size_t i = 0; i < given.count; i++) {
        d[i] = given.numbers[i];
        is_simple &= i < 5 || d[i] == 0;
        if (!isfinite(d[i]))
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "dist-coeffs must be finite, not %g", d[i]);
    }
    matrix inverse;
    const double *m = camera_matrix(op, "camera-matrix", &inverse);
    if (kiln_list(op, "new-camera-matrix").count)
        camera_matrix(op, "new-camera-matrix", &inverse);
    /* OpenCV leaves the skew out here. */
    const matrix to_pixels = product((const double[]){m[0], 0, m[2], 0, m[4], m[5], 0, 0, 1}, tilt(d[12], d[13]).m);
    memcpy(k, inverse.m, 6 * sizeof *k);
    memcpy(k + 6, d, 12 * sizeof *k);
    memcpy(k + 18, to_pixels.m, sizeof to_pixels.m);
    kiln_builder builder;
    start(&builder, op, k, KILN_COUNT(k));
    kiln_builder_define(&builder, "IS_SIMPLE", is_simple);
    kiln_builder_finish_resample(&builder, kiln_border_of(op), kiln_interpolation_param(op));
}

#define MATRIX_PARAM(...) KILN_LIST_PARAM(__VA_ARGS__, KILN_RANGE(9, 9))
#define LENS(name, ...) KILN_WARP(name, __VA_ARGS__), .header = KILN_INCLUDE("lenses")
#define EXAMPLE_CAMERA "1400,0,960,0,1400,540,0,0,1"

static const kiln_primitive rows[] = {
    {LENS("warp-perspective", "A moved by a perspective transform",
          MATRIX_PARAM("matrix", "three rows of three, which take the input's x, y, 1 to a multiple of the output's",
                       "0.95,0.05,5,-0.03,1.02,9,1e-5,2e-5,1", .in_c = "const double matrix[9]")),
     .add_nodes = warp_perspective, .code = "const point p = project(k, col, row); out = a(p.x, p.y)"},
    {LENS(
         "undistort", "A without the distortion of its lens",
         MATRIX_PARAM("camera-matrix", "fx, 0, cx, 0, fy, cy, 0, 0, 1, from a calibration", EXAMPLE_CAMERA,
                      .in_c = "const double camera_matrix[9]"),
         KILN_LIST_PARAM("dist-coeffs",
                         "the first 4, 5, 8, 12 or 14 of k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tx, ty, as in "
                         "OpenCV",
                         "-0.1,0.01,0.001,0.002", KILN_RANGE(4, 14)),
         MATRIX_PARAM("new-camera-matrix", "the camera matrix of the output, if it is not A's", EXAMPLE_CAMERA,
                      KILN_OPTIONAL, .in_c = "")),
     .add_nodes = undistort, .code = "const point p = distort(k, col, row); out = a(p.x, p.y)"},
};

const kiln_op_table kiln_lens_ops = {"geometry.h", rows, KILN_COUNT(rows)};
