/* Memory that is handed out in small parts and freed all at once. */
#ifndef KILN_BASE_ARENA_H
#define KILN_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed, or with `next` and `left` naming an array of max_align_t that is the caller's. */
typedef struct kiln_arena {
    char *next;
    size_t left;
    struct kiln_arena_chunk *chunks;
} kiln_arena;

bool kiln_arena_grow(kiln_arena *arena, size_t size);
void kiln_arena_release(kiln_arena *arena);

/* The memory is not cleared. Returns NULL if there is none. */
static inline void *kiln_arena_allocate(kiln_arena *arena, size_t size)
{
    if (size >= arena->left && !kiln_arena_grow(arena, size))
        return NULL;
    size = (size + _Alignof(max_align_t) - 1) & -_Alignof(max_align_t);
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

#endif
