/* Calls from programs whose structs are smaller or larger than the library's. tests/abi.py builds whole programs with
 * larger ones. */
#include "base/api.h"
#include "support/support.h"

enum {
    SMALLER,
    LARGER,
    LARGER_AND_SET,
    CALLERS,
    ADDED_BYTES = 24
};

/* The caller's sizeof. A smaller caller's struct ends before this field. */
#define SIZE_OF(type, field) (_i == SMALLER ? offsetof(type, field) : sizeof(type) + ADDED_BYTES)
#define RESIZED(array, size) resized(array, sizeof *(array), COUNT(array), size, _i)

/* The allocation is exact, so that a sanitizer sees any access past it. */
static void *resized(const void *array, size_t our_size, size_t count, size_t size, int caller)
{
    char *theirs = KEEP(calloc(count, size));
    for (size_t i = 0; i < count; i++)
        memcpy(theirs + i * size, (const char *)array + i * our_size, size < our_size ? size : our_size);
    if (caller == LARGER_AND_SET)
        theirs[count * size - 1] = 1;
    return theirs;
}

static bool is_refused(int caller, const char *message)
{
    if (caller == LARGER_AND_SET)
        assert_error(CLKILN_ERROR_UNSUPPORTED, message, "upgrade");
    return caller == LARGER_AND_SET;
}

TEST(descriptors_may_be_older_or_newer, "")
{
    use_fake_driver();
    open_context(NULL);
    struct {
        clkiln_mat_desc known;
        size_t added;
    } desc = {{.struct_size = offsetof(clkiln_mat_desc, slices), .rows = 2, .cols = 3, .slices = 99}, 0};
    ck_assert_uint_eq(clkiln_mat_dims(KEEP(clkiln_mat_new(ctx, &desc.known, &err))), 2);
    desc.known.struct_size = sizeof desc;
    ck_assert_uint_eq(clkiln_mat_slices(KEEP(clkiln_mat_new(ctx, &desc.known, &err))), 99);
    desc.added = 1;
    clkiln_mat_new(ctx, &desc.known, &err);
    assert_error(CLKILN_ERROR_UNSUPPORTED, "upgrade");
    desc.known.struct_size = 0;
    clkiln_mat_new(ctx, &desc.known, &err);
    assert_error(CLKILN_ERROR_INVALID, "struct_size");
}

/* A sweep sends a sampler's settings to its workers, which make the sampler again. */
TEST_CASES(the_copy_of_a_descriptor_can_be_passed_on, "", LARGER + 1)
{
    const clkiln_sampler_desc given[] = {{.struct_size = SIZE_OF(clkiln_sampler_desc, addressing)}};
    clkiln_sampler_desc copy;
    KILN_DESC_READ(&copy, RESIZED(given, given->struct_size), &err);
    ck_assert_uint_eq(copy.struct_size, sizeof copy);
    KILN_DESC_READ(&copy, NULL, &err);
    ck_assert_uint_eq(copy.struct_size, sizeof copy);
}

TEST_CASES(arguments_may_have_another_size, "", CALLERS)
{
    clkiln_kernel *kernel = kernel_of("kernel void k(global int *y, int a, int b) { *y = 10 * a + b; }", NULL);
    clkiln_mat *y = matrix(1, 1, CLKILN_S32C1, NULL);
    const clkiln_arg args[] = {clkiln_arg_mat(y, CLKILN_PTR_ONLY), clkiln_arg_int(4), clkiln_arg_int(2)};
    size_t size = SIZE_OF(clkiln_arg, wscale);
    const clkiln_launch_desc *desc = CLKILN_LAUNCH(.args = RESIZED(args, size), .arg_count = 3, .global = {1});
    clkiln_launch_sized(queue, kernel, desc, size, &err);
    if (!is_refused(_i, "clkiln_launch: "))
        ck_assert_int_eq(*(int *)pixels_of(y), 42);

    const clkiln_arg seven[] = {clkiln_arg_int(7)};
    CLKILN_KERNEL_SET(kernel, CLKILN_KERNEL_SET(kernel, 0, args[0], &err), 3, &err);
    clkiln_kernel_set_sized(kernel, 2, RESIZED(seven, size), size, &err);
    if (is_refused(_i, "clkiln_kernel_set: "))
        return;
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}), &err);
    ck_assert_int_eq(*(int *)pixels_of(y), 37);
    clkiln_launch_sized(queue, kernel, desc, 0, &err);
    assert_error(CLKILN_ERROR_INVALID, "given as 0");
}

TEST_CASES(texts_may_have_another_size, "", CALLERS)
{
    const clkiln_text pieces[] = {{.text = "first"}, {.text = "second"}},
                      headers[] = {{.name = "a.h", .text = "third"}};
    size_t size = SIZE_OF(clkiln_text, path);
    clkiln_program_source *source = KEEP(clkiln_program_source_new_pieces_sized(
        CLKILN_PROGRAM_SOURCE(.pieces = RESIZED(pieces, size), .piece_count = 2, .headers = RESIZED(headers, size),
                              .header_count = 1),
        size, &err));
    if (is_refused(_i, "clkiln_program_source_new_pieces: "))
        return;
    ck_assert_str_eq(clkiln_program_source_contents(source)->pieces[1].text, "second\n");
    const clkiln_program_source_desc *contents = clkiln_program_source_contents_sized(source, size);
    ck_assert_str_eq(((const clkiln_text *)((const char *)contents->pieces + size))->text, "second\n");
    ck_assert_str_eq(contents->headers->text, "third\n");
    ck_assert_ptr_eq(clkiln_program_source_contents_sized(source, size), contents);
}

TEST_CASES(operands_and_totals_may_have_another_size, "", CALLERS)
{
    open_context(NULL);
    clkiln_mat *a = matrix(1, 2, CLKILN_S32C1, (int[]){5, 7}), *b = matrix(1, 2, CLKILN_S32C1, (int[]){30, 10});
    const clkiln_operand operands[] = {CLKILN_IN("a", a), CLKILN_IN("b", b)};
    const clkiln_total totals[] = {CLKILN_TOTAL("low", CLKILN_MIN, CLKILN_S32),
                                   CLKILN_TOTAL("high", CLKILN_MAX, CLKILN_S32)};
    size_t operand_size = SIZE_OF(clkiln_operand, values), total_size = SIZE_OF(clkiln_total, combine);
    double results[2] = {0};
    clkiln_reduce_sized(queue,
                        CLKILN_REDUCE(.code = "low = a; high = b", .operands = RESIZED(operands, operand_size),
                                      .operand_count = 2, .totals = RESIZED(totals, total_size), .total_count = 2,
                                      .to_host = results),
                        operand_size, total_size, &err);
    if (!is_refused(_i, "reduce: "))
        ck_assert(results[0] == 5 && results[1] == 30);
}

static clkiln_status do_nothing(void *user, clkiln_queue *on, clkiln_error **error)
{
    return CLKILN_OK;
}

static void assert_filled_to(const unsigned char *bytes, size_t size, size_t our_size)
{
    for (size_t i = our_size; i < size; i++)
        ck_assert_int_eq(bytes[i], 0);
    ck_assert_int_eq(bytes[size], 0xff);
}

TEST_CASES(results_are_filled_to_the_callers_size_and_no_further, "", LARGER + 1)
{
    use_fake_driver();
    program_of(RESULT_KERNEL " {}", NULL);
    union {
        clkiln_timing timing;
        clkiln_cache_totals totals;
        unsigned char bytes[256];
    } result;
    size_t size = SIZE_OF(clkiln_timing, runs);
    memset(&result, 0xff, sizeof result);
    clkiln_queue_benchmark_sized(queue, CLKILN_BENCHMARK(.run = do_nothing, .samples = 1), &result.timing, size, &err);
    ck_assert(result.timing.max_us > 0);
    assert_filled_to(result.bytes, size, sizeof result.timing);

    size = SIZE_OF(clkiln_cache_totals, damaged);
    memset(&result, 0xff, sizeof result);
    clkiln_cache_verify_sized(NULL, NULL, NULL, &result.totals, size, &err);
    ck_assert_uint_eq(result.totals.kept, 1);
    assert_filled_to(result.bytes, size, sizeof result.totals);
    memset(&result, 0xff, sizeof result);
    clkiln_cache_prune_sized(NULL, CLKILN_CACHE_PRUNE(.all = true), &result.totals, size, &err);
    ck_assert_uint_eq(result.totals.removed, 1);
    assert_filled_to(result.bytes, size, sizeof result.totals);
}

TEST(structs_that_the_library_makes_have_their_size, "")
{
    const clkiln_kernel_info *info = clkiln_kernel_get_info(kernel_of(RESULT_KERNEL " {}", NULL));
    ck_assert_uint_eq(info->struct_size, sizeof *info);
    const clkiln_platform *platform = clkiln_device_platform(clkiln_context_device(ctx));
    ck_assert_uint_eq(platform->struct_size, sizeof *platform);
}
