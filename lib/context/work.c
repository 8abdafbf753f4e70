#include "context/work.h"

#include "context/event.h"
#include "context/trace.h"

enum {
    FENCE_INTERVAL = 4096
};

clkiln_status kiln_work_begin(kiln_work *work, clkiln_queue *queue, kiln_order order, clkiln_error **error)
{
    const kiln_trace *trace = queue->context->trace;
    *work = (kiln_work){.queue = queue, .wanted = order.event, .begun_ns = trace ? kiln_now_ns() : 0};
    work->event = order.event || trace ? &work->id : NULL;
    if (order.event)
        *order.event = NULL;
    return order.wait_count ? clkiln_queue_wait_for(queue, order.wait, order.wait_count, error) : CLKILN_OK;
}

bool kiln_reclaim_memory(clkiln_context *context, cl_int code, bool *retried)
{
    if (*retried ||
        (code != CL_MEM_OBJECT_ALLOCATION_FAILURE && code != CL_OUT_OF_RESOURCES && code != CL_OUT_OF_HOST_MEMORY))
        return false;
    *retried = true;
    clkiln_context_trim(context);
    kiln_queues_finish(context, KILN_ALL_QUEUES, NULL);
    return true;
}

/* Drivers queue without bound, and each command keeps its buffers. Inserting a fence now and then, and waiting for
 * an earlier one, bounds that and leaves the device plenty to do. */
static void insert_fence(clkiln_queue *queue, uint64_t number)
{
    cl_event fence = NULL;
    clEnqueueMarkerWithWaitList(queue->id, 0, NULL, &fence);
    cl_event old = atomic_exchange(&queue->fences[number % KILN_COUNT(queue->fences)], fence);
    if (old) {
        if (!kiln_user_event_is_pending(queue->context))
            clWaitForEvents(1, &old);
        clReleaseEvent(old);
    }
    kiln_trace_collect(queue->context->trace);
}

clkiln_status kiln_work_end(kiln_work *work, const char *category, const char *name, clkiln_error **error)
{
    clkiln_queue *queue = work->queue;
    uint64_t count = atomic_fetch_add(&queue->slot->submitted, 1) + 1;
    if (count % FENCE_INTERVAL == 0)
        insert_fence(queue, count / FENCE_INTERVAL);
    if (!work->event)
        return CLKILN_OK;
    if (work->id && queue->is_timed)
        kiln_trace_command(queue->context->trace, work->id, (unsigned)(queue->slot - queue->context->slots), category,
                           name, work->begun_ns);
    if (work->wanted)
        return kiln_event_make(queue, work->id, work->wanted, error);
    if (work->id)
        clReleaseEvent(work->id);
    return CLKILN_OK;
}
