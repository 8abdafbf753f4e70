/* Benchmarks of clkiln beside raw OpenCL and OpenCV. The contenders of a row take turns, and their medians are shown.
 */
#ifndef BENCH_H
#define BENCH_H

#include <clkiln/interop.h>

CLKILN_BEGIN_DECLS

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A copy with the parameters of OpenCV's ReadOnlyNoSize and WriteOnly, and a second kernel to keep it company. */
#define COPY_KERNELS                                                                                                 \
    "kernel void copy(global const uchar *a, int a_step, int a_offset, global uchar *b, int b_step, int b_offset,\n" \
    "                 int rows, int cols) {\n"                                                                       \
    "    int x = get_global_id(0), y = get_global_id(1);\n"                                                          \
    "    if (x < cols && y < rows) b[b_offset + y * b_step + x] = a[a_offset + y * a_step + x] + SALT;\n"            \
    "}\n"                                                                                                            \
    "kernel void bench_scale(global float *a, float k) { a[get_global_id(0)] *= k + SALT; }\n"

typedef struct contender {
    const char *name;
    double (*sample)(void *state); /* microseconds; NULL leaves the contender out */
    void *state;
} contender;

/* The first contender is clkiln, which the others are divided by. */
void compare(const char *row, int rounds, const contender *contenders, size_t count);
#define COMPARE(row, rounds, ...) \
    compare(row, rounds, (const contender[]){__VA_ARGS__}, COUNT(((const contender[]){__VA_ARGS__})))
/* For medians that were taken elsewhere; NAN leaves one out. */
void report(const char *row, const char *const *names, const double *medians, size_t count);
/* A peer's time over clkiln's in the last row, or NAN. */
double last_ratio(const char *peer);
double median(double *values, size_t count);

double now_us(void);
/* Never freed. */
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
void write_file(const char *path, const char *text);
/* Runs a shell command that must succeed, and returns what it printed. */
char *run_command(const char *command);

/* Any error ends the run. */
extern clkiln_error *err;
void check(void);
void check_cl(cl_int code);

/* The context of the run, in a scratch folder that is also the working folder. */
extern clkiln_context *ctx;
extern clkiln_queue *queue;
extern const char *source_dir, *build_dir;

cl_program raw_build(const char *text, const char *options);
/* The work-group that clkiln picks for an image, for the peers to use too. */
const size_t *image_group(const clkiln_device *device);
void raw_copy(cl_command_queue on, cl_kernel kernel, cl_mem from, cl_mem to, int rows, int cols, int offset,
              const size_t *local);

void bench_launch(void);
void bench_cache(void);
void bench_checked(void);
void bench_exec(void);
void bench_includes(void);
void bench_startup(void);
void bench_darktable(void);
void bench_steady(void);
void bench_precompile(void);
void bench_primitives(void);
void bench_first_calls(void);
void bench_formulas(void);
void bench_pipelines(void);
void bench_graphs(void);
void bench_arrays(void);
void bench_conjugate_gradients(void);
void bench_sweep(void);
void bench_transfers(void);
/* The fresh process of bench_startup. */
int startup_child(int argc, char **argv);
/* The fresh process in which bench_pipelines times a first frame. */
int first_frame_child(const char *name, const char *route);

/* A symbol of tests/peers/npp.so, or NULL unless that has been made and the device is NVIDIA's. */
const void *npp_symbol(const char *name);

/* OpenCV, where it was built in. */
typedef struct opencv_peer {
    /* False, after saying so, unless OpenCV takes this very device. */
    bool (*open)(const clkiln_device *device);
    /* Each gives microseconds for one. */
    double (*launch)(const char *text, int side, const size_t *local, int count);
    double (*first_result)(const char *name, const char *text, const char *options, int side, const size_t *local);
    double (*transfer)(void *host, size_t rows, size_t cols, size_t host_step, size_t device_step, bool reading,
                       int count);
    double (*stream)(int frames, int threads);
} opencv_peer;

/* NULL without OpenCV. */
const opencv_peer *opencv(const clkiln_device *device);
extern const opencv_peer opencv_functions;

CLKILN_END_DECLS
#endif
