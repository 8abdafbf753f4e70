/* Connected components on a GPU, by union and find on a forest in which each pixel points to an earlier one, or to
 * itself.
 *
 *   label_tiles    joins the pixels of each tile, in local memory
 *   label_seams    joins the tiles
 *   label_roots    points each tile's roots at their final ones
 *
 * A map then follows each pixel to its root. DIAGONAL is 1 for 8 neighbours. In the forest the background is -1. */
#define NODE(x, y) ((y) * WIDTH + (x))
#include "components.clh"

KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y) void label_tiles(global int *forest, KILN_SOURCE_PARAMETERS)
{
    local int own[HEIGHT * WIDTH];
    local uint rows[HEIGHT];
    KILN_SHARED SOURCE_T tile[HEIGHT * WIDTH] __attribute__((aligned(16)));
    const int id = get_local_id(0), left = get_group_id(0) * WIDTH, top = get_group_id(1) * HEIGHT;
    const int width = min(source_cols - left, (int)WIDTH), height = min(source_rows - top, (int)HEIGHT);
    const kiln_source s = KILN_SOURCE;
    kiln_load_tile(tile, &s, left, top, height, WIDTH);
    for (int y = id; y < height; y += KILN_LOCAL_COUNT) {
        uint bits = 0;
        KILN_EACH(x, WIDTH)
            bits |= (uint)(tile[TILE_ROW(y) + x] != 0) << x;
        rows[y] = bits;
    }
    for (int i = id; i < HEIGHT * WIDTH; i += KILN_LOCAL_COUNT)
        own[i] = i;
    KILN_BARRIER;
    for (int y = id + 1; y < height; y += KILN_LOCAL_COUNT)
        join_rows(own, rows[y], rows[y - 1], y);
    KILN_BARRIER;
    for (int y = id; y < height; y += KILN_LOCAL_COUNT)
        EACH_BIT(x, run_starts(rows[y]))
            lower(own + NODE(x, y), find_local(own, NODE(x, y)));
    KILN_BARRIER;
    for (int i = id; i < height * WIDTH; i += KILN_LOCAL_COUNT) {
        const int x = i % WIDTH, y = i / WIDTH,
                  root = rows[y] >> x & 1 ? own[y * WIDTH + start_of_run(rows[y], x)] : -1;
        if (x < width)
            forest[(top + y) * source_cols + left + x] =
                root < 0 ? -1 : (top + root / WIDTH) * source_cols + left + root % WIDTH;
    }
}

KILN_INLINE bool is_set(const kiln_source *s, int x, int y)
{
    return kiln_source_value(s, x, y, 0) != 0;
}

/* The pixels of a tile's top row and then of its left column, with the way to the tile before and the way along. */
#define EACH_SEAM_PIXEL                                                                                             \
    for (int i = get_local_id(0), is_top, x, y; is_top = i < WIDTH, x = get_group_id(0) * WIDTH + (is_top ? i : 0), \
             y = get_group_id(1) * HEIGHT + (is_top ? 0 : i - WIDTH), i < WIDTH + HEIGHT;                           \
         i += KILN_LOCAL_COUNT)

/* The source's border is 0. A pair is passed over if the pair beside it, within the same two tiles, joins the same. */
KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y) void label_seams(global int *forest, KILN_SOURCE_PARAMETERS)
{
    const kiln_source s = KILN_SOURCE;
    EACH_SEAM_PIXEL
    {
        const int back_x = x - !is_top, back_y = y - is_top, at = y * s.cols + x;
        if (!is_set(&s, x, y))
            continue;
        if (is_set(&s, back_x, back_y)) {
            if (i == 0 || i == WIDTH || !is_set(&s, x - is_top, y - !is_top) || !is_set(&s, x - 1, y - 1))
                join_global(forest, at, back_y * s.cols + back_x);
            continue;
        }
        for (int side = -1; DIAGONAL && side <= 1; side += 2)
            if (is_set(&s, back_x + side * is_top, back_y + side * !is_top))
                join_global(forest, at, (back_y + side * !is_top) * s.cols + back_x + side * is_top);
    }
}

/* It only shortens the ways to the roots. */
KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y) void label_roots(global int *forest, KILN_SOURCE_PARAMETERS)
{
    const kiln_source s = KILN_SOURCE;
    EACH_SEAM_PIXEL
    {
        if (is_set(&s, x, y) && (i == 0 || !is_set(&s, x - is_top, y - !is_top))) {
            const int parent = peek(forest + y * s.cols + x);
            atomic_min(forest + parent, find_global(forest, parent));
        }
    }
}
