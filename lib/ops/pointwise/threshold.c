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

static bool relates(clkiln_relation relation, double a, double b)
{
    const bool outcomes[] = {a == b, a > b, a >= b, a < b, a <= b, a != b};
    return outcomes[relation];
}

/* Integers of 8 and 16 bits are compared in their own type, so that a CPU fits more of them in a register. The level
 * becomes one of that type. Where no such level has the same effect, the outcome is the same for every pixel. */
static void compare_with_level(const kiln_operation *op, const char *narrow_code)
{
    const clkiln_relation relation = (clkiln_relation)kiln_integer(op, "relation");
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    clkiln_operand *level = &builder.operands[1];
    const size_t count = op->depth <= CLKILN_S16 && !op->call->error ? level->value_count : 0;
    double *levels = count ? kiln_call_allocate(op->call, 3 * count * sizeof *levels) : NULL;
    const double all_bits = kiln_lowest(op->depth) < 0 ? -1 : kiln_highest(op->depth);
    for (size_t c = 0; levels && c < count; c++) {
        const double exact = level->values[c], lowest = kiln_lowest(op->depth);
        const double rounded =
            relation == CLKILN_GREATER_OR_EQUAL || relation == CLKILN_LESS ? ceil(exact) : floor(exact);
        const bool is_equality = relation == CLKILN_EQUAL || relation == CLKILN_NOT_EQUAL;
        const bool varies =
            rounded >= lowest && rounded <= kiln_highest(op->depth) && (rounded == exact || !is_equality);
        levels[c] = varies ? rounded : 0;
        levels[count + c] = varies || relates(relation, lowest, exact) ? all_bits : 0;
        levels[2 * count + c] = varies ? 0 : levels[count + c];
    }
    if (levels) {
        level->type = op->depth, level->values = levels;
        kiln_builder_add(&builder,
                         (clkiln_operand){"if_so", CLKILN_ROLE_SCALAR, op->depth, NULL, levels + count, count});
        kiln_builder_add(&builder,
                         (clkiln_operand){"if_not", CLKILN_ROLE_SCALAR, op->depth, NULL, levels + 2 * count, count});
        builder.desc.code = narrow_code;
    }
    kiln_builder_finish(&builder);
}

static void threshold(const kiln_operation *op)
{
    compare_with_level(op, "const T yes = value & if_so, no = value & if_not; out = RELATES(a, level) ? yes : no");
}

static void compare_constant(const kiln_operation *op)
{
    compare_with_level(op, "const uchar yes = if_so, no = if_not; out = RELATES(a, value) ? yes : no");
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
     KILN_UNARY, .add_nodes = threshold, .code = "RELATES(a, level) ? value : 0",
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
     KILN_UNARY, .out_depth = CLKILN_U8, .add_nodes = compare_constant, .code = "RELATES(a, value) ? 255 : 0",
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
