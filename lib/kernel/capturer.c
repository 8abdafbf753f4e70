#include "kernel/capturer.h"

#include "base/file.h"
#include "kernel/kernel.h"
#include "manifest/capture-write.h"
#include "memory/image.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The memory that one argument reaches. */
struct kiln_capture_region {
    cl_mem memory; /* NULL if there is none */
    bool is_image;
    size_t offset, size;
    /* Regions alias if they have the same root and their bytes from `start` on meet. Host memory has no root. */
    cl_mem root;
    size_t start;
    bool is_placed;
    size_t position; /* in its captured buffer */
};

static struct {
    pthread_mutex_t lock;
    kiln_capturer *all;
    bool is_watched;
} deferred = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void warn(const kiln_capture_request *request, const kiln_logger *logger, bool is_kept, clkiln_error *error)
{
    kiln_log(logger->write ? logger : request->logger, CLKILN_LOG_WARNING,
             is_kept ? "the capture of %s lacks the launch's results: %s" : "%s was not captured: %s", request->kernel,
             clkiln_error_message(error));
    clkiln_error_free(error);
}

kiln_capturer *kiln_capturer_new(kiln_capture_request *request, const kiln_logger *logger, size_t arg_count)
{
    kiln_capturer made = {.request = request, .logger = logger, .folder = -1};
    made.capture = kiln_capture_allocate(arg_count, &made.error);
    if (made.capture)
        made.regions =
            kiln_capture_keep(made.capture, (kiln_bytes){NULL, arg_count * sizeof *made.regions}, &made.error);
    kiln_capturer *c = made.regions ? kiln_allocated(malloc(sizeof *c), &made.error) : NULL;
    if (c)
        return memcpy(c, &made, sizeof made);
    clkiln_capture_unref(made.capture);
    warn(request, logger, false, made.error);
    return NULL;
}

kiln_captured_arg *kiln_capturer_set(kiln_capturer *c, size_t index, const kiln_param *param, clkiln_arg value)
{
    char numbered[32];
    snprintf(numbered, sizeof numbered, "argument-%zu", index + 1);
    kiln_bytes name = param ? kiln_param_name(param) : (kiln_bytes){0};
    kiln_captured_arg *arg = &c->capture->args[index];
    arg->name = kiln_capture_keep(c->capture, kiln_is_captured_name(name) ? name : kiln_bytes_of(numbered), &c->error);
    arg->value = value;
    if (value.kind == CLKILN_ARG_MAT || value.kind == CLKILN_ARG_IMAGE || value.kind == CLKILN_ARG_SAMPLER)
        arg->value.value.bytes = NULL;
    else if (kiln_pointed_size(&value))
        arg->value.value.bytes =
            kiln_capture_keep(c->capture, (kiln_bytes){value.value.bytes, kiln_pointed_size(&value)}, &c->error);
    return arg;
}

void kiln_capturer_refuse(kiln_capturer *c, size_t index, const char *reason)
{
    if (!c->error)
        kiln_raise(&c->error, CLKILN_ERROR_UNSUPPORTED, "its argument %zu (%s) %s", index + 1,
                   c->capture->args[index].name, reason);
}

static void locate(kiln_capturer *c, size_t index, cl_mem memory)
{
    kiln_capture_region *region = &c->regions[index];
    kiln_storage where = {.id = memory};
    if (kiln_storage_locate(&where) != CL_SUCCESS)
        kiln_capturer_refuse(c, index, "is not a memory object that the driver will describe");
    region->root = where.address ? NULL : where.root;
    region->start = region->offset + kiln_storage_start(&where);
}

void kiln_capturer_set_buffer(kiln_capturer *c, size_t index, cl_mem buffer, size_t offset, size_t size)
{
    c->regions[index] = (kiln_capture_region){.memory = buffer, .offset = offset, .size = size};
    locate(c, index, buffer);
}

void kiln_capturer_set_image(kiln_capturer *c, size_t index, cl_mem image)
{
    kiln_captured_arg *arg = &c->capture->args[index];
    clkiln_image_desc shape = {0};
    const char *obstacle = kiln_image_describe(image, &shape);
    if (obstacle)
        kiln_capturer_refuse(c, index, obstacle);
    arg->shape = *CLKILN_MAT(.slices = shape.slices, .rows = shape.rows, .cols = shape.cols, .type = shape.type);
    arg->normalized = shape.normalized;
    size_t size = (shape.slices + !shape.slices) * shape.rows * shape.cols * clkiln_type_size(shape.type);
    c->regions[index] = (kiln_capture_region){.memory = image, .is_image = true, .size = size, .root = image};
    cl_mem buffer = NULL;
    if (clGetMemObjectInfo(image, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &buffer, NULL) == CL_SUCCESS && buffer)
        locate(c, index, buffer);
}

void kiln_capturer_set_sampler(kiln_capturer *c, size_t index, cl_sampler sampler)
{
    if (!kiln_sampler_describe(sampler, &c->capture->args[index].sampler))
        kiln_capturer_refuse(c, index, "is a sampler that clkiln cannot make");
}

/* The file gets the axes of the argument's matrix, or of a view's parent, as far as they divide the buffer. */
static clkiln_npy describe_values(const kiln_captured_arg *arg, size_t size)
{
    const clkiln_mat_desc *shape = &arg->shape;
    clkiln_npy npy = {.depth = shape->type ? clkiln_type_depth(shape->type) : CLKILN_U8, .size = size};
    npy.depth = size % kiln_scalars[npy.depth].size ? CLKILN_U8 : npy.depth;
    size_t value = kiln_scalars[npy.depth].size,
           pixel = shape->type ? clkiln_type_size(shape->type) : arg->element_size;
    size_t step = shape->step ? shape->step : shape->cols * pixel;
    size_t slice_step = shape->slice_step ? shape->slice_step : shape->rows * step;
    const size_t strides[] = {shape->slices ? slice_step : 0, arg->element_size ? 0 : step, pixel, value};
    for (size_t i = 0; i < KILN_COUNT(strides); i++) {
        if (!strides[i] || size % strides[i] || (i == KILN_COUNT(strides) - 1 && size == value))
            continue;
        npy.shape[npy.axes++] = size / strides[i];
        size = strides[i];
    }
    return npy;
}

/* Places in a new buffer the region of an argument, and every other that overlaps it or one of those. */
static void place(kiln_capturer *c, size_t first)
{
    clkiln_capture *capture = c->capture;
    const kiln_capture_region *leader = &c->regions[first];
    size_t buffer = capture->buffer_count++, start = leader->start, end = start + leader->size;
    for (size_t i = first; i < capture->info.arg_count; i++) {
        kiln_capture_region *r = &c->regions[i];
        if (!r->memory || r->is_placed || r->root != leader->root || r->start >= end || r->start + r->size <= start)
            continue;
        if (r->memory != leader->memory && (r->is_image || leader->is_image))
            kiln_capturer_refuse(c, r->is_image ? i : first,
                                 "is an image that shares its memory with another argument");
        r->is_placed = true;
        capture->args[i].buffer = buffer;
        start = r->start < start ? r->start : start;
        end = r->start + r->size > end ? r->start + r->size : end;
        i = first; /* the buffer may now reach regions that were passed over */
    }
    for (size_t i = first; i < capture->info.arg_count; i++) {
        kiln_captured_arg *arg = &capture->args[i];
        kiln_capture_region *r = &c->regions[i];
        if (!r->is_placed || arg->buffer != buffer)
            continue;
        r->position = r->start - start;
        arg->shape.offset += r->position;
        if (r->position && (arg->value.flags & CLKILN_PTR_ONLY) &&
            (!arg->element_size || (arg->value.flags & CLKILN_IGNORE_OFFSET)))
            kiln_capturer_refuse(c, i, "is the pointer of a sub-buffer that overlaps another argument; pass an array");
    }
    capture->buffers[buffer] = (kiln_captured_buffer){.name = capture->args[first].name,
                                                      .npy = describe_values(&capture->args[first], end - start)};
}

static void place_all(kiln_capturer *c)
{
    uint64_t total = 0;
    for (size_t i = 0; !c->error && i < c->capture->info.arg_count; i++) {
        if (!c->regions[i].memory || c->regions[i].is_placed)
            continue;
        place(c, i);
        total += c->capture->buffers[c->capture->args[i].buffer].npy.size;
        char reason[64];
        snprintf(reason, sizeof reason, "takes the capture past the limit of %" PRIu64 " GiB",
                 CLKILN_MAX_CAPTURE_BYTES >> 30);
        if (total > CLKILN_MAX_CAPTURE_BYTES)
            kiln_capturer_refuse(c, i, reason);
    }
}

/* For memory that the host has promised not to read. */
static cl_int read_through_copy(const kiln_capturer *c, const kiln_capture_region *r, const size_t pixels[3], void *to)
{
    cl_context context = NULL;
    cl_int code = clGetMemObjectInfo(r->memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_mem copy = code ? NULL : clCreateBuffer(context, CL_MEM_READ_WRITE, r->size, NULL, &code);
    cl_event copied = NULL;
    if (code == CL_SUCCESS)
        code = r->is_image
                   ? clEnqueueCopyImageToBuffer(c->queue, r->memory, copy, (size_t[3]){0}, pixels, 0, 0, NULL, &copied)
                   : clEnqueueCopyBuffer(c->queue, r->memory, copy, r->offset, 0, r->size, 0, NULL, &copied);
    if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(c->queue, copy, CL_FALSE, 0, r->size, to, 1, &copied, NULL);
    if (copied)
        clReleaseEvent(copied);
    if (copy)
        clReleaseMemObject(copy);
    return code;
}

static cl_int read_region(const kiln_capturer *c, size_t index, void *to)
{
    const kiln_capture_region *r = &c->regions[index];
    const clkiln_mat_desc *shape = &c->capture->args[index].shape;
    const size_t pixels[3] = {shape->cols, shape->rows, shape->slices + !shape->slices};
    for (const kiln_capture_region *earlier = c->regions; earlier < r; earlier++)
        if (earlier->memory == r->memory && earlier->offset == r->offset && earlier->size == r->size)
            return CL_SUCCESS;
    cl_mem_flags flags = 0;
    clGetMemObjectInfo(r->memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
        return read_through_copy(c, r, pixels, to);
    return r->is_image
               ? clEnqueueReadImage(c->queue, r->memory, CL_FALSE, (size_t[3]){0}, pixels, 0, 0, to, 0, NULL, NULL)
               : clEnqueueReadBuffer(c->queue, r->memory, CL_FALSE, r->offset, r->size, to, 0, NULL, NULL);
}

/* The barriers are for a queue that runs its commands out of order. */
static void queue_reads(kiln_capturer *c, bool is_after, cl_uint wait_count, const cl_event *wait)
{
    clkiln_capture *capture = c->capture;
    for (kiln_captured_buffer *b = capture->buffers; !c->error && b < capture->buffers + capture->buffer_count; b++)
        *(is_after ? &b->after : &b->before) = kiln_allocated(malloc(b->npy.size), &c->error);
    if (c->error)
        return;
    cl_int code = clEnqueueBarrierWithWaitList(c->queue, wait_count, wait, NULL);
    for (size_t i = 0; code == CL_SUCCESS && i < capture->info.arg_count; i++) {
        const kiln_captured_buffer *b = &capture->buffers[capture->args[i].buffer];
        if (c->regions[i].memory)
            code = read_region(c, i, (char *)(is_after ? b->after : b->before) + c->regions[i].position);
    }
    if (c->reads_done)
        clReleaseEvent(c->reads_done);
    c->reads_done = NULL;
    cl_int ending = clEnqueueBarrierWithWaitList(c->queue, 0, NULL, &c->reads_done);
    if (ending == CL_SUCCESS)
        clFlush(c->queue);
    else
        clFinish(c->queue);
    code = code ? code : ending;
    (void)KILN_CHECK_CL(&c->error, code, "the driver will not read the arguments");
}

static void wait_for_reads(kiln_capturer *c)
{
    cl_int code = c->reads_done ? clWaitForEvents(1, &c->reads_done) : CL_SUCCESS;
    (void)KILN_CHECK_CL(&c->error, code, "work on the queue has failed");
}

static void describe_program(kiln_capturer *c, const kiln_build *build)
{
    clkiln_capture *capture = c->capture;
    clkiln_capture_info *info = &capture->info;
    const kiln_unit *unit = build->request.unit;
    if (!unit) {
        kiln_raise(&c->error, CLKILN_ERROR_UNSUPPORTED, "its program came as a binary, with no source");
        return;
    }
    info->kernel = c->request->kernel;
    info->device = kiln_capture_keep(capture, kiln_bytes_of(clkiln_device_name(build->context->device)), &c->error);
    info->options = kiln_capture_keep(capture, kiln_buffer_bytes(&unit->options.canonical), &c->error);
    info->source = c->error ? NULL : kiln_unit_bundle(unit, &c->error);
    if (info->source && kiln_capture_check_options(info->options, &c->error) == CLKILN_OK && c->args)
        kiln_capture_request_find_untuned(c->request, c->args, capture, &c->error);
}

void kiln_capturer_begin(kiln_capturer *c, const kiln_build *build, kiln_capture_order order)
{
    c->queue = order.queue;
    c->is_deferred = order.must_not_wait;
    place_all(c);
    if (!c->error)
        describe_program(c, build);
    if (!c->error)
        c->folder = kiln_capture_claim_folder(c->request->folder, &c->error);
    queue_reads(c, false, order.wait_count, order.wait);
    if (!c->is_deferred)
        wait_for_reads(c);
    c->is_written = !c->is_deferred && !c->error && kiln_capture_write(c->folder, c->capture, &c->error) == CLKILN_OK;
}

static void write_results(kiln_capturer *c)
{
    clkiln_capture *capture = c->capture;
    for (kiln_captured_buffer *b = capture->buffers; b < capture->buffers + capture->buffer_count; b++) {
        if (memcmp(b->before, b->after, b->npy.size) == 0) {
            free(b->after);
            b->after = NULL;
        }
    }
    capture->info.has_results = true;
    kiln_capture_write(c->folder, capture, &c->error);
}

static void complete(kiln_capturer *c)
{
    wait_for_reads(c);
    if (!c->error && !c->is_written && !c->is_cancelled)
        c->is_written = kiln_capture_write(c->folder, c->capture, &c->error) == CLKILN_OK;
    if (!c->error && c->has_run)
        write_results(c);
    if (c->folder >= 0 && (!c->is_written || c->is_cancelled))
        kiln_capture_remove(c->folder, c->request->folder);
    if (c->is_cancelled) {
        clkiln_error_free(c->error);
        kiln_capture_request_give_back(c->request);
    } else if (c->error) {
        warn(c->request, c->logger, c->is_written, c->error);
    }
    if (c->reads_done)
        clReleaseEvent(c->reads_done);
    kiln_close(c->folder);
    clkiln_capture_unref(c->capture);
    free(c);
}

/* It also runs at the process's exit, which may come before the thread has woken. */
static void complete_those_done(void)
{
    if (kiln_forked())
        return;
    pthread_mutex_lock(&deferred.lock);
    for (kiln_capturer **link = &deferred.all, *c; (c = *link);) {
        if (kiln_cl_event_is_done(c->reads_done)) {
            *link = c->next;
            complete(c);
        } else {
            link = &c->next;
        }
    }
    pthread_mutex_unlock(&deferred.lock);
}

static void *complete_after(void *argument)
{
    cl_event event = argument;
    clWaitForEvents(1, &event);
    clReleaseEvent(event);
    complete_those_done();
    return NULL;
}

static void defer(kiln_capturer *c)
{
    cl_event event = c->reads_done;
    c->logger = c->request->logger;
    clRetainEvent(event);
    pthread_mutex_lock(&deferred.lock);
    LL_PREPEND(deferred.all, c);
    if (!deferred.is_watched)
        deferred.is_watched = atexit(complete_those_done) == 0;
    pthread_mutex_unlock(&deferred.lock);
    pthread_t thread;
    if (pthread_create(&thread, NULL, complete_after, event) == 0)
        pthread_detach(thread);
    else
        clReleaseEvent(event);
}

void kiln_capturer_end(kiln_capturer *c, kiln_launch_outcome outcome)
{
    c->is_cancelled = outcome == KILN_LAUNCH_INVALID;
    c->has_run = outcome == KILN_LAUNCH_QUEUED;
    if (c->has_run)
        queue_reads(c, true, 0, NULL);
    if (c->is_deferred && c->reads_done)
        defer(c);
    else
        complete(c);
}
