/* The shape of a launch, and how it differs from the shape that was swept. */
#ifndef KILN_TUNE_SHAPE_H
#define KILN_TUNE_SHAPE_H

#include "base/error.h"

#include <clkiln/tune.h>

enum {
    KILN_SLICES,
    KILN_ROWS,
    KILN_COLS,
    KILN_AXES,
    KILN_NO_AXIS = KILN_AXES
};

enum {
    KILN_MAX_SHAPE_ARGS = 128,
    KILN_ALL_SHAPES = (1U << CLKILN_SHAPE_KINDS) - 1,
    /* Differences that no check covers. A winner is not returned for either, but one that is kept may be launched on a
     * distant shape. */
    KILN_DISTANT = 1U << CLKILN_SHAPE_KINDS,
    KILN_UNLIKE = KILN_DISTANT << 1
};

/* A shape's type is a clkiln_type, or one of these plus a number. Files of winners hold them. */
enum {
    KILN_AT_LEAST_TYPE = 1 << 16, /* plus the dimensions of the grid */
    KILN_STRUCT_TYPE = 1 << 17    /* plus the size of an array's structs */
};

/* An argument. An integer has only its value, in sides[0], and the rest of what is no matrix or image is zeros. */
typedef struct kiln_arg_shape {
    size_t type, sides[KILN_AXES];
    size_t step, slice_step, offset; /* zeros if it is packed and starts on a page */
} kiln_arg_shape;

typedef struct kiln_launch_shape {
    kiln_arg_shape over; /* or an .at_least grid, as if it were a matrix with a pixel for each work-item */
    size_t arg_count;    /* 0 if they are not known */
    kiln_arg_shape args[KILN_MAX_SHAPE_ARGS];
} kiln_launch_shape;

/* Arguments past the limit make all of them unknown. */
void kiln_shape_of_launch(const clkiln_launch_desc *launch, kiln_launch_shape *shape);
/* The same, keeping only those integers that equal one of its sizes: the kernel may take its size from them. */
void kiln_shape_of_sweep(const clkiln_rig_desc *sweep, kiln_launch_shape *shape);

static inline bool kiln_has_offset(const clkiln_rig_desc *sweep)
{
    return sweep->offset[0] || sweep->offset[1] || sweep->offset[2];
}

static inline bool kiln_has_over(const kiln_launch_shape *shape)
{
    return shape->over.sides[KILN_SLICES] != 0;
}

static inline bool kiln_is_grid(const kiln_arg_shape *shape)
{
    return shape->type > KILN_AT_LEAST_TYPE && shape->type < KILN_STRUCT_TYPE;
}

static inline bool kiln_has_at_least(const kiln_launch_shape *shape)
{
    return kiln_is_grid(&shape->over);
}

/* The axis of the .at_least grid whose size an integer argument of a sweep gives; or KILN_NO_AXIS. */
unsigned kiln_axis_of_integer(const kiln_launch_shape *swept, size_t argument);

/* Half the base-2 logarithm of the pixels, rounded down. */
size_t kiln_size_class(const kiln_launch_shape *shape);

/* The axis of .over whose length a side of a matrix shares, and so changes with; or KILN_NO_AXIS. */
unsigned kiln_leading_axis(const size_t over[KILN_AXES], unsigned axis, size_t side);

/* What a winner must have passed to serve a launch: a bit for each clkiln_shape_kind, and the two above. It is 0 for
 * the shape that was swept. */
unsigned kiln_shape_difference(const kiln_launch_shape *swept, const kiln_launch_shape *launch);

#endif
