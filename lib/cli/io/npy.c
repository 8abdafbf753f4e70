/* How the axes of a NumPy array become those of a matrix. */
#include "cli/io/array.h"

static bool take_shape(const cli_input *input, const clkiln_npy *npy, cli_array *array, clkiln_error **error)
{
    bool is_3d = input->as_3d || npy->axes == CLKILN_NPY_MAX_AXES;
    if (is_3d && (npy->axes < 3 || npy->shape[0] == 0))
        return cli_fail(error, CLKILN_ERROR_INVALID, "%s is not 3-D: that takes 3 or 4 axes, the first not empty",
                        input->name);
    const size_t *sizes = npy->shape + is_3d;
    array->slices = is_3d ? npy->shape[0] : 0;
    array->is_1d = npy->axes == 1;
    array->has_channel_axis = npy->axes - is_3d == 3;
    array->rows = npy->axes < 2 ? 1 : sizes[0];
    array->cols = npy->axes == 0 ? 1 : sizes[npy->axes > 1];
    array->type = clkiln_type_make(npy->depth, array->has_channel_axis ? sizes[2] : 1);
    return array->type || cli_fail(error, CLKILN_ERROR_INVALID,
                                   "%s has a last axis of %zu, and a matrix has 1, 2, 3, 4, 8 or 16 channels%s",
                                   input->name, sizes[2], is_3d ? "" : "; for a 3-D matrix add :3d");
}

bool cli_npy_decode(const cli_input *input, cli_array *array, clkiln_error **error)
{
    clkiln_npy *npy = clkiln_npy_describe(input->bytes, input->size, input->name, error);
    bool is_read = npy && take_shape(input, npy, array, error) && cli_array_alloc(array, input->name, error) &&
                   clkiln_npy_unpack(input->bytes, input->size, array->data, error) == CLKILN_OK;
    clkiln_free(npy);
    return is_read;
}

bool cli_npy_write(cli_output *output, const cli_array *array, clkiln_error **error)
{
    size_t channels = clkiln_type_channels(array->type), shape[CLKILN_NPY_MAX_AXES], axes = 0;
    bool has_channels = channels > 1 || array->has_channel_axis;
    if (array->slices)
        shape[axes++] = array->slices;
    if (!array->is_1d || array->rows != 1 || array->slices || has_channels)
        shape[axes++] = array->rows;
    shape[axes++] = array->cols;
    if (has_channels)
        shape[axes++] = channels;
    char header[CLKILN_NPY_MAX_HEADER];
    fwrite(header, 1, clkiln_npy_header(clkiln_type_depth(array->type), shape, axes, header, error), output->file);
    fwrite(array->data, 1, cli_array_bytes(array), output->file);
    return cli_output_flush(output, error);
}
