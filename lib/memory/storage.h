/* The buffer that a matrix and its views share, and the pool that it comes from. */
#ifndef KILN_MEMORY_STORAGE_H
#define KILN_MEMORY_STORAGE_H

#include "context/queue.h"
#include "memory/layout.h"

typedef struct kiln_storage {
    kiln_refs refs;
    clkiln_context *context; /* the matrices hold it */
    cl_mem id;
    size_t size;
    size_t used; /* the bytes that were asked for; a buffer from the pool may have more */
    uint64_t serial;
    /* Where its bytes really are, since several buffers can have the same ones. */
    cl_mem root;         /* the buffer that it is a sub-buffer of, or else id */
    size_t root_offset;  /* of its first byte in that */
    uintptr_t address;   /* of its first byte, if the buffer was made over host memory; else 0 */
    size_t misalignment; /* of its first byte, from the largest vector's boundary */

    _Atomic kiln_queue_set users; /* queues that have been ordered after `inherited`, and have used it */
    kiln_queue_set inherited;     /* queues that may still be working on its former contents */
    atomic_size_t mappings;
    atomic_bool is_foreign; /* others have its cl_mem, so it is never pooled */
    unsigned char *is_set;  /* in checked mode, a flag for each byte; see set-bytes.h */

    /* Over the caller's memory. */
    char *host;
    bool is_mirror; /* the buffer is a copy of that memory, and not the memory itself */
    kiln_layout host_layout;
    atomic_bool unsent; /* the mirror has yet to be filled */
    pthread_mutex_t sending;

    /* A deferred storage has a buffer only while it borrows that of another, from the pool. */
    bool is_deferred;
    struct kiln_storage *backing;
    uint64_t recording;              /* the serial of the recorder that made it as an intermediate; 0 for a temporary */
    size_t uses_left, buffer_number; /* for its owner, as it plans buffers */

    struct kiln_storage *prev, *next; /* in the pool */
} kiln_storage;

/* With idle, no queued work may be left on the buffer, so that writing it need not wait. */
clkiln_status kiln_storage_new(clkiln_context *context, size_t size, bool idle, kiln_storage **storage,
                               clkiln_error **error);
/* Takes over a buffer that is not the pool's. */
clkiln_status kiln_storage_over(clkiln_context *context, cl_mem id, size_t size, kiln_storage **made,
                                clkiln_error **error);
void kiln_storage_unref(kiln_storage *storage);

/* A deferred storage is for one thread at a time. It may be used on a queue between acquire and give_back. */
clkiln_status kiln_storage_new_deferred(clkiln_context *context, size_t size, kiln_storage **made,
                                        clkiln_error **error);
clkiln_status kiln_storage_acquire(kiln_storage *storage, clkiln_error **error);
void kiln_storage_give_back(kiln_storage *storage);
/* Turns it into an ordinary storage, with a buffer of its own. */
clkiln_status kiln_storage_make_lasting(kiln_storage *storage, clkiln_error **error);

/* Makes a queue one of its users. */
clkiln_status kiln_storage_enter(kiln_storage *storage, clkiln_queue *queue, clkiln_error **error);

/* clCreateBuffer, after the pool has given its memory back if need be. */
clkiln_status kiln_buffer_create(clkiln_context *context, cl_mem_flags flags, size_t size, void *host, cl_mem *buffer,
                                 clkiln_error **error);

#endif
