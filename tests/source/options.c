/* Options, against a real compiler. */
#include "support/support.h"

#include <float.h>
#include <locale.h>
#include <math.h>

static clkiln_options *real_defines(void)
{
    clkiln_options *options = KEEP(clkiln_options_new(&err));
    clkiln_options_define_float(options, "A", 0.1F, &err);
    clkiln_options_define_float(options, "B", -0.0F, &err);
    clkiln_options_define_float(options, "C", FLT_MIN, &err);
    clkiln_options_define_float(options, "D", -INFINITY, &err);
    clkiln_options_define_float(options, "E", FLT_MAX, &err);
    clkiln_options_define_float(options, "F", FLT_TRUE_MIN, &err);
    clkiln_options_define_double(options, "G", -0.1, &err);
    clkiln_options_define_int(options, "H", INT64_MIN, &err);
    clkiln_options_define_taps(options, "TAPS", CLKILN_F32, (float[]){0.3F, -1.5F}, 2, &err);
    clkiln_options_define_taps(options, "INTS", CLKILN_S8, (int8_t[]){-128, 7}, 2, &err);
    return options;
}

TEST(typed_defines_are_exact_under_a_decimal_comma, "oclgrind")
{
    const char *plain = text_of("%s", clkiln_options_text(real_defines()));
    ck_assert_msg(setlocale(LC_ALL, "de_DE.UTF-8"), "the locale de_DE.UTF-8 is missing; make check builds it");
    ck_assert_str_eq(clkiln_options_text(real_defines()), plain);
    skip_unless(device_has(CLKILN_FEATURE_DOUBLES), "the device has no doubles");
    clkiln_kernel *kernel = kernel_of("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define DIG(x) x,\n"
                                      "constant float floats[] = {A, B, C, D, E, F, TAPS INTS};\n"
                                      "kernel void k(global uchar *out) {\n"
                                      "    *(global double *)out = G;\n"
                                      "    *(global long *)(out + 8) = H;\n"
                                      "    for (int i = 0; i < 10; i++) ((global float *)out)[4 + i] = floats[i];\n"
                                      "}",
                                      plain);
    const struct {
        double real;
        int64_t integer;
        float floats[10];
    } expected = {-0.1, INT64_MIN, {0.1F, -0.0F, FLT_MIN, -INFINITY, FLT_MAX, FLT_TRUE_MIN, 0.3F, -1.5F, -128, 7}};
    clkiln_mat *out = matrix(1, sizeof expected, CLKILN_U8C1, NULL);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(clkiln_arg_mat(out, CLKILN_PTR_ONLY))), &err);
    assert_bytes(pixels_of(out), &expected, sizeof expected);
    ck_assert_str_eq(text_of("%.1f", 0.5), "0,5");
}

TEST(a_value_stays_text, "oclgrind")
{
    static const char *const values[][2] = {
        {"sizeof(\"a -D B=2 \\\" \\\\\")", "13"}, {"'\"'", "34"},         {"' '", "32"},
        {"sizeof(unsigned   short)", "2"},        {"'\\n' // why", "10"},
    };
    for (size_t i = 0; i < COUNT(values); i++) {
        clkiln_options *options = KEEP(clkiln_options_new(&err));
        clkiln_options_define(options, "VALUE", values[i][0], &err);
        clkiln_options_define(options, "TWICE(x)", "2 * (x)", &err);
        int result = result_of(program_of(RESULT_KERNEL " { *out = TWICE(VALUE); }", clkiln_options_text(options)));
        ck_assert_int_eq(result, 2 * strtol(values[i][1], NULL, 10));
    }
    const char *text = RESULT_KERNEL " { *out = sizeof(T) + N; }";
    ck_assert_int_eq(result_of(program_of(text, "-D T=\"unsigned int\" -DN")), 5);
    ck_assert_int_eq(result_of(program_of(text, "\"-D T=unsigned char\" -D N=1 -D 'N=2 + 2'")), 5);
}

TEST(type_names_are_opencvs, "")
{
    clkiln_options *options = KEEP(clkiln_options_new(&err));
    clkiln_options_define_type(options, "T", CLKILN_U16C4, &err);
    clkiln_options_define_convert(options, "SAME", CLKILN_U8, CLKILN_U8C3, &err);
    clkiln_options_define_convert(options, "UP", CLKILN_U8, CLKILN_S16C3, &err);
    clkiln_options_define_convert(options, "SIGN", CLKILN_S8, CLKILN_U16C1, &err);
    clkiln_options_define_convert(options, "DOWN", CLKILN_F32, CLKILN_U8C3, &err);
    clkiln_options_define_convert(options, "REAL", CLKILN_F64, CLKILN_F32C2, &err);
    clkiln_options_describe_type(options, "src", CLKILN_F32C3, &err);
    ck_assert_str_eq(
        clkiln_options_text(options),
        "-D T=ushort4 -D SAME=noconvert -D UP=convert_short3 -D SIGN=convert_ushort_sat -D DOWN=convert_uchar3_sat_rte "
        "-D REAL=convert_float2 -D src_T=float3 -D src_T1=float -D src_CN=3 -D src_TSIZE=12 -D src_T1SIZE=4 -D "
        "src_DEPTH=5");
}

TEST(bad_options_name_their_cause, "oclgrind")
{
    static const char *const cases[][2] = {
        {"-D", "no name"},
        {"-I", "no folder"},
        {"-D 1A=2", "-D NAME=VALUE"},
        {"-D A=\"open", "never closed"},
        {"-I my folder", "quotes"},
        {"-D \"A=1\n2\"", "one line"},
        {"-D A=/* -D B=*/", "comment"},
        {"-D A=x\\", "backslash"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        program_of("", cases[i][0]);
        assert_error(CLKILN_ERROR_INVALID, cases[i][1]);
    }
    program_of("", "-cl-no-such-flag");
    assert_error(CLKILN_ERROR_BUILD, "-cl-no-such-flag");

    clkiln_options *options = KEEP(clkiln_options_new(&err));
    clkiln_options_define(options, "A=1 -D B", "2", &err);
    assert_error(CLKILN_ERROR_INVALID, "not a macro's name");
    ck_assert_str_eq(clkiln_options_text(options), "");
}
