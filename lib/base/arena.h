/* Memory that is handed out in small parts and freed all at once. */
#ifndef KILN_BASE_ARENA_H
#define KILN_BASE_ARENA_H

#include <stddef.h>

/* Starts zeroed, or with `next` and `left` naming memory of the caller's that is aligned as malloc's is. */
typedef struct kiln_arena {
    char *next;
    size_t left;
    struct kiln_arena_chunk *chunks;
} kiln_arena;

/* The memory is not cleared. Returns NULL if there is none. */
void *kiln_arena_allocate(kiln_arena *arena, size_t size);
void kiln_arena_release(kiln_arena *arena);

#endif
