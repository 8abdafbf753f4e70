/* Every allocation and every driver call, failed in turn. The program is linked with --wrap, so the allocations that
 * are counted and failed are those of the library and the tests, and not those of libc or the driver. */
#include "support/support.h"

#include <errno.h>
#include <stdarg.h>

static atomic_long allocations, live, fail_allocation;

static bool starves(void)
{
    if (++allocations != fail_allocation)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    live += block != NULL;
    return block;
}

#define WRAP(name, parameters, ...)                                    \
    void *__real_##name parameters;                                    \
    void *__wrap_##name parameters                                     \
    {                                                                  \
        return starves() ? NULL : counted(__real_##name(__VA_ARGS__)); \
    }

WRAP(malloc, (size_t size), size)
WRAP(calloc, (size_t count, size_t size), count, size)
WRAP(strdup, (const char *text), text)
WRAP(strndup, (const char *text, size_t size), text, size)

void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size)
{
    return starves() ? NULL : block ? __real_realloc(block, size) : counted(__real_realloc(block, size));
}

void __real_free(void *block);
void __wrap_free(void *block)
{
    live -= block != NULL;
    __real_free(block);
}

int __real_vasprintf(char **text, const char *format, va_list args);
int __wrap_vasprintf(char **text, const char *format, va_list args)
{
    int size = starves() ? -1 : __real_vasprintf(text, format, args);
    live += size >= 0;
    return size;
}

/* What _FORTIFY_SOURCE turns it into. */
int __wrap___vasprintf_chk(char **text, int flag, const char *format, va_list args)
{
    return __wrap_vasprintf(text, format, args);
}

static void ignore_line(void *user, clkiln_log_level level, const char *message)
{
}

static void ignore_entry(void *user, const clkiln_cache_entry *entry)
{
}

static void use_programs(clkiln_context *context, clkiln_error **e)
{
    clkiln_options *options = clkiln_options_new(e);
    clkiln_options_include(options, "inc", e);
    clkiln_options_define_taps(options, "TAPS", CLKILN_F32, (float[]){1, 2}, 2, e);
    clkiln_options_describe_type(options, "src", CLKILN_U8C3, e);
    clkiln_options_add(options, "-D NAME=<a.h> -cl-mad-enable", e);
    const char *text = clkiln_options_text(options);
    static const char *const paths[] = {"main.cl", "staged.cl", "open.cl"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        clkiln_program_source *source = clkiln_program_source_new_file(paths[i], e);
        clkiln_free(clkiln_cache_explain(context, source, text, e));
        clkiln_program *program = clkiln_program_new(context, source, text, e);
        if (i == 0) {
            size_t size = 0;
            void *binary = clkiln_program_binary(program, &size, e);
            clkiln_program_unref(clkiln_program_new_binary(context, binary, size, NULL, e));
            clkiln_free(binary);
            clkiln_free(clkiln_program_kernel_signature(program, 0, e));
            clkiln_program_source_unref(clkiln_program_source_bundle(source, text, e));
            clkiln_free(clkiln_precompile(context, CLKILN_PRECOMPILE(.source = source, .options = "-I inc"), e));
            clkiln_program_unref(clkiln_program_new(context, source, "-I inc", e));
            clkiln_program_unref(clkiln_program_new(context, source, "-D FAKE_REJECT", NULL));
        }
        clkiln_program_unref(program);
        clkiln_program_source_unref(source);
    }
    clkiln_options_unref(options);
    clkiln_cache_list(NULL, ignore_entry, NULL, e);
}

static void use_memory(clkiln_context *context, clkiln_error **e)
{
    static unsigned char host[1 << 22];
    clkiln_queue *first = clkiln_context_queue(context),
                 *second = clkiln_queue_new(context, CLKILN_QUEUE(.timing = true), e);
    clkiln_program_source *source =
        clkiln_program_source_new("kernel void k(global uchar* m, int step, int offset, int rows, int cols, constant "
                                  "int* c, image2d_t i, sampler_t s) {}",
                                  e);
    clkiln_kernel *kernel = clkiln_kernel_new(context, "k", source, NULL, e);
    const clkiln_mat_desc *shape = CLKILN_MAT(.rows = 8, .cols = 8, .type = CLKILN_U8C4);
    clkiln_mat *large = clkiln_mat_new(context, CLKILN_MAT(.rows = 2, .cols = sizeof host / 2, .data = host), e);
    clkiln_mat *wrapped = clkiln_mat_wrap(context, host, shape, e), *plain = clkiln_mat_new(context, shape, e);
    clkiln_mat *view = clkiln_mat_view(plain, 1, 1, 4, 4, e), *other = clkiln_mat_view(plain, 2, 2, 4, 4, e);
    clkiln_host_mat *pinned = clkiln_host_mat_new(context, shape, e);
    clkiln_image *image = clkiln_image_new_from_mat(first, view, true, e);
    clkiln_sampler *sampler = clkiln_sampler_new(context, NULL, e);
    clkiln_event *event = NULL;
    uint64_t start, end;
    clkiln_mat_copy(first, view, other, e);
    clkiln_mat_copy(second, view, other, e);
    clkiln_mat_fill(first, plain, &(double){1}, 1, e);
    clkiln_mat_write_async(second, plain, clkiln_host_mat_data(pinned), CLKILN_TRANSFER(.event = &event), e);
    int next = CLKILN_KERNEL_SET(kernel, CLKILN_KERNEL_SET(kernel, 0, wrapped, e), clkiln_arg_constant(host, 8), e);
    CLKILN_KERNEL_SET(kernel, CLKILN_KERNEL_SET(kernel, next, image, e), sampler, e);
    clkiln_launch(first, kernel, CLKILN_LAUNCH(.over = wrapped, .wait = &event, .wait_count = 1), e);
    clkiln_event_times(event, &start, &end, e);
    clkiln_mat_sync_host(first, wrapped, e);
    clkiln_mat_map(first, view, CLKILN_MAP_READ, e);
    clkiln_mat_unmap(first, view, e);
    clkiln_mat_read(first, large, host, 0, e);
    clkiln_context_flush_cache(context, e);
    clkiln_context_unref(clkiln_context_adopt(clkiln_context_cl(context), NULL, clkiln_queue_cl(second), NULL, e));
    clkiln_mat_unref(clkiln_mat_adopt(context, clkiln_mat_cl(plain, e), shape, e));

    clkiln_event_unref(event);
    clkiln_sampler_unref(sampler);
    clkiln_image_unref(image);
    clkiln_host_mat_unref(pinned);
    clkiln_mat *mats[] = {large, wrapped, plain, view, other};
    for (size_t i = 0; i < COUNT(mats); i++)
        clkiln_mat_unref(mats[i]);
    clkiln_kernel_unref(kernel);
    clkiln_program_source_unref(source);
    clkiln_queue_unref(second);
}

static void use_tuning(clkiln_context *context, clkiln_error **e)
{
    clkiln_space *space =
        clkiln_space_new(CLKILN_SPACE(.axes = (clkiln_axis[]){CLKILN_AXIS("N", "1", "2", "3", "4"),
                                                              CLKILN_AXIS("local", "1", "2", "4", "8")},
                                      .axis_count = 2, .constraints = (const char *[]){"N != 3"}, .constraint_count = 1,
                                      .per_item = "1,N"),
                         e);
    clkiln_search *search = clkiln_search_new(space, CLKILN_SEARCH(.trials = 11), e);
    clkiln_trial trial;
    while (clkiln_search_ask(search, &trial, 1, e)) {
        trial.verdict = trial.variant == 5 ? CLKILN_VERDICT_CRASHED : CLKILN_VERDICT_OK;
        for (; trial.count < trial.wanted; trial.count++)
            trial.samples_us[trial.count] = 1 + (double)trial.variant;
        clkiln_search_tell(search, &trial, e);
    }
    clkiln_program_source *source = clkiln_program_source_new(RESULT_KERNEL " {}", e);
    clkiln_winner_store(context, CLKILN_RIG(.source = source, .kernel = "k", .space = space), 3, e);
    clkiln_kernel_unref(clkiln_kernel_new_tuned(context, "k", source, NULL, CLKILN_LAUNCH(), NULL, e));
    clkiln_program_source_unref(source);
    clkiln_search_unref(search);
    clkiln_space_unref(space);
}

static clkiln_status ignore_program(void *user, const clkiln_precompile_desc *program, clkiln_error **error)
{
    return CLKILN_OK;
}

static void use_graph(clkiln_context *context, clkiln_error **e)
{
    clkiln_queue *on = clkiln_context_queue(context);
    clkiln_program_source *source = clkiln_program_source_new("kernel void k(global uchar* m, float2 v) {}", e);
    clkiln_kernel *kernel = clkiln_kernel_new(context, "k", source, NULL, e);
    clkiln_mat *mats[4] = {clkiln_mat_new(context, CLKILN_MAT(.rows = 2, .cols = 2), e),
                           clkiln_mat_new(context, CLKILN_MAT(.rows = 2, .cols = 2, .step = 3), e)};
    clkiln_graph_begin(on, e);
    clkiln_threshold(on, mats[0], 1, 2, CLKILN_GREATER, &mats[3], e);
    clkiln_abs(on, mats[3], &mats[0], e);
    clkiln_graph_unref(
        clkiln_graph_end(on, CLKILN_GRAPH(.prepare = CLKILN_PREPARATION(.precompile = ignore_program)), e));

    clkiln_graph_begin(on, e);
    mats[2] = clkiln_mat_new(context, CLKILN_MAT(.rows = 2, .cols = 2), e);
    clkiln_mat_copy(on, mats[0], mats[2], e);
    clkiln_launch(
        on, kernel,
        CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(clkiln_arg_mat(mats[2], CLKILN_PTR_ONLY), CLKILN_VECTOR(1, 2))), e);
    clkiln_mat_copy(on, mats[2], mats[2], e);
    clkiln_mat_fill(on, mats[2], &(double){1}, 1, e);
    clkiln_graph *graph = clkiln_graph_end(on, CLKILN_GRAPH(CLKILN_KEEP(mats[2])), e);
    clkiln_graph_run(on, graph, CLKILN_RUN(CLKILN_SWAPS(CLKILN_SWAP(mats[0], mats[1]))), e);
    clkiln_graph_run(on, graph, CLKILN_RUN(CLKILN_SWAPS(CLKILN_SET(0, "v", 5, 6))), e);
    clkiln_free(clkiln_graph_explain(graph, CLKILN_GRAPH_TEXT, e));
    clkiln_free(clkiln_graph_explain(graph, CLKILN_GRAPH_DOT, e));
    clkiln_graph_unref(graph);
    for (size_t i = 0; i < COUNT(mats); i++)
        clkiln_mat_unref(mats[i]);
    clkiln_kernel_unref(kernel);
    clkiln_program_source_unref(source);
}

static void use_a_graph_alone(clkiln_error **e)
{
    clkiln_context *context = clkiln_context_new(CLKILN_CONTEXT(.log = ignore_line, .cache_mode = CLKILN_CACHE_OFF), e);
    use_graph(context, e);
    clkiln_context_unref(context);
}

static void use_everything(clkiln_error **e)
{
    clkiln_context *context =
        clkiln_context_new(CLKILN_CONTEXT(.log = ignore_line, .record_path = "record", .trace_path = "trace"), e);
    use_programs(context, e);
    use_memory(context, e);
    use_tuning(context, e);
    clkiln_context_unref(context);
    clkiln_current_context(e);
    clkiln_current_reset();
}

/* Even cases fail allocations, and odd ones driver calls. */
TEST_CASES(each_failure_gives_an_error_or_is_absorbed_and_leaks_nothing, "", 4)
{
    void (*use)(clkiln_error **e) = _i < 2 ? use_everything : use_a_graph_alone;
    bool fails_driver = _i % 2;
    fake_state *fake;
    fake_cuda_state *cuda = use_fake_nvidia(&fake);
    write_file("main.cl",
               "#include <clkiln/mat.clh>\n#include \"inc/a.h\"\n#ifdef NAME\n" RESULT_KERNEL " {}\n#endif\n");
    write_file("inc/a.h", "#pragma once\n#include <b.h>\n");
    write_file("inc/b.h", "#ifndef B\n#define B\n#include \"a.h\"\n#endif\n");
    write_file("staged.cl", "#ifndef PASS\n#define PASS 2\n#include \"staged.cl\"\n#include NAME\n#endif\n");
    write_file("open.cl", "constant char built[] = __DATE__;\n");
    fake->passes_over_error = true;
    use(&err);
    assert_ok();

    atomic_long *counter = fails_driver ? &fake->calls : &allocations,
                *fail_at = fails_driver ? &fake->fail_call : &fail_allocation;
    long errors = 0, turn = 0;
    for (bool reached = true; reached; turn++) {
        clkiln_cache_prune(NULL, CLKILN_CACHE_PRUNE(.all = true), NULL, &err);
        unlink("record/manifest.json");
        long live_before = live;
        clkiln_error *error = NULL;
        *counter = 0;
        *fail_at = turn + 1;
        use(&error);
        reached = *counter > turn;
        *fail_at = 0;

        /* A driver that cannot list its devices has none, and an entry that does not fit in memory is a miss. */
        clkiln_status status = clkiln_error_status(error);
        bool fitting = !error || (reached && (status == CLKILN_ERROR_MEMORY ||
                                              (fails_driver && status == CLKILN_ERROR_NO_DEVICE) ||
                                              strstr(clkiln_error_message(error), "cannot be read back")));
        ck_assert_msg(fitting, "turn %ld: %s", turn, clkiln_error_message(error));
        errors += error != NULL;
        clkiln_error_free(error);
        ck_assert_msg(live == live_before && fake->live_objects == 0 && cuda->retained == 0 && cuda->pushed == 0,
                      "turn %ld leaks %ld blocks and %ld driver objects", turn, live - live_before,
                      (long)fake->live_objects);
        clkiln_cache_totals totals;
        clkiln_cache_verify(NULL, NULL, NULL, &totals, &err);
        ck_assert(totals.damaged == 0 && fake->damaged_binaries == 0);
    }
    ck_assert_msg(turn > (_i < 2 ? 300 : 100) && errors > turn / 3, "%ld errors in %ld turns", errors, turn);
}

TEST(a_launch_allocates_nothing, "")
{
    clkiln_kernel *kernel = kernel_of("typedef struct { int a[5]; } s;\nkernel void k(global uchar *m, int step, int "
                                      "offset, int rows, int cols, float a, s b) {}",
                                      NULL);
    clkiln_mat *mats[] = {matrix(3, 3, CLKILN_U8C1, NULL), matrix(40, 300, CLKILN_U8C1, NULL)};
    long before = allocations;
    for (int i = 0; i < 3000; i++)
        clkiln_launch(
            queue, kernel,
            CLKILN_LAUNCH(.over = mats[i % 2], CLKILN_ARGS(mats[i % 2], i, clkiln_arg_bytes((int[5]){i}, 20))), &err);
    ck_assert_int_eq(allocations, before);
    ck_assert_int_gt(before, 0);
}

TEST(a_run_of_a_graph_allocates_nothing, "")
{
    clkiln_mat *frames[] = {matrix(40, 300, CLKILN_U8C1, NULL), matrix(40, 300, CLKILN_U8C1, NULL)};
    clkiln_mat *colour = matrix(3, 3, CLKILN_U8C3, NULL), *made[4] = {NULL};
    clkiln_graph_begin(queue, &err);
    clkiln_gaussian_blur(queue, frames[0], 5, 5, 0, CLKILN_BORDER_DEFAULT, &made[0], &err);
    clkiln_mat_copy(queue, KEEP(made[0]), made[1] = matrix(40, 300, CLKILN_U8C1, NULL), &err);
    clkiln_threshold(queue, made[1], 1, 255, CLKILN_GREATER, &made[2], &err);
    clkiln_sum(queue, KEEP(made[2]), NULL, &made[3], &err);
    clkiln_mat_fill(queue, colour, (double[]){1, 2, 3}, 3, &err);
    clkiln_mat_copy(queue, colour, colour, &err);
    clkiln_graph *graph = KEEP(clkiln_graph_end(queue, CLKILN_GRAPH(CLKILN_KEEP(KEEP(made[3]))), &err));
    long before = allocations;
    for (int i = 0; i < 200; i++) {
        const clkiln_swap swaps[] = {CLKILN_SWAP(frames[0], frames[i % 2]), CLKILN_SET(3, "level", i),
                                     CLKILN_SET(5, "value", i, 0, 0)};
        clkiln_graph_run(queue, graph, CLKILN_RUN(.swaps = swaps, .swap_count = i % 4), &err);
    }
    ck_assert_int_eq(allocations, before);
}
