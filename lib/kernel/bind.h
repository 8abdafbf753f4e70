/* Checking arguments against a signature and handing them to the driver. */
#ifndef KILN_KERNEL_BIND_H
#define KILN_KERNEL_BIND_H

#include "memory/image.h"
#include "program/entry-point.h"

enum {
    KILN_MAX_MAT_FIELDS = 6
};

/* The numbers that follow a matrix's pointer. */
typedef struct kiln_mat_fields {
    size_t count;
    size_t address_count; /* the first so many are steps and the offset */
    uint64_t values[KILN_MAX_MAT_FIELDS];
    const char *const *names;
} kiln_mat_fields;

void kiln_expand(const clkiln_arg *arg, kiln_mat_fields *fields);

/* Whether a matrix argument is an array that goes as a pointer to its first element. */
static inline bool kiln_passes_array(const clkiln_arg *arg)
{
    return kiln_is_array(&arg->value.mat->layout) &&
           !(arg->flags & (CLKILN_AS_MATRIX | CLKILN_NO_SIZE | CLKILN_IGNORE_OFFSET));
}

/* A sub-buffer must start at a multiple of so many bytes. */
static inline size_t kiln_base_alignment(const clkiln_device *device)
{
    size_t bytes = (size_t)kiln_device_value(device, CLKILN_PROPERTY_BASE_ALIGNMENT_BITS) / 8;
    return bytes ? bytes : 1;
}

static inline bool kiln_is_misaligned_slice(const clkiln_device *device, const clkiln_arg *arg)
{
    const clkiln_mat *mat = arg->value.mat;
    return arg->kind == CLKILN_ARG_MAT && mat && kiln_passes_array(arg) && mat->layout.offset && mat->layout.span &&
           mat->layout.offset % kiln_base_alignment(device);
}

/* cols * wscale / iwscale. */
static inline uint64_t kiln_scaled_cols(const clkiln_arg *arg)
{
    uint64_t cols = arg->value.mat->layout.cols;
    if (arg->wscale > 1 && __builtin_mul_overflow(cols, arg->wscale, &cols))
        return UINT64_MAX;
    return arg->iwscale > 1 ? cols / arg->iwscale : cols;
}

/* The binding of some arguments from some parameter on. It needs the entry point's lock. */
typedef struct kiln_binding {
    kiln_entry_point *point;
    const clkiln_arg *args;
    size_t arg_count, first_param;
    bool will_run; /* on a grid that is not empty */
    bool is_only_checked;
    size_t next_param;
    bool has_sub_buffers;
    uint64_t local_bytes;
    clkiln_error **error;
} kiln_binding;

clkiln_status kiln_bind(kiln_binding *binding);

void kiln_release_sub_buffers(kiln_entry_point *point);

/* Comes before the lock is given up, since a sub-buffer would keep all of a matrix's memory. */
static inline void kiln_unbind(const kiln_binding *binding)
{
    if (binding->has_sub_buffers)
        kiln_release_sub_buffers(binding->point);
}

/* Raises CLKILN_ERROR_SIGNATURE for next_param, with the arguments' expansion beside the signature. */
clkiln_status kiln_mismatch(const kiln_binding *binding, const char *format, ...) KILN_PRINTF(2, 3);
/* The same, as "wants ..., and is given ...". arg is NULL for none; field is the part of a matrix that is meant. */
clkiln_status kiln_wrong_kind(const kiln_binding *binding, const clkiln_arg *arg, const char *field);
/* The same for an array whose elements are not what the pointer points to. */
clkiln_status kiln_wrong_elements(const kiln_binding *binding, const clkiln_arg *arg);

#endif
