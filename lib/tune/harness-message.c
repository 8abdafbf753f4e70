#include "tune/harness-message.h"

#include "kernel/kernel.h"
#include "memory/array.h"
#include "memory/image.h"
#include "tune/harness.h"
#include "tune/shared-buffer.h"

void kiln_get_struct(kiln_reader *in, void *value, size_t size)
{
    kiln_bytes bytes = kiln_get_text(in);
    in->failed |= bytes.size != size;
    if (!in->failed)
        memcpy(value, bytes.data, size);
}

/* Copies the next text, because those in a message are not aligned. */
static void *get_aligned(kiln_reader *in, kiln_arena *arena, clkiln_error **error)
{
    kiln_bytes bytes = kiln_get_text(in);
    void *copy = kiln_arena_allocate(arena, bytes.size);
    if (!copy)
        kiln_raise_memory(error);
    return copy ? memcpy(copy, bytes.data, bytes.size) : NULL;
}

static bool is_handle(const clkiln_arg *arg)
{
    return arg->kind == CLKILN_ARG_MAT || arg->kind == CLKILN_ARG_IMAGE || arg->kind == CLKILN_ARG_SAMPLER;
}

/* Appends the packed pixels as a text. */
static void put_pixels(kiln_buffer *out, clkiln_queue *queue, clkiln_mat *mat, clkiln_error **error)
{
    size_t size = mat ? kiln_pixel_bytes(&mat->layout) : 0;
    kiln_put_number(out, size);
    void *pixels = kiln_buffer_extend(out, size);
    if (mat && pixels)
        clkiln_mat_read(queue, mat, pixels, 0, error);
    kiln_buffer_add(out, "", 1);
}

/* The whole buffer is sent if the kernel finds the matrix in it by itself. Otherwise only the alignment of the matrix's
 * offset matters. A buffer that an earlier matrix lies in has been sent already. */
static void put_matrix(kiln_buffer *out, clkiln_queue *queue, clkiln_mat *mat, unsigned flags, bool is_sent,
                       clkiln_error **error)
{
    const kiln_layout *layout = &mat->layout;
    bool is_whole = flags & CLKILN_IGNORE_OFFSET;
    size_t offset = is_whole ? layout->offset : layout->offset % KILN_GUARD_ALIGNMENT;
    const size_t numbers[] = {layout->is_3d ? layout->slices : 0,
                              layout->rows,
                              layout->cols,
                              layout->type,
                              layout->step,
                              layout->is_3d ? layout->slice_step : 0,
                              offset,
                              kiln_is_array(layout) ? layout->pixel_size : 0};
    for (size_t i = 0; i < KILN_COUNT(numbers); i++)
        kiln_put_number(out, numbers[i]);
    kiln_put_number(out, is_whole ? mat->storage->size : offset + layout->span);
    clkiln_mat *buffer = is_whole && !is_sent ? kiln_underlying_bytes(mat, error) : NULL;
    put_pixels(out, queue, buffer, error);
    put_pixels(out, queue, is_whole || flags & CLKILN_WRITE_ONLY ? NULL : mat, error);
    clkiln_mat_unref(buffer);
}

static clkiln_mat *get_matrix(kiln_reader *in, clkiln_queue *queue, const clkiln_mat *sharer, clkiln_error **error)
{
    size_t n[8];
    for (size_t i = 0; i < KILN_COUNT(n); i++)
        n[i] = kiln_get_number(in);
    size_t size = kiln_get_number(in);
    kiln_bytes whole = kiln_get_text(in), pixels = kiln_get_text(in);
    clkiln_mat *buffer =
        sharer ? kiln_underlying_bytes(sharer, error)
               : kiln_mat_new(queue->context,
                              CLKILN_MAT(.rows = 1, .cols = size, .data = whole.size ? whole.data : NULL), error);
    const clkiln_mat_desc *shape = CLKILN_MAT(.slices = n[0], .rows = n[1], .cols = n[2], .type = (clkiln_type)n[3],
                                              .step = n[4], .slice_step = n[5], .offset = n[6]);
    clkiln_mat *mat = kiln_reshape(buffer, shape, n[7], error);
    if (pixels.size)
        clkiln_mat_write(queue, mat, pixels.data, 0, error);
    clkiln_mat_unref(buffer);
    return mat;
}

static void put_handle(kiln_buffer *out, clkiln_queue *queue, const clkiln_rig_desc *desc, const clkiln_arg *arg,
                       clkiln_error **error)
{
    size_t index = (size_t)(arg - desc->args);
    if (kiln_is_shared(desc, index)) {
        size_t first = kiln_first_sharer(desc, index);
        kiln_put_number(out, first);
        put_matrix(out, queue, arg->value.mat, CLKILN_IGNORE_OFFSET, first < index, error);
    } else if (arg->kind == CLKILN_ARG_MAT) {
        put_matrix(out, queue, arg->value.mat, kiln_combined_flags(desc->args, desc->arg_count, arg->value.mat), false,
                   error);
    } else if (arg->kind == CLKILN_ARG_IMAGE) {
        clkiln_mat *pixels = kiln_image_pixels(queue, arg->value.image, error);
        kiln_put_number(out, arg->value.image->shape.normalized != 0);
        if (pixels)
            put_matrix(out, queue, pixels, CLKILN_READ_WRITE, false, error);
        clkiln_mat_unref(pixels);
    } else {
        KILN_PUT_STRUCT(out, &arg->value.sampler->desc);
    }
}

static void get_handle(kiln_reader *in, clkiln_queue *queue, const clkiln_rig_desc *desc, clkiln_arg *arg,
                       clkiln_error **error)
{
    size_t index = (size_t)(arg - desc->args), first = kiln_is_shared(desc, index) ? kiln_get_number(in) : index;
    if (arg->kind == CLKILN_ARG_MAT) {
        arg->value.mat = get_matrix(in, queue, first < index ? desc->args[first].value.mat : NULL, error);
    } else if (arg->kind == CLKILN_ARG_IMAGE) {
        bool normalized = kiln_get_number(in);
        clkiln_mat *pixels = get_matrix(in, queue, NULL, error);
        arg->value.image = clkiln_image_new_from_mat(queue, pixels, normalized, error);
        clkiln_mat_unref(pixels);
    } else {
        clkiln_sampler_desc *sampler = CLKILN_SAMPLER(.linear = false);
        KILN_GET_STRUCT(in, sampler);
        arg->value.sampler = clkiln_sampler_new(queue->context, sampler, error);
    }
}

/* In place of a pointer, an argument holds 0 for NULL, or 1 plus the index of the first argument with that pointer. */
void kiln_put_args(kiln_buffer *out, clkiln_queue *queue, const clkiln_rig_desc *desc, clkiln_error **error)
{
    for (size_t i = 0; i < desc->arg_count; i++) {
        const clkiln_arg *arg = &desc->args[i];
        clkiln_arg plain = *arg;
        bool is_pointer = (is_handle(arg) || kiln_pointed_size(arg)) && arg->value.bytes;
        if (is_pointer)
            plain.value.u = 1 + (is_handle(arg) ? kiln_first_alias(desc->args, i) : i);
        KILN_PUT_STRUCT(out, &plain);
        kiln_put_number(out, arg->kind == CLKILN_ARG_MAT && arg->value.mat == desc->over);
        if (is_pointer && !is_handle(arg))
            kiln_put_text(out, (kiln_bytes){arg->value.bytes, kiln_pointed_size(arg)});
        else if (is_pointer && plain.value.u == i + 1)
            put_handle(out, queue, desc, arg, error);
    }
}

static void get_args(kiln_reader *in, clkiln_queue *queue, clkiln_rig_desc *desc, clkiln_arg *args, kiln_arena *arena,
                     clkiln_error **error)
{
    for (size_t i = 0; !*error && i < desc->arg_count; i++) {
        clkiln_arg *arg = &args[i];
        KILN_GET_STRUCT(in, arg);
        bool is_over = kiln_get_number(in);
        if (kiln_pointed_size(arg) && arg->value.u)
            arg->value.bytes = get_aligned(in, arena, error);
        else if (is_handle(arg) && arg->value.u == i + 1)
            get_handle(in, queue, desc, arg, error);
        else if (is_handle(arg) && arg->value.u)
            arg->value = args[arg->value.u - 1].value;
        if (is_over)
            desc->over = arg->value.mat;
    }
}

void kiln_put_harness(kiln_buffer *out, clkiln_context *context, const clkiln_rig_desc *desc, clkiln_error **error)
{
    /* The shape is sent because a worker's matrices lose the alignment of the caller's buffers. */
    kiln_launch_shape shape = {0};
    kiln_shape_of_sweep(desc, &shape);
    KILN_PUT_STRUCT(out, &shape);
    kiln_put_args(out, clkiln_context_queue(context), desc, error);
    for (size_t i = 0; i < desc->arg_count; i++) {
        const kiln_layout *layout = desc->expected && desc->expected[i] ? kiln_layout_of_arg(&desc->args[i]) : NULL;
        kiln_put_number(out, layout != NULL);
        if (layout)
            kiln_put_text(out, (kiln_bytes){desc->expected[i], kiln_pixel_bytes(layout)});
    }
}

clkiln_rig *kiln_get_harness(kiln_reader *in, clkiln_context *context, clkiln_rig_desc desc, kiln_arena *arena,
                             clkiln_error **error)
{
    clkiln_arg *args = kiln_arena_allocate(arena, desc.arg_count * sizeof *args);
    const void **expected = kiln_arena_allocate(arena, desc.arg_count * sizeof *expected);
    if (*error || !args || !expected) {
        kiln_raise_memory(error);
        return NULL;
    }
    desc.args = args;
    desc.expected = expected;
    kiln_launch_shape shape = {0};
    KILN_GET_STRUCT(in, &shape);
    get_args(in, clkiln_context_queue(context), &desc, args, arena, error);
    for (size_t i = 0; i < desc.arg_count; i++)
        expected[i] = kiln_get_number(in) ? get_aligned(in, arena, error) : NULL;
    clkiln_rig *harness = kiln_harness_new(context, &desc, NULL, error);
    if (!harness)
        return NULL;
    harness->shape = shape;
    /* The harness has its own copies, so the device's memory can be given back. */
    for (size_t i = 0; i < desc.arg_count; i++)
        if ((args[i].kind == CLKILN_ARG_MAT || args[i].kind == CLKILN_ARG_IMAGE) && kiln_first_alias(args, i) == i)
            kiln_arg_unref(&args[i]);
    clkiln_context_trim(context);
    return harness;
}
