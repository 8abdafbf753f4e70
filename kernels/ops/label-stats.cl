/* The area, the bounding box and the centroid of each label.
 *
 *   measure_labels    adds up the runs of each tile in a local table, and adds that table to the totals
 *   describe_labels   turns each label's totals into its rows of the outputs
 *
 * Every total starts at 0, so a minimum is kept as the maximum of the complements. */
#include "../skeletons/source.clh"

enum {
    SLOTS = 256,
    ROWS_AT_ONCE = 8 /* whose loads a GPU has in flight together */
};

/* Its coordinates count from the tile's corner, so its sums fit 32 bits. */
typedef struct {
    uint area, not_left, not_top, right, bottom, sum_x, sum_y;
} part;

typedef struct {
    uint area, not_left, not_top, right, bottom;
    uint sum_x[2], sum_y[2]; /* the low word first, since not every device has atomics of 64 bits */
} totals;

typedef struct {
    local int *labels; /* of each slot, or -1 */
    local part *parts;
    global totals *all;
    int left, top, max_label;
} table;

#if KILN_GPU
#define ADD(to, value) atomic_add(&(to), value)
#define RAISE(to, value) atomic_max(&(to), value)
#else
#define ADD(to, value) to += value
#define RAISE(to, value) to = KILN_MAX(to, value)
#endif

KILN_INLINE void add_long(global uint *words, ulong value)
{
    const uint low = value, high = (value >> 32) + (atomic_add(words, low) + low < low);
    if (high)
        atomic_add(words + 1, high);
}

KILN_INLINE void add_to_totals(const table *t, int label, part p)
{
    global totals *to = t->all + label;
    atomic_add(&to->area, p.area);
    atomic_max(&to->not_left, p.not_left - t->left);
    atomic_max(&to->not_top, p.not_top - t->top);
    atomic_max(&to->right, p.right + t->left);
    atomic_max(&to->bottom, p.bottom + t->top);
    add_long(to->sum_x, p.sum_x + (ulong)p.area * t->left);
    add_long(to->sum_y, p.sum_y + (ulong)p.area * t->top);
}

KILN_INLINE bool claim_slot(local int *slot, int label)
{
    const int owner = KILN_GPU ? atomic_cmpxchg(slot, -1, label) : *slot;
    if (!KILN_GPU && owner < 0)
        *slot = label;
    return owner < 0 || owner == label;
}

/* A run covers these columns and rows. If another label has its slot, it goes straight to the totals. */
KILN_INLINE void add_run(const table *t, int label, uint left, uint right, uint top, uint bottom)
{
    if (label < 0)
        return;
    label = KILN_MIN(label, t->max_label);
    const uint area = (right - left + 1) * (bottom - top + 1);
    const part run = {area, ~left, ~top, right, bottom, area * (left + right) / 2, area * (top + bottom) / 2};
    if (!claim_slot(t->labels + label % SLOTS, label)) {
        add_to_totals(t, label, run);
        return;
    }
    local part *to = t->parts + label % SLOTS;
    ADD(to->area, run.area), ADD(to->sum_x, run.sum_x), ADD(to->sum_y, run.sum_y);
    RAISE(to->not_left, run.not_left), RAISE(to->not_top, run.not_top);
    RAISE(to->right, run.right), RAISE(to->bottom, run.bottom);
}

#if KILN_GPU
/* A work-item goes down one column, so that neighbours read neighbouring labels. */
KILN_INLINE void add_runs(const table *t, const kiln_source *s, int width, int height)
{
    const int x = get_local_id(0);
    int label = -1, start = 0;
    if (x >= width)
        return;
    KILN_ROLLED(int y = 0; y < height; y += ROWS_AT_ONCE) {
        int next[ROWS_AT_ONCE];
        KILN_EACH(i, ROWS_AT_ONCE)
            next[i] = kiln_source_row(s, t->top + min(y + i, height - 1))[t->left + x];
        KILN_EACH(i, ROWS_AT_ONCE) {
            if (next[i] != label) {
                add_run(t, label, x, x, start, y + i - 1);
                label = next[i], start = y + i;
            }
        }
    }
    add_run(t, label, x, x, start, height - 1);
}
#else
KILN_INLINE void add_runs(const table *t, const kiln_source *s, int width, int height)
{
    for (int y = 0; y < height; y++) {
        global const int *line = kiln_source_row(s, t->top + y) + t->left;
        for (int start = 0, end; start < width; start = end) {
            for (end = start + 1; end < width && line[end] == line[start];)
                end++;
            add_run(t, line[start], start, end - 1, y, y);
        }
    }
}
#endif

KILN_KERNEL(KILN_GROUP, 1) void measure_labels(global uint *all, int max_label, KILN_SOURCE_PARAMETERS)
{
    local int labels[SLOTS];
    local part parts[SLOTS];
    const kiln_source s = KILN_SOURCE;
    const table t = {
        labels,   parts, (global totals *)all, get_group_id(0) * KILN_TILE_COLS, get_group_id(1) * KILN_TILE_ROWS,
        max_label};
    for (int i = get_local_id(0); i < SLOTS; i += KILN_GROUP)
        labels[i] = -1, parts[i] = (part){0};
    KILN_BARRIER;
    add_runs(&t, &s, min(s.cols - t.left, KILN_TILE_COLS), min(s.rows - t.top, KILN_TILE_ROWS));
    KILN_BARRIER;
    for (int i = get_local_id(0); i < SLOTS; i += KILN_GROUP)
        if (labels[i] >= 0)
            add_to_totals(&t, labels[i], parts[i]);
}

KILN_KERNEL(KILN_GROUP, 1)
void describe_labels(global const uint *all, int max_label, global uchar *stats, long stats_step, long stats_offset,
                     global uchar *centroids, long centroids_step, long centroids_offset)
{
    const int first = get_group_id(0) * KILN_TILE_COLS, last = min(first + KILN_TILE_COLS - 1, max_label);
    for (int label = first + get_local_id(0); label <= last; label += KILN_GROUP) {
        const totals own = ((global const totals *)all)[label];
        const int values[] = {~own.not_left, ~own.not_top, own.right + own.not_left + 2, own.bottom + own.not_top + 2,
                              own.area};
        KILN_EACH(i, 5)
            ((global int *)(stats + stats_offset + label * stats_step))[i] = own.area ? values[i] : 0;
        global kiln_wide_float *centroid =
            (global kiln_wide_float *)(centroids + centroids_offset + label * centroids_step);
        centroid[0] = own.area ? upsample(own.sum_x[1], own.sum_x[0]) / (kiln_wide_float)own.area : NAN;
        centroid[1] = own.area ? upsample(own.sum_y[1], own.sum_y[0]) / (kiln_wide_float)own.area : NAN;
    }
}
