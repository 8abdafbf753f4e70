#include "tune/guarded-buffer.h"

#include "kernel/bind.h"
#include "memory/array.h"

#include <clkiln/array.h>
#include <stdlib.h>

const kiln_layout *kiln_layout_of_arg(const clkiln_arg *arg)
{
    if (arg->kind == CLKILN_ARG_MAT && arg->value.mat)
        return &arg->value.mat->layout;
    return arg->kind == CLKILN_ARG_IMAGE && arg->value.image ? &arg->value.image->layout : NULL;
}

size_t kiln_first_alias(const clkiln_arg *args, size_t index)
{
    size_t first = 0;
    while (args[first].kind != args[index].kind || args[first].value.bytes != args[index].value.bytes)
        first++;
    return first;
}

unsigned kiln_combined_flags(const clkiln_arg *args, size_t count, const clkiln_mat *mat)
{
    const unsigned access = CLKILN_READ_ONLY | CLKILN_WRITE_ONLY;
    unsigned flags = access;
    for (const clkiln_arg *arg = args; arg < args + count; arg++)
        if (arg->kind == CLKILN_ARG_MAT && arg->value.mat == mat)
            flags = (flags & (arg->flags | ~access)) | (arg->flags & ~access);
    return flags;
}

clkiln_mat *kiln_underlying_bytes(const clkiln_mat *mat, clkiln_error **error)
{
    kiln_layout bytes;
    if (kiln_stuck(error) ||
        kiln_layout_make(CLKILN_MAT(.rows = 1, .cols = mat->storage->size), &bytes, error) != CLKILN_OK)
        return NULL;
    kiln_ref(&mat->storage->refs);
    return kiln_mat_make(mat->context, mat->storage, &bytes, error);
}

static void copy_matrix(kiln_guarded_buffer *s, clkiln_queue *queue, clkiln_mat *mat, unsigned flags,
                        kiln_capacity capacity, clkiln_error **error)
{
    const kiln_layout *layout = &mat->layout;
    size_t step = layout->step > capacity.step ? layout->step : capacity.step;
    size_t span = layout->span > capacity.span ? layout->span : capacity.span;
    size_t guard = kiln_guard_size(step);
    /* The view keeps its steps and its alignment, because they affect the kernel's speed. */
    clkiln_mat_desc shape = kiln_layout_desc(layout);
    shape.step = layout->step;
    shape.slice_step = layout->slice_step;
    shape.offset = (flags & CLKILN_PTR_ONLY ? 0 : guard) + layout->offset % KILN_GUARD_ALIGNMENT;
    /* A kernel sees an array from an aligned pointer, wherever the array starts. */
    if (kiln_passes_array(&(clkiln_arg){.flags = flags, .value.mat = mat}))
        shape.offset = guard;
    if (flags & CLKILN_IGNORE_OFFSET) {
        shape.offset = layout->offset;
        span = mat->storage->size - layout->offset;
    }
    s->is_read = !(flags & CLKILN_WRITE_ONLY);
    s->is_written = !(flags & CLKILN_READ_ONLY);
    s->size = (shape.offset + span + guard) / 16 * 16;
    s->work = kiln_mat_new(queue->context, CLKILN_MAT(.rows = 1, .cols = s->size), error);
    s->initial = kiln_mat_new(queue->context, CLKILN_MAT(.rows = 1, .cols = s->size), error);
    s->accepted = kiln_mat_new(queue->context, CLKILN_MAT(.rows = 1, .cols = s->size), error);
    s->view = kiln_reshape(s->work, &shape, clkiln_array_element_size(mat), error);
    clkiln_mat_fill(queue, s->work, &(double){KILN_GUARD_BYTE}, 1, error);
    /* A kernel that locates an input through other arguments may read around it too. */
    if ((flags & CLKILN_IGNORE_OFFSET) && !s->is_written) {
        clkiln_mat *from = kiln_underlying_bytes(mat, error);
        clkiln_mat *to = clkiln_mat_view(s->work, 0, 0, mat->storage->size, 1, error);
        clkiln_mat_copy(queue, from, to, error);
        clkiln_mat_unref(from);
        clkiln_mat_unref(to);
    }
    if (s->is_read) {
        clkiln_mat_copy(queue, mat, s->view, error);
    } else {
        shape.cols = kiln_row_bytes(layout);
        shape.type = CLKILN_U8C1;
        clkiln_mat *bytes = clkiln_mat_reshape(s->work, &shape, error);
        clkiln_mat_fill(queue, bytes, &(double){KILN_POISON}, 1, error);
        clkiln_mat_unref(bytes);
    }
    clkiln_mat_copy(queue, s->work, s->initial, error);
    clkiln_mat_copy(queue, s->work, s->accepted, error);
    s->has_accepted = !s->is_written;
}

clkiln_mat *kiln_image_pixels(clkiln_queue *queue, clkiln_image *image, clkiln_error **error)
{
    const clkiln_image_desc *shape = clkiln_image_shape(image);
    clkiln_mat *pixels = kiln_mat_new(
        queue->context,
        CLKILN_MAT(.slices = shape->slices, .rows = shape->rows, .cols = shape->cols, .type = shape->type), error);
    if (clkiln_image_copy_to(queue, image, pixels, error) == CLKILN_OK)
        return pixels;
    clkiln_mat_unref(pixels);
    return NULL;
}

static void copy_image(kiln_guarded_buffer *s, clkiln_queue *queue, clkiln_image *image, clkiln_error **error)
{
    clkiln_mat *pixels = kiln_image_pixels(queue, image, error);
    s->image = clkiln_image_new(queue->context, clkiln_image_shape(image), error);
    if (s->image)
        copy_matrix(s, queue, pixels, CLKILN_READ_WRITE, (kiln_capacity){0}, error);
    clkiln_mat_unref(pixels);
}

void kiln_guarded_buffer_init(kiln_guarded_buffer *buffer, clkiln_queue *queue, const clkiln_arg *args, size_t count,
                              size_t index, kiln_capacity capacity, clkiln_error **error)
{
    const clkiln_arg *arg = &args[index];
    *buffer = (kiln_guarded_buffer){.argument = index};
    if (arg->kind == CLKILN_ARG_IMAGE)
        copy_image(buffer, queue, arg->value.image, error);
    else
        copy_matrix(buffer, queue, arg->value.mat, kiln_combined_flags(args, count, arg->value.mat), capacity, error);
}

void kiln_guarded_buffer_free(kiln_guarded_buffer *buffer)
{
    clkiln_image_unref(buffer->image);
    clkiln_mat_unref(buffer->view);
    clkiln_mat_unref(buffer->work);
    clkiln_mat_unref(buffer->initial);
    clkiln_mat_unref(buffer->accepted);
    free(buffer->reference);
    free(buffer->own_expected);
}

bool kiln_is_poison(const void *bytes, size_t size)
{
    size_t length = 0;
    while (length < size && ((const unsigned char *)bytes)[length] == KILN_POISON)
        length++;
    return length == size;
}

/* Moves the pixels to the buffer's start. */
static unsigned char *pack(const kiln_layout *layout, unsigned char *bytes)
{
    for (size_t row = 0; row < kiln_row_count(layout); row++)
        memmove(bytes + row * kiln_row_bytes(layout), bytes + kiln_row_offset(layout, row), kiln_row_bytes(layout));
    return bytes;
}

unsigned char *kiln_guarded_buffer_read(const kiln_guarded_buffer *buffer, clkiln_queue *queue, kiln_buffer *message,
                                        clkiln_error **error)
{
    unsigned char *bytes = malloc(buffer->size);
    if (!bytes) {
        kiln_raise_memory(error);
    } else if (clkiln_mat_read(queue, buffer->work, bytes, 0, error) == CLKILN_OK) {
        size_t stray = kiln_first_stray(NULL, bytes, buffer->size, &buffer->view->layout, 1);
        if (stray == buffer->size)
            return pack(&buffer->view->layout, bytes);
        kiln_buffer_printf(message, "it wrote outside argument %zu, at byte %td from its first pixel",
                           buffer->argument + 1, (ptrdiff_t)stray - (ptrdiff_t)buffer->view->layout.offset);
    }
    free(bytes);
    return NULL;
}
