/* Where a matrix's pixels lie in a block of memory, on the host or the device. */
#ifndef KILN_MEMORY_LAYOUT_H
#define KILN_MEMORY_LAYOUT_H

#include "base/error.h"

#include <clkiln/mat.h>

/* So that sums of a few sizes cannot overflow, and every size fits a kernel's long. */
#define KILN_MAX_BYTES (SIZE_MAX / 8)

typedef struct kiln_layout {
    size_t slices, rows, cols; /* one slice if it is 2-D */
    bool is_3d;
    bool is_array;    /* it came from an array; ask kiln_is_array */
    clkiln_type type; /* none for an array of structs, whose pixels are the structs */
    size_t pixel_size;
    size_t step, slice_step, offset;
    size_t span; /* from the first pixel to the end of the last; 0 if there are none */
} kiln_layout;

/* Fills the defaults and refuses what overflows, overlaps or is misaligned. */
clkiln_status kiln_layout_make(const clkiln_mat_desc *desc, kiln_layout *layout, clkiln_error **error);
/* The same pixels with other steps, from offset 0. */
clkiln_status kiln_layout_restep(const kiln_layout *shape, size_t step, size_t slice_step, kiln_layout *layout,
                                 clkiln_error **error);
/* After the sizes of a valid layout have been made smaller. */
void kiln_layout_measure(kiln_layout *layout);
/* Tightly packed. It cannot describe an array of structs; see kiln_mat_new_like. */
clkiln_mat_desc kiln_layout_desc(const kiln_layout *layout);

static inline bool kiln_is_array(const kiln_layout *layout)
{
    return layout->is_array && !layout->is_3d;
}

/* The depth in which values are compared and filled. For structs they are bytes. */
static inline clkiln_depth kiln_value_depth(const kiln_layout *layout)
{
    return layout->type ? clkiln_type_depth(layout->type) : CLKILN_U8;
}

static inline size_t kiln_row_bytes(const kiln_layout *layout)
{
    return layout->cols * layout->pixel_size;
}

/* The rows of all its slices, or 0 if it has no pixels. */
static inline size_t kiln_row_count(const kiln_layout *layout)
{
    return layout->span ? layout->slices * layout->rows : 0;
}

/* Where one of those starts in the buffer. */
static inline size_t kiln_row_offset(const kiln_layout *layout, size_t row)
{
    return layout->offset + row / layout->rows * layout->slice_step + row % layout->rows * layout->step;
}

/* The bytes from one of the buffer's to the end of its row, or 0 if that byte is in no pixel. */
size_t kiln_rest_of_row(const kiln_layout *layout, size_t byte);

static inline size_t kiln_pixel_bytes(const kiln_layout *layout)
{
    return layout->slices * layout->rows * kiln_row_bytes(layout);
}

/* With the padding after the last row. */
static inline size_t kiln_padded_span(const kiln_layout *layout)
{
    return layout->span - kiln_row_bytes(layout) + layout->step;
}

static inline bool kiln_is_contiguous(const kiln_layout *layout)
{
    return layout->span == kiln_pixel_bytes(layout);
}

typedef struct kiln_shape_name {
    char text[96];
} kiln_shape_name;

/* ROWSxCOLS and the type, as in "480x640 u8c3" or "1x100 16-byte struct". */
kiln_shape_name kiln_layout_name(const kiln_layout *layout);
clkiln_status kiln_layouts_match(const kiln_layout *from, const kiln_layout *to, clkiln_error **error);

/* Rows of bytes, as one rectangular command can move them. */
typedef struct kiln_block {
    size_t width, rows;
    size_t offsets[2], steps[2]; /* on the two sides */
} kiln_block;

/* The pixels of two layouts of one shape, in as few blocks as can be: how many, and one of them. */
size_t kiln_block_count(const kiln_layout *a, const kiln_layout *b);
kiln_block kiln_block_at(const kiln_layout *a, const kiln_layout *b, size_t index);

/* NVIDIA refuses a rectangle unless the padding after its last row lies in the buffer too. If it does not, this takes
 * that row off the block, to be moved by itself. */
bool kiln_block_split_last_row(kiln_block *block, int side, size_t buffer_size, kiln_block *last_row);

/* A side's offset as the origin of a rectangular command. */
void kiln_block_origin(const kiln_block *block, int side, size_t origin[3]);

#endif
