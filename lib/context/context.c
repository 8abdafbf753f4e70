#include "context/context.h"

void clkiln_context_trim(clkiln_context *context)
{
    for (kiln_part_id id = 0; context && !kiln_forked() && id < KILN_PART_COUNT; id++) {
        void *part = atomic_load(&context->parts[id]);
        if (part && context->part_types[id]->trim)
            context->part_types[id]->trim(part);
    }
}

void *kiln_context_part(clkiln_context *context, const kiln_part_type *type)
{
    void *part = atomic_load_explicit(&context->parts[type->id], memory_order_acquire);
    if (part)
        return part;
    pthread_mutex_lock(&context->lock);
    if (!context->parts[type->id]) {
        context->part_types[type->id] = type;
        context->parts[type->id] = type->create(context);
    }
    part = context->parts[type->id];
    pthread_mutex_unlock(&context->lock);
    return part;
}

clkiln_device *clkiln_context_device(const clkiln_context *context)
{
    return context ? context->device : NULL;
}

clkiln_queue *clkiln_context_queue(const clkiln_context *context)
{
    return context ? context->queue : NULL;
}

const char *clkiln_context_binary_path(const clkiln_context *context)
{
    return context ? context->cache.folders[0].path : NULL;
}

const char *clkiln_context_system_path(const clkiln_context *context, size_t index)
{
    return context && index < context->cache.folder_count - 1 ? context->cache.folders[index + 1].path : NULL;
}

uint64_t clkiln_context_count(const clkiln_context *context, clkiln_counter counter)
{
    return context && (size_t)counter < KILN_COUNT(context->counters) ? context->counters[counter] : 0;
}

cl_context clkiln_context_cl(const clkiln_context *context)
{
    return context ? context->id : NULL;
}
