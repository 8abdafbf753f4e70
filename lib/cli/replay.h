/* What --replay does for clkiln run and clkiln sweep. */
#ifndef CLI_REPLAY_H
#define CLI_REPLAY_H

#include "cli/invocation.h"

/* Opens the invocation's capture, and takes the kernel's name from it. Returns the source to build with these further
 * options, which is that of --source if one was given. */
clkiln_program_source *cli_replay_open(cli_invocation *call, const char *options, clkiln_error **error);

/* clkiln run --replay. Those sizes of `sizes` that are not zero replace the captured ones. output may be NULL. */
void cli_replay_run(cli_invocation *call, const clkiln_launch_desc *sizes, bool times, const char *output,
                    clkiln_error **error);

/* Gives the invocation the captured options and sizes that a sweep starts from, where the flags leave them open. */
void cli_replay_prepare_sweep(cli_invocation *call, bool varies_local);

/* A capture's arguments on a device. Free it even after an error. */
typedef struct cli_replay {
    clkiln_replay *replay;
    clkiln_arg *args;
    clkiln_launch_desc launch;
} cli_replay;

cli_replay cli_replay_send(clkiln_capture *capture, clkiln_context *context, clkiln_error **error);
void cli_replay_free(cli_replay *replay);

/* Runs the captured variant on this device, and gives each argument that it may write the pixels that it leaves. The
 * caller frees them. */
void cli_replay_reference(clkiln_capture *capture, clkiln_context *context, void **pixels, clkiln_error **error);

#endif
