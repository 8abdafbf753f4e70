/* Capturing the library's launches, and replaying them. tests/cli/replay.py has damaged captures, sweeps and the layer.
 */
#include "support/support.h"

#include <ftw.h>
#include <math.h>
#include <sys/resource.h>

enum {
    ROWS = 3,
    COLS = 5,
    PARENT = 8
};

typedef struct pair {
    int a;
    float b;
} pair;

/* tests/data/capture-1 is a capture of this kernel, as launch_everything launches it. dst and src overlap. */
static const char everything[] =
    "#include <clkiln/mat.clh>\n"
    "#include \"gain.h\"\n"
    "typedef struct { int a; float b; } pair;\n"
    "kernel void k(MAT_IN(int, src), MAT_INOUT(int, dst), global pair *pairs, global const int *slice,\n"
    "              constant int *table, local int *room, global int *nothing, pair p, long2 v, ulong big, float odd,\n"
    "              int negative, read_only image2d_t picture, sampler_t sampler, write_only image2d_t canvas) {\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    if (x >= dst_cols || y >= dst_rows) return;\n"
    "    room[get_local_id(0)] = slice[x] + table[1];\n"
    "    AT(dst, y, x) = AT(src, y - 1, x) * GAIN + room[get_local_id(0)] + p.a + negative + !nothing + isnan(odd);\n"
    "    AT(dst, y, x) += AT(src, y + 4, x) + (v.y == LONG_MIN) + (big == ULONG_MAX);\n"
    "    if (y == 0) pairs[x].a += EXTRA;\n"
    "    write_imagef(canvas, (int2)(x, y), read_imagef(picture, sampler, (float2)(1.25f, y / 4.0f)));\n"
    "}\n";

static const char twice[] = "kernel void k(global int *values, int n) { values[get_global_id(0)] *= n; }";

static void open_capturing(void)
{
    setenv("CLKILN_CAPTURE", "k:made/capture", 1);
    open_context(NULL);
}

static void launch_everything(void)
{
    int numbers[PARENT * PARENT];
    pair pairs[COLS] = {{1, 2}};
    unsigned char colours[2 * 2 * 4];
    for (size_t i = 0; i < COUNT(numbers); i++)
        colours[i % sizeof colours] = (unsigned char)(numbers[i] = (int)i);
    write_file("inc/gain.h", "#define GAIN 100\n");
    clkiln_mat *parent = matrix(PARENT, PARENT, CLKILN_S32C1, numbers);
    clkiln_mat *dst = KEEP(clkiln_mat_view(parent, 2, 5, COLS, ROWS, &err));
    clkiln_mat *array = KEEP(clkiln_array_new(ctx, CLKILN_S32C1, COUNT(numbers), numbers, &err));
    clkiln_mat *black = matrix(ROWS, COLS, CLKILN_U8C4, (char[ROWS * COLS * 4]){0});
    clkiln_launch(
        queue, kernel_of(everything, "-I inc -D EXTRA=7"),
        CLKILN_LAUNCH(.over = dst, .local = {COLS, 1},
                      CLKILN_ARGS(
                          KEEP(clkiln_mat_view(parent, 2, 1, COLS, ROWS, &err)), dst,
                          KEEP(clkiln_array_new_structs(ctx, sizeof(pair), COLS, pairs, &err)),
                          KEEP(clkiln_array_slice(array, 3, COLS, &err)), clkiln_arg_constant((int[]){0, 1000}, 8),
                          clkiln_arg_local(COLS * sizeof(int)), clkiln_arg_null(),
                          clkiln_arg_bytes(&(pair){20000, 0}, 8), clkiln_arg_vector_s64((int64_t[]){0, INT64_MIN}, 2),
                          UINT64_MAX, NAN, -4,
                          KEEP(clkiln_image_new_from_mat(queue, matrix(2, 2, CLKILN_U8C4, colours), true, &err)),
                          KEEP(clkiln_sampler_new(
                              ctx, CLKILN_SAMPLER(.addressing = CLKILN_ADDRESS_REPEAT, .normalized_coordinates = true),
                              &err)),
                          KEEP(clkiln_image_new_from_mat(queue, black, true, &err)))),
        &err);
    assert_ok();
}

/* Replays a capture with further options, and returns how its results differ. The arguments last to the test's end. */
static char *replay_of(const char *folder, const char *more, clkiln_arg *args)
{
    clkiln_capture *capture = clkiln_capture_new(folder, &err);
    clkiln_replay *replay = keep_until_end(clkiln_replay_new(ctx, capture, &err), (void (*)(void))clkiln_replay_unref);
    assert_ok();
    const clkiln_capture_info *info = clkiln_capture_get_info(capture);
    clkiln_capture_unref(clkiln_capture_ref(capture));
    clkiln_capture_unref(capture);
    clkiln_replay_unref(clkiln_replay_ref(replay));
    clkiln_launch_desc launch = {.struct_size = sizeof launch};
    clkiln_replay_describe(replay, &launch, args, &err);
    const char *options = text_of("%s %s", info->options, more);
    clkiln_program_source *source = KEEP(clkiln_capture_source_for(capture, more, &err));
    clkiln_launch(queue, KEEP(clkiln_kernel_new(ctx, info->kernel, source, options, &err)), &launch, &err);
    return KEEP(clkiln_replay_compare(queue, replay, &err));
}

static void assert_replays_everything(const char *folder)
{
    clkiln_arg args[15];
    ck_assert_str_eq(replay_of(folder, "", args), "");
    const int *dst = pixels_of(args[1].value.mat);
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLS; x++) {
            int first = (y * PARENT + 2 + x) * 100 + 3 + x + 1000 + 20000 - 4 + 2;
            ck_assert_int_eq(dst[y * COLS + x], 2 * first + 2);
        }
    }
    pair pairs[COLS];
    clkiln_mat_read(queue, args[2].value.mat, pairs, 0, &err);
    ck_assert_int_eq(pairs[0].a, 8);
    clkiln_mat *canvas = matrix(ROWS, COLS, CLKILN_U8C4, NULL);
    clkiln_image_copy_to(queue, args[14].value.image, canvas, &err);
    ck_assert_uint_eq(((unsigned char *)pixels_of(canvas))[(size_t)2 * COLS * 4], 56);
}

TEST(a_moved_capture_replays_every_kind_of_argument, "")
{
    skip_unless(device_has(CLKILN_FEATURE_IMAGES), "the device has no images");
    open_capturing();
    launch_everything();
    ck_assert_str_eq(warnings, "");
    ck_assert(rename("made/capture", "moved") == 0 && unlink("inc/gain.h") == 0);
    assert_replays_everything("moved");
    assert_replays_everything(source_path("tests/data/capture-1"));
    ck_assert_str_eq(replay_of("moved", "-D EXTRA=8 -D GAIN=0", (clkiln_arg[15]){{0}}),
                     "src differs in 15 of 64 values, first at [5, 2], which is 42004 and was 42404\n"
                     "pairs differs in 5 of 40 values, first at [0, 0], which is 9 and was 8\n");
}

static clkiln_mat *launch_twice(int factor, clkiln_event *wait)
{
    clkiln_mat *values = KEEP(clkiln_array_new(ctx, CLKILN_S32C1, 4, (int[]){1, 2, 3, 4}, &err));
    clkiln_launch(queue, kernel_of(twice, NULL),
                  CLKILN_LAUNCH(.global = {4}, .wait = &wait, .wait_count = wait != NULL, CLKILN_ARGS(values, factor)),
                  &err);
    return values;
}

static void assert_captured_factor(int factor)
{
    clkiln_arg args[2];
    ck_assert_str_eq(replay_of("made/capture", "", args), "");
    assert_bytes(pixels_of(args[0].value.mat), ((int[]){factor, 2 * factor, 3 * factor, 4 * factor}), 4 * sizeof(int));
}

static int is_open_to_others(const char *path, const struct stat *info, int kind, struct FTW *where)
{
    return (info->st_mode & 077) != 0;
}

TEST(only_the_first_valid_launch_is_captured_and_privately, "")
{
    umask(0);
    open_capturing();
    clkiln_launch(queue, kernel_of(twice, NULL), CLKILN_LAUNCH(.global = {4}, CLKILN_ARGS(2)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "values");
    launch_twice(3, NULL);
    open_context(NULL);
    launch_twice(5, NULL);
    assert_captured_factor(3);
    ck_assert_str_eq(warnings, "");
    ck_assert_uint_eq(count_files("made/capture/*/*"), 3);
    ck_assert_int_eq(nftw("made", is_open_to_others, 8, 0), 0);
}

TEST(a_folder_with_files_is_left_alone, "")
{
    write_file("made/capture/capture.json", "mine");
    open_capturing();
    assert_bytes(pixels_of(launch_twice(2, NULL)), ((int[]){2, 4, 6, 8}), 4 * sizeof(int));
    assert_contains(warnings, "k was not captured");
    assert_contains(warnings, "already exists");
    ck_assert_str_eq(read_file("made/capture/capture.json", NULL), "mine");
    ck_assert_uint_eq(count_files("made/capture/*"), 1);
}

TEST(a_capture_that_cannot_be_finished_is_removed, "")
{
    enum {
        LIMIT = 16 << 20
    };
    open_capturing();
    clkiln_kernel *kernel = kernel_of(twice, NULL);
    clkiln_mat *values = KEEP(clkiln_array_new(ctx, CLKILN_S32C1, LIMIT / sizeof(int), NULL, &err));
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, RLIM_INFINITY});
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {4}, CLKILN_ARGS(values, 0)), &err);
    assert_contains(warnings, "k was not captured: cannot write before/values.npy");
    ck_assert_uint_eq(count_files("made/*"), 0);
}

TEST(a_winner_from_a_replay_serves_views_of_host_memory, "")
{
    static const char text[] = "kernel void k(global int *p, int step, int offset, int rows, int cols) {\n"
                               "    int x = get_global_id(0), i = (offset + get_global_id(1) * step) / 4 + x;\n"
                               "    if (x < cols && get_global_id(1) < rows) p[i] = p[i - 1 - x] + 1; }";
    static _Alignas(128) int numbers[4 + PARENT * PARENT];
    open_capturing();
    clkiln_mat *parent =
        KEEP(clkiln_mat_wrap(ctx, numbers + 4, CLKILN_MAT(.rows = PARENT, .cols = PARENT, .type = CLKILN_S32C1), &err));
    clkiln_mat *view = KEEP(clkiln_mat_view(parent, 1, 1, 4, ROWS, &err));
    clkiln_launch_desc *launch = CLKILN_LAUNCH(.over = view, CLKILN_ARGS(view)),
                       replayed = {.struct_size = sizeof replayed};
    clkiln_launch(queue, kernel_of(text, NULL), launch, &err);

    clkiln_arg arg;
    clkiln_capture *capture = clkiln_capture_new("made/capture", &err);
    clkiln_replay *replay = clkiln_replay_new(ctx, capture, &err);
    clkiln_replay_describe(replay, &replayed, &arg, &err);
    assert_ok();
    const clkiln_capture_info *info = clkiln_capture_get_info(capture);
    KEEP(clkiln_sweep(ctx,
                      CLKILN_RIG(.source = info->source, .kernel = "k", .args = &arg, .arg_count = 1,
                                 .over = replayed.over,
                                 .space = KEEP(clkiln_space_new(CLKILN_SPACE(.local = "2"), &err)),
                                 .shares_buffers = info->shares_buffers),
                      CLKILN_SEARCH(.in_process = true), &err));
    KEEP(clkiln_winner_options(ctx, "k", KEEP(clkiln_program_source_new(text, &err)), NULL, launch, &err));
    ck_assert_uint_eq(launch->local[0], 2);
    clkiln_replay_unref(replay);
    clkiln_capture_unref(capture);
}

static void capture_behind_user_event(int unused)
{
    open_capturing();
    cl_event gate = clCreateUserEvent(clkiln_context_cl(ctx), NULL);
    launch_twice(3, KEEP(clkiln_event_adopt(ctx, gate, &err)));
    ck_assert_uint_eq(count_files("made/capture/capture.json"), 0);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    clkiln_queue_finish(queue, &err);
    release_all();
    exit(err != NULL);
}

TEST(a_launch_behind_a_user_event_is_captured_once_it_runs, "")
{
    ck_assert_int_eq(wait_for(start_process(capture_behind_user_event, 0)), 0);
    open_context(NULL);
    assert_captured_factor(3);
}

TEST(a_launch_in_a_graph_is_captured_when_the_graph_runs, "")
{
    open_capturing();
    clkiln_graph_begin(queue, &err);
    launch_twice(3, NULL);
    clkiln_graph *graph = KEEP(clkiln_graph_end(queue, NULL, &err));
    ck_assert_uint_eq(count_files("made/capture"), 0);
    clkiln_graph_run(queue, graph, NULL, &err);
    assert_captured_factor(3);
}

TEST(a_malformed_request_is_an_error, "")
{
    setenv("CLKILN_CAPTURE", "folder", 1);
    ck_assert_ptr_null(clkiln_context_new(NULL, &err));
    assert_error(CLKILN_ERROR_INVALID, "'folder'", "KERNEL:FOLDER");
}

TEST(a_npy_header_describes_its_values, "")
{
    char file[CLKILN_NPY_MAX_HEADER + 6 * sizeof(short)];
    short values[6];
    size_t size = clkiln_npy_header(CLKILN_S16, (size_t[]){2, 3}, 2, file, &err);
    ck_assert_uint_eq(size, 128);
    assert_bytes(file + 10, "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), } ", 60);
    memcpy(file + size, (short[]){1, 2, 3, 4, 5, -6}, sizeof values);
    clkiln_npy *npy = KEEP(clkiln_npy_describe(file, size + sizeof values, "a.npy", &err));
    ck_assert(npy->depth == CLKILN_S16 && npy->axes == 2 && npy->shape[1] == 3 && npy->size == sizeof values);
    clkiln_npy_unpack(file, size + sizeof values, values, &err);
    ck_assert_int_eq(values[5], -6);
    ck_assert_ptr_null(clkiln_npy_describe(file, size + 1, "a.npy", &err));
    assert_error(CLKILN_ERROR_IO, "a.npy", "cut short");
    ck_assert_uint_eq(clkiln_npy_header(CLKILN_U8, (size_t[5]){0}, 5, file, &err), 0);
    assert_error(CLKILN_ERROR_INVALID, "at most 4 axes");
}
