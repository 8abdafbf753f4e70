/* Primitives in which each pixel comes of the same pixel of the inputs. op.h has the rules that hold for all.
 *
 * A `value` with a `count` is one number for all channels or one for each, as in CLKILN_VALUES(1, 2, 3). A mask is
 * U8C1, and may be NULL; where it is 0 the output stays as it was, or is 0 if it is made. clkiln_op_run takes a mask
 * for most of the others too, and lists of matrices.
 */
#ifndef CLKILN_POINTWISE_H
#define CLKILN_POINTWISE_H

#include <clkiln/op.h>

CLKILN_BEGIN_DECLS

/* Conversion. */

/* a * scale + offset. These two also take and give F16. */
CLKILN_API clkiln_status clkiln_convert(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, double scale,
                                        double offset, clkiln_mat **out, clkiln_error **error);
/* From the whole range of a's depth to that of the other. A real's range is 0 to 1. */
CLKILN_API clkiln_status clkiln_scale_to_type(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, clkiln_mat **out,
                                              clkiln_error **error);
CLKILN_API clkiln_status clkiln_copy(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                     clkiln_error **error);
/* *out must be there. */
CLKILN_API clkiln_status clkiln_set(clkiln_queue *queue, const double *value, size_t count, clkiln_mat *mask,
                                    clkiln_mat **out, clkiln_error **error);
/* a where the U8C1 condition is not 0, and else b. */
CLKILN_API clkiln_status clkiln_select(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat *condition,
                                       clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_select_channel(clkiln_queue *queue, clkiln_mat *a, int index, clkiln_mat **out,
                                               clkiln_error **error);
/* To and from as many one-channel matrices as there are channels, which is 2 to 4. */
CLKILN_API clkiln_status clkiln_split(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **planes, clkiln_error **error);
CLKILN_API clkiln_status clkiln_merge(clkiln_queue *queue, clkiln_mat *const *planes, size_t count, clkiln_mat **out,
                                      clkiln_error **error);

/* Colour. A fourth channel is ignored. HSV is for U8, with the hue from 0 to 179, and for reals, with it in degrees.
 * YCrCb is for U8, U16 and reals. */
CLKILN_API clkiln_status clkiln_rgb_to_gray(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_bgr_to_gray(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_gray_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_gray_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_rgb_to_hsv(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_bgr_to_hsv(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_hsv_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_hsv_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_rgb_to_ycrcb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                             clkiln_error **error);
CLKILN_API clkiln_status clkiln_bgr_to_ycrcb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                             clkiln_error **error);
CLKILN_API clkiln_status clkiln_ycrcb_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                             clkiln_error **error);
CLKILN_API clkiln_status clkiln_ycrcb_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                             clkiln_error **error);
/* A fourth channel is kept. */
CLKILN_API clkiln_status clkiln_swap_red_blue(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                              clkiln_error **error);
/* Channel i is a's channel order[i], or for -1 an opaque alpha. There are 1 to 4. */
CLKILN_API clkiln_status clkiln_reorder_channels(clkiln_queue *queue, clkiln_mat *a, const double *order, size_t count,
                                                 clkiln_mat **out, clkiln_error **error);

/* Arithmetic. For integers, a constant that is added, subtracted or compared is rounded first, and dividing by 0 gives
 * 0. Products with fractions are worked out in floats, or for depths of 32 bits and more in doubles. */
CLKILN_API clkiln_status clkiln_add(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                    clkiln_error **error);
CLKILN_API clkiln_status clkiln_subtract(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                         clkiln_error **error);
CLKILN_API clkiln_status clkiln_absdiff(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                        clkiln_error **error);
CLKILN_API clkiln_status clkiln_min(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                    clkiln_error **error);
CLKILN_API clkiln_status clkiln_max(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                    clkiln_error **error);
CLKILN_API clkiln_status clkiln_average(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                        clkiln_error **error);
/* a + b * b. */
CLKILN_API clkiln_status clkiln_add_square(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                           clkiln_error **error);
/* The root of a * a + b * b. */
CLKILN_API clkiln_status clkiln_magnitude(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                          clkiln_error **error);
/* scale * a * b, scale * a / b and scale * b / a. */
CLKILN_API clkiln_status clkiln_multiply(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double scale,
                                         clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_divide(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double scale,
                                       clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_reverse_divide(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double scale,
                                               clkiln_mat **out, clkiln_error **error);
/* a * alpha + b * beta + gamma. */
CLKILN_API clkiln_status clkiln_add_weighted(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double alpha,
                                             double beta, double gamma, clkiln_mat **out, clkiln_error **error);
/* The same with the value as b. */
CLKILN_API clkiln_status clkiln_add_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_subtract_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                  clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_absdiff_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                 clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_min_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_max_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_average_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                 clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_add_square_constant(clkiln_queue *queue, clkiln_mat *a, const double *value,
                                                    size_t count, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_magnitude_constant(clkiln_queue *queue, clkiln_mat *a, const double *value,
                                                   size_t count, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_multiply_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                  clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_divide_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_reverse_divide_constant(clkiln_queue *queue, clkiln_mat *a, const double *value,
                                                        size_t count, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_add_weighted_constant(clkiln_queue *queue, clkiln_mat *a, const double *value,
                                                      size_t count, double alpha, double beta, double gamma,
                                                      clkiln_mat **out, clkiln_error **error);

/* Unary. invert mirrors the depth's range, which for reals is 0 to 1. */
CLKILN_API clkiln_status clkiln_abs(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_invert(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_square(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_exp(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_log(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_sqrt(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_sin(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_cos(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Logic, on the bits of any depth. */
CLKILN_API clkiln_status clkiln_and(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                    clkiln_error **error);
CLKILN_API clkiln_status clkiln_or(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                   clkiln_error **error);
CLKILN_API clkiln_status clkiln_xor(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                    clkiln_error **error);
CLKILN_API clkiln_status clkiln_and_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_or_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                            clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_xor_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_not(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Lookup. */

/* a is U8 or S8. The table has 256 pixels of the output's depth, with one channel or a's. As in OpenCV, S8's values
 * from -128 to -1 have the entries from 128 to 255. */
CLKILN_API clkiln_status clkiln_lut(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *table, clkiln_mat **out,
                                    clkiln_error **error);
/* 2 to 4096 rising levels. A pixel becomes the value of the level at or below it, or with _linear lies on the line to
 * the next. One outside the levels stays as it is. */
CLKILN_API clkiln_status clkiln_levels(clkiln_queue *queue, clkiln_mat *a, const double *levels, const double *values,
                                       size_t count, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_levels_linear(clkiln_queue *queue, clkiln_mat *a, const double *levels,
                                              const double *values, size_t count, clkiln_mat **out,
                                              clkiln_error **error);
/* The line through (from_low, to_low) and (from_high, to_high). */
CLKILN_API clkiln_status clkiln_scale_range(clkiln_queue *queue, clkiln_mat *a, double from_low, double from_high,
                                            double to_low, double to_high, clkiln_mat **out, clkiln_error **error);

/* Threshold. */

typedef enum clkiln_relation {
    CLKILN_EQUAL,
    CLKILN_GREATER,
    CLKILN_GREATER_OR_EQUAL,
    CLKILN_LESS,
    CLKILN_LESS_OR_EQUAL,
    CLKILN_NOT_EQUAL,
} clkiln_relation;

/* value where a has that relation to the level, and else 0. */
CLKILN_API clkiln_status clkiln_threshold(clkiln_queue *queue, clkiln_mat *a, double level, double value,
                                          clkiln_relation relation, clkiln_mat **out, clkiln_error **error);
/* value where a is above the level, or below it, and else a. */
CLKILN_API clkiln_status clkiln_threshold_greater(clkiln_queue *queue, clkiln_mat *a, double level, double value,
                                                  clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_threshold_less(clkiln_queue *queue, clkiln_mat *a, double level, double value,
                                               clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_threshold_both(clkiln_queue *queue, clkiln_mat *a, double low, double low_value,
                                               double high, double high_value, clkiln_mat **out, clkiln_error **error);
/* a where it has that relation to b, and else b. */
CLKILN_API clkiln_status clkiln_threshold_matrix(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b,
                                                 clkiln_relation relation, clkiln_mat **out, clkiln_error **error);
/* U8 with a's channels: 255 where the relation holds, and else 0. */
CLKILN_API clkiln_status clkiln_compare(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_relation relation,
                                        clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_compare_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                 clkiln_relation relation, clkiln_mat **out, clkiln_error **error);
/* U8C1: 255 where every channel is from low to high, and else 0. */
CLKILN_API clkiln_status clkiln_in_range(clkiln_queue *queue, clkiln_mat *a, const double *low, size_t low_count,
                                         const double *high, size_t high_count, clkiln_mat **out, clkiln_error **error);
/* For U8 and U16: the depth's highest value above each channel's Otsu level, and else 0. levels, unless NULL, is a
 * second output, a row of S32C1. */
CLKILN_API clkiln_status clkiln_otsu(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_mat **levels,
                                     clkiln_error **error);

CLKILN_END_DECLS
#endif
