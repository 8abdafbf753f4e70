/* A transfer between host memory and a buffer, and the OpenCL commands that move one block of its rows. */
#ifndef KILN_MEMORY_BLOCK_H
#define KILN_MEMORY_BLOCK_H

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

#endif
