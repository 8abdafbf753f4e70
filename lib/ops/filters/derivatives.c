/* Primitives that apply taps: derivatives, and the caller's own. */
#include "ops/filters/derivatives.h"

#include <clkiln/filters.h>
#include <inttypes.h>

enum {
    MAX_SIDE = 31,
    MAX_INTEGER_SIDE = 7 /* up to which a sum of 16-bit values fits an int */
};

typedef struct taps {
    size_t count;
    int64_t of[MAX_SIDE];
} taps;

/* Binomial smoothing, with so many of its steps turned into differences. */
static taps sobel_taps(size_t side, size_t order)
{
    taps t = {side > 1 || !order ? side : 3, {1}};
    for (size_t step = 1; step < t.count; step++)
        for (size_t i = step + 1; i-- > 0;)
            t.of[i] = (i ? t.of[i - 1] : 0) + (step + order < t.count ? t.of[i] : -t.of[i]);
    return t;
}

/* As an expression, in which a 0 or a 1 costs nothing. */
static void write_sum(kiln_buffer *code, const char *before, const taps *t, const char *at)
{
    kiln_buffer_puts(code, before);
    for (size_t i = 0; i < t->count; i++)
        if (t->of[i])
            kiln_buffer_printf(code, " + (SUM_T)%" PRId64 " * %s(%d)", t->of[i], at, (int)i - (int)t->count / 2);
}

/* The code that assigns a partial. The taps of a window that is summed in ints each fit a signed byte. */
static void write_across(kiln_buffer *code, const char *partial, const taps *t, bool fits_int)
{
    if (!fits_int) {
        kiln_buffer_printf(code, "%s =", partial);
        write_sum(code, "", t, "a");
        kiln_buffer_puts(code, ";");
        return;
    }
    kiln_buffer_puts(code, "{ SIGNED_BYTE_SUM(sum, ((const int[]){");
    for (size_t i = 0; i < t->count; i++)
        kiln_buffer_printf(code, "%" PRId64 ", ", t->of[i]);
    write_sum(code, "}),", t, "a");
    kiln_buffer_printf(code, "); %s = sum; }", partial);
}

enum {
    LAPLACIAN = CLKILN_GRADIENT_CROSS + 1
};

/* `function` takes the derivatives that the part has. */
static void finish_derivative(kiln_builder *builder, const taps *smooth, const taps *change, int part,
                              const char *function)
{
    const kiln_operation *op = builder->op;
    bool has_x = part != CLKILN_GRADIENT_Y, has_y = part != CLKILN_GRADIENT_X && part != CLKILN_GRADIENT_CROSS;
    bool is_integer = op->depth < CLKILN_F16, fits_int = op->depth <= CLKILN_S16 && change->count <= MAX_INTEGER_SIDE;
    clkiln_depth sum = fits_int                              ? CLKILN_S32
                       : is_integer && op->call->has_doubles ? CLKILN_F64
                                                             : kiln_work_depth(op->depth);
    kiln_buffer across = {0}, down = {0};
    kiln_builder_define(builder, "SUM_DEPTH", sum);
    kiln_buffer_printf(&down, "%s(", function);
    if (has_x) {
        kiln_builder_add(builder, (clkiln_operand)CLKILN_PARTIAL("changed", sum));
        write_across(&across, "changed", change, fits_int && smooth->count == change->count);
        write_sum(&down, "", part == CLKILN_GRADIENT_CROSS ? change : smooth, "changed");
    }
    if (has_y) {
        kiln_builder_add(builder, (clkiln_operand)CLKILN_PARTIAL("smoothed", sum));
        write_across(&across, "smoothed", smooth, fits_int && smooth->count == change->count);
        write_sum(&down, part == CLKILN_GRADIENT_MAGNITUDE ? "," : "", change, "smoothed");
    }
    kiln_buffer_puts(&down, ")");
    kiln_buffer_check(&across, &op->call->error);
    kiln_buffer_check(&down, &op->call->error);
    builder->desc.code = down.data;
    kiln_builder_finish_stencil(builder, kiln_window_of(change->count, change->count), across.data);
    kiln_buffer_free(&across);
    kiln_buffer_free(&down);
}

static void derive(const kiln_operation *op, const taps *smooth, const taps *change, int part)
{
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    finish_derivative(&builder, smooth, change, part, part == CLKILN_GRADIENT_MAGNITUDE ? "magnitude" : "");
}

void kiln_builder_finish_sobel(kiln_builder *builder, size_t side, const char *function)
{
    const taps smooth = sobel_taps(side, 0), change = sobel_taps(side, 1);
    finish_derivative(builder, &smooth, &change, CLKILN_GRADIENT_MAGNITUDE, function);
}

static void sobel(const kiln_operation *op)
{
    size_t side = kiln_side(op, kiln_number(op, "size"), MAX_SIDE, true);
    const taps smooth = sobel_taps(side, 0), change = sobel_taps(side, 1);
    derive(op, &smooth, &change, kiln_integer(op, "gradient"));
}

static void prewitt(const kiln_operation *op)
{
    derive(op, &(taps){3, {1, 1, 1}}, &(taps){3, {-1, 0, 1}}, kiln_integer(op, "gradient"));
}

static void scharr(const kiln_operation *op)
{
    derive(op, &(taps){3, {3, 10, 3}}, &(taps){3, {-1, 0, 1}}, kiln_integer(op, "gradient"));
}

static void laplace(const kiln_operation *op)
{
    size_t side = kiln_side(op, kiln_number(op, "size"), MAX_SIDE, true);
    const taps smooth = sobel_taps(side, 0), change = sobel_taps(side, 2);
    derive(op, &smooth, &change, LAPLACIAN);
}

static void filter(const kiln_operation *op)
{
    const clkiln_value given = kiln_list(op, "taps");
    int given_width = kiln_integer(op, "width");
    size_t width =
        kiln_side(op, given_width ? given_width : floor(sqrt((double)given.count)), CLKILN_MAX_WINDOW, false);
    size_t height = given.count / width;
    if (width * height != given.count || (!given_width && width != height))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "%zu taps do not make %s", given.count,
                        given_width ? "full rows of that width" : "a square; give the width");
    height = kiln_side(op, (double)height, CLKILN_MAX_WINDOW, false);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_add(&builder,
                     (clkiln_operand)CLKILN_TAPS("taps", kiln_work_depth(op->depth), given.numbers, given.count));
    builder.desc.params.is_total = true;
    kiln_builder_finish_stencil(&builder, kiln_window_of(width, height), NULL);
}

static void separable_filter(const kiln_operation *op)
{
    const clkiln_value across = kiln_list(op, "across"), down = kiln_list(op, "down");
    clkiln_depth work = kiln_work_depth(op->depth);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_TAPS("across", work, across.numbers, across.count));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_TAPS("down", work, down.numbers, down.count));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("h", work));
    kiln_builder_finish_stencil(
        &builder, kiln_window_of(across.count, down.count),
        "WORK_T sum = 0; EACH_DX(dx) sum += across[ACROSS(dx)] * FLOAT_AT(dx, 0, kiln_channel); h = sum");
}

#define FILTER(name, ...)                                                                                       \
    KILN_OP(name, "filters", __VA_ARGS__, KILN_TYPE_PARAM("A's"), KILN_BORDER_PARAMS(REFLECT_101)), KILN_UNARY, \
        KILN_ANY_TYPE, KILN_ONE_PLANE, .infer = kiln_infer_depth, .header = KILN_INCLUDE("filters")
#define GRADIENT                                                                                         \
    KILN_CHOICE_PARAM("gradient", "which derivative", "x", KILN_CHOICES("x", "y", "magnitude", "cross"), \
                      KILN_DEFAULT(CLKILN_GRADIENT_MAGNITUDE), .in_c = "clkiln_gradient_part gradient")
#define SIDE(fallback)                                                                                        \
    KILN_INTEGER_PARAM("size", "the side of the window, which is odd and at most 31; 1 does not smooth", "5", \
                       KILN_DEFAULT(fallback), KILN_RANGE(1, MAX_SIDE))

static const kiln_primitive rows[] = {
    {FILTER("sobel", "Sobel's derivatives", GRADIENT, SIDE(3)), .add_nodes = sobel},
    {FILTER("prewitt", "Prewitt's derivatives", GRADIENT), .add_nodes = prewitt},
    {FILTER("scharr", "Scharr's derivatives", GRADIENT), .add_nodes = scharr},
    {FILTER("laplace", "the sum of the second derivatives", SIDE(1)), .add_nodes = laplace},
    {FILTER("filter", "the weighted sum of each window",
            KILN_LIST_PARAM("taps", "the weights, row by row; they are not mirrored", "1,0,-1,2,0.5,-2,1,0,-1",
                            KILN_RANGE(1, 1 << 20), .in_c = "const double *weights, size_t count"),
            KILN_INTEGER_PARAM("width", "the number of weights in a row, or 0 for a square", "0", KILN_DEFAULT(0),
                               KILN_RANGE(0, CLKILN_MAX_WINDOW))),
     .add_nodes = filter,
     .code = "WINDOW_TOTAL(sum, part += taps[DOWN(dy) * WINDOW_WIDTH + ACROSS(dx)] * FLOAT_AT(dx, dy, kiln_channel)); "
             "out = sum"},
    {FILTER("separable-filter", "a weighted sum along the rows, and then one down the columns",
            KILN_LIST_PARAM("across", "the weights from left to right", "0.1,0.2,0.4,0.2,0.1",
                            KILN_RANGE(1, CLKILN_MAX_WINDOW), .in_c = "const double *across, size_t width"),
            KILN_LIST_PARAM("down", "the weights from top to bottom", "-1,-0.5,0,0.5,1",
                            KILN_RANGE(1, CLKILN_MAX_WINDOW), .in_c = "const double *down, size_t height")),
     .add_nodes = separable_filter, .code = "WORK_T sum = 0; EACH_DY(dy) sum += down[DOWN(dy)] * h(dy); out = sum"},
};

const kiln_op_table kiln_derivative_ops = {"filters.h", rows, KILN_COUNT(rows)};
