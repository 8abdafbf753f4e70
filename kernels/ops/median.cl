/* The median of bytes in a large window, by Huang's histogram: a work-item goes down one column of values, and at each
 * step counts one row in and one out. */
#include "../skeletons/source.clh"

#define COUNT(bin) counts[(bin) * KILN_GROUP]

KILN_INLINE uchar bin_of(SOURCE_T value)
{
    return value - KILN_LOWEST(SOURCE_T);
}

/* Returns the change in how many lie below the median. */
KILN_INLINE int count_row(const kiln_source *s, local ushort *counts, int left, int row, int channel, int size,
                          int median, int change)
{
    int below = 0;
    const bool is_inside = left >= 0 && left + size <= s->cols && !kiln_is_filled(row, s->rows);
    global const SOURCE_T *line = kiln_source_row(s, row) + (long)left * SOURCE_CHANNELS + channel;
    for (long i = 0; is_inside && i < size; i++) {
        const int bin = bin_of(line[i * SOURCE_CHANNELS]);
        COUNT(bin) += change, below += bin < median;
    }
    for (int i = 0; !is_inside && i < size; i++) {
        const int bin = bin_of(kiln_source_value(s, left + i, row, channel));
        COUNT(bin) += change, below += bin < median;
    }
    return below * change;
}

KILN_KERNEL(KILN_GROUP, 1)
void median(global uchar *out, long step, long offset, int rows, int values, int size, int band, KILN_SOURCE_PARAMETERS)
{
    local ushort all_counts[256 * KILN_GROUP];
    /* Two counts share a word, so work-items whose counts do are far apart. */
    const uint id = get_local_id(0);
    local ushort *counts = all_counts + (KILN_GROUP > 1 ? id * 2 % KILN_GROUP + id * 2 / KILN_GROUP : 0);
    const kiln_source s = KILN_SOURCE;
    const int top = get_global_id(1) * band, rank = size * size / 2;
    for (int index = get_global_id(0) * KILN_LANES; index < min((int)(get_global_id(0) + 1) * KILN_LANES, values);
         index++) {
        const int left = s.x + index / SOURCE_CHANNELS - size / 2, channel = index % SOURCE_CHANNELS;
        int median = 0, below = 0;
        for (int bin = 0; bin < 256; bin++)
            COUNT(bin) = 0;
        for (int row = top - size + 1; row < min(top + band, rows); row++) {
            below += count_row(&s, counts, left, s.y + row + size / 2, channel, size, median, 1);
            if (row < top)
                continue;
            while (below > rank)
                below -= COUNT(--median);
            while (below + COUNT(median) <= rank)
                below += COUNT(median++);
            ((global SOURCE_T *)(out + offset + row * step))[index] = median + KILN_LOWEST(SOURCE_T);
            below += count_row(&s, counts, left, s.y + row - size / 2, channel, size, median, -1);
        }
    }
}
