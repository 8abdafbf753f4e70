/* Integrals, blobs, template matching and the Fourier transform. op.h has the rules for all primitives. Matrices are
 * 2-D, and a `depth` of 0 asks for the default. */
#ifndef CLKILN_ANALYSIS_H
#define CLKILN_ANALYSIS_H

#include <clkiln/op.h>
#include <clkiln/stencil.h>

CLKILN_BEGIN_DECLS

/* The first six are OpenCV's, in its order. */
typedef enum clkiln_match {
    CLKILN_MATCH_SQUARED,
    CLKILN_MATCH_SQUARED_NORMED,
    CLKILN_MATCH_CORRELATION,
    CLKILN_MATCH_CORRELATION_NORMED,
    CLKILN_MATCH_COEFFICIENT, /* the correlation with the means taken away */
    CLKILN_MATCH_COEFFICIENT_NORMED,
    CLKILN_MATCH_ABSOLUTE, /* the sum of absolute differences */
} clkiln_match;

/* The columns of clkiln_label_stats's output, which are OpenCV's. */
typedef enum clkiln_stat {
    CLKILN_STAT_LEFT,
    CLKILN_STAT_TOP,
    CLKILN_STAT_WIDTH,
    CLKILN_STAT_HEIGHT,
    CLKILN_STAT_AREA,
} clkiln_stat;

/* Generated from the rows in lib/ops by `make generate`. Do not edit anything below this line. */

/* Family: integral */

/* Gives the sum of all values above and to the left. It takes any depth (also U64 and S64). The output starts with
 * an extra row and column of zeros. Its depth is U32, S32, U64, S64, F32 or F64; in C, an output that is given sets
 * the default. Integers wrap around, so a window's sum is right if it fits.
 *   depth: the output's depth (default: s32 for bytes if that cannot overflow, A's for 64-bit integers, else f64) */
CLKILN_API clkiln_status clkiln_integral(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, clkiln_mat **out,
                                         clkiln_error **error);

/* Gives the sum of the squares of all values above and to the left. The output starts with an extra row and column
 * of zeros. Its depth is U32, S32, U64, S64, F32 or F64; in C, an output that is given sets the default. Integers
 * wrap around, so a window's sum is right if it fits.
 *   depth: the output's depth (default: f64) */
CLKILN_API clkiln_status clkiln_integral_squares(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth,
                                                 clkiln_mat **out, clkiln_error **error);

/* Family: blobs */

/* Gives an S32C1 label for each blob of connected pixels that are not 0. It takes any depth with 1 channel. A label
 * is 1 plus the index, row by row, of the blob's first pixel, and the background is 0. There must be fewer than 2^31
 * pixels.
 *   connectivity: the neighbours that a pixel touches, 4 or 8 */
CLKILN_API clkiln_status clkiln_label(clkiln_queue *queue, clkiln_mat *a, int connectivity, clkiln_mat **out,
                                      clkiln_error **error);

/* Gives the labels renumbered as 1, 2, 3 and so on, in their order. It takes s32 with 1 channel. 0 stays 0. A label
 * that is negative or above the number of pixels becomes -1. COUNT gets the number of labels, as a single S32C1.
 *   count: a second output, or NULL */
CLKILN_API clkiln_status clkiln_renumber(clkiln_queue *queue, clkiln_mat *labels, clkiln_mat **out, clkiln_mat **count,
                                         clkiln_error **error);

/* Gives each label's left, top, width, height and area, as a row of S32C1. It takes s32 with 1 channel. Renumber the
 * labels first. Row 0 is the background. The last row also takes in every higher label, and negative labels are left
 * out. CENTROIDS gets each label's mean x and y, as a row of F64C1, or of F32C1 on a device without doubles. A label
 * that no pixel has gets a row of zeros, and a centroid of NaN.
 *   max_label: the last label that has a row of its own
 *   centroids: a second output, or NULL */
CLKILN_API clkiln_status clkiln_label_stats(clkiln_queue *queue, clkiln_mat *labels, int max_label, clkiln_mat **out,
                                            clkiln_mat **centroids, clkiln_error **error);

/* Family: matching */

/* Gives a score for each location at which PATTERN fits inside A. A score covers all channels, and is F32C1, or
 * F64C1 for 32-bit integers and F64. The normed methods need a device with doubles. Each size of pattern compiles a
 * separate program.
 * For a pattern of more than 324 pixels, every method but the absolute one uses the FFT if that was built, and each
 * size of picture then compiles a program too. Rounding errors are then relative to the whole picture's values, or
 * for the squared methods to their differences from the pattern's mean, and one NaN in the picture makes every score
 * NaN. With a normed method and no FFT, a NaN spreads to the scores below it and to its right.
 *   method: the distance or correlation to use */
CLKILN_API clkiln_status clkiln_match_template(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *pattern,
                                               clkiln_match method, clkiln_mat **out, clkiln_error **error);

/* Family: fft */

/* Gives the full spectrum of a real or a complex picture, as two channels. It takes f32 f64 with 1 to 2 channels.
 * Two channels are a complex number, and the constant term comes first. Any size works, and each compiles a separate
 * program. A library that was built without VkFFT fails with CLKILN_ERROR_UNSUPPORTED. */
CLKILN_API clkiln_status clkiln_fft(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);

/* Gives the picture whose spectrum is A. It takes f32 f64 with 2 channels. It divides by the number of pixels. Like
 * the FFT, it needs VkFFT and a program for each size.
 *   real: whether to keep complex values, or only their real part */
CLKILN_API clkiln_status clkiln_inverse_fft(clkiln_queue *queue, clkiln_mat *a, bool real, clkiln_mat **out,
                                            clkiln_error **error);

CLKILN_END_DECLS
#endif
