/* What a graph costs the host: planning a long one whose programs are in memory, and a run with swaps. */
#include "bench/pipelines.h"

enum {
    ROUNDS = 5,
    RUNS = 200
};

typedef struct chain {
    size_t steps;
    size_t blur_every;
    clkiln_mat *input;
} chain;

static double time_planning(void *state)
{
    const chain *c = state;
    const double start = now_us();
    clkiln_mat *last = clkiln_mat_ref(c->input);
    clkiln_graph_begin(queue, &err);
    for (size_t i = 1; i <= c->steps; i++) {
        clkiln_mat *next = NULL;
        if (i % c->blur_every == 0)
            clkiln_gaussian_blur(queue, last, 3, 3, 0, CLKILN_BORDER_DEFAULT, &next, &err);
        else
            clkiln_absdiff(queue, last, c->input, &next, &err);
        clkiln_mat_unref(last);
        last = next;
    }
    clkiln_graph *graph = clkiln_graph_end(queue, CLKILN_GRAPH(CLKILN_KEEP(last)), &err);
    const double elapsed = now_us() - start;
    check();
    clkiln_graph_unref(graph);
    clkiln_mat_unref(last);
    return elapsed;
}

typedef struct runs {
    clkiln_graph *graph;
    const clkiln_run_desc *changes; /* on every other run */
} runs;

static double time_runs(void *state)
{
    const runs *r = state;
    const double start = now_us();
    for (int i = 0; i < RUNS; i++)
        clkiln_graph_run(queue, r->graph, i % 2 ? r->changes : NULL, &err);
    clkiln_queue_finish(queue, &err);
    check();
    return (now_us() - start) / RUNS;
}

static void bench_swaps(void)
{
    const pipeline *motion = pipelines;
    clkiln_mat *inputs[] = {draw_scene(motion->inputs[0], 16, 16, false), draw_scene(motion->inputs[1], 16, 16, false)};
    clkiln_mat *other = draw_scene(motion->inputs[0], 16, 16, false);
    own_pipeline own = {motion, inputs};
    record_pipeline(&own, CLKILN_FUSE_DEFAULT);
    runs plain = {own.graph, NULL};
    runs matrix = {own.graph, CLKILN_RUN(CLKILN_SWAPS(CLKILN_SWAP(inputs[0], other)))};
    runs scalar = {own.graph, CLKILN_RUN(CLKILN_SWAPS(CLKILN_SET(0, "level", 40)))};
    COMPARE("a run of motion at 16x16", 4 * ROUNDS, {"clkiln", time_runs, &plain},
            {"with a matrix swapped", time_runs, &matrix}, {"with a scalar set", time_runs, &scalar});
    release_own(&own);
    clkiln_mat_unref(other);
    for (size_t i = 0; i < COUNT(inputs); i++)
        clkiln_mat_unref(inputs[i]);
}

void bench_graphs(void)
{
    clkiln_mat *input = make_picture(1080, 1920, CLKILN_U8C1, false);
    chain chains[] = {{1000, 1001, input}, {1000, 4, input}, {4000, 4, input}};
    for (chain *c = chains; c < chains + COUNT(chains); c++)
        COMPARE(text_of("recording and planning %zu steps, %zu of them blurs", c->steps, c->steps / c->blur_every),
                ROUNDS, {"clkiln", time_planning, c});
    clkiln_mat_unref(input);
    bench_swaps();
}
