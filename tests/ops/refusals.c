/* What skeletons and primitives refuse, and that they then leave nothing behind. */
#include "ops/trial.h"

TEST(primitives_name_what_does_not_match, "")
{
    clkiln_mat *a = matrix(4, 6, CLKILN_U8C3, NULL), *wider = matrix(4, 7, CLKILN_U8C3, NULL), *out = NULL;
    clkiln_mat *reals = matrix(4, 6, CLKILN_F32C3, NULL), *gray = matrix(4, 6, CLKILN_U8C1, NULL);
    REFUSED(clkiln_add(queue, a, wider, &out, &err), "add: the second input has the wrong shape", "4x7 u8c3",
            "4x6 u8c3");
    REFUSED(clkiln_add(queue, a, reals, &out, &err), "wrong type", "f32c3");
    REFUSED(clkiln_add(queue, a, NULL, &out, &err), "the second input is NULL");
    REFUSED(clkiln_add(queue, a, a, &reals, &err), "out has the wrong type");
    REFUSED(clkiln_add(queue, a, a, NULL, &err), "NULL");
    REFUSED(clkiln_add(NULL, a, a, &out, &err), "queue");
    REFUSED(clkiln_copy(queue, a, a, &out, &err), "the mask has the wrong type", "u8c1");
    REFUSED(clkiln_rgb_to_hsv(queue, gray, &out, &err), "channel counts of 3, 4", "u8c1");
    REFUSED(clkiln_equalise(queue, reals, &out, &err), "depths u8, u16");
    REFUSED(clkiln_add_constant(queue, a, CLKILN_VALUES(1, 2), &out, &err), "value has 2 numbers");
    REFUSED(clkiln_add_constant(queue, a, NULL, 0, &out, &err), "needs value");
    REFUSED(clkiln_select_channel(queue, a, 3, &out, &err), "no channel 3");
    REFUSED(clkiln_convert(queue, a, (clkiln_depth)CLKILN_F32C1, 1, 0, &out, &err), "type must be");
    REFUSED(clkiln_compare(queue, a, a, (clkiln_relation)6, &out, &err), "relation must be");
    REFUSED(clkiln_lut(queue, a, gray, &out, &err), "256 pixels");
    REFUSED(clkiln_levels(queue, a, (double[]){2, 1}, (double[]){0, 0}, 2, &out, &err), "must rise");
    REFUSED(clkiln_histogram(queue, a, NULL, 0, 0, 256, &out, &err), "bins must be", "65536");
    REFUSED(clkiln_histogram(queue, a, NULL, 9, 5, 5, &out, &err), "rise");
    REFUSED(clkiln_scale_range(queue, a, 1, 1, 0, 9, &out, &err), "empty");
    clkiln_mat *planes[] = {gray, NULL, gray};
    REFUSED(clkiln_split(queue, a, planes, &err), "the outputs first and third overlap");
    ck_assert_ptr_null(planes[1]);
    clkiln_op_find("absdif", &err);
    assert_error(CLKILN_ERROR_NOT_FOUND, "absdiff, absdiff-constant");
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
}

TEST(skeletons_name_what_is_wrong_with_a_formula, "")
{
    clkiln_mat *a = matrix(4, 6, CLKILN_U8C3, NULL), *out = NULL;
    const clkiln_operand in = CLKILN_IN("a", a), y = CLKILN_OUT("y", &out, 0);
#define MAP(text, ...) clkiln_map(queue, CLKILN_MAP(.code = text, CLKILN_OPERANDS(__VA_ARGS__)), &err)
    REFUSED(MAP("a", in), "needs an output");
    REFUSED(MAP("1", y), "for its size");
    REFUSED(MAP(" ", in, y), "never assigns y");
    REFUSED(MAP("int z = a; z = 2", in, y), "never assigns y");
    REFUSED(MAP("y = 1; y += a", in, y), "y += would not saturate");
    REFUSED(MAP("a", in, in, y), "a is given twice");
    REFUSED(MAP("a", in, y, CLKILN_SCALAR("row", 1)), "row is the skeleton's own");
    REFUSED(MAP("a", in, y, CLKILN_SCALAR("k; int j", 1)), "not a name");
    REFUSED(MAP("a", in, y, CLKILN_SCALAR("k", 1, 2)), "k has 2 channel(s)", "per pixel");
    REFUSED(MAP("a", in, y, CLKILN_SCALAR_OF("k", CLKILN_U8, 300)), "uchar", "300");
    REFUSED(MAP("a", in, y, CLKILN_IN("b", matrix(6, 4, CLKILN_F32C3, NULL))), "b has the wrong shape");
    REFUSED(clkiln_reduce(queue,
                          CLKILN_REDUCE(.code = "a", CLKILN_OPERANDS(in),
                                        CLKILN_TOTALS(CLKILN_TOTAL("t", CLKILN_CUSTOM, 0)), .to_device = &out),
                          &err),
            "t needs an expression");
    REFUSED(clkiln_reduce(
                queue, CLKILN_REDUCE(.code = "a", CLKILN_OPERANDS(in), CLKILN_TOTALS(CLKILN_TOTAL("t", CLKILN_SUM, 0))),
                &err),
            ".to_host");
    MAP("int t = a;\ny = t + typo", in, y);
    assert_error(CLKILN_ERROR_BUILD, "code:2:", "typo");
    ck_assert_ptr_null(out);
}

TEST(filters_and_geometry_name_what_is_wrong, "")
{
    const clkiln_border usual = CLKILN_BORDER_DEFAULT;
    clkiln_mat *a = matrix(4, 6, CLKILN_U8C1, NULL), *out = NULL,
               *stack = KEEP(clkiln_mat_new(ctx, CLKILN_MAT(.slices = 2, .rows = 3, .cols = 3), &err));
    REFUSED(clkiln_gaussian_blur(queue, a, 4, 3, 0, usual, &out, &err), "odd", "not 4");
    REFUSED(clkiln_gaussian_blur(queue, a, 3, 3, -1, usual, &out, &err), "sigma");
    REFUSED(clkiln_box(queue, a, 0, 3, usual, &out, &err), "from 1 to 32767");
    REFUSED(clkiln_box(queue, a, 3, 3, (clkiln_border)9, &out, &err), "border must be");
    REFUSED(clkiln_median(queue, stack, 3, usual, &out, &err), "3-D");
    REFUSED(clkiln_filter(queue, a, CLKILN_VALUES(1, 2, 3), 0, 0, usual, &out, &err), "3 taps", "give the width");
    REFUSED(clkiln_warp_affine(queue, a, (double[]){1, 2, 0, 2, 4, 0}, CLKILN_LINEAR, usual, &out, &err), "no inverse");
    REFUSED(clkiln_rotate(queue, a, 9, CLKILN_AREA, usual, &out, &err), "interpolation must be");
    REFUSED(clkiln_resize(queue, matrix(0, 6, CLKILN_U8C1, NULL), 2, 2, CLKILN_LINEAR, &out, &err),
            "the source is empty");
    REFUSED(clkiln_remap(queue, a, a, a, CLKILN_LINEAR, usual, &out, &err), "the map of x", "f32c1");
    REFUSED(clkiln_integral(queue, a, CLKILN_U16, &out, &err), "u32, s32");
    REFUSED(clkiln_label(queue, a, 6, &out, &err), "4 or 8");
    REFUSED(clkiln_match_template(queue, a, matrix(5, 2, CLKILN_U8C1, NULL), CLKILN_MATCH_SQUARED, &out, &err), "5x2",
            "fit");
    const clkiln_operand source = CLKILN_SOURCE("a", a), y = CLKILN_OUT("y", &out, 0);
    REFUSED(MAP("1", source, y), "takes no source");
    REFUSED(clkiln_stencil(queue, CLKILN_STENCIL(.code = "1", CLKILN_OPERANDS(source, y)), &err), "0 wide");
    REFUSED(clkiln_resample(queue, CLKILN_RESAMPLE(.code = "a", CLKILN_OPERANDS(CLKILN_IN("a", a), y)), &err),
            "one source");
    REFUSED(
        clkiln_separable(queue, CLKILN_STENCIL(.width = 3, .height = 3, .code = "1", CLKILN_OPERANDS(source, y)), &err),
        ".across");
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
    clkiln_stencil(queue, CLKILN_STENCIL(.width = 3, .height = 3, .code = "a(2, 0)", CLKILN_OPERANDS(source, y)), &err);
    assert_error(CLKILN_ERROR_BUILD, "code:1:", "outside the window");
}

static clkiln_status count_program(void *count, const clkiln_precompile_desc *program, clkiln_error **error)
{
    ++*(int *)count;
    return CLKILN_OK;
}

TEST(a_median_far_larger_than_the_picture_is_refused, "")
{
    const size_t limits[][3] = {{4, 6, 511}, {4, 9000, 511}, {400, 300, 601}};
    for (size_t i = 0; i < COUNT(limits); i++) {
        clkiln_mat *a = matrix(limits[i][0], limits[i][1], CLKILN_U8C1, NULL), *out = NULL;
        int programs = 0;
        clkiln_median(queue, a, (int)limits[i][2] + 2, CLKILN_BORDER_DEFAULT, &out, &err);
        assert_error(CLKILN_ERROR_LIMIT, text_of("the limit is %zu", limits[i][2]));
        ck_assert_ptr_null(out);
        clkiln_op_run(queue, clkiln_op_find("median", &err),
                      CLKILN_OP(.inputs = &a, .input_count = 1, .outputs = &out, .output_count = 1,
                                .values = &(clkiln_value){CLKILN_VALUES((double)limits[i][2])}, .value_count = 1,
                                .prepare = CLKILN_PREPARATION(.precompile = count_program, .user = &programs)),
                      &err);
        ck_assert(KEEP(out) && programs);
    }
}
