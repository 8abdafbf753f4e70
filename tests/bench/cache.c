/* What the cache adds to the driver's own loading and compiling, and whether ready code runs as fast. */
#include "bench/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEXT "#include <clkiln/mat.clh>\n" COPY_KERNELS

typedef struct hits {
    clkiln_context *context;
    void *binaries[2];
    size_t sizes[2];
    int turns[2];
} hits;

static clkiln_program *build(clkiln_context *context, const char *text, const char *options)
{
    clkiln_program_source *source = clkiln_program_source_new(text, &err);
    clkiln_program *program = clkiln_program_new(context, source, options, &err);
    clkiln_program_source_unref(source);
    return program;
}

static double time_build(clkiln_context *context, const char *text, const char *options, clkiln_origin origin)
{
    double start = now_us();
    clkiln_program *program = build(context, text, options);
    double took = now_us() - start;
    if (program && clkiln_program_origin(program) != origin)
        clkiln_error_set(CLKILN_ERROR_INVALID, "a program came from the wrong place", &err);
    clkiln_program_unref(program);
    return took;
}

/* The context keeps one idle program, so two that take turns always come from disk. */
static double hit_ours(void *state)
{
    hits *h = state;
    return time_build(h->context, TEXT, h->turns[0]++ % 2 ? "-D SALT=1" : "-D SALT=0", CLKILN_ORIGIN_DISK);
}

static double hit_raw(void *state)
{
    hits *h = state;
    int which = h->turns[1]++ % 2;
    cl_device_id device = clkiln_device_cl(clkiln_context_device(h->context));
    double start = now_us();
    cl_program program = clCreateProgramWithBinary(clkiln_context_cl(h->context), 1, &device, &h->sizes[which],
                                                   (const unsigned char **)&h->binaries[which], NULL, NULL);
    check_cl(clBuildProgram(program, 1, &device, "", NULL, NULL));
    double took = now_us() - start;
    clReleaseProgram(program);
    return took;
}

static void compare_hits(void)
{
    hits h = {.context = clkiln_context_new(CLKILN_CONTEXT(.idle_program_limit = 1), &err)};
    const char *entry = NULL;
    for (int i = 0; i < 4; i++) {
        clkiln_program *program = build(h.context, TEXT, text_of("-D SALT=%d", i % 2));
        h.binaries[i % 2] = clkiln_program_binary(program, &h.sizes[i % 2], &err);
        entry = text_of("cache/%s.entry", clkiln_program_key(program));
        clkiln_program_unref(program);
        clkiln_context_flush_cache(h.context, &err);
    }
    check();
    static const int counts[] = {10, 50000};
    for (int stage = 0, made = 2; stage < 2; stage++) {
        for (; made < counts[stage]; made++) {
            char name[64];
            snprintf(name, sizeof name, "cache/%032x.entry", (unsigned)made * 2654435761U);
            if (link(entry, name) != 0)
                write_file(name, "");
        }
        COMPARE(text_of("disk hit, %d entries", made), 201, {"clkiln", hit_ours, &h}, {"raw load", hit_raw, &h});
    }
    clkiln_context_unref(h.context);
    run_command("find cache -type f -delete");
}

static int salt = 100;

static double miss_ours(void *text)
{
    return time_build(ctx, text, text_of("-D SALT=%d", salt++), CLKILN_ORIGIN_COMPILER);
}

static double miss_raw(void *text)
{
    double start = now_us();
    cl_program program = raw_build(text, text_of("-D SALT=%d", salt++));
    size_t size = 0;
    check_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    void *binary = malloc(size);
    check_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    double took = now_us() - start;
    free(binary);
    clReleaseProgram(program);
    return took;
}

void bench_cache(void)
{
    compare_hits();
    char *with_struct =
        COPY_KERNELS "typedef struct { int a, b; } pair;\nkernel void third(global int *out, pair p) { *out = p.b; }\n";
    COMPARE("miss", 21, {"clkiln", miss_ours, COPY_KERNELS}, {"raw build and fetch", miss_raw, COPY_KERNELS});
    COMPARE("miss, with a struct or typedef parameter", 11, {"clkiln", miss_ours, with_struct},
            {"raw build and fetch", miss_raw, with_struct});
}

typedef struct steady {
    clkiln_queue *queue;
    clkiln_kernel *kernel;
    clkiln_mat *from, *to;
    clkiln_arg args[2];
} steady;

static clkiln_status launch_steady(void *state, clkiln_queue *on, clkiln_error **error)
{
    const steady *s = state;
    return clkiln_launch(on, s->kernel, CLKILN_LAUNCH(.over = s->to, .args = s->args, .arg_count = 2), error);
}

static double time_steady(void *state)
{
    clkiln_timing timing = {0};
    clkiln_queue_benchmark(((steady *)state)->queue,
                           CLKILN_BENCHMARK(.run = launch_steady, .user = state, .samples = 1), &timing, &err);
    return timing.median_us;
}

static steady prepare(const char *file, const char *name, const char *options, clkiln_cache_mode mode)
{
    clkiln_context *context = clkiln_context_new(CLKILN_CONTEXT(.cache_mode = mode), &err);
    const clkiln_mat_desc *shape =
        CLKILN_MAT(.rows = clkiln_device_get_type(clkiln_context_device(ctx)) == CLKILN_DEVICE_CPU ? 135 : 2160,
                   .cols = 1920, .type = CLKILN_U8C3);
    steady s = {clkiln_context_queue(context),
                clkiln_kernel_new(context, name, clkiln_program_source_new_file(file, &err), options, &err),
                clkiln_mat_new(context, shape, &err),
                clkiln_mat_new(context, shape, &err),
                {{0}}};
    static const double c[] = {-0.8, 0.156};
    clkiln_mat_fill(s.queue, s.from, (double[]){10, 99, 200}, 3, &err);
    s.args[0] = CLKILN_ARG(*name == 'j' ? s.to : s.from);
    s.args[1] = *name == 'j' ? clkiln_arg_vector(c, 2) : CLKILN_ARG(s.to);
    check();
    return s;
}

void bench_steady(void)
{
    write_file("maths.cl", "#include <clkiln/mat.clh>\n"
                           "#ifdef CALLS\n__attribute__((noinline))\n#endif\n"
                           "R term(R x, int i) { return sin(x * i) / (x + i) + sqrt(x + i); }\n"
                           "kernel void maths(MAT_IN(uchar, a), MAT_OUT(uchar, b)) {\n"
                           "    int x = get_global_id(0), y = get_global_id(1);\n"
                           "    if (x >= b_cols || y >= b_rows) return;\n"
                           "    T sum = 0, v = AT(a, y, x);\n"
                           "    for (int i = 1; i < 9; i++) sum += F / (sum + 1);\n"
                           "    AT(b, y, x) = convert_uchar_sat(sum);\n"
                           "}\n");
    const char *const cases[][4] = {
        {text_of("%s/examples/blur.cl", source_dir), "blur", "", "a blur"},
        {text_of("%s/examples/julia.cl", source_dir), "julia", "", "a fractal"},
        {"maths.cl", "maths", "-DT=float -DR=T -DF=term(v,i)", "float maths"},
        {"maths.cl", "maths", "-DT=float -DR=T -DF=term(v,i) -cl-fast-relaxed-math", "relaxed maths"},
        {"maths.cl", "maths", "-DT=float -DR=T -DF=term(v,i) -cl-fp32-correctly-rounded-divide-sqrt", "exact division"},
        {"maths.cl", "maths", "-DT=float -DR=T -DF=term(v,i) -DCALLS", "function calls"},
        {"maths.cl", "maths", "-DT=double -DR=T -DF=sqrt(v+i)", "double division"},
        {"maths.cl", "maths", "-DT=double -DR=T -DF=term(v,i)", "double maths"},
        {"maths.cl", "maths", "-DT=long -DR=float -DF=(v<<40)/i", "long division"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_file("steady.json",
                   text_of("{\"programs\": [{\"source\": \"%s\", \"options\": \"%s\"}]}", cases[i][0], cases[i][2]));
        bool native = !strstr(run_command("\"$BUILD_DIR/clkiln\" precompile steady.json 2>&1"), "not native");
        steady ready = prepare(cases[i][0], cases[i][1], cases[i][2], CLKILN_CACHE_FAIL_ON_MISS);
        steady from_source = prepare(cases[i][0], cases[i][1], cases[i][2], CLKILN_CACHE_OFF);
        COMPARE(text_of("steady speed of %s, %s", cases[i][3], native ? "native" : "portable"), 7,
                {"clkiln", time_steady, &ready}, {"source build", time_steady, &from_source});
    }
}
