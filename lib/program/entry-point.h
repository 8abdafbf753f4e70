/* One kernel of a build, shared by every handle on it. */
#ifndef KILN_PROGRAM_ENTRY_POINT_H
#define KILN_PROGRAM_ENTRY_POINT_H

#include "program/build.h"

#include <clkiln/kernel.h>

enum {
    KILN_MAX_SHAPES = 32
};

/* What the driver's kernel has as one argument, so that it is not set again. */
typedef struct kiln_slot {
    bool is_set;
    uint64_t word;        /* a value of up to 8 bytes, an object's serial, or a size of local memory */
    unsigned char *bytes; /* room for a larger value */
    cl_mem table;         /* made from table_bytes for clkiln_arg_constant; or without those, a launch's sub-buffer */
    kiln_buffer table_bytes;
} kiln_slot;

typedef struct kiln_guard kiln_guard;

struct kiln_entry_point {
    kiln_build *build;
    const kiln_signature *signature;
    clkiln_kernel_info info;

    pthread_mutex_t lock; /* held from setting arguments until the launch is queued */
    cl_kernel id;
    kiln_guard *_Atomic guard;          /* one allocation, or NULL until it is read */
    kiln_shape shapes[KILN_MAX_SHAPES]; /* that it was launched in */
    size_t shape_count;
    kiln_slot slots[];
};

/* Lends it for as long as the build lives. */
clkiln_status kiln_entry_point_get(kiln_build *build, const kiln_signature *signature, kiln_entry_point **point,
                                   clkiln_error **error);
void kiln_entry_points_free(kiln_build *build);

/* Another driver's kernel for the same entry point, whose arguments stay as its one owner sets them. */
kiln_entry_point *kiln_entry_point_new_private(const kiln_entry_point *shared, clkiln_error **error);
void kiln_entry_point_free(kiln_entry_point *point);

/* Needs the entry point's lock. Returns whether the shape is new to it. */
bool kiln_entry_point_note(kiln_entry_point *point, const kiln_shape *shape);

/* Appends a kiln_kernel_shape for each way in which the build's kernels were launched. */
void kiln_build_shapes(kiln_build *build, kiln_buffer *shapes);

#endif
