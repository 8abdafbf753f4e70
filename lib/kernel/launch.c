#include "kernel/launch.h"

#include "context/work.h"
#include "kernel/bind.h"
#include "kernel/capture.h"
#include "kernel/checked.h"
#include "kernel/guard.h"
#include "kernel/kernel.h"
#include "kernel/slices.h"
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

/* It needs the entry point's lock, unless that is private. */
static inline clkiln_status bind_and_fit(kiln_entry_point *point, const clkiln_launch_desc *desc, kiln_grid *grid,
                                         bool is_only_checked, kiln_binding *binding, clkiln_error **error)
{
    *binding = (kiln_binding){.point = point,
                              .is_only_checked = is_only_checked,
                              .args = desc->args,
                              .arg_count = desc->arg_count,
                              .will_run = !grid->is_empty,
                              .error = error};
    clkiln_status status = bind_all(binding, error);
    return status == CLKILN_OK && !grid->is_empty ? kiln_grid_fit(point, grid, error) : status;
}

static inline clkiln_status plan_grid(const clkiln_kernel *kernel, const clkiln_launch_desc *desc, kiln_grid *grid,
                                      clkiln_error **error)
{
    const kiln_entry_point *point = kernel->point;
    clkiln_status status = kernel->check_launch ? kernel->check_launch(kernel->restriction, desc, error) : CLKILN_OK;
    return status == CLKILN_OK ? kiln_grid_plan(point->build->context->device, point->signature, desc, grid, error)
                               : status;
}

static void record_shape(const kiln_entry_point *point, const kiln_grid *grid)
{
    kiln_record(point->build, &(kiln_kernel_shape){point->signature->name, grid->shape});
}

clkiln_status kiln_launch_directly(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                   clkiln_error **error)
{
    if (kiln_has_misaligned_slice(queue->context->device, desc))
        return kiln_launch_on_copies(queue, kernel, desc, kiln_launch_directly, error);
    kiln_entry_point *point = kernel->point;
    kiln_grid grid;
    kiln_work work;
    clkiln_status status = plan_grid(kernel, desc, &grid, error);
    if (status == CLKILN_OK)
        status = use_matrices(queue, desc, error);
    if (status == CLKILN_OK)
        status = kiln_work_begin(&work, queue, (kiln_order){desc->wait, desc->wait_count, desc->event}, error);
    if (status != CLKILN_OK)
        return status;

    kiln_binding binding;
    pthread_mutex_lock(&point->lock);
    status = bind_and_fit(point, desc, &grid, false, &binding, error);
    if (status == CLKILN_OK && !grid.is_empty)
        status = enqueue(point, desc, &grid, &work, error);
    bool is_new = status == CLKILN_OK && !grid.is_empty && kiln_entry_point_note(point, &grid.shape);
    kiln_unbind(&binding);
    pthread_mutex_unlock(&point->lock);

    if (is_new)
        record_shape(point, &grid);
    return status == CLKILN_OK ? kiln_work_end(&work, "launch", point->signature->name, error) : status;
}

static clkiln_status launch_checked(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                    clkiln_error **error)
{
    if (kiln_has_misaligned_slice(queue->context->device, desc))
        return kiln_launch_on_copies(queue, kernel, desc, launch_checked, error);
    kiln_grid grid;
    clkiln_status status = plan_grid(kernel, desc, &grid, error);
    if (status == CLKILN_OK)
        status = use_matrices(queue, desc, error);
    if (status != CLKILN_OK)
        return status;
    return grid.is_empty ? kiln_launch_directly(queue, kernel, desc, error)
                         : kiln_launch_on_shadows(queue, kernel, desc, kiln_launch_directly, error);
}

/* Every launch on an observed queue comes here, a graph's too, with its caller's own matrices. */
static __attribute__((cold, noinline)) clkiln_status launch_observed(clkiln_queue *queue, const clkiln_kernel *kernel,
                                                                     const clkiln_launch_desc *desc,
                                                                     clkiln_error **error)
{
    kiln_launch_fn *launch = queue->context->is_checked ? launch_checked : kiln_launch_directly;
    if (queue->context->capture && kiln_launch_check(kernel, desc, NULL) == CLKILN_OK)
        return kiln_capture_launch(queue, kernel, desc, launch, error);
    return launch(queue, kernel, desc, error);
}

clkiln_status kiln_launch_read(const clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                               size_t arg_size, clkiln_launch_desc *ours, void **converted, clkiln_error **error)
{
    static const char function[] = "clkiln_launch_sized";
    clkiln_status status =
        kiln_enter_cl(error, queue && kernel && desc, function, "a queue, a kernel and a descriptor");
    if (status == CLKILN_OK)
        status = kiln_desc_read(ours, sizeof *ours, desc, function, error);
    if (status == CLKILN_OK)
        status = kiln_enter(error, ours->args || !ours->arg_count, function, ".args if .arg_count is not 0");
    if (status != CLKILN_OK)
        return status;
    if (kernel->point->build->context != queue->context)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "kernel %s is of another context than the queue",
                         kernel->point->signature->name);
    if (ours->arg_count && arg_size != sizeof *ours->args)
        return kiln_array_read(&ours->args, ours->arg_count, sizeof *ours->args, arg_size, converted, function, error);
    if (ours->arg_count || !kernel->stored_count)
        return CLKILN_OK;
    ours->args = kernel->stored;
    ours->arg_count = kernel->stored_count;
    return kiln_stored_args_check(kernel, error);
}

clkiln_status clkiln_launch_sized(clkiln_queue *queue, clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                  size_t arg_size, clkiln_error **error)
{
    if (kiln_is_recording(queue))
        return KILN_RECORD_CALL(queue, launch, __func__, error, kernel, desc, arg_size);
    clkiln_launch_desc ours;
    void *converted = NULL;
    clkiln_status status = kiln_launch_read(queue, kernel, desc, arg_size, &ours, &converted, error);
    if (status == CLKILN_OK)
        status = queue->is_observed ? launch_observed(queue, kernel, &ours, error)
                                    : kiln_launch_directly(queue, kernel, &ours, error);
    free(converted);
    return status;
}

clkiln_status kiln_launch_check(const clkiln_kernel *kernel, const clkiln_launch_desc *desc, clkiln_error **error)
{
    kiln_grid grid;
    kiln_binding binding;
    clkiln_status status = plan_grid(kernel, desc, &grid, error);
    if (status != CLKILN_OK)
        return status;
    pthread_mutex_lock(&kernel->point->lock);
    status = bind_and_fit(kernel->point, desc, &grid, true, &binding, error);
    kiln_unbind(&binding);
    pthread_mutex_unlock(&kernel->point->lock);
    return status == CLKILN_OK ? kiln_check_slices(kernel, desc->args, desc->arg_count, error) : status;
}

clkiln_status kiln_bound_launch_init(kiln_bound_launch *launch, clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                     clkiln_error **error)
{
    clkiln_error *failure = NULL;
    *launch = (kiln_bound_launch){.kernel = clkiln_kernel_ref(kernel),
                                  .point = kiln_entry_point_new_private(kernel->point, &failure),
                                  .desc = *desc};
    /* Reading it again would mean parsing the source for each launch. */
    const kiln_guard *guard = kernel->point->guard;
    kiln_guard *copy = launch->point && guard ? kiln_allocated(malloc(sizeof *copy), &failure) : NULL;
    if (copy)
        launch->point->guard = memcpy(copy, guard, sizeof *copy);
    return kiln_forward(error, failure);
}

void kiln_bound_launch_clear(kiln_bound_launch *launch)
{
    kiln_entry_point_free(launch->point);
    clkiln_kernel_unref(launch->kernel);
    *launch = (kiln_bound_launch){0};
}

clkiln_status kiln_bound_launch_bind(kiln_bound_launch *launch, clkiln_error **error)
{
    const kiln_shape before = launch->grid.shape;
    kiln_binding binding;
    clkiln_status status = plan_grid(launch->kernel, &launch->desc, &launch->grid, error);
    if (status == CLKILN_OK)
        status = bind_and_fit(launch->point, &launch->desc, &launch->grid, false, &binding, error);
    launch->is_noted &= memcmp(&before, &launch->grid.shape, sizeof before) == 0;
    return status;
}

static void note_shape(kiln_bound_launch *launch)
{
    kiln_entry_point *shared = launch->kernel->point;
    pthread_mutex_lock(&shared->lock);
    bool is_new = kiln_entry_point_note(shared, &launch->grid.shape);
    pthread_mutex_unlock(&shared->lock);
    if (is_new)
        record_shape(shared, &launch->grid);
    launch->is_noted = true;
}

clkiln_status kiln_bound_launch_enqueue(kiln_bound_launch *launch, clkiln_queue *queue, clkiln_error **error)
{
    kiln_work work;
    if (launch->grid.is_empty)
        return CLKILN_OK;
    if (queue->is_observed)
        return launch_observed(queue, launch->kernel, &launch->desc, error);
    if (launch->is_noted && launch->grid.later_width)
        launch->grid.global[0] = launch->grid.later_width;
    kiln_work_begin(&work, queue, (kiln_order){0}, error);
    clkiln_status status = enqueue(launch->point, &launch->desc, &launch->grid, &work, error);
    if (status != CLKILN_OK)
        return status;
    if (!launch->is_noted)
        note_shape(launch);
    return kiln_work_end(&work, "launch", launch->point->signature->name, error);
}
