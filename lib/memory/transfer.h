/* Moving pixels between the host and a buffer. */
#ifndef KILN_MEMORY_TRANSFER_H
#define KILN_MEMORY_TRANSFER_H

#include "context/work.h"
#include "memory/block.h"

/* For both, the queue must be one of the storage's users. The second returns when the transfer is done. */
clkiln_status kiln_transfer_enqueue(clkiln_queue *queue, const kiln_transfer *transfer, kiln_order order, bool blocking,
                                    clkiln_error **error);
clkiln_status kiln_transfer_now(clkiln_queue *queue, const kiln_transfer *transfer, clkiln_error **error);

/* Writes a new buffer from host memory of the same layout, without waiting for any of the caller's queues. */
clkiln_status kiln_upload(kiln_storage *storage, const kiln_layout *layout, const void *data, clkiln_error **error);

#endif
