/* Where a winner serves, and what replaces it, on a real driver. */
#include "support/support.h"

enum {
    SIDE = 64
};

/* FLAW 0 is right, and slow at the swept width, and 9 right and fast. Each of the others is fast, and right on a packed
 * 64x64 matrix. */
static const char text[] =
    "#include <clkiln/mat.clh>\n"
    "#ifndef FLAW\n#define FLAW 0\n#endif\n"
    "kernel void k(MAT_IN(int, a), MAT_OUT(int, b), int add) {\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    if (x >= b_cols || y >= b_rows) return;\n"
    "    bool in_tail = x >= b_cols / 16 * 16;\n"
    "    if (FLAW == 1 && in_tail) return;\n"
    "    if (FLAW == 4) a_step = 4 * a_cols;\n"
    "    int last = (FLAW == 5 ? b_cols : a_cols) - 1;\n"
    "    int value = AT(a, min(y, a_rows - 1), min(FLAW == 6 ? x % 64 + x / 96 : x + 1, last));\n"
    "    if (FLAW == 6 && b_cols <= 96) value = AT(a, min(y, a_rows - 1), min(x + 1, last));\n"
    "    uint spin = value;\n"
    "    for (int turn = 0; FLAW == 0 && b_cols == 64 && turn < 20000; turn++) spin = spin * spin + turn;\n"
    "    value += spin & add >> 24;\n" /* adds 0, but no compiler can drop the loop */
    "    AT(b, y, x) = 2 * value + add + (FLAW == 2 && in_tail) + (FLAW == 3 && b_cols < 8) +\n"
    "                  (FLAW == 7);\n"
    "}";

static clkiln_program_source *source(void)
{
    return KEEP(clkiln_program_source_new(text, &err));
}

static clkiln_mat *numbers(size_t rows, size_t cols)
{
    int *values = random_bytes(rows * cols * sizeof(int));
    for (size_t i = 0; i < rows * cols; i++)
        values[i] &= 0xffff;
    return matrix(rows, cols, CLKILN_S32C1, values);
}

static clkiln_mat *view_of(size_t rows, size_t cols)
{
    return KEEP(clkiln_mat_view(numbers(rows + 2, cols + 5), 3, 1, cols, rows, &err));
}

/* In this process, which is quicker. tests/cli/sweep.py has workers check shapes. */
static clkiln_search *sweep(const clkiln_space_desc *space, int add)
{
    clkiln_mat *a = numbers(SIDE, SIDE), *b = matrix(SIDE, SIDE, CLKILN_S32C1, (int[SIDE * SIDE]){0});
    return KEEP(clkiln_sweep(ctx,
                             CLKILN_RIG(.source = source(), .kernel = "k", .space = KEEP(clkiln_space_new(space, &err)),
                                        .over = space->global ? NULL : b, CLKILN_ARGS(a, b, add)),
                             CLKILN_SEARCH(.in_process = true), &err));
}
#define FLAWS(...) CLKILN_SPACE(.axes = (clkiln_axis[]){CLKILN_AXIS("FLAW", __VA_ARGS__)}, .axis_count = 1)

static void forget_winners(void)
{
    ck_assert_int_eq(system("rm cache/*.tuned"), 0); /* NOLINT(cert-env33-c): a fixed command */
}

/* Runs the kernel that is looked up for these matrices, which must be right. Gives whether it is a winner. */
static bool is_served(clkiln_mat *a, clkiln_mat *b, int add)
{
    bool is_tuned = false;
    clkiln_launch_desc *launch = CLKILN_LAUNCH(.over = b, CLKILN_ARGS(a, b, add));
    clkiln_launch(queue, KEEP(clkiln_kernel_new_tuned(ctx, "k", source(), NULL, launch, &is_tuned, &err)), launch,
                  &err);
    const int *in = pixels_of(a), *out = pixels_of(b);
    size_t rows = clkiln_mat_rows(b), cols = clkiln_mat_cols(b), a_cols = clkiln_mat_cols(a), wrong = 0;
    for (size_t y = 0; y < rows; y++)
        for (size_t x = 0; x < cols; x++)
            wrong += out[y * cols + x] != 2 * in[y * a_cols + (x + 1 < a_cols ? x + 1 : a_cols - 1)] + add;
    ck_assert_msg(!wrong, "%zu wrong pixels at %zux%zu", wrong, rows, cols);
    return is_tuned;
}

static const char *shapes_served(void)
{
    return text_of("%s%s%s%s%s%s", is_served(numbers(SIDE, SIDE), numbers(SIDE, SIDE), 1) ? "swept" : "",
                   is_served(numbers(70, 61), numbers(70, 61), 1) ? " ragged" : "",
                   is_served(numbers(41, 120), numbers(41, 120), 1) ? " wide" : "",
                   is_served(numbers(SIDE + 1, 125), numbers(SIDE + 1, SIDE), 1) ? " mixed" : "",
                   is_served(view_of(SIDE, SIDE), view_of(SIDE, SIDE), 1) ? " offset" : "",
                   is_served(numbers(700, 7), numbers(700, 7), 1) ? " distant" : "");
}

TEST(a_winner_serves_only_the_kinds_of_shape_that_it_passed, "")
{
    const struct {
        const clkiln_space_desc *space;
        const char *served;
    } cases[] = {
        {FLAWS("0", "1"), "swept offset"},
        {FLAWS("1"), "swept offset"},
        {FLAWS("2", "0"), "swept offset"},
        {FLAWS("0", "4"), "swept ragged wide mixed"},
        {FLAWS("0", "5"), "swept ragged wide offset"},
        {FLAWS("0", "6"), "swept offset"},
        {FLAWS("0", "9"), "swept ragged wide mixed offset"},
    };
    open_context(NULL);
    for (size_t i = 0; i < COUNT(cases); i++) {
        sweep(cases[i].space, 1);
        const char *served = shapes_served();
        ck_assert_msg(strcmp(served, cases[i].served) == 0, "case %zu serves: %s", i, served);
        forget_winners();
    }
}

TEST(a_kept_winner_refuses_a_kind_of_shape_that_it_failed, "")
{
    open_context(NULL);
    clkiln_search *search = sweep(FLAWS("0", "3"), 1);
    clkiln_mat *b = numbers(SIDE, SIDE), *large = numbers(301, 203), *tiny = numbers(9, 7);
    clkiln_kernel *kernel =
        KEEP(clkiln_kernel_new_tuned(ctx, "k", source(), NULL, CLKILN_LAUNCH(.over = b), NULL, &err));
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = large, CLKILN_ARGS(numbers(301, 203), large, 1)), &err);
    assert_ok();
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = tiny, CLKILN_ARGS(numbers(9, 7), tiny, 1)), &err);
    assert_error(CLKILN_ERROR_INVALID, "tiny shapes", "clkiln_kernel_new_tuned");

    clkiln_winner winner;
    ck_assert(clkiln_search_winner(search, &winner) && winner.is_stored && winner.failed == 1U << CLKILN_SHAPE_TINY);
    ck_assert(strcmp(clkiln_shape_kind_name(CLKILN_SHAPE_TINY), "tiny") == 0 &&
              !clkiln_shape_kind_name(CLKILN_SHAPE_KINDS));
    assert_contains(winner.reasons[CLKILN_SHAPE_TINY], "on 3x5 s32c1, argument 2, at row 0, col 0, is");
}

TEST(a_winner_that_cannot_be_resized_serves_the_swept_shape_and_never_changes_a_grid, "")
{
    open_context(NULL);
    sweep(CLKILN_SPACE(.options = "-D FLAW=9", .global = "64,64", .local = "8,8"), 1);
    clkiln_mat *a = numbers(SIDE, SIDE), *b = numbers(SIDE, SIDE), *large = numbers(320, 320);
    clkiln_launch_desc launches[] = {*CLKILN_LAUNCH(.global = {320, 320}, CLKILN_ARGS(large, large, 1)),
                                     *CLKILN_LAUNCH(.global = {320, 320}, CLKILN_ARGS(a, b, 1)),
                                     *CLKILN_LAUNCH(.global = {SIDE, SIDE}, CLKILN_ARGS(large, b, 1)),
                                     *CLKILN_LAUNCH(.global = {SIDE, SIDE}, CLKILN_ARGS(a, b, 1))};
    for (size_t i = 0; i < COUNT(launches); i++) {
        size_t grid = launches[i].global[0];
        KEEP(clkiln_winner_options(ctx, "k", source(), "-D FLAW=9", &launches[i], &err));
        ck_assert_uint_eq(launches[i].global[0], grid);
        ck_assert_uint_eq(launches[i].local[0], i == 3 ? 8 : 0);
    }

    /* The last argument equals a side, and so might be one. */
    sweep(FLAWS("9"), SIDE);
    ck_assert(is_served(a, b, SIDE) && !is_served(a, b, 1) && !is_served(numbers(70, 61), numbers(70, 61), SIDE));
}

static const char *winner_for(size_t rows, size_t cols)
{
    clkiln_mat *a = numbers(rows, cols), *b = numbers(rows, cols);
    const char *options =
        KEEP(clkiln_winner_options(ctx, "k", source(), NULL, CLKILN_LAUNCH(.over = b, CLKILN_ARGS(a, b, 1)), &err));
    assert_ok();
    return options ? strchr(options, '=') + 1 : "none";
}

TEST(a_winner_goes_only_when_it_is_beaten_and_only_where_the_new_one_serves, "")
{
    open_context(NULL);
    sweep(FLAWS("0"), 1);
    sweep(FLAWS("1"), 1);
    ck_assert_str_eq(winner_for(SIDE, SIDE), "1");
    ck_assert_str_eq(winner_for(70, 61), "0");
    sweep(FLAWS("0"), 1);
    ck_assert_str_eq(winner_for(SIDE, SIDE), "1");
    ck_assert_str_eq(winner_for(70, 61), "0");

    sweep(FLAWS("7"), 1);
    assert_error(CLKILN_ERROR_INVALID, "the stored winner is kept", "expected output");
    ck_assert_str_eq(winner_for(SIDE, SIDE), "1");
}

TEST(a_kernel_that_needs_aligned_rows_does_not_crash_its_callers_sweep, "")
{
    static const char vectors[] = "#include <clkiln/mat.clh>\n"
                                  "kernel void k(MAT_IN(int, a), MAT_OUT(int, b)) {\n"
                                  "    int x = get_global_id(0) * 4, y = get_global_id(1);\n"
                                  "    if (x >= b_cols || y >= b_rows) return;\n"
                                  "    *(global T *)&AT(b, y, x) = *(global const T *)&AT(a, y, x) * 2;\n"
                                  "}";
    clkiln_mat *a = numbers(SIDE, SIDE), *b = numbers(SIDE, SIDE);
    /* Only a worker tries the wide one on ragged shapes, where it crashes or writes past a row's end. */
    for (size_t i = 0; i < 3; i++) {
        bool is_wide = i > 0, in_process = i < 2;
        clkiln_space *space =
            KEEP(clkiln_space_new(CLKILN_SPACE(.options = is_wide ? "-D T=int4" : "-D T=int", .per_item = "4"), &err));
        clkiln_search *search =
            KEEP(clkiln_sweep(ctx,
                              CLKILN_RIG(.source = KEEP(clkiln_program_source_new(vectors, &err)), .kernel = "k",
                                         .space = space, .over = b, CLKILN_ARGS(a, b)),
                              CLKILN_SEARCH(.in_process = in_process), &err));
        clkiln_winner winner;
        ck_assert(clkiln_search_winner(search, &winner) && winner.is_stored);
        ck_assert_uint_eq(winner.failed & 1U << CLKILN_SHAPE_RAGGED, !in_process);
        if (in_process) {
            ck_assert(winner.passed == (is_wide ? 0 : 15) && !winner.failed);
            assert_contains(winner.reasons[CLKILN_SHAPE_OFFSET], is_wide ? "casts pointers" : "");
        }
    }
}

/* The kernel is wrong on tiny shapes, but only if its first value or its last argument is 2. */
TEST(a_repeated_sweep_skips_only_the_checks_that_it_has_passed, "")
{
    static const char sly[] =
        "#include <clkiln/mat.clh>\n"
        "kernel void k(MAT_IN(int, a), MAT_OUT(int, b), int n) {\n"
        "    int x = get_global_id(0), y = get_global_id(1);\n"
        "    if (x >= b_cols || y >= b_rows || (b_cols < 6 && (AT(a, 0, 0) == 2 || n == 2))) return;\n"
        "    AT(b, y, x) = AT(a, y, x);\n"
        "}";
    static const int runs[][2] = {{1, 1}, {1, 1}, {2, 1}, {1, 2}};
    uint64_t buffers[COUNT(runs)];
    for (size_t i = 0; i < COUNT(runs); i++) {
        clkiln_mat *a = matrix(20, 20, CLKILN_S32C1, (int[20 * 20]){runs[i][0]}), *b = numbers(20, 20);
        uint64_t before = COUNTED(BUFFERS) + COUNTED(POOL_HITS);
        clkiln_search *search =
            KEEP(clkiln_sweep(ctx,
                              CLKILN_RIG(.source = KEEP(clkiln_program_source_new(sly, &err)), .kernel = "k",
                                         .space = KEEP(clkiln_space_new(NULL, &err)), .over = b,
                                         CLKILN_ARGS(a, clkiln_arg_mat(b, CLKILN_WRITE_ONLY), runs[i][1])),
                              CLKILN_SEARCH(.in_process = true), &err));
        buffers[i] = COUNTED(BUFFERS) + COUNTED(POOL_HITS) - before;
        clkiln_winner winner;
        ck_assert(clkiln_search_winner(search, &winner));
        ck_assert_uint_eq(winner.passed, i < 2 ? 15 : 15 - (1U << CLKILN_SHAPE_TINY));
    }
    ck_assert_msg(buffers[1] < 10 && buffers[0] > 100, "a repeat makes no matrix of another shape");
}

TEST(a_caller_may_keep_a_winner_to_the_swept_shape, "")
{
    clkiln_mat *a = numbers(SIDE, SIDE), *b = numbers(SIDE, SIDE);
    clkiln_rig_desc *harness =
        CLKILN_RIG(.source = source(), .kernel = "k", .over = b, CLKILN_ARGS(a, b, 1),
                   .space = KEEP(clkiln_space_new(FLAWS("9", "7"), &err)), .only_swept_shape = true);
    clkiln_winner_store(ctx, harness, 1, &err);
    assert_error(CLKILN_ERROR_INVALID, "variant 1 is not stored", "row 0, col 0");
    clkiln_winner_store(ctx, harness, 0, &err);
    ck_assert_str_eq(shapes_served(), "swept");
    harness->only_swept_shape = false;
    clkiln_winner_store(ctx, harness, 0, &err);
    ck_assert_str_eq(shapes_served(), "swept ragged wide mixed offset");
}
