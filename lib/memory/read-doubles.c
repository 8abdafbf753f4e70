#include "context/queue.h"

#include <clkiln/statistics.h>
#include <stdlib.h>

clkiln_status clkiln_read_doubles(clkiln_queue *queue, clkiln_mat *mat, double *values, size_t capacity,
                                  clkiln_error **error)
{
    clkiln_status status =
        KILN_ENTER_QUEUE(error, queue, queue && mat && values, "a queue, a matrix and a place for its values");
    if (status != CLKILN_OK)
        return status;
    clkiln_type type = clkiln_mat_type(mat);
    if (!type)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "an array of structs cannot be read as doubles");
    size_t pixels = clkiln_mat_slices(mat) * clkiln_mat_rows(mat) * clkiln_mat_cols(mat);
    size_t count = pixels * clkiln_type_channels(type);
    if (count > capacity)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the matrix has %zu values, and there is room for only %zu",
                         count, capacity);
    void *stored = malloc(pixels * clkiln_type_size(type) + 1);
    if (!stored)
        return KILN_FAIL_MEMORY(error);
    status = clkiln_mat_read(queue, mat, stored, 0, error);
    if (status == CLKILN_OK)
        status = clkiln_depth_convert(clkiln_type_depth(type), stored, CLKILN_F64, values, count, error);
    free(stored);
    return status;
}
