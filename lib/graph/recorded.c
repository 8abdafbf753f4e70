/* The public functions of recorded graphs. */
#include "graph/explain.h"
#include "graph/opaque-steps.h"
#include "graph/planner.h"
#include "graph/record.h"
#include "graph/run.h"
#include "graph/swaps.h"
#include "graph/transcript.h"
#include "graph/tune-fusion.h"

#include <stdlib.h>

enum {
    MAX_PLANS = 8
};

struct clkiln_graph {
    kiln_refs refs;
    clkiln_context *context;
    kiln_fusion fusion;

    pthread_mutex_t lock; /* for what follows */
    kiln_steps *steps;
    kiln_shared_buffers buffers;
    kiln_graph_plan *plans; /* the one that was used last comes first */
    size_t plan_count;
    kiln_queue_set last_queue;
};

static void destroy_recorder(kiln_recorder *base)
{
    kiln_graph_recorder *recorder = (kiln_graph_recorder *)base;
    recorder->context->recording_queues--;
    kiln_steps_free(recorder->steps);
    free(recorder);
}

clkiln_status clkiln_graph_begin(clkiln_queue *queue, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_QUEUE(error, queue, true, "a queue");
    if (status != CLKILN_OK)
        return status;
    kiln_graph_recorder *recorder = malloc(sizeof *recorder);
    kiln_steps *steps = recorder ? kiln_steps_new(queue->context, NULL) : NULL;
    if (!steps) {
        free(recorder);
        return KILN_FAIL_MEMORY(error);
    }
    *recorder = (kiln_graph_recorder){
        {kiln_serial(), 0, kiln_record_launch, kiln_record_fill, kiln_record_copy, destroy_recorder},
        steps,
        queue->context};
    queue->context->recording_queues++;
    if (kiln_recorder_attach(&queue->recording, &recorder->base))
        return CLKILN_OK;
    destroy_recorder(&recorder->base);
    return kiln_recorder_refuse(&queue->recording, __func__, error);
}

size_t clkiln_graph_last_step(const clkiln_queue *queue)
{
    const kiln_recorder *recorder = queue ? kiln_own_recorder(&queue->recording) : NULL;
    return recorder ? recorder->step_count : 0;
}

static void keep_mats(const clkiln_context *context, const clkiln_graph_desc *desc, uint64_t recording,
                      clkiln_error **error)
{
    for (size_t i = 0; !*error && i < desc->keep_count; i++) {
        const clkiln_mat *mat = desc->keep ? desc->keep[i] : NULL;
        if (!mat)
            kiln_raise(error, CLKILN_ERROR_INVALID, "clkiln_graph_end: matrix %zu of CLKILN_KEEP is NULL", i + 1);
        else if (kiln_mat_check(mat, context, recording, error) == CLKILN_OK && kiln_is_intermediate(mat))
            kiln_storage_make_lasting(mat->storage, error);
    }
}

static kiln_graph_plan *add_plan(clkiln_graph *graph, clkiln_queue *queue, const clkiln_preparation *prepare,
                                 clkiln_error **error)
{
    const uint64_t programs_before = kiln_programs_obtained(graph->context);
    kiln_graph_plan *p = kiln_plan_steps(graph->steps, &graph->buffers, queue, graph->fusion, prepare, error);
    if (!p)
        return NULL;
    if (graph->context->record_path)
        kiln_transcribe_graph(graph->steps, graph->fusion, programs_before);
    DL_PREPEND(graph->plans, p);
    if (++graph->plan_count > MAX_PLANS) {
        kiln_graph_plan *oldest = graph->plans->prev;
        DL_DELETE(graph->plans, oldest);
        kiln_graph_plan_free(oldest);
    }
    return p;
}

/* Takes over the steps. error must not be NULL. */
static clkiln_graph *make_graph(clkiln_queue *queue, kiln_steps *steps, const clkiln_graph_desc *desc,
                                const clkiln_preparation *prepare, clkiln_error **error)
{
    clkiln_graph *graph = *error ? NULL : kiln_allocated(calloc(1, sizeof *graph), error);
    if (!graph) {
        kiln_steps_free(steps);
        return NULL;
    }
    atomic_init(&graph->refs, 1);
    pthread_mutex_init(&graph->lock, NULL);
    graph->context = queue->context;
    graph->steps = steps;
    graph->fusion = prepare->tune && !prepare->precompile ? kiln_tune_steps(steps, queue, desc->fusion, prepare, error)
                                                          : kiln_choose_fusion(steps, desc->fusion, error);
    if (!*error && add_plan(graph, queue, prepare->precompile ? prepare : NULL, error))
        return graph;
    clkiln_graph_unref(graph);
    return NULL;
}

clkiln_graph *clkiln_graph_end(clkiln_queue *queue, const clkiln_graph_desc *desc, clkiln_error **error)
{
    kiln_graph_recorder *recorder =
        queue && !kiln_forked() ? (kiln_graph_recorder *)kiln_own_recorder(&queue->recording) : NULL;
    if (!recorder) {
        if (KILN_ENTER_QUEUE(error, queue, true, "a queue") == CLKILN_OK)
            kiln_raise(error, CLKILN_ERROR_INVALID,
                       "clkiln_graph_end: the queue is not recording; call clkiln_graph_begin first");
        return NULL;
    }
    kiln_steps *steps = recorder->steps;
    uint64_t recording = recorder->base.serial;
    recorder->steps = NULL;
    kiln_recorder_discard(&queue->recording);
    if (kiln_stuck(error)) {
        kiln_steps_free(steps);
        return NULL;
    }
    clkiln_error *failure = NULL;
    clkiln_graph_desc ours = {0};
    clkiln_preparation prepare = {0};
    if (KILN_DESC_READ(&ours, desc, &failure) == CLKILN_OK)
        KILN_DESC_READ(&prepare, ours.prepare, &failure);
    if ((unsigned)ours.fusion > CLKILN_FUSE_ALL)
        kiln_raise(&failure, CLKILN_ERROR_INVALID, "clkiln_graph_end: .fusion is %d, which is not a clkiln_fusion",
                   (int)ours.fusion);
    keep_mats(queue->context, &ours, recording, &failure);
    clkiln_graph *graph = make_graph(queue, steps, &ours, &prepare, &failure);
    kiln_forward(error, failure);
    return graph;
}

clkiln_graph *clkiln_graph_ref(clkiln_graph *graph)
{
    return KILN_REF(graph);
}

void clkiln_graph_unref(clkiln_graph *graph)
{
    if (!graph || kiln_forked() || !kiln_unref(&graph->refs))
        return;
    for (kiln_graph_plan *p = graph->plans, *next; p; p = next) {
        next = p->next;
        kiln_graph_plan_free(p);
    }
    kiln_shared_buffers_free(&graph->buffers);
    kiln_steps_free(graph->steps);
    pthread_mutex_destroy(&graph->lock);
    free(graph);
}

static kiln_graph_plan *find_plan(clkiln_graph *graph, clkiln_queue *queue, clkiln_error **error)
{
    kiln_graph_plan *p = graph->plans;
    while (p && !kiln_graph_plan_adapt(p, queue)) {
        if (p->graph.call.error) {
            kiln_forward(error, kiln_graph_take_error(&p->graph));
            return NULL;
        }
        p = p->next;
    }
    if (p && p != graph->plans) {
        DL_DELETE(graph->plans, p);
        DL_PREPEND(graph->plans, p);
    }
    return p ? p : add_plan(graph, queue, NULL, error);
}

/* Queues that share the last slot cannot be told apart, so each waits for all of them. */
static clkiln_status follow_last_run(clkiln_graph *graph, clkiln_queue *queue, clkiln_error **error)
{
    if (graph->last_queue == queue->bit && queue->bit != KILN_OTHER_QUEUES)
        return CLKILN_OK;
    clkiln_status status = kiln_queue_follow(queue, kiln_queues_busy(graph->context, graph->last_queue), error);
    if (status == CLKILN_OK)
        graph->last_queue = queue->bit;
    return status;
}

clkiln_status clkiln_graph_run_sized(clkiln_queue *queue, clkiln_graph *graph, const clkiln_run_desc *desc,
                                     size_t swap_size, size_t arg_size, clkiln_error **error)
{
    clkiln_run_desc ours;
    clkiln_status status = KILN_ENTER_QUEUE(error, queue, graph, "a queue and a graph");
    if (status == CLKILN_OK)
        status = KILN_DESC_READ(&ours, desc, error);
    if (status != CLKILN_OK)
        return status;
    if (graph->context != queue->context)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the graph is of another context than the queue");
    clkiln_error *failure = NULL;
    kiln_graph_plan *p = NULL;
    pthread_mutex_lock(&graph->lock);
    if (kiln_apply_swaps(graph->steps, ours.swaps, ours.swap_count, swap_size, arg_size, &failure) == CLKILN_OK)
        p = find_plan(graph, queue, &failure);
    if (p && follow_last_run(graph, queue, &failure) == CLKILN_OK) {
        kiln_graph_plan_run(p, queue);
        failure = kiln_graph_take_error(&p->graph);
    }
    pthread_mutex_unlock(&graph->lock);
    return kiln_forward(error, failure);
}

size_t clkiln_graph_count(clkiln_graph *graph, clkiln_graph_counter counter)
{
    if (!graph)
        return 0;
    size_t count = 0, bytes;
    pthread_mutex_lock(&graph->lock);
    if (counter == CLKILN_GRAPH_STEPS)
        count = kiln_step_count(graph->steps);
    else if (counter == CLKILN_GRAPH_LAUNCHES)
        count = kiln_count_launches(graph->plans);
    else if (counter == CLKILN_GRAPH_BUFFERS)
        count = kiln_count_buffers(graph->plans, &bytes);
    else if (counter == CLKILN_GRAPH_BUFFER_BYTES)
        kiln_count_buffers(graph->plans, &count);
    else if (counter == CLKILN_GRAPH_PLANS)
        count = graph->plan_count;
    pthread_mutex_unlock(&graph->lock);
    return count;
}

char *clkiln_graph_explain(clkiln_graph *graph, clkiln_graph_format format, clkiln_error **error)
{
    if (KILN_ENTER(error, graph, "a graph") != CLKILN_OK)
        return NULL;
    if ((unsigned)format > CLKILN_GRAPH_DOT) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "the format must be CLKILN_GRAPH_TEXT or CLKILN_GRAPH_DOT");
        return NULL;
    }
    kiln_buffer text = {0};
    pthread_mutex_lock(&graph->lock);
    (format == CLKILN_GRAPH_DOT ? kiln_explain_as_dot : kiln_explain_as_text)(graph->plans, &text);
    pthread_mutex_unlock(&graph->lock);
    return kiln_allocated(kiln_buffer_take(&text), error);
}
