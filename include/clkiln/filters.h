/* Filters, morphology and edges. op.h has the rules for all primitives. Matrices are 2-D.
 *
 * A constant border is 0; clkiln_op_run takes another fill. A `depth` of 0 asks for the default, and in an unsigned
 * depth a negative result becomes 0. A window of even size has its extra pixel before the centre.
 *
 * Morphology's named functions use a rectangle, and clkiln_morphology takes any element. As in OpenCV, what lies in its
 * constant border does not count, unless clkiln_op_run is given a fill. A window that holds NaN gives either NaN or the
 * extreme of its other values.
 */
#ifndef CLKILN_FILTERS_H
#define CLKILN_FILTERS_H

#include <clkiln/op.h>
#include <clkiln/stencil.h>

CLKILN_BEGIN_DECLS

typedef enum clkiln_gradient_part {
    CLKILN_GRADIENT_X,
    CLKILN_GRADIENT_Y,
    CLKILN_GRADIENT_MAGNITUDE,
    CLKILN_GRADIENT_CROSS, /* by x and by y */
} clkiln_gradient_part;

/* These three have OpenCV's values. */
typedef enum clkiln_adaptive_method {
    CLKILN_ADAPTIVE_MEAN,
    CLKILN_ADAPTIVE_GAUSSIAN,
} clkiln_adaptive_method;

typedef enum clkiln_morph {
    CLKILN_MORPH_ERODE,
    CLKILN_MORPH_DILATE,
    CLKILN_MORPH_OPEN,
    CLKILN_MORPH_CLOSE,
    CLKILN_MORPH_GRADIENT,
    CLKILN_MORPH_TOP_HAT,
    CLKILN_MORPH_BLACK_HAT,
} clkiln_morph;

typedef enum clkiln_element {
    CLKILN_ELEMENT_RECTANGLE,
    CLKILN_ELEMENT_CROSS,
    CLKILN_ELEMENT_ELLIPSE,
} clkiln_element;

/* Generated from the rows in lib/ops by `make generate`. Do not edit anything below this line. */

/* Family: filters */

/* Gives A blurred by a Gaussian. A side may be up to 32767, or up to 2^20 - 1 if the picture has at most 8192 pixels
 * along that axis. Past the picture's own size, a larger window costs no more. A sigma of 0 for y repeats the one
 * for x.
 *   width, height: the size of the window, which is odd; 0 derives it from sigma, or is 3 if that is 0 too
 *   sigma: the standard deviation; 0 derives it from the size
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_gaussian_blur(clkiln_queue *queue, clkiln_mat *a, int width, int height, double sigma,
                                              clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives the mean of each window. It is rounded to the nearest, and an exact half may go either way. OpenCV's can
 * differ by 1 on bytes.
 *   width, height: the size of the window
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_box(clkiln_queue *queue, clkiln_mat *a, int width, int height, clkiln_border border,
                                    clkiln_mat **out, clkiln_error **error);

/* Gives twice each pixel, minus the mean of the rest of its window.
 *   size: the size of the window, which is odd
 *   depth: the output's depth (default: A's)
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_sharpen(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_depth depth,
                                        clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives the sum of each pixel's differences from the rest of its window.
 *   size: the size of the window, which is odd
 *   depth: the output's depth (default: A's)
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_high_pass(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_depth depth,
                                          clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives max-value where A is above the mean of its window minus c, and 0 elsewhere. It takes u8. As in OpenCV, the
 * mean is rounded to an integer, and the inverted type rounds c down.
 *   max_value: the value for the pixels that pass
 *   method: whether the mean is plain or weighted by a Gaussian
 *   inverts: whether the pixels that pass are those above, or the others
 *   size: the size of the window, which is odd
 *   c: what is subtracted from the mean
 *   border: what lies outside the picture, by default replicate */
CLKILN_API clkiln_status clkiln_adaptive_threshold(clkiln_queue *queue, clkiln_mat *a, double max_value,
                                                   clkiln_adaptive_method method, bool inverts, int size, double c,
                                                   clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives the median of each window. It takes any depth (also U64 and S64). NaN sorts beyond infinity. The size may be
 * up to 511, or up to twice the picture's shorter side plus 1 if that is more. Except for bytes with a size of up to
 * 255, the time grows with the window's area.
 *   size: the side of the window, which is odd
 *   border: what lies outside the picture, by default replicate */
CLKILN_API clkiln_status clkiln_median(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_border border,
                                       clkiln_mat **out, clkiln_error **error);

/* Gives A smoothed among neighbours of like value, so that edges stay sharp. It takes u8 s8 u16 s16 f32. The window
 * is a disc, and the time grows with its area. The difference between two pixels is the sum over their channels. As
 * in OpenCV, an even size is the next odd one, the smallest is 3, and a sigma that is not positive is 1. A window
 * that holds a value that is not finite gives NaN.
 *   size: the diameter of the window, up to 255; 0 derives it from sigma-space
 *   sigma_color: the standard deviation of the weights over differences in value
 *   sigma_space: the standard deviation of the weights over distances
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_bilateral(clkiln_queue *queue, clkiln_mat *a, int size, double sigma_color,
                                          double sigma_space, clkiln_border border, clkiln_mat **out,
                                          clkiln_error **error);

/* Gives Sobel's derivatives.
 *   gradient: which derivative
 *   size: the side of the window, which is odd and at most 31; 1 does not smooth
 *   depth: the output's depth (default: A's)
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_sobel(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient, int size,
                                      clkiln_depth depth, clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives Prewitt's derivatives.
 *   gradient: which derivative
 *   depth: the output's depth (default: A's)
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_prewitt(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient,
                                        clkiln_depth depth, clkiln_border border, clkiln_mat **out,
                                        clkiln_error **error);

/* Gives Scharr's derivatives.
 *   gradient: which derivative
 *   depth: the output's depth (default: A's)
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_scharr(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient,
                                       clkiln_depth depth, clkiln_border border, clkiln_mat **out,
                                       clkiln_error **error);

/* Gives the sum of the second derivatives.
 *   size: the side of the window, which is odd and at most 31; 1 does not smooth
 *   depth: the output's depth (default: A's)
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_laplace(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_depth depth,
                                        clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives the weighted sum of each window.
 *   weights, count: the weights, row by row; they are not mirrored
 *   width: the number of weights in a row, or 0 for a square
 *   depth: the output's depth (default: A's)
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_filter(clkiln_queue *queue, clkiln_mat *a, const double *weights, size_t count,
                                       int width, clkiln_depth depth, clkiln_border border, clkiln_mat **out,
                                       clkiln_error **error);

/* Gives a weighted sum along the rows, and then one down the columns.
 *   across, width: the weights from left to right
 *   down, height: the weights from top to bottom
 *   depth: the output's depth (default: A's)
 *   border: what lies outside the picture, by default reflect-101 */
CLKILN_API clkiln_status clkiln_separable_filter(clkiln_queue *queue, clkiln_mat *a, const double *across, size_t width,
                                                 const double *down, size_t height, clkiln_depth depth,
                                                 clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Family: morphology */

/* Gives the minimum of each window. It takes any depth (also U64 and S64).
 *   width, height: the size of the window
 *   iterations: how often each erosion and dilation is repeated
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_erode(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                      clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives the maximum of each window. It takes any depth (also U64 and S64).
 *   width, height: the size of the window
 *   iterations: how often each erosion and dilation is repeated
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_dilate(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                       clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives the dilation minus the erosion. It takes any depth (also U64 and S64).
 *   width, height: the size of the window
 *   iterations: how often each erosion and dilation is repeated
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_gradient(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                         clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives an erosion followed by a dilation. It takes any depth (also U64 and S64).
 *   width, height: the size of the window
 *   iterations: how often each erosion and dilation is repeated
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_open(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                     clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives a dilation followed by an erosion. It takes any depth (also U64 and S64).
 *   width, height: the size of the window
 *   iterations: how often each erosion and dilation is repeated
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_close(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                      clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives A minus its opening. It takes any depth (also U64 and S64).
 *   width, height: the size of the window
 *   iterations: how often each erosion and dilation is repeated
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_top_hat(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                        clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives the closing of A, minus A. It takes any depth (also U64 and S64).
 *   width, height: the size of the window
 *   iterations: how often each erosion and dilation is repeated
 *   border: what lies outside the picture, by default constant */
CLKILN_API clkiln_status clkiln_black_hat(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                                          clkiln_border border, clkiln_mat **out, clkiln_error **error);

/* Gives any of the operations of morphology, with any element. It takes any depth (also U64 and S64). The shapes are
 * those of OpenCV's getStructuringElement, and a dilation does not mirror the kernel. The time grows with the number
 * of runs in the element's rows, and so with the side of a convex one. Each small element compiles a separate
 * program.
 *   operation: which one
 *   width, height: the size of the window
 *   iterations: how often each erosion and dilation is repeated
 *   border: what lies outside the picture, by default constant
 *   element: the part of the window that counts
 *   kernel, count: a number for each pixel of the window, row by row, which is 0 for those that do not count; if it
 *     is given, it replaces the element */
CLKILN_API clkiln_status clkiln_morphology(clkiln_queue *queue, clkiln_mat *a, clkiln_morph operation, int width,
                                           int height, int iterations, clkiln_border border, clkiln_element element,
                                           const double *kernel, size_t count, clkiln_mat **out, clkiln_error **error);

/* Family: edges */

/* Gives 255 on the edges that Canny's detector finds, and 0 elsewhere, as U8C1. It takes u8. It does not blur A
 * first. Each pixel takes the gradient of its steepest channel, and the thresholds may come in either order. Edges
 * of any length are followed on the device, without a wait.
 *   low: the gradient that an edge must exceed to go on
 *   high: the gradient that an edge must exceed somewhere
 *   size: the side of Sobel's window: 3, 5 or 7
 *   l2_gradient: whether a gradient's magnitude is its L1 norm or its L2 norm
 *   border: what lies outside the picture, by default replicate */
CLKILN_API clkiln_status clkiln_canny(clkiln_queue *queue, clkiln_mat *a, double low, double high, int size,
                                      bool l2_gradient, clkiln_border border, clkiln_mat **out, clkiln_error **error);

CLKILN_END_DECLS
#endif
