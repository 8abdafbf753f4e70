/* Whether two matrices share bytes. */
#include "memory/mat.h"

size_t kiln_storage_start(const kiln_storage *storage)
{
    return storage->address ? storage->address : storage->root_offset;
}

size_t kiln_start_in_memory(const clkiln_mat *mat)
{
    return mat->layout.offset + kiln_storage_start(mat->storage);
}

bool kiln_share_memory(const kiln_storage *a, const kiln_storage *b)
{
    return a == b || (a->root && a->root == b->root) || (a->address && b->address);
}

bool kiln_spans_overlap(const clkiln_mat *a, const clkiln_mat *b)
{
    return a->layout.span && b->layout.span && kiln_share_memory(a->storage, b->storage) &&
           kiln_start_in_memory(a) < kiln_start_in_memory(b) + b->layout.span &&
           kiln_start_in_memory(b) < kiln_start_in_memory(a) + a->layout.span;
}

/* Whether the bytes from `from` to `to`, counted from the layout's first, touch a row of it. */
static bool touches(const kiln_layout *layout, size_t from, size_t to)
{
    size_t width = kiln_row_bytes(layout), slice = layout->slices > 1 ? from / layout->slice_step : 0;
    for (; slice < layout->slices && slice * layout->slice_step < to; slice++) {
        size_t base = slice * layout->slice_step;
        size_t row = from < base + width ? 0 : (from - base - width) / layout->step + 1;
        if (row < layout->rows && base + row * layout->step < to)
            return true;
    }
    return false;
}

clkiln_overlap clkiln_mat_overlap(const clkiln_mat *a, const clkiln_mat *b)
{
    if (!a || !b || !kiln_spans_overlap(a, b))
        return CLKILN_APART;
    if (kiln_start_in_memory(a) > kiln_start_in_memory(b))
        return clkiln_mat_overlap(b, a);
    const kiln_layout *first = &a->layout, *later = &b->layout;
    size_t distance = kiln_start_in_memory(b) - kiln_start_in_memory(a), width = kiln_row_bytes(later);
    if (distance == 0 && first->pixel_size == later->pixel_size && first->cols == later->cols &&
        first->rows == later->rows && first->slices == later->slices &&
        (first->rows == 1 || first->step == later->step) &&
        (first->slices == 1 || first->slice_step == later->slice_step))
        return CLKILN_SAME_PIXELS;
    /* With equal steps, every row of the later lies in the other's as its first does. */
    size_t rows = first->slices == 1 && first->step == later->step ? 1 : later->rows;
    for (size_t slice = 0; slice < later->slices; slice++) {
        for (size_t row = 0; row < rows; row++) {
            size_t from = distance + slice * later->slice_step + row * later->step;
            if (touches(first, from, from + width))
                return CLKILN_OVERLAPPING;
        }
    }
    return CLKILN_APART;
}
