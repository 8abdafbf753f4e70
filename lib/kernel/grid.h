/* The grid and the work-group of a launch. */
#ifndef KILN_KERNEL_GRID_H
#define KILN_KERNEL_GRID_H

#include "program/signature.h"

#include "device/driver.h"

#include <clkiln/kernel.h>

typedef struct kiln_grid {
    unsigned dims;
    bool is_empty;
    size_t global[3];
    kiln_shape shape;
} kiln_grid;

clkiln_status kiln_grid_plan(const clkiln_device *device, const kiln_signature *signature,
                             const clkiln_launch_desc *desc, kiln_grid *grid, clkiln_error **error);

/* The work-group for an ordinary image under .over; or, if local is given, that one, checked. */
clkiln_status kiln_image_work_group(const clkiln_device *device, const kiln_signature *signature, const size_t local[3],
                                    size_t chosen[3], clkiln_error **error);

#endif
