/* Primitives that are built on a scan. */
#include "base/scalar.h"
#include "ops/analysis/steps.h"

void kiln_integrate(const kiln_operation *op, const char *summand, clkiln_mat *centre)
{
    kiln_call *call = op->call;
    size_t rows = clkiln_mat_rows(*op->inputs[0]), cols = clkiln_mat_cols(*op->inputs[0]);
    clkiln_mat *out = *op->outputs[0];
    clkiln_type type = clkiln_mat_type(out);
    clkiln_mat *inner = kiln_view(call, out, 1, 1, cols, rows);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_define(&builder, "SUM_DEPTH", clkiln_type_depth(type));
    kiln_builder_define(&builder, "CHANNELS", op->channels);
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_PARTIAL("sum", clkiln_type_depth(type)));
    kiln_builder_add(&builder, (clkiln_operand)CLKILN_OUT("out", &inner, type));
    if (centre)
        kiln_builder_add(&builder, (clkiln_operand){"centre", CLKILN_ROLE_TABLE, .mats = &centre});
    builder.desc.code = "sum";
    builder.desc.header = KILN_INCLUDE("filters");
    builder.desc.per_pixel = clkiln_type_channels(type) < op->channels;
    builder.desc.skeleton = &kiln_scan;
    builder.desc.first = summand;
    kiln_graph_add(op->graph, &builder.desc);
    for (size_t is_top = 0; is_top < 2; is_top++) {
        clkiln_mat *edge = kiln_view(call, out, 0, 0, is_top ? cols + 1 : 1, is_top ? 1 : rows + 1);
        kiln_graph_add(op->graph, KILN_SKELETON(map, .code = "0", CLKILN_OPERANDS(CLKILN_OUT("out", &edge, type))));
    }
}

/* The depth is the parameter's, or else that of an output that is given, or else the fallback. */
static void infer_sums(const kiln_operation *op, clkiln_mat_desc *outputs, clkiln_depth fallback)
{
    clkiln_type given = clkiln_mat_type(*op->outputs[0]);
    outputs->rows++, outputs->cols++;
    outputs->type = clkiln_type_make(given ? clkiln_type_depth(given) : fallback, op->channels);
    kiln_infer_depth(op, outputs);
    if (clkiln_type_depth(outputs->type) < CLKILN_U32 || clkiln_type_depth(outputs->type) == CLKILN_F16)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the sums are u32, s32, u64, s64, f32 or f64, not %s",
                        clkiln_type_name(outputs->type));
}

static void infer_integral(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    bool is_small = op->depth <= CLKILN_S8 && (double)outputs->rows * (double)outputs->cols * UINT8_MAX <= INT32_MAX;
    infer_sums(op, outputs, is_small ? CLKILN_S32 : kiln_is_long_depth(op->depth) ? op->depth : CLKILN_F64);
}

static void infer_squares(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    infer_sums(op, outputs, CLKILN_F64);
}

static void integral(const kiln_operation *op)
{
    kiln_integrate(op, op->primitive->code, NULL);
}

/* SQUARE gives a double for 32-bit integers, which 64-bit sums would show to be rounded. */
static void integral_squares(const kiln_operation *op)
{
    bool is_exact = kiln_is_long_depth(clkiln_type_depth(clkiln_mat_type(*op->outputs[0])));
    kiln_integrate(op, is_exact ? "(PRODUCT)a * a" : op->primitive->code, NULL);
}

#define INTEGRAL(name, summary, fallback)                                                                             \
    KILN_OP(name, "integral", summary, KILN_TYPE_PARAM(fallback)), KILN_UNARY, KILN_ONE_PLANE,                        \
        .info.details =                                                                                               \
            "The output starts with an extra row and column of zeros. Its depth is U32, S32, U64, S64, F32 or F64; "  \
            "in C, an output that is given sets the default. Integers wrap around, so a window's sum is right if it " \
            "fits."

static const kiln_primitive rows[] = {
    {INTEGRAL("integral", "the sum of all values above and to the left",
              "s32 for bytes if that cannot overflow, A's for 64-bit integers, else f64"),
     KILN_WITH_LONGS, .infer = infer_integral, .add_nodes = integral, .code = "a"},
    {INTEGRAL("integral-squares", "the sum of the squares of all values above and to the left", "f64"), KILN_ANY_TYPE,
     .infer = infer_squares, .add_nodes = integral_squares, .code = "SQUARE(a)"},
};

const kiln_op_table kiln_integral_ops = {"analysis.h", rows, KILN_COUNT(rows)};
