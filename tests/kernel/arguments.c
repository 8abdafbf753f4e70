/* Each of these runs cold (_i 0) and then from the cache (_i 1), where the driver tells no signature. */
#include "support/support.h"

#include <math.h>

#define PTR(mat) clkiln_arg_mat(mat, CLKILN_PTR_ONLY)
#define LAUNCH_ONE(kernel, ...) \
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, .local = {1}, CLKILN_ARGS(__VA_ARGS__)), &err)

static clkiln_kernel *cold_or_warm(int warm, const char *text, const char *options)
{
    if (warm) {
        kernel_of(text, options);
        open_context(NULL);
    }
    clkiln_kernel *kernel = kernel_of(text, options);
    assert_ok();
    ck_assert_int_eq(clkiln_program_origin(clkiln_kernel_program(kernel)),
                     warm ? CLKILN_ORIGIN_DISK : CLKILN_ORIGIN_COMPILER);
    return kernel;
}

static void check_expansion(clkiln_arg arg, size_t count, const int *expected)
{
    const char *params = "", *body = "";
    for (size_t i = 0; i < count; i++) {
        params = text_of("%s, %s n%zu", params, i % 2 ? "long" : "int", i);
        body = text_of("%s out[%zu] = n%zu;", body, i, i);
    }
    clkiln_kernel *kernel =
        kernel_of(text_of("kernel void k(global int *out, global uchar *m%s) {%s}", params, body), NULL);
    clkiln_mat *out = matrix(1, count, CLKILN_S32C1, NULL);
    LAUNCH_ONE(kernel, PTR(out), arg);
    assert_bytes(pixels_of(out), expected, count * sizeof(int));
}

TEST(matrices_expand_as_opencvs_do, "oclgrind")
{
    clkiln_mat *view = KEEP(clkiln_mat_view(matrix(20, 30, CLKILN_U8C3, NULL), 2, 1, 10, 5, &err));
    clkiln_mat *cube =
        KEEP(clkiln_mat_new(ctx, CLKILN_MAT(.slices = 3, .rows = 4, .cols = 5, .type = CLKILN_F32C1), &err));
    check_expansion(CLKILN_ARG(view), 4, (int[]){90, 96, 5, 10});
    check_expansion(clkiln_arg_scaled(view, CLKILN_READ_ONLY, 3, 2), 4, (int[]){90, 96, 5, 15});
    check_expansion(clkiln_arg_mat(view, CLKILN_WRITE_ONLY | CLKILN_NO_SIZE), 2, (int[]){90, 96});
    check_expansion(CLKILN_ARG(cube), 6, (int[]){80, 20, 0, 3, 4, 5});
    check_expansion(clkiln_arg_mat(KEEP(clkiln_mat_view_slices(cube, 1, 2, &err)), CLKILN_NO_SIZE), 3,
                    (int[]){80, 20, 80});
    check_expansion(CLKILN_ARG(KEEP(clkiln_mat_view_slice(cube, 2, &err))), 4, (int[]){20, 160, 4, 5});
}

static const char every_kind[] =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "typedef struct { int count; float scale; double bias; } settings;\n"
    "typedef float real;\ntypedef short3 triple;\nenum mode { OFF, ON };\n"
    "kernel void k(global double *out, uchar byte, long wide, ulong unsigned_wide, real r, triple t, float4 v, "
    "settings s,\n"
    "              enum mode m, local int *scratch, constant real *table, global real *optional) {\n"
    "    scratch[3] = 5;\n"
    "    double all[] = {byte, wide + 9007199254740993L, unsigned_wide >> 60, r, t.z, v.w, s.count * s.scale + s.bias, "
    "m,\n"
    "                    scratch[3], table[1], optional ? *optional : -1};\n"
    "    for (int i = 0; i < 11; i++) out[i] = all[i];\n"
    "}\n";

typedef struct settings {
    int32_t count;
    float scale;
    double bias;
} settings;

TEST_CASES(every_kind_of_argument_arrives_and_is_checked, "oclgrind", 2)
{
    clkiln_kernel *kernel = cold_or_warm(_i, every_kind, NULL);
    clkiln_mat *out = matrix(1, 11, CLKILN_F64C1, NULL), *bytes = matrix(1, 4, CLKILN_U8C1, NULL);
    settings s = {3, 0.5F, 0.25};
    float table[] = {0, 6.5F};
    clkiln_arg args[] = {PTR(out),
                         CLKILN_ARG(255.0),
                         CLKILN_ARG(-9007199254740993LL),
                         CLKILN_ARG(UINT64_MAX),
                         CLKILN_ARG(0.1),
                         CLKILN_VECTOR(1, 2, -3),
                         CLKILN_VECTOR(0, 0, 0, 4.5),
                         CLKILN_STRUCT(s),
                         CLKILN_ARG(1),
                         clkiln_arg_local(16),
                         clkiln_arg_constant(table, sizeof table),
                         clkiln_arg_null()};
    const clkiln_launch_desc *launch = CLKILN_LAUNCH(.global = {1}, .args = args, .arg_count = COUNT(args));
    clkiln_launch(queue, kernel, launch, &err);
    double expected[] = {255, 0, 15, 0.1F, -3, 4.5, 1.75, 1, 5, 6.5, -1};
    assert_bytes(pixels_of(out), expected, sizeof expected);

    /* What changes behind the same pointer arrives too. */
    s.bias = 1;
    table[1] = 7;
    args[4] = CLKILN_ARG(2);
    args[11] = PTR(matrix(1, 1, CLKILN_F32C1, &(float){8}));
    clkiln_launch(queue, kernel, launch, &err);
    assert_bytes(pixels_of(out), ((double[]){255, 0, 15, 2, -3, 4.5, 2.5, 1, 5, 7, 8}), sizeof expected);

    const struct {
        size_t index;
        clkiln_arg arg;
        const char *param, *wanted, *given;
    } wrong[] = {
        {0, CLKILN_ARG(3), "global double *out", "wants a matrix", "the number 3"},
        {1, CLKILN_ARG(300), "uchar byte", "from 0 to 255", "the number 300"},
        {1, CLKILN_ARG(2.5), "uchar byte", "an integer", "the number 2.5"},
        {1, CLKILN_ARG(NAN), "uchar byte", "an integer", "nan"},
        {2, CLKILN_ARG(9223372036854775808.0), "long wide", "to 9223372036854775807", "9.2233"},
        {3, CLKILN_ARG(-1), "ulong unsigned_wide", "from 0 to", "the number -1"},
        {4, CLKILN_ARG(1e39), "real r", "float's range", "1e+39"},
        {4, clkiln_arg_bytes(&s, 8), "real r", "4 bytes", "given 8 bytes"},
        {4, PTR(bytes), "real r", "a number", "1x4 u8c1 matrix"},
        {5, CLKILN_VECTOR(1, 2), "triple t", "a vector of 3", "a vector of 2"},
        {5, CLKILN_VECTOR(1, 2, 40000), "triple t", "to 32767", "40000"},
        {6, CLKILN_ARG(1.0), "float4 v", "a vector of 4", "the number 1"},
        {7, clkiln_arg_bytes(&s, 4), "settings s", "a struct of 16 bytes", "given 4 bytes"},
        {9, PTR(bytes), "local int *scratch", "local memory", "u8c1 matrix"},
        {11, PTR(bytes), "global real *optional", "a matrix of float", "u8c1 matrix"},
        {11, CLKILN_ARG((clkiln_mat *)NULL), "global real *optional", "wants a matrix", "given NULL"},
        {11, clkiln_arg_local(4), "global real *optional", "wants a matrix", "local memory"},
        {11, clkiln_arg_constant(table, 4), "global real *optional", "wants a matrix", "constant table"},
    };
    for (size_t i = 0; i < COUNT(wrong); i++) {
        clkiln_arg right = args[wrong[i].index];
        args[wrong[i].index] = wrong[i].arg;
        clkiln_launch(queue, kernel, launch, &err);
        assert_error(CLKILN_ERROR_SIGNATURE, text_of("kernel k: parameter %zu (%s)", wrong[i].index, wrong[i].param),
                     wrong[i].wanted, wrong[i].given);
        args[wrong[i].index] = right;
    }
    args[9] = clkiln_arg_local((size_t)1 << 30);
    clkiln_launch(queue, kernel, launch, &err);
    assert_error(CLKILN_ERROR_LIMIT, "local memory");
}

TEST_CASES(a_wrong_expansion_is_shown_beside_the_signature, "oclgrind", 2)
{
    clkiln_kernel *kernel = cold_or_warm(
        _i, "kernel void k(global uchar *a, int a_step, int a_offset, global float *b, int b_step, int b_offset) {}",
        NULL);
    clkiln_mat *bytes = matrix(5, 8, CLKILN_U8C1, NULL), *floats = matrix(5, 8, CLKILN_F32C1, NULL);
    clkiln_arg a = clkiln_arg_mat(floats, CLKILN_NO_SIZE);
    LAUNCH_ONE(kernel, a);
    assert_error(CLKILN_ERROR_SIGNATURE, "kernel k", "parameter 3 (global float *b)", "too few");
    LAUNCH_ONE(kernel, floats, a);
    assert_error(CLKILN_ERROR_SIGNATURE,
                 "parameter 3 (global float *b) wants a matrix, and is given the rows of a 5x8 f32c1", "CLKILN_NO_SIZE",
                 "\n   1  int a_step         its step, 32\n", "\n>  3  global float *b    its rows, 5\n");
    LAUNCH_ONE(kernel, a, floats);
    assert_error(CLKILN_ERROR_SIGNATURE, "too many", "CLKILN_NO_SIZE", "its cols, 8");
    LAUNCH_ONE(kernel, a, clkiln_arg_mat(bytes, CLKILN_NO_SIZE));
    assert_error(CLKILN_ERROR_SIGNATURE, "global float *b", "a matrix of float", "5x8 u8c1", "CLKILN_REINTERPRET");
    LAUNCH_ONE(kernel, a, PTR(KEEP(clkiln_mat_view(floats, 1, 0, 2, 2, &err))), 0, 0);
    assert_error(CLKILN_ERROR_SIGNATURE, "a view at offset 4");
    ck_assert_int_eq(LAUNCH_ONE(kernel, a, clkiln_arg_mat(bytes, CLKILN_NO_SIZE | CLKILN_REINTERPRET)), CLKILN_OK);
}

TEST_CASES(pointers_of_mat_clh_are_strict, "oclgrind", 2)
{
    clkiln_kernel *kernel = cold_or_warm(
        _i, "#include <clkiln/mat.clh>\ntypedef float4 pixel;\nkernel void k(MAT_IN(uchar, a), MAT_OUT(pixel, b)) {}",
        NULL);
    clkiln_mat *bytes = matrix(2, 8, CLKILN_U8C1, NULL), *floats = matrix(2, 12, CLKILN_F32C1, NULL),
               *quads = matrix(2, 2, CLKILN_F32C4, NULL);
    LAUNCH_ONE(kernel, floats, quads);
    assert_error(CLKILN_ERROR_SIGNATURE, "(global const uchar *a) wants a matrix of uchar");
    LAUNCH_ONE(kernel, clkiln_arg_mat(bytes, CLKILN_WRITE_ONLY), quads);
    assert_error(CLKILN_ERROR_SIGNATURE, "is an input");
    LAUNCH_ONE(kernel, bytes, floats);
    assert_error(CLKILN_ERROR_SIGNATURE, "past each row");
    LAUNCH_ONE(kernel, bytes, clkiln_arg_scaled(KEEP(clkiln_mat_view(floats, 1, 0, 8, 2, &err)), 0, 1, 4));
    assert_error(CLKILN_ERROR_SIGNATURE, "misaligned");
    ck_assert_int_eq(LAUNCH_ONE(kernel, bytes, clkiln_arg_scaled(floats, 0, 1, 4)), CLKILN_OK);
}

TEST_CASES(a_later_macro_does_not_change_a_parameters_type, "oclgrind", 2)
{
    clkiln_kernel *kernel = cold_or_warm(_i,
                                         "typedef int word;\ntypedef short small;\nstruct s { int a; };\n"
                                         "struct t { int a, b; };\n"
                                         "kernel void k(global word *out, word a, small b, struct s c)\n"
                                         "{ *out = a + b + c.a; }\n"
                                         "#define word float\n#define short half\n#define s t\n#define uint ulong\n",
                                         NULL);
    clkiln_mat *out = matrix(1, 1, CLKILN_S32C1, NULL);
    LAUNCH_ONE(kernel, PTR(out), 3, 20, clkiln_arg_bytes(&(int){100}, sizeof(int)));
    ck_assert_int_eq(*(int *)pixels_of(out), 123);
}

TEST(an_alias_that_cannot_be_resolved_leaves_the_others_checked, "")
{
    clkiln_kernel *kernel = kernel_of("typedef sampler_t picker;\ntypedef short small;\ntypedef int lost;\n"
                                      "kernel void k(picker p, small s, lost l) {}\n#pragma GCC poison lost",
                                      NULL);
    CLKILN_KERNEL_SET(kernel, 0, 1, &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "wants a sampler");
    CLKILN_KERNEL_SET(kernel, 1, 1 << 20, &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "32767");
    CLKILN_KERNEL_SET(kernel, 2, 1, &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "clkiln_arg_bytes");
    ck_assert_int_eq(CLKILN_KERNEL_SET(kernel, 2, clkiln_arg_bytes(&(int){1}, sizeof(int)), &err), 3);
}

TEST(mat_clh_reaches_channels_and_slices, "oclgrind")
{
    clkiln_kernel *kernel = kernel_of(
        "#include <clkiln/mat.clh>\n"
        "int last(MAT_IN(short, m), int r, int c) { return LOAD(3, m, r, c).z + LOAD(1, m, r, 0); }\n"
        "kernel void k(MAT_IN(short, a), MAT3_OUT(int, b)) {\n"
        "    int c = get_global_id(0), r = get_global_id(1), s = get_global_id(2);\n"
        "    if (c < b_cols && r < b_rows && s < b_slices) AT3(b, s, r, c) = 100 * s + last(MAT_PASS(a), r, c);\n"
        "}",
        NULL);
    clkiln_mat *a = matrix(2, 2, CLKILN_S16C3, (short[]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
    clkiln_mat *cube = KEEP(clkiln_mat_new(
        ctx, CLKILN_MAT(.slices = 2, .rows = 3, .cols = 3, .type = CLKILN_S32C1, .data = (int[18]){0}), &err));
    clkiln_mat *b = KEEP(clkiln_mat_view(cube, 1, 1, 2, 2, &err));
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = b, CLKILN_ARGS(a, b)), &err);
    assert_bytes(pixels_of(cube), ((int[]){0, 0, 0, 0, 4, 7, 0, 16, 19, 0, 0, 0, 0, 104, 107, 0, 116, 119}),
                 18 * sizeof(int));
}

static const char marker[] = "#include <clkiln/mat.clh>\n"
                             "kernel void k(MAT_INOUT(uchar, m)) {\n"
                             "    size_t c = get_global_id(0), r = get_global_id(1);\n"
                             "    if (c < m_cols && r < m_rows) AT(m, r, c) += 1 + r;\n"
                             "}";

TEST(a_view_past_2_gib_needs_long_parameters, "")
{
    const size_t side = 48000;
    skip_unless(device_number(CLKILN_PROPERTY_MAX_ALLOCATION) >= side * side, "the device cannot allocate over 2 GiB");
    clkiln_mat *view = KEEP(clkiln_mat_view(matrix(side, side, CLKILN_U8C1, NULL), side - 3, side - 2, 3, 2, &err));
    clkiln_mat_fill(queue, view, &(double){10}, 1, &err);
    clkiln_launch(queue, kernel_of(marker, NULL), CLKILN_LAUNCH(.over = view, CLKILN_ARGS(view)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "int m_step", "2303999999", "CLKILN_INDEX=long");
    clkiln_launch(queue, kernel_of(marker, "-D CLKILN_INDEX=long"), CLKILN_LAUNCH(.over = view, CLKILN_ARGS(view)),
                  &err);
    assert_bytes(pixels_of(view), ((char[]){11, 11, 11, 12, 12, 12}), 6);
}

TEST(rows_wider_than_2_to_the_23_are_exact, "")
{
    const size_t cols = (1 << 23) + 77;
    clkiln_mat *whole = matrix(3, cols + 1, CLKILN_U8C1, KEEP(calloc(3, cols + 1))),
               *view = KEEP(clkiln_mat_view(whole, 1, 0, cols, 3, &err));
    clkiln_mat_fill(queue, view, &(double){10}, 1, &err);
    clkiln_launch(queue, kernel_of(marker, NULL), CLKILN_LAUNCH(.over = view, CLKILN_ARGS(view)), &err);
    const unsigned char *pixels = pixels_of(whole);
    size_t wrong = 0;
    for (size_t i = 0; i < 3 * (cols + 1); i++)
        wrong += pixels[i] != (i % (cols + 1) ? 11 + i / (cols + 1) : 0);
    ck_assert_uint_eq(wrong, 0);
}

TEST(empty_and_byte_offset_views_launch, "oclgrind")
{
    clkiln_kernel *kernel = kernel_of(marker, NULL);
    clkiln_mat *whole = matrix(1, 8, CLKILN_U8C1, (char[8]){0});
    clkiln_mat *views[] = {
        KEEP(clkiln_mat_view(whole, 8, 0, 0, 1, &err)), matrix(0, 5, CLKILN_U8C1, NULL),
        KEEP(clkiln_mat_reshape(whole, CLKILN_MAT(.rows = 2, .cols = 2, .step = 3, .offset = 1), &err))};
    for (size_t i = 0; i < COUNT(views); i++) {
        clkiln_event *event = NULL;
        clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = views[i], .event = &event, CLKILN_ARGS(views[i])), &err);
        clkiln_event_wait(KEEP(event), &err);
    }
    assert_bytes(pixels_of(whole), ((char[]){0, 1, 1, 0, 2, 2, 0, 0}), 8);
}

TEST(an_argument_that_has_not_changed_is_not_set_again, "")
{
    fake_state *fake = use_fake_driver();
    clkiln_kernel *kernel =
        kernel_of("kernel void k(global uchar* m, int step, int offset, float4 v, float a) {}", NULL);
    clkiln_mat *m = matrix(4, 4, CLKILN_U8C1, NULL), *view = KEEP(clkiln_mat_view(m, 1, 0, 2, 2, &err));
    LAUNCH_ONE(kernel, clkiln_arg_mat(m, CLKILN_NO_SIZE), CLKILN_VECTOR(1, 2, 3, 4), 1);
    LAUNCH_ONE(kernel, clkiln_arg_mat(m, CLKILN_NO_SIZE), CLKILN_VECTOR(1, 2, 3, 4), 1.0);
    ck_assert_int_eq(fake->set_args, 5);
    LAUNCH_ONE(kernel, clkiln_arg_mat(view, CLKILN_NO_SIZE), CLKILN_VECTOR(1, 2, 3, 5), 1);
    ck_assert_int_eq(fake->set_args, 7);

    /* The driver may give a new buffer the address of one that it has freed. */
    open_context(CLKILN_CONTEXT(.pool_limit = 1));
    kernel = kernel_of("kernel void k(global uchar* m) {}", NULL);
    fake->set_args = 0;
    for (int i = 0; i < 5; i++) {
        m = clkiln_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = 1), &err);
        LAUNCH_ONE(kernel, PTR(m));
        clkiln_mat_unref(m);
    }
    ck_assert_int_eq(fake->set_args, 5);
}

TEST(an_empty_matrix_never_reaches_a_grid_that_runs, "")
{
    clkiln_kernel *kernel =
        kernel_of("kernel void k(global int *a, int step, int offset, int rows, int cols, global int *out)"
                  "{ if (get_global_id(0) < cols) *out = a[get_global_id(0)]; }",
                  NULL);
    clkiln_mat *none = matrix(0, 128, CLKILN_S32C1, NULL), *out = matrix(1, 1, CLKILN_S32C1, &(int){7});
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {128}, CLKILN_ARGS(none, PTR(out))), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "parameter 0", "empty 0x128 s32c1 matrix", ".rows");
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = out, CLKILN_ARGS(none, PTR(out))), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "empty");
    CLKILN_KERNEL_SET(kernel, CLKILN_KERNEL_SET(kernel, 0, none, &err), PTR(out), &err);
    ck_assert_int_eq(clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = none), &err), CLKILN_OK);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {128}), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "empty");
    clkiln_launch(
        queue, kernel,
        CLKILN_LAUNCH(.global = {1},
                      CLKILN_ARGS(clkiln_arg_mat(matrix(1, 0, CLKILN_S32C1, NULL), CLKILN_MAY_BE_EMPTY), PTR(out))),
        &err);
    ck_assert_int_eq(*(int *)pixels_of(out), 7);
}

/* Oclgrind has 64 KiB of it, and counts whole buffers. */
TEST(a_matrix_that_fits_constant_memory_runs_whatever_its_buffer, "oclgrind")
{
    clkiln_program *program =
        program_of("kernel void k(global int *out, constant uchar *a, int n) { *out = a[n - 1]; }\n"
                   "kernel void two(global int *out, constant uchar *a, constant uchar *b) { *out = a[9] + b[9]; }",
                   NULL);
    clkiln_kernel *one = KEEP(clkiln_program_kernel_new(program, "k", &err));
    clkiln_kernel *two = KEEP(clkiln_program_kernel_new(program, "two", &err));
    const unsigned char *bytes = random_bytes(100000);
    clkiln_mat *out = matrix(1, 1, CLKILN_S32C1, NULL);
    clkiln_mat_unref(clkiln_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = 70000), &err));
    LAUNCH_ONE(one, PTR(out), PTR(matrix(1, 65536, CLKILN_U8C1, bytes)), 65536);
    ck_assert_uint_eq(COUNTED(POOL_HITS), 1);
    ck_assert_int_eq(*(int *)pixels_of(out), bytes[65535]);

    clkiln_mat *view = KEEP(clkiln_mat_view(matrix(1, 100000, CLKILN_U8C1, bytes), 0, 0, 50, 1, &err));
    LAUNCH_ONE(one, PTR(out), PTR(view), 50);
    ck_assert_int_eq(*(int *)pixels_of(out), bytes[49]);
    clkiln_mat_fill(queue, view, &(double){3}, 1, &err);
    clkiln_mat_unref(clkiln_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = 66000), &err));
    LAUNCH_ONE(two, PTR(out), PTR(view), PTR(matrix(1, 60000, CLKILN_U8C1, bytes)));
    ck_assert_int_eq(*(int *)pixels_of(out), 3 + bytes[9]);
}

TEST(a_constant_goes_by_value_as_opencvs_does, "oclgrind")
{
    clkiln_kernel *kernel = kernel_of("typedef struct { int a[3]; } s;\n"
                                      "kernel void k(global int *out, uchar4 v, s t, constant int *p) "
                                      "{ *out = v.w + t.a[2] + p[1]; }",
                                      NULL);
    clkiln_mat *out = matrix(1, 1, CLKILN_S32C1, NULL);
    const clkiln_arg vector = clkiln_arg_constant("\1\2\3\4", 4), ints = clkiln_arg_constant((int[]){0, 20, 300}, 12);
    LAUNCH_ONE(kernel, PTR(out), vector, ints, ints);
    ck_assert_int_eq(*(int *)pixels_of(out), 324);
    LAUNCH_ONE(kernel, PTR(out), ints, ints, ints);
    assert_error(CLKILN_ERROR_SIGNATURE, "uchar4 v", "(4 bytes)", "of 12 bytes");
}

TEST(a_region_goes_as_a_pointer_when_other_arguments_place_it, "oclgrind")
{
    clkiln_kernel *kernel = kernel_of(
        "kernel void k(global int *out, global const uchar *src, int step, int x, int y) { *out = src[y * step + x]; }",
        NULL);
    clkiln_mat *out = matrix(1, 1, CLKILN_S32C1, NULL);
    clkiln_mat *region = KEEP(clkiln_mat_view(matrix(3, 3, CLKILN_U8C1, "abcdefghi"), 2, 1, 1, 2, &err));
    const size_t step = clkiln_mat_step(region), offset = clkiln_mat_offset(region);
    LAUNCH_ONE(kernel, PTR(out), PTR(region), step, offset % step, offset / step);
    assert_error(CLKILN_ERROR_SIGNATURE, "offset 5", "add CLKILN_IGNORE_OFFSET");
    LAUNCH_ONE(kernel, PTR(out), clkiln_arg_mat(region, CLKILN_PTR_ONLY | CLKILN_IGNORE_OFFSET), step, offset % step,
               offset / step);
    ck_assert_int_eq(*(int *)pixels_of(out), 'f');
    LAUNCH_ONE(kernel, PTR(out), clkiln_arg_mat(region, CLKILN_NO_SIZE | CLKILN_IGNORE_OFFSET), 0);
    assert_error(CLKILN_ERROR_SIGNATURE, "only with CLKILN_PTR_ONLY");
}

TEST(an_empty_matrix_without_its_size_is_refused_but_can_be_summed, "")
{
    clkiln_kernel *kernel = kernel_of("kernel void k(global int *a, int step, int offset) { *a = 1; }", NULL);
    clkiln_mat *none = matrix(0, 5, CLKILN_S32C1, NULL), *count = NULL;
    LAUNCH_ONE(kernel, clkiln_arg_mat(none, CLKILN_NO_SIZE));
    assert_error(CLKILN_ERROR_SIGNATURE, "empty", "CLKILN_MAY_BE_EMPTY");
    clkiln_count_non_zero(queue, none, NULL, &count, &err);
    assert_bytes(pixels_of(KEEP(count)), &(int64_t){0}, clkiln_type_size(clkiln_mat_type(count)));
}
