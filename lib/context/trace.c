/* The file is valid JSON after every write, for a host may end without releasing anything. A process's contexts share
 * it, and the first to write empties it. */
#include "context/trace.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TAIL "\n]\n"

enum {
    LOCK_WAIT_MS = 2000,
    /* Queues appear as threads, with numbers that no thread has. */
    FIRST_QUEUE_TRACK = 1 << 24
};

typedef struct command {
    cl_event event;
    unsigned queue;
    const char *category;
    char name[96];
    uint64_t queued_ns;
} command;

struct kiln_trace {
    const kiln_logger *logger;
    char *path;
    uint64_t first_track;
    pthread_mutex_t lock;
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
        pthread_mutex_init(&trace->lock, NULL);
    }
    free(own);
    if (trace && !trace->path) {
        kiln_trace_free(trace);
        return NULL;
    }
    return trace;
}

static bool append(int fd, const kiln_buffer *events)
{
    /* In a container each run may have the same process ID, so the file is known as ours by this as well. */
    static _Atomic uint64_t first_write_ns;
    atomic_compare_exchange_strong(&first_write_ns, &(uint64_t){0}, kiln_now_ns());
    char head[160], found[sizeof head];
    size_t head_size = (size_t)snprintf(
        head, sizeof head,
        "[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"clkiln\",\"run\":%" PRIu64 "}}",
        (int)getpid(), atomic_load(&first_write_ns));
    off_t end = lseek(fd, 0, SEEK_END) - (off_t)strlen(TAIL);
    if (pread(fd, found, head_size, 0) != (ssize_t)head_size || memcmp(found, head, head_size) != 0) {
        if (ftruncate(fd, 0) != 0 || pwrite(fd, head, head_size, 0) != (ssize_t)head_size)
            return false;
        end = (off_t)head_size;
    }
    return pwrite(fd, events->data, events->size, end) == (ssize_t)events->size;
}

/* Needs the lock, and consumes events. */
static void write_events(kiln_trace *trace, kiln_buffer *events)
{
    if (events->size && !trace->failed) {
        kiln_buffer_puts(events, TAIL);
        int fd = open(trace->path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
        trace->failed = events->failed || fd < 0 || !kiln_lock(fd, 0, LOCK_WAIT_MS) || !append(fd, events);
        char cause[128];
        if (trace->failed)
            kiln_log(trace->logger, CLKILN_LOG_WARNING, "the trace %s stops here: %s", trace->path,
                     strerror_r(errno, cause, sizeof cause));
        kiln_unlock(fd);
    }
    kiln_buffer_free(events);
}

static void add_event(kiln_buffer *events, uint64_t track, const char *category, const char *name, uint64_t start_ns,
                      uint64_t length_ns)
{
    kiln_buffer_printf(events,
                       ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRIu64 ",\"ts\":%" PRIu64 ".%03u,\"dur\":%" PRIu64
                       ".%03u,\"cat\":\"%s\",\"name\":",
                       (int)getpid(), track, start_ns / 1000, (unsigned)(start_ns % 1000), length_ns / 1000,
                       (unsigned)(length_ns % 1000), category);
    kiln_buffer_json(events, kiln_bytes_of(name));
    kiln_buffer_puts(events, "}");
}

void kiln_trace_span(kiln_trace *trace, const char *category, const char *name, uint64_t start_ns)
{
    if (!trace)
        return;
    kiln_buffer events = {0};
    add_event(&events, (uint64_t)gettid(), category, name, start_ns, kiln_now_ns() - start_ns);
    pthread_mutex_lock(&trace->lock);
    write_events(trace, &events);
    pthread_mutex_unlock(&trace->lock);
}

void kiln_trace_command(kiln_trace *trace, cl_event event, unsigned queue, const char *category, const char *name,
                        uint64_t queued_ns)
{
    if (!trace)
        return;
    command queued = {.event = event, .queue = queue, .category = category, .queued_ns = queued_ns};
    snprintf(queued.name, sizeof queued.name, "%s", name);
    pthread_mutex_lock(&trace->lock);
    kiln_buffer_add(&trace->commands, &queued, sizeof queued);
    if (!trace->commands.failed)
        clRetainEvent(event);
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
    if (!(trace->named >> done->queue & 1))
        kiln_buffer_printf(events,
                           ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%" PRIu64
                           ",\"args\":{\"name\":\"queue %u\"}}",
                           (int)getpid(), track, done->queue);
    trace->named |= (kiln_queue_set)1 << done->queue;
    add_event(events, track, done->category, done->name, done->queued_ns + (times[1] - times[0]),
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
    for (size_t i = 0; i < KILN_ITEM_COUNT(&trace->commands, command); i++)
        clReleaseEvent(KILN_ITEMS(&trace->commands, command)[i].event);
    kiln_buffer_free(&trace->commands);
    pthread_mutex_destroy(&trace->lock);
    free(trace->path);
    free(trace);
}
