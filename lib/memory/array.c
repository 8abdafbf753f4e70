/* Making arrays and their slices. */
#include "memory/array.h"

#include <clkiln/array.h>

/* Turns a new row of bytes, which may be NULL, into an array with the elements of `like`. */
static clkiln_mat *as_array(clkiln_mat *bytes, const kiln_layout *like)
{
    if (bytes) {
        kiln_layout *layout = &bytes->layout;
        layout->cols = kiln_row_bytes(layout) / like->pixel_size;
        layout->pixel_size = like->pixel_size;
        layout->type = like->type;
        layout->is_array = true;
    }
    return bytes;
}

static clkiln_mat *new_array(clkiln_context *context, const kiln_layout *shape, const void *data, clkiln_error **error)
{
    if (shape->cols > KILN_MAX_BYTES / shape->pixel_size) {
        kiln_raise(error, CLKILN_ERROR_LIMIT,
                   "an array with the length %zu and elements of %zu bytes overflows the address space; is the length "
                   "negative?",
                   shape->cols, shape->pixel_size);
        return NULL;
    }
    return as_array(clkiln_mat_new(context, CLKILN_MAT(.rows = 1, .cols = kiln_row_bytes(shape), .data = data), error),
                    shape);
}

clkiln_mat *kiln_reshape(clkiln_mat *mat, const clkiln_mat_desc *shape, size_t element_size, clkiln_error **error)
{
    if (!element_size)
        return clkiln_mat_reshape(mat, shape, error);
    const clkiln_mat_desc *bytes =
        CLKILN_MAT(.rows = 1, .cols = shape->cols * element_size, .type = CLKILN_U8C1, .offset = shape->offset);
    return as_array(clkiln_mat_reshape(mat, bytes, error),
                    &(kiln_layout){.type = shape->type, .pixel_size = element_size});
}

clkiln_mat *kiln_mat_new_like(clkiln_context *context, const kiln_layout *layout, clkiln_error **error)
{
    if (kiln_is_array(layout))
        return as_array(kiln_mat_new(context, CLKILN_MAT(.rows = 1, .cols = layout->span), error), layout);
    const clkiln_mat_desc shape = kiln_layout_desc(layout);
    return kiln_mat_new(context, &shape, error);
}

clkiln_mat *clkiln_array_new(clkiln_context *context, clkiln_type type, size_t length, const void *data,
                             clkiln_error **error)
{
    const kiln_layout shape = {.cols = length, .type = type, .pixel_size = clkiln_type_size(type)};
    if (KILN_ENTER_CL(error, context && shape.pixel_size, "a context, and a type such as CLKILN_F32C1") != CLKILN_OK)
        return NULL;
    return new_array(context, &shape, data, error);
}

clkiln_mat *clkiln_array_new_structs(clkiln_context *context, size_t struct_size, size_t length, const void *data,
                                     clkiln_error **error)
{
    if (KILN_ENTER_CL(error, context && struct_size, "a context, and a struct's size that is not 0") != CLKILN_OK)
        return NULL;
    return new_array(context, &(kiln_layout){.cols = length, .pixel_size = struct_size}, data, error);
}

clkiln_mat *clkiln_array_slice(clkiln_mat *array, size_t first, size_t length, clkiln_error **error)
{
    if (KILN_ENTER(error, clkiln_array_element_size(array), "an array; for another matrix, use clkiln_mat_view") !=
        CLKILN_OK)
        return NULL;
    size_t all = array->layout.cols;
    if (first <= all && length <= all - first)
        return clkiln_mat_view(array, first, 0, length, 1, error);
    kiln_raise(error, CLKILN_ERROR_INVALID,
               "a slice of length %zd from element %zd reaches past the end of an array of length %zu", (ssize_t)length,
               (ssize_t)first, all);
    return NULL;
}

size_t clkiln_array_element_size(const clkiln_mat *array)
{
    return array && kiln_is_array(&array->layout) ? array->layout.pixel_size : 0;
}
