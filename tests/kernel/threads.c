#include "support/support.h"

#include <pthread.h>

enum {
    THREADS = 8,
    ROUNDS = 200,
    COLS = 61
};

static const char adder[] = "kernel void k(global int* m, int step, int offset, int rows, int cols, int amount) {\n"
                            "    int c = get_global_id(0);\n"
                            "    if (c < cols && get_global_id(1) < rows) m[c] += amount;\n"
                            "}";

typedef struct worker {
    pthread_t thread;
    clkiln_program_source *source;
    int amount, sums[COLS];
    clkiln_error *error;
} worker;

static pthread_barrier_t together;

/* Half the threads have queues of their own. Matrices come and go, so the pool passes buffers between them. */
static void *add_many_times(void *argument)
{
    worker *w = argument;
    pthread_barrier_wait(&together);
    clkiln_kernel *kernel = clkiln_kernel_new(ctx, "k", w->source, NULL, &w->error);
    clkiln_queue *own = w->amount % 2 ? clkiln_queue_new(ctx, NULL, &w->error) : clkiln_queue_ref(queue);
    const clkiln_mat_desc *shape = CLKILN_MAT(.rows = 1, .cols = COLS, .type = CLKILN_S32C1);
    clkiln_mat *sum = clkiln_mat_new(ctx, shape, &w->error);
    clkiln_mat_fill(own, sum, &(double){0}, 1, &w->error);
    for (int round = 0; round < ROUNDS; round++) {
        clkiln_mat *next = clkiln_mat_new(ctx, shape, &w->error);
        clkiln_mat_copy(own, sum, next, &w->error);
        clkiln_launch(own, kernel, CLKILN_LAUNCH(.over = next, CLKILN_ARGS(next, w->amount)), &w->error);
        clkiln_mat_unref(sum);
        sum = next;
        if (round % 64 == 0)
            clkiln_context_flush_cache(ctx, &w->error);
    }
    clkiln_mat_read(own, sum, w->sums, 0, &w->error);
    clkiln_mat_unref(sum);
    clkiln_queue_unref(own);
    clkiln_kernel_unref(kernel);
    return NULL;
}

TEST(eight_threads_share_a_kernel_and_one_compile, "threads")
{
    open_context(NULL);
    worker workers[THREADS] = {0};
    clkiln_program_source *shared = KEEP(clkiln_program_source_new(adder, &err));
    pthread_barrier_init(&together, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i].source = i < 6 ? shared : KEEP(clkiln_program_source_new(adder, &err));
        workers[i].amount = i + 1;
        pthread_create(&workers[i].thread, NULL, add_many_times, &workers[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        ck_assert_msg(!workers[i].error, "%s", clkiln_error_message(workers[i].error));
        for (int c = 0; c < COLS; c++)
            ck_assert_int_eq(workers[i].sums[c], (long)ROUNDS * (i + 1));
    }
    ck_assert_uint_eq(COUNTED(COMPILES), 1);
    ck_assert_uint_gt(COUNTED(POOL_HITS), ROUNDS);
}

static void *build_variants(void *argument)
{
    worker *w = argument;
    pthread_barrier_wait(&together);
    for (int round = 0; round < ROUNDS; round++) {
        char options[64];
        bool bad = round % 10 == 0;
        snprintf(options, sizeof options, "-I . -D N=%d -D FAKE_REJECT=%d", round * w->amount % 30, bad);
        clkiln_kernel *kernel = clkiln_kernel_new(ctx, "k", w->source, options, bad ? NULL : &w->error);
        w->sums[0] += (kernel == NULL) == bad;
        clkiln_kernel_unref(kernel);
    }
    return NULL;
}

TEST(threads_build_fail_and_evict_at_once, "threads")
{
    fake_state *fake = use_fake_driver();
    write_file("h.h", "#include <clkiln/mat.clh>\n");
    open_context(CLKILN_CONTEXT(.idle_program_limit = 4, .trace_path = "trace.json", .record_path = "record"));
    worker workers[THREADS] = {0};
    clkiln_program_source *source = KEEP(clkiln_program_source_new(text_of("#include <h.h>\n%s", adder), &err));
    pthread_barrier_init(&together, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.source = source, .amount = i + 1};
        pthread_create(&workers[i].thread, NULL, build_variants, &workers[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        ck_assert_msg(workers[i].sums[0] == ROUNDS, "%s", clkiln_error_message(workers[i].error));
    }
    ck_assert_uint_eq(count_of(read_file("record/manifest.json", NULL), "\"source\""), count_files("cache/*.entry"));
    release_all();
    ck_assert_int_eq(fake->live_objects, 0);
}
