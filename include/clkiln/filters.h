/* Filters and morphology. op.h has the rules that hold for all primitives. Matrices are 2-D.
 *
 * The default border is REFLECT_101, unless another is named here. A constant one is 0; clkiln_op_run takes a fill. A
 * `depth` is the output's, and 0 for the input's. A window of even size has its extra pixel before the centre.
 */
#ifndef CLKILN_FILTERS_H
#define CLKILN_FILTERS_H

#include <clkiln/op.h>
#include <clkiln/stencil.h>

CLKILN_BEGIN_DECLS

/* Sides are odd. One of 0 follows sigma, and a sigma of 0 follows the sides. A side may be up to 32767, or on a
 * picture of up to 8192 pixels that way, up to 2^20 - 1. Past the picture's own size a larger window costs no more. */
CLKILN_API clkiln_status clkiln_gaussian_blur(clkiln_queue *queue, clkiln_mat *a, int width, int height, double sigma,
                                              clkiln_border border, clkiln_mat **out, clkiln_error **error);
/* The mean, rounded to the nearest; an exact half may go either way. OpenCV's can differ by 1 on bytes. */
CLKILN_API clkiln_status clkiln_box(clkiln_queue *queue, clkiln_mat *a, int width, int height, clkiln_border border,
                                    clkiln_mat **out, clkiln_error **error);
/* Twice a pixel less the mean of the rest of its window; and the sum of its differences from those. size is odd. */
CLKILN_API clkiln_status clkiln_sharpen(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_depth depth,
                                        clkiln_border border, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_high_pass(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_depth depth,
                                          clkiln_border border, clkiln_mat **out, clkiln_error **error);
/* size is odd, and the default border REPLICATE. NaN sorts beyond infinity. */
CLKILN_API clkiln_status clkiln_median(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_border border,
                                       clkiln_mat **out, clkiln_error **error);

typedef enum clkiln_gradient_part {
    CLKILN_GRADIENT_X,
    CLKILN_GRADIENT_Y,
    CLKILN_GRADIENT_MAGNITUDE,
    CLKILN_GRADIENT_CROSS, /* by x and by y */
} clkiln_gradient_part;

/* size is odd and at most 31; 1 does not smooth. In an unsigned depth, what is negative becomes 0. */
CLKILN_API clkiln_status clkiln_sobel(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient, int size,
                                      clkiln_depth depth, clkiln_border border, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_prewitt(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient,
                                        clkiln_depth depth, clkiln_border border, clkiln_mat **out,
                                        clkiln_error **error);
CLKILN_API clkiln_status clkiln_scharr(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient,
                                       clkiln_depth depth, clkiln_border border, clkiln_mat **out,
                                       clkiln_error **error);
CLKILN_API clkiln_status clkiln_laplace(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_depth depth,
                                        clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Weights go row by row, and are not mirrored. A width of 0 means a square. */
CLKILN_API clkiln_status clkiln_filter(clkiln_queue *queue, clkiln_mat *a, const double *weights, size_t count,
                                       int width, clkiln_depth depth, clkiln_border border, clkiln_mat **out,
                                       clkiln_error **error);
CLKILN_API clkiln_status clkiln_separable_filter(clkiln_queue *queue, clkiln_mat *a, const double *across, size_t width,
                                                 const double *down, size_t height, clkiln_depth depth,
                                                 clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* With a rectangle. As in OpenCV the default border is CONSTANT, and what lies outside then does not count, unless
 * clkiln_op_run is given a fill. A window with NaN in it gives NaN or its other
 * extreme. */
CLKILN_API clkiln_status clkiln_erode(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                      clkiln_border border, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_dilate(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                       clkiln_border border, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_gradient(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                         clkiln_border border, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_open(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                     clkiln_border border, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_close(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                      clkiln_border border, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_top_hat(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                        clkiln_border border, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_black_hat(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                          clkiln_border border, clkiln_mat **out, clkiln_error **error);

CLKILN_END_DECLS
#endif
