/* Matrices over memory that is the caller's: on the host, or a cl_mem. */
#include "memory/mat.h"

enum {
    LARGEST_VECTOR = 128
};

static clkiln_status store_over_host(clkiln_context *context, char *data, const kiln_layout *layout,
                                     kiln_storage **made, clkiln_error **error)
{
    size_t unit = layout->pixel_size / clkiln_type_channels(layout->type);
    if ((uintptr_t)data % unit)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "the memory for a %s matrix is misaligned; its address must be a multiple of %zu",
                         clkiln_type_name(layout->type), unit);
    bool is_mirror = !kiln_device_value(context->device, CLKILN_PROPERTY_UNIFIED_MEMORY);
    cl_mem id = NULL;
    clkiln_status status = is_mirror ? kiln_storage_new(context, layout->span, true, made, error)
                                     : kiln_buffer_create(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                                          layout->span, data, &id, error);
    if (status == CLKILN_OK && !is_mirror)
        status = kiln_storage_over(context, id, layout->span, made, error);
    if (status != CLKILN_OK)
        return status;
    kiln_storage *storage = *made;
    storage->host = data;
    storage->host_layout = *layout;
    storage->is_mirror = is_mirror;
    storage->unsent = is_mirror;
    storage->address = is_mirror ? 0 : (uintptr_t)data;
    storage->misalignment = storage->address % LARGEST_VECTOR;
    return CLKILN_OK;
}

clkiln_mat *clkiln_mat_wrap(clkiln_context *context, void *data, const clkiln_mat_desc *desc, clkiln_error **error)
{
    clkiln_mat_desc ours;
    kiln_layout layout;
    kiln_storage *storage = NULL;
    if (KILN_ENTER_CL(error, context && data, "a context and host memory") != CLKILN_OK ||
        kiln_mat_desc_read(&ours, desc, __func__, false, false, error) != CLKILN_OK ||
        kiln_mat_desc_check_sizes(&ours, __func__, error) != CLKILN_OK ||
        kiln_layout_make(&ours, &layout, error) != CLKILN_OK ||
        (layout.span && store_over_host(context, data, &layout, &storage, error) != CLKILN_OK))
        return NULL;
    return kiln_mat_make(context, storage, &layout, error);
}

/* A sub-buffer's parent is never a sub-buffer, and lives as long as it does. */
cl_int kiln_storage_locate(kiln_storage *s)
{
    cl_mem_flags flags = 0;
    void *host = NULL;
    cl_int code = clGetMemObjectInfo(s->id, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &s->root, NULL);
    if (code == CL_SUCCESS && s->root)
        code = clGetMemObjectInfo(s->id, CL_MEM_OFFSET, sizeof s->root_offset, &s->root_offset, NULL);
    s->root = s->root ? s->root : s->id;
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(s->root, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    if (code == CL_SUCCESS && (flags & CL_MEM_USE_HOST_PTR))
        code = clGetMemObjectInfo(s->root, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
    s->address = host ? (uintptr_t)host + s->root_offset : 0;
    return code;
}

static clkiln_status store_over_buffer(clkiln_context *context, cl_mem buffer, const kiln_layout *layout,
                                       kiln_storage **storage, clkiln_error **error)
{
    cl_context owner = NULL;
    cl_mem_object_type kind = 0;
    size_t size = 0;
    cl_int code = clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &owner, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(buffer, CL_MEM_TYPE, sizeof kind, &kind, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (code == CL_SUCCESS && (owner != context->id || kind != CL_MEM_OBJECT_BUFFER))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the cl_mem is %s",
                         owner != context->id ? "of another context" : "not a buffer");
    if (code == CL_SUCCESS && layout->offset + layout->span > size)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "a %s matrix at offset %zu is out of range: the cl_mem has %zu bytes",
                         kiln_layout_name(layout).text, layout->offset, size);
    kiln_storage where = {.id = buffer};
    if (code == CL_SUCCESS)
        code = kiln_storage_locate(&where);
    if (code == CL_SUCCESS)
        code = clRetainMemObject(buffer);
    clkiln_status status = KILN_CHECK_CL(error, code, "cannot adopt the cl_mem");
    if (status == CLKILN_OK)
        status = kiln_storage_over(context, buffer, size, storage, error);
    if (status != CLKILN_OK)
        return status;
    (*storage)->root = where.root;
    (*storage)->root_offset = where.root_offset;
    (*storage)->address = where.address;
    if (kiln_device_value(context->device, CLKILN_PROPERTY_UNIFIED_MEMORY))
        (*storage)->misalignment = where.address % LARGEST_VECTOR;
    return CLKILN_OK;
}

clkiln_mat *clkiln_mat_adopt(clkiln_context *context, cl_mem buffer, const clkiln_mat_desc *desc, clkiln_error **error)
{
    clkiln_mat_desc ours;
    kiln_layout layout;
    kiln_storage *storage = NULL;
    if (KILN_ENTER_CL(error, context && buffer, "a context and a buffer") != CLKILN_OK ||
        kiln_mat_desc_read(&ours, desc, __func__, false, true, error) != CLKILN_OK ||
        kiln_mat_desc_check_sizes(&ours, __func__, error) != CLKILN_OK ||
        kiln_layout_make(&ours, &layout, error) != CLKILN_OK ||
        store_over_buffer(context, buffer, &layout, &storage, error) != CLKILN_OK)
        return NULL;
    return kiln_mat_make(context, storage, &layout, error);
}

cl_mem clkiln_mat_cl(clkiln_mat *mat, clkiln_error **error)
{
    if (KILN_ENTER_CL(error, mat, "a matrix") != CLKILN_OK || !mat->storage ||
        kiln_mat_check(mat, mat->context, 0, error) != CLKILN_OK)
        return NULL;
    kiln_storage *storage = mat->storage;
    /* The caller's queues know nothing of the work that is still queued on the buffer. */
    if (!storage->is_foreign &&
        (kiln_queues_finish(mat->context, kiln_queues_busy(mat->context, storage->inherited), error) != CLKILN_OK ||
         (storage->unsent && kiln_mat_prepare(mat, mat->context->queue, error) != CLKILN_OK)))
        return NULL;
    storage->is_foreign = true;
    return storage->id;
}
