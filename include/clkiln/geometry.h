/* Primitives that move pixels. op.h has the rules that hold for all primitives. Matrices are 2-D.
 *
 * The default border is CONSTANT, which is 0; clkiln_op_run takes a fill. Places are worked out in floats, or for
 * depths of 32-bit integers and F64 in doubles, and are not rounded to 1/32 pixel as OpenCV 4 does.
 */
#ifndef CLKILN_GEOMETRY_H
#define CLKILN_GEOMETRY_H

#include <clkiln/op.h>
#include <clkiln/stencil.h>

CLKILN_BEGIN_DECLS

typedef enum clkiln_flip_direction {
    CLKILN_FLIP_VERTICAL,
    CLKILN_FLIP_HORIZONTAL, /* as clkiln_mirror */
    CLKILN_FLIP_BOTH,
} clkiln_flip_direction;

CLKILN_API clkiln_status clkiln_mirror(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_flip(clkiln_queue *queue, clkiln_mat *a, clkiln_flip_direction direction,
                                     clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_transpose(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* For these three an output that is given may have any size, and one that is made has the input's.
 * Anticlockwise, with the input's centre going to the output's. */
CLKILN_API clkiln_status clkiln_rotate(clkiln_queue *queue, clkiln_mat *a, double degrees,
                                       clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                       clkiln_error **error);
/* A pixel moves right by x times its row, and down by y times its col. */
CLKILN_API clkiln_status clkiln_shear(clkiln_queue *queue, clkiln_mat *a, double x, double y,
                                      clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                      clkiln_error **error);
/* The matrix is two rows of three, and takes the input's x, y, 1 to the output's x, y. */
CLKILN_API clkiln_status clkiln_warp_affine(clkiln_queue *queue, clkiln_mat *a, const double matrix[6],
                                            clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                            clkiln_error **error);

/* x and y are F32C1 of the output's size, and say where in the input each pixel comes from. */
CLKILN_API clkiln_status clkiln_remap(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *x, clkiln_mat *y,
                                      clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                      clkiln_error **error);
/* CLKILN_AREA is the mean of what each pixel covers, whichever way the size changes. */
CLKILN_API clkiln_status clkiln_resize(clkiln_queue *queue, clkiln_mat *a, size_t width, size_t height,
                                       clkiln_interpolation interpolation, clkiln_mat **out, clkiln_error **error);

CLKILN_END_DECLS
#endif
