/* The bilateral filter. */
#include "ops/neighbourhood.h"

#include <float.h>

enum {
    MAX_SIZE = 255
};

/* As in OpenCV, one that is not positive is 1. */
static double sigma_of(const kiln_operation *op, const char *name)
{
    const double sigma = kiln_number(op, name);
    if (isnan(sigma))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "%s must be a number, and is NaN", name);
    return sigma > 0 ? sigma : 1;
}

/* The factor that turns a square into a power of two. It is finite, since it may be multiplied by 0. */
static double scale_of(double sigma)
{
    return fmax(-M_LOG2E / (2 * sigma * sigma), -(double)FLT_MAX);
}

static void bilateral(const kiln_operation *op)
{
    static const char *const codes[] = {
        "BILATERAL; out = FILTERED(0)",
        "BILATERAL; out[0] = FILTERED(0); out[1] = FILTERED(1)",
        "BILATERAL; out[0] = FILTERED(0); out[1] = FILTERED(1); out[2] = FILTERED(2)",
        "BILATERAL; out[0] = FILTERED(0); out[1] = FILTERED(1); out[2] = FILTERED(2); out[3] = FILTERED(3)",
    };
    const double sigma_space = sigma_of(op, "sigma-space"), size = kiln_number(op, "size");
    const double side = 2 * fmax(size > 0 ? floor(size / 2) : rint(1.5 * sigma_space), 1) + 1;
    if (side > MAX_SIZE) {
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT,
                        "sigma-space makes a window of %g pixels a side, and the limit is %d; give a size", side,
                        MAX_SIZE);
        return;
    }
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_define(&builder, "CHANNELS", op->channels);
    kiln_builder_add_scalar(&builder, "color_scale", CLKILN_F32, scale_of(sigma_of(op, "sigma-color")));
    kiln_builder_add_scalar(&builder, "space_scale", CLKILN_F32, scale_of(sigma_space));
    builder.desc.code = codes[op->channels - 1];
    builder.desc.params.cost = (size_t)(1.8 * side * side);
    kiln_builder_finish_stencil(&builder, kiln_window_of((size_t)side, (size_t)side), NULL);
}

static const kiln_primitive rows[] = {
    {KILN_OP("bilateral", "filters", "A smoothed among neighbours of like value, so that edges stay sharp",
             KILN_INTEGER_PARAM("size", "the diameter of the window, up to 255; 0 derives it from sigma-space", "9",
                                KILN_DEFAULT(0), KILN_RANGE(0, MAX_SIZE)),
             KILN_NUMBER_PARAM("sigma-color", "the standard deviation of the weights over differences in value", "50"),
             KILN_NUMBER_PARAM("sigma-space", "the standard deviation of the weights over distances", "5"),
             KILN_BORDER_PARAMS(REFLECT_101)),
     KILN_UNARY, KILN_TYPES(KILN_UNSIGNED | KILN_BIT(CLKILN_S8) | KILN_BIT(CLKILN_S16) | KILN_BIT(CLKILN_F32), 1, 4),
     KILN_ONE_PLANE,
     .info.details =
         "The window is a disc, and the time grows with its area. The difference between two pixels is the sum "
         "over their channels. As in OpenCV, an even size is the next odd one, the smallest is 3, and a sigma "
         "that is not positive is 1. A window that holds a value that is not finite gives NaN.",
     .add_nodes = bilateral, .header = KILN_INCLUDE("bilateral"), .per_pixel = true},
};

const kiln_op_table kiln_bilateral_ops = {"filters.h", rows, KILN_COUNT(rows)};
