/* Primitives that move pixels. op.h has the rules for all primitives. Matrices are 2-D.
 *
 * A constant border is 0; clkiln_op_run takes another fill. A coordinate that lies exactly on a pixel takes nothing
 * from the pixels beside it, even if they are NaN or infinite.
 *
 * Rotating, shearing and warping find the nearest pixel as OpenCV does: a coordinate halfway between two takes the
 * later one. To interpolate, they compute coordinates in floats, and do not round them to 1/32 pixel as OpenCV 4 does.
 * They use doubles for 32-bit integers and F64, and for a transform that reaches more than 65536 pixels from the
 * corner; a device without doubles refuses those. With a border that reflects or wraps, a transform may reach 2^30
 * pixels.
 *
 * A perspective warp and undistortion find the nearest pixel in doubles, if the device has them, and a tie takes the
 * even one. They interpolate in doubles for 32-bit integers and F64, and if a side has more than 65536 pixels.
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

/* Generated from the rows in lib/ops by `make generate`. Do not edit anything below this line. */

/* Family: geometry */

/* Gives A with left and right exchanged. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_mirror(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives A upside down, or mirrored, or both. It takes any depth (also U64 and S64).
 *   direction: the direction in which pixels move */
CLKILN_API clkiln_status clkiln_flip(clkiln_queue *queue, clkiln_mat *a, clkiln_flip_direction direction,
                                     clkiln_mat **out, clkiln_error **error);

/* Gives A's rows as columns. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_transpose(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives A rotated about its centre, which goes to the output's centre. It takes any depth (also U64 and S64).
 * An output that is given may have any size, and one that is made has A's.
 *   degrees: the angle in degrees, anticlockwise
 *   interpolation: how to read between pixels
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_rotate(clkiln_queue *queue, clkiln_mat *a, double degrees,
                                       clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                       clkiln_error **error);

/* Gives A sheared about its top left pixel. It takes any depth (also U64 and S64).
 * An output that is given may have any size, and one that is made has A's.
 *   x: a pixel moves right by this times its row
 *   y: a pixel moves down by this times its column
 *   interpolation: how to read between pixels
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_shear(clkiln_queue *queue, clkiln_mat *a, double x, double y,
                                      clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                      clkiln_error **error);

/* Gives A moved by an affine transform. It takes any depth (also U64 and S64).
 * An output that is given may have any size, and one that is made has A's.
 *   matrix: two rows of three, which take the input's x, y, 1 to the output's x, y
 *   interpolation: how to read between pixels
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_warp_affine(clkiln_queue *queue, clkiln_mat *a, const double matrix[6],
                                            clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                            clkiln_error **error);

/* Gives A at the coordinates that the maps X and Y give. It takes any depth (also U64 and S64). The maps are F32C1,
 * and the output has their shape. As in OpenCV, the nearest pixel to a coordinate halfway between two is the even
 * one. A coordinate beyond 2^30 counts as 2^30.
 *   interpolation: how to read between pixels
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_remap(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *x, clkiln_mat *y,
                                      clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                      clkiln_error **error);

/* Gives A moved by a perspective transform. It takes any depth (also U64 and S64).
 * An output that is given may have any size, and one that is made has A's.
 *   matrix: three rows of three, which take the input's x, y, 1 to a multiple of the output's
 *   interpolation: how to read between pixels
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_warp_perspective(clkiln_queue *queue, clkiln_mat *a, const double matrix[9],
                                                 clkiln_interpolation interpolation, clkiln_border border,
                                                 clkiln_mat **out, clkiln_error **error);

/* Gives A without the distortion of its lens. It takes any depth (also U64 and S64).
 * An output that is given may have any size, and one that is made has A's.
 *   camera_matrix: fx, 0, cx, 0, fy, cy, 0, 0, 1, from a calibration
 *   dist_coeffs, count: the first 4, 5, 8, 12 or 14 of k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tx, ty, as in
 *     OpenCV
 *   interpolation: how to read between pixels
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_undistort(clkiln_queue *queue, clkiln_mat *a, const double camera_matrix[9],
                                          const double *dist_coeffs, size_t count, clkiln_interpolation interpolation,
                                          clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives A at another size. It takes any depth (also U64 and S64). Area interpolation takes the mean of what each
 * pixel covers. But as in OpenCV, where one side shrinks and the other grows, it blends only two pixels each way;
 * for the true mean, resize one side at a time.
 *   width, height: the size of the output; a side of 0 is A's, times any scale
 *   interpolation: how to read between pixels */
CLKILN_API clkiln_status clkiln_resize(clkiln_queue *queue, clkiln_mat *a, size_t width, size_t height,
                                       clkiln_interpolation interpolation, clkiln_mat **out, clkiln_error **error);

/* Gives every other row and column of A, after a Gaussian blur of 5 by 5. The size is half of A's, rounded up. The
 * border may not be constant. As in OpenCV, a tie is rounded up, and the pixels around a view are never read.
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_pyr_down(clkiln_queue *queue, clkiln_mat *a, clkiln_border border, clkiln_mat **out,
                                         clkiln_error **error);

/* Gives A at twice its size, interpolated with a Gaussian of 5 by 5. As in OpenCV, a tie is rounded up, and the
 * pixels around a view are never read.
 *   width, height: the size of the output, with each side twice A's or one less; 0 is twice */
CLKILN_API clkiln_status clkiln_pyr_up(clkiln_queue *queue, clkiln_mat *a, size_t width, size_t height,
                                       clkiln_mat **out, clkiln_error **error);

/* Gives A with a border around it. It takes any depth (also U64 and S64).
 *   top: the rows that are added above
 *   bottom: the rows that are added below
 *   left: the columns that are added on the left
 *   right: the columns that are added on the right
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_pad(clkiln_queue *queue, clkiln_mat *a, int top, int bottom, int left, int right,
                                    clkiln_border border, clkiln_mat **out, clkiln_error **error);

CLKILN_END_DECLS
#endif
