/* What a queue knows of the graph that it is recording. lib/graph does the recording itself. */
#ifndef KILN_CONTEXT_RECORDER_H
#define KILN_CONTEXT_RECORDER_H

#include "base/api.h"

#include <clkiln/kernel.h>

struct kiln_fill_values;

typedef struct kiln_recorder {
    uint64_t serial; /* its intermediates are marked with this */
    size_t step_count;
    /* These stand in for the public calls of the layers below lib/graph. */
    clkiln_status (*launch)(clkiln_queue *queue, clkiln_kernel *kernel, const clkiln_launch_desc *desc, size_t arg_size,
                            clkiln_error **error);
    clkiln_status (*fill)(clkiln_queue *queue, clkiln_mat *mat, const struct kiln_fill_values *values,
                          clkiln_error **error);
    clkiln_status (*copy)(clkiln_queue *queue, clkiln_mat *from, clkiln_mat *to, clkiln_error **error);
    void (*destroy)(struct kiln_recorder *recorder);
} kiln_recorder;

/* Starts zeroed. Other threads than the one that records may read only .thread. */
typedef struct kiln_recorder_slot {
    _Atomic uintptr_t thread;
    kiln_recorder *recorder;
} kiln_recorder_slot;

/* False if the slot is taken. */
bool kiln_recorder_attach(kiln_recorder_slot *slot, kiln_recorder *recorder);
/* Ends any recording, on whichever thread, and destroys its recorder. */
void kiln_recorder_discard(kiln_recorder_slot *slot);
/* NULL unless this thread is the one that records. */
kiln_recorder *kiln_own_recorder(const kiln_recorder_slot *slot);

/* Refuses a public function on a queue that is recording, for the reason that holds on this thread. */
clkiln_status kiln_recorder_refuse(const kiln_recorder_slot *slot, const char *function, clkiln_error **error);

#endif
