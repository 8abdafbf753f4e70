/* The median filter. */
#include "ops/neighbourhood.h"

enum {
    MAX_HISTOGRAM_SIDE = 255, /* a count has 16 bits */
    MIN_HISTOGRAM_BAND = 64,
    MAX_SIDE_ON_ANY_PICTURE = 511
};

static const kiln_tunables median_gpu = {{CLKILN_AXIS("KILN_GROUP", "64", "32"), CLKILN_AXIS("KILN_LANES", "1")},
                                         .local = {"KILN_GROUP"}};
static const kiln_tunables median_cpu = {{CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_LANES", "64")},
                                         .per_item = {"KILN_LANES"}};
static const kiln_template median_template = {"ops/median.cl", "median", &median_gpu, &median_cpu};

static void median_by_histogram(const kiln_operation *op, size_t side)
{
    kiln_call *call = op->call;
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    const kiln_window window = kiln_window_of(side, side);
    kiln_source source = kiln_border_of(op);
    kiln_source_open(call, &source, *op->inputs[0], &window);
    clkiln_mat *out = *op->outputs[0];
    kiln_source_protect(call, &source, out);
    size_t band = MIN_HISTOGRAM_BAND + 2 * side;
    clkiln_arg args[KILN_MAX_ARGS];
    kiln_dispatch dispatch = {.kernel = &median_template,
                              .over = out,
                              .work = {shape.cols * op->channels, kiln_divide_up(shape.rows, band)},
                              .args = args};
    kiln_dispatch_arg(&dispatch, clkiln_arg_scaled(out, CLKILN_READ_WRITE, (uint32_t)op->channels, 1));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(side));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(band));
    kiln_dispatch_source(&dispatch, &source);
    if (dispatch.work[0] && dispatch.work[1])
        kiln_add_dispatch(call, &dispatch);
}

/* Of three rows that are each in order, the median is the median of the largest low, the median middle and the smallest
 * high. */
static const char sort_three[] =
    "const KEY x = TO_KEY(a(-1)), y = TO_KEY(a(0)), z = TO_KEY(a(1));"
    "low = KEEP_KEY(min3(x, y, z)); mid = KEEP_KEY(median3(x, y, z)); high = KEEP_KEY(max3(x, y, z))";
static const char median_of_nine[] =
    "FROM_KEY(median3(OF_COLUMN(max3, low), OF_COLUMN(median3, mid), OF_COLUMN(min3, high)))";
static const char sort_five[] =
    "const five line = sorted(TO_KEY(a(-2)), TO_KEY(a(-1)), TO_KEY(a(0)), TO_KEY(a(1)), TO_KEY(a(2)));"
    "low = KEEP_KEY(line.of[0]); lower = KEEP_KEY(line.of[1]); mid = KEEP_KEY(line.of[2]);"
    "higher = KEEP_KEY(line.of[3]); high = KEEP_KEY(line.of[4])";
static const char median_of_25[] =
    "FROM_KEY(median_of_columns(SORTED_COLUMN(low), SORTED_COLUMN(lower), SORTED_COLUMN(mid),"
    "SORTED_COLUMN(higher), SORTED_COLUMN(high)))";

/* Each pixel reads its whole window, so one that is far larger than the picture would take hours for no purpose. */
static void check_window(const kiln_operation *op, size_t side)
{
    size_t x, y;
    const clkiln_mat_desc shape = kiln_shape_of(clkiln_mat_surroundings(*op->inputs[0], &x, &y));
    size_t shorter = shape.rows < shape.cols ? shape.rows : shape.cols;
    size_t limit = kiln_clamp(2 * shorter + 1, MAX_SIDE_ON_ANY_PICTURE, CLKILN_MAX_WINDOW);
    if (shorter && side > limit)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "the size is %zu, and on a picture of %s the limit is %zu", side,
                        KILN_SHAPE(&shape), limit);
}

static void median(const kiln_operation *op)
{
    size_t side = kiln_side(op, kiln_number(op, "size"), CLKILN_MAX_WINDOW, true);
    if (side > MAX_SIDE_ON_ANY_PICTURE)
        check_window(op, side);
    bool has_room = kiln_call_property(op->call, CLKILN_PROPERTY_LOCAL_MEMORY) >= 32768;
    if (side > 5 && side <= MAX_HISTOGRAM_SIDE && op->depth <= CLKILN_S8 && has_room) {
        median_by_histogram(op, side);
        return;
    }
    static const char *const partials[] = {"low", "mid", "high", "lower", "higher"};
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    builder.desc.code = side == 1   ? "a(0, 0)"
                        : side == 3 ? median_of_nine
                        : side == 5 ? median_of_25
                                    : "MEDIAN_BY_BITS(median, a); out = median";
    /* These stay in registers, where a narrow type would only cost. */
    bool stays_wide = op->call->is_gpu && side == 3 && op->depth <= CLKILN_S16;
    const char *across = side == 3 ? sort_three : side == 5 ? sort_five : NULL;
    for (size_t i = 0; across && i < side; i++)
        kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL(partials[i], stays_wide ? CLKILN_S32 : op->depth));
    builder.desc.params.cost = side == 3 ? 12 : 4 * side * side;
    kiln_builder_finish_stencil(&builder, kiln_window_of(side, side), across);
}

static const kiln_primitive rows[] = {
    {KILN_OP("median", "filters", "the median of each window",
             KILN_INTEGER_PARAM("size", "the side of the window, which is odd", "5", KILN_DEFAULT(3),
                                KILN_RANGE(1, CLKILN_MAX_WINDOW)),
             KILN_BORDER_PARAMS(REPLICATE)),
     KILN_UNARY, KILN_WITH_LONGS, KILN_ONE_PLANE,
     .info.details =
         "NaN sorts beyond infinity. The size may be up to 511, or up to twice the picture's shorter side plus "
         "1 if that is more. Except for bytes with a size of up to 255, the time grows with the window's area.",
     .add_nodes = median, .header = KILN_INCLUDE("median")},
};

const kiln_op_table kiln_median_ops = {"filters.h", rows, KILN_COUNT(rows)};
