#ifndef KILN_CONTEXT_QUEUE_H
#define KILN_CONTEXT_QUEUE_H

#include "context/context.h"

#include <clkiln/queue.h>

#define KILN_ALL_QUEUES (~(kiln_queue_set)0)

struct clkiln_queue {
    kiln_refs refs; /* each holds the context; the context's own queues live on with none */
    clkiln_context *context;
    cl_command_queue id;
    bool is_timed, belongs_to_context;
    kiln_queue_set bit;
    kiln_queue_slot *slot;
    _Atomic(cl_event) fences[2]; /* see kiln_work_end */
    clkiln_queue *prev, *next;
};

/* A queue that belongs to the context. given is the caller's, to be retained, or NULL. */
clkiln_status kiln_queue_make(clkiln_context *context, bool timed, cl_command_queue given, clkiln_queue **made,
                              clkiln_error **error);
void kiln_queue_destroy(clkiln_queue *queue);

/* Notes that all work up to a count, which was read from the slot before waiting, is done. */
void kiln_queue_reached(clkiln_queue *queue, uint64_t submitted);

clkiln_status kiln_queues_finish(clkiln_context *context, kiln_queue_set queues, clkiln_error **error);
/* The same for all that have work, but false if that is not done by this time of kiln_now_ns. */
bool kiln_queues_finish_by(clkiln_context *context, uint64_t deadline_ns);
/* Those of a set that may still have work. */
kiln_queue_set kiln_queues_busy(const clkiln_context *context, kiln_queue_set queues);
/* Holds a queue's later work until all that some others have been given is done. */
clkiln_status kiln_queue_follow(clkiln_queue *queue, kiln_queue_set others, clkiln_error **error);

#endif
