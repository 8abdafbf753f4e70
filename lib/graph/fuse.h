#ifndef KILN_GRAPH_FUSE_H
#define KILN_GRAPH_FUSE_H

#include "graph/graph.h"

/* Replaces nodes that can share a launch with one node, as far as the graph's `fusion` says, and drops those whose
 * results nobody reads. A stencil over several sources always becomes such a node, since it runs on the same tiles. */
void kiln_fuse(kiln_graph *graph);

#endif
