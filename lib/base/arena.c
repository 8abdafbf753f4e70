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

bool kiln_arena_grow(kiln_arena *arena, size_t size)
{
    size_t capacity = (size / CHUNK_BYTES + 1) * CHUNK_BYTES;
    kiln_arena_chunk *chunk = size < SIZE_MAX / 2 ? malloc(sizeof *chunk + capacity) : NULL;
    if (!chunk)
        return false;
    chunk->older = arena->chunks;
    *arena = (kiln_arena){(char *)chunk->bytes, capacity, chunk};
    return true;
}

void kiln_arena_release(kiln_arena *arena)
{
    for (kiln_arena_chunk *chunk = arena->chunks, *older; chunk; chunk = older) {
        older = chunk->older;
        free(chunk);
    }
    *arena = (kiln_arena){0};
}
