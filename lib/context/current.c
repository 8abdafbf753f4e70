/* The threads' current contexts. */
#include "base/file.h"
#include "base/table.h"
#include "context/context.h"

#include <stdlib.h>

/* An implicit context, which the threads on one device share. */
typedef struct shared_context {
    clkiln_context *context;
    size_t threads;
    bool is_stale; /* the binary path has changed since, so no other thread joins it */
    struct shared_context *next;
} shared_context;

typedef struct choice {
    clkiln_context *context;
    shared_context *shared; /* NULL for one of the caller's */
} choice;

typedef struct thread_state {
    choice preferred, cpu;
    bool acceleration_off;
} thread_state;

static struct {
    pthread_once_t once;
    pthread_key_t key;
    bool has_key;
    pthread_mutex_t lock;
    shared_context *contexts;
    char *binary_path;
} process = {.once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER};

static void leave(choice *chosen)
{
    shared_context *shared = chosen->shared;
    bool last = true;
    if (shared) {
        pthread_mutex_lock(&process.lock);
        last = --shared->threads == 0;
        if (last)
            LL_DELETE(process.contexts, shared);
        pthread_mutex_unlock(&process.lock);
    }
    if (last) {
        clkiln_context_unref(chosen->context);
        free(shared);
    }
    *chosen = (choice){0};
}

static void end_thread(void *value)
{
    thread_state *state = value;
    if (!state || kiln_forked())
        return;
    leave(&state->preferred);
    leave(&state->cpu);
    free(state);
}

static void make_key(void)
{
    process.has_key = pthread_key_create(&process.key, end_thread) == 0;
}

static thread_state *state_if_any(void)
{
    pthread_once(&process.once, make_key);
    return process.has_key ? pthread_getspecific(process.key) : NULL;
}

static clkiln_status get_state(thread_state **state, clkiln_error **error)
{
    *state = state_if_any();
    if (*state)
        return CLKILN_OK;
    *state = process.has_key ? calloc(1, sizeof **state) : NULL;
    if (*state && pthread_setspecific(process.key, *state) == 0)
        return CLKILN_OK;
    free(*state);
    return KILN_FAIL_MEMORY(error);
}

static shared_context *find_or_make(clkiln_device *device, clkiln_error **error)
{
    shared_context *shared = process.contexts;
    while (shared && (shared->is_stale || shared->context->device->id != device->id))
        shared = shared->next;
    if (shared)
        return shared;
    shared = kiln_allocated(calloc(1, sizeof *shared), error);
    if (!shared)
        return NULL;
    shared->context = clkiln_context_new(CLKILN_CONTEXT(.device = device, .binary_path = process.binary_path), error);
    if (!shared->context) {
        free(shared);
        return NULL;
    }
    LL_PREPEND(process.contexts, shared);
    return shared;
}

/* Takes over device, or else the error that came instead. */
static clkiln_status join(choice *chosen, clkiln_device *device, clkiln_error *failure, clkiln_error **error)
{
    pthread_mutex_lock(&process.lock);
    shared_context *shared = device ? find_or_make(device, &failure) : NULL;
    if (shared)
        shared->threads++;
    pthread_mutex_unlock(&process.lock);
    clkiln_device_unref(device);
    if (shared) {
        leave(chosen);
        *chosen = (choice){shared->context, shared};
    }
    return kiln_forward(error, failure);
}

static clkiln_status join_selected(choice *chosen, const char *selector, clkiln_error **error)
{
    clkiln_error *failure = NULL;
    clkiln_device *device = clkiln_device_new(selector, &failure);
    return join(chosen, device, failure, error);
}

size_t clkiln_device_count(void)
{
    clkiln_device_list *list = clkiln_device_list_new(NULL, NULL);
    size_t count = clkiln_device_list_count(list);
    clkiln_device_list_unref(list);
    return count;
}

clkiln_context *clkiln_current_context(clkiln_error **error)
{
    thread_state *state;
    if (KILN_ENTER_CL(error, true, "") != CLKILN_OK || get_state(&state, error) != CLKILN_OK)
        return NULL;
    if (state->acceleration_off)
        return state->cpu.context;
    if (!state->preferred.context)
        join_selected(&state->preferred, NULL, error);
    return state->preferred.context;
}

clkiln_status clkiln_current_set_device(size_t index, clkiln_error **error)
{
    thread_state *state;
    clkiln_status status = KILN_ENTER_CL(error, true, "");
    if (status == CLKILN_OK)
        status = get_state(&state, error);
    if (status != CLKILN_OK)
        return status;
    clkiln_error *failure = NULL;
    clkiln_device_list *list = clkiln_device_list_new(NULL, &failure);
    clkiln_device *device = clkiln_device_ref(clkiln_device_list_get(list, index));
    if (!device)
        kiln_raise(&failure, CLKILN_ERROR_NO_DEVICE, "there is no device %zu; there are %zu devices, numbered from 0",
                   index, clkiln_device_list_count(list));
    clkiln_device_list_unref(list);
    status = join(&state->preferred, device, failure, error);
    state->acceleration_off &= status != CLKILN_OK;
    return status;
}

clkiln_status clkiln_current_set_context(clkiln_context *context, clkiln_error **error)
{
    thread_state *state;
    clkiln_status status = KILN_ENTER_CL(error, context, "a context");
    if (status == CLKILN_OK)
        status = get_state(&state, error);
    if (status != CLKILN_OK)
        return status;
    clkiln_context_ref(context);
    leave(&state->preferred);
    state->preferred.context = context;
    state->acceleration_off = false;
    return CLKILN_OK;
}

void clkiln_current_reset(void)
{
    thread_state *state = state_if_any();
    if (state)
        pthread_setspecific(process.key, NULL);
    end_thread(state);
}

clkiln_status clkiln_current_set_acceleration(bool on, clkiln_error **error)
{
    thread_state *state;
    clkiln_status status = KILN_ENTER_CL(error, true, "");
    if (status == CLKILN_OK)
        status = get_state(&state, error);
    if (status == CLKILN_OK && !on && !state->cpu.context)
        status = join_selected(&state->cpu, "cpu", error);
    if (status == CLKILN_OK)
        state->acceleration_off = !on;
    return status;
}

bool clkiln_current_acceleration(void)
{
    const thread_state *state = state_if_any();
    return !state || !state->acceleration_off;
}

clkiln_status clkiln_current_set_binary_path(const char *path, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_CL(error, true, "");
    if (status != CLKILN_OK)
        return status;
    char *copy = path && *path ? kiln_absolute_path(path) : NULL;
    if (path && *path && !copy)
        return KILN_FAIL_MEMORY(error);
    pthread_mutex_lock(&process.lock);
    bool changed = !kiln_bytes_equal(kiln_bytes_of(copy), kiln_bytes_of(process.binary_path));
    free(process.binary_path);
    process.binary_path = copy;
    for (shared_context *shared = process.contexts; shared; shared = shared->next)
        shared->is_stale |= changed;
    pthread_mutex_unlock(&process.lock);
    return CLKILN_OK;
}
