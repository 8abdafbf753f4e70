/* Primitives of morphology. */
#include "ops/filters/element.h"
#include "ops/filters/sliding.h"

#include <clkiln/filters.h>

/* Iterations of a rectangle are one larger rectangle. */
static kiln_element element_of(const kiln_operation *op)
{
    size_t times = (size_t)kiln_integer(op, "iterations");
    kiln_element e = kiln_element_param(op);
    const kiln_window w = {e.window.left * times, e.window.right * times, e.window.above * times,
                           e.window.below * times};
    if (w.left + w.right >= CLKILN_MAX_WINDOW || w.above + w.below >= CLKILN_MAX_WINDOW)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "the iterations make a window of more than %d pixels a side",
                        CLKILN_MAX_WINDOW);
    e.window = e.count ? e.window : w;
    return e;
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

/* The extreme under the element, or its difference from `other` unless that is NULL. */
static void apply_once(const kiln_operation *op, const kiln_element *e, bool is_max, clkiln_mat **other,
                       subtraction how)
{
    static const char *const differences[] = {"MINUS(a, b)", "MINUS(b, a)"};
    static const char *const fused[] = {"out = MINUS((T)extreme, b)", "out = MINUS(b, (WIDE)extreme)"};
    const char *finish = other ? fused[how] : "out = (T)extreme";

    kiln_builder builder;
    if (e->count ? !kiln_element_suits_stencil(op, e) : kiln_should_slide(op->call, &e->window)) {
        clkiln_mat *extremes = other ? like_input(op) : NULL;
        kiln_operation step = kiln_step(op, op->inputs[0], other ? &extremes : op->outputs[0]);
        if (e->count)
            kiln_fold_chords(&step, e, is_max);
        else
            kiln_slide(&step, &e->window, is_max ? CLKILN_MAX : CLKILN_MIN);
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
    if (other)
        kiln_builder_add(&builder, (clkiln_operand)CLKILN_IN_LIST("b", other));
    if (e->count) {
        kiln_builder_finish_element(&builder, e, finish);
        return;
    }
    kiln_short_text code = {0};
    kiln_short_text_add(op->call, &code, "FOLD(EACH_DY, h, IS_MAX); ");
    kiln_short_text_add(op->call, &code, finish);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("h", op->depth));
    builder.desc.code = code.text;
    kiln_builder_finish_stencil(&builder, e->window, "FOLD(EACH_DX, a, IS_MAX); h = (T)extreme");
}

/* Replicating the edge stands for a border that does not count only under a rectangle. */
static void give_neutral_fill(kiln_operation *op, bool is_max)
{
    static const double fills[] = {(double)INFINITY, -(double)INFINITY};
    const clkiln_op_param *const *params = op->primitive->info.params;
    for (size_t i = 0; params[i]; i++)
        if (strcmp(params[i]->name, "fill") == 0 && !op->values[i].count)
            op->values[i] = (clkiln_value){&fills[is_max], 1};
}

static void take_extreme(const kiln_operation *op, bool is_max, clkiln_mat **other, subtraction how)
{
    const kiln_element e = element_of(op);
    clkiln_mat *from = *op->inputs[0], *to = NULL;
    kiln_operation step = kiln_step(op, &from, &to);
    if (e.count)
        give_neutral_fill(&step, is_max);
    for (int left = e.count ? kiln_integer(op, "iterations") : 1; left > 0 && !op->call->error; left--, from = to) {
        to = left > 1 ? like_input(op) : *op->outputs[0];
        apply_once(&step, &e, is_max, left > 1 ? NULL : other, how);
    }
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
    const kiln_element e = element_of(op);
    const kiln_window window = e.window;
    if (e.count || window.above + window.below > 8 || window.left + window.right > 8) {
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

static void morphology(const kiln_operation *op)
{
    static void (*const operations[])(const kiln_operation *) = {
        [CLKILN_MORPH_ERODE] = erode,        [CLKILN_MORPH_DILATE] = dilate,     [CLKILN_MORPH_OPEN] = opening,
        [CLKILN_MORPH_CLOSE] = closing,      [CLKILN_MORPH_GRADIENT] = gradient, [CLKILN_MORPH_TOP_HAT] = top_hat,
        [CLKILN_MORPH_BLACK_HAT] = black_hat};
    operations[kiln_integer(op, "operation")](op);
}

#define PARAMS(element_in_c, kernel_in_c)                                                                         \
    KILN_WINDOW_PARAM,                                                                                            \
        KILN_INTEGER_PARAM("iterations", "how often each erosion and dilation is repeated", "1", KILN_DEFAULT(1), \
                           KILN_RANGE(1, CLKILN_MAX_WINDOW)),                                                     \
        KILN_BORDER_PARAM(CONSTANT),                                                                              \
        KILN_FILL_PARAM("the pixel of a constant border (default: one that does not count)", KILN_OPTIONAL),      \
        KILN_CHOICE_PARAM("element", "the part of the window that counts", "ellipse",                             \
                          KILN_CHOICES("rectangle", "cross", "ellipse"), KILN_DEFAULT(0), .in_c = (element_in_c), \
                          .has_unusual_example = true),                                                           \
        KILN_LIST_PARAM("kernel",                                                                                 \
                        "a number for each pixel of the window, row by row, which is 0 for those that do not "    \
                        "count; if it is given, it replaces the element",                                         \
                        "0,1,1,0,1,0,1,1,0", KILN_OPTIONAL, KILN_RANGE(1, 1 << 20), .in_c = (kernel_in_c),        \
                        .has_unusual_example = true)
#define FIELDS KILN_UNARY, KILN_WITH_LONGS, KILN_ONE_PLANE, .header = KILN_INCLUDE("filters")
#define MORPHOLOGY(name, summary) KILN_OP(name, "morphology", summary, PARAMS("", "")), FIELDS

static const kiln_primitive rows[] = {
    {MORPHOLOGY("erode", "the minimum of each window"), .add_nodes = erode},
    {MORPHOLOGY("dilate", "the maximum of each window"), .add_nodes = dilate},
    {MORPHOLOGY("gradient", "the dilation minus the erosion"), .add_nodes = gradient},
    {MORPHOLOGY("open", "an erosion followed by a dilation"), .add_nodes = opening},
    {MORPHOLOGY("close", "a dilation followed by an erosion"), .add_nodes = closing},
    {MORPHOLOGY("top-hat", "A minus its opening"), .add_nodes = top_hat},
    {MORPHOLOGY("black-hat", "the closing of A, minus A"), .add_nodes = black_hat},
    {KILN_OP("morphology", "morphology", "any of the operations of morphology, with any element",
             KILN_CHOICE_PARAM("operation", "which one", "dilate",
                               KILN_CHOICES("erode", "dilate", "open", "close", "gradient", "top-hat", "black-hat"),
                               .in_c = "clkiln_morph operation"),
             PARAMS("clkiln_element element", "const double *kernel, size_t count")),
     FIELDS,
     .info.details =
         "The shapes are those of OpenCV's getStructuringElement, and a dilation does not mirror the kernel. The "
         "time grows with the number of runs in the element's rows, and so with the side of a convex one. "
         "Each small element compiles a separate program.",
     .add_nodes = morphology},
};

const kiln_op_table kiln_morphology_ops = {"filters.h", rows, KILN_COUNT(rows)};
