/* Reduce: the formula's values are combined by block, by work-item, by work-group and at last by one work-group, always
 * in the same order. The host defines
 *
 *   KILN_TOTALS(X)   X(member, kind, value's type, block's type, total's type)
 *   KILN_PLACED_TOTALS(X), KILN_CUSTOM_TOTALS(X)   those whose place is wanted, and those with a combiner of their own
 *   KILN_CHANNELS    of every total
 *
 * A place is tracked by block only, and the winning block is searched again at the end. */
#include "combiners.clh"
#include "formula.clh"
#include "last-group.clh"

#if KILN_MASKED
#define KILN_IF_MASKED(statement) statement
#else
#define KILN_IF_MASKED(statement)
#endif
#define KILN_EACH_CHANNEL KILN_EACH(c, KILN_CHANNELS)

#define KILN_PROMISE(t, KIND, V, B, T)     \
    KILN_INLINE V kiln_identity_##t(void); \
    KILN_INLINE V kiln_combine_##t(V a, V b);
KILN_CUSTOM_TOTALS(KILN_PROMISE)

#define KILN_TOTAL_MEMBER(t, KIND, V, B, T) T t[KILN_CHANNELS];
#define KILN_PLACE_MEMBER(t, KIND, V, B, T) long t##_place[KILN_CHANNELS];
typedef struct __attribute__((aligned(4))) {
#if KILN_MASKED
    long count;
#endif
    KILN_PLACED_TOTALS(KILN_PLACE_MEMBER) KILN_TOTALS(KILN_TOTAL_MEMBER)
} kiln_totals;

#define KILN_BLOCK_MEMBER(t, KIND, V, B, T) B t[KILN_CHANNELS];
typedef struct {
    kiln_totals totals;
    int count;
    KILN_TOTALS(KILN_BLOCK_MEMBER)
} kiln_state;

/* Of two equal values, the earlier place wins. */
#define KILN_MERGE_PLACE(t, KIND, into, value, place)                                                                \
    if ((value) == into->t[c] ? (place) < into->t##_place[c] : KILN_COMBINE_##KIND(t, into->t[c], value) == (value)) \
        into->t##_place[c] = (place);

KILN_INLINE void kiln_clear(kiln_totals *totals)
{
#define KILN_CLEAR(t, KIND, V, B, T) KILN_EACH_CHANNEL totals->t[c] = KILN_IDENTITY_##KIND(t, B);
#define KILN_CLEAR_PLACE(t, KIND, V, B, T) KILN_EACH_CHANNEL totals->t##_place[c] = LONG_MAX;
    KILN_IF_MASKED(totals->count = 0);
    KILN_TOTALS(KILN_CLEAR)
    KILN_PLACED_TOTALS(KILN_CLEAR_PLACE)
}

KILN_INLINE void kiln_merge(kiln_totals *into, const kiln_totals *from)
{
#define KILN_MERGE_PLACES(t, KIND, V, B, T) \
    KILN_EACH_CHANNEL KILN_MERGE_PLACE(t, KIND, into, from->t[c], from->t##_place[c])
#define KILN_MERGE(t, KIND, V, B, T) KILN_EACH_CHANNEL into->t[c] = KILN_COMBINE_##KIND(t, into->t[c], from->t[c]);
    KILN_IF_MASKED(into->count += from->count);
    KILN_PLACED_TOTALS(KILN_MERGE_PLACES)
    KILN_TOTALS(KILN_MERGE)
}

KILN_INLINE void kiln_open_block(kiln_state *state)
{
#define KILN_OPEN(t, KIND, V, B, T) KILN_EACH_CHANNEL state->t[c] = KILN_IDENTITY_##KIND(t, B);
    state->count = 0;
    KILN_TOTALS(KILN_OPEN)
}

KILN_INLINE void kiln_visit(kiln_state *state, const kiln_pixel *pixel, int lane)
{
#define KILN_VISIT(t, KIND, V, B, T)                                                                           \
    KILN_EACH_CHANNEL                                                                                          \
    {                                                                                                          \
        const B value = KILN_IS_ON(pixel) ? KILN_ENTER_##KIND(V, B, pixel->t[c]) : KILN_IDENTITY_##KIND(t, B); \
        state->t[c] = KILN_COMBINE_##KIND(t, state->t[c], value);                                              \
    }
    state->count += KILN_MASKED && KILN_IS_ON(pixel);
    KILN_TOTALS(KILN_VISIT)
}

KILN_INLINE void kiln_close_block(kiln_state *state, long index)
{
#define KILN_CLOSE(t, KIND, V, B, T) KILN_EACH_CHANNEL block.t[c] = state->t[c];
#define KILN_CLOSE_PLACE(t, KIND, V, B, T) \
    KILN_EACH_CHANNEL block.t##_place[c] = KILN_MASKED && !state->count ? LONG_MAX : index;
    kiln_totals block;
    KILN_IF_MASKED(block.count = state->count);
    KILN_TOTALS(KILN_CLOSE)
    KILN_PLACED_TOTALS(KILN_CLOSE_PLACE)
    kiln_merge(&state->totals, &block);
}

#include "traverse.clh"

/* One channel's totals as the results' expressions see them. */
#define KILN_SUMMARY_MEMBER(t, KIND, V, B, T) kiln_real t, t##_col, t##_row;
typedef struct {
    kiln_real count;
    KILN_TOTALS(KILN_SUMMARY_MEMBER)
} kiln_summary;

KILN_INLINE void kiln_write_results(const kiln_operands *o, const kiln_summary *summary, int channel);

/* Large totals take turns at fewer slots, so that local memory does not limit how many work-groups run. */
#define KILN_SLOTS_THAT_FIT (sizeof(kiln_totals) <= 32 ? 256 : sizeof(kiln_totals) <= 192 ? 64 : 8)
#define KILN_SLOTS KILN_MIN(KILN_GROUP, KILN_SLOTS_THAT_FIT)

KILN_INLINE void kiln_merge_into_slot(local kiln_totals *slot, const kiln_totals *from)
{
    kiln_totals merged = *slot;
    kiln_merge(&merged, from);
    *slot = merged;
}

/* Leaves the work-group's totals in slots[0]. */
KILN_INLINE void kiln_merge_group(local kiln_totals *slots, const kiln_totals *own)
{
    const uint id = get_local_id(0);
    if (id < KILN_SLOTS)
        slots[id] = *own;
    KILN_BARRIER;
    KILN_ROLLED(uint turn = 1; turn < KILN_GROUP / KILN_SLOTS; turn++) {
        if (id / KILN_SLOTS == turn)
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

#define KILN_TOTALS_WORDS (sizeof(kiln_totals) / sizeof(uint))
typedef union {
    kiln_totals totals;
    uint words[KILN_TOTALS_WORDS];
} kiln_parcel;

#define KILN_OFFSET_MEMBER(t, KIND, V, B, T) uint t[KILN_CHANNELS];
typedef struct {
    uint is_last;
    KILN_PLACED_TOTALS(KILN_OFFSET_MEMBER)
} kiln_findings;

/* Bit by bit, for on a GPU a division of longs is a call, which costs the whole kernel registers. */
KILN_INLINE long kiln_row_of(long place, long cols)
{
    if (place <= UINT_MAX)
        return cols > place ? 0 : (uint)place / (uint)cols;
    long row = 0;
    KILN_ROLLED(int bit = clz(cols) - 1; bit >= 0; bit--)
        if (place >= cols << bit)
            place -= cols << bit, row += 1L << bit;
    return row;
}

/* Finds how far into its block each place is. */
KILN_INLINE void kiln_search_blocks(const kiln_operands *o, local const kiln_totals *totals, local kiln_findings *found)
{
#define KILN_SEARCH(t, KIND, V, B, T)                                                             \
    for (int c = 0; c < KILN_CHANNELS && totals->t##_place[c] != LONG_MAX; c++) {                 \
        const long place = totals->t##_place[c], row = kiln_row_of(place, o->cols);               \
        const long first = place - row * o->cols, count = min(o->cols - first, (long)KILN_BLOCK); \
        for (uint i = get_local_id(0); i < count; i += KILN_GROUP) {                              \
            kiln_pixel pixel;                                                                     \
            kiln_load_pixel(o, &pixel, first + i, row);                                           \
            kiln_evaluate(o, &pixel, first + i, row);                                             \
            if (KILN_IS_ON(&pixel) && KILN_ENTER_##KIND(V, B, pixel.t[c]) == totals->t[c]) {      \
                atomic_min(&found->t[c], i);                                                      \
                break;                                                                            \
            }                                                                                     \
        }                                                                                         \
    }
    KILN_PLACED_TOTALS(KILN_SEARCH)
}

KILN_INLINE void kiln_summarise(const kiln_operands *o, local const kiln_totals *totals,
                                local const kiln_findings *found, long width, int c)
{
#define KILN_SUMMARISE(t, KIND, V, B, T) summary.t = KILN_LEAVE_##KIND(V, totals->t[c]);
#define KILN_SUMMARISE_PLACE(t, KIND, V, B, T)                                                  \
    summary.t##_col = summary.t##_row = -1;                                                     \
    if (totals->t##_place[c] != LONG_MAX) {                                                     \
        const long place = totals->t##_place[c] + found->t[c], row = kiln_row_of(place, width); \
        summary.t##_col = place - row * width, summary.t##_row = row;                           \
    }
    kiln_summary summary;
    summary.count = o->rows * o->cols;
    KILN_IF_MASKED(summary.count = totals->count);
    KILN_TOTALS(KILN_SUMMARISE)
    KILN_PLACED_TOTALS(KILN_SUMMARISE_PLACE)
    kiln_write_results(o, &summary, c);
}

/* width is the matrices' own, for contiguous rows come joined as one. */
KILN_KERNEL reduce(KILN_PARAMETERS, long width, KILN_SCRATCH_PARAMETERS)
{
#define KILN_START_SEARCH(t, KIND, V, B, T) KILN_EACH_CHANNEL found.t[c] = UINT_MAX;
    local kiln_totals slots[KILN_SLOTS];
    local kiln_findings found;
    const kiln_operands operands = KILN_OPERANDS(get_global_id(2));
    const uint id = get_local_id(0), groups = get_num_groups(0);
    global uint *ticket = scratch + get_global_id(2) * (groups * KILN_TOTALS_WORDS + 1), *parts = ticket + 1;

    kiln_state state;
    kiln_clear(&state.totals);
    if (KILN_STEPS != KILN_GATHER)
        kiln_traverse(&operands, &state);
    kiln_merge_group(slots, &state.totals);
    kiln_parcel parcel;
    if (id == 0) {
        parcel.totals = slots[0];
        if (KILN_STEPS != KILN_GATHER)
            KILN_EACH(i, KILN_TOTALS_WORDS)
                atomic_xchg(parts + i * groups + get_group_id(0), parcel.words[i]);
        KILN_PLACED_TOTALS(KILN_START_SEARCH)
    }
    if (!kiln_is_last_group(KILN_STEPS, ticket, &found.is_last))
        return;

    kiln_clear(&state.totals);
    for (uint group = id; group < groups; group += KILN_GROUP) {
        KILN_EACH(i, KILN_TOTALS_WORDS)
            parcel.words[i] = atomic_xchg(parts + i * groups + group, 0);
        kiln_merge(&state.totals, &parcel.totals);
    }
    kiln_merge_group(slots, &state.totals);
    kiln_search_blocks(&operands, slots, &found);
    KILN_BARRIER;
    for (uint channel = id; channel < KILN_CHANNELS; channel += KILN_GROUP)
        kiln_summarise(&operands, slots, &found, width, channel);
}
