/* The steps of clkiln run, wherever its launch comes from. Call launch, take the outputs from the arguments, and then
 * call report and time. With .watches, the steps may be repeated with another source. */
#ifndef CLI_RUNNER_H
#define CLI_RUNNER_H

#include "cli/timing.h"

typedef struct cli_runner {
    /* The caller sets these and keeps what they point to alive. The other fields start as zeros. */
    clkiln_context *context;
    const char *kernel_name, *options;
    clkiln_launch_desc launch;
    bool times, watches; /* --time and --watch */

    clkiln_queue *queue; /* which the launch ran on */
    clkiln_kernel *kernel;
    cli_snapshot snapshot;
    double launch_ms, copy_rate;
    cli_timing timing;
} cli_runner;

/* Does what comes before a build, so that a fault of the device or a lack of memory is not taken for the kernel's. */
void cli_runner_prepare(cli_runner *runner, clkiln_error **error);
/* Builds the kernel, prints its warnings, launches it on the arguments as they were at first, and waits. */
void cli_runner_launch(cli_runner *runner, clkiln_program_source *source, clkiln_error **error);
/* Prints the line that says where the kernel ran. */
void cli_runner_report(const cli_runner *runner, clkiln_error **error);
/* With .times or .watches, repeats the launch and prints its time. */
void cli_runner_time(cli_runner *runner, clkiln_error **error);
void cli_runner_free(cli_runner *runner);

#endif
