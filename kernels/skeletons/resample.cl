/* Resample: the formula reads the source where it likes, straight from memory. Work-groups are two-dimensional, so that
 * a rotated picture still finds its neighbours in the cache. It is given what interpolate.clh and blocks.clh list, and
 *
 *   KILN_GROUP_X, KILN_GROUP_Y   the work-items in a work-group
 *   KILN_FAST_PATH               1 to try kiln_sample_fast first. Where that fails, a GPU takes the sample again at
 *                                once; a CPU finishes its block, and then does those pixels again.
 *
 * If it is also given what window.clh lists, it runs a stencil whose window no tile can hold. */
#include "interpolate.clh"

typedef struct {
    const kiln_source *source;
    bool tries_fast_path;
    uchar *failed; /* for each pixel of the block */
} kiln_window;

#include "blocks.clh"

KILN_INLINE int kiln_source_channel(int channel)
{
    return SOURCE_CHANNELS > 1 ? channel : 0;
}

/* KILN_READ_SOURCE is what a(x, y) stands for in a formula, and KILN_READ_PARTIAL what h(dy) does. */
#ifdef KILN_LEFT
#include "window.clh"

#define KILN_READ_SOURCE KILN_SOURCE_AT
#define KILN_SOURCE_AT(dx, dy, channel)                                                                \
    kiln_source_at(kiln_at->window.source, kiln_col + kiln_check_dx(dx), kiln_row + kiln_check_dy(dy), \
                   kiln_source_channel(channel))
#define KILN_READ_PARTIAL(m, dy, channel)                                                                 \
    kiln_promote(kiln_partials_at(kiln_o, kiln_at->window.source, kiln_col, kiln_row + kiln_check_dy(dy)) \
                     .m[kiln_source_channel(channel)])

#if KILN_HAS_PARTIALS
/* They are made again at each read. */
static __attribute__((noinline)) kiln_pixel kiln_partials_at(const kiln_operands *o, const kiln_source *s, int col,
                                                             int row)
{
    kiln_pixel pixel = {0};
    kiln_cursor cursor = {{s}};
    kiln_evaluate_first(o, &pixel, &cursor, col, row);
    return pixel;
}
#endif
#elif KILN_INTERPOLATION == 0
#define KILN_READ_SOURCE(x, y, channel)                                                             \
    kiln_promote(kiln_source_at(kiln_at->window.source, kiln_locate(x).pixel, kiln_locate(y).pixel, \
                                kiln_source_channel(channel)))
#else
#define KILN_READ_SOURCE(x, y, channel) kiln_read(kiln_at, kiln_locate(x), kiln_locate(y), kiln_source_channel(channel))

KILN_INLINE KILN_BLEND kiln_read(const kiln_cursor *at, kiln_position x, kiln_position y, int channel)
{
#if KILN_FAST_PATH
    if (at->window.tries_fast_path && KILN_GPU)
        return kiln_sample_either_way(at->window.source, x, y, channel);
    if (at->window.tries_fast_path) {
        bool has_failed = false;
        const KILN_BLEND value = kiln_sample_fast(at->window.source, x, y, channel, &has_failed);
        at->window.failed[at->line * KILN_CHUNK + at->lane] |= has_failed;
        return value;
    }
#endif
    return kiln_sample(at->window.source, x, y, channel);
}
#endif

KILN_INLINE void kiln_redo(const kiln_operands *o, const kiln_source *s, int col, int row)
{
    kiln_pixel pixel;
    kiln_cursor cursor;
    cursor.window = (kiln_window){s, false};
    if (col < o->cols && row < o->rows) {
        kiln_load_pixel(o, &pixel, col, row);
        kiln_evaluate(o, &pixel, &cursor, col, row);
        kiln_store_pixel(o, &pixel, col, row);
    }
}

KILN_KERNEL(KILN_GROUP_X, KILN_GROUP_Y) void resample(KILN_PARAMETERS, KILN_SOURCE_PARAMETERS)
{
    enum {
        WORDS = KILN_FAST_PATH > KILN_GPU ? (KILN_CHUNK * KILN_ROWS + 7) / 8 : 1
    };
    const kiln_operands operands = KILN_OPERANDS(0);
    kiln_source s = KILN_SOURCE;
    if (KILN_COMPUTES_SOURCE)
        s.operands = &operands;
    const int col = get_global_id(0) * KILN_CHUNK, row = get_global_id(1) * KILN_ROWS;
    ulong failed[WORDS] = {0};
    kiln_do_block(&operands, (kiln_window){&s, true, (uchar *)failed}, col, row);
    for (uint word = 0; word < WORDS; word++)
        KILN_ROLLED(uint i = 8 * word; failed[word] && i < 8 * word + 8; i++)
            if (((uchar *)failed)[i])
                kiln_redo(&operands, &s, col + i % KILN_CHUNK, row + i / KILN_CHUNK);
}
