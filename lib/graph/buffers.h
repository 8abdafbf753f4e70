/* Memory for temporaries. Each takes a buffer from the context's pool just before its first use and gives it back
 * after its last, so temporaries that are not alive at the same time share buffers. */
#ifndef KILN_GRAPH_BUFFERS_H
#define KILN_GRAPH_BUFFERS_H

#include "graph/graph.h"

/* Comes first, once. */
void kiln_count_buffer_uses(const kiln_graph *graph);
/* These come before and after each command. The first returns false after an error. */
bool kiln_acquire_buffers(kiln_call *call, const kiln_command *command);
void kiln_release_buffers(const kiln_call *call, const kiln_command *command);

#endif
