#include "cli/runner.h"

#include <math.h>

#define TIME_SECONDS 0.25
#define WATCH_SECONDS 0.01 /* a save should not have to wait for the timing of the one before */
#define MIN_CHANGE 0.02

static void set_up(cli_runner *runner, clkiln_error **error)
{
    if (runner->queue)
        return;
    clkiln_queue_finish(clkiln_context_queue(runner->context), error);
    runner->queue = clkiln_queue_new(runner->context, CLKILN_QUEUE(.timing = true), error);
    if (runner->times || runner->watches)
        runner->snapshot = cli_snapshot_take(runner->queue, &runner->launch, error);
}

void cli_runner_prepare(cli_runner *runner, clkiln_error **error)
{
    set_up(runner, error);
    cli_snapshot_restore(&runner->snapshot, runner->queue, error);
    clkiln_queue_finish(runner->queue, error);
}

void cli_runner_launch(cli_runner *runner, clkiln_program_source *source, clkiln_error **error)
{
    set_up(runner, error);
    clkiln_kernel_unref(runner->kernel);
    runner->kernel = clkiln_kernel_new(runner->context, runner->kernel_name, source, runner->options, error);
    if (runner->kernel)
        fputs(clkiln_program_log(clkiln_kernel_program(runner->kernel)), stderr);

    clkiln_event *event = NULL;
    uint64_t start = 0, end = 0;
    clkiln_launch_desc launch = runner->launch;
    launch.event = &event;
    cli_snapshot_restore(&runner->snapshot, runner->queue, error);
    clkiln_launch(runner->queue, runner->kernel, &launch, error);
    clkiln_event_times(event, &start, &end, error);
    clkiln_event_unref(event);
    runner->launch_ms = (double)(end - start) / 1e6;
}

void cli_runner_report(const cli_runner *runner, clkiln_error **error)
{
    if (*error)
        return;
    bool is_compiled = clkiln_program_origin(clkiln_kernel_program(runner->kernel)) == CLKILN_ORIGIN_COMPILER;
    printf("%s: %s, ran on %s in %.3f ms\n", runner->kernel_name, is_compiled ? "compiled" : "from the cache",
           clkiln_device_name(clkiln_context_device(runner->context)), runner->launch_ms);
    fflush(stdout);
}

static void print_change(const cli_timing *before, const cli_timing *now)
{
    double noise_us = fmax(MIN_CHANGE * before->median_us, (before->spread_us + now->spread_us) / 2);
    if (fabs(now->median_us - before->median_us) <= noise_us)
        printf("; about the same as before (%.2f us)", before->median_us);
    else if (now->median_us < before->median_us)
        printf("; %.2fx faster than before (%.2f us)", before->median_us / now->median_us, before->median_us);
    else
        printf("; %.2fx slower than before (%.2f us)", now->median_us / before->median_us, before->median_us);
}

/* The kernel's own rate is still worth printing where the copy cannot be built, as with CLKILN_CACHE=fail-on-miss. */
static void print_rate(cli_runner *runner)
{
    size_t bytes = cli_launch_bytes(&runner->launch);
    if (!bytes || runner->timing.median_us <= 0)
        return;
    clkiln_error *trouble = NULL;
    if (runner->copy_rate <= 0)
        runner->copy_rate = cli_copy_rate(runner->queue, bytes, &trouble);
    double rate = 1e6 * (double)bytes / runner->timing.median_us;
    printf("  rate: %.2f GB/s for %s of arguments", rate / 1e9, cli_size(bytes).text);
    if (runner->copy_rate > 0)
        printf(", which is %.1f%% of this device's copy rate, %.2f GB/s", 100 * rate / runner->copy_rate,
               runner->copy_rate / 1e9);
    putchar('\n');
    if (trouble)
        fprintf(stderr, "clkiln: warning: the copy rate cannot be measured: %s\n", clkiln_error_message(trouble));
    clkiln_error_free(trouble);
}

void cli_runner_time(cli_runner *runner, clkiln_error **error)
{
    if (*error || (!runner->times && !runner->watches))
        return;
    cli_timing timing = cli_time_launch(runner->queue, runner->kernel, runner->launch, &runner->snapshot,
                                        runner->times ? TIME_SECONDS : WATCH_SECONDS, error);
    if (*error)
        return;
    printf("  time: median %.2f us, spread %.2f us, %zu runs", timing.median_us, timing.spread_us, timing.runs);
    if (runner->timing.median_us > 0 && timing.median_us > 0)
        print_change(&runner->timing, &timing);
    putchar('\n');
    runner->timing = timing;
    if (runner->times)
        print_rate(runner);
    fflush(stdout);
}

void cli_runner_free(cli_runner *runner)
{
    cli_snapshot_free(&runner->snapshot);
    clkiln_kernel_unref(runner->kernel);
    clkiln_queue_unref(runner->queue);
}
