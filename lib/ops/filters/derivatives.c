/* Primitives that apply taps: derivatives, and the caller's own. */
#include "ops/neighbourhood.h"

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

enum {
    LAPLACIAN = CLKILN_GRADIENT_CROSS + 1
};

static void derive(const kiln_operation *op, const taps *smooth, const taps *change, int part, size_t type_param)
{
    bool has_x = part != CLKILN_GRADIENT_Y, has_y = part != CLKILN_GRADIENT_X && part != CLKILN_GRADIENT_CROSS;
    bool is_integer = op->depth < CLKILN_F16, fits_int = op->depth <= CLKILN_S16 && change->count <= MAX_INTEGER_SIDE;
    clkiln_depth sum = fits_int                              ? CLKILN_S32
                       : is_integer && op->call->has_doubles ? CLKILN_F64
                                                             : kiln_work_depth(op->depth);
    kiln_buffer across = {0}, down = {0};
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    kiln_builder_define(&builder, "sum_depth", sum);
    kiln_buffer_puts(&down, part == CLKILN_GRADIENT_MAGNITUDE ? "magnitude(" : "(");
    if (has_x) {
        kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("changed", sum));
        write_sum(&across, "changed =", change, "a");
        write_sum(&down, "", part == CLKILN_GRADIENT_CROSS ? change : smooth, "changed");
    }
    if (has_y) {
        kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("smoothed", sum));
        write_sum(&across, "; smoothed =", smooth, "a");
        write_sum(&down, part == CLKILN_GRADIENT_MAGNITUDE ? "," : "", change, "smoothed");
    }
    kiln_buffer_puts(&down, ")");
    kiln_buffer_check(&across, &op->call->error);
    kiln_buffer_check(&down, &op->call->error);
    builder.desc.code = down.data;
    kiln_builder_stencil(op, &builder, across.data,
                         &(kiln_skeleton_params){.window = kiln_window_of(change->count, change->count)},
                         CLKILN_BORDER_REFLECT_101, kiln_out_type(op, type_param, op->depth));
    kiln_buffer_free(&across);
    kiln_buffer_free(&down);
}

static void sobel(kiln_operation *op)
{
    size_t side = kiln_side(op, kiln_number(op, 1), MAX_SIDE, true);
    const taps smooth = sobel_taps(side, 0), change = sobel_taps(side, 1);
    derive(op, &smooth, &change, (int)kiln_number(op, 0), 2);
}

static void by_three_taps(kiln_operation *op)
{
    derive(op, op->primitive->more, &(taps){3, {-1, 0, 1}}, (int)kiln_number(op, 0), 1);
}

static void laplace(kiln_operation *op)
{
    size_t side = kiln_side(op, kiln_number(op, 0), MAX_SIDE, true);
    const taps smooth = sobel_taps(side, 0), change = sobel_taps(side, 2);
    derive(op, &smooth, &change, LAPLACIAN, 1);
}

static void filter(kiln_operation *op)
{
    const clkiln_value given = op->values[0];
    double columns = kiln_number(op, 1) != 0 ? kiln_number(op, 1) : floor(sqrt((double)given.count));
    size_t width = kiln_side(op, columns, CLKILN_MAX_WINDOW, false), height = given.count / width;
    if (width * height != given.count || (kiln_number(op, 1) == 0 && width != height))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "%zu taps do not make %s", given.count,
                        kiln_number(op, 1) != 0 ? "whole rows of that width" : "a square; give the width");
    height = kiln_side(op, (double)height, CLKILN_MAX_WINDOW, false);
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    kiln_builder_add(&builder,
                     (clkiln_operand)CLKILN_TAPS("taps", kiln_work_depth(op->depth), given.numbers, given.count));
    kiln_builder_stencil(op, &builder, NULL,
                         &(kiln_skeleton_params){.window = kiln_window_of(width, height), .is_total = true},
                         CLKILN_BORDER_REFLECT_101, kiln_out_type(op, 2, op->depth));
}

static void separable_filter(kiln_operation *op)
{
    const clkiln_value across = op->values[0], down = op->values[1];
    clkiln_depth work = kiln_work_depth(op->depth);
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_TAPS("across", work, across.numbers, across.count));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_TAPS("down", work, down.numbers, down.count));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("h", work));
    kiln_builder_stencil(
        op, &builder, "WORK_T sum = 0; EACH_DX(dx) sum += across[ACROSS(dx)] * REAL_AT(dx, 0, kiln_channel); h = sum",
        &(kiln_skeleton_params){.window = kiln_window_of(across.count, down.count)}, CLKILN_BORDER_REFLECT_101,
        kiln_out_type(op, 2, op->depth));
}

static const char *const parts[] = {"x", "y", "magnitude", "cross", NULL};

#define ROW(name, summary, ...)                                                                                      \
    {name,       "filters",     summary,                                                                             \
     KILN_UNARY, KILN_ANY_TYPE, .params = {__VA_ARGS__, KILN_TYPE_PARAM("A's"), KILN_BORDER_PARAMS("reflect-101")}}, \
        .runs_entries_apart = true, .header = KILN_INCLUDE("filters")
#define PART                                                                              \
    KILN_PARAM(KILN_NOT_PASSED, "gradient", "which derivative", CLKILN_PARAM_CHOICE, "x", \
               KILN_OPTIONAL(CLKILN_GRADIENT_MAGNITUDE), .choices = parts)
#define SIDE(preset)                                                                                                   \
    KILN_PARAM(KILN_NOT_PASSED, "size", "the window's side, which is odd; 1 does not smooth", CLKILN_PARAM_WHOLE, "5", \
               KILN_OPTIONAL(preset), .least = 1, .most = MAX_SIDE)
#define TAPS(name, summary, example, limit) \
    KILN_PARAM(KILN_NOT_PASSED, name, summary, CLKILN_PARAM_LIST, example, .least = 1, .most = (limit))

static const kiln_primitive rows[] = {
    {ROW("sobel", "Sobel's derivatives", PART, SIDE(3)), .add_nodes = sobel},
    {ROW("prewitt", "Prewitt's derivatives", PART), .add_nodes = by_three_taps, .more = &(const taps){3, {1, 1, 1}}},
    {ROW("scharr", "Scharr's derivatives", PART), .add_nodes = by_three_taps, .more = &(const taps){3, {3, 10, 3}}},
    {ROW("laplace", "the sum of the second derivatives", SIDE(1)), .add_nodes = laplace},
    {ROW("filter", "the sum of each window, weighed by taps",
         TAPS("taps", "row by row; they are not mirrored", "1,0,-1,2,0.5,-2,1,0,-1", 1 << 20),
         KILN_PARAM(KILN_NOT_PASSED, "width", "taps in a row; 0 for a square", CLKILN_PARAM_WHOLE, "0",
                    KILN_OPTIONAL(0), .most = CLKILN_MAX_WINDOW)),
     .add_nodes = filter,
     .code = "WINDOW_TOTAL(sum, part += taps[DOWN(dy) * WINDOW_WIDTH + ACROSS(dx)] * REAL_AT(dx, dy, kiln_channel)); "
             "out = sum"},
    {ROW("separable-filter", "taps along the rows, and then down the columns",
         TAPS("across", "from left to right", "0.1,0.2,0.4,0.2,0.1", CLKILN_MAX_WINDOW),
         TAPS("down", "from top to bottom", "-1,-0.5,0,0.5,1", CLKILN_MAX_WINDOW)),
     .add_nodes = separable_filter, .code = "WORK_T sum = 0; EACH_DY(dy) sum += down[DOWN(dy)] * h(dy); out = sum"},
};

const kiln_family kiln_derivatives = {rows, KILN_COUNT(rows)};

clkiln_status clkiln_sobel(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient, int size,
                           clkiln_depth depth, clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT,
              KILN_WITH(KILN_ONE(gradient), KILN_ONE(size), KILN_UNLESS_ZERO(depth), KILN_ONE(border)));
}

#define THREE_TAP_FUNCTION(name)                                                                                       \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient, clkiln_depth depth, \
                                clkiln_border border, clkiln_mat **out, clkiln_error **error)                          \
    {                                                                                                                  \
        KILN_CALL(KILN_FROM(a), KILN_TO_OUT,                                                                           \
                  KILN_WITH(KILN_ONE(gradient), KILN_UNLESS_ZERO(depth), KILN_ONE(border)));                           \
    }
THREE_TAP_FUNCTION(prewitt)
THREE_TAP_FUNCTION(scharr)
KILN_SIZED_FUNCTION(laplace)

clkiln_status clkiln_filter(clkiln_queue *queue, clkiln_mat *a, const double *weights, size_t count, int width,
                            clkiln_depth depth, clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT,
              KILN_WITH({weights, count}, KILN_ONE(width), KILN_UNLESS_ZERO(depth), KILN_ONE(border)));
}

clkiln_status clkiln_separable_filter(clkiln_queue *queue, clkiln_mat *a, const double *across, size_t width,
                                      const double *down, size_t height, clkiln_depth depth, clkiln_border border,
                                      clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT,
              KILN_WITH({across, width}, {down, height}, KILN_UNLESS_ZERO(depth), KILN_ONE(border)));
}
