/* Each primitive's first call from empty caches, beside that of a kernel of one line. */
#include "bench/rows.h"

#include <stdlib.h>

enum {
    ROWS = 480,
    COLS = 640,
    TRIVIAL_ROUNDS = 7
};

/* On the same driver context, with empty caches. PoCL remembers code in memory too, so the skeletons get a new line.
 * The context is never released, which would compile again. */
static void start_afresh(void)
{
    static int count;
    char *folder = text_of("fresh%d", count++);
    run_command(text_of("mkdir -p %s/skeletons && sed '/^#define KILN_COMMON_CLH/a typedef int %s;' "
                        "\"$SOURCE_DIR\"/kernels/skeletons/common.clh >%s/skeletons/common.clh",
                        folder, folder, folder));
    ctx = clkiln_context_adopt(clkiln_context_cl(ctx), NULL, NULL,
                               CLKILN_CONTEXT(.binary_path = text_of("%s-cache", folder), .kernel_path = folder), &err);
    queue = clkiln_context_queue(ctx);
    check();
}

static clkiln_mat *zeros(clkiln_mat_desc shape)
{
    static float room[ROWS * COLS * 4];
    shape.data = room;
    return clkiln_mat_new(ctx, &shape, &err);
}

static double time_trivial(size_t salt)
{
    start_afresh();
    clkiln_mat *mat = zeros(*CLKILN_MAT(.rows = ROWS, .cols = COLS, .type = CLKILN_U8C1));
    double start = now_us();
    clkiln_program_source *source = clkiln_program_source_new(
        "kernel void trivial(global uchar *a) { a[get_global_id(1) * get_global_size(0) + get_global_id(0)] += SALT; }",
        &err);
    clkiln_launch(queue, clkiln_kernel_new(ctx, "trivial", source, text_of("-D SALT=%zu", salt), &err),
                  CLKILN_LAUNCH(.over = mat, CLKILN_ARGS(clkiln_arg_mat(mat, CLKILN_PTR_ONLY))), &err);
    clkiln_queue_finish(queue, &err);
    check();
    return now_us() - start;
}

/* False if the primitive does not take the type. */
static bool time_first_call(setting what, clkiln_type type, double trivial_us)
{
    clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS];
    own_call c = {.length = 1};
    const char *row = row_name(what, type, "first call");
    if (!is_wanted(row) || !plan_call(&c, what, *CLKILN_MAT(.rows = ROWS, .cols = COLS, .type = type), shapes))
        return false;
    start_afresh();
    for (size_t i = 0; i < c.task.input_count; i++)
        c.inputs[i] = zeros(shapes[i]);
    c.outputs[0] = c.task.input_count ? NULL : zeros(shapes[0]);
    double start = now_us();
    run_own(&c, 1);
    check();
    report(row, (const char *[]){"clkiln", "trivial"}, (double[]){now_us() - start, trivial_us}, 2);
    return true;
}

void bench_first_calls(void)
{
    static const clkiln_type types[] = {CLKILN_U8C3, CLKILN_U8C1, CLKILN_F32C1};
    double samples[TRIVIAL_ROUNDS];
    for (size_t i = 0; i < TRIVIAL_ROUNDS; i++)
        samples[i] = time_trivial(i);
    for (size_t i = 0; setting_at(i).name; i++)
        for (size_t t = 0; t < COUNT(types); t++)
            if (time_first_call(setting_at(i), types[t], median(samples, TRIVIAL_ROUNDS)))
                break;
}
