/* The skeletons that look beyond one pixel: stencil, separable filter, resample and scan. All of skeleton.h holds, so
 * the code may go on to use other inputs and scalars, and a pointwise step at its end costs no pass of its own.
 *
 * One operand is the source, of 1 to 4 channels and any depth but F16, and the code calls it like a function. With
 * .per_pixel each such call takes the channel last. Matrices are 2-D, with sides of up to CLKILN_MAX_SIDE values.
 */
#ifndef CLKILN_STENCIL_H
#define CLKILN_STENCIL_H

#include <clkiln/skeleton.h>

CLKILN_BEGIN_DECLS

#define CLKILN_MAX_SIDE (1 << 29)
#define CLKILN_MAX_WINDOW 32767

/* clang-format off */
#define CLKILN_SOURCE(name, mat) {name, CLKILN_ROLE_SOURCE, 0, (clkiln_mat *[]){mat}, NULL, 0}
#define CLKILN_PARTIAL(name, depth) {name, CLKILN_ROLE_PARTIAL, depth, NULL, NULL, 0}
#define CLKILN_TAPS(name, depth, values, count) {name, CLKILN_ROLE_TAPS, depth, NULL, values, count}
/* clang-format on */

/* What lies outside a source, here abc. A view from clkiln_mat_view_in_parent has its parent's pixels there first. */
typedef enum clkiln_border {
    CLKILN_BORDER_DEFAULT,     /* of the skeleton or the primitive */
    CLKILN_BORDER_CONSTANT,    /* 00|abc|00, or another fill */
    CLKILN_BORDER_REPLICATE,   /* aa|abc|cc */
    CLKILN_BORDER_REFLECT,     /* ba|abc|cb */
    CLKILN_BORDER_REFLECT_101, /* cb|abc|ba */
    CLKILN_BORDER_WRAP,        /* bc|abc|ab */
} clkiln_border;

#define CLKILN_SOURCE_FIELDS_ \
    CLKILN_FORMULA_FIELDS_;   \
    clkiln_border border;     \
    double fill[4] /* of a constant border, for each channel */

typedef struct clkiln_stencil_desc {
    CLKILN_SOURCE_FIELDS_; /* the border's default is REFLECT_101 */
    /* Offsets run from -(width / 2) to (width - 1) / 2. One that is known to lie outside is refused. Where an offset
     * depends on pixels and might lie outside, the source is read in place, which is right at any offset but slower.
     * EACH_DX(name) and EACH_DY(name) are loops over them, and WINDOW_WIDTH and WINDOW_HEIGHT are macros. */
    size_t width, height;
    const char *across; /* for clkiln_separable */
} clkiln_stencil_desc;
#define CLKILN_STENCIL(...) CLKILN_DESC(clkiln_stencil_desc, __VA_ARGS__)

/* The code reads a(dx, dy), as in "y = 4 * a(0, 0) - a(-1, 0) - a(1, 0) - a(0, -1) - a(0, 1)". */
CLKILN_API clkiln_status clkiln_stencil(clkiln_queue *queue, const clkiln_stencil_desc *desc, clkiln_error **error);

/* .across reads a(dx), scalars, taps and tables, and assigns the partials, once for each channel: "h = a(-1) + a(1)".
 * The code reads those as h(dy). It is one pass with no temporary, until the window outgrows local memory at a hundred
 * or so pixels. Past that, one partial takes two passes, and several are made again at each read, which is slow. */
CLKILN_API clkiln_status clkiln_separable(clkiln_queue *queue, const clkiln_stencil_desc *desc, clkiln_error **error);

typedef enum clkiln_interpolation {
    CLKILN_NEAREST,
    CLKILN_LINEAR,
    CLKILN_CUBIC,
    CLKILN_LANCZOS,
    CLKILN_AREA, /* for clkiln_resize only */
} clkiln_interpolation;

typedef struct clkiln_resample_desc {
    CLKILN_SOURCE_FIELDS_; /* the border's default is CONSTANT */
    clkiln_interpolation interpolation;
    size_t rows, cols; /* of the outputs; default: of an input, or of an output that is there, or else of the source */
} clkiln_resample_desc;
#define CLKILN_RESAMPLE(...) CLKILN_DESC(clkiln_resample_desc, __VA_ARGS__)

/* The code reads a(x, y) wherever it likes, as in "y = a(col * 0.5f, row + 3)". Pixels' centres are at whole numbers,
 * and along an axis that is given as an int nothing is interpolated. The value is of the source's depth for
 * CLKILN_NEAREST, and else a float, or a double for 32-bit integers and F64. For CLKILN_NEAREST, a place halfway
 * between two pixels takes the later one. */
CLKILN_API clkiln_status clkiln_resample(clkiln_queue *queue, const clkiln_resample_desc *desc, clkiln_error **error);

typedef enum clkiln_direction {
    CLKILN_BOTH_WAYS,
    CLKILN_ALONG_ROWS,
    CLKILN_DOWN_COLUMNS,
} clkiln_direction;

typedef struct clkiln_scan_desc {
    CLKILN_FORMULA_FIELDS_;
    const char *summand;
    clkiln_direction direction;
} clkiln_scan_desc;
#define CLKILN_SCAN(...) CLKILN_DESC(clkiln_scan_desc, __VA_ARGS__)

/* It has inputs and no source. .summand assigns the partials, which are U32, S32, F32 or F64: "s = a * a". In the code
 * they are the running sums up to and with the pixel: "y = s". A partial with no depth is a float or a double that
 * holds sums of integers exactly, up to 2^53. One that is given an integer depth wraps around, so differences stay
 * right. With .per_pixel a partial has one channel. */
CLKILN_API clkiln_status clkiln_scan(clkiln_queue *queue, const clkiln_scan_desc *desc, clkiln_error **error);

CLKILN_END_DECLS
#endif
