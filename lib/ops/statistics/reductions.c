/* Primitives that reduce a matrix to a few numbers. */
#include "ops/table.h"

#include <clkiln/statistics.h>

/* What a total's values are, which decides the narrowest depth that holds them. */
typedef enum measure {
    VALUES = 1,
    MAGNITUDES,
    SQUARES,
    FLAGS,
    OFFSETS, /* differences of two values */
} measure;

typedef struct statistic {
    struct {
        const char *name;
        clkiln_combiner combiner;
        measure of;
    } totals[3];
    const char *results[6];
} statistic;

/* 0 is a double, where the device has them. */
static clkiln_depth depth_for(measure of, clkiln_depth depth)
{
    if (of == MAGNITUDES && depth <= CLKILN_S32)
        return depth == CLKILN_S8    ? CLKILN_U8
               : depth == CLKILN_S16 ? CLKILN_U16
               : depth == CLKILN_S32 ? CLKILN_U32
                                     : depth;
    if (of == SQUARES)
        return depth <= CLKILN_S8 ? CLKILN_U16 : depth <= CLKILN_S16 ? CLKILN_U32 : 0;
    if (of == OFFSETS)
        return depth <= CLKILN_S16 ? CLKILN_S32 : 0;
    return of == FLAGS ? CLKILN_U8 : depth;
}

static void add_reduction(const kiln_operation *op, const kiln_builder *builder, const statistic *wanted)
{
    clkiln_total totals[KILN_COUNT(wanted->totals)];
    kiln_skeleton_desc desc = builder->desc;
    desc.skeleton = &kiln_reduce;
    desc.totals = totals, desc.results = wanted->results, desc.to_device = op->outputs[0];
    for (size_t i = 0; i < KILN_COUNT(totals) && wanted->totals[i].name; i++)
        totals[desc.total_count++] = (clkiln_total){wanted->totals[i].name, wanted->totals[i].combiner,
                                                    .depth = depth_for(wanted->totals[i].of, op->depth)};
    while (desc.result_count < KILN_COUNT(wanted->results) && wanted->results[desc.result_count])
        desc.result_count++;
    kiln_graph_add(op->graph, &desc);
}

static void reduce(kiln_operation *op)
{
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    add_reduction(op, &builder, op->primitive->more);
}

#define OR_ZERO(result) "count > 0 ? " result " : 0"

/* See kernels/ops/deviation.clh. Narrow values are summed as they are, which is faster than summing their offsets. */
static void deviate_about_first(const kiln_operation *op)
{
    static const statistic narrow = {
        {{"sum", CLKILN_SUM, VALUES}, {"squares", CLKILN_SUM, SQUARES}},
        {OR_ZERO("deviation(squares, sum - FIRST(channel) * count, count)"), OR_ZERO("sum / count")}};
    static const statistic wide = {
        {{"offsets", CLKILN_SUM, OFFSETS}, {"squares", CLKILN_SUM, SQUARES}},
        {OR_ZERO("deviation(squares, offsets, count)"), OR_ZERO("(offsets + FIRST(channel) * count) / count")}};
    bool is_narrow = op->depth <= CLKILN_S16;
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    builder.desc.code = is_narrow ? "sum = a; squares = square_of(offset_of(a, FIRST(channel)))"
                                  : "offsets = offset_of(a, FIRST(channel)); squares = square_of(offsets)";
    add_reduction(op, &builder, is_narrow ? &narrow : &wide);
}

static void reduce_about(const kiln_operation *op, clkiln_mat *means, const char *code, const statistic *wanted)
{
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    kiln_builder_add(&builder, (clkiln_operand){"means", CLKILN_ROLE_TABLE, .mats = &means});
    builder.desc.code = code;
    add_reduction(op, &builder, wanted);
}

/* For one matrix. A mean that was summed in floats can be further off than the deviation, and is corrected first. */
static void deviate_about_mean(const kiln_operation *op, clkiln_mat *means)
{
    static const statistic correction = {{{"origin", CLKILN_MAX, VALUES}, {"offsets", CLKILN_SUM, OFFSETS}},
                                         {OR_ZERO("origin + offsets / count")}};
    static const statistic spread = {
        {{"sum", CLKILN_SUM, VALUES}, {"offsets", CLKILN_SUM, OFFSETS}, {"squares", CLKILN_SUM, SQUARES}},
        {OR_ZERO("deviation(squares, offsets, count)"), OR_ZERO("sum / count")}};
    kiln_operation step = *op;
    step.outputs[0] = &means;
    step.primitive = (const kiln_primitive *)clkiln_op_find("mean", NULL);
    reduce(&step);
    step.primitive = op->primitive;
    if (op->depth == CLKILN_F32 && !op->call->has_doubles)
        reduce_about(&step, means, "origin = origin_near(means[channel]); offsets = offset_of(a, origin)", &correction);
    reduce_about(op, means,
                 "sum = a; offsets = offset_of(a, origin_near(means[channel])); squares = square_of(offsets)", &spread);
}

/* A mask may leave the first pixel out, and sums in floats need an origin that is nearer the mean. */
static void deviation(kiln_operation *op)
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

#define SHOWN(name, summary, labels)                                                                                   \
    {                                                                                                                  \
        name, "statistics", summary, KILN_TAKES(1, "A"), .outputs = "[OUTPUT]", .least_outputs = 1, .most_outputs = 1, \
                                                         KILN_ANY_TYPE, .takes_mask = true, .results = (labels)        \
    }
#define ROW(name, summary, labels, text, ...)                                                                    \
    {                                                                                                            \
        SHOWN(name, summary, labels), .add_nodes = reduce, .header = KILN_INCLUDE("arithmetic"), .code = (text), \
                                      .more = &(const statistic)                                                 \
        {                                                                                                        \
            __VA_ARGS__                                                                                          \
        }                                                                                                        \
    }
#define PLACE(name) OR_ZERO(name), name "_col", name "_row"
#define EXTREME(name, summary, text, combiner, of) ROW(name, summary, name, text, {{"t", combiner, of}}, {OR_ZERO("t")})
#define PLACED(name, summary, text, combiner, of) \
    ROW(name "-place", summary ", and where it first is", name ",col,row", text, {{"t", combiner, of}}, {PLACE("t")})
#define SUM(name, summary, text, of, result) ROW(name, summary, name, text, {{"t", CLKILN_SUM, of}}, {result})

static const kiln_primitive rows[] = {
    EXTREME("minimum", "the least value", "a", CLKILN_MIN, VALUES),
    EXTREME("maximum", "the greatest value", "a", CLKILN_MAX, VALUES),
    EXTREME("min-abs", "the least magnitude", "ABS((WIDE)a)", CLKILN_MIN, MAGNITUDES),
    EXTREME("max-abs", "the greatest magnitude", "ABS((WIDE)a)", CLKILN_MAX, MAGNITUDES),
    PLACED("min", "the least value", "a", CLKILN_MIN_PLACE, VALUES),
    PLACED("max", "the greatest value", "a", CLKILN_MAX_PLACE, VALUES),
    PLACED("min-abs", "the least magnitude", "ABS((WIDE)a)", CLKILN_MIN_PLACE, MAGNITUDES),
    PLACED("max-abs", "the greatest magnitude", "ABS((WIDE)a)", CLKILN_MAX_PLACE, MAGNITUDES),
    ROW("min-max", "the least and the greatest value", "min,max", "low = a; high = a",
        {{"low", CLKILN_MIN, VALUES}, {"high", CLKILN_MAX, VALUES}}, {OR_ZERO("low"), OR_ZERO("high")}),
    ROW("min-max-place", "both, and where each first is", "min,min-col,min-row,max,max-col,max-row",
        "low = a; high = a", {{"low", CLKILN_MIN_PLACE, VALUES}, {"high", CLKILN_MAX_PLACE, VALUES}},
        {PLACE("low"), PLACE("high")}),
    SUM("sum", "the sum", "a", VALUES, "t"),
    SUM("sum-squares", "the sum of the squares", "SQUARE(a)", SQUARES, "t"),
    SUM("mean", "the mean", "a", VALUES, OR_ZERO("t / count")),
    SUM("mean-square", "the mean of the squares", "SQUARE(a)", SQUARES, OR_ZERO("t / count")),
    SUM("count-non-zero", "how many values are not 0", "a != 0", FLAGS, "t"),
    {SHOWN("deviation", "the standard deviation, and the mean", "deviation,mean"), .add_nodes = deviation,
     .header = KILN_INCLUDE("deviation"), .code = ""},
};

const kiln_family kiln_statistics = {rows, KILN_COUNT(rows)};

#define FUNCTION(name)                                                                                  \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out, \
                                clkiln_error **error)                                                   \
    {                                                                                                   \
        KILN_CALL(KILN_FROM(a), KILN_TO_OUT, .mask = mask);                                             \
    }

FUNCTION(minimum)
FUNCTION(maximum)
FUNCTION(min_abs)
FUNCTION(max_abs)
FUNCTION(min_place)
FUNCTION(max_place)
FUNCTION(min_abs_place)
FUNCTION(max_abs_place)
FUNCTION(min_max)
FUNCTION(min_max_place)
FUNCTION(sum)
FUNCTION(sum_squares)
FUNCTION(mean)
FUNCTION(mean_square)
FUNCTION(count_non_zero)
FUNCTION(deviation)
