/* Guard bytes lie around a kernel's buffer, and show afterwards whether it wrote outside. The sweep's harness, checked
 * mode and the layer all size, search and describe them here. */
#ifndef KILN_MEMORY_GUARDS_H
#define KILN_MEMORY_GUARDS_H

#include "base/buffer.h"
#include "memory/layout.h"

#define KILN_GUARD_BYTE 0xAB
#define KILN_GUARD_ALIGNMENT 4096 /* a guard's size is a multiple of this, so it changes no address's alignment */
#define KILN_GUARD_ROWS 64

/* The size of the guard on each side of a matrix with this row step. */
size_t kiln_guard_size(size_t step);

/* The first byte that has changed and lies in none of the outputs, or size. A NULL `before` stands for guard bytes. */
size_t kiln_first_stray(const unsigned char *before, const unsigned char *after, size_t size,
                        const kiln_layout *outputs, size_t output_count);

/* Appends "row 2, col 5" for a byte of the layout's buffer. Outside the pixels, the numbers are out of range. */
void kiln_put_position(kiln_buffer *text, const kiln_layout *layout, size_t byte);
/* Which of the elements that follow the layout's first holds a byte of its buffer. Before the first, it is negative. */
ptrdiff_t kiln_index_at(const kiln_layout *layout, size_t byte);

#endif
