#include "memory/shadows.h"

#include "memory/mat.h"

#include <stdlib.h>

bool kiln_shadows_init(kiln_shadows *shadows, size_t capacity)
{
    *shadows = (kiln_shadows){.buffers = calloc(capacity + 1, sizeof *shadows->buffers),
                              .items = calloc(capacity + 1, sizeof *shadows->items)};
    return shadows->buffers && shadows->items;
}

kiln_shadowed *kiln_shadows_add(kiln_shadows *shadows, const kiln_storage *original, size_t step)
{
    kiln_shadowed *buffer = shadows->buffers, *end = buffer + shadows->buffer_count;
    while (buffer < end && buffer->original->id != original->id)
        buffer++;
    if (buffer == end) {
        buffer->original = original;
        shadows->buffer_count++;
    }
    buffer->step = step > buffer->step ? step : buffer->step;
    return buffer;
}

/* The stretch of memory that one shadow copies. */
typedef struct extent {
    size_t start, end, step;
} extent;

/* Two buffers over the same host memory may lie at any distance, and a sub-buffer cannot. */
static bool can_join(const kiln_storage *storage, const kiln_storage *first, extent e)
{
    size_t start = kiln_storage_start(storage);
    return kiln_share_memory(storage, first) && start < e.end && e.start < start + storage->size &&
           (storage->root == first->root || (start - kiln_storage_start(first)) % KILN_GUARD_ALIGNMENT == 0);
}

static void join(kiln_shadowed *buffer, kiln_shadow *shadow, extent *e)
{
    size_t start = kiln_storage_start(buffer->original), size = buffer->original->size;
    size_t step = buffer->step ? buffer->step : size / KILN_GUARD_ROWS;
    buffer->shadow = shadow;
    e->start = start < e->start ? start : e->start;
    e->end = start + size > e->end ? start + size : e->end;
    e->step = step > e->step ? step : e->step;
}

/* Gives a shadow to one buffer, and to all that overlap it directly or through others. */
static extent gather(kiln_shadows *shadows, kiln_shadowed *first, kiln_shadow *shadow)
{
    extent e = {SIZE_MAX, 0, 0};
    join(first, shadow, &e);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (kiln_shadowed *other = first; other < shadows->buffers + shadows->buffer_count; other++) {
            if (!other->shadow && can_join(other->original, first->original, e)) {
                join(other, shadow, &e);
                has_grown = true;
            }
        }
    }
    return e;
}

static cl_int allocate(kiln_shadow *shadow, cl_context context, size_t misalignment)
{
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (!misalignment)
        shadow->id = clCreateBuffer(context, CL_MEM_READ_WRITE, shadow->size, NULL, &code);
    else if (posix_memalign(&shadow->host, KILN_GUARD_ALIGNMENT, misalignment + shadow->size) == 0)
        shadow->id = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, shadow->size,
                                    (char *)shadow->host + misalignment, &code);
    return code;
}

static cl_int fill_guard(const kiln_shadow *shadow, cl_command_queue queue, size_t offset)
{
    unsigned char pattern[16];
    memset(pattern, KILN_GUARD_BYTE, sizeof pattern);
    size_t width = offset % sizeof pattern || shadow->host ? 1 : sizeof pattern;
    return clEnqueueFillBuffer(queue, shadow->id, pattern, width, offset, shadow->guard, 0, NULL, NULL);
}

static cl_int copy_in(kiln_shadowed *buffer, cl_command_queue queue, size_t offset)
{
    const kiln_storage *original = buffer->original;
    cl_mem shadow = buffer->shadow->id;
    cl_int code = CL_SUCCESS;
    buffer->copy = (kiln_storage){
        .context = original->context,
        .id = clCreateSubBuffer(shadow, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){offset, original->size},
                                &code),
        .size = original->size,
        .serial = kiln_serial(),
        .root = shadow,
        .root_offset = offset,
        .misalignment = original->misalignment,
    };
    return code == CL_SUCCESS
               ? clEnqueueCopyBuffer(queue, original->id, shadow, 0, offset, original->size, 0, NULL, NULL)
               : code;
}

static cl_int add_shadow(kiln_shadows *shadows, kiln_shadowed *first, cl_context context, cl_command_queue queue)
{
    kiln_shadow *shadow = &shadows->items[shadows->count++];
    extent e = gather(shadows, first, shadow);
    shadow->guard = kiln_guard_size(e.step);
    shadow->size = e.end - e.start + 2 * shadow->guard;
    cl_int code = allocate(shadow, context, first->original->misalignment);
    if (code == CL_SUCCESS)
        code = fill_guard(shadow, queue, 0);
    if (code == CL_SUCCESS)
        code = fill_guard(shadow, queue, shadow->size - shadow->guard);
    for (kiln_shadowed *b = first; code == CL_SUCCESS && b < shadows->buffers + shadows->buffer_count; b++)
        if (b->shadow == shadow)
            code = copy_in(b, queue, shadow->guard + kiln_storage_start(b->original) - e.start);
    return code;
}

cl_int kiln_shadows_fill(kiln_shadows *shadows, cl_context context, cl_command_queue queue)
{
    cl_int code = CL_SUCCESS;
    for (kiln_shadowed *b = shadows->buffers; code == CL_SUCCESS && b < shadows->buffers + shadows->buffer_count; b++)
        if (!b->shadow)
            code = add_shadow(shadows, b, context, queue);
    return code;
}

static void CL_CALLBACK free_host_memory(cl_mem id, void *host)
{
    (void)id;
    free(host);
}

void kiln_shadows_free(kiln_shadows *shadows)
{
    for (size_t i = 0; i < shadows->buffer_count; i++)
        if (shadows->buffers[i].copy.id)
            clReleaseMemObject(shadows->buffers[i].copy.id);
    for (kiln_shadow *shadow = shadows->items; shadow < shadows->items + shadows->count; shadow++) {
        /* A driver may destroy a buffer later, on a thread of its own. */
        if (shadow->host &&
            (!shadow->id || clSetMemObjectDestructorCallback(shadow->id, free_host_memory, shadow->host) != CL_SUCCESS))
            free(shadow->host);
        if (shadow->id)
            clReleaseMemObject(shadow->id);
    }
    free(shadows->buffers);
    free(shadows->items);
    *shadows = (kiln_shadows){0};
}
