/* The grid and the work-group of a launch. */
#ifndef KILN_KERNEL_GRID_H
#define KILN_KERNEL_GRID_H

#include "program/entry-point.h"

typedef struct kiln_grid {
    unsigned dims;
    bool is_empty;
    bool may_round;   /* it covers a matrix whose size the kernel is given */
    bool is_at_least; /* the caller says that it may be rounded */
    bool has_height;  /* .at_least has a size along y */
    size_t global[3];
    size_t later_width; /* if not 0, global[0] is made longer than this for the first launch in this shape */
    kiln_shape shape;
} kiln_grid;

/* The grid as it was asked for, and the work-group if one was. */
clkiln_status kiln_grid_plan(const clkiln_device *device, const kiln_signature *signature,
                             const clkiln_launch_desc *desc, kiln_grid *grid, clkiln_error **error);
/* Chooses the work-group, and rounds the grid as far as the kernel's guard allows. It needs the entry point's lock, and
 * the launch's arguments bound. */
clkiln_status kiln_grid_fit(kiln_entry_point *point, kiln_grid *grid, clkiln_error **error);

/* The work-group for an ordinary image under .over; or, if local is given, that one, checked. */
clkiln_status kiln_image_work_group(const clkiln_device *device, const kiln_signature *signature, const size_t local[3],
                                    size_t chosen[3], clkiln_error **error);

#endif
