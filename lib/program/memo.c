#include "program/memo.h"

#include "context/trace.h"
#include "program/record.h"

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

typedef struct memo {
    clkiln_context *context;
    kiln_finisher finisher;
    pthread_mutex_t lock;
    pthread_cond_t settled; /* a build is no longer pending */
    kiln_build *builds;
    kiln_alias *aliases;
    kiln_build *idle; /* least recently used first */
    size_t idle_count;
} memo;

static void drop_alias(memo *m, kiln_alias *alias)
{
    HASH_DEL(m->aliases, alias); /* NOLINT(*NullDereference): a build's aliases are all in the table */
    DL_DELETE(alias->build->aliases, alias);
    kiln_unit_unref(alias->unit);
    free(alias);
}

/* Running out of memory here only makes the next call slower. */
static void add_alias(memo *m, alias_key key, kiln_build *build, kiln_unit *unit)
{
    kiln_alias *alias;
    HASH_FIND(hh, m->aliases, &key, sizeof key, alias);
    if (alias)
        return;
    size_t count;
    DL_COUNT(build->aliases, alias, count);
    if (count == MAX_ALIASES)
        drop_alias(m, build->aliases);
    alias = calloc(1, sizeof *alias);
    if (!alias)
        return;
    *alias = (kiln_alias){.key = key, .build = build, .unit = unit};
    HASH_ADD(hh, m->aliases, key, sizeof key, alias);
    if (!KILN_ADDED(alias)) {
        free(alias);
        return;
    }
    kiln_unit_ref(unit);
    DL_APPEND(build->aliases, alias);
}

static void take(memo *m, kiln_build *build)
{
    if (build->users++ == 0) {
        DL_DELETE(m->idle, build);
        m->idle_count--;
    }
}

static void unlist(memo *m, kiln_build *build)
{
    for (kiln_alias *alias = build->aliases, *next; alias; alias = next) {
        next = alias->next;
        drop_alias(m, alias);
    }
    HASH_DEL(m->builds, build);
    build->listed = false;
}

static void give_back(memo *m, kiln_build *build)
{
    kiln_build *leaving = NULL;
    pthread_mutex_lock(&m->lock);
    if (--build->users == 0 && !build->listed) {
        leaving = build;
    } else if (build->users == 0) {
        DL_APPEND(m->idle, build);
        if (++m->idle_count > m->context->idle_program_limit) {
            leaving = m->idle;
            take(m, leaving);
            unlist(m, leaving);
        }
    }
    pthread_mutex_unlock(&m->lock);
    if (leaving) {
        if (leaving->entry_points)
            kiln_ready_after_use(&m->finisher, leaving);
        kiln_build_free(leaving);
    }
}

static void *create_memo(clkiln_context *context)
{
    memo *m = calloc(1, sizeof *m);
    if (m) {
        m->context = context;
        pthread_mutex_init(&m->finisher.lock, NULL);
        pthread_mutex_init(&m->lock, NULL);
        pthread_cond_init(&m->settled, NULL);
    }
    return m;
}

static void flush_memo(void *part)
{
    memo *m = part;
    kiln_buffer taken = {0};
    pthread_mutex_lock(&m->lock);
    for (kiln_build *build = m->builds; build; build = build->hh.next) {
        if (build->pending || !build->may_improve)
            continue;
        kiln_buffer_add(&taken, &build, sizeof(kiln_build *));
        if (!taken.failed)
            take(m, build);
    }
    pthread_mutex_unlock(&m->lock);
    for (size_t i = 0; i < KILN_ITEM_COUNT(&taken, kiln_build *); i++) {
        kiln_build *build = KILN_ITEMS(&taken, kiln_build *)[i];
        kiln_ready_after_use(&m->finisher, build);
        give_back(m, build);
    }
    kiln_buffer_free(&taken);
    kiln_finisher_close(&m->finisher, m->context->device->driver);
}

static void destroy_memo(void *part)
{
    memo *m = part;
    for (kiln_build *build = m->idle, *next; build; build = next) {
        next = build->next;
        unlist(m, build);
        kiln_build_free(build);
    }
    pthread_cond_destroy(&m->settled);
    pthread_mutex_destroy(&m->lock);
    pthread_mutex_destroy(&m->finisher.lock);
    free(m);
}

static const kiln_part_type memo_part = {KILN_PART_PROGRAMS, create_memo, flush_memo, destroy_memo, NULL};

kiln_finisher *kiln_memo_finisher(clkiln_context *context)
{
    memo *m = kiln_context_part(context, &memo_part);
    return m ? &m->finisher : NULL;
}

/* The settled build for the request's key, or else a new pending one, which takes over the request. */
static kiln_build *find_or_start(memo *m, kiln_request *request)
{
    kiln_build *build;
    pthread_mutex_lock(&m->lock);
    for (;;) {
        HASH_FIND(hh, m->builds, &request->key, sizeof request->key, build);
        if (!build || !build->pending)
            break;
        pthread_cond_wait(&m->settled, &m->lock);
    }
    if (build) {
        take(m, build);
    } else {
        build = kiln_build_new(m->context, request);
        if (build)
            HASH_ADD(hh, m->builds, request.key, sizeof(kiln_hash), build);
        if (build && KILN_ADDED(build)) {
            build->users = 1;
            build->pending = build->listed = true;
        } else if (build) {
            kiln_build_free(build);
            build = NULL;
        }
    }
    pthread_mutex_unlock(&m->lock);
    return build;
}

/* Only the compiler's verdict is remembered. After any other failure, the next caller tries again. */
static clkiln_status obtain(memo *m, kiln_build *build, clkiln_error **error)
{
    clkiln_status status = kiln_build_obtain(build, false, error);
    if (status == CLKILN_OK)
        kiln_record(build, NULL);
    pthread_mutex_lock(&m->lock);
    build->pending = false;
    if (status != CLKILN_OK && !build->rejection)
        unlist(m, build);
    pthread_cond_broadcast(&m->settled);
    pthread_mutex_unlock(&m->lock);
    return status;
}

static clkiln_status get_by_content(memo *m, clkiln_program_source *source, const char *options, alias_key key,
                                    kiln_use *use, clkiln_error **error)
{
    kiln_request request;
    clkiln_status status = kiln_request_make(m->context, source, options, &request, error);
    if (status == CLKILN_OK) {
        use->unit = kiln_unit_ref(request.unit);
        use->build = find_or_start(m, &request);
        if (!use->build) {
            status = KILN_FAIL_MEMORY(error);
        } else if (!request.unit) {
            status = obtain(m, use->build, error);
            use->origin = use->build->origin;
        } else if (use->build->rejection) {
            status = kiln_build_raise(use->build, use->unit, error);
        }
    }
    kiln_request_free(&request);
    if (status == CLKILN_OK) {
        key.generation = use->unit->generation;
        pthread_mutex_lock(&m->lock);
        add_alias(m, key, use->build, use->unit);
        pthread_mutex_unlock(&m->lock);
        return CLKILN_OK;
    }
    if (status == CLKILN_ERROR_BUILD || status == CLKILN_ERROR_CACHE_MISS)
        kiln_source_forget(source);
    kiln_memo_release(use);
    return status;
}

clkiln_status kiln_memo_get(clkiln_context *context, clkiln_program_source *source, const char *options, kiln_use *use,
                            clkiln_error **error)
{
    *use = (kiln_use){.origin = CLKILN_ORIGIN_MEMORY};
    memo *m = kiln_context_part(context, &memo_part);
    if (!m)
        return KILN_FAIL_MEMORY(error);
    alias_key key = {atomic_load(&source->generation), XXH3_128bits(options, options ? strlen(options) : 0)};
    kiln_alias *alias;
    pthread_mutex_lock(&m->lock);
    HASH_FIND(hh, m->aliases, &key, sizeof key, alias);
    if (alias) {
        take(m, alias->build);
        use->build = alias->build;
        use->unit = kiln_unit_ref(alias->unit);
    }
    pthread_mutex_unlock(&m->lock);
    clkiln_status status = use->build ? CLKILN_OK : get_by_content(m, source, options, key, use, error);
    if (status == CLKILN_OK && use->origin == CLKILN_ORIGIN_MEMORY) {
        kiln_count(context, CLKILN_COUNT_MEMORY_HITS);
        if (context->trace)
            kiln_trace_span(context->trace, "memory hit", kiln_unit_title(use->unit), kiln_now_ns());
    }
    return status;
}

void kiln_memo_release(kiln_use *use)
{
    if (use->build && use->origin == CLKILN_ORIGIN_CALLER)
        kiln_build_free(use->build);
    else if (use->build)
        give_back(use->build->context->parts[KILN_PART_PROGRAMS], use->build);
    kiln_unit_unref(use->unit);
    *use = (kiln_use){0};
}
