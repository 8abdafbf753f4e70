/* Resample: the formula reads the source where it likes, straight from memory. Work-groups are two-dimensional, so that
 * a turned picture still finds its neighbours in the cache. With KILN_HURRIES samples are first taken in haste. A GPU
 * takes one that missed again at once; a CPU finishes its block, and then does the pixels that missed again.
 *
 * With KILN_LEFT and the rest defined, this runs a stencil whose window no tile can hold. */
#include "interpolate.clh"

typedef struct {
    const kiln_source *source;
    bool is_hasty;
    uchar *missed; /* for each pixel of the block */
} kiln_window;

#include "blocks.clh"

#define KILN_CHANNEL(channel) (SOURCE_CHANNELS > 1 ? (channel) : 0)
#ifdef KILN_LEFT
#include "window.clh"
#define KILN_READ_SOURCE KILN_SOURCE_AT
#define KILN_SOURCE_AT(dx, dy, channel) \
    kiln_source_at(kiln_p->window.source, kiln_col + kiln_across(dx), kiln_row + kiln_down(dy), KILN_CHANNEL(channel))
#if KILN_HAS_PARTIALS
#define KILN_READ_PARTIAL(m, dy, channel) \
    kiln_promote(                         \
        kiln_partials_at(kiln_o, kiln_p->window.source, kiln_col, kiln_row + kiln_down(dy)).m[KILN_CHANNEL(channel)])
/* Made again at each read. */
static __attribute__((noinline)) kiln_pixel kiln_partials_at(const kiln_operands *o, const kiln_source *s, int col,
                                                             int row)
{
    kiln_pixel pixel = {.window = {s}};
    kiln_evaluate_first(o, &pixel, col, row);
    return pixel;
}
#endif
#elif KILN_HURRIES
#define KILN_READ_SOURCE(x, y, channel) kiln_read(kiln_p, kiln_locate(x), kiln_locate(y), KILN_CHANNEL(channel))
KILN_INLINE KILN_BLEND kiln_read(const kiln_pixel *pixel, kiln_position x, kiln_position y, int channel)
{
    if (!pixel->window.is_hasty)
        return kiln_sample(pixel->window.source, x, y, channel);
    bool has_missed = false;
    const KILN_BLEND value = kiln_sample_in_haste(pixel->window.source, x, y, channel, &has_missed);
    if (KILN_GPU)
        return has_missed ? kiln_sample(pixel->window.source, x, y, channel) : value;
    pixel->window.missed[pixel->line * KILN_CHUNK + pixel->lane] |= has_missed;
    return value;
}
#else
#define KILN_READ_SOURCE(x, y, channel) \
    kiln_sample(kiln_p->window.source, kiln_locate(x), kiln_locate(y), KILN_CHANNEL(channel))
#endif

KILN_INLINE void kiln_redo(const kiln_operands *o, const kiln_source *s, int col, int row)
{
    kiln_pixel pixel;
    pixel.window = (kiln_window){s, false};
    if (col < o->cols && row < o->rows) {
        kiln_load_pixel(o, &pixel, col, row);
        kiln_evaluate(o, &pixel, col, row);
        kiln_store_pixel(o, &pixel, col, row);
    }
}

KILN_KERNEL_2D resample(KILN_PARAMETERS, KILN_SOURCE_PARAMETERS)
{
    enum {
        WORDS = KILN_HURRIES > KILN_GPU ? (KILN_CHUNK * KILN_ROWS + 7) / 8 : 1
    };
    const kiln_operands operands = KILN_OPERANDS(0);
    const kiln_source s = KILN_SOURCE;
    const int col = get_global_id(0) * KILN_CHUNK, row = get_global_id(1) * KILN_ROWS;
    ulong missed[WORDS] = {0};
    kiln_do_block(&operands, (kiln_window){&s, true, (uchar *)missed}, col, row);
    for (uint word = 0; word < WORDS; word++)
        KILN_ROLLED(uint i = 8 * word; missed[word] && i < 8 * word + 8; i++)
            if (((uchar *)missed)[i])
                kiln_redo(&operands, &s, col + i % KILN_CHUNK, row + i / KILN_CHUNK);
}
