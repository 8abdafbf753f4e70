/* The tables of CLAHE. The grid's axes are the tiles across, the tiles down, and the bands that a tile is counted in.
 *
 *   count_tiles   counts the values of each band
 *   make_tables   clips each tile's histogram, shares out the excess, and adds it up
 *
 * Each band of bytes has a histogram of its own. Wider values share one for each tile, which starts as zeros. clahe.clh
 * reads the tables, and gives their layout. */
#include "../skeletons/source.clh"

#define RUNNING_T uint
#include "running-sums.clh"

enum {
    BINS = 1 << 8 * sizeof(SOURCE_T),
    SPAN = BINS / KILN_GROUP,
    ACROSS = KILN_GPU ? 32 : 1, /* work-items that share a row */
    AT_ONCE = KILN_GPU ? 8 : 4, /* a GPU's loads are in flight together, and a CPU counts each in another copy */
    COPIES = KILN_GPU ? 1 : AT_ONCE
};

KILN_INLINE void count(local uint *own, global uint *shared, int copy, uint value)
{
    if (BINS > 256 && KILN_GPU)
        atomic_inc(shared + value);
    else if (BINS > 256)
        shared[value]++;
    else if (KILN_GPU)
        atomic_inc(own + value);
    else
        own[copy * 256 + value]++;
}

KILN_INLINE uint tile_index(void)
{
    return get_group_id(1) * get_num_groups(0) + get_group_id(0);
}

/* The last tiles may reach past the picture, into its border. */
KILN_KERNEL(KILN_GROUP, 1) void count_tiles(global uint *counts, int width, int height, KILN_SOURCE_PARAMETERS)
{
    local uint own[COPIES * 256];
    const kiln_source s = KILN_SOURCE;
    const int id = get_local_id(0), left = get_group_id(0) * width, inside = min(left + width, s.cols);
    const int band = get_group_id(2), bands = get_num_groups(2), top = get_group_id(1) * height;
    counts += (BINS > 256 ? tile_index() : tile_index() * bands + band) * (size_t)BINS;
    for (int i = id; i < COPIES * 256; i += KILN_GROUP)
        own[i] = 0;
    KILN_BARRIER;
    for (int y = top + band * (KILN_GROUP / ACROSS) + id / ACROSS; y < top + height;
         y += bands * (KILN_GROUP / ACROSS)) {
        global const SOURCE_T *line = kiln_source_row(&s, y);
        kiln_index x = left + id % ACROSS;
        for (; x + (KILN_GPU ? 0 : AT_ONCE - 1) < inside; x += AT_ONCE * ACROSS) {
            uint values[AT_ONCE];
            KILN_EACH(i, AT_ONCE)
                values[i] = line[KILN_GPU ? KILN_MIN(x + i * ACROSS, inside - 1) : x + i];
            KILN_EACH(i, AT_ONCE)
                if (!KILN_GPU || x + i * ACROSS < inside)
                    count(own, counts, i, values[i]);
        }
        for (x = KILN_GPU ? max(left, inside) + id % ACROSS : x; x < left + width; x += ACROSS)
            count(own, counts, 0, line[kiln_bring_inside(x, s.cols)]);
    }
    KILN_BARRIER;
    for (int bin = id; BINS == 256 && bin < 256; bin += KILN_GROUP) {
        uint sum = 0;
        KILN_EACH(copy, COPIES)
            sum += own[copy * 256 + bin];
        counts[bin] = sum;
    }
}

KILN_INLINE uint clipped_count(global const uint *counts, int bands, uint bin, uint limit)
{
    uint sum = counts[bin];
    for (int band = 1; BINS == 256 && band < bands; band++)
        sum += counts[band * BINS + bin];
    return KILN_MIN(sum, limit);
}

/* A tile is a corner of four cells, and at the picture's edge it stands in for the tiles that are missing too. */
KILN_INLINE void store_entry(global SOURCE_T *tables, uint bin, SOURCE_T entry)
{
    const int x = get_group_id(0), y = get_group_id(1), across = get_num_groups(0), down = get_num_groups(1);
    if (BINS > 256) {
        tables[tile_index() * BINS + bin] = entry;
        return;
    }
    for (int v = 2 * y + (y > 0); v <= 2 * y + 2 + (y + 1 == down); v++)
        for (int u = 2 * x + (x > 0); u <= 2 * x + 2 + (x + 1 == across); u++)
            tables[((v / 2 * (across + 1) + u / 2) * 256 + bin) * 4 + v % 2 * 2 + u % 2] = entry;
}

/* Every bin gets an equal share of the excess, and what remains goes to bins at even intervals. */
KILN_KERNEL(KILN_GROUP, 1)
void make_tables(global const uint *counts, global uint *tables, int bands, uint area, uint limit, float scale)
{
    local uint sums[KILN_GROUP];
    const uint first = get_local_id(0) * SPAN;
    counts += tile_index() * (size_t)(BINS > 256 ? BINS : bands * BINS);
    uint own = 0;
    for (uint bin = first; bin < first + SPAN; bin++)
        own += clipped_count(counts, bands, bin, limit);
    uint below = sum_of_earlier(own, sums);
    const uint excess = area - sums[KILN_GROUP - 1], rest = excess % BINS, interval = BINS / max(rest, 1U);
    uint given = min((first + interval - 1) / interval, rest);
    for (uint bin = first; bin < first + SPAN; bin++) {
        below += SPAN > 1 ? clipped_count(counts, bands, bin, limit) : own;
        given += given < rest && given * interval == bin;
        store_entry((global SOURCE_T *)tables, bin,
                    KILN_PASTE(kiln_to_, SOURCE_T)((float)(below + excess / BINS * (bin + 1) + given) * scale));
    }
}
