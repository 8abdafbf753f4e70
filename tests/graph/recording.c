/* Recording a graph: what is recorded, what is refused, and what lasts how long. */
#include "graph/steps.h"

#include <pthread.h>

static void motion(clkiln_mat *frame, clkiln_mat *background, clkiln_mat **mats)
{
    clkiln_bgr_to_gray(queue, frame, &mats[0], &err);
    clkiln_gaussian_blur(queue, mats[0], 5, 5, 0, CLKILN_BORDER_DEFAULT, &mats[1], &err);
    clkiln_absdiff(queue, mats[1], background, &mats[2], &err);
    clkiln_threshold(queue, mats[2], 60, 255, CLKILN_GREATER, &mats[3], &err);
    clkiln_count_non_zero(queue, mats[3], NULL, &mats[4], &err);
    for (size_t i = 0; i < 5; i++)
        KEEP(mats[i]);
}

TEST(each_run_gives_what_the_separate_calls_give, "oclgrind")
{
    open_context(NULL);
    picture back = random_picture(23, 70, CLKILN_U8C1, true);
    clkiln_mat *frame = matrix(23, 70, CLKILN_U8C3, NULL), *background = placed(&back), *made[5] = {NULL};
    clkiln_graph_begin(queue, &err);
    motion(frame, background, made);
    ck_assert_uint_eq(clkiln_graph_last_step(queue), 5);
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
    clkiln_graph *graph = END(CLKILN_KEEP(made[3], made[4]));
    assert_ok();
    ck_assert_uint_eq(clkiln_graph_last_step(queue), 0);
    ck_assert_uint_eq(GRAPH_COUNT(graph, STEPS), 5);
    for (int round = 0; round < 2; round++) {
        clkiln_mat *separate[5] = {NULL};
        clkiln_mat_write(queue, frame, random_bytes(23UL * 70 * 3), 0, &err);
        uint64_t compiles = COUNTED(COMPILES), buffers = COUNTED(BUFFERS) + COUNTED(POOL_HITS);
        clkiln_graph_run(queue, graph, NULL, &err);
        ck_assert(COUNTED(COMPILES) == compiles && COUNTED(BUFFERS) + COUNTED(POOL_HITS) == buffers);
        motion(frame, background, separate);
        assert_bytes(pixels_of(made[3]), pixels_of(separate[3]), 23UL * 70);
        const picture count = picture_of(made[4]), expected = picture_of(separate[4]);
        ck_assert(*count.values == *expected.values && *count.values > 0);
    }
    ck_assert_str_eq(warnings, "");
    clkiln_gaussian_blur(queue, made[0], 5, 5, 0, CLKILN_BORDER_DEFAULT, &made[0], &err);
    assert_error(CLKILN_ERROR_INVALID, "CLKILN_KEEP");
}

TEST(launches_fills_and_copies_run_only_with_their_graph, "oclgrind")
{
    clkiln_kernel *kernel = affine_kernel();
    clkiln_mat *sum = ints(4, (int[]){1, 2, 3, 4}), *copy = ints(4, (int[4]){0});
    clkiln_graph_begin(queue, &err);
    clkiln_mat *between = ints(4, NULL), *given = ints(2, (int[]){7, 8});
    affine(queue, kernel, sum, between, 2, 1, &err);
    clkiln_mat_fill(queue, view_of(between, 0, 0, 1, 1), &(double){-5}, 1, &err);
    clkiln_mat_copy(queue, between, sum, &err);
    clkiln_mat_copy(queue, given, view_of(copy, 0, 0, 2, 1), &err);
    clkiln_mat_copy(queue, view_of(copy, 0, 0, 3, 1), view_of(copy, 1, 0, 3, 1), &err);
    clkiln_graph *graph = END(.keep = NULL);
    assert_ints(sum, 1, 2, 3, 4);
    clkiln_graph_run(queue, graph, NULL, &err);
    assert_ints(sum, -5, 5, 7, 9);
    assert_ints(copy, 7, 7, 8, 0);
    clkiln_graph_run(queue, graph, NULL, &err);
    assert_ints(sum, -5, 11, 15, 19);
    assert_ints(copy, 7, 7, 8, 8);
}

TEST(a_launch_keeps_a_copy_of_every_kind_of_argument, "")
{
    skip_unless(device_has(CLKILN_FEATURE_IMAGES), "the device has no images");
    clkiln_kernel *kernel = kernel_of(
        "typedef struct { int a[3]; } triple;\n"
        "kernel void k(global int *out, triple t, int2 v, constant int *table, local int *room, global int *none,\n"
        "              read_only image2d_t image, sampler_t sampler, long big)\n"
        "{ *room = t.a[2]; out[0] = *room; out[1] = v.y; out[2] = table[1]; out[3] = !none;\n"
        "  out[4] = read_imagei(image, sampler, (int2)(0)).x; out[5] = big % 1000; }",
        NULL);
    clkiln_mat *out = ints(6, NULL);
    clkiln_image *image = clkiln_image_new_from_mat(queue, matrix(1, 1, CLKILN_S32C4, (int[4]){50}), false, &err);
    clkiln_image *other = KEEP(clkiln_image_new_from_mat(queue, matrix(1, 1, CLKILN_S32C4, (int[4]){51}), false, &err));
    clkiln_sampler *sampler = clkiln_sampler_new(ctx, NULL, &err);
    int triple[] = {0, 0, 10}, table[] = {0, 30};
    double lanes[] = {0, 20};
    const clkiln_arg args[] = {clkiln_arg_mat(out, CLKILN_PTR_ONLY),
                               CLKILN_STRUCT(triple),
                               clkiln_arg_vector(lanes, 2),
                               clkiln_arg_constant(table, sizeof table),
                               clkiln_arg_local(4),
                               clkiln_arg_null(),
                               clkiln_arg_image(image),
                               clkiln_arg_sampler(sampler),
                               clkiln_arg_int(INT64_MAX)};
    for (int i = 0; i < (int)COUNT(args); i++)
        clkiln_kernel_set(kernel, i, &args[i], &err);
    clkiln_graph_begin(queue, &err);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}), &err);
    CLKILN_KERNEL_SET(kernel, 1, clkiln_arg_bytes((int[3]){0}, sizeof triple), &err);
    CLKILN_KERNEL_SET(kernel, 6, other, &err);
    clkiln_image_unref(image);
    clkiln_sampler_unref(sampler);
    clkiln_graph *graph = END(.keep = NULL);
    clkiln_graph_run(queue, graph, NULL, &err);
    assert_ints(out, 10, 20, 30, 1, 50, 807);

    triple[2] = 11, table[1] = 31;
    RUN_WITH(graph, CLKILN_SET_ARG(1, "t", CLKILN_STRUCT(triple)), CLKILN_SET(1, "v", 0, 21),
             CLKILN_SET_ARG(1, "table", clkiln_arg_constant(table, sizeof table)), CLKILN_SET_ARG(1, "image", other),
             CLKILN_SET_ARG(1, "big", INT64_MAX - 1));
    assert_ints(out, 11, 21, 31, 1, 51, 806);
    clkiln_graph_run(queue, graph, NULL, &err);
    assert_ints(out, 10, 20, 30, 1, 50, 807);
    ck_assert_uint_eq(GRAPH_COUNT(graph, PLANS), 1);
}

TEST(a_masked_output_that_was_made_starts_each_run_as_zeros, "")
{
    clkiln_mat *in = ints(3, (int[]){1, 2, 3}), *mask = matrix(1, 3, CLKILN_U8C1, (uint8_t[]){1, 0, 1}), *out = NULL;
    char code[] = "a + k";
    clkiln_graph_begin(queue, &err);
    clkiln_map(queue,
               CLKILN_MAP(.code = code, .mask = mask,
                          CLKILN_OPERANDS(CLKILN_IN("a", in), CLKILN_SCALAR_OF("k", CLKILN_S16, 10),
                                          CLKILN_OUT("y", &out, 0))),
               &err);
    code[2] = '-';
    clkiln_graph *graph = END(CLKILN_KEEP(KEEP(out)));
    clkiln_graph_run(queue, graph, NULL, &err);
    assert_ints(out, 11, 0, 13);
    clkiln_mat_write(queue, mask, (uint8_t[]){0, 1, 0}, 0, &err);
    clkiln_graph_run(queue, graph, NULL, &err);
    assert_ints(out, 0, 12, 0);
}

TEST(a_fourier_transform_fills_its_tables_once, "")
{
    picture p = random_picture(1, 67, CLKILN_F32C2, true);
    open_context(NULL);
    clkiln_mat *in = place(&p, true).mat, *out = NULL, *expected = NULL;
    clkiln_graph_begin(queue, &err);
    bool is_built = clkiln_fft(queue, in, &out, NULL) != CLKILN_ERROR_UNSUPPORTED;
    skip_unless(is_built, "the library was built without VkFFT");
    clkiln_graph *graph = END(CLKILN_KEEP(KEEP(out)));
    clkiln_graph_run(queue, graph, NULL, &err);
    clkiln_mat *shifted = view_of(matrix(1, 69, CLKILN_F32C2, NULL), 2, 0, 67, 1);
    RUN_WITH(graph, CLKILN_SWAP(out, shifted));
    clkiln_fft(queue, in, &expected, &err);
    assert_bytes(pixels_of(out), pixels_of(KEEP(expected)), 67UL * 8);
    assert_bytes(pixels_of(shifted), pixels_of(expected), 67UL * 8);
}

TEST(an_intermediate_that_is_not_kept_has_no_pixels, "")
{
    fake_state *fake = use_fake_driver();
    clkiln_mat *in = matrix(500, 500, CLKILN_U8C1, NULL), *lost = NULL, *out = NULL;
    long bytes = fake->live_bytes;
    clkiln_graph_begin(queue, &err);
    clkiln_mat *unused = matrix(500, 500, CLKILN_U8C1, NULL);
    clkiln_abs(queue, in, &lost, &err);
    ck_assert(clkiln_mat_rows(KEEP(lost)) == 500 && fake->live_bytes == bytes);
    clkiln_mat *view = view_of(lost, 1, 1, 2, 2);
    ck_assert_uint_eq(GRAPH_COUNT(END(.keep = NULL), BUFFER_BYTES), 0);
    assert_ok();

    clkiln_mat_read(queue, view, (char[4]){0}, 0, &err);
    assert_error(CLKILN_ERROR_INVALID, "2x2 u8c1", "CLKILN_KEEP");
    clkiln_mat_cl(unused, &err);
    assert_error(CLKILN_ERROR_INVALID, "CLKILN_KEEP");
    clkiln_mat_fill(queue, unused, &(double){0}, 1, &err);
    assert_error(CLKILN_ERROR_INVALID, "CLKILN_KEEP");
    clkiln_mat_copy(queue, view_of(lost, 0, 0, 2, 2), view, &err);
    assert_error(CLKILN_ERROR_INVALID, "CLKILN_KEEP");
    clkiln_graph_begin(queue, &err);
    clkiln_abs(queue, lost, &out, &err);
    assert_error(CLKILN_ERROR_INVALID, "step 1 (abs)", "CLKILN_KEEP");
    ck_assert_ptr_null(out);
    ck_assert_ptr_null(END(CLKILN_KEEP(lost)));
    assert_error(CLKILN_ERROR_INVALID, "CLKILN_KEEP");
}

TEST(keeping_a_view_keeps_its_parent, "")
{
    open_context(NULL);
    clkiln_graph_begin(queue, &err);
    clkiln_mat *parent = ints(3, NULL), *unused = ints(1, NULL);
    clkiln_mat_fill(queue, parent, &(double){6}, 1, &err);
    clkiln_graph_run(queue, END(CLKILN_KEEP(view_of(parent, 1, 0, 1, 1), unused)), NULL, &err);
    assert_ints(parent, 6, 6, 6);
    clkiln_mat_write(queue, unused, &(int){4}, 0, &err);
    assert_ints(unused, 4);
}

#define assert_refused(call, ...)                        \
    do {                                                 \
        call;                                            \
        assert_error(CLKILN_ERROR_INVALID, __VA_ARGS__); \
    } while (0)

static clkiln_status do_nothing(void *user, clkiln_queue *on, clkiln_error **error)
{
    return CLKILN_OK;
}

TEST(what_cannot_be_recorded_is_refused_by_name_and_the_recording_goes_on, "")
{
    fake_state *fake = use_fake_driver();
    clkiln_kernel *kernel = kernel_of("kernel void k(uchar a) {}", NULL);
    static char host[64];
    clkiln_mat *mat = matrix(2, 2, CLKILN_U8C4, NULL), *out = NULL;
    clkiln_mat *wrapped = KEEP(clkiln_mat_wrap(ctx, host, CLKILN_MAT(.rows = 2, .cols = 2), &err));
    clkiln_mat *mapped = clkiln_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = 1), &err);
    clkiln_image *image = KEEP(clkiln_image_new_from_mat(queue, mat, true, &err));
    clkiln_event *event = KEEP(clkiln_queue_mark(queue, &err));
    clkiln_mat_map(queue, mapped, CLKILN_MAP_READ, &err);
    clkiln_graph_begin(queue, &err);
    clkiln_graph *empty = END(.keep = NULL);
    clkiln_graph_run(queue, empty, NULL, &err);

    clkiln_graph_begin(queue, &err);
    clkiln_mat_fill(queue, mat, &(double){1}, 1, &err);
    assert_refused(clkiln_mat_read(queue, mat, host, 0, &err), "step 2: clkiln_mat_read cannot be recorded");
    assert_refused(clkiln_mat_sync_device(queue, wrapped, &err), "clkiln_mat_sync_device");
    assert_refused(clkiln_mat_write(queue, mat, host, 0, &err), "clkiln_mat_write");
    assert_refused(clkiln_mat_read_async(queue, mat, host, NULL, &err), "clkiln_mat_read_async");
    assert_refused(clkiln_mat_write_async(queue, mat, host, NULL, &err), "clkiln_mat_write_async");
    assert_refused(clkiln_mat_map(queue, mat, CLKILN_MAP_READ, &err), "clkiln_mat_map");
    assert_refused(clkiln_mat_unmap(queue, mapped, &err), "clkiln_mat_unmap");
    assert_refused(clkiln_mat_sync_host(queue, wrapped, &err), "clkiln_mat_sync_host");
    assert_refused(clkiln_image_copy_to(queue, image, mat, &err), "clkiln_image_copy_to");
    assert_refused(clkiln_image_new_from_mat(queue, mat, true, &err), "clkiln_image_new_from_mat");
    assert_refused(clkiln_queue_finish(queue, &err), "clkiln_queue_finish");
    assert_refused(clkiln_queue_mark(queue, &err), "clkiln_queue_mark");
    assert_refused(clkiln_queue_wait_for(queue, &event, 1, &err), "clkiln_queue_wait_for");
    assert_refused(clkiln_queue_benchmark(queue, CLKILN_BENCHMARK(.run = do_nothing), &(clkiln_timing){0}, &err),
                   "clkiln_queue_benchmark cannot");
    assert_refused(clkiln_graph_begin(queue, &err), "clkiln_graph_begin cannot");
    assert_refused(clkiln_graph_run(queue, empty, NULL, &err), "clkiln_graph_run cannot");
    assert_refused(clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, .event = &event, CLKILN_ARGS(1)), &err),
                   "step 2 (k): events cannot be recorded");
    assert_refused(
        clkiln_reduce(queue,
                      CLKILN_REDUCE(.code = "a", CLKILN_OPERANDS(CLKILN_IN("a", mat)), .to_device = &out,
                                    CLKILN_TOTALS(CLKILN_TOTAL("t", CLKILN_SUM, 0)), .to_host = (double[4]){0}),
                      &err),
        "step 2 (reduce): .to_host cannot be recorded");
    assert_refused(clkiln_map(queue,
                              CLKILN_MAP(.code = "1", CLKILN_OPERANDS(CLKILN_OUT("y", &mat, 0)),
                                         .prepare = CLKILN_PREPARATION(.tune = CLKILN_SEARCH(.trials = 1))),
                              &err),
                   "step 2 (map): .prepare cannot be recorded");
    assert_refused(clkiln_add(queue, mat, wrapped, &out, &err), "step 2 (add): the second input has the wrong");
    assert_refused(clkiln_mat_fill(queue, mat, (double[2]){0}, 2, &err), "step 2 (fill): filling");
    assert_refused(clkiln_mat_copy(queue, mat, NULL, &err), "step 2 (copy): clkiln_mat_copy needs");
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(300)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "step 2 (k): ", "300");
    clkiln_map(queue,
               CLKILN_MAP(.code = "y = b",
                          CLKILN_OPERANDS(CLKILN_IN("a", mat), CLKILN_OUT("y", &out, 0), CLKILN_OUT("y", &mat, 0))),
               &err);
    assert_error(CLKILN_ERROR_INVALID, "step 2 (map): ", "given twice");
    ck_assert_ptr_null(out);

    clkiln_mat_unref(mapped);
    clkiln_queue_flush(queue, &err);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(3)), &err);
    ck_assert_int_eq(fake->launches, 0);
    clkiln_graph *graph = END(.keep = NULL);
    ck_assert_uint_eq(GRAPH_COUNT(graph, STEPS), 2);
    clkiln_graph_run(queue, graph, NULL, &err);
    ck_assert_int_eq(fake->launches, 1);
}

TEST(the_end_always_ends_the_recording, "")
{
    use_fake_driver();
    clkiln_mat *mat = matrix(2, 2, CLKILN_U8C1, NULL);
    const clkiln_graph_desc *descs[] = {NULL, CLKILN_GRAPH(CLKILN_KEEP(mat, NULL)), CLKILN_GRAPH(.fusion = 9),
                                        &(clkiln_graph_desc){0}};
    const char *reasons[] = {"earlier", "matrix 2 of CLKILN_KEEP is NULL", ".fusion is 9", "struct_size"};
    for (size_t i = 0; i < COUNT(descs); i++) {
        clkiln_graph_begin(queue, &err);
        clkiln_abs(queue, mat, &mat, &err);
        if (i == 0)
            clkiln_error_set(CLKILN_ERROR_INVALID, "earlier", &err);
        ck_assert_ptr_null(clkiln_graph_end(queue, descs[i], &err));
        assert_error(CLKILN_ERROR_INVALID, reasons[i]);
        ck_assert_int_eq(clkiln_queue_finish(queue, &err), CLKILN_OK);
    }
    assert_refused(clkiln_graph_end(queue, NULL, &err), "not recording");
    assert_refused(clkiln_graph_end(NULL, NULL, &err), "needs a queue");
}

TEST(a_formula_that_does_not_build_is_reported_against_its_step, "")
{
    clkiln_mat *mat = ints(2, (int[]){1, 2}), *made[2] = {NULL};
    clkiln_graph_begin(queue, &err);
    clkiln_abs(queue, mat, &made[0], &err);
    clkiln_map(queue,
               CLKILN_MAP(.code = "broken(a)", .header = "int broken(int a) { return a + missing; }",
                          CLKILN_OPERANDS(CLKILN_IN("a", KEEP(made[0])), CLKILN_OUT("y", &made[1], 0))),
               &err);
    ck_assert_ptr_null(END(CLKILN_KEEP(KEEP(made[1]))));
    assert_error(CLKILN_ERROR_BUILD, "step 2 (map): ", "missing");
}

static void *intrude(void *mat)
{
    clkiln_error *errors[6] = {NULL};
    clkiln_mat *out = NULL;
    clkiln_abs(queue, mat, &out, &errors[0]);
    clkiln_mat_fill(queue, mat, &(double){1}, 1, &errors[1]);
    clkiln_mat_read(queue, mat, &(int){0}, 0, &errors[2]);
    clkiln_queue_flush(queue, &errors[3]);
    clkiln_graph_begin(queue, &errors[4]);
    clkiln_graph_end(queue, NULL, &errors[5]);
    for (size_t i = 0; i < COUNT(errors); i++) {
        assert_contains(clkiln_error_message(errors[i]), "another thread is recording");
        clkiln_error_free(errors[i]);
    }
    ck_assert(!out && clkiln_graph_last_step(queue) == 0);
    return clkiln_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = 1, .type = CLKILN_S32C1), NULL);
}

TEST(other_threads_are_refused_and_other_queues_work_on, "threads")
{
    clkiln_mat *mat = ints(1, (int[]){5});
    clkiln_queue *second = KEEP(clkiln_queue_new(ctx, NULL, &err));
    clkiln_graph_begin(queue, &err);
    clkiln_mat_fill(queue, mat, &(double){6}, 1, &err);
    pthread_t thread;
    void *made;
    pthread_create(&thread, NULL, intrude, mat);
    pthread_join(thread, &made);
    clkiln_mat *theirs = KEEP((clkiln_mat *)made);
    int value = 0;
    clkiln_mat_copy(second, mat, theirs, &err);
    clkiln_mat_copy(second, theirs, theirs, &err);
    clkiln_mat_read(second, theirs, &value, 0, &err);
    ck_assert_int_eq(value, 5);
    clkiln_graph_run(queue, END(.keep = NULL), NULL, &err);
    assert_ints(mat, 6);
}

typedef struct runner {
    clkiln_graph *graph;
    clkiln_mat *recorded, *own;
    int gain, result;
} runner;

static void *run_many(void *user)
{
    runner *r = user;
    clkiln_queue *own = clkiln_queue_new(ctx, NULL, NULL);
    for (int i = 0; i < 100; i++)
        clkiln_graph_run(own, r->graph,
                         CLKILN_RUN(CLKILN_SWAPS(CLKILN_SWAP(r->recorded, r->own), CLKILN_SET(1, "bias", r->gain))),
                         NULL);
    clkiln_mat_read(own, r->own, &r->result, 0, NULL);
    clkiln_queue_unref(own);
    return NULL;
}

TEST(threads_may_run_one_graph_on_queues_of_their_own, "threads")
{
    clkiln_kernel *kernel = affine_kernel();
    clkiln_mat *sum = ints(1, (int[]){0});
    clkiln_graph_begin(queue, &err);
    clkiln_mat *between = ints(1, NULL);
    affine(queue, kernel, sum, between, 1, 0, &err);
    affine(queue, kernel, between, sum, 1, 0, &err);
    clkiln_graph *graph = END(.keep = NULL);
    runner runners[3];
    pthread_t threads[COUNT(runners)];
    for (int i = 0; i < (int)COUNT(runners); i++)
        runners[i] = (runner){graph, sum, ints(1, &(int){1000 * i}), i + 1};
    for (size_t i = 0; i < COUNT(runners); i++)
        pthread_create(&threads[i], NULL, run_many, &runners[i]);
    for (int i = 0; i < (int)COUNT(runners); i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(runners[i].result, 1000 * i + 100 * (i + 1));
    }
}

/* The bits of the case choose the context's queue or another, and whether the recording is ended. */
TEST_CASES(handles_may_be_released_in_any_order, "", 4)
{
    fake_state *fake = use_fake_driver();
    for (size_t first = 0; first < 5; first++) {
        clkiln_context *context = clkiln_context_new(NULL, &err);
        clkiln_queue *on =
            _i & 1 ? clkiln_queue_new(context, NULL, &err) : clkiln_queue_ref(clkiln_context_queue(context));
        clkiln_mat *in = clkiln_mat_new(context, CLKILN_MAT(.rows = 9, .cols = 9), &err);
        clkiln_program_source *source = clkiln_program_source_new("kernel void k(global uchar* m) {}", &err);
        clkiln_kernel *kernel = clkiln_kernel_new(context, "k", source, NULL, &err);
        clkiln_graph_begin(on, &err);
        clkiln_mat *between = clkiln_mat_new(context, CLKILN_MAT(.rows = 9, .cols = 9), &err);
        clkiln_mat *out = clkiln_mat_new(context, CLKILN_MAT(.rows = 9, .cols = 9), &err);
        clkiln_mat_copy(on, in, between, &err);
        clkiln_launch(on, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(clkiln_arg_mat(between, CLKILN_PTR_ONLY))),
                      &err);
        clkiln_mat_copy(on, between, out, &err);
        clkiln_kernel_unref(kernel);
        clkiln_program_source_unref(source);
        clkiln_mat_unref(between);
        clkiln_graph *graph = _i & 2 ? clkiln_graph_end(on, CLKILN_GRAPH(CLKILN_KEEP(out)), &err) : NULL;
        if (graph) {
            clkiln_graph_unref(clkiln_graph_ref(graph));
            clkiln_graph_run(on, graph, NULL, &err);
        }
        assert_ok();
        for (size_t turn = first; turn < first + 5; turn++) {
            clkiln_context_unref(turn % 5 == 0 ? context : NULL);
            clkiln_queue_unref(turn % 5 == 1 ? on : NULL);
            clkiln_mat_unref(turn % 5 == 2 ? in : turn % 5 == 3 ? out : NULL);
            clkiln_graph_unref(turn % 5 == 4 ? graph : NULL);
        }
        ck_assert_int_eq(fake->live_objects, 0);
    }
}

TEST(a_graph_has_a_limit_on_its_nodes, "")
{
    use_fake_driver();
    clkiln_mat *mat = matrix(8, 8, CLKILN_S8C1, NULL);
    clkiln_graph_begin(queue, &err);
    for (size_t i = 0; i <= CLKILN_MAX_GRAPH_NODES; i++)
        clkiln_abs(queue, mat, &mat, &err);
    assert_error(CLKILN_ERROR_LIMIT, "step 4097 (abs)", "at most 4096 nodes");
    ck_assert_uint_eq(GRAPH_COUNT(END(PLAN_ONLY), STEPS), CLKILN_MAX_GRAPH_NODES);
}
