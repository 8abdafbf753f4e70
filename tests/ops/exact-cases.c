/* Inputs that random pictures never are: ties, NaN, large offsets and extreme sizes, each with a known answer. */
#include "ops/trial.h"

static const clkiln_border usual = CLKILN_BORDER_DEFAULT;

static clkiln_mat *on_device(const picture *p)
{
    return place(p, false).mat;
}

/* Takes the output of a call, and leaves its place empty for the next. */
static picture take(clkiln_mat **out)
{
    assert_ok();
    picture p = picture_of(KEEP(*out));
    *out = NULL;
    return p;
}

static picture columns_from_one(long rows, long cols, clkiln_depth depth)
{
    picture p = blank_picture(rows, cols, 1, depth);
    EACH_PIXEL(&p)
        AT(&p, row, col, 0) = (double)col + 1;
    return p;
}

static picture run_trial(const trial *t)
{
    clkiln_mat *in = on_device(&t->inputs[0]), *out = NULL;
    clkiln_op_run(queue, t->op,
                  CLKILN_OP(.inputs = &in, .input_count = 1, .outputs = &out, .output_count = 1, .values = t->values,
                            .value_count = t->value_count),
                  &err);
    return take(&out);
}

static picture run(const char *name, const picture *a, const char *settings)
{
    trial t = make_trial(clkiln_op_find(name, &err), clkiln_type_make(a->depth, a->channels), 1, 1, 0, settings);
    t.inputs[0] = *a;
    return run_trial(&t);
}

static void assert_equal(const picture *has, const picture *wanted)
{
    assert_picture("the result", on_device(has), wanted);
}

static void do_without_doubles(bool does)
{
    if (does)
        setenv("CLKILN_NO_DOUBLES", "1", 1);
    else
        skip_unless(device_has(CLKILN_FEATURE_DOUBLES), "the device has no doubles");
}

TEST_CASES(nearest_loses_no_column_to_ties, "oclgrind", 2)
{
    use_shape(_i);
    const picture six = columns_from_one(1, 6, CLKILN_U8), wide = columns_from_one(65, 48, CLKILN_U8);
    picture got = run("warp-affine", &six, "matrix=1,0,0.5,0,1,0 interpolation=0");
    assert_equal(&got, &six);
    clkiln_mat *out = NULL;
    clkiln_resample(queue,
                    CLKILN_RESAMPLE(.code = "a(col - 0.5f, row)",
                                    CLKILN_OPERANDS(CLKILN_SOURCE("a", on_device(&six)), CLKILN_OUT("y", &out, 0))),
                    &err);
    got = take(&out);
    assert_equal(&got, &six);
    got = run("rotate", &wide, "angle=90 interpolation=0");
    for (long row = 9; row < 9 + 48; row++)
        ck_assert_double_eq(AT(&got, row, 20, 0), 57 - row);
}

TEST_CASES(resize_steps_by_the_scale, "", 2)
{
    use_shape(_i);
    const picture a = columns_from_one(43, 59, CLKILN_F32);
    const picture nearest = run("resize", &a, "scale=0.5 interpolation=0"), linear = run("resize", &a, "scale=0.5"),
                  area = run("resize", &a, "scale=0.5 interpolation=4");
    ck_assert(nearest.rows == 22 && nearest.cols == 30);
    EACH_PIXEL(&nearest) {
        ck_assert_double_eq(AT(&nearest, row, col, 0), 2 * col + 1);
        ck_assert_double_eq(AT(&linear, row, col, 0), fmin(2 * (double)col + 1.5, 59));
        ck_assert_double_eq(AT(&area, row, col, 0), fmin(2 * (double)col + 1.5, 59));
    }
}

TEST(nearest_resize_repeats_evenly_without_doubles, "")
{
    do_without_doubles(true);
    use_shape(0);
    const picture a = columns_from_one(1, 200, CLKILN_U8), got = run("resize", &a, "scale=41,1 interpolation=0");
    EACH_PIXEL(&got)
        ck_assert_int_eq(AT(&got, row, col, 0), col / 41 + 1);
}

TEST_CASES(a_place_on_a_pixel_takes_nothing_from_its_neighbours, "", 2)
{
    use_shape(_i);
    picture a = random_picture(21, 21, CLKILN_F32C1, true), turned = blank_picture(21, 21, 1, CLKILN_F32);
    AT(&a, 9, 7, 0) = AT(&a, 20, 20, 0) = NAN, AT(&a, 12, 11, 0) = INFINITY;
    EACH_PIXEL(&a)
        AT(&turned, 20 - col, row, 0) = AT(&a, row, col, 0);
    for (int how = CLKILN_LINEAR; how <= CLKILN_AREA; how++) {
        picture got = run("resize", &a, text_of("size=21,21 interpolation=%d", how));
        assert_equal(&got, &a);
        if (how <= CLKILN_CUBIC) {
            got = run("rotate", &a, text_of("angle=90 interpolation=%d", how));
            assert_equal(&got, &turned);
        }
    }
    const picture wider = run("resize", &a, "size=50,21");
    EACH_PIXEL(&wider)
        ck_assert(isfinite(AT(&wider, row, col, 0)) || row == 9 || row == 12 || row == 20);
}

TEST_CASES(places_are_right_past_the_digits_of_a_float, "", 2)
{
    skip_unless(device_has(CLKILN_FEATURE_DOUBLES), "the device has no doubles");
    use_shape(_i);
    const size_t cols = (1 << 24) + 99;
    unsigned char *bytes = random_bytes(cols);
    clkiln_mat *a = matrix(1, cols, CLKILN_U8C1, bytes), *end = matrix(1, 99, CLKILN_U8C1, NULL), *whole = NULL;
    for (clkiln_interpolation how = CLKILN_NEAREST; how <= CLKILN_LINEAR; how++) {
        clkiln_warp_affine(queue, a, (double[]){1, 0, -0x1p24, 0, 1, 0}, how, usual, &end, &err);
        assert_bytes(pixels_of(end), bytes + (1 << 24), 99);
    }
    clkiln_resize(queue, a, cols / 5, 1, CLKILN_LINEAR, &whole, &err);
    const unsigned char *fifths = pixels_of(KEEP(whole));
    for (size_t col = cols / 5 - 99; col < cols / 5; col++)
        ck_assert_uint_eq(fifths[col], bytes[5 * col + 2]);
    clkiln_warp_affine(queue, a, (double[]){1, 0, 1e10, 0, 1, 0}, CLKILN_NEAREST, CLKILN_BORDER_WRAP, &end, &err);
    assert_error(CLKILN_ERROR_LIMIT, "1e+10 pixels", "1073741824");
}

TEST_CASES(a_gaussian_far_larger_than_the_picture_is_folded_onto_it, "", CLKILN_BORDER_WRAP)
{
    use_shape(_i % 2);
    const clkiln_op *op = clkiln_op_find("gaussian-blur", &err);
    /* The reference takes every tap, and so has time for one long axis only. */
    for (int axis = 0; axis < 2; axis++) {
        picture expected;
        trial t = make_trial(op, _i < 3 ? CLKILN_F32C1 : CLKILN_U8C1, 9, 14, 0,
                             text_of("sigma=%s border=%d fill=7", axis ? "0.1,300" : "300,0.1", _i + 1));
        expect_filtered(&t, &expected);
        const picture got = run_trial(&t);
        assert_equal(&got, &expected);
    }
}

TEST(a_gaussian_of_sigma_5000_gives_the_mean, "")
{
    use_shape(0);
    const picture a = columns_from_one(40, 50, CLKILN_F32), got = run("gaussian-blur", &a, "sigma=5000");
    EACH_PIXEL(&got)
        ck_assert_double_eq_tol(AT(&got, row, col, 0), 25.5, 1e-3);
    /* Its cost is that of any other window that exceeds the picture, for it is the same program. */
    uint64_t compiles = COUNTED(COMPILES);
    run("gaussian-blur", &a, "sigma=40");
    ck_assert_uint_eq(COUNTED(COMPILES), compiles);
    clkiln_mat *out = NULL;
    clkiln_gaussian_blur(queue, on_device(&a), 0, 0, 1e9, usual, &out, &err);
    assert_error(CLKILN_ERROR_LIMIT, "8000000001 pixels a side");
}

static void check_deviation(const picture *a, const picture *mask, double tolerance)
{
    long double count = 0, mean = 0, spread = 0;
    EACH_PIXEL(a)
        if (!mask || AT(mask, row, col, 0))
            count++, mean += AT(a, row, col, 0) - AT(a, 0, 1, 0);
    mean = mean / count + AT(a, 0, 1, 0);
    EACH_PIXEL(a)
        spread += !mask || AT(mask, row, col, 0) ? powl(AT(a, row, col, 0) - mean, 2) : 0;
    clkiln_mat *out = NULL;
    clkiln_deviation(queue, place(a, true).mat, mask ? place(mask, true).mat : NULL, &out, &err);
    const picture got = take(&out);
    double wanted = (double)sqrtl(spread / count);
    ck_assert_msg(fabs(got.values[0] - wanted) <= tolerance * wanted, "it is %.17g, not %.17g", got.values[0], wanted);
    ck_assert_double_le(fabs(got.values[1] - (double)mean), tolerance * (double)mean);
}

TEST_CASES(deviation_keeps_a_small_spread_about_a_large_mean, "", 3)
{
    static const struct {
        double mean, spread;
        clkiln_depth depth;
    } cases[] = {{1700000001, 0, CLKILN_S32}, {1700000001, 2, CLKILN_S32},  {1000.1, 0, CLKILN_F32},
                 {1e6, 0.2, CLKILN_F32},      {65000, 0.50001, CLKILN_U16}, {254, 0.50001, CLKILN_U8},
                 {1e9, 5.2, CLKILN_F64}};
    bool has_doubles = _i < 2;
    do_without_doubles(!has_doubles);
    for (size_t i = 0; i < COUNT(cases); i++) {
        if (!has_doubles && epsilon_of(cases[i].depth) < 1e-10)
            continue;
        use_shape(_i % 2);
        picture a = blank_picture(1000, 1000, 1, cases[i].depth), mask = blank_picture(1000, 1000, 1, CLKILN_U8);
        EACH_PIXEL(&a) {
            AT(&a, row, col, 0) = stored_as(a.depth, cases[i].mean + random_between(-1, 1) * cases[i].spread);
            AT(&mask, row, col, 0) = col != 0;
        }
        check_deviation(&a, NULL, has_doubles ? 1e-10 : 1e-3);
        a.values[0] = is_integer(a.depth) ? 0 : NAN;
        if (_i == 0)
            check_deviation(&a, &mask, 1e-10);
    }
}

TEST_CASES(results_are_read_as_doubles_on_any_device, "", 2)
{
    do_without_doubles(_i);
    clkiln_mat *a = matrix(1, 2, CLKILN_U8C3, (unsigned char[]){1, 2, 3, 10, 20, 30}), *result = NULL;
    double sums[4] = {0, 0, 0, -1};
    clkiln_sum(queue, a, NULL, &result, &err);
    ck_assert_uint_eq(clkiln_mat_type(KEEP(result)), _i ? CLKILN_F32C1 : CLKILN_F64C1);
    clkiln_read_doubles(queue, result, sums, COUNT(sums), &err);
    assert_bytes(sums, ((double[]){11, 22, 33, -1}), sizeof sums);
    clkiln_read_doubles(queue, result, sums, 2, &err);
    assert_error(CLKILN_ERROR_INVALID, "3 values", "only 2");
}

/* The picture's values are 30000 to 30020, and left of `edge` 0 to 20. */
static void check_cut_out_is_found(clkiln_depth depth, long edge, long side, clkiln_match method)
{
    picture a = blank_picture(120, 150, 1, depth), pattern = blank_picture(side, side, 1, depth);
    EACH_PIXEL(&a)
        AT(&a, row, col, 0) = (col < edge ? 0 : 30000) + random_below(21);
    EACH_PIXEL(&pattern)
        AT(&pattern, row, col, 0) = AT(&a, 40 + row, 70 + col, 0);
    clkiln_mat *out = NULL;
    clkiln_match_template(queue, on_device(&a), on_device(&pattern), method, &out, &err);
    const picture scores = take(&out);
    EACH_PIXEL(&scores)
        if ((row != 40 || col != 70) && !(AT(&scores, row, col, 0) > 100 * AT(&scores, 40, 70, 0)))
            ck_abort_msg("row %ld, col %ld scores %g, and the true place %g", row, col, AT(&scores, row, col, 0),
                         AT(&scores, 40, 70, 0));
}

TEST(squared_matching_finds_a_cut_out_among_large_values, "")
{
    do_without_doubles(false);
    use_shape(0);
    check_cut_out_is_found(CLKILN_U16, 0, 32, CLKILN_MATCH_SQUARED);
    check_cut_out_is_found(CLKILN_U16, 86, 32, CLKILN_MATCH_SQUARED);
    check_cut_out_is_found(CLKILN_U16, 0, 32, CLKILN_MATCH_SQUARED_NORMED);
    check_cut_out_is_found(CLKILN_U16, 0, 8, CLKILN_MATCH_SQUARED_NORMED);
    check_cut_out_is_found(CLKILN_F32, 0, 32, CLKILN_MATCH_SQUARED);

    /* Nor does NaN pass for a score. */
    picture a = random_picture(120, 150, CLKILN_F32C1, true);
    const picture pattern = random_picture(32, 32, CLKILN_F32C1, true);
    a.values[0] = NAN;
    for (clkiln_match method = CLKILN_MATCH_SQUARED; method <= CLKILN_MATCH_SQUARED_NORMED; method++) {
        clkiln_mat *out = NULL;
        clkiln_match_template(queue, on_device(&a), on_device(&pattern), method, &out, &err);
        ck_assert_double_nan(take(&out).values[0]);
    }
}

TEST(without_doubles_a_call_works_or_says_so, "")
{
    do_without_doubles(true);
    use_shape(0);
    check_cut_out_is_found(CLKILN_U16, 0, 32, CLKILN_MATCH_SQUARED);
    clkiln_mat *a = matrix(9, 9, CLKILN_U8C1, NULL), *out = NULL;
    for (clkiln_match method = CLKILN_MATCH_SQUARED_NORMED; method < CLKILN_MATCH_ABSOLUTE; method += 2) {
        clkiln_match_template(queue, a, a, method, &out, &err);
        assert_error(CLKILN_ERROR_UNSUPPORTED, "a normed method needs doubles");
    }
    clkiln_warp_affine(queue, a, (double[]){1, 0, 1e6, 0, 1, 0}, CLKILN_LINEAR, usual, &out, &err);
    assert_error(CLKILN_ERROR_UNSUPPORTED, "65536 pixels", "needs doubles");
    clkiln_deviation(queue, matrix(9, 9, CLKILN_S32C1, NULL), NULL, &out, &err);
    assert_error(CLKILN_ERROR_UNSUPPORTED, "this depth needs doubles");
}
