/* Moving pixels between the host and a buffer. */
#ifndef KILN_MEMORY_TRANSFER_H
#define KILN_MEMORY_TRANSFER_H

#include "context/work.h"
#include "memory/storage.h"

typedef struct kiln_transfer {
    kiln_storage *storage;
    kiln_layout device, host;
    /* One of them is set, and says the direction. */
    const char *from;
    char *to;
} kiln_transfer;

/* Queues one block, whose first side is the device's. */
cl_int kiln_enqueue_block(cl_command_queue queue, const kiln_transfer *transfer, const kiln_block *block, bool blocking,
                          cl_event *event);

/* Returns when it is done. The queue must be one of the storage's users. */
clkiln_status kiln_transfer_now(clkiln_queue *queue, const kiln_transfer *transfer, clkiln_error **error);

/* Writes a new buffer from host memory of the same layout, without waiting for any of the caller's queues. */
clkiln_status kiln_send_aside(kiln_storage *storage, const kiln_layout *layout, const void *data, clkiln_error **error);

#endif
