/* Queues and events.
 *
 * Work on one queue runs in the order in which it was queued. Work on two queues may overlap, unless events order it.
 * A caller that gets thousands of commands ahead of the device is made to wait, so that memory stays bounded.
 * Between clkiln_graph_begin and clkiln_graph_end, a queue records work instead of running it; see graph.h.
 */
#ifndef CLKILN_QUEUE_H
#define CLKILN_QUEUE_H

#include <clkiln/context.h>

CLKILN_BEGIN_DECLS

typedef struct clkiln_queue_desc {
    size_t struct_size;
    clkiln_flag timing; /* the device records when work starts and ends */
} clkiln_queue_desc;
#define CLKILN_QUEUE(...) CLKILN_DESC(clkiln_queue_desc, __VA_ARGS__)

/* desc may be NULL. */
CLKILN_API clkiln_queue *clkiln_queue_new(clkiln_context *context, const clkiln_queue_desc *desc, clkiln_error **error);
CLKILN_API clkiln_queue *clkiln_queue_ref(clkiln_queue *queue);
/* Dropping the last reference waits for the queue's work. If the context has been released already, it also does
 * clkiln_context_flush_cache, which may compile. */
CLKILN_API void clkiln_queue_unref(clkiln_queue *queue);
CLKILN_API clkiln_context *clkiln_queue_context(const clkiln_queue *queue);

/* Sends what is queued to the device, without waiting. */
CLKILN_API clkiln_status clkiln_queue_flush(clkiln_queue *queue, clkiln_error **error);
CLKILN_API clkiln_status clkiln_queue_finish(clkiln_queue *queue, clkiln_error **error);

/* An event stands for the end of some queued work. It is locked internally. */
typedef struct clkiln_event clkiln_event;

/* Makes an event for all the work that has been queued so far. */
CLKILN_API clkiln_event *clkiln_queue_mark(clkiln_queue *queue, clkiln_error **error);
/* Makes the queue's later work wait until these events are done. It does not block the caller. */
CLKILN_API clkiln_status clkiln_queue_wait_for(clkiln_queue *queue, clkiln_event *const *events, size_t count,
                                               clkiln_error **error);

CLKILN_API clkiln_event *clkiln_event_ref(clkiln_event *event);
CLKILN_API void clkiln_event_unref(clkiln_event *event);
CLKILN_API clkiln_status clkiln_event_wait(clkiln_event *event, clkiln_error **error);
/* Whether waiting would return at once. */
CLKILN_API bool clkiln_event_is_done(const clkiln_event *event);
/* Waits, then gives the work's start and end on the device's clock. The event's queue must have been made with .timing.
 */
CLKILN_API clkiln_status clkiln_event_times(clkiln_event *event, uint64_t *start_ns, uint64_t *end_ns,
                                            clkiln_error **error);

typedef struct clkiln_benchmark_desc {
    size_t struct_size;
    /* Queues the work once. */
    clkiln_status (*run)(void *user, clkiln_queue *queue, clkiln_error **error);
    void *user;
    size_t samples;   /* default: 11 */
    double sample_ms; /* the minimum duration of a sample; default: 5 */
} clkiln_benchmark_desc;
#define CLKILN_BENCHMARK(...) CLKILN_DESC(clkiln_benchmark_desc, __VA_ARGS__)

/* The time of one run in microseconds: the median, the minimum and the maximum of the samples. */
typedef struct clkiln_timing {
    double median_us, min_us, max_us;
    size_t runs; /* in each sample */
} clkiln_timing;

/* Times work that is queued back to back, by the host's clock. It first does warm-up runs, so that compiling is not
 * timed. Each sample starts and ends with an empty queue. */
CLKILN_API clkiln_status clkiln_queue_benchmark_sized(clkiln_queue *queue, const clkiln_benchmark_desc *desc,
                                                      clkiln_timing *timing, size_t timing_size, clkiln_error **error);
static inline clkiln_status clkiln_queue_benchmark(clkiln_queue *queue, const clkiln_benchmark_desc *desc,
                                                   clkiln_timing *timing, clkiln_error **error)
{
    return clkiln_queue_benchmark_sized(queue, desc, timing, sizeof(clkiln_timing), error);
}

CLKILN_END_DECLS
#endif
