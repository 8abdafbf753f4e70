/* Statistics and histograms. op.h has the rules for all primitives.
 *
 * Each channel is treated separately. A mask is U8C1, and may be NULL. A statistic stays on the device, as a matrix
 * with a column for each channel, and one row unless several are named below. It is F64C1, or F32C1 on a device without
 * doubles, and clkiln_read_doubles reads either:
 *
 *   clkiln_mat *result = NULL;
 *   double sums[3];
 *   clkiln_sum(queue, picture, NULL, &result, &err);
 *   clkiln_read_doubles(queue, result, sums, 3, &err);
 *
 * The sums and extremes of 64-bit integers are exact integers instead, which clkiln_mat_read reads. They have the
 * matrix's depth, or U64 for magnitudes, in which a location of -1 is UINT64_MAX. Such a sum saturates once, at the
 * end.
 *
 * The dot product and the norms take all channels together, as OpenCV's do, and so give a single number.
 *
 * Other sums cannot overflow, and the same call gives the same bits every time. Minima and maxima skip NaN. If there
 * are no pixels, values are 0 and locations are -1.
 */
#ifndef CLKILN_STATISTICS_H
#define CLKILN_STATISTICS_H

#include <clkiln/op.h>

CLKILN_BEGIN_DECLS

typedef enum clkiln_norm_type {
    CLKILN_NORM_L1,  /* the sum of the magnitudes */
    CLKILN_NORM_L2,  /* the square root of the sum of the squares */
    CLKILN_NORM_INF, /* the largest magnitude */
} clkiln_norm_type;

/* Waits for the queue, and gives a matrix's values as doubles, row by row, whatever its depth. A 64-bit integer is
 * rounded to the nearest. It is refused if there are more than `capacity`. */
CLKILN_API clkiln_status clkiln_read_doubles(clkiln_queue *queue, clkiln_mat *mat, double *values, size_t capacity,
                                             clkiln_error **error);

/* Generated from the rows in lib/ops by `make generate`. Do not edit anything below this line. */

/* Family: statistics */

/* Gives the smallest value. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_minimum(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                        clkiln_error **error);

/* Gives the largest value. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_maximum(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                        clkiln_error **error);

/* Gives the smallest magnitude. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_min_abs(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                        clkiln_error **error);

/* Gives the largest magnitude. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_max_abs(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                        clkiln_error **error);

/* Gives the smallest value, and the col and row where it first occurs. It takes any depth (also U64 and S64). Its
 * rows are: min, col, row. */
CLKILN_API clkiln_status clkiln_min_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                          clkiln_error **error);

/* Gives the largest value, and the col and row where it first occurs. It takes any depth (also U64 and S64). Its
 * rows are: max, col, row. */
CLKILN_API clkiln_status clkiln_max_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                          clkiln_error **error);

/* Gives the smallest magnitude, and the col and row where it first occurs. It takes any depth (also U64 and S64).
 * Its rows are: min-abs, col, row. */
CLKILN_API clkiln_status clkiln_min_abs_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                              clkiln_error **error);

/* Gives the largest magnitude, and the col and row where it first occurs. It takes any depth (also U64 and S64). Its
 * rows are: max-abs, col, row. */
CLKILN_API clkiln_status clkiln_max_abs_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                              clkiln_error **error);

/* Gives the smallest and the largest value. It takes any depth (also U64 and S64). Its rows are: min, max. */
CLKILN_API clkiln_status clkiln_min_max(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                        clkiln_error **error);

/* Gives the smallest and the largest value, and where each first occurs. It takes any depth (also U64 and S64). Its
 * rows are: min, min-col, min-row, max, max-col, max-row. */
CLKILN_API clkiln_status clkiln_min_max_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                              clkiln_error **error);

/* Gives the sum. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_sum(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                    clkiln_error **error);

/* Gives the sum of the squares. */
CLKILN_API clkiln_status clkiln_sum_squares(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                            clkiln_error **error);

/* Gives the mean. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_mean(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                     clkiln_error **error);

/* Gives the mean of the squares. */
CLKILN_API clkiln_status clkiln_mean_square(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                            clkiln_error **error);

/* Gives the number of values that are not 0. It takes any depth (also U64 and S64). */
CLKILN_API clkiln_status clkiln_count_non_zero(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                               clkiln_error **error);

/* Gives the standard deviation of the population, and the mean. Its rows are: deviation, mean. It stays accurate
 * however large the mean is. With a mask, depths of more than 8 bits take two passes. 32-bit integers need a device
 * with doubles. */
CLKILN_API clkiln_status clkiln_deviation(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                          clkiln_error **error);

/* Gives the sum of the products of A and B, over all channels. */
CLKILN_API clkiln_status clkiln_dot(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat *mask,
                                    clkiln_mat **out, clkiln_error **error);

/* Gives the norm of A, over all channels.
 *   norm_type: which norm; inf is the largest magnitude */
CLKILN_API clkiln_status clkiln_norm(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_norm_type norm_type,
                                     clkiln_mat **out, clkiln_error **error);

/* Gives the norm of A minus B, over all channels.
 *   norm_type: which norm; inf is the largest magnitude */
CLKILN_API clkiln_status clkiln_norm_difference(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat *mask,
                                                clkiln_norm_type norm_type, clkiln_mat **out, clkiln_error **error);

/* Family: histogram */

/* Gives the counts in equal bins, as a row of U32C1 for each channel. Where the range is left out, it is the
 * depth's: 0 to 256 for U8, and 0 to 1 for floats. There may be up to 2^32 - 1 pixels.
 *   bins: the number of bins, up to 65536
 *   low, high: the values that the bins cover, from low up to but not including high */
CLKILN_API clkiln_status clkiln_histogram(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, int bins, double low,
                                          double high, clkiln_mat **out, clkiln_error **error);

/* Gives A with each channel's values spread evenly over the depth's range. It takes u8 u16. */
CLKILN_API clkiln_status clkiln_equalise(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives the depth's highest value above each channel's Otsu level, and 0 elsewhere. It takes u8 u16. LEVELS gets
 * each channel's level, as a row of S32C1.
 *   levels: a second output, or NULL */
CLKILN_API clkiln_status clkiln_otsu(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_mat **levels,
                                     clkiln_error **error);

/* Gives A equalised around each pixel, with a limit on the gain in contrast. It takes u8 u16 with 1 channel. Each
 * tile is equalised by its own histogram, and a pixel blends the results of the four nearest. U16 may have up to
 * 4096 tiles in all.
 *   clip_limit: the most that a bin may hold, as a multiple of the mean; 0 is no limit
 *   tiles_x, tiles_y: the number of tiles across and down, up to 1024 each */
CLKILN_API clkiln_status clkiln_clahe(clkiln_queue *queue, clkiln_mat *a, double clip_limit, int tiles_x, int tiles_y,
                                      clkiln_mat **out, clkiln_error **error);

CLKILN_END_DECLS
#endif
