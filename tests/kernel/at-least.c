/* Grids that the caller allows to be rounded up. */
#include "support/support.h"

#include <ftw.h>

static fake_state *fake;

static const char *launched(const clkiln_launch_desc *desc)
{
    clkiln_launch(queue, kernel_of("kernel void k() {}", NULL), desc, &err);
    assert_ok();
    return text_of("%zux%zux%zu in %zux%zux%zu", fake->global[0], fake->global[1], fake->global[2], fake->local[0],
                   fake->local[1], fake->local[2]);
}

TEST(each_used_dimension_is_rounded_to_the_work_group, "")
{
    fake = use_fake_driver();
    open_context(NULL);
    ck_assert_str_eq(launched(CLKILN_LAUNCH(.at_least = {1})), "256x1x1 in 256x1x1");
    ck_assert_str_eq(launched(CLKILN_LAUNCH(.at_least = {1024})), "1024x1x1 in 256x1x1");
    ck_assert_str_eq(launched(CLKILN_LAUNCH(.at_least = {70, 37})), "128x40x1 in 64x4x1");
    ck_assert_str_eq(launched(CLKILN_LAUNCH(.at_least = {70, 0, 3})), "256x1x3 in 256x1x1");
    ck_assert_str_eq(launched(CLKILN_LAUNCH(.at_least = {7, 5, 3}, .local = {4, 2, 2})), "8x6x4 in 4x2x2");
    ck_assert_str_eq(launched(CLKILN_LAUNCH(.at_least = {1003}, .per_item = {4}, .local = {10})), "260x1x1 in 10x1x1");
}

TEST(an_at_least_that_makes_no_sense_is_refused, "")
{
    use_fake_driver();
    clkiln_kernel *kernel = kernel_of("kernel void k(global uchar* a) {}", NULL);
    clkiln_mat *a = KEEP(clkiln_array_new(ctx, CLKILN_U8C1, 4, NULL, &err));
    clkiln_mat *empty = KEEP(clkiln_array_new(ctx, CLKILN_U8C1, 0, NULL, &err));
    const struct {
        const clkiln_launch_desc *launch;
        clkiln_status status;
        const char *cause;
    } cases[] = {
        {CLKILN_LAUNCH(.at_least = {0}, CLKILN_ARGS(a)), CLKILN_ERROR_INVALID, "a launch needs"},
        {CLKILN_LAUNCH(.at_least = {0, 4}, CLKILN_ARGS(a)), CLKILN_ERROR_INVALID, ".at_least is {0, 4, 0}"},
        {CLKILN_LAUNCH(.at_least = {4}, .over = a, CLKILN_ARGS(a)), CLKILN_ERROR_INVALID, "neither .over"},
        {CLKILN_LAUNCH(.at_least = {4}, .global = {4}, CLKILN_ARGS(a)), CLKILN_ERROR_INVALID, "nor .global"},
        {CLKILN_LAUNCH(.at_least = {4}, .local = {2, 2}, CLKILN_ARGS(a)), CLKILN_ERROR_INVALID, "no size along y"},
        {CLKILN_LAUNCH(.at_least = {SIZE_MAX}, CLKILN_ARGS(a)), CLKILN_ERROR_LIMIT, "negative"},
        {CLKILN_LAUNCH(.at_least = {1}, CLKILN_ARGS(empty)), CLKILN_ERROR_SIGNATURE, "array's length"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        clkiln_launch(queue, kernel, cases[i].launch, &err);
        assert_error(cases[i].status, cases[i].cause);
    }
}

static size_t compiled;

static int count_if_code(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    compiled += strstr(path, "/k.so") != NULL;
    return 0;
}

static size_t compiled_by_pocl(void)
{
    compiled = 0;
    ck_assert_int_eq(nftw("pocl", count_if_code, 8, FTW_PHYS), 0);
    return compiled;
}

TEST(no_new_length_makes_pocl_compile, "pocl")
{
    static const size_t lengths[] = {1003, 1, 128, 65521, 65537, 1000003, 7};
    setenv("POCL_CACHE_DIR", text_of("%s/pocl", KEEP(getcwd(NULL, 0))), 1);
    size_t after_first = 0;
    for (size_t run = 0; run < 2; run++) {
        open_context(NULL);
        clkiln_kernel *kernel =
            kernel_of("kernel void k(global int *a, int n) { int i = get_global_id(0); if (i < n) a[i] += i; }", NULL);
        for (size_t i = 0; i < COUNT(lengths); i++) {
            size_t length = lengths[i];
            clkiln_mat *a = KEEP(clkiln_array_new(ctx, CLKILN_S32C1, length + 1, NULL, &err));
            clkiln_mat_fill(queue, a, &(double){5}, 1, &err);
            clkiln_launch(queue, kernel, CLKILN_LAUNCH(.at_least = {length}, CLKILN_ARGS(a, length)), &err);
            assert_bytes((int *)pixels_of(a) + length - 1, ((int[]){(int)length + 4, 5}), 2 * sizeof(int));
            after_first = i ? after_first : compiled_by_pocl();
            ck_assert(after_first > 0 && compiled_by_pocl() == after_first);
        }
    }
}

TEST(a_kernel_that_counts_its_work_groups_gets_no_more_than_rounding_adds, "oclgrind")
{
    clkiln_kernel *kernel = kernel_of(
        RESULT_KERNEL " { if (!get_local_id(0) && !get_local_id(1) && !get_local_id(2)) atomic_inc(out); }", NULL);
    clkiln_mat *groups = KEEP(clkiln_array_new(ctx, CLKILN_S32C1, 1, &(int){0}, &err));
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.at_least = {33}, .local = {16}, CLKILN_ARGS(groups)), &err);
    ck_assert_int_eq(*(int *)pixels_of(groups), 3);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.at_least = {33, 3, 5}, .local = {16}, CLKILN_ARGS(groups)), &err);
    ck_assert_int_eq(*(int *)pixels_of(groups), 3 + 3 * 3 * 5);
}
