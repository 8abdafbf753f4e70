/* The histogram, and the primitives that are built on it. */
#include "ops/builder.h"

static void count_bins(const kiln_operation *op, size_t bins, double low, double high, clkiln_mat **to)
{
    clkiln_depth work = op->call->has_doubles ? CLKILN_F64 : CLKILN_F32;
    double scale = (double)bins / (high - low);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    builder.desc.header = KILN_INCLUDE("types");
    builder.desc.code = "a - LOWEST";
    if (op->depth > CLKILN_S16 || low != kiln_lowest(op->depth) || scale != 1) {
        builder.desc.code = "const kiln_wide_float at = a * scale + offset;"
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

static void infer_histogram(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    *outputs = *CLKILN_MAT(.rows = op->channels, .cols = (size_t)kiln_integer(op, "bins"), .type = CLKILN_U32C1);
}

static void histogram(const kiln_operation *op)
{
    const double of_depth[] = {kiln_lowest(op->depth), kiln_highest(op->depth) + (op->depth <= CLKILN_S32)};
    const clkiln_value given = kiln_list(op, "range");
    const double *range = given.count ? given.numbers : of_depth;
    if ((range[0] < range[1] && isfinite(range[1] - range[0])) ||
        KILN_REFUSE(op->call, "the range must be finite and rise, and is %g to %g", range[0], range[1]))
        count_bins(op, (size_t)kiln_integer(op, "bins"), range[0], range[1], op->outputs[0]);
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

static void equalise(const kiln_operation *op)
{
    clkiln_mat *table =
        kiln_temporary(op->call, 1, (size_t)kiln_highest(op->depth) + 1, clkiln_type_make(op->depth, op->channels));
    go_over_counts(op, &equalise_template, table);
    kiln_look_up(op, table);
}

static void infer_otsu(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    outputs[1] = *CLKILN_MAT(.rows = 1, .cols = op->channels, .type = CLKILN_S32C1);
}

static void otsu(const kiln_operation *op)
{
    clkiln_mat *levels =
        op->output_count > 1 ? *op->outputs[1] : kiln_temporary(op->call, 1, op->channels, CLKILN_S32C1);
    if (clkiln_mat_overlap(levels, *op->outputs[0]) || clkiln_mat_overlap(levels, *op->inputs[0]))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the levels overlap the input or the output");
    go_over_counts(op, &otsu_template, levels);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_add(&builder, (clkiln_operand){"levels", CLKILN_ROLE_TABLE, .mats = &levels});
    kiln_builder_finish(&builder);
}

static const kiln_primitive rows[] = {
    {KILN_OP(
         "histogram", "histogram", "the counts in equal bins, as a row of U32C1 for each channel",
         KILN_INTEGER_PARAM("bins", "the number of bins, up to 65536", "256", KILN_DEFAULT(256), KILN_RANGE(1, 65536)),
         KILN_LIST_PARAM("range", "the values that the bins cover, from low up to but not including high", "0,256",
                         KILN_OPTIONAL, KILN_RANGE(2, 2), .info.placeholder = "LOW,HIGH",
                         .in_c = "double low, double high")),
     KILN_INPUTS("A", 1, 1), KILN_OUTPUTS("[OUTPUT]", 1, 1), KILN_ANY_TYPE, KILN_MASKED, .has_mask_in_c = true,
     .info.results = "",
     .info.details =
         "Where the range is left out, it is the depth's: 0 to 256 for U8, and 0 to 1 for floats. There may "
         "be up to 2^32 - 1 pixels.",
     .infer = infer_histogram, .add_nodes = histogram},
    {KILN_OP("equalise", "histogram", "A with each channel's values spread evenly over the depth's range"), KILN_UNARY,
     KILN_TYPES(KILN_UNSIGNED, 1, 4), .splits_lists = true, .add_nodes = equalise},
    {KILN_OP("otsu", "histogram", "the depth's highest value above each channel's Otsu level, and 0 elsewhere"),
     KILN_INPUTS("A", 1, 1), KILN_OUTPUTS("OUTPUT [LEVELS]", 1, 2), KILN_TYPES(KILN_UNSIGNED, 1, 4),
     .info.details = "LEVELS gets each channel's level, as a row of S32C1.", .splits_lists = true, .infer = infer_otsu,
     .add_nodes = otsu, .header = KILN_INCLUDE("types"), .code = "a > levels[channel] ? HIGHEST : 0"},
};

const kiln_op_table kiln_histogram_ops = {"statistics.h", rows, KILN_COUNT(rows)};
