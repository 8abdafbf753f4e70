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

#endif
