/* Canny's hysteresis. The source is 0 where there is no edge, 1 for a weak one and 3 for a strong one. The runs of each
 * word of bits are joined by union and find, in a forest where STRONG is the root of all that touch a strong pixel.
 *
 *   join_in_tiles   joins the runs of each tile, in local memory, and puts those that are still weak in the forest
 *   join_tiles      joins those across the seams
 *   write_edges     keeps the runs whose root is STRONG
 *
 * `words` has the rows of each column of tiles in turn. The forest starts with STRONG, and has RUNS for each word. */
#define NODE(x, y) ((y) * PITCH + (x) / 2)
enum {
    STRONG = -1,
    RUNS = 16,
    PITCH = RUNS + 1 /* in local memory, where an odd one keeps neighbouring rows in different banks */
};
#include "components.clh"

typedef struct {
    uint weak, strong;
} word;

#define EACH_ROW(y, rows) for (int y = get_local_id(0); y < min((rows) - top, (int)HEIGHT); y += KILN_LOCAL_COUNT)

/* The low bits of four bytes, and the reverse. */
KILN_INLINE uint gather_bits(uint bytes)
{
    return (bytes & 0x01010101) * 0x10204080 >> 28;
}

KILN_INLINE uint spread_bits(uint bits)
{
    return ((bits & 15) * 0x00204081 & 0x01010101) * 255;
}

/* The run that starts at this bit. */
KILN_INLINE uint run_from(uint bits, uint start)
{
    return bits & ~(bits + start);
}

KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y)
void join_in_tiles(global uint *words, global int *forest, KILN_SOURCE_PARAMETERS)
{
    local int nodes[1 + HEIGHT * PITCH];
    local uint rows[HEIGHT];
    KILN_SHARED uint tile[HEIGHT * WIDTH / 4] __attribute__((aligned(16)));
    local int *own = nodes + 1;
    const kiln_source s = KILN_SOURCE;
    const int top = get_group_id(1) * HEIGHT, first = get_group_id(0) * s.rows + top;
    kiln_load_tile((KILN_SHARED uchar *)tile, &s, get_group_id(0) * WIDTH, top, min(s.rows - top, (int)HEIGHT), WIDTH);
    if (get_local_id(0) == 0)
        own[STRONG] = STRONG;
    if (get_local_id(0) == 0 && first == 0)
        forest[0] = STRONG;
    EACH_ROW(y, s.rows) {
        uint bits = 0, strong = 0;
        KILN_EACH(i, WIDTH / 4) {
            bits |= gather_bits(tile[y * WIDTH / 4 + i]) << 4 * i;
            strong |= gather_bits(tile[y * WIDTH / 4 + i] >> 1) << 4 * i;
        }
        rows[y] = bits;
        EACH_BIT(x, run_starts(bits))
            own[NODE(x, y)] = run_from(bits, 1U << x) & strong ? STRONG : NODE(x, y);
    }
    KILN_BARRIER;
    EACH_ROW(y, s.rows)
        if (y > 0)
            join_rows(own, rows[y], rows[y - 1], y);
    KILN_BARRIER;
    EACH_ROW(y, s.rows) {
        uint weak = 0;
        EACH_BIT(x, run_starts(rows[y])) {
            const int root = find_local(own, NODE(x, y));
            if (root != STRONG) {
                weak |= run_from(rows[y], 1U << x);
                forest[1 + (first + y) * RUNS + x / 2] = (first + root / PITCH) * RUNS + root % PITCH;
            }
        }
        ((global word *)words)[first + y] = (word){weak, rows[y] & ~weak};
    }
}

KILN_INLINE uint bits_of(word w)
{
    return w.weak | w.strong;
}

KILN_INLINE int node_of(global const word *words, int index, int x)
{
    const uint weak = words[index].weak;
    return weak >> x & 1 ? index * RUNS + start_of_run(weak, x) / 2 : STRONG;
}

KILN_INLINE void join_pixels(global const word *words, global int *forest, int index, int x, int other, int other_x)
{
    const int a = node_of(words, index, x), b = node_of(words, other, other_x);
    if (a != b)
        join_global(forest + 1, a, b);
}

KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y) void join_tiles(global const uint *memory, global int *forest, int rows)
{
    global const word *words = (global const word *)memory;
    const int top = get_group_id(1) * HEIGHT;
    EACH_ROW(y, rows) {
        const int index = get_group_id(0) * rows + top + y;
        const uint bits = bits_of(words[index]);
        for (int shift = -1; shift <= 1; shift++) {
            const int beside = index - rows + shift;
            if (bits & 1 && get_group_id(0) > 0 && (uint)(top + y + shift) < rows && bits_of(words[beside]) >> 31)
                join_pixels(words, forest, index, 0, beside, WIDTH - 1);
            if (y == 0 && top > 0)
                EACH_BIT(x, contacts(bits, bits_of(words[index - 1]), shift))
                    join_pixels(words, forest, index, x, index - 1, x + shift);
        }
    }
}

KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y)
void write_edges(global const uint *words, global int *forest, global uchar *out, long step, long offset, int rows,
                 int cols)
{
    const int left = get_group_id(0) * WIDTH, top = get_group_id(1) * HEIGHT;
    EACH_ROW(y, rows) {
        const int index = get_group_id(0) * rows + top + y;
        word w = ((global const word *)words)[index];
        EACH_BIT(x, run_starts(w.weak))
            if (find_global(forest + 1, index * RUNS + x / 2) == STRONG)
                w.strong |= run_from(w.weak, 1U << x);
        global uchar *line = out + offset + (top + y) * step + left;
        if (cols - left >= WIDTH && !kiln_misalignment((size_t)line, 16)) {
            KILN_EACH(i, WIDTH / 16) {
                const uint bits = w.strong >> 16 * i;
                ((global uint4 *)line)[i] =
                    (uint4)(spread_bits(bits), spread_bits(bits >> 4), spread_bits(bits >> 8), spread_bits(bits >> 12));
            }
        } else {
            for (int x = 0; x < min(cols - left, (int)WIDTH); x++)
                line[x] = -(w.strong >> x & 1);
        }
    }
}
