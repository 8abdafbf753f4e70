#include "program/collect.h"

#include "base/file.h"
#include "base/table.h"

#include <stdlib.h>

/* The entries of one driver in one list of cache folders. */
typedef struct watched {
    struct watched *next;
    const kiln_driver *driver;
    kiln_cache cache;
    kiln_buffer keys; /* kiln_hash */
} watched;

static struct {
    pthread_once_t once;
    pthread_mutex_t lock;
    watched *all;
} process = {.once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER};

/* Whether the driver has code that the entry lacks. It is stored only if asked. */
static bool collect(watched *w, kiln_hash key, bool stores)
{
    kiln_entry entry = {0};
    for (size_t i = 0; i < w->cache.folder_count && !kiln_cache_load_from(&w->cache, i, key, false, &entry); i++)
        continue;
    kiln_buffer ready = {0};
    bool gains = entry.code != CLKILN_CODE_NONE &&
                 (!entry.fields[KILN_FIELD_NOTE].size || kiln_entry_retry_is_due(&entry)) &&
                 w->driver->collect(entry.fields[KILN_FIELD_CODE], &ready);
    if (gains && stores) {
        entry.code = CLKILN_CODE_NATIVE;
        entry.fields[KILN_FIELD_CODE] = kiln_buffer_bytes(&ready);
        kiln_entry_set_note(&entry, NULL, false);
        kiln_cache_store(&w->cache, key, &entry, NULL);
    }
    kiln_buffer_free(&ready);
    kiln_entry_free(&entry);
    return gains;
}

void kiln_collect_all(void)
{
    pthread_mutex_lock(&process.lock);
    for (watched *w = process.all; w; w = w->next) {
        for (size_t i = 0; i < KILN_ITEM_COUNT(&w->keys, kiln_hash); i++) {
            kiln_hash key = KILN_ITEMS(&w->keys, kiln_hash)[i];
            /* Without the claim, another process is writing this entry. */
            int claim = collect(w, key, false) ? kiln_cache_claim(&w->cache, key, false) : -1;
            if (claim >= 0)
                collect(w, key, true);
            kiln_unlock(claim);
        }
    }
    pthread_mutex_unlock(&process.lock);
}

static void free_watched(watched *w)
{
    kiln_cache_free(&w->cache);
    kiln_buffer_free(&w->keys);
    free(w);
}

static void collect_at_exit(void)
{
    if (kiln_forked())
        return;
    kiln_collect_all();
    pthread_mutex_lock(&process.lock);
    for (watched *w; (w = process.all);) {
        process.all = w->next;
        free_watched(w);
    }
    pthread_mutex_unlock(&process.lock);
}

static void watch_exit(void)
{
    atexit(collect_at_exit);
}

static watched *find_or_add(const clkiln_context *context)
{
    const kiln_driver *driver = context->device->driver;
    for (watched *w = process.all; w; w = w->next)
        if (w->driver == driver && kiln_cache_same(&w->cache, &context->cache))
            return w;
    watched *w = calloc(1, sizeof *w);
    if (!w)
        return NULL;
    if (!kiln_cache_copy(&w->cache, &context->cache)) {
        free_watched(w);
        return NULL;
    }
    w->driver = driver;
    w->next = process.all;
    return process.all = w;
}

/* Running out of memory here only leaves an entry portable. */
void kiln_collect_later(const clkiln_context *context, kiln_hash key)
{
    if (!context->device->driver->collect || !kiln_cache_writes(&context->cache))
        return;
    pthread_once(&process.once, watch_exit);
    pthread_mutex_lock(&process.lock);
    watched *w = find_or_add(context);
    size_t i = 0, count = w ? KILN_ITEM_COUNT(&w->keys, kiln_hash) : 0;
    while (i < count && !kiln_hash_equal(KILN_ITEMS(&w->keys, kiln_hash)[i], key))
        i++;
    if (w && i == count)
        kiln_buffer_add(&w->keys, &key, sizeof key);
    pthread_mutex_unlock(&process.lock);
}
