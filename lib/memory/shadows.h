/* A shadow is a copy of a buffer between guard bytes. A checked kernel runs on shadows, so that a stray write lands
 * where it can be seen and harms nothing. Buffers that share bytes share a shadow. */
#ifndef KILN_MEMORY_SHADOWS_H
#define KILN_MEMORY_SHADOWS_H

#include "memory/guards.h"
#include "memory/storage.h"

typedef struct kiln_shadow {
    cl_mem id;
    size_t size, guard; /* the size includes both guards */
    void *host;         /* or NULL: the memory under it, which gives it the alignment of its original */
} kiln_shadow;

/* A buffer of the launch. The caller fills in the first two fields. */
typedef struct kiln_shadowed {
    const kiln_storage *original;
    size_t step; /* of its rows, or 0 if it has only one */

    kiln_shadow *shadow;
    kiln_storage copy; /* a sub-buffer of the shadow, which stands for the original; it counts no references */
} kiln_shadowed;

typedef struct kiln_shadows {
    kiln_shadowed *buffers;
    size_t buffer_count;
    kiln_shadow *items;
    size_t count;
} kiln_shadows;

/* Makes room for so many buffers. Free the shadows even if this fails. */
bool kiln_shadows_init(kiln_shadows *shadows, size_t capacity);
/* The entry of a buffer, which is added unless it is there. */
kiln_shadowed *kiln_shadows_add(kiln_shadows *shadows, const kiln_storage *original, size_t step);
/* Makes the shadows, and queues the commands that fill them. Those may run in any order. */
cl_int kiln_shadows_fill(kiln_shadows *shadows, cl_context context, cl_command_queue queue);
/* No work on them may be left. */
void kiln_shadows_free(kiln_shadows *shadows);

#endif
