/* Making matrices and views. */
#include "memory/mat.h"

#include "memory/transfer.h"

#include <stdlib.h>

clkiln_mat *kiln_mat_make(clkiln_context *context, kiln_storage *storage, const kiln_layout *layout,
                          clkiln_error **error)
{
    clkiln_mat *mat = kiln_allocated(malloc(sizeof *mat), error);
    if (mat)
        *mat = (clkiln_mat){.refs = 1, .context = kiln_context_hold(context), .storage = storage, .layout = *layout};
    else
        kiln_storage_unref(storage);
    return mat;
}

clkiln_status kiln_mat_desc_check_sizes(const clkiln_mat_desc *desc, const char *function, clkiln_error **error)
{
    /* One row of no columns is how an empty array comes out. */
    if (!desc->rows && desc->cols)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "%s is given pixels and .cols = %zu, but .rows is 0; for a single row, set .rows = 1",
                         function, desc->cols);
    if (!desc->cols && desc->rows > 1)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "%s is given pixels and .rows = %zu, but .cols is 0; for a single column, set .cols = 1",
                         function, desc->rows);
    return CLKILN_OK;
}

clkiln_status kiln_mat_desc_read(clkiln_mat_desc *ours, const clkiln_mat_desc *theirs, const char *function,
                                 bool takes_data, bool takes_offset, clkiln_error **error)
{
    clkiln_status status = kiln_enter(error, theirs, function, "a descriptor");
    if (status == CLKILN_OK)
        status = kiln_desc_read(ours, sizeof *ours, theirs, function, error);
    if (status == CLKILN_OK && ((ours->data && !takes_data) || (ours->offset && !takes_offset)))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%s has no use for %s", function,
                         ours->data && !takes_data ? ".data" : ".offset");
    return status == CLKILN_OK && ours->data ? kiln_mat_desc_check_sizes(ours, function, error) : status;
}

clkiln_mat *kiln_mat_new(clkiln_context *context, const clkiln_mat_desc *desc, clkiln_error **error)
{
    kiln_layout layout;
    kiln_storage *storage = NULL;
    if (kiln_stuck(error) || kiln_layout_make(desc, &layout, error) != CLKILN_OK ||
        (layout.span && kiln_storage_new(context, kiln_padded_span(&layout), desc->data, &storage, error) != CLKILN_OK))
        return NULL;
    if (storage && desc->data && kiln_upload(storage, &layout, desc->data, error) != CLKILN_OK) {
        kiln_storage_unref(storage);
        return NULL;
    }
    return kiln_mat_make(context, storage, &layout, error);
}

clkiln_mat *kiln_mat_new_deferred(clkiln_context *context, const clkiln_mat_desc *desc, uint64_t recording,
                                  clkiln_error **error)
{
    kiln_layout layout;
    kiln_storage *storage = NULL;
    if (kiln_layout_make(desc, &layout, error) != CLKILN_OK ||
        (layout.span && kiln_storage_new_deferred(context, kiln_padded_span(&layout), &storage, error) != CLKILN_OK))
        return NULL;
    if (storage)
        storage->recording = recording;
    return kiln_mat_make(context, storage, &layout, error);
}

clkiln_mat *clkiln_mat_new(clkiln_context *context, const clkiln_mat_desc *desc, clkiln_error **error)
{
    clkiln_mat_desc ours;
    if (KILN_ENTER_CL(error, context, "a context") != CLKILN_OK ||
        kiln_mat_desc_read(&ours, desc, __func__, true, false, error) != CLKILN_OK)
        return NULL;
    uint64_t recording = ours.data ? 0 : kiln_own_recording(context);
    return recording ? kiln_mat_new_deferred(context, &ours, recording, error) : kiln_mat_new(context, &ours, error);
}

clkiln_mat *clkiln_mat_ref(clkiln_mat *mat)
{
    return KILN_REF(mat);
}

void clkiln_mat_unref(clkiln_mat *mat)
{
    if (!mat || kiln_forked() || !kiln_unref(&mat->refs))
        return;
    if (mat->mapping)
        kiln_mat_unmap(mat->context->queue, mat, NULL);
    clkiln_mat_unref(mat->surroundings);
    kiln_storage_unref(mat->storage);
    kiln_context_drop(mat->context);
    free(mat);
}

/* A mirror of the caller's memory is filled once, by whichever thread comes first. */
static clkiln_status send_if_unsent(kiln_storage *storage, clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    pthread_mutex_lock(&storage->sending);
    if (storage->unsent)
        status = kiln_upload(storage, &storage->host_layout, storage->host, error);
    storage->unsent = status != CLKILN_OK;
    pthread_mutex_unlock(&storage->sending);
    return status;
}

clkiln_status kiln_mat_check(const clkiln_mat *mat, const clkiln_context *context, uint64_t recording,
                             clkiln_error **error)
{
    if (mat->context != context)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the %s matrix is of another context than the queue",
                         kiln_layout_name(&mat->layout).text);
    if (mat->storage && mat->storage->recording && mat->storage->recording != recording)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "the %s matrix was made while a graph was being recorded, and has no pixels outside that "
                         "graph; name it in CLKILN_KEEP for clkiln_graph_end, or make it before clkiln_graph_begin",
                         kiln_layout_name(&mat->layout).text);
    return CLKILN_OK;
}

clkiln_status kiln_mat_prepare(clkiln_mat *mat, clkiln_queue *queue, clkiln_error **error)
{
    kiln_storage *storage = mat->storage;
    clkiln_status status = kiln_mat_check(mat, queue->context, 0, error);
    if (status != CLKILN_OK || !storage)
        return status;
    if (storage->mappings)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "the %s matrix, or another view of its buffer, is mapped; unmap it first",
                         kiln_layout_name(&mat->layout).text);
    status = storage->unsent ? send_if_unsent(storage, error) : CLKILN_OK;
    return status == CLKILN_OK ? kiln_storage_enter(storage, queue, error) : status;
}

static clkiln_mat *view_of(clkiln_mat *parent, kiln_layout *layout, clkiln_error **error)
{
    kiln_layout_measure(layout);
    return kiln_mat_make(parent->context, KILN_REF(parent->storage), layout, error);
}

static bool lies_within(size_t start, size_t count, size_t size)
{
    return start <= size && count <= size - start;
}

clkiln_mat *clkiln_mat_view(clkiln_mat *mat, size_t x, size_t y, size_t cols, size_t rows, clkiln_error **error)
{
    if (KILN_ENTER(error, mat, "a matrix") != CLKILN_OK)
        return NULL;
    kiln_layout layout = mat->layout;
    if (!lies_within(x, cols, layout.cols) || !lies_within(y, rows, layout.rows)) {
        kiln_raise(error, CLKILN_ERROR_INVALID,
                   "a view %zd wide and %zd high at x %zd, y %zd is out of range: the matrix is %zu wide and %zu high",
                   (ssize_t)cols, (ssize_t)rows, (ssize_t)x, (ssize_t)y, layout.cols, layout.rows);
        return NULL;
    }
    layout.offset += y * layout.step + x * layout.pixel_size;
    layout.cols = cols;
    layout.rows = rows;
    return view_of(mat, &layout, error);
}

clkiln_mat *clkiln_mat_view_in_parent(clkiln_mat *mat, size_t x, size_t y, size_t cols, size_t rows,
                                      clkiln_error **error)
{
    clkiln_mat *view = clkiln_mat_view(mat, x, y, cols, rows, error);
    if (view) {
        view->surroundings = clkiln_mat_ref(clkiln_mat_surroundings(mat, &view->x, &view->y));
        view->x += x;
        view->y += y;
    }
    return view;
}

clkiln_mat *clkiln_mat_surroundings(clkiln_mat *mat, size_t *x, size_t *y)
{
    if (x)
        *x = mat ? mat->x : 0;
    if (y)
        *y = mat ? mat->y : 0;
    return mat && mat->surroundings ? mat->surroundings : mat;
}

static clkiln_mat *view_slices(clkiln_mat *mat, size_t first, size_t count, bool is_3d, clkiln_error **error)
{
    kiln_layout layout = mat->layout;
    if (!lies_within(first, count, layout.slices)) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "%zd slices from slice %zd are out of range: the matrix has %zu",
                   (ssize_t)count, (ssize_t)first, layout.slices);
        return NULL;
    }
    layout.offset += first * layout.slice_step;
    layout.slices = count;
    layout.is_3d = is_3d;
    return view_of(mat, &layout, error);
}

clkiln_mat *clkiln_mat_view_slices(clkiln_mat *mat, size_t first, size_t count, clkiln_error **error)
{
    return KILN_ENTER(error, mat, "a matrix") == CLKILN_OK ? view_slices(mat, first, count, true, error) : NULL;
}

clkiln_mat *clkiln_mat_view_slice(clkiln_mat *mat, size_t index, clkiln_error **error)
{
    return KILN_ENTER(error, mat, "a matrix") == CLKILN_OK ? view_slices(mat, index, 1, false, error) : NULL;
}

clkiln_mat *clkiln_mat_reshape(clkiln_mat *mat, const clkiln_mat_desc *desc, clkiln_error **error)
{
    clkiln_mat_desc ours;
    kiln_layout layout;
    if (KILN_ENTER(error, mat, "a matrix") != CLKILN_OK ||
        kiln_mat_desc_read(&ours, desc, __func__, false, true, error) != CLKILN_OK ||
        (mat->layout.span && !ours.step && kiln_mat_desc_check_sizes(&ours, __func__, error) != CLKILN_OK))
        return NULL;
    size_t start = ours.offset;
    ours.type = ours.type ? ours.type : mat->layout.type;
    ours.offset = mat->layout.offset + (start <= mat->layout.span ? start : 0);
    if (kiln_layout_make(&ours, &layout, error) != CLKILN_OK)
        return NULL;
    if (!lies_within(start, layout.span, mat->layout.span)) {
        kiln_raise(error, CLKILN_ERROR_INVALID,
                   "a view of %zu bytes at offset %zd is out of range: the matrix spans %zu", layout.span,
                   (ssize_t)start, mat->layout.span);
        return NULL;
    }
    return view_of(mat, &layout, error);
}

clkiln_context *clkiln_mat_context(const clkiln_mat *mat)
{
    return mat ? mat->context : NULL;
}

clkiln_type clkiln_mat_type(const clkiln_mat *mat)
{
    return mat ? mat->layout.type : CLKILN_TYPE_NONE;
}

size_t clkiln_mat_dims(const clkiln_mat *mat)
{
    return !mat ? 0 : mat->layout.is_3d ? 3 : 2;
}

size_t clkiln_mat_rows(const clkiln_mat *mat)
{
    return mat ? mat->layout.rows : 0;
}

size_t clkiln_mat_cols(const clkiln_mat *mat)
{
    return mat ? mat->layout.cols : 0;
}

size_t clkiln_mat_slices(const clkiln_mat *mat)
{
    return mat ? mat->layout.slices : 0;
}

size_t clkiln_mat_step(const clkiln_mat *mat)
{
    return mat ? mat->layout.step : 0;
}

size_t clkiln_mat_slice_step(const clkiln_mat *mat)
{
    return mat ? mat->layout.slice_step : 0;
}

size_t clkiln_mat_offset(const clkiln_mat *mat)
{
    return mat ? mat->layout.offset : 0;
}
