/* Connected components, by union and find on a forest in which each pixel points to an earlier one, or to itself.
 *
 *   label_tiles    joins the pixels of each tile, in local memory
 *   label_seams    joins the tiles
 *   label_roots    points each tile's roots at their final ones
 *
 * A map then follows each pixel to its root. DIAGONAL is 1 for 8 neighbours. In the forest the background is -1. */
/* A tile's row is a word of bits. */
enum {
    WIDTH = 32,
    HEIGHT = KILN_TILE_ROWS,
    TILE_VALUES = WIDTH,
    TILE_ROWS = HEIGHT
};

#define TILE_ROW(r) ((r) * WIDTH)
#include "../skeletons/tile.clh"

/* Others change the forest meanwhile, but only ever to another pixel of the same component. */
KILN_OVERLOAD int peek(global int *at)
{
    return KILN_NVIDIA ? *(volatile global int *)at : atomic_or(at, 0);
}

KILN_OVERLOAD int peek(local int *at)
{
    return !KILN_GPU ? *at : KILN_NVIDIA ? *(volatile local int *)at : atomic_or(at, 0);
}

/* These return the old value. */
KILN_OVERLOAD int lower(global int *at, int value)
{
    return atomic_min(at, value);
}

KILN_OVERLOAD int lower(local int *at, int value)
{
    if (KILN_GPU)
        return atomic_min(at, value);
    const int old = *at;
    *at = KILN_MIN(old, value);
    return old;
}

#define DEFINE_UNION_FIND(space)                                                 \
    KILN_INLINE int find_##space(space int *forest, int at)                      \
    {                                                                            \
        for (int parent = peek(forest + at); parent != at;) {                    \
            const int grandparent = peek(forest + parent);                       \
            if (grandparent != parent)                                           \
                lower(forest + at, grandparent);                                 \
            at = parent, parent = grandparent;                                   \
        }                                                                        \
        return at;                                                               \
    }                                                                            \
    KILN_INLINE void join_##space(space int *forest, int a, int b)               \
    {                                                                            \
        while ((a = find_##space(forest, a)) != (b = find_##space(forest, b))) { \
            const int later = KILN_MAX(a, b);                                    \
            a = KILN_MIN(a, b);                                                  \
            b = lower(forest + later, a);                                        \
            if (b == later)                                                      \
                break;                                                           \
        }                                                                        \
    }
DEFINE_UNION_FIND(local)
DEFINE_UNION_FIND(global)

KILN_INLINE uint run_starts(uint bits)
{
    return bits & ~(bits << 1);
}

KILN_INLINE int start_of_run(uint bits, int x)
{
    return 31 - clz(run_starts(bits) << (31 - x)) - (31 - x);
}

/* Joins the runs at each of the set columns with those that lie `shift` to the right in the row above. */
KILN_INLINE void join_runs(local int *forest, uint columns, uint bits, uint above, int y, int shift)
{
    for (; columns; columns &= columns - 1) {
        const int x = 31 - clz(columns & -columns);
        join_local(forest, y * WIDTH + start_of_run(bits, x), (y - 1) * WIDTH + start_of_run(above, x + shift));
    }
}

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
    for (int y = id + 1; y < height; y += KILN_LOCAL_COUNT) {
        const uint bits = rows[y], above = rows[y - 1];
        join_runs(own, run_starts(bits & above), bits, above, y, 0);
        if (DIAGONAL) {
            join_runs(own, run_starts(bits) & above << 1 & ~above, bits, above, y, -1);
            join_runs(own, bits & ~(bits >> 1) & above >> 1 & ~above, bits, above, y, 1);
        }
    }
    KILN_BARRIER;
    for (int y = id; y < height; y += KILN_LOCAL_COUNT) {
        for (uint starts = run_starts(rows[y]); starts; starts &= starts - 1) {
            const int at = y * WIDTH + 31 - clz(starts & -starts);
            lower(own + at, find_local(own, at));
        }
    }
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
