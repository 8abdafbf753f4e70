/* Map: the formula at every pixel, and nothing else. */
#include "formula.clh"

typedef int kiln_state;
#define kiln_open_block(state)
#define kiln_visit(state, pixel, lane)
#define kiln_close_block(state, index)

#include "traverse.clh"

KILN_KERNEL map(KILN_PARAMETERS, global uchar *stage)
{
    const kiln_operands operands = KILN_OPERANDS(get_global_id(2));
#if KILN_GPU
    kiln_traverse(&operands, 0);
#else
    kiln_traverse_staged(&operands, 0, stage);
#endif
}
