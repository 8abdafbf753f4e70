/* Resizing, one axis at a time. For a strip of output rows, the source's rows are blended into a tile, a segment of
 * their width at a time, and each output value adds up those of its taps that lie in the segment. */
#include "../skeletons/source.clh"
#include "../skeletons/words.clh"
#include "reach.clh"

#define CHANNELS SOURCE_CHANNELS
#define PARAMETERS                                                                                                  \
    global uchar *restrict out, long step, long offset, int rows, int cols, AXIS_PARAMETERS(x), AXIS_PARAMETERS(y), \
        int either_grows, KILN_SOURCE_PARAMETERS
#define OUT(row) ((global SOURCE_T *)(out + offset + (row) * step))
#define ROUND KILN_PASTE(kiln_to_, SOURCE_T)

/* The values of a source row that so many output values need, from x up to y. */
KILN_INLINE int2 span_of(const kiln_source *s, axis x, int left, int width)
{
    const reach first = reach_of(x, left / CHANNELS), last = reach_of(x, (left + width - 1) / CHANNELS);
    return (int2)(kiln_bring_inside(s->x + first.first, s->cols),
                  kiln_bring_inside(s->x + last.first + COUNT(last) - 1, s->cols) + 1) *
           CHANNELS;
}

/* Each tap j of an output value that lies in the segment from `start`, at i. */
#define EACH_TAP_IN_SEGMENT(across, value, step)                                                               \
    EACH_TAP(j, KILN_MAX(start / CHANNELS - s.x - (across).first, 0),                                          \
             KILN_MIN(COUNT(across), (start + SEGMENT) / CHANNELS + 1 - s.x - (across).first)) {               \
        const uint i =                                                                                         \
            kiln_bring_inside(s.x + (across).first + j, s.cols) * CHANNELS + (uint)(value) % CHANNELS - start; \
        if ((i < SEGMENT) & ((j == MIDDLE_TAP) | !IS_ON_PIXEL(across)))                                        \
            step;                                                                                              \
    }

#if KILN_GPU
enum {
    RUN = 4,
    RUN_BYTES = RUN * sizeof(SOURCE_T),
    SEGMENT = 2048 / sizeof(KILN_BLEND),
    TEAM = KILN_GROUP_X / KILN_ROWS
};

/* A run of values from `first`. Away from a row's ends, whole words can be loaded. */
KILN_INLINE void blend_rows(local KILN_BLEND *to, const kiln_source *s, reach down, int first, bool is_inner)
{
    KILN_BLEND sums[RUN] = {0}, middle[RUN] = {0};
    EACH_TAP(j, 0, COUNT(down)) {
        global const SOURCE_T *row = kiln_source_row(s, s->y + down.first + j);
        KILN_RUN_OF(SOURCE_T, RUN) run;
        if (is_inner) {
            kiln_fetch(run.words, row + first, RUN_BYTES);
            kiln_align(run.words, kiln_misalignment((size_t)(row + first), RUN_BYTES), RUN_BYTES, sizeof(SOURCE_T));
        }
        KILN_EACH(i, RUN) {
            const KILN_BLEND value = kiln_promote_to_float(is_inner ? (SOURCE_T)KILN_GET(run, SOURCE_T, i)
                                                                    : row[min(first + i, s->cols * CHANNELS - 1)]);
            sums[i] += WEIGHT(down, j) * value;
            middle[i] = j == MIDDLE_TAP ? value : middle[i];
        }
    }
    KILN_EACH(i, RUN)
        to[i] = IS_ON_PIXEL(down) ? middle[i] : sums[i];
}

/* A team of work-items fills each row of the tile. Then each work-item makes one value of every row. */
KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y) void resize(PARAMETERS)
{
    local KILN_BLEND tile[KILN_ROWS][SEGMENT] __attribute__((aligned(32)));
    const kiln_source s = KILN_SOURCE;
    const axis x = AXIS(x), y = AXIS(y);
    const int id = get_local_id(0), left = get_group_id(0) * KILN_GROUP_X, top = get_group_id(1) * KILN_ROWS;
    const int width = min(cols * CHANNELS - left, KILN_GROUP_X), value = left + min(id, width - 1);
    const uint team = (uint)id / TEAM, member = (uint)id % TEAM;
    const reach across = reach_of(x, (uint)value / CHANNELS), down = reach_of(y, min(top + (int)team, rows - 1));
    const int2 span = span_of(&s, x, left, width);
    KILN_BLEND sums[KILN_ROWS] = {0};
    for (int start = span.x & -RUN; start < span.y; start += SEGMENT) {
        const int count = min(span.y - start, (int)SEGMENT);
        KILN_ROLLED(int i = member * RUN; i < count; i += TEAM * RUN) {
            if (start + i >= RUN && start + i + 2 * RUN <= s.cols * CHANNELS)
                blend_rows(&tile[team][i], &s, down, start + i, true);
            else
                blend_rows(&tile[team][i], &s, down, start + i, false);
        }
        KILN_BARRIER;
        EACH_TAP_IN_SEGMENT(across, value, KILN_EACH(line, KILN_ROWS) sums[line] += WEIGHT(across, j) * tile[line][i])
        KILN_BARRIER;
    }
    KILN_EACH(line, KILN_ROWS)
        if (top + line < rows && id < width)
            OUT(top + line)[value] = ROUND(sums[line]);
}
#else
/* The tile is transposed, so that a vector holds one value of every row of the strip and nothing need be gathered. */
typedef KILN_PASTE(KILN_BLEND, 16) column;
enum {
    STRIP = 16,
    SEGMENT = 3 * KILN_LANES / 2,
    PITCH = SEGMENT / STRIP + 1
};

/* Transposes a square of vectors that lie some apart. */
KILN_INLINE void transpose(column *to, int to_step, const column *from, int from_step)
{
    column v[STRIP], next[STRIP];
    KILN_EACH(i, STRIP)
        v[i] = from[i * from_step];
    KILN_EACH(round, 4) {
        KILN_EACH(i, STRIP / 2) {
            const column a = v[i], b = v[STRIP / 2 + i];
            next[2 * i] = (column)(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3, a.s4, b.s4, a.s5, b.s5, a.s6, b.s6,
                                   a.s7, b.s7);
            next[2 * i + 1] = (column)(a.s8, b.s8, a.s9, b.s9, a.sa, b.sa, a.sb, b.sb, a.sc, b.sc, a.sd, b.sd, a.se,
                                       b.se, a.sf, b.sf);
        }
        KILN_EACH(i, STRIP)
            v[i] = next[i];
    }
    KILN_EACH(i, STRIP)
        to[i * to_step] = v[i];
}

KILN_INLINE void blend_rows(KILN_BLEND *restrict to, const kiln_source *s, reach down, int start, long count)
{
    if (IS_ON_PIXEL(down)) {
        global const SOURCE_T *row = kiln_source_row(s, s->y + down.first + MIDDLE_TAP) + start;
        KILN_WIDE_LOOP(long i = 0; i < count; i++)
            to[i] = row[i];
        return;
    }
    for (int run = 0; run < COUNT(down); run += KILN_TAPS) {
        global const SOURCE_T *rows[KILN_TAPS];
        KILN_EACH(j, KILN_TAPS)
            rows[j] = kiln_source_row(s, s->y + down.first + run + j) + start;
        KILN_WIDE_LOOP(long i = 0; i < count; i++) {
            KILN_BLEND sum = run ? to[i] : 0;
            KILN_EACH(j, KILN_TAPS)
                sum += WEIGHT(down, run + j) * rows[j][i];
            to[i] = sum;
        }
    }
}

KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y) void resize(PARAMETERS)
{
    column tile[STRIP * PITCH], transposed[SEGMENT], sums[KILN_LANES];
    reach acrosses[KILN_LANES];
    const kiln_source s = KILN_SOURCE;
    const axis x = AXIS(x), y = AXIS(y);
    const int left = get_group_id(0) * KILN_LANES, width = min(cols * CHANNELS - left, KILN_LANES);
    const int band = get_group_id(1) * KILN_ROWS, bottom = min(band + KILN_ROWS, rows);
    const int2 span = span_of(&s, x, left, width);
    for (int lane = 0; lane < width; lane++)
        acrosses[lane] = reach_of(x, (left + lane) / CHANNELS);
    for (int top = band; top < bottom; top += STRIP) {
        for (int start = span.x; start < span.y; start += SEGMENT) {
            const int count = min(span.y - start, (int)SEGMENT);
            KILN_ROLLED(int line = 0; line < STRIP; line++)
                blend_rows((KILN_BLEND *)(tile + line * PITCH), &s, reach_of(y, min(top + line, rows - 1)), start,
                           count);
            for (int i = 0; i < count; i += STRIP)
                transpose(transposed + i, 1, tile + i / STRIP, PITCH);
            for (int lane = 0; lane < width; lane++) {
                column sum = start == span.x ? (column)0 : sums[lane];
                EACH_TAP_IN_SEGMENT(acrosses[lane], left + lane, sum += WEIGHT(acrosses[lane], j) * transposed[i])
                sums[lane] = sum;
            }
        }
        for (int i = 0; i < width; i += STRIP)
            transpose(tile + i / STRIP, PITCH, sums + i, 1);
        for (int line = 0; line < min(bottom - top, (int)STRIP); line++)
            KILN_WIDE_LOOP(long lane = 0; lane < width; lane++)
                OUT(top + line)[left + lane] = ROUND(((const KILN_BLEND *)(tile + line * PITCH))[lane]);
    }
}
#endif
