#include "memory/set-bytes.h"

#include <string.h>

void kiln_mark_set(const kiln_storage *storage, const kiln_layout *layout)
{
    unsigned char *flags = kiln_set_flags(storage);
    for (size_t row = 0; flags && row < kiln_row_count(layout); row++)
        memset(flags + kiln_row_offset(layout, row), 1, kiln_row_bytes(layout));
}

void kiln_mark_copied(const kiln_storage *from, const kiln_layout *from_layout, const kiln_storage *to,
                      const kiln_layout *to_layout)
{
    unsigned char *source = kiln_set_flags(from), *target = kiln_set_flags(to);
    if (!source)
        kiln_mark_set(to, to_layout);
    for (size_t row = 0; source && target && row < kiln_row_count(to_layout); row++)
        memmove(target + kiln_row_offset(to_layout, row), source + kiln_row_offset(from_layout, row),
                kiln_row_bytes(to_layout));
}
