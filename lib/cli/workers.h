/* Worker processes. Builds hardly overlap inside one process, and a driver that crashes or hangs takes only its worker.
 * Workers are forked, so the process that owns them must never use OpenCL itself. */
#ifndef CLI_WORKERS_H
#define CLI_WORKERS_H

#include "cli/cli.h"
#include "cli/interruption.h"

typedef struct cli_workers cli_workers;

/* Runs in a worker, with that worker's copy of user. */
typedef json_t *(*cli_serve_fn)(void *user, const json_t *request);

/* What came of a request. With no reply, the worker crashed or was ended for taking too long. */
typedef struct cli_outcome {
    json_t *request, *reply;
    bool timed_out;
    char *last_words; /* how the worker ended, and what it had printed */
} cli_outcome;

/* Workers start as they are needed. From here on, SIGINT and SIGTERM only end the waiting. */
cli_workers *cli_workers_new(size_t limit, cli_serve_fn serve_request, void *user);
/* Ends the workers at once. Later requests get new ones. */
void cli_workers_stop(cli_workers *pool);
void cli_workers_free(cli_workers *pool);

bool cli_workers_have_room(const cli_workers *pool);

/* Takes over the request. It may wait for a worker, and its time limit counts from when one gets it; 0 is none. */
void cli_workers_send(cli_workers *pool, json_t *request, double seconds);
/* The next outcome. False if none is due, or on an interruption. */
bool cli_workers_wait(cli_workers *pool, cli_outcome *outcome);
void cli_outcome_free(cli_outcome *outcome);

/* The signal that interrupted the program, or 0. */
int cli_interruption(void);

/* For a worker: says that its device is open, so that the next may start. */
void cli_worker_is_up(void);
/* For a worker: a log hook that sends each warning along with the next reply. The owner prints them. */
void cli_forward_warning(void *unused, clkiln_log_level level, const char *message);

/* For a worker: an error as a reply. Takes over the error. */
json_t *cli_error_reply(clkiln_error *error);
/* Raises the error that an outcome holds, if it is a crash or such a reply, and returns whether it is sound. */
bool cli_outcome_check(const cli_outcome *outcome, clkiln_error **error);

#endif
