/* Copies between matrices on the device. */
#include "memory/copy.h"

#include "context/work.h"
#include "memory/array.h"
#include "memory/mat.h"
#include "memory/set-bytes.h"

static cl_int enqueue_rows(cl_command_queue queue, const kiln_storage *from, const kiln_storage *to, kiln_block block,
                           cl_event *event)
{
    if (block.rows == 1)
        return clEnqueueCopyBuffer(queue, from->id, to->id, block.offsets[0], block.offsets[1], block.width, 0, NULL,
                                   event);
    /* PoCL 3.1 crashes on a rectangle of a sub-buffer, so that is taken from its parent. */
    block.offsets[0] += from->root_offset;
    block.offsets[1] += to->root_offset;
    size_t origins[2][3];
    kiln_block_origin(&block, 0, origins[0]);
    kiln_block_origin(&block, 1, origins[1]);
    return clEnqueueCopyBufferRect(queue, from->root, to->root, origins[0], origins[1],
                                   (size_t[3]){block.width, block.rows, 1}, block.steps[0], 0, block.steps[1], 0, 0,
                                   NULL, event);
}

static cl_int enqueue_block(cl_command_queue queue, const kiln_storage *from, const kiln_storage *to, kiln_block block,
                            cl_event *event)
{
    kiln_block last_row;
    bool is_split = kiln_block_split_last_row(&block, 0, from->size, &last_row) ||
                    kiln_block_split_last_row(&block, 1, to->size, &last_row);
    cl_int code = enqueue_rows(queue, from, to, block, is_split ? NULL : event);
    return code == CL_SUCCESS && is_split ? enqueue_rows(queue, from, to, last_row, event) : code;
}

static clkiln_status copy_directly(clkiln_queue *queue, const clkiln_mat *from, const clkiln_mat *to,
                                   clkiln_error **error)
{
    kiln_work work;
    clkiln_status status = kiln_work_begin(&work, queue, (kiln_order){0}, error);
    kiln_mark_copied(from->storage, &from->layout, to->storage, &to->layout);
    size_t count = kiln_block_count(&from->layout, &to->layout);
    for (size_t i = 0; status == CLKILN_OK && i < count; i++) {
        kiln_block block = kiln_block_at(&from->layout, &to->layout, i);
        cl_int code;
        do
            code = enqueue_block(queue->id, from->storage, to->storage, block, i + 1 == count ? work.event : NULL);
        while (kiln_work_retry(&work, code));
        status = KILN_CHECK_CL(error, code, "cannot copy a %s matrix", kiln_layout_name(&from->layout).text);
        /* What was queued is not counted as work, so the pool would not wait for it. */
        if (status != CLKILN_OK)
            clFinish(queue->id);
    }
    return status == CLKILN_OK ? kiln_work_end(&work, "copy", "matrix to matrix", error) : status;
}

/* Within one buffer, and among its sub-buffers, OpenCL copies only between regions that do not overlap and have the
 * same step. */
bool kiln_copy_needs_temporary(const clkiln_mat *from, const clkiln_mat *to)
{
    const kiln_layout *a = &from->layout, *b = &to->layout;
    return kiln_spans_overlap(from, to) || (a->span && from->storage->root == to->storage->root &&
                                            (a->step != b->step || a->slice_step != b->slice_step));
}

clkiln_status kiln_copy_check(const clkiln_queue *queue, const clkiln_mat *from, const clkiln_mat *to,
                              clkiln_error **error)
{
    clkiln_status status = kiln_enter_cl(error, queue && from && to, "clkiln_mat_copy", "a queue and two matrices");
    return status == CLKILN_OK ? kiln_layouts_match(&from->layout, &to->layout, error) : status;
}

clkiln_status clkiln_mat_copy(clkiln_queue *queue, clkiln_mat *from, clkiln_mat *to, clkiln_error **error)
{
    if (kiln_is_recording(queue))
        return KILN_RECORD_CALL(queue, copy, __func__, error, from, to);
    clkiln_status status = kiln_copy_check(queue, from, to, error);
    if (status == CLKILN_OK)
        status = kiln_mat_use(from, queue, error);
    if (status == CLKILN_OK)
        status = kiln_mat_use(to, queue, error);
    if (status != CLKILN_OK)
        return status;
    if (!kiln_copy_needs_temporary(from, to))
        return copy_directly(queue, from, to, error);
    clkiln_error *failure = NULL;
    clkiln_mat *temporary = kiln_mat_new_like(queue->context, &from->layout, &failure);
    clkiln_mat_copy(queue, from, temporary, &failure);
    clkiln_mat_copy(queue, temporary, to, &failure);
    clkiln_mat_unref(temporary);
    return kiln_forward(error, failure);
}
