#include "support/support.h"

#define SIZED "kernel void k(global uchar* m, int step, int offset, int rows, int cols) {}"
#define UNSIZED "kernel void k(global uchar* m, int step, int offset) {}"

static fake_state *fake;

static const char *launched(void)
{
    assert_ok();
    return text_of("%zux%zux%zu in %zux%zux%zu", fake->global[0], fake->global[1], fake->global[2], fake->local[0],
                   fake->local[1], fake->local[2]);
}

TEST(a_work_group_past_the_kernels_limit_is_refused, "")
{
    fake = use_fake_driver();
    fake->kernel_limit = 64;
    clkiln_kernel *kernel = kernel_of(SIZED, NULL);
    clkiln_mat *m = matrix(100, 100, CLKILN_U8C1, NULL);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, .local = {16, 16}, CLKILN_ARGS(m)), &err);
    assert_error(CLKILN_ERROR_LIMIT, "kernel k", "16x16x1", "at most 64");
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, .local = {1, 1, 65}, CLKILN_ARGS(m)), &err);
    assert_error(CLKILN_ERROR_LIMIT, "at most 64 along z");
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, CLKILN_ARGS(m)), &err);
    ck_assert_str_eq(launched(), "128x100x1 in 64x1x1");
    ck_assert_uint_eq(clkiln_kernel_get_info(kernel)->max_work_group, 64);
}

TEST(a_grid_is_rounded_only_when_the_kernel_can_guard, "")
{
    fake = use_fake_driver();
    clkiln_kernel *sized = kernel_of(SIZED, NULL), *unsized = kernel_of(UNSIZED, NULL);
    clkiln_mat *m = matrix(37, 70, CLKILN_U8C3, NULL), *other = matrix(37, 70, CLKILN_U8C3, NULL);
    clkiln_arg bare = clkiln_arg_mat(m, CLKILN_NO_SIZE);
    clkiln_launch(queue, sized, CLKILN_LAUNCH(.over = m, CLKILN_ARGS(m)), &err);
    ck_assert_str_eq(launched(), "128x40x1 in 64x4x1");
    clkiln_launch(
        queue, sized,
        CLKILN_LAUNCH(.over = m, .per_item = {4, 3}, .local = {5, 1}, CLKILN_ARGS(clkiln_arg_scaled(m, 0, 3, 2))),
        &err);
    ck_assert_str_eq(launched(), "30x13x1 in 5x1x1");
    clkiln_launch(queue, unsized, CLKILN_LAUNCH(.over = m, CLKILN_ARGS(bare)), &err);
    ck_assert_str_eq(launched(), "70x37x1 in 0x0x0");
    clkiln_launch(queue, sized, CLKILN_LAUNCH(.over = other, CLKILN_ARGS(m)), &err);
    ck_assert_str_eq(launched(), "70x37x1 in 0x0x0");
    clkiln_launch(queue, sized, CLKILN_LAUNCH(.global = {70, 37}, CLKILN_ARGS(m)), &err);
    ck_assert_str_eq(launched(), "70x37x1 in 0x0x0");
    clkiln_launch(queue, sized, CLKILN_LAUNCH(.global = {1024}, CLKILN_ARGS(m)), &err);
    ck_assert_str_eq(launched(), "1024x1x1 in 256x1x1");
    clkiln_launch(queue, unsized, CLKILN_LAUNCH(.over = m, .local = {8, 8}, CLKILN_ARGS(bare)), &err);
    assert_error(CLKILN_ERROR_INVALID, "8x8x1 does not divide the grid 70x37x1");

    clkiln_mat *line = matrix(1, 100000, CLKILN_U8C1, NULL), *column = matrix(100000, 1, CLKILN_U8C1, NULL);
    clkiln_launch(queue, sized, CLKILN_LAUNCH(.over = line, CLKILN_ARGS(line)), &err);
    ck_assert_str_eq(launched(), "100096x1x1 in 256x1x1");
    clkiln_launch(queue, sized, CLKILN_LAUNCH(.over = column, CLKILN_ARGS(column)), &err);
    ck_assert_str_eq(launched(), "4x100032x1 in 4x64x1");
}

TEST(a_grid_that_makes_no_sense_is_refused, "")
{
    use_fake_driver();
    clkiln_kernel *kernel = kernel_of(SIZED, NULL);
    clkiln_mat *m = matrix(2, 2, CLKILN_U8C1, NULL);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(CLKILN_ARGS(m)), &err);
    assert_error(CLKILN_ERROR_INVALID, ".over or a .global");
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, .global = {1}, CLKILN_ARGS(m)), &err);
    assert_error(CLKILN_ERROR_INVALID, "neither .global");
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, .per_item = {2}, CLKILN_ARGS(m)), &err);
    assert_error(CLKILN_ERROR_INVALID, ".per_item");
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {(size_t)-4}, CLKILN_ARGS(m)), &err);
    assert_error(CLKILN_ERROR_LIMIT, "negative");
}

TEST_CASES(a_required_work_group_and_an_offset_are_honoured, "oclgrind", 2)
{
    const char *text =
        "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k(global int *out) {\n"
        "    local int held[100];\n"
        "    held[get_local_id(0) + 4 * get_local_id(1)] = get_global_id(0);\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    if (get_global_id(0) == 17 && get_global_id(1) == 21)\n"
        "        vstore4((int4)(get_local_size(0), get_local_size(1), get_global_offset(1), held[0]), 0, out);\n"
        "}";
    for (int run = 0; run <= _i; run++)
        open_context(NULL), kernel_of(text, NULL);
    clkiln_kernel *kernel = kernel_of(text, NULL);
    clkiln_mat *out = matrix(1, 4, CLKILN_S32C1, NULL);
    clkiln_arg arg = clkiln_arg_mat(out, CLKILN_PTR_ONLY);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {8, 2}, .offset = {10, 20}, CLKILN_ARGS(arg)), &err);
    assert_bytes(pixels_of(out), ((int[]){4, 2, 20, 14}), 4 * sizeof(int));
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {8, 2}, .local = {8, 1}, CLKILN_ARGS(arg)), &err);
    assert_error(CLKILN_ERROR_INVALID, "requires the work-group 4x2x1");
    const clkiln_kernel_info *info = clkiln_kernel_get_info(kernel);
    ck_assert(info->required_work_group[1] == 2 && info->work_group_multiple >= 1);
    const char *driver = clkiln_device_text(clkiln_context_device(ctx), CLKILN_PROPERTY_DRIVER_VERSION);
    bool always_answers_0 = driver_is(POCL) && (strncmp(driver, "5.0", 3) == 0 || strncmp(driver, "6.0", 3) == 0);
    ck_assert(always_answers_0 ? info->local_memory == 0 : info->local_memory >= 32);
}

TEST(the_devices_largest_work_group_runs, "")
{
    clkiln_kernel *kernel = kernel_of(RESULT_KERNEL " { if (get_global_id(0) == 0) *out = get_local_size(0); }", NULL);
    uint64_t most = 0;
    ck_assert(clkiln_device_number(clkiln_context_device(ctx), CLKILN_PROPERTY_MAX_WORK_GROUP, &most));
    clkiln_mat *out = matrix(1, 1, CLKILN_S32C1, NULL);
    clkiln_launch(queue, kernel,
                  CLKILN_LAUNCH(.global = {most}, .local = {most}, CLKILN_ARGS(clkiln_arg_mat(out, CLKILN_PTR_ONLY))),
                  &err);
    ck_assert_int_eq(*(int *)pixels_of(out), most);
}
