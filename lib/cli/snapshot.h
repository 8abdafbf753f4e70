/* Copies of the matrices and images that a launch may write, so that it can be repeated from the same data. */
#ifndef CLI_SNAPSHOT_H
#define CLI_SNAPSHOT_H

#include "cli/cli.h"

typedef struct cli_snapshot {
    const clkiln_arg *args;
    clkiln_mat **copies; /* for each argument, a copy or NULL */
    size_t count;
} cli_snapshot;

/* Borrows the launch's arguments. Free the snapshot either way. */
cli_snapshot cli_snapshot_take(clkiln_queue *queue, const clkiln_launch_desc *launch, clkiln_error **error);
/* Queues the copies back. Both of these take a zeroed snapshot. */
void cli_snapshot_restore(const cli_snapshot *snapshot, clkiln_queue *queue, clkiln_error **error);
void cli_snapshot_free(cli_snapshot *snapshot);

/* The size of the pixels of a matrix or an image, and 0 for any other argument. */
size_t cli_arg_bytes(const clkiln_arg *arg);

#endif
