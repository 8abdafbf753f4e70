/* Primitives for the two ends of a camera's pipeline: the formats that cameras and decoders give, and the tensors that
 * neural networks take. op.h has the rules for all primitives.
 *
 * A YUV frame of W by H pixels has a luma (Y) for each pixel, and a pair of chroma values (U and V) for each block of 2
 * by 2 pixels. W and H must be even. `planes` is the frame as one matrix, as in OpenCV, or as one for each plane:
 *
 *   format   one matrix: U8C1, H * 3 / 2 rows of W       several: the luma, which is U8C1, and then
 *   NV12     the luma, and then rows of U, V, U, V...    H / 2 rows of W / 2 pairs, as U8C2
 *   NV21     the same, with V before U                   the same
 *   I420     the luma, all of U, and all of V            U and V, each H / 2 rows of W / 2, as U8C1
 *
 * An input's pairs may also be U8C1, in rows of W. YUYV is always one U8C2 matrix, whose rows hold Y, U, Y, V... Each
 * of its chroma pairs serves two neighbours in a row, so only its W must be even.
 *
 * As in OpenCV, all the pixels of a block get the same chroma, and a block's chroma is taken from its top left pixel.
 */
#ifndef CLKILN_CAMERA_H
#define CLKILN_CAMERA_H

#include <clkiln/op.h>

CLKILN_BEGIN_DECLS

typedef enum clkiln_yuv_standard {
    CLKILN_BT601, /* with the limited range, this is OpenCV's conversion */
    CLKILN_BT709, /* most HD video */
} clkiln_yuv_standard;

typedef enum clkiln_yuv_range {
    CLKILN_LIMITED_RANGE, /* luma runs from 16 to 235, and chroma from 16 to 240 */
    CLKILN_FULL_RANGE,    /* both run from 0 to 255, as in JPEG */
} clkiln_yuv_range;

/* The colours of the sensor's top left 2 by 2 pixels, row by row. OpenCV's short names start from another pixel. */
typedef enum clkiln_bayer_pattern {
    CLKILN_BAYER_RGGB, /* OpenCV's BayerBG */
    CLKILN_BAYER_GRBG, /* BayerGB */
    CLKILN_BAYER_GBRG, /* BayerGR */
    CLKILN_BAYER_BGGR, /* BayerRG */
} clkiln_bayer_pattern;

typedef enum clkiln_fit {
    CLKILN_FIT_LETTERBOX, /* a region keeps its proportions, and lies in the middle of a plane */
    CLKILN_FIT_STRETCH,   /* it fills the plane */
} clkiln_fit;

/* Generated from the rows in lib/ops by `make generate`. Do not edit anything below this line. */

/* Family: camera */

/* Gives RGB from an NV12 frame. It takes u8 with 1 channel.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_nv12_to_rgb(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                            clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                            clkiln_error **error);

/* Gives BGR from an NV12 frame. It takes u8 with 1 channel.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_nv12_to_bgr(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                            clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                            clkiln_error **error);

/* Gives the luma of an NV12 frame, unscaled. It takes u8 with 1 channel. */
CLKILN_API clkiln_status clkiln_nv12_to_gray(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                             clkiln_mat **out, clkiln_error **error);

/* Gives RGB from an NV21 frame. It takes u8 with 1 channel.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_nv21_to_rgb(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                            clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                            clkiln_error **error);

/* Gives BGR from an NV21 frame. It takes u8 with 1 channel.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_nv21_to_bgr(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                            clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                            clkiln_error **error);

/* Gives the luma of an NV21 frame, unscaled. It takes u8 with 1 channel. */
CLKILN_API clkiln_status clkiln_nv21_to_gray(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                             clkiln_mat **out, clkiln_error **error);

/* Gives RGB from an I420 frame. It takes u8 with 1 channel.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_i420_to_rgb(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                            clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                            clkiln_error **error);

/* Gives BGR from an I420 frame. It takes u8 with 1 channel.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_i420_to_bgr(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                            clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                            clkiln_error **error);

/* Gives the luma of an I420 frame, unscaled. It takes u8 with 1 channel. */
CLKILN_API clkiln_status clkiln_i420_to_gray(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                             clkiln_mat **out, clkiln_error **error);

/* Gives RGB from a YUYV frame. It takes u8 with 2 channels.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_yuyv_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                            clkiln_yuv_range range, clkiln_mat **out, clkiln_error **error);

/* Gives BGR from a YUYV frame. It takes u8 with 2 channels.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_yuyv_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                            clkiln_yuv_range range, clkiln_mat **out, clkiln_error **error);

/* Gives the luma of a YUYV frame, unscaled. It takes u8 with 2 channels. */
CLKILN_API clkiln_status clkiln_yuyv_to_gray(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out,
                                             clkiln_error **error);

/* Gives an NV12 frame from RGB. It takes u8 with 3 to 4 channels.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_rgb_to_nv12(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                            clkiln_yuv_range range, clkiln_mat **planes, size_t count,
                                            clkiln_error **error);

/* Gives an NV12 frame from BGR. It takes u8 with 3 to 4 channels.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_bgr_to_nv12(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                            clkiln_yuv_range range, clkiln_mat **planes, size_t count,
                                            clkiln_error **error);

/* Gives an I420 frame from RGB. It takes u8 with 3 to 4 channels.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_rgb_to_i420(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                            clkiln_yuv_range range, clkiln_mat **planes, size_t count,
                                            clkiln_error **error);

/* Gives an I420 frame from BGR. It takes u8 with 3 to 4 channels.
 *   standard: the weights of the colours in the luma
 *   range: whether the luma runs from 16 to 235 or from 0 to 255 */
CLKILN_API clkiln_status clkiln_bgr_to_i420(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                            clkiln_yuv_range range, clkiln_mat **planes, size_t count,
                                            clkiln_error **error);

/* Gives RGB from a Bayer mosaic, by bilinear interpolation. It takes u8 u16 with 1 channel. As in OpenCV, the
 * outermost pixels repeat those next to them. A has at least 3 pixels each way.
 *   pattern: the colours of the top left 2 by 2 pixels, row by row */
CLKILN_API clkiln_status clkiln_bayer_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_bayer_pattern pattern,
                                             clkiln_mat **out, clkiln_error **error);

/* Gives BGR from a Bayer mosaic, by bilinear interpolation. It takes u8 u16 with 1 channel. As in OpenCV, the
 * outermost pixels repeat those next to them. A has at least 3 pixels each way.
 *   pattern: the colours of the top left 2 by 2 pixels, row by row */
CLKILN_API clkiln_status clkiln_bayer_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_bayer_pattern pattern,
                                             clkiln_mat **out, clkiln_error **error);

/* Family: tensor */

/* Gives regions of A, resized and normalised, with a plane of floats for each channel. It takes u8 u16 s16 f32. The
 * output is 3-D, and its slices are the first region's planes, then the second's, and so on, which is the order
 * NCHW. One that is given may instead be 2-D, with the planes one below another. A region is resized linearly, and
 * is not rounded to A's depth before it is normalised. A letterbox is centred, and its size and position are rounded
 * down. There may be 1024 regions, and a side of A or of a plane has at most 65536 pixels.
 *   width, height: the size of a plane
 *   regions, regions_count: x, y, width and height of each region; without any, the region is all of A
 *   fit: whether a region keeps its proportions
 *   fill: the pixel of A's that surrounds a letterbox
 *   swap_rb: whether the first and third channels change places
 *   mean, mean_count: what is subtracted, in the order of the planes
 *   scale, scale_count: the factor that is applied after that
 *   depth: the output's depth, f32 or f16 (default: f32) */
CLKILN_API clkiln_status clkiln_to_tensor(clkiln_queue *queue, clkiln_mat *a, size_t width, size_t height,
                                          const double *regions, size_t regions_count, clkiln_fit fit, double fill,
                                          bool swap_rb, const double *mean, size_t mean_count, const double *scale,
                                          size_t scale_count, clkiln_depth depth, clkiln_mat **out,
                                          clkiln_error **error);

CLKILN_END_DECLS
#endif
