#include "kernel/capture.h"

#include "context/event.h"
#include "kernel/capturer.h"
#include "kernel/grid.h"
#include "kernel/kernel.h"

#include <clkiln/array.h>

/* A kernel can reach all of a matrix's buffer, but only the elements of an array. */
static void describe_matrix(kiln_capturer *c, size_t index, clkiln_queue *queue, const clkiln_arg *given)
{
    kiln_captured_arg *arg = &c->capture->args[index];
    clkiln_mat *mat = given->value.mat;
    const kiln_layout *layout = &mat->layout;
    bool is_array = kiln_passes_array(given);
    arg->element_size = clkiln_array_element_size(mat);
    arg->shape = *CLKILN_MAT(.slices = layout->is_3d ? layout->slices : 0, .rows = layout->rows, .cols = layout->cols,
                             .type = layout->type, .step = arg->element_size ? 0 : layout->step,
                             .slice_step = layout->is_3d ? layout->slice_step : 0,
                             .offset = is_array || !layout->span ? 0 : layout->offset);
    if (layout->is_3d && !layout->slices) {
        arg->shape.slices = 1;
        arg->shape.rows = 0;
    }
    arg->misalignment = layout->span && !is_array ? mat->storage->misalignment : 0;
    if (layout->span && kiln_mat_use(mat, queue, &c->error) == CLKILN_OK)
        kiln_capturer_set_buffer(c, index, mat->storage->id, is_array ? layout->offset : 0,
                                 is_array ? layout->span : mat->storage->used);
}

static void describe_arg(kiln_capturer *c, size_t index, clkiln_queue *queue, const clkiln_kernel *kernel,
                         const clkiln_arg *args)
{
    clkiln_arg arg = args[index];
    if (arg.kind == CLKILN_ARG_MAT && !(arg.flags & CLKILN_WRITE_ONLY) && !kiln_may_write(kernel, args, index))
        arg.flags |= CLKILN_READ_ONLY;
    kiln_capturer_set(c, index, &kernel->point->signature->params[kiln_param_of(args, index)], arg);
    if (arg.kind == CLKILN_ARG_MAT)
        describe_matrix(c, index, queue, &arg);
    else if (arg.kind == CLKILN_ARG_IMAGE)
        kiln_capturer_set_image(c, index, arg.value.image->id);
    else if (arg.kind == CLKILN_ARG_SAMPLER)
        kiln_capturer_set_sampler(c, index, arg.value.sampler->id);
}

/* The grid stays as the program gave it, since that is what a winner is looked up by. */
static void describe_grid(clkiln_capture_info *info, const clkiln_launch_desc *desc, const kiln_grid *planned)
{
    info->over = kiln_index_of_mat(desc->args, desc->arg_count, desc->over);
    bool covers_other = desc->over && info->over == desc->arg_count;
    memcpy(info->global, covers_other ? planned->global : desc->global,
           (covers_other ? planned->dims : 3) * sizeof *info->global);
    if (!covers_other)
        memcpy(info->per_item, desc->per_item, sizeof info->per_item);
    memcpy(info->at_least, desc->at_least, sizeof info->at_least);
    memcpy(info->local, desc->local, sizeof info->local);
    memcpy(info->offset, desc->offset, sizeof info->offset);
}

clkiln_status kiln_capture_launch(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                  kiln_launch_fn *launch, clkiln_error **error)
{
    clkiln_context *context = queue->context;
    const kiln_entry_point *point = kernel->point;
    kiln_grid grid;
    bool is_taken = kiln_grid_plan(context->device, point->signature, desc, &grid, NULL) == CLKILN_OK &&
                    !grid.is_empty && kiln_capture_request_take(context->capture, point->signature->name);
    kiln_capturer *c = is_taken ? kiln_capturer_new(context->capture, &context->logger, desc->arg_count) : NULL;
    if (!c)
        return launch(queue, kernel, desc, error);
    c->args = desc->args;
    describe_grid(&c->capture->info, desc, &grid);
    for (size_t i = 0; i < desc->arg_count; i++)
        describe_arg(c, i, queue, kernel, desc->args);
    if (desc->wait_count)
        clkiln_queue_wait_for(queue, desc->wait, desc->wait_count, &c->error);
    kiln_capturer_begin(c, point->build,
                        (kiln_capture_order){.queue = queue->id, .must_not_wait = kiln_user_event_is_pending(context)});
    clkiln_status status = launch(queue, kernel, desc, error);
    kiln_capturer_end(c, status == CLKILN_OK              ? KILN_LAUNCH_QUEUED
                         : status == CLKILN_ERROR_INVALID ? KILN_LAUNCH_INVALID
                                                          : KILN_LAUNCH_FAILED);
    return status;
}
