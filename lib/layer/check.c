#include "layer/check.h"

#include "layer/report.h"
#include "layer/user-events.h"
#include "memory/mat.h"
#include "memory/shadows.h"

#include <stdlib.h>

typedef struct checked_buffer {
    cl_uint param;
    bool is_output;
    kiln_storage original;
    kiln_shadowed *shadowed;
} checked_buffer;

typedef struct checked_launch {
    const kiln_host_launch *host;
    checked_buffer *buffers;
    size_t count;
    kiln_shadows shadows;
} checked_launch;

static cl_int add_buffer(checked_launch *c, cl_uint param)
{
    const kiln_signature *signature = c->host->signature;
    const kiln_param *declared = signature && param < signature->param_count ? &signature->params[param] : NULL;
    checked_buffer *b = &c->buffers[c->count++];
    cl_mem_flags flags = 0;
    *b = (checked_buffer){.param = param, .original.id = c->host->args->items[param].memory};
    cl_int code = kiln_storage_locate(&b->original);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(b->original.id, CL_MEM_SIZE, sizeof(size_t), &b->original.size, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(b->original.id, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    b->is_output = !(flags & CL_MEM_READ_ONLY) && !(declared && kiln_is_read_only(declared));
    b->shadowed = kiln_shadows_add(&c->shadows, &b->original, 0);
    return code;
}

static bool has_image_of_a_buffer(const checked_launch *c)
{
    const kiln_host_args *args = c->host->args;
    for (const kiln_host_arg *arg = args->items; arg < args->items + args->count; arg++) {
        cl_mem buffer = NULL;
        if (arg->kind == KILN_HOST_IMAGE)
            clGetMemObjectInfo(arg->memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &buffer, NULL);
        for (size_t i = 0; buffer && i < c->count; i++)
            if (c->buffers[i].original.id == buffer || c->buffers[i].original.root == buffer)
                return true;
    }
    return false;
}

/* NULL, or why the launch cannot be checked. */
static const char *make_shadows(checked_launch *c)
{
    const kiln_host_args *args = c->host->args;
    cl_context context = NULL;
    c->buffers = calloc(args->count, sizeof *c->buffers);
    cl_int code = kiln_shadows_init(&c->shadows, args->count) && c->buffers ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; code == CL_SUCCESS && i < args->count; i++)
        if (args->items[i].kind == KILN_HOST_BUFFER)
            code = add_buffer(c, i);
    if (code == CL_SUCCESS && has_image_of_a_buffer(c))
        return "it is given both a buffer and an image that was made from it";
    if (code == CL_SUCCESS)
        code = clGetCommandQueueInfo(c->host->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    if (code == CL_SUCCESS)
        code = kiln_shadows_fill(&c->shadows, context, c->host->queue);
    return clFinish(c->host->queue) == CL_SUCCESS && code == CL_SUCCESS ? NULL : "its buffers could not be copied";
}

static cl_int run(const checked_launch *c, cl_event *event)
{
    kiln_host_launch on_shadows = *c->host;
    on_shadows.event = event;
    cl_int code = CL_SUCCESS;
    for (const checked_buffer *b = c->buffers; code == CL_SUCCESS && b < c->buffers + c->count; b++)
        code = clSetKernelArg(on_shadows.kernel, b->param, sizeof(cl_mem), &b->shadowed->copy.id);
    if (code == CL_SUCCESS)
        code = kiln_host_launch_enqueue(&on_shadows);
    if (code == CL_SUCCESS)
        code = clFinish(on_shadows.queue);
    for (const checked_buffer *b = c->buffers; b < c->buffers + c->count; b++)
        clSetKernelArg(on_shadows.kernel, b->param, sizeof(cl_mem), &b->original.id);
    return code;
}

/* Of the buffers that reach the guard, an output is the likeliest to have been written through. */
static const checked_buffer *buffer_beside(const checked_launch *c, const kiln_shadow *shadow, bool is_end)
{
    const checked_buffer *found = NULL;
    for (const checked_buffer *b = c->buffers; b < c->buffers + c->count; b++) {
        const kiln_storage *copy = &b->shadowed->copy;
        size_t distance = is_end ? shadow->size - copy->root_offset - copy->size : copy->root_offset;
        if (b->shadowed->shadow == shadow && distance == shadow->guard && (!found || b->is_output > found->is_output))
            found = b;
    }
    return found;
}

static void report_stray(const checked_launch *c, const checked_buffer *b, size_t byte)
{
    const kiln_signature *signature = c->host->signature;
    const kiln_storage *copy = &b->shadowed->copy;
    size_t element = signature && b->param < signature->param_count ? signature->params[b->param].size : 0;
    const kiln_layout elements = {.offset = copy->root_offset, .pixel_size = element ? element : 1};
    kiln_buffer text = {0};
    kiln_buffer_printf(&text, "kernel %s wrote outside ", c->host->name);
    kiln_param_cite(&text, signature, b->param);
    kiln_buffer_printf(&text, ", first at %s %td, which is %s of its %zu %s", element ? "index" : "byte",
                       kiln_index_at(&elements, byte), byte < copy->root_offset ? "before the start" : "past the end",
                       copy->size / elements.pixel_size, element ? "elements" : "bytes");
    kiln_report_error(kiln_buffer_text(&text));
    kiln_buffer_free(&text);
}

static cl_int check_guard(const checked_launch *c, const kiln_shadow *shadow, bool is_end)
{
    size_t offset = is_end ? shadow->size - shadow->guard : 0;
    unsigned char *bytes = malloc(shadow->guard);
    cl_int code =
        bytes ? clEnqueueReadBuffer(c->host->queue, shadow->id, CL_TRUE, offset, shadow->guard, bytes, 0, NULL, NULL)
              : CL_OUT_OF_HOST_MEMORY;
    size_t stray = code == CL_SUCCESS ? kiln_first_stray(NULL, bytes, shadow->guard, NULL, 0) : shadow->guard;
    free(bytes);
    const checked_buffer *buffer = stray < shadow->guard ? buffer_beside(c, shadow, is_end) : NULL;
    if (buffer)
        report_stray(c, buffer, offset + stray);
    /* CL_OUT_OF_RESOURCES is what a GPU gives for a fault, but hosts answer that by trying again with less memory. */
    return buffer ? CL_INVALID_OPERATION : code;
}

static cl_int copy_back_and_check(const checked_launch *c)
{
    cl_command_queue queue = c->host->queue;
    cl_int code = CL_SUCCESS;
    for (const checked_buffer *b = c->buffers; code == CL_SUCCESS && b < c->buffers + c->count; b++)
        if (b->is_output)
            code = clEnqueueCopyBuffer(queue, b->shadowed->shadow->id, b->original.id, b->shadowed->copy.root_offset, 0,
                                       b->original.size, 0, NULL, NULL);
    for (size_t i = 0; code == CL_SUCCESS && i < 2 * c->shadows.count; i++)
        code = check_guard(c, &c->shadows.items[i / 2], i % 2);
    cl_int finished = clFinish(queue);
    return code != CL_SUCCESS ? code : finished;
}

static cl_int launch_unchecked(const kiln_host_launch *l, const char *obstacle)
{
    cl_int code = kiln_host_launch_enqueue(l);
    if (code == CL_SUCCESS)
        kiln_log(&kiln_layer_logger, CLKILN_LOG_WARNING, "a launch of kernel %s was not checked, because %s", l->name,
                 obstacle);
    return code;
}

static bool has_buffers(const kiln_host_args *args)
{
    for (size_t i = 0; i < args->count; i++)
        if (args->items[i].kind == KILN_HOST_BUFFER)
            return true;
    return false;
}

cl_int kiln_check_launch(const kiln_host_launch *l)
{
    /* Two queues that write different parts of one buffer could otherwise each copy the other's old bytes back. */
    static pthread_mutex_t launching = PTHREAD_MUTEX_INITIALIZER;
    if (!has_buffers(l->args) || kiln_host_launch_is_from_library(l))
        return kiln_host_launch_enqueue(l);
    if (!kiln_host_may_wait())
        return launch_unchecked(l, "checking has to wait, and a user event has not been set yet");
    /* The driver has its own answer to a bad queue or wait list. */
    if (clFinish(l->queue) != CL_SUCCESS || (l->wait_count && clWaitForEvents(l->wait_count, l->wait) != CL_SUCCESS))
        return kiln_host_launch_enqueue(l);
    checked_launch c = {.host = l};
    cl_event event = NULL;
    pthread_mutex_lock(&launching);
    const char *obstacle = make_shadows(&c);
    cl_int code = obstacle ? CL_SUCCESS : run(&c, l->event ? &event : NULL);
    if (!obstacle && code == CL_SUCCESS)
        code = copy_back_and_check(&c);
    pthread_mutex_unlock(&launching);
    kiln_shadows_free(&c.shadows);
    free(c.buffers);
    if (event && code == CL_SUCCESS)
        *l->event = event;
    else if (event)
        clReleaseEvent(event);
    return obstacle ? launch_unchecked(l, obstacle) : code;
}
