/* The skeletons that read more than one pixel: stencil, separable filter, resample and scan. Everything in skeleton.h
 * applies to them. So their code may use other inputs and scalars too, and a pointwise step at its end needs no pass of
 * its own.
 *
 * A source is an operand that the code calls like a function to read a pixel. It has 1 to 4 channels of any depth but
 * F16. A stencil or a separable filter may have several of one shape, which share the window and the border. With
 * .per_pixel, each such call takes the channel as its last argument. The matrices are 2-D, and have up to
 * CLKILN_MAX_SIDE values along each side.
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

/* What is read outside a source, shown for the row abc. Outside a view from clkiln_mat_view_in_parent come its parent's
 * pixels first. */
typedef enum clkiln_border {
    CLKILN_BORDER_DEFAULT,     /* whichever the skeleton or the primitive prefers */
    CLKILN_BORDER_CONSTANT,    /* 00|abc|00, or another value than 0 */
    CLKILN_BORDER_REPLICATE,   /* aa|abc|cc */
    CLKILN_BORDER_REFLECT,     /* ba|abc|cb */
    CLKILN_BORDER_REFLECT_101, /* cb|abc|ba */
    CLKILN_BORDER_WRAP,        /* bc|abc|ab */
} clkiln_border;

typedef struct clkiln_stencil_desc {
    size_t struct_size;
    /* These are as in clkiln_map_desc. */
    const char *code, *header, *options;
    const clkiln_operand *operands;
    size_t operand_count;
    bool per_pixel;
    clkiln_mat *mask;
    size_t list_length;
    const clkiln_preparation *prepare;

    clkiln_border border; /* default: CLKILN_BORDER_REFLECT_101 */
    double fill[4];       /* the value of a constant border, for each channel */
    /* The window. dx runs from -(width / 2) to (width - 1) / 2, and dy likewise. An offset that is known to lie outside
     * is refused. If an offset depends on pixels and might lie outside, the source is read directly from global memory,
     * which is correct at any offset but slower. EACH_DX(name) and EACH_DY(name) loop over the offsets, and
     * WINDOW_WIDTH and WINDOW_HEIGHT are macros. */
    size_t width, height;
    const char *across; /* for clkiln_separable */
    /* NULL, or four integers that take the place of .fill, which gives a 64-bit integer only below 2^53. */
    const int64_t *fill_s64;
    const uint64_t *fill_u64;
} clkiln_stencil_desc;
#define CLKILN_STENCIL(...) CLKILN_DESC(clkiln_stencil_desc, __VA_ARGS__)

/* The code reads a(dx, dy), as in "y = 4 * a(0, 0) - a(-1, 0) - a(1, 0) - a(0, -1) - a(0, 1)". */
CLKILN_API clkiln_status clkiln_stencil_sized(clkiln_queue *queue, const clkiln_stencil_desc *desc, size_t operand_size,
                                              clkiln_error **error);
static inline clkiln_status clkiln_stencil(clkiln_queue *queue, const clkiln_stencil_desc *desc, clkiln_error **error)
{
    return clkiln_stencil_sized(queue, desc, sizeof(clkiln_operand), error);
}

/* .across reads a(dx), scalars, taps and tables, and assigns the partials, once for each channel: "h = a(-1) + a(1)".
 * The code reads those as h(dy). This is one pass with no temporary matrix, until the window outgrows local memory at
 * about a hundred pixels. Beyond that, one partial takes two passes, and several partials are computed again at each
 * read, which is slow. */
CLKILN_API clkiln_status clkiln_separable_sized(clkiln_queue *queue, const clkiln_stencil_desc *desc,
                                                size_t operand_size, clkiln_error **error);
static inline clkiln_status clkiln_separable(clkiln_queue *queue, const clkiln_stencil_desc *desc, clkiln_error **error)
{
    return clkiln_separable_sized(queue, desc, sizeof(clkiln_operand), error);
}

typedef enum clkiln_interpolation {
    CLKILN_NEAREST,
    CLKILN_LINEAR,
    CLKILN_CUBIC,
    CLKILN_LANCZOS,
    CLKILN_AREA, /* for clkiln_resize only */
} clkiln_interpolation;

typedef struct clkiln_resample_desc {
    size_t struct_size;
    /* These are as in clkiln_map_desc. */
    const char *code, *header, *options;
    const clkiln_operand *operands;
    size_t operand_count;
    bool per_pixel;
    clkiln_mat *mask;
    size_t list_length;
    const clkiln_preparation *prepare;

    clkiln_border border; /* default: CLKILN_BORDER_CONSTANT */
    double fill[4];       /* the value of a constant border, for each channel */
    clkiln_interpolation interpolation;
    /* The shape of the outputs. The default is that of an input, or of an output that exists, or else of the source. */
    size_t rows, cols;
    const int64_t *fill_s64; /* these two are as in clkiln_stencil_desc */
    const uint64_t *fill_u64;
} clkiln_resample_desc;
#define CLKILN_RESAMPLE(...) CLKILN_DESC(clkiln_resample_desc, __VA_ARGS__)

/* The code reads a(x, y) at any coordinates, as in "y = a(col * 0.5f, row + 3)". The centres of pixels are at integers,
 * and nothing is interpolated along an axis whose coordinate is an int. With CLKILN_NEAREST the value has the source's
 * depth, and a point halfway between two pixels takes the later one. Otherwise the value is a float, or a double for
 * 32- and 64-bit integers and F64. */
CLKILN_API clkiln_status clkiln_resample_sized(clkiln_queue *queue, const clkiln_resample_desc *desc,
                                               size_t operand_size, clkiln_error **error);
static inline clkiln_status clkiln_resample(clkiln_queue *queue, const clkiln_resample_desc *desc, clkiln_error **error)
{
    return clkiln_resample_sized(queue, desc, sizeof(clkiln_operand), error);
}

typedef enum clkiln_direction {
    CLKILN_BOTH_WAYS,
    CLKILN_ALONG_ROWS,
    CLKILN_DOWN_COLUMNS,
} clkiln_direction;

typedef struct clkiln_scan_desc {
    size_t struct_size;
    /* These are as in clkiln_map_desc. */
    const char *code, *header, *options;
    const clkiln_operand *operands;
    size_t operand_count;
    bool per_pixel;
    clkiln_mat *mask;
    size_t list_length;
    const clkiln_preparation *prepare;

    const char *summand;
    clkiln_direction direction;
    uint32_t reserved; /* never read; it keeps the struct from ending in padding */
} clkiln_scan_desc;
#define CLKILN_SCAN(...) CLKILN_DESC(clkiln_scan_desc, __VA_ARGS__)

/* Computes running sums. A scan has inputs and no source. .summand assigns the partials, which have 32 or 64 bits:
 * "s = a * a". In the code they are the running sums up to and including the pixel: "y = s". A partial with no depth
 * holds sums of integers exactly: up to 2^53, or in a formula with 64-bit integers for any values below 2^80. One that
 * is given an integer depth wraps around, so differences between sums stay correct. With .per_pixel a partial has one
 * channel. */
CLKILN_API clkiln_status clkiln_scan_sized(clkiln_queue *queue, const clkiln_scan_desc *desc, size_t operand_size,
                                           clkiln_error **error);
static inline clkiln_status clkiln_scan(clkiln_queue *queue, const clkiln_scan_desc *desc, clkiln_error **error)
{
    return clkiln_scan_sized(queue, desc, sizeof(clkiln_operand), error);
}

CLKILN_END_DECLS
#endif
