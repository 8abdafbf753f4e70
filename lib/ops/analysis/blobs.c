/* Primitives that label connected pixels. */
#include "ops/neighbourhood.h"

#include <clkiln/analysis.h>

enum {
    MARKS_IN_A_ROW = 1024
};

#define TILES .per_group = {"32", "KILN_TILE_ROWS"}
static const kiln_tunables tiles_gpu = {
    {CLKILN_AXIS("KILN_GROUP_X", "128", "64"), CLKILN_AXIS("KILN_GROUP_Y", "1")}, .local = {"KILN_GROUP_X"}, TILES};
static const kiln_tunables tiles_cpu = {{CLKILN_AXIS("KILN_GROUP_X", "1"), CLKILN_AXIS("KILN_GROUP_Y", "1")}, TILES};
static const kiln_template label_templates[] = {
    {"ops/label.cl", "label_tiles", &tiles_gpu, &tiles_cpu},
    {"ops/label.cl", "label_seams", &tiles_gpu, &tiles_cpu},
    {"ops/label.cl", "label_roots", &tiles_gpu, &tiles_cpu},
};

static const kiln_tunables marks_gpu = {{CLKILN_AXIS("KILN_GROUP", "128", "64"), CLKILN_AXIS("KILN_LANES", "4")},
                                        .per_item = {"KILN_LANES"},
                                        .local = {"KILN_GROUP"}};
static const kiln_tunables marks_cpu = {{CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_LANES", "16384")},
                                        .per_item = {"KILN_LANES"}};
static const kiln_template mark_template = {"ops/mark.cl", "mark", &marks_gpu, &marks_cpu};

/* Returns the pixels. */
static size_t check_size(const kiln_operation *op, const clkiln_mat_desc *shape)
{
    if (shape->rows * shape->cols >= INT32_MAX - MARKS_IN_A_ROW)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "a label has 31 bits, too few for %s", KILN_SHAPE(shape));
    return shape->rows * shape->cols;
}

static void label(kiln_operation *op)
{
    kiln_call *call = op->call;
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    double connectivity = kiln_number(op, 0);
    if (connectivity != 4 && connectivity != 8)
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "connectivity is 4 or 8, not %g", connectivity);
    size_t pixels = check_size(op, &shape);
    clkiln_mat *forest = kiln_temporary(call, shape.rows, shape.cols, CLKILN_S32C1);
    clkiln_arg args[KILN_MAX_ARGS];
    kiln_dispatch dispatch = {.over = forest, .work = {shape.cols, shape.rows}, .args = args};
    kiln_dispatch_define(&dispatch, "DIAGONAL", connectivity == 8);
    kiln_dispatch_define(&dispatch, "KILN_TILE_ROWS", op->depth <= CLKILN_S16 ? 128 : 64);
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(forest, CLKILN_PTR_ONLY));
    kiln_dispatch_source(&dispatch, &(kiln_source){.pixels = *op->inputs[0], .border = CLKILN_BORDER_CONSTANT});
    /* The forest that the last two leave differs from run to run, so a sweep could not check them. */
    for (size_t i = 0; pixels && i < KILN_COUNT(label_templates); i++) {
        dispatch.kernel = &label_templates[i];
        dispatch.is_untunable = true;
        kiln_add_dispatch(call, &dispatch);
    }
    kiln_graph_add(
        op->graph,
        KILN_SKELETON(map, .code = "int at = parent; while (at >= 0 && forest[at] != at) at = forest[at]; out = at + 1",
                      CLKILN_OPERANDS(CLKILN_IN("parent", forest), CLKILN_TABLE("forest", forest),
                                      CLKILN_OUT("out", op->outputs[0], CLKILN_S32C1))));
}

/* The labels in use are marked in rows, and a label's number is how many marks there are up to its own. */
static void renumber(kiln_operation *op)
{
    static const char number[] =
        "const uint at = a - 1, line = at / 1024, above = at - 1024;"
        "out = a == 0 ? 0 : at >= pixels ? -1 : sums[at] + (line ? sums[above | 1023] - sums[above] : 0)";
    kiln_call *call = op->call;
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    size_t pixels = check_size(op, &shape), lines = pixels / MARKS_IN_A_ROW + 1;
    clkiln_mat *marks = kiln_temporary(call, lines, MARKS_IN_A_ROW, CLKILN_U8C1),
               *sums = kiln_temporary(call, lines, MARKS_IN_A_ROW, CLKILN_S32C1);
    kiln_add_zero(call, marks);
    clkiln_arg args[] = {clkiln_arg_mat(*op->inputs[0], CLKILN_READ_ONLY), clkiln_arg_mat(marks, CLKILN_PTR_ONLY)};
    if (pixels)
        kiln_add_dispatch(call, &(kiln_dispatch){.kernel = &mark_template,
                                                 .over = *op->inputs[0],
                                                 .work = {shape.cols, shape.rows},
                                                 .args = args,
                                                 .arg_count = KILN_COUNT(args)});
    kiln_graph_add(op->graph, KILN_SKELETON(scan, .first = "mark", .code = "sum",
                                            CLKILN_OPERANDS(CLKILN_IN("mark", marks), CLKILN_PARTIAL("sum", CLKILN_S32),
                                                            CLKILN_OUT("out", &sums, 0))));
    kiln_graph_add(op->graph,
                   KILN_SKELETON(map, .code = number,
                                 CLKILN_OPERANDS(CLKILN_IN_LIST("a", op->inputs[0]), CLKILN_TABLE("sums", sums),
                                                 CLKILN_SCALAR_OF("pixels", CLKILN_U32, (double)pixels),
                                                 CLKILN_OUT("out", op->outputs[0], CLKILN_S32C1))));
    if (op->output_count > 1) {
        clkiln_mat *last = kiln_view(call, sums, MARKS_IN_A_ROW - 1, lines - 1, 1, 1);
        clkiln_mat *count =
            kiln_make_output(call, "the count", op->outputs[1], CLKILN_MAT(.rows = 1, .cols = 1, .type = CLKILN_S32C1));
        if (clkiln_mat_overlap(count, *op->outputs[0]))
            kiln_call_raise(call, CLKILN_ERROR_INVALID, "the count overlaps the output");
        kiln_add_copy(call, last, count);
    }
}

static const kiln_primitive rows[] = {
    {{"label", "blobs", "for each pixel that is not 0, 1 plus the index of its blob's first pixel, as S32", KILN_UNARY,
      .depths = KILN_ALL_DEPTHS, .channels = KILN_CHANNELS(1, 1),
      .params = {KILN_PARAM(KILN_NOT_PASSED, "connectivity", "4 or 8 neighbours", CLKILN_PARAM_WHOLE, "4",
                            KILN_OPTIONAL(8), .least = 4, .most = 8)}},
     .add_nodes = label,
     .runs_entries_apart = true},
    {{"renumber", "blobs", "labels as 1, 2, 3 and so on, in their order", KILN_TAKES(1, "LABELS"),
      .outputs = "OUTPUT [COUNT]", .least_outputs = 1, .most_outputs = 2, .depths = KILN_BIT(CLKILN_S32),
      .channels = KILN_CHANNELS(1, 1)},
     .add_nodes = renumber,
     .runs_entries_apart = true},
};

const kiln_family kiln_blobs = {rows, KILN_COUNT(rows)};

clkiln_status clkiln_label(clkiln_queue *queue, clkiln_mat *a, int connectivity, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(connectivity)));
}

clkiln_status clkiln_renumber(clkiln_queue *queue, clkiln_mat *labels, clkiln_mat **out, clkiln_mat **count,
                              clkiln_error **error)
{
    return kiln_call_with_second_output(&rows[1].shown, queue, labels, out, count, error);
}
