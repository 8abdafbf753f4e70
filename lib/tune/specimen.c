#include "tune/specimen.h"

#include "base/scalar.h"

#include <math.h>
#include <stdlib.h>

enum {
    GUARD_BYTE = 0xAB,
    GUARD_ROWS = 64,
    GUARD_ALIGNMENT = 4096,
    MAX_GUARD = 16 << 20
};

/* A kernel that finds an input for itself may read around it too. */
static void copy_surroundings(const kiln_specimen *s, clkiln_queue *queue, clkiln_error **error)
{
    kiln_storage *storage = s->original->storage;
    kiln_layout bytes;
    if (*error || kiln_layout_make(CLKILN_MAT(.rows = 1, .cols = storage->size), &bytes, error) != CLKILN_OK)
        return;
    kiln_ref(&storage->refs);
    clkiln_mat *from = kiln_mat_make(s->original->context, storage, &bytes, error);
    clkiln_mat *to = clkiln_mat_view(s->work, 0, 0, bytes.cols, 1, error);
    clkiln_mat_copy(queue, from, to, error);
    clkiln_mat_unref(from);
    clkiln_mat_unref(to);
}

clkiln_status kiln_specimen_make(kiln_specimen *s, clkiln_queue *queue, bool needs_no_offset, clkiln_error **error)
{
    const kiln_layout *layout = &s->original->layout;
    size_t step = layout->step > s->room.step ? layout->step : s->room.step;
    size_t span = layout->span > s->room.span ? layout->span : s->room.span;
    size_t guard = step < MAX_GUARD / GUARD_ROWS ? GUARD_ROWS * step : MAX_GUARD;
    guard += GUARD_ALIGNMENT - guard % GUARD_ALIGNMENT;
    /* The view keeps its steps and its alignment, for those bear on its speed. */
    clkiln_mat_desc shape = kiln_layout_desc(layout);
    shape.step = layout->step;
    shape.slice_step = layout->slice_step;
    shape.offset = (needs_no_offset ? 0 : guard) + layout->offset % GUARD_ALIGNMENT;
    if (s->keeps_offset) {
        shape.offset = layout->offset;
        span = s->original->storage->size - layout->offset;
    }
    s->size = (shape.offset + span + guard) / 16 * 16;

    clkiln_error *trouble = NULL;
    const clkiln_mat_desc *buffer = CLKILN_MAT(.rows = 1, .cols = s->size);
    s->work = clkiln_mat_new(queue->context, buffer, &trouble);
    s->pristine = clkiln_mat_new(queue->context, buffer, &trouble);
    s->accepted = clkiln_mat_new(queue->context, buffer, &trouble);
    s->view = clkiln_mat_reshape(s->work, &shape, &trouble);
    clkiln_mat_fill(queue, s->work, &(double){GUARD_BYTE}, 1, &trouble);
    if (s->keeps_offset && !s->is_written)
        copy_surroundings(s, queue, &trouble);
    if (s->is_read) {
        clkiln_mat_copy(queue, s->original, s->view, &trouble);
    } else {
        shape.cols = kiln_row_bytes(layout);
        shape.type = CLKILN_U8C1;
        clkiln_mat *bytes = clkiln_mat_reshape(s->work, &shape, &trouble);
        clkiln_mat_fill(queue, bytes, &(double){KILN_POISON}, 1, &trouble);
        clkiln_mat_unref(bytes);
    }
    clkiln_mat_copy(queue, s->work, s->pristine, &trouble);
    clkiln_mat_copy(queue, s->work, s->accepted, &trouble);
    s->has_accepted = !s->is_written;
    return kiln_forward(error, trouble);
}

clkiln_status kiln_specimen_make_of_image(kiln_specimen *s, clkiln_queue *queue, clkiln_image *image,
                                          clkiln_error **error)
{
    const clkiln_image_desc *shape = clkiln_image_shape(image);
    clkiln_error *trouble = NULL;
    s->is_read = s->is_written = true;
    s->original = clkiln_mat_new(
        queue->context,
        CLKILN_MAT(.slices = shape->slices, .rows = shape->rows, .cols = shape->cols, .type = shape->type), &trouble);
    s->image = clkiln_image_new(queue->context, shape, &trouble);
    if (clkiln_image_copy_to(queue, image, s->original, &trouble) == CLKILN_OK)
        kiln_specimen_make(s, queue, false, &trouble);
    clkiln_mat_unref(s->original);
    s->original = NULL;
    return kiln_forward(error, trouble);
}

void kiln_specimen_free(kiln_specimen *s)
{
    clkiln_image_unref(s->image);
    clkiln_mat_unref(s->view);
    clkiln_mat_unref(s->work);
    clkiln_mat_unref(s->pristine);
    clkiln_mat_unref(s->accepted);
    free(s->reference);
}

/* The length of the run of one byte at the start. */
static size_t run_of(unsigned char byte, const unsigned char *bytes, size_t size)
{
    size_t length = 0;
    while (length < size && bytes[length] == byte)
        length++;
    return length;
}

/* Packs the pixels at the buffer's start. Returns the first guard byte that has changed, or the size. */
static size_t pack_and_check_guards(const kiln_specimen *s, unsigned char *buffer)
{
    const kiln_layout *layout = &s->view->layout;
    size_t checked = 0, rows = layout->slices * layout->rows, row_bytes = kiln_row_bytes(layout);
    for (size_t row = 0; row <= rows; row++) {
        size_t start =
            row < rows ? layout->offset + row / layout->rows * layout->slice_step + row % layout->rows * layout->step
                       : s->size;
        checked += run_of(GUARD_BYTE, buffer + checked, start - checked);
        if (checked < start || row == rows)
            break;
        memmove(buffer + row * row_bytes, buffer + start, row_bytes);
        checked += row_bytes;
    }
    return checked;
}

static double magnitude(double x)
{
    return x < 0 ? -x : x;
}

static void settle_tolerance(const kiln_layout *layout, const char *expected, double *relative, double *absolute)
{
    clkiln_depth depth = clkiln_type_depth(layout->type);
    if (*relative != 0 || *absolute != 0 || kiln_scalars[depth].is_integer) {
        *relative = *relative > 0 ? *relative : 0;
        *absolute = *absolute > 0 ? *absolute : 0;
        return;
    }
    /* A sum in another order errs by the size of its terms, however small it comes out. */
    size_t size = kiln_scalars[depth].size, count = kiln_pixel_bytes(layout) / size, counted = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double value = kiln_load_depth(depth, expected + i * size);
        if (isfinite(value) && run_of(KILN_POISON, (const unsigned char *)expected + i * size, size) < size) {
            sum += magnitude(value);
            counted++;
        }
    }
    *relative = depth == CLKILN_F16 ? 1e-2 : depth == CLKILN_F32 ? 1e-4 : 1e-9;
    *absolute = counted ? *relative * sum / (double)counted : 0;
}

static void compare(const kiln_specimen *s, const char *pixels, const char *expected, const clkiln_rig_desc *desc,
                    kiln_buffer *message)
{
    const kiln_layout *layout = &s->view->layout;
    clkiln_depth depth = clkiln_type_depth(layout->type);
    size_t size = kiln_scalars[depth].size, bytes = kiln_pixel_bytes(layout);
    double relative = desc->relative, absolute = desc->absolute;
    settle_tolerance(layout, expected, &relative, &absolute);
    for (size_t at = 0; at < bytes; at += size) {
        double got = kiln_load_depth(depth, pixels + at), right = kiln_load_depth(depth, expected + at);
        if (got == right || (isnan(got) && isnan(right)) ||
            (isfinite(right) && magnitude(got - right) <= absolute + relative * magnitude(right)))
            continue;
        size_t row = at / kiln_row_bytes(layout);
        kiln_buffer_printf(message, "argument %zu, at ", s->argument + 1);
        if (layout->is_3d)
            kiln_buffer_printf(message, "slice %zu, ", row / layout->rows);
        kiln_buffer_printf(message, "row %zu, col %zu, ", row % layout->rows,
                           at % kiln_row_bytes(layout) / layout->pixel_size);
        if (!s->is_read && run_of(KILN_POISON, (const unsigned char *)pixels + at, size) == size)
            kiln_buffer_printf(message, "was not written, and should be %.9g", right);
        else
            kiln_buffer_printf(message, "is %.9g, and should be %.9g", got, right);
        return;
    }
}

/* Whether pixels is kept as the reference. */
static bool judge_pixels(kiln_specimen *s, unsigned char *pixels, const clkiln_rig_desc *desc, kiln_buffer *message)
{
    size_t bytes = kiln_pixel_bytes(&s->view->layout);
    if (!s->is_written) {
        kiln_buffer_printf(message, "it wrote to argument %zu, which is an input", s->argument + 1);
    } else if (s->expected || s->reference) {
        compare(s, (const char *)pixels, s->expected ? s->expected : s->reference, desc, message);
    } else if (desc->check && !s->image) {
        if (!desc->check(desc->check_user, s->argument, pixels))
            kiln_buffer_printf(message, "the check refuses argument %zu", s->argument + 1);
    } else if (!s->is_read && run_of(KILN_POISON, pixels, bytes) == bytes) {
        kiln_buffer_printf(message, "nothing was written to argument %zu", s->argument + 1);
    } else {
        s->reference = pixels;
    }
    return s->reference == pixels;
}

clkiln_status kiln_specimen_judge(kiln_specimen *s, clkiln_queue *queue, const clkiln_rig_desc *desc,
                                  kiln_buffer *message, clkiln_error **error)
{
    unsigned char *buffer = malloc(s->size);
    clkiln_status status = buffer ? clkiln_mat_read(queue, s->work, buffer, 0, error) : KILN_FAIL_MEMORY(error);
    size_t stray = status == CLKILN_OK ? pack_and_check_guards(s, buffer) : 0;
    bool kept = false;
    if (status == CLKILN_OK && stray < s->size)
        kiln_buffer_printf(message, "it wrote outside argument %zu, at byte %td from its first pixel", s->argument + 1,
                           (ptrdiff_t)stray - (ptrdiff_t)s->view->layout.offset);
    else if (status == CLKILN_OK)
        kept = judge_pixels(s, buffer, desc, message);
    if (!kept)
        free(buffer);
    return status == CLKILN_OK ? kiln_buffer_check(message, error) : status;
}
