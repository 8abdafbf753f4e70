/* Putting a fused formula's stages in phases, and choosing its tiles; see kernels/skeletons/traverse-tiles.clh. */
#ifndef KILN_GRAPH_SCHEDULE_H
#define KILN_GRAPH_SCHEDULE_H

#include "codegen/fused.h"
#include "skeleton/call.h"

/* For outputs of this size. Sets is_tiled and returns NULL, or else returns a clause that says why it cannot. */
const char *kiln_schedule(const kiln_call *call, kiln_fused *fused, size_t rows, size_t cols);

#endif
