#include "memory/pinned.h"

#include "base/table.h"
#include "memory/mat.h"

#include <stdlib.h>

typedef struct registry {
    pthread_mutex_t lock;
    kiln_pinned *blocks;
    clkiln_queue *side_queue; /* the context's to destroy */
} registry;

static void *create_registry(clkiln_context *context)
{
    (void)context;
    registry *r = calloc(1, sizeof *r);
    if (r)
        pthread_mutex_init(&r->lock, NULL);
    return r;
}

static void destroy_registry(void *part)
{
    pthread_mutex_destroy(&((registry *)part)->lock);
    free(part);
}

static const kiln_part_type pinned_part = {KILN_PART_PINNED, create_registry, NULL, destroy_registry, NULL};

clkiln_status kiln_side_queue(clkiln_context *context, clkiln_queue **queue, clkiln_error **error)
{
    registry *r = kiln_context_part(context, &pinned_part);
    if (!r)
        return KILN_FAIL_MEMORY(error);
    pthread_mutex_lock(&r->lock);
    clkiln_status status = r->side_queue ? CLKILN_OK : kiln_queue_make(context, false, NULL, &r->side_queue, error);
    *queue = r->side_queue;
    pthread_mutex_unlock(&r->lock);
    return status;
}

clkiln_status kiln_pinned_alloc(clkiln_context *context, size_t size, kiln_pinned *pinned, clkiln_error **error)
{
    clkiln_queue *queue;
    cl_mem id = NULL;
    clkiln_status status = kiln_side_queue(context, &queue, error);
    if (status == CLKILN_OK)
        status = kiln_buffer_create(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL, &id, error);
    if (status != CLKILN_OK)
        return status;
    cl_int code = CL_SUCCESS;
    char *data = clEnqueueMapBuffer(queue->id, id, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS) {
        clReleaseMemObject(id);
        return KILN_CHECK_CL(error, code, "cannot pin %zu bytes of host memory", size);
    }
    registry *r = context->parts[KILN_PART_PINNED];
    *pinned = (kiln_pinned){.id = id, .data = data, .size = size};
    pthread_mutex_lock(&r->lock);
    DL_APPEND(r->blocks, pinned);
    pthread_mutex_unlock(&r->lock);
    return CLKILN_OK;
}

void kiln_pinned_free(clkiln_context *context, kiln_pinned *pinned)
{
    if (!pinned->id)
        return;
    registry *r = context->parts[KILN_PART_PINNED];
    pthread_mutex_lock(&r->lock);
    DL_DELETE(r->blocks, pinned);
    pthread_mutex_unlock(&r->lock);
    clEnqueueUnmapMemObject(r->side_queue->id, pinned->id, pinned->data, 0, NULL, NULL);
    clFinish(r->side_queue->id);
    clReleaseMemObject(pinned->id);
    *pinned = (kiln_pinned){0};
}

bool kiln_is_pinned(clkiln_context *context, const void *address)
{
    registry *r = context->parts[KILN_PART_PINNED];
    if (!r)
        return false;
    pthread_mutex_lock(&r->lock);
    const kiln_pinned *block = r->blocks;
    while (block && (uintptr_t)address - (uintptr_t)block->data >= block->size)
        block = block->next;
    pthread_mutex_unlock(&r->lock);
    return block != NULL;
}

struct clkiln_host_mat {
    kiln_refs refs;
    clkiln_context *context;
    clkiln_mat_desc shape;
    kiln_pinned memory;
};

clkiln_host_mat *clkiln_host_mat_new(clkiln_context *context, const clkiln_mat_desc *desc, clkiln_error **error)
{
    clkiln_mat_desc ours;
    kiln_layout layout;
    if (KILN_ENTER_CL(error, context, "a context") != CLKILN_OK ||
        kiln_mat_desc_read(&ours, desc, __func__, true, false, error) != CLKILN_OK ||
        kiln_layout_make(&ours, &layout, error) != CLKILN_OK)
        return NULL;
    clkiln_host_mat *mat = calloc(1, sizeof *mat);
    if (!mat) {
        kiln_raise_memory(error);
        return NULL;
    }
    /* Whole rows, since callers take such memory to be rows * step long. */
    if (layout.span && kiln_pinned_alloc(context, kiln_padded_span(&layout), &mat->memory, error) != CLKILN_OK) {
        free(mat);
        return NULL;
    }
    if (layout.span && ours.data)
        memcpy(mat->memory.data, ours.data, layout.span);
    atomic_init(&mat->refs, 1);
    mat->context = kiln_context_hold(context);
    mat->shape = kiln_layout_desc(&layout);
    mat->shape.step = layout.step;
    mat->shape.slice_step = layout.slice_step;
    return mat;
}

clkiln_host_mat *clkiln_host_mat_ref(clkiln_host_mat *mat)
{
    if (mat)
        kiln_ref(&mat->refs);
    return mat;
}

void clkiln_host_mat_unref(clkiln_host_mat *mat)
{
    if (!mat || kiln_forked() || !kiln_unref(&mat->refs))
        return;
    kiln_queues_finish(mat->context, KILN_ALL_QUEUES, NULL);
    kiln_pinned_free(mat->context, &mat->memory);
    kiln_context_drop(mat->context);
    free(mat);
}

void *clkiln_host_mat_data(const clkiln_host_mat *mat)
{
    return mat ? mat->memory.data : NULL;
}

const clkiln_mat_desc *clkiln_host_mat_shape(const clkiln_host_mat *mat)
{
    return mat ? &mat->shape : NULL;
}
