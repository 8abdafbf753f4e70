#ifndef KILN_CONTEXT_CONTEXT_H
#define KILN_CONTEXT_CONTEXT_H

#include "cache/cache.h"
#include "device/driver.h"

#include <clkiln/context.h>
#include <pthread.h>

/* State that a later layer keeps in a context. A part holds no reference to it, and they are destroyed in this order.
 */
typedef enum kiln_part_id {
    KILN_PART_CHECK,
    KILN_PART_PLANS,
    KILN_PART_SCRATCH,
    KILN_PART_FILL,
    KILN_PART_PROGRAMS,
    KILN_PART_STAGING,
    KILN_PART_PINNED,
    KILN_PART_POOL,
    KILN_PART_COUNT,
} kiln_part_id;

typedef struct kiln_part_type {
    kiln_part_id id;
    void *(*create)(clkiln_context *context); /* NULL if memory runs out */
    void (*flush)(void *part);                /* may be NULL; called when the queues are idle */
    void (*destroy)(void *part);
    void (*trim)(void *part); /* may be NULL; gives back device memory */
} kiln_part_type;

/* A set of a context's queues, as bits. Queues past the last but one all share the last bit. */
typedef uint64_t kiln_queue_set;
#define KILN_QUEUE_SLOTS 64
#define KILN_OTHER_QUEUES ((kiln_queue_set)1 << (KILN_QUEUE_SLOTS - 1))

/* The progress of the queue that has one bit of a kiln_queue_set. The counts outlast the queue, so they can be read
 * with no lock. */
typedef struct kiln_queue_slot {
    _Atomic uint64_t submitted, completed;
} kiln_queue_slot;

typedef struct kiln_trace kiln_trace;
typedef struct kiln_capture_request kiln_capture_request;

struct clkiln_context {
    kiln_refs users; /* the caller's references */
    kiln_refs holds; /* those, and one for each handle made from the context */
    clkiln_device *device;
    cl_context id;
    clkiln_queue *queue;

    kiln_logger logger; /* calls the caller's, under the lock, since the library has threads of its own */
    kiln_logger callers_logger;
    pthread_mutex_t log_lock;
    kiln_cache cache;
    size_t idle_program_limit;
    char *record_path, *kernel_path;
    kiln_trace *trace;
    bool is_checked;               /* by CLKILN_CHECK */
    kiln_capture_request *capture; /* from CLKILN_CAPTURE, or NULL */
    uint64_t pool_limit;
    _Atomic uint64_t counters[CLKILN_COUNT_POOL_BYTES + 1];
    kiln_queue_slot slots[KILN_QUEUE_SLOTS];
    atomic_size_t recording_queues;

    pthread_mutex_t lock; /* for what follows */
    clkiln_queue *queues;
    kiln_buffer user_events; /* cl_event: those that were adopted, and were unset when last looked at */
    void *_Atomic parts[KILN_PART_COUNT];
    const kiln_part_type *part_types[KILN_PART_COUNT];

    clkiln_context *prev, *next; /* in the process's list, under its lock */
};

/* Reads CLKILN_CHECK. */
clkiln_status kiln_check_setting(bool *is_on, clkiln_error **error);

/* id and queue are the caller's, to be retained, or NULL for new ones. */
clkiln_context *kiln_context_make(const clkiln_context_desc *desc, cl_context id, cl_command_queue queue,
                                  clkiln_error **error);

static inline clkiln_context *kiln_context_hold(clkiln_context *context)
{
    kiln_ref(&context->holds);
    return context;
}

/* Never compiles. */
void kiln_context_drop(clkiln_context *context);
/* After a queue's release. If the caller now holds neither the context nor any queue, nothing more can be launched, so
 * this does clkiln_context_flush_cache. */
void kiln_context_flush_after_queue(clkiln_context *context);

/* Makes the part at its first use. NULL if memory runs out. */
void *kiln_context_part(clkiln_context *context, const kiln_part_type *type);

static inline void kiln_count(clkiln_context *context, clkiln_counter counter)
{
    atomic_fetch_add_explicit(&context->counters[counter], 1, memory_order_relaxed);
}

#endif
