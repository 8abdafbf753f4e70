/* Combining each column over a window of `height` rows, at a cost that does not depend on it. The output is cut into
 * blocks of that height, and values counts a row's pixels times their channels.
 *
 * An exact sum gains a row and loses one. Anything else is van Herk's and Gil and Werman's: a window is the rest of one
 * block and the start of the next, so a block's suffixes are stored first and the next one's prefixes are added to
 * them. Besides what slide.clh lists, the host defines OUT_T. */
#include "slide.clh"

#if IS_SCALED
#define FINISH(sum) KILN_PASTE(kiln_to_, OUT_T)((sum) * scale)
#else
#define FINISH(sum) (sum)
#endif

/* A GPU's work-item has a few values that lie a work-group apart, and a CPU's a run of them. */
#if KILN_GPU
#define EACH_LANE KILN_EACH(lane, KILN_LANES)
#define INDEX min(first + lane * KILN_GROUP, values - 1)
#define IF_INSIDE if (first + lane * KILN_GROUP < values)
#define AT_ONCE 8 /* rows whose loads are in flight together */
#else
#define EACH_LANE for (long lane = 0; lane < KILN_MIN(KILN_LANES, values - first); lane++)
#define INDEX (first + lane)
#define IF_INSIDE
#define AT_ONCE 1
#endif

#define TAKE(into, row)                                                                               \
    {                                                                                                 \
        global const SOURCE_T *line = kiln_source_row(&s, row) + s.x * SOURCE_CHANNELS;               \
        EACH_LANE into[lane] =                                                                        \
            kiln_is_filled(row, s.rows) ? kiln_fill(&s, (uint)INDEX % SOURCE_CHANNELS) : line[INDEX]; \
    }
#define OUT(i) ((global OUT_T *)(out + offset + (top + (i)) * step))[INDEX]

KILN_KERNEL(KILN_GROUP, 1)
void slide(global uchar *restrict out, long step, long offset, int rows, int values, int height, SCALE_T scale,
           KILN_SOURCE_PARAMETERS)
{
    const kiln_source s = KILN_SOURCE;
    const int first = get_group_id(0) * KILN_GROUP * KILN_LANES + get_local_id(0);
    const int top = get_global_id(1) * height, count = min(height, rows - top), start = s.y + top - height / 2;
    SUM_T sums[KILN_LANES];
    SOURCE_T entering[AT_ONCE][KILN_LANES];
    for (int last = height - 1; last >= 0; last -= AT_ONCE) {
        KILN_EACH(j, AT_ONCE)
            TAKE(entering[j], start + KILN_MAX(last - j, 0))
        KILN_EACH(j, AT_ONCE) {
            const int i = last - j;
            if (i >= 0)
                EACH_LANE sums[lane] = i == height - 1 ? entering[j][lane] : COMBINE(sums[lane], entering[j][lane]);
            if (COMBINER != 0 && i > 0 && i < count)
                EACH_LANE IF_INSIDE OUT(i) = sums[lane];
        }
    }
    EACH_LANE IF_INSIDE OUT(0) = FINISH(sums[lane]);
    for (int next = 1; next < count; next += AT_ONCE) {
        SUM_T others[AT_ONCE][KILN_LANES]; /* the suffixes, or the rows that leave */
        KILN_EACH(j, AT_ONCE) {
            const int i = KILN_MIN(next + j, count - 1);
            TAKE(entering[j], start + height - 1 + i)
#if COMBINER
            EACH_LANE IF_INSIDE others[j][lane] = OUT(i);
#else
            TAKE(others[j], start + i - 1)
#endif
        }
        KILN_EACH(j, AT_ONCE) {
            if (next + j < count) {
                EACH_LANE IF_INSIDE
                {
#if COMBINER
                    sums[lane] = next + j == 1 ? entering[j][lane] : COMBINE(sums[lane], entering[j][lane]);
                    OUT(next + j) = FINISH(COMBINE(sums[lane], others[j][lane]));
#else
                    sums[lane] += entering[j][lane] - others[j][lane];
                    OUT(next + j) = FINISH(sums[lane]);
#endif
                }
            }
        }
    }
}
