/* Colour from a sensor whose pixels each see one of red, green and blue. */
#include "ops/neighbourhood.h"

#include <clkiln/camera.h>

enum {
    MIN_SIDE = 3
};

static void infer(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    if (outputs->rows && outputs->cols && (outputs->rows < MIN_SIDE || outputs->cols < MIN_SIDE))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "needs at least %d pixels each way, and is given %zux%zu",
                        MIN_SIDE, outputs->rows, outputs->cols);
}

/* The pixel at this index in each 2 by 2 sees the output's first channel. */
static void demosaic(const kiln_operation *op, int first)
{
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_add_scalar(&builder, "first_col", CLKILN_S32, first & 1);
    kiln_builder_add_scalar(&builder, "first_row", CLKILN_S32, first >> 1);
    kiln_builder_add_scalar(&builder, "last_col", CLKILN_S32, (double)shape.cols - 1);
    kiln_builder_add_scalar(&builder, "last_row", CLKILN_S32, (double)shape.rows - 1);
    builder.desc.params.window = kiln_window_of(5, 5);
    builder.desc.params.cost = 30;
    kiln_builder_use_source(&builder, &kiln_stencil, &(kiln_source){.border = CLKILN_BORDER_REPLICATE});
    kiln_builder_finish(&builder);
}

/* A pattern's number is the index of its red pixel. */
static void to_rgb(const kiln_operation *op)
{
    demosaic(op, kiln_integer(op, "pattern"));
}

static void to_bgr(const kiln_operation *op)
{
    demosaic(op, CLKILN_BAYER_BGGR - kiln_integer(op, "pattern"));
}

static void example_mosaic(clkiln_mat_desc *inputs)
{
    inputs->rows = inputs->rows ? kiln_clamp(inputs->rows, MIN_SIDE, SIZE_MAX) : 0;
    inputs->cols = kiln_clamp(inputs->cols, MIN_SIDE, SIZE_MAX);
}

#define BAYER(name, summary)                                                                                          \
    KILN_OP(name, "camera", summary,                                                                                  \
            KILN_CHOICE_PARAM("pattern", "the colours of the top left 2 by 2 pixels, row by row", "rggb",             \
                              KILN_CHOICES("rggb", "grbg", "gbrg", "bggr"), .in_c = "clkiln_bayer_pattern pattern")), \
        KILN_UNARY, KILN_ONE_PLANE, KILN_TYPES(KILN_UNSIGNED, 1, 1),                                                  \
        .info.details = "As in OpenCV, the outermost pixels repeat those next to them. A has at least 3 pixels each " \
                        "way.",                                                                                       \
        .out_channels = 3, .infer = infer, .example_inputs = example_mosaic, .header = KILN_INCLUDE("bayer"),         \
        .code = "DEMOSAIC(t, col, row); out[0] = t.first; out[1] = t.green; out[2] = t.last", .per_pixel = true

static const kiln_primitive rows[] = {
    {BAYER("bayer-to-rgb", "RGB from a Bayer mosaic, by bilinear interpolation"), .add_nodes = to_rgb},
    {BAYER("bayer-to-bgr", "BGR from a Bayer mosaic, by bilinear interpolation"), .add_nodes = to_bgr},
};

const kiln_op_table kiln_bayer_ops = {"camera.h", rows, KILN_COUNT(rows)};
