/* Primitives that change the colour space. */
#include "ops/primitive.h"

#define RGB "a[0], a[1], a[2]"
#define BGR "a[2], a[1], a[0]"
#define AS_RGB "; out[0] = t.x; out[1] = t.y; out[2] = t.z"
#define AS_BGR "; out[0] = t.z; out[1] = t.y; out[2] = t.x"

#define COLOUR(name, summary) \
    KILN_OP(name, "colour", summary), KILN_UNARY, KILN_MASKED, .header = KILN_INCLUDE("colour"), .per_pixel = true
#define TO_GRAY(name) COLOUR(name, "0.299 R + 0.587 G + 0.114 B"), KILN_TYPES(KILN_ALL_DEPTHS, 3, 4), .out_channels = 1
#define FROM_GRAY(name) COLOUR(name, "A in three channels"), KILN_TYPES(KILN_ALL_DEPTHS, 1, 1), .out_channels = 3
#define HSV(name, summary)                                                                         \
    COLOUR(name, summary), KILN_TYPES(KILN_BIT(CLKILN_U8) | KILN_FLOATS, 3, 4), .out_channels = 3, \
        .info.details = "The hue is in degrees. For U8 it is halved, and runs from 0 to 179."
#define YCRCB(name, summary) COLOUR(name, summary), KILN_TYPES(KILN_UNSIGNED | KILN_FLOATS, 3, 4), .out_channels = 3

static const kiln_primitive rows[] = {
    {TO_GRAY("rgb-to-gray"), .code = "to_gray((WORK_T)" RGB ")"},
    {TO_GRAY("bgr-to-gray"), .code = "to_gray((WORK_T)" BGR ")"},
    {FROM_GRAY("gray-to-rgb"), .code = "out[0] = a; out[1] = a; out[2] = a"},
    {FROM_GRAY("gray-to-bgr"), .code = "out[0] = a; out[1] = a; out[2] = a"},
    {HSV("rgb-to-hsv", "hue, saturation and value"), .code = "const triple t = to_hsv(" RGB ")" AS_RGB},
    {HSV("bgr-to-hsv", "hue, saturation and value"), .code = "const triple t = to_hsv(" BGR ")" AS_RGB},
    {HSV("hsv-to-rgb", "RGB from HSV"), .code = "const float_triple t = from_hsv(" RGB ")" AS_RGB},
    {HSV("hsv-to-bgr", "BGR from HSV"), .code = "const float_triple t = from_hsv(" RGB ")" AS_BGR},
    {YCRCB("rgb-to-ycrcb", "luma and chroma, as in JPEG"), .code = "const triple t = to_ycrcb(" RGB ")" AS_RGB},
    {YCRCB("bgr-to-ycrcb", "luma and chroma, as in JPEG"), .code = "const triple t = to_ycrcb(" BGR ")" AS_RGB},
    {YCRCB("ycrcb-to-rgb", "RGB from YCrCb"), .code = "const triple t = from_ycrcb(" RGB ")" AS_RGB},
    {YCRCB("ycrcb-to-bgr", "BGR from YCrCb"), .code = "const triple t = from_ycrcb(" RGB ")" AS_BGR},
};

const kiln_op_table kiln_colour_ops = {"pointwise.h", rows, KILN_COUNT(rows)};
