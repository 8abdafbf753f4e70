/* Between the host and the device. */
#include "bench/bench.h"

#include <stdlib.h>
#include <string.h>

typedef struct transfer {
    clkiln_mat *mat;
    char *host;
    size_t host_step;
    bool reading;
    int count;
} transfer;

static double move_ours(void *state)
{
    const transfer *t = state;
    double start = now_us();
    for (int i = 0; i < t->count; i++)
        (void)(t->reading ? clkiln_mat_read(queue, t->mat, t->host, t->host_step, &err)
                          : clkiln_mat_write(queue, t->mat, t->host, t->host_step, &err));
    return (now_us() - start) / t->count;
}

/* A write is waited for, as clkiln's is: a blocking one may return before the device has the data. */
static double move_raw(void *state)
{
    const transfer *t = state;
    cl_command_queue on = clkiln_queue_cl(queue);
    cl_mem buffer = clkiln_mat_cl(t->mat, &err);
    const size_t zero[3] = {0}, region[] = {clkiln_mat_cols(t->mat), clkiln_mat_rows(t->mat), 1},
                 step = clkiln_mat_step(t->mat);
    bool packed = step == region[0] && t->host_step == region[0];
    double start = now_us();
    for (int i = 0; i < t->count; i++) {
        if (t->reading)
            check_cl(packed ? clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, region[0] * region[1], t->host, 0, NULL, NULL)
                            : clEnqueueReadBufferRect(on, buffer, CL_TRUE, zero, zero, region, step, 0, t->host_step, 0,
                                                      t->host, 0, NULL, NULL));
        else
            check_cl((packed
                          ? clEnqueueWriteBuffer(on, buffer, CL_TRUE, 0, region[0] * region[1], t->host, 0, NULL, NULL)
                          : clEnqueueWriteBufferRect(on, buffer, CL_TRUE, zero, zero, region, step, 0, t->host_step, 0,
                                                     t->host, 0, NULL, NULL)) |
                     clFinish(on));
    }
    return (now_us() - start) / t->count;
}

static double move_opencv(void *state)
{
    const transfer *t = state;
    return opencv(NULL)->transfer(t->host, clkiln_mat_rows(t->mat), clkiln_mat_cols(t->mat), t->host_step,
                                  clkiln_mat_step(t->mat), t->reading, t->count);
}

typedef struct shape {
    const char *name;
    size_t rows, cols, host_padding, device_padding;
    bool pinned;
} shape;

static void compare_shape(const shape *s)
{
    size_t host_step = s->cols + s->host_padding, size = s->rows * host_step;
    clkiln_host_mat *pinned = s->pinned ? clkiln_host_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = size), &err) : NULL;
    char *ordinary = s->pinned ? NULL : malloc(size);
    transfer t = {
        clkiln_mat_new(ctx, CLKILN_MAT(.rows = s->rows, .cols = s->cols, .step = s->cols + s->device_padding), &err),
        s->pinned ? clkiln_host_mat_data(pinned) : ordinary, host_step, false,
        size < 1 << 20   ? 20
        : size < 1 << 25 ? 4
                         : 1};
    check();
    memset(t.host, 1, size);
    for (int reading = 0; reading < 2; reading++) {
        t.reading = reading;
        COMPARE(text_of("%s %s", reading ? "read" : "write", s->name), 15, {"clkiln", move_ours, &t},
                {"raw", move_raw, &t},
                {"OpenCV", opencv(clkiln_context_device(ctx)) && !s->pinned ? move_opencv : NULL, &t});
    }
    clkiln_mat_unref(t.mat);
    clkiln_host_mat_unref(pinned);
    free(ordinary);
}

enum {
    FRAMES = 150
};

static double stream_ours(void *unused)
{
    return 1e6 / strtod(strrchr(run_command(text_of("\"$BUILD_DIR/examples/stream\" %d", FRAMES)), ':') + 1, NULL);
}

static double stream_opencv(void *threads)
{
    return opencv(NULL)->stream(FRAMES, *(int *)threads);
}

void bench_transfers(void)
{
    static const shape shapes[] = {
        {"4 KB", 64, 64, 0, 0, false},
        {"300 KB", 480, 640, 0, 0, false},
        {"1 MB", 1000, 1000, 0, 0, false},
        {"2 MB", 1080, 1920, 0, 0, false},
        {"6 MB", 1080, 5760, 0, 0, false},
        {"16 MB", 4000, 4000, 0, 0, false},
        {"32 MB", 2160, 15360, 0, 0, false},
        {"256 MB", 8192, 32768, 0, 0, false},
        {"300 KB, odd steps", 479, 637, 3, 5, false},
        {"6 MB, odd host step", 1081, 5761, 7, 0, false},
        {"64 MB, odd steps", 8191, 8189, 3, 5, false},
        {"8 MB in rows of 16 B", 500000, 16, 16, 48, false},
        {"64 MB, pinned", 8192, 8192, 0, 0, true},
    };
    for (size_t i = 0; i < COUNT(shapes); i++)
        compare_shape(&shapes[i]);
    bool have_opencv = opencv(clkiln_context_device(ctx));
    COMPARE("a 4K frame up, inverted and down, in a stream", 3, {"clkiln", stream_ours, NULL},
            {"OpenCV", have_opencv ? stream_opencv : NULL, &(int){1}},
            {"OpenCV in 3 threads", have_opencv ? stream_opencv : NULL, &(int){3}});
}
