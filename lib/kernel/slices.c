#include "kernel/slices.h"

#include "kernel/kernel.h"
#include "memory/array.h"

#include <stdlib.h>

size_t kiln_param_of(const clkiln_arg *args, size_t index)
{
    size_t param = index;
    for (const clkiln_arg *arg = args; arg < args + index; arg++) {
        kiln_mat_fields fields = {0};
        if (arg->kind == CLKILN_ARG_MAT && arg->value.mat)
            kiln_expand(arg, &fields);
        param += fields.count;
    }
    return param;
}

bool kiln_may_write(const clkiln_kernel *kernel, const clkiln_arg *args, size_t index)
{
    size_t at = kiln_param_of(args, index);
    const kiln_param *param = at < clkiln_kernel_param_count(kernel) ? &kernel->point->signature->params[at] : NULL;
    return !(args[index].flags & CLKILN_READ_ONLY) && !(param && kiln_is_read_only(param));
}

static clkiln_status refuse_overlap(kiln_binding *b, size_t slice, size_t other)
{
    const kiln_signature *signature = b->point->signature;
    size_t param = kiln_param_of(b->args, other);
    b->next_param = kiln_param_of(b->args, slice);
    return kiln_mismatch(b,
                         "is given a slice that overlaps the argument of parameter %zu (%s), and one of the two may be "
                         "written. The slice has to be copied, because it starts at byte %zu and the device can point "
                         "only at multiples of %zu; pass the whole array and an index instead",
                         param, param < signature->param_count ? signature->params[param].name : "none",
                         b->args[slice].value.mat->layout.offset,
                         kiln_base_alignment(b->point->build->context->device));
}

/* Through a copy, the kernel would not see its own writes, and copying back could undo some. */
clkiln_status kiln_check_slices(const clkiln_kernel *kernel, const clkiln_arg *args, size_t count, clkiln_error **error)
{
    kiln_binding binding = {.point = kernel->point, .args = args, .arg_count = count, .error = error};
    for (size_t slice = 0; slice < count; slice++) {
        if (!kiln_is_misaligned_slice(kernel->point->build->context->device, &args[slice]))
            continue;
        for (size_t other = 0; other < count; other++)
            if (other != slice && args[other].kind == CLKILN_ARG_MAT &&
                clkiln_mat_overlap(args[slice].value.mat, args[other].value.mat) &&
                (kiln_may_write(kernel, args, slice) || kiln_may_write(kernel, args, other)))
                return refuse_overlap(&binding, slice, other);
    }
    return CLKILN_OK;
}

/* The launch's event is replaced by one that comes after the copies. */
static void copy_back(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                      const clkiln_arg *copies, clkiln_error **error)
{
    bool has_copied = false;
    for (size_t i = 0; i < desc->arg_count; i++) {
        if (copies[i].value.u != desc->args[i].value.u && kiln_may_write(kernel, desc->args, i)) {
            clkiln_mat_copy(queue, copies[i].value.mat, desc->args[i].value.mat, error);
            has_copied = true;
        }
    }
    if (has_copied && desc->event) {
        clkiln_event_unref(*desc->event);
        *desc->event = clkiln_queue_mark(queue, error);
    }
}

clkiln_status kiln_launch_on_copies(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                    kiln_launch_fn *launch, clkiln_error **error)
{
    clkiln_arg *args = calloc(desc->arg_count, sizeof *args);
    if (!args)
        return KILN_FAIL_MEMORY(error);
    clkiln_error *failure = NULL;
    if (desc->event)
        *desc->event = NULL;
    kiln_check_slices(kernel, desc->args, desc->arg_count, &failure);
    if (desc->wait_count)
        clkiln_queue_wait_for(queue, desc->wait, desc->wait_count, &failure);
    for (size_t i = 0; i < desc->arg_count; i++) {
        args[i] = desc->args[i];
        if (kiln_is_misaligned_slice(queue->context->device, &args[i])) {
            args[i].value.mat = kiln_mat_new_like(queue->context, &args[i].value.mat->layout, &failure);
            clkiln_mat_copy(queue, desc->args[i].value.mat, args[i].value.mat, &failure);
        }
    }
    clkiln_launch_desc on_copies = *desc;
    on_copies.args = args;
    on_copies.wait_count = 0;
    if (!failure && launch(queue, kernel, &on_copies, &failure) == CLKILN_OK)
        copy_back(queue, kernel, desc, args, &failure);
    for (size_t i = 0; i < desc->arg_count; i++)
        if (args[i].value.u != desc->args[i].value.u)
            clkiln_mat_unref(args[i].value.mat);
    free(args);
    return kiln_forward(error, failure);
}
