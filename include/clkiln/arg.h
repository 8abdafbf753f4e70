/* Kernel arguments. Every launch checks each of them against the kernel's signature.
 *
 * A matrix fills several parameters, as OpenCV's KernelArg does. The steps and the offset are in bytes.
 *
 *   2-D                pointer, step, offset, rows, cols * wscale / iwscale
 *   3-D                pointer, slice step, step, offset, slices, rows, cols * wscale / iwscale
 *   CLKILN_NO_SIZE     the same without slices, rows and cols
 *   CLKILN_PTR_ONLY    pointer to the start of its buffer; a view with an offset needs CLKILN_IGNORE_OFFSET too
 *
 * An array fills only one, the pointer to its first element, and array.h says how that is checked. With
 * CLKILN_AS_MATRIX, CLKILN_NO_SIZE or CLKILN_IGNORE_OFFSET it is passed like any other matrix.
 *
 * An empty matrix is refused, unless the grid is empty too or the argument has CLKILN_MAY_BE_EMPTY.
 *
 * The parameters after the pointer may be of any integer type. If the step or the offset is an int, a matrix is refused
 * when an int cannot reach its last byte.
 *
 * A `uchar *`, a `void *` or a pointer to a struct takes any matrix. Every other pointer, and every pointer that
 * <clkiln/mat.clh> declares, must point to the type of the matrix's channels.
 *
 * A number is converted to its parameter's type if it fits. So 2.0 fits an int and 2.5 does not, and 300 does not fit a
 * uchar. A double is rounded to a float, unless it is outside a float's range.
 */
#ifndef CLKILN_ARG_H
#define CLKILN_ARG_H

#include <clkiln/arg-list.h>
#include <clkiln/image.h>

CLKILN_BEGIN_DECLS

/* Each comment names the fields of a clkiln_arg that the kind uses. */
typedef enum clkiln_arg_kind {
    CLKILN_ARG_MAT = 1, /* value.mat, flags, wscale, iwscale */
    CLKILN_ARG_INT,     /* value.i */
    CLKILN_ARG_UINT,    /* value.u */
    CLKILN_ARG_REAL,    /* value.real */
    CLKILN_ARG_VECTOR,  /* value.lanes: size doubles, or integers if flags is CLKILN_S64 or CLKILN_U64 */
    CLKILN_ARG_BYTES,   /* value.bytes: size bytes */
    CLKILN_ARG_LOCAL,   /* size bytes */
    CLKILN_ARG_NULL,
    CLKILN_ARG_CONSTANT, /* value.bytes: size bytes */
    CLKILN_ARG_IMAGE,    /* value.image */
    CLKILN_ARG_SAMPLER,  /* value.sampler */
} clkiln_arg_kind;

typedef enum clkiln_arg_flags {
    CLKILN_READ_WRITE = 0,
    CLKILN_READ_ONLY = 1,  /* refused by MAT_OUT and MAT_INOUT */
    CLKILN_WRITE_ONLY = 2, /* refused by MAT_IN */
    CLKILN_NO_SIZE = 4,
    CLKILN_PTR_ONLY = 8,
    CLKILN_REINTERPRET = 16,   /* the pointer may be of any type */
    CLKILN_IGNORE_OFFSET = 32, /* with CLKILN_PTR_ONLY: other arguments tell the kernel where in its buffer a view is */
    CLKILN_MAY_BE_EMPTY = 64,  /* the kernel can run when this matrix is empty; its pointer may then be null */
    CLKILN_AS_MATRIX = 128,    /* an array is passed as a matrix of one row, as for a kernel that uses MAT_IN */
} clkiln_arg_flags;

/* What an argument points to must stay valid until the call that takes it returns. Unused fields are zero. */
typedef struct clkiln_arg {
    uint32_t kind, flags;
    union {
        clkiln_mat *mat;
        int64_t i;
        uint64_t u;
        double real;
        const double *lanes;
        const void *bytes;
        clkiln_image *image;
        clkiln_sampler *sampler;
    } value;
    size_t size;
    uint32_t wscale, iwscale; /* 0 means 1 */
} clkiln_arg;

static inline clkiln_arg clkiln_arg_of_kind(clkiln_arg_kind kind, size_t size)
{
    clkiln_arg arg = {(uint32_t)kind, 0, {NULL}, size, 0, 0};
    return arg;
}

/* A matrix whose cols are given as cols * wscale / iwscale, for a kernel that counts channels or vectors. */
static inline clkiln_arg clkiln_arg_scaled(clkiln_mat *mat, unsigned flags, uint32_t wscale, uint32_t iwscale)
{
    clkiln_arg arg = {CLKILN_ARG_MAT, flags, {mat}, 0, wscale, iwscale};
    return arg;
}

/* flags is a combination of clkiln_arg_flags. */
static inline clkiln_arg clkiln_arg_mat(clkiln_mat *mat, unsigned flags)
{
    return clkiln_arg_scaled(mat, flags, 0, 0);
}

static inline clkiln_arg clkiln_arg_int(int64_t value)
{
    clkiln_arg arg = clkiln_arg_of_kind(CLKILN_ARG_INT, 0);
    arg.value.i = value;
    return arg;
}

static inline clkiln_arg clkiln_arg_uint(uint64_t value)
{
    clkiln_arg arg = clkiln_arg_of_kind(CLKILN_ARG_UINT, 0);
    arg.value.u = value;
    return arg;
}

static inline clkiln_arg clkiln_arg_real(double value)
{
    clkiln_arg arg = clkiln_arg_of_kind(CLKILN_ARG_REAL, 0);
    arg.value.real = value;
    return arg;
}

/* For a float4, an int2 and so on. Each lane is converted as a number is. */
static inline clkiln_arg clkiln_arg_vector(const double *lanes, size_t count)
{
    clkiln_arg arg = clkiln_arg_of_kind(CLKILN_ARG_VECTOR, count);
    arg.value.lanes = lanes;
    return arg;
}

/* A double gives a 64-bit integer only below 2^53, and these two give any. */
static inline clkiln_arg clkiln_arg_vector_s64(const int64_t *lanes, size_t count)
{
    clkiln_arg arg = clkiln_arg_vector(NULL, count);
    arg.flags = CLKILN_S64;
    arg.value.bytes = lanes;
    return arg;
}

static inline clkiln_arg clkiln_arg_vector_u64(const uint64_t *lanes, size_t count)
{
    clkiln_arg arg = clkiln_arg_vector(NULL, count);
    arg.flags = CLKILN_U64;
    arg.value.bytes = lanes;
    return arg;
}

/* For a struct, or any other parameter that is passed by value. size must be the parameter's. */
static inline clkiln_arg clkiln_arg_bytes(const void *bytes, size_t size)
{
    clkiln_arg arg = clkiln_arg_of_kind(CLKILN_ARG_BYTES, size);
    arg.value.bytes = bytes;
    return arg;
}

/* Bytes of local memory for each work-group. */
static inline clkiln_arg clkiln_arg_local(size_t size)
{
    return clkiln_arg_of_kind(CLKILN_ARG_LOCAL, size);
}

/* A null global or constant pointer. */
static inline clkiln_arg clkiln_arg_null(void)
{
    return clkiln_arg_of_kind(CLKILN_ARG_NULL, 0);
}

/* A table for a constant pointer, or for a global pointer to const. It is copied, and is sent to the device again only
 * when it changes. For a parameter that is passed by value, as OpenCV's KernelArg::Constant is, this is the same as
 * clkiln_arg_bytes. */
static inline clkiln_arg clkiln_arg_constant(const void *bytes, size_t size)
{
    clkiln_arg arg = clkiln_arg_of_kind(CLKILN_ARG_CONSTANT, size);
    arg.value.bytes = bytes;
    return arg;
}

static inline clkiln_arg clkiln_arg_image(clkiln_image *image)
{
    clkiln_arg arg = clkiln_arg_of_kind(CLKILN_ARG_IMAGE, 0);
    arg.value.image = image;
    return arg;
}

static inline clkiln_arg clkiln_arg_sampler(clkiln_sampler *sampler)
{
    clkiln_arg arg = clkiln_arg_of_kind(CLKILN_ARG_SAMPLER, 0);
    arg.value.sampler = sampler;
    return arg;
}

#ifndef __cplusplus
static inline clkiln_arg clkiln_arg_bare_(clkiln_mat *mat)
{
    return clkiln_arg_mat(mat, CLKILN_READ_WRITE);
}

static inline clkiln_arg clkiln_arg_same_(clkiln_arg arg)
{
    return arg;
}

/* Makes a clkiln_arg from a matrix, an image, a sampler, a number or a clkiln_arg. */
/* clang-format off */
#define CLKILN_ARG(x)                                                                                           \
    _Generic((x),                                                                                               \
        clkiln_arg: clkiln_arg_same_, clkiln_mat *: clkiln_arg_bare_,                                           \
        clkiln_image *: clkiln_arg_image, clkiln_sampler *: clkiln_arg_sampler,                                 \
        float: clkiln_arg_real, double: clkiln_arg_real,                                                        \
        bool: clkiln_arg_int, char: clkiln_arg_int, signed char: clkiln_arg_int, short: clkiln_arg_int,         \
        int: clkiln_arg_int, long: clkiln_arg_int, long long: clkiln_arg_int,                                   \
        unsigned char: clkiln_arg_uint, unsigned short: clkiln_arg_uint, unsigned: clkiln_arg_uint,             \
        unsigned long: clkiln_arg_uint, unsigned long long: clkiln_arg_uint)(x)
/* clang-format on */

#define CLKILN_VECTOR(...) clkiln_arg_vector((const double[]){__VA_ARGS__}, CLKILN_COUNT_(__VA_ARGS__))
#define CLKILN_STRUCT(variable) clkiln_arg_bytes(&(variable), sizeof(variable))

/* Fills a descriptor's args and arg_count from a list of 1 to 64 values that CLKILN_ARG accepts. */
#define CLKILN_ARGS(...)                                                                 \
    .args = (const clkiln_arg[]){CLKILN_EACH_(CLKILN_COUNT_(__VA_ARGS__), __VA_ARGS__)}, \
    .arg_count = CLKILN_COUNT_(__VA_ARGS__)
#endif

CLKILN_END_DECLS
#endif
