/* Map: the formula at every pixel, and nothing else.
 *
 * With KILN_TABULATE there is one input, of bytes, and one output. Each work-group then evaluates the 256 values once,
 * and looks its pixels up. */
#include "formula.clh"

#define KILN_GRID_COVERS_CHUNKS
#define kiln_open_block(state)
#define kiln_visit(state, pixel, lane)
#define kiln_close_block(state, index)

#if KILN_TABULATE
#define KILN_MEMBER_OF(m, T, n) m[0]
#define KILN_TYPE_OF(m, T, n) T
#define KILN_INPUT KILN_INPUTS(KILN_MEMBER_OF)
#define KILN_OUTPUT KILN_OUTPUTS(KILN_MEMBER_OF)
#define KILN_EVALUATE(o, table, pixel, col, row) (pixel)->KILN_OUTPUT = (table)[(uchar)(pixel)->KILN_INPUT]
#define kiln_state local KILN_OUTPUTS(KILN_TYPE_OF)
#else
typedef int kiln_state;
#endif

#include "traverse.clh"

KILN_KERNEL map(KILN_PARAMETERS, global uchar *stage)
{
    const kiln_operands operands = KILN_OPERANDS(get_global_id(2));
#if KILN_TABULATE
    kiln_state table[256];
    for (int value = get_local_id(0); value < 256; value += KILN_GROUP) {
        kiln_pixel pixel;
        pixel.KILN_INPUT = value;
        kiln_evaluate(&operands, &pixel, 0, 0);
        table[value] = pixel.KILN_OUTPUT;
    }
    KILN_BARRIER;
#else
    kiln_state *table = 0;
#endif
#if KILN_GPU
    kiln_traverse(&operands, table);
#else
    kiln_traverse_staged(&operands, table, stage);
#endif
}
