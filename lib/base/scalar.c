#include "base/scalar.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const kiln_scalar_info kiln_scalars[KILN_INT128 + 1] = {
    [KILN_UCHAR] = {"uchar", 1, true, 0, UINT8_MAX},
    [KILN_CHAR] = {"char", 1, true, INT8_MIN, INT8_MAX},
    [KILN_USHORT] = {"ushort", 2, true, 0, UINT16_MAX},
    [KILN_SHORT] = {"short", 2, true, INT16_MIN, INT16_MAX},
    [KILN_UINT] = {"uint", 4, true, 0, UINT32_MAX},
    [KILN_INT] = {"int", 4, true, INT32_MIN, INT32_MAX},
    [KILN_HALF] = {"half", 2, false, 0, 0},
    [KILN_FLOAT] = {"float", 4, false, 0, 0},
    [KILN_DOUBLE] = {"double", 8, false, 0, 0},
    [KILN_ULONG] = {"ulong", 8, true, 0, UINT64_MAX},
    [KILN_LONG] = {"long", 8, true, INT64_MIN, INT64_MAX},
    [KILN_INT128] = {"ulong2", 16, true, INT64_MIN, UINT64_MAX},
};

/* Ties to even, for magnitudes under 2^51, with no call: the sum has no bits left for a fraction. */
static int64_t nearest(double value)
{
    double shifted = value + 0x1.8p52;
    int64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return bits - 0x4338000000000000;
}

static uint16_t half_from(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t sign = bits >> 48 & 0x8000, magnitude = bits & INT64_MAX;
    double positive = sign ? -value : value;
    if (isnan(value))
        return (uint16_t)(sign | 0x7e00);
    if (positive >= 65520)
        return (uint16_t)(sign | 0x7c00);
    if (positive < 0x1p-14)
        return (uint16_t)(sign | (uint64_t)nearest(positive * 0x1p24));
    /* A carry out of the mantissa steps the exponent, which is the right result. */
    magnitude += (UINT64_C(1) << 41) - 1 + (magnitude >> 42 & 1);
    return (uint16_t)(sign | ((magnitude >> 42) - ((1023 - 15) << 10)));
}

static double half_to_double(uint16_t half)
{
    unsigned exponent = half >> 10 & 31, mantissa = half & 1023U;
    double positive = exponent == 31  ? (mantissa ? (double)NAN : (double)INFINITY)
                      : exponent == 0 ? mantissa * 0x1p-24
                                      : (double)((uint64_t)(mantissa + 1024) << exponent) * 0x1p-25;
    return half & 0x8000 ? -positive : positive;
}

void kiln_store_integer(void *to, size_t size, uint64_t bits)
{
    if (size == 4)
        memcpy(to, &(uint32_t){(uint32_t)bits}, 4);
    else if (size == 8)
        memcpy(to, &bits, 8);
    else if (size == 2)
        memcpy(to, &(uint16_t){(uint16_t)bits}, 2);
    else
        memcpy(to, &(uint8_t){(uint8_t)bits}, 1);
}

void kiln_store_depth(clkiln_depth depth, void *to, double value)
{
    const kiln_scalar_info *scalar = &kiln_scalars[depth];
    if (depth == CLKILN_F32) {
        memcpy(to, &(float){(float)value}, sizeof(float));
    } else if (depth == CLKILN_F64) {
        memcpy(to, &value, sizeof value);
    } else if (depth == CLKILN_F16) {
        kiln_store_integer(to, scalar->size, half_from(value));
    } else if (kiln_is_too_coarse(depth, value)) {
        bool is_low = value <= (double)scalar->min, is_high = value >= (double)scalar->max;
        uint64_t bits = is_low      ? (uint64_t)scalar->min
                        : is_high   ? scalar->max
                        : value < 0 ? (uint64_t)(int64_t)value
                                    : (uint64_t)value;
        kiln_store_integer(to, scalar->size, bits);
    } else {
        double low = (double)scalar->min, high = (double)scalar->max;
        double clamped = isnan(value) ? 0 : value < low ? low : value > high ? high : value;
        kiln_store_integer(to, scalar->size, (uint64_t)(scalar->size == 8 ? llrint(clamped) : nearest(clamped)));
    }
}

#define LOAD(type) (*(type *)memcpy(&(type){0}, from, sizeof(type)))

double kiln_load_depth(clkiln_depth depth, const void *from)
{
    switch (depth) {
    case CLKILN_U8:
        return LOAD(uint8_t);
    case CLKILN_S8:
        return LOAD(int8_t);
    case CLKILN_U16:
        return LOAD(uint16_t);
    case CLKILN_S16:
        return LOAD(int16_t);
    case CLKILN_U32:
        return LOAD(uint32_t);
    case CLKILN_S32:
        return LOAD(int32_t);
    case CLKILN_U64:
        return (double)LOAD(uint64_t);
    case CLKILN_S64:
        return (double)LOAD(int64_t);
    case CLKILN_F16:
        return half_to_double(LOAD(uint16_t));
    case CLKILN_F32:
        return (double)LOAD(float);
    case CLKILN_F64:
        break;
    }
    return LOAD(double);
}

static void convert_long(bool is_signed, const void *from, clkiln_depth to, void *converted)
{
    const kiln_scalar_info *scalar = &kiln_scalars[to];
    if (to == CLKILN_F32)
        memcpy(converted, &(float){is_signed ? (float)LOAD(int64_t) : (float)LOAD(uint64_t)}, sizeof(float));
    else if (is_signed && LOAD(int64_t) < 0)
        kiln_store_integer(converted, scalar->size,
                           LOAD(int64_t) < scalar->min ? (uint64_t)scalar->min : LOAD(uint64_t));
    else
        kiln_store_integer(converted, scalar->size, LOAD(uint64_t) > scalar->max ? scalar->max : LOAD(uint64_t));
}

/* By way of a double, a 64-bit integer would lose bits, or be rounded twice on its way to a float. */
void kiln_convert_value(clkiln_depth from, const void *value, clkiln_depth to, void *converted)
{
    if (kiln_is_long_depth(from) && to != CLKILN_F16 && to != CLKILN_F64)
        convert_long(from == CLKILN_S64, value, to, converted);
    else
        kiln_store_depth(to, converted, kiln_load_depth(from, value));
}

void kiln_carry(clkiln_depth given, const void *number, clkiln_depth depth, double *carrier)
{
    uint64_t stored;
    kiln_convert_value(given, number, depth, &stored);
    kiln_convert_value(depth, &stored, kiln_carrier_depth(depth), carrier);
}

bool kiln_holds(clkiln_depth depth, clkiln_depth from, const void *value)
{
    uint64_t converted, back = 0;
    kiln_convert_value(from, value, depth, &converted);
    if (kiln_is_float_depth(from))
        return kiln_load_depth(depth, &converted) == kiln_load_depth(from, value);
    kiln_convert_value(depth, &converted, from, &back);
    return memcmp(&back, value, kiln_scalars[from].size) == 0;
}

kiln_number_text kiln_number_text_of(clkiln_depth depth, const void *value)
{
    kiln_number_text number;
    int64_t integer;
    kiln_convert_value(depth, value, depth == CLKILN_U64 ? depth : CLKILN_S64, &integer);
    if (kiln_is_float_depth(depth))
        snprintf(number.text, sizeof number.text, "%.*g", depth == CLKILN_F64 ? 15 : 9, kiln_load_depth(depth, value));
    else if (depth == CLKILN_U64)
        snprintf(number.text, sizeof number.text, "%" PRIu64, (uint64_t)integer);
    else
        snprintf(number.text, sizeof number.text, "%" PRId64, integer);
    return number;
}

clkiln_status clkiln_depth_convert(clkiln_depth from, const void *values, clkiln_depth to, void *converted,
                                   size_t count, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER(error, values && converted, "two arrays");
    if (status != CLKILN_OK)
        return status;
    if (!kiln_is_depth(from) || !kiln_is_depth(to))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%d is not a depth; use a clkiln_depth such as CLKILN_U8",
                         (int)(kiln_is_depth(from) ? to : from));
    size_t from_size = kiln_scalars[from].size, to_size = kiln_scalars[to].size;
    for (size_t i = 0; i < count; i++)
        kiln_convert_value(from, (const char *)values + i * from_size, to, (char *)converted + i * to_size);
    return CLKILN_OK;
}
