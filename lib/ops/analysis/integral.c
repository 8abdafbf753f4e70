/* Primitives that stand on a scan. */
#include "ops/analysis/steps.h"

#include <clkiln/analysis.h>

void kiln_integrate(const kiln_operation *op, const char *summand, clkiln_mat *centre, clkiln_type type)
{
    kiln_call *call = op->call;
    size_t rows = clkiln_mat_rows(*op->inputs[0]), cols = clkiln_mat_cols(*op->inputs[0]);
    clkiln_mat *out =
        kiln_make_output(call, "out", op->outputs[0], CLKILN_MAT(.rows = rows + 1, .cols = cols + 1, .type = type));
    clkiln_mat *inner = kiln_view(call, out, 1, 1, cols, rows);
    kiln_builder builder;
    kiln_builder_start(op, &builder);
    kiln_builder_define(&builder, "sum_depth", clkiln_type_depth(type));
    kiln_builder_define(&builder, "channels", (long)op->channels);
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

static void integral(kiln_operation *op)
{
    const clkiln_mat *input = *op->inputs[0];
    double pixels = (double)clkiln_mat_rows(input) * (double)clkiln_mat_cols(input);
    bool is_small = op->depth <= CLKILN_S8 && !op->primitive->more && pixels * UINT8_MAX <= INT32_MAX;
    clkiln_type given = clkiln_mat_type(*op->outputs[0]);
    clkiln_type type = kiln_out_type(op, 0, given ? clkiln_type_depth(given) : is_small ? CLKILN_S32 : CLKILN_F64);
    if (clkiln_type_depth(type) < CLKILN_U32 || clkiln_type_depth(type) == CLKILN_F16)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the sums are u32, s32, f32 or f64, not %s",
                        clkiln_type_name(type));
    kiln_integrate(op, op->primitive->code, NULL, type);
}

#define ROW(name, summary, usual)                                                               \
    {name, "integral", summary, KILN_UNARY, KILN_ANY_TYPE, .params = {KILN_TYPE_PARAM(usual)}}, \
        .add_nodes = integral, .runs_entries_apart = true

static const kiln_primitive rows[] = {
    {ROW("integral", "the sum of all above and to the left; one row and one column larger",
         "s32 for bytes if that cannot overflow, else f64"),
     .code = "a"},
    {ROW("integral-squares", "the same of the squares", "f64"), .code = "SQUARE(a)", .more = "squares"},
};

const kiln_family kiln_integrals = {rows, KILN_COUNT(rows)};

#define FUNCTION(name)                                                                                    \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, clkiln_mat **out, \
                                clkiln_error **error)                                                     \
    {                                                                                                     \
        KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_UNLESS_ZERO(depth)));                         \
    }
FUNCTION(integral)
FUNCTION(integral_squares)
