/* Scan: the first code gives each pixel's partials, and the second sees their running sums. The rows are cut into
 * bands, and there are three kernels, so that the input is read twice and the output written once:
 *
 *   scan_bands     adds up each column of each band
 *   scan_carries   turns those into the sums of all the bands above
 *   scan           goes along a band, in tiles, with a carry for each row
 *
 * A few long lines would make too few bands, so with KILN_IS_LINE the kernel of scan-line.clh takes the place of these.
 *
 * Besides what formula.clh lists, it is given
 *
 *   KILN_ACROSS, KILN_DOWN   whether the sums run along the rows, and down the columns
 *   KILN_BAND                the rows in a band
 *   KILN_GROUP               the work-items in a work-group
 *   KILN_COLUMNS             the columns of a work-item, which on a GPU is 1
 *   kiln_sums                an array of channels for each partial
 */
#include "formula.clh"

/* Generated. A pixel outside the mask has partials of 0. */
KILN_INLINE kiln_sums kiln_zero_sums(void);
KILN_INLINE kiln_sums kiln_add(kiln_sums a, kiln_sums b);
KILN_INLINE kiln_sums kiln_get_partials(const kiln_pixel *pixel);
KILN_INLINE void kiln_set_partials(kiln_pixel *pixel, const kiln_sums *sums);

KILN_INLINE kiln_sums kiln_partials_at(const kiln_operands *o, long col, long row)
{
    kiln_pixel pixel;
    kiln_load_pixel(o, &pixel, col, row);
    kiln_evaluate_first(o, &pixel, 0, col, row);
    return kiln_get_partials(&pixel);
}

KILN_INLINE void kiln_finish_at(const kiln_operands *o, kiln_sums sums, long col, long row)
{
    kiln_pixel pixel;
    kiln_load_pixel(o, &pixel, col, row);
    kiln_set_partials(&pixel, &sums);
    kiln_evaluate(o, &pixel, 0, col, row);
    kiln_store_pixel(o, &pixel, col, row);
}

#ifdef KILN_IS_LINE
#include "scan-line.clh"
#else
/* Where this work-item's columns end. */
KILN_INLINE long kiln_end_column(long cols)
{
    return min((long)(get_global_id(0) + 1) * KILN_COLUMNS, cols);
}

/* The last band has none below it, so every band here is whole. */
KILN_KERNEL(KILN_GROUP, 1) void scan_bands(KILN_PARAMETERS, global uchar *restrict bands)
{
    const kiln_operands operands = KILN_OPERANDS(0);
    const long band = get_global_id(1);
    global kiln_sums *sums = (global kiln_sums *)bands + band * cols;
    enum {
        AT_ONCE = KILN_GPU ? KILN_BAND : 4
    };
    for (int top = 0; top < KILN_BAND; top += AT_ONCE) {
        for (long col = get_global_id(0) * KILN_COLUMNS; col < kiln_end_column(cols); col++) {
            kiln_sums sum = top ? sums[col] : kiln_zero_sums();
            KILN_EACH(i, AT_ONCE)
                sum = kiln_add(sum, kiln_partials_at(&operands, col, band * KILN_BAND + top + i));
            sums[col] = sum;
        }
    }
}

#if KILN_GPU
/* Adds a column's sums from one band up to another, with several loads in flight. */
KILN_INLINE kiln_sums kiln_add_bands(kiln_sums sum, global kiln_sums *column, long cols, int from, int to, bool stores)
{
    enum {
        AT_ONCE = KILN_MAX(64 / sizeof(kiln_sums), 1)
    };
    KILN_ROLLED(int first = from; first < to; first += AT_ONCE) {
        kiln_sums taken[AT_ONCE];
        KILN_EACH(i, AT_ONCE)
            taken[i] = first + i < to ? column[(first + i) * cols] : kiln_zero_sums();
        KILN_EACH(i, AT_ONCE) {
            sum = kiln_add(sum, taken[i]);
            if (stores && first + i < to)
                column[(first + i) * cols] = sum;
        }
    }
    return sum;
}
#endif

KILN_KERNEL(KILN_GROUP, 1) void scan_carries(global uchar *bands, long count, long cols)
{
    global kiln_sums *sums = (global kiln_sums *)bands;
#if KILN_GPU
    /* A work-group has 16 columns, each cut into parts. */
    local kiln_sums totals[KILN_GROUP / 16][16];
    const int lane = get_local_id(0) % 16, part = get_local_id(0) / 16, col = get_group_id(0) * 16 + lane;
    const int length = count / (KILN_GROUP / 16) + 1, from = part * length,
              to = col < cols ? min(from + length, (int)count) : 0;
    totals[part][lane] = kiln_add_bands(kiln_zero_sums(), sums + col, cols, from, to, false);
    KILN_BARRIER;
    kiln_sums sum = kiln_zero_sums();
    for (int earlier = 0; earlier < part; earlier++)
        sum = kiln_add(sum, totals[earlier][lane]);
    kiln_add_bands(sum, sums + col, cols, from, to, true);
#else
    for (long band = 1; band < count; band++)
        for (long col = get_global_id(0) * KILN_COLUMNS; col < kiln_end_column(cols); col++)
            sums[band * cols + col] = kiln_add(sums[(band - 1) * cols + col], sums[band * cols + col]);
#endif
}

KILN_INLINE kiln_sums kiln_above(global const uchar *bands, long cols, long col)
{
    return KILN_DOWN && get_global_id(1) ? ((global const kiln_sums *)bands)[(get_global_id(1) - 1) * cols + col]
                                         : kiln_zero_sums();
}

#if KILN_GPU
/* A work-item goes down a column of the tile, then along a piece of a row, and then down the column again. */
KILN_KERNEL(KILN_GROUP, 1) void scan(KILN_PARAMETERS, global const uchar *bands)
{
    enum {
        PIECES = KILN_GROUP / KILN_BAND,
        LENGTH = KILN_BAND
    };
    local kiln_sums tile[KILN_BAND][KILN_GROUP + 1], before[KILN_BAND][PIECES + 1], carries[2][KILN_BAND];
    const kiln_operands operands = KILN_OPERANDS(0);
    const int id = get_local_id(0), line = id % KILN_BAND, piece = id / KILN_BAND;
    int top = get_global_id(1) * KILN_BAND;
    /* Without sums across, tiles are independent, and work-groups share them out. */
    for (int left = get_group_id(0) * KILN_GROUP, parity = 0; left < cols; left += get_global_size(0), parity ^= 1) {
#if KILN_NVIDIA
        /* Keeping every row's address between tiles would take so many registers that few work-groups fit. */
        __asm__ volatile("" : "+r"(top));
#endif
        /* A work-item past the end loads the last column, which in place another one stores. So it either leaves, or
         * meets that one at a barrier in between. */
        if (!KILN_ACROSS && left + id >= cols)
            return;
        const int col = min(left + id, (int)cols - 1), lines = min((int)rows - top, KILN_BAND);
        kiln_sums sums[KILN_BAND], sum = kiln_above(bands, cols, col);
        KILN_EACH(i, KILN_BAND)
            sums[i] = kiln_partials_at(&operands, col, top + min(i, lines - 1));
        KILN_EACH(i, KILN_BAND)
            sums[i] = sum = KILN_DOWN ? kiln_add(sum, sums[i]) : sums[i];
#if KILN_ACROSS
        KILN_EACH(i, KILN_BAND)
            tile[i][id] = sums[i];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        sum = kiln_zero_sums();
        KILN_EACH(i, LENGTH)
            sums[i] = sum = kiln_add(sum, tile[line][piece * LENGTH + i]);
        before[line][piece] = sum;
        KILN_BARRIER;
        sum = left ? carries[parity][line] : kiln_zero_sums();
        for (int earlier = 0; earlier < piece; earlier++)
            sum = kiln_add(sum, before[line][earlier]);
        KILN_EACH(i, LENGTH)
            tile[line][piece * LENGTH + i] = kiln_add(sum, sums[i]);
        if (piece == PIECES - 1)
            carries[parity ^ 1][line] = kiln_add(sum, sums[LENGTH - 1]);
        KILN_BARRIER;
        KILN_EACH(i, KILN_BAND)
            sums[i] = tile[i][id];
#endif
        KILN_EACH(i, KILN_BAND)
            if (i < lines && left + id < cols)
                kiln_finish_at(&operands, sums[i], col, top + i);
    }
}
#else
KILN_KERNEL(KILN_GROUP, 1) void scan(KILN_PARAMETERS, global const uchar *bands)
{
    const kiln_operands operands = KILN_OPERANDS(0);
    const long top = get_global_id(1) * KILN_BAND, lines = min(rows - top, (long)KILN_BAND);
    kiln_sums columns[KILN_COLUMNS], carries[KILN_BAND];
    for (long left = get_global_id(0) * KILN_COLUMNS; left < cols; left += get_global_size(0) * KILN_COLUMNS) {
        const long count = min(cols - left, (long)KILN_COLUMNS);
        for (long i = 0; i < count; i++)
            columns[i] = kiln_above(bands, cols, left + i);
        for (long line = 0; line < lines; line++) {
            for (long i = 0; i < count; i++)
                columns[i] = kiln_add(KILN_DOWN ? columns[i] : kiln_zero_sums(),
                                      kiln_partials_at(&operands, left + i, top + line));
            kiln_sums sum = left ? carries[line] : kiln_zero_sums();
            for (long i = 0; i < count; i++)
                kiln_finish_at(&operands, sum = KILN_ACROSS ? kiln_add(sum, columns[i]) : columns[i], left + i,
                               top + line);
            carries[line] = sum;
        }
    }
}
#endif
#endif
