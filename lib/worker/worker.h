/* What a worker does: it answers requests, one at a time, through a service. workers.h is the owner's side.
 *
 * Requests and replies are bytes, written and read with base/wire.h and message.h. To add a service, define a
 * kiln_service in the folder that owns the work, and list it in helper/main.c. */
#ifndef KILN_WORKER_WORKER_H
#define KILN_WORKER_WORKER_H

#include "base/wire.h"

#include <clkiln/context.h>

typedef struct kiln_worker kiln_worker;

typedef struct kiln_service {
    const char *name;
    /* Appends a reply, or raises an error, which reaches the owner whole. error is never NULL. */
    void (*serve)(kiln_worker *worker, kiln_reader *request, kiln_buffer *reply, clkiln_error **error);
    /* Frees the state of a worker that ran in the owner's process. May be NULL. */
    void (*release)(void *state);
} kiln_service;

/* Appends the answer to a question from kiln_worker_ask. */
typedef void (*kiln_answer_fn)(void *user, kiln_reader *question, kiln_buffer *answer);

struct kiln_worker {
    /* For the service. */
    kiln_bytes setup; /* from the owner's descriptor; it lasts as long as the worker */
    void *state;      /* starts NULL, and is kept between requests */
    bool is_process;  /* false if no process could be started, so that the service runs in the owner's */
    bool is_spent;    /* set this to have the worker replaced once it has replied */

    /* For worker.c. */
    int socket;
    kiln_answer_fn answer;
    void *user;
    clkiln_context_desc desc;
    size_t device_index;
    const char *device_identity;
    clkiln_context *context;
};

/* The device that the owner described. */
clkiln_device *kiln_worker_device_new(const kiln_worker *worker, clkiln_error **error);
/* Lends the context that the owner described, and opens it at the first call. */
clkiln_context *kiln_worker_context(kiln_worker *worker, clkiln_error **error);
/* The same, on the device with this index in the list of all. */
clkiln_context *kiln_worker_context_on(kiln_worker *worker, size_t index, clkiln_error **error);

/* Asks the owner in the middle of a request, and appends its answer. That time does not count against the timeout. */
clkiln_status kiln_worker_ask(kiln_worker *worker, const kiln_buffer *question, kiln_buffer *answer,
                              clkiln_error **error);

/* For the pool: the message that each worker gets first, and a worker made from it, which borrows the message. Its
 * .desc keeps the owner's log hook, which a process must replace. */
void kiln_worker_put_setup(kiln_buffer *out, const clkiln_context_desc *desc, kiln_bytes setup);
kiln_worker kiln_worker_from_setup(kiln_bytes message);

/* The helper's main function: argv[1] names one of the services, which end with NULL. */
int kiln_worker_main(int argc, char **argv, const kiln_service *const *services);

#endif
