#ifndef KILN_BASE_HASH_H
#define KILN_BASE_HASH_H

#include "base/buffer.h"

/* XXH3-128, most significant byte first. */
typedef struct kiln_hash {
    unsigned char bytes[16];
} kiln_hash;

typedef struct kiln_hash_name {
    char text[33];
} kiln_hash_name;

kiln_hash kiln_hash_bytes(kiln_bytes bytes);
kiln_hash_name kiln_hash_to_name(kiln_hash hash);
/* Reads the 32 lower-case digits at the start of text. */
bool kiln_hash_from_name(const char *text, kiln_hash *hash);

static inline bool kiln_hash_equal(kiln_hash a, kiln_hash b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

#endif
