#ifndef KILN_CONTEXT_QUEUE_H
#define KILN_CONTEXT_QUEUE_H

#include "context/context.h"
#include "context/recorder.h"

#include <clkiln/queue.h>

#define KILN_ALL_QUEUES (~(kiln_queue_set)0)

struct clkiln_queue {
    kiln_refs refs; /* each holds the context; the context's own queues live on with none */
    clkiln_context *context;
    cl_command_queue id;
    bool is_timed, belongs_to_context;
    bool is_observed; /* its launches are checked or captured */
    kiln_queue_set bit;
    kiln_queue_slot *slot;
    _Atomic(cl_event) fences[2]; /* see kiln_work_end */
    kiln_recorder_slot recording;
    clkiln_queue *prev, *next;
};

/* A queue that belongs to the context. given is the caller's, to be retained, or NULL. */
clkiln_status kiln_queue_make(clkiln_context *context, bool timed, cl_command_queue given, clkiln_queue **made,
                              clkiln_error **error);
void kiln_queue_destroy(clkiln_queue *queue);

/* Notes that all work up to a count, which was read from the slot before waiting, is done. */
void kiln_queue_reached(clkiln_queue *queue, uint64_t submitted);

/* clkiln_queue_finish, even if the queue is recording. */
clkiln_status kiln_queue_finish(clkiln_queue *queue, clkiln_error **error);
clkiln_status kiln_queues_finish(clkiln_context *context, kiln_queue_set queues, clkiln_error **error);
/* The same for all that have work, but false if that is not done by this time of kiln_now_ns. */
bool kiln_queues_finish_by(clkiln_context *context, uint64_t deadline_ns);
/* Those of a set that may still have work. */
kiln_queue_set kiln_queues_busy(const clkiln_context *context, kiln_queue_set queues);
/* Holds a queue's later work until all that some others have been given is done. */
clkiln_status kiln_queue_follow(clkiln_queue *queue, kiln_queue_set others, clkiln_error **error);

/* Whether any thread is recording a graph on it. Takes NULL. */
static inline bool kiln_is_recording(const clkiln_queue *queue)
{
    return queue && atomic_load_explicit(&queue->recording.thread, memory_order_relaxed);
}

/* Hands a public call on a queue that is recording to the recorder's function of this name. */
#define KILN_RECORD_CALL(queue, name, function, error, ...)                                                  \
    (kiln_stuck(error)                        ? kiln_stuck(error)                                            \
     : kiln_own_recorder(&(queue)->recording) ? (queue)->recording.recorder->name(queue, __VA_ARGS__, error) \
                                              : kiln_recorder_refuse(&(queue)->recording, function, error))

/* The serial of this thread's latest recorder in the context, or 0. */
uint64_t kiln_own_recording(clkiln_context *context);

/* KILN_ENTER_CL for a call on a queue that cannot be recorded. `given` is about its other arguments. */
static inline clkiln_status kiln_enter_queue(clkiln_error **error, const clkiln_queue *queue, bool given,
                                             const char *function, const char *needs)
{
    clkiln_status status = kiln_enter_cl(error, queue && given, function, needs);
    return status == CLKILN_OK && kiln_is_recording(queue) ? kiln_recorder_refuse(&queue->recording, function, error)
                                                           : status;
}
#define KILN_ENTER_QUEUE(error, queue, given, needs) kiln_enter_queue(error, queue, given, __func__, needs)

#endif
