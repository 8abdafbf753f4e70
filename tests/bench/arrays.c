/* Axpy, dot product and scan on arrays of floats, and conjugate gradients. The peers run in processes of their own. The
 * floor is the time in which the device's faster copy moves as many bytes as the operation must. */
#include "bench/bench.h"

#include <clkiln.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 9,
    SAMPLE_US = 4000,
    PICTURE_COLS = 1000,
    ITERATIONS = 100
};

typedef enum operation {
    AXPY,
    DOT,
    SCAN,
    KERNEL_COPY,
    DRIVER_COPY
} operation;

static const struct {
    const char *name;
    double copies; /* how many copies of an array move as many bytes */
} operations[] = {[AXPY] = {"axpy", 1.5}, [DOT] = {"dot", 1}, [SCAN] = {"scan", 1}};

typedef struct call {
    operation operation;
    clkiln_mat *x, *y, *total;
    size_t count; /* in one sample */
    double samples[ROUNDS];
} call;

static void run(call *c)
{
    const clkiln_operand x = CLKILN_IN("x", c->x), y = CLKILN_IN("y", c->y), out = CLKILN_OUT("out", &c->y, 0);
    if (c->operation == AXPY)
        clkiln_map(queue, CLKILN_MAP(.code = "a * x + y", CLKILN_OPERANDS(CLKILN_SCALAR("a", 0.5), x, y, out)), &err);
    else if (c->operation == DOT)
        clkiln_reduce(queue,
                      CLKILN_REDUCE(.code = "x * y", CLKILN_OPERANDS(x, y),
                                    CLKILN_TOTALS(CLKILN_TOTAL("dot", CLKILN_SUM, CLKILN_F32)), .to_device = &c->total),
                      &err);
    else if (c->operation == SCAN)
        clkiln_scan(queue,
                    CLKILN_SCAN(.summand = "x", .code = "s", CLKILN_OPERANDS(x, CLKILN_PARTIAL("s", CLKILN_F32), out)),
                    &err);
    else if (c->operation == KERNEL_COPY)
        clkiln_copy(queue, c->x, NULL, &c->y, &err);
    else
        clkiln_mat_copy(queue, c->x, c->y, &err);
}

static double sample(call *c, size_t count)
{
    double start = now_us();
    for (size_t i = 0; i < count; i++)
        run(c);
    clkiln_queue_finish(queue, &err);
    check();
    return (now_us() - start) / (double)count;
}

/* The calls take turns, so that a change in the machine's load affects all of them. */
static void measure(call *calls, size_t count, double *medians)
{
    for (call *c = calls; c < calls + count; c++) {
        sample(c, 1);
        c->count = (size_t)fmin(fmax(SAMPLE_US / sample(c, 1), 3), 500);
    }
    for (size_t round = 0; round < ROUNDS; round++)
        for (call *c = calls; c < calls + count; c++)
            c->samples[round] = sample(c, c->count);
    for (size_t i = 0; i < count; i++) {
        medians[i] = median(calls[i].samples, ROUNDS);
        clkiln_mat_unref(calls[i].total);
    }
}

/* A peer prints "ROW: MICROSECONDS" for each row that it has. */
static double time_in(const char *output, const char *row)
{
    const char *label = text_of("%s: ", row), *found = strstr(output, label);
    return found ? strtod(found + strlen(label), NULL) : NAN;
}

/* Peers are given the device by its name, because they may bring a loader that lists the devices in another order. */
static const char *run_peer(const char *condition, const char *command, const char *arguments)
{
    setenv("DEVICE_NAME", clkiln_device_name(clkiln_context_device(ctx)), 1);
    return run_command(text_of("if %s 2>/dev/null; then %s %s; fi", condition, command, arguments));
}

static const char *run_pyopencl(const char *arguments)
{
    return run_peer("\"$PYTHON\" -c 'import pyopencl'",
                    "\"$PYTHON\" \"$SOURCE_DIR/tests/bench/pyopencl-arrays.py\" \"$DEVICE_NAME\"", arguments);
}

static const char *run_if_made(const char *name, const char *arguments)
{
    const char *program = text_of("\"$BUILD_DIR/tests/peers/%s\"", name);
    return run_peer(text_of("test -x %s", program), program, arguments);
}

typedef struct peer_outputs {
    const char *pyopencl, *boost, *cub;
} peer_outputs;

static void compare_at(size_t length, const peer_outputs *peers)
{
    clkiln_mat *arrays[2], *pictures[2];
    for (size_t i = 0; i < 2; i++) {
        arrays[i] = clkiln_array_new(ctx, CLKILN_F32C1, length, NULL, &err);
        pictures[i] =
            clkiln_mat_reshape(arrays[i], CLKILN_MAT(.rows = length / PICTURE_COLS, .cols = PICTURE_COLS), &err);
        clkiln_mat_fill(queue, arrays[i], &(double){0.25}, 1, &err);
    }
    for (operation what = AXPY; what <= SCAN; what++) {
        call calls[] = {{what, arrays[0], arrays[1]},
                        {what, pictures[0], pictures[1]},
                        {KERNEL_COPY, arrays[0], arrays[1]},
                        {DRIVER_COPY, arrays[0], arrays[1]}};
        double own[COUNT(calls)];
        measure(calls, COUNT(calls), own);
        const char *row = text_of("%s %zu", operations[what].name, length);
        const double times[] = {own[0],
                                own[1],
                                fmin(own[2], own[3]) * operations[what].copies,
                                time_in(peers->pyopencl, row),
                                time_in(peers->boost, row),
                                time_in(peers->cub, row)};
        report(row, (const char *[]){"clkiln", "picture", "floor", "PyOpenCL", "Boost.Compute", "CUB"}, times,
               COUNT(times));
    }
    for (size_t i = 0; i < 2; i++) {
        clkiln_mat_unref(pictures[i]);
        clkiln_mat_unref(arrays[i]);
    }
}

/* The example ends by telling the time of an iteration. */
static void compare_conjugate_gradients(size_t side, const char *pyopencl)
{
    const char *row = text_of("conjugate gradients %zu", side * side);
    double samples[3];
    for (size_t i = 0; i < COUNT(samples); i++)
        samples[i] = time_in(run_command(text_of("\"$BUILD_DIR/examples/conjugate-gradients\" %zu %d 2>&1 >/dev/null",
                                                 side, ITERATIONS)),
                             "microseconds for each");
    report(row, (const char *[]){"clkiln", "PyOpenCL"},
           (const double[]){median(samples, COUNT(samples)), time_in(pyopencl, row)}, 2);
}

void bench_arrays(void)
{
    const char *lengths = "1000 1000000 100000000";
    bool is_nvidia = strstr(clkiln_device_platform(clkiln_context_device(ctx))->name, "NVIDIA");
    const peer_outputs peers = {run_pyopencl(lengths),
                                run_if_made("boost-compute", text_of("\"$DEVICE_NAME\" %s", lengths)),
                                is_nvidia ? run_if_made("cub", lengths) : ""};
    char *rest = text_of("%s", lengths);
    for (size_t length; (length = strtoul(rest, &rest, 10)) != 0;)
        compare_at(length, &peers);
}

void bench_conjugate_gradients(void)
{
    const char *pyopencl = run_pyopencl(text_of("cg %d 100 1000", ITERATIONS));
    compare_conjugate_gradients(100, pyopencl);
    compare_conjugate_gradients(1000, pyopencl);
}
