/* Arguments that are set one by one. A handle keeps them, and a launch then binds them like any others. */
#include "kernel/bind.h"
#include "kernel/kernel.h"

#include <stdlib.h>

struct kiln_param_range {
    size_t first, end;
    void *copy; /* of what the argument pointed to */
};

void kiln_arg_unref(const clkiln_arg *arg)
{
    if (arg->kind == CLKILN_ARG_MAT)
        clkiln_mat_unref(arg->value.mat);
    else if (arg->kind == CLKILN_ARG_IMAGE)
        clkiln_image_unref(arg->value.image);
    else if (arg->kind == CLKILN_ARG_SAMPLER)
        clkiln_sampler_unref(arg->value.sampler);
}

static void release(const clkiln_arg *arg, const struct kiln_param_range *range)
{
    kiln_arg_unref(arg);
    free(range->copy);
}

static bool retain(clkiln_arg *arg, struct kiln_param_range *range)
{
    if (arg->kind == CLKILN_ARG_MAT) {
        clkiln_mat_ref(arg->value.mat);
    } else if (arg->kind == CLKILN_ARG_IMAGE) {
        clkiln_image_ref(arg->value.image);
    } else if (arg->kind == CLKILN_ARG_SAMPLER) {
        clkiln_sampler_ref(arg->value.sampler);
    } else if (kiln_pointed_size(arg)) {
        size_t size = kiln_pointed_size(arg);
        range->copy = malloc(size);
        if (!range->copy)
            return false;
        arg->value.bytes = memcpy(range->copy, arg->value.bytes, size);
    }
    return true;
}

/* It replaces every argument that it overlaps. */
static void insert(clkiln_kernel *kernel, clkiln_arg arg, struct kiln_param_range range)
{
    size_t from = 0;
    while (from < kernel->stored_count && kernel->ranges[from].end <= range.first)
        from++;
    size_t to = from;
    for (; to < kernel->stored_count && kernel->ranges[to].first < range.end; to++)
        release(&kernel->stored[to], &kernel->ranges[to]);
    size_t after = kernel->stored_count - to;
    memmove(&kernel->stored[from + 1], &kernel->stored[to], after * sizeof arg);
    memmove(&kernel->ranges[from + 1], &kernel->ranges[to], after * sizeof range);
    kernel->stored[from] = arg;
    kernel->ranges[from] = range;
    kernel->stored_count = from + 1 + after;
}

int clkiln_kernel_set_sized(clkiln_kernel *kernel, int index, const clkiln_arg *arg, size_t arg_size,
                            clkiln_error **error)
{
    clkiln_arg copy;
    if (KILN_ENTER_CL(error, kernel && arg, "a kernel and an argument") != CLKILN_OK ||
        KILN_STRUCT_READ(&copy, arg, arg_size, error) != CLKILN_OK)
        return -1;
    kiln_entry_point *point = kernel->point;
    size_t count = point->signature->param_count;
    if (index < 0 || (size_t)index >= count) {
        kiln_raise(error, CLKILN_ERROR_SIGNATURE, "kernel %s has %zu parameters, and none at index %d",
                   point->signature->name, count, index);
        return -1;
    }
    kiln_binding binding = {
        .point = point, .args = &copy, .arg_count = 1, .first_param = (size_t)index, .error = error};
    pthread_mutex_lock(&point->lock);
    clkiln_status status = kiln_bind(&binding);
    kiln_unbind(&binding);
    pthread_mutex_unlock(&point->lock);
    if (status != CLKILN_OK)
        return -1;
    if (!kernel->stored)
        kernel->stored = calloc(count, sizeof *kernel->stored);
    if (!kernel->ranges)
        kernel->ranges = calloc(count, sizeof *kernel->ranges);
    struct kiln_param_range range = {.first = (size_t)index, .end = binding.next_param};
    if (!kernel->stored || !kernel->ranges || !retain(&copy, &range)) {
        kiln_raise_memory(error);
        return -1;
    }
    insert(kernel, copy, range);
    return (int)range.end;
}

clkiln_status kiln_stored_args_check(const clkiln_kernel *kernel, clkiln_error **error)
{
    kiln_binding filled = {.point = kernel->point, .args = kernel->stored, .error = error};
    for (; filled.arg_count < kernel->stored_count && kernel->ranges[filled.arg_count].first == filled.next_param;
         filled.arg_count++)
        filled.next_param = kernel->ranges[filled.arg_count].end;
    return filled.next_param == kernel->point->signature->param_count ? CLKILN_OK
                                                                      : kiln_mismatch(&filled, "has not been set");
}

void kiln_stored_args_free(clkiln_kernel *kernel)
{
    for (size_t i = 0; i < kernel->stored_count; i++)
        release(&kernel->stored[i], &kernel->ranges[i]);
    free(kernel->stored);
    free(kernel->ranges);
}
