/* Stencils over several sources, and reductions that also write outputs. Even cases have the CPU's shape. */
#include "support/picture.h"

/* The second window is too large for any tile. */
TEST_CASES(a_stencil_reads_several_sources, "oclgrind", 4)
{
    use_shape(_i % 2);
    const long reach = _i < 2 ? 2 : 70, rows = is_simulated() ? 9 : 70, cols = is_simulated() ? 21 : 261;
    const border b = {_i < 2 ? CLKILN_BORDER_REFLECT : CLKILN_BORDER_CONSTANT, {9, 8, 7}};
    picture p = random_picture(rows, cols, CLKILN_U8C3, true), q = random_picture(rows, cols, CLKILN_S16C1, true);
    picture out = blank_picture(rows, cols, 3, CLKILN_S32);
    placement given = place(&out, false);
    clkiln_stencil(queue,
                   CLKILN_STENCIL(.width = 2 * reach, .height = 3, .border = b.kind, .fill = {9, 8, 7},
                                  .options = text_of("-D REACH=%ld", reach), .code = "p(-REACH, 1) * q(1, -1) + col",
                                  CLKILN_OPERANDS(CLKILN_SOURCE("p", placed(&p)), CLKILN_SOURCE("q", placed(&q)),
                                                  CLKILN_OUT("y", &given.mat, 0))),
                   &err);
    EACH_VALUE(&out)
        AT(&out, row, col, c) =
            beyond(&p, b, row + 1, col - reach, c) * beyond(&q, b, row - 1, col + 1, 0) + (double)col;
    assert_picture("y", given.mat, &out);
    assert_outside_untouched("y", &given);
}

TEST_CASES(a_separable_filter_reads_lists_of_several_sources_in_place, "", 4)
{
    use_shape(_i % 2);
    const long reach = _i < 2 ? 1 : 200;
    const border b = {CLKILN_BORDER_WRAP};
    picture out[2];
    clkiln_mat *left[2], *right[2];
    for (size_t i = 0; i < 2; i++) {
        picture p = random_picture(37, 140, CLKILN_S16C2, true), q = random_picture(37, 140, CLKILN_U8C2, true);
        left[i] = placed(&p), right[i] = placed(&q);
        out[i] = blank_picture(37, 140, 2, CLKILN_S16);
        EACH_VALUE(&out[i])
            expect_value(&out[i], row, col, c,
                         beyond(&p, b, row + reach, col - 1, c) - beyond(&q, b, row + reach, col + 1, c), 0);
    }
    clkiln_separable(queue,
                     CLKILN_STENCIL(.width = 3, .height = 2 * reach + 1, .border = b.kind, .list_length = 2,
                                    .options = text_of("-D REACH=%ld", reach), .across = "p(-1) - q(1)",
                                    .code = "h(REACH)",
                                    CLKILN_OPERANDS({"p", CLKILN_ROLE_SOURCE, .mats = left},
                                                    {"q", CLKILN_ROLE_SOURCE, .mats = right},
                                                    CLKILN_PARTIAL("h", CLKILN_S32), CLKILN_OUT("y", left, 0))),
                     &err);
    for (size_t i = 0; i < 2; i++)
        assert_picture("y", left[i], &out[i]);
}

TEST(sources_of_different_shapes_are_refused, "")
{
    clkiln_mat *p = matrix(4, 5, CLKILN_U8C1, NULL), *q = matrix(5, 4, CLKILN_U8C1, NULL), *out = NULL;
    clkiln_stencil(
        queue,
        CLKILN_STENCIL(.width = 3, .height = 3, .code = "p(1, 0) + q(0, 1)",
                       CLKILN_OPERANDS(CLKILN_SOURCE("p", p), CLKILN_SOURCE("q", q), CLKILN_OUT("y", &out, 0))),
        &err);
    assert_error(CLKILN_ERROR_INVALID, "q has the wrong shape", "5x4", "4x5");
    ck_assert_ptr_null(out);
}

/* In place and under a mask. A location takes a second look at the inputs, which must be as they were. */
TEST_CASES(a_reduction_also_writes_outputs, "oclgrind", 4)
{
    use_shape(_i % 2);
    const long rows = is_simulated() ? 5 : 131, cols = 277;
    picture a = random_picture(rows, cols, CLKILN_S16C1, true), mask = random_picture(rows, cols, CLKILN_U8C1, true);
    placement given = place(&a, false);
    double got[3], sum = 0, best[3] = {-INFINITY};
    clkiln_reduce(
        queue,
        CLKILN_REDUCE(.code = "y = a >> 1; total = a", .mask = placed(&mask), .to_host = got,
                      CLKILN_OPERANDS(CLKILN_IN("a", given.mat), CLKILN_OUT("y", &given.mat, 0)),
                      CLKILN_TOTALS(CLKILN_TOTAL("total", _i < 2 ? CLKILN_SUM : CLKILN_MAX_PLACE, CLKILN_S16))),
        &err);
    assert_ok();
    EACH_PIXEL(&a) {
        const double value = AT(&a, row, col, 0);
        if (AT(&mask, row, col, 0) == 0)
            continue;
        sum += value;
        if (value > best[0])
            best[0] = value, best[1] = (double)col, best[2] = (double)row;
        AT(&a, row, col, 0) = floor(value / 2);
    }
    assert_bytes(got, _i < 2 ? &sum : best, (_i < 2 ? 1 : 3) * sizeof(double));
    assert_picture("y", given.mat, &a);
    assert_outside_untouched("y", &given);
}
