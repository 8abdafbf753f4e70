/* Stencil and separable filter. The formula reads the source from KILN_LEFT before a pixel to KILN_RIGHT after it, and
 * from KILN_ABOVE to KILN_BELOW. A work-group copies its part to a tile, border and all, so the formula's reads are
 * never checked. If there are partials, the first code makes a tile of each along the rows, which the second reads down
 * the columns.
 *
 * Where channels are joined as columns, KILN_LANE_VALUES is 1, and else the source's channels. */
#include "source.clh"

#define KILN_LANES (KILN_GROUP_X * KILN_CHUNK)
#define KILN_LINES (KILN_GROUP_Y * KILN_ROWS)
#define KILN_WIDTH (KILN_LANES * KILN_LANE_VALUES)
/* In whole words, so that an aligned source gives aligned loads. */
#define KILN_PAD(pixels) ((int)(((pixels)*KILN_SOURCE_PIXEL_SIZE + 15) / 16 * 16 / sizeof(SOURCE_T)))
#define TILE_VALUES (KILN_PAD(KILN_LEFT) + KILN_WIDTH + KILN_PAD(KILN_RIGHT))
#define TILE_ROWS (KILN_ABOVE + KILN_LINES + KILN_BELOW)
#define TILE_ROW(r) ((r)*TILE_VALUES)

/* Under a low window, each of a GPU's work-items makes all the partials that it reads, in registers. */
#if KILN_OWN_PARTIALS
#define KILN_SPACE private
#define KILN_PITCH (KILN_CHUNK * KILN_LANE_VALUES)
#define KILN_PARTIAL_ROWS (KILN_ABOVE + KILN_ROWS + KILN_BELOW)
#else
#define KILN_SPACE KILN_SHARED
#define KILN_PITCH KILN_WIDTH
#define KILN_PARTIAL_ROWS TILE_ROWS
#endif

#define KILN_PARTIAL_POINTER(m, T, n) KILN_SPACE const T *m;
typedef struct {
    /* Every other offset is read through a second pointer to the same place. A CPU's compiler would otherwise carry a
     * value over to the next pixel in a register, and then find that it cannot vectorise the loop. */
    KILN_INDEX opaque_zero;
    KILN_SHARED const SOURCE_T *source; /* each at the block's first pixel */
    KILN_PARTIALS(KILN_PARTIAL_POINTER)
} kiln_window;

#include "blocks.clh"
#include "tile.clh"
#include "window.clh"

KILN_INLINE KILN_INDEX kiln_place(const kiln_pixel *p, int pitch, int dx, int dy, int channel)
{
    return (p->line + dy) * pitch + p->lane * KILN_LANE_VALUES + dx * SOURCE_CHANNELS +
           (KILN_LANE_VALUES > 1 ? channel : 0) + (dx & 1 ? p->window.opaque_zero : 0);
}

#define KILN_IN_TILE(tile, pitch, dx, dy, channel) \
    kiln_p->window.tile[kiln_place(kiln_p, pitch, kiln_across(dx), kiln_down(dy), channel)]
#define KILN_SOURCE_AT(dx, dy, channel) KILN_IN_TILE(source, TILE_VALUES, dx, dy, channel)
#define KILN_READ_SOURCE(dx, dy, channel) kiln_promote(KILN_SOURCE_AT(dx, dy, channel))
#define KILN_READ_PARTIAL(m, dy, channel) kiln_promote(KILN_IN_TILE(m, KILN_PITCH, 0, dy, channel))

#if KILN_HAS_PARTIALS
#define KILN_PARTIAL_PARAMETER(m, T, n) , KILN_SPACE T *restrict m
KILN_INLINE void kiln_make_partials(const kiln_operands *o, kiln_window window,
                                    long count KILN_PARTIALS(KILN_PARTIAL_PARAMETER))
{
#define KILN_KEEP(m, T, n) \
    KILN_EACH(c, n)        \
        m[lane * n + c] = pixel.m[c];
#if KILN_GPU
    KILN_UNROLL
#endif
    for (KILN_INDEX lane = 0; lane < count; lane++) {
        kiln_pixel pixel;
        pixel.window = window, pixel.lane = lane, pixel.line = 0;
        kiln_evaluate_first(o, &pixel, 0, 0);
        KILN_PARTIALS(KILN_KEEP)
    }
}
#endif

KILN_KERNEL_2D stencil(KILN_PARAMETERS, KILN_SOURCE_PARAMETERS)
{
#define KILN_PARTIAL_TILE(m, T, n) KILN_SPACE T m##_tile[KILN_PARTIAL_ROWS * KILN_PITCH] __attribute__((aligned(16)));
#define KILN_PARTIAL_ROW(m, T, n) , m##_tile + r *KILN_PITCH + (KILN_OWN_PARTIALS ? 0 : across)
    KILN_SHARED SOURCE_T tile[TILE_ROWS * TILE_VALUES] __attribute__((aligned(16)));
    KILN_PARTIALS(KILN_PARTIAL_TILE)
    const kiln_operands operands = KILN_OPERANDS(0);
    const kiln_source s = KILN_SOURCE;
    const int col = get_group_id(0) * KILN_LANES, row = get_group_id(1) * KILN_LINES;
    const int lane = get_local_id(0) * KILN_CHUNK, across = lane * KILN_LANE_VALUES, down = get_local_id(1) * KILN_ROWS;
    const int first = s.x * SOURCE_CHANNELS + col * KILN_LANE_VALUES - KILN_PAD(KILN_LEFT),
              top = s.y + row - KILN_ABOVE;
    const int lanes = KILN_GPU ? KILN_CHUNK : KILN_MIN(KILN_LANES, cols - col);
    const int tile_rows = TILE_ROWS - (KILN_GPU ? 0 : KILN_MAX(row + KILN_LINES - rows, 0));
    kiln_load_tile(tile, &s, first, top, tile_rows,
                   KILN_PAD(KILN_LEFT) + lanes * KILN_LANE_VALUES + KILN_RIGHT * SOURCE_CHANNELS);
    const KILN_INDEX zero = KILN_GPU ? 0 : source_step < 0;
    KILN_SHARED const SOURCE_T *centre = tile + KILN_PAD(KILN_LEFT) + across;
#if KILN_OWN_PARTIALS
    KILN_EACH(r, KILN_PARTIAL_ROWS)
        kiln_make_partials(&operands, (kiln_window){zero, centre + TILE_ROW(down + r)},
                           lanes KILN_PARTIALS(KILN_PARTIAL_ROW));
#elif KILN_HAS_PARTIALS
    enum {
        AT_ONCE = WINDOW_WIDTH <= 7 ? 1 + 2 * KILN_GPU : 1
    };
    KILN_ROLLED(int first_row = get_local_id(1); first_row < tile_rows; first_row += AT_ONCE * KILN_GROUP_Y) {
        KILN_EACH(i, AT_ONCE) {
            const int r = first_row + i * KILN_GROUP_Y;
            if (r < tile_rows)
                kiln_make_partials(&operands, (kiln_window){zero, centre + TILE_ROW(r)},
                                   lanes KILN_PARTIALS(KILN_PARTIAL_ROW));
        }
    }
    KILN_BARRIER;
#endif
#if KILN_HAS_PARTIALS
    const int r = KILN_ABOVE + (KILN_OWN_PARTIALS ? 0 : down);
#endif
    kiln_do_block(&operands, (kiln_window){zero, centre + TILE_ROW(KILN_ABOVE + down) KILN_PARTIALS(KILN_PARTIAL_ROW)},
                  col + lane, row + down);
}
