/* What fusion needs to know of the stencil skeleton. */
#ifndef KILN_SKELETON_STENCIL_H
#define KILN_SKELETON_STENCIL_H

#include "skeleton/skeleton.h"

/* The bytes that a work-group's tiles may take. */
size_t kiln_tile_room(const kiln_call *call);
/* How often the code is run for each pixel; see kernels/skeletons/blocks.clh. */
size_t kiln_stencil_passes(const kiln_skeleton_params *params);
/* False for a separable filter that is so large that its two codes run in two launches. It has one source. */
bool kiln_stencil_is_one_launch(const kiln_call *call, const kiln_operands *operands);

#endif
