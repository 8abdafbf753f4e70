/* Primitives of morphology, with a rectangle. */
#include "ops/neighbourhood.h"

#include <clkiln/filters.h>

/* Iterations of a rectangle are one larger rectangle. */
static kiln_window window_of(const kiln_operation *op)
{
    size_t times = (size_t)kiln_number(op, 1), width = kiln_side(op, kiln_pair(op, 0, 0), CLKILN_MAX_WINDOW, false);
    kiln_window w = kiln_window_of(width, kiln_side(op, kiln_pair(op, 0, 1), CLKILN_MAX_WINDOW, false));
    w = (kiln_window){w.left * times, w.right * times, w.above * times, w.below * times};
    if (w.left + w.right >= CLKILN_MAX_WINDOW || w.above + w.below >= CLKILN_MAX_WINDOW)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "the iterations make a window of more than %d pixels a side",
                        CLKILN_MAX_WINDOW);
    return w;
}

static clkiln_mat *like_input(const kiln_operation *op)
{
    const clkiln_mat *input = *op->inputs[0];
    return kiln_temporary(op->call, clkiln_mat_rows(input), clkiln_mat_cols(input), clkiln_mat_type(input));
}

typedef enum ending {
    LESS_OTHER,
    FROM_OTHER,
} ending;

/* The extreme of each window, or with `other` its difference with that. */
static void take_extreme(const kiln_operation *op, bool is_most, clkiln_mat **other, ending how)
{
    static const char *const differences[] = {"(WIDE)a - b", "(WIDE)b - a"};
    static const char *const fused[] = {"FOLD(EACH_DY, h, IS_MOST); out = (WIDE)extreme - b",
                                        "FOLD(EACH_DY, h, IS_MOST); out = b - (WIDE)extreme"};
    const kiln_window window = window_of(op);
    clkiln_type type = clkiln_type_make(op->depth, op->channels);
    clkiln_combiner combiner = is_most ? CLKILN_MAX : CLKILN_MIN;

    kiln_builder builder;
    if (kiln_should_slide(op->call, &window)) {
        clkiln_mat *extremes = other ? like_input(op) : NULL;
        kiln_operation step = kiln_step(op, op->inputs[0], other ? &extremes : op->outputs[0]);
        kiln_slide(&step, kiln_border_of(op, CLKILN_BORDER_CONSTANT), &window, combiner);
        if (!other)
            return;
        step = kiln_step(op, &extremes, op->outputs[0]);
        kiln_builder_start(&step, &builder);
        kiln_builder_add(&builder, (clkiln_operand)CLKILN_IN_LIST("b", other));
        builder.desc.code = differences[how];
        kiln_builder_map(&step, &builder, type);
        return;
    }
    kiln_builder_start_with_source(op, &builder);
    kiln_builder_define(&builder, "is_most", is_most);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("h", op->depth));
    if (other)
        kiln_builder_add(&builder, (clkiln_operand)CLKILN_IN_LIST("b", other));
    builder.desc.code = other ? fused[how] : "FOLD(EACH_DY, h, IS_MOST); out = (T)extreme";
    kiln_builder_stencil(op, &builder, "FOLD(EACH_DX, a, IS_MOST); h = (T)extreme",
                         &(kiln_skeleton_params){.window = window}, CLKILN_BORDER_CONSTANT, type);
}

static void erode(kiln_operation *op)
{
    take_extreme(op, false, NULL, LESS_OTHER);
}

static void dilate(kiln_operation *op)
{
    take_extreme(op, true, NULL, LESS_OTHER);
}

static void one_then_the_other(const kiln_operation *op, bool dilates_first, clkiln_mat **other)
{
    clkiln_mat *between = like_input(op);
    kiln_operation step = kiln_step(op, op->inputs[0], &between);
    take_extreme(&step, dilates_first, NULL, LESS_OTHER);
    step = kiln_step(op, &between, op->outputs[0]);
    take_extreme(&step, !dilates_first, other, dilates_first ? LESS_OTHER : FROM_OTHER);
}

static void open_up(kiln_operation *op)
{
    one_then_the_other(op, false, NULL);
}

static void close_up(kiln_operation *op)
{
    one_then_the_other(op, true, NULL);
}

static void top_hat(kiln_operation *op)
{
    one_then_the_other(op, false, op->inputs[0]);
}

static void black_hat(kiln_operation *op)
{
    one_then_the_other(op, true, op->inputs[0]);
}

static void gradient(kiln_operation *op)
{
    const kiln_window window = window_of(op);
    if (window.above + window.below > 8 || window.left + window.right > 8) {
        clkiln_mat *least = like_input(op);
        kiln_operation step = kiln_step(op, op->inputs[0], &least);
        take_extreme(&step, false, NULL, LESS_OTHER);
        take_extreme(op, true, &least, LESS_OTHER);
        return;
    }
    kiln_builder builder;
    kiln_builder_start_with_source(op, &builder);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("low", op->depth));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("high", op->depth));
    builder.desc.code =
        "WIDE most; { FOLD(EACH_DY, high, true); most = (T)extreme; } FOLD(EACH_DY, low, false); out = most - extreme";
    kiln_builder_stencil(
        op, &builder, "{ FOLD(EACH_DX, a, true); high = (T)extreme; } FOLD(EACH_DX, a, false); low = (T)extreme",
        &(kiln_skeleton_params){.window = window}, CLKILN_BORDER_CONSTANT, clkiln_type_make(op->depth, op->channels));
}

#define ROW(name, summary, function)                                                                               \
    {name,                                                                                                         \
     "morphology",                                                                                                 \
     summary,                                                                                                      \
     KILN_UNARY,                                                                                                   \
     KILN_ANY_TYPE,                                                                                                \
     .params = {KILN_SIZE_PARAM,                                                                                   \
                KILN_PARAM(KILN_NOT_PASSED, "iterations", "of each erosion and dilation", CLKILN_PARAM_WHOLE, "1", \
                           KILN_OPTIONAL(1), .least = 1, .most = CLKILN_MAX_WINDOW),                               \
                KILN_BORDER_PARAM("constant"),                                                                     \
                KILN_FILL_PARAM("a constant border's pixel (default: one that does not count)", (double)NAN)}},    \
        .add_nodes = (function), .runs_entries_apart = true, .header = KILN_INCLUDE("filters")

static const kiln_primitive rows[] = {
    {ROW("erode", "the least of each window", erode)},
    {ROW("dilate", "the greatest of each window", dilate)},
    {ROW("gradient", "the dilation less the erosion", gradient)},
    {ROW("open", "an erosion, then a dilation", open_up)},
    {ROW("close", "a dilation, then an erosion", close_up)},
    {ROW("top-hat", "A less its opening", top_hat)},
    {ROW("black-hat", "the closing less A", black_hat)},
};

const kiln_family kiln_morphology = {rows, KILN_COUNT(rows)};

#define FUNCTION(name)                                                                                     \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations, \
                                clkiln_border border, clkiln_mat **out, clkiln_error **error)              \
    {                                                                                                      \
        KILN_CALL(KILN_FROM(a), KILN_TO_OUT,                                                               \
                  KILN_WITH({CLKILN_VALUES(width, height)}, KILN_ONE(iterations), KILN_ONE(border)));      \
    }

FUNCTION(erode)
FUNCTION(dilate)
FUNCTION(gradient)
FUNCTION(open)
FUNCTION(close)
FUNCTION(top_hat)
FUNCTION(black_hat)
