/* The variants of the library's own kernels. */
#include "support/support.h"

static clkiln_status precompile(void *group, const clkiln_precompile_desc *program, clkiln_error **error)
{
    *(size_t *)group = program->launches->local[0];
    clkiln_free(clkiln_precompile(ctx, program, error));
    return clkiln_error_status(*error);
}

static void transpose(const clkiln_preparation *prepare)
{
    clkiln_mat *in = matrix(8, 8, CLKILN_U8C1, NULL), *out = matrix(8, 8, CLKILN_U8C1, NULL);
    clkiln_op_run(queue, clkiln_op_find("transpose", &err),
                  CLKILN_OP(.inputs = &in, .input_count = 1, .outputs = &out, .output_count = 1, .prepare = prepare),
                  &err);
}

/* The fake driver reads only plain parameters, so it gets an edited kernel. The work-groups are 256, 128 and 64. */
TEST_CASES(a_kernel_whose_own_limit_is_low_gets_the_next_variant_that_fits, "", 3)
{
    static const size_t limits[] = {200, 64, 63}, groups[] = {128, 64, 0};
    fake_state *fake = use_fake_driver();
    fake->kernel_limit = limits[_i];
    write_file("edited/ops/transpose.cl",
               "kernel void transpose(global uchar* a, long b, long c, int d, int e, global uchar* f, long g, long h, "
               "int i, int j, int x, int y, float k, float l, float m, float n) {}\n");
    open_context(CLKILN_CONTEXT(.kernel_path = "edited"));
    transpose(NULL);
    if (!groups[_i]) {
        assert_error(CLKILN_ERROR_LIMIT, "at most 63");
        return;
    }
    long compiles = fake->compiles;
    transpose(NULL);
    assert_ok();
    ck_assert(fake->local[0] == groups[_i] && fake->launches == 2 && fake->compiles == compiles);

    size_t group = 0;
    open_context(CLKILN_CONTEXT(.kernel_path = "edited", .binary_path = "ahead"));
    transpose(CLKILN_PREPARATION(.precompile = precompile, .user = &group));
    assert_ok();
    ck_assert_uint_eq(group, groups[_i]);
}

static void count_sweep(void *count, const char *kernel, clkiln_space *space, clkiln_search *search)
{
    (void)kernel, (void)space;
    clkiln_winner winner;
    *(size_t *)count += clkiln_search_winner(search, &winner) && winner.rival_verdict == CLKILN_VERDICT_OK;
}

TEST(a_stored_winner_competes_when_a_primitive_is_tuned_again, "")
{
    size_t contests = 0;
    const clkiln_preparation *tune =
        CLKILN_PREPARATION(.tune = CLKILN_SEARCH(.trials = 1), .tuned = count_sweep, .user = &contests);
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_OFF));
    transpose(tune);
    assert_error(CLKILN_ERROR_IO, "a winner cannot be stored");
    ck_assert_uint_eq(COUNTED(COMPILES), 0);

    open_context(NULL);
    transpose(tune);
    /* NOLINTNEXTLINE(cert-env33-c): a fixed command */
    ck_assert_int_eq(system("sed -i 's/-D KILN_/-D ANOTHER -D KILN_/' cache/*.tuned"), 0);
    transpose(tune);
    assert_ok();
    ck_assert_uint_eq(contests, 1);
}

static void assert_all_right(void *count, const char *kernel, clkiln_space *space, clkiln_search *search)
{
    size_t results;
    const clkiln_result *ranking = clkiln_search_ranking(search, &results);
    for (const clkiln_result *result = ranking; result < ranking + results; result++)
        ck_assert_msg(result->verdict == CLKILN_VERDICT_OK || result->verdict == CLKILN_VERDICT_LAUNCH_FAILED,
                      "%s with %s: %s", kernel,
                      ((clkiln_variant *)KEEP(clkiln_space_variant(space, result->variant, &err)))->own_options,
                      result->message);
    for (size_t i = 0; i < results; i++)
        *(size_t *)count += ranking[i].verdict == CLKILN_VERDICT_OK;
}

/* One for each kernel that has several variants. */
static const struct {
    const char *name, *param;
    double numbers[6];
    size_t count;
} tunable[] = {
    {.name = "invert"},
    {.name = "transpose"},
    {"box", "size", {3}, 1},
    {"warp-affine", "matrix", {0.9, 0.2, 1, -0.2, 0.9, 2}, 6},
    {.name = "sum"},
    {.name = "histogram"},
    {.name = "integral"},
    {"box", "size", {35}, 1},
    {"median", "size", {7}, 1},
    {"resize", "scale", {1.7}, 1},
};

/* This is why their winners serve a whole size class. With EVERY_VARIANT set it takes minutes. */
TEST_CASES(the_variants_of_a_builtin_kernel_agree_on_ragged_tiny_and_offset_shapes, "plain", COUNT(tunable))
{
    static const size_t sizes[][2] = {{67, 1031}, {517, 19}, {3, 5}, {1, 1}};
    bool is_thorough = getenv("EVERY_VARIANT");
    skip_unless(_i < 3 || is_thorough, "EVERY_VARIANT is not set");
    const clkiln_op *op = clkiln_op_find(tunable[_i].name, &err);
    clkiln_value values[CLKILN_MAX_OP_PARAMS] = {{0}};
    size_t variants = 0, value_count = 0;
    for (; op->params[value_count]; value_count++)
        if (tunable[_i].param && strcmp(op->params[value_count]->name, tunable[_i].param) == 0)
            values[value_count] = (clkiln_value){tunable[_i].numbers, tunable[_i].count};
    const clkiln_preparation *tune = CLKILN_PREPARATION(.tune = CLKILN_SEARCH(.trials = is_thorough ? 0 : 2),
                                                        .tuned = assert_all_right, .user = &variants);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        size_t rows = sizes[i][0], cols = sizes[i][1];
        clkiln_mat *parent = matrix(rows + 1, cols + 3, CLKILN_U8C1, random_bytes((rows + 1) * (cols + 3)));
        clkiln_mat *in = KEEP(clkiln_mat_view(parent, 1, 1, cols, rows, &err)), *out = NULL;
        clkiln_op_run(queue, op,
                      CLKILN_OP(.inputs = &in, .input_count = 1, .outputs = &out, .output_count = 1, .prepare = tune,
                                .values = values, .value_count = value_count),
                      &err);
        clkiln_mat_unref(out);
        assert_ok();
    }
    ck_assert_uint_ge(variants, COUNT(sizes));
}
