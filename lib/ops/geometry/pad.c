/* A picture with a border around it. */
#include "ops/neighbourhood.h"

enum {
    MIN_PIXELS_FOR_PARTS = 1 << 17
};

static void infer(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    outputs->rows += (size_t)kiln_integer(op, "top") + (size_t)kiln_integer(op, "bottom");
    outputs->cols += (size_t)kiln_integer(op, "left") + (size_t)kiln_integer(op, "right");
}

/* The part's corner is at x and y in A. */
static void extrapolate(const kiln_operation *op, clkiln_mat *part, double x, double y)
{
    const kiln_operation step = kiln_step(op, op->inputs[0], &part);
    kiln_builder builder;
    kiln_builder_start(&builder, &step);
    kiln_builder_add_scalar(&builder, "x", CLKILN_S32, x);
    kiln_builder_add_scalar(&builder, "y", CLKILN_S32, y);
    kiln_builder_finish_resample(&builder, kiln_border_of(op), CLKILN_NEAREST);
}

/* A CPU copies the middle far faster than it resamples it. */
static void pad_in_parts(const kiln_operation *op, size_t left, size_t top)
{
    clkiln_mat *a = *op->inputs[0], *out = *op->outputs[0];
    const size_t cols = clkiln_mat_cols(a), rows = clkiln_mat_rows(a), width = clkiln_mat_cols(out);
    const size_t strips[][4] = {{0, 0, width, top},
                                {0, top, left, rows},
                                {left + cols, top, width - left - cols, rows},
                                {0, top + rows, width, clkiln_mat_rows(out) - top - rows}};
    clkiln_mat *middle = kiln_view(op->call, out, left, top, cols, rows);
    kiln_graph_add(op->graph,
                   KILN_SKELETON(map, .code = "a", CLKILN_OPERANDS(CLKILN_IN("a", a), CLKILN_OUT("out", &middle, 0))));
    for (size_t i = 0; i < KILN_COUNT(strips); i++) {
        const size_t *s = strips[i];
        if (s[2] && s[3])
            extrapolate(op, kiln_view(op->call, out, s[0], s[1], s[2], s[3]), (double)s[0] - (double)left,
                        (double)s[1] - (double)top);
    }
}

static void pad(const kiln_operation *op)
{
    clkiln_mat *a = *op->inputs[0], *out = *op->outputs[0];
    const int left = kiln_integer(op, "left"), top = kiln_integer(op, "top");
    size_t x, y;
    if (!op->call->is_gpu && clkiln_mat_rows(a) * clkiln_mat_cols(a) >= MIN_PIXELS_FOR_PARTS &&
        !clkiln_mat_overlap(clkiln_mat_surroundings(a, &x, &y), out))
        pad_in_parts(op, (size_t)left, (size_t)top);
    else
        extrapolate(op, out, -left, -top);
}

#define WIDTH(name, summary) KILN_INTEGER_PARAM(name, summary, "8", KILN_DEFAULT(0), KILN_RANGE(0, CLKILN_MAX_SIDE))

static const kiln_primitive rows[] = {
    {KILN_GEOMETRY("pad", "A with a border around it", WIDTH("top", "the rows that are added above"),
                   WIDTH("bottom", "the rows that are added below"),
                   WIDTH("left", "the columns that are added on the left"),
                   WIDTH("right", "the columns that are added on the right"), KILN_BORDER_PARAMS(CONSTANT)),
     KILN_UNARY, .infer = infer, .add_nodes = pad, .code = "a(col + x, row + y)"},
};

const kiln_op_table kiln_pad_ops = {"geometry.h", rows, KILN_COUNT(rows)};
