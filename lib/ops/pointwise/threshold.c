/* Primitives that compare. */
#include "ops/table.h"

#include <clkiln/pointwise.h>

static void in_range(kiln_operation *op)
{
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    kiln_builder_define(&builder, "channels", (long)op->channels);
    if (op->channels == 1)
        builder.desc.code = "a >= low && a <= high ? 255 : 0";
    kiln_builder_map(op, &builder, CLKILN_U8C1);
}

static const char *const relations[] = {"eq", "gt", "ge", "lt", "le", "ne", NULL};

#define RELATION                                                                          \
    KILN_PARAM(KILN_AS_MACRO, "relation", "how A is compared", CLKILN_PARAM_CHOICE, "le", \
               KILN_OPTIONAL(CLKILN_GREATER), .choices = relations)
#define LEVEL(cast, name, summary, example) KILN_PARAM(KILN_AS_##cast, name, summary, CLKILN_PARAM_PER_CHANNEL, example)
#define VALUE(name, example) \
    KILN_PARAM(KILN_AS_SOURCE, name, "what those pixels become", CLKILN_PARAM_PER_CHANNEL, example)
#define THE_LEVEL(cast) LEVEL(cast, "level", "what A is compared with", "100")
#define ROW(name, summary, arity, ...)                                                               \
    {name, "threshold", summary, arity, KILN_ANY_TYPE, .takes_mask = true, .params = {__VA_ARGS__}}, \
        .header = KILN_INCLUDE("types")

static const kiln_primitive rows[] = {
    {ROW("threshold", "value where A has the relation to the level, and else 0", KILN_UNARY, THE_LEVEL(LEVEL),
         VALUE("value", "255"), RELATION),
     .code = "RELATES(a, level) ? value : 0"},
    {ROW("threshold-greater", "value where A is above the level, and else A", KILN_UNARY, THE_LEVEL(FLOOR),
         VALUE("value", "100")),
     .code = "a > level ? value : a"},
    {ROW("threshold-less", "value where A is below the level, and else A", KILN_UNARY, THE_LEVEL(CEILING),
         VALUE("value", "0")),
     .code = "a < level ? value : a"},
    {ROW("threshold-both", "a value below one level, another above a second, and else A", KILN_UNARY,
         LEVEL(CEILING, "low", "the lower level", "50"), VALUE("low-value", "0"),
         LEVEL(FLOOR, "high", "the upper level", "100"), VALUE("high-value", "255")),
     .code = "a < low ? low_value : a > high ? high_value : a"},
    {ROW("threshold-matrix", "A where it has the relation to B, and else B", KILN_BINARY, RELATION),
     .code = "RELATES(a, b) ? a : b"},
    {ROW("compare", "255 where A has the relation to B, and else 0, as U8", KILN_BINARY, RELATION),
     .code = "RELATES(a, b) ? 255 : 0", .out_depth = CLKILN_U8},
    {ROW("compare-constant", "255 where A has the relation to the value, and else 0, as U8", KILN_UNARY,
         LEVEL(LEVEL, "value", "what A is compared with", "100"), RELATION),
     .code = "RELATES(a, value) ? 255 : 0", .out_depth = CLKILN_U8},
    {ROW("in-range", "255 where every channel is from low to high, and else 0, as U8C1", KILN_UNARY,
         LEVEL(WIDE, "low", "the least value", "20"), LEVEL(WIDE, "high", "the greatest value", "200")),
     .add_nodes = in_range, .per_pixel = true,
     .code = "bool is_in = true; KILN_EACH(c, CHANNELS) is_in &= (a[c] >= low[c]) & (a[c] <= high[c]);"
             "out = is_in ? 255 : 0"},
};

const kiln_family kiln_threshold = {rows, KILN_COUNT(rows)};

clkiln_status clkiln_threshold(clkiln_queue *queue, clkiln_mat *a, double level, double value, clkiln_relation relation,
                               clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(level), KILN_ONE(value), KILN_ONE(relation)));
}

#define ONE_SIDED_FUNCTION(name)                                                                                  \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, double level, double value, clkiln_mat **out, \
                                clkiln_error **error)                                                             \
    {                                                                                                             \
        KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(level), KILN_ONE(value)));                        \
    }
ONE_SIDED_FUNCTION(threshold_greater)
ONE_SIDED_FUNCTION(threshold_less)

clkiln_status clkiln_threshold_both(clkiln_queue *queue, clkiln_mat *a, double low, double low_value, double high,
                                    double high_value, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT,
              KILN_WITH(KILN_ONE(low), KILN_ONE(low_value), KILN_ONE(high), KILN_ONE(high_value)));
}

#define RELATION_FUNCTION(name)                                                                              \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_relation relation, \
                                clkiln_mat **out, clkiln_error **error)                                      \
    {                                                                                                        \
        KILN_CALL(KILN_FROM(a, b), KILN_TO_OUT, KILN_WITH(KILN_ONE(relation)));                              \
    }
RELATION_FUNCTION(threshold_matrix)
RELATION_FUNCTION(compare)

clkiln_status clkiln_compare_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                      clkiln_relation relation, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH({value, count}, KILN_ONE(relation)));
}

clkiln_status clkiln_in_range(clkiln_queue *queue, clkiln_mat *a, const double *low, size_t low_count,
                              const double *high, size_t high_count, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH({low, low_count}, {high, high_count}));
}
