/* A buffer for each queue, in which the work-groups of one launch meet. It is all zeros between launches, and each
 * kernel that uses it must leave it so. */
#ifndef KILN_MEMORY_SCRATCH_H
#define KILN_MEMORY_SCRATCH_H

#include <clkiln/mat.h>

#define KILN_SCRATCH_BYTES ((size_t)2 << 20)

/* One row of U32C1, for the caller to release. */
clkiln_mat *kiln_scratch(clkiln_queue *queue, clkiln_error **error);

#endif
