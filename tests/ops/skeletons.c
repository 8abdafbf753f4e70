/* Map and reduce on a caller's own code. Each case is a shape. */
#include "device/device.h"
#include "ops/picture.h"

#include <pthread.h>

static clkiln_mat *placed(const picture *p)
{
    return place(p, false).mat;
}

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

static void scale(clkiln_queue *on, clkiln_mat *from, double factor, clkiln_mat **to, clkiln_error **error)
{
    clkiln_map(on,
               CLKILN_MAP(.code = "x * k",
                          CLKILN_OPERANDS(CLKILN_IN("x", from), CLKILN_SCALAR("k", factor), CLKILN_OUT("y", to, 0))),
               error);
}

static picture scaled(const picture *p, double factor)
{
    picture result = blank_picture(p->rows, p->cols, p->channels, p->depth);
    EACH_VALUE(p)
        expect_value(&result, row, col, c, AT(p, row, col, c) * factor, 0);
    return result;
}

TEST(a_new_value_size_or_view_compiles_nothing_and_a_new_process_hits, "")
{
    for (int process = 0; process < 2; process++) {
        open_context(NULL);
        for (long i = 1; i < 9; i++) {
            picture p = random_picture(i * i, 7 * i * i, clkiln_type_make(CLKILN_U8, 1 + i % 4), true),
                    expected = scaled(&p, (double)i / 4);
            clkiln_mat *mat = place(&p, i % 2).mat;
            scale(queue, mat, (double)i / 4, &mat, &err);
            assert_picture("in place", mat, &expected);
        }
        ck_assert_uint_eq(COUNTED(COMPILES), !process);
    }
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

TEST(overlap_is_told_by_the_byte, "")
{
    clkiln_mat *parent = matrix(1, 400, CLKILN_U8C1, NULL);
    size_t seen[3] = {0};
    for (int round = 0; round < 3000; round++) {
        clkiln_mat *mats[2];
        unsigned char owners[400] = {0};
        bool is_shared = false;
        for (int i = 0; i < 2; i++) {
            size_t slices = random_below(3), rows = 1 + random_below(3), cols = 1 + random_below(3),
                   step = cols + random_below(5);
            size_t slice_step = slices ? rows * step + random_below(9) : 0, offset = random_below(14);
            mats[i] = clkiln_mat_reshape(parent,
                                         CLKILN_MAT(.slices = slices, .rows = rows, .cols = cols, .step = step,
                                                    .slice_step = slice_step, .offset = offset),
                                         &err);
            for (size_t at = 0; at < (slices + !slices) * rows * cols; at++)
                is_shared |=
                    ++owners[offset + at / (rows * cols) * slice_step + at / cols % rows * step + at % cols] == 2;
        }
        clkiln_overlap overlap = clkiln_mat_overlap(mats[0], mats[1]);
        ck_assert_int_eq(overlap != CLKILN_APART, is_shared);
        ck_assert(overlap != CLKILN_SAME_PIXELS || !memchr(owners, 1, sizeof owners));
        seen[overlap]++;
        clkiln_mat_unref(mats[0]);
        clkiln_mat_unref(mats[1]);
    }
    ck_assert(seen[CLKILN_APART] && seen[CLKILN_SAME_PIXELS] && seen[CLKILN_OVERLAPPING]);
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

static void count_sweep(void *count, const char *kernel, clkiln_space *space, clkiln_search *search)
{
    size_t results;
    const clkiln_result *ranking = clkiln_search_ranking(search, &results);
    for (size_t i = 0; i < results; i++)
        ck_assert_msg(ranking[i].verdict == CLKILN_VERDICT_OK, "%s: %s", kernel, ranking[i].message);
    *(size_t *)count += results;
}

TEST_CASES(a_tuned_call_stores_a_winner_that_later_calls_use, "plain", 2)
{
    use_shape(_i);
    open_context(NULL);
    picture p = random_picture(90, 200, CLKILN_U8C1, true), expected = scaled(&p, 2);
    clkiln_mat *mat = placed(&p);
    size_t variants = 0;
    double sum;
    const clkiln_preparation *tune =
        CLKILN_PREPARATION(.tune = CLKILN_SEARCH(.trials = 3), .tuned = count_sweep, .user = &variants);
    clkiln_map(queue,
               CLKILN_MAP(.code = "x * k", .prepare = tune,
                          CLKILN_OPERANDS(CLKILN_IN("x", mat), CLKILN_SCALAR("k", 2), CLKILN_OUT("y", &mat, 0))),
               &err);
    assert_picture("tuned in place", mat, &expected);
    clkiln_reduce(queue,
                  CLKILN_REDUCE(.code = "1", .prepare = tune, CLKILN_OPERANDS(CLKILN_IN("a", mat)),
                                CLKILN_TOTALS(CLKILN_TOTAL("n", CLKILN_SUM, 0)), .to_host = &sum),
                  &err);
    assert_ok();
    ck_assert_double_eq(sum, 90 * 200);
    ck_assert_uint_eq(variants, 6);
    ck_assert_uint_eq(count_files("cache/*.tuned"), 2);

    open_context(CLKILN_CONTEXT(.record_path = "seen"));
    mat = matrix(91, 201, CLKILN_U8C1, NULL);
    /* NOLINTNEXTLINE(cert-env33-c): a fixed command */
    int status = system("sed -i 's/KILN_GROUP/WINNER=1 -D KILN_GROUP/' cache/*.tuned");
    ck_assert_int_eq(status, 0);
    scale(queue, mat, 1, &mat, &err);
    assert_contains(read_file("seen/manifest.json", NULL), "WINNER");
}

static clkiln_status precompile(void *count, const clkiln_precompile_desc *program, clkiln_error **error)
{
    ++*(int *)count;
    clkiln_free(clkiln_precompile(ctx, program, error));
    return clkiln_error_status(*error);
}

TEST(precompiling_a_call_launches_nothing_and_spares_the_compiler, "")
{
    clkiln_mat *mat = matrix(1, 2, CLKILN_U8C1, (uint8_t[]){3, 9});
    int programs = 0;
    clkiln_op_run(queue, clkiln_op_find("equalise", &err),
                  CLKILN_OP(.inputs = &mat, .input_count = 1, .outputs = &mat, .output_count = 1,
                            .prepare = CLKILN_PREPARATION(.precompile = precompile, .user = &programs)),
                  &err);
    assert_bytes(pixels_of(mat), ((uint8_t[]){3, 9}), 2);
    ck_assert_int_eq(programs, 3);
    open_context(NULL);
    mat = matrix(1, 3, CLKILN_U8C1, (uint8_t[]){3, 9, 3});
    clkiln_equalise(queue, mat, &mat, &err);
    assert_bytes(pixels_of(mat), ((uint8_t[]){0, 255, 0}), 3);
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
}

TEST(a_refresh_reads_a_formulas_header_again, "")
{
    clkiln_mat *mat = matrix(1, 1, CLKILN_U8C1, (uint8_t[]){1}), *out = NULL;
    const clkiln_map_desc *desc =
        CLKILN_MAP(.code = "gain(a) + BIAS", .header = "#include <gain.clh>", .options = "-I .",
                   CLKILN_OPERANDS(CLKILN_IN("a", mat), CLKILN_OUT("y", &out, 0)));
    for (int round = 0; round < 3; round++) {
        int value = round ? 3 : 2;
        write_file("gain.clh", text_of("int gain(int v) { return %d * v; }\n#define BIAS %d0", value, value));
        clkiln_formulas_refresh(ctx);
        clkiln_map(queue, desc, &err);
        ck_assert_int_eq(*(uint8_t *)pixels_of(out), round ? 33 : 22);
    }
    KEEP(out);
    ck_assert_uint_eq(COUNTED(COMPILES), 2);
}

TEST(a_scalar_from_c_has_its_neighbours_precision_at_any_value, "")
{
    for (int i = 1; i < 4; i++) {
        clkiln_mat *mat = matrix(1, 1, CLKILN_F64C1, (double[]){1});
        scale(queue, mat, 0.1 * i * i * i * i, &mat, &err);
        ck_assert_double_eq(*(double *)pixels_of(mat), 0.1 * i * i * i * i);
    }
    ck_assert_uint_eq(COUNTED(COMPILES), 1);
}

TEST(an_edited_kernel_replaces_the_embedded_one, "")
{
    write_file("my kernels/ops/arithmetic.clh", "#define WIDE int\r\n#define ABS(x) 42\r\n");
    for (int edited = 0; edited < 2; edited++) {
        open_context(CLKILN_CONTEXT(.kernel_path = edited ? "my kernels" : ""));
        clkiln_mat *mat = matrix(1, 1, CLKILN_S8C1, (int8_t[]){-7});
        clkiln_abs(queue, mat, &mat, &err);
        ck_assert_int_eq(*(int8_t *)pixels_of(mat), edited ? 42 : 7);
    }
    open_context(CLKILN_CONTEXT(.kernel_path = "mistyped"));
    clkiln_abs(queue, matrix(1, 1, CLKILN_S8C1, NULL), &(clkiln_mat *){NULL}, &err);
    assert_error(CLKILN_ERROR_IO, "mistyped");
}
