/* Launching a kernel on slices of arrays that start where the device cannot point. Each goes through a copy. */
#ifndef KILN_KERNEL_SLICES_H
#define KILN_KERNEL_SLICES_H

#include "kernel/bind.h"

static inline bool kiln_has_misaligned_slice(const clkiln_device *device, const clkiln_launch_desc *desc)
{
    for (size_t i = 0; i < desc->arg_count; i++)
        if (kiln_is_misaligned_slice(device, &desc->args[i]))
            return true;
    return false;
}

/* The index of the parameter at which an argument starts. */
size_t kiln_param_of(const clkiln_arg *args, size_t index);
/* Whether the kernel may write the matrix of an argument. If the kernel is NULL, only the argument's flags tell. */
bool kiln_may_write(const clkiln_kernel *kernel, const clkiln_arg *args, size_t index);
/* Refuses a misaligned slice that overlaps another argument, if either may be written. */
clkiln_status kiln_check_slices(const clkiln_kernel *kernel, const clkiln_arg *args, size_t count,
                                clkiln_error **error);

typedef clkiln_status kiln_launch_fn(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                     clkiln_error **error);

/* Calls `launch` with a copy in place of each misaligned slice, and copies back those that the kernel may write. */
clkiln_status kiln_launch_on_copies(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                    kiln_launch_fn *launch, clkiln_error **error);

#endif
