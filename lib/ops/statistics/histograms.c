/* The histogram, and the primitives that stand on it. */
#include "ops/table.h"

#include <clkiln/pointwise.h>
#include <clkiln/statistics.h>

static void count_bins(const kiln_operation *op, size_t bins, double low, double high, clkiln_mat **to)
{
    clkiln_depth work = op->call->has_doubles ? CLKILN_F64 : CLKILN_F32;
    double scale = (double)bins / (high - low);
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    builder.desc.header = KILN_INCLUDE("types");
    builder.desc.code = "a - LOWEST";
    if (op->depth > CLKILN_S16 || low != kiln_lowest(op->depth) || scale != 1) {
        builder.desc.code = "const kiln_real at = a * scale + offset;"
                            "bin = a >= low && a < high ? (int)KILN_MIN(at, KILN_BINS - 1) : -1";
        kiln_builder_add_scalar(&builder, "low", work, low);
        kiln_builder_add_scalar(&builder, "high", work, high);
        kiln_builder_add_scalar(&builder, "scale", work, scale);
        kiln_builder_add_scalar(&builder, "offset", work, -scale * low);
    }
    builder.desc.skeleton = &kiln_histogram;
    builder.desc.params.bins = bins;
    builder.desc.to_device = to;
    kiln_graph_add(op->graph, &builder.desc);
}

static void histogram(kiln_operation *op)
{
    const double whole[] = {kiln_lowest(op->depth), kiln_highest(op->depth) + (op->depth <= CLKILN_S32)};
    const double *range = op->values[1].count ? op->values[1].numbers : whole;
    if ((range[0] < range[1] && isfinite(range[1] - range[0])) ||
        KILN_REFUSE(op->call, "the range must be finite and rise, and is %g to %g", range[0], range[1]))
        count_bins(op, (size_t)kiln_number(op, 0), range[0], range[1], op->outputs[0]);
}

static const kiln_tunables for_gpu = {{CLKILN_AXIS("KILN_GROUP", "256", "64")}, .local = {"KILN_GROUP"}};
static const kiln_tunables for_cpu = {{CLKILN_AXIS("KILN_GROUP", "1")}, .local = {NULL}};
static const kiln_template otsu_template = {"ops/cumulative.cl", "otsu", &for_gpu, &for_cpu};
static const kiln_template equalise_template = {"ops/cumulative.cl", "equalise", &for_gpu, &for_cpu};

/* Counts each value, and has one of the kernels that go over the counts fill a matrix. */
static void go_over_counts(const kiln_operation *op, const kiln_template *kernel, clkiln_mat *to)
{
    size_t bins = (size_t)kiln_highest(op->depth) + 1;
    clkiln_mat *counts = kiln_temporary(op->call, op->channels, bins, CLKILN_U32C1);
    count_bins(op, bins, 0, (double)bins, &counts);
    clkiln_arg args[] = {clkiln_arg_mat(counts, CLKILN_PTR_ONLY | CLKILN_READ_ONLY),
                         clkiln_arg_mat(to, CLKILN_NO_SIZE)};
    kiln_add_dispatch(op->call, &(kiln_dispatch){.kernel = kernel,
                                                 .defines = {{"BINS", (int64_t)bins, NULL}, {"LEVEL", 1, NULL}},
                                                 .define_count = kernel == &otsu_template ? 2 : 1,
                                                 .over = counts,
                                                 .work = {1, op->channels},
                                                 .args = args,
                                                 .arg_count = KILN_COUNT(args)});
}

static void equalise(kiln_operation *op)
{
    clkiln_mat *table =
        kiln_temporary(op->call, 1, (size_t)kiln_highest(op->depth) + 1, clkiln_type_make(op->depth, op->channels));
    go_over_counts(op, &equalise_template, table);
    kiln_look_up(op, table);
}

static void otsu(kiln_operation *op)
{
    const clkiln_mat_desc *row = CLKILN_MAT(.rows = 1, .cols = op->channels, .type = CLKILN_S32C1);
    clkiln_mat *levels = op->output_count > 1 ? kiln_make_output(op->call, "the levels", op->outputs[1], row)
                                              : kiln_temporary(op->call, 1, row->cols, row->type);
    if (clkiln_mat_overlap(levels, *op->outputs[0]) || clkiln_mat_overlap(levels, *op->inputs[0]))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the levels overlap the input or the output");
    go_over_counts(op, &otsu_template, levels);
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    kiln_builder_add(&builder, (clkiln_operand){"levels", CLKILN_ROLE_TABLE, .mats = &levels});
    kiln_builder_map(op, &builder, clkiln_type_make(op->depth, op->channels));
}

static const kiln_primitive rows[] = {
    {{"histogram", "histogram", "each channel's counts in equal bins, as a row of U32", KILN_TAKES(1, "A"),
      .outputs = "[OUTPUT]", .least_outputs = 1, .most_outputs = 1, KILN_ANY_TYPE, .takes_mask = true, .results = "",
      .params = {KILN_PARAM(KILN_NOT_PASSED, "bins", "how many", CLKILN_PARAM_WHOLE, "256", KILN_OPTIONAL(256),
                            .least = 1, .most = 65536),
                 KILN_PARAM(KILN_NOT_PASSED, "range",
                            "from the first up to the second (default: the depth's; for reals 0,1)", CLKILN_PARAM_LIST,
                            "0,256", KILN_OPTIONAL((double)NAN), .least = 2, .most = 2)}},
     .add_nodes = histogram},
    {{"equalise", "histogram", "spreads each channel's values evenly over the depth's range", KILN_UNARY,
      .depths = KILN_UNSIGNED, .channels = KILN_CHANNELS(1, 4)},
     .add_nodes = equalise,
     .runs_entries_apart = true},
    {{"otsu", "histogram", "the highest value above each channel's Otsu level, and else 0", KILN_TAKES(1, "A"),
      .outputs = "OUTPUT [LEVELS]", .least_outputs = 1, .most_outputs = 2, .depths = KILN_UNSIGNED,
      .channels = KILN_CHANNELS(1, 4)},
     .add_nodes = otsu,
     .runs_entries_apart = true,
     .header = KILN_INCLUDE("types"),
     .code = "a > levels[channel] ? HIGHEST : 0"},
};

const kiln_family kiln_histograms = {rows, KILN_COUNT(rows)};

clkiln_status clkiln_histogram(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, int bins, double low, double high,
                               clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(bins), {CLKILN_VALUES(low, high)}), .mask = mask);
}

KILN_UNARY_FUNCTION(equalise)

clkiln_status clkiln_otsu(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_mat **levels,
                          clkiln_error **error)
{
    return kiln_call_with_second_output(&rows[KILN_COUNT(rows) - 1].shown, queue, a, out, levels, error);
}
