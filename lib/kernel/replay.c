/* A capture's arguments on a device. */
#include "base/scalar.h"
#include "kernel/kernel.h"
#include "manifest/capture.h"
#include "memory/array.h"
#include "memory/image.h"

#include <clkiln/array.h>
#include <stdlib.h>

struct clkiln_replay {
    kiln_refs refs;
    clkiln_capture *capture;
    bool is_on_same_device;
    clkiln_mat **buffers; /* a row of bytes for each of the capture's; an image's pixels pass through its own */
    clkiln_arg args[];
};

static clkiln_mat *make_matrix(const clkiln_replay *replay, clkiln_context *context, const kiln_captured_arg *arg,
                               clkiln_error **error)
{
    if (kiln_has_captured_buffer(arg))
        return kiln_reshape(replay->buffers[arg->buffer], &arg->shape, arg->element_size, error);
    if (!arg->element_size)
        return kiln_mat_new(context, &arg->shape, error);
    return arg->shape.type ? clkiln_array_new(context, arg->shape.type, 0, NULL, error)
                           : clkiln_array_new_structs(context, arg->element_size, 0, NULL, error);
}

/* It is part of the shape that a winner is stored for. Such a buffer must not go back to the pool. */
static void keep_misalignment(clkiln_mat *mat, const kiln_captured_arg *arg)
{
    if (mat && mat->storage && arg->misalignment) {
        mat->storage->misalignment = arg->misalignment;
        mat->storage->is_foreign = true;
    }
}

static void make_arg(clkiln_replay *replay, clkiln_context *context, size_t index, clkiln_error **error)
{
    const kiln_captured_arg *all = replay->capture->args, *captured = &all[index];
    clkiln_arg *arg = &replay->args[index];
    size_t first = 0;
    while (first < index && !kiln_pass_same_pixels(&all[first], captured))
        first++;
    *arg = captured->value;
    if (arg->kind == CLKILN_ARG_MAT) {
        arg->value.mat = first < index ? clkiln_mat_ref(replay->args[first].value.mat)
                                       : make_matrix(replay, context, captured, error);
        if (replay->is_on_same_device)
            keep_misalignment(arg->value.mat, captured);
    } else if (arg->kind == CLKILN_ARG_IMAGE && first < index) {
        arg->value.image = clkiln_image_ref(replay->args[first].value.image);
    } else if (arg->kind == CLKILN_ARG_IMAGE) {
        clkiln_mat *pixels = make_matrix(replay, context, captured, error);
        arg->value.image = clkiln_image_new_from_mat(context->queue, pixels, captured->normalized, error);
        clkiln_mat_unref(pixels);
    } else if (arg->kind == CLKILN_ARG_SAMPLER) {
        arg->value.sampler = clkiln_sampler_new(context, &captured->sampler, error);
    }
}

static void fill(clkiln_replay *replay, clkiln_context *context, clkiln_error **error)
{
    const clkiln_capture *capture = replay->capture;
    const char *name = NULL;
    clkiln_error *trouble = NULL;
    for (size_t i = 0; !trouble && i < capture->buffer_count; i++) {
        const kiln_captured_buffer *buffer = &capture->buffers[i];
        name = buffer->name;
        replay->buffers[i] =
            kiln_mat_new(context, CLKILN_MAT(.rows = 1, .cols = buffer->npy.size, .data = buffer->before), &trouble);
    }
    for (size_t i = 0; !trouble && i < capture->info.arg_count; i++) {
        name = capture->args[i].name;
        make_arg(replay, context, i, &trouble);
    }
    if (trouble)
        kiln_raise(error, clkiln_error_status(trouble), "cannot make the captured argument %s: %s", name,
                   clkiln_error_message(trouble));
    clkiln_error_free(trouble);
    clkiln_queue_finish(context->queue, error);
}

clkiln_replay *clkiln_replay_new(clkiln_context *context, clkiln_capture *capture, clkiln_error **error)
{
    if (KILN_ENTER_CL(error, context && capture, "a context and a capture") != CLKILN_OK)
        return NULL;
    clkiln_replay *replay =
        kiln_allocated(calloc(1, sizeof *replay + capture->info.arg_count * sizeof(clkiln_arg)), error);
    if (!replay)
        return NULL;
    clkiln_error *trouble = NULL;
    atomic_init(&replay->refs, 1);
    replay->capture = clkiln_capture_ref(capture);
    replay->is_on_same_device = strcmp(capture->info.device, clkiln_device_name(context->device)) == 0;
    replay->buffers = kiln_allocated(calloc(capture->buffer_count + 1, sizeof(clkiln_mat *)), &trouble);
    if (replay->buffers)
        fill(replay, context, &trouble);
    if (kiln_forward(error, trouble) == CLKILN_OK)
        return replay;
    clkiln_replay_unref(replay);
    return NULL; /* NOLINT(clang-analyzer-unix.Malloc): that was the only reference */
}

clkiln_replay *clkiln_replay_ref(clkiln_replay *replay)
{
    return KILN_REF(replay);
}

void clkiln_replay_unref(clkiln_replay *replay)
{
    if (!replay || kiln_forked() || !kiln_unref(&replay->refs))
        return;
    for (size_t i = 0; i < replay->capture->info.arg_count; i++)
        kiln_arg_unref(&replay->args[i]);
    for (size_t i = 0; replay->buffers && i < replay->capture->buffer_count; i++)
        clkiln_mat_unref(replay->buffers[i]);
    free(replay->buffers);
    clkiln_capture_unref(replay->capture);
    free(replay);
}

clkiln_status clkiln_replay_describe_sized(const clkiln_replay *replay, clkiln_launch_desc *launch, clkiln_arg *args,
                                           size_t arg_size, clkiln_error **error)
{
    clkiln_launch_desc ours;
    clkiln_status status = KILN_ENTER(error, replay && launch && (args || !replay->capture->info.arg_count),
                                      "a replay, a launch's descriptor and room for the arguments");
    if (status == CLKILN_OK)
        status = KILN_DESC_READ(&ours, launch, error);
    if (status != CLKILN_OK)
        return status;
    const clkiln_capture_info *info = &replay->capture->info;
    KILN_ARRAY_WRITE(args, arg_size, replay->args, info->arg_count);
    ours.struct_size = launch->struct_size;
    ours.args = args;
    ours.arg_count = info->arg_count;
    ours.over = info->over < info->arg_count ? replay->args[info->over].value.mat : NULL;
    memcpy(ours.global, info->global, sizeof ours.global);
    memcpy(ours.at_least, info->at_least, sizeof ours.at_least);
    memcpy(ours.per_item, info->per_item, sizeof ours.per_item);
    memcpy(ours.local, replay->is_on_same_device && info->driver_local[0] ? info->driver_local : info->local,
           sizeof ours.local);
    memcpy(ours.offset, info->offset, sizeof ours.offset);
    KILN_STRUCT_WRITE(launch, ours.struct_size, &ours);
    return CLKILN_OK;
}

static void write_position(kiln_buffer *out, const clkiln_npy *npy, size_t value)
{
    size_t position[CLKILN_NPY_MAX_AXES] = {0};
    for (size_t axis = npy->axes; axis-- > 0; value /= npy->shape[axis])
        position[axis] = value % npy->shape[axis];
    for (size_t axis = 0; axis < npy->axes; axis++)
        kiln_buffer_printf(out, "%s%zu", axis ? ", " : "", position[axis]);
}

static void write_difference(kiln_buffer *out, const kiln_captured_buffer *buffer, const char *now)
{
    const clkiln_npy *npy = &buffer->npy;
    const char *then = buffer->after ? buffer->after : buffer->before;
    if (memcmp(now, then, npy->size) == 0)
        return;
    size_t size = kiln_scalars[npy->depth].size, count = 0, first = 0;
    for (size_t at = 0; at < npy->size; at += size)
        if (memcmp(now + at, then + at, size) != 0 && !count++)
            first = at;
    kiln_buffer_printf(out, "%s differs in %zu of %zu values, first at [", buffer->name, count, npy->size / size);
    write_position(out, npy, first / size);
    kiln_buffer_printf(out, "], which is %s and was %s\n", kiln_number_text_of(npy->depth, now + first).text,
                       kiln_number_text_of(npy->depth, then + first).text);
}

static void fetch_images(clkiln_queue *queue, const clkiln_replay *replay, clkiln_error **error)
{
    for (size_t i = 0; i < replay->capture->info.arg_count; i++) {
        if (replay->args[i].kind != CLKILN_ARG_IMAGE)
            continue;
        clkiln_mat *pixels = make_matrix(replay, queue->context, &replay->capture->args[i], error);
        clkiln_image_copy_to(queue, replay->args[i].value.image, pixels, error);
        clkiln_mat_unref(pixels);
    }
}

char *clkiln_replay_compare(clkiln_queue *queue, clkiln_replay *replay, clkiln_error **error)
{
    if (KILN_ENTER_CL(error, queue && replay, "a queue and a replay") != CLKILN_OK)
        return NULL;
    const clkiln_capture *capture = replay->capture;
    clkiln_error *trouble = NULL;
    kiln_buffer lines = {0};
    if (!capture->info.has_results)
        kiln_raise(&trouble, CLKILN_ERROR_NOT_FOUND, "the capture has no results, because its launch did not finish");
    fetch_images(queue, replay, &trouble);
    for (size_t i = 0; !trouble && i < capture->buffer_count; i++) {
        char *now = kiln_allocated(malloc(capture->buffers[i].npy.size), &trouble);
        if (now && clkiln_mat_read(queue, replay->buffers[i], now, 0, &trouble) == CLKILN_OK)
            write_difference(&lines, &capture->buffers[i], now);
        free(now);
    }
    char *text = trouble ? NULL : kiln_allocated(kiln_buffer_take(&lines), &trouble);
    kiln_buffer_free(&lines);
    kiln_forward(error, trouble);
    return text;
}
