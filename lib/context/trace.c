/* The file is valid JSON after every write, for a host may end without releasing anything. A process's contexts share
 * it, and the first to write empties it. */
#include "context/trace.h"

#include "base/file.h"
#include "base/json.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LOCK_WAIT_MS = 2000,
    /* Queues appear as threads, with numbers that no thread has. */
    FIRST_QUEUE_TRACK = 1 << 24
};

typedef struct command {
    cl_event event;
    unsigned queue;
    const char *category;
    char *name;
    uint64_t queued_ns;
} command;

struct kiln_trace {
    const kiln_logger *logger;
    char *path;
    uint64_t first_track;
    pthread_mutex_t lock;
    json_t *event; /* filled in anew for each, which costs far less than making one */
    kiln_buffer commands;
    kiln_queue_set named;
    bool failed;
};

kiln_trace *kiln_trace_new(const char *path, const kiln_logger *logger)
{
    static atomic_uint traces;
    const char *mark = strstr(path, "%p");
    char *own = mark ? kiln_format("%.*s%d%s", (int)(mark - path), path, (int)getpid(), mark + 2) : strdup(path);
    kiln_trace *trace = own ? calloc(1, sizeof *trace) : NULL;
    if (trace) {
        trace->logger = logger;
        trace->path = kiln_absolute_path(own);
        trace->first_track = FIRST_QUEUE_TRACK + (uint64_t)atomic_fetch_add(&traces, 1) * KILN_QUEUE_SLOTS;
        trace->event = json_pack("{ss si si sf sf ss ss}", "ph", "X", "pid", (int)getpid(), "tid", 0, "ts", 0.0, "dur",
                                 0.0, "cat", "", "name", "");
        pthread_mutex_init(&trace->lock, NULL);
    }
    free(own);
    if (trace && (!trace->path || !trace->event)) {
        kiln_trace_free(trace);
        return NULL;
    }
    return trace;
}

static json_t *name_event(const char *kind, uint64_t track, json_t *args)
{
    return json_pack("{ss ss si sI so}", "ph", "M", "name", kind, "pid", (int)getpid(), "tid", (json_int_t)track,
                     "args", args);
}

/* The file holds one array. The events take the place of its closing bracket, and bring their own. */
static bool append(int fd, const kiln_buffer *events)
{
    /* In a container each run may have the same process ID, so the file is known as ours by this as well. */
    static _Atomic uint64_t first_write_ns;
    atomic_compare_exchange_strong(&first_write_ns, &(uint64_t){0}, kiln_now_ns());
    json_t *args = json_pack("{ss sI}", "name", "clkiln", "run", (json_int_t)atomic_load(&first_write_ns));
    json_t *first = json_pack("[o]", name_event("process_name", 0, args));
    kiln_buffer head = {0}, found = {0};
    kiln_json_dump(&head, first, JSON_COMPACT);
    bool is_written = !head.failed && !events->failed && kiln_buffer_extend(&found, head.size - 1);
    off_t end = lseek(fd, 0, SEEK_END) - 1;
    if (is_written && (pread(fd, found.data, found.size, 0) != (ssize_t)found.size ||
                       memcmp(found.data, head.data, found.size) != 0)) {
        is_written = ftruncate(fd, 0) == 0 && kiln_write_at(fd, 0, kiln_buffer_bytes(&head));
        end = (off_t)head.size - 1;
    }
    is_written = is_written && kiln_write_at(fd, end, kiln_buffer_bytes(events));
    json_decref(first);
    kiln_buffer_free(&head);
    kiln_buffer_free(&found);
    return is_written;
}

/* Needs the lock, and consumes events. */
static void write_events(kiln_trace *trace, kiln_buffer *events)
{
    if (events->size && !trace->failed) {
        kiln_buffer_puts(events, "]");
        int fd = open(trace->path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
        trace->failed = fd < 0 || !kiln_lock(fd, 0, LOCK_WAIT_MS) || !append(fd, events);
        char cause[128];
        if (trace->failed)
            kiln_log(trace->logger, CLKILN_LOG_WARNING, "the trace %s stops here: %s", trace->path,
                     strerror_r(errno, cause, sizeof cause));
        kiln_unlock(fd);
    }
    kiln_buffer_free(events);
}

static void add_json(kiln_buffer *events, const json_t *event)
{
    kiln_buffer_puts(events, ",");
    kiln_json_dump(events, event, JSON_COMPACT | JSON_REAL_PRECISION(16));
}

/* Needs the lock. */
static void add_event(const kiln_trace *trace, kiln_buffer *events, uint64_t track, const char *category,
                      const char *name, uint64_t start_ns, uint64_t length_ns)
{
    json_integer_set(json_object_get(trace->event, "tid"), (json_int_t)track);
    json_real_set(json_object_get(trace->event, "ts"), (double)start_ns / 1000);
    json_real_set(json_object_get(trace->event, "dur"), (double)length_ns / 1000);
    events->failed |= json_string_set(json_object_get(trace->event, "cat"), category) != 0 ||
                      json_object_set_new(trace->event, "name", kiln_json_text(name)) != 0;
    add_json(events, trace->event);
}

void kiln_trace_span(kiln_trace *trace, const char *category, const char *name, uint64_t start_ns)
{
    if (!trace)
        return;
    kiln_buffer events = {0};
    uint64_t length_ns = kiln_now_ns() - start_ns;
    pthread_mutex_lock(&trace->lock);
    add_event(trace, &events, (uint64_t)gettid(), category, name, start_ns, length_ns);
    write_events(trace, &events);
    pthread_mutex_unlock(&trace->lock);
}

void kiln_trace_command(kiln_trace *trace, cl_event event, unsigned queue, const char *category, const char *name,
                        uint64_t queued_ns)
{
    if (!trace)
        return;
    command queued = {event, queue, category, strdup(name), queued_ns};
    pthread_mutex_lock(&trace->lock);
    if (queued.name)
        kiln_buffer_add(&trace->commands, &queued, sizeof queued);
    if (queued.name && !trace->commands.failed)
        clRetainEvent(event);
    else
        free(queued.name);
    pthread_mutex_unlock(&trace->lock);
}

/* The device's clock is its own. The moment of queueing is known on both, and ties them. */
static void add_command(kiln_trace *trace, kiln_buffer *events, const command *done)
{
    static const cl_profiling_info moments[] = {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START,
                                                CL_PROFILING_COMMAND_END};
    cl_ulong times[KILN_COUNT(moments)];
    for (size_t i = 0; i < KILN_COUNT(moments); i++)
        if (clGetEventProfilingInfo(done->event, moments[i], sizeof *times, &times[i], NULL) != CL_SUCCESS)
            return;
    uint64_t track = trace->first_track + done->queue;
    if (!(trace->named >> done->queue & 1)) {
        json_t *naming =
            name_event("thread_name", track, json_pack("{so}", "name", json_sprintf("queue %u", done->queue)));
        add_json(events, naming);
        json_decref(naming);
    }
    trace->named |= (kiln_queue_set)1 << done->queue;
    add_event(trace, events, track, done->category, done->name, done->queued_ns + (times[1] - times[0]),
              times[2] > times[1] ? times[2] - times[1] : 0);
}

void kiln_trace_collect(kiln_trace *trace)
{
    if (!trace)
        return;
    kiln_buffer events = {0};
    pthread_mutex_lock(&trace->lock);
    command *commands = KILN_ITEMS(&trace->commands, command);
    size_t kept = 0;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&trace->commands, command); i++) {
        if (!kiln_cl_event_is_done(commands[i].event)) {
            commands[kept++] = commands[i];
        } else {
            add_command(trace, &events, &commands[i]);
            clReleaseEvent(commands[i].event);
            free(commands[i].name);
        }
    }
    kiln_buffer_truncate(&trace->commands, kept * sizeof *commands);
    write_events(trace, &events);
    pthread_mutex_unlock(&trace->lock);
}

void kiln_trace_free(kiln_trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&trace->commands, command); i++) {
        clReleaseEvent(KILN_ITEMS(&trace->commands, command)[i].event);
        free(KILN_ITEMS(&trace->commands, command)[i].name);
    }
    kiln_buffer_free(&trace->commands);
    pthread_mutex_destroy(&trace->lock);
    json_decref(trace->event);
    free(trace->path);
    free(trace);
}
