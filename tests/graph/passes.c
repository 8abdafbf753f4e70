/* Running, tuning and precompiling the nodes of a call. */
#include "support/scale.h"

static void count_sweep(void *count, const char *kernel, clkiln_space *space, clkiln_search *search)
{
    size_t results;
    const clkiln_result *ranking = clkiln_search_ranking(search, &results);
    for (size_t i = 0; i < results; i++)
        ck_assert_msg(ranking[i].verdict == CLKILN_VERDICT_OK, "%s: %s", kernel, ranking[i].message);
    *(size_t *)count += results;
}

TEST_CASES(a_tuned_call_stores_a_winner_that_later_calls_use, "plain", 2)
{
    use_shape(_i);
    open_context(NULL);
    picture p = random_picture(90, 200, CLKILN_U8C1, true), expected = scaled(&p, 2);
    clkiln_mat *mat = placed(&p);
    size_t variants = 0;
    double sum;
    const clkiln_preparation *tune =
        CLKILN_PREPARATION(.tune = CLKILN_SEARCH(.trials = 3), .tuned = count_sweep, .user = &variants);
    clkiln_map(queue,
               CLKILN_MAP(.code = "x * k", .prepare = tune,
                          CLKILN_OPERANDS(CLKILN_IN("x", mat), CLKILN_SCALAR("k", 2), CLKILN_OUT("y", &mat, 0))),
               &err);
    assert_picture("tuned in place", mat, &expected);
    clkiln_reduce(queue,
                  CLKILN_REDUCE(.code = "1", .prepare = tune, CLKILN_OPERANDS(CLKILN_IN("a", mat)),
                                CLKILN_TOTALS(CLKILN_TOTAL("n", CLKILN_SUM, 0)), .to_host = &sum),
                  &err);
    assert_ok();
    ck_assert_double_eq(sum, 90 * 200);
    ck_assert_uint_eq(variants, 6);
    ck_assert_uint_eq(count_files("cache/*.tuned"), 2);

    open_context(NULL);
    mat = matrix(91, 201, CLKILN_U8C1, NULL);
    /* NOLINTNEXTLINE(cert-env33-c): a fixed command */
    int status = system("sed -i 's/KILN_GROUP/WINNER=1 -D KILN_GROUP/' cache/*.tuned");
    ck_assert_int_eq(status, 0);
    scale(queue, mat, 1, &mat, &err);
    /* NOLINTNEXTLINE(cert-env33-c): a fixed command */
    status = system("grep -q WINNER=1 cache/*.entry");
    ck_assert_int_eq(status, 0);
}

static clkiln_status precompile(void *count, const clkiln_precompile_desc *program, clkiln_error **error)
{
    ++*(int *)count;
    clkiln_free(clkiln_precompile(ctx, program, error));
    return clkiln_error_status(*error);
}

TEST(precompiling_a_call_launches_nothing_and_spares_the_compiler, "")
{
    clkiln_mat *mat = matrix(1, 2, CLKILN_U8C1, (uint8_t[]){3, 9});
    int programs = 0;
    clkiln_op_run(queue, clkiln_op_find("equalise", &err),
                  CLKILN_OP(.inputs = &mat, .input_count = 1, .outputs = &mat, .output_count = 1,
                            .prepare = CLKILN_PREPARATION(.precompile = precompile, .user = &programs)),
                  &err);
    assert_bytes(pixels_of(mat), ((uint8_t[]){3, 9}), 2);
    ck_assert_int_eq(programs, 3);
    open_context(NULL);
    mat = matrix(1, 3, CLKILN_U8C1, (uint8_t[]){3, 9, 3});
    clkiln_equalise(queue, mat, &mat, &err);
    assert_bytes(pixels_of(mat), ((uint8_t[]){0, 255, 0}), 3);
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
}

static clkiln_status count_program(void *count, const clkiln_precompile_desc *program, clkiln_error **error)
{
    ++*(int *)count;
    return CLKILN_OK;
}

TEST(precompiling_takes_no_memory_for_temporaries_and_queues_no_fill_or_copy, "")
{
    open_context(CLKILN_CONTEXT(.trace_path = "trace.json"));
    clkiln_mat *labels = matrix(300, 200, CLKILN_S32C1, NULL), *outputs[] = {labels, matrix(1, 1, CLKILN_S32C1, NULL)};
    uint64_t buffers = COUNTED(BUFFERS);
    int programs = 0;
    clkiln_op_run(queue, clkiln_op_find("renumber", &err),
                  CLKILN_OP(.inputs = &labels, .input_count = 1, .outputs = outputs, .output_count = 2,
                            .prepare = CLKILN_PREPARATION(.precompile = count_program, .user = &programs)),
                  &err);
    assert_ok();
    ck_assert_int_eq(programs, 5);
    ck_assert_uint_eq(COUNTED(BUFFERS), buffers);
    clkiln_mat_copy(queue, labels, matrix(300, 200, CLKILN_S32C1, NULL), &err);
    release_all();
    const char *trace = read_file("trace.json", NULL);
    ck_assert_uint_eq(count_of(trace, "\"launch\"") + count_of(trace, "\"fill\""), 0);
    ck_assert_uint_eq(count_of(trace, "\"copy\""), 1);
}

TEST(a_call_that_is_refused_at_its_last_step_has_written_nothing, "")
{
    clkiln_mat *labels = matrix(1, 3, CLKILN_S32C1, (int[]){3, 0, 3}), *count = matrix(2, 2, CLKILN_S32C1, NULL);
    clkiln_renumber(queue, labels, &labels, &count, &err);
    assert_error(CLKILN_ERROR_INVALID, "wrong shape");
    assert_bytes(pixels_of(labels), ((int[]){3, 0, 3}), 3 * sizeof(int));
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
}

TEST(the_temporaries_of_a_long_list_share_their_buffers, "")
{
    enum {
        LENGTH = 200
    };
    picture pictures[LENGTH];
    clkiln_mat *from[LENGTH], *to[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) {
        pictures[i] = random_picture(9, 50, CLKILN_U8C1, true);
        clkiln_mat *both = matrix(10, 50, CLKILN_U8C1, NULL), *first = place(&pictures[i], true).mat;
        /* These overlap, so each entry needs a copy of its input. */
        from[i] = KEEP(clkiln_mat_view(both, 0, 0, 50, 9, &err));
        to[i] = KEEP(clkiln_mat_view(both, 0, 1, 50, 9, &err));
        clkiln_mat_copy(queue, first, from[i], &err);
    }
    uint64_t buffers = COUNTED(BUFFERS);
    clkiln_map(queue,
               CLKILN_MAP(.code = "x * k", .list_length = LENGTH,
                          CLKILN_OPERANDS(CLKILN_IN_LIST("x", from), CLKILN_SCALAR("k", 0.5), CLKILN_OUT("y", to, 0))),
               &err);
    /* One for each entry that shares a launch. */
    ck_assert_uint_le(COUNTED(BUFFERS) - buffers, 8);
    for (size_t i = 0; i < LENGTH; i++) {
        picture expected = scaled(&pictures[i], 0.5);
        assert_picture("an entry", to[i], &expected);
    }
}
