#include "context/event.h"

#include "context/trace.h"

#include <stdlib.h>

/* Takes over id. */
static clkiln_event *wrap(clkiln_context *context, cl_event id, clkiln_error **error)
{
    clkiln_event *event = kiln_allocated(malloc(sizeof *event), error);
    if (event)
        *event = (clkiln_event){.refs = 1, .context = kiln_context_hold(context), .id = id};
    else
        clReleaseEvent(id);
    return event;
}

clkiln_status kiln_event_make(clkiln_queue *queue, cl_event id, clkiln_event **event, clkiln_error **error)
{
    cl_int code = id ? CL_SUCCESS : clEnqueueMarkerWithWaitList(queue->id, 0, NULL, &id);
    /* Another queue may wait for an event only if its own has been flushed. */
    if (code == CL_SUCCESS)
        code = clFlush(queue->id);
    if (code != CL_SUCCESS) {
        if (id)
            clReleaseEvent(id);
        return KILN_CHECK_CL(error, code, "cannot make an event");
    }
    *event = wrap(queue->context, id, error);
    if (!*event)
        return CLKILN_ERROR_MEMORY;
    (*event)->is_untimed = !queue->is_timed;
    return CLKILN_OK;
}

clkiln_event *clkiln_queue_mark(clkiln_queue *queue, clkiln_error **error)
{
    clkiln_event *event = NULL;
    if (KILN_ENTER_QUEUE(error, queue, true, "a queue") == CLKILN_OK)
        kiln_event_make(queue, NULL, &event, error);
    return event;
}

bool kiln_user_event_is_pending(clkiln_context *context)
{
    size_t kept = 0;
    pthread_mutex_lock(&context->lock);
    cl_event *events = KILN_ITEMS(&context->user_events, cl_event);
    for (size_t i = 0; i < KILN_ITEM_COUNT(&context->user_events, cl_event); i++) {
        if (kiln_cl_event_is_done(events[i]))
            clReleaseEvent(events[i]);
        else
            events[kept++] = events[i];
    }
    kiln_buffer_truncate(&context->user_events, kept * sizeof(cl_event));
    pthread_mutex_unlock(&context->lock);
    return kept;
}

void kiln_user_events_free(clkiln_context *context)
{
    for (size_t i = 0; i < KILN_ITEM_COUNT(&context->user_events, cl_event); i++)
        clReleaseEvent(KILN_ITEMS(&context->user_events, cl_event)[i]);
    kiln_buffer_free(&context->user_events);
}

cl_int kiln_user_event_note(clkiln_context *context, cl_event event)
{
    cl_command_type type = 0;
    cl_int code = clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    if (code != CL_SUCCESS || type != CL_COMMAND_USER)
        return code;
    kiln_user_event_is_pending(context); /* releases those that have been set */
    pthread_mutex_lock(&context->lock);
    kiln_buffer_add(&context->user_events, &event, sizeof(cl_event));
    code = context->user_events.failed ? CL_OUT_OF_HOST_MEMORY : clRetainEvent(event);
    context->user_events.failed = false;
    pthread_mutex_unlock(&context->lock);
    return code;
}

clkiln_event *clkiln_event_adopt(clkiln_context *context, cl_event event, clkiln_error **error)
{
    if (KILN_ENTER_CL(error, context && event, "a context and an event") != CLKILN_OK)
        return NULL;
    cl_context owner = NULL;
    cl_int code = clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof(cl_context), &owner, NULL);
    if (code == CL_SUCCESS && owner != context->id) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "the cl_event belongs to another context");
        return NULL;
    }
    if (code == CL_SUCCESS)
        code = kiln_user_event_note(context, event);
    if (code == CL_SUCCESS)
        code = clRetainEvent(event);
    return KILN_CHECK_CL(error, code, "cannot adopt the cl_event") == CLKILN_OK ? wrap(context, event, error) : NULL;
}

clkiln_status clkiln_queue_wait_for(clkiln_queue *queue, clkiln_event *const *events, size_t count,
                                    clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_QUEUE(error, queue, events || !count, "a queue and its events");
    for (size_t i = 0; status == CLKILN_OK && i < count; i++) {
        if (!events[i] || events[i]->context->id != queue->context->id)
            return KILN_FAIL(error, CLKILN_ERROR_INVALID, "event %zu of the wait list is %s", i + 1,
                             events[i] ? "of another context" : "NULL");
        cl_int code = clEnqueueBarrierWithWaitList(queue->id, 1, &events[i]->id, NULL);
        status = KILN_CHECK_CL(error, code, "cannot make the queue wait for an event");
    }
    return status;
}

clkiln_event *clkiln_event_ref(clkiln_event *event)
{
    return KILN_REF(event);
}

void clkiln_event_unref(clkiln_event *event)
{
    if (!event || kiln_forked() || !kiln_unref(&event->refs))
        return;
    clReleaseEvent(event->id);
    kiln_context_drop(event->context);
    free(event);
}

cl_event clkiln_event_cl(const clkiln_event *event)
{
    return event ? event->id : NULL;
}

clkiln_status clkiln_event_wait(clkiln_event *event, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_CL(error, event, "an event");
    if (status != CLKILN_OK)
        return status;
    cl_int code = clWaitForEvents(1, &event->id);
    kiln_trace_collect(event->context->trace);
    return KILN_CHECK_CL(error, code, "the work that the event stands for failed");
}

bool clkiln_event_is_done(const clkiln_event *event)
{
    return event && (kiln_forked() || kiln_cl_event_is_done(event->id));
}

clkiln_status clkiln_event_times(clkiln_event *event, uint64_t *start_ns, uint64_t *end_ns, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_CL(error, event && start_ns && end_ns, "an event and pointers to both times");
    if (status == CLKILN_OK)
        status = clkiln_event_wait(event, error);
    if (status != CLKILN_OK)
        return status;
    cl_int code = event->is_untimed ? CL_PROFILING_INFO_NOT_AVAILABLE
                                    : clGetEventProfilingInfo(event->id, CL_PROFILING_COMMAND_START, sizeof *start_ns,
                                                              start_ns, NULL);
    if (code == CL_SUCCESS)
        code = clGetEventProfilingInfo(event->id, CL_PROFILING_COMMAND_END, sizeof *end_ns, end_ns, NULL);
    if (code == CL_PROFILING_INFO_NOT_AVAILABLE)
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "the event has no times; make its queue with .timing = true");
    return KILN_CHECK_CL(error, code, "cannot read the event's times");
}
