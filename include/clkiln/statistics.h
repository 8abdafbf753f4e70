/* Statistics and histograms. op.h has the rules that hold for all primitives.
 *
 * Each channel is taken by itself. A mask is U8C1, and may be NULL. The result stays on the device, as a matrix with a
 * column for each channel and the rows that are named below. It is F64C1, or F32C1 on a device without doubles,
 * and clkiln_read_doubles reads either:
 *
 *   clkiln_mat *result = NULL;
 *   double sums[3];
 *   clkiln_sum(queue, picture, NULL, &result, &err);
 *   clkiln_read_doubles(queue, result, sums, 3, &err);
 *
 * Sums cannot overflow, and the same call gives the same bits every time. With no pixels, values are 0 and places -1.
 */
#ifndef CLKILN_STATISTICS_H
#define CLKILN_STATISTICS_H

#include <clkiln/op.h>

CLKILN_BEGIN_DECLS

/* Waits for the queue, and gives a matrix's values as doubles, row by row, whatever its depth. It is refused if there
 * are more than `capacity`. */
CLKILN_API clkiln_status clkiln_read_doubles(clkiln_queue *queue, clkiln_mat *mat, double *values, size_t capacity,
                                             clkiln_error **error);

/* One row. The extremes pass over NaN. */
CLKILN_API clkiln_status clkiln_minimum(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                        clkiln_error **error);
CLKILN_API clkiln_status clkiln_maximum(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                        clkiln_error **error);
CLKILN_API clkiln_status clkiln_min_abs(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                        clkiln_error **error);
CLKILN_API clkiln_status clkiln_max_abs(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                        clkiln_error **error);
CLKILN_API clkiln_status clkiln_sum(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                    clkiln_error **error);
CLKILN_API clkiln_status clkiln_sum_squares(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                            clkiln_error **error);
CLKILN_API clkiln_status clkiln_mean(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                     clkiln_error **error);
CLKILN_API clkiln_status clkiln_mean_square(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                            clkiln_error **error);
CLKILN_API clkiln_status clkiln_count_non_zero(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                               clkiln_error **error);
/* The value, then the col and the row at which it first stands. */
CLKILN_API clkiln_status clkiln_min_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                          clkiln_error **error);
CLKILN_API clkiln_status clkiln_max_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                          clkiln_error **error);
CLKILN_API clkiln_status clkiln_min_abs_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                              clkiln_error **error);
CLKILN_API clkiln_status clkiln_max_abs_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                              clkiln_error **error);
/* The minimum, then the maximum; with _place, three rows for each. */
CLKILN_API clkiln_status clkiln_min_max(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                        clkiln_error **error);
CLKILN_API clkiln_status clkiln_min_max_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                              clkiln_error **error);
/* The standard deviation of the population, then the mean. It stays accurate however large the mean is. With a mask,
 * depths of more than 8 bits take two passes. 32-bit integers need a device with doubles. */
CLKILN_API clkiln_status clkiln_deviation(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                          clkiln_error **error);

/* U32C1, with a row for each channel, of 1 to 65536 equal bins from low up to but not including high. For U8, that is
 * usually 256, 0 and 256. Up to 2^32 - 1 pixels. */
CLKILN_API clkiln_status clkiln_histogram(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, int bins, double low,
                                          double high, clkiln_mat **out, clkiln_error **error);
/* For U8 and U16: spreads each channel's values evenly over the depth's range. */
CLKILN_API clkiln_status clkiln_equalise(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

CLKILN_END_DECLS
#endif
