/* Files of winners. No kernel runs. */
#include "support/support.h"

#define OLD_FOLDER "tests/data/winners-0.1.0/"
#define FILE_NAME "ba05304016fc2f6253c49adf26b2f5e9.tuned"
#define NONE "none"

static clkiln_program_source *source(void)
{
    return KEEP(clkiln_program_source_new_file(source_path(OLD_FOLDER "k.cl"), &err));
}

static clkiln_mat *bytes(size_t rows, size_t cols)
{
    return matrix(rows, cols, CLKILN_U8C1, NULL);
}

/* A launch that no winner serves must be left as it was. */
static const char *served(const clkiln_launch_desc *asked, const char *options)
{
    clkiln_launch_desc launch = *asked;
    const char *all = KEEP(clkiln_winner_options(ctx, "k", source(), options, &launch, &err));
    assert_ok();
    if (!all)
        return memcmp(&launch, asked, sizeof launch) == 0 ? NONE : "changed";
    return text_of("%s local %zu per item %zu global %zu", strstr(all, "N="), launch.local[0], launch.per_item[1],
                   launch.global[0]);
}
#define SERVED(...) served(CLKILN_LAUNCH(__VA_ARGS__), "-DT=int")

static void store(clkiln_mat *over, size_t variant)
{
    clkiln_space *space =
        KEEP(clkiln_space_new(CLKILN_SPACE(.options = "-D T=int", .axes = (clkiln_axis[]){CLKILN_AXIS("N", "1", "2")},
                                           .axis_count = 1, .local = "N * 8", .per_item = "1,N"),
                              &err));
    clkiln_winner_store(ctx, CLKILN_RIG(.source = source(), .kernel = "k", .space = space, .over = over), variant,
                        &err);
}

static const char one[] = "N=1 local 8 per item 1 global 0", two[] = "N=2 local 16 per item 2 global 0";

TEST(winners_are_kept_by_shape_options_and_device, "")
{
    use_fake_driver();
    setenv("FAKE_CL_DEVICES", "dgpu,cpu", 1);
    store(bytes(64, 64), 1);
    store(bytes(70, 64), 0);
    store(bytes(64, 64), 0);
    assert_error(CLKILN_ERROR_INVALID, "another winner is stored", "side by side");
    clkiln_cache_prune(NULL, CLKILN_CACHE_PRUNE(.all = true), NULL, &err);

    setenv("FAKE_CL_DRIVER_VERSION", "2.0", 1);
    open_context(CLKILN_CONTEXT(.binary_path = "own", .system_path = "cache"));
    ck_assert_str_eq(SERVED(.over = bytes(64, 64)), two);
    ck_assert_str_eq(SERVED(.over = bytes(70, 64)), one);
    ck_assert_str_eq(SERVED(.over = bytes(100, 100), .local = {7}), NONE);
    ck_assert_str_eq(served(CLKILN_LAUNCH(.over = bytes(64, 64)), "-DT=long"), NONE);
    open_context(CLKILN_CONTEXT(.selector = "cpu"));
    ck_assert_str_eq(SERVED(.over = bytes(64, 64)), NONE);
}

static void assert_old_winners_serve_what_was_swept(void)
{
    clkiln_mat *a = bytes(64, 64), *b = bytes(64, 64), *small = bytes(4, 4);
    clkiln_mat *view = KEEP(clkiln_mat_view(bytes(70, 70), 1, 1, 64, 64, &err));
    ck_assert_str_eq(SERVED(.over = b), two);
    ck_assert_str_eq(SERVED(.over = b, CLKILN_ARGS(a, b)), two);
    ck_assert_str_eq(SERVED(.over = bytes(100, 100)), NONE);
    ck_assert_str_eq(SERVED(.over = view), NONE);
    ck_assert_str_eq(SERVED(.over = b, CLKILN_ARGS(view, b)), NONE);
    ck_assert_str_eq(SERVED(.over = b, CLKILN_ARGS(small, b)), NONE);
    ck_assert_str_eq(SERVED(.over = small), "N=2 local 16 per item 0 global 32");
    ck_assert_str_eq(SERVED(.over = bytes(4, 5)), NONE);
    ck_assert_str_eq(SERVED(.global = {1024}), "N=2 local 16 per item 0 global 1024");
    ck_assert_str_eq(SERVED(.global = {102400}), NONE);
    ck_assert_str_eq(SERVED(.global = {1024}, .offset = {1}), NONE);
}

TEST(winners_of_format_1_serve_what_was_swept_and_outlast_a_new_one, "")
{
    use_fake_driver();
    write_file("cache/" FILE_NAME, read_file(source_path(OLD_FOLDER FILE_NAME), NULL));
    assert_old_winners_serve_what_was_swept();
    store(bytes(70, 64), 0);
    assert_contains(read_file("cache/" FILE_NAME, NULL), "clkiln tuned 2\n");
    assert_old_winners_serve_what_was_swept();
    ck_assert_str_eq(SERVED(.over = bytes(70, 64)), one);
}

TEST(format_2_opens_and_a_newer_or_untrusted_file_is_not_used, "")
{
    static const char lines[] = "clkiln tuned 2\n"
                                "1 1 2 0 16 0 0 0 0 0 0 1 64 64 0 0 0 999999\n"
                                "1 1 2 0 16 0 0 0 0 0 0 1 64 64 0 0 0 0 -D N=2\n";
    const char *path = "cache/" FILE_NAME;
    use_fake_driver();
    write_file(path, lines);
    ck_assert_str_eq(SERVED(.over = bytes(100, 51)), two);
    ck_assert_str_eq(SERVED(.over = bytes(40, 40)), NONE);
    ck_assert_str_eq(SERVED(.over = bytes(129, 64)), NONE);
    chmod(path, 0666);
    ck_assert_str_eq(SERVED(.over = bytes(64, 64)), NONE);
    chmod(path, 0600);
    write_file(path, text_of("clkiln tuned 3%s", strchr(lines, '\n')));
    ck_assert_str_eq(SERVED(.over = bytes(64, 64)), NONE);
    store(bytes(64, 64), 0);
    assert_error(CLKILN_ERROR_UNSUPPORTED, "newer clkiln");
}

TEST(a_recording_holds_the_winners_that_were_used, "")
{
    use_fake_driver();
    store(bytes(64, 64), 1);
    store(bytes(8, 8), 0);
    store(bytes(9, 9), 0);
    open_context(CLKILN_CONTEXT(.record_path = "seen"));
    for (size_t i = 0; i < 2; i++)
        ck_assert(strcmp(SERVED(.over = bytes(64, 64)), two) == 0 && strcmp(SERVED(.over = bytes(8, 8)), one) == 0);
    ck_assert_uint_eq(count_files("seen/*.tuned"), 1);
    ck_assert_uint_eq(count_of(read_file("seen/" FILE_NAME, NULL), "-D N="), 2);
    open_context(CLKILN_CONTEXT(.binary_path = "seen"));
    ck_assert_str_eq(SERVED(.over = bytes(64, 64)), two);
    ck_assert_str_eq(SERVED(.over = bytes(9, 9)), NONE);
}

TEST(importing_adds_winners_and_only_an_installer_replaces_one, "")
{
    const char *path = source_path(OLD_FOLDER FILE_NAME);
    use_fake_driver();
    store(bytes(64, 64), 0);
    store(bytes(8, 8), 0);
    clkiln_winners_import(ctx, path, true, &err);
    assert_error(CLKILN_ERROR_NOT_FOUND, FILE_NAME);
    clkiln_winners_import(ctx, path, false, &err);
    clkiln_winners_import(ctx, path, true, &err);
    ck_assert_str_eq(SERVED(.over = bytes(64, 64)), one);
    assert_contains(SERVED(.global = {1024}), "N=2");

    open_context(CLKILN_CONTEXT(.cache_shared = true));
    clkiln_winners_import(ctx, source_path(OLD_FOLDER FILE_NAME), false, &err);
    assert_old_winners_serve_what_was_swept();
    ck_assert_str_eq(SERVED(.over = bytes(8, 8)), one);
    ck_assert_uint_eq(count_of(read_file("cache/" FILE_NAME, NULL), "-D N="), 4);

    write_file(FILE_NAME, "clkiln tuned 1\n6 1 64 64 1 2 0 16 0 0 0 0 0 -D N");
    clkiln_winners_import(ctx, FILE_NAME, false, &err);
    assert_error(CLKILN_ERROR_INVALID, FILE_NAME " is damaged");
    clkiln_winners_import(ctx, "k.tuned", false, &err);
    assert_error(CLKILN_ERROR_INVALID, "k.tuned is not named");
}

TEST(a_sweep_whose_winner_cannot_be_stored_is_refused_before_it_builds, "")
{
    fake_state *fake = use_fake_driver();
    write_file("cache/" FILE_NAME "/in-the-way", "");
    clkiln_mat *mat = bytes(4, 4);
    clkiln_space *space = KEEP(clkiln_space_new(CLKILN_SPACE(.options = "-D T=int"), &err));
    const clkiln_rig_desc *harness =
        CLKILN_RIG(.source = source(), .kernel = "k", .space = space, .over = mat, CLKILN_ARGS(mat, mat));
    clkiln_winner_check_store(ctx, harness, &err);
    assert_error(CLKILN_ERROR_IO, "a winner cannot be stored");
    ck_assert_ptr_null(clkiln_sweep(ctx, harness, NULL, &err));
    assert_error(CLKILN_ERROR_IO, "a winner cannot be stored");
    ck_assert_int_eq(fake->compiles, 0);
}
