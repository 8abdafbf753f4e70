#include "worker/workers.h"

#include "context/context.h"
#include "worker/channel.h"
#include "worker/message.h"
#include "worker/process.h"

#include <poll.h>
#include <sched.h>
#include <stdlib.h>

enum {
    POLL_MS = 100
};

typedef struct task {
    bool is_open;
    size_t tag;
    kiln_buffer request;
    double timeout, deadline; /* in seconds */
} task;

typedef struct slot {
    kiln_process process;
    bool is_up; /* it is past opening its device */
    task task;  /* with no process, it is waiting for one */
} slot;

struct kiln_workers {
    kiln_workers_desc desc;
    kiln_logger logger;
    kiln_buffer setup;
    size_t open_count;
    bool is_stopped;
    clkiln_error *start_failure;
    kiln_worker local; /* serves in this process */
    struct pollfd *polled;
    slot slots[];
};

static double now(void)
{
    return (double)kiln_now_ns() / 1e9;
}

static size_t processor_count(void)
{
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 ? (size_t)CPU_COUNT(&processors) : 1;
}

/* The descriptor borrows from the context and from system_path. */
static clkiln_context_desc describe(const clkiln_context *context, kiln_buffer *system_path)
{
    for (size_t i = 0; clkiln_context_system_path(context, i); i++)
        kiln_buffer_printf(system_path, "%s:", clkiln_context_system_path(context, i));
    const kiln_cache *cache = &context->cache;
    return *CLKILN_CONTEXT(.device = context->device, .log = context->logger.write, .log_user = context->logger.user,
                           .binary_path = clkiln_context_binary_path(context),
                           .system_path = kiln_buffer_text(system_path), .cache_mode = cache->mode,
                           .cache_limit = cache->limit, .cache_shared = cache->shared,
                           .compile_wait_ms = cache->wait_ms, .idle_program_limit = context->idle_program_limit,
                           .pool_limit = context->pool_limit,
                           .kernel_path = context->kernel_path ? context->kernel_path : "");
}

kiln_workers *kiln_workers_new(const kiln_workers_desc *desc, clkiln_error **error)
{
    size_t limit = desc->limit ? desc->limit : processor_count();
    if (limit > KILN_MAX_WORKERS) {
        kiln_raise(error, CLKILN_ERROR_LIMIT, "%zu jobs were asked for, and the limit is %d", limit, KILN_MAX_WORKERS);
        return NULL;
    }
    kiln_workers *pool = calloc(1, sizeof *pool + limit * sizeof(slot));
    if (!pool) {
        kiln_raise_memory(error);
        return NULL;
    }
    kiln_buffer system_path = {0};
    clkiln_context_desc context = desc->context ? describe(desc->context, &system_path) : *desc->context_desc;
    pool->desc = *desc;
    pool->desc.limit = limit;
    pool->logger = (kiln_logger){context.log, context.log_user};
    pool->polled = calloc(limit, sizeof *pool->polled);
    kiln_worker_put_setup(&pool->setup, &context, desc->setup);
    bool is_made = pool->polled && !pool->setup.failed && !system_path.failed;
    kiln_buffer_free(&system_path);
    if (is_made)
        return pool;
    kiln_raise_memory(error);
    kiln_workers_free(pool);
    return NULL;
}

static void close_task(kiln_workers *pool, task *t)
{
    pool->open_count -= t->is_open;
    kiln_buffer_free(&t->request);
    *t = (task){0};
}

static void end_local_worker(kiln_workers *pool)
{
    if (pool->local.state && pool->desc.service->release)
        pool->desc.service->release(pool->local.state);
    clkiln_context_unref(pool->local.context);
    pool->local = (kiln_worker){0};
}

void kiln_workers_restart(kiln_workers *pool)
{
    slot *end = pool->slots + pool->desc.limit;
    for (slot *s = pool->slots; s < end; s++)
        if (s->process.pid)
            kiln_process_kill(&s->process);
    for (slot *s = pool->slots; s < end; s++) {
        if (s->process.pid)
            kiln_process_end(&s->process, "", NULL);
        close_task(pool, &s->task);
    }
    end_local_worker(pool);
}

void kiln_workers_free(kiln_workers *pool)
{
    if (!pool)
        return;
    kiln_workers_restart(pool);
    clkiln_error_free(pool->start_failure);
    kiln_buffer_free(&pool->setup);
    free(pool->polled);
    free(pool);
}

bool kiln_workers_have_room(const kiln_workers *pool)
{
    return pool->open_count < pool->desc.limit && !pool->is_stopped;
}

bool kiln_workers_are_stopped(const kiln_workers *pool)
{
    return pool->is_stopped;
}

const char *kiln_workers_in_process_reason(const kiln_workers *pool)
{
    return pool->start_failure ? clkiln_error_message(pool->start_failure) : NULL;
}

static void deliver(slot *s)
{
    s->task.deadline = s->task.timeout > 0 ? now() + s->task.timeout : 0;
    /* If the worker is dead, the wait finds that out. */
    if (!s->task.request.failed)
        kiln_channel_send(s->process.socket, KILN_MESSAGE_FROM_OWNER, kiln_buffer_bytes(&s->task.request));
}

void kiln_workers_send(kiln_workers *pool, size_t tag, kiln_buffer *request, double timeout_seconds)
{
    slot *s = pool->slots;
    while (s->task.is_open)
        s++;
    s->task = (task){.is_open = true, .tag = tag, .request = *request, .timeout = timeout_seconds};
    *request = (kiln_buffer){0};
    pool->open_count++;
    if (s->process.pid)
        deliver(s);
}

/* If others are running, they take over the work. Otherwise it is done in this process from now on. */
static bool start(kiln_workers *pool, slot *s, bool is_alone)
{
    clkiln_status status =
        kiln_process_start(&s->process, pool->desc.service->name, is_alone ? &pool->start_failure : NULL);
    if (pool->start_failure)
        kiln_log(&pool->logger, CLKILN_LOG_WARNING,
                 "working in this process, where a crash is not survived and cache entries may stay portable: %s",
                 kiln_workers_in_process_reason(pool));
    if (status != CLKILN_OK)
        return false;
    s->is_up = false;
    kiln_channel_send(s->process.socket, KILN_MESSAGE_FROM_OWNER, kiln_buffer_bytes(&pool->setup));
    deliver(s);
    return true;
}

/* NVIDIA's driver opens one context at a time, each for as long as a few builds take. Workers started all at once would
 * all come up late, so they start a few at a time, and one that is free takes a request that waits. */
static void assign_waiting_tasks(kiln_workers *pool)
{
    slot *end = pool->slots + pool->desc.limit, *idle = pool->slots;
    size_t up = 0, starting = 0;
    for (const slot *s = pool->slots; s < end; s++) {
        up += s->process.pid && s->is_up;
        starting += s->process.pid && !s->is_up;
    }
    for (slot *s = pool->slots; s < end; s++) {
        if (s->process.pid || !s->task.is_open)
            continue;
        while (idle < end && (!idle->process.pid || idle->task.is_open))
            idle++;
        if (idle < end) {
            idle->task = s->task;
            s->task = (task){0};
            deliver(idle);
        } else if (starting >= 2 + up / 8 || !start(pool, s, up + starting == 0)) {
            return;
        } else {
            starting++;
        }
    }
}

static void serve_locally(kiln_workers *pool, const task *t, kiln_outcome *outcome)
{
    kiln_worker *worker = &pool->local;
    if (!worker->desc.struct_size) {
        *worker = kiln_worker_from_setup(kiln_buffer_bytes(&pool->setup));
        worker->context = clkiln_context_ref(pool->desc.context);
        worker->answer = pool->desc.answer;
        worker->user = pool->desc.user;
    }
    pool->desc.service->serve(worker, &(kiln_reader){.rest = kiln_buffer_bytes(&t->request)}, &outcome->storage,
                              &outcome->error);
    kiln_buffer_check(&outcome->storage, &outcome->error);
    outcome->reply.rest = kiln_buffer_bytes(&outcome->storage);
    if (worker->is_spent)
        end_local_worker(pool);
}

/* False if memory runs out. */
static bool answer(const kiln_workers *pool, slot *s, kiln_bytes question)
{
    kiln_buffer text = {0};
    double asked = now();
    pool->desc.answer(pool->desc.user, &(kiln_reader){.rest = question}, &text);
    bool is_answered = !text.failed;
    if (is_answered)
        kiln_channel_send(s->process.socket, KILN_MESSAGE_FROM_OWNER, kiln_buffer_bytes(&text));
    if (s->task.deadline > 0)
        s->task.deadline += now() - asked;
    kiln_buffer_free(&text);
    return is_answered;
}

/* Takes a message from the worker, or learns that it has died. Returns whether that settles its task. */
static bool receive(kiln_workers *pool, slot *s, kiln_outcome *outcome)
{
    kiln_message_kind kind = KILN_MESSAGE_HELLO;
    bool is_received = kiln_channel_receive(s->process.socket, &kind, &outcome->storage);
    kiln_bytes body = kiln_buffer_bytes(&outcome->storage);
    if (outcome->storage.failed || (is_received && kind == KILN_MESSAGE_QUESTION && !answer(pool, s, body))) {
        kiln_raise_memory(&outcome->error);
        kiln_process_end(&s->process, "", NULL);
    } else if (!is_received) {
        outcome->ending = KILN_CRASHED;
        kiln_process_end(&s->process, "the driver", &outcome->error);
    } else if (kind == KILN_MESSAGE_REPLY || kind == KILN_MESSAGE_LAST_REPLY) {
        s->is_up = true;
        outcome->reply.rest = body;
        kiln_get_error(&outcome->reply, &outcome->error);
        if (kind == KILN_MESSAGE_LAST_REPLY)
            kiln_process_end(&s->process, "", NULL);
    } else {
        s->is_up |= kind == KILN_MESSAGE_DEVICE_IS_OPEN;
        if (kind == KILN_MESSAGE_WARNING)
            kiln_log(&pool->logger, CLKILN_LOG_WARNING, "%s", body.data);
        kiln_buffer_free(&outcome->storage);
        return false;
    }
    return true;
}

/* Returns whether the slot's task has an outcome. */
static bool settle(kiln_workers *pool, slot *s, bool is_readable, kiln_outcome *outcome)
{
    if (s->task.request.failed) {
        kiln_raise_memory(&outcome->error);
    } else if (pool->desc.in_process || pool->start_failure) {
        serve_locally(pool, &s->task, outcome);
    } else if (is_readable) {
        return receive(pool, s, outcome);
    } else if (s->process.pid && kiln_process_has_ended(&s->process)) {
        /* A process that was forked meanwhile may hold the worker's end of the socket open. */
        outcome->ending = KILN_CRASHED;
        kiln_process_end(&s->process, "the driver", &outcome->error);
    } else if (s->task.deadline > 0 && now() >= s->task.deadline) {
        outcome->ending = KILN_TIMED_OUT;
        kiln_raise(&outcome->error, CLKILN_ERROR_DRIVER, "the driver did not answer in time");
        kiln_process_end(&s->process, "", NULL);
    } else {
        return false;
    }
    return true;
}

static void poll_workers(kiln_workers *pool)
{
    size_t count = 0; /* no more than is needed, since poll refuses more entries than a process may have descriptors */
    for (size_t i = 0; i < pool->desc.limit; i++) {
        const slot *s = &pool->slots[i];
        bool is_working = s->task.is_open && s->process.pid;
        pool->polled[i] = (struct pollfd){.fd = is_working ? s->process.socket : -1, .events = POLLIN};
        count = is_working ? i + 1 : count;
    }
    /* A signal cuts this short only if nothing is readable, so the deadlines can be checked all the same. */
    poll(pool->polled, count, count ? POLL_MS : 0);
}

bool kiln_workers_wait(kiln_workers *pool, kiln_outcome *outcome)
{
    *outcome = (kiln_outcome){0};
    while (pool->open_count) {
        pool->is_stopped = pool->is_stopped || (pool->desc.should_stop && pool->desc.should_stop(pool->desc.user));
        if (pool->is_stopped)
            break;
        if (!pool->desc.in_process && !pool->start_failure)
            assign_waiting_tasks(pool);
        poll_workers(pool);
        for (size_t i = 0; i < pool->desc.limit; i++) {
            slot *s = &pool->slots[i];
            if (s->task.is_open && settle(pool, s, pool->polled[i].revents != 0, outcome)) {
                outcome->tag = s->task.tag;
                close_task(pool, &s->task);
                return true;
            }
        }
    }
    return false;
}

void kiln_outcome_free(kiln_outcome *outcome)
{
    clkiln_error_free(outcome->error);
    kiln_buffer_free(&outcome->storage);
    *outcome = (kiln_outcome){0};
}
