/* Running another program such that, to whoever started this one, the two are one. */
#ifndef CLI_CHILD_H
#define CLI_CHILD_H

#include <stdbool.h>

/* Runs a program until it ends, and passes on the signals that are sent to this process. *status gets what waitpid
 * gave. False, with errno, if it could not be started. Signals stay blocked until cli_end_like_child. */
bool cli_run_child(char **argv, int *status);

/* Dies of the signal that the child died of, or else returns its exit status. */
int cli_end_like_child(int status);

#endif
