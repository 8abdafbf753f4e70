/* Memory for temporaries. Each takes a buffer from the context's pool just before its first use and gives it back
 * after its last, so temporaries that are not alive at the same time share buffers. */
#ifndef KILN_GRAPH_BUFFERS_H
#define KILN_GRAPH_BUFFERS_H

#include "graph/graph.h"
#include "memory/mat.h"

/* NULL unless the argument is a temporary, or a view of one. */
kiln_storage *kiln_temporary_storage(const clkiln_arg *arg);

/* Comes first, once. */
void kiln_count_buffer_uses(const kiln_graph *graph);
/* These come before and after each command. The first returns false after an error. */
bool kiln_acquire_buffers(kiln_call *call, const kiln_command *command);
void kiln_release_buffers(const kiln_call *call, const kiln_command *command);

typedef struct kiln_shared_buffer {
    kiln_storage *storage; /* it has no memory until a plan that uses it is built */
    bool is_taken;         /* at the command that is being planned */
} kiln_shared_buffer;

/* A recorded graph keeps its buffers from one run to the next, and all its plans share them. Starts zeroed. */
typedef struct kiln_shared_buffers {
    kiln_buffer buffers;
    clkiln_mat *scratches[KILN_QUEUE_SLOTS]; /* of each queue that the graph has needed one on */
} kiln_shared_buffers;

static inline size_t kiln_shared_buffer_count(const kiln_shared_buffers *shared)
{
    return KILN_ITEM_COUNT(&shared->buffers, kiln_shared_buffer);
}

static inline kiln_shared_buffer *kiln_shared_buffer_at(const kiln_shared_buffers *shared, size_t index)
{
    return &KILN_ITEMS(&shared->buffers, kiln_shared_buffer)[index];
}

/* Instead of the three above: gives each temporary that a queued command uses a .buffer_number, counted from 1. */
void kiln_share_buffers(kiln_graph *graph, kiln_shared_buffers *shared);
void kiln_shared_buffers_free(kiln_shared_buffers *shared);

#endif
