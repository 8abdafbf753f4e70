/* Histogram: counts the formula's one value, which is a bin for each channel. Besides what traverse.clh and
 * last-group.clh list, it is given
 *
 *   KILN_CHANNELS, KILN_BINS   a value outside 0 to KILN_BINS - 1 is not counted
 *   KILN_COLUMNS               the counters for each bin in a work-group's local table, or 0 if none fits
 *
 * On a GPU neighbouring work-items have their own columns, and so their own banks, whatever the picture. On a CPU
 * neighbouring pixels do, so that a flat picture is not one chain of increments. */
#include "formula.clh"
#include "last-group.clh"

enum {
    KILN_COPIES = KILN_COLUMNS / KILN_CHANNELS
};

typedef struct {
    local uint *table;
    global uint *counts;
} kiln_state;

KILN_INLINE void kiln_open_block(kiln_state *state)
{
}

KILN_INLINE void kiln_close_block(kiln_state *state, long index)
{
}

/* What is not counted goes to one bin more, which spares a branch. */
KILN_INLINE uint kiln_bin(const kiln_pixel *pixel, int channel)
{
    const uint bin = pixel->value[channel % KILN_CHANNELS];
    return kiln_is_on(pixel) ? KILN_MIN(bin, (uint)KILN_BINS) : KILN_BINS;
}

KILN_INLINE void kiln_visit(const kiln_operands *o, kiln_state *state, kiln_pixel *pixel, int col, int row, uint lane)
{
    kiln_evaluate(o, pixel, 0, col, row);
    KILN_EACH(c, KILN_CHANNELS) {
        const uint own = kiln_bin(pixel, c);
#if KILN_GPU && KILN_COLUMNS
        /* Work-items that share a copy start at different channels. */
        const uint column = (uint)get_local_id(0) % KILN_COLUMNS, start = column % KILN_CHANNELS;
        const uint channel = (start + c) % KILN_CHANNELS, copy = column / KILN_CHANNELS % KILN_COPIES;
        const uint second = kiln_bin(pixel, c + 1), third = kiln_bin(pixel, c + 2), fourth = kiln_bin(pixel, c + 3);
        const uint even = start & 2 ? third : own, odd = KILN_CHANNELS == 4 && start & 2 ? fourth : second;
        atomic_inc(state->table + copy * KILN_CHANNELS + channel + (start & 1 ? odd : even) * KILN_COLUMNS);
#elif KILN_COLUMNS
        state->table[(ulong)own * KILN_COLUMNS + lane % KILN_COPIES * KILN_CHANNELS + c]++;
#else
        if (own < KILN_BINS)
            atomic_inc(state->counts + c * KILN_BINS + own);
#endif
    }
}

/* A CPU cannot vectorise the counting. Unrolled, each pixel's column is a constant. */
#define KILN_BLOCK_LOOP _Pragma("unroll 4") for
#include "traverse.clh"

KILN_KERNEL(KILN_GROUP, 1) void histogram(KILN_TRAVERSAL_PARAMETERS, KILN_SCRATCH_PARAMETERS)
{
    KILN_DECLARE_WORKSPACE(workspace);
    local uint table[(KILN_BINS + 1) * KILN_COLUMNS + 1];
    const kiln_operands operands = KILN_OPERANDS(get_global_id(2));
    const uint id = get_local_id(0), count = KILN_CHANNELS * KILN_BINS;
    kiln_state state = {table, scratch + get_global_id(2) * (count + 32)};
    for (int i = id; i < (KILN_BINS + 1) * KILN_COLUMNS; i += KILN_GROUP)
        table[i] = 0;
    KILN_BARRIER;
    if (kiln_steps != KILN_GATHER)
        kiln_traverse(&operands, &state, workspace);
    KILN_BARRIER;
#if KILN_COLUMNS
    for (uint i = id; i < count; i += KILN_GROUP) {
        uint sum = 0;
        for (uint copy = 0; copy < KILN_COPIES; copy++)
            sum += table[i % KILN_BINS * KILN_COLUMNS + (copy + id) % KILN_COPIES * KILN_CHANNELS + i / KILN_BINS];
        if (sum)
            atomic_add(state.counts + i, sum);
    }
#endif
    if (!kiln_is_last_group(kiln_steps, state.counts + count, table + KILN_BINS * KILN_COLUMNS))
        return;
    for (uint i = id; i < count; i += KILN_GROUP)
        ((global uint *)kiln_address(&operands.result, 0, i / KILN_BINS, 0))[i % KILN_BINS] =
            atomic_xchg(state.counts + i, 0);
}
