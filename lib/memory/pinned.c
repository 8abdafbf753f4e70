#include "memory/pinned.h"

#include "base/table.h"
#include "memory/storage.h"

#include <stdlib.h>

typedef struct registry {
    pthread_mutex_t lock;
    kiln_pinned *blocks;
    clkiln_queue *transfer_queue; /* the context's to destroy */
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

clkiln_status kiln_transfer_queue(clkiln_context *context, clkiln_queue **queue, clkiln_error **error)
{
    registry *r = kiln_context_part(context, &pinned_part);
    if (!r)
        return KILN_FAIL_MEMORY(error);
    pthread_mutex_lock(&r->lock);
    clkiln_status status =
        r->transfer_queue ? CLKILN_OK : kiln_queue_make(context, false, NULL, &r->transfer_queue, error);
    *queue = r->transfer_queue;
    pthread_mutex_unlock(&r->lock);
    return status;
}

clkiln_status kiln_pinned_alloc(clkiln_context *context, size_t size, kiln_pinned *pinned, clkiln_error **error)
{
    clkiln_queue *queue;
    cl_mem id = NULL;
    clkiln_status status = kiln_transfer_queue(context, &queue, error);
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
    clEnqueueUnmapMemObject(r->transfer_queue->id, pinned->id, pinned->data, 0, NULL, NULL);
    clFinish(r->transfer_queue->id);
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
