/* Stencil and separable filter. A work-group copies its part of the source to a tile, border and all, so the formula's
 * reads are never checked. If there are partials, the first code makes a tile of each along the rows, which the second
 * reads down the columns.
 *
 * It is given what stencil.clh, window.clh and blocks.clh list, and if there are partials
 *
 *   KILN_PARTIAL_TILES        declares a tile for each partial. As members of one struct, they get narrower loads.
 *   kiln_partial_pointers     a pointer into each of those
 *   KILN_PARTIAL_PARAMETERS   the same as restrict parameters; traverse-cpu.clh says why these are macros
 *   KILN_PARTIAL_ARGUMENTS(row, value)   pointers to a value in a row of each tile
 *   KILN_WRITE_PARTIALS(pixel, i)        stores a pixel's partials i pixels after those parameters
 */
typedef struct {
    /* Every other offset is read through a second pointer, which differs by this 0 that the compiler cannot see. A
     * CPU's would otherwise carry a value over to the next pixel in a register, and then fail to vectorise the loop. */
    kiln_index runtime_zero;
    KILN_SHARED const SOURCE_T *source; /* at the block's first pixel, as are the partials */
#if KILN_HAS_PARTIALS
    kiln_partial_pointers partials;
#endif
} kiln_window;

#include "blocks.clh"
#include "tile.clh"
#include "window.clh"

KILN_INLINE kiln_index kiln_tile_index(const kiln_cursor *at, int pitch, int dx, int dy, int channel)
{
    return (at->line + dy) * pitch + at->lane * KILN_LANE_VALUES + dx * SOURCE_CHANNELS +
           (KILN_LANE_VALUES > 1 ? channel : 0) + (dx & 1 ? at->window.runtime_zero : 0);
}

/* What a(dx, dy) and h(dy) stand for in a formula. */
#define KILN_SOURCE_AT(dx, dy, channel) \
    kiln_at->window.source[kiln_tile_index(kiln_at, TILE_VALUES, kiln_check_dx(dx), kiln_check_dy(dy), channel)]
#define KILN_READ_SOURCE(dx, dy, channel) kiln_promote(KILN_SOURCE_AT(dx, dy, channel))
#define KILN_READ_PARTIAL(m, dy, channel) \
    kiln_promote(                         \
        kiln_at->window.partials.m[kiln_tile_index(kiln_at, KILN_PARTIAL_PITCH, 0, kiln_check_dy(dy), channel)])

#if KILN_HAS_PARTIALS
/* Runs the first code along one line. */
KILN_INLINE void kiln_make_partials(const kiln_operands *o, kiln_window window, long count, KILN_PARTIAL_PARAMETERS)
{
#if KILN_GPU
    KILN_UNROLL
#endif
    KILN_WIDE_LOOP(kiln_index lane = 0; lane < count; lane++) {
        kiln_pixel pixel;
        kiln_cursor cursor;
        cursor.window = window, cursor.lane = lane, cursor.line = 0;
        kiln_evaluate_first(o, &pixel, &cursor, 0, 0);
        KILN_WRITE_PARTIALS(pixel, lane);
    }
}
#endif

KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y) void stencil(KILN_PARAMETERS, KILN_SOURCE_PARAMETERS)
{
    KILN_SHARED SOURCE_T tile[TILE_ROWS * TILE_VALUES] __attribute__((aligned(16)));
    const kiln_operands operands = KILN_OPERANDS(0);
    const kiln_source s = KILN_SOURCE;
    const int col = get_group_id(0) * KILN_GROUP_LANES, row = get_group_id(1) * KILN_GROUP_LINES;
    const int lane = get_local_id(0) * KILN_CHUNK, across = lane * KILN_LANE_VALUES, down = get_local_id(1) * KILN_ROWS;
    const int first = s.x * SOURCE_CHANNELS + col * KILN_LANE_VALUES - KILN_LEFT_HALO, top = s.y + row - KILN_ABOVE;
    const int lanes = KILN_GPU ? KILN_CHUNK : KILN_MIN(KILN_GROUP_LANES, cols - col);
    const int tile_rows = TILE_ROWS - (KILN_GPU ? 0 : KILN_MAX(row + KILN_GROUP_LINES - rows, 0));
    kiln_load_tile(tile, &s, first, top, tile_rows,
                   KILN_LEFT_HALO + lanes * KILN_LANE_VALUES + KILN_RIGHT * SOURCE_CHANNELS);
    const kiln_index zero = KILN_GPU ? 0 : source_step < 0;
    KILN_SHARED const SOURCE_T *centre = tile + KILN_LEFT_HALO + across;
#if KILN_OWN_PARTIALS
    KILN_PARTIAL_TILES;
    KILN_EACH(r, KILN_PARTIAL_ROWS)
        kiln_make_partials(&operands, (kiln_window){zero, centre + TILE_ROW(down + r)}, lanes,
                           KILN_PARTIAL_ARGUMENTS(r, 0));
#elif KILN_HAS_PARTIALS
    enum {
        AT_ONCE = WINDOW_WIDTH <= 7 ? 1 + 2 * KILN_GPU : 1
    };
    KILN_PARTIAL_TILES;
    KILN_ROLLED(int first_row = get_local_id(1); first_row < tile_rows; first_row += AT_ONCE * KILN_GROUP_Y) {
        KILN_EACH(i, AT_ONCE) {
            const int r = first_row + i * KILN_GROUP_Y;
            if (r < tile_rows)
                kiln_make_partials(&operands, (kiln_window){zero, centre + TILE_ROW(r)}, lanes,
                                   KILN_PARTIAL_ARGUMENTS(r, across));
        }
    }
    KILN_BARRIER;
#endif
    kiln_window window = {zero, centre + TILE_ROW(KILN_ABOVE + down)};
#if KILN_OWN_PARTIALS
    window.partials = (kiln_partial_pointers){KILN_PARTIAL_ARGUMENTS(KILN_ABOVE, 0)};
#elif KILN_HAS_PARTIALS
    window.partials = (kiln_partial_pointers){KILN_PARTIAL_ARGUMENTS(KILN_ABOVE + down, across)};
#endif
    kiln_do_block(&operands, window, col + lane, row + down);
}
