/* Checked mode: what a right program must keep, and how findings reach the caller. faults.c has the findings. */
#include "support/support.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
    N = 64,
    GRID = 2 * N
};

/* One kernel serves most of these tests, since each compile costs more than the test. */
static const char text[] = "kernel void k(global const int *x, global int *y, global int *z, int first, int end) {\n"
                           "    int i = get_global_id(0);\n"
                           "    if (i < first || i >= end) return;\n"
                           "    y[i] = x[i] + 1;\n"
                           "    if (z) { mem_fence(CLK_GLOBAL_MEM_FENCE); z[i] += 10 * x[i]; }\n"
                           "}";
static clkiln_kernel *kernel;
static int counting[GRID];

static void open_checked(void)
{
    setenv("CLKILN_CHECK", "1", 1);
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_OFF));
    kernel = kernel_of(text, NULL);
    for (int i = 0; i < GRID; i++)
        counting[i] = i;
    assert_ok();
}

static clkiln_mat *ints(const int *data)
{
    return matrix(1, N, CLKILN_S32C1, data);
}

static clkiln_arg pointer(clkiln_mat *mat)
{
    return mat ? clkiln_arg_mat(mat, CLKILN_PTR_ONLY) : clkiln_arg_null();
}

#define LAUNCH(x, y, z, first, end, ...)                                                                       \
    CLKILN_LAUNCH(.global = {GRID}, .local = {N}, CLKILN_ARGS(pointer(x), pointer(y), pointer(z), first, end), \
                  __VA_ARGS__)

static void add_one(clkiln_mat *x, clkiln_mat *y, int end)
{
    clkiln_launch(queue, kernel, LAUNCH(x, y, NULL, 0, end, .event = NULL), &err);
}

TEST(the_setting_is_one_or_zero, "")
{
    use_fake_driver();
    setenv("CLKILN_CHECK", "yes", 1);
    ck_assert(!clkiln_context_new(NULL, &err));
    assert_error(CLKILN_ERROR_INVALID, "CLKILN_CHECK is 'yes', and must be 1 or 0");
    setenv("CLKILN_CHECK", "0", 1);
    open_context(NULL);
    clkiln_launch(queue, kernel_of(RESULT_KERNEL " {}", NULL),
                  CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(pointer(ints(NULL)))), &err);
    ck_assert_str_eq(warnings, "");
}

/* z[i] sees the new x[i] only if the three arguments are the same bytes. */
static void assert_aliased(clkiln_mat *x, clkiln_mat *y, clkiln_mat *z)
{
    clkiln_launch(queue, kernel, LAUNCH(x, y, z, 0, N, .event = NULL), &err);
    const int *got = pixels_of(z);
    for (int i = 0; i < N; i++)
        ck_assert_int_eq(got[i], 11L * (i + 1));
}

TEST(arguments_that_share_bytes_still_do, "oclgrind")
{
    open_checked();
    clkiln_mat *same = ints(counting), *parent = matrix(1, GRID, CLKILN_S32C1, counting), *owner = ints(counting);
    assert_aliased(same, same, same);
    assert_aliased(KEEP(clkiln_mat_view(parent, 0, 0, N, 1, &err)), parent,
                   KEEP(clkiln_mat_view(parent, 0, 0, N, 1, &err)));

    const clkiln_mat_desc *row = CLKILN_MAT(.rows = 1, .cols = N, .type = CLKILN_S32C1);
    cl_mem part = clCreateSubBuffer(clkiln_mat_cl(owner, &err), 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, N * sizeof(int)}, NULL);
    assert_aliased(KEEP(clkiln_mat_adopt(ctx, part, row, &err)), owner, owner);
    clReleaseMemObject(part);
    ck_assert_str_eq(warnings, "");
}

TEST(wrapped_memory_is_checked_and_is_written_only_where_the_kernel_may, "")
{
    open_checked();
    const clkiln_mat_desc *row = CLKILN_MAT(.rows = 1, .cols = N, .type = CLKILN_S32C1);
    int *host = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *constant = host + 1024;
    memcpy(constant, counting, sizeof counting);
    clkiln_mat *x = KEEP(clkiln_mat_wrap(ctx, constant, row, &err)),
               *y = KEEP(clkiln_mat_wrap(ctx, host + 1, row, &err));
    add_one(x, y, N + 1);
    assert_error(CLKILN_ERROR_STRAY_WRITE, "parameter 1 (y), first at index 64");
    clkiln_mat_sync_host(queue, y, &err);
    ck_assert(host[0] == 0 && host[1] == 1 && host[N] == N && host[N + 1] == 0);
    if (!driver_is(POCL))
        return;

    /* It may be written, but is not. */
    ck_assert_int_eq(mprotect(constant, 4096, PROT_READ), 0);
    add_one(y, x, 0);
    memcpy(host + 1, counting, sizeof counting);
    assert_aliased(y, KEEP(clkiln_mat_wrap(ctx, host + 1, row, &err)), y);
    ck_assert_str_eq(warnings, "");
    clkiln_launch(queue, kernel, LAUNCH(y, KEEP(clkiln_mat_wrap(ctx, host + 2, row, &err)), NULL, 0, 1, .event = NULL),
                  &err);
    ck_assert_int_eq(((int *)pixels_of(y))[1], 12);
    assert_contains(warnings, "was not checked, because two of its arguments wrap the same host memory");
}

static bool is_reported_unset(clkiln_mat *x, const char *where)
{
    *warnings = '\0';
    add_one(x, ints(NULL), N);
    assert_ok();
    if (*warnings)
        assert_contains(warnings, text_of("The input in parameter 0 (x) has not been set, first at %s", where));
    return *warnings;
}

TEST(every_way_of_setting_memory_counts_and_copies_pass_it_on, "")
{
    open_checked();
    clkiln_mat *filled = ints(NULL), *written = ints(NULL), *mapped = ints(NULL), *lent = ints(NULL),
               *part = ints(NULL), *copy = ints(counting), *launched = ints(NULL);
    clkiln_mat_fill(queue, filled, &(double){7}, 1, &err);
    clkiln_mat_write_async(queue, written, counting, NULL, &err);
    memcpy(clkiln_mat_map(queue, mapped, CLKILN_MAP_WRITE, &err), counting, N * sizeof(int));
    clkiln_mat_unmap(queue, mapped, &err);
    clEnqueueWriteBuffer(clkiln_queue_cl(queue), clkiln_mat_cl(lent, &err), CL_TRUE, 0, N * sizeof(int), counting, 0,
                         NULL, NULL);
    ck_assert(!is_reported_unset(filled, "") && !is_reported_unset(written, "") && !is_reported_unset(mapped, "") &&
              !is_reported_unset(lent, ""));

    clkiln_mat_write(queue, KEEP(clkiln_mat_view(part, 0, 0, 10, 1, &err)), counting, 0, &err);
    clkiln_mat_copy(queue, part, copy, &err);
    ck_assert(is_reported_unset(copy, "index 10"));
    add_one(filled, launched, 20);
    ck_assert(is_reported_unset(launched, "index 20"));

    /* The pool hands out a buffer with its former pixels. */
    clkiln_mat_unref(
        clkiln_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = N, .type = CLKILN_S32C1, .data = counting), &err));
    uint64_t hits = COUNTED(POOL_HITS);
    clkiln_mat *reused = ints(NULL);
    ck_assert(COUNTED(POOL_HITS) == hits + 1 && is_reported_unset(reused, "index 0"));
}

TEST(unwritten_pixels_keep_their_values_and_a_warning_is_given_once, "")
{
    open_checked();
    clkiln_mat *x = ints(counting), *y = ints(counting);
    for (int end = 0; end < 40; end++)
        clkiln_launch(queue, kernel,
                      CLKILN_LAUNCH(.global = {GRID}, .local = {N},
                                    CLKILN_ARGS(pointer(x), clkiln_arg_mat(y, CLKILN_PTR_ONLY | CLKILN_WRITE_ONLY),
                                                clkiln_arg_null(), 0, end / 2)),
                      &err);
    const int *got = pixels_of(y);
    for (int i = 0; i < N; i++)
        ck_assert_int_eq(got[i], i + (i < 19));
    ck_assert(count_of(warnings, "first at index 3\n") == 1 && count_of(warnings, "unwritten") == 10);
}

TEST(a_launch_keeps_its_events_and_one_behind_a_user_event_does_not_wait, "")
{
    open_checked();
    clkiln_mat *x = ints(counting), *y = ints(counting);
    clkiln_event *done = NULL;
    uint64_t start = 0, end = 0;
    clkiln_launch(KEEP(clkiln_queue_new(ctx, CLKILN_QUEUE(.timing = true), &err)), kernel,
                  LAUNCH(x, y, NULL, 0, N, .event = &done), &err);
    clkiln_event_times(KEEP(done), &start, &end, &err);
    ck_assert(end >= start && start > 0);
    clkiln_launch(queue, kernel, LAUNCH(x, y, NULL, 0, N + 1, .event = &done), &err);
    assert_error(CLKILN_ERROR_STRAY_WRITE, "kernel k");
    ck_assert(!done && !*warnings);
    ck_assert_int_eq(clkiln_launch(queue, kernel, LAUNCH(x, y, NULL, 0, N + 1, .event = NULL), NULL),
                     CLKILN_ERROR_STRAY_WRITE);
    assert_contains(warnings, "kernel k wrote outside parameter 1 (y)");

    cl_event user = clCreateUserEvent(clkiln_context_cl(ctx), NULL);
    clkiln_event *gate = KEEP(clkiln_event_adopt(ctx, user, &err));
    clkiln_launch(queue, kernel, LAUNCH(y, y, NULL, 0, N, .wait = &gate, .wait_count = 1), &err);
    assert_contains(warnings, "a user event has not been set yet");
    clSetUserEventStatus(user, CL_COMPLETE);
    clReleaseEvent(user);
    ck_assert_int_eq(((int *)pixels_of(y))[5], 7);
}

typedef struct share {
    pthread_t thread;
    clkiln_queue *queue;
    clkiln_mat *mat;
    int first;
} share;

static void *count_up(void *state)
{
    const share *s = state;
    for (int turn = 0; turn < 20; turn++)
        ck_assert(clkiln_launch(s->queue, kernel,
                                LAUNCH(s->mat, s->mat, NULL, s->first, s->first + N / 4, .event = NULL),
                                NULL) == CLKILN_OK);
    return NULL;
}

TEST(queues_that_write_parts_of_one_matrix_lose_none_of_them, "threads")
{
    open_checked();
    clkiln_mat *mat = ints(counting);
    share shares[4];
    for (int i = 0; i < 4; i++) {
        shares[i] = (share){.queue = KEEP(clkiln_queue_new(ctx, NULL, &err)), .mat = mat, .first = i * N / 4};
        pthread_create(&shares[i].thread, NULL, count_up, &shares[i]);
    }
    for (int i = 0; i < 4; i++)
        pthread_join(shares[i].thread, NULL);
    const int *got = pixels_of(mat);
    for (int i = 0; i < N; i++)
        ck_assert_int_eq(got[i], i + 20);
}

TEST(a_launch_in_a_graph_is_checked_at_each_run, "")
{
    open_checked();
    clkiln_mat *x = ints(counting), *y = ints(NULL);
    for (int fault = 0; fault < 2; fault++) {
        clkiln_graph_begin(queue, &err);
        clkiln_mat *between = ints(NULL);
        add_one(x, between, N + fault);
        add_one(between, y, N);
        clkiln_graph *graph = KEEP(clkiln_graph_end(queue, NULL, &err));
        for (int turn = 0; turn < 2; turn++) {
            clkiln_graph_run(queue, graph, NULL, &err);
            if (fault)
                assert_error(CLKILN_ERROR_STRAY_WRITE, "kernel k wrote outside parameter 1 (y), first at index 64");
        }
        ck_assert(((int *)pixels_of(y))[N - 1] == N + 1 && !*warnings);
    }
}

TEST(a_kernel_that_prints_runs_once, "")
{
    open_checked();
    clkiln_kernel *printing = kernel_of(RESULT_KERNEL " { printf(\"ran %d\\n\", 1); out[64] = 1; }", NULL);
    fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    ck_assert(freopen("printed", "we", stdout));
    clkiln_launch(queue, printing, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(pointer(ints(NULL)))), &err);
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    assert_error(CLKILN_ERROR_STRAY_WRITE, "index 64");
    ck_assert_str_eq(read_file("printed", NULL), "ran 1\n");
}

TEST_CASES(a_kernel_that_updates_a_global_variable_runs_once, "", 2)
{
    open_checked();
    clkiln_program *program =
        program_of("global int count = 10;\n" RESULT_KERNEL " { *out = ++count; }", _i ? "-cl-std=CL2.0" : NULL);
    clkiln_error_free(err);
    err = NULL;
    skip_unless(program, "the device has no global variables with these options");
    ck_assert_int_eq(result_of(program), 11);
    ck_assert_int_eq(result_of(program), 12);
}
