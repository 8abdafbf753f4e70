/* Timing a launch by the device's clock, and the rate at which the device copies. */
#ifndef CLI_TIMING_H
#define CLI_TIMING_H

#include "cli/snapshot.h"

typedef struct cli_timing {
    double median_us;
    double spread_us; /* the distance between the quartiles, as in a sweep */
    size_t runs;
} cli_timing;

/* Repeats a launch for about that many seconds, each time from the snapshot. The queue must have .timing. */
cli_timing cli_time_launch(clkiln_queue *queue, clkiln_kernel *kernel, clkiln_launch_desc launch,
                           const cli_snapshot *snapshot, double seconds, clkiln_error **error);

/* The bytes that a launch moves if it reads each input once and writes each output once. */
size_t cli_launch_bytes(const clkiln_launch_desc *launch);
/* The bytes a second, read and written together, of a kernel that only copies and moves about that many bytes. */
double cli_copy_rate(clkiln_queue *queue, size_t bytes, clkiln_error **error);

#endif
