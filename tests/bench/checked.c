/* A blur of a 1080p picture in checked mode, beside a plain launch and beside Oclgrind. What a launch costs with the
 * mode off is in launch.c. */
#include "bench/bench.h"

#include <stdlib.h>

enum {
    ROWS = 1080,
    COLS = 1920
};

typedef struct blur {
    clkiln_context *context;
    clkiln_kernel *kernel;
    clkiln_mat *from, *to;
} blur;

static blur open_blur(const char *setting, const char *options, clkiln_type type)
{
    setenv("CLKILN_CHECK", setting, 1);
    blur b = {.context = clkiln_context_new(NULL, &err)};
    unsetenv("CLKILN_CHECK");
    clkiln_program_source *source = clkiln_program_source_new_file(text_of("%s/examples/blur.cl", source_dir), &err);
    b.kernel = clkiln_kernel_new(b.context, "blur", source, options, &err);
    b.from = clkiln_mat_new(b.context, CLKILN_MAT(.rows = ROWS, .cols = COLS, .type = type), &err);
    b.to = clkiln_mat_new(b.context, CLKILN_MAT(.rows = ROWS, .cols = COLS, .type = type), &err);
    clkiln_mat_fill(clkiln_context_queue(b.context), b.from, &(double){7}, 1, &err);
    clkiln_program_source_unref(source);
    check();
    return b;
}

static void close_blur(blur b)
{
    clkiln_mat_unref(b.from);
    clkiln_mat_unref(b.to);
    clkiln_kernel_unref(b.kernel);
    clkiln_context_unref(b.context);
}

static double launch_blur(void *state)
{
    const blur *b = state;
    clkiln_queue *on = clkiln_context_queue(b->context);
    double start = now_us();
    clkiln_launch(on, b->kernel,
                  CLKILN_LAUNCH(.over = b->to, CLKILN_ARGS(b->from, clkiln_arg_mat(b->to, CLKILN_WRITE_ONLY))), &err);
    clkiln_queue_finish(on, &err);
    return now_us() - start;
}

static double run_blur(const char *prefix, const char *output)
{
    double start = now_us();
    run_command(text_of(
        "LD_LIBRARY_PATH=\"$BUILD_DIR/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\" %s \"$BUILD_DIR/.libs/clkiln\" run "
        "\"$SOURCE_DIR/examples/blur.cl\" blur -D cn=1 -D RADIUS=1 in:%dx%d:u8=random out=%s",
        prefix, ROWS, COLS, output));
    return now_us() - start;
}

/* The smallest blur is the least favourable to checked mode, and the only one that Oclgrind ends in about a minute. */
static void compare_whole_runs(void)
{
    double runs[5];
    for (size_t i = 0; i < COUNT(runs); i++)
        runs[i] = run_blur("CLKILN_CHECK=1", "checked.npy");
    double medians[] = {median(runs, COUNT(runs)), 0};
    bool has_oclgrind = *run_command("command -v oclgrind || true");
    if (has_oclgrind) {
        medians[1] = run_blur("CLKILN_DEVICE= oclgrind", "simulated.npy");
        run_command("cmp checked.npy simulated.npy");
    }
    report("clkiln run of a checked 3x3 blur, 1080p u8c1", (const char *[]){"clkiln", "Oclgrind"}, medians,
           1 + has_oclgrind);
}

void bench_checked(void)
{
    static const struct {
        const char *row, *options;
        clkiln_type type;
    } blurs[] = {{"checked launch of a 3x3 blur, 1080p u8c1", "-D cn=1 -D RADIUS=1", CLKILN_U8C1},
                 {"checked launch of a 5x5 blur, 1080p u8c3", "-D cn=3 -D RADIUS=2", CLKILN_U8C3}};
    for (size_t i = 0; i < COUNT(blurs); i++) {
        blur checked = open_blur("1", blurs[i].options, blurs[i].type),
             plain = open_blur("0", blurs[i].options, blurs[i].type);
        COMPARE(blurs[i].row, 7, {"clkiln", launch_blur, &checked}, {"not checked", launch_blur, &plain});
        close_blur(checked);
        close_blur(plain);
    }
    compare_whole_runs();
}
