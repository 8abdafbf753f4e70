/* SIGINT, SIGTERM and SIGHUP, for the commands that wait for workers and have something to finish first. */
#ifndef CLI_INTERRUPTION_H
#define CLI_INTERRUPTION_H

#include <stdbool.h>

/* From here on, these signals are only noted. */
void cli_catch_interruptions(void);
/* Whether one has come. It serves as the should_stop of a descriptor. */
bool cli_should_stop(void *unused);
/* If one has come, ends the program by that signal, as a shell expects. */
void cli_end_if_interrupted(void);

#endif
