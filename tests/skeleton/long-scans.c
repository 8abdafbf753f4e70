/* Scans of arrays, of a few long rows and of a column. */
#include "support/picture.h"

#include <math.h>

static void sum_up(clkiln_mat *from, clkiln_depth depth, clkiln_direction direction, clkiln_mat **to)
{
    clkiln_scan(queue,
                CLKILN_SCAN(.summand = "a", .code = "s", .direction = direction,
                            CLKILN_OPERANDS(CLKILN_IN("a", from), CLKILN_PARTIAL("s", depth), CLKILN_OUT("y", to, 0))),
                &err);
}

TEST_CASES(a_slice_of_any_length_is_scanned_in_place_by_one_program, "", 2)
{
    static const size_t lengths[] = {0, 1, 17, 3839, 3840, 3841, 32768, 32771, 1000003, 17000023};
    use_shape(_i);
    for (size_t i = 0; i < COUNT(lengths); i++) {
        size_t length = lengths[i];
        uint32_t *values = KEEP(malloc((length + 4) * sizeof *values));
        for (size_t j = 0; j < length + 4; j++)
            values[j] = (uint32_t)(j * j * 2654435761U);
        clkiln_mat *all = KEEP(clkiln_array_new(ctx, CLKILN_U32C1, length + 4, values, &err));
        clkiln_mat *slice = KEEP(clkiln_array_slice(all, 3, length, &err));
        sum_up(slice, CLKILN_U32, CLKILN_BOTH_WAYS, &slice);
        for (size_t j = 1; j < length; j++)
            values[3 + j] += values[2 + j];
        assert_bytes(pixels_of(all), values, (length + 4) * sizeof *values);
    }
    ck_assert_uint_eq(COUNTED(COMPILES), 1);
}

TEST_CASES(sums_of_floats_stay_accurate_and_repeat_exactly, "", 2)
{
    const size_t length = 3000017;
    use_shape(_i);
    float *values = KEEP(malloc(length * sizeof *values));
    for (size_t i = 0; i < length; i++)
        values[i] = (float)random_below(1 << 20) * 0x1p-20F;
    clkiln_mat *array = KEEP(clkiln_array_new(ctx, CLKILN_F32C1, length, values, &err)), *sums = NULL;
    sum_up(array, CLKILN_F32, CLKILN_ALONG_ROWS, &sums);
    const float *first = pixels_of(KEEP(sums));
    double exact = 0, worst = 0;
    for (size_t i = 0; i < length; i++) {
        exact += values[i];
        worst = fmax(worst, fabs(first[i] - exact) / (exact + 1));
    }
    ck_assert_double_lt(worst, 2e-6);
    for (size_t run = 0; run < 3; run++) {
        sum_up(array, CLKILN_F32, CLKILN_ALONG_ROWS, &sums);
        assert_bytes(pixels_of(sums), first, length * sizeof *first);
    }
}

TEST_CASES(long_rows_and_a_column_take_masks_positions_and_several_sums, "oclgrind", 4)
{
    bool is_column = _i / 2;
    if (is_column && is_simulated())
        return;
    use_shape(_i % 2);
    const long length = is_simulated() ? 4099 : 33013, rows = is_column ? length : 2, cols = is_column ? 1 : length;
    picture a = random_picture(rows, cols, CLKILN_U8C2, true), mask = random_picture(rows, cols, CLKILN_U8C1, true);
    picture out = blank_picture(rows, cols, 1, CLKILN_S32);
    int sums[2] = {0};
    EACH_VALUE(&out) {
        int *sum = &sums[is_column ? 0 : row];
        AT(&mask, row, col, 0) = AT(&mask, row, col, 0) > 50;
        if (AT(&mask, row, col, 0)) {
            *sum += 1000 * (AT(&a, row, col, 0) > 99) + (int)AT(&a, row, col, 1);
            AT(&out, row, col, 0) = *sum + AT(&a, row, col, 0) + (double)(col - 2 * row);
        }
    }
    clkiln_mat *made = NULL;
    clkiln_scan(queue,
                CLKILN_SCAN(.per_pixel = true, .direction = is_column ? CLKILN_DOWN_COLUMNS : CLKILN_ALONG_ROWS,
                            .summand = "n = p[0] > 99; s = p[1]", .code = "s + 1000 * n + p[0] + col - 2 * row",
                            .mask = placed(&mask),
                            CLKILN_OPERANDS(CLKILN_IN("p", placed(&a)), CLKILN_PARTIAL("n", CLKILN_U32),
                                            CLKILN_PARTIAL("s", CLKILN_S32), CLKILN_OUT("y", &made, CLKILN_S32C1))),
                &err);
    assert_picture("y", KEEP(made), &out);
}
