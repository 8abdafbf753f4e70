/* Primitives that stand on a scan. */
#include "ops/analysis.h"

#include <clkiln/analysis.h>

void kiln_integrate(const kiln_call *call, const char *summand, clkiln_mat *centre, clkiln_type type)
{
    kiln_run *run = call->run;
    size_t rows = clkiln_mat_rows(*call->inputs[0]), cols = clkiln_mat_cols(*call->inputs[0]);
    clkiln_mat *out =
        kiln_run_output(run, "out", call->outputs[0], CLKILN_MAT(.rows = rows + 1, .cols = cols + 1, .type = type));
    clkiln_mat *inner = kiln_run_keep(run, clkiln_mat_view(out, 1, 1, cols, rows, &run->error));
    clkiln_scan_desc desc = {.summand = summand};
    kiln_recipe recipe;
    kiln_recipe_start(call, &recipe);
    kiln_recipe_define(&recipe, "sum_depth", clkiln_type_depth(type));
    kiln_recipe_define(&recipe, "channels", (long)call->channels);
    kiln_recipe_add(&recipe, (clkiln_operand)CLKILN_PARTIAL("sum", clkiln_type_depth(type)));
    kiln_recipe_add(&recipe, (clkiln_operand)CLKILN_OUT("out", &inner, type));
    if (centre)
        kiln_recipe_add(&recipe, (clkiln_operand){"centre", CLKILN_ROLE_TABLE, .mats = &centre});
    recipe.desc.code = "sum";
    recipe.desc.header = KILN_INCLUDE("filters");
    recipe.desc.per_pixel = clkiln_type_channels(type) < call->channels;
    memcpy(&desc, &recipe.desc, sizeof recipe.desc);
    kiln_scan(run, &desc);
    for (size_t is_top = 0; is_top < 2; is_top++) {
        clkiln_mat *edge =
            kiln_run_keep(run, clkiln_mat_view(out, 0, 0, is_top ? cols + 1 : 1, is_top ? 1 : rows + 1, &run->error));
        kiln_map(run, CLKILN_MAP(.code = "0", CLKILN_OPERANDS(CLKILN_OUT("out", &edge, type))), false);
    }
}

static void integral(kiln_call *call)
{
    const clkiln_mat *input = *call->inputs[0];
    double pixels = (double)clkiln_mat_rows(input) * (double)clkiln_mat_cols(input);
    bool is_small = call->depth <= CLKILN_S8 && !call->op->more && pixels * UINT8_MAX <= INT32_MAX;
    clkiln_type given = clkiln_mat_type(*call->outputs[0]);
    clkiln_type type = kiln_out_type(call, 0, given ? clkiln_type_depth(given) : is_small ? CLKILN_S32 : CLKILN_F64);
    if (clkiln_type_depth(type) < CLKILN_U32 || clkiln_type_depth(type) == CLKILN_F16)
        kiln_run_raise(call->run, CLKILN_ERROR_INVALID, "the sums are u32, s32, f32 or f64, not %s",
                       clkiln_type_name(type));
    kiln_integrate(call, call->op->code, NULL, type);
}

#define ROW(name, summary, usual)                                                               \
    {name, "integral", summary, KILN_UNARY, KILN_ANY_TYPE, .params = {KILN_TYPE_PARAM(usual)}}, \
        .run = integral, .runs_entries_apart = true

static const kiln_op rows[] = {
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
