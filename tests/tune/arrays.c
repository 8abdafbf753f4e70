/* Sweeps of kernels on arrays, under .at_least. */
#include "support/support.h"

enum {
    LENGTH = 4096
};

/* FLAW 0 is right. 1 drops the elements after the last whole 16, and 2 writes before its array. */
static const char text[] = "typedef struct { int a, b, c; } triple;\n"
                           "#ifndef EACH\n#define EACH 1\n#define FLAW 0\n#endif\n"
                           "kernel void k(global const triple *from, global int *to, int n) {\n"
                           "    int first = get_global_id(0) * EACH;\n"
                           "    for (int i = first; i < min(first + EACH, FLAW == 1 ? n / 16 * 16 : n); i++)\n"
                           "        to[i] = from[i].a ^ from[i].c;\n"
                           "    if (FLAW == 2) to[-1] = 0;\n"
                           "}";

typedef struct arguments {
    clkiln_arg all[3];
} arguments;

static arguments arguments_for(size_t length, size_t count)
{
    clkiln_mat *from = KEEP(clkiln_array_new_structs(ctx, 12, length + 1, random_bytes(12 * (length + 1)), &err));
    return (arguments){
        {clkiln_arg_mat(KEEP(clkiln_array_slice(from, 1, length, &err)), CLKILN_READ_ONLY),
         clkiln_arg_mat(KEEP(clkiln_array_new(ctx, CLKILN_S32C1, length, NULL, &err)), CLKILN_WRITE_ONLY),
         clkiln_arg_uint(count)}};
}

static clkiln_search *sweep(const char *flaw, bool in_process)
{
    const clkiln_axis axes[] = {CLKILN_AXIS("EACH", "4"), CLKILN_AXIS("FLAW", flaw)};
    clkiln_space *space = KEEP(clkiln_space_new(CLKILN_SPACE(.axes = axes, .axis_count = 2, .per_item = "EACH"), &err));
    const arguments args = arguments_for(LENGTH, LENGTH);
    return KEEP(clkiln_sweep(ctx,
                             CLKILN_RIG(.source = KEEP(clkiln_program_source_new(text, &err)), .kernel = "k",
                                        .space = space, .args = args.all, .arg_count = 3, .at_least = {LENGTH}),
                             CLKILN_SEARCH(.in_process = in_process), &err));
}

static bool is_served(size_t length, size_t count)
{
    const arguments args = arguments_for(length, count);
    clkiln_launch_desc *launch = CLKILN_LAUNCH(.at_least = {length}, .args = args.all, .arg_count = 3);
    char *options =
        KEEP(clkiln_winner_options(ctx, "k", KEEP(clkiln_program_source_new(text, &err)), NULL, launch, &err));
    assert_ok();
    ck_assert_uint_eq(launch->per_item[0], options ? 4 : 0);
    return options;
}

TEST(a_winner_under_at_least_serves_the_lengths_that_it_passed, "")
{
    open_context(NULL);
    clkiln_winner winner;
    ck_assert(clkiln_search_winner(sweep("0", false), &winner));
    ck_assert_msg(winner.passed == (1U << CLKILN_SHAPE_RAGGED | 1U << CLKILN_SHAPE_TINY | 1U << CLKILN_SHAPE_OFFSET),
                  "%s", winner.reasons[CLKILN_SHAPE_RAGGED]);
    ck_assert(is_served(LENGTH, LENGTH) && is_served(5003, 5003));
    ck_assert(!is_served(5003, LENGTH) && !is_served(100003, 100003));

    const arguments args = arguments_for(5003, 5003), none = arguments_for(0, 0);
    clkiln_launch_desc *launch = CLKILN_LAUNCH(.at_least = {5003}, .args = args.all, .arg_count = 3);
    clkiln_kernel *kernel =
        KEEP(clkiln_kernel_new_tuned(ctx, "k", KEEP(clkiln_program_source_new(text, &err)), NULL, launch, NULL, &err));
    clkiln_launch(queue, kernel, launch, &err);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.at_least = {0}, .args = none.all, .arg_count = 3), &err);
    static int from[5003][3];
    clkiln_mat_read(queue, args.all[0].value.mat, from, 0, &err);
    const int *to = pixels_of(args.all[1].value.mat);
    for (size_t i = 0; i < COUNT(from); i++)
        ck_assert_int_eq(to[i], from[i][0] ^ from[i][2]);
}

TEST(a_sweep_of_arrays_finds_a_dropped_tail_and_a_write_before_the_start, "")
{
    open_context(NULL);
    assert_contains(clkiln_search_ranking(sweep("2", true), NULL)->message, "outside argument 2, at byte -4");
    clkiln_winner winner;
    ck_assert(clkiln_search_winner(sweep("1", true), &winner));
    assert_contains(winner.reasons[CLKILN_SHAPE_RAGGED], "on a grid of at least 4095");
    ck_assert(is_served(LENGTH, LENGTH) && !is_served(5003, 5003));
}
