/* Page-locked host memory, which OpenCL gives as a mapped CL_MEM_ALLOC_HOST_PTR buffer. */
#ifndef KILN_MEMORY_PINNED_H
#define KILN_MEMORY_PINNED_H

#include "context/queue.h"

typedef struct kiln_pinned {
    cl_mem id;
    char *data;
    size_t size;
    struct kiln_pinned *prev, *next;
} kiln_pinned;

/* pinned must stay where it is until it is freed. Freeing one that is zeroed does nothing. */
clkiln_status kiln_pinned_alloc(clkiln_context *context, size_t size, kiln_pinned *pinned, clkiln_error **error);
void kiln_pinned_free(clkiln_context *context, kiln_pinned *pinned);

bool kiln_is_pinned(clkiln_context *context, const void *address);

/* A queue for the library's own transfers, which has none of the caller's work to wait behind. */
clkiln_status kiln_transfer_queue(clkiln_context *context, clkiln_queue **queue, clkiln_error **error);

#endif
