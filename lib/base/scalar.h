/* The scalar types of OpenCL C. The first nine are the depths of a matrix, with the same values. */
#ifndef KILN_BASE_SCALAR_H
#define KILN_BASE_SCALAR_H

#include <clkiln/type.h>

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
    KILN_ULONG,
    KILN_LONG,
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
double kiln_load_depth(clkiln_depth depth, const void *from);

static inline double kiln_saturate(clkiln_depth depth, double value)
{
    double stored;
    kiln_store_depth(depth, &stored, value);
    return kiln_load_depth(depth, &stored);
}

static inline bool kiln_is_depth(clkiln_depth depth)
{
    return depth >= CLKILN_U8 && depth <= CLKILN_F64;
}

#endif
