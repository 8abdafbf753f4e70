/* Map and reduce on a caller's own code. Each case is a shape. */
#include "device/device.h"
#include "support/scale.h"

#include <pthread.h>

TEST_CASES(map_mixes_types_and_fills_several_outputs, "oclgrind", 2)
{
    use_shape(_i);
    picture a = random_picture(5, 131, CLKILN_U8C3, true), b = random_picture(5, 131, CLKILN_S16C3, true);
    picture alpha = random_picture(5, 131, CLKILN_F16C1, true);
    picture low = blank_picture(5, 131, 3, CLKILN_S8), high = blank_picture(5, 131, 3, CLKILN_F64);
    placement given = place(&low, false);
    clkiln_mat *made = NULL;
    clkiln_map(
        queue,
        CLKILN_MAP(.header = "int twice(int v) { return 2 * v; }",
                   .code = "int t = twice(a) - b / 256; // low = 1\n"
                           "if (t > 9) low = t + k; else low = t < 0 ? 0.5f * t : 3, t = 0;\n"
                           "high = (double)alpha * t + col + 1000 * row + steps[channel] + low /* ; */",
                   CLKILN_OPERANDS(CLKILN_IN("a", placed(&a)), CLKILN_IN("b", placed(&b)),
                                   CLKILN_IN("alpha", placed(&alpha)), CLKILN_SCALAR_OF("k", CLKILN_S32, 1, 2, 3),
                                   CLKILN_TABLE_OF("steps", CLKILN_F32, ((double[]){0.25, 0.5, 0.75}), 3),
                                   CLKILN_OUT("low", &given.mat, 0), CLKILN_OUT("high", &made, CLKILN_F64))),
        &err);
    EACH_VALUE(&a) {
        int t = 2 * (int)AT(&a, row, col, c) - (int)AT(&b, row, col, c) / 256;
        expect_value(&low, row, col, c, t > 9 ? (double)(t + c + 1) : t < 0 ? 0.5 * t : 3, 0);
        AT(&high, row, col, c) = AT(&alpha, row, col, 0) * (t > 9 ? t : 0) + (double)(col + 1000 * row) +
                                 0.25 * (double)(c + 1) + AT(&low, row, col, c);
    }
    assert_picture("low", given.mat, &low);
    assert_picture("high", KEEP(made), &high);
    assert_outside_untouched("low", &given);
}

TEST_CASES(map_takes_pixels_of_many_channels, "oclgrind", 2)
{
    use_shape(_i);
    picture a = random_picture(3, 45, CLKILN_U16C8, true), out = blank_picture(3, 45, 2, CLKILN_U8);
    clkiln_mat *made = NULL;
    clkiln_map(queue,
               CLKILN_MAP(.per_pixel = true, .code = "for (int i = 0; i < 2; i++) y[i] = a[7 - i] - w[i] * a[i]",
                          CLKILN_OPERANDS(CLKILN_IN("a", placed(&a)), CLKILN_SCALAR("w", 0.5, 2),
                                          CLKILN_OUT("y", &made, CLKILN_U8C2))),
               &err);
    EACH_VALUE(&out)
        expect_value(&out, row, col, c, AT(&a, row, col, 7 - c) - (c ? 2 : 0.5) * AT(&a, row, col, c), 0);
    assert_picture("y", KEEP(made), &out);
}

TEST_CASES(an_output_may_overlap_an_input, "oclgrind", 2)
{
    use_shape(_i);
    picture whole = random_picture(6, 100, CLKILN_S16C1, true);
    clkiln_mat *mat = placed(&whole), *from = KEEP(clkiln_mat_view(mat, 0, 0, 97, 5, &err)),
               *to = KEEP(clkiln_mat_view(mat, 3, 1, 97, 5, &err));
    picture before = picture_of(from), expected = scaled(&before, 2);
    scale(queue, from, 2, &to, &err);
    assert_picture("shifted", to, &expected);
}

TEST_CASES(slices_count_as_rows, "oclgrind", 2)
{
    use_shape(_i);
    clkiln_mat *stack =
        KEEP(clkiln_mat_new(ctx, CLKILN_MAT(.slices = 3, .rows = 4, .cols = 40, .data = random_bytes(480)), &err));
    clkiln_mat *part = KEEP(clkiln_mat_view(stack, 1, 1, 37, 2, &err)), *made = NULL;
    picture all = picture_of(stack), expected = scaled(&all, 0.5);
    scale(queue, stack, 0.5, &made, &err);
    ck_assert_uint_eq(clkiln_mat_slices(made), 3);
    assert_picture("whole", KEEP(made), &expected);
    scale(queue, part, 0.5, &part, &err);
    EACH_PIXEL(&all)
        if (row % 4 == 0 || row % 4 == 3 || col == 0 || col > 37)
            AT(&expected, row, col, 0) = AT(&all, row, col, 0);
    assert_picture("a view", stack, &expected);
}

static size_t launches_in(const char *trace)
{
    release_all();
    return count_of(read_file(trace, NULL), "\"launch\"");
}

TEST_CASES(a_list_shares_launches_and_keeps_its_order, "oclgrind", 2)
{
    enum {
        LENGTH = 11
    };
    use_shape(_i);
    open_context(CLKILN_CONTEXT(.trace_path = "trace.json", .cache_mode = CLKILN_CACHE_OFF));
    picture pictures[LENGTH];
    clkiln_mat *in[LENGTH], *out[LENGTH] = {NULL}, *sums[LENGTH] = {NULL};
    for (size_t i = 0; i < LENGTH; i++) {
        pictures[i] = random_picture(2, 37, CLKILN_S16C1, true);
        in[i] = place(&pictures[i], i % 2).mat;
    }
    /* The last reads what the one before it writes. */
    out[LENGTH - 2] = in[LENGTH - 1];
    pictures[LENGTH - 1] = scaled(&pictures[LENGTH - 2], 2);
    clkiln_op_run(queue, clkiln_op_find("multiply-constant", &err),
                  CLKILN_OP(.inputs = in, .input_count = 1, .outputs = out, .output_count = 1, .list_length = LENGTH,
                            .values = &(clkiln_value){CLKILN_VALUES(2)}, .value_count = 1),
                  &err);
    clkiln_op_run(queue, clkiln_op_find("Sum", &err),
                  CLKILN_OP(.inputs = out, .input_count = 1, .outputs = sums, .output_count = 1, .list_length = LENGTH),
                  &err);
    for (size_t i = 0; i < LENGTH; i++) {
        picture expected = scaled(&pictures[i], 2), sum = blank_picture(1, 1, 1, CLKILN_F64);
        EACH_PIXEL(&expected)
            sum.values[0] += AT(&expected, row, col, 0);
        assert_picture("an entry", i == LENGTH - 2 ? out[i] : KEEP(out[i]), &expected);
        assert_picture("its sum", KEEP(sums[i]), &sum);
    }
    size_t launches_per_sum = kiln_device_has_fence(clkiln_context_device(ctx)) ? 1 : 2;
    ck_assert_uint_eq(launches_in("trace.json"), 3 + 2 * launches_per_sum);
}

TEST_CASES(reduce_takes_several_totals_and_a_combiner, "oclgrind", 2)
{
    use_shape(_i);
    picture a = random_picture(7, 150, CLKILN_U8C2, true), mask = random_picture(7, 150, CLKILN_U8C1, true);
    double host[4], expected[4] = {0, 0, -1, 0}, farthest = -1;
    clkiln_mat *device = NULL;
    clkiln_reduce(queue,
                  CLKILN_REDUCE(.per_pixel = true, .mask = placed(&mask),
                                CLKILN_OPERANDS(CLKILN_IN("p", placed(&a)), CLKILN_SCALAR("k", 3)),
                                .code = "dot = p[0] * p[1] * k; bits = p[0] << 8 | p[1]; far = abs(p[0] - p[1])",
                                CLKILN_TOTALS(CLKILN_TOTAL("dot", CLKILN_SUM, 0),
                                              CLKILN_CUSTOM_TOTAL("bits", CLKILN_U16, "a ^ b", "0"),
                                              CLKILN_TOTAL("far", CLKILN_MAX_PLACE, CLKILN_U8)),
                                CLKILN_RESULTS("dot", "bits", "far_row * 150 + far_col", "count"), .to_host = host,
                                .to_device = &device),
                  &err);
    EACH_PIXEL(&a) {
        int x = (int)AT(&a, row, col, 0), y = (int)AT(&a, row, col, 1);
        if (AT(&mask, row, col, 0) == 0)
            continue;
        expected[0] += x * y * 3, expected[1] = (int)expected[1] ^ (x << 8 | y), expected[3]++;
        if (abs(x - y) > farthest)
            farthest = abs(x - y), expected[2] = (double)(row * 150 + col);
    }
    assert_ok();
    assert_bytes(host, expected, sizeof host);
    assert_bytes(pixels_of(KEEP(device)), expected, sizeof host);
}

static double total_of(clkiln_queue *on, clkiln_mat *mat, const char *code, clkiln_depth depth, clkiln_error **error)
{
    double sum = 0;
    clkiln_reduce(on,
                  CLKILN_REDUCE(.code = code, CLKILN_OPERANDS(CLKILN_IN("a", mat)),
                                CLKILN_TOTALS(CLKILN_TOTAL("s", CLKILN_SUM, depth)), .to_host = &sum),
                  error);
    return sum;
}

TEST_CASES(sums_pass_32_bits_and_repeat_to_the_bit, "", 2)
{
    use_shape(_i);
    clkiln_mat *full = matrix(3000, 3001, CLKILN_U16C1, NULL);
    clkiln_set(queue, CLKILN_VALUES(65535), NULL, &full, &err);
    ck_assert_double_eq(total_of(queue, full, "a", CLKILN_U16, &err), 3000. * 3001 * 65535);
    picture p = random_picture(700, 901, CLKILN_F64C1, true);
    clkiln_mat *reals = placed(&p);
    double first = total_of(queue, reals, "a * a * a", 0, &err);
    for (int i = 0; i < 20; i++)
        ck_assert_double_eq(total_of(queue, reals, "a * a * a", 0, &err), first);
    ck_assert_double_ne(first, 0);
}

TEST_CASES(a_device_without_doubles_gives_floats, "", 2)
{
    setenv("CLKILN_NO_DOUBLES", "1", 1);
    use_shape(_i);
    clkiln_mat *bytes = matrix(1, 3, CLKILN_U8C1, (uint8_t[]){1, 2, 6}), *ints = matrix(1, 1, CLKILN_S32C1, (int[]){9}),
               *out = NULL;
    ck_assert_double_eq(total_of(queue, bytes, "a * 0.5f", 0, &err), 4.5);
    clkiln_sqrt(queue, ints, &out, &err);
    assert_error(CLKILN_ERROR_UNSUPPORTED, "sqrt", "doubles");
    clkiln_mean(queue, bytes, NULL, &out, &err);
    ck_assert_float_eq(*(float *)pixels_of(KEEP(out)), 3);
}

static void *sum_often(void *value)
{
    clkiln_error *error = NULL;
    clkiln_queue *own = *(double *)value > 2 ? clkiln_queue_new(ctx, NULL, &error) : clkiln_queue_ref(queue);
    clkiln_mat *mat = clkiln_mat_new(ctx, CLKILN_MAT(.rows = 300, .cols = 300), &error);
    clkiln_set(own, value, 1, NULL, &mat, &error);
    bool is_right = true;
    for (int i = 0; i < 50; i++)
        is_right &= total_of(own, mat, "a", CLKILN_U8, &error) == *(double *)value * 90000;
    clkiln_mat_unref(mat);
    clkiln_queue_unref(own);
    return is_right && !error ? value : NULL;
}

TEST(threads_reduce_on_one_queue_and_on_their_own, "threads")
{
    open_context(NULL);
    pthread_t threads[4];
    double values[] = {1, 2, 3, 4};
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, sum_often, &values[i]);
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        ck_assert_ptr_nonnull(result);
    }
}
