/* Map: the formula at every pixel, and nothing else. Besides what traverse.clh lists, it is given
 *
 *   KILN_TABULATE   1 if there is one input, of bytes, and one output. Each work-group then evaluates the 256 values
 *                   once, and looks its pixels up.
 *   kiln_output     the type of the first output's values
 */
#include "formula.clh"

/* It has a work-item for each chunk, and keeps nothing from one pixel to the next. */
#define KILN_IS_STATELESS

typedef struct {
    local kiln_output *table;
} kiln_state;

KILN_INLINE void kiln_open_block(kiln_state *state)
{
}

KILN_INLINE void kiln_visit(const kiln_operands *o, kiln_state *state, kiln_pixel *pixel, int col, int row, int lane)
{
#if KILN_TABULATE
    pixel->out0[0] = state->table[(uchar)pixel->in0[0]];
#else
    kiln_evaluate(o, pixel, 0, col, row);
#endif
}

KILN_INLINE void kiln_close_block(kiln_state *state, long index)
{
}

#include "traverse.clh"

KILN_KERNEL(KILN_GROUP, 1) void map(KILN_TRAVERSAL_PARAMETERS)
{
    KILN_DECLARE_WORKSPACE(workspace);
    const kiln_operands operands = KILN_OPERANDS(get_global_id(2));
    kiln_state state = {0};
#if KILN_TABULATE
    local kiln_output table[256];
    for (int value = get_local_id(0); value < 256; value += KILN_GROUP) {
        kiln_pixel pixel;
        pixel.in0[0] = value;
        kiln_evaluate(&operands, &pixel, 0, 0, 0);
        table[value] = pixel.out0[0];
    }
    KILN_BARRIER;
    state.table = table;
#endif
    kiln_traverse(&operands, &state, workspace);
}
