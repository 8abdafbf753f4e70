#include "layer/tracing.h"

#include "base/table.h"
#include "context/trace.h"
#include "layer/query.h"
#include "layer/settings.h"

#include <stdlib.h>

enum {
    /* A host that never waits has its finished commands written after this many. */
    COLLECT_INTERVAL = 1024
};

/* Its events may outlive a queue, so this stays until another queue has the same address. */
typedef struct host_queue {
    UT_hash_handle hh;
    cl_command_queue id;
    unsigned number;
    bool hides_profiling;
    kiln_buffer properties; /* the host's list, with its closing zero */
} host_queue;

static struct {
    pthread_mutex_t lock;
    host_queue *all;
    unsigned count;
} queues = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void add_queue(cl_command_queue id, bool hides_profiling, const cl_queue_properties *list, size_t length)
{
    host_queue *queue;
    pthread_mutex_lock(&queues.lock);
    HASH_FIND_PTR(queues.all, &id, queue);
    if (!queue && (queue = calloc(1, sizeof *queue))) {
        queue->id = id;
        HASH_ADD_PTR(queues.all, id, queue);
        if (!KILN_ADDED(queue)) {
            free(queue);
            queue = NULL;
        }
    }
    if (queue) {
        queue->number = queues.count++ % KILN_QUEUE_SLOTS;
        queue->hides_profiling = hides_profiling;
        kiln_buffer_free(&queue->properties);
        if (list)
            kiln_buffer_add(&queue->properties, list, (length + 1) * sizeof *list);
    }
    pthread_mutex_unlock(&queues.lock);
}

/* Zeros for a queue that an extension has made. */
static host_queue find_queue(cl_command_queue id)
{
    host_queue *queue;
    pthread_mutex_lock(&queues.lock);
    HASH_FIND_PTR(queues.all, &id, queue);
    host_queue copy = queue ? *queue : (host_queue){0};
    pthread_mutex_unlock(&queues.lock);
    return copy;
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties flags, cl_int *code)
{
    cl_command_queue queue = clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, code);
    if (queue)
        add_queue(queue, !(flags & CL_QUEUE_PROFILING_ENABLE), NULL, 0);
    return queue;
}

static cl_command_queue CL_API_CALL create_queue_with_list(cl_context context, cl_device_id device,
                                                           const cl_queue_properties *given, cl_int *code)
{
    kiln_buffer list = {0};
    cl_queue_properties flags = 0;
    size_t length = 0;
    for (; given && given[length]; length += 2) {
        if (given[length] == CL_QUEUE_PROPERTIES)
            flags = given[length + 1];
        else
            kiln_buffer_add(&list, &given[length], 2 * sizeof *given);
    }
    const cl_queue_properties end[] = {CL_QUEUE_PROPERTIES, flags | CL_QUEUE_PROFILING_ENABLE, 0};
    kiln_buffer_add(&list, end, sizeof end);
    bool hides = !list.failed && !(flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
    cl_command_queue queue = clCreateCommandQueueWithProperties(
        context, device, hides ? KILN_ITEMS(&list, cl_queue_properties) : given, code);
    if (queue)
        add_queue(queue, hides, given, length);
    kiln_buffer_free(&list);
    return queue;
}

static cl_int CL_API_CALL queue_info(cl_command_queue id, cl_command_queue_info name, size_t capacity, void *value,
                                     size_t *size)
{
    const host_queue queue = find_queue(id);
    if (queue.hides_profiling && name == CL_QUEUE_PROPERTIES_ARRAY &&
        clGetCommandQueueInfo(id, name, 0, NULL, &(size_t){0}) == CL_SUCCESS)
        return kiln_answer((kiln_query){capacity, value, size}, queue.properties.data, queue.properties.size);
    cl_int code = clGetCommandQueueInfo(id, name, capacity, value, size);
    if (queue.hides_profiling && name == CL_QUEUE_PROPERTIES && code == CL_SUCCESS && value)
        *(cl_command_queue_properties *)value &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    return code;
}

static cl_int CL_API_CALL event_time(cl_event event, cl_profiling_info name, size_t capacity, void *value, size_t *size)
{
    cl_command_queue queue = NULL;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    return find_queue(queue).hides_profiling ? CL_PROFILING_INFO_NOT_AVAILABLE
                                             : clGetEventProfilingInfo(event, name, capacity, value, size);
}

static cl_int collect_after(cl_int code)
{
    if (!kiln_forked())
        kiln_trace_collect(kiln_layer_settings.trace);
    return code;
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    return collect_after(clFinish(queue));
}

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *events)
{
    return collect_after(clWaitForEvents(count, events));
}

/* The trace's events hold their queue, and so its context. */
static cl_int CL_API_CALL release_queue(cl_command_queue queue)
{
    return collect_after(clReleaseCommandQueue(queue));
}

static void collect_at_exit(void)
{
    collect_after(CL_SUCCESS);
}

cl_event *kiln_traced_begin(kiln_traced *traced, cl_command_queue queue, cl_event *event)
{
    *traced = (kiln_traced){.queue = queue};
    if (!kiln_layer_settings.trace)
        return event;
    traced->queued_ns = kiln_now_ns();
    traced->event = event ? event : &traced->own;
    return traced->event;
}

cl_int kiln_traced_end(kiln_traced *traced, cl_int code, const char *category, const char *name, bool has_waited)
{
    static atomic_uint commands;
    if (!traced->event || code != CL_SUCCESS)
        return code;
    unsigned earlier = atomic_fetch_add(&commands, 1);
    /* Handlers run in reverse, so this one comes before those that the driver has registered by now. */
    if (!earlier)
        atexit(collect_at_exit);
    kiln_trace_command(kiln_layer_settings.trace, *traced->event, find_queue(traced->queue).number, category, name,
                       traced->queued_ns);
    if (traced->own)
        clReleaseEvent(traced->own);
    return has_waited || earlier % COLLECT_INTERVAL == COLLECT_INTERVAL - 1 ? collect_after(code) : code;
}

#define X(function, name, waits, params, ...)                                                                   \
    static cl_int CL_API_CALL traced_##function(cl_command_queue queue, UNWRAP params, cl_uint wait_count,      \
                                                const cl_event *wait, cl_event *event)                          \
    {                                                                                                           \
        kiln_traced traced;                                                                                     \
        cl_int code = function(queue, __VA_ARGS__, wait_count, wait, kiln_traced_begin(&traced, queue, event)); \
        return kiln_traced_end(&traced, code, "transfer", name, waits);                                         \
    }
#define UNWRAP(...) __VA_ARGS__
#include "layer/transfers.def"
#undef X

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                                    size_t offset, size_t size, cl_uint wait_count, const cl_event *wait,
                                    cl_event *event, cl_int *code)
{
    kiln_traced traced;
    void *mapped = clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, wait_count, wait,
                                      kiln_traced_begin(&traced, queue, event), code);
    kiln_traced_end(&traced, mapped ? CL_SUCCESS : CL_MAP_FAILURE, "transfer", "map", blocks);
    return mapped;
}

static void *CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                                   const size_t *origin, const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                                   cl_uint wait_count, const cl_event *wait, cl_event *event, cl_int *code)
{
    kiln_traced traced;
    void *mapped = clEnqueueMapImage(queue, image, blocks, flags, origin, region, row_pitch, slice_pitch, wait_count,
                                     wait, kiln_traced_begin(&traced, queue, event), code);
    kiln_traced_end(&traced, mapped ? CL_SUCCESS : CL_MAP_FAILURE, "transfer", "map image", blocks);
    return mapped;
}

void kiln_intercept_for_tracing(cl_icd_dispatch *table)
{
    if (!kiln_layer_settings.trace)
        return;
    table->clCreateCommandQueue = create_queue;
    table->clCreateCommandQueueWithProperties = create_queue_with_list;
    table->clGetCommandQueueInfo = queue_info;
    table->clReleaseCommandQueue = release_queue;
    table->clGetEventProfilingInfo = event_time;
    table->clFinish = finish;
    table->clWaitForEvents = wait_for_events;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueMapImage = map_image;
#define X(function, ...) table->function = traced_##function;
#include "layer/transfers.def"
#undef X
}
