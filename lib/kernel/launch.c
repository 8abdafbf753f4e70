#include "context/work.h"
#include "kernel/bind.h"
#include "kernel/grid.h"
#include "kernel/kernel.h"
#include "program/record.h"

#include <inttypes.h>
#include <stdlib.h>

static clkiln_status use_matrices(clkiln_queue *queue, const clkiln_launch_desc *desc, clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    for (size_t i = 0; status == CLKILN_OK && i < desc->arg_count; i++)
        if (desc->args[i].kind == CLKILN_ARG_MAT && desc->args[i].value.mat)
            status = kiln_mat_use(desc->args[i].value.mat, queue, error);
    return status;
}

/* PoCL aborts the process on too much local memory, so it is not left to the driver. */
static clkiln_status bind_all(kiln_binding *binding, clkiln_error **error)
{
    const kiln_entry_point *point = binding->point;
    clkiln_status status = kiln_bind(binding);
    if (status == CLKILN_OK && binding->next_param < point->signature->param_count)
        return kiln_wrong_kind(binding, NULL, NULL);
    const clkiln_device *device = point->build->context->device;
    uint64_t local = binding->local_bytes + point->info.local_memory,
             limit = kiln_device_value(device, CLKILN_PROPERTY_LOCAL_MEMORY);
    /* NVIDIA counts a byte for a kernel that declares none. */
    if (status == CLKILN_OK && local > limit &&
        (binding->local_bytes > limit || point->info.local_memory > sizeof(uint64_t)))
        return KILN_FAIL(error, CLKILN_ERROR_LIMIT,
                         "kernel %s needs %" PRIu64 " bytes of local memory, and %s has %" PRIu64,
                         point->signature->name, local, clkiln_device_name(device), limit);
    return status;
}

static clkiln_status fail_launch(const kiln_entry_point *point, const kiln_grid *grid, cl_int code,
                                 clkiln_error **error)
{
    const size_t *local = grid->shape.local;
    if (local[0] * local[1] * local[2] > point->info.max_work_group &&
        (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES))
        return KILN_FAIL(
            error, CLKILN_ERROR_LIMIT,
            "kernel %s: the driver refuses the work-group %zux%zux%zu (%s); it guarantees only %zu work-items",
            point->signature->name, local[0], local[1], local[2], kiln_cl_name(code), point->info.max_work_group);
    return KILN_CHECK_CL(error, code, "cannot launch %s on a grid of %zux%zux%zu", point->signature->name,
                         grid->global[0], grid->global[1], grid->global[2]);
}

static clkiln_status enqueue(kiln_entry_point *point, const clkiln_launch_desc *desc, const kiln_grid *grid,
                             kiln_work *work, clkiln_error **error)
{
    cl_int code;
    do
        code =
            clEnqueueNDRangeKernel(work->queue->id, point->id, grid->dims, grid->shape.has_offset ? desc->offset : NULL,
                                   grid->global, grid->shape.local[0] ? grid->shape.local : NULL, 0, NULL, work->event);
    while (kiln_work_retry(work, code));
    return code == CL_SUCCESS ? CLKILN_OK : fail_launch(point, grid, code, error);
}

static clkiln_status launch(clkiln_queue *queue, kiln_entry_point *point, const clkiln_launch_desc *desc,
                            clkiln_error **error)
{
    kiln_grid grid;
    kiln_work work;
    clkiln_status status = kiln_grid_plan(queue->context->device, point->signature, desc, &grid, error);
    if (status == CLKILN_OK)
        status = use_matrices(queue, desc, error);
    if (status == CLKILN_OK)
        status = kiln_work_begin(&work, queue, (kiln_order){desc->wait, desc->wait_count, desc->event}, error);
    if (status != CLKILN_OK)
        return status;

    kiln_binding binding = {
        .point = point, .args = desc->args, .arg_count = desc->arg_count, .will_run = !grid.is_empty, .error = error};
    pthread_mutex_lock(&point->lock);
    status = bind_all(&binding, error);
    if (status == CLKILN_OK && !grid.is_empty)
        status = kiln_grid_fit(point, &grid, error);
    if (status == CLKILN_OK && !grid.is_empty)
        status = enqueue(point, desc, &grid, &work, error);
    bool is_new = status == CLKILN_OK && !grid.is_empty && kiln_entry_point_note(point, &grid.shape);
    kiln_unbind(&binding);
    pthread_mutex_unlock(&point->lock);

    if (is_new)
        kiln_record(point->build, &(kiln_kernel_shape){point->signature->name, grid.shape});
    return status == CLKILN_OK ? kiln_work_end(&work, "launch", point->signature->name, error) : status;
}

clkiln_status clkiln_launch_sized(clkiln_queue *queue, clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                  size_t arg_size, clkiln_error **error)
{
    clkiln_launch_desc ours;
    clkiln_status status = KILN_ENTER_CL(error, queue && kernel && desc, "a queue, a kernel and a descriptor");
    if (status == CLKILN_OK)
        status = KILN_DESC_READ(&ours, desc, error);
    if (status == CLKILN_OK)
        status = KILN_ENTER(error, ours.args || !ours.arg_count, ".args if .arg_count is not 0");
    if (status != CLKILN_OK)
        return status;
    if (kernel->point->build->context != queue->context)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "kernel %s is of another context than the queue",
                         kernel->point->signature->name);
    void *converted = NULL;
    if (ours.arg_count) {
        status = KILN_ARRAY_READ(&ours.args, ours.arg_count, arg_size, &converted, error);
    } else if (kernel->stored_count) {
        status = kiln_stored_args_check(kernel, error);
        ours.args = kernel->stored;
        ours.arg_count = kernel->stored_count;
    }
    if (status == CLKILN_OK && kernel->check_launch)
        status = kernel->check_launch(kernel->restriction, &ours, error);
    if (status == CLKILN_OK)
        status = launch(queue, kernel->point, &ours, error);
    free(converted);
    return status;
}
