/* What a context remembers so that a repeated call costs only a hash: plans, translated formulas and FFT setups. */
#ifndef KILN_GRAPH_PLAN_CACHE_H
#define KILN_GRAPH_PLAN_CACHE_H

#include "base/api.h"
#include "base/table.h"
#include "skeleton/call.h"

#include <xxhash.h>

typedef struct kiln_plan_cache kiln_plan_cache;

/* The first member of anything in the cache. */
typedef struct kiln_cached {
    UT_hash_handle hh;
    XXH128_hash_t key;
    kiln_refs refs;
    void (*clear)(struct kiln_cached *cached); /* frees what the rest of the struct holds */
} kiln_cached;

/* A zeroed struct of this size that starts with a kiln_cached, or NULL after an error. */
void *kiln_cached_new(kiln_call *call, XXH128_hash_t key, size_t size, void (*clear)(kiln_cached *cached));
void kiln_cached_unref(void *cached);

/* Returns the context's cache, and tells the call which shape of kernel the device takes and whether it has doubles. */
kiln_plan_cache *kiln_plan_cache_open(kiln_call *call);
/* Returns a reference, or NULL. */
void *kiln_plan_cache_find(kiln_plan_cache *cache, XXH128_hash_t key);
void kiln_plan_cache_add(kiln_plan_cache *cache, kiln_cached *cached);
void kiln_plan_cache_clear(kiln_plan_cache *cache);

#endif
