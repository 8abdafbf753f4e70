#include "memory/layout.h"

#include <stdio.h>

static bool product(size_t a, size_t b, size_t *result)
{
    return !__builtin_mul_overflow(a, b, result) && *result <= KILN_MAX_BYTES && a <= KILN_MAX_BYTES &&
           b <= KILN_MAX_BYTES;
}

void kiln_layout_measure(kiln_layout *layout)
{
    bool empty = !layout->slices || !layout->rows || !layout->cols;
    layout->span =
        empty ? 0
              : (layout->slices - 1) * layout->slice_step + (layout->rows - 1) * layout->step + kiln_row_bytes(layout);
}

size_t kiln_rest_of_row(const kiln_layout *layout, size_t byte)
{
    size_t at = byte - layout->offset;
    if (byte < layout->offset || at >= layout->span)
        return 0;
    at = layout->slices > 1 ? at % layout->slice_step : at;
    bool is_in_row = at / layout->step < layout->rows && at % layout->step < kiln_row_bytes(layout);
    return is_in_row ? kiln_row_bytes(layout) - at % layout->step : 0;
}

static clkiln_status fail_too_large(const kiln_layout *layout, clkiln_error **error)
{
    return KILN_FAIL(error, CLKILN_ERROR_LIMIT,
                     "a %s matrix with step %zu overflows the address space; is a size negative?",
                     kiln_layout_name(layout).text, layout->step);
}

static clkiln_status complete_steps(kiln_layout *layout, clkiln_error **error)
{
    size_t row_bytes, slice_bytes, all_bytes;
    if (!product(layout->cols, layout->pixel_size, &row_bytes))
        return fail_too_large(layout, error);
    if (!layout->step)
        layout->step = row_bytes;
    if (layout->step < row_bytes)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "step %zu is less than a row of a %s matrix, which is %zu bytes",
                         layout->step, kiln_layout_name(layout).text, row_bytes);
    if (!product(layout->rows, layout->step, &slice_bytes))
        return fail_too_large(layout, error);
    if (!layout->slice_step)
        layout->slice_step = slice_bytes;
    if (layout->rows && layout->slice_step < slice_bytes - layout->step + row_bytes)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "slice step %zu is less than %zu rows of step %zu",
                         layout->slice_step, layout->rows, layout->step);
    if (!product(layout->slices, layout->slice_step, &all_bytes) || layout->offset > KILN_MAX_BYTES)
        return fail_too_large(layout, error);
    kiln_layout_measure(layout);
    return CLKILN_OK;
}

clkiln_status kiln_layout_make(const clkiln_mat_desc *desc, kiln_layout *layout, clkiln_error **error)
{
    clkiln_type type = desc->type ? desc->type : CLKILN_U8C1;
    *layout = (kiln_layout){.slices = desc->slices ? desc->slices : 1,
                            .rows = desc->rows,
                            .cols = desc->cols,
                            .is_3d = desc->slices != 0,
                            .type = type,
                            .pixel_size = clkiln_type_size(type),
                            .step = desc->step,
                            .slice_step = desc->slice_step,
                            .offset = desc->offset};
    if (!layout->pixel_size)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%d is not a matrix type; use one such as CLKILN_U8C3",
                         (int)type);
    size_t unit = layout->pixel_size / clkiln_type_channels(type);
    if ((desc->step | desc->slice_step | desc->offset) % unit)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "a %s matrix is misaligned at offset %zu with step %zu and slice step %zu; "
                         "each must be a multiple of %zu bytes",
                         clkiln_type_name(type), desc->offset, desc->step, desc->slice_step, unit);
    return complete_steps(layout, error);
}

clkiln_status kiln_layout_restep(const kiln_layout *shape, size_t step, size_t slice_step, kiln_layout *layout,
                                 clkiln_error **error)
{
    *layout = *shape;
    layout->step = step;
    layout->slice_step = slice_step;
    layout->offset = 0;
    return complete_steps(layout, error);
}

clkiln_mat_desc kiln_layout_desc(const kiln_layout *layout)
{
    return (clkiln_mat_desc){.struct_size = sizeof(clkiln_mat_desc),
                             .rows = layout->rows,
                             .cols = layout->cols,
                             .slices = layout->is_3d ? layout->slices : 0,
                             .type = layout->type};
}

kiln_shape_name kiln_layout_name(const kiln_layout *layout)
{
    kiln_shape_name name;
    int used = layout->is_3d ? snprintf(name.text, sizeof name.text, "%zux", layout->slices) : 0;
    snprintf(name.text + used, sizeof name.text - (size_t)used, "%zux%zu %.0zu%s", layout->rows, layout->cols,
             layout->type ? 0 : layout->pixel_size, layout->type ? clkiln_type_name(layout->type) : "-byte struct");
    return name;
}

clkiln_status kiln_layouts_match(const kiln_layout *from, const kiln_layout *to, clkiln_error **error)
{
    if (from->slices == to->slices && from->rows == to->rows && from->cols == to->cols && from->type == to->type &&
        from->pixel_size == to->pixel_size)
        return CLKILN_OK;
    return KILN_FAIL(error, CLKILN_ERROR_INVALID, "cannot copy %s to %s; the shape and the type must be the same",
                     kiln_layout_name(from).text, kiln_layout_name(to).text);
}

/* Whether the rows of all slices are evenly spaced. */
static bool slices_follow(const kiln_layout *layout)
{
    return layout->slices == 1 || layout->rows == 1 || layout->slice_step == layout->rows * layout->step;
}

size_t kiln_block_count(const kiln_layout *a, const kiln_layout *b)
{
    return a->span == 0 ? 0 : slices_follow(a) && slices_follow(b) ? 1 : a->slices;
}

kiln_block kiln_block_at(const kiln_layout *a, const kiln_layout *b, size_t index)
{
    bool is_single = kiln_block_count(a, b) == 1, by_slice = is_single && a->rows == 1;
    kiln_block block = {
        .width = kiln_row_bytes(a),
        .rows = is_single ? a->slices * a->rows : a->rows,
        .offsets = {a->offset + index * a->slice_step, b->offset + index * b->slice_step},
        .steps = {by_slice ? a->slice_step : a->step, by_slice ? b->slice_step : b->step},
    };
    if (block.steps[0] == block.width && block.steps[1] == block.width) {
        block.width *= block.rows;
        block.rows = 1;
    }
    return block;
}

bool kiln_block_split_last_row(kiln_block *block, int side, size_t buffer_size, kiln_block *last_row)
{
    if (block->rows == 1 || block->offsets[side] + block->rows * block->steps[side] <= buffer_size)
        return false;
    block->rows--;
    *last_row = *block;
    last_row->rows = 1;
    for (int each = 0; each < 2; each++)
        last_row->offsets[each] += block->rows * block->steps[each];
    return true;
}

void kiln_block_origin(const kiln_block *block, int side, size_t origin[3])
{
    origin[0] = block->offsets[side] % block->steps[side];
    origin[1] = block->offsets[side] / block->steps[side];
    origin[2] = 0;
}
