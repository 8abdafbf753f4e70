/* The arguments that the host has given its kernels. OpenCL has no call that reads them back, so the layer keeps them,
 * and keeps a list of the memory objects and samplers, to tell a handle from a number. */
#ifndef KILN_LAYER_ARGUMENTS_H
#define KILN_LAYER_ARGUMENTS_H

#include "base/buffer.h"

#include <CL/cl_icd.h>

typedef enum kiln_host_arg_kind {
    KILN_HOST_UNSET,
    KILN_HOST_VALUE,    /* bytes; these may be a null pointer, or a handle that an extension has made */
    KILN_HOST_NO_VALUE, /* only a size: local memory, or a null pointer */
    KILN_HOST_BUFFER,
    KILN_HOST_IMAGE,
    KILN_HOST_PIPE,
    KILN_HOST_SAMPLER,
    KILN_HOST_SVM,
} kiln_host_arg_kind;

typedef struct kiln_host_arg {
    kiln_host_arg_kind kind;
    size_t size;
    void *bytes; /* what clSetKernelArg was given; NULL for no value and for SVM */
    union {
        cl_mem memory;
        cl_sampler sampler;
    };
} kiln_host_arg;

typedef struct kiln_host_args {
    kiln_host_arg *items; /* one for each parameter */
    size_t count;
    bool has_indirect_svm; /* clSetKernelExecInfo has let the kernel reach memory that is no argument */
} kiln_host_args;

/* Comes after kiln_intercept_kernels, whose functions it wraps. */
void kiln_intercept_arguments(cl_icd_dispatch *table);

/* NULL if the layer does not know the kernel. It is valid until the host next sets an argument of the kernel or
 * releases it, which OpenCL forbids while another thread launches it. */
const kiln_host_args *kiln_host_args_of(cl_kernel kernel);

#endif
