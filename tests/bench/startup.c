/* From source text to a first finished launch, in fresh processes; and filling a cache with many workers. */
#include "bench/bench.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    SIDE = 256,
    SMALL_PROGRAMS = 6,
    MAX_PROGRAMS = 64,
    MAX_ROUNDS = 7
};

static double first_result_ours(const char *text, const char *options, clkiln_mat *from, clkiln_mat *to)
{
    double start = now_us();
    clkiln_kernel *kernel = clkiln_kernel_new(ctx, "copy", clkiln_program_source_new(text, &err), options, &err);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = to, CLKILN_ARGS(clkiln_arg_mat(from, CLKILN_NO_SIZE), to)),
                  &err);
    clkiln_queue_finish(queue, &err);
    return now_us() - start;
}

static double first_result_raw(const char *text, const char *options, cl_mem from, cl_mem to)
{
    double start = now_us();
    raw_copy(clkiln_queue_cl(queue), clCreateKernel(raw_build(text, options), "copy", NULL), from, to, SIDE, SIDE, 0,
             image_group(clkiln_context_device(ctx)));
    clkiln_queue_finish(queue, &err);
    return now_us() - start;
}

/* Arguments: the route, the options, and files. Prints the microseconds that each program took. */
int startup_child(int argc, char **argv)
{
    static char zeros[SIDE * SIDE], text[1 << 16];
    clkiln_device *device = clkiln_device_new(NULL, &err);
    const opencv_peer *peer = strcmp(argv[0], "OpenCV") == 0 ? opencv(device) : NULL;
    clkiln_mat *mats[2] = {NULL};
    if (!peer) {
        ctx = clkiln_context_new(CLKILN_CONTEXT(.device = device, .cache_mode = CLKILN_CACHE_FAIL_ON_MISS), &err);
        queue = clkiln_context_queue(ctx);
        for (int i = 0; i < 2; i++)
            clkiln_mat_write(queue, mats[i] = clkiln_mat_new(ctx, CLKILN_MAT(.rows = SIDE, .cols = SIDE), &err), zeros,
                             0, &err);
    }
    for (int i = 2; i < argc; i++) {
        FILE *file = fopen(argv[i], "re");
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
        printf("%f\n", peer ? peer->first_result(argv[i], text, argv[1], SIDE, image_group(device))
                       : strcmp(argv[0], "clkiln") == 0 ? first_result_ours(text, argv[1], mats[0], mats[1])
                                                        : first_result_raw(text, argv[1], clkiln_mat_cl(mats[0], &err),
                                                                           clkiln_mat_cl(mats[1], &err)));
        check();
    }
    return 0;
}

static const char *const routes[] = {"clkiln", "OpenCV", "PyOpenCL", "raw"};

typedef enum figure {
    FIRST,
    LATER,
    ALL,
    PROCESS,
    FIGURES
} figure;

/* NULL if the peer is not here. */
static char *command_of(size_t route, const char *options, const char *files)
{
    const clkiln_device *device = clkiln_context_device(ctx);
    if (strcmp(routes[route], "PyOpenCL") == 0) {
        bool runs = *run_command("\"$PYTHON\" -c 'import pyopencl; print(1)' 2>/dev/null || true");
        return !runs ? NULL
                     : text_of("\"$PYTHON\" \"$SOURCE_DIR/tests/bench/pyopencl-peer.py\" %zu %d %zu,%zu '%s' %s",
                               clkiln_device_index(device), SIDE, image_group(device)[0], image_group(device)[1],
                               options, files);
    }
    return strcmp(routes[route], "OpenCV") == 0 && !opencv(device)
               ? NULL
               : text_of("\"$BUILD_DIR/tests/bench/bench\" --child %s '%s' %s", routes[route], options, files);
}

static void run_process(const char *command, const char *driver_cache, size_t programs,
                        double figures[FIGURES][MAX_ROUNDS], int round)
{
    double start = now_us(), times[MAX_PROGRAMS] = {0};
    char *output = run_command(
        text_of("POCL_CACHE_DIR=$PWD/%s CUDA_CACHE_PATH=$PWD/%s %s 2>/dev/null", driver_cache, driver_cache, command));
    figures[PROCESS][round] = now_us() - start;
    figures[ALL][round] = 0;
    for (size_t i = 0; i < programs; i++)
        figures[ALL][round] += times[i] = strtod(output, &output);
    figures[FIRST][round] = times[0];
    figures[LATER][round] = median(times + 1, programs - 1);
}

/* Each peer's own cache is warm throughout. */
static void compare_startups(const char *title, const char *folder, size_t programs, const char *include, int rounds)
{
    const char *sources = "", *commands[COUNT(routes)];
    for (size_t i = 0; i < programs; i++)
        sources = text_of("%s%s{\"source\": \"%zu.cl\", \"include\": \"%s\"}", sources, i ? ", " : "", i, include);
    write_file(text_of("%s/manifest.json", folder), text_of("{\"programs\": [%s]}", sources));
    run_command(text_of("\"$BUILD_DIR/clkiln\" precompile %s/manifest.json", folder));

    static double figures[COUNT(routes)][FIGURES][MAX_ROUNDS];
    for (size_t route = 0; route < COUNT(routes); route++) {
        commands[route] = command_of(route, text_of("-I %s", include), text_of("%s/*.cl", folder));
        for (int pass = 0; commands[route] && pass < 2; pass++)
            run_process(commands[route], text_of("%s/warm-%s", folder, routes[route]), programs, figures[route], 0);
    }
    for (int warm = 0; warm < 2; warm++) {
        for (int round = 0; round < rounds; round++)
            for (size_t route = 0; route < COUNT(routes); route++)
                if (commands[route])
                    run_process(commands[route],
                                warm ? text_of("%s/warm-%s", folder, routes[route])
                                     : text_of("%s/empty-%zu-%d", folder, route, round),
                                programs, figures[route], round);
        const char *const names[] = {"first program", "each later one", text_of("all %zu", programs), "whole process"};
        for (figure which = FIRST; which < FIGURES; which++) {
            double medians[COUNT(routes)];
            for (size_t route = 0; route < COUNT(routes); route++)
                medians[route] = commands[route] ? median(figures[route][which], (size_t)rounds) : NAN;
            report(text_of("%s, driver cache %s: %s", title, warm ? "warm" : "empty", names[which]), routes, medians,
                   COUNT(routes));
        }
    }
}

void bench_startup(void)
{
    mkdir("small", 0700);
    for (int i = 0; i < SMALL_PROGRAMS; i++)
        write_file(text_of("small/%d.cl", i), text_of("#define SALT %d\n%s", i, COPY_KERNELS));
    compare_startups("start", "small", SMALL_PROGRAMS, "/nowhere", 5);
}

/* Each of darktable's programs with the copy kernel added, so that there is something to launch. */
void bench_darktable(void)
{
    const char *kernels = getenv("DARKTABLE_KERNELS");
    glob_t found;
    if (!kernels || glob(text_of("%s/*.cl", kernels), 0, NULL, &found) != 0 || found.gl_pathc > MAX_PROGRAMS) {
        clkiln_error_set(CLKILN_ERROR_INVALID,
                         "set DARKTABLE_KERNELS to the absolute path of darktable's kernels folder", &err);
        check();
        return;
    }
    mkdir("large", 0700);
    for (size_t i = 0; i < found.gl_pathc; i++)
        write_file(text_of("large/%zu.cl", i),
                   text_of("#include <%s>\n#define SALT 0\n%s", strrchr(found.gl_pathv[i], '/') + 1, COPY_KERNELS));
    compare_startups("darktable", "large", found.gl_pathc, kernels, 1);
}

static double precompile_with(const char *flags)
{
    static int turn;
    turn++;
    double start = now_us();
    run_command(
        text_of("CUDA_CACHE_PATH=$PWD/cuda-%d \"$BUILD_DIR/clkiln\" precompile many.json --binary-path many-%d %s",
                turn, turn, flags));
    return now_us() - start;
}

void bench_precompile(void)
{
    const char *salts = "0";
    for (int i = 1; i < 256; i++)
        salts = text_of("%s, %d", salts, i);
    write_file("many.cl", COPY_KERNELS);
    write_file("many.json",
               text_of("{\"programs\": [{\"source\": \"many.cl\", \"defines\": {\"SALT\": [%s]}}]}", salts));
    double times[] = {precompile_with(""), precompile_with("-j 1")};
    report("precompile 256 variants on every core", (const char *[]){"clkiln", "one worker"}, times, 2);
}
