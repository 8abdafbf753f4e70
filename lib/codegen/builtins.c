#include "codegen/builtins.h"

static const kiln_builtin builtins[] = {
    {KILN_BUILTIN_FLOAT, 1, true,
     " acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi degrees erf erfc exp exp2 exp10 expm1"
     " lgamma log log2 log10 log1p logb normalize radians rsqrt sign sin sinh sinpi sqrt tan tanh tanpi tgamma"
     " clkiln_cos clkiln_log clkiln_sin "},
    {KILN_BUILTIN_FLOAT, 2, true,
     " atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder step "},
    {KILN_BUILTIN_FLOAT, 3, true, " fma mad mix smoothstep "},
    {KILN_BUILTIN_ROUNDING, 1, true, " ceil floor rint round trunc "},
    {KILN_BUILTIN_MEASURE, 1, true, " length "},
    {KILN_BUILTIN_MEASURE, 2, true, " distance dot "},
    {KILN_BUILTIN_TEST, 1, false, " ilogb isfinite isinf isnan isnormal signbit "},
    {KILN_BUILTIN_TEST, 2, false,
     " isequal isgreater isgreaterequal isless islessequal islessgreater isnotequal isordered isunordered "},
    {KILN_BUILTIN_SINGLE, 1, true,
     " half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin half_sqrt"
     " half_tan native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_recip"
     " native_rsqrt native_sin native_sqrt native_tan "},
    {KILN_BUILTIN_SINGLE, 2, true, " half_divide half_powr native_divide native_powr "},
    {KILN_BUILTIN_EXPONENT, 2, true, " ldexp pown rootn "},
    {KILN_BUILTIN_TWO_RESULTS, 2, true, " fract frexp lgamma_r modf sincos "},
    {KILN_BUILTIN_TWO_RESULTS, 3, true, " remquo "},
    {KILN_BUILTIN_ABS, 1, false, " abs "},
    {KILN_BUILTIN_ABS, 1, true, " fabs "},
    {KILN_BUILTIN_MIN, 2, false, " min "},
    {KILN_BUILTIN_MIN, 2, true, " fmin "},
    {KILN_BUILTIN_MAX, 2, false, " max "},
    {KILN_BUILTIN_MAX, 2, true, " fmax "},
    {KILN_BUILTIN_CLAMP, 3, false, " clamp "},
    {KILN_BUILTIN_SELECT, 3, false, " select "},
    {KILN_BUILTIN_OPERATORS, 2, false, " abs_diff mul24 "},
    {KILN_BUILTIN_OPERATORS, 3, false, " mad24 "},
    {KILN_BUILTIN_BITS, 1, false, " clz ctz popcount "},
    {KILN_BUILTIN_BITS, 2, false, " add_sat hadd mul_hi rhadd rotate sub_sat "},
    {KILN_BUILTIN_BITS, 3, false, " bitselect mad_hi mad_sat "},
};
static const kiln_builtin convert = {KILN_BUILTIN_CONVERT, 1, false, ""};
static const kiln_builtin reinterpret = {KILN_BUILTIN_REINTERPRET, 1, false, ""};

const kiln_builtin *kiln_find_builtin(kiln_bytes name)
{
    kiln_c_type type;
    if (kiln_find_converted_type(name, &type))
        return *name.data == 'c' ? &convert : &reinterpret;
    for (size_t i = 0; i < KILN_COUNT(builtins); i++)
        if (kiln_is_one_of(name, builtins[i].names))
            return &builtins[i];
    return NULL;
}

static const kiln_constant constants[] = {
    {" true ", KILN_INT, {1, 1}},
    {" false ", KILN_INT, {0, 0}},
    {" CHAR_BIT ", KILN_INT, {8, 8}},
    {" CHAR_MIN SCHAR_MIN ", KILN_INT, {INT8_MIN, INT8_MIN}},
    {" CHAR_MAX SCHAR_MAX ", KILN_INT, {INT8_MAX, INT8_MAX}},
    {" UCHAR_MAX ", KILN_INT, {UINT8_MAX, UINT8_MAX}},
    {" SHRT_MIN ", KILN_INT, {INT16_MIN, INT16_MIN}},
    {" SHRT_MAX ", KILN_INT, {INT16_MAX, INT16_MAX}},
    {" USHRT_MAX ", KILN_INT, {UINT16_MAX, UINT16_MAX}},
    {" INT_MIN ", KILN_INT, {INT32_MIN, INT32_MIN}},
    {" INT_MAX ", KILN_INT, {INT32_MAX, INT32_MAX}},
    {" UINT_MAX ", KILN_UINT, {UINT32_MAX, UINT32_MAX}},
    {" LONG_MIN ", KILN_LONG, {-0x1p63, -0x1p62}},
    {" LONG_MAX ", KILN_LONG, {0x1p62, 0x1p63}},
    {" ULONG_MAX ", KILN_ULONG, {0x1p63, 0x1p64}},
    {" FLT_EPSILON FLT_MAX FLT_MIN HUGE_VALF INFINITY MAXFLOAT NAN M_E_F M_LOG2E_F M_LOG10E_F M_LN2_F M_LN10_F M_PI_F"
     " M_PI_2_F M_PI_4_F M_1_PI_F M_2_PI_F M_2_SQRTPI_F M_SQRT2_F M_SQRT1_2_F ",
     KILN_FLOAT,
     {-HUGE_VAL, HUGE_VAL}},
    {" DBL_EPSILON DBL_MAX DBL_MIN HUGE_VAL M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI"
     " M_2_SQRTPI M_SQRT2 M_SQRT1_2 ",
     KILN_DOUBLE,
     {-HUGE_VAL, HUGE_VAL}},
};

const kiln_constant *kiln_find_constant(kiln_bytes name)
{
    for (size_t i = 0; i < KILN_COUNT(constants); i++)
        if (kiln_is_one_of(name, constants[i].name))
            return &constants[i];
    return NULL;
}

bool kiln_find_converted_type(kiln_bytes name, kiln_c_type *type)
{
    kiln_bytes prefix, spelt;
    return kiln_bytes_split(&name, '_', &prefix) && kiln_is_one_of(prefix, " convert as ") &&
           kiln_bytes_split(&name, '_', &spelt) && kiln_find_type(spelt, type);
}
