/* Primitives of morphology, with a rectangle. */
#include "ops/filters/sliding.h"

/* Iterations of a rectangle are one larger rectangle. */
static kiln_window window_of(const kiln_operation *op)
{
    size_t times = (size_t)kiln_integer(op, "iterations");
    kiln_window w = kiln_window_param(op, false);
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

typedef enum subtraction {
    MINUS_OTHER,
    FROM_OTHER,
} subtraction;

/* The extreme of each window, or its difference from `other` unless that is NULL. */
static void take_extreme(const kiln_operation *op, bool is_max, clkiln_mat **other, subtraction how)
{
    static const char *const differences[] = {"MINUS(a, b)", "MINUS(b, a)"};
    static const char *const fused[] = {"FOLD(EACH_DY, h, IS_MAX); out = MINUS(extreme, b)",
                                        "FOLD(EACH_DY, h, IS_MAX); out = MINUS(b, (WIDE)extreme)"};
    const kiln_window window = window_of(op);
    clkiln_combiner combiner = is_max ? CLKILN_MAX : CLKILN_MIN;

    kiln_builder builder;
    if (kiln_should_slide(op->call, &window)) {
        clkiln_mat *extremes = other ? like_input(op) : NULL;
        kiln_operation step = kiln_step(op, op->inputs[0], other ? &extremes : op->outputs[0]);
        kiln_slide(&step, &window, combiner);
        if (!other)
            return;
        step = kiln_step(op, &extremes, op->outputs[0]);
        kiln_builder_start(&builder, &step);
        kiln_builder_add(&builder, (clkiln_operand)CLKILN_IN_LIST("b", other));
        builder.desc.code = differences[how];
        kiln_builder_finish(&builder);
        return;
    }
    kiln_builder_start(&builder, op);
    kiln_builder_define(&builder, "IS_MAX", is_max);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("h", op->depth));
    if (other)
        kiln_builder_add(&builder, (clkiln_operand)CLKILN_IN_LIST("b", other));
    builder.desc.code = other ? fused[how] : "FOLD(EACH_DY, h, IS_MAX); out = (T)extreme";
    kiln_builder_finish_stencil(&builder, window, "FOLD(EACH_DX, a, IS_MAX); h = (T)extreme");
}

static void erode(const kiln_operation *op)
{
    take_extreme(op, false, NULL, MINUS_OTHER);
}

static void dilate(const kiln_operation *op)
{
    take_extreme(op, true, NULL, MINUS_OTHER);
}

static void one_then_the_other(const kiln_operation *op, bool dilates_first, clkiln_mat **other)
{
    clkiln_mat *between = like_input(op);
    kiln_operation step = kiln_step(op, op->inputs[0], &between);
    take_extreme(&step, dilates_first, NULL, MINUS_OTHER);
    step = kiln_step(op, &between, op->outputs[0]);
    take_extreme(&step, !dilates_first, other, dilates_first ? MINUS_OTHER : FROM_OTHER);
}

static void opening(const kiln_operation *op)
{
    one_then_the_other(op, false, NULL);
}

static void closing(const kiln_operation *op)
{
    one_then_the_other(op, true, NULL);
}

static void top_hat(const kiln_operation *op)
{
    one_then_the_other(op, false, op->inputs[0]);
}

static void black_hat(const kiln_operation *op)
{
    one_then_the_other(op, true, op->inputs[0]);
}

static void gradient(const kiln_operation *op)
{
    const kiln_window window = window_of(op);
    if (window.above + window.below > 8 || window.left + window.right > 8) {
        clkiln_mat *minima = like_input(op);
        kiln_operation step = kiln_step(op, op->inputs[0], &minima);
        take_extreme(&step, false, NULL, MINUS_OTHER);
        take_extreme(op, true, &minima, MINUS_OTHER);
        return;
    }
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("low", op->depth));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("high", op->depth));
    builder.desc.code = "WIDE peak; { FOLD(EACH_DY, high, true); peak = (T)extreme; } FOLD(EACH_DY, low, false); out = "
                        "MINUS(peak, extreme)";
    kiln_builder_finish_stencil(
        &builder, window, "{ FOLD(EACH_DX, a, true); high = (T)extreme; } FOLD(EACH_DX, a, false); low = (T)extreme");
}

#define MORPHOLOGY(name, summary)                                                                                     \
    KILN_OP(name, "morphology", summary, KILN_WINDOW_PARAM,                                                           \
            KILN_INTEGER_PARAM("iterations", "how often each erosion and dilation is repeated", "1", KILN_DEFAULT(1), \
                               KILN_RANGE(1, CLKILN_MAX_WINDOW)),                                                     \
            KILN_BORDER_PARAM(CONSTANT),                                                                              \
            KILN_FILL_PARAM("the pixel of a constant border (default: one that does not count)", KILN_OPTIONAL)),     \
        KILN_UNARY, KILN_WITH_LONGS, KILN_ONE_PLANE, .header = KILN_INCLUDE("filters")

static const kiln_primitive rows[] = {
    {MORPHOLOGY("erode", "the minimum of each window"), .add_nodes = erode},
    {MORPHOLOGY("dilate", "the maximum of each window"), .add_nodes = dilate},
    {MORPHOLOGY("gradient", "the dilation minus the erosion"), .add_nodes = gradient},
    {MORPHOLOGY("open", "an erosion followed by a dilation"), .add_nodes = opening},
    {MORPHOLOGY("close", "a dilation followed by an erosion"), .add_nodes = closing},
    {MORPHOLOGY("top-hat", "A minus its opening"), .add_nodes = top_hat},
    {MORPHOLOGY("black-hat", "the closing of A, minus A"), .add_nodes = black_hat},
};

const kiln_op_table kiln_morphology_ops = {"filters.h", rows, KILN_COUNT(rows)};
