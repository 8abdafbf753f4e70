#ifndef KILN_KERNEL_KERNEL_H
#define KILN_KERNEL_KERNEL_H

#include "program/entry-point.h"

struct clkiln_kernel {
    kiln_refs refs;
    clkiln_program *program;
    kiln_entry_point *point;
    /* From clkiln_kernel_set: the arguments in the order of their parameters, and which parameters each fills. */
    clkiln_arg *stored;
    struct kiln_param_range *ranges;
    size_t stored_count;
    /* Set on a winner's handle if the winner is right only on some shapes. restriction is freed with the handle. */
    clkiln_status (*check_launch)(const void *restriction, const clkiln_launch_desc *desc, clkiln_error **error);
    void *restriction;
};

/* The bytes that an argument points to, or 0 if it is a handle or has its value in itself. */
static inline size_t kiln_pointed_size(const clkiln_arg *arg)
{
    bool points = arg->kind == CLKILN_ARG_VECTOR || arg->kind == CLKILN_ARG_BYTES || arg->kind == CLKILN_ARG_CONSTANT;
    return points ? arg->size * (arg->kind == CLKILN_ARG_VECTOR ? sizeof(double) : 1) : 0;
}

/* Drops the reference to an argument's matrix, image or sampler. */
void kiln_arg_unref(const clkiln_arg *arg);

/* Fails unless the stored arguments fill every parameter. */
clkiln_status kiln_stored_args_check(const clkiln_kernel *kernel, clkiln_error **error);
void kiln_stored_args_free(clkiln_kernel *kernel);

#endif
