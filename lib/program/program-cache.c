#include "program/program-cache.h"

#include "context/trace.h"
#include "program/entry-point.h"
#include "program/record.h"
#include "source/input.h"

#include <stdlib.h>

enum {
    MAX_ALIASES = 16
};

/* A source object and an option string, exactly as given. */
typedef struct alias_key {
    uint64_t generation;
    XXH128_hash_t options;
} alias_key;

/* The short way to a build, which reads no source. */
struct kiln_alias {
    UT_hash_handle hh;
    alias_key key;
    kiln_build *build;
    kiln_unit *unit;
    kiln_alias *prev, *next; /* the build's, oldest first */
};

typedef struct program_cache {
    clkiln_context *context;
    kiln_finisher finisher;
    bool skips_types;
    pthread_mutex_t lock;
    pthread_cond_t settled; /* a build is no longer pending */
    kiln_build *builds;
    kiln_alias *aliases;
    kiln_build *idle; /* least recently used first */
    size_t idle_count;
    /* Evicted builds whose entries can still be made ready to launch. That may compile, which a release must not, so
     * it waits for the next flush or the next program that is not in memory. */
    kiln_build *deferred;
} program_cache;

static void free_build(kiln_build *build)
{
    kiln_entry_points_free(build);
    kiln_build_free(build);
}

static void drop_alias(program_cache *cache, kiln_alias *alias)
{
    HASH_DEL(cache->aliases, alias); /* NOLINT(*NullDereference): a build's aliases are all in the table */
    DL_DELETE(alias->build->aliases, alias);
    kiln_unit_unref(alias->unit);
    free(alias);
}

/* Running out of memory here only makes the next call slower. */
static void add_alias(program_cache *cache, alias_key key, kiln_build *build, kiln_unit *unit)
{
    kiln_alias *alias;
    HASH_FIND(hh, cache->aliases, &key, sizeof key, alias);
    if (alias)
        return;
    size_t count;
    DL_COUNT(build->aliases, alias, count);
    if (count == MAX_ALIASES)
        drop_alias(cache, build->aliases);
    alias = calloc(1, sizeof *alias);
    if (!alias)
        return;
    *alias = (kiln_alias){.key = key, .build = build, .unit = unit};
    HASH_ADD(hh, cache->aliases, key, sizeof key, alias);
    if (!KILN_ADDED(alias)) {
        free(alias);
        return;
    }
    kiln_unit_ref(unit);
    DL_APPEND(build->aliases, alias);
}

static void take(program_cache *cache, kiln_build *build)
{
    if (build->users++ == 0) {
        DL_DELETE(cache->idle, build);
        cache->idle_count--;
    }
}

static void unlist(program_cache *cache, kiln_build *build)
{
    for (kiln_alias *alias = build->aliases, *next; alias; alias = next) {
        next = alias->next;
        drop_alias(cache, alias);
    }
    HASH_DEL(cache->builds, build);
    build->listed = false;
}

static void give_back(program_cache *cache, kiln_build *build)
{
    kiln_build *leaving = NULL;
    pthread_mutex_lock(&cache->lock);
    if (--build->users == 0 && !build->listed) {
        leaving = build;
    } else if (build->users == 0) {
        DL_APPEND(cache->idle, build);
        if (++cache->idle_count > cache->context->idle_program_limit) {
            leaving = cache->idle;
            take(cache, leaving);
            unlist(cache, leaving);
        }
    }
    if (leaving && kiln_ready_may_gain(leaving)) {
        DL_APPEND(cache->deferred, leaving);
        leaving = NULL;
    }
    pthread_mutex_unlock(&cache->lock);
    if (leaving)
        free_build(leaving);
}

static void free_deferred(program_cache *cache, bool may_compile)
{
    pthread_mutex_lock(&cache->lock);
    kiln_build *build = cache->deferred;
    cache->deferred = NULL;
    pthread_mutex_unlock(&cache->lock);
    for (kiln_build *next; build; build = next) {
        next = build->next;
        if (may_compile)
            kiln_ready_after_use(&cache->finisher, build);
        free_build(build);
    }
}

static void *create_cache(clkiln_context *context)
{
    program_cache *cache = calloc(1, sizeof *cache);
    if (cache) {
        cache->context = context;
        pthread_mutex_init(&cache->finisher.lock, NULL);
        pthread_mutex_init(&cache->lock, NULL);
        pthread_cond_init(&cache->settled, NULL);
    }
    return cache;
}

static void flush_cache(void *part)
{
    program_cache *cache = part;
    kiln_buffer taken = {0};
    pthread_mutex_lock(&cache->lock);
    for (kiln_build *build = cache->builds; build; build = build->hh.next) {
        if (build->pending || !kiln_ready_may_gain(build))
            continue;
        kiln_buffer_add(&taken, &build, sizeof(kiln_build *));
        if (!taken.failed)
            take(cache, build);
    }
    pthread_mutex_unlock(&cache->lock);
    for (size_t i = 0; i < KILN_ITEM_COUNT(&taken, kiln_build *); i++) {
        kiln_build *build = KILN_ITEMS(&taken, kiln_build *)[i];
        kiln_ready_after_use(&cache->finisher, build);
        give_back(cache, build);
    }
    kiln_buffer_free(&taken);
    free_deferred(cache, true);
    kiln_finisher_close(&cache->finisher, cache->context->device->driver);
    kiln_record_flush(cache->context);
}

static void destroy_cache(void *part)
{
    program_cache *cache = part;
    for (kiln_build *build = cache->idle, *next; build; build = next) {
        next = build->next;
        unlist(cache, build);
        free_build(build);
    }
    free_deferred(cache, false);
    kiln_record_flush(cache->context);
    kiln_finisher_close(&cache->finisher, cache->context->device->driver);
    pthread_cond_destroy(&cache->settled);
    pthread_mutex_destroy(&cache->lock);
    pthread_mutex_destroy(&cache->finisher.lock);
    free(cache);
}

static const kiln_part_type program_cache_part = {KILN_PART_PROGRAMS, create_cache, flush_cache, destroy_cache, NULL};

kiln_finisher *kiln_program_cache_finisher(clkiln_context *context)
{
    program_cache *cache = kiln_context_part(context, &program_cache_part);
    return cache ? &cache->finisher : NULL;
}

void kiln_program_cache_skip_types(clkiln_context *context)
{
    program_cache *cache = kiln_context_part(context, &program_cache_part);
    if (cache)
        cache->skips_types = true;
}

/* The settled build for the request's key, or else a new pending one, which takes over the request. */
static kiln_build *find_or_start(program_cache *cache, kiln_request *request)
{
    kiln_build *build;
    pthread_mutex_lock(&cache->lock);
    for (;;) {
        HASH_FIND(hh, cache->builds, &request->key, sizeof request->key, build);
        if (!build || !build->pending)
            break;
        pthread_cond_wait(&cache->settled, &cache->lock);
    }
    if (build) {
        take(cache, build);
    } else {
        build = kiln_build_new(cache->context, request);
        if (build)
            HASH_ADD(hh, cache->builds, request.key, sizeof(kiln_hash), build);
        if (build && KILN_ADDED(build)) {
            build->users = 1;
            build->pending = build->listed = true;
        } else if (build) {
            free_build(build);
            build = NULL;
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return build;
}

/* Only the compiler's verdict is remembered. After any other failure, the next caller tries again. */
static clkiln_status obtain(program_cache *cache, kiln_build *build, clkiln_error **error)
{
    clkiln_status status = kiln_build_obtain(build, false, error);
    if (status == CLKILN_OK)
        kiln_record(build, NULL);
    pthread_mutex_lock(&cache->lock);
    build->pending = false;
    if (status != CLKILN_OK && !build->rejection)
        unlist(cache, build);
    pthread_cond_broadcast(&cache->settled);
    pthread_mutex_unlock(&cache->lock);
    free_deferred(cache, true);
    return status;
}

static clkiln_status get_build(program_cache *cache, clkiln_program_source *source, const char *options,
                               bool leaves_to_compiler, kiln_use *use, clkiln_error **error)
{
    kiln_request request;
    *use = (kiln_use){.origin = CLKILN_ORIGIN_MEMORY};
    clkiln_status status = kiln_request_make(cache->context, source, options, &request, error);
    if (status == CLKILN_OK && leaves_to_compiler)
        status = kiln_request_leave_to_compiler(&request, error);
    if (status == CLKILN_OK) {
        request.skips_types = cache->skips_types;
        use->unit = kiln_unit_ref(request.unit);
        use->build = find_or_start(cache, &request);
        if (!use->build) {
            status = KILN_FAIL_MEMORY(error);
        } else if (!request.unit) {
            status = obtain(cache, use->build, error);
            use->origin = use->build->origin;
        } else if (use->build->rejection) {
            status = kiln_build_raise(use->build, use->unit, error);
        }
    }
    kiln_request_free(&request);
    return status;
}

static clkiln_status get_by_content(program_cache *cache, clkiln_program_source *source, const char *options,
                                    alias_key key, kiln_use *use, clkiln_error **error)
{
    clkiln_error *failure = NULL;
    clkiln_status status = get_build(cache, source, options, false, use, &failure);
    if (status == CLKILN_ERROR_BUILD && use->build->rejection && strstr(use->build->log, KILN_UNRESOLVED)) {
        clkiln_error_free(failure);
        kiln_program_cache_release(use);
        status = get_build(cache, source, options, true, use, error);
    } else {
        kiln_forward(error, failure);
    }
    if (status == CLKILN_OK) {
        key.generation = use->unit->generation;
        pthread_mutex_lock(&cache->lock);
        add_alias(cache, key, use->build, use->unit);
        pthread_mutex_unlock(&cache->lock);
        return CLKILN_OK;
    }
    if (status == CLKILN_ERROR_BUILD || status == CLKILN_ERROR_CACHE_MISS)
        kiln_source_forget(source);
    kiln_program_cache_release(use);
    return status;
}

clkiln_status kiln_program_cache_get(clkiln_context *context, clkiln_program_source *source, const char *options,
                                     kiln_use *use, clkiln_error **error)
{
    *use = (kiln_use){.origin = CLKILN_ORIGIN_MEMORY};
    program_cache *cache = kiln_context_part(context, &program_cache_part);
    if (!cache)
        return KILN_FAIL_MEMORY(error);
    alias_key key = {atomic_load(&source->generation), XXH3_128bits(options, options ? strlen(options) : 0)};
    kiln_alias *alias;
    pthread_mutex_lock(&cache->lock);
    HASH_FIND(hh, cache->aliases, &key, sizeof key, alias);
    if (alias) {
        take(cache, alias->build);
        use->build = alias->build;
        use->unit = kiln_unit_ref(alias->unit);
    }
    pthread_mutex_unlock(&cache->lock);
    clkiln_status status = use->build ? CLKILN_OK : get_by_content(cache, source, options, key, use, error);
    if (status == CLKILN_OK && use->origin == CLKILN_ORIGIN_MEMORY) {
        kiln_count(context, CLKILN_COUNT_MEMORY_HITS);
        if (context->trace)
            kiln_trace_span(context->trace, "memory hit", kiln_unit_title(use->unit), kiln_now_ns());
    }
    return status;
}

void kiln_program_cache_release(kiln_use *use)
{
    if (use->build && use->origin == CLKILN_ORIGIN_CALLER)
        free_build(use->build);
    else if (use->build)
        give_back(use->build->context->parts[KILN_PART_PROGRAMS], use->build);
    kiln_unit_unref(use->unit);
    *use = (kiln_use){0};
}
