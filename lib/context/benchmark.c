#include "context/queue.h"

#include <stdlib.h>

enum {
    DEFAULT_SAMPLES = 11,
    DEFAULT_SAMPLE_MS = 5,
    MAX_RUNS = 1 << 20
};

static clkiln_status sample(clkiln_queue *queue, const clkiln_benchmark_desc *desc, size_t runs, double *total_us,
                            clkiln_error **error)
{
    clkiln_status status = clkiln_queue_finish(queue, error);
    uint64_t start = kiln_now_ns();
    for (size_t i = 0; status == CLKILN_OK && i < runs; i++)
        status = desc->run(desc->user, queue, error);
    if (status == CLKILN_OK)
        status = clkiln_queue_finish(queue, error);
    *total_us = (double)(kiln_now_ns() - start) / 1e3;
    return clkiln_error_set(status, "the benchmark's work failed", error);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

clkiln_status clkiln_queue_benchmark_sized(clkiln_queue *queue, const clkiln_benchmark_desc *desc,
                                           clkiln_timing *timing, size_t timing_size, clkiln_error **error)
{
    clkiln_benchmark_desc ours;
    clkiln_status status = kiln_stuck(error) ? kiln_stuck(error) : KILN_DESC_READ(&ours, desc, error);
    if (status == CLKILN_OK)
        status = KILN_ENTER_QUEUE(error, queue, ours.run && timing, "a queue, a .run and a pointer to the timing");
    if (status != CLKILN_OK)
        return status;
    size_t count = ours.samples ? ours.samples : DEFAULT_SAMPLES, runs = 1;
    double min_us = 1e3 * (ours.sample_ms > 0 ? ours.sample_ms : DEFAULT_SAMPLE_MS), elapsed_us = 0;
    double *samples = calloc(count, sizeof *samples);
    status = samples ? sample(queue, &ours, 1, &elapsed_us, error) : KILN_FAIL_MEMORY(error);
    /* Finding how many runs fill a sample is the rest of the warm-up. */
    for (; status == CLKILN_OK; runs *= 2) {
        status = sample(queue, &ours, runs, &elapsed_us, error);
        if (elapsed_us >= min_us || runs == MAX_RUNS)
            break;
    }
    for (size_t i = 0; status == CLKILN_OK && i < count; i++) {
        status = sample(queue, &ours, runs, &elapsed_us, error);
        samples[i] = elapsed_us / (double)runs;
    }
    if (status == CLKILN_OK) {
        qsort(samples, count, sizeof *samples, ascending);
        double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
        const clkiln_timing result = {median, samples[0], samples[count - 1], runs};
        KILN_STRUCT_WRITE(timing, timing_size, &result);
    }
    free(samples);
    return status;
}
