#include "ops/registry.h"

#include "base/api.h"

extern const kiln_op_table kiln_conversion_ops, kiln_colour_ops, kiln_arithmetic_ops, kiln_lookup_ops,
    kiln_threshold_ops, kiln_reduction_ops, kiln_histogram_ops, kiln_clahe_ops, kiln_smoothing_ops, kiln_median_ops,
    kiln_bilateral_ops, kiln_derivative_ops, kiln_morphology_ops, kiln_canny_ops, kiln_warp_ops, kiln_lens_ops,
    kiln_resize_ops, kiln_pyramid_ops, kiln_pad_ops, kiln_integral_ops, kiln_blob_ops, kiln_matching_ops, kiln_fft_ops,
    kiln_yuv_ops, kiln_bayer_ops, kiln_tensor_ops;

const kiln_op_table *const kiln_op_tables[] = {&kiln_conversion_ops, &kiln_colour_ops,    &kiln_arithmetic_ops,
                                               &kiln_lookup_ops,     &kiln_threshold_ops, &kiln_reduction_ops,
                                               &kiln_histogram_ops,  &kiln_clahe_ops,     &kiln_smoothing_ops,
                                               &kiln_median_ops,     &kiln_bilateral_ops, &kiln_derivative_ops,
                                               &kiln_morphology_ops, &kiln_canny_ops,     &kiln_warp_ops,
                                               &kiln_lens_ops,       &kiln_resize_ops,    &kiln_pyramid_ops,
                                               &kiln_pad_ops,        &kiln_integral_ops,  &kiln_blob_ops,
                                               &kiln_matching_ops,   &kiln_fft_ops,       &kiln_yuv_ops,
                                               &kiln_bayer_ops,      &kiln_tensor_ops,    NULL};

const clkiln_op *clkiln_op_at(size_t index)
{
    for (const kiln_op_table *const *table = kiln_op_tables; *table; index -= (*table++)->count)
        if (index < (*table)->count)
            return &(*table)->rows[index].info;
    return NULL;
}

static bool is_spelled(const char *name, const char *given)
{
    while (*name &&
           (*given == *name || (*given == '_' && *name == '-') || (*name >= 'a' && *given == *name - 'a' + 'A')))
        name++, given++;
    return !*name && !*given;
}

const clkiln_op *clkiln_op_find(const char *name, clkiln_error **error)
{
    if (KILN_ENTER(error, name, "a name") != CLKILN_OK)
        return NULL;
    for (size_t i = 0; clkiln_op_at(i); i++)
        if (is_spelled(clkiln_op_at(i)->name, name))
            return clkiln_op_at(i);
    kiln_buffer similar = {0};
    for (size_t i = 0; strlen(name) > 2 && clkiln_op_at(i); i++)
        if (strcasestr(clkiln_op_at(i)->name, name) || strncasecmp(clkiln_op_at(i)->name, name, 4) == 0)
            kiln_buffer_printf(&similar, "%s%s", similar.size ? ", " : "; similar names are ", clkiln_op_at(i)->name);
    kiln_raise(error, CLKILN_ERROR_NOT_FOUND, "there is no primitive named '%s'%s", name, kiln_buffer_text(&similar));
    kiln_buffer_free(&similar);
    return NULL;
}

size_t clkiln_op_shapes_sized(const clkiln_op *op, const clkiln_mat_desc *picture, clkiln_mat_desc *inputs,
                              size_t *output_count, size_t desc_size)
{
    clkiln_mat_desc ours[CLKILN_MAX_OP_MATS];
    if (!op || !inputs || KILN_DESC_READ(ours, picture, NULL) != CLKILN_OK)
        return 0;
    const kiln_primitive *row = (const kiln_primitive *)op;
    size_t channels = clkiln_type_channels(ours->type);
    size_t count = op->least_inputs < op->most_inputs ? channels : op->least_inputs + !op->least_inputs;
    ours->struct_size = desc_size;
    for (size_t i = 1; i < CLKILN_MAX_OP_MATS; i++)
        ours[i] = ours[0];
    if (row->example_inputs)
        row->example_inputs(ours);
    KILN_ARRAY_WRITE(inputs, desc_size, ours, CLKILN_MAX_OP_MATS);
    if (output_count)
        *output_count = op->least_outputs > 1 ? channels : op->most_outputs;
    return count >= op->least_inputs && count <= CLKILN_MAX_OP_MATS && kiln_op_takes(op, ours->type) ? count : 0;
}
