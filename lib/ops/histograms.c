/* The histogram, and the primitives that stand on it. */
#include "ops/table.h"

#include <clkiln/pointwise.h>
#include <clkiln/statistics.h>

static void count_bins(const kiln_call *call, size_t bins, double low, double high, clkiln_mat **to)
{
    clkiln_depth work = call->run->has_doubles ? CLKILN_F64 : CLKILN_F32;
    double scale = (double)bins / (high - low);
    kiln_recipe recipe;
    kiln_recipe_start(call, &recipe);
    recipe.desc.header = KILN_INCLUDE("types");
    recipe.desc.code = "a - LOWEST";
    if (call->depth > CLKILN_S16 || low != kiln_lowest(call->depth) || scale != 1) {
        recipe.desc.code = "const kiln_real at = a * scale + offset;"
                           "bin = a >= low && a < high ? (int)KILN_MIN(at, KILN_BINS - 1) : -1";
        kiln_recipe_add_scalar(&recipe, "low", work, low);
        kiln_recipe_add_scalar(&recipe, "high", work, high);
        kiln_recipe_add_scalar(&recipe, "scale", work, scale);
        kiln_recipe_add_scalar(&recipe, "offset", work, -scale * low);
    }
    kiln_histogram(call->run, &recipe.desc, bins, to);
}

static void histogram(kiln_call *call)
{
    const double whole[] = {kiln_lowest(call->depth), kiln_highest(call->depth) + (call->depth <= CLKILN_S32)};
    const double *range = call->values[1].count ? call->values[1].numbers : whole;
    if ((range[0] < range[1] && isfinite(range[1] - range[0])) ||
        KILN_REFUSE(call->run, "the range must be finite and rise, and is %g to %g", range[0], range[1]))
        count_bins(call, (size_t)kiln_number(call, 0), range[0], range[1], call->outputs[0]);
}

static const kiln_tunables for_gpu = {{CLKILN_AXIS("KILN_GROUP", "256", "64")}, .local = {"KILN_GROUP"}};
static const kiln_tunables for_cpu = {{CLKILN_AXIS("KILN_GROUP", "1")}, .local = {NULL}};
static const kiln_frame otsu_frame = {"ops/cumulative.cl", "otsu", &for_gpu, &for_cpu};
static const kiln_frame equalise_frame = {"ops/cumulative.cl", "equalise", &for_gpu, &for_cpu};

/* Counts each value, and has one of the kernels that go over the counts fill a matrix. */
static void go_over_counts(const kiln_call *call, const kiln_frame *frame, clkiln_mat *to)
{
    size_t bins = (size_t)kiln_highest(call->depth) + 1;
    clkiln_mat *counts = kiln_run_temporary(call->run, call->channels, bins, CLKILN_U32C1);
    count_bins(call, bins, 0, (double)bins, &counts);
    clkiln_arg args[] = {clkiln_arg_mat(counts, CLKILN_PTR_ONLY | CLKILN_READ_ONLY),
                         clkiln_arg_mat(to, CLKILN_NO_SIZE)};
    kiln_job_launch(call->run, &(kiln_job){.frame = frame,
                                           .defines = {{"BINS", (int64_t)bins, NULL},
                                                       {frame == &otsu_frame ? "LEVEL" : NULL, 1, NULL}},
                                           .over = counts,
                                           .work = {1, call->channels},
                                           .args = args,
                                           .arg_count = KILN_COUNT(args)});
}

static void equalise(kiln_call *call)
{
    clkiln_mat *table = kiln_run_temporary(call->run, 1, (size_t)kiln_highest(call->depth) + 1,
                                           clkiln_type_make(call->depth, call->channels));
    go_over_counts(call, &equalise_frame, table);
    kiln_look_up(call, table);
}

static void otsu(kiln_call *call)
{
    const clkiln_mat_desc *row = CLKILN_MAT(.rows = 1, .cols = call->channels, .type = CLKILN_S32C1);
    clkiln_mat *levels = call->output_count > 1 ? kiln_run_output(call->run, "the levels", call->outputs[1], row)
                                                : kiln_run_temporary(call->run, 1, row->cols, row->type);
    if (clkiln_mat_overlap(levels, *call->outputs[0]) || clkiln_mat_overlap(levels, *call->inputs[0]))
        kiln_run_raise(call->run, CLKILN_ERROR_INVALID, "the levels overlap the input or the output");
    go_over_counts(call, &otsu_frame, levels);
    kiln_recipe recipe;
    kiln_recipe_start(call, &recipe);
    kiln_recipe_add(&recipe, (clkiln_operand){"levels", CLKILN_ROLE_TABLE, .mats = &levels});
    kiln_recipe_map(call, &recipe, clkiln_type_make(call->depth, call->channels));
}

static const kiln_op rows[] = {
    {{"histogram", "histogram", "each channel's counts in equal bins, as a row of U32", KILN_TAKES(1, "A"),
      .outputs = "[OUTPUT]", .least_outputs = 1, .most_outputs = 1, KILN_ANY_TYPE, .takes_mask = true, .results = "",
      .params = {KILN_PARAM(KILN_NOT_PASSED, "bins", "how many", CLKILN_PARAM_WHOLE, "256", KILN_OPTIONAL(256),
                            .least = 1, .most = 65536),
                 KILN_PARAM(KILN_NOT_PASSED, "range",
                            "from the first up to the second (default: the depth's; for reals 0,1)", CLKILN_PARAM_LIST,
                            "0,256", KILN_OPTIONAL((double)NAN), .least = 2, .most = 2)}},
     .run = histogram},
    {{"equalise", "histogram", "spreads each channel's values evenly over the depth's range", KILN_UNARY,
      .depths = KILN_UNSIGNED, .channels = KILN_CHANNELS(1, 4)},
     .run = equalise,
     .runs_entries_apart = true},
    {{"otsu", "histogram", "the highest value above each channel's Otsu level, and else 0", KILN_TAKES(1, "A"),
      .outputs = "OUTPUT [LEVELS]", .least_outputs = 1, .most_outputs = 2, .depths = KILN_UNSIGNED,
      .channels = KILN_CHANNELS(1, 4)},
     .run = otsu,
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
