/* Integrals, blobs, template matching and the Fourier transform. op.h has the rules that hold for all primitives.
 * Matrices are 2-D. */
#ifndef CLKILN_ANALYSIS_H
#define CLKILN_ANALYSIS_H

#include <clkiln/op.h>
#include <clkiln/stencil.h>

CLKILN_BEGIN_DECLS

/* The output has one row and one column more, of zeros, first. depth is U32, S32, F32 or F64; integers wrap around, so
 * that a window's sum is right if it fits. 0 is that of an output that is given; or S32 for a plain sum of bytes that
 * cannot overflow it; or else F64. */
CLKILN_API clkiln_status clkiln_integral(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, clkiln_mat **out,
                                         clkiln_error **error);
CLKILN_API clkiln_status clkiln_integral_squares(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth,
                                                 clkiln_mat **out, clkiln_error **error);

/* a has one channel, and under 2^31 pixels. The output is S32C1: 0 where a is 0, and else 1 plus the index, row by row,
 * of the first pixel that is connected to this one through 4 or 8 neighbours. */
CLKILN_API clkiln_status clkiln_label(clkiln_queue *queue, clkiln_mat *a, int connectivity, clkiln_mat **out,
                                      clkiln_error **error);
/* Labels become 1, 2, 3 and so on in their order, and 0 stays. One that is negative or above the number of pixels
 * becomes -1. count, unless NULL, is a second output, a single S32C1. */
CLKILN_API clkiln_status clkiln_renumber(clkiln_queue *queue, clkiln_mat *labels, clkiln_mat **out, clkiln_mat **count,
                                         clkiln_error **error);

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

/* A score, over all channels, for each place at which the pattern fits inside a: F32C1, or F64C1 for 32-bit integers
 * and F64. The normed methods need a device with doubles. Each size of pattern compiles a separate program.
 *
 * Past 324 pixels all but ABSOLUTE go by FFT if that was built, and each size of picture then compiles a program too.
 * Rounding errors are then relative to the whole picture's values, or for the squared methods to their differences from
 * the pattern's mean, and one NaN in the picture makes every score NaN. With a normed method and no FFT, it does so to
 * the scores below and to the right of it. */
CLKILN_API clkiln_status clkiln_match_template(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *pattern,
                                               clkiln_match method, clkiln_mat **out, clkiln_error **error);

/* Of any size, on F32 or F64; two channels are a complex number. The spectrum is whole, with its constant term first,
 * and the inverse divides by the number of pixels. Each size is a program. Without VkFFT at build time, these fail with
 * CLKILN_ERROR_UNSUPPORTED. */
CLKILN_API clkiln_status clkiln_fft(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error);
CLKILN_API clkiln_status clkiln_inverse_fft(clkiln_queue *queue, clkiln_mat *a, bool real, clkiln_mat **out,
                                            clkiln_error **error);

CLKILN_END_DECLS
#endif
