/* What every queued command goes through: its wait list, its event, the trace, and the bound on queued work.
 *
 *   kiln_work_begin(...);
 *   do code = clEnqueue...(..., 0, NULL, work.event); while (kiln_work_retry(&work, code));
 *   kiln_work_end(...);   if it was queued
 */
#ifndef KILN_CONTEXT_WORK_H
#define KILN_CONTEXT_WORK_H

#include "context/queue.h"

/* The three fields that descriptors have for ordering. */
typedef struct kiln_order {
    clkiln_event *const *wait;
    size_t wait_count;
    clkiln_event **event;
} kiln_order;

typedef struct kiln_work {
    clkiln_queue *queue;
    clkiln_event **wanted;
    cl_event *event; /* &id, or NULL if nobody needs one */
    cl_event id;
    uint64_t begun_ns; /* if traced */
    bool retried;
} kiln_work;

clkiln_status kiln_work_begin(kiln_work *work, clkiln_queue *queue, kiln_order order, clkiln_error **error);

/* After the first out-of-memory failure, frees what it can and returns true, so that the caller tries again. Commands
 * need this because drivers allocate a buffer at its first use. */
bool kiln_reclaim_memory(clkiln_context *context, cl_int code, bool *retried);

static inline bool kiln_work_retry(kiln_work *work, cl_int code)
{
    return code != CL_SUCCESS && kiln_reclaim_memory(work->queue->context, code, &work->retried);
}

/* It may wait, so no lock may be held. Work that queued nothing ends this way too. */
clkiln_status kiln_work_end(kiln_work *work, const char *category, const char *name, clkiln_error **error);

#endif
