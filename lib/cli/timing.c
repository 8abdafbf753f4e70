#include "cli/timing.h"

#include <math.h>
#include <stdlib.h>

enum {
    MIN_RUNS = 3,
    MAX_RUNS = 1000,
    MAX_BATCH = 25,
    COPY_WORD = 16,
    MAX_COPY_BYTES = 128 << 20 /* every device can allocate this much, and it is more than a cache holds */
};
#define BATCH_US 2000.0
#define WARM_UP_SHARE 0.2 /* of the time, for the device's clock to rise */
#define COPY_SECONDS 0.15

typedef struct repeated_launch {
    clkiln_queue *queue;
    clkiln_kernel *kernel;
    clkiln_launch_desc launch;
    const cli_snapshot *snapshot;
} repeated_launch;

/* Queues them all before it waits, so that the device is not left idle between. */
static void run_batch(const repeated_launch *job, size_t count, double *samples_us, clkiln_error **error)
{
    clkiln_event *events[MAX_BATCH] = {NULL};
    clkiln_launch_desc launch = job->launch;
    for (size_t i = 0; i < count; i++) {
        launch.event = &events[i];
        cli_snapshot_restore(job->snapshot, job->queue, error);
        clkiln_launch(job->queue, job->kernel, &launch, error);
    }
    for (clkiln_event **event = events; event < events + count; event++) {
        uint64_t times[2] = {0};
        clkiln_event_times(*event, &times[0], &times[1], error);
        clkiln_event_unref(*event);
        *samples_us++ = (double)(times[1] - times[0]) / 1e3;
    }
}

static int compare_samples(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return difference < 0 ? -1 : difference > 0;
}

cli_timing cli_time_launch(clkiln_queue *queue, clkiln_kernel *kernel, clkiln_launch_desc launch,
                           const cli_snapshot *snapshot, double seconds, clkiln_error **error)
{
    const repeated_launch job = {queue, kernel, launch, snapshot};
    double samples_us[MAX_RUNS + MAX_BATCH], start = cli_seconds(), now = start;
    size_t runs = 0;
    for (size_t batch = 1; !*error && runs < MAX_RUNS && (runs < MIN_RUNS || now - start < seconds);) {
        double before = now;
        run_batch(&job, batch, samples_us + runs, error);
        now = cli_seconds();
        if (now - start > WARM_UP_SHARE * seconds)
            runs += batch;
        batch = (size_t)fmax(1, fmin(MAX_BATCH, (double)batch * BATCH_US / (1e6 * (now - before))));
    }
    if (*error)
        return (cli_timing){0};
    qsort(samples_us, runs, sizeof *samples_us, compare_samples);
    return (cli_timing){(samples_us[(runs - 1) / 2] + samples_us[runs / 2]) / 2,
                        samples_us[runs - 1 - runs / 4] - samples_us[runs / 4], runs};
}

size_t cli_launch_bytes(const clkiln_launch_desc *launch)
{
    size_t bytes = 0;
    for (const clkiln_arg *arg = launch->args; arg < launch->args + launch->arg_count; arg++)
        bytes += cli_arg_bytes(arg) * (arg->flags & (CLKILN_READ_ONLY | CLKILN_WRITE_ONLY) ? 1 : 2);
    return bytes;
}

/* A kernel copies, and is timed as the user's is. The driver's own copy runs on one core of a CPU. */
double cli_copy_rate(clkiln_queue *queue, size_t bytes, clkiln_error **error)
{
    static const clkiln_text text = {.name = "clkiln-copy-rate.cl",
                                     .text = "kernel void clkiln_copy_rate(global const uint4 *from, global uint4 *to, "
                                             "uint count)\n"
                                             "{\n"
                                             "    if (get_global_id(0) < count)\n"
                                             "        to[get_global_id(0)] = from[get_global_id(0)];\n"
                                             "}\n"};
    clkiln_context *context = clkiln_queue_context(queue);
    size_t words = (bytes / 2 < MAX_COPY_BYTES ? bytes / 2 : MAX_COPY_BYTES) / COPY_WORD;
    words += !words;
    void *zeros = cli_alloc(words, COPY_WORD);
    clkiln_mat *from = clkiln_array_new(context, CLKILN_U32C4, words, zeros, error);
    clkiln_mat *to = clkiln_array_new(context, CLKILN_U32C4, words, zeros, error);
    free(zeros);
    clkiln_program_source *source =
        clkiln_program_source_new_pieces(CLKILN_PROGRAM_SOURCE(.pieces = &text, .piece_count = 1), error);
    clkiln_kernel *kernel = clkiln_kernel_new(context, "clkiln_copy_rate", source, NULL, error);
    const clkiln_launch_desc *launch =
        CLKILN_LAUNCH(.at_least = {words}, CLKILN_ARGS(clkiln_arg_mat(from, CLKILN_READ_ONLY),
                                                       clkiln_arg_mat(to, CLKILN_WRITE_ONLY), words));
    cli_snapshot snapshot = cli_snapshot_take(queue, launch, error);
    /* The first launch may compile. */
    clkiln_launch(queue, kernel, launch, error);
    clkiln_queue_finish(queue, error);
    cli_timing timing = cli_time_launch(queue, kernel, *launch, &snapshot, COPY_SECONDS, error);
    cli_snapshot_free(&snapshot);
    clkiln_kernel_unref(kernel);
    clkiln_program_source_unref(source);
    clkiln_mat_unref(from);
    clkiln_mat_unref(to);
    return timing.median_us > 0 ? 2e6 * COPY_WORD * (double)words / timing.median_us : 0;
}
