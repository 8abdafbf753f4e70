/* What a recorded graph plans and builds, and what it tells about that. */
#include "graph/steps.h"

#include <pthread.h>

static char *explanation(clkiln_graph *graph, clkiln_graph_format format)
{
    return KEEP(clkiln_graph_explain(graph, format, &err));
}

TEST(intermediates_share_buffers_by_lifetime, "oclgrind")
{
    clkiln_kernel *kernel = affine_kernel();
    clkiln_mat *in = ints(2, (int[]){0, 100}), *out = ints(2, NULL), *early = ints(2, NULL), *last = in, *first = NULL;
    clkiln_graph_begin(queue, &err);
    for (size_t i = 0; i < 20; i++) {
        clkiln_mat *next = view_of(ints(2 + i, NULL), i, 0, 2, 1);
        affine(queue, kernel, last, next, 1, 1, &err);
        last = next;
        first = first ? first : next;
    }
    affine(queue, kernel, last, out, 1, 0, &err);
    affine(queue, kernel, first, early, 1, 0, &err);
    clkiln_graph *graph = END(.keep = NULL);
    clkiln_graph_run(queue, graph, NULL, &err);
    assert_ints(out, 20, 120);
    assert_ints(early, 1, 101);
    ck_assert_uint_eq(GRAPH_COUNT(graph, LAUNCHES), 22);
    ck_assert_uint_eq(GRAPH_COUNT(graph, BUFFERS), 3);
    ck_assert_uint_le(GRAPH_COUNT(graph, BUFFER_BYTES), sizeof(int) * 3 * 21);
}

TEST(a_graph_explains_itself_and_a_users_text_stays_text, "")
{
    use_fake_driver();
    clkiln_kernel *kernel = affine_kernel();
    clkiln_mat *in = ints(4, NULL), *out = ints(4, NULL), *between = NULL;
    clkiln_graph_begin(queue, &err);
    clkiln_map(queue,
               CLKILN_MAP(.code = "y = a & 1; /* \"]; \\N &lt; \xff */\n",
                          CLKILN_OPERANDS(CLKILN_IN("a", in), CLKILN_OUT("y", &between, 0))),
               &err);
    affine(queue, kernel, KEEP(between), out, 1, 1, &err);
    clkiln_graph *graph = END(.fusion = CLKILN_FUSE_NOTHING, PLAN_ONLY);
    ck_assert_str_eq(explanation(graph, CLKILN_GRAPH_TEXT),
                     "2 steps in 2 launches, with 1 buffer of 16 bytes in all; nothing is fused\n"
                     "launch 1: map\n"
                     "  step 1: map \"y = a & 1; /* \\\"]; \\\\N &lt; \xff */ \"\n"
                     "  reads matrix 1 as 1x4 s32c1\n"
                     "  writes buffer 1 as 1x4 s32c1\n"
                     "launch 2: k\n"
                     "  step 2: kernel k\n"
                     "  reads buffer 1 as 1x4 s32c1\n"
                     "  reads and writes matrix 2 as 1x4 s32c1\n"
                     "matrix 1: 1x4 s32c1, first used in step 1\n"
                     "matrix 2: 1x4 s32c1, first used in step 2\n"
                     "buffer 1: 16 bytes\n");
    const char *dot = explanation(graph, CLKILN_GRAPH_DOT);
    assert_contains(dot, "\\\"y = a &amp; 1; /* \\\\\\\"]; \\\\\\\\N &amp;lt; ? */ \\\"\\l\"];\n");
    assert_contains(dot, "    matrix1 -> launch1;\n");
    assert_contains(dot, "    launch1 -> temporary1;\n");
    assert_contains(dot, "    temporary1 -> launch2;\n");
    clkiln_graph_explain(graph, 2, &err);
    assert_error(CLKILN_ERROR_INVALID, "CLKILN_GRAPH_DOT");
    ck_assert_uint_eq(clkiln_graph_count(NULL, CLKILN_GRAPH_STEPS), 0);
}

static clkiln_graph *record_two_steps(clkiln_mat *mat, const clkiln_graph_desc *desc)
{
    clkiln_mat *between = NULL;
    clkiln_graph_begin(queue, &err);
    scale(queue, mat, 2, &between, &err);
    clkiln_add_constant(queue, KEEP(between), &(double){1}, 1, &mat, &err);
    return KEEP(clkiln_graph_end(queue, desc, &err));
}

static clkiln_status precompile(void *count, const clkiln_precompile_desc *program, clkiln_error **error)
{
    ++*(size_t *)count;
    clkiln_free(clkiln_precompile(ctx, program, error));
    return clkiln_error_status(*error);
}

TEST(a_precompiled_graph_compiles_nothing_later, "")
{
    clkiln_mat *mat = matrix(1, 2, CLKILN_S16C1, (int16_t[]){3, 9});
    size_t programs = 0;
    uint64_t buffers = COUNTED(BUFFERS);
    clkiln_graph *graph =
        record_two_steps(mat, CLKILN_GRAPH(.prepare = CLKILN_PREPARATION(.precompile = precompile, .user = &programs)));
    assert_ok();
    ck_assert(programs == GRAPH_COUNT(graph, LAUNCHES) && COUNTED(BUFFERS) == buffers);
    clkiln_graph_run(queue, graph, NULL, &err);
    assert_bytes(pixels_of(mat), ((int16_t[]){7, 19}), 4);

    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_FAIL_ON_MISS));
    mat = matrix(1, 2, CLKILN_S16C1, (int16_t[]){1, 2});
    clkiln_graph_run(queue, record_two_steps(mat, NULL), NULL, &err);
    assert_bytes(pixels_of(mat), ((int16_t[]){3, 5}), 4);
}

static void note_search(void *kernels, const char *kernel, clkiln_space *space, clkiln_search *search)
{
    size_t count;
    const clkiln_result *ranking = clkiln_search_ranking(search, &count);
    for (size_t i = 0; i < count; i++)
        ck_assert_msg(ranking[i].verdict == CLKILN_VERDICT_OK, "%s: %s", kernel, ranking[i].message);
    *(char **)kernels = text_of("%s%s:%zu ", *(char **)kernels, kernel, count);
}

TEST(tuning_stores_the_fastest_fusion_and_writes_no_matrix_of_the_callers, "plain")
{
    open_context(NULL);
    clkiln_mat *mat = matrix(1, 2, CLKILN_S16C1, (int16_t[]){3, 9});
    const char *kernels = "";
    clkiln_graph *graph =
        record_two_steps(mat, CLKILN_GRAPH(.prepare = CLKILN_PREPARATION(.tune = CLKILN_SEARCH(.trials = 1),
                                                                         .tuned = note_search, .user = &kernels)));
    assert_ok();
    ck_assert_msg(strncmp(kernels, "fusion:4 ", 9) == 0 && count_of(kernels, ":1 ") == GRAPH_COUNT(graph, LAUNCHES),
                  "%s", kernels);
    clkiln_graph_run(queue, graph, NULL, &err);
    assert_bytes(pixels_of(mat), ((int16_t[]){7, 19}), 4);

    /* NOLINTNEXTLINE(cert-env33-c): a fixed command */
    int status = system("sed -i 's/FUSION=[a-z_]*/FUSION=pointwise/' cache/*.tuned");
    ck_assert_int_eq(status, 0);
    assert_contains(explanation(record_two_steps(mat, CLKILN_GRAPH(PLAN_ONLY)), 0), "fused pointwise");
    assert_contains(explanation(record_two_steps(matrix(99, 99, CLKILN_S16C1, NULL), CLKILN_GRAPH(PLAN_ONLY)), 0),
                    "fused by cost");
}

static void note_compiling_thread(void *threads, clkiln_log_level level, const char *message)
{
    pthread_t **next = threads;
    if (strstr(message, "compiled as"))
        *(*next)++ = pthread_self();
}

TEST(a_graphs_programs_compile_side_by_side, "threads")
{
    skip_unless(sysconf(_SC_NPROCESSORS_ONLN) > 1, "there is one processor");
    use_fake_driver();
    setenv("FAKE_CL_COMPILE_MS", "1000", 1);
    pthread_t threads[4], *next = threads;
    ctx = KEEP(clkiln_context_new(CLKILN_CONTEXT(.log = note_compiling_thread, .log_user = &next), &err));
    queue = clkiln_context_queue(ctx);
    clkiln_mat *mats[] = {matrix(1, 2, CLKILN_U8C3, NULL), matrix(1, 2, CLKILN_U16C3, NULL)};
    clkiln_graph_begin(queue, &err);
    for (size_t i = 0; i < 4; i++)
        clkiln_mat_fill(queue, mats[i % 2], (double[]){1, 2, 3}, 3, &err);
    END(.keep = NULL);
    assert_ok();
    ck_assert(next - threads == 2 && !pthread_equal(threads[0], threads[1]));
}

static clkiln_status refuse_first_program(void *count, const clkiln_precompile_desc *program, clkiln_error **error)
{
    return ++*(size_t *)count == 1 ? clkiln_error_set(CLKILN_ERROR_BUILD, "a \"quirk\"", error) : CLKILN_OK;
}

TEST(a_graph_whose_fused_program_fails_is_planned_without_fusion, "")
{
    use_fake_driver();
    size_t programs = 0;
    clkiln_graph *graph = record_two_steps(
        matrix(1, 2, CLKILN_S16C1, NULL),
        CLKILN_GRAPH(.prepare = CLKILN_PREPARATION(.precompile = refuse_first_program, .user = &programs)));
    assert_ok();
    ck_assert(programs == 3 && GRAPH_COUNT(graph, LAUNCHES) == 2);
    assert_contains(explanation(graph, CLKILN_GRAPH_TEXT), "nothing is fused\na fused launch did not build: \"step ");
    assert_contains(explanation(graph, CLKILN_GRAPH_TEXT), "a \\\"quirk\\\"");
    assert_contains(warnings, "without fusion");
}

TEST(an_explanation_says_what_is_fused_what_is_not_and_what_is_left_out, "")
{
    use_fake_driver();
    clkiln_kernel *kernel = affine_kernel();
    clkiln_mat *in = ints(4, NULL), *out = ints(4, NULL), *made[3] = {NULL};
    clkiln_graph_begin(queue, &err);
    clkiln_abs(queue, in, &made[0], &err);
    clkiln_abs(queue, in, &made[1], &err);
    clkiln_add(queue, in, KEEP(made[0]), &made[2], &err);
    affine(queue, kernel, KEEP(made[2]), out, 1, 1, &err);
    KEEP(made[1]);
    clkiln_graph *graph = END(PLAN_ONLY);
    const char *text = explanation(graph, CLKILN_GRAPH_TEXT);
    assert_contains(text, "4 steps in 2 launches, with 1 buffer of 16 bytes");
    assert_contains(text, "  step 1: abs\n  step 3: add\n");
    assert_contains(text, "  step 4: kernel k\n  not fused with what comes before, because ");
    assert_contains(text, "step 2: abs is left out, because nothing reads or keeps its results\n");
}
