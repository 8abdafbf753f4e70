#include "graph/plan-cache.h"

#include "context/context.h"

#include <stdlib.h>

enum {
    MAX_ENTRIES = 1024
};

struct kiln_plan_cache {
    bool is_gpu, has_doubles, shape_is_misspelt;
    const char *obstacle;
    pthread_mutex_t lock;
    kiln_cached *entries; /* oldest first */
};

void *kiln_cached_new(kiln_call *call, XXH128_hash_t key, size_t size, void (*clear)(kiln_cached *cached))
{
    kiln_cached *cached = call->error ? NULL : calloc(1, size);
    if (cached)
        *cached = (kiln_cached){.key = key, .refs = 1, .clear = clear};
    else
        kiln_raise_memory(&call->error);
    return cached;
}

void kiln_cached_unref(void *cached)
{
    kiln_cached *c = cached;
    if (!c || !kiln_unref(&c->refs))
        return;
    c->clear(c);
    free(c);
}

void kiln_plan_cache_clear(kiln_plan_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    KILN_TABLE_FREE(cache->entries, kiln_cached, kiln_cached_unref);
    pthread_mutex_unlock(&cache->lock);
}

static void *create_cache(clkiln_context *context)
{
    kiln_plan_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    const clkiln_device *device = context->device;
    const char *shape = kiln_setting("CLKILN_KERNEL_SHAPE");
    /* The GPU's shape takes words apart as a little-endian device does, and OpenCL promises work-groups of only 1. */
    bool suits_gpu_shape = device->type != CLKILN_DEVICE_CPU &&
                           kiln_device_value(device, CLKILN_PROPERTY_LITTLE_ENDIAN) &&
                           kiln_device_value(device, CLKILN_PROPERTY_MAX_WORK_GROUP) >= 64 &&
                           kiln_device_value(device, CLKILN_PROPERTY_MAX_WORK_ITEMS_X) >= 64;
    cache->is_gpu = shape ? strcasecmp(shape, "gpu") == 0 : suits_gpu_shape;
    cache->shape_is_misspelt = shape && !cache->is_gpu && strcasecmp(shape, "cpu") != 0;
    cache->obstacle = kiln_device_skeleton_obstacle(device);
    cache->has_doubles = clkiln_device_supports(device, CLKILN_FEATURE_DOUBLES) && !kiln_setting("CLKILN_NO_DOUBLES");
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

static void destroy_cache(void *part)
{
    kiln_plan_cache *cache = part;
    kiln_plan_cache_clear(cache);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static const kiln_part_type cache_part = {KILN_PART_PLANS, create_cache, NULL, destroy_cache, NULL};

kiln_plan_cache *kiln_plan_cache_open(kiln_call *call)
{
    if (KILN_ENTER_CL(&call->error, true, "") != CLKILN_OK)
        return NULL;
    kiln_plan_cache *cache = kiln_context_part(call->context, &cache_part);
    if (!cache) {
        kiln_raise_memory(&call->error);
        return NULL;
    }
    call->is_gpu = cache->is_gpu;
    call->has_doubles = cache->has_doubles;
    if (cache->obstacle)
        kiln_call_raise(call, CLKILN_ERROR_UNSUPPORTED, "skeletons and primitives cannot run on %s: %s",
                        clkiln_device_name(call->context->device), cache->obstacle);
    if (cache->shape_is_misspelt)
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "CLKILN_KERNEL_SHAPE must be gpu or cpu");
    return cache;
}

void clkiln_formulas_refresh(clkiln_context *context)
{
    kiln_plan_cache *cache = context ? kiln_context_part(context, &cache_part) : NULL;
    if (cache)
        kiln_plan_cache_clear(cache);
}

void *kiln_plan_cache_find(kiln_plan_cache *cache, XXH128_hash_t key)
{
    kiln_cached *cached;
    pthread_mutex_lock(&cache->lock);
    HASH_FIND(hh, cache->entries, &key, sizeof key, cached);
    if (cached)
        kiln_ref(&cached->refs);
    pthread_mutex_unlock(&cache->lock);
    return cached;
}

/* Running out of memory here only makes the next call slower. */
void kiln_plan_cache_add(kiln_plan_cache *cache, kiln_cached *cached)
{
    kiln_cached *evicted;
    pthread_mutex_lock(&cache->lock);
    HASH_FIND(hh, cache->entries, &cached->key, sizeof cached->key, evicted);
    if (!evicted && HASH_COUNT(cache->entries) == MAX_ENTRIES)
        evicted = cache->entries;
    if (evicted)
        HASH_DEL(cache->entries, evicted);
    HASH_ADD(hh, cache->entries, key, sizeof cached->key, cached);
    if (KILN_ADDED(cached))
        kiln_ref(&cached->refs);
    pthread_mutex_unlock(&cache->lock);
    kiln_cached_unref(evicted);
}
