#include "memory/staging.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>

/* On an H100, each chunk has a fixed cost in the driver, and more than 8 threads gain nothing. */
enum {
    CHUNK_BYTES = 1 << 20,
    MIN_BYTES = 2 * CHUNK_BYTES,
    MIN_ROWS = 128, /* with gaps between them, which a driver moves one by one */
    MAX_LANES = 8,
};

typedef struct staging staging;

/* A thread with two pinned chunks: it fills or empties one while the bus has the other. */
typedef struct lane {
    staging *owner;
    kiln_pinned memory;
    pthread_t thread;
    bool has_thread, has_work;
} lane;

struct staging {
    clkiln_context *context;
    cl_command_queue queue; /* one for all lanes: the driver is slower with several on one buffer */
    size_t lane_limit;
    pthread_mutex_t busy; /* one transfer at a time, for they would only share the bus */
    lane lanes[MAX_LANES];

    pthread_mutex_t lock;
    pthread_cond_t work_given, work_done;
    size_t working;
    bool closing;

    const kiln_transfer *transfer;
    size_t chunks_per_block, chunk_count;
    atomic_size_t next_chunk;
    atomic_bool failed;
};

/* A block is cut into runs of whole rows, or its rows into parts if they are longer than a chunk. */
static size_t chunks_of(const kiln_block *block)
{
    size_t rows = CHUNK_BYTES / block->width;
    return rows ? (block->rows + rows - 1) / rows : block->rows * ((block->width + CHUNK_BYTES - 1) / CHUNK_BYTES);
}

static kiln_block chunk_at(const staging *s, size_t number)
{
    kiln_block block = kiln_block_at(&s->transfer->device, &s->transfer->host, number / s->chunks_per_block);
    size_t index = number % s->chunks_per_block, rows = CHUNK_BYTES / block.width, row = index * rows, start = 0;
    if (rows) {
        block.rows = block.rows - row < rows ? block.rows - row : rows;
    } else {
        size_t parts = s->chunks_per_block / block.rows;
        row = index / parts;
        start = index % parts * CHUNK_BYTES;
        block.width = block.width - start < CHUNK_BYTES ? block.width - start : CHUNK_BYTES;
        block.rows = 1;
    }
    for (int side = 0; side < 2; side++)
        block.offsets[side] += row * block.steps[side] + start;
    return block;
}

static void copy_rows(const kiln_transfer *transfer, const kiln_block *chunk, char *pinned)
{
    for (size_t row = 0; row < chunk->rows; row++) {
        size_t at = chunk->offsets[1] + row * chunk->steps[1];
        if (transfer->to)
            memcpy(transfer->to + at, pinned + row * chunk->width, chunk->width);
        else
            memcpy(pinned + row * chunk->width, transfer->from + at, chunk->width);
    }
}

static bool start_transfer(const lane *l, kiln_block chunk, char *pinned, cl_event *event)
{
    kiln_transfer packed = *l->owner->transfer;
    if (packed.to)
        packed.to = pinned;
    else
        packed.from = pinned;
    chunk.offsets[1] = 0;
    chunk.steps[1] = chunk.width;
    if (chunk.steps[0] == chunk.width) {
        chunk.width *= chunk.rows;
        chunk.rows = 1;
    }
    return kiln_enqueue_block(l->owner->queue, &packed, &chunk, false, event) == CL_SUCCESS &&
           clFlush(l->owner->queue) == CL_SUCCESS;
}

static void run_lane(lane *l)
{
    staging *s = l->owner;
    cl_event events[2] = {NULL, NULL};
    kiln_block chunks[2];
    for (size_t turn = 0, idle = 0; idle < 2; turn ^= 1) {
        char *pinned = l->memory.data + turn * CHUNK_BYTES;
        if (events[turn]) {
            if (clWaitForEvents(1, &events[turn]) != CL_SUCCESS)
                s->failed = true;
            else if (s->transfer->to)
                copy_rows(s->transfer, &chunks[turn], pinned);
            clReleaseEvent(events[turn]);
            events[turn] = NULL;
        }
        size_t number = s->failed ? SIZE_MAX : atomic_fetch_add(&s->next_chunk, 1);
        if (number >= s->chunk_count) {
            idle++;
            continue;
        }
        chunks[turn] = chunk_at(s, number);
        if (s->transfer->from)
            copy_rows(s->transfer, &chunks[turn], pinned);
        if (!start_transfer(l, chunks[turn], pinned, &events[turn]))
            s->failed = true;
    }
    if (s->failed)
        clFinish(l->owner->queue);
}

static void *serve(void *argument)
{
    lane *l = argument;
    staging *s = l->owner;
    pthread_mutex_lock(&s->lock);
    while (!s->closing) {
        if (!l->has_work) {
            pthread_cond_wait(&s->work_given, &s->lock);
            continue;
        }
        l->has_work = false;
        s->working++;
        pthread_mutex_unlock(&s->lock);
        run_lane(l);
        pthread_mutex_lock(&s->lock);
        if (--s->working == 0)
            pthread_cond_signal(&s->work_done);
    }
    pthread_mutex_unlock(&s->lock);
    return NULL;
}

/* The first lane is run by the caller's thread. */
static bool open_lane(staging *s, lane *l)
{
    clkiln_context *context = s->context;
    l->owner = s;
    if (!s->queue)
        s->queue = clCreateCommandQueue(context->id, context->device->id, 0, NULL);
    if (!s->queue ||
        (!l->memory.id && kiln_pinned_alloc(context, (size_t)2 * CHUNK_BYTES, &l->memory, NULL) != CLKILN_OK))
        return false;
    if (l != s->lanes && !l->has_thread) {
        /* The host's signals are not for this thread. */
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        l->has_thread = pthread_create(&l->thread, NULL, serve, l) == 0;
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    return l == s->lanes || l->has_thread;
}

static void *create_staging(clkiln_context *context)
{
    staging *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    cpu_set_t processors;
    size_t count = sched_getaffinity(0, sizeof processors, &processors) == 0 ? (size_t)CPU_COUNT(&processors) : 1;
    s->context = context;
    s->lane_limit = count < MAX_LANES ? count : MAX_LANES;
    if (context->device->driver->is_single_threaded)
        s->lane_limit = 1;
    pthread_mutex_init(&s->busy, NULL);
    pthread_mutex_init(&s->lock, NULL);
    pthread_cond_init(&s->work_given, NULL);
    pthread_cond_init(&s->work_done, NULL);
    return s;
}

static void destroy_staging(void *part)
{
    staging *s = part;
    pthread_mutex_lock(&s->lock);
    s->closing = true;
    pthread_cond_broadcast(&s->work_given);
    pthread_mutex_unlock(&s->lock);
    for (lane *l = s->lanes; l < s->lanes + MAX_LANES; l++) {
        if (l->has_thread)
            pthread_join(l->thread, NULL);
        kiln_pinned_free(s->context, &l->memory);
    }
    if (s->queue)
        clReleaseCommandQueue(s->queue);
    pthread_cond_destroy(&s->work_given);
    pthread_cond_destroy(&s->work_done);
    pthread_mutex_destroy(&s->lock);
    pthread_mutex_destroy(&s->busy);
    free(s);
}

static const kiln_part_type staging_part = {KILN_PART_STAGING, create_staging, NULL, destroy_staging, NULL};

bool kiln_staging_is_faster(clkiln_context *context, const kiln_transfer *transfer)
{
    if (kiln_device_value(context->device, CLKILN_PROPERTY_UNIFIED_MEMORY))
        return false;
    return (kiln_pixel_bytes(&transfer->device) >= MIN_BYTES ||
            kiln_block_at(&transfer->device, &transfer->host, 0).rows >= MIN_ROWS) &&
           !kiln_is_pinned(context, transfer->to ? transfer->to : transfer->from);
}

static void run_lanes(staging *s, size_t count)
{
    pthread_mutex_lock(&s->lock);
    for (size_t i = 1; i < count; i++)
        s->lanes[i].has_work = true;
    pthread_cond_broadcast(&s->work_given);
    pthread_mutex_unlock(&s->lock);
    run_lane(s->lanes);
    /* Every chunk is taken by now, so a thread that has not woken yet is not waited for. */
    pthread_mutex_lock(&s->lock);
    for (size_t i = 1; i < count; i++)
        s->lanes[i].has_work = false;
    while (s->working)
        pthread_cond_wait(&s->work_done, &s->lock);
    pthread_mutex_unlock(&s->lock);
}

bool kiln_stage(clkiln_context *context, const kiln_transfer *transfer)
{
    staging *s = kiln_context_part(context, &staging_part);
    if (!s)
        return false;
    pthread_mutex_lock(&s->busy);
    size_t wanted = (kiln_pixel_bytes(&transfer->device) + CHUNK_BYTES - 1) / CHUNK_BYTES, count = 0;
    while (count < s->lane_limit && count < wanted && open_lane(s, &s->lanes[count]))
        count++;
    kiln_block first = kiln_block_at(&transfer->device, &transfer->host, 0);
    s->transfer = transfer;
    s->chunks_per_block = chunks_of(&first);
    s->chunk_count = s->chunks_per_block * kiln_block_count(&transfer->device, &transfer->host);
    s->next_chunk = 0;
    s->failed = count == 0;
    if (count)
        run_lanes(s, count);
    bool done = !s->failed;
    pthread_mutex_unlock(&s->busy);
    return done;
}
