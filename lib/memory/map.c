/* Mapping, and keeping a matrix over the caller's memory in step with it. */
#include "memory/mat.h"
#include "memory/set-bytes.h"
#include "memory/transfer.h"

/* A driver may keep a copy even of memory that it says it uses, and a mapping then moves the bytes between the rows
 * too. Those are not this matrix's to change, so its rows go by a transfer, as a mirror's do. */
static bool syncs_by_transfer(const clkiln_mat *mat)
{
    return mat->storage->is_mirror || (mat->storage->host && !kiln_is_contiguous(&mat->layout));
}

static clkiln_status transfer_rows(clkiln_queue *queue, const clkiln_mat *mat, bool to_host, clkiln_error **error)
{
    kiln_storage *storage = mat->storage;
    return kiln_transfer_now(queue,
                             &(kiln_transfer){storage, mat->layout, mat->layout, to_host ? NULL : storage->host,
                                              to_host ? storage->host : NULL},
                             error);
}

static clkiln_status map_buffer(clkiln_queue *queue, const clkiln_mat *mat, cl_map_flags flags, void **pixels,
                                clkiln_error **error)
{
    kiln_work work;
    cl_int code = CL_SUCCESS;
    kiln_work_begin(&work, queue, (kiln_order){0}, error);
    do
        *pixels = clEnqueueMapBuffer(queue->id, mat->storage->id, CL_TRUE, flags, mat->layout.offset, mat->layout.span,
                                     0, NULL, work.event, &code);
    while (kiln_work_retry(&work, code));
    clkiln_status status = KILN_CHECK_CL(error, code, "cannot map a %s matrix", kiln_layout_name(&mat->layout).text);
    return status == CLKILN_OK ? kiln_work_end(&work, "map", "map", error) : status;
}

/* It waits, so that the pixels are there for work on any queue. */
static clkiln_status unmap_buffer(clkiln_queue *queue, const clkiln_mat *mat, void *pixels, clkiln_error **error)
{
    kiln_work work;
    kiln_work_begin(&work, queue, (kiln_order){0}, error);
    cl_int code = clEnqueueUnmapMemObject(queue->id, mat->storage->id, pixels, 0, NULL, work.event);
    clkiln_status status = KILN_CHECK_CL(error, code, "cannot unmap a %s matrix", kiln_layout_name(&mat->layout).text);
    if (status == CLKILN_OK)
        status = kiln_work_end(&work, "map", "unmap", error);
    return status == CLKILN_OK ? kiln_queue_finish(queue, error) : status;
}

static cl_map_flags flags_for(const clkiln_mat *mat, clkiln_map_access access)
{
    if (access == CLKILN_MAP_READ)
        return CL_MAP_READ;
    /* The bytes between a view's rows are mapped too, and must survive. */
    bool replaces_all = access == CLKILN_MAP_WRITE && kiln_is_contiguous(&mat->layout);
    return replaces_all ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ | CL_MAP_WRITE;
}

void *clkiln_mat_map(clkiln_queue *queue, clkiln_mat *mat, clkiln_map_access access, clkiln_error **error)
{
    if (KILN_ENTER_QUEUE(error, queue, mat, "a queue and a matrix") != CLKILN_OK)
        return NULL;
    if (access < CLKILN_MAP_READ || access > CLKILN_MAP_READ_WRITE || !mat->layout.span) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "%s",
                   mat->layout.span ? "the access must be CLKILN_MAP_READ, CLKILN_MAP_WRITE or CLKILN_MAP_READ_WRITE"
                                    : "an empty matrix cannot be mapped");
        return NULL;
    }
    kiln_storage *storage = mat->storage;
    void *pixels = syncs_by_transfer(mat) ? storage->host + mat->layout.offset : NULL;
    clkiln_status status = kiln_mat_use(mat, queue, error);
    if (status == CLKILN_OK && !syncs_by_transfer(mat))
        status = map_buffer(queue, mat, flags_for(mat, access), &pixels, error);
    else if (status == CLKILN_OK)
        status = access & CLKILN_MAP_READ ? transfer_rows(queue, mat, true, error) : clkiln_queue_finish(queue, error);
    if (status != CLKILN_OK)
        return NULL;
    if (access & CLKILN_MAP_WRITE)
        kiln_mark_set(storage, &mat->layout);
    mat->mapping = pixels;
    mat->mapped_for = access;
    storage->mappings++;
    return pixels;
}

clkiln_status kiln_mat_unmap(clkiln_queue *queue, clkiln_mat *mat, clkiln_error **error)
{
    if (!mat->mapping || mat->context != queue->context)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the %s matrix is %s", kiln_layout_name(&mat->layout).text,
                         mat->mapping ? "of another context than the queue" : "not mapped through this handle");
    kiln_storage *storage = mat->storage;
    clkiln_status status = kiln_storage_enter(storage, queue, error);
    if (status == CLKILN_OK && !syncs_by_transfer(mat))
        status = unmap_buffer(queue, mat, mat->mapping, error);
    else if (status == CLKILN_OK && (mat->mapped_for & CLKILN_MAP_WRITE))
        status = transfer_rows(queue, mat, false, error);
    /* The driver may still count it as mapped. */
    if (status != CLKILN_OK)
        storage->is_foreign = true;
    mat->mapping = NULL;
    storage->mappings--;
    return status;
}

clkiln_status clkiln_mat_unmap(clkiln_queue *queue, clkiln_mat *mat, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_QUEUE(error, queue, mat, "a queue and a matrix");
    return status == CLKILN_OK ? kiln_mat_unmap(queue, mat, error) : status;
}

/* Where the buffer is the caller's memory, mapping and unmapping copy nothing, and tell the driver who has it. */
static clkiln_status synchronize(const char *function, clkiln_queue *queue, clkiln_mat *mat, bool to_host,
                                 clkiln_error **error)
{
    clkiln_status status = kiln_enter_queue(error, queue, mat, function, "a queue and a matrix");
    if (status != CLKILN_OK || !mat->layout.span)
        return status;
    if (!mat->storage->host)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%s is for a matrix from clkiln_mat_wrap; use clkiln_mat_%s",
                         function, to_host ? "read" : "write");
    /* Until the first use, the caller's memory is all there is. */
    if (mat->storage->unsent && mat->context == queue->context)
        return CLKILN_OK;
    status = kiln_mat_use(mat, queue, error);
    if (status != CLKILN_OK || syncs_by_transfer(mat))
        return status == CLKILN_OK ? transfer_rows(queue, mat, to_host, error) : status;
    void *pixels = NULL;
    status = map_buffer(queue, mat, to_host ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION, &pixels, error);
    return status == CLKILN_OK ? unmap_buffer(queue, mat, pixels, error) : status;
}

clkiln_status clkiln_mat_sync_host(clkiln_queue *queue, clkiln_mat *mat, clkiln_error **error)
{
    return synchronize(__func__, queue, mat, true, error);
}

clkiln_status clkiln_mat_sync_device(clkiln_queue *queue, clkiln_mat *mat, clkiln_error **error)
{
    return synchronize(__func__, queue, mat, false, error);
}
