/* Primitives that reduce a matrix to a few numbers. */
#include "base/scalar.h"
#include "ops/builder.h"

#include <clkiln/statistics.h>

#define TOTALS(...) ((const kiln_op_total[]){__VA_ARGS__, {0}})
#define RESULTS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OR_ZERO(result) "count > 0 ? " result " : 0"

/* 0 means a double, where the device has them. */
static clkiln_depth depth_for(kiln_measure of, clkiln_depth depth)
{
    if (of == KILN_OF_MAGNITUDES && !kiln_is_float_depth(depth))
        return depth == CLKILN_S8    ? CLKILN_U8
               : depth == CLKILN_S16 ? CLKILN_U16
               : depth == CLKILN_S32 ? CLKILN_U32
               : depth == CLKILN_S64 ? CLKILN_U64
                                     : depth;
    if (of == KILN_OF_PRODUCTS && (depth == CLKILN_S8 || depth == CLKILN_S16))
        return depth == CLKILN_S8 ? CLKILN_S16 : CLKILN_S32;
    if (of == KILN_OF_SQUARES || of == KILN_OF_PRODUCTS)
        return depth <= CLKILN_S8 ? CLKILN_U16 : depth <= CLKILN_S16 ? CLKILN_U32 : 0;
    if (of == KILN_OF_DIFFERENCES)
        return depth <= CLKILN_S16 ? CLKILN_S32 : 0;
    return of == KILN_OF_FLAGS ? CLKILN_U8 : depth;
}

/* `means` is NULL, or a table that the code reads. Without a code, it takes the row's. */
static void add_reduction(const kiln_operation *op, clkiln_mat *means, const char *code, const kiln_op_total *wanted,
                          const char *const *results)
{
    clkiln_total totals[CLKILN_MAX_TOTALS];
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    if (means)
        kiln_builder_add(&builder, (clkiln_operand){"means", CLKILN_ROLE_TABLE, .mats = &means});
    if (op->primitive->per_pixel) {
        kiln_builder_define(&builder, "CHANNELS", op->channels);
        kiln_builder_define(&builder, "HAS_B", op->input_count > 1);
    }
    kiln_skeleton_desc *desc = &builder.desc;
    desc->skeleton = &kiln_reduce;
    desc->code = code ? code : desc->code;
    desc->totals = totals, desc->results = results, desc->to_device = op->outputs[0];
    /* The skeleton refuses a count that is too large. */
    for (; wanted->name; wanted++)
        if (desc->total_count++ < CLKILN_MAX_TOTALS)
            totals[desc->total_count - 1] =
                (clkiln_total){wanted->name, wanted->combiner, .depth = depth_for(wanted->of, op->depth)};
    while (results[desc->result_count])
        desc->result_count++;
    kiln_graph_add(op->graph, desc);
}

static void infer_results(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    clkiln_depth depth = depth_for(op->primitive->totals->of, op->depth);
    if (!kiln_is_long_depth(depth) || op->primitive->divides_totals)
        depth = op->call->has_doubles ? CLKILN_F64 : CLKILN_F32;
    *outputs = *CLKILN_MAT(.cols = op->channels, .type = clkiln_type_make(depth, 1));
    while (op->primitive->results[outputs->rows])
        outputs->rows++;
}

static void reduce(const kiln_operation *op)
{
    add_reduction(op, NULL, NULL, op->primitive->totals, op->primitive->results);
}

/* See kernels/ops/deviation.clh. Narrow values are summed as they are, which is faster than summing their offsets. */
static void deviate_about_first(const kiln_operation *op)
{
    if (op->depth <= CLKILN_S16)
        add_reduction(
            op, NULL, "sum = a; squares = square_of(offset_of(a, FIRST(channel)))",
            TOTALS({"sum", CLKILN_SUM, KILN_OF_VALUES}, {"squares", CLKILN_SUM, KILN_OF_SQUARES}),
            RESULTS(OR_ZERO("deviation(squares, sum - FIRST(channel) * count, count)"), OR_ZERO("sum / count")));
    else
        add_reduction(op, NULL, "offsets = offset_of(a, FIRST(channel)); squares = square_of(offsets)",
                      TOTALS({"offsets", CLKILN_SUM, KILN_OF_DIFFERENCES}, {"squares", CLKILN_SUM, KILN_OF_SQUARES}),
                      RESULTS(OR_ZERO("deviation(squares, offsets, count)"),
                              OR_ZERO("(offsets + FIRST(channel) * count) / count")));
}

/* For one matrix. A mean that was summed in floats can be further off than the deviation, and is corrected first. */
static void deviate_about_mean(const kiln_operation *op, clkiln_mat *means)
{
    kiln_operation step = kiln_step(op, op->inputs[0], &means);
    step.primitive = (const kiln_primitive *)clkiln_op_find("mean", NULL);
    reduce(&step);
    step.primitive = op->primitive;
    if (op->depth == CLKILN_F32 && !op->call->has_doubles)
        add_reduction(&step, means, "origin = origin_near(means[channel]); offsets = offset_of(a, origin)",
                      TOTALS({"origin", CLKILN_MAX, KILN_OF_VALUES}, {"offsets", CLKILN_SUM, KILN_OF_DIFFERENCES}),
                      RESULTS(OR_ZERO("origin + offsets / count")));
    add_reduction(op, means, op->primitive->code, op->primitive->totals, op->primitive->results);
}

/* A mask may leave the first pixel out, and sums in floats need an origin that is nearer the mean. */
static void deviation(const kiln_operation *op)
{
    kiln_call *call = op->call;
    kiln_require_depth(call, "this depth", kiln_work_depth(op->depth));
    if (call->has_doubles && (!op->mask || op->depth <= CLKILN_S8)) {
        deviate_about_first(op);
        return;
    }
    clkiln_mat *means = kiln_temporary(call, 1, op->channels, call->has_doubles ? CLKILN_F64C1 : CLKILN_F32C1);
    kiln_operation entry = *op;
    entry.list_length = 1;
    for (size_t i = 0; i < op->list_length; i++, entry.inputs[0]++, entry.outputs[0]++)
        deviate_about_mean(&entry, means);
}

static void infer_number(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    *outputs = *CLKILN_MAT(.rows = 1, .cols = 1, .type = op->call->has_doubles ? CLKILN_F64C1 : CLKILN_F32C1);
}

/* `term` is a macro of kernels/ops/norms.clh. Each channel has a total of its own, which can then be as narrow as for
 * one. The result is `finish` applied to their combination. */
static void reduce_all_channels(const kiln_operation *op, const char *term, kiln_op_total total, const char *finish)
{
    static const char *const names[] = {"t0", "t1", "t2", "t3"}, *const indices[] = {"(0);", "(1);", "(2);", "(3);"};
    kiln_op_total totals[KILN_COUNT(names) + 1] = {0};
    kiln_short_text code = {0}, result = {0};
    kiln_short_text_add(op->call, &result, "count == 0 ? 0 : ");
    kiln_short_text_add(op->call, &result, finish);
    for (size_t c = 0; c < op->channels && c < KILN_COUNT(names); c++) {
        const char *const statement[] = {names[c], " = ", term, indices[c]};
        const bool is_last = c + 1 == op->channels;
        for (size_t i = 0; i < KILN_COUNT(statement); i++)
            kiln_short_text_add(op->call, &code, statement[i]);
        kiln_short_text_add(op->call, &result, total.combiner == CLKILN_MAX && !is_last ? "fmax(" : "(");
        kiln_short_text_add(op->call, &result, names[c]);
        kiln_short_text_add(op->call, &result, is_last ? "" : total.combiner == CLKILN_MAX ? ", " : " + ");
        totals[c] = total, totals[c].name = names[c];
    }
    for (size_t c = 0; c < op->channels; c++)
        kiln_short_text_add(op->call, &result, ")");
    add_reduction(op, NULL, code.text, totals, RESULTS(result.text));
}

static void dot(const kiln_operation *op)
{
    reduce_all_channels(op, "PRODUCT_AT", (kiln_op_total){NULL, CLKILN_SUM, KILN_OF_PRODUCTS}, "");
}

static void norm(const kiln_operation *op)
{
    const int type = kiln_integer(op, "norm-type");
    const clkiln_combiner combiner = type == CLKILN_NORM_INF ? CLKILN_MAX : CLKILN_SUM;
    if (type == CLKILN_NORM_L2)
        reduce_all_channels(op, "SQUARE_AT", (kiln_op_total){NULL, combiner, KILN_OF_SQUARES}, "sqrt");
    else
        reduce_all_channels(op, "MAGNITUDE_AT", (kiln_op_total){NULL, combiner, KILN_OF_MAGNITUDES}, "");
}

#define ONE_NUMBER(label)                                                              \
    KILN_OUTPUTS("[OUTPUT]", 1, 1), KILN_MASKED, KILN_ANY_TYPE, .has_mask_in_c = true, \
        .info.results = (label), .infer = infer_number, .per_pixel = true, .header = KILN_INCLUDE("norms")
#define NORM_TYPE                                                                                                     \
    KILN_CHOICE_PARAM("norm-type", "which norm; inf is the largest magnitude", "l1", KILN_CHOICES("l1", "l2", "inf"), \
                      KILN_DEFAULT(CLKILN_NORM_L2), .in_c = "clkiln_norm_type norm_type")

/* `labels` names the rows of the output. */
#define STATISTIC(name, summary, labels)                                                                       \
    KILN_OP(name, "statistics", summary), KILN_INPUTS("A", 1, 1), KILN_OUTPUTS("[OUTPUT]", 1, 1), KILN_MASKED, \
        .has_mask_in_c = true, .info.results = (labels), .infer = infer_results
#define REDUCTION(...) STATISTIC(__VA_ARGS__), .add_nodes = reduce, .header = KILN_INCLUDE("arithmetic")
#define ONE_TOTAL(name, summary, combiner, of) REDUCTION(name, summary, name), .totals = TOTALS({"t", combiner, of})
#define EXTREME(...) ONE_TOTAL(__VA_ARGS__), .results = RESULTS(OR_ZERO("t")), KILN_WITH_LONGS
#define WITH_LOCATION(total) OR_ZERO(total), total "_col", total "_row"
#define LOCATED(name, summary, label, combiner, of)                                           \
    REDUCTION(name, summary ", and the col and row where it first occurs", label ",col,row"), \
        .totals = TOTALS({"t", combiner, of}), .results = RESULTS(WITH_LOCATION("t")), KILN_WITH_LONGS
#define OF_MAGNITUDE .code = "ABS((WIDE)a)", .long_code = "MAGNITUDE(a)"

static const kiln_primitive rows[] = {
    {EXTREME("minimum", "the smallest value", CLKILN_MIN, KILN_OF_VALUES), .code = "a"},
    {EXTREME("maximum", "the largest value", CLKILN_MAX, KILN_OF_VALUES), .code = "a"},
    {EXTREME("min-abs", "the smallest magnitude", CLKILN_MIN, KILN_OF_MAGNITUDES), OF_MAGNITUDE},
    {EXTREME("max-abs", "the largest magnitude", CLKILN_MAX, KILN_OF_MAGNITUDES), OF_MAGNITUDE},
    {LOCATED("min-place", "the smallest value", "min", CLKILN_MIN_PLACE, KILN_OF_VALUES), .code = "a"},
    {LOCATED("max-place", "the largest value", "max", CLKILN_MAX_PLACE, KILN_OF_VALUES), .code = "a"},
    {LOCATED("min-abs-place", "the smallest magnitude", "min-abs", CLKILN_MIN_PLACE, KILN_OF_MAGNITUDES), OF_MAGNITUDE},
    {LOCATED("max-abs-place", "the largest magnitude", "max-abs", CLKILN_MAX_PLACE, KILN_OF_MAGNITUDES), OF_MAGNITUDE},
    {REDUCTION("min-max", "the smallest and the largest value", "min,max"), .code = "low = a; high = a",
     .totals = TOTALS({"low", CLKILN_MIN, KILN_OF_VALUES}, {"high", CLKILN_MAX, KILN_OF_VALUES}),
     .results = RESULTS(OR_ZERO("low"), OR_ZERO("high")), KILN_WITH_LONGS},
    {REDUCTION("min-max-place", "the smallest and the largest value, and where each first occurs",
               "min,min-col,min-row,max,max-col,max-row"),
     .code = "low = a; high = a",
     .totals = TOTALS({"low", CLKILN_MIN_PLACE, KILN_OF_VALUES}, {"high", CLKILN_MAX_PLACE, KILN_OF_VALUES}),
     .results = RESULTS(WITH_LOCATION("low"), WITH_LOCATION("high")), KILN_WITH_LONGS},
    {ONE_TOTAL("sum", "the sum", CLKILN_SUM, KILN_OF_VALUES), .code = "a", .results = RESULTS("t"), KILN_WITH_LONGS},
    {ONE_TOTAL("sum-squares", "the sum of the squares", CLKILN_SUM, KILN_OF_SQUARES), .code = "SQUARE(a)",
     .results = RESULTS("t"), KILN_ANY_TYPE},
    {ONE_TOTAL("mean", "the mean", CLKILN_SUM, KILN_OF_VALUES), .code = "a", .results = RESULTS(OR_ZERO("t / count")),
     KILN_WITH_LONGS, .divides_totals = true},
    {ONE_TOTAL("mean-square", "the mean of the squares", CLKILN_SUM, KILN_OF_SQUARES), .code = "SQUARE(a)",
     .results = RESULTS(OR_ZERO("t / count")), KILN_ANY_TYPE},
    {ONE_TOTAL("count-non-zero", "the number of values that are not 0", CLKILN_SUM, KILN_OF_FLAGS), .code = "a != 0",
     .results = RESULTS("t"), KILN_WITH_LONGS},
    {STATISTIC("deviation", "the standard deviation of the population, and the mean", "deviation,mean"), KILN_ANY_TYPE,
     .info.details = "It stays accurate however large the mean is. With a mask, depths of more than 8 bits take two "
                     "passes. 32-bit integers need a device with doubles.",
     .add_nodes = deviation, .header = KILN_INCLUDE("deviation"),
     .code = "sum = a; offsets = offset_of(a, origin_near(means[channel])); squares = square_of(offsets)",
     .totals = TOTALS({"sum", CLKILN_SUM, KILN_OF_VALUES}, {"offsets", CLKILN_SUM, KILN_OF_DIFFERENCES},
                      {"squares", CLKILN_SUM, KILN_OF_SQUARES}),
     .results = RESULTS(OR_ZERO("deviation(squares, offsets, count)"), OR_ZERO("sum / count"))},
    {KILN_OP("dot", "statistics", "the sum of the products of A and B, over all channels"), KILN_INPUTS("A B", 2, 2),
     ONE_NUMBER("dot"), .add_nodes = dot},
    {KILN_OP("norm", "statistics", "the norm of A, over all channels", NORM_TYPE), KILN_INPUTS("A", 1, 1),
     ONE_NUMBER("norm"), .add_nodes = norm},
    {KILN_OP("norm-difference", "statistics", "the norm of A minus B, over all channels", NORM_TYPE),
     KILN_INPUTS("A B", 2, 2), ONE_NUMBER("norm"), .add_nodes = norm},
};

const kiln_op_table kiln_reduction_ops = {"statistics.h", rows, KILN_COUNT(rows)};
