#include "memory/guards.h"

enum {
    MIN_GUARD = 64 << 10,
    MAX_GUARD = 16 << 20,
    CHUNK = 256
};

size_t kiln_guard_size(size_t step)
{
    size_t size = step < MAX_GUARD / KILN_GUARD_ROWS ? KILN_GUARD_ROWS * step : MAX_GUARD;
    return size < MIN_GUARD ? MIN_GUARD
                            : (size + KILN_GUARD_ALIGNMENT - 1) / KILN_GUARD_ALIGNMENT * KILN_GUARD_ALIGNMENT;
}

static size_t next_change(const unsigned char *before, const unsigned char *after, size_t at, size_t size)
{
    unsigned char guard[CHUNK];
    memset(guard, KILN_GUARD_BYTE, sizeof guard);
    while (size - at >= CHUNK && memcmp(after + at, before ? before + at : guard, CHUNK) == 0)
        at += CHUNK;
    while (at < size && after[at] == (before ? before[at] : KILN_GUARD_BYTE))
        at++;
    return at;
}

size_t kiln_first_stray(const unsigned char *before, const unsigned char *after, size_t size,
                        const kiln_layout *outputs, size_t output_count)
{
    for (size_t at = 0;;) {
        at = next_change(before, after, at, size);
        size_t allowed = 0;
        for (size_t i = 0; !allowed && i < output_count; i++)
            allowed = kiln_rest_of_row(&outputs[i], at);
        if (!allowed)
            return at;
        at += allowed;
    }
}

static ptrdiff_t divide_down(ptrdiff_t value, size_t unit)
{
    return (value < 0 ? value - (ptrdiff_t)unit + 1 : value) / (ptrdiff_t)unit;
}

/* Takes whole steps off a distance. A byte in the gap between two steps goes with the nearer, so that a write to
 * column -1 is reported as that. */
static ptrdiff_t take_steps(ptrdiff_t *distance, size_t step, size_t used, size_t unit)
{
    ptrdiff_t steps = divide_down(*distance, step);
    size_t rest = (size_t)(*distance - steps * (ptrdiff_t)step);
    steps += rest >= used && (step - 1 - rest) / unit < (rest - used) / unit;
    *distance -= steps * (ptrdiff_t)step;
    return steps;
}

void kiln_put_position(kiln_buffer *text, const kiln_layout *layout, size_t byte)
{
    ptrdiff_t distance = (ptrdiff_t)(byte - layout->offset);
    size_t row_bytes = kiln_row_bytes(layout);
    if (layout->is_3d)
        kiln_buffer_printf(text, "slice %td, ",
                           take_steps(&distance, layout->slice_step, (layout->rows - 1) * layout->step + row_bytes,
                                      layout->pixel_size));
    ptrdiff_t row = take_steps(&distance, layout->step, row_bytes, layout->pixel_size);
    kiln_buffer_printf(text, "row %td, col %td", row, divide_down(distance, layout->pixel_size));
}

ptrdiff_t kiln_index_at(const kiln_layout *layout, size_t byte)
{
    return divide_down((ptrdiff_t)(byte - layout->offset), layout->pixel_size);
}
