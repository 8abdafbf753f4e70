#include "memory/transfer.h"

#include "context/trace.h"
#include "memory/set-bytes.h"
#include "memory/staging.h"

static const char *direction(const kiln_transfer *transfer)
{
    return transfer->to ? "read" : "write";
}

static kiln_shape_name trace_name(const clkiln_queue *queue, const kiln_transfer *transfer)
{
    return queue->context->trace ? kiln_layout_name(&transfer->device) : (kiln_shape_name){{0}};
}

static clkiln_status fail(const kiln_transfer *transfer, cl_int code, clkiln_error **error)
{
    return KILN_CHECK_CL(error, code, "cannot %s a %s matrix, or earlier work on the queue failed", direction(transfer),
                         kiln_layout_name(&transfer->device).text);
}

clkiln_status kiln_transfer_enqueue(clkiln_queue *queue, const kiln_transfer *transfer, kiln_order order, bool blocking,
                                    clkiln_error **error)
{
    kiln_work work;
    clkiln_status status = kiln_work_begin(&work, queue, order, error);
    if (transfer->from)
        kiln_mark_set(transfer->storage, &transfer->device);
    size_t count = kiln_block_count(&transfer->device, &transfer->host);
    for (size_t i = 0; status == CLKILN_OK && i < count; i++) {
        kiln_block block = kiln_block_at(&transfer->device, &transfer->host, i);
        bool last = i + 1 == count;
        cl_int code;
        do
            code = kiln_enqueue_block(queue->id, transfer, &block, blocking && last, last ? work.event : NULL);
        while (kiln_work_retry(&work, code));
        status = fail(transfer, code, error);
        /* The caller is about to take its memory back. */
        if (status != CLKILN_OK)
            clFinish(queue->id);
    }
    return status == CLKILN_OK ? kiln_work_end(&work, direction(transfer), trace_name(queue, transfer).text, error)
                               : status;
}

static clkiln_status transfer_staged(clkiln_queue *queue, const kiln_transfer *transfer, bool *done,
                                     clkiln_error **error)
{
    clkiln_status status = kiln_queue_finish(queue, error);
    uint64_t start = kiln_now_ns();
    *done = status != CLKILN_OK || kiln_stage(queue->context, transfer);
    if (*done && transfer->from)
        kiln_mark_set(transfer->storage, &transfer->device);
    if (*done && status == CLKILN_OK)
        kiln_trace_span(queue->context->trace, direction(transfer), trace_name(queue, transfer).text, start);
    return status;
}

clkiln_status kiln_transfer_now(clkiln_queue *queue, const kiln_transfer *transfer, clkiln_error **error)
{
    if (!transfer->device.span)
        return CLKILN_OK;
    bool done = false;
    clkiln_status status =
        kiln_staging_is_faster(queue->context, transfer) ? transfer_staged(queue, transfer, &done, error) : CLKILN_OK;
    if (done)
        return status;
    uint64_t before = atomic_load(&queue->slot->submitted);
    status = kiln_transfer_enqueue(queue, transfer, (kiln_order){0}, true, error);
    /* A blocking write may return once the driver has copied the data, before the device has it. */
    if (status == CLKILN_OK && transfer->from)
        return kiln_queue_finish(queue, error);
    if (status == CLKILN_OK)
        kiln_queue_reached(queue, atomic_load(&queue->slot->submitted) == before + 1 ? before + 1 : before);
    return status;
}

clkiln_status kiln_upload(kiln_storage *storage, const kiln_layout *layout, const void *data, clkiln_error **error)
{
    clkiln_queue *queue;
    clkiln_status status = kiln_transfer_queue(storage->context, &queue, error);
    if (status == CLKILN_OK)
        status = kiln_storage_enter(storage, queue, error);
    if (status == CLKILN_OK)
        status = kiln_transfer_now(queue, &(kiln_transfer){storage, *layout, *layout, data, NULL}, error);
    return status;
}
