/* A released buffer goes to the pool at once, with the set of queues that may still be using it. Its next owner's work
 * is put after theirs: for free on the same queue, and by an event on another. */
#include "memory/storage.h"

#include "base/table.h"
#include "context/event.h"
#include "context/work.h"
#include "memory/huge-pages.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_POOLED = 128,
    SLACK_BYTES = 256
};
#define MIN_BACKLOG_BYTES ((uint64_t)256 << 20)

typedef struct pool {
    clkiln_context *context;
    pthread_mutex_t lock;
    kiln_storage *free; /* the latest first */
    size_t count;
    /* Given to the driver while work on them was queued, and so perhaps not yet free. */
    _Atomic uint64_t backlog_bytes;
    _Atomic kiln_queue_set backlog_queues;
} pool;

static void destroy_storage(pool *p, kiln_storage *storage)
{
    if (p && storage->inherited) {
        p->backlog_queues |= storage->inherited;
        p->backlog_bytes += storage->size;
    }
    clReleaseMemObject(storage->id);
    pthread_mutex_destroy(&storage->sending);
    free(storage->is_set);
    free(storage);
}

static void remove_pooled(pool *p, kiln_storage *storage)
{
    DL_DELETE(p->free, storage);
    p->count--;
    p->context->counters[CLKILN_COUNT_POOL_BYTES] -= storage->size;
}

static void shrink(pool *p, uint64_t bytes)
{
    for (;;) {
        pthread_mutex_lock(&p->lock);
        bool over = p->count > MAX_POOLED || p->context->counters[CLKILN_COUNT_POOL_BYTES] > bytes;
        kiln_storage *oldest = over && p->free ? p->free->prev : NULL;
        if (oldest)
            remove_pooled(p, oldest);
        pthread_mutex_unlock(&p->lock);
        if (!oldest)
            return;
        oldest->inherited = kiln_queues_busy(p->context, oldest->inherited);
        destroy_storage(p, oldest);
    }
}

static void *create_pool(clkiln_context *context)
{
    pool *p = calloc(1, sizeof *p);
    if (p) {
        p->context = context;
        pthread_mutex_init(&p->lock, NULL);
    }
    return p;
}

static void trim_pool(void *part)
{
    shrink(part, 0);
}

static void destroy_pool(void *part)
{
    pool *p = part;
    shrink(p, 0);
    pthread_mutex_destroy(&p->lock);
    free(p);
}

static const kiln_part_type pool_part = {KILN_PART_POOL, create_pool, NULL, destroy_pool, trim_pool};

static kiln_storage *take_pooled(pool *p, size_t size, bool idle)
{
    pthread_mutex_lock(&p->lock);
    kiln_storage *storage = p->free;
    while (storage && (storage->size < size || storage->size - size > size / 8 + SLACK_BYTES ||
                       (idle && kiln_queues_busy(p->context, storage->inherited))))
        storage = storage->next;
    if (storage)
        remove_pooled(p, storage);
    pthread_mutex_unlock(&p->lock);
    return storage;
}

clkiln_status kiln_buffer_create(clkiln_context *context, cl_mem_flags flags, size_t size, void *host, cl_mem *buffer,
                                 clkiln_error **error)
{
    uint64_t limit = kiln_device_value(context->device, CLKILN_PROPERTY_MAX_ALLOCATION);
    cl_int code = CL_SUCCESS;
    bool retried = false;
    /* NVIDIA's driver takes more than its stated limit, up to what the device has. */
    if (size > kiln_device_value(context->device, CLKILN_PROPERTY_GLOBAL_MEMORY) && size > limit)
        code = CL_INVALID_BUFFER_SIZE;
    else
        do
            *buffer = clCreateBuffer(context->id, flags, size, host, &code);
        while (code != CL_SUCCESS && kiln_reclaim_memory(context, code, &retried));
    if (code == CL_INVALID_BUFFER_SIZE)
        return KILN_FAIL(error, CLKILN_ERROR_LIMIT, "%zu bytes is more than %s allocates at once, which is %" PRIu64,
                         size, clkiln_device_name(context->device), limit);
    return KILN_CHECK_CL(error, code, "cannot allocate %zu bytes on %s", size, clkiln_device_name(context->device));
}

clkiln_status kiln_storage_over(clkiln_context *context, cl_mem id, size_t size, kiln_storage **made,
                                clkiln_error **error)
{
    kiln_storage *storage = calloc(1, sizeof *storage);
    if (!storage) {
        clReleaseMemObject(id);
        return KILN_FAIL_MEMORY(error);
    }
    *storage = (kiln_storage){
        .refs = 1, .context = context, .id = id, .root = id, .size = size, .serial = kiln_serial(), .is_foreign = true};
    storage->used = size;
    pthread_mutex_init(&storage->sending, NULL);
    *made = storage;
    return CLKILN_OK;
}

/* A caller that makes and drops matrices faster than the device works would otherwise take memory without bound. */
static void wait_for_backlog(pool *p)
{
    if (p->backlog_bytes > MIN_BACKLOG_BYTES && p->backlog_bytes > p->context->pool_limit &&
        !kiln_user_event_is_pending(p->context)) {
        p->backlog_bytes = 0;
        kiln_queues_finish(p->context, atomic_exchange(&p->backlog_queues, 0), NULL);
    }
}

/* If there is no memory for the flags, every byte counts as set. */
static void mark_unset(kiln_storage *storage)
{
    if (storage->context->is_checked) {
        free(storage->is_set);
        storage->is_set = calloc(storage->size, 1);
    }
}

clkiln_status kiln_storage_new(clkiln_context *context, size_t size, bool idle, kiln_storage **storage,
                               clkiln_error **error)
{
    pool *p = kiln_context_part(context, &pool_part);
    if (!p)
        return KILN_FAIL_MEMORY(error);
    *storage = take_pooled(p, size, idle);
    if (*storage) {
        atomic_init(&(*storage)->refs, 1);
        mark_unset(*storage);
        kiln_count(context, CLKILN_COUNT_POOL_HITS);
        (*storage)->used = size;
        return CLKILN_OK;
    }
    wait_for_backlog(p);
    cl_mem id = NULL;
    clkiln_status status = kiln_buffer_create(context, CL_MEM_READ_WRITE, size, NULL, &id, error);
    if (status == CLKILN_OK)
        status = kiln_storage_over(context, id, size, storage, error);
    if (status == CLKILN_OK) {
        kiln_ask_for_huge_pages(context, id, size);
        (*storage)->is_foreign = false;
        mark_unset(*storage);
        kiln_count(context, CLKILN_COUNT_BUFFERS);
    }
    return status;
}

clkiln_status kiln_storage_new_deferred(clkiln_context *context, size_t size, kiln_storage **made, clkiln_error **error)
{
    *made = malloc(sizeof **made);
    if (!*made)
        return KILN_FAIL_MEMORY(error);
    **made = (kiln_storage){.refs = 1, .context = context, .size = size, .used = size, .is_deferred = true};
    return CLKILN_OK;
}

clkiln_status kiln_storage_acquire(kiln_storage *storage, clkiln_error **error)
{
    kiln_storage *backing = NULL;
    clkiln_status status = kiln_storage_new(storage->context, storage->size, false, &backing, error);
    if (status == CLKILN_OK) {
        storage->backing = backing;
        storage->id = storage->root = backing->id;
        storage->size = backing->size;
        storage->serial = backing->serial;
        storage->inherited = backing->inherited;
        storage->is_set = backing->is_set;
    }
    return status;
}

void kiln_storage_give_back(kiln_storage *storage)
{
    if (storage->backing)
        storage->backing->users = atomic_exchange(&storage->users, 0);
    kiln_storage_unref(storage->backing);
    storage->backing = NULL;
    storage->id = storage->root = NULL;
    storage->is_set = NULL;
    storage->serial = 0;
}

clkiln_status kiln_storage_make_lasting(kiln_storage *storage, clkiln_error **error)
{
    clkiln_status status = kiln_storage_acquire(storage, error);
    if (status != CLKILN_OK)
        return status;
    pthread_mutex_destroy(&storage->backing->sending);
    free(storage->backing);
    pthread_mutex_init(&storage->sending, NULL);
    storage->backing = NULL;
    storage->is_deferred = false;
    storage->recording = 0;
    return CLKILN_OK;
}

clkiln_status kiln_storage_enter(kiln_storage *storage, clkiln_queue *queue, clkiln_error **error)
{
    kiln_queue_set ahead = kiln_queues_busy(storage->context, storage->inherited & ~queue->bit);
    /* Queues that share the last bit cannot be told apart, so for them this is done each time. */
    clkiln_status status = ahead ? kiln_queue_follow(queue, ahead, error) : CLKILN_OK;
    if (status == CLKILN_OK)
        storage->users |= queue->bit;
    return status;
}

void kiln_storage_unref(kiln_storage *storage)
{
    if (!storage || !kiln_unref(&storage->refs))
        return;
    if (storage->is_deferred) {
        kiln_storage_give_back(storage);
        free(storage);
        return;
    }
    clkiln_context *context = storage->context;
    pool *p = context->parts[KILN_PART_POOL];
    kiln_queue_set users = atomic_exchange(&storage->users, 0);
    storage->inherited = kiln_queues_busy(context, users | storage->inherited);
    if (storage->host && !storage->is_mirror) {
        kiln_queues_finish(context, users, NULL);
        storage->inherited = 0;
    }
    if (storage->is_foreign || storage->size > context->pool_limit || context->pool_limit == 1 ||
        (storage->inherited & KILN_OTHER_QUEUES)) {
        destroy_storage(p, storage);
        return;
    }
    storage->host = NULL;
    storage->is_mirror = false;
    storage->unsent = false;
    pthread_mutex_lock(&p->lock);
    DL_PREPEND(p->free, storage);
    bool over = ++p->count > MAX_POOLED;
    over |= atomic_fetch_add(&context->counters[CLKILN_COUNT_POOL_BYTES], storage->size) + storage->size >
            context->pool_limit;
    pthread_mutex_unlock(&p->lock);
    if (over)
        shrink(p, context->pool_limit);
}
