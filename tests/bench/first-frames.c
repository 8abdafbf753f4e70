/* A pipeline's first frame of 1920x1080 in a fresh process, from recording to result. The context and the inputs are
 * made before the clock starts, and the driver's cache is always empty. */
#include "bench/pipelines.h"
#include "bench/rows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int first_frame_child(const char *name, const char *route)
{
    const pipeline *p = pipelines;
    while (p + 1 < pipelines + pipeline_count && strcmp(p->name, name) != 0)
        p++;
    ctx = clkiln_context_new(NULL, &err);
    queue = clkiln_context_queue(ctx);
    check();
    clkiln_mat *inputs[CLKILN_MAX_OP_MATS] = {NULL};
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS && p->inputs[i]; i++)
        inputs[i] = draw_scene(p->inputs[i], 1080, 1920, false);
    own_pipeline own = {p, inputs};
    const double start = now_us();
    if (strcmp(route, "graph") == 0)
        record_pipeline(&own, CLKILN_FUSE_DEFAULT);
    time_own(&own, 1, true);
    printf("%f\n", now_us() - start);

    /* Releasing the context leaves native code in the cache, which the next process is given as a shipped one. */
    release_own(&own);
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++)
        clkiln_mat_unref(inputs[i]);
    clkiln_context_unref(ctx);
    return 0;
}

static double time_first_frame(const pipeline *p, const char *route, bool is_shipped)
{
    static int turn;
    const char *empty = text_of("$PWD/empty-%d", turn++);
    return strtod(run_command(text_of("POCL_CACHE_DIR=%s CUDA_CACHE_PATH=%s XDG_CACHE_HOME=%s %s "
                                      "CLKILN_BINARY_PATH=$PWD/shipped-%s-%s "
                                      "\"$BUILD_DIR/tests/bench/bench\" --first-frame %s %s",
                                      empty, empty, empty, is_shipped ? "CLKILN_CACHE=fail-on-miss" : "", p->name,
                                      route, p->name, route)),
                  NULL);
}

void bench_first_frames(const pipeline *p)
{
    const char *const rows[] = {text_of("%s first frame, empty caches", p->name),
                                text_of("%s first frame, shipped cache", p->name)};
    /* The first row fills the cache of the second. */
    const size_t count = is_wanted(rows[1]) ? 2 : is_wanted(rows[0]);
    for (size_t i = 0; i < count; i++) {
        const double graph = time_first_frame(p, "graph", i);
        const double calls = is_chosen("calls") ? time_first_frame(p, "calls", i) : NAN;
        report(rows[i], (const char *[]){"clkiln", "calls"}, (double[]){graph, calls}, 2);
    }
}
