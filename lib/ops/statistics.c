/* Primitives that reduce a matrix to a few numbers. */
#include "ops/table.h"

#include <clkiln/statistics.h>

/* What a total's values are, which decides the narrowest depth that holds them. */
typedef enum measure {
    VALUES = 1,
    MAGNITUDES,
    SQUARES,
    FLAGS,
} measure;

typedef struct statistic {
    struct {
        const char *name;
        clkiln_combiner combiner;
        measure of;
    } totals[2];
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
    return of == FLAGS ? CLKILN_U8 : depth;
}

static void reduce(kiln_call *call)
{
    const statistic *wanted = call->op->more;
    clkiln_total totals[KILN_COUNT(wanted->totals)];
    clkiln_reduce_desc desc = {.totals = totals, .results = wanted->results, .to_device = call->outputs[0]};
    kiln_recipe recipe;
    kiln_recipe_start(call, &recipe);
    memcpy(&desc, &recipe.desc, sizeof recipe.desc);
    for (size_t i = 0; i < KILN_COUNT(totals) && wanted->totals[i].name; i++)
        totals[desc.total_count++] = (clkiln_total){wanted->totals[i].name, wanted->totals[i].combiner,
                                                    .depth = depth_for(wanted->totals[i].of, call->depth)};
    while (desc.result_count < KILN_COUNT(wanted->results) && wanted->results[desc.result_count])
        desc.result_count++;
    kiln_reduce(call->run, &desc);
}

#define ROW(name, summary, labels, text, ...)                                                               \
    {                                                                                                       \
        {name,                                                                                              \
         "statistics",                                                                                      \
         summary,                                                                                           \
         KILN_TAKES(1, "A"),                                                                                \
         .outputs = "[OUTPUT]",                                                                             \
         .least_outputs = 1,                                                                                \
         .most_outputs = 1,                                                                                 \
         KILN_ANY_TYPE,                                                                                     \
         .takes_mask = true,                                                                                \
         .results = (labels)},                                                                              \
            .run = reduce, .header = KILN_INCLUDE("arithmetic"), .code = (text), .more = &(const statistic) \
        {                                                                                                   \
            __VA_ARGS__                                                                                     \
        }                                                                                                   \
    }
#define OR_ZERO(result) "count > 0 ? " result " : 0"
#define PLACE(name) OR_ZERO(name), name "_col", name "_row"
#define EXTREME(name, summary, text, combiner, of) ROW(name, summary, name, text, {{"t", combiner, of}}, {OR_ZERO("t")})
#define PLACED(name, summary, text, combiner, of) \
    ROW(name "-place", summary ", and where it first is", name ",col,row", text, {{"t", combiner, of}}, {PLACE("t")})
#define SUM(name, summary, text, of, result) ROW(name, summary, name, text, {{"t", CLKILN_SUM, of}}, {result})

static const kiln_op rows[] = {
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
    ROW("deviation", "the standard deviation, and the mean", "deviation,mean", "sum = a; squares = SQUARE(a)",
        {{"sum", CLKILN_SUM, VALUES}, {"squares", CLKILN_SUM, SQUARES}},
        {OR_ZERO("deviation(squares / count, sum / count)"), OR_ZERO("sum / count")}),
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
