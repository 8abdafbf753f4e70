#include "cli/snapshot.h"

#include "cli/io/array.h"

#include <stdlib.h>

static cli_array shape_of(const clkiln_arg *arg)
{
    if (arg->kind == CLKILN_ARG_IMAGE && arg->value.image) {
        const clkiln_image_desc *image = clkiln_image_shape(arg->value.image);
        return (cli_array){.slices = image->slices, .rows = image->rows, .cols = image->cols, .type = image->type};
    }
    const clkiln_mat *mat = arg->kind == CLKILN_ARG_MAT ? arg->value.mat : NULL;
    return (cli_array){.slices = clkiln_mat_dims(mat) == 3 ? clkiln_mat_slices(mat) : 0,
                       .rows = clkiln_mat_rows(mat),
                       .cols = clkiln_mat_cols(mat),
                       .type = clkiln_mat_type(mat)};
}

size_t cli_arg_bytes(const clkiln_arg *arg)
{
    cli_array shape = shape_of(arg);
    size_t struct_size = arg->kind == CLKILN_ARG_MAT && !shape.type ? clkiln_array_element_size(arg->value.mat) : 0;
    return struct_size ? shape.cols * struct_size : cli_array_bytes(&shape);
}

cli_snapshot cli_snapshot_take(clkiln_queue *queue, const clkiln_launch_desc *launch, clkiln_error **error)
{
    cli_snapshot snapshot = {launch->args, cli_alloc(launch->arg_count, sizeof(clkiln_mat *)), launch->arg_count};
    clkiln_context *context = clkiln_queue_context(queue);
    for (size_t i = 0; !*error && i < snapshot.count; i++) {
        const clkiln_arg *arg = &snapshot.args[i];
        if (arg->flags & CLKILN_READ_ONLY || !cli_arg_bytes(arg))
            continue;
        cli_array shape = shape_of(arg);
        snapshot.copies[i] = shape.type ? clkiln_mat_new(context,
                                                         CLKILN_MAT(.slices = shape.slices, .rows = shape.rows,
                                                                    .cols = shape.cols, .type = shape.type),
                                                         error)
                                        : clkiln_array_new_structs(context, clkiln_array_element_size(arg->value.mat),
                                                                   shape.cols, NULL, error);
        if (arg->kind == CLKILN_ARG_IMAGE)
            clkiln_image_copy_to(queue, arg->value.image, snapshot.copies[i], error);
        else
            clkiln_mat_copy(queue, arg->value.mat, snapshot.copies[i], error);
    }
    return snapshot;
}

void cli_snapshot_restore(const cli_snapshot *snapshot, clkiln_queue *queue, clkiln_error **error)
{
    for (size_t i = 0; i < snapshot->count; i++) {
        const clkiln_arg *arg = &snapshot->args[i];
        if (snapshot->copies[i] && arg->kind == CLKILN_ARG_IMAGE)
            clkiln_image_copy_from(queue, arg->value.image, snapshot->copies[i], error);
        else if (snapshot->copies[i])
            clkiln_mat_copy(queue, snapshot->copies[i], arg->value.mat, error);
    }
}

void cli_snapshot_free(cli_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->count; i++)
        clkiln_mat_unref(snapshot->copies[i]);
    free(snapshot->copies);
    *snapshot = (cli_snapshot){0};
}
