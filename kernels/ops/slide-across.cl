/* Combining each row over a window of `width` pixels, on a CPU. Each pass over a piece of the row doubles the span that
 * a value stands for, and a window is then a few spans. values counts a row's pixels times their channels, and a window
 * has at most KILN_LANES of them. */
#include "slide.clh"

enum {
    TILE_VALUES = 2 * KILN_LANES,
    CHANNELS = SOURCE_CHANNELS
};

#define TILE_ROW(r) 0
#include "../skeletons/tile.clh"

KILN_ROW_FUNCTION void combine_spans(SUM_T *restrict to, const SUM_T *first, const SUM_T *second, long count)
{
    KILN_WIDE_LOOP(long i = 0; i < count; i++)
        to[i] = COMBINE(first[i], second[i]);
}

KILN_ROW_FUNCTION void add_to_windows(global SUM_T *restrict windows, const SUM_T *spans, long count, bool is_first)
{
    KILN_WIDE_LOOP(long i = 0; i < count; i++)
        windows[i] = is_first ? spans[i] : COMBINE(windows[i], spans[i]);
}

KILN_KERNEL(1, 1)
void slide_across(global uchar *restrict out, long step, long offset, int rows, int values, int width,
                  KILN_SOURCE_PARAMETERS)
{
    SOURCE_T tile[TILE_VALUES];
    SUM_T spans[2][TILE_VALUES];
    const kiln_source s = KILN_SOURCE;
    const int first = get_global_id(0) * KILN_LANES, count = KILN_MIN(KILN_LANES, values - first);
    const int top = get_global_id(1) * KILN_ROWS, length = count + (width - 1) * CHANNELS;
    for (int row = top; row < top + KILN_MIN(KILN_ROWS, rows - top); row++) {
        global SUM_T *windows = (global SUM_T *)(out + offset + row * step) + first;
        kiln_load_tile(tile, &s, s.x * CHANNELS + first, row, 1, length);
        KILN_WIDE_LOOP(long i = 0; i < length; i++)
            spans[0][i] = tile[i];
        /* A sum takes a span for each bit of the width. For an extreme, two that overlap are enough. */
        for (int span = 1, covered = 0, now = 0; covered < width; span *= 2, now ^= 1) {
            const bool is_last = span > width / 2;
            if (COMBINER < 2 ? width & span : is_last) {
                add_to_windows(windows, spans[now] + covered * CHANNELS, count, covered == 0);
                covered += span;
            }
            if (!is_last) {
                combine_spans(spans[now ^ 1], spans[now], spans[now] + span * CHANNELS,
                              length - (2 * span - 1) * CHANNELS);
            } else if (covered < width) {
                add_to_windows(windows, spans[now] + (width - span) * CHANNELS, count, false);
                covered = width;
            }
        }
    }
}
