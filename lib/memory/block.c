#include "memory/block.h"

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
    kiln_block other_rows = *block, last_row;
    if (!kiln_block_split_last_row(&other_rows, 0, transfer->storage->size, &last_row))
        return enqueue_rows(queue, transfer, block, blocking, event);
    cl_int code = enqueue_rows(queue, transfer, &other_rows, false, NULL);
    if (code == CL_SUCCESS)
        code = enqueue_rows(queue, transfer, &last_row, blocking, event);
    return code;
}
