/* Resample: the formula reads the source where it likes, straight from memory. Work-groups are two-dimensional, so that
 * a turned picture still finds its neighbours in the cache.
 *
 * With KILN_LEFT and the rest defined, this runs a stencil whose window no tile can hold. */
#include "interpolate.clh"

typedef const kiln_source *kiln_window;
#define KILN_PIXEL_PLACE \
    kiln_window window;  \
    int lane, line;

#include "blocks.clh"

#ifdef KILN_LEFT
#include "window.clh"
#define KILN_READ_SOURCE(dx, dy, channel)                                                \
    kiln_source_at(kiln_p->window, kiln_col + kiln_across(dx), kiln_row + kiln_down(dy), \
                   SOURCE_CHANNELS > 1 ? (channel) : 0)
#else
#define KILN_READ_SOURCE(x, y, channel) \
    kiln_sample(kiln_p->window, kiln_locate(x), kiln_locate(y), SOURCE_CHANNELS > 1 ? (channel) : 0)
#endif

kernel __attribute__((reqd_work_group_size(KILN_GROUP_X, KILN_GROUP_Y, 1))) void resample(KILN_PARAMETERS,
                                                                                          KILN_SOURCE_PARAMETERS)
{
    const kiln_operands operands = KILN_OPERANDS(0);
    const kiln_source s = KILN_SOURCE;
    kiln_do_block(&operands, &s, get_global_id(0) * KILN_CHUNK, get_global_id(1) * KILN_ROWS);
}
