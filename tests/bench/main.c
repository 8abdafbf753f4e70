/* Usage: bench JSON-FILE [GROUP]... */
#include "bench/bench.h"

#include <dlfcn.h>
#include <jansson.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

clkiln_error *err;
clkiln_context *ctx;
clkiln_queue *queue;
const char *source_dir, *build_dir;
static json_t *rows;

void check(void)
{
    if (err) {
        fprintf(stderr, "bench: %s\n", clkiln_error_message(err));
        exit(EXIT_FAILURE);
    }
}

void check_cl(cl_int code)
{
    if (code != CL_SUCCESS)
        clkiln_error_set(CLKILN_ERROR_DRIVER, text_of("a raw OpenCL call gave %d", code), &err);
    check();
}

double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

char *text_of(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        abort();
    va_end(args);
    return text;
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        clkiln_error_set(CLKILN_ERROR_IO, path, &err);
    check();
}

char *run_command(const char *command)
{
    char *output = NULL;
    FILE *pipe = popen(command, "re"); /* NOLINT(cert-env33-c): the commands are this program's own */
    ssize_t size = pipe ? getdelim(&output, &(size_t){0}, '\0', pipe) : -1;
    if (!pipe || pclose(pipe) != 0)
        clkiln_error_set(CLKILN_ERROR_IO, text_of("this failed: %s\n%s", command, size > 0 ? output : ""), &err);
    check();
    if (size > 0)
        return output;
    free(output);
    return "";
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static char *duration(double us)
{
    return us < 1e3 ? text_of("%.3g us", us) : us < 1e6 ? text_of("%.3g ms", us / 1e3) : text_of("%.3g s", us / 1e6);
}

void report(const char *row, const char *const *names, const double *medians, size_t count)
{
    json_t *peers = json_object();
    printf("%-46s %9s", row, duration(medians[0]));
    for (size_t i = 1; i < count; i++) {
        if (isnan(medians[i]))
            continue;
        printf(" | %s %s (%.2fx)", names[i], duration(medians[i]), medians[i] / medians[0]);
        json_object_set_new(peers, names[i],
                            json_pack("{sf sf}", "median_us", medians[i], "ratio", medians[i] / medians[0]));
    }
    putchar('\n');
    fflush(stdout);
    json_array_append_new(rows, json_pack("{ss sf so}", "name", row, "median_us", medians[0], "peers", peers));
}

double last_ratio(const char *peer)
{
    double ratio = NAN;
    json_unpack(json_array_get(rows, json_array_size(rows) - 1), "{s{s{sF}}}", "peers", peer, "ratio", &ratio);
    return ratio;
}

/* After another context has run, a GPU takes up to a millisecond to come back to this one. */
static void wake_device(void)
{
    static clkiln_mat *mat;
    mat = mat ? mat : clkiln_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = 64), &err);
    clkiln_mat_fill(queue, mat, &(double){0}, 1, &err);
    clkiln_mat_read(queue, mat, (char[64]){0}, 0, &err);
}

void compare(const char *row, int rounds, const contender *contenders, size_t count)
{
    double *samples = calloc(count * (size_t)rounds, sizeof *samples), *medians = calloc(count, sizeof *medians);
    const char **names = calloc(count, sizeof *names);
    /* Round -1 warms up. The order turns, so that no contender always follows the same one. */
    for (int round = -1; round < rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            size_t i = (turn + (size_t)(round + 1)) % count;
            wake_device();
            double took = contenders[i].sample ? contenders[i].sample(contenders[i].state) : NAN;
            check();
            if (round >= 0)
                samples[i * (size_t)rounds + (size_t)round] = took;
        }
    }
    for (size_t i = 0; i < count; i++) {
        names[i] = contenders[i].name;
        medians[i] = contenders[i].sample ? median(samples + i * (size_t)rounds, (size_t)rounds) : NAN;
    }
    report(row, names, medians, count);
    free(names);
    free(medians);
    free(samples);
}

const opencv_peer *opencv(const clkiln_device *device)
{
#ifdef HAVE_OPENCV
    static int opened = -1;
    if (opened < 0)
        opened = opencv_functions.open(device);
    return opened ? &opencv_functions : NULL;
#else
    return NULL;
#endif
}

const void *npp_symbol(const char *name)
{
    const char *path = text_of("%s/tests/peers/npp.so", build_dir);
    if (!strstr(clkiln_device_name(clkiln_context_device(ctx)), "NVIDIA") || access(path, F_OK) != 0)
        return NULL;
    void *module = dlopen(path, RTLD_NOW);
    if (!module)
        fprintf(stderr, "NPP is left out: %s\n", dlerror());
    return module ? dlsym(module, name) : NULL;
}

static const struct {
    const char *name;
    void (*run)(void);
    bool by_default;
} groups[] = {
    {"launch", bench_launch, true},
    {"cache", bench_cache, true},
    {"includes", bench_includes, true},
    {"startup", bench_startup, true},
    {"steady", bench_steady, true},
    {"transfers", bench_transfers, true},
    {"exec", bench_exec, true},
    {"precompile", bench_precompile, false},
    {"checked", bench_checked, false},
    {"darktable", bench_darktable, false},
    {"sweep", bench_sweep, false},
    {"primitives", bench_primitives, false},
    {"first-calls", bench_first_calls, false},
    {"formulas", bench_formulas, false},
    {"pipelines", bench_pipelines, true},
    {"graphs", bench_graphs, true},
    {"arrays", bench_arrays, true},
    {"conjugate-gradients", bench_conjugate_gradients, true},
};

/* OpenCV's large box filters overflow the usual stack of PoCL's threads. */
static void give_threads_large_stacks(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 20);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--child") == 0)
        return startup_child(argc - 2, argv + 2);
    if (argc == 4 && strcmp(argv[1], "--first-frame") == 0)
        return first_frame_child(argv[2], argv[3]);
    source_dir = getenv("SOURCE_DIR");
    build_dir = getenv("BUILD_DIR");
    FILE *results = argc > 1 && source_dir && build_dir ? fopen(argv[1], "we") : NULL;
    char *scratch = text_of("%s/clkiln-bench-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!results || !mkdtemp(scratch) || chdir(scratch) != 0) {
        fputs("run it with make bench\n", stderr);
        return EXIT_FAILURE;
    }
    /* Drivers read their settings once, so this group is run alone. */
    bool is_cold = argc == 3 && strcmp(argv[2], "first-calls") == 0;
    /* Kept caches spare a second run of the primitives its compiling. */
    const char *kept = getenv("KEEP_CACHES"), *caches = kept && !is_cold ? kept : scratch;
    setenv("XDG_CACHE_HOME", caches, 1);
    setenv("CUDA_CACHE_PATH", text_of("%s/cuda", caches), 1);
    setenv("CLKILN_BINARY_PATH", text_of("%s/cache", caches), 1);
    setenv("CLKILN_SYSTEM_PATH", "", 1);
    if (is_cold)
        setenv("CUDA_CACHE_DISABLE", "1", 1);

    give_threads_large_stacks();
    ctx = clkiln_context_new(NULL, &err);
    queue = clkiln_context_queue(ctx);
    check();
    const clkiln_device *device = clkiln_context_device(ctx);
    const char *driver = clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION);
    printf("%s, %s %s. Medians of clkiln, then of each peer with its time over clkiln's.\n", clkiln_device_name(device),
           clkiln_device_platform(device)->name, driver);
    rows = json_array();
    for (size_t i = 0; i < COUNT(groups); i++) {
        bool wanted = argc == 2 && groups[i].by_default;
        for (int arg = 2; arg < argc; arg++)
            wanted |= strcmp(argv[arg], groups[i].name) == 0;
        if (wanted)
            groups[i].run();
    }
    json_dumpf(json_pack("{ss ss sO}", "device", clkiln_device_name(device), "driver_version", driver, "rows", rows),
               results, JSON_INDENT(1) | JSON_REAL_PRECISION(5));
    clkiln_context_unref(ctx);
    setenv("SCRATCH", scratch, 1);
    run_command("rm -rf \"$SCRATCH\"");
    return fclose(results) != 0 || json_array_size(rows) == 0;
}
