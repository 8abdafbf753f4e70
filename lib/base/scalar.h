/* The scalar types of OpenCL C. They are the depths of a matrix, with the same values. */
#ifndef KILN_BASE_SCALAR_H
#define KILN_BASE_SCALAR_H

#include <clkiln/type.h>
#include <math.h>

/* Cache entries store these values. */
typedef enum kiln_scalar {
    KILN_NOT_SCALAR = 0,
    KILN_UCHAR = CLKILN_U8,
    KILN_CHAR = CLKILN_S8,
    KILN_USHORT = CLKILN_U16,
    KILN_SHORT = CLKILN_S16,
    KILN_UINT = CLKILN_U32,
    KILN_INT = CLKILN_S32,
    KILN_HALF = CLKILN_F16,
    KILN_FLOAT = CLKILN_F32,
    KILN_DOUBLE = CLKILN_F64,
    KILN_ULONG = CLKILN_U64,
    KILN_LONG = CLKILN_S64,
    KILN_SCALAR_END,
} kiln_scalar;

typedef struct kiln_scalar_info {
    const char *name;
    size_t size;
    bool is_integer;
    int64_t min; /* integers only */
    uint64_t max;
} kiln_scalar_info;

extern const kiln_scalar_info kiln_scalars[KILN_SCALAR_END];

/* The low bytes of an integer, in the host's order. */
void kiln_store_integer(void *to, size_t size, uint64_t bits);
/* Rounds to the nearest, ties to even. Integers saturate, and take NaN as 0. */
void kiln_store_depth(clkiln_depth depth, void *to, double value);
/* A 64-bit integer is rounded to the nearest double. */
double kiln_load_depth(clkiln_depth depth, const void *from);
/* One value of clkiln_depth_convert. */
void kiln_convert_value(clkiln_depth from, const void *value, clkiln_depth to, void *converted);

static inline double kiln_saturate(clkiln_depth depth, double value)
{
    double stored;
    kiln_store_depth(depth, &stored, value);
    return kiln_load_depth(depth, &stored);
}

static inline bool kiln_is_depth(clkiln_depth depth)
{
    return depth >= CLKILN_U8 && depth <= CLKILN_S64;
}

static inline bool kiln_is_float_depth(clkiln_depth depth)
{
    return depth >= CLKILN_F16 && depth <= CLKILN_F64;
}

static inline bool kiln_is_long_depth(clkiln_depth depth)
{
    return depth == CLKILN_U64 || depth == CLKILN_S64;
}

/* A double this large stands for several integers, so it is refused as the value of a 64-bit one. */
static inline bool kiln_is_too_coarse(clkiln_depth depth, double value)
{
    return kiln_is_long_depth(depth) && fabs(value) >= 0x1p53;
}

/* The start of that refusal's message. It takes the double. */
#define KILN_TOO_COARSE "the double %.17g is too large to name one 64-bit integer, as its magnitude is 2^53 or more"

#endif
