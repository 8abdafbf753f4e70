#include "context/exit.h"

#include "base/table.h"
#include "context/event.h"

#include <stdlib.h>
#include <unistd.h>

/* A kernel may never end, and the process must. Work behind a user event that is still unset is unlikely to start now.
 */
#define LIMIT_NS ((uint64_t)30 * 1000000000)
#define HELD_LIMIT_NS ((uint64_t)1000000000)

/* What glibc runs a C++ thread_local's destructor with. */
extern int __cxa_thread_atexit_impl(void (*function)(void *), void *object, void *library) __attribute__((weak));

static struct {
    pthread_once_t once;
    pthread_mutex_t lock;
    clkiln_context *contexts;
    bool has_given_up;
} process = {.once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER};

static void wait_for_contexts(void)
{
    if (kiln_forked())
        return;
    uint64_t start = kiln_now_ns();
    pthread_mutex_lock(&process.lock);
    for (clkiln_context *context = process.contexts; context && !process.has_given_up; context = context->next) {
        bool is_held = kiln_user_event_is_pending(context);
        if (!kiln_queues_finish_by(context, start + (is_held ? HELD_LIMIT_NS : LIMIT_NS)) && !is_held)
            process.has_given_up = true;
    }
    pthread_mutex_unlock(&process.lock);
}

static void end_main_thread(void *unused)
{
    (void)unused;
    wait_for_contexts();
}

/* atexit alone comes too late: LLVM registers destructors while it compiles, and the latest run first. The exiting
 * thread's own destructors run before all of those. */
__attribute__((constructor)) static void watch_main_thread(void)
{
    if (__cxa_thread_atexit_impl && gettid() == getpid())
        __cxa_thread_atexit_impl(end_main_thread, NULL, &process);
}

/* For when another thread calls exit, or has loaded the library. */
static void watch_other_threads(void)
{
    atexit(wait_for_contexts);
}

void kiln_exit_watch(clkiln_context *context)
{
    pthread_once(&process.once, watch_other_threads);
    pthread_mutex_lock(&process.lock);
    DL_APPEND(process.contexts, context);
    pthread_mutex_unlock(&process.lock);
}

void kiln_exit_forget(clkiln_context *context)
{
    pthread_mutex_lock(&process.lock);
    if (context->prev)
        DL_DELETE(process.contexts, context);
    pthread_mutex_unlock(&process.lock);
}
