/* Primitives that label connected pixels, and measure the labels. */
#include "ops/primitive.h"

#include <clkiln/analysis.h>

enum {
    MARKS_IN_A_ROW = 1024,
    MAX_LABEL = (1 << 26) - 1,
    TOTAL_WORDS = 9 /* for each label, as in label-stats.cl */
};

static const kiln_tunables tiles_gpu = {{CLKILN_AXIS("KILN_GROUP_X", "128", "64"), CLKILN_AXIS("KILN_GROUP_Y", "1")},
                                        .local = {"KILN_GROUP_X"},
                                        .per_group = {"32", "KILN_TILE_ROWS"}};
static const kiln_template tile_templates[] = {
    {"ops/label.cl", "label_tiles", &tiles_gpu, NULL},
    {"ops/label.cl", "label_seams", &tiles_gpu, NULL},
    {"ops/label.cl", "label_roots", &tiles_gpu, NULL},
};

static const kiln_tunables bands_cpu = {{CLKILN_AXIS("KILN_BAND", "64")}, .per_item = {NULL, "KILN_BAND"}};
static const kiln_template bands_template = {"ops/label-runs.cl", "label_bands", NULL, &bands_cpu};
static const kiln_template seams_template = {"ops/label-runs.cl", "label_seams", NULL, &bands_cpu};
static const kiln_template rows_template = {"ops/label-runs.cl", "label_rows", NULL, &bands_cpu};

static const kiln_tunables marks_gpu = {{CLKILN_AXIS("KILN_GROUP", "128", "64"), CLKILN_AXIS("KILN_LANES", "4")},
                                        .per_item = {"KILN_LANES"},
                                        .local = {"KILN_GROUP"}};
static const kiln_tunables marks_cpu = {{CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_LANES", "16384")},
                                        .per_item = {"KILN_LANES"}};
static const kiln_template mark_template = {"ops/mark.cl", "mark", &marks_gpu, &marks_cpu};

#define STATS_TILES .per_group = {"KILN_TILE_COLS", "KILN_TILE_ROWS"}
static const kiln_tunables stats_gpu = {
    {CLKILN_AXIS("KILN_GROUP", "128"), CLKILN_AXIS("KILN_TILE_COLS", "128"), CLKILN_AXIS("KILN_TILE_ROWS", "32")},
    .local = {"KILN_GROUP"},
    STATS_TILES};
static const kiln_tunables stats_cpu = {
    {CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_TILE_COLS", "1024"), CLKILN_AXIS("KILN_TILE_ROWS", "32")},
    STATS_TILES};
static const kiln_template measure_template = {"ops/label-stats.cl", "measure_labels", &stats_gpu, &stats_cpu};
static const kiln_template describe_template = {"ops/label-stats.cl", "describe_labels", &stats_gpu, &stats_cpu};

static void check_pixel_count(const kiln_operation *op, const clkiln_mat_desc *shape)
{
    if (shape->rows * shape->cols >= INT32_MAX - MARKS_IN_A_ROW)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "a label has 31 bits, too few for %s", KILN_SHAPE(shape));
}

/* The second output is renumber's count. */
static void infer_labels(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    check_pixel_count(op, outputs);
    outputs[0].type = CLKILN_S32C1;
    outputs[1] = *CLKILN_MAT(.rows = 1, .cols = 1, .type = CLKILN_S32C1);
}

/* The dispatch has the forest as its first argument. */
static void label_by_tiles(const kiln_operation *op, kiln_dispatch *dispatch, clkiln_mat *forest)
{
    kiln_dispatch_define(dispatch, "KILN_TILE_ROWS", op->depth <= CLKILN_S16 ? 128 : 64);
    kiln_dispatch_source(dispatch, &(kiln_source){.pixels = *op->inputs[0], .border = CLKILN_BORDER_CONSTANT});
    for (size_t i = 0; i < KILN_COUNT(tile_templates); i++) {
        dispatch->kernel = &tile_templates[i];
        kiln_add_dispatch(op->call, dispatch);
    }
    kiln_graph_add(
        op->graph,
        KILN_SKELETON(map, .code = "int at = parent; while (at >= 0 && forest[at] != at) at = forest[at]; out = at + 1",
                      CLKILN_OPERANDS(CLKILN_IN("parent", forest), CLKILN_TABLE("forest", forest),
                                      CLKILN_OUT("out", op->outputs[0], CLKILN_S32C1))));
}

static void label_by_runs(const kiln_operation *op, kiln_dispatch *dispatch)
{
    const size_t cols = dispatch->work[0], rows = dispatch->work[1];
    clkiln_mat *bits = kiln_temporary(op->call, rows, cols / 32 + 1, CLKILN_U32C1);
    kiln_dispatch_arg(dispatch, clkiln_arg_mat(bits, CLKILN_PTR_ONLY));
    const size_t shared_args = dispatch->arg_count;
    dispatch->kernel = &bands_template, dispatch->work[0] = 1;
    kiln_dispatch_source(dispatch, &(kiln_source){.pixels = *op->inputs[0]});
    kiln_add_dispatch(op->call, dispatch);

    dispatch->kernel = &seams_template, dispatch->arg_count = shared_args, dispatch->work[1] = 1;
    kiln_dispatch_arg(dispatch, clkiln_arg_uint(rows));
    kiln_dispatch_arg(dispatch, clkiln_arg_uint(cols));
    kiln_add_dispatch(op->call, dispatch);

    dispatch->kernel = &rows_template, dispatch->arg_count = shared_args, dispatch->work[1] = rows;
    kiln_dispatch_arg(dispatch, clkiln_arg_mat(*op->outputs[0], CLKILN_READ_WRITE));
    kiln_add_dispatch(op->call, dispatch);
}

static void label(const kiln_operation *op)
{
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    double connectivity = kiln_number(op, "connectivity");
    if (connectivity != 4 && connectivity != 8)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "connectivity is 4 or 8, not %g", connectivity);
    kiln_require_depth(op->call, "this depth", op->depth);
    if (!shape.rows || !shape.cols)
        return;
    clkiln_mat *forest = kiln_temporary(op->call, shape.rows, shape.cols, CLKILN_S32C1);
    clkiln_arg args[KILN_MAX_ARGS];
    /* The forest differs from run to run, or is only partly set, so a sweep could not check these. */
    kiln_dispatch dispatch = {.over = forest, .work = {shape.cols, shape.rows}, .is_untunable = true, .args = args};
    kiln_dispatch_define(&dispatch, "DIAGONAL", connectivity == 8);
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(forest, CLKILN_PTR_ONLY));
    if (op->call->is_gpu)
        label_by_tiles(op, &dispatch, forest);
    else
        label_by_runs(op, &dispatch);
}

/* The labels in use are marked in rows, and a label's number is how many marks there are up to its own. */
static void renumber(const kiln_operation *op)
{
    static const char number[] =
        "const uint at = a - 1, line = at / 1024, above = at - 1024;"
        "out = a == 0 ? 0 : at >= pixels ? -1 : sums[at] + (line ? sums[above | 1023] - sums[above] : 0)";
    kiln_call *call = op->call;
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    size_t pixels = shape.rows * shape.cols, lines = pixels / MARKS_IN_A_ROW + 1;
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
        clkiln_mat *count = *op->outputs[1];
        if (clkiln_mat_overlap(count, *op->outputs[0]))
            kiln_call_raise(call, CLKILN_ERROR_INVALID, "the count overlaps the output");
        kiln_add_copy(call, last, count);
    }
}

static clkiln_mat_desc centroids_shape(const kiln_operation *op)
{
    return *CLKILN_MAT(.rows = (size_t)kiln_integer(op, "max-label") + 1, .cols = 2,
                       .type = op->call->has_doubles ? CLKILN_F64C1 : CLKILN_F32C1);
}

static void infer_stats(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    check_pixel_count(op, outputs);
    outputs[1] = centroids_shape(op);
    outputs[0] = *CLKILN_MAT(.rows = outputs[1].rows, .cols = CLKILN_STAT_AREA + 1, .type = CLKILN_S32C1);
}

static void label_stats(const kiln_operation *op)
{
    kiln_call *call = op->call;
    const clkiln_mat_desc shape = centroids_shape(op);
    clkiln_mat *labels = *op->inputs[0], *stats = *op->outputs[0];
    clkiln_mat *centroids = op->output_count > 1 ? *op->outputs[1] : kiln_temporary_of(call, &shape);
    clkiln_mat *totals = kiln_temporary(call, shape.rows, TOTAL_WORDS, CLKILN_U32C1);
    if (clkiln_mat_overlap(stats, centroids))
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "the centroids overlap the output");
    kiln_add_zero(call, totals);

    clkiln_arg args[KILN_MAX_ARGS];
    kiln_dispatch dispatch = {.kernel = &measure_template,
                              .over = labels,
                              .work = {clkiln_mat_cols(labels), clkiln_mat_rows(labels)},
                              .is_untunable = true,
                              .args = args};
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(totals, CLKILN_PTR_ONLY));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(shape.rows - 1));
    const size_t shared_args = dispatch.arg_count;
    kiln_dispatch_source(&dispatch, &(kiln_source){.pixels = labels});
    if (dispatch.work[0] && dispatch.work[1])
        kiln_add_dispatch(call, &dispatch);

    dispatch.kernel = &describe_template;
    dispatch.over = totals;
    dispatch.work[0] = shape.rows, dispatch.work[1] = 1;
    dispatch.arg_count = shared_args;
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(stats, CLKILN_NO_SIZE));
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(centroids, CLKILN_NO_SIZE));
    kiln_add_dispatch(call, &dispatch);
}

static const kiln_primitive rows[] = {
    {KILN_OP("label", "blobs", "an S32C1 label for each blob of connected pixels that are not 0",
             KILN_INTEGER_PARAM("connectivity", "the neighbours that a pixel touches, 4 or 8", "4", KILN_DEFAULT(8),
                                KILN_RANGE(4, 8))),
     KILN_UNARY, KILN_TYPES(KILN_ALL_DEPTHS, 1, 1), KILN_ONE_PLANE,
     .info.details =
         "A label is 1 plus the index, row by row, of the blob's first pixel, and the background is 0. There "
         "must be fewer than 2^31 pixels.",
     .infer = infer_labels, .add_nodes = label},
    {KILN_OP("renumber", "blobs", "the labels renumbered as 1, 2, 3 and so on, in their order"),
     KILN_INPUTS("LABELS", 1, 1), KILN_OUTPUTS("OUTPUT [COUNT]", 1, 2), KILN_TYPES(KILN_BIT(CLKILN_S32), 1, 1),
     KILN_ONE_PLANE,
     .info.details =
         "0 stays 0. A label that is negative or above the number of pixels becomes -1. COUNT gets the number "
         "of labels, as a single S32C1.",
     .infer = infer_labels, .add_nodes = renumber},
    {KILN_OP("label-stats", "blobs", "each label's left, top, width, height and area, as a row of S32C1",
             KILN_INTEGER_PARAM("max-label", "the last label that has a row of its own", "255", KILN_DEFAULT(1023),
                                KILN_RANGE(0, MAX_LABEL))),
     KILN_INPUTS("LABELS", 1, 1), KILN_OUTPUTS("OUTPUT [CENTROIDS]", 1, 2), KILN_TYPES(KILN_BIT(CLKILN_S32), 1, 1),
     KILN_ONE_PLANE,
     .info.details = "Renumber the labels first. Row 0 is the background. The last row also takes in every higher "
                     "label, and negative "
                     "labels are left out. CENTROIDS gets each label's mean x and y, as a row of F64C1, or of F32C1 on "
                     "a device without "
                     "doubles. A label that no pixel has gets a row of zeros, and a centroid of NaN.",
     .infer = infer_stats, .add_nodes = label_stats},
};

const kiln_op_table kiln_blob_ops = {"analysis.h", rows, KILN_COUNT(rows)};
