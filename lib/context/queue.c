#include "context/queue.h"

#include "base/table.h"
#include "context/trace.h"

#include <stdlib.h>
#include <unistd.h>

static void take_slot(clkiln_context *context, clkiln_queue *queue)
{
    kiln_queue_set taken = 0;
    unsigned slot = 0;
    pthread_mutex_lock(&context->lock);
    for (const clkiln_queue *other = context->queues; other; other = other->next)
        taken |= other->bit;
    while (slot < KILN_QUEUE_SLOTS - 1 && (taken >> slot & 1))
        slot++;
    queue->bit = (kiln_queue_set)1 << slot;
    queue->slot = &context->slots[slot];
    DL_APPEND(context->queues, queue);
    pthread_mutex_unlock(&context->lock);
}

static clkiln_status retain_given(clkiln_queue *queue, cl_command_queue given, clkiln_error **error)
{
    cl_context context = NULL;
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
    cl_int code = clGetCommandQueueInfo(given, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    if (code == CL_SUCCESS)
        code = clGetCommandQueueInfo(given, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    if (code == CL_SUCCESS)
        code = clGetCommandQueueInfo(given, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (code == CL_SUCCESS && (context != queue->context->id || device != queue->context->device->id))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the cl_command_queue belongs to another context or device");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED,
                         "the cl_command_queue is an out-of-order queue, and clkiln needs an in-order one");
    if (code == CL_SUCCESS)
        code = clRetainCommandQueue(given);
    queue->id = given;
    queue->is_timed = properties & CL_QUEUE_PROFILING_ENABLE;
    return KILN_CHECK_CL(error, code, "cannot adopt the cl_command_queue");
}

static clkiln_status create(clkiln_queue *queue, clkiln_error **error)
{
    const clkiln_context *context = queue->context;
    cl_int code = CL_SUCCESS;
    queue->id =
        clCreateCommandQueue(context->id, context->device->id, queue->is_timed ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return KILN_CHECK_CL(error, code, "cannot make a queue on %s", clkiln_device_name(context->device));
}

clkiln_status kiln_queue_make(clkiln_context *context, bool timed, cl_command_queue given, clkiln_queue **made,
                              clkiln_error **error)
{
    clkiln_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return KILN_FAIL_MEMORY(error);
    queue->context = context;
    queue->is_timed = timed || context->trace;
    queue->is_observed = context->is_checked || context->capture;
    queue->belongs_to_context = true;
    clkiln_status status = given ? retain_given(queue, given, error) : create(queue, error);
    if (status != CLKILN_OK) {
        free(queue);
        return status;
    }
    take_slot(context, queue);
    *made = queue;
    return CLKILN_OK;
}

void kiln_queue_destroy(clkiln_queue *queue)
{
    clkiln_context *context = queue->context;
    pthread_mutex_lock(&context->lock);
    DL_DELETE(context->queues, queue);
    pthread_mutex_unlock(&context->lock);
    for (size_t i = 0; i < KILN_COUNT(queue->fences); i++)
        if (queue->fences[i])
            clReleaseEvent(queue->fences[i]);
    clReleaseCommandQueue(queue->id);
    free(queue);
}

static void note_completed(clkiln_context *context, kiln_queue_slot *slot, uint64_t submitted)
{
    uint64_t known = atomic_load(&slot->completed);
    while (known < submitted && !atomic_compare_exchange_weak(&slot->completed, &known, submitted))
        continue;
    kiln_trace_collect(context->trace);
}

void kiln_queue_reached(clkiln_queue *queue, uint64_t submitted)
{
    note_completed(queue->context, queue->slot, submitted);
}

static clkiln_status finish(clkiln_context *context, cl_command_queue id, kiln_queue_slot *slot, clkiln_error **error)
{
    uint64_t submitted = atomic_load(&slot->submitted);
    cl_int code = clFinish(id);
    if (code == CL_SUCCESS)
        note_completed(context, slot, submitted);
    return KILN_CHECK_CL(error, code, "queued work failed; a kernel may have reached outside its buffers");
}

clkiln_status kiln_queue_finish(clkiln_queue *queue, clkiln_error **error)
{
    return finish(queue->context, queue->id, queue->slot, error);
}

/* The driver's queue that comes next in a set, by address, retained; so the list may change between calls, and no lock
 * is held while a queue is waited for. */
static cl_command_queue next_queue(clkiln_context *context, kiln_queue_set queues, uintptr_t *after,
                                   kiln_queue_slot **slot)
{
    const clkiln_queue *next = NULL;
    pthread_mutex_lock(&context->lock);
    for (const clkiln_queue *queue = context->queues; queue; queue = queue->next)
        if ((queues & queue->bit) && (uintptr_t)queue > *after && (!next || (uintptr_t)queue < (uintptr_t)next))
            next = queue;
    cl_command_queue id = next ? next->id : NULL;
    if (next) {
        clRetainCommandQueue(id);
        *after = (uintptr_t)next;
        *slot = next->slot;
    }
    pthread_mutex_unlock(&context->lock);
    return id;
}

clkiln_status kiln_queues_finish(clkiln_context *context, kiln_queue_set queues, clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    uintptr_t after = 0;
    kiln_queue_slot *slot = NULL;
    for (cl_command_queue id; (id = next_queue(context, queues, &after, &slot)); clReleaseCommandQueue(id)) {
        clkiln_status own = finish(context, id, slot, error);
        status = status != CLKILN_OK ? status : own;
    }
    return status;
}

bool kiln_queues_finish_by(clkiln_context *context, uint64_t deadline_ns)
{
    kiln_queue_set busy = kiln_queues_busy(context, KILN_ALL_QUEUES);
    bool finished = true;
    uintptr_t after = 0;
    kiln_queue_slot *slot = NULL;
    for (cl_command_queue id; (id = next_queue(context, busy, &after, &slot)); clReleaseCommandQueue(id)) {
        uint64_t submitted = atomic_load(&slot->submitted);
        cl_event marker = NULL;
        if (clEnqueueMarkerWithWaitList(id, 0, NULL, &marker) != CL_SUCCESS)
            continue;
        clFlush(id);
        while (!kiln_cl_event_is_done(marker) && kiln_now_ns() < deadline_ns)
            usleep(500);
        if (kiln_cl_event_is_done(marker))
            note_completed(context, slot, submitted);
        else
            finished = false;
        clReleaseEvent(marker);
    }
    return finished;
}

kiln_queue_set kiln_queues_busy(const clkiln_context *context, kiln_queue_set queues)
{
    kiln_queue_set busy = queues & KILN_OTHER_QUEUES;
    for (kiln_queue_set rest = queues & ~KILN_OTHER_QUEUES; rest; rest &= rest - 1) {
        const kiln_queue_slot *slot = &context->slots[__builtin_ctzll(rest)];
        if (atomic_load(&slot->completed) < atomic_load(&slot->submitted))
            busy |= rest & -rest;
    }
    return busy;
}

clkiln_status kiln_queue_follow(clkiln_queue *queue, kiln_queue_set others, clkiln_error **error)
{
    clkiln_context *context = queue->context;
    cl_int code = CL_SUCCESS;
    uintptr_t after = 0;
    kiln_queue_slot *slot = NULL;
    for (cl_command_queue id; code == CL_SUCCESS && (id = next_queue(context, others, &after, &slot));) {
        cl_event marker = NULL;
        code = clEnqueueMarkerWithWaitList(id, 0, NULL, &marker);
        if (code == CL_SUCCESS)
            code = clFlush(id);
        if (code == CL_SUCCESS)
            code = clEnqueueBarrierWithWaitList(queue->id, 1, &marker, NULL);
        if (marker)
            clReleaseEvent(marker);
        clReleaseCommandQueue(id);
    }
    return KILN_CHECK_CL(error, code, "cannot make one queue wait for another");
}

uint64_t kiln_own_recording(clkiln_context *context)
{
    uint64_t latest = 0;
    if (!context->recording_queues)
        return 0;
    pthread_mutex_lock(&context->lock);
    for (const clkiln_queue *queue = context->queues; queue; queue = queue->next) {
        const kiln_recorder *recorder = kiln_own_recorder(&queue->recording);
        latest = recorder && recorder->serial > latest ? recorder->serial : latest;
    }
    pthread_mutex_unlock(&context->lock);
    return latest;
}

static clkiln_queue *make_public(clkiln_context *context, bool timed, cl_command_queue given, clkiln_error **error)
{
    clkiln_queue *queue = NULL;
    if (kiln_queue_make(context, timed, given, &queue, error) == CLKILN_OK)
        queue->belongs_to_context = false;
    return clkiln_queue_ref(queue);
}

clkiln_queue *clkiln_queue_new(clkiln_context *context, const clkiln_queue_desc *desc, clkiln_error **error)
{
    clkiln_queue_desc ours;
    if (KILN_ENTER_CL(error, context, "a context") != CLKILN_OK || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK)
        return NULL;
    return make_public(context, ours.timing, NULL, error);
}

clkiln_queue *clkiln_queue_adopt(clkiln_context *context, cl_command_queue queue, clkiln_error **error)
{
    if (KILN_ENTER_CL(error, context && queue, "a context and a queue") != CLKILN_OK)
        return NULL;
    return make_public(context, false, queue, error);
}

clkiln_queue *clkiln_queue_ref(clkiln_queue *queue)
{
    if (queue) {
        kiln_context_hold(queue->context);
        kiln_ref(&queue->refs);
    }
    return queue;
}

void clkiln_queue_unref(clkiln_queue *queue)
{
    if (!queue || kiln_forked())
        return;
    clkiln_context *context = queue->context;
    if (kiln_unref(&queue->refs)) {
        if (!queue->belongs_to_context || !context->users)
            kiln_recorder_discard(&queue->recording);
        kiln_queue_finish(queue, NULL);
        if (!queue->belongs_to_context)
            kiln_queue_destroy(queue);
        kiln_context_flush_after_queue(context);
    }
    kiln_context_drop(context);
}

clkiln_context *clkiln_queue_context(const clkiln_queue *queue)
{
    return queue ? queue->context : NULL;
}

cl_command_queue clkiln_queue_cl(const clkiln_queue *queue)
{
    return queue ? queue->id : NULL;
}

clkiln_status clkiln_queue_flush(clkiln_queue *queue, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_CL(error, queue, "a queue");
    if (status != CLKILN_OK)
        return status;
    if (kiln_is_recording(queue) && !kiln_own_recorder(&queue->recording))
        return kiln_recorder_refuse(&queue->recording, __func__, error);
    cl_int code = clFlush(queue->id);
    return KILN_CHECK_CL(error, code, "cannot send queued work to the device");
}

clkiln_status clkiln_queue_finish(clkiln_queue *queue, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_QUEUE(error, queue, true, "a queue");
    return status == CLKILN_OK ? kiln_queue_finish(queue, error) : status;
}
