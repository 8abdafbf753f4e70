/* What the tests of recorded graphs share. */
#ifndef GRAPH_STEPS_H
#define GRAPH_STEPS_H

#include "support/scale.h"

#define END(...) KEEP(clkiln_graph_end(queue, CLKILN_GRAPH(__VA_ARGS__), &err))
#define RUN_WITH(graph, ...) clkiln_graph_run(queue, graph, CLKILN_RUN(CLKILN_SWAPS(__VA_ARGS__)), &err)
#define GRAPH_COUNT(graph, what) clkiln_graph_count(graph, CLKILN_GRAPH_##what)
#define assert_ints(mat, ...) assert_bytes(pixels_of(mat), ((int[]){__VA_ARGS__}), sizeof((int[]){__VA_ARGS__}))

static inline clkiln_mat *ints(size_t cols, const int *values)
{
    return matrix(1, cols, CLKILN_S32C1, values);
}

static inline clkiln_mat *view_of(clkiln_mat *mat, size_t x, size_t y, size_t cols, size_t rows)
{
    return KEEP(clkiln_mat_view(mat, x, y, cols, rows, &err));
}

/* to = from * gain + bias, on ints. The fake driver can read its signature, unlike a skeleton's. */
static inline clkiln_kernel *affine_kernel(void)
{
    return kernel_of("kernel void k(global uchar* from, int from_step, int from_offset, global uchar* to, int step, "
                     "int offset, int rows, int cols, int gain, short bias)\n"
                     "{\n"
                     "    int x = get_global_id(0), y = get_global_id(1);\n"
                     "    if (x < cols && y < rows)\n"
                     "        ((global int *)(to + offset + y * step))[x] =\n"
                     "            ((global int *)(from + from_offset + y * from_step))[x] * gain + bias;\n"
                     "}",
                     NULL);
}

static inline clkiln_status skip_program(void *user, const clkiln_precompile_desc *program, clkiln_error **error)
{
    return CLKILN_OK;
}
#define PLAN_ONLY .prepare = CLKILN_PREPARATION(.precompile = skip_program)

static inline void affine(clkiln_queue *on, clkiln_kernel *kernel, clkiln_mat *from, clkiln_mat *to, int gain, int bias,
                          clkiln_error **error)
{
    clkiln_launch(
        on, kernel,
        CLKILN_LAUNCH(.over = to, CLKILN_ARGS(clkiln_arg_mat(from, CLKILN_READ_ONLY | CLKILN_NO_SIZE), to, gain, bias)),
        error);
}

#endif
