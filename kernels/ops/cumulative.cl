/* What comes of a histogram's running sums. A work-group takes a channel, and each work-item a span of its BINS. */
#define RUNNING_T ulong2
#include "running-sums.clh"

enum {
    SPAN = BINS / KILN_GROUP
};

/* x counts pixels, and y adds up their values. */
KILN_INLINE ulong2 weigh(global const uint *counts, uint bin)
{
    return (ulong2)(counts[bin], (ulong)counts[bin] * bin);
}

/* Returns the sums before this work-item's span, and leaves those of all in the last element. */
KILN_INLINE ulong2 sums_before(global const uint *counts, local ulong2 *sums)
{
    const uint id = get_local_id(0);
    ulong2 own = 0;
    for (uint bin = id * SPAN; bin < (id + 1) * SPAN; bin++)
        own += weigh(counts, bin);
    return sum_of_earlier(own, sums);
}

#ifdef LEVEL
/* Otsu's level: the first at which the variance between the two classes is greatest. */
KILN_KERNEL(KILN_GROUP, 1)
void otsu(global const uint *histogram, global uchar *levels, long levels_step, long levels_offset)
{
    local ulong2 sums[KILN_GROUP];
    local kiln_wide_float best_of[KILN_GROUP];
    local int level_of[KILN_GROUP];
    global const uint *counts = histogram + get_global_id(1) * BINS;
    const uint id = get_local_id(0);
    ulong2 below = sums_before(counts, sums);
    const ulong2 all = sums[KILN_GROUP - 1];
    kiln_wide_float best = 0;
    int level = 0;
    for (uint bin = id * SPAN; bin < (id + 1) * SPAN; bin++) {
        below += weigh(counts, bin);
        const kiln_wide_float n = below.x, m = all.x - below.x;
        const kiln_wide_float gap = n && m ? below.y / n - (all.y - below.y) / m : 0, variance = n * m * gap * gap;
        if (variance > best)
            best = variance, level = bin;
    }
    best_of[id] = best, level_of[id] = level;
    KILN_BARRIER;
    for (uint stride = 1; stride < KILN_GROUP; stride *= 2) {
        if (id % (2 * stride) == 0 && best_of[id + stride] > best_of[id])
            best_of[id] = best_of[id + stride], level_of[id] = level_of[id + stride];
        KILN_BARRIER;
    }
    if (id == 0)
        ((global int *)(levels + levels_offset))[get_global_id(1)] = level_of[0];
}
#else
#if BINS == 256
#define ENTRY uchar
#else
#define ENTRY ushort
#endif

/* Correctly rounded, which OpenCL's division of floats is not. The last bit stands for the remainder. */
KILN_INLINE float rounded_quotient(ulong dividend, ulong divisor)
{
    const int shift = clz(dividend);
    dividend <<= shift;
    return ldexp(convert_float_rte(dividend / divisor | (dividend % divisor != 0)), -shift);
}

/* The table that spreads the values evenly, with the lowest at 0. A flat picture stays as it is. */
KILN_KERNEL(KILN_GROUP, 1)
void equalise(global const uint *histogram, global uchar *table, long table_step, long table_offset)
{
    local ulong2 sums[KILN_GROUP];
    local uint lowest_count;
    global const uint *counts = histogram + get_global_id(1) * BINS;
    const uint id = get_local_id(0);
    ulong below = sums_before(counts, sums).x;
    for (uint bin = id * SPAN; !below && bin < (id + 1) * SPAN; bin++) {
        if (counts[bin]) {
            lowest_count = counts[bin];
            break;
        }
    }
    KILN_BARRIER;
    const ulong all = sums[KILN_GROUP - 1].x, lowest = all ? lowest_count : 0;
    const float scale = rounded_quotient(BINS - 1, (ulong)(float)max(all - lowest, 1UL));
    for (uint bin = id * SPAN; bin < (id + 1) * SPAN; bin++) {
        below += counts[bin];
        ((global ENTRY *)(table + table_offset))[bin * get_global_size(1) + get_global_id(1)] =
            all == lowest ? bin : KILN_PASTE(kiln_to_, ENTRY)((float)(max(below, lowest) - lowest) * scale);
    }
}
#endif
