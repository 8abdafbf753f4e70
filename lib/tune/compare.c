#include "tune/compare.h"

#include "base/scalar.h"

#include <float.h>
#include <stdlib.h>

/* The largest magnitude among the values that the kernel changes. Those that it leaves alone may never have been set.
 */
static double largest_change(const kiln_guarded_buffer *s, clkiln_queue *queue, const char *expected,
                             clkiln_error **error)
{
    const kiln_layout *layout = &s->view->layout;
    clkiln_depth depth = kiln_value_depth(layout);
    size_t size = kiln_scalars[depth].size, width = kiln_row_bytes(layout);
    char *initial = kiln_allocated(malloc(s->size), error);
    bool is_read = initial && clkiln_mat_read(queue, s->initial, initial, 0, error) == CLKILN_OK;
    double largest = 0;
    for (size_t row = 0; is_read && row < kiln_row_count(layout); row++) {
        const char *before = initial + kiln_row_offset(layout, row), *after = expected + row * width;
        for (size_t at = 0; at < width; at += size)
            if (memcmp(before + at, after + at, size) != 0 && isfinite(kiln_load_depth(depth, after + at)))
                largest = fmax(largest, fabs(kiln_load_depth(depth, after + at)));
    }
    free(initial);
    return largest;
}

static void choose_tolerance(const kiln_guarded_buffer *s, clkiln_queue *queue, const char *expected, double *relative,
                             double *absolute, clkiln_error **error)
{
    const kiln_layout *layout = &s->view->layout;
    clkiln_depth depth = kiln_value_depth(layout);
    if (*relative != 0 || *absolute != 0 || kiln_scalars[depth].is_integer) {
        *relative = *relative > 0 ? *relative : 0;
        *absolute = *absolute > 0 ? *absolute : 0;
        return;
    }
    /* Reordering a sum changes it in proportion to its terms, even if the result is near zero. */
    size_t size = kiln_scalars[depth].size, count = kiln_pixel_bytes(layout) / size, counted = 0;
    double sum = 0, limit = s->is_read ? largest_change(s, queue, expected, error) : DBL_MAX;
    for (size_t i = 0; i < count; i++) {
        double value = kiln_load_depth(depth, expected + i * size);
        if (fabs(value) <= limit && !kiln_is_poison(expected + i * size, size)) {
            sum += fabs(value);
            counted++;
        }
    }
    *relative = depth == CLKILN_F16 ? 1e-2 : depth == CLKILN_F32 ? 1e-4 : 1e-9;
    *absolute = counted ? *relative * sum / (double)counted : 0;
}

/* The distance between two 64-bit integers is taken before any rounding, so that it is 0 only if they are equal. */
static double distance(clkiln_depth depth, const char *a, const char *b)
{
    if (!kiln_is_long_depth(depth))
        return fabs(kiln_load_depth(depth, a) - kiln_load_depth(depth, b));
    uint64_t x, y, sign = depth == CLKILN_S64 ? UINT64_C(1) << 63 : 0;
    memcpy(&x, a, sizeof x);
    memcpy(&y, b, sizeof y);
    return (double)((x ^ sign) > (y ^ sign) ? x - y : y - x);
}

static void compare(const kiln_guarded_buffer *s, clkiln_queue *queue, const char *pixels, const clkiln_rig_desc *desc,
                    kiln_buffer *message, clkiln_error **error)
{
    const char *expected = s->expected ? s->expected : s->reference;
    const kiln_layout *layout = &s->view->layout;
    clkiln_depth depth = kiln_value_depth(layout);
    size_t size = kiln_scalars[depth].size, bytes = kiln_pixel_bytes(layout);
    double relative = desc->relative, absolute = desc->absolute;
    choose_tolerance(s, queue, expected, &relative, &absolute, error);
    for (size_t at = 0; at < bytes; at += size) {
        double got = kiln_load_depth(depth, pixels + at), right = kiln_load_depth(depth, expected + at);
        if (isfinite(right) ? distance(depth, pixels + at, expected + at) <= absolute + relative * fabs(right)
                            : got == right || (isnan(got) && isnan(right)))
            continue;
        kiln_buffer_printf(message, "argument %zu, at ", s->argument + 1);
        kiln_put_position(message, layout,
                          kiln_row_offset(layout, at / kiln_row_bytes(layout)) + at % kiln_row_bytes(layout));
        kiln_buffer_puts(message, ", ");
        if (!s->is_read && kiln_is_poison(pixels + at, size))
            kiln_buffer_puts(message, "was not written");
        else
            kiln_buffer_printf(message, "is %s", kiln_number_text_of(depth, pixels + at).text);
        kiln_buffer_printf(message, ", and should be %s", kiln_number_text_of(depth, expected + at).text);
        return;
    }
}

void kiln_compare_buffer(kiln_guarded_buffer *s, clkiln_queue *queue, const clkiln_rig_desc *desc, kiln_buffer *message,
                         clkiln_error **error)
{
    unsigned char *pixels = kiln_guarded_buffer_read(s, queue, message, error);
    if (!pixels)
        return;
    if (!s->is_written) {
        kiln_buffer_printf(message, "it wrote to argument %zu, which is an input", s->argument + 1);
    } else if (s->expected || s->reference) {
        compare(s, queue, (const char *)pixels, desc, message, error);
    } else if (desc->check && !s->image) {
        if (!desc->check(desc->check_user, s->argument, pixels))
            kiln_buffer_printf(message, "the check refuses argument %zu", s->argument + 1);
    } else if (!s->is_read && kiln_is_poison(pixels, kiln_pixel_bytes(&s->view->layout))) {
        kiln_buffer_printf(message, "nothing was written to argument %zu", s->argument + 1);
    } else {
        s->reference = pixels;
        pixels = NULL;
    }
    free(pixels);
}
