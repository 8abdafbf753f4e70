/* The scalar types of OpenCL C. They are the depths of a matrix, with the same values. */
#ifndef KILN_BASE_SCALAR_H
#define KILN_BASE_SCALAR_H

#include <clkiln/arg.h>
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
    /* No matrix has this. It is a running sum of 128 bits, which is kept as a ulong2 with the low half first. */
    KILN_INT128 = KILN_SCALAR_END,
} kiln_scalar;

typedef struct kiln_scalar_info {
    const char *name;
    size_t size;
    bool is_integer;
    int64_t min; /* integers only */
    uint64_t max;
} kiln_scalar_info;

extern const kiln_scalar_info kiln_scalars[KILN_INT128 + 1];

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

/* Rounds and saturates a number of the depth `given` to another depth, and stores it in that one's carrier. */
void kiln_carry(clkiln_depth given, const void *number, clkiln_depth depth, double *carrier);
/* Whether the value is an integer in that depth's range. */
bool kiln_holds(clkiln_depth depth, clkiln_depth from, const void *value);

typedef struct kiln_number_text {
    char text[32];
} kiln_number_text;

/* For a message: an integer in full, or a float to 9 digits and a double to 15. */
kiln_number_text kiln_number_text_of(clkiln_depth depth, const void *value);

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

/* Numbers travel as doubles, but 64-bit integers travel as themselves, in the same 8 bytes. */
static inline clkiln_depth kiln_carrier_depth(clkiln_depth depth)
{
    return kiln_is_long_depth(depth) ? depth : CLKILN_F64;
}

/* An argument that points to numbers in that depth's carrier. */
static inline clkiln_arg kiln_vector_of(clkiln_depth depth, const void *numbers, size_t count)
{
    clkiln_arg arg = clkiln_arg_vector(numbers, count);
    arg.flags = kiln_is_long_depth(depth) ? depth : 0;
    return arg;
}

/* A double this large stands for several integers, so it is refused as the value of a 64-bit one. */
static inline bool kiln_is_too_coarse(clkiln_depth depth, double value)
{
    return kiln_is_long_depth(depth) && fabs(value) >= 0x1p53;
}

/* The start of that refusal's message. It takes the double. */
#define KILN_TOO_COARSE "the double %.17g is too large to name one 64-bit integer, as its magnitude is 2^53 or more"

#endif
