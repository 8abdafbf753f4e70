/* Stencil, separable filter, resample and scan on a caller's own code. Each case is a shape. */
#include "support/picture.h"

TEST_CASES(a_stencil_fuses_a_step_under_a_mask, "oclgrind", 2)
{
    use_shape(_i);
    const border b = {CLKILN_BORDER_CONSTANT, {9, 8, 7}};
    picture a = random_picture(21, 75, CLKILN_U8C3, true), gain = random_picture(21, 75, CLKILN_S8C1, true);
    picture mask = random_picture(21, 75, CLKILN_U8C1, true), out = random_picture(21, 75, CLKILN_S16C1, true);
    placement given = place(&out, false);
    clkiln_stencil(queue,
                   CLKILN_STENCIL(.per_pixel = true, .width = 4, .height = 3, .border = b.kind, .fill = {9, 8, 7},
                                  .mask = placed(&mask), .code = "(p(-2, 1, 0) - p(1, -1, 2)) * gain + row",
                                  CLKILN_OPERANDS(CLKILN_SOURCE("p", placed(&a)), CLKILN_IN("gain", placed(&gain)),
                                                  CLKILN_OUT("y", &given.mat, 0))),
                   &err);
    EACH_PIXEL(&out)
        if (AT(&mask, row, col, 0) != 0)
            expect_value(&out, row, col, 0,
                         (beyond(&a, b, row + 1, col - 2, 0) - beyond(&a, b, row - 1, col + 1, 2)) *
                                 AT(&gain, row, col, 0) +
                             (double)row,
                         0);
    assert_picture("y", given.mat, &out);
    assert_outside_untouched("y", &given);
}

/* The second window is too large for any tile, and the third for one pass. A simulator needs a minute for that, so it
 * takes a small one unless SHAPE asks for the long run. */
TEST_CASES(a_separable_filter_takes_any_window_and_a_list, "oclgrind", 6)
{
    use_shape(_i % 2);
    const long reach = (is_simulated() ? (long[]){2, 40, getenv("SHAPE") ? 300 : 9} : (long[]){2, 5000, 600})[_i / 2];
    const border b = {CLKILN_BORDER_WRAP};
    picture a[2], out[2];
    clkiln_mat *in[2], *sums[2] = {NULL}, *signs[2] = {NULL};
    for (size_t i = 0; i < 2; i++) {
        a[i] = random_picture(7, 37, CLKILN_U16C2, true);
        in[i] = placed(&a[i]);
        out[i] = blank_picture(7, 37, 2, CLKILN_S32);
        EACH_VALUE(&out[i])
            AT(&out[i], row, col, c) =
                (beyond(&a[i], b, row - reach, col + reach, c) - beyond(&a[i], b, row - reach, col, c)) *
                    (double)(c + 2) -
                AT(&a[i], row, col, c);
    }
    clkiln_separable(
        queue,
        CLKILN_STENCIL(.width = 2 * reach + 1, .height = 2 * reach + 1, .border = b.kind, .list_length = 2,
                       .options = text_of("-D REACH=%ld", reach), .across = "(a(REACH) - a(0)) * k",
                       .code = "y = h(-REACH) - own; z = y < 0",
                       CLKILN_OPERANDS({"a", CLKILN_ROLE_SOURCE, .mats = in}, CLKILN_IN_LIST("own", in),
                                       CLKILN_SCALAR_OF("k", CLKILN_S32, 2, 3), CLKILN_PARTIAL("h", CLKILN_S32),
                                       CLKILN_OUT("y", sums, CLKILN_S32), CLKILN_OUT("z", signs, CLKILN_U8))),
        &err);
    for (size_t i = 0; i < 2; i++) {
        assert_picture("y", KEEP(sums[i]), &out[i]);
        out[i].depth = CLKILN_U8;
        EACH_VALUE(&out[i])
            AT(&out[i], row, col, c) = AT(&out[i], row, col, c) < 0;
        assert_picture("z", KEEP(signs[i]), &out[i]);
    }
}

TEST_CASES(resampling_takes_several_places_and_any_number, "oclgrind", 2)
{
    use_shape(_i);
    clkiln_mat *ramp = matrix(2, 2, CLKILN_U8C1, (uint8_t[]){0, 40, 80, 120}), *out = NULL;
    clkiln_mat *places = matrix(1, 6, CLKILN_F32C1, (float[]){0.25F, -0.5F, NAN, INFINITY, -1e30F, 1});
    clkiln_resample(
        queue,
        CLKILN_RESAMPLE(.interpolation = CLKILN_LINEAR, .fill = {200}, .code = "a(x, 0.5f) + a(1, 1) / 120",
                        CLKILN_OPERANDS(CLKILN_SOURCE("a", ramp), CLKILN_IN("x", places), CLKILN_OUT("y", &out, 0))),
        &err);
    assert_bytes(pixels_of(KEEP(out)), ((uint8_t[]){51, 121, 201, 201, 201, 81}), 6);
}

TEST_CASES(a_scan_goes_each_way_with_several_sums, "oclgrind", 6)
{
    use_shape(_i % 2);
    clkiln_direction direction = (clkiln_direction)(_i / 2);
    picture a = random_picture(67, 270, CLKILN_U8C2, true), out = blank_picture(67, 270, 1, CLKILN_F64);
    clkiln_mat *made = NULL;
    clkiln_scan(queue,
                CLKILN_SCAN(.per_pixel = true, .direction = direction, .summand = "n = p[0] > 99; s = p[1] * 0.5",
                            .code = "s + 1e7 * n",
                            CLKILN_OPERANDS(CLKILN_IN("p", placed(&a)), CLKILN_PARTIAL("n", CLKILN_U32),
                                            CLKILN_PARTIAL("s", CLKILN_F64), CLKILN_OUT("y", &made, CLKILN_F64C1))),
                &err);
    for (long row = 0; row < a.rows; row++) {
        double along = 0;
        for (long col = 0; col < a.cols; col++) {
            along = (direction == CLKILN_DOWN_COLUMNS ? 0 : along) + 1e7 * (AT(&a, row, col, 0) > 99) +
                    AT(&a, row, col, 1) / 2;
            AT(&out, row, col, 0) = along + (row && direction != CLKILN_ALONG_ROWS ? AT(&out, row - 1, col, 0) : 0);
        }
    }
    assert_picture("y", KEEP(made), &out);
}

TEST(only_a_view_in_its_parent_sees_past_its_edge, "")
{
    clkiln_mat *whole = matrix(1, 6, CLKILN_U8C1, (uint8_t[]){1, 2, 3, 4, 5, 6});
    clkiln_mat *middle = KEEP(clkiln_mat_view_in_parent(whole, 1, 0, 4, 1, &err));
    clkiln_mat *views[] = {KEEP(clkiln_mat_view(middle, 1, 0, 2, 1, &err)),
                           KEEP(clkiln_mat_view_in_parent(middle, 1, 0, 2, 1, &err))};
    for (size_t i = 0; i < COUNT(views); i++) {
        clkiln_mat *out = NULL;
        clkiln_erode(queue, views[i], 5, 1, 1, CLKILN_BORDER_DEFAULT, &out, &err);
        assert_bytes(pixels_of(KEEP(out)), (i ? (uint8_t[]){1, 2} : (uint8_t[]){3, 3}), 2);
    }
}
