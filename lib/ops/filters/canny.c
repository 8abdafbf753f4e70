/* Canny's edge detector: two stencils, which fuse with the steps before them, and then the hysteresis. */
#include "ops/filters/derivatives.h"
#include "ops/filters/sliding.h"

enum {
    MAX_MAGNITUDE = (1 << 29) - 1,
    WORD_PIXELS = 32, /* these two are as in hysteresis.cl */
    WORD_RUNS = 16
};

#define TILES .per_group = {"32", "KILN_TILE_ROWS"}
static const kiln_tunables for_gpu = {
    {CLKILN_AXIS("KILN_GROUP_X", "128", "64"), CLKILN_AXIS("KILN_GROUP_Y", "1"), CLKILN_AXIS("KILN_TILE_ROWS", "128")},
    .local = {"KILN_GROUP_X"},
    TILES};
static const kiln_tunables for_cpu = {
    {CLKILN_AXIS("KILN_GROUP_X", "1"), CLKILN_AXIS("KILN_GROUP_Y", "1"), CLKILN_AXIS("KILN_TILE_ROWS", "64")}, TILES};
static const kiln_template in_tiles_template = {"ops/hysteresis.cl", "join_in_tiles", &for_gpu, &for_cpu};
static const kiln_template seams_template = {"ops/hysteresis.cl", "join_tiles", &for_gpu, &for_cpu};
static const kiln_template edges_template = {"ops/hysteresis.cl", "write_edges", &for_gpu, &for_cpu};

typedef struct detector {
    size_t aperture;
    bool is_l2;
} detector;

static void start_builder(kiln_builder *builder, const kiln_operation *step, const detector *d)
{
    kiln_builder_start(builder, step);
    kiln_builder_define(builder, "APERTURE", d->aperture);
    kiln_builder_define(builder, "IS_L2", d->is_l2);
}

/* As kernels/ops/canny.clh has them. Of several channels, each pixel takes the steepest. */
static clkiln_mat *find_gradients(const kiln_operation *op, const detector *d)
{
    static const char *const steepest[] = {"steeper(a[0], a[1])", "steeper(steeper(a[0], a[1]), a[2])",
                                           "steeper(steeper(a[0], a[1]), steeper(a[2], a[3]))"};
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    const clkiln_depth depth = d->is_l2 || d->aperture > 3 ? CLKILN_S32 : CLKILN_U16;
    clkiln_mat *each = kiln_temporary(op->call, shape.rows, shape.cols, clkiln_type_make(depth, op->channels));
    kiln_operation step = kiln_step(op, op->inputs[0], &each);
    kiln_builder builder;
    start_builder(&builder, &step, d);
    kiln_builder_finish_sobel(&builder, d->aperture, "gradient_of");
    if (op->channels == 1 || op->call->error)
        return each;
    clkiln_mat *chosen = kiln_temporary(op->call, shape.rows, shape.cols, clkiln_type_make(depth, 1));
    step = kiln_step(op, &each, &chosen);
    start_builder(&builder, &step, d);
    builder.desc.per_pixel = true;
    builder.desc.code = steepest[op->channels - 2];
    kiln_builder_finish(&builder);
    return chosen;
}

/* The greatest gradient whose magnitude does not pass the threshold. */
static double level_of(const detector *d, double threshold)
{
    threshold /= d->aperture == 7 ? 16 : 1;
    threshold *= d->is_l2 && threshold > 0 ? threshold : 1;
    return 4 * fmin(fmax(floor(threshold), -1), MAX_MAGNITUDE) + 3;
}

/* Keeps the pixels that are a peak along their gradient. Of two equal ones in a row or a column, the first stays. */
static clkiln_mat *thin(const kiln_operation *op, clkiln_mat *gradients, double low, double high)
{
    static const char code[] =
        "const int own = a(0, 0), west = a(-1, 0), east = a(1, 0), north = a(0, -1), south = a(0, 1);"
        "const int falling = KILN_MAX(a(-1, -1), a(1, 1)), rising = KILN_MAX(a(1, -1), a(-1, 1));"
        "const int before = own & 1 ? north : west, after = (own & 1 ? south : east) - 4, slant = own & 1 ? rising : "
        "falling;"
        "const int rival = own & 2 ? slant : KILN_MAX(before, after);"
        "const uchar level = own > high ? 3 : own > low; out = (uchar)((own & ~3) > rival ? level : 0)";
    clkiln_mat *peaks =
        kiln_aligned_temporary(op->call, clkiln_mat_rows(gradients), clkiln_mat_cols(gradients), CLKILN_U8C1);
    kiln_graph_add(
        op->graph,
        KILN_SKELETON(stencil, .code = code,
                      CLKILN_OPERANDS(CLKILN_SOURCE("a", gradients), CLKILN_SCALAR_OF("low", CLKILN_S32, low),
                                      CLKILN_SCALAR_OF("high", CLKILN_S32, high),
                                      CLKILN_OUT("out", &peaks, CLKILN_U8C1)),
                      .params = {.border = CLKILN_BORDER_CONSTANT, .window = kiln_window_of(3, 3), .cost = 14}));
    return peaks;
}

static void follow_edges(kiln_call *call, clkiln_mat *peaks, size_t word_count, clkiln_mat *out)
{
    clkiln_mat *words = kiln_temporary(call, word_count, 2, CLKILN_U32C1);
    clkiln_mat *forest = kiln_temporary(call, word_count + 1, WORD_RUNS, CLKILN_S32C1);
    clkiln_arg args[KILN_MAX_ARGS];
    /* The forest differs from run to run, so a sweep could not check these. */
    kiln_dispatch dispatch = {.kernel = &in_tiles_template,
                              .over = words,
                              .work = {clkiln_mat_cols(out), clkiln_mat_rows(out)},
                              .is_untunable = true,
                              .args = args};
    kiln_dispatch_define(&dispatch, "DIAGONAL", true);
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(words, CLKILN_PTR_ONLY));
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(forest, CLKILN_PTR_ONLY));
    const size_t shared_args = dispatch.arg_count;
    kiln_dispatch_source(&dispatch, &(kiln_source){.pixels = peaks, .border = CLKILN_BORDER_CONSTANT});
    kiln_add_dispatch(call, &dispatch);

    dispatch.kernel = &seams_template, dispatch.arg_count = shared_args;
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(clkiln_mat_rows(out)));
    kiln_add_dispatch(call, &dispatch);

    dispatch.kernel = &edges_template, dispatch.arg_count = shared_args;
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(out, CLKILN_READ_WRITE));
    kiln_add_dispatch(call, &dispatch);
}

static void canny(const kiln_operation *op)
{
    kiln_call *call = op->call;
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    const detector d = {kiln_side(op, kiln_number(op, "size"), 7, true), kiln_integer(op, "norm-type")};
    const double low = kiln_number(op, "low"), high = kiln_number(op, "high");
    const size_t word_count = kiln_divide_up(shape.cols, WORD_PIXELS) * shape.rows;
    if (isnan(low) || isnan(high))
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "low and high must be numbers, and are %g and %g", low, high);
    if (word_count >= INT32_MAX / WORD_RUNS)
        kiln_call_raise(call, CLKILN_ERROR_LIMIT,
                        "takes fewer than 2^32 pixels, with each row rounded up to 32, and is given %s",
                        KILN_SHAPE(&shape));
    if (call->error || !word_count)
        return;
    clkiln_mat *peaks = thin(op, find_gradients(op, &d), level_of(&d, fmin(low, high)), level_of(&d, fmax(low, high)));
    follow_edges(call, peaks, word_count, *op->outputs[0]);
}

static const kiln_primitive rows[] = {
    {KILN_OP(
         "canny", "edges", "255 on the edges that Canny's detector finds, and 0 elsewhere, as U8C1",
         KILN_NUMBER_PARAM("low", "the gradient that an edge must exceed to go on", "50"),
         KILN_NUMBER_PARAM("high", "the gradient that an edge must exceed somewhere", "150"),
         KILN_INTEGER_PARAM("size", "the side of Sobel's window: 3, 5 or 7", "3", KILN_DEFAULT(3), KILN_RANGE(3, 7)),
         KILN_CHOICE_PARAM("norm-type", "whether a gradient's magnitude is its L1 norm or its L2 norm", "l2",
                           KILN_CHOICES("l1", "l2"), KILN_DEFAULT(0), .in_c = "bool l2_gradient"),
         KILN_BORDER_PARAMS(REPLICATE)),
     KILN_UNARY, KILN_TYPES(KILN_BIT(CLKILN_U8), 1, 4), KILN_ONE_PLANE, .out_channels = 1,
     .info.details =
         "It does not blur A first. Each pixel takes the gradient of its steepest channel, and the thresholds "
         "may come in either order. Edges of any length are followed on the device, without a wait.",
     .add_nodes = canny, .header = KILN_INCLUDE("canny")},
};

const kiln_op_table kiln_canny_ops = {"filters.h", rows, KILN_COUNT(rows)};
