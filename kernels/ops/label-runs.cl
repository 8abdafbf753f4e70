/* Connected components on a CPU, by union and find on the runs of set pixels in each row.
 *
 *   label_bands   packs each row into bits, and joins the runs of a band of KILN_BAND rows
 *   label_seams   joins the bands, in one work-item
 *   label_rows    writes the labels
 *
 * A run's node is the index of its first pixel, and it points to an earlier node or to itself. Each row of `bits` ends
 * with at least one 0. DIAGONAL is 1 for 8 neighbours. */
#include "../skeletons/source.clh"

#define PARAMETERS global int *restrict forest, global uint *restrict bits
#define ROW_BITS(y) (bits + (long)(y) * (cols / 32 + 1))

typedef struct {
    int start, end; /* both are cols where there is no run */
} run;

/* The first column from x on whose bit differs from those of `level`. */
KILN_INLINE int next_change(global const uint *bits, uint x, uint level, uint cols)
{
    uint i = x / 32, changes = (bits[i] ^ level) & ~0U << x % 32;
    while (!changes && i < cols / 32)
        changes = bits[++i] ^ level;
    return changes ? 32 * i + 31 - clz(changes & -changes) : cols;
}

KILN_INLINE run run_after(global const uint *bits, int x, int cols)
{
    const int start = next_change(bits, x, 0, cols);
    return (run){start, next_change(bits, start, ~0U, cols)};
}

#define EACH_RUN(r, y) \
    for (run r = run_after(ROW_BITS(y), 0, cols); r.start < cols; r = run_after(ROW_BITS(y), r.end, cols))

/* It leaves the node's own parent as it is, so a run still knows the root of its band after the bands are joined. */
KILN_INLINE int root_of(global int *forest, int node)
{
    int at = forest[node];
    while (forest[at] != at)
        at = forest[at] = forest[forest[at]];
    return at;
}

KILN_INLINE void join_to_row_above(PARAMETERS, int y, int cols)
{
    run above = run_after(ROW_BITS(y - 1), 0, cols), own = run_after(ROW_BITS(y), 0, cols);
    while (above.start < cols && own.start < cols) {
        if (above.start < own.end + DIAGONAL && own.start < above.end + DIAGONAL) {
            const int a = root_of(forest, (y - 1) * cols + above.start), b = root_of(forest, y * cols + own.start);
            forest[KILN_MAX(a, b)] = KILN_MIN(a, b);
        }
        if (above.end < own.end)
            above = run_after(ROW_BITS(y - 1), above.end, cols);
        else
            own = run_after(ROW_BITS(y), own.end, cols);
    }
}

KILN_INLINE uint pack(global const SOURCE_T *pixels, int count)
{
    uint word = 0;
    KILN_WIDE_LOOP(int x = 0; x < count; x++)
        word |= (uint)(pixels[x] != 0) << x;
    return word;
}

KILN_KERNEL(1, 1) void label_bands(PARAMETERS, KILN_SOURCE_PARAMETERS)
{
    const kiln_source s = KILN_SOURCE;
    const int cols = s.cols, top = get_global_id(1) * KILN_BAND, bottom = top + KILN_MIN(KILN_BAND, s.rows - top);
    for (int y = top; y < bottom; y++) {
        for (int x = 0; x <= cols; x += 32)
            ROW_BITS(y)[x / 32] = pack(kiln_source_row(&s, y) + x, KILN_MIN(cols - x, 32));
        EACH_RUN(r, y)
            forest[y * cols + r.start] = y * cols + r.start;
        if (y > top)
            join_to_row_above(forest, bits, y, cols);
    }
    /* Each parent comes earlier, and so already points to its root. */
    for (int y = top; y < bottom; y++)
        EACH_RUN(r, y)
            forest[y * cols + r.start] = forest[forest[y * cols + r.start]];
}

KILN_KERNEL(1, 1) void label_seams(PARAMETERS, int rows, int cols)
{
    for (long seam = KILN_BAND; seam < rows; seam += KILN_BAND)
        join_to_row_above(forest, bits, seam, cols);
    /* This points the root of each band at its final one. */
    for (long seam = KILN_BAND; seam < rows; seam += KILN_BAND) {
        for (int y = seam - 1; y <= seam; y++) {
            EACH_RUN(r, y) {
                const int node = y * cols + r.start, root = root_of(forest, node);
                forest[forest[node]] = root;
                forest[node] = root; /* the run may itself be the root of its band */
            }
        }
    }
}

KILN_KERNEL(1, 1) void label_rows(PARAMETERS, global uchar *restrict out, long step, long offset, int rows, int cols)
{
    const int top = get_global_id(1) * KILN_BAND;
    for (int y = top; y < top + KILN_MIN(KILN_BAND, rows - top); y++) {
        global int *labels = (global int *)(out + offset + y * step);
        for (long x = 0; x < cols; x++)
            labels[x] = 0;
        EACH_RUN(r, y) {
            const int label = forest[forest[y * cols + r.start]] + 1;
            for (long x = r.start; x < r.end; x++)
                labels[x] = label;
        }
    }
}
