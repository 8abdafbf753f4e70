#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "bench/bench.h"
#include "peers/peer.h"

enum {
    LIST_LENGTH = 32
};

/* A primitive or a pipeline, with some of its parameters, as "NAME=VALUE NAME=VALUE". */
typedef struct setting {
    const char *name, *parameters;
} setting;

/* Its name is NULL past the last. */
setting setting_at(size_t index);

char *row_name(setting what, clkiln_type type, const char *size);
/* Whether the regular expression in $ROWS picks it. */
bool is_wanted(const char *row);

typedef struct own_call {
    peer_task task;
    clkiln_value values[CLKILN_MAX_OP_PARAMS];
    double numbers[CLKILN_MAX_OP_PARAMS][128];
    size_t value_count, length;
    clkiln_mat *inputs[CLKILN_MAX_OP_MATS * LIST_LENGTH], *outputs[CLKILN_MAX_OP_MATS * LIST_LENGTH];
    clkiln_graph *graph; /* of a pipeline that is one, for the caller to release */
} own_call;

/* Fills all but the matrices, and gives the inputs' shapes. False if there is no such call on this picture. */
bool plan_call(own_call *call, setting what, clkiln_mat_desc picture, clkiln_mat_desc *shapes);
/* Where noise would be no fair input, a new one of its shape: smooth maps, blobs or labels. Else NULL. */
clkiln_mat *suit_input(const own_call *call, size_t index, clkiln_mat *noise);
/* Makes the call so many times, and waits. */
void run_own(void *call, int count);

#endif
