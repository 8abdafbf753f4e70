/* The public functions of the skeletons. Each makes a graph of one node. */
#include "graph/formula-step.h"
#include "graph/translate.h"

#include <stdlib.h>

/* The fields that every public descriptor has. */
#define FORMULA_OF(d)                                                                         \
    .code = (d).code, .header = (d).header, .options = (d).options, .operands = (d).operands, \
    .operand_count = (d).operand_count, .per_pixel = (d).per_pixel, .mask = (d).mask, .list_length = (d).list_length
#define READ_DESC(ours, desc, error) (kiln_stuck(error) ? kiln_stuck(error) : KILN_DESC_READ(ours, desc, error))

/* KILN_ARRAY_READ, with a copy that lasts until the call ends. */
static void read_array(kiln_call *call, void *array, size_t count, size_t our_size, size_t their_size)
{
    void *copy = NULL;
    if (their_size == our_size)
        return;
    kiln_array_read(array, count, our_size, their_size, &copy, call->title, &call->error);
    kiln_call_hold(call, copy, free);
}

static clkiln_status finish_with(kiln_graph *graph, kiln_skeleton_desc *desc, size_t operand_size, clkiln_error **error)
{
    read_array(&graph->call, &desc->operands, desc->operand_count, sizeof(clkiln_operand), operand_size);
    return kiln_finish_formula(graph, desc, error);
}

clkiln_status clkiln_map_sized(clkiln_queue *queue, const clkiln_map_desc *desc, size_t operand_size,
                               clkiln_error **error)
{
    clkiln_map_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    if (status != CLKILN_OK)
        return status;
    kiln_graph graph;
    kiln_graph_init(&graph, "map", queue, d.prepare);
    return finish_with(&graph, KILN_SKELETON(map, FORMULA_OF(d)), operand_size, error);
}

/* Settles where a reduction's results go, and their depth. */
static void direct_results(kiln_graph *graph, const clkiln_reduce_desc *d, kiln_skeleton_desc *reduction)
{
    kiln_skeleton_params *params = &reduction->params;
    clkiln_depth on_host = d->to_host_s64 ? CLKILN_S64 : d->to_host_u64 ? CLKILN_U64 : 0;
    if ((d->to_host != NULL) + (d->to_host_s64 != NULL) + (d->to_host_u64 != NULL) > 1)
        kiln_call_raise(&graph->call, CLKILN_ERROR_INVALID,
                        "takes only one of .to_host, .to_host_s64 and .to_host_u64");
    if (on_host && d->result_depth && d->result_depth != on_host)
        kiln_call_raise(&graph->call, CLKILN_ERROR_INVALID,
                        ".result_depth differs from the depth of the pointer to the host");
    params->to_host = d->to_host_s64 ? (void *)d->to_host_s64 : d->to_host_u64 ? (void *)d->to_host_u64 : d->to_host;
    params->host_takes_integers = on_host != 0;
    params->result_depth = on_host ? on_host : d->result_depth;
    if (!params->result_depth && !d->to_host && !d->result_count && d->to_device && !*d->to_device)
        params->result_depth = kiln_depth_of_totals(graph, reduction);
}

clkiln_status clkiln_reduce_sized(clkiln_queue *queue, const clkiln_reduce_desc *desc, size_t operand_size,
                                  size_t total_size, clkiln_error **error)
{
    clkiln_reduce_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    if (status != CLKILN_OK)
        return status;
    kiln_graph graph;
    kiln_graph_init(&graph, "reduce", queue, d.prepare);
    read_array(&graph.call, &d.totals, d.total_count, sizeof(clkiln_total), total_size);
    read_array(&graph.call, &d.operands, d.operand_count, sizeof(clkiln_operand), operand_size);
    kiln_skeleton_desc *reduction =
        KILN_SKELETON(reduce, FORMULA_OF(d), .totals = d.totals, .total_count = d.total_count, .results = d.results,
                      .result_count = d.result_count, .to_device = d.to_device);
    direct_results(&graph, &d, reduction);
    return kiln_finish_formula(&graph, reduction, error);
}

/* A fill of integers takes the place of the doubles. */
static void set_border(kiln_skeleton_params *params, clkiln_border border, const double *fill, const int64_t *s64,
                       const uint64_t *u64)
{
    params->border = border;
    params->fill_depth = s64 ? CLKILN_S64 : u64 ? CLKILN_U64 : 0;
    memcpy(params->fill, s64 ? (const void *)s64 : u64 ? (const void *)u64 : fill, sizeof params->fill);
}

static clkiln_status call_stencil(clkiln_queue *queue, const clkiln_stencil_desc *d, bool is_separable,
                                  size_t operand_size, clkiln_error **error)
{
    kiln_graph graph;
    kiln_graph_init(&graph, is_separable ? "separable" : "stencil", queue, d->prepare);
    if (is_separable != (d->across != NULL))
        kiln_call_raise(&graph.call, CLKILN_ERROR_INVALID, ".across is for clkiln_separable, which needs it");
    if (d->width - 1 >= CLKILN_MAX_WINDOW || d->height - 1 >= CLKILN_MAX_WINDOW)
        kiln_call_raise(&graph.call, CLKILN_ERROR_INVALID,
                        "the window is %zu wide and %zu high, and each must be from 1 to %d", d->width, d->height,
                        CLKILN_MAX_WINDOW);
    kiln_skeleton_desc *stencil = KILN_SKELETON(stencil, FORMULA_OF(*d), .first = d->across,
                                                .params.window = kiln_window_of(d->width, d->height));
    set_border(&stencil->params, d->border ? d->border : CLKILN_BORDER_REFLECT_101, d->fill, d->fill_s64, d->fill_u64);
    return finish_with(&graph, stencil, operand_size, error);
}

clkiln_status clkiln_stencil_sized(clkiln_queue *queue, const clkiln_stencil_desc *desc, size_t operand_size,
                                   clkiln_error **error)
{
    clkiln_stencil_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    return status == CLKILN_OK ? call_stencil(queue, &d, false, operand_size, error) : status;
}

clkiln_status clkiln_separable_sized(clkiln_queue *queue, const clkiln_stencil_desc *desc, size_t operand_size,
                                     clkiln_error **error)
{
    clkiln_stencil_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    return status == CLKILN_OK ? call_stencil(queue, &d, true, operand_size, error) : status;
}

clkiln_status clkiln_resample_sized(clkiln_queue *queue, const clkiln_resample_desc *desc, size_t operand_size,
                                    clkiln_error **error)
{
    clkiln_resample_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    if (status != CLKILN_OK)
        return status;
    kiln_graph graph;
    kiln_graph_init(&graph, "resample", queue, d.prepare);
    kiln_skeleton_desc *resampling = KILN_SKELETON(
        resample, FORMULA_OF(d), .size = d.rows || d.cols ? CLKILN_MAT(.rows = d.rows, .cols = d.cols) : NULL,
        .params.interpolation = d.interpolation);
    set_border(&resampling->params, d.border ? d.border : CLKILN_BORDER_CONSTANT, d.fill, d.fill_s64, d.fill_u64);
    return finish_with(&graph, resampling, operand_size, error);
}

clkiln_status clkiln_scan_sized(clkiln_queue *queue, const clkiln_scan_desc *desc, size_t operand_size,
                                clkiln_error **error)
{
    clkiln_scan_desc d;
    clkiln_status status = READ_DESC(&d, desc, error);
    if (status != CLKILN_OK)
        return status;
    kiln_graph graph;
    kiln_graph_init(&graph, "scan", queue, d.prepare);
    return finish_with(&graph, KILN_SKELETON(scan, FORMULA_OF(d), .first = d.summand, .params.direction = d.direction),
                       operand_size, error);
}
