/* Between RGB and the formats that have one pair of chroma values for several pixels. */
#include "ops/builder.h"

#include <clkiln/camera.h>

enum {
    ONE = 1 << 20, /* in the fixed point of kernels/ops/yuv.clh */
    NO_CHROMA = 128
};

typedef enum layout {
    SEMI_PLANAR, /* NV12 and NV21 */
    PLANAR,      /* I420 */
    PACKED,      /* YUYV */
} layout;

/* The name of each row says which formats it converts between. */
static bool names(const kiln_operation *op, const char *format)
{
    return strstr(op->primitive->info.name, format) != NULL;
}

static layout layout_of(const kiln_operation *op)
{
    return names(op, "i420") ? PLANAR : names(op, "yuyv") ? PACKED : SEMI_PLANAR;
}

static void check_frame(const kiln_operation *op, size_t plane_count, const clkiln_mat_desc *size)
{
    if (layout_of(op) == PLANAR && plane_count == 2)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "I420 is one matrix or three planes, not two");
    if (size->cols % 2 || (size->rows % 2 && layout_of(op) != PACKED))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID,
                        "the picture is %zu wide and %zu high, but neighbours share their chroma, so %s must be even",
                        size->cols, size->rows, layout_of(op) == PACKED ? "the width" : "both");
}

static clkiln_mat_desc chroma_shape(const kiln_operation *op, const clkiln_mat_desc *size)
{
    return *CLKILN_MAT(.rows = size->rows / 2, .cols = size->cols / 2,
                       .type = layout_of(op) == PLANAR ? CLKILN_U8C1 : CLKILN_U8C2);
}

static void infer_picture(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    if (op->input_count == 1 && layout_of(op) != PACKED) {
        if (outputs->rows % 3)
            kiln_call_raise(op->call, CLKILN_ERROR_INVALID,
                            "a frame in one matrix has 3 rows for every 2 of the picture, but this has %zu rows",
                            outputs->rows);
        outputs->rows = outputs->rows / 3 * 2;
    }
    check_frame(op, op->input_count, outputs);
    for (size_t i = 1; i < op->input_count; i++) {
        clkiln_mat_desc shape = chroma_shape(op, outputs);
        if (layout_of(op) == SEMI_PLANAR && clkiln_mat_type(*op->inputs[i]) == CLKILN_U8C1)
            shape.cols *= 2, shape.type = CLKILN_U8C1;
        kiln_expect_shape(op->call, i == 1 ? "the second plane" : "the third plane", *op->inputs[i], &shape);
    }
}

static void infer_frame(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    check_frame(op, op->output_count, outputs);
    for (size_t i = 1; i < op->output_count; i++)
        outputs[i] = chroma_shape(op, outputs);
    outputs->rows += op->output_count == 1 ? outputs->rows / 2 : 0;
}

/* A view in which two neighbours are one pixel. It has every `stride`th row, from the first that is given. No type has
 * six channels, so a pair of colours has the channels of one, each of two bytes. */
static clkiln_mat *in_pairs(kiln_call *call, clkiln_mat *mat, size_t first, size_t stride)
{
    const size_t channels = clkiln_type_channels(clkiln_mat_type(mat)), step = clkiln_mat_step(mat);
    const clkiln_type type =
        channels > 2 ? clkiln_type_make(CLKILN_U16, channels) : clkiln_type_make(CLKILN_U8, 2 * channels);
    const clkiln_mat_desc *shape = CLKILN_MAT(.rows = clkiln_mat_rows(mat) / stride, .cols = clkiln_mat_cols(mat) / 2,
                                              .type = type, .step = stride * step, .offset = first * step);
    return kiln_call_keep(call, clkiln_mat_reshape(mat, shape, &call->error));
}

static bool can_pair_colours(const clkiln_mat *mat)
{
    return (clkiln_mat_offset(mat) | clkiln_mat_step(mat)) % 2 == 0;
}

typedef struct frame {
    clkiln_mat *luma, *chroma[2]; /* the chroma has a pixel for each block */
    /* In one matrix, two rows of I420's chroma lie in each row. If those have gaps between them, the planes are views
     * of a packed temporary. */
    clkiln_mat *with_gaps, *packed;
} frame;

static frame open_frame(const kiln_operation *op, clkiln_mat **const *planes, size_t count)
{
    kiln_call *call = op->call;
    frame f = {*planes[0], {count > 1 ? *planes[1] : NULL, count > 2 ? *planes[2] : NULL}, NULL, NULL};
    const size_t rows = clkiln_mat_rows(f.luma) / 3, cols = clkiln_mat_cols(f.luma);
    if (layout_of(op) == PACKED)
        return (frame){.luma = f.luma, .chroma = {in_pairs(call, f.luma, 0, 1)}};
    if (count == 1) {
        f.chroma[0] = kiln_view(call, f.luma, 0, 2 * rows, cols, rows);
        f.luma = kiln_view(call, f.luma, 0, 0, cols, 2 * rows);
    }
    if (layout_of(op) == SEMI_PLANAR && clkiln_mat_type(f.chroma[0]) == CLKILN_U8C1)
        f.chroma[0] = in_pairs(call, f.chroma[0], 0, 1);
    if (layout_of(op) == PLANAR && count == 1) {
        f.with_gaps = kiln_is_packed(f.chroma[0]) ? NULL : f.chroma[0];
        f.packed = f.with_gaps ? kiln_temporary(call, rows, cols, CLKILN_U8C1) : f.chroma[0];
        for (size_t i = 0; i < 2; i++) {
            const clkiln_mat_desc *shape = CLKILN_MAT(.rows = rows, .cols = cols / 2, .offset = i * rows * cols / 2);
            f.chroma[i] = kiln_call_keep(call, clkiln_mat_reshape(f.packed, shape, &call->error));
        }
    }
    return f;
}

/* In units of ONE. */
typedef struct conversion {
    double black;
    double luma, from_chroma[3][2]; /* to R, G and B */
    double from_rgb[3][3];          /* to Y, U and V */
} conversion;

static conversion conversion_of(const kiln_operation *op)
{
    /* OpenCV's numbers are the standard's to three decimals. */
    static const conversion opencv = {
        16,
        1220542,
        {{0, 1673527}, {-409993, -852492}, {2116026, 0}},
        {{269484, 528482, 102760}, {-155188, -305135, 460324}, {460324, -385875, -74448}}};
    const bool is_601 = kiln_integer(op, "standard") == CLKILN_BT601;
    const bool is_full = kiln_integer(op, "range") == CLKILN_FULL_RANGE;
    if (is_601 && !is_full)
        return opencv;
    const double r = is_601 ? 0.299 : 0.2126, b = is_601 ? 0.114 : 0.0722, g = 1 - r - b;
    const double y = is_full ? 1 : 219. / 255, chroma = is_full ? 1 : 224. / 255;
    const double u = chroma / (2 - 2 * b), v = chroma / (2 - 2 * r); /* for each unit of B - Y, and of R - Y */
    return (conversion){is_full ? 0 : 16,
                        ONE / y,
                        {{0, ONE / v}, {-ONE / u * b / g, -ONE / v * r / g}, {ONE / u, 0}},
                        {{ONE * y * r, ONE * y * g, ONE * y * b},
                         {-ONE * u * r, -ONE * u * g, ONE * u * (1 - b)},
                         {ONE * v * (1 - r), -ONE * v * g, -ONE * v * b}}};
}

/* The order of the channels is in the coefficients, so that all orders share a program. */
static void add_to_rgb(kiln_builder *builder, double k[static 11])
{
    const conversion to = conversion_of(builder->op);
    const bool is_bgr = names(builder->op, "bgr"), has_v_first = names(builder->op, "nv21");
    k[9] = rint(to.luma), k[10] = to.black;
    for (size_t c = 0; c < 3; c++) {
        const double *own = to.from_chroma[is_bgr ? 2 - c : c];
        k[3 * c] = rint(own[has_v_first]), k[3 * c + 1] = rint(own[!has_v_first]);
        k[3 * c + 2] = 0.5 * ONE - NO_CHROMA * (k[3 * c] + k[3 * c + 1]) - k[9] * k[10];
    }
    kiln_builder_add_taps(builder, "k", CLKILN_S32, k, 11);
}

static void add_from_rgb(kiln_builder *builder, double k[static 12])
{
    const conversion to = conversion_of(builder->op);
    const bool is_bgr = names(builder->op, "bgr");
    for (size_t i = 0; i < 3; i++) {
        for (size_t c = 0; c < 3; c++)
            k[4 * i + c] = rint(to.from_rgb[i][is_bgr ? 2 - c : c]);
        k[4 * i + 3] = (0.5 + (i ? NO_CHROMA : to.black)) * ONE;
    }
    kiln_builder_add_taps(builder, "k", CLKILN_S32, k, 12);
}

/* Starts a map that has no matrices yet. */
static void start(kiln_builder *builder, kiln_operation *bare, const kiln_operation *op, const char *code)
{
    *bare = *op;
    bare->input_count = 0;
    kiln_builder_start(builder, bare);
    builder->desc.code = code;
}

static void add_matrix(kiln_builder *builder, const char *name, clkiln_role role, clkiln_mat *mat)
{
    kiln_builder_add(builder, (clkiln_operand){name, role, clkiln_mat_type(mat),
                                               .mats = kiln_call_copy(builder->op->call, &mat, sizeof(clkiln_mat *))});
}

/* Adds a picture with a pixel for each block: as its even rows and its odd rows, or if `odd` is NULL, as all of them.
 */
static void add_blocks(kiln_builder *builder, const char *even, const char *odd, clkiln_role role, clkiln_mat *mat)
{
    add_matrix(builder, even, role, in_pairs(builder->op->call, mat, 0, odd ? 2 : 1));
    if (odd)
        add_matrix(builder, odd, role, in_pairs(builder->op->call, mat, 1, 2));
}

static void add_chroma(kiln_builder *builder, clkiln_role role, const frame *f)
{
    add_matrix(builder, "u", role, f->chroma[0]);
    if (f->chroma[1])
        add_matrix(builder, "v", role, f->chroma[1]);
}

#define CHROMA(u, v) "const chroma c = weigh_chroma(k, " u ", " v ");"
#define PAIR(out, first, second)                                                                                   \
    #out "[0] = two_values(k, c, " first ", 0, " first ", 1);" #out "[1] = two_values(k, c, " first ", 2, " second \
         ", 0);" #out "[2] = two_values(k, c, " second ", 1, " second ", 2);"
#define BLOCK PAIR(out, "a[0]", "a[1]") PAIR(below, "b[0]", "b[1]")
#define PIXEL(luma) \
    "out[0] = from_yuv(k, c, " luma ", 0); out[1] = from_yuv(k, c, " luma ", 1); out[2] = from_yuv(k, c, " luma ", 2)"

/* The fastest way, but its pixels are not those of any other step. */
static void decode_blocks(const kiln_operation *op, const frame *f)
{
    static const char *const codes[] = {CHROMA("u[0]", "u[1]") BLOCK, CHROMA("u", "v") BLOCK,
                                        CHROMA("u[1]", "u[3]") PAIR(out, "u[0]", "u[2]")};
    const bool has_two_rows = layout_of(op) != PACKED;
    kiln_operation bare;
    kiln_builder builder;
    double k[11];
    start(&builder, &bare, op, codes[layout_of(op)]);
    if (has_two_rows)
        add_blocks(&builder, "a", "b", CLKILN_ROLE_IN, f->luma);
    add_chroma(&builder, CLKILN_ROLE_IN, f);
    add_to_rgb(&builder, k);
    add_blocks(&builder, "out", has_two_rows ? "below" : NULL, CLKILN_ROLE_OUT, *op->outputs[0]);
    kiln_graph_add(op->graph, &builder.desc);
}

/* A pointwise step like any other, which can be fused with what follows. */
static void decode_pixels(const kiln_operation *op, const frame *f)
{
    static const char *const codes[] = {
        CHROMA("BLOCK_AT(u, col, row >> 1, 2)[0]", "BLOCK_AT(u, col, row >> 1, 2)[1]") PIXEL("a"),
        CHROMA("BLOCK_AT(u, col, row >> 1, 1)[0]", "BLOCK_AT(v, col, row >> 1, 1)[0]") PIXEL("a"),
        CHROMA("BLOCK_AT(u, col, row, 4)[1]", "BLOCK_AT(u, col, row, 4)[3]") PIXEL("a[0]"),
    };
    kiln_operation bare;
    kiln_builder builder;
    double k[11];
    start(&builder, &bare, op, codes[layout_of(op)]);
    builder.desc.samples_tables = true;
    add_matrix(&builder, "a", CLKILN_ROLE_IN, f->luma);
    add_chroma(&builder, CLKILN_ROLE_TABLE, f);
    add_to_rgb(&builder, k);
    kiln_builder_finish(&builder);
}

static bool has_pixels(const kiln_operation *op)
{
    return clkiln_mat_rows(*op->inputs[0]) && clkiln_mat_cols(*op->inputs[0]);
}

static void decode(const kiln_operation *op)
{
    if (!has_pixels(op))
        return;
    const frame f = open_frame(op, op->inputs, op->input_count);
    if (f.with_gaps)
        kiln_add_copy(op->call, f.with_gaps, f.packed);
    (kiln_call_is_recorded(op->call) || !can_pair_colours(*op->outputs[0]) ? decode_pixels : decode_blocks)(op, &f);
}

static void copy_luma(const kiln_operation *op)
{
    clkiln_mat *out = *op->outputs[0];
    kiln_operation bare;
    kiln_builder builder;
    start(&builder, &bare, op, layout_of(op) == PACKED ? "a[0]" : "a");
    add_matrix(&builder, "a", CLKILN_ROLE_IN,
               kiln_view(op->call, *op->inputs[0], 0, 0, clkiln_mat_cols(out), clkiln_mat_rows(out)));
    kiln_builder_finish(&builder);
}

#define LUMA                                                                                 \
    "out[0] = TO_YUV(0, a, 0); out[1] = TO_YUV(0, a, CHANNELS); below[0] = TO_YUV(0, b, 0);" \
    "below[1] = TO_YUV(0, b, CHANNELS);"

static void encode(const kiln_operation *op)
{
    static const char *const codes[] = {LUMA "u[0] = TO_YUV(1, a, 0); u[1] = TO_YUV(2, a, 0)",
                                        LUMA "u = TO_YUV(1, a, 0); v = TO_YUV(2, a, 0)"};
    if (!has_pixels(op))
        return;
    const frame f = open_frame(op, op->outputs, op->output_count);
    clkiln_mat *a = *op->inputs[0];
    kiln_operation bare;
    kiln_builder builder;
    double k[12];
    start(&builder, &bare, op, codes[layout_of(op) == PLANAR]);
    kiln_builder_define(&builder, "CHANNELS", op->channels);
    add_blocks(&builder, "a", "b", CLKILN_ROLE_IN, can_pair_colours(a) ? a : kiln_temporary_copy(op->call, a));
    add_from_rgb(&builder, k);
    add_blocks(&builder, "out", "below", CLKILN_ROLE_OUT, f.luma);
    add_chroma(&builder, CLKILN_ROLE_OUT, &f);
    kiln_graph_add(op->graph, &builder.desc);
    if (f.with_gaps)
        kiln_add_copy(op->call, f.packed, f.with_gaps);
}

static void example_even(clkiln_mat_desc *inputs)
{
    inputs->rows += inputs->rows % 2;
    inputs->cols += inputs->cols % 2;
}

static void example_frame(clkiln_mat_desc *inputs)
{
    example_even(inputs);
    inputs->rows += inputs->rows / 2;
}

#define YUV(name, ...) KILN_OP(name, "camera", __VA_ARGS__), KILN_ONE_PLANE, .per_pixel = true
#define COLOUR(name, summary)                                                                                   \
    YUV(name, summary,                                                                                          \
        KILN_CHOICE_PARAM("standard", "the weights of the colours in the luma", "bt601", KILN_DEFAULT(0),       \
                          KILN_CHOICES("bt601", "bt709"), .in_c = "clkiln_yuv_standard standard"),              \
        KILN_CHOICE_PARAM("range", "whether the luma runs from 16 to 235 or from 0 to 255", "limited",          \
                          KILN_DEFAULT(0), KILN_CHOICES("limited", "full"), .in_c = "clkiln_yuv_range range")), \
        .header = KILN_INCLUDE("yuv")
#define BYTES(min, max) KILN_TYPES(KILN_BIT(CLKILN_U8), min, max)
#define TO_COLOUR(name, summary) \
    COLOUR(name, summary), KILN_ONE_OUTPUT, .out_channels = 3, .infer = infer_picture, .add_nodes = decode
#define TO_GRAY(name, summary) \
    YUV(name, summary), KILN_ONE_OUTPUT, .out_channels = 1, .infer = infer_picture, .add_nodes = copy_luma
#define FROM_COLOUR(name, summary)                                                                       \
    COLOUR(name, summary), KILN_INPUTS("A", 1, 1), BYTES(3, 4), .out_channels = 1, .infer = infer_frame, \
        .add_nodes = encode, .example_inputs = example_even
#define FROM_PLANES(names, most) \
    KILN_INPUTS(names, 1, most), BYTES(1, 1), .has_mixed_inputs = true, .example_inputs = example_frame
#define NV12 FROM_PLANES("FRAME|Y [UV]", 2)
#define NV21 FROM_PLANES("FRAME|Y [VU]", 2)
#define I420 FROM_PLANES("FRAME|Y [U V]", 3)
#define YUYV KILN_INPUTS("A", 1, 1), BYTES(2, 2), .example_inputs = example_even

static const kiln_primitive rows[] = {
    {TO_COLOUR("nv12-to-rgb", "RGB from an NV12 frame"), NV12},
    {TO_COLOUR("nv12-to-bgr", "BGR from an NV12 frame"), NV12},
    {TO_GRAY("nv12-to-gray", "the luma of an NV12 frame, unscaled"), NV12},
    {TO_COLOUR("nv21-to-rgb", "RGB from an NV21 frame"), NV21},
    {TO_COLOUR("nv21-to-bgr", "BGR from an NV21 frame"), NV21},
    {TO_GRAY("nv21-to-gray", "the luma of an NV21 frame, unscaled"), NV21},
    {TO_COLOUR("i420-to-rgb", "RGB from an I420 frame"), I420},
    {TO_COLOUR("i420-to-bgr", "BGR from an I420 frame"), I420},
    {TO_GRAY("i420-to-gray", "the luma of an I420 frame, unscaled"), I420},
    {TO_COLOUR("yuyv-to-rgb", "RGB from a YUYV frame"), YUYV},
    {TO_COLOUR("yuyv-to-bgr", "BGR from a YUYV frame"), YUYV},
    {TO_GRAY("yuyv-to-gray", "the luma of a YUYV frame, unscaled"), YUYV},
    {FROM_COLOUR("rgb-to-nv12", "an NV12 frame from RGB"), KILN_OUTPUTS("FRAME|Y [UV]", 1, 2)},
    {FROM_COLOUR("bgr-to-nv12", "an NV12 frame from BGR"), KILN_OUTPUTS("FRAME|Y [UV]", 1, 2)},
    {FROM_COLOUR("rgb-to-i420", "an I420 frame from RGB"), KILN_OUTPUTS("FRAME|Y [U V]", 1, 3)},
    {FROM_COLOUR("bgr-to-i420", "an I420 frame from BGR"), KILN_OUTPUTS("FRAME|Y [U V]", 1, 3)},
};

const kiln_op_table kiln_yuv_ops = {"camera.h", rows, KILN_COUNT(rows)};
