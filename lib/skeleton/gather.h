/* A kernel whose work-groups each leave a partial result, for one of them to combine. See skeletons/last-group.clh. */
#ifndef KILN_SKELETON_GATHER_H
#define KILN_SKELETON_GATHER_H

#include "skeleton/traversal.h"

/* Adds the kernel's KILN_SCRATCH_PARAMETERS, which come last, and dispatches it once or twice. A kernel that adds its
 * parts up in the scratch buffer says how many bytes it uses, which then start as zeros. With 0 it may store them
 * anywhere in KILN_SCRATCH_BYTES. */
void kiln_add_dispatch_and_gather(kiln_call *call, kiln_traversal *traversal, size_t counted_bytes);

#endif
