/* Checking variants on a real driver. */
#include "support/support.h"

#include <math.h>

enum {
    ROWS = 5,
    COLS = 7
};

/* Each MODE but 0 and 1 is wrong in a way of its own. */
static const char text[] = "#include <clkiln/mat.clh>\n"
                           "#if MODE == 2\n#error no such mode\n#endif\n"
                           "kernel void k(MAT_IN(float, in), MAT_OUT(float, out), MAT_INOUT(int, sum)) {\n"
                           "    int c = get_global_id(0), r = get_global_id(1);\n"
                           "    if (c >= out_cols || r >= out_rows) return;\n"
                           "    bool last = c == out_cols - 1 && r == out_rows - 1;\n"
                           "    float x = AT(in, r, c) * (MODE == 1 ? 2.00001f : MODE == 3 ? 2.01f : 2);\n"
                           "    if (MODE != 4 || !last) AT(out, r, c) = MODE == 5 && c == 0 ? 0 : x;\n"
                           "    AT(sum, r, c) += 1 + (MODE == 6 && last);\n"
                           "    if (MODE == 7 && last) AT(out, r, c + 1) = 0;\n"
                           "    if (MODE == 8 && last) AT(sum, -1, 0) = 0;\n"
                           "    if (MODE == 9 && last) *(global float *)ROW(in, 0) = 0;\n"
                           "}";
static float inputs[ROWS * COLS];

static clkiln_rig_desc harness_for(const clkiln_axis *axes, size_t count, const char *options)
{
    static clkiln_arg args[3];
    for (size_t i = 0; i < COUNT(inputs); i++)
        inputs[i] = i % COLS ? (float)i : NAN;
    args[0] = clkiln_arg_mat(matrix(ROWS, COLS, CLKILN_F32C1, inputs), CLKILN_READ_ONLY);
    args[1] = clkiln_arg_mat(matrix(ROWS, COLS, CLKILN_F32C1, NULL), CLKILN_WRITE_ONLY);
    args[2] = CLKILN_ARG(KEEP(
        clkiln_mat_view(matrix(ROWS, COLS + 2, CLKILN_S32C1, (int[ROWS * (COLS + 2)]){0}), 1, 0, COLS, ROWS, &err)));
    return *CLKILN_RIG(.source = KEEP(clkiln_program_source_new(text, &err)), .kernel = "k", .args = args,
                       .arg_count = 3, .over = args[1].value.mat,
                       .space = KEEP(clkiln_space_new(
                           CLKILN_SPACE(.options = options, .axes = axes, .axis_count = count), &err)));
}

static const clkiln_result *result_for(clkiln_search *search, size_t variant)
{
    size_t count;
    const clkiln_result *result = clkiln_search_ranking(search, &count);
    assert_ok();
    for (; count > 1 && result->variant != variant; count--)
        result++;
    ck_assert_uint_eq(result->variant, variant);
    return result;
}

TEST(each_kind_of_wrong_variant_is_caught_and_spoils_no_other, "")
{
    static const char *const findings[] = {"no such mode",
                                           "",
                                           "row 0, col 1, is 2.00999",
                                           "row 4, col 6, was not written",
                                           "row 0, col 0, is 0, and should be",
                                           "argument 3, at row 4, col 6, is 2, and should be 1",
                                           "outside argument 2, at byte 140",
                                           "outside argument 3, at byte -36",
                                           "argument 1, which is an input",
                                           ""};
    clkiln_rig_desc harness =
        harness_for((clkiln_axis[]){CLKILN_AXIS("MODE", "2", "0", "3", "4", "5", "6", "7", "8", "9", "1")}, 1, NULL);
    clkiln_search *search = KEEP(clkiln_sweep(ctx, &harness, CLKILN_SEARCH(.in_process = true), &err));
    for (size_t variant = 0; variant < COUNT(findings); variant++) {
        const clkiln_result *result = result_for(search, variant);
        assert_contains(result->message, findings[variant]);
        ck_assert_int_eq(result->verdict, !*findings[variant] ? CLKILN_VERDICT_OK
                                          : variant           ? CLKILN_VERDICT_WRONG_OUTPUT
                                                              : CLKILN_VERDICT_BUILD_FAILED);
    }
    ck_assert_msg(*(int *)pixels_of(harness.args[2].value.mat) == 0, "the caller's own matrices are left alone");
}

static bool sums_are_one(void *calls, size_t argument, const void *pixels)
{
    ++*(int *)calls;
    return argument == 2 && ((const int *)pixels)[ROWS * COLS - 1] == 1;
}

TEST(the_reference_may_be_given_or_a_callback, "")
{
    int calls = 0;
    float doubled[COUNT(inputs)];
    clkiln_rig_desc harness = harness_for((clkiln_axis[]){CLKILN_AXIS("MODE", "3", "6", "1", "0")}, 1, NULL);
    for (size_t i = 0; i < COUNT(inputs); i++)
        doubled[i] = 2 * inputs[i];
    harness.expected = (const void *[]){NULL, doubled, NULL};
    harness.check = sums_are_one;
    harness.check_user = &calls;
    harness.relative = -1;
    clkiln_search *search = KEEP(clkiln_sweep(ctx, &harness, NULL, &err));
    ck_assert(clkiln_search_ranking(search, NULL)->variant == 3 &&
              clkiln_search_ranking(search, NULL)[1].verdict != CLKILN_VERDICT_OK && calls > 0);
    assert_contains(result_for(search, 1)->message, "the check refuses argument 3");
    harness.relative = 0.01;
    ck_assert_int_eq(result_for(KEEP(clkiln_sweep(ctx, &harness, NULL, &err)), 0)->verdict, CLKILN_VERDICT_OK);
}

TEST(work_groups_share_a_build_and_one_that_is_refused_is_labelled, "oclgrind")
{
    clkiln_rig_desc harness =
        harness_for((clkiln_axis[]){CLKILN_AXIS("local", "auto", "4x2", "1024x1024")}, 1, "-D MODE=0");
    clkiln_search *search = KEEP(clkiln_sweep(ctx, &harness, CLKILN_SEARCH(.in_process = true), &err));
    ck_assert(result_for(search, 1)->verdict == CLKILN_VERDICT_OK &&
              result_for(search, 2)->verdict == CLKILN_VERDICT_LAUNCH_FAILED);
    uint64_t compiles = COUNTED(COMPILES);
    ck_assert(program_of(text, "-D MODE=0") && COUNTED(COMPILES) == compiles);
    ck_assert_uint_eq(count_files("cache/*.entry"), compiles);
    ck_assert_uint_le(compiles, 3); /* with the harness's own two */
}

TEST(a_region_that_the_kernel_finds_for_itself_keeps_its_place_and_its_surroundings, "")
{
    static const char above[] = "kernel void k(global const int *in, int first, global int *out) {\n"
                                "    out[get_global_id(0)] = in[first - 100 + get_global_id(0)];\n"
                                "}";
    int values[20 * 100];
    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = (int)i;
    clkiln_mat *region = KEEP(clkiln_mat_view(matrix(20, 100, CLKILN_S32C1, values), 3, 15, 2, 1, &err));
    const clkiln_rig_desc *harness =
        CLKILN_RIG(.source = KEEP(clkiln_program_source_new(above, &err)), .kernel = "k",
                   .space = KEEP(clkiln_space_new(CLKILN_SPACE(.global = "2"), &err)),
                   CLKILN_ARGS(clkiln_arg_mat(region, CLKILN_READ_ONLY | CLKILN_PTR_ONLY | CLKILN_IGNORE_OFFSET), 1503,
                               clkiln_arg_mat(matrix(1, 2, CLKILN_S32C1, NULL), CLKILN_WRITE_ONLY | CLKILN_PTR_ONLY)),
                   .expected = (const void *[]){NULL, NULL, (int[]){1403, 1404}});
    ck_assert_str_eq(result_for(KEEP(clkiln_sweep(ctx, harness, NULL, &err)), 0)->message, "");
}

TEST(an_image_that_a_variant_writes_is_checked, "")
{
    static const char paint[] = "kernel void k(write_only image2d_t out) {\n"
                                "    int x = get_global_id(0), y = get_global_id(1);\n"
                                "    if (x < get_local_size(0) * 2) write_imageui(out, (int2)(x, y), (uint4)(x + 1));\n"
                                "}";
    skip_unless(device_has(CLKILN_FEATURE_IMAGES), "the device has no images");
    clkiln_mat *zeros = matrix(2, 8, CLKILN_U8C4, (uint8_t[2 * 8 * 4]){0});
    clkiln_image *image = KEEP(clkiln_image_new_from_mat(queue, zeros, false, &err));
    clkiln_space *space = KEEP(clkiln_space_new(
        CLKILN_SPACE(.axes = (clkiln_axis[]){CLKILN_AXIS("local", "4x1", "2x1")}, .axis_count = 1, .global = "8,2"),
        &err));
    clkiln_search *search = KEEP(clkiln_sweep(ctx,
                                              CLKILN_RIG(.source = KEEP(clkiln_program_source_new(paint, &err)),
                                                         .kernel = "k", .space = space, CLKILN_ARGS(image)),
                                              NULL, &err));
    ck_assert_str_eq(result_for(search, 0)->message, "");
    assert_contains(result_for(search, 1)->message, "row 0, col 4, is 0, and should be 5");
    clkiln_image_copy_to(queue, image, zeros, &err);
    ck_assert_msg(*(uint8_t *)pixels_of(zeros) == 0, "the caller's own image is left alone");
}
