#include "tune/shared-buffer.h"

#include "kernel/bind.h"
#include "memory/array.h"

#include <clkiln/array.h>
#include <stdlib.h>

static bool lies_with(const clkiln_arg *arg, const clkiln_mat *mat)
{
    return arg->kind == CLKILN_ARG_MAT && arg->value.mat && arg->value.mat->storage == mat->storage;
}

size_t kiln_first_sharer(const clkiln_rig_desc *desc, size_t index)
{
    if (!kiln_is_shared(desc, index))
        return kiln_first_alias(desc->args, index);
    size_t first = 0;
    while (!lies_with(&desc->args[first], desc->args[index].value.mat))
        first++;
    return first;
}

/* All of a matrix's buffer as one row. It has the depth of the matrices that are written, if they agree. */
static clkiln_arg whole_buffer(const clkiln_rig_desc *desc, const clkiln_mat *mat, clkiln_error **error)
{
    unsigned flags = CLKILN_READ_ONLY;
    clkiln_depth depth = 0;
    size_t end = 0;
    for (const clkiln_arg *arg = desc->args; arg < desc->args + desc->arg_count; arg++) {
        if (!lies_with(arg, mat))
            continue;
        const kiln_layout *layout = &arg->value.mat->layout;
        end = layout->offset + layout->span > end ? layout->offset + layout->span : end;
        flags |= kiln_passes_array(arg) ? 0 : arg->flags & CLKILN_PTR_ONLY;
        if (arg->flags & CLKILN_READ_ONLY)
            continue;
        clkiln_depth own = kiln_value_depth(layout);
        depth = !depth || depth == own ? own : CLKILN_U8;
        flags &= ~(unsigned)CLKILN_READ_ONLY;
    }
    clkiln_type type = clkiln_type_make(depth ? depth : CLKILN_U8, 1);
    type = end > mat->storage->used - mat->storage->used % clkiln_type_size(type) ? CLKILN_U8C1 : type;
    clkiln_mat *bytes = kiln_underlying_bytes(mat, error);
    clkiln_mat *row = clkiln_mat_reshape(
        bytes, CLKILN_MAT(.rows = 1, .cols = mat->storage->used / clkiln_type_size(type), .type = type), error);
    clkiln_mat_unref(bytes);
    return clkiln_arg_mat(row, flags);
}

static bool expects_all(const clkiln_rig_desc *desc, const clkiln_mat *mat)
{
    for (size_t i = 0; desc->expected && i < desc->arg_count; i++)
        if (lies_with(&desc->args[i], mat) && !(desc->args[i].flags & CLKILN_READ_ONLY) && !desc->expected[i])
            return false;
    return desc->expected;
}

/* The buffer as it is, with each matrix's expected pixels in their place. */
static char *expect_whole(clkiln_queue *queue, const clkiln_rig_desc *desc, clkiln_mat *whole, clkiln_error **error)
{
    char *bytes = kiln_allocated(malloc(whole->layout.span), error);
    if (!bytes || clkiln_mat_read(queue, whole, bytes, 0, error) != CLKILN_OK)
        return bytes;
    for (size_t i = 0; i < desc->arg_count; i++) {
        if (!lies_with(&desc->args[i], whole) || !desc->expected[i])
            continue;
        const kiln_layout *layout = &desc->args[i].value.mat->layout;
        size_t width = kiln_row_bytes(layout);
        for (size_t row = 0; row < kiln_row_count(layout); row++)
            memcpy(bytes + kiln_row_offset(layout, row), (const char *)desc->expected[i] + row * width, width);
    }
    return bytes;
}

void kiln_shared_buffer_init(kiln_guarded_buffer *buffer, clkiln_queue *queue, const clkiln_rig_desc *desc,
                             size_t index, clkiln_error **error)
{
    const clkiln_arg whole = whole_buffer(desc, desc->args[index].value.mat, error);
    if (!whole.value.mat)
        return;
    kiln_guarded_buffer_init(buffer, queue, &whole, 1, 0, (kiln_capacity){0}, error);
    buffer->argument = index;
    if (buffer->is_written && expects_all(desc, whole.value.mat))
        buffer->expected = buffer->own_expected = expect_whole(queue, desc, whole.value.mat, error);
    clkiln_mat_unref(whole.value.mat);
}

clkiln_mat *kiln_shared_buffer_view(const kiln_guarded_buffer *buffer, const clkiln_mat *mat, clkiln_error **error)
{
    clkiln_mat_desc shape = kiln_layout_desc(&mat->layout);
    shape.step = mat->layout.step;
    shape.slice_step = mat->layout.slice_step;
    shape.offset = mat->layout.offset;
    return kiln_reshape(buffer->view, &shape, clkiln_array_element_size(mat), error);
}
