/* Reduce: the formula's values are combined by block, by work-item, by work-group and at last by one work-group, always
 * in the same order. Besides what traverse.clh and last-group.clh list, it is given
 *
 *   KILN_CHANNELS       the channels of every total
 *   KILN_LOCATED        how many totals are a minimum or a maximum whose location is wanted
 *   kiln_values         an array of channels for each total. A minimum or maximum of floats is held as its kiln_rank.
 *   kiln_block_values   the same in the types that are enough for one block
 *
 * A location is a pixel's index, row by row. Only that of the winning block is tracked, and the block is searched again
 * at the end. */
#include "formula.clh"
#include "last-group.clh"
#include "rank.clh"

typedef struct __attribute__((aligned(4))) {
#if KILN_MASKED
    long count;
#endif
#if KILN_LOCATED
    long locations[KILN_LOCATED][KILN_CHANNELS]; /* LONG_MAX while there is none */
#endif
    kiln_values values;
} kiln_totals;

typedef struct {
    kiln_totals totals;
    int count; /* of the block's pixels that are in the mask */
    kiln_block_values block;
} kiln_state;

/* What the results' expressions see of one channel, besides the values. */
typedef struct {
    long count;
#if KILN_LOCATED
    long located_col[KILN_LOCATED], located_row[KILN_LOCATED];
#endif
} kiln_summary;

/* Generated. To clear a total is to set it to its combiner's identity. */
KILN_INLINE void kiln_clear_values(kiln_values *values);
KILN_INLINE void kiln_clear_block(kiln_block_values *block);
KILN_INLINE void kiln_add_pixel(kiln_block_values *block, const kiln_pixel *pixel);
KILN_INLINE void kiln_widen_block(kiln_values *values, const kiln_block_values *block);
KILN_INLINE void kiln_merge_locations(kiln_totals *into, const kiln_totals *from);
KILN_INLINE void kiln_merge_values(kiln_values *into, const kiln_values *from);
KILN_INLINE void kiln_write_results(const kiln_operands *o, local const kiln_values *values,
                                    const kiln_summary *summary, int channel);
/* Generated: whether the pixel has the value of one of the located totals. */
KILN_INLINE bool kiln_has_value(const kiln_pixel *pixel, local const kiln_values *values, int located, int c);

/* The generated functions call kiln_plus, kiln_merge_location, and kiln_store_result or kiln_store_integer. */
KILN_OVERLOAD int kiln_plus(int a, int b)
{
    return a + b;
}

KILN_OVERLOAD long kiln_plus(long a, long b)
{
    return a + b;
}

KILN_OVERLOAD kiln_split_sum kiln_plus(kiln_split_sum a, kiln_split_sum b)
{
    return (kiln_split_sum){a.wrapped + b.wrapped, a.high + b.high};
}

KILN_OVERLOAD kiln_int128 kiln_plus(kiln_int128 a, kiln_int128 b)
{
    return kiln_exact_add(a, b);
}

/* A CPU's compiler keeps a sum in several lanes only if it may reorder it. The order is still fixed by the code. */
KILN_OVERLOAD kiln_wide_float kiln_plus(kiln_wide_float a, kiln_wide_float b)
{
#if !KILN_GPU && __clang_major__ >= 11
#pragma clang fp reassociate(on)
#endif
    return a + b;
}

/* Of two equal values, the earlier wins. */
KILN_INLINE void kiln_merge_location(long *into, long from, bool is_equal, bool is_better)
{
    if (is_equal ? from < *into : is_better)
        *into = from;
}

KILN_INLINE void kiln_store_result(const kiln_operands *o, int row, int channel, kiln_wide_float value)
{
    ((global kiln_wide_float *)kiln_address(&o->result, 0, row, 0))[channel] = value;
}

KILN_INLINE void kiln_store_integer(const kiln_operands *o, int row, int channel, ulong bits)
{
    ((global ulong *)kiln_address(&o->result, 0, row, 0))[channel] = bits;
}

KILN_INLINE void kiln_set_count_and_locations(kiln_totals *totals, long count, long location)
{
#if KILN_MASKED
    totals->count = count;
#endif
#if KILN_LOCATED
    KILN_EACH(i, KILN_LOCATED)
        KILN_EACH(c, KILN_CHANNELS)
            totals->locations[i][c] = location;
#endif
}

KILN_INLINE void kiln_clear(kiln_totals *totals)
{
    kiln_set_count_and_locations(totals, 0, LONG_MAX);
    kiln_clear_values(&totals->values);
}

KILN_INLINE void kiln_merge(kiln_totals *into, const kiln_totals *from)
{
#if KILN_MASKED
    into->count += from->count;
#endif
    kiln_merge_locations(into, from);
    kiln_merge_values(&into->values, &from->values);
}

KILN_INLINE void kiln_open_block(kiln_state *state)
{
    state->count = 0;
    kiln_clear_block(&state->block);
}

KILN_INLINE void kiln_visit(const kiln_operands *o, kiln_state *state, kiln_pixel *pixel, int col, int row, int lane)
{
    kiln_evaluate(o, pixel, 0, col, row);
    state->count += KILN_MASKED && kiln_is_on(pixel);
    kiln_add_pixel(&state->block, pixel);
}

KILN_INLINE void kiln_close_block(kiln_state *state, long index)
{
    kiln_totals block;
    kiln_set_count_and_locations(&block, state->count, KILN_MASKED && !state->count ? LONG_MAX : index);
    kiln_widen_block(&block.values, &state->block);
    kiln_merge(&state->totals, &block);
}

#include "traverse.clh"

/* Large totals share fewer slots, so that local memory does not limit how many work-groups run. */
enum {
    KILN_SLOTS_THAT_FIT = sizeof(kiln_totals) <= 32 ? 256 : sizeof(kiln_totals) <= 192 ? 64 : 8,
    KILN_SLOTS = KILN_MIN(KILN_GROUP, KILN_SLOTS_THAT_FIT),
    KILN_TOTALS_WORDS = sizeof(kiln_totals) / sizeof(uint)
};

KILN_INLINE void kiln_merge_into_slot(local kiln_totals *slot, const kiln_totals *from)
{
    kiln_totals merged = *slot;
    kiln_merge(&merged, from);
    *slot = merged;
}

/* Totals go to the scratch buffer, or to another work-item, a word at a time. */
typedef union {
    kiln_totals totals;
    uint words[KILN_TOTALS_WORDS];
} kiln_totals_in_words;

#if KILN_NVIDIA
/* The 32 work-items of a warp can read each other's registers, with no barrier. The first gets the totals of all. */
KILN_INLINE void kiln_merge_warp(kiln_totals *totals)
{
    KILN_ROLLED(uint span = 16; span > 0; span /= 2) {
        kiln_totals_in_words other;
        other.totals = *totals;
        KILN_EACH(i, KILN_TOTALS_WORDS)
            __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(other.words[i]) : "r"(span));
        kiln_merge(totals, &other.totals);
    }
}

KILN_INLINE void kiln_merge_warps(local kiln_totals *slots, kiln_totals totals, uint id)
{
    kiln_merge_warp(&totals);
    if (id % 32 == 0)
        slots[id / 32] = totals;
    KILN_BARRIER;
    if (id < 32) {
        kiln_clear(&totals);
        if (id < KILN_GROUP / 32)
            totals = slots[id];
        kiln_merge_warp(&totals);
        if (id == 0)
            slots[0] = totals;
    }
    KILN_BARRIER;
}
#endif

/* Leaves the work-group's totals in slots[0]. */
KILN_INLINE void kiln_merge_group(local kiln_totals *slots, const kiln_totals *own)
{
    const uint id = get_local_id(0);
#if KILN_NVIDIA
    if (sizeof(kiln_totals) <= 64) {
        kiln_merge_warps(slots, *own, id);
        return;
    }
#endif
    if (id < KILN_SLOTS)
        slots[id] = *own;
    KILN_BARRIER;
    KILN_ROLLED(uint batch = 1; batch < KILN_GROUP / KILN_SLOTS; batch++) {
        if (id / KILN_SLOTS == batch)
            kiln_merge_into_slot(slots + id % KILN_SLOTS, own);
        KILN_BARRIER;
    }
    KILN_ROLLED(uint span = KILN_SLOTS / 2; span > 0; span /= 2) {
        if (id < span) {
            const kiln_totals other = slots[id + span];
            kiln_merge_into_slot(slots + id, &other);
        }
        KILN_BARRIER;
    }
}

typedef struct {
    uint is_last;
#if KILN_LOCATED
    uint offsets[KILN_LOCATED][KILN_CHANNELS]; /* how far into its block each location is */
#endif
} kiln_findings;

#if KILN_LOCATED
/* Bit by bit, for on a GPU a division of longs is a call, which costs the whole kernel registers. */
KILN_INLINE long kiln_row_of(long location, long cols)
{
    if (location <= UINT_MAX)
        return cols > location ? 0 : (uint)location / (uint)cols;
    long row = 0;
    KILN_ROLLED(int bit = clz(cols) - 1; bit >= 0; bit--)
        if (location >= cols << bit)
            location -= cols << bit, row += 1L << bit;
    return row;
}

KILN_INLINE void kiln_search_blocks(const kiln_operands *o, local const kiln_totals *totals, local kiln_findings *found)
{
    KILN_EACH(located, KILN_LOCATED) {
        for (int c = 0; c < KILN_CHANNELS && totals->locations[located][c] != LONG_MAX; c++) {
            const long location = totals->locations[located][c], row = kiln_row_of(location, o->cols);
            const long first = location - row * o->cols, count = min(o->cols - first, (long)KILN_BLOCK);
            for (uint i = get_local_id(0); i < count; i += KILN_GROUP) {
                kiln_pixel pixel;
                kiln_load_pixel(o, &pixel, first + i, row);
                kiln_evaluate(o, &pixel, 0, first + i, row);
                if (kiln_is_on(&pixel) && kiln_has_value(&pixel, &totals->values, located, c)) {
                    atomic_min(&found->offsets[located][c], i);
                    break;
                }
            }
        }
    }
}
#endif

KILN_INLINE void kiln_summarise(const kiln_operands *o, local const kiln_totals *totals,
                                local const kiln_findings *found, long width, int c)
{
    kiln_summary summary;
#if KILN_MASKED
    summary.count = totals->count;
#else
    summary.count = o->rows * o->cols;
#endif
#if KILN_LOCATED
    KILN_EACH(i, KILN_LOCATED) {
        summary.located_col[i] = summary.located_row[i] = -1;
        if (totals->locations[i][c] != LONG_MAX) {
            const long location = totals->locations[i][c] + found->offsets[i][c], row = kiln_row_of(location, width);
            summary.located_col[i] = location - row * width, summary.located_row[i] = row;
        }
    }
#endif
    kiln_write_results(o, &totals->values, &summary, c);
}

/* width is the matrices' own, for contiguous rows come joined as one. */
KILN_KERNEL(KILN_GROUP, 1) void reduce(KILN_TRAVERSAL_PARAMETERS, long width, KILN_SCRATCH_PARAMETERS)
{
    KILN_DECLARE_WORKSPACE(workspace);
    local kiln_totals slots[KILN_SLOTS];
    local kiln_findings found;
    const kiln_operands operands = KILN_OPERANDS(get_global_id(2));
    const uint id = get_local_id(0), groups = get_num_groups(0);
    global uint *ticket = scratch + get_global_id(2) * ((size_t)groups * KILN_TOTALS_WORDS + 1), *parts = ticket + 1;

    kiln_state state;
    kiln_clear(&state.totals);
    if (kiln_steps != KILN_GATHER)
        kiln_traverse(&operands, &state, workspace);
    kiln_merge_group(slots, &state.totals);
    kiln_totals_in_words part;
    if (id == 0) {
        part.totals = slots[0];
        if (kiln_steps != KILN_GATHER)
            KILN_EACH(i, KILN_TOTALS_WORDS)
                atomic_xchg(parts + i * groups + get_group_id(0), part.words[i]);
#if KILN_LOCATED
        KILN_EACH(i, KILN_LOCATED)
            KILN_EACH(c, KILN_CHANNELS)
                found.offsets[i][c] = UINT_MAX;
#endif
    }
    if (!kiln_is_last_group(kiln_steps, ticket, &found.is_last))
        return;

    kiln_clear(&state.totals);
    for (uint group = id; group < groups; group += KILN_GROUP) {
        KILN_EACH(i, KILN_TOTALS_WORDS)
            part.words[i] = atomic_xchg(parts + i * groups + group, 0);
        kiln_merge(&state.totals, &part.totals);
    }
    kiln_merge_group(slots, &state.totals);
#if KILN_LOCATED
    kiln_search_blocks(&operands, slots, &found);
#endif
    KILN_BARRIER;
    for (uint channel = id; channel < KILN_CHANNELS; channel += KILN_GROUP)
        kiln_summarise(&operands, slots, &found, width, channel);
}
