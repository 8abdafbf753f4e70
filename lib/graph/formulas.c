/* The public functions of the skeletons. Each makes a graph of one node. */
#include "graph/passes.h"

/* The fields that every public descriptor has. */
#define FORMULA_OF(d)                                                                         \
    .code = (d).code, .header = (d).header, .options = (d).options, .operands = (d).operands, \
    .operand_count = (d).operand_count, .per_pixel = (d).per_pixel, .mask = (d).mask, .list_length = (d).list_length
#define BORDER_OF(d, usual)                             \
    .params.border = (d).border ? (d).border : (usual), \
    .params.fill = {(d).fill[0], (d).fill[1], (d).fill[2], (d).fill[3]}
#define READ_DESC(ours, desc, error) (kiln_stuck(error) ? kiln_stuck(error) : KILN_DESC_READ(ours, desc, error))

static clkiln_status finish_with(kiln_graph *graph, const kiln_skeleton_desc *desc, clkiln_error **error)
{
    kiln_node *node = kiln_graph_add(graph, desc);
    if (node) {
        node->users_code = node->operands->formula.code;
        node->users_first = node->operands->formula.first;
    }
    return kiln_graph_finish(graph, error);
}

clkiln_status clkiln_map(clkiln_queue *queue, const clkiln_map_desc *desc, clkiln_error **error)
{
    clkiln_map_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    if (status != CLKILN_OK)
        return status;
    kiln_graph graph;
    kiln_graph_init(&graph, "map", queue, d.prepare);
    return finish_with(&graph, KILN_SKELETON(map, FORMULA_OF(d)), error);
}

clkiln_status clkiln_reduce(clkiln_queue *queue, const clkiln_reduce_desc *desc, clkiln_error **error)
{
    clkiln_reduce_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    if (status != CLKILN_OK)
        return status;
    kiln_graph graph;
    kiln_graph_init(&graph, "reduce", queue, d.prepare);
    return finish_with(&graph,
                       KILN_SKELETON(reduce, FORMULA_OF(d), .totals = d.totals, .total_count = d.total_count,
                                     .results = d.results, .result_count = d.result_count, .to_device = d.to_device,
                                     .params.to_host = d.to_host),
                       error);
}

static clkiln_status call_stencil(clkiln_queue *queue, const clkiln_stencil_desc *d, bool is_separable,
                                  clkiln_error **error)
{
    kiln_graph graph;
    kiln_graph_init(&graph, is_separable ? "separable" : "stencil", queue, d->prepare);
    if (is_separable != (d->across != NULL))
        kiln_call_raise(&graph.call, CLKILN_ERROR_INVALID, ".across is for clkiln_separable, which needs it");
    if (d->width - 1 >= CLKILN_MAX_WINDOW || d->height - 1 >= CLKILN_MAX_WINDOW)
        kiln_call_raise(&graph.call, CLKILN_ERROR_INVALID,
                        "the window is %zu wide and %zu high, and each must be from 1 to %d", d->width, d->height,
                        CLKILN_MAX_WINDOW);
    return finish_with(&graph,
                       KILN_SKELETON(stencil, FORMULA_OF(*d), BORDER_OF(*d, CLKILN_BORDER_REFLECT_101),
                                     .first = d->across, .params.window = kiln_window_of(d->width, d->height)),
                       error);
}

clkiln_status clkiln_stencil(clkiln_queue *queue, const clkiln_stencil_desc *desc, clkiln_error **error)
{
    clkiln_stencil_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    return status == CLKILN_OK ? call_stencil(queue, &d, false, error) : status;
}

clkiln_status clkiln_separable(clkiln_queue *queue, const clkiln_stencil_desc *desc, clkiln_error **error)
{
    clkiln_stencil_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    return status == CLKILN_OK ? call_stencil(queue, &d, true, error) : status;
}

clkiln_status clkiln_resample(clkiln_queue *queue, const clkiln_resample_desc *desc, clkiln_error **error)
{
    clkiln_resample_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    if (status != CLKILN_OK)
        return status;
    kiln_graph graph;
    kiln_graph_init(&graph, "resample", queue, d.prepare);
    return finish_with(&graph,
                       KILN_SKELETON(resample, FORMULA_OF(d), BORDER_OF(d, CLKILN_BORDER_CONSTANT),
                                     .size = d.rows || d.cols ? CLKILN_MAT(.rows = d.rows, .cols = d.cols) : NULL,
                                     .params.interpolation = d.interpolation),
                       error);
}

clkiln_status clkiln_scan(clkiln_queue *queue, const clkiln_scan_desc *desc, clkiln_error **error)
{
    clkiln_scan_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    if (status != CLKILN_OK)
        return status;
    kiln_graph graph;
    kiln_graph_init(&graph, "scan", queue, d.prepare);
    return finish_with(&graph, KILN_SKELETON(scan, FORMULA_OF(d), .first = d.summand, .params.direction = d.direction),
                       error);
}
