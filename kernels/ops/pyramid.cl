/* A step down a Gaussian pyramid, or if IS_UP is 1, a step up. The weights are 1, 4, 6, 4, 1 each way. A work-item
 * makes KILN_CHUNK by KILN_ROWS pixels, and both are even. rows and cols are the output's. */
#include "../skeletons/source.clh"
#include "../skeletons/words.clh"
#include "types.clh"

/* A CPU takes twice as many narrow sums at a time. */
#if DEPTH == 1 && !KILN_GPU
typedef ushort sum;
#else
typedef WIDE sum;
#endif

#define CHANNELS SOURCE_CHANNELS
/* The source's pixels that so many of a row's need, and the first that the one at an even column does. */
#define SPAN_OF(count) (IS_UP ? ((count) + 1) / 2 + 2 : 2 * (count) + 3)
#define FIRST_FOR(col) (IS_UP ? (col) / 2 - 1 : 2 * (col) - 2)

/* Going up, the border is that of the larger picture, whose odd pixels are zeros. */
KILN_INLINE int inside(int i, int count)
{
    return IS_UP ? KILN_MIN(i < 0 ? -i : i, count - 1) : kiln_bring_inside(i, count);
}

KILN_INLINE global const T *source_row(const kiln_source *s, int row)
{
    return (global const T *)(s->pixels + (uint)inside(row, s->rows) * s->step);
}

KILN_INLINE sum blur(sum a, sum b, sum c, sum d, sum e)
{
    return a + e + 4 * (b + d) + 6 * c;
}

/* Going up, these are the values on one of the source's pixels, and halfway to the next. */
KILN_INLINE sum on_pixel(sum before, sum own, sum after)
{
    return before + after + 6 * own;
}

KILN_INLINE sum halfway(sum own, sum after)
{
    return 4 * (own + after);
}

KILN_INLINE T finish(sum total)
{
    enum {
        SHIFT = IS_UP ? 6 : 8
    };
#if IS_INTEGER
    return (sum)(total + (1 << (SHIFT - 1))) >> SHIFT;
#else
    return total * KILN_INVERSE(T, 1 << SHIFT);
#endif
}

#if KILN_GPU
/* A work-item goes down its rows, and keeps what it still needs of the earlier ones in registers. */
enum {
    SPAN = SPAN_OF(KILN_CHUNK),
    VALUES = KILN_CHUNK * CHANNELS,
    FETCHED_BYTES = (SPAN * KILN_SOURCE_PIXEL_SIZE + 3) / 4 * 4
};

typedef struct {
    sum of[VALUES];
} line;

/* Filters a row of the source along its length. Away from the edge it is read in words, and otherwise at `columns`. */
KILN_INLINE line filter_row(const kiln_source *s, int row, int first, const int *columns, bool is_inside)
{
    global const T *from = source_row(s, row);
    KILN_RUN_OF(T, SPAN *CHANNELS) run;
    const bool by_words = is_inside && sizeof(T) < 4;
    if (by_words) {
        global const uchar *at = (global const uchar *)(from + first * CHANNELS);
        const uint shift = (size_t)at & 3;
        KILN_EACH(i, FETCHED_BYTES / 4 + 1)
            run.words[i] = ((global const uint *)(at - shift))[i];
        KILN_EACH(i, FETCHED_BYTES / 4)
            run.words[i] = kiln_funnel(run.words[i], run.words[i + 1], shift);
    }
    sum values[SPAN + 4][CHANNELS];
    KILN_EACH(i, SPAN)
        KILN_EACH(c, CHANNELS)
            values[i][c] = by_words    ? KILN_GET(run, T, i *CHANNELS + c)
                           : is_inside ? (from + first * CHANNELS)[i * CHANNELS + c]
                                       : (from + columns[i] * CHANNELS)[c];
    line made;
    KILN_EACH(i, KILN_CHUNK) {
        KILN_EACH(c, CHANNELS) {
#define AT(offset) values[(IS_UP ? i / 2 : 2 * i) + offset][c]
            made.of[i * CHANNELS + c] = !IS_UP  ? blur(AT(0), AT(1), AT(2), AT(3), AT(4))
                                        : i % 2 ? halfway(AT(1), AT(2))
                                                : on_pixel(AT(0), AT(1), AT(2));
        }
    }
    return made;
}

KILN_INLINE void store(global uchar *to, line totals, int count)
{
    KILN_RUN_OF(T, VALUES) run;
    KILN_EACH(i, VALUES)
        KILN_SET(run, T, i, finish(totals.of[i]), false);
    if (count >= KILN_CHUNK)
        kiln_put(run.words, to, VALUES * sizeof(T), sizeof(T));
    else
        KILN_EACH(i, VALUES - CHANNELS)
            if (i / CHANNELS < count)
                ((global T *)to)[i] = KILN_GET(run, T, i);
}

/* Each turn makes a row, or two going up. The first two turns only fill `older` and `old`. */
KILN_INLINE void go_down(const kiln_source *s, global uchar *to, long step, int col, int row, int count, int lines,
                         bool is_inside)
{
    const int first = FIRST_FOR(col);
    int columns[SPAN];
    KILN_EACH(i, SPAN)
        columns[i] = is_inside ? 0 : inside(first + i, s->cols);
    line older = {{0}}, old = {{0}}, totals;
    KILN_ROLLED(int y = IS_UP ? -4 : -2; y < lines; y += 1 + IS_UP) {
        const line last = filter_row(s, FIRST_FOR(row + y) + (IS_UP ? 2 : 4), first, columns, is_inside);
#if IS_UP
        KILN_ROLLED(int odd = 0; odd < 2 && y >= 0 && y + odd < lines; odd++) {
            KILN_EACH(i, VALUES)
                totals.of[i] = odd ? halfway(old.of[i], last.of[i]) : on_pixel(older.of[i], old.of[i], last.of[i]);
            store(to + (y + odd) * step, totals, count);
        }
        older = old;
#else
        /* Here `older` is the weighted sum of the first three of the five rows. */
        const line fourth = filter_row(s, 2 * (row + y) + 1, first, columns, is_inside);
        KILN_EACH(i, VALUES) {
            totals.of[i] = older.of[i] + 4 * fourth.of[i] + last.of[i];
            older.of[i] = old.of[i] + 4 * fourth.of[i] + 6 * last.of[i];
        }
        if (y >= 0)
            store(to + y * step, totals, count);
#endif
        old = last;
    }
}

KILN_INLINE void make_block(const kiln_source *s, global uchar *to, long step, int col, int row, int count, int lines)
{
    /* A word may start 3 bytes before the first pixel, and end 7 bytes after the last. */
    const int before = (2 + KILN_SOURCE_PIXEL_SIZE) / KILN_SOURCE_PIXEL_SIZE;
    const int after = (6 + KILN_SOURCE_PIXEL_SIZE) / KILN_SOURCE_PIXEL_SIZE;
    if (FIRST_FOR(col) >= before && FIRST_FOR(col) + SPAN + after <= s->cols)
        go_down(s, to, step, col, row, KILN_CHUNK, lines, true);
    else
        go_down(s, to, step, col, row, count, lines, false);
}
#else
/* The columns are filtered first, into one row of sums, for that is where most of the values are. */
KILN_ROW_FUNCTION void filter_columns(sum *restrict sums, global const T *a, global const T *b, global const T *c,
                                      global const T *d, global const T *e, long count, bool is_odd)
{
    if (!IS_UP)
        for (long i = 0; i < count; i++)
            sums[i] = blur(a[i], b[i], c[i], d[i], e[i]);
    else if (is_odd)
        for (long i = 0; i < count; i++)
            sums[i] = halfway(b[i], c[i]);
    else
        for (long i = 0; i < count; i++)
            sums[i] = on_pixel(a[i], b[i], c[i]);
}

/* The sums are filtered at every value, which is one plain loop, and the pixels are then picked or interleaved. */
KILN_ROW_FUNCTION void filter_sums(T *restrict on, T *restrict between, const sum *a, const sum *b, const sum *c,
                                   const sum *d, const sum *e, long count)
{
    for (long i = 0; i < count; i++) {
        on[i] = finish(IS_UP ? on_pixel(a[i], b[i], c[i]) : blur(a[i], b[i], c[i], d[i], e[i]));
        if (IS_UP)
            between[i] = finish(halfway(b[i], c[i]));
    }
}

KILN_ROW_FUNCTION void arrange(global T *restrict to, const T *on, const T *between, long count)
{
    for (long i = 0; i < (IS_UP ? count / 2 : count); i++) {
        KILN_EACH(c, CHANNELS)
            to[(1 + IS_UP) * i * CHANNELS + c] = on[(2 - IS_UP) * i * CHANNELS + c];
        KILN_EACH(c, IS_UP * CHANNELS)
            to[(2 * i + 1) * CHANNELS + c] = between[i * CHANNELS + c];
    }
    if (IS_UP && count % 2)
        KILN_EACH(c, CHANNELS)
            to[(count - 1) * CHANNELS + c] = on[count / 2 * CHANNELS + c];
}

KILN_INLINE void make_block(const kiln_source *s, global uchar *to, long step, int col, int row, int count, int lines)
{
    enum {
        ROOM = SPAN_OF(KILN_CHUNK) * CHANNELS
    };
    sum sums[ROOM + 4 * CHANNELS];
    T on[ROOM], between[IS_UP ? ROOM : 1];
    const int first = FIRST_FOR(col), span = SPAN_OF(count);
    /* A compiler that saw the pointers into `sums` overlap would pass values on in registers, and not vectorise. */
    const long next = CHANNELS + (step < 0);
    for (int y = row; y < row + lines; y++) {
        global const T *from[5];
        KILN_EACH(i, 5)
            from[i] = source_row(s, FIRST_FOR(y) + i);
        /* A pixel outside the source is a run of its own. */
        for (int x = first, run; x < first + span; x += run) {
            const long at = inside(x, s->cols) * CHANNELS;
            run = (uint)x < (uint)s->cols ? KILN_MIN(first + span, s->cols) - x : 1;
            filter_columns(sums + (x - first) * CHANNELS, from[0] + at, from[1] + at, from[2] + at, from[3] + at,
                           from[4] + at, run * CHANNELS, y % 2);
        }
        filter_sums(on, between, sums, sums + next, sums + 2 * next, sums + 3 * next, sums + 4 * next,
                    (span - (IS_UP ? 2 : 4)) * CHANNELS);
        arrange((global T *)(to + (y - row) * step), on, between, count);
    }
}
#endif

KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y)
void pyramid(global uchar *restrict out, long step, long offset, int rows, int cols, KILN_SOURCE_PARAMETERS)
{
    const kiln_source s = KILN_SOURCE;
    const int col = get_global_id(0) * KILN_CHUNK, row = get_global_id(1) * KILN_ROWS;
    if (col < cols && row < rows)
        make_block(&s, out + offset + row * step + col * (long)KILN_SOURCE_PIXEL_SIZE, step, col, row,
                   KILN_MIN(cols - col, KILN_CHUNK), KILN_MIN(rows - row, KILN_ROWS));
}
