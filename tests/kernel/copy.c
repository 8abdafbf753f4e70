/* A kernel in the manner of Emgu CV, on whole matrices and on views. */
#include "support/support.h"

static clkiln_kernel *copy_kernel(int rows_per_item)
{
    const char *options = text_of("-D rowsPerWI=%d -D cn=1 -D srcT1_C1=uchar -DdstT_C1=uchar", rows_per_item);
    return KEEP(clkiln_program_kernel_new(program_of_file(source_path("examples/copy.cl"), options), "copy", &err));
}

/* Copies between views at (x, y) of parents that are `margin` larger, and compares every byte of the destination's. */
static void check_copy(int rows_per_item, size_t rows, size_t cols, size_t x, size_t y, size_t margin)
{
    clkiln_kernel *kernel = copy_kernel(rows_per_item);
    size_t all_rows = rows + y + margin, from_cols = cols + x + 2 * margin, to_cols = cols + x + margin;
    unsigned char *from = random_bytes(all_rows * from_cols), *expected = random_bytes(all_rows * to_cols);
    clkiln_mat *whole = matrix(all_rows, to_cols, CLKILN_U8C1, expected),
               *to = KEEP(clkiln_mat_view(whole, x, y, cols, rows, &err));
    clkiln_mat *source = KEEP(clkiln_mat_view(matrix(all_rows, from_cols, CLKILN_U8C1, from), x, y, cols, rows, &err));
    clkiln_launch(queue, kernel,
                  CLKILN_LAUNCH(.over = to, .per_item = {1, (size_t)rows_per_item},
                                CLKILN_ARGS(clkiln_arg_mat(source, CLKILN_READ_ONLY | CLKILN_NO_SIZE),
                                            clkiln_arg_mat(to, CLKILN_WRITE_ONLY))),
                  &err);
    for (size_t row = y; row < y + rows; row++)
        memcpy(expected + row * to_cols + x, from + row * from_cols + x, cols);
    ck_assert_msg(memcmp(pixels_of(whole), expected, all_rows * to_cols) == 0, "%zux%zu at %zu, %zu", rows, cols, x, y);
}

static const int rows_per_item[] = {1, 3, 4};

TEST_CASES(the_copy_is_exact_on_small_sizes_and_views, "oclgrind", COUNT(rows_per_item))
{
    check_copy(rows_per_item[_i], 1, 1, 0, 0, 0);
    check_copy(rows_per_item[_i], 1, 1, 2, 2, 3);
    check_copy(rows_per_item[_i], 255, 257, 0, 0, 0);
    check_copy(rows_per_item[_i], 19, 37, 3, 5, 1);
    check_copy(rows_per_item[_i], 19, 37, 4, 5, 0); /* ends on the buffer's last byte */
}

static void copy_large(int items)
{
    check_copy(items, 1081, 1921, 0, 0, 0);
    check_copy(items, 1081, 1921, 3, 5, 7);
    check_copy(items, 255, 257, 1, 1, 1);
}

TEST_CASES(the_copy_is_exact_when_large_and_a_second_process_compiles_nothing, "", COUNT(rows_per_item))
{
    ck_assert_int_eq(wait_for(start_process(copy_large, rows_per_item[_i])), 0);
    copy_large(rows_per_item[_i]);
    ck_assert(COUNTED(COMPILES) == 0 && COUNTED(DISK_HITS) == 1);
}

TEST(arguments_can_be_set_one_by_one, "oclgrind")
{
    clkiln_kernel *kernel = copy_kernel(1);
    unsigned char *bytes = random_bytes(24);
    clkiln_mat *from = clkiln_mat_new(ctx, CLKILN_MAT(.rows = 4, .cols = 6, .data = bytes), &err),
               *to = matrix(4, 6, CLKILN_U8C1, NULL);
    ck_assert_int_eq(CLKILN_KERNEL_SET(kernel, 3, clkiln_arg_mat(to, CLKILN_WRITE_ONLY), &err), 8);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = to), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "parameter 0", "srcptr", "has not been set");
    ck_assert_int_eq(CLKILN_KERNEL_SET(kernel, 0, 7, &err), -1);
    assert_error(CLKILN_ERROR_SIGNATURE, "wants a matrix");
    ck_assert_int_eq(CLKILN_KERNEL_SET(kernel, 8, 7, &err), -1);
    assert_error(CLKILN_ERROR_SIGNATURE, "8 parameters");

    ck_assert_int_eq(CLKILN_KERNEL_SET(kernel, 0, clkiln_arg_mat(from, CLKILN_NO_SIZE), &err), 3);
    /* Another handle on the same kernel launches in between. */
    check_copy(1, 2, 2, 0, 0, 0);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = to), &err);
    assert_bytes(pixels_of(to), bytes, 24);

    /* By hand, with a step of 0: every row is the second. */
    CLKILN_KERNEL_SET(kernel, 0, clkiln_arg_mat(from, CLKILN_PTR_ONLY), &err);
    CLKILN_KERNEL_SET(kernel, CLKILN_KERNEL_SET(kernel, 1, 0, &err), 6, &err);
    clkiln_mat_unref(from);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {6, 4}), &err);
    assert_bytes((char *)pixels_of(to) + 18, bytes + 6, 6);
}
