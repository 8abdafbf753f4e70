/* Transposing, by squares of KILN_SIDE pixels. rows and cols are the output's. */
#include "../skeletons/source.clh"

#if KILN_GPU
/* A work-item gathers a chunk of a row from as many of the tile's, and neighbours' rows start in other banks. */
enum {
    CHUNK = KILN_MAX(16 / (KILN_SOURCE_PIXEL_SIZE & -KILN_SOURCE_PIXEL_SIZE), 1),
    TILE_ROWS = KILN_SIDE,
    TILE_VALUES = KILN_SIDE * SOURCE_CHANNELS
};

#define TILE_ROW(r) ((r) * TILE_VALUES + (r) / CHUNK * (SOURCE_CHANNELS == 3 ? 2 : 1) * KILN_WORD_VALUES)
#include "../skeletons/tile.clh"

KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y)
void transpose(global uchar *out, long step, long offset, int rows, int cols, KILN_SOURCE_PARAMETERS)
{
    enum {
        CHUNKS = KILN_SIDE / CHUNK,
        VALUES = CHUNK * SOURCE_CHANNELS
    };
    local SOURCE_T tile[TILE_ROW(KILN_SIDE)] __attribute__((aligned(16)));
    const kiln_source s = KILN_SOURCE;
    const int left = get_group_id(0) * KILN_SIDE, top = get_group_id(1) * KILN_SIDE;
    kiln_load_tile(tile, &s, top * SOURCE_CHANNELS, left, TILE_ROWS, TILE_VALUES);
    KILN_ROLLED(uint item = kiln_local_id(); item < KILN_SIDE * CHUNKS; item += KILN_LOCAL_COUNT) {
        const int line = item / CHUNKS, first = item % CHUNKS * CHUNK, count = cols - left - first;
        local const SOURCE_T *from = tile + TILE_ROW((uint)first) + line * SOURCE_CHANNELS;
        global uchar *to = out + offset + (top + line) * step + (left + first) * (long)KILN_SOURCE_PIXEL_SIZE;
        if (top + line >= rows)
            break;
        if (count >= CHUNK) {
            KILN_RUN_OF(SOURCE_T, VALUES) run;
            KILN_EACH(i, VALUES)
                KILN_SET(run, SOURCE_T, i, from[i / SOURCE_CHANNELS * TILE_VALUES + i % SOURCE_CHANNELS], false);
            kiln_put(run.words, to, VALUES * sizeof(SOURCE_T), sizeof(SOURCE_T));
        } else {
            for (int i = 0; i < count * SOURCE_CHANNELS; i++)
                ((global SOURCE_T *)to)[i] = from[i / SOURCE_CHANNELS * TILE_VALUES + i % SOURCE_CHANNELS];
        }
    }
}
#else
/* Rows are first copied to a square whose lines all fit the cache, whatever the step. It is then read in strips of
 * eight columns, which the compiler takes apart with shuffles. */
KILN_INLINE void scatter_strip(global uchar *restrict to, long step, const SOURCE_T *restrict strip, long count)
{
    KILN_ROLLED(int line = 0; line < 8; line++) {
        global SOURCE_T *row = (global SOURCE_T *)(to + line * step);
        for (long i = 0; i < count; i++)
            KILN_EACH(c, SOURCE_CHANNELS)
                row[i * SOURCE_CHANNELS + c] = strip[(i * 8 + line) * SOURCE_CHANNELS + c];
    }
}

KILN_KERNEL(1, 1)
void transpose(global uchar *restrict out, long step, long offset, int rows, int cols, KILN_SOURCE_PARAMETERS)
{
    const int left = get_group_id(0) * KILN_SIDE, top = get_group_id(1) * KILN_SIDE;
    const int width = KILN_MIN(cols - left, KILN_SIDE), height = KILN_MIN(rows - top, KILN_SIDE);
    global const uchar *from = source + source_offset + left * source_step + top * (long)KILN_SOURCE_PIXEL_SIZE;
    global uchar *to = out + offset + top * step + left * (long)KILN_SOURCE_PIXEL_SIZE;
    SOURCE_T strips[KILN_SIDE / 8][KILN_SIDE * 8 * SOURCE_CHANNELS];
    for (int i = 0; i < width; i++)
        for (int strip = 0; strip < height / 8; strip++)
            KILN_EACH(v, 8 * SOURCE_CHANNELS)
                strips[strip][i * 8 * SOURCE_CHANNELS + v] =
                    ((global const SOURCE_T *)(from + i * source_step))[strip * 8 * SOURCE_CHANNELS + v];
    for (int strip = 0; strip < height / 8; strip++)
        scatter_strip(to + strip * 8 * step, step, strips[strip], width);
    for (int line = height / 8 * 8; line < height; line++)
        for (int i = 0; i < width; i++)
            KILN_EACH(c, SOURCE_CHANNELS)
                ((global SOURCE_T *)(to + line * step))[i * SOURCE_CHANNELS + c] =
                    ((global const SOURCE_T *)(from + i * source_step))[line * SOURCE_CHANNELS + c];
}
#endif
