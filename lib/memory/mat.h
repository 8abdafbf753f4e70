#ifndef KILN_MEMORY_MAT_H
#define KILN_MEMORY_MAT_H

#include "memory/storage.h"

struct clkiln_mat {
    kiln_refs refs;
    clkiln_context *context;
    kiln_storage *storage; /* NULL for a matrix that never had pixels */
    kiln_layout layout;
    clkiln_mat *surroundings; /* or NULL */
    size_t x, y;              /* in those */
    void *mapping;
    clkiln_map_access mapped_for;
};

/* Takes over a reference to storage, which may be NULL. */
clkiln_mat *kiln_mat_make(clkiln_context *context, kiln_storage *storage, const kiln_layout *layout,
                          clkiln_error **error);

/* clkiln_mat_new for the library's own matrices, which have pixels even while this thread is recording a graph. */
clkiln_mat *kiln_mat_new(clkiln_context *context, const clkiln_mat_desc *desc, clkiln_error **error);
/* A matrix whose storage is deferred: it can be viewed and checked for overlap before it has any memory.
 * recording is the serial of the recorder whose intermediate it is, or 0 for a temporary. */
clkiln_mat *kiln_mat_new_deferred(clkiln_context *context, const clkiln_mat_desc *desc, uint64_t recording,
                                  clkiln_error **error);

/* Reads a caller's descriptor. takes_data and takes_offset say whether the call has a use for those fields. */
clkiln_status kiln_mat_desc_read(clkiln_mat_desc *ours, const clkiln_mat_desc *theirs, const char *function,
                                 bool takes_data, bool takes_offset, clkiln_error **error);

/* Refuses a descriptor that is given pixels and has no room for any, since a size was most likely left out. */
clkiln_status kiln_mat_desc_check_sizes(const clkiln_mat_desc *desc, const char *function, clkiln_error **error);

/* Whether two buffers lie in the same memory, and where one of them starts in that. */
bool kiln_share_memory(const kiln_storage *a, const kiln_storage *b);
size_t kiln_storage_start(const kiln_storage *storage);
/* Fills in where the bytes of a storage's buffer really are: its root, root_offset and address. */
cl_int kiln_storage_locate(kiln_storage *storage);
/* Where its first byte is, in the memory that it shares with any matrix whose span meets its own. */
size_t kiln_start_in_memory(const clkiln_mat *mat);
/* Whether the stretches from each one's first byte to its last meet. */
bool kiln_spans_overlap(const clkiln_mat *a, const clkiln_mat *b);

/* clkiln_mat_unmap, even if the queue is recording. */
clkiln_status kiln_mat_unmap(clkiln_queue *queue, clkiln_mat *mat, clkiln_error **error);

/* Refuses a matrix of another context, and an intermediate of any recording but the one with this serial. */
clkiln_status kiln_mat_check(const clkiln_mat *mat, const clkiln_context *context, uint64_t recording,
                             clkiln_error **error);
clkiln_status kiln_mat_prepare(clkiln_mat *mat, clkiln_queue *queue, clkiln_error **error);

/* Comes before any work on a matrix: it checks the context, and orders the queue after what the buffer still owes. */
static inline clkiln_status kiln_mat_use(clkiln_mat *mat, clkiln_queue *queue, clkiln_error **error)
{
    const kiln_storage *storage = mat->storage;
    bool ready = mat->context == queue->context && storage && (storage->users & queue->bit & ~KILN_OTHER_QUEUES) &&
                 !storage->mappings;
    return ready ? CLKILN_OK : kiln_mat_prepare(mat, queue, error);
}

#endif
