#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    CHUNK_BYTES = 48 << 10
};

typedef struct kiln_arena_chunk {
    struct kiln_arena_chunk *older;
    max_align_t bytes[];
} kiln_arena_chunk;

void *kiln_arena_allocate(kiln_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + _Alignof(max_align_t) - 1) / _Alignof(max_align_t) * _Alignof(max_align_t);
    if (size > arena->left || !arena->next) {
        size_t capacity = size > CHUNK_BYTES ? size : CHUNK_BYTES;
        kiln_arena_chunk *chunk = malloc(sizeof *chunk + capacity);
        if (!chunk)
            return NULL;
        chunk->older = arena->chunks;
        *arena = (kiln_arena){(char *)chunk->bytes, capacity, chunk};
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

void kiln_arena_release(kiln_arena *arena)
{
    for (kiln_arena_chunk *chunk = arena->chunks, *older; chunk; chunk = older) {
        older = chunk->older;
        free(chunk);
    }
    *arena = (kiln_arena){0};
}
