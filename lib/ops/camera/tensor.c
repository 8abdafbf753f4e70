/* A neural network's input from regions of a picture. */
#include "ops/neighbourhood.h"

#include <clkiln/camera.h>

enum {
    MAX_REGIONS = 1024,
    AXIS_NUMBERS = 5, /* as in kernels/ops/tensor.clh */
    REGION_NUMBERS = 2 * AXIS_NUMBERS
};

static size_t count_regions(const kiln_operation *op)
{
    return kiln_clamp(kiln_list(op, "regions").count / 4, 1, MAX_REGIONS);
}

static size_t side_of(const kiln_operation *op, size_t axis)
{
    return kiln_side(op, kiln_pair(op, "size", axis), KILN_MAX_FLOAT_COORDINATE, false);
}

static void check_regions(const kiln_operation *op, size_t rows, size_t cols)
{
    const clkiln_value regions = kiln_list(op, "regions");
    if (regions.count % 4)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID,
                        "regions has %zu numbers, and needs four for each region: x, y, width and height",
                        regions.count);
    for (size_t i = 0; i < regions.count / 4; i++) {
        const double *r = regions.numbers + 4 * i;
        const char *fault = r[0] != floor(r[0]) || r[1] != floor(r[1]) || r[2] != floor(r[2]) || r[3] != floor(r[3])
                                ? "is not in whole pixels of"
                            : r[2] < 1 || r[3] < 1 ? "has no pixels of"
                            : r[0] < 0 || r[1] < 0 || r[0] + r[2] > (double)cols || r[1] + r[3] > (double)rows
                                ? "reaches outside"
                                : NULL;
        if (fault)
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID,
                            "region %zu, at x %g and y %g with the width %g and the height %g, %s the picture, which "
                            "is %zu wide and %zu high",
                            i + 1, r[0], r[1], r[2], r[3], fault, cols, rows);
    }
}

static void infer(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    const clkiln_depth depth = kiln_integer(op, "type") ? (clkiln_depth)kiln_integer(op, "type") : CLKILN_F32;
    const size_t planes = count_regions(op) * op->channels;
    if (depth != CLKILN_F32 && depth != CLKILN_F16)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the type must be f32 or f16");
    if (!outputs->rows || !outputs->cols)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the picture is empty");
    if (outputs->rows > KILN_MAX_FLOAT_COORDINATE || outputs->cols > KILN_MAX_FLOAT_COORDINATE)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "the picture is %s, and a side has at most %d pixels",
                        KILN_SHAPE(outputs), KILN_MAX_FLOAT_COORDINATE);
    if (kiln_integer(op, "swap-rb") && op->channels < 3)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "swapping red and blue needs 3 or 4 channels, not %zu",
                        op->channels);
    check_regions(op, outputs->rows, outputs->cols);
    *outputs = *CLKILN_MAT(.slices = planes, .rows = side_of(op, 1), .cols = side_of(op, 0),
                           .type = clkiln_type_make(depth, 1));
    if (outputs->rows * outputs->cols > CLKILN_MAX_SIDE)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "a plane has at most %d values", CLKILN_MAX_SIDE);
    if (clkiln_mat_dims(*op->outputs[0]) == 2)
        outputs->rows *= planes, outputs->slices = 0;
}

/* Where a region of x, y, width and height lies in its planes. A letterbox's shorter side is rounded down, as in
 * OpenCV.
 */
static void place_region(const kiln_operation *op, const double *region, double *numbers)
{
    const double plane[] = {(double)side_of(op, 0), (double)side_of(op, 1)}, *size = region + 2;
    for (size_t axis = 0; axis < 2; axis++) {
        const double fitted = fmin(fmax(floor(size[axis] * plane[!axis] / size[!axis]), 1), plane[axis]);
        const double length = kiln_integer(op, "fit") == CLKILN_FIT_LETTERBOX ? fitted : plane[axis];
        const double own[AXIS_NUMBERS] = {floor((plane[axis] - length) / 2), length, size[axis] / length,
                                          size[axis] - 1, region[axis]};
        memcpy(numbers + axis * AXIS_NUMBERS, own, sizeof own);
    }
}

static void add_regions(kiln_builder *builder)
{
    const kiln_operation *op = builder->op;
    const clkiln_value regions = kiln_list(op, "regions");
    const double whole[] = {0, 0, (double)clkiln_mat_cols(*op->inputs[0]), (double)clkiln_mat_rows(*op->inputs[0])};
    const size_t count = count_regions(op);
    double *numbers = kiln_call_allocate(op->call, count * REGION_NUMBERS * sizeof *numbers);
    for (size_t i = 0; numbers && i < count; i++)
        place_region(op, regions.count ? regions.numbers + 4 * i : whole, numbers + i * REGION_NUMBERS);
    /* One region's numbers are arguments, which cost no transfer. */
    kiln_builder_define(builder, "IS_LIST", count > 1);
    kiln_builder_add(builder, (clkiln_operand){"regions", count > 1 ? CLKILN_ROLE_TABLE : CLKILN_ROLE_TAPS, CLKILN_F32,
                                               .values = numbers, .value_count = count * REGION_NUMBERS});
}

/* Dividing by the width is a multiplication and a shift, which is exact for every int. */
static void add_width(kiln_builder *builder, size_t width)
{
    const int shift = 31 + (int)ceil(log2((double)width));
    const uint64_t reciprocal = kiln_divide_up((size_t)1 << shift, width);
    kiln_builder_add_scalar(builder, "width", CLKILN_S32, (double)width);
    kiln_builder_add_scalar(builder, "reciprocal", CLKILN_U32, (double)reciprocal);
    kiln_builder_add_scalar(builder, "shift", CLKILN_S32, shift);
}

#define SAMPLE "SAMPLE(col, row);"
#define PLANE(c) "plane" #c " = NORMALISED(" #c ");"

/* Each channel has an output, in which a row is one region's whole plane. */
static void to_tensor(const kiln_operation *op)
{
    static const char *const codes[] = {SAMPLE PLANE(0), SAMPLE PLANE(0) PLANE(1), SAMPLE PLANE(0) PLANE(1) PLANE(2),
                                        SAMPLE PLANE(0) PLANE(1) PLANE(2) PLANE(3)};
    static const char *const names[] = {"plane0", "plane1", "plane2", "plane3"};
    kiln_call *call = op->call;
    clkiln_mat *out = *op->outputs[0], *planes[4];
    const clkiln_mat_desc shape = kiln_shape_of(out);
    clkiln_mat *packed = kiln_is_packed(out) ? out : kiln_temporary_of(call, &shape);
    const size_t area = side_of(op, 0) * side_of(op, 1), bytes = area * clkiln_type_size(shape.type);
    const clkiln_value mean = kiln_list(op, "mean"), scale = kiln_list(op, "scale"), fill = kiln_list(op, "fill");
    double levels[4][3];
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    builder.desc.code = codes[op->channels - 1];
    kiln_builder_define(&builder, "CHANNELS", op->channels);
    for (size_t c = 0; c < op->channels; c++) {
        const size_t plane = kiln_integer(op, "swap-rb") && c < 3 ? 2 - c : c;
        const clkiln_mat_desc *view =
            CLKILN_MAT(.rows = count_regions(op), .cols = area, .step = op->channels * bytes, .offset = plane * bytes);
        planes[c] = kiln_call_keep(call, clkiln_mat_reshape(packed, view, &call->error));
        kiln_builder_add(&builder, (clkiln_operand)CLKILN_OUT(names[c], &planes[c], shape.type));
        levels[c][0] = fill.numbers[c % fill.count];
        levels[c][1] = mean.numbers[plane % mean.count];
        levels[c][2] = scale.numbers[plane % scale.count];
    }
    kiln_builder_add_taps(&builder, "levels", CLKILN_F32, levels[0], 3 * op->channels);
    add_regions(&builder);
    add_width(&builder, side_of(op, 0));
    builder.desc.params.interpolation = CLKILN_LINEAR;
    builder.desc.params.has_unrelated_rows = true;
    kiln_builder_use_source(&builder, &kiln_resample, &(kiln_source){.border = CLKILN_BORDER_REPLICATE});
    kiln_graph_add(op->graph, &builder.desc);
    if (packed != out)
        kiln_add_copy(call, packed, out);
}

static const kiln_primitive rows[] = {
    {KILN_OP("to-tensor", "tensor", "regions of A, resized and normalised, with a plane of floats for each channel",
             KILN_SIZE_PARAM("the size of a plane", "640", .in_c = "size_t width, size_t height"),
             KILN_LIST_PARAM("regions", "x, y, width and height of each region; without any, the region is all of A",
                             "0,0,1,1", KILN_OPTIONAL, KILN_RANGE(4, 4 * MAX_REGIONS),
                             .info.placeholder = "X,Y,WIDTH,HEIGHT[,...]"),
             KILN_CHOICE_PARAM("fit", "whether a region keeps its proportions", "letterbox", KILN_DEFAULT(0),
                               KILN_CHOICES("letterbox", "stretch"), .in_c = "clkiln_fit fit"),
             KILN_PER_CHANNEL_PARAM("fill", "the pixel of A's that surrounds a letterbox", "114", KILN_DEFAULT(0),
                                    .in_c = "double fill"),
             KILN_CHOICE_PARAM("swap-rb", "whether the first and third channels change places", "yes", KILN_DEFAULT(0),
                               KILN_CHOICES("no", "yes"), .in_c = "bool swap_rb"),
             KILN_PER_CHANNEL_PARAM("mean", "what is subtracted, in the order of the planes", "128", KILN_DEFAULT(0)),
             KILN_PER_CHANNEL_PARAM("scale", "the factor that is applied after that", "0.0078125", KILN_DEFAULT(1)),
             KILN_DEPTH_PARAM("type", "the output's depth, f32 or f16 (default: f32)", "f32", KILN_OPTIONAL)),
     KILN_UNARY, KILN_ONE_PLANE, KILN_TYPES(KILN_UNSIGNED | KILN_BIT(CLKILN_S16) | KILN_BIT(CLKILN_F32), 1, 4),
     .info.details =
         "The output is 3-D, and its slices are the first region's planes, then the second's, and so on, which is the "
         "order NCHW. One that is given may instead be 2-D, with the planes one below another. A region is resized "
         "linearly, and is not rounded to A's depth before it is normalised. A letterbox is centred, and its size and "
         "position are rounded down. There may be 1024 regions, and a side of A or of a plane has at most 65536 "
         "pixels.",
     .infer = infer, .add_nodes = to_tensor, .header = KILN_INCLUDE("tensor"), .code = "", .per_pixel = true},
};

const kiln_op_table kiln_tensor_ops = {"camera.h", rows, KILN_COUNT(rows)};
