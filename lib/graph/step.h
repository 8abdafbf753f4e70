/* The steps of a recorded graph. Each is a copy of a public call, from which its nodes can be added again with other
 * matrices and scalars. */
#ifndef KILN_GRAPH_STEP_H
#define KILN_GRAPH_STEP_H

#include "graph/dataflow.h"
#include "memory/mat.h"

#include <clkiln/op.h>

/* One of the handles that the steps were given. */
typedef struct kiln_graph_mat {
    UT_hash_handle hh;
    clkiln_mat *recorded;
    size_t index;
    /* The matrix that takes its place in this run. These are copies without references, and so only a run may follow
     * their pointers. */
    clkiln_mat now, surroundings_now;
    bool is_swapped;
    size_t swapped_by; /* the number of the swap whose view it is; 0 if a swap names it */
} kiln_graph_mat;

typedef enum kiln_step_kind {
    KILN_STEP_PRIMITIVE,
    KILN_STEP_FORMULA,
    KILN_STEP_LAUNCH,
    KILN_STEP_FILL, /* of mats[0] with scalars[0] */
    KILN_STEP_COPY, /* from mats[0] to mats[1] */
} kiln_step_kind;

typedef struct kiln_graph_step kiln_graph_step;
/* Adds the step's nodes, with these matrices in the place of its .mats, and with its .scalars_now. */
typedef void kiln_step_replay(kiln_graph *graph, const kiln_graph_step *step, clkiln_mat **mats);

struct kiln_graph_step {
    kiln_step_kind kind;
    size_t number;
    const char *title;
    kiln_step_replay *replay;

    size_t mat_count;
    clkiln_mat **mats;       /* as they were recorded */
    kiln_graph_mat **shared; /* the graph's entry for each */
    bool *is_made;           /* the call was given NULL for this output */

    /* What a run can change by name. Only a launch has others than vectors. */
    size_t scalar_count;
    const char **names;
    clkiln_arg *scalars, *scalars_now;
    uint64_t scalars_hash, scalars_hash_now;

    /* The call as it was recorded. Its arrays of matrices are parts of .mats, whose last is any mask or .over. */
    union {
        struct {
            const clkiln_op *op;
            clkiln_op_desc desc;
        } primitive;
        kiln_skeleton_desc formula;
        struct {
            clkiln_kernel *kernel;
            clkiln_launch_desc desc;
        } launch;
    };
};

typedef struct kiln_steps {
    kiln_call memory;        /* owns the steps, and a reference to each handle that they name */
    kiln_buffer steps, mats; /* of pointers */
    kiln_graph_mat *by_handle;
    size_t node_count;
    uint64_t signature; /* of the calls and their connections, without sizes and scalars; the same in every process */
    bool has_swapped_mats, has_swapped_scalars;
    uint64_t layout_key; /* how this run's matrices differ from the recorded ones in what a plan relies on; else 0 */
} kiln_steps;

kiln_steps *kiln_steps_new(clkiln_context *context, clkiln_error **error);
void kiln_steps_free(kiln_steps *steps);

static inline size_t kiln_step_count(const kiln_steps *steps)
{
    return KILN_ITEM_COUNT(&steps->steps, kiln_graph_step *);
}

static inline kiln_graph_step *kiln_step_at(const kiln_steps *steps, size_t index)
{
    return KILN_ITEMS(&steps->steps, kiln_graph_step *)[index];
}

static inline size_t kiln_graph_mat_count(const kiln_steps *steps)
{
    return KILN_ITEM_COUNT(&steps->mats, kiln_graph_mat *);
}

static inline kiln_graph_mat *kiln_graph_mat_at(const kiln_steps *steps, size_t index)
{
    return KILN_ITEMS(&steps->mats, kiln_graph_mat *)[index];
}

/* The numbers that a primitive's call gives for a parameter, as a vector, which is empty if it gives none. */
clkiln_arg kiln_given_value(const clkiln_op_desc *desc, size_t index);

/* Makes .now a copy of a matrix. */
void kiln_graph_mat_set(kiln_graph_mat *entry, const clkiln_mat *mat);
/* Sets the step's .scalars_hash_now. */
void kiln_step_hash_scalars(kiln_graph_step *step);

/* Appends a finished step, and enters its matrices. An error is raised in the steps' memory. */
void kiln_steps_append(kiln_steps *steps, kiln_graph_step *step);

/* Adds a step's nodes to a graph, translated, and returns the first of them. mats has one for each kiln_graph_mat. The
 * nodes are not yet in the graph's list, and that must be empty. */
kiln_node *kiln_step_add(kiln_graph *graph, const kiln_graph_step *step, clkiln_mat *const *mats);

#endif
