/* Device memory that the library keeps in a context from one call to the next. */
#ifndef KILN_MEMORY_SCRATCH_H
#define KILN_MEMORY_SCRATCH_H

#include <clkiln/mat.h>

#define KILN_SCRATCH_BYTES ((size_t)2 << 20)

/* The pixels of a row of bytes without the matrix, which would keep its context alive. Starts zeroed. */
typedef struct kiln_kept_mat {
    _Atomic(struct kiln_storage *) storage;
} kiln_kept_mat;

/* Takes over a new matrix, which may be NULL, unless one is kept already. */
void kiln_kept_mat_take(kiln_kept_mat *kept, clkiln_mat *mat);
/* A row of bytes for the caller to release, or NULL if none is kept. */
clkiln_mat *kiln_kept_mat_use(clkiln_context *context, const kiln_kept_mat *kept, clkiln_error **error);
/* Takes NULL. */
void kiln_kept_mat_drop(kiln_kept_mat *kept);

/* A buffer for each queue, through which the work-groups of one launch share results. It is all zeros between launches,
 * and each kernel that uses it must leave it so. The caller releases it. */
clkiln_mat *kiln_scratch(clkiln_queue *queue, clkiln_error **error);

#endif
