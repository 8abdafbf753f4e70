#ifndef BENCH_PIPELINES_H
#define BENCH_PIPELINES_H

#include "bench/bench.h"
#include "peers/peer.h"

enum {
    MAX_INTERMEDIATES = 12
};

/* An input, as the value of each channel of each pixel. */
typedef struct scene {
    clkiln_type type;
    double (*value)(unsigned x, unsigned y, unsigned channel);
} scene;

typedef struct pipeline {
    const char *name;
    /* The ordinary calls. Intermediates and outputs that are NULL are made. */
    void (*calls)(clkiln_mat *const *in, clkiln_mat **t, clkiln_mat **out);
    const scene *inputs[CLKILN_MAX_OP_MATS];
    /* By how much a graph's outputs may differ from the calls', as a share of their sum. It is 0 without floats. */
    double tolerance;
} pipeline;

extern const pipeline pipelines[];
extern const size_t pipeline_count;

/* A pipeline on some inputs, as separate calls or as a graph. */
typedef struct own_pipeline {
    const pipeline *pipeline;
    clkiln_mat *const *inputs;
    clkiln_mat *intermediates[MAX_INTERMEDIATES], *outputs[CLKILN_MAX_OP_MATS];
    clkiln_graph *graph;
} own_pipeline;

/* A view has an odd offset and an odd step. */
clkiln_mat *make_picture(size_t rows, size_t cols, clkiln_type type, bool is_view);
clkiln_mat *draw_scene(const scene *what, size_t rows, size_t cols, bool is_view);
size_t packed_size(const clkiln_mat *mat);

/* Gives it a graph. */
void record_pipeline(own_pipeline *own, clkiln_fusion fusion);
/* As a pipeline_peer's time. */
double time_own(void *own, int frames, bool waits);
void release_own(void *own);

/* Whether $PEERS names it; or if that is not set, whether it is one of the usual peers on this device. */
bool is_chosen(const char *peer);
void bench_first_frames(const pipeline *p);

/* Mat, UMat, Fluid and Halide, which run in a Python process. */
extern const pipeline_peer python_peers;
void stop_python_peers(void);

#endif
