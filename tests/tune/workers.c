/* Sweeps in worker processes, as a C caller gets them by default. */
#include "support/support.h"
#include "tune/harness-message.h"

#include <pthread.h>
#include <unistd.h>

enum {
    ROWS = 6,
    COLS = 10
};

/* MODE 1 does not build, 2 is wrong and 3 crashes. The others are right. tests/cli/sweep.py has one that hangs. */
static const char modes[] = "#include <clkiln/mat.clh>\n"
                            "#if MODE == 1\n#error not this one\n#endif\n"
                            "kernel void k(MAT_IN(int, a), MAT_OUT(int, b)) {\n"
                            "    int x = get_global_id(0), y = get_global_id(1);\n"
                            "    if (x >= b_cols || y >= b_rows) return;\n"
                            "    AT(b, y, x) = 2 * AT(a, y, x) + (MODE == 2);\n"
                            "    if (MODE == 3) *(volatile global int *)(size_t)(8 * (a_rows > 0)) = 1;\n"
                            "}";

static clkiln_mat *counting(size_t rows, size_t cols)
{
    int *values = KEEP(calloc(rows * cols, sizeof(int)));
    for (size_t i = 0; i < rows * cols; i++)
        values[i] = (int)i;
    return matrix(rows, cols, CLKILN_S32C1, values);
}

static clkiln_rig_desc doubling(clkiln_axis axis)
{
    static clkiln_arg args[2];
    args[0] = clkiln_arg_mat(counting(ROWS, COLS), CLKILN_READ_ONLY);
    args[1] = clkiln_arg_mat(counting(ROWS, COLS), CLKILN_WRITE_ONLY);
    return *CLKILN_RIG(.source = KEEP(clkiln_program_source_new(modes, &err)), .kernel = "k", .args = args,
                       .arg_count = 2, .over = args[1].value.mat, .only_swept_shape = true,
                       .space = KEEP(clkiln_space_new(CLKILN_SPACE(.axes = &axis, .axis_count = 1), &err)));
}
#define MODES(...) doubling((clkiln_axis)CLKILN_AXIS("MODE", __VA_ARGS__))

/* The verdicts in the order of the variants. */
static const char *verdicts(clkiln_search *search)
{
    assert_ok();
    size_t count;
    const clkiln_result *ranking = clkiln_search_ranking(search, &count);
    const char *text = "";
    for (size_t variant = 0; variant < count; variant++)
        for (const clkiln_result *result = ranking; result < ranking + count; result++)
            if (result->variant == variant)
                text = text_of("%s%s%s", text, variant ? " " : "", clkiln_verdict_name(result->verdict));
    return text;
}

typedef struct watcher {
    size_t builds, trial_count, stop_after;
    clkiln_trial trials[4];
} watcher;

static void note_progress(void *user, const char *stage, size_t done, size_t total)
{
    ck_assert_uint_le(done, total);
    if (strcmp(stage, "compiling") == 0)
        ((watcher *)user)->builds = done;
}

static void keep_trial(void *user, const clkiln_trial *trial)
{
    watcher *w = user;
    ck_assert_uint_lt(w->trial_count, COUNT(w->trials));
    w->trials[w->trial_count++] = *trial;
}

static bool has_enough(void *user)
{
    return ((watcher *)user)->trial_count >= ((watcher *)user)->stop_after;
}

TEST(by_default_a_variant_that_crashes_is_survived, "")
{
    skip_unless(device_is(CLKILN_DEVICE_CPU), "a GPU is not made to fault on purpose");
    clkiln_rig_desc rig = MODES("3", "1", "0", "3 + 0", "2", "5");
    watcher w = {0};
    clkiln_search *search = KEEP(clkiln_sweep(ctx, &rig, CLKILN_SEARCH(.progress = note_progress, .user = &w), &err));
    ck_assert_str_eq(verdicts(search), "crashed build-failed ok crashed wrong-output ok");
    ck_assert(w.builds == 6 && COUNTED(COMPILES) == 0 && !clkiln_search_outcome(search)->in_process_reason &&
              !*warnings);

    bool is_tuned = false;
    clkiln_launch_desc *launch = CLKILN_LAUNCH(.over = rig.over, .args = rig.args, .arg_count = 2);
    clkiln_launch(queue, KEEP(clkiln_kernel_new_tuned(ctx, "k", rig.source, NULL, launch, &is_tuned, &err)), launch,
                  &err);
    ck_assert(is_tuned && ((int *)pixels_of(rig.over))[ROWS * COLS - 1] == 2 * (ROWS * COLS - 1));
    ck_assert_msg(COUNTED(COMPILES) == 0, "the workers have left the winner in the cache");

    clkiln_winner_store(ctx, &rig, 3, &err);
    assert_error(CLKILN_ERROR_INVALID, "variant 3 is not stored", "crashed");
}

TEST(a_stopped_sweep_stores_nothing_and_can_be_resumed, "")
{
    clkiln_rig_desc rig = MODES("0", "2", "5");
    watcher w = {.stop_after = 2};
    clkiln_search *search = KEEP(
        clkiln_sweep(ctx, &rig, CLKILN_SEARCH(.should_stop = has_enough, .measured = keep_trial, .user = &w), &err));
    ck_assert_str_eq(verdicts(search), "ok wrong-output");
    ck_assert(clkiln_search_outcome(search)->stopped && !clkiln_search_outcome(search)->is_ranked);
    ck_assert_uint_eq(count_files("cache/*.tuned"), 0);

    search = KEEP(clkiln_search_new(rig.space, NULL, &err));
    /* Were the second variant run again, this verdict would be lost. */
    w.trials[1].verdict = CLKILN_VERDICT_TIMED_OUT;
    clkiln_search_tell(search, &w.trials[0], &err);
    clkiln_search_tell(search, &w.trials[1], &err);
    clkiln_search_run(search, ctx, &rig, &err);
    ck_assert_str_eq(verdicts(search), "ok timed-out ok");
    ck_assert(clkiln_search_outcome(search)->is_ranked && count_files("cache/*.tuned") == 1);

    rig = MODES("0");
    clkiln_search_run(search, ctx, &rig, &err);
    assert_error(CLKILN_ERROR_INVALID, "the same space");
}

/* The linker sends the library's readings of the clock here. */
static uint64_t skipped_ns;
/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker chooses these names */
uint64_t __real_kiln_now_ns(void), __wrap_kiln_now_ns(void);
uint64_t __wrap_kiln_now_ns(void)
{
    return __real_kiln_now_ns() + skipped_ns;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

/* It is asked between the sending of each request and the first look at its deadline. */
static bool skip_an_hour(void *unused)
{
    (void)unused;
    skipped_ns += UINT64_C(3600000000000);
    return false;
}

TEST(a_slow_variant_times_out_only_if_the_caller_sets_a_limit, "pocl")
{
    /* The constant is new each time, so that PoCL's own cache cannot make the build quick. */
    for (int is_limited = 0; is_limited < 2; is_limited++) {
        clkiln_rig_desc rig = MODES(text_of("%d", 10 + 2 * getpid() + is_limited));
        clkiln_search *search = KEEP(clkiln_sweep(
            ctx, &rig, CLKILN_SEARCH(.should_stop = skip_an_hour, .timeout_seconds = 60 * is_limited), &err));
        ck_assert_str_eq(verdicts(search), is_limited ? "timed-out" : "ok");
    }
}

static void read_outcome(void *search, const clkiln_trial *trial)
{
    const clkiln_sweep_outcome *outcome = clkiln_search_outcome(*(clkiln_search **)search);
    ck_assert(trial->verdict == CLKILN_VERDICT_OK && !outcome->is_ranked);
    assert_contains(outcome->in_process_reason, ".in_process");
}

TEST(a_callback_sees_the_outcome_of_the_run_that_it_is_in, "")
{
    clkiln_rig_desc rig = MODES("0");
    clkiln_search *search = NULL;
    search = KEEP(clkiln_search_new(
        rig.space, CLKILN_SEARCH(.in_process = true, .measured = read_outcome, .user = &search), &err));
    clkiln_search_run(search, ctx, &rig, &err);
    ck_assert_str_eq(verdicts(search), "ok");
}

TEST(a_message_of_the_wrong_size_changes_no_struct, "")
{
    kiln_buffer message = {0};
    KILN_PUT_STRUCT(&message, &(size_t){0});
    kiln_reader in = {.rest = kiln_buffer_bytes(&message)};
    clkiln_trial trial = {.variant = 7};
    KILN_GET_STRUCT(&in, &trial);
    ck_assert(in.failed && trial.variant == 7);
    kiln_buffer_free(&message);
}

TEST(without_the_helper_the_sweep_runs_here_and_says_so, "")
{
    setenv("CLKILN_WORKER", "/nonexistent/clkiln-worker", 1);
    clkiln_rig_desc rig = MODES("0", "2");
    clkiln_search *search = KEEP(clkiln_sweep(ctx, &rig, NULL, &err));
    ck_assert_str_eq(verdicts(search), "ok wrong-output");
    assert_contains(clkiln_search_outcome(search)->in_process_reason, "/nonexistent/clkiln-worker");
    ck_assert_uint_eq(count_of(warnings, "a crash is not survived"), 1);
    ck_assert_uint_eq(count_files("cache/*.tuned"), 1);
}

TEST(a_worker_never_measures_another_text_than_the_callers, "")
{
    write_file("value.h", "#define VALUE 1\n");
    write_file("k.cl", "/* caf\xe9 */\n#include \"value.h\"\n" RESULT_KERNEL " { *out = VALUE; }");
    const clkiln_rig_desc *rig = CLKILN_RIG(.source = KEEP(clkiln_program_source_new_file("k.cl", &err)), .kernel = "k",
                                            .space = KEEP(clkiln_space_new(CLKILN_SPACE(.global = "1"), &err)),
                                            .expected = (const void *[]){&(int){1}},
                                            CLKILN_ARGS(clkiln_arg_mat(counting(1, 1), CLKILN_PTR_ONLY)));
    for (int is_edited = 0; is_edited < 2; is_edited++) {
        clkiln_search *search = KEEP(clkiln_sweep(ctx, rig, NULL, &err));
        ck_assert_str_eq(verdicts(search), "ok");
        ck_assert_int_eq(clkiln_search_outcome(search)->in_process_reason != NULL, is_edited);
        write_file("value.h", "#define VALUE 2\n");
    }
    assert_contains(warnings, "a crash is not survived: a header on the disk has changed");
}

static pthread_t caller;

static bool is_seven(void *calls, size_t argument, const void *pixels)
{
    ++*(int *)calls;
    return pthread_equal(caller, pthread_self()) && argument == 1 && *(const int *)pixels == 7;
}

TEST(each_kind_of_argument_reaches_the_worker, "")
{
    static const char text[] =
        "#include <clkiln/mat.clh>\n"
        "kernel void k(global int *out, global int *seven, global const int *again, global const int *view, int step,\n"
        "              int offset, int rows, int cols, global const int *box, int slice_step, int box_step, int "
        "box_offset,\n"
        "              int small, ulong large, float real, int2 pair, short bytes, constant int *table,\n"
        "              local int *scratch, global int *none) {\n"
        "    *scratch = 5;\n"
        "    *seven = 7;\n"
        "    int all[] = {again == out, view[(offset + step) / 4 + 1], step, offset % 4096, rows * cols,\n"
        "                 box[(box_offset + slice_step + box_step) / 4], small, large >> 62, real * 4, pair.y, bytes,\n"
        "                 table[1], *scratch, !none};\n"
        "    for (int i = 0; i < 14; i++) out[i] = all[i];\n"
        "}";
    const int expected[] = {1, 3105, 400, 12016 % 4096, 6, 9, -3, 3, 10, 8, 77, 12, 5, 1};
    clkiln_mat *out = counting(1, COUNT(expected)), *view = KEEP(clkiln_mat_view(counting(40, 100), 4, 30, 3, 2, &err));
    clkiln_mat *box = KEEP(clkiln_mat_reshape(counting(1, 12), CLKILN_MAT(.slices = 2, .rows = 2, .cols = 3), &err));
    int calls = 0;
    caller = pthread_self();
    const clkiln_rig_desc *rig =
        CLKILN_RIG(.source = KEEP(clkiln_program_source_new(text, &err)), .kernel = "k",
                   .space = KEEP(clkiln_space_new(CLKILN_SPACE(.global = "1"), &err)),
                   .expected = (const void *[13]){expected}, .check = is_seven, .check_user = &calls,
                   CLKILN_ARGS(
                       clkiln_arg_mat(out, CLKILN_PTR_ONLY | CLKILN_WRITE_ONLY),
                       clkiln_arg_mat(counting(1, 1), CLKILN_PTR_ONLY),
                       clkiln_arg_mat(out, CLKILN_PTR_ONLY | CLKILN_READ_ONLY), clkiln_arg_mat(view, CLKILN_READ_ONLY),
                       clkiln_arg_mat(box, CLKILN_READ_ONLY | CLKILN_NO_SIZE), -3, UINT64_MAX, 2.5, CLKILN_VECTOR(4, 8),
                       clkiln_arg_bytes(&(short){77}, sizeof(short)),
                       clkiln_arg_constant((int[]){11, 12}, 2 * sizeof(int)), clkiln_arg_local(4), clkiln_arg_null()));
    clkiln_search *search = KEEP(clkiln_sweep(ctx, rig, NULL, &err));
    assert_ok();
    ck_assert_str_eq(clkiln_search_ranking(search, NULL)->message, "");
    ck_assert(calls > 0 && !clkiln_search_outcome(search)->in_process_reason);
}

TEST(an_image_and_its_sampler_reach_the_worker, "")
{
    static const char text[] = "kernel void k(read_only image2d_t in, sampler_t sampler, global int *out) {\n"
                               "    *out = rint(255 * read_imagef(in, sampler, (float2)(1.5f, 0.5f)).x);\n"
                               "}";
    skip_unless(device_has(CLKILN_FEATURE_IMAGES), "the device has no images");
    clkiln_mat *pixels = matrix(1, 2, CLKILN_U8C4, (uint8_t[]){10, 0, 0, 0, 30, 0, 0, 0});
    clkiln_sampler *sampler = KEEP(clkiln_sampler_new(
        ctx, CLKILN_SAMPLER(.addressing = CLKILN_ADDRESS_REPEAT, .normalized_coordinates = true, .linear = true),
        &err));
    const clkiln_rig_desc *rig = CLKILN_RIG(.source = KEEP(clkiln_program_source_new(text, &err)), .kernel = "k",
                                            .space = KEEP(clkiln_space_new(CLKILN_SPACE(.global = "1"), &err)),
                                            .expected = (const void *[]){NULL, NULL, &(int){20}},
                                            CLKILN_ARGS(KEEP(clkiln_image_new_from_mat(queue, pixels, true, &err)),
                                                        sampler, clkiln_arg_mat(counting(1, 1), CLKILN_PTR_ONLY)));
    clkiln_search *search = KEEP(clkiln_sweep(ctx, rig, NULL, &err));
    assert_ok();
    ck_assert_str_eq(clkiln_search_ranking(search, NULL)->message, "");
    ck_assert_ptr_null(clkiln_search_outcome(search)->in_process_reason);
}

/* As a program that was built with later headers would, it passes structs that have one more field. */
TEST(a_caller_can_drive_a_rig_itself_with_structs_of_another_size, "")
{
    struct {
        clkiln_axis axis;
        size_t more;
    } axes[] = {{CLKILN_AXIS("local", "2x1"), 0}, {CLKILN_AXIS("MODE", "0", "2"), 0}};
    struct {
        clkiln_trial trial;
        size_t more;
    } trials[2];
    typedef struct {
        clkiln_result result;
        size_t more;
    } longer_result;
    clkiln_rig_desc desc = MODES("0");
    struct {
        clkiln_arg arg;
        size_t more;
    } args[] = {{desc.args[0], 0}, {desc.args[1], 0}};
    desc.args = &args->arg;
    desc.space = KEEP(clkiln_space_new_sized(CLKILN_SPACE(.axes = &axes->axis, .axis_count = 2), sizeof *axes, &err));
    clkiln_search *search = KEEP(clkiln_search_new(desc.space, NULL, &err));
    clkiln_rig *rig = clkiln_rig_new_sized(ctx, &desc, sizeof *args, &err);
    clkiln_rig_unref(clkiln_rig_ref(rig));
    clkiln_search_unref(clkiln_search_ref(search));
    clkiln_space_unref(clkiln_space_ref(desc.space));
    ck_assert_uint_eq(clkiln_search_ask_sized(search, &trials->trial, 2, sizeof *trials, &err), 2);
    for (size_t i = 0; i < 2; i++) {
        clkiln_rig_run_sized(rig, &trials[i].trial, clkiln_search_reference(search), sizeof *trials, &err);
        clkiln_search_tell_sized(search, &trials[i].trial, sizeof *trials, &err);
    }
    clkiln_rig_unref(rig);
    assert_ok();
    size_t done, total;
    clkiln_search_progress(search, &done, &total);
    const longer_result *ranking = (const void *)clkiln_search_ranking_sized(search, NULL, sizeof *ranking);
    ck_assert(done == 2 && total == 2 && ranking[1].result.verdict == CLKILN_VERDICT_WRONG_OUTPUT && !ranking[0].more);

    args[1].more = 1;
    ck_assert_ptr_null(clkiln_sweep_sized(ctx, &desc, NULL, sizeof *args, &err));
    assert_error(CLKILN_ERROR_UNSUPPORTED, "clkiln_sweep: ");
}
