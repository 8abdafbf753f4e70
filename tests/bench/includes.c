/* What a hit costs for a large source with computed includes, and for a host that makes its own OpenCL calls. */
#include "bench/bench.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    HEADERS = 12,
    FUNCTIONS = 1200 /* in each, which makes about 1.3 MB in all */
};

typedef struct hit {
    const char *text, *options;
    void *binary;
    size_t size;
} hit;

static void write_header(int index, int version)
{
    FILE *file = fopen(text_of("part_%d.h", index), "we");
    if (!file)
        abort();
    for (int i = 0; i < FUNCTIONS; i++)
        fprintf(file, "static inline uint mix_%d_%d(uint x) { return (x << %d) ^ (x * %uu); /* one round */ }\n", index,
                i, i % 31, (unsigned)(i + version) * 2654435761U);
    fclose(file);
}

static const char *write_large_source(void)
{
    const char *text = "#define QUOTE(x) #x\n#define STR(x) QUOTE(x)\n#define PART(n) part_##n\n", *sum = "0";
    for (int i = 0; i < HEADERS; i++) {
        write_header(i, 0);
        text = text_of("%s#include STR(FOLDER/PART(%d).h)\n", text, i);
        sum = text_of("%s + mix_%d_7(*out)", sum, i);
    }
    return text_of("%skernel void k(global uint *out) { *out = %s; }\n", text, sum);
}

static double hit_ours(void *state)
{
    const hit *h = state;
    clkiln_origin origin = CLKILN_ORIGIN_DISK;
    double start = now_us();
    cl_program program =
        clkiln_cl_program_new(clkiln_context_cl(ctx), h->text, h->options, CLKILN_CL_PROGRAM(.origin = &origin), &err);
    double took = now_us() - start;
    if (origin != CLKILN_ORIGIN_DISK)
        clkiln_error_set(CLKILN_ERROR_INVALID, "a program was compiled again", &err);
    check();
    clReleaseProgram(program);
    return took;
}

static double load_raw(void *state)
{
    hit *h = state;
    cl_device_id device = clkiln_device_cl(clkiln_context_device(ctx));
    double start = now_us();
    cl_program program = clCreateProgramWithBinary(clkiln_context_cl(ctx), 1, &device, &h->size,
                                                   (const unsigned char **)&h->binary, NULL, NULL);
    check_cl(clBuildProgram(program, 1, &device, "", NULL, NULL));
    double took = now_us() - start;
    clReleaseProgram(program);
    return took;
}

static void compare_hit(const char *row, const char *text, const char *options)
{
    hit h = {text, options};
    cl_program first = clkiln_cl_program_new(clkiln_context_cl(ctx), text, options, NULL, &err);
    clkiln_program_source *source = clkiln_program_source_new(text, &err);
    clkiln_program *program = clkiln_program_new(ctx, source, options, &err);
    h.binary = clkiln_program_binary(program, &h.size, &err);
    check();
    clReleaseProgram(first);
    clkiln_program_unref(program);
    clkiln_program_source_unref(source);
    COMPARE(row, 21, {"clkiln", hit_ours, &h}, {"raw load", load_raw, &h});
    clkiln_free(h.binary);
}

static void require_hit(const char *text, const char *options, bool hits)
{
    clkiln_program_source *source = clkiln_program_source_new(text, &err);
    clkiln_explanation *why = clkiln_cache_explain(ctx, source, options, &err);
    if (why && why->hit != hits)
        clkiln_error_set(CLKILN_ERROR_INVALID, "the cache does not follow the edits to a header", &err);
    clkiln_free(why);
    clkiln_program_source_unref(source);
    check();
}

void bench_includes(void)
{
    compare_hit("disk hit for a raw host", COPY_KERNELS, "-D SALT=0");
    const char *text = write_large_source(), *options = "-I . -D FOLDER=.";
    compare_hit("disk hit, 1.3 MB with computed includes", text, options);
    for (int i = 0; i < HEADERS; i++) {
        write_header(i, 1);
        require_hit(text, options, false);
        write_header(i, 0);
        require_hit(text, options, true);
    }
}
