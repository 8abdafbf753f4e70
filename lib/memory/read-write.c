/* The public calls that read and write a matrix. */
#include "memory/mat.h"
#include "memory/transfer.h"

static clkiln_status start(const char *function, clkiln_queue *queue, clkiln_mat *mat, kiln_transfer transfer,
                           const clkiln_transfer_desc *desc, bool blocking, clkiln_error **error)
{
    clkiln_transfer_desc ours;
    clkiln_status status = kiln_enter_queue(error, queue, mat && (transfer.from || transfer.to || !mat->layout.span),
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
                    : kiln_transfer_enqueue(queue, &transfer, (kiln_order){ours.wait, ours.wait_count, ours.event},
                                            false, error);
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
