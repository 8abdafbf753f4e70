/* Primitives in which each pixel depends only on the same pixel of the inputs. op.h has the rules for all primitives.
 *
 * A constant that comes with a count is one number for all channels, or one for each, as in CLKILN_VALUES(1, 2, 3). A
 * mask is U8C1, and may be NULL. Where it is 0, an output that is given stays as it was, and one that is made is 0.
 * clkiln_op_run takes a mask for all of these primitives, and lists of matrices.
 *
 * For integers, a constant that is added, subtracted or compared is rounded first, and dividing by 0 gives 0. Products
 * with fractions are computed in floats, or in doubles for 32-bit integers and F64. Logic works on the bits of any
 * depth. Colour conversions ignore a fourth channel.
 */
#ifndef CLKILN_POINTWISE_H
#define CLKILN_POINTWISE_H

#include <clkiln/op.h>
#include <clkiln/statistics.h> /* for clkiln_otsu, the threshold that finds its own level */

CLKILN_BEGIN_DECLS

typedef enum clkiln_relation {
    CLKILN_EQUAL,
    CLKILN_GREATER,
    CLKILN_GREATER_OR_EQUAL,
    CLKILN_LESS,
    CLKILN_LESS_OR_EQUAL,
    CLKILN_NOT_EQUAL,
} clkiln_relation;

/* Generated from the rows in lib/ops by `make generate`. Do not edit anything below this line. */

/* Family: conversion */

/* Gives A * scale + offset, in another depth. It takes u8 s8 u16 s16 u32 s32 f16 f32 f64 u64 s64.
 *   depth: the output's depth
 *   scale: the factor
 *   offset: what is added after scaling */
CLKILN_API clkiln_status clkiln_convert(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, double scale,
                                        double offset, clkiln_mat **out, clkiln_error **error);

/* Gives A scaled from the range of its depth to that of another. It takes u8 s8 u16 s16 u32 s32 f16 f32 f64. The
 * range of floats is 0 to 1.
 *   depth: the output's depth */
CLKILN_API clkiln_status clkiln_scale_to_type(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, clkiln_mat **out,
                                              clkiln_error **error);

/* Gives A mapped linearly from one range to another.
 *   from_low, from_high: the ends of A's range
 *   to_low, to_high: what those ends become */
CLKILN_API clkiln_status clkiln_scale_range(clkiln_queue *queue, clkiln_mat *a, double from_low, double from_high,
                                            double to_low, double to_high, clkiln_mat **out, clkiln_error **error);

/* Gives a copy of A. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_copy(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                     clkiln_error **error);

/* Gives one value in every pixel, or in those of the mask. It takes any depth (also U64 and S64). In C there is no
 * input, so the output must exist already.
 *   value, count: the pixel */
CLKILN_API clkiln_status clkiln_set(clkiln_queue *queue, const double *value, size_t count, clkiln_mat *mask,
                                    clkiln_mat **out, clkiln_error **error);

/* Gives A where the U8C1 CONDITION is not 0, and B elsewhere. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_select(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat *condition,
                                       clkiln_mat **out, clkiln_error **error);

/* Gives one channel of A. It takes any depth (also U64 and S64).
 *   index: the channel, counted from 0 */
CLKILN_API clkiln_status clkiln_select_channel(clkiln_queue *queue, clkiln_mat *a, int index, clkiln_mat **out,
                                               clkiln_error **error);

/* Gives any of A's channels, in any order. It takes any depth (also U64 and S64).
 *   order, count: for each of 1 to 4 channels, its index in A, or -1 for an opaque alpha */
CLKILN_API clkiln_status clkiln_reorder_channels(clkiln_queue *queue, clkiln_mat *a, const double *order, size_t count,
                                                 clkiln_mat **out, clkiln_error **error);

/* Gives BGR from RGB, or the reverse; a fourth channel is kept. It takes any depth (also U64 and S64) with 3 to 4
 * channels. */
CLKILN_API clkiln_status clkiln_swap_red_blue(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                              clkiln_error **error);

/* Gives each channel of A as a matrix of its own. It takes any depth (also U64 and S64) with 2 to 4 channels. */
CLKILN_API clkiln_status clkiln_split(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **planes, clkiln_error **error);

/* Gives one matrix whose channels are the 2 to 4 inputs. It takes any depth (also U64 and S64) with 1 channel. */
CLKILN_API clkiln_status clkiln_merge(clkiln_queue *queue, clkiln_mat *const *planes, size_t count, clkiln_mat **out,
                                      clkiln_error **error);

/* Family: colour */

/* Gives 0.299 R + 0.587 G + 0.114 B. It takes any depth with 3 to 4 channels. */
CLKILN_API clkiln_status clkiln_rgb_to_gray(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives 0.299 R + 0.587 G + 0.114 B. It takes any depth with 3 to 4 channels. */
CLKILN_API clkiln_status clkiln_bgr_to_gray(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives A in three channels. It takes any depth with 1 channel. */
CLKILN_API clkiln_status clkiln_gray_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives A in three channels. It takes any depth with 1 channel. */
CLKILN_API clkiln_status clkiln_gray_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives hue, saturation and value. It takes u8 f32 f64 with 3 to 4 channels. The hue is in degrees. For U8 it is
 * halved, and runs from 0 to 179. */
CLKILN_API clkiln_status clkiln_rgb_to_hsv(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives hue, saturation and value. It takes u8 f32 f64 with 3 to 4 channels. The hue is in degrees. For U8 it is
 * halved, and runs from 0 to 179. */
CLKILN_API clkiln_status clkiln_bgr_to_hsv(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives RGB from HSV. It takes u8 f32 f64 with 3 to 4 channels. The hue is in degrees. For U8 it is halved, and runs
 * from 0 to 179. */
CLKILN_API clkiln_status clkiln_hsv_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives BGR from HSV. It takes u8 f32 f64 with 3 to 4 channels. The hue is in degrees. For U8 it is halved, and runs
 * from 0 to 179. */
CLKILN_API clkiln_status clkiln_hsv_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives luma and chroma, as in JPEG. It takes u8 u16 f32 f64 with 3 to 4 channels. */
CLKILN_API clkiln_status clkiln_rgb_to_ycrcb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                             clkiln_error **error);

/* Gives luma and chroma, as in JPEG. It takes u8 u16 f32 f64 with 3 to 4 channels. */
CLKILN_API clkiln_status clkiln_bgr_to_ycrcb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                             clkiln_error **error);

/* Gives RGB from YCrCb. It takes u8 u16 f32 f64 with 3 to 4 channels. */
CLKILN_API clkiln_status clkiln_ycrcb_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                             clkiln_error **error);

/* Gives BGR from YCrCb. It takes u8 u16 f32 f64 with 3 to 4 channels. */
CLKILN_API clkiln_status clkiln_ycrcb_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                             clkiln_error **error);

/* Family: arithmetic */

/* Gives A + B. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_add(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                    clkiln_error **error);

/* Gives A + value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_add_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error);

/* Gives A - B. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_subtract(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                         clkiln_error **error);

/* Gives A - value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_subtract_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                  clkiln_mat **out, clkiln_error **error);

/* Gives |A - B|. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_absdiff(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                        clkiln_error **error);

/* Gives |A - value|. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_absdiff_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                 clkiln_mat **out, clkiln_error **error);

/* Gives the smaller of A and B. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_min(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                    clkiln_error **error);

/* Gives the smaller of A and value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_min_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error);

/* Gives the larger of A and B. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_max(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                    clkiln_error **error);

/* Gives the larger of A and value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_max_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error);

/* Gives the mean of A and B. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_average(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                        clkiln_error **error);

/* Gives the mean of A and value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_average_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                 clkiln_mat **out, clkiln_error **error);

/* Gives A + B * B. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_add_square(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                           clkiln_error **error);

/* Gives A + value * value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_add_square_constant(clkiln_queue *queue, clkiln_mat *a, const double *value,
                                                    size_t count, clkiln_mat **out, clkiln_error **error);

/* Gives the square root of A * A + B * B. */
CLKILN_API clkiln_status clkiln_magnitude(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                          clkiln_error **error);

/* Gives the square root of A * A + value * value.
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_magnitude_constant(clkiln_queue *queue, clkiln_mat *a, const double *value,
                                                   size_t count, clkiln_mat **out, clkiln_error **error);

/* Gives scale * A * B. It takes any depth (also U64 and S64).
 *   scale: a factor on the result */
CLKILN_API clkiln_status clkiln_multiply(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double scale,
                                         clkiln_mat **out, clkiln_error **error);

/* Gives A * value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_multiply_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                  clkiln_mat **out, clkiln_error **error);

/* Gives scale * A / B, or for integers 0 where B is 0. It takes any depth (also U64 and S64).
 *   scale: a factor on the result */
CLKILN_API clkiln_status clkiln_divide(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double scale,
                                       clkiln_mat **out, clkiln_error **error);

/* Gives A / value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_divide_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                clkiln_mat **out, clkiln_error **error);

/* Gives scale * B / A, or for integers 0 where A is 0. It takes any depth (also U64 and S64).
 *   scale: a factor on the result */
CLKILN_API clkiln_status clkiln_reverse_divide(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double scale,
                                               clkiln_mat **out, clkiln_error **error);

/* Gives value / A. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_reverse_divide_constant(clkiln_queue *queue, clkiln_mat *a, const double *value,
                                                        size_t count, clkiln_mat **out, clkiln_error **error);

/* Gives A * alpha + B * beta + gamma.
 *   alpha: the first weight
 *   beta: the second weight
 *   gamma: an offset */
CLKILN_API clkiln_status clkiln_add_weighted(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double alpha,
                                             double beta, double gamma, clkiln_mat **out, clkiln_error **error);

/* Gives A * alpha + value * beta + gamma.
 *   value, count: the constant
 *   alpha: the first weight
 *   beta: the second weight
 *   gamma: an offset */
CLKILN_API clkiln_status clkiln_add_weighted_constant(clkiln_queue *queue, clkiln_mat *a, const double *value,
                                                      size_t count, double alpha, double beta, double gamma,
                                                      clkiln_mat **out, clkiln_error **error);

/* Family: unary */

/* Gives |A|. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_abs(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives A mirrored within its depth's range; for floats, 1 - A. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_invert(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives A * A. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_square(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives e to the power of A. */
CLKILN_API clkiln_status clkiln_exp(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives the natural logarithm of A. */
CLKILN_API clkiln_status clkiln_log(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives the square root of A. */
CLKILN_API clkiln_status clkiln_sqrt(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives the sine of A, which is in radians. */
CLKILN_API clkiln_status clkiln_sin(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives the cosine of A, which is in radians. */
CLKILN_API clkiln_status clkiln_cos(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Family: logic */

/* Gives the bits of A & B. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_and(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                    clkiln_error **error);

/* Gives the bits of A & value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_and_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error);

/* Gives the bits of A | B. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_or(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                   clkiln_error **error);

/* Gives the bits of A | value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_or_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                            clkiln_mat **out, clkiln_error **error);

/* Gives the bits of A ^ B. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_xor(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                    clkiln_error **error);

/* Gives the bits of A ^ value. It takes any depth (also U64 and S64).
 *   value, count: the constant */
CLKILN_API clkiln_status clkiln_xor_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error);

/* Gives the bits of A, flipped. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_not(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Family: lookup */

/* Gives the entry of TABLE for each value of A. It takes u8 s8. The table has 256 pixels of the output's depth, with
 * one channel or as many as A. As in OpenCV, S8's values from -128 to -1 take the entries from 128 to 255. */
CLKILN_API clkiln_status clkiln_lut(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *table, clkiln_mat **out,
                                    clkiln_error **error);

/* Gives the value of the level at or below A. A pixel outside the levels stays as it is.
 *   levels: 2 to 4096 rising levels
 *   values, count: a value for each level */
CLKILN_API clkiln_status clkiln_levels(clkiln_queue *queue, clkiln_mat *a, const double *levels, const double *values,
                                       size_t count, clkiln_mat **out, clkiln_error **error);

/* Gives a linear interpolation between the values of the levels around A. A pixel outside the levels stays as it is.
 *   levels: 2 to 4096 rising levels
 *   values, count: a value for each level */
CLKILN_API clkiln_status clkiln_levels_linear(clkiln_queue *queue, clkiln_mat *a, const double *levels,
                                              const double *values, size_t count, clkiln_mat **out,
                                              clkiln_error **error);

/* Family: threshold */

/* Gives value where A has the relation to the level, and 0 elsewhere. It takes any depth (also U64 and S64).
 *   level: what A is compared with
 *   value: what those pixels become
 *   relation: how A is compared */
CLKILN_API clkiln_status clkiln_threshold(clkiln_queue *queue, clkiln_mat *a, double level, double value,
                                          clkiln_relation relation, clkiln_mat **out, clkiln_error **error);

/* Gives value where A is above the level, and A elsewhere. It takes any depth (also U64 and S64).
 *   level: what A is compared with
 *   value: what those pixels become */
CLKILN_API clkiln_status clkiln_threshold_greater(clkiln_queue *queue, clkiln_mat *a, double level, double value,
                                                  clkiln_mat **out, clkiln_error **error);

/* Gives value where A is below the level, and A elsewhere. It takes any depth (also U64 and S64).
 *   level: what A is compared with
 *   value: what those pixels become */
CLKILN_API clkiln_status clkiln_threshold_less(clkiln_queue *queue, clkiln_mat *a, double level, double value,
                                               clkiln_mat **out, clkiln_error **error);

/* Gives one value where A is below low, another where it is above high, and A elsewhere. It takes any depth (also
 * U64 and S64).
 *   low: the lower level
 *   low_value: what those pixels become
 *   high: the upper level
 *   high_value: what those pixels become */
CLKILN_API clkiln_status clkiln_threshold_both(clkiln_queue *queue, clkiln_mat *a, double low, double low_value,
                                               double high, double high_value, clkiln_mat **out, clkiln_error **error);

/* Gives A where it has the relation to B, and B elsewhere. It takes any depth (also U64 and S64).
 *   relation: how A is compared */
CLKILN_API clkiln_status clkiln_threshold_matrix(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b,
                                                 clkiln_relation relation, clkiln_mat **out, clkiln_error **error);

/* Gives 255 where A has the relation to B, and 0 elsewhere, as U8. It takes any depth (also U64 and S64).
 *   relation: how A is compared */
CLKILN_API clkiln_status clkiln_compare(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_relation relation,
                                        clkiln_mat **out, clkiln_error **error);

/* Gives 255 where A has the relation to the value, and 0 elsewhere, as U8. It takes any depth (also U64 and S64).
 *   value, count: what A is compared with
 *   relation: how A is compared */
CLKILN_API clkiln_status clkiln_compare_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                                 clkiln_relation relation, clkiln_mat **out, clkiln_error **error);

/* Gives 255 where every channel is from low to high, and 0 elsewhere, as U8C1. It takes any depth (also U64 and
 * S64).
 *   low, low_count: the minimum
 *   high, high_count: the maximum */
CLKILN_API clkiln_status clkiln_in_range(clkiln_queue *queue, clkiln_mat *a, const double *low, size_t low_count,
                                         const double *high, size_t high_count, clkiln_mat **out, clkiln_error **error);

CLKILN_END_DECLS
#endif
