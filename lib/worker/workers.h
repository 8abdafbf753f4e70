/* A pool of worker processes. Builds hardly overlap inside one process, and a driver that crashes or hangs takes only
 * its own worker with it. Where no process can be started, requests are served in this one, during kiln_workers_wait.
 *
 * A pool installs no signal handler, waits only for its own children and leaves the environment alone. It is for one
 * thread at a time. */
#ifndef KILN_WORKER_WORKERS_H
#define KILN_WORKER_WORKERS_H

#include "worker/worker.h"

enum {
    KILN_MAX_WORKERS = 1024
};

typedef struct kiln_workers kiln_workers;

/* All that it points to must outlive the pool. */
typedef struct kiln_workers_desc {
    const kiln_service *service;
    kiln_bytes setup; /* each worker gets a copy */

    /* Each worker opens a context with the device and the settings of one of these two, but records and traces nothing.
     * Its warnings go to that one's log hook. Requests that are served in this process use .context itself. */
    clkiln_context *context;
    const clkiln_context_desc *context_desc; /* as KILN_DESC_READ leaves it */

    size_t limit;                    /* 0: one worker for each processor */
    bool in_process;                 /* start no process */
    bool (*should_stop)(void *user); /* asked about ten times a second; may be NULL */
    kiln_answer_fn answer;           /* may be NULL */
    void *user;
} kiln_workers_desc;

typedef enum kiln_ending {
    KILN_REPLIED,
    KILN_CRASHED,
    KILN_TIMED_OUT,
} kiln_ending;

/* What came of a request. */
typedef struct kiln_outcome {
    size_t tag;
    kiln_ending ending;
    clkiln_error *error; /* the service's; or else how the worker ended, with the last of what it printed */
    kiln_reader reply;   /* if there is no error */
    kiln_buffer storage;
} kiln_outcome;

/* Workers start when they are needed. */
kiln_workers *kiln_workers_new(const kiln_workers_desc *desc, clkiln_error **error);
/* Ends the workers at once and forgets their requests. Later requests get new workers. */
void kiln_workers_restart(kiln_workers *pool);
/* Takes NULL. */
void kiln_workers_free(kiln_workers *pool);

bool kiln_workers_have_room(const kiln_workers *pool);
/* Needs room, and empties the buffer. The first idle worker gets the request, so requests that are sent one at a time
 * all reach the same worker. The timeout counts from then; 0 means none. */
void kiln_workers_send(kiln_workers *pool, size_t tag, kiln_buffer *request, double timeout_seconds);
/* Waits for the next outcome. Returns false, with a zeroed outcome, if no request is open or should_stop has said so.
 */
bool kiln_workers_wait(kiln_workers *pool, kiln_outcome *outcome);
void kiln_outcome_free(kiln_outcome *outcome);

/* Whether should_stop has returned true. */
bool kiln_workers_are_stopped(const kiln_workers *pool);
/* Why requests are being served in this process, or NULL. It has been logged as a warning. */
const char *kiln_workers_in_process_reason(const kiln_workers *pool);

#endif
