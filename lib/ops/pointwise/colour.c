/* Primitives that change the colour space. */
#include "ops/table.h"

#include <clkiln/pointwise.h>

#define RGB "a[0], a[1], a[2]"
#define BGR "a[2], a[1], a[0]"
#define AS_RGB "; out[0] = t.x; out[1] = t.y; out[2] = t.z"
#define AS_BGR "; out[0] = t.z; out[1] = t.y; out[2] = t.x"
#define HSV_DEPTHS (KILN_BIT(CLKILN_U8) | KILN_REALS)
#define YCRCB_DEPTHS (KILN_UNSIGNED | KILN_REALS)

#define COLOUR(name, summary, taken, least, most, gives, text)                                           \
    {                                                                                                    \
        {name,                                                                                           \
         "colour",                                                                                       \
         summary,                                                                                        \
         KILN_UNARY,                                                                                     \
         .depths = (taken),                                                                              \
         .channels = KILN_CHANNELS(least, most),                                                         \
         .takes_mask = true},                                                                            \
            .header = KILN_INCLUDE("colour"), .code = (text), .per_pixel = true, .out_channels = (gives) \
    }
#define GRAY_SUMMARY "0.299 R + 0.587 G + 0.114 B"
#define HSV_SUMMARY "hue, saturation and value; the hue is in degrees, which U8 halves"

static const kiln_primitive rows[] = {
    COLOUR("rgb-to-gray", GRAY_SUMMARY, KILN_ALL_DEPTHS, 3, 4, 1, "to_gray((WORK_T)" RGB ")"),
    COLOUR("bgr-to-gray", GRAY_SUMMARY, KILN_ALL_DEPTHS, 3, 4, 1, "to_gray((WORK_T)" BGR ")"),
    COLOUR("gray-to-rgb", "A in three channels", KILN_ALL_DEPTHS, 1, 1, 3, "out[0] = a; out[1] = a; out[2] = a"),
    COLOUR("gray-to-bgr", "A in three channels", KILN_ALL_DEPTHS, 1, 1, 3, "out[0] = a; out[1] = a; out[2] = a"),
    COLOUR("rgb-to-hsv", HSV_SUMMARY, HSV_DEPTHS, 3, 4, 3, "const triple t = to_hsv(" RGB ")" AS_RGB),
    COLOUR("bgr-to-hsv", HSV_SUMMARY, HSV_DEPTHS, 3, 4, 3, "const triple t = to_hsv(" BGR ")" AS_RGB),
    COLOUR("hsv-to-rgb", "back from HSV", HSV_DEPTHS, 3, 4, 3, "const real_triple t = from_hsv(" RGB ")" AS_RGB),
    COLOUR("hsv-to-bgr", "back from HSV", HSV_DEPTHS, 3, 4, 3, "const real_triple t = from_hsv(" RGB ")" AS_BGR),
    COLOUR("rgb-to-ycrcb", "luma and chroma, as in JPEG", YCRCB_DEPTHS, 3, 4, 3,
           "const triple t = to_ycrcb(" RGB ")" AS_RGB),
    COLOUR("bgr-to-ycrcb", "luma and chroma, as in JPEG", YCRCB_DEPTHS, 3, 4, 3,
           "const triple t = to_ycrcb(" BGR ")" AS_RGB),
    COLOUR("ycrcb-to-rgb", "back from YCrCb", YCRCB_DEPTHS, 3, 4, 3, "const triple t = from_ycrcb(" RGB ")" AS_RGB),
    COLOUR("ycrcb-to-bgr", "back from YCrCb", YCRCB_DEPTHS, 3, 4, 3, "const triple t = from_ycrcb(" RGB ")" AS_BGR),
};

const kiln_family kiln_colour = {rows, KILN_COUNT(rows)};

KILN_UNARY_FUNCTION(rgb_to_gray)
KILN_UNARY_FUNCTION(bgr_to_gray)
KILN_UNARY_FUNCTION(gray_to_rgb)
KILN_UNARY_FUNCTION(gray_to_bgr)
KILN_UNARY_FUNCTION(rgb_to_hsv)
KILN_UNARY_FUNCTION(bgr_to_hsv)
KILN_UNARY_FUNCTION(hsv_to_rgb)
KILN_UNARY_FUNCTION(hsv_to_bgr)
KILN_UNARY_FUNCTION(rgb_to_ycrcb)
KILN_UNARY_FUNCTION(bgr_to_ycrcb)
KILN_UNARY_FUNCTION(ycrcb_to_rgb)
KILN_UNARY_FUNCTION(ycrcb_to_bgr)
