/* Primitives that compare. */
#include "base/scalar.h"
#include "ops/builder.h"

#include <clkiln/pointwise.h>

static void in_range(const kiln_operation *op)
{
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_define(&builder, "CHANNELS", op->channels);
    if (op->channels == 1)
        builder.desc.code = kiln_is_long_depth(op->depth) ? "COMPARE(a, low) >= 0 && COMPARE(a, high) <= 0 ? 255 : 0"
                                                          : "a >= low && a <= high ? 255 : 0";
    kiln_builder_finish(&builder);
}

#define THRESHOLD(name, ...) \
    KILN_OP(name, "threshold", __VA_ARGS__), KILN_WITH_LONGS, KILN_MASKED, .header = KILN_INCLUDE("types")
#define RELATION                                                                                               \
    KILN_CHOICE_PARAM("relation", "how A is compared", "le", KILN_CHOICES("eq", "gt", "ge", "lt", "le", "ne"), \
                      KILN_DEFAULT(CLKILN_GREATER), .cast = KILN_AS_MACRO, .in_c = "clkiln_relation relation")
#define LEVEL(how) \
    KILN_PER_CHANNEL_PARAM("level", "what A is compared with", "100", .cast = (how), .in_c = "double level")
#define VALUE(name, example, declaration) \
    KILN_PER_CHANNEL_PARAM(name, "what those pixels become", example, .cast = KILN_AS_SOURCE, .in_c = (declaration))

static const kiln_primitive rows[] = {
    {THRESHOLD("threshold", "value where A has the relation to the level, and 0 elsewhere", LEVEL(KILN_AS_LEVEL),
               VALUE("value", "255", "double value"), RELATION),
     KILN_UNARY, .code = "RELATES(a, level) ? value : 0",
     .long_code = "RELATES(COMPARE_TO_LEVEL(a, level), 0) ? value : 0"},
    {THRESHOLD("threshold-greater", "value where A is above the level, and A elsewhere", LEVEL(KILN_AS_FLOOR),
               VALUE("value", "100", "double value")),
     KILN_UNARY, .code = "a > level ? value : a", .long_code = "COMPARE(a, level) > 0 ? value : a"},
    {THRESHOLD("threshold-less", "value where A is below the level, and A elsewhere", LEVEL(KILN_AS_CEILING),
               VALUE("value", "0", "double value")),
     KILN_UNARY, .code = "a < level ? value : a", .long_code = "COMPARE(a, level) < 0 ? value : a"},
    {THRESHOLD("threshold-both", "one value where A is below low, another where it is above high, and A elsewhere",
               KILN_PER_CHANNEL_PARAM("low", "the lower level", "50", .cast = KILN_AS_CEILING, .in_c = "double low"),
               VALUE("low-value", "0", "double low_value"),
               KILN_PER_CHANNEL_PARAM("high", "the upper level", "100", .cast = KILN_AS_FLOOR, .in_c = "double high"),
               VALUE("high-value", "255", "double high_value")),
     KILN_UNARY, .code = "a < low ? low_value : a > high ? high_value : a",
     .long_code = "COMPARE(a, low) < 0 ? low_value : COMPARE(a, high) > 0 ? high_value : a"},
    {THRESHOLD("threshold-matrix", "A where it has the relation to B, and B elsewhere", RELATION), KILN_BINARY,
     .code = "RELATES(a, b) ? a : b"},
    {THRESHOLD("compare", "255 where A has the relation to B, and 0 elsewhere, as U8", RELATION), KILN_BINARY,
     .out_depth = CLKILN_U8, .code = "RELATES(a, b) ? 255 : 0"},
    {THRESHOLD("compare-constant", "255 where A has the relation to the value, and 0 elsewhere, as U8",
               KILN_PER_CHANNEL_PARAM("value", "what A is compared with", "100", .cast = KILN_AS_LEVEL), RELATION),
     KILN_UNARY, .out_depth = CLKILN_U8, .code = "RELATES(a, value) ? 255 : 0",
     .long_code = "RELATES(COMPARE_TO_LEVEL(a, value), 0) ? 255 : 0"},
    {THRESHOLD("in-range", "255 where every channel is from low to high, and 0 elsewhere, as U8C1",
               KILN_PER_CHANNEL_PARAM("low", "the minimum", "20", .cast = KILN_AS_WIDE),
               KILN_PER_CHANNEL_PARAM("high", "the maximum", "200", .cast = KILN_AS_WIDE)),
     KILN_UNARY, .out_depth = CLKILN_U8, .out_channels = 1, .add_nodes = in_range, .per_pixel = true,
     .code = "bool is_in = true; KILN_EACH(c, CHANNELS) is_in &= (a[c] >= low[c]) & (a[c] <= high[c]);"
             "out = is_in ? 255 : 0",
     .long_code = "bool is_in = true; KILN_EACH(c, CHANNELS) is_in &= (COMPARE(a[c], low[c]) >= 0) & (COMPARE(a[c], "
                  "high[c]) <= 0);"
                  "out = is_in ? 255 : 0"},
};

const kiln_op_table kiln_threshold_ops = {"pointwise.h", rows, KILN_COUNT(rows)};
