/* Running a recorded graph with other matrices and scalars. */
#include "context/queue.h"
#include "graph/steps.h"

static clkiln_graph *record_affine(clkiln_mat *from, clkiln_mat *to)
{
    clkiln_kernel *kernel = affine_kernel();
    clkiln_graph_begin(queue, &err);
    affine(queue, kernel, from, to, 2, 1, &err);
    return END(.keep = NULL);
}

TEST(a_ring_of_frames_and_a_changing_level_need_one_plan, "oclgrind")
{
    clkiln_mat *frame = matrix(8, 32, CLKILN_U8C1, NULL), *made[2] = {NULL};
    clkiln_graph_begin(queue, &err);
    scale(queue, frame, 1, &made[0], &err);
    clkiln_threshold(queue, KEEP(made[0]), 128, 255, CLKILN_GREATER, &made[1], &err);
    clkiln_graph *graph = END(CLKILN_KEEP(KEEP(made[1])));
    uint64_t compiles = COUNTED(COMPILES);
    for (int i = 0; i < 12; i++) {
        picture p = random_picture(8, 32, CLKILN_U8C1, true), expected = scaled(&p, i % 3 ? 0.5 : 1);
        double level = i % 3 ? 10.5 * i : 128;
        EACH_VALUE(&expected)
            expect_value(&expected, row, col, c, stored_as(CLKILN_U8, AT(&expected, row, col, c)) > level ? 255 : 0, 0);
        clkiln_mat *next = matrix(8, 32, CLKILN_U8C1, pixels_of(placed(&p))), *out = matrix(8, 32, CLKILN_U8C1, NULL);
        const clkiln_swap swaps[] = {CLKILN_SWAP(frame, next), CLKILN_SWAP(made[1], out), CLKILN_SET(1, "k", 0.5),
                                     CLKILN_SET(0, "level", level)};
        clkiln_graph_run(queue, graph, CLKILN_RUN(.swaps = swaps, .swap_count = i % 3 ? 4 : 2), &err);
        assert_picture("a frame", out, &expected);
    }
    ck_assert_uint_eq(GRAPH_COUNT(graph, PLANS), 1);
    ck_assert_uint_eq(COUNTED(COMPILES), compiles);
}

TEST(two_matrices_can_change_places, "")
{
    clkiln_mat *a = ints(2, (int[]){0, 1}), *b = ints(2, NULL);
    clkiln_graph *graph = record_affine(a, b);
    for (int i = 0; i < 2; i++) {
        clkiln_graph_run(queue, graph, NULL, &err);
        RUN_WITH(graph, CLKILN_SWAP(a, b), CLKILN_SWAP(b, a));
    }
    assert_ints(a, 15, 31);
    ck_assert_uint_eq(GRAPH_COUNT(graph, PLANS), 1);
}

TEST(a_run_sets_only_the_arguments_that_have_changed, "")
{
    fake_state *fake = use_fake_driver();
    clkiln_kernel *kernel = affine_kernel();
    clkiln_mat *a = ints(4, NULL), *b = ints(4, NULL), *c = ints(4, NULL), *next = ints(4, NULL);
    clkiln_graph_begin(queue, &err);
    affine(queue, kernel, a, b, 2, 1, &err);
    affine(queue, kernel, b, c, 3, 4, &err);
    clkiln_graph *graph = END(.keep = NULL);
    affine(queue, kernel, c, a, 5, 6, &err);
    fake->calls = fake->set_args = 0;
    clkiln_graph_run(queue, graph, NULL, &err);
    clkiln_graph_run(queue, graph, NULL, &err);
    ck_assert_int_eq(fake->calls, 4);
    for (int i = 0; i < 2; i++)
        RUN_WITH(graph, CLKILN_SWAP(a, next), CLKILN_SET(2, "gain", 7));
    ck_assert_int_eq(fake->set_args, 2);
    clkiln_graph_run(queue, graph, NULL, &err);
    ck_assert(fake->set_args == 4 && fake->calls == 14);
}

static picture blurred(clkiln_mat *mat, int size)
{
    clkiln_mat *out = NULL;
    clkiln_box(queue, mat, size, size, CLKILN_BORDER_REPLICATE, &out, &err);
    return picture_of(KEEP(out));
}

TEST(a_swap_that_changes_overlap_layout_surroundings_or_code_is_planned_again, "")
{
    clkiln_mat *parent = matrix(200, 64, CLKILN_U8C1, random_bytes(200UL * 64));
    clkiln_mat *in = view_of(parent, 16, 1, 32, 80), *out = matrix(80, 32, CLKILN_U8C1, NULL);
    clkiln_graph_begin(queue, &err);
    clkiln_box(queue, in, 3, 3, CLKILN_BORDER_REPLICATE, &out, &err);
    clkiln_graph *graph = END(.keep = NULL);
    const struct {
        clkiln_mat *in, *out;
        int size;
        size_t plans;
    } runs[] = {
        {view_of(parent, 32, 5, 32, 80), out, 3, 1},
        {view_of(parent, 3, 5, 32, 80), out, 3, 2},
        {matrix(80, 32, CLKILN_U8C1, random_bytes(80UL * 32)), out, 3, 3},
        {KEEP(clkiln_mat_view_in_parent(parent, 16, 1, 32, 80, &err)), out, 3, 4},
        {KEEP(clkiln_mat_view_in_parent(parent, 16, 0, 32, 80, &err)), out, 3, 5},
        {in, view_of(parent, 16, 100, 32, 80), 3, 6},
        {in, view_of(parent, 16, 110, 32, 80), 3, 6},
        {in, view_of(parent, 16, 2, 32, 80), 3, 7},
        {in, in, 3, 8},
        {view_of(parent, 16, 7, 32, 80), view_of(parent, 16, 8, 32, 80), 3, 8},
        {in, out, 3, 8},
        {in, out, 5, 9},
        {in, out, 3, 9},
        {in, out, 5, 9},
        {view_of(parent, 3, 5, 32, 80), out, 3, 10},
    };
    for (size_t i = 0; i < COUNT(runs); i++) {
        const picture expected = blurred(runs[i].in, runs[i].size);
        RUN_WITH(graph, CLKILN_SWAP(in, runs[i].in), CLKILN_SWAP(out, runs[i].out),
                 CLKILN_SET(1, "size", runs[i].size));
        assert_bytes(picture_of(runs[i].out).values, expected.values, 80UL * 32 * sizeof(double));
        ck_assert_msg(GRAPH_COUNT(graph, PLANS) == runs[i].plans, "run %zu: %zu plans", i, GRAPH_COUNT(graph, PLANS));
    }

    clkiln_graph_begin(queue, &err);
    clkiln_box(queue, runs[3].in, 3, 3, CLKILN_BORDER_REPLICATE, &out, &err);
    graph = END(.keep = NULL);
    clkiln_mat *larger = matrix(202, 70, CLKILN_U8C1, random_bytes(202UL * 70));
    clkiln_mat *others[] = {view_of(larger, 5, 2, 64, 200),
                            KEEP(clkiln_mat_view_in_parent(larger, 5, 2, 64, 200, &err))};
    for (size_t i = 0; i < COUNT(others); i++) {
        const picture expected = blurred(KEEP(clkiln_mat_view_in_parent(others[i], 16, 1, 32, 80, &err)), 3);
        RUN_WITH(graph, CLKILN_SWAP(parent, others[i]));
        assert_bytes(picture_of(out).values, expected.values, 80UL * 32 * sizeof(double));
    }
}

TEST(views_of_a_swapped_matrix_follow_it, "")
{
    clkiln_mat *frame = matrix(2, 2, CLKILN_S32C1, (int[]){1, 2, 3, 4}), *out = matrix(2, 1, CLKILN_S32C1, NULL);
    clkiln_mat *column = view_of(frame, 1, 0, 1, 2), *wide = matrix(2, 3, CLKILN_S32C1, (int[]){5, 6, 7, 8, 9, 10});
    clkiln_graph *graph = record_affine(column, out);
    RUN_WITH(graph, CLKILN_SWAP(frame, matrix(2, 2, CLKILN_S32C1, (int[]){10, 20, 30, 40})));
    assert_ints(out, 41, 81);
    RUN_WITH(graph, CLKILN_SWAP(frame, view_of(wide, 1, 0, 2, 2)));
    assert_ints(out, 15, 21);
    RUN_WITH(graph, CLKILN_SWAP(frame, view_of(wide, 1, 0, 2, 2)), CLKILN_SWAP(column, view_of(wide, 0, 0, 1, 2)));
    assert_ints(out, 11, 17);
    RUN_WITH(graph, CLKILN_SWAP(frame, frame), CLKILN_SWAP(view_of(frame, 0, 0, 2, 2), frame));
    assert_error(CLKILN_ERROR_INVALID, "swap 2 and swap 1 both hold the same 2x1 s32c1 view");

    clkiln_mat *row = ints(4, NULL);
    graph = record_affine(KEEP(clkiln_mat_reshape(frame, CLKILN_MAT(.rows = 1, .cols = 4), &err)), row);
    RUN_WITH(graph, CLKILN_SWAP(frame, matrix(2, 2, CLKILN_S32C1, (int[]){4, 3, 2, 1})));
    assert_ints(row, 9, 7, 5, 3);
    RUN_WITH(graph, CLKILN_SWAP(frame, view_of(wide, 1, 0, 2, 2)));
    assert_error(CLKILN_ERROR_INVALID, "reshaped 1x4 s32c1 view");
}

TEST(a_fill_and_a_table_take_new_values_with_no_compile, "")
{
    clkiln_mat *pixels = matrix(1, 2, CLKILN_U8C3, NULL), *in = ints(2, (int[]){1, 0}), *out = ints(2, NULL);
    clkiln_graph_begin(queue, &err);
    clkiln_mat_fill(queue, pixels, &(double){0}, 1, &err);
    clkiln_map(queue,
               CLKILN_MAP(.code = "t[a]",
                          CLKILN_OPERANDS(CLKILN_IN("a", in), CLKILN_TABLE_OF("t", CLKILN_U8, ((double[]){5, 6}), 2),
                                          CLKILN_OUT("y", &out, 0))),
               &err);
    clkiln_graph *graph = END(.keep = NULL);
    uint64_t compiles = COUNTED(COMPILES);
    RUN_WITH(graph, CLKILN_SET(1, "value", 1, 2, 300), CLKILN_SET(2, "t", 7, 8));
    assert_bytes(pixels_of(pixels), ((uint8_t[]){1, 2, 255, 1, 2, 255}), 6);
    assert_ints(out, 8, 7);
    RUN_WITH(graph, CLKILN_SET(1, "value", 9));
    assert_bytes(pixels_of(pixels), ((uint8_t[]){9, 9, 9, 9, 9, 9}), 6);
    assert_ints(out, 6, 5);
    ck_assert_uint_eq(COUNTED(COMPILES), compiles);

    clkiln_mat *wide = matrix(1, 1, CLKILN_S64C1, NULL);
    clkiln_graph_begin(queue, &err);
    clkiln_mat_fill_s64(queue, wide, &(int64_t){INT64_MAX - 1}, 1, &err);
    graph = END(.keep = NULL);
    RUN_WITH(graph, CLKILN_SET_ARG(1, "value", INT64_MIN + 1));
    ck_assert_int_eq(*(int64_t *)pixels_of(wide), INT64_MIN + 1);
    RUN_WITH(graph, CLKILN_SET(1, "value", 5));
    ck_assert_int_eq(*(int64_t *)pixels_of(wide), 5);
    clkiln_graph_run(queue, graph, NULL, &err);
    ck_assert_int_eq(*(int64_t *)pixels_of(wide), INT64_MAX - 1);
}

TEST(a_graph_keeps_no_matrix_that_was_swapped_in, "")
{
    fake_state *fake = use_fake_driver();
    open_context(CLKILN_CONTEXT(.pool_limit = 1));
    clkiln_mat *in = matrix(2, 2, CLKILN_S32C1, NULL);
    clkiln_graph *graph = record_affine(in, matrix(2, 2, CLKILN_S32C1, NULL));
    long bytes = fake->live_bytes;
    for (size_t step = 8; step < 100; step += 4) {
        clkiln_mat *next =
            clkiln_mat_new(ctx, CLKILN_MAT(.rows = 2, .cols = 2, .type = CLKILN_S32C1, .step = step), &err);
        RUN_WITH(graph, CLKILN_SWAP(in, next));
        clkiln_mat_unref(next);
        ck_assert_int_eq(fake->live_bytes, bytes);
        clkiln_free(clkiln_graph_explain(graph, CLKILN_GRAPH_DOT, &err));
    }
    clkiln_graph_run(queue, graph, NULL, &err);
}

TEST(a_refused_swap_queues_nothing_and_spoils_nothing, "")
{
    clkiln_kernel *kernel = affine_kernel();
    clkiln_mat *in = ints(4, (int[]){1, 2, 3, 4}), *out = ints(4, NULL), *mapped = ints(4, NULL), *made[2] = {NULL};
    clkiln_context *other = KEEP(clkiln_context_new(NULL, &err));
    clkiln_mat *foreign = KEEP(clkiln_mat_new(other, CLKILN_MAT(.rows = 1, .cols = 4, .type = CLKILN_S32C1), &err));
    clkiln_mat_map(queue, mapped, CLKILN_MAP_READ, &err);
    clkiln_graph_begin(queue, &err);
    clkiln_map(queue,
               CLKILN_MAP(.code = "x * k", CLKILN_OPERANDS(CLKILN_IN("x", in), CLKILN_SCALAR_OF("k", CLKILN_S8, 2),
                                                           CLKILN_OUT("y", &made[0], 0))),
               &err);
    clkiln_resize(queue, KEEP(made[0]), 4, 1, CLKILN_NEAREST, &made[1], &err);
    affine(queue, kernel, KEEP(made[1]), out, 1, 1, &err);
    clkiln_graph *graph = END(.keep = NULL);
    const struct {
        clkiln_swap swaps[2];
        const char *reason;
    } cases[] = {
        {{CLKILN_SWAP(in, ints(5, NULL))}, "swap 1 gives a 1x5 s32c1 matrix for a 1x4 s32c1 one"},
        {{CLKILN_SWAP(in, matrix(1, 4, CLKILN_U32C1, NULL))}, "the shape and the type must stay the same"},
        {{CLKILN_SWAP(in, NULL)}, "needs either .from and .to"},
        {{CLKILN_SWAP(ints(4, NULL), in)}, "no step was recorded with"},
        {{CLKILN_SWAP(made[0], in)}, "CLKILN_KEEP"},
        {{CLKILN_SWAP(in, made[0])}, "CLKILN_KEEP"},
        {{CLKILN_SWAP(in, foreign)}, "another context"},
        {{CLKILN_SWAP(out, mapped)}, "step 3 (k): the 1x4 s32c1 matrix, or another view of its buffer, is mapped"},
        {{CLKILN_SWAP(in, out), CLKILN_SWAP(in, out)}, "swap 2 is of a 1x4 s32c1 matrix that an earlier swap"},
        {{CLKILN_SET(4, "k", 1)}, "the graph has 3 steps"},
        {{CLKILN_SET(3, "gian", 1)}, "step 3 (k) has no such scalar; it has gain, bias"},
        {{CLKILN_SET(0, "level", 1)}, "no step has a scalar of that name"},
        {{CLKILN_SET(1, "k", 1, 2)}, "gives 2 values for k, which has 1 in step 1 (map)"},
        {{CLKILN_SET_ARG(1, "k", clkiln_arg_local(4))}, "gives step 1 (map) an .arg that it cannot take"},
        {{CLKILN_SET_ARG(3, "gain", in)}, "a launch takes any but a matrix"},
        {{{.name = "k"}}, "with .values or an .arg"},
        {{CLKILN_SET(2, "size", 5, 1)}, "step 2 (resize): out has the wrong shape"},
        {{CLKILN_SET(2, "interpolation", 77)}, "step 2 (resize): interpolation must be"},
        {{CLKILN_SET(1, "k", 3), CLKILN_SET(3, "bias", 40000)}, "step 3 (k): "},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const clkiln_swap *swaps = cases[i].swaps;
        uint64_t queued = queue->slot->submitted;
        clkiln_graph_run(queue, graph, CLKILN_RUN(.swaps = swaps, .swap_count = swaps[1].from || swaps[1].name ? 2 : 1),
                         &err);
        assert_error(i + 1 < COUNT(cases) ? CLKILN_ERROR_INVALID : CLKILN_ERROR_SIGNATURE, cases[i].reason);
        ck_assert_uint_eq(queue->slot->submitted, queued);
        clkiln_graph_run(queue, graph, NULL, &err);
        assert_ints(out, 3, 5, 7, 9);
    }
    clkiln_graph_run(clkiln_context_queue(other), graph, NULL, &err);
    assert_error(CLKILN_ERROR_INVALID, "the graph is of another context");
}
