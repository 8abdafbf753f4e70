/* Primitives that move pixels. op.h has the rules that hold for all primitives. Matrices are 2-D.
 *
 * The default border is CONSTANT, which is 0; clkiln_op_run takes a fill. A place that lies on a pixel takes nothing
 * from the pixels beside it, even if they are NaN or infinite.
 *
 * Rotating, shearing and warping find the nearest pixel as OpenCV does: a place halfway between two takes the later
 * one. To interpolate they work places out in floats, and do not round them to 1/32 pixel as OpenCV 4 does. They use
 * doubles for 32-bit integers and F64, and for a transform that reaches more than 65536 pixels from the corner; a
 * device without doubles refuses those. With a border that reflects or wraps, a transform may reach 2^30 pixels.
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

/* x and y are F32C1 of the output's size, and say where in the input each pixel comes from. As in OpenCV, the nearest
 * pixel to a place halfway between two is the even one. A place beyond 2^30 counts as 2^30. */
CLKILN_API clkiln_status clkiln_remap(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *x, clkiln_mat *y,
                                      clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                      clkiln_error **error);
/* CLKILN_AREA is the mean of what each pixel covers. But as in OpenCV, where one side shrinks and the other grows, it
 * blends only two pixels each way; for the true mean, resize one side at a time. */
CLKILN_API clkiln_status clkiln_resize(clkiln_queue *queue, clkiln_mat *a, size_t width, size_t height,
                                       clkiln_interpolation interpolation, clkiln_mat **out, clkiln_error **error);

CLKILN_END_DECLS
#endif
