/* Views, transfers, fills and copies, against a model in host memory. */
#include "support/support.h"

static const size_t channel_counts[] = {1, 2, 3, 4, 8, 16};

/* A view with odd steps somewhere in a buffer of random bytes, and the same bytes on the host. */
typedef struct sample {
    clkiln_mat *whole, *view;
    unsigned char *model;
    size_t size, slices, rows, row_bytes;
} sample;

static clkiln_mat *random_view(sample *s, clkiln_type type, size_t slices, size_t rows, size_t cols)
{
    size_t unit = clkiln_type_size(type) / clkiln_type_channels(type);
    size_t step = cols * clkiln_type_size(type) + unit * random_below(2) * random_below(9);
    size_t slice_step = rows * step + unit * random_below(2) * random_below(9),
           offset = unit * random_below(2) * random_below(20);
    s->slices = slices ? slices : 1;
    s->rows = rows;
    s->row_bytes = cols * clkiln_type_size(type);
    if (!s->whole) {
        size_t end = offset + (s->slices - 1) * slice_step + (rows - 1) * step + s->row_bytes;
        s->size = s->size ? s->size : end + (size_t)random_below(2) * 40;
        s->model = random_bytes(s->size);
        s->whole = matrix(1, s->size, CLKILN_U8C1, s->model);
    }
    return KEEP(clkiln_mat_reshape(s->whole,
                                   CLKILN_MAT(.slices = slices, .rows = rows, .cols = cols, .type = type, .step = step,
                                              .slice_step = slice_step, .offset = offset),
                                   &err));
}

static unsigned char *model_row(const sample *s, const clkiln_mat *view, size_t index)
{
    return s->model + clkiln_mat_offset(view) + index / s->rows * clkiln_mat_slice_step(view) +
           index % s->rows * clkiln_mat_step(view);
}

static void check_model(const sample *s, const char *what)
{
    ck_assert_msg(memcmp(pixels_of(s->whole), s->model, s->size) == 0,
                  "%s: %zux%zux%zu %s, steps %zu and %zu, offset %zu", what, s->slices, s->rows,
                  clkiln_mat_cols(s->view), clkiln_type_name(clkiln_mat_type(s->view)), clkiln_mat_slice_step(s->view),
                  clkiln_mat_step(s->view), clkiln_mat_offset(s->view));
}

static void check_transfers(const sample *s)
{
    size_t lines = s->slices * s->rows, step = s->row_bytes + (size_t)random_below(2) * random_below(7);
    unsigned char *host = random_bytes(lines * step),
                  *expected = memcpy(random_bytes(lines * step), host, lines * step);
    clkiln_mat_read(queue, s->view, host, step, &err);
    for (size_t i = 0; i < lines; i++)
        memcpy(expected + i * step, model_row(s, s->view, i), s->row_bytes);
    assert_ok();
    ck_assert(memcmp(host, expected, lines * step) == 0);

    host = random_bytes(lines * step);
    clkiln_mat_write(queue, s->view, host, step, &err);
    for (size_t i = 0; i < lines; i++)
        memcpy(model_row(s, s->view, i), host + i * step, s->row_bytes);
    check_model(s, "write");
}

static void check_fill(const sample *s)
{
    clkiln_type type = clkiln_mat_type(s->view);
    size_t channels = clkiln_type_channels(type), count = random_below(2) ? channels : 1, size = clkiln_type_size(type);
    double values[16];
    unsigned char pixel[128];
    for (size_t c = 0; c < channels; c++)
        values[c] = c < count ? (double)random_below(300) - 20 : values[0];
    clkiln_depth_convert(CLKILN_F64, values, clkiln_type_depth(type), pixel, channels, &err);
    clkiln_mat_fill(queue, s->view, values, count, &err);
    for (size_t i = 0; i < s->slices * s->rows; i++)
        for (size_t byte = 0; byte < s->row_bytes; byte++)
            model_row(s, s->view, i)[byte] = pixel[byte % size];
    check_model(s, "fill");
}

static void check_copy(const sample *from, clkiln_mat *view, const sample *to)
{
    size_t lines = to->slices * to->rows;
    unsigned char *packed = random_bytes(lines * to->row_bytes);
    clkiln_mat_copy(queue, view, to->view, &err);
    for (size_t i = 0; i < lines; i++)
        memcpy(packed + i * to->row_bytes, model_row(from, view, i), to->row_bytes);
    for (size_t i = 0; i < lines; i++)
        memcpy(model_row(to, to->view, i), packed + i * to->row_bytes, to->row_bytes);
    check_model(to, from == to ? "copy within a buffer" : "copy");
}

TEST(every_type_is_read_written_filled_and_copied_exactly, "oclgrind")
{
    for (int round = 0; round < 3; round++) {
        for (clkiln_depth depth = CLKILN_U8; depth <= CLKILN_S64; depth++) {
            for (size_t c = 0; c < COUNT(channel_counts); c++) {
                clkiln_type type = clkiln_type_make(depth, channel_counts[c]);
                size_t slices = random_below(4), rows = 1 + random_below(5), cols = 1 + random_below(20);
                sample a = {0}, b = {.size = 4 * (rows + 1) * (cols + 40) * clkiln_type_size(type)};
                a.view = random_view(&a, type, slices, rows, cols);
                b.view = random_view(&b, type, slices, rows, cols);
                check_transfers(&a);
                check_copy(&a, a.view, &b);
                check_copy(&b, b.view, &a);
                check_copy(&b, random_view(&b, type, slices, rows, cols), &b);
                check_fill(&a);
            }
        }
    }
}

TEST(a_fill_needs_no_compile_where_that_is_forbidden, "")
{
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_FAIL_ON_MISS));
    for (int round = 0; round < 10; round++) {
        sample s = {0};
        s.view = random_view(&s, CLKILN_U16C3, random_below(3), 3, 7);
        check_fill(&s);
    }
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
}

/* On a discrete device these go through the staging threads. */
static const size_t large_shapes[][3] = {
    {0, 1, 9000001}, {0, 3001, 2999}, {3, 1000, 3001}, {0, 3, 5000003}, {0, 700001, 5}};

TEST_CASES(large_transfers_are_exact, "oclgrind", COUNT(large_shapes))
{
    for (int round = 0; round < 3; round++) {
        sample s = {0};
        s.view = random_view(&s, CLKILN_U8C1, large_shapes[_i][0], large_shapes[_i][1], large_shapes[_i][2]);
        check_transfers(&s);
    }
}

TEST(data_is_copied_at_once_with_its_step, "oclgrind")
{
    short data[2][3] = {{1, 2, 99}, {3, 4, 99}};
    open_context(NULL);
    clkiln_mat *m = KEEP(
        clkiln_mat_new(ctx, CLKILN_MAT(.rows = 2, .cols = 2, .type = CLKILN_S16C1, .step = 6, .data = data), &err));
    memset(data, 0, sizeof data);
    ck_assert_uint_eq(clkiln_mat_step(m), 6);
    assert_bytes(pixels_of(m), ((short[]){1, 2, 3, 4}), 8);
}

TEST(shapes_that_cannot_be_are_refused, "")
{
    clkiln_mat *bytes = matrix(4, 16, CLKILN_U8C1, NULL);
    matrix(SIZE_MAX / 3, 6, CLKILN_U8C1, NULL);
    assert_error(CLKILN_ERROR_LIMIT, "overflows");
    clkiln_mat_new(ctx, CLKILN_MAT(.rows = (size_t)1 << 40, .cols = 1, .step = (size_t)1 << 40), &err);
    assert_error(CLKILN_ERROR_LIMIT, "overflows");
    matrix(1 << 24, 1 << 24, CLKILN_U8C1, NULL);
    assert_error(CLKILN_ERROR_LIMIT, "allocates at once");
    matrix(1, 1, (clkiln_type)(CLKILN_U8 + 5 * 256), NULL);
    assert_error(CLKILN_ERROR_INVALID, "not a matrix type");
    clkiln_mat_new(ctx, CLKILN_MAT(.rows = 2, .cols = 8, .step = 7), &err);
    assert_error(CLKILN_ERROR_INVALID, "step 7 is less than a row");

    clkiln_mat_view(bytes, 10, 0, 7, 1, &err);
    assert_error(CLKILN_ERROR_INVALID, "out of range", "16 wide");
    clkiln_mat_view(bytes, (size_t)-1, 0, 2, 1, &err);
    assert_error(CLKILN_ERROR_INVALID, "x -1");
    clkiln_mat_view_slice(bytes, 1, &err);
    assert_error(CLKILN_ERROR_INVALID, "out of range");
    clkiln_mat_reshape(bytes, CLKILN_MAT(.rows = 1, .cols = 2, .type = CLKILN_F32C1, .offset = 2), &err);
    assert_error(CLKILN_ERROR_INVALID, "misaligned", "multiple of 4");
    clkiln_mat_reshape(KEEP(clkiln_mat_view(bytes, 1, 0, 8, 1, &err)),
                       CLKILN_MAT(.rows = 1, .cols = 1, .type = CLKILN_F32C1), &err);
    assert_error(CLKILN_ERROR_INVALID, "misaligned");
    clkiln_mat_reshape(bytes, CLKILN_MAT(.rows = 4, .cols = 4, .type = CLKILN_F32C1, .offset = 4), &err);
    assert_error(CLKILN_ERROR_INVALID, "out of range");

    clkiln_mat_copy(queue, bytes, matrix(4, 16, CLKILN_S8C1, NULL), &err);
    assert_error(CLKILN_ERROR_INVALID, "4x16 u8c1 to 4x16 s8c1");
    clkiln_mat_fill(queue, matrix(1, 1, CLKILN_U8C3, NULL), (double[]){1, 2}, 2, &err);
    assert_error(CLKILN_ERROR_INVALID, "1 value or 3");
    clkiln_mat_read(queue, bytes, (char[64]){0}, 15, &err);
    assert_error(CLKILN_ERROR_INVALID, "step 15");
}

TEST(work_on_an_empty_matrix_does_nothing, "oclgrind")
{
    clkiln_mat *none = matrix(0, 3, CLKILN_F32C3, NULL);
    ck_assert_int_eq(clkiln_mat_fill(queue, none, &(double){1}, 1, &err), CLKILN_OK);
    ck_assert_int_eq(clkiln_mat_copy(queue, none, none, &err), CLKILN_OK);
    ck_assert_int_eq(clkiln_mat_read(queue, none, NULL, 0, &err), CLKILN_OK);
    ck_assert_int_eq(clkiln_mat_write_async(queue, none, NULL, NULL, &err), CLKILN_OK);
}

TEST(pixels_for_a_matrix_whose_size_was_left_out_are_refused, "")
{
    char data[128] = {0};
    clkiln_mat *parent = matrix(1, sizeof data, CLKILN_U8C1, data);
    clkiln_mat_new(ctx, CLKILN_MAT(.cols = 128, .data = data), &err);
    assert_error(CLKILN_ERROR_INVALID, "clkiln_mat_new", ".rows is 0");
    clkiln_mat_new(ctx, CLKILN_MAT(.rows = 128, .data = data), &err);
    assert_error(CLKILN_ERROR_INVALID, ".cols is 0");
    clkiln_host_mat_new(ctx, CLKILN_MAT(.cols = 128, .data = data), &err);
    assert_error(CLKILN_ERROR_INVALID, ".rows is 0");
    clkiln_mat_wrap(ctx, data, CLKILN_MAT(.cols = 128), &err);
    assert_error(CLKILN_ERROR_INVALID, ".rows is 0");
    clkiln_mat_reshape(parent, CLKILN_MAT(.cols = 128), &err);
    assert_error(CLKILN_ERROR_INVALID, ".rows is 0");
    ck_assert_uint_eq(clkiln_mat_cols(KEEP(clkiln_mat_reshape(parent, CLKILN_MAT(.cols = 3, .step = 8), &err))), 3);
    clkiln_mat_adopt(ctx, clkiln_mat_cl(parent, &err), CLKILN_MAT(.cols = 128), &err);
    assert_error(CLKILN_ERROR_INVALID, ".rows is 0");
    ck_assert_uint_eq(clkiln_mat_rows(matrix(1, 0, CLKILN_U8C1, data)), 1);
}
