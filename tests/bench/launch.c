/* The cost of a launch, of getting a kernel, of a new image size, of a temporary, and of a fill. */
#include "bench/bench.h"

#include <stdlib.h>

#define TEXT "#define SALT 0\n" COPY_KERNELS

enum {
    BATCH = 1000,
    SIDE = 8,
    TEMPORARY_SIDE = 2896 /* 8 MB */
};

static clkiln_kernel *kernel;
static cl_kernel raw_kernel;
static const size_t *group;

/* Two sets of matrices that differ in every parameter. */
static clkiln_mat *from[2], *to[2];
static cl_mem raw_from[2], raw_to[2];

static clkiln_mat *matrix(size_t rows, size_t cols)
{
    return clkiln_mat_new(ctx, CLKILN_MAT(.rows = rows, .cols = cols), &err);
}

static cl_mem raw_buffer(size_t size)
{
    return clCreateBuffer(clkiln_context_cl(ctx), CL_MEM_READ_WRITE, size, NULL, NULL);
}

static void copy(clkiln_mat *a, clkiln_mat *b)
{
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = b, CLKILN_ARGS(clkiln_arg_mat(a, CLKILN_NO_SIZE), b)), &err);
}

static double finish_since(double start, int count)
{
    clkiln_queue_finish(queue, &err);
    return (now_us() - start) / count;
}

static double launch_ours(void *changing)
{
    double start = now_us();
    for (int i = 0; i < BATCH; i++)
        copy(from[changing && i % 2], to[changing && i % 2]);
    return finish_since(start, BATCH);
}

static double launch_one_by_one(void *unused)
{
    double start = now_us();
    for (int i = 0; i < BATCH; i++) {
        CLKILN_KERNEL_SET(kernel, CLKILN_KERNEL_SET(kernel, 0, clkiln_arg_mat(from[0], CLKILN_NO_SIZE), &err), to[0],
                          &err);
        clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = to[0]), &err);
    }
    return finish_since(start, BATCH);
}

static double launch_raw(void *changing)
{
    double start = now_us();
    for (int i = 0; i < BATCH; i++) {
        int set = changing && i % 2;
        raw_copy(clkiln_queue_cl(queue), raw_kernel, raw_from[set], raw_to[set], SIDE - set, SIDE - set, set, group);
    }
    return finish_since(start, BATCH);
}

static double launch_opencv(void *peer)
{
    return ((const opencv_peer *)peer)->launch(TEXT, SIDE, group, BATCH);
}

static double get_kernel(void *source)
{
    double start = now_us();
    for (int i = 0; i < BATCH; i++)
        clkiln_kernel_unref(
            clkiln_kernel_new(ctx, "copy", source, "-D rowsPerWI=1 -D cn=1 -D srcT1_C1=uchar -DdstT_C1=uchar", &err));
    return (now_us() - start) / BATCH;
}

static double launch_new_size(void *raw)
{
    static int turns[2];
    int turn = turns[raw != NULL]++, rows = 60 + 6 * turn, cols = 100 + 14 * turn;
    clkiln_mat *a = matrix((size_t)rows, (size_t)cols), *b = matrix((size_t)rows, (size_t)cols);
    clkiln_mat_copy(queue, a, b, &err);
    clkiln_queue_finish(queue, &err);
    double start = now_us();
    if (raw)
        raw_copy(clkiln_queue_cl(queue), raw_kernel, clkiln_mat_cl(a, &err), clkiln_mat_cl(b, &err), rows, cols, 0,
                 NULL);
    else
        copy(a, b);
    double took = finish_since(start, 1);
    clkiln_mat_unref(a);
    clkiln_mat_unref(b);
    return took;
}

typedef struct temporaries {
    bool raw, waits, used;
} temporaries;

/* The kernel touches a corner only, so the buffer is most of what is timed. */
static double use_temporaries(void *state)
{
    const temporaries *how = state;
    const size_t size = (size_t)TEMPORARY_SIDE * TEMPORARY_SIDE;
    const int count = 50;
    double start = now_us();
    for (int i = 0; i < count; i++) {
        cl_mem buffer = how->raw ? raw_buffer(size) : NULL;
        clkiln_mat *mat = how->raw ? NULL : matrix(TEMPORARY_SIDE, TEMPORARY_SIDE);
        if (how->used && how->raw)
            raw_copy(clkiln_queue_cl(queue), raw_kernel, buffer, raw_to[0], SIDE, SIDE, 0, group);
        else if (how->used)
            copy(mat, to[0]);
        if (how->waits)
            clkiln_queue_finish(queue, &err);
        if (buffer)
            clReleaseMemObject(buffer);
        clkiln_mat_unref(mat);
    }
    return finish_since(start, count);
}

static double fill(void *mat)
{
    double start = now_us();
    for (int i = 0; i < 5; i++)
        clkiln_mat_fill(queue, mat, (double[]){1, 2, 3}, clkiln_type_channels(clkiln_mat_type(mat)), &err);
    return finish_since(start, 5);
}

static double fill_raw(void *mat)
{
    double start = now_us();
    for (int i = 0; i < 5; i++)
        check_cl(clEnqueueFillBuffer(clkiln_queue_cl(queue), clkiln_mat_cl(mat, &err), "\1\2\3\4", 4, 0,
                                     (size_t)4096 * 4096 * 3, 0, NULL, NULL));
    return finish_since(start, 5);
}

static void compare_fills(void)
{
    clkiln_mat *whole = clkiln_mat_new(ctx, CLKILN_MAT(.rows = 4096, .cols = 4096, .type = CLKILN_U8C3), &err);
    clkiln_mat *view = clkiln_mat_view(whole, 1, 1, 4093, 4095, &err);
    clkiln_mat *bytes =
        clkiln_mat_reshape(whole, CLKILN_MAT(.rows = 4096, .cols = (size_t)3 * 4096, .type = CLKILN_U8C1), &err);
    COMPARE("fill 48 MB of u8c1", 11, {"clkiln", fill, bytes}, {"raw 4-byte pattern", fill_raw, whole});
    COMPARE("fill an odd view of 48 MB of u8c3", 11, {"clkiln", fill, view}, {"raw 4-byte pattern", fill_raw, whole});
    clkiln_mat_unref(bytes);
    clkiln_mat_unref(view);
    clkiln_mat_unref(whole);
}

void bench_launch(void)
{
    const opencv_peer *peer = opencv(clkiln_context_device(ctx));
    clkiln_program_source *source = clkiln_program_source_new(TEXT, &err);
    clkiln_program_source *long_source = clkiln_program_source_new(text_of("//%0*d\n" TEXT, 4 << 20, 0), &err);
    kernel = clkiln_kernel_new(ctx, "copy", source, NULL, &err);
    raw_kernel = clCreateKernel(raw_build(TEXT, ""), "copy", NULL);
    group = image_group(clkiln_context_device(ctx));
    for (size_t set = 0; set < 2; set++) {
        from[set] = clkiln_mat_view(matrix(SIDE, SIDE + set), set, 0, SIDE - set, SIDE - set, &err);
        to[set] = clkiln_mat_view(matrix(SIDE, SIDE + set), set, 0, SIDE - set, SIDE - set, &err);
        raw_from[set] = raw_buffer((size_t)SIDE * SIDE);
        raw_to[set] = raw_buffer((size_t)SIDE * SIDE);
    }
    check();
    COMPARE("launch, 8 parameters", 101, {"clkiln", launch_ours, NULL}, {"raw", launch_raw, NULL},
            {"OpenCV", peer ? launch_opencv : NULL, (void *)peer});
    COMPARE("launch, every argument changing", 101, {"clkiln", launch_ours, "yes"}, {"raw", launch_raw, "yes"});
    COMPARE("launch, arguments set one by one", 101, {"clkiln", launch_one_by_one, NULL}, {"raw", launch_raw, NULL});
    COMPARE("get a kernel from memory, 300 B of source", 21, {"clkiln", get_kernel, source},
            {"a raw launch", launch_raw, NULL});
    COMPARE("get a kernel from memory, 4 MB of source", 21, {"clkiln", get_kernel, long_source},
            {"a raw launch", launch_raw, NULL});
    COMPARE("first launch on a new image size", 11, {"clkiln", launch_new_size, NULL},
            {"raw, NULL work-group", launch_new_size, "raw"});
    COMPARE("8 MB temporary: make, launch, release", 21,
            {"clkiln", use_temporaries, &(temporaries){false, false, true}},
            {"raw", use_temporaries, &(temporaries){true, false, true}});
    COMPARE("8 MB temporary: make, launch, wait, release", 21,
            {"clkiln", use_temporaries, &(temporaries){false, true, true}},
            {"raw", use_temporaries, &(temporaries){true, true, true}});
    COMPARE("8 MB temporary: make, release", 21, {"clkiln", use_temporaries, &(temporaries){false, false, false}},
            {"raw", use_temporaries, &(temporaries){true, false, false}});
    compare_fills();
}
