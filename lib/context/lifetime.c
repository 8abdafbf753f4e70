/* Making, flushing and destroying a context. */
#include "base/file.h"
#include "context/capture-request.h"
#include "context/context.h"
#include "context/event.h"
#include "context/exit.h"
#include "context/queue.h"
#include "context/trace.h"

#include <stdlib.h>

enum {
    DEFAULT_IDLE_PROGRAMS = 256
};

/* False if memory runs out. */
static bool take_folder(const char *given, const char *setting, char **folder)
{
    const char *path = given ? given : kiln_setting(setting);
    *folder = path && *path ? kiln_absolute_path(path) : NULL;
    return *folder || !path || !*path;
}

static void log_in_turn(void *user, clkiln_log_level level, const char *message)
{
    clkiln_context *context = user;
    pthread_mutex_lock(&context->log_lock);
    context->callers_logger.write(context->callers_logger.user, level, message);
    pthread_mutex_unlock(&context->log_lock);
}

clkiln_status kiln_check_setting(bool *is_on, clkiln_error **error)
{
    const char *value = kiln_setting("CLKILN_CHECK");
    *is_on = value && strcmp(value, "1") == 0;
    if (*is_on || !value || strcmp(value, "0") == 0)
        return CLKILN_OK;
    return KILN_FAIL(error, CLKILN_ERROR_INVALID, "CLKILN_CHECK is '%s', and must be 1 or 0", value);
}

static clkiln_status apply_settings(clkiln_context *context, const clkiln_context_desc *desc, clkiln_error **error)
{
    context->callers_logger = (kiln_logger){desc->log, desc->log_user};
    context->logger = (kiln_logger){desc->log ? log_in_turn : NULL, context};
    if (kiln_check_setting(&context->is_checked, error) != CLKILN_OK)
        return CLKILN_ERROR_INVALID;
    context->idle_program_limit = desc->idle_program_limit ? desc->idle_program_limit : DEFAULT_IDLE_PROGRAMS;
    if (!take_folder(desc->record_path, "CLKILN_RECORD", &context->record_path) ||
        !take_folder(desc->kernel_path, "CLKILN_KERNEL_PATH", &context->kernel_path))
        return KILN_FAIL_MEMORY(error);
    clkiln_status status = kiln_capture_request_read(NULL, &context->capture, error);
    if (status != CLKILN_OK)
        return status;
    const char *trace_path = desc->trace_path ? desc->trace_path : kiln_setting("CLKILN_TRACE");
    if (trace_path && *trace_path) {
        context->trace = kiln_trace_new(trace_path, &context->logger);
        if (!context->trace)
            return KILN_FAIL_MEMORY(error);
    }
    context->cache = (kiln_cache){.mode = desc->cache_mode,
                                  .limit = desc->cache_limit,
                                  .wait_ms = desc->compile_wait_ms,
                                  .shared = desc->cache_shared,
                                  .logger = &context->logger};
    return kiln_cache_init(&context->cache, desc->binary_path, desc->system_path, error);
}

static clkiln_status open_device(clkiln_context *context, const clkiln_context_desc *desc, cl_context given,
                                 clkiln_error **error)
{
    if (desc->device && desc->selector)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "give a context either .device or .selector, not both");
    clkiln_error *failure = NULL;
    context->device = desc->device ? clkiln_device_ref(desc->device) : clkiln_device_new(desc->selector, &failure);
    if (!context->device)
        return kiln_forward(error, failure);
    const clkiln_device *device = context->device;
    if (clkiln_device_unusable_reason(device))
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "clkiln cannot run on %s: %s", clkiln_device_name(device),
                         clkiln_device_unusable_reason(device));
    cl_int code = CL_SUCCESS;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)device->platform->id, 0};
    if (given)
        code = clRetainContext(given);
    cl_context id = given ? given : clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
    context->id = code == CL_SUCCESS ? id : NULL;
    context->pool_limit =
        desc->pool_limit ? desc->pool_limit : kiln_device_value(device, CLKILN_PROPERTY_GLOBAL_MEMORY) / 16;
    return KILN_CHECK_CL(error, code, "cannot open %s", clkiln_device_name(device));
}

clkiln_context *kiln_context_make(const clkiln_context_desc *desc, cl_context id, cl_command_queue queue,
                                  clkiln_error **error)
{
    clkiln_context *context = kiln_allocated(calloc(1, sizeof *context), error);
    if (!context)
        return NULL;
    atomic_init(&context->users, 1);
    atomic_init(&context->holds, 1);
    pthread_mutex_init(&context->lock, NULL);
    pthread_mutex_init(&context->log_lock, NULL);
    if (apply_settings(context, desc, error) == CLKILN_OK && open_device(context, desc, id, error) == CLKILN_OK &&
        kiln_queue_make(context, false, queue, &context->queue, error) == CLKILN_OK) {
        kiln_exit_watch(context);
        return context;
    }
    kiln_context_drop(context);
    return NULL;
}

clkiln_context *clkiln_context_new(const clkiln_context_desc *desc, clkiln_error **error)
{
    clkiln_context_desc ours;
    if (KILN_ENTER_CL(error, true, "") != CLKILN_OK || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK)
        return NULL;
    return kiln_context_make(&ours, NULL, NULL, error);
}

clkiln_context *clkiln_context_ref(clkiln_context *context)
{
    if (context)
        kiln_ref(&kiln_context_hold(context)->users);
    return context;
}

static clkiln_status flush(clkiln_context *context, clkiln_error **error)
{
    clkiln_status status = kiln_queues_finish(context, KILN_ALL_QUEUES, error);
    for (kiln_part_id id = 0; id < KILN_PART_COUNT; id++) {
        void *part = atomic_load(&context->parts[id]);
        if (part && context->part_types[id]->flush)
            context->part_types[id]->flush(part);
    }
    return status;
}

clkiln_status clkiln_context_flush_cache(clkiln_context *context, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_CL(error, context, "a context");
    return status == CLKILN_OK ? flush(context, error) : status;
}

void clkiln_context_unref(clkiln_context *context)
{
    if (!context || kiln_forked())
        return;
    if (kiln_unref(&context->users)) {
        if (!context->queue->refs)
            kiln_recorder_discard(&context->queue->recording);
        flush(context, NULL);
    }
    kiln_context_drop(context);
}

void kiln_context_flush_after_queue(clkiln_context *context)
{
    if (context->users)
        return;
    bool is_any_held = false;
    pthread_mutex_lock(&context->lock);
    for (const clkiln_queue *queue = context->queues; queue; queue = queue->next)
        is_any_held |= queue->refs != 0;
    pthread_mutex_unlock(&context->lock);
    if (!is_any_held)
        flush(context, NULL);
}

void kiln_context_drop(clkiln_context *context)
{
    if (!kiln_unref(&context->holds))
        return;
    /* Handles that outlived the caller's reference may have queued more. */
    kiln_queues_finish(context, KILN_ALL_QUEUES, NULL);
    kiln_exit_forget(context);
    kiln_user_events_free(context);
    for (kiln_part_id id = 0; id < KILN_PART_COUNT; id++)
        if (context->parts[id])
            context->part_types[id]->destroy(context->parts[id]);
    while (context->queues)
        kiln_queue_destroy(context->queues);
    kiln_trace_free(context->trace);
    if (context->id)
        clReleaseContext(context->id);
    clkiln_device_unref(context->device);
    kiln_cache_free(&context->cache);
    pthread_mutex_destroy(&context->lock);
    pthread_mutex_destroy(&context->log_lock);
    free(context->record_path);
    free(context->kernel_path);
    free(context);
}
