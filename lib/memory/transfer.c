#include "memory/transfer.h"

#include "context/trace.h"
#include "memory/mat.h"
#include "memory/staging.h"

static cl_int enqueue_rows(cl_command_queue queue, const kiln_transfer *transfer, const kiln_block *block,
                           bool blocking, cl_event *event)
{
    cl_mem buffer = transfer->storage->id;
    size_t at = block->offsets[1];
    if (block->rows == 1 && transfer->to)
        return clEnqueueReadBuffer(queue, buffer, blocking, block->offsets[0], block->width, transfer->to + at, 0, NULL,
                                   event);
    if (block->rows == 1)
        return clEnqueueWriteBuffer(queue, buffer, blocking, block->offsets[0], block->width, transfer->from + at, 0,
                                    NULL, event);
    const size_t zero[3] = {0}, region[3] = {block->width, block->rows, 1};
    size_t origin[3];
    kiln_block_origin(block, 0, origin);
    if (transfer->to)
        return clEnqueueReadBufferRect(queue, buffer, blocking, origin, zero, region, block->steps[0], 0,
                                       block->steps[1], 0, transfer->to + at, 0, NULL, event);
    return clEnqueueWriteBufferRect(queue, buffer, blocking, origin, zero, region, block->steps[0], 0, block->steps[1],
                                    0, transfer->from + at, 0, NULL, event);
}

cl_int kiln_enqueue_block(cl_command_queue queue, const kiln_transfer *transfer, const kiln_block *block, bool blocking,
                          cl_event *event)
{
    kiln_block most = *block, last_row;
    if (!kiln_block_shed_row(&most, 0, transfer->storage->size, &last_row))
        return enqueue_rows(queue, transfer, block, blocking, event);
    cl_int code = enqueue_rows(queue, transfer, &most, false, NULL);
    if (code == CL_SUCCESS)
        code = enqueue_rows(queue, transfer, &last_row, blocking, event);
    return code;
}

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

static clkiln_status enqueue(clkiln_queue *queue, const kiln_transfer *transfer, kiln_order order, bool blocking,
                             clkiln_error **error)
{
    kiln_work work;
    clkiln_status status = kiln_work_begin(&work, queue, order, error);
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
    clkiln_status status = clkiln_queue_finish(queue, error);
    uint64_t start = kiln_now_ns();
    *done = status != CLKILN_OK || kiln_stage(queue->context, transfer);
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
        kiln_staging_pays(queue->context, transfer) ? transfer_staged(queue, transfer, &done, error) : CLKILN_OK;
    if (done)
        return status;
    uint64_t before = atomic_load(&queue->seat->submitted);
    status = enqueue(queue, transfer, (kiln_order){0}, true, error);
    /* A blocking write may return once the driver has copied the data, before the device has it. */
    if (status == CLKILN_OK && transfer->from)
        return clkiln_queue_finish(queue, error);
    if (status == CLKILN_OK)
        kiln_queue_reached(queue, atomic_load(&queue->seat->submitted) == before + 1 ? before + 1 : before);
    return status;
}

clkiln_status kiln_send_aside(kiln_storage *storage, const kiln_layout *layout, const void *data, clkiln_error **error)
{
    clkiln_queue *queue;
    clkiln_status status = kiln_side_queue(storage->context, &queue, error);
    if (status == CLKILN_OK)
        status = kiln_storage_enter(storage, queue, error);
    if (status == CLKILN_OK)
        status = kiln_transfer_now(queue, &(kiln_transfer){storage, *layout, *layout, data, NULL}, error);
    return status;
}

static clkiln_status start(const char *function, clkiln_queue *queue, clkiln_mat *mat, kiln_transfer transfer,
                           const clkiln_transfer_desc *desc, bool blocking, clkiln_error **error)
{
    clkiln_transfer_desc ours;
    clkiln_status status = kiln_enter_cl(error, queue && mat && (transfer.from || transfer.to || !mat->layout.span),
                                         function, "a queue, a matrix and host memory");
    if (status == CLKILN_OK)
        status = kiln_desc_read(&ours, sizeof ours, desc, function, error);
    if (status == CLKILN_OK)
        status = kiln_layout_restep(&mat->layout, ours.step, ours.slice_step, &transfer.host, error);
    if (status == CLKILN_OK)
        status = kiln_mat_use(mat, queue, error);
    if (status != CLKILN_OK)
        return status;
    transfer.storage = mat->storage;
    transfer.device = mat->layout;
    return blocking ? kiln_transfer_now(queue, &transfer, error)
                    : enqueue(queue, &transfer, (kiln_order){ours.wait, ours.wait_count, ours.event}, false, error);
}

clkiln_status clkiln_mat_read(clkiln_queue *queue, clkiln_mat *mat, void *data, size_t step, clkiln_error **error)
{
    return start(__func__, queue, mat, (kiln_transfer){.to = data}, CLKILN_TRANSFER(.step = step), true, error);
}

clkiln_status clkiln_mat_write(clkiln_queue *queue, clkiln_mat *mat, const void *data, size_t step,
                               clkiln_error **error)
{
    return start(__func__, queue, mat, (kiln_transfer){.from = data}, CLKILN_TRANSFER(.step = step), true, error);
}

clkiln_status clkiln_mat_read_async(clkiln_queue *queue, clkiln_mat *mat, void *data, const clkiln_transfer_desc *desc,
                                    clkiln_error **error)
{
    return start(__func__, queue, mat, (kiln_transfer){.to = data}, desc, false, error);
}

clkiln_status clkiln_mat_write_async(clkiln_queue *queue, clkiln_mat *mat, const void *data,
                                     const clkiln_transfer_desc *desc, clkiln_error **error)
{
    return start(__func__, queue, mat, (kiln_transfer){.from = data}, desc, false, error);
}
