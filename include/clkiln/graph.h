/* Graphs: a series of calls that is recorded once, fused into as few launches as possible, and run many times.
 *
 *   clkiln_mat *gray = NULL, *soft = NULL, *mask = NULL;
 *   clkiln_graph_begin(queue, &err);
 *   clkiln_bgr_to_gray(queue, frame, &gray, &err);
 *   clkiln_gaussian_blur(queue, gray, 5, 5, 0, CLKILN_BORDER_DEFAULT, &soft, &err);
 *   clkiln_threshold(queue, soft, 128, 255, CLKILN_GREATER, &mask, &err);
 *   clkiln_graph *graph = clkiln_graph_end(queue, CLKILN_GRAPH(CLKILN_KEEP(mask)), &err);
 *
 *   clkiln_graph_run(queue, graph, NULL, &err);
 *   clkiln_graph_run(queue, graph,
 *                    CLKILN_RUN(CLKILN_SWAPS(CLKILN_SWAP(frame, next), CLKILN_SET(3, "level", 90))), &err);
 *
 * A run gives what the separate calls give: the same bits for integers, with each call's rounding, saturation and
 * border.
 *
 * Steps. Each recorded call is a step, and steps are numbered from 1. Primitives, formulas, clkiln_mat_fill,
 * clkiln_mat_copy and clkiln_launch can be recorded. A step keeps a copy of its arguments, and a reference to each
 * handle among them. A call that fails is not recorded, and its error names the step that it would have been.
 *
 * Intermediates. These are the outputs that recorded calls make, and the matrices without .data that the recording
 * thread makes in the queue's context. Unless it is kept with CLKILN_KEEP, an intermediate has no pixels outside its
 * graph, and holds nothing from one run to the next. It has a shape and a type, may be viewed, and is released like any
 * matrix. Every other matrix, such as one that existed before the recording, is always written.
 */
#ifndef CLKILN_GRAPH_H
#define CLKILN_GRAPH_H

#include <clkiln/skeleton.h>

CLKILN_BEGIN_DECLS

/* A step is one node, or a few if it is a primitive that works in stages or on a list. */
#define CLKILN_MAX_GRAPH_NODES 4096

/* Locked internally. It may run on any queue of its context. Its runs share their buffers, so they never overlap: a run
 * on another queue starts after the work that the previous run's queue has been given. To work on two frames at once,
 * record two graphs. */
typedef struct clkiln_graph clkiln_graph;

/* From now on, this thread's calls on the queue are recorded and not run. Until the recording ends, the queue refuses
 * calls that must wait (reads, writes, maps, .to_host and clkiln_queue_finish), asynchronous transfers, events, copies
 * to and from images, a step's own .prepare, runs of graphs, and every call from another thread. Releasing the queue
 * discards the recording. */
CLKILN_API clkiln_status clkiln_graph_begin(clkiln_queue *queue, clkiln_error **error);
/* The number of the step that this thread last recorded on the queue, or 0 if there is none. */
CLKILN_API size_t clkiln_graph_last_step(const clkiln_queue *queue);

typedef enum clkiln_fusion {
    CLKILN_FUSE_DEFAULT = 0, /* what tuning found to be fastest for this graph, or else CLKILN_FUSE_BY_COST */
    CLKILN_FUSE_NOTHING,
    CLKILN_FUSE_BY_COST,   /* wherever an estimate of the cost says that fusing gains */
    CLKILN_FUSE_POINTWISE, /* only where no step's result has to pass through a tile */
    CLKILN_FUSE_ALL,       /* wherever it is possible */
} clkiln_fusion;

typedef struct clkiln_graph_desc {
    size_t struct_size;
    /* The intermediates that are given pixels, which every run writes. Keeping a view keeps its parent too. */
    clkiln_mat *const *keep;
    size_t keep_count;
    clkiln_fusion fusion;
    /* With .precompile, the graph's programs go to the callback, and the graph builds nothing until its first run. With
     * .tune, the graph is timed under each kind of fusion, and then each of its kernels is tuned. The winners are
     * stored for later graphs of the same steps. Tuning works on copies, and writes none of the caller's matrices. */
    const clkiln_preparation *prepare;
} clkiln_graph_desc;
#define CLKILN_GRAPH(...) CLKILN_DESC(clkiln_graph_desc, __VA_ARGS__)
#define CLKILN_KEEP(...) .keep = (clkiln_mat *const[]){__VA_ARGS__}, .keep_count = CLKILN_COUNT_(__VA_ARGS__)

/* Ends this thread's recording, plans the graph and builds its programs, but runs nothing. desc may be NULL. The
 * recording always ends, even if this call fails or is given an earlier error. Programs are compiled side by side, so
 * the context's log callback may be called from other threads, though from one at a time. */
CLKILN_API clkiln_graph *clkiln_graph_end(clkiln_queue *queue, const clkiln_graph_desc *desc, clkiln_error **error);
CLKILN_API clkiln_graph *clkiln_graph_ref(clkiln_graph *graph);
CLKILN_API void clkiln_graph_unref(clkiln_graph *graph);

/* A change to one run. It is either a matrix or a scalar, and the other's fields are zero. */
typedef struct clkiln_swap {
    /* `to` takes the place of `from` in every step, and must have its shape and type. A recorded view that lies inside
     * `from` becomes the same view of `to`, unless it is swapped itself. */
    clkiln_mat *from, *to;

    /* The scalar of this name in this step; or with step 0, in every step that has one. The name is that of a
     * primitive's parameter, of a formula's scalar, taps or table of values, or of a kernel's parameter. A fill has
     * "value". An operand of a formula keeps its number of values. */
    size_t step;
    const char *name;
    const double *values;
    size_t value_count;
    /* Instead of the values: a number or a vector, whose integers are exact in all 64 bits. For a launch it may be any
     * argument but a matrix, such as a struct. */
    const clkiln_arg *arg;
} clkiln_swap;
/* clang-format off */
#define CLKILN_SWAP(from, to) {from, to, 0, NULL, NULL, 0, NULL}
#define CLKILN_SET(step, name, ...) {NULL, NULL, step, name, CLKILN_VALUES(__VA_ARGS__), NULL}
#define CLKILN_SET_ARG(step, name, x) {NULL, NULL, step, name, NULL, 0, (const clkiln_arg[]){CLKILN_ARG(x)}}
/* clang-format on */
#define CLKILN_SWAPS(...) CLKILN_LIST_(swaps, swap_count, clkiln_swap, __VA_ARGS__)

typedef struct clkiln_run_desc {
    size_t struct_size;
    /* They apply all at once, so two matrices can change places. The next run starts from what was recorded. */
    const clkiln_swap *swaps;
    size_t swap_count;
} clkiln_run_desc;
#define CLKILN_RUN(...) CLKILN_DESC(clkiln_run_desc, __VA_ARGS__)

/* Queues the graph's work and returns. desc may be NULL. A run whose swaps are refused has queued nothing.
 *
 * A run allocates nothing, compiles nothing, and sets only the arguments that have changed, unless a swap needs another
 * plan. The graph is then planned again, which may compile, and it keeps its 8 latest plans. Another plan is needed if
 * a swap changes:
 *
 *   - which matrices share a buffer, or how they overlap;
 *   - a matrix's steps, the alignment of its first pixel to 16 bytes, or whether that pixel starts its buffer;
 *   - a view's surroundings;
 *   - a scalar that is not simply an argument of a kernel, such as a window's size, a choice or a formula's table.
 *
 * The graph keeps no reference to what is swapped in. A new parameter for a primitive that works in stages takes a
 * little host memory for the length of the call, and a new constant table for a launch takes a new buffer. */
CLKILN_API clkiln_status clkiln_graph_run_sized(clkiln_queue *queue, clkiln_graph *graph, const clkiln_run_desc *desc,
                                                size_t swap_size, size_t arg_size, clkiln_error **error);
static inline clkiln_status clkiln_graph_run(clkiln_queue *queue, clkiln_graph *graph, const clkiln_run_desc *desc,
                                             clkiln_error **error)
{
    return clkiln_graph_run_sized(queue, graph, desc, sizeof(clkiln_swap), sizeof(clkiln_arg), error);
}

typedef enum clkiln_graph_counter {
    CLKILN_GRAPH_STEPS = 1,
    CLKILN_GRAPH_LAUNCHES,     /* what a run queues: kernels, fills and copies */
    CLKILN_GRAPH_BUFFERS,      /* those that the intermediates and the primitives' temporaries share */
    CLKILN_GRAPH_BUFFER_BYTES, /* the size of all those */
    CLKILN_GRAPH_PLANS,        /* how many times the graph has been planned */
} clkiln_graph_counter;

typedef enum clkiln_graph_format {
    CLKILN_GRAPH_TEXT = 0,
    CLKILN_GRAPH_DOT, /* for Graphviz */
} clkiln_graph_format;

/* These two describe the plan of the latest run, or before any run the first plan. The explanation lists the launches,
 * the steps that each holds, why a step was not fused with those before it, and the buffers. Free it with clkiln_free.
 */
CLKILN_API size_t clkiln_graph_count(clkiln_graph *graph, clkiln_graph_counter counter);
CLKILN_API char *clkiln_graph_explain(clkiln_graph *graph, clkiln_graph_format format, clkiln_error **error);

CLKILN_END_DECLS
#endif
