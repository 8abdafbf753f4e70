/* The state of one walk over a manifest's call or graph: its named matrices, and memory that lasts until the walk ends.
 * Without a context, the walk only checks, and every matrix is NULL. After an error these functions do nothing. */
#ifndef KILN_PRECOMPILE_REPLAY_H
#define KILN_PRECOMPILE_REPLAY_H

#include "base/arena.h"
#include "manifest/location.h"

#include <clkiln/op.h>

typedef struct kiln_replay {
    clkiln_context *context;
    clkiln_queue *queue;
    const clkiln_preparation *prepare; /* for each step; NULL in a graph */
    bool needs_pixels;
    size_t rows, cols; /* of a matrix that is declared without a shape */

    const kiln_location *at_matrices;
    json_t *declared;
    json_t *indexes;  /* for the name of each matrix that exists, its index in mats */
    kiln_buffer mats; /* clkiln_mat * */
    kiln_arena arena;
} kiln_replay;

/* Makes the item's matrices that exist before its first step. at_matrices must last until the replay is closed. */
void kiln_replay_open(kiln_replay *r, const kiln_location *at_matrices, json_t *declared);
/* Checks the declarations that no step has used, and frees everything. */
void kiln_replay_close(kiln_replay *r);

/* Zeroed. NULL after an error. */
void *kiln_replay_allocate(kiln_replay *r, size_t count, size_t size);

/* The matrix with this name. It must be declared, or be an earlier step's output. A NULL name gives NULL. */
clkiln_mat *kiln_replay_matrix(kiln_replay *r, const kiln_location *at, const json_t *name);
/* Fills `length` slots from a name or a list of names. An output with a new name is left NULL for the step to make. */
void kiln_replay_fill(kiln_replay *r, const kiln_location *at, json_t *names, bool is_output, clkiln_mat **slots,
                      size_t length);
/* After the step, takes over the outputs that it has made. */
void kiln_replay_adopt(kiln_replay *r, json_t *names, clkiln_mat **slots);

/* Reads a number, a list of numbers, or a text as the command line spells it. param may be NULL for plain numbers. */
clkiln_arg kiln_replay_numbers(kiln_replay *r, const kiln_location *at, json_t *value, const clkiln_op_param *param);

#endif
