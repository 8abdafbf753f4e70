/* The parameters and nodes of the primitives that look beyond one pixel. */
#ifndef KILN_OPS_NEIGHBOURHOOD_H
#define KILN_OPS_NEIGHBOURHOOD_H

#include "ops/builder.h"
#include "skeleton/resample.h"

enum {
    KILN_MAX_FLOAT_COORDINATE = 1 << 16 /* up to here, a float is exact to within 1/64 pixel */
};

/* "border" and "fill". The default is one of the three names below. */
#define KILN_BORDER_PARAMS(border) \
    KILN_BORDER_PARAM(border), KILN_FILL_PARAM("the pixel of a constant border", KILN_DEFAULT(0))
#define KILN_BORDER_PARAM(border)                                                                              \
    KILN_CHOICE_PARAM("border", "what lies outside the picture, by default " KILN_NAME_OF_##border, "default", \
                      KILN_CHOICES("default", "constant", "replicate", "reflect", "reflect-101", "wrap"),      \
                      KILN_DEFAULT(0), .default_border = CLKILN_BORDER_##border, .in_c = "clkiln_border border")
#define KILN_NAME_OF_CONSTANT "constant"
#define KILN_NAME_OF_REPLICATE "replicate"
#define KILN_NAME_OF_REFLECT_101 "reflect-101"
#define KILN_FILL_PARAM(summary, ...) KILN_PER_CHANNEL_PARAM("fill", summary, "0", .in_c = "", __VA_ARGS__)

/* A size has the width first, and one number serves for both. */
#define KILN_SIZE_PARAM(summary, example, ...) \
    KILN_LIST_PARAM("size", summary, example, KILN_RANGE(1, 2), .info.placeholder = "WIDTH[,HEIGHT]", __VA_ARGS__)
#define KILN_WINDOW_PARAM \
    KILN_SIZE_PARAM("the size of the window", "5", KILN_DEFAULT(3), .in_c = "int width, int height")
#define KILN_PAIR_PARAM(...) KILN_LIST_PARAM(__VA_ARGS__, KILN_RANGE(1, 2), .info.placeholder = "X[,Y]")
#define KILN_TYPE_PARAM(fallback) \
    KILN_DEPTH_PARAM("type", "the output's depth (default: " fallback ")", "f32", KILN_OPTIONAL)
#define KILN_INTERPOLATION_PARAM(...)                                                                      \
    KILN_CHOICE_PARAM("interpolation", "how to read between pixels", "nearest", KILN_CHOICES(__VA_ARGS__), \
                      KILN_DEFAULT(CLKILN_LINEAR), .in_c = "clkiln_interpolation interpolation")

/* The starts of rows. A warp's own parameters are followed by the output's size and by those for sampling. */
#define KILN_GEOMETRY(name, ...) KILN_OP(name, "geometry", __VA_ARGS__), KILN_WITH_LONGS, KILN_ONE_PLANE
#define KILN_SAMPLING_PARAMS \
    KILN_INTERPOLATION_PARAM("nearest", "linear", "cubic", "lanczos"), KILN_BORDER_PARAMS(CONSTANT)
#define KILN_WARP(...)                                                                                           \
    KILN_GEOMETRY(__VA_ARGS__,                                                                                   \
                  KILN_SIZE_PARAM("the size of the output, or 0 for A's", "0", KILN_DEFAULT(0), .in_c = "*out"), \
                  KILN_SAMPLING_PARAMS),                                                                         \
        KILN_UNARY, .infer = kiln_infer_size

/* Refuses a side that is not an integer from 1 to max, or is even where it must be odd. It then returns 1. */
size_t kiln_side(const kiln_operation *op, double number, size_t max, bool must_be_odd);
/* The window that the parameter "size" gives. */
kiln_window kiln_window_param(const kiln_operation *op, bool must_be_odd);
/* The parameter "interpolation". For 64-bit integers it must be the nearest. */
clkiln_interpolation kiln_interpolation_param(const kiln_operation *op);
/* A side of the output: that of the parameter "size", or where that is 0, the input's times the factor. */
size_t kiln_output_side(const kiln_operation *op, size_t axis, double factor);
/* An `infer` for an output that has those two sides. */
void kiln_infer_size(const kiln_operation *op, clkiln_mat_desc *outputs);
/* A source that has the call's border and fill, and no pixels yet. */
kiln_source kiln_border_of(const kiln_operation *op);

/* Adds the two halves of a FIXED number of kernels/ops/geometry.clh, the high one first. */
void kiln_builder_add_fixed_point(kiln_builder *builder, const char *const names[2], double value);
/* Makes the node one of this skeleton, with the first input as its source. */
void kiln_builder_use_source(kiln_builder *builder, const kiln_skeleton *skeleton, const kiln_source *border);
/* These finish a node of their skeleton, whose source is the first input. A stencil has the call's border. `across` is
 * NULL, or the code that makes a separable filter's partials. */
void kiln_builder_finish_stencil(kiln_builder *builder, kiln_window window, const char *across);
void kiln_builder_finish_resample(kiln_builder *builder, kiln_source border, clkiln_interpolation interpolation);

#endif
