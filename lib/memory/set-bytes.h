/* In checked mode, each of the pool's buffers has a flag for each byte, which says whether anything has been stored
 * there. All of the caller's own memory counts as set. */
#ifndef KILN_MEMORY_SET_BYTES_H
#define KILN_MEMORY_SET_BYTES_H

#include "memory/storage.h"

/* The flags, each 0 or 1; or NULL if every byte counts as set. */
static inline unsigned char *kiln_set_flags(const kiln_storage *storage)
{
    return storage && storage->is_set && !storage->is_foreign ? storage->is_set : NULL;
}

void kiln_mark_set(const kiln_storage *storage, const kiln_layout *layout);
/* For a copy between two layouts of one shape: what was unset is unset where it arrives. */
void kiln_mark_copied(const kiln_storage *from, const kiln_layout *from_layout, const kiln_storage *to,
                      const kiln_layout *to_layout);

#endif
