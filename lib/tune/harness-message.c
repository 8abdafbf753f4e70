#include "tune/harness-message.h"

#include "memory/image.h"
#include "tune/harness.h"
#include "tune/space.h"
#include "tune/winners.h"
#include "worker/message.h"

#include <stdlib.h>

void kiln_get_struct(kiln_reader *in, void *value, size_t size)
{
    kiln_bytes bytes = kiln_get_text(in);
    kiln_array_write(value, size, bytes.data, bytes.size, 1);
}

static bool is_handle(const clkiln_arg *arg)
{
    return arg->kind == CLKILN_ARG_MAT || arg->kind == CLKILN_ARG_IMAGE || arg->kind == CLKILN_ARG_SAMPLER;
}

static bool points_to_bytes(const clkiln_arg *arg)
{
    return arg->kind == CLKILN_ARG_VECTOR || arg->kind == CLKILN_ARG_BYTES || arg->kind == CLKILN_ARG_CONSTANT;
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
 * offset matters. */
static void put_matrix(kiln_buffer *out, clkiln_queue *queue, clkiln_mat *mat, unsigned flags, clkiln_error **error)
{
    const kiln_layout *layout = &mat->layout;
    bool is_whole = flags & CLKILN_IGNORE_OFFSET;
    size_t offset = is_whole ? layout->offset : layout->offset % KILN_GUARD_ALIGNMENT;
    const size_t numbers[] = {
        layout->is_3d ? layout->slices : 0,     layout->rows, layout->cols, layout->type, layout->step,
        layout->is_3d ? layout->slice_step : 0, offset};
    for (size_t i = 0; i < KILN_COUNT(numbers); i++)
        kiln_put_number(out, numbers[i]);
    kiln_put_number(out, is_whole ? mat->storage->size : offset + layout->span);
    clkiln_mat *buffer = is_whole ? kiln_underlying_bytes(mat, error) : NULL;
    put_pixels(out, queue, buffer, error);
    put_pixels(out, queue, is_whole || flags & CLKILN_WRITE_ONLY ? NULL : mat, error);
    clkiln_mat_unref(buffer);
}

static clkiln_mat *get_matrix(kiln_reader *in, clkiln_queue *queue, clkiln_error **error)
{
    size_t n[7];
    for (size_t i = 0; i < KILN_COUNT(n); i++)
        n[i] = kiln_get_number(in);
    size_t size = kiln_get_number(in);
    kiln_bytes whole = kiln_get_text(in), pixels = kiln_get_text(in);
    clkiln_mat *buffer = clkiln_mat_new(
        queue->context, CLKILN_MAT(.rows = 1, .cols = size, .data = whole.size ? whole.data : NULL), error);
    clkiln_mat *mat =
        clkiln_mat_reshape(buffer,
                           CLKILN_MAT(.slices = n[0], .rows = n[1], .cols = n[2], .type = (clkiln_type)n[3],
                                      .step = n[4], .slice_step = n[5], .offset = n[6]),
                           error);
    if (pixels.size)
        clkiln_mat_write(queue, mat, pixels.data, 0, error);
    clkiln_mat_unref(buffer);
    return mat;
}

static void put_handle(kiln_buffer *out, clkiln_queue *queue, const clkiln_rig_desc *desc, const clkiln_arg *arg,
                       clkiln_error **error)
{
    if (arg->kind == CLKILN_ARG_MAT) {
        put_matrix(out, queue, arg->value.mat, kiln_combined_flags(desc->args, desc->arg_count, arg->value.mat), error);
    } else if (arg->kind == CLKILN_ARG_IMAGE) {
        clkiln_mat *pixels = kiln_image_pixels(queue, arg->value.image, error);
        kiln_put_number(out, arg->value.image->shape.normalized != 0);
        if (pixels)
            put_matrix(out, queue, pixels, CLKILN_READ_WRITE, error);
        clkiln_mat_unref(pixels);
    } else {
        const clkiln_sampler_desc *sampler = &arg->value.sampler->desc;
        kiln_put_number(out, sampler->addressing);
        kiln_put_number(out, sampler->normalized_coordinates);
        kiln_put_number(out, sampler->linear);
    }
}

static void get_handle(kiln_reader *in, clkiln_queue *queue, clkiln_arg *arg, clkiln_error **error)
{
    if (arg->kind == CLKILN_ARG_MAT) {
        arg->value.mat = get_matrix(in, queue, error);
    } else if (arg->kind == CLKILN_ARG_IMAGE) {
        bool normalized = kiln_get_number(in);
        clkiln_mat *pixels = get_matrix(in, queue, error);
        arg->value.image = clkiln_image_new_from_mat(queue, pixels, normalized, error);
        clkiln_mat_unref(pixels);
    } else {
        clkiln_sampler_desc *sampler = CLKILN_SAMPLER(.addressing = (clkiln_addressing)kiln_get_number(in));
        sampler->normalized_coordinates = kiln_get_number(in);
        sampler->linear = kiln_get_number(in);
        arg->value.sampler = clkiln_sampler_new(queue->context, sampler, error);
    }
}

/* In place of a pointer, an argument holds 0 for NULL, or 1 plus the index of the first argument with that pointer. */
void kiln_put_args(kiln_buffer *out, clkiln_queue *queue, const clkiln_rig_desc *desc, clkiln_error **error)
{
    for (size_t i = 0; i < desc->arg_count; i++) {
        const clkiln_arg *arg = &desc->args[i];
        clkiln_arg plain = *arg;
        bool is_pointer = (is_handle(arg) || points_to_bytes(arg)) && arg->value.bytes;
        if (is_pointer)
            plain.value.u = 1 + (is_handle(arg) ? kiln_first_alias(desc->args, i) : i);
        KILN_PUT_STRUCT(out, &plain);
        kiln_put_number(out, arg->kind == CLKILN_ARG_MAT && arg->value.mat == desc->over);
        if (is_pointer && !is_handle(arg))
            kiln_put_text(
                out, (kiln_bytes){arg->value.bytes, arg->size * (arg->kind == CLKILN_ARG_VECTOR ? sizeof(double) : 1)});
        else if (is_pointer && plain.value.u == i + 1)
            put_handle(out, queue, desc, arg, error);
    }
}

static void get_arg(kiln_reader *in, clkiln_queue *queue, kiln_harness_message *m, size_t index, clkiln_rig_desc *desc,
                    clkiln_error **error)
{
    clkiln_arg *arg = &m->args[index];
    KILN_GET_STRUCT(in, arg);
    bool is_over = kiln_get_number(in);
    if (points_to_bytes(arg) && arg->value.u) {
        kiln_bytes bytes = kiln_get_text(in);
        kiln_buffer_add(&m->copies[index], bytes.data, bytes.size + 1);
        kiln_buffer_check(&m->copies[index], error);
        arg->value.bytes = m->copies[index].data;
    } else if (is_handle(arg) && arg->value.u == index + 1) {
        get_handle(in, queue, arg, error);
    } else if (is_handle(arg) && arg->value.u) {
        arg->value = m->args[arg->value.u - 1].value;
    }
    if (is_over)
        desc->over = arg->value.mat;
}

static kiln_hash key_of(clkiln_context *context, const clkiln_rig_desc *desc, clkiln_error **error)
{
    kiln_winners winners = {0};
    if (!*error)
        kiln_winners_init(&winners, context, desc->kernel, desc->source, desc->space->options, error);
    kiln_winners_free(&winners);
    return winners.key;
}

typedef struct header {
    clkiln_rig_desc desc; /* its pointers mean nothing to the receiver */
    kiln_hash key;
    kiln_launch_shape shape; /* a worker's matrices lose the alignment of the caller's buffers */
} header;

void kiln_put_harness(kiln_buffer *out, clkiln_context *context, const clkiln_rig_desc *desc, clkiln_error **error)
{
    header head = {.desc = *desc, .key = key_of(context, desc, error)};
    kiln_shape_of_sweep(desc->over, desc->args, desc->arg_count, &head.shape);
    KILN_PUT_STRUCT(out, &head);
    kiln_put_space(out, desc->space);
    kiln_put_args(out, clkiln_context_queue(context), desc, error);
    for (size_t i = 0; i < desc->arg_count; i++) {
        const clkiln_arg *arg = &desc->args[i];
        const kiln_layout *layout = !desc->expected || !desc->expected[i] || !arg->value.bytes ? NULL
                                    : arg->kind == CLKILN_ARG_MAT                              ? &arg->value.mat->layout
                                    : arg->kind == CLKILN_ARG_IMAGE ? &arg->value.image->layout
                                                                    : NULL;
        kiln_put_text(out, layout ? (kiln_bytes){desc->expected[i], kiln_pixel_bytes(layout)} : kiln_bytes_of(""));
    }
}

clkiln_rig *kiln_get_harness(kiln_harness_message *m, clkiln_context *context, clkiln_rig_desc desc,
                             clkiln_error **error)
{
    kiln_reader in = {.rest = kiln_buffer_bytes(&m->bytes)};
    header head;
    kiln_get_error(&in, error);
    KILN_GET_STRUCT(&in, &head);
    desc.args = m->args = calloc(head.desc.arg_count + 1, sizeof *m->args);
    desc.expected = m->expected = calloc(head.desc.arg_count + 1, sizeof *m->expected);
    m->copies = calloc(head.desc.arg_count + 1, sizeof *m->copies);
    if (*error || !m->args || !m->expected || !m->copies) {
        kiln_raise_memory(error);
        return NULL;
    }
    desc.arg_count = head.desc.arg_count;
    desc.relative = head.desc.relative;
    desc.absolute = head.desc.absolute;
    desc.only_swept_shape = head.desc.only_swept_shape;
    desc.check = head.desc.check ? desc.check : NULL;
    desc.space = kiln_get_space(&in, error);
    if (!kiln_hash_equal(key_of(context, &desc, error), head.key))
        kiln_raise(error, CLKILN_ERROR_IO, "a header on the disk has changed since the kernel's source first read it");
    for (size_t i = 0; !*error && i < desc.arg_count; i++)
        get_arg(&in, clkiln_context_queue(context), m, i, &desc, error);
    for (size_t i = 0; i < desc.arg_count; i++) {
        kiln_bytes pixels = kiln_get_text(&in);
        m->expected[i] = pixels.size ? pixels.data : NULL;
    }
    clkiln_rig *harness = kiln_harness_new(context, &desc, NULL, error);
    clkiln_space_unref(desc.space);
    if (!harness)
        return NULL;
    harness->shape = head.shape;
    /* The harness has its own copies, so the device's memory can be given back. */
    for (const kiln_guarded_buffer *s = harness->buffers; s < harness->buffers + harness->buffer_count; s++) {
        if (s->image)
            clkiln_image_unref(m->args[s->argument].value.image);
        else
            clkiln_mat_unref(m->args[s->argument].value.mat);
    }
    clkiln_context_trim(context);
    return harness;
}
