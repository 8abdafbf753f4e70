/* Another library's way of doing what a primitive does, for the tests to compare results and the benchmarks times. */
#ifndef PEERS_PEER_H
#define PEERS_PEER_H

#include <assert.h>
#include <clkiln.h>
#include <string.h>

CLKILN_BEGIN_DECLS

/* What the benchmarks run as one map, and the peers as five calls. */
#define FIVE_STEPS_NAME "five-steps"
#define FIVE_STEPS_CODE "sqrt(fabs(a * 0.5f - b)) + 1"

/* A Gaussian of 5 by 5, and then BGR to HSV. */
#define BLUR_HSV_NAME "blur-hsv"

/* A graph of nv12-to-rgb and to-tensor, whose planes are squares. */
#define NV12_TENSOR_NAME "nv12-to-tensor"
#define TENSOR_SIDE 640

/* A peer works on copies of the inputs, and its outputs have the layout of these. */
typedef struct peer_task {
    const char *name;
    const clkiln_op *op; /* NULL for a pipeline */
    clkiln_queue *queue;
    clkiln_mat *inputs[CLKILN_MAX_OP_MATS], *outputs[CLKILN_MAX_OP_MATS];
    size_t input_count, output_count;
    const clkiln_value *values;
    clkiln_mat *mask; /* for opencv_prepare_in_steps only */
} peer_task;

typedef struct primitive_peer {
    void *(*prepare)(const peer_task *task); /* NULL if the peer has nothing like it */
    void (*run)(void *call, int count);      /* and waits */
    /* The first output as packed doubles; false unless there are so many. May be NULL. */
    bool (*result)(void *call, double *values, size_t count);
    void (*release)(void *call);
    void (*forget_inputs)(void); /* which it keeps by their address */
} primitive_peer;

extern const primitive_peer opencv_on_host, opencv_on_device;
/* Instead of opencv_on_host.prepare, for what takes OpenCV several calls. */
void *opencv_prepare_in_steps(const peer_task *task);

/* The same for the pipelines of tests/bench/pipeline-calls.c. */
typedef struct pipeline_peer {
    void *(*prepare)(const peer_task *task, const char *peer); /* NULL if the peer cannot do it */
    /* Microseconds for each of so many frames, with a wait after every one or only after the last. */
    double (*time)(void *call, int frames, bool waits);
    /* Gives an output without gaps, in the type of the task's. */
    void (*read)(void *call, size_t output, void *pixels);
    void (*release)(void *call);
} pipeline_peer;

static inline clkiln_value peer_values(const peer_task *task, const char *name)
{
    size_t i = 0;
    assert(task->op);
    while (strcmp(task->op->params[i]->name, name) != 0)
        i++;
    const clkiln_value preset = {&task->op->params[i]->preset, 1};
    return task->values[i].count ? task->values[i] : preset;
}

static inline double peer_number(const peer_task *task, const char *name, size_t channel)
{
    const clkiln_value value = peer_values(task, name);
    return value.numbers[channel % value.count];
}

CLKILN_END_DECLS
#endif
