/* Solves A x = 1 by conjugate gradients, where A is the sparse matrix of Poisson's equation on a square grid. An
 * iteration is a graph, and its scalars stay on the device, so the host waits only to look at the residual now and
 * then. Usage: conjugate-gradients SIDE [MAX-ITERATIONS]. Prints x, and a summary on the standard error. */
#include <clkiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_SIDE = 20000, /* so that an int counts the matrix's values */
    CHECK_EVERY = 50
};
#define TOLERANCE 1e-6

static const char text[] =
    "kernel void multiply(global const int *starts, global const int *columns, global const float *values,\n"
    "                     global const float *p, global float *q, int n) {\n"
    "    int row = get_global_id(0);\n"
    "    if (row >= n) return;\n"
    "    float sum = 0;\n"
    "    for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * p[columns[k]];\n"
    "    q[row] = sum;\n"
    "}\n";

typedef struct solver {
    size_t n;
    clkiln_mat *starts, *columns, *values; /* A, in compressed sparse rows */
    clkiln_mat *x, *r, *p;                 /* the solution, the residual, and the direction of the search */
    clkiln_mat *rr;                        /* r . r after the latest iteration */
} solver;

static void make_matrix(clkiln_context *ctx, solver *s, int side, clkiln_error **err)
{
    int *starts = calloc(s->n + 1, sizeof *starts), *columns = calloc(5 * s->n, sizeof *columns), count = 0;
    float *values = calloc(5 * s->n, sizeof *values);
    if (!starts || !columns || !values)
        clkiln_error_set(CLKILN_ERROR_MEMORY, "the matrix is too large", err);
    for (int i = 0; starts && columns && values && i < side * side; i++) {
        const int neighbours[] = {i - side, i % side ? i - 1 : -1, i, (i + 1) % side ? i + 1 : -1, i + side};
        for (int k = 0; k < 5; k++) {
            if (neighbours[k] >= 0 && neighbours[k] < side * side) {
                columns[count] = neighbours[k];
                values[count++] = neighbours[k] == i ? 4.0F : -1.0F;
            }
        }
        starts[i + 1] = count;
    }
    s->starts = clkiln_array_new(ctx, CLKILN_S32C1, s->n + 1, starts, err);
    s->columns = clkiln_array_new(ctx, CLKILN_S32C1, (size_t)count, columns, err);
    s->values = clkiln_array_new(ctx, CLKILN_F32C1, (size_t)count, values, err);
    free(values);
    free(columns);
    free(starts);
}

static clkiln_mat *vector(clkiln_context *ctx, size_t n, double value, clkiln_error **err)
{
    clkiln_mat *array = clkiln_array_new(ctx, CLKILN_F32C1, n, NULL, err);
    clkiln_mat_fill(clkiln_context_queue(ctx), array, &value, 1, err);
    return array;
}

/* The divisions are guarded, because an exact solution leaves a residual of 0. */
static clkiln_graph *record_iteration(clkiln_context *ctx, solver *s, clkiln_error **err)
{
    clkiln_queue *queue = clkiln_context_queue(ctx);
    clkiln_program_source *source = clkiln_program_source_new(text, err);
    clkiln_kernel *multiply = clkiln_kernel_new(ctx, "multiply", source, NULL, err);
    const clkiln_operand x = CLKILN_IN("x", s->x), r = CLKILN_IN("r", s->r), p = CLKILN_IN("p", s->p);

    clkiln_graph_begin(queue, err);
    clkiln_mat *q = clkiln_array_new(ctx, CLKILN_F32C1, s->n, NULL, err);
    clkiln_mat *before = NULL; /* the length of the step, and 1 / (r . r) */
    clkiln_launch(queue, multiply,
                  CLKILN_LAUNCH(.at_least = {s->n}, CLKILN_ARGS(s->starts, s->columns, s->values, s->p, q, s->n)), err);
    clkiln_reduce(queue,
                  CLKILN_REDUCE(.code = "pq = p * q; rr = r * r", CLKILN_OPERANDS(p, CLKILN_IN("q", q), r),
                                CLKILN_TOTALS(CLKILN_TOTAL("pq", CLKILN_SUM, CLKILN_F32),
                                              CLKILN_TOTAL("rr", CLKILN_SUM, CLKILN_F32)),
                                CLKILN_RESULTS("pq > 0 ? rr / pq : 0", "rr > 0 ? 1 / rr : 0"), .to_device = &before),
                  err);
    clkiln_map(queue,
               CLKILN_MAP(.code = "float step = before[0]; new_x = x + step * p; new_r = r - step * q",
                          CLKILN_OPERANDS(x, r, p, CLKILN_IN("q", q), CLKILN_TABLE("before", before),
                                          CLKILN_OUT("new_x", &s->x, 0), CLKILN_OUT("new_r", &s->r, 0))),
               err);
    clkiln_reduce(queue,
                  CLKILN_REDUCE(.code = "r * r", CLKILN_OPERANDS(r),
                                CLKILN_TOTALS(CLKILN_TOTAL("rr", CLKILN_SUM, CLKILN_F32)), .to_device = &s->rr),
                  err);
    clkiln_map(queue,
               CLKILN_MAP(.code = "float turn = rr[0] * before[1]; new_p = r + turn * p",
                          CLKILN_OPERANDS(r, p, CLKILN_TABLE("rr", s->rr), CLKILN_TABLE("before", before),
                                          CLKILN_OUT("new_p", &s->p, 0))),
               err);
    clkiln_graph *graph = clkiln_graph_end(queue, CLKILN_GRAPH(CLKILN_KEEP(s->rr)), err);

    clkiln_mat_unref(before);
    clkiln_mat_unref(q);
    clkiln_kernel_unref(multiply);
    clkiln_program_source_unref(source);
    return graph;
}

static double now_us(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* The first iteration is not timed, because a driver may compile during it. */
static void solve(clkiln_queue *queue, clkiln_graph *iteration, const solver *s, long limit, clkiln_error **err)
{
    double start = 0, rr = INFINITY;
    long done = 0;
    while (!*err && done < limit && sqrt(rr / (double)s->n) > TOLERANCE) {
        clkiln_graph_run(queue, iteration, NULL, err);
        if (done++ % CHECK_EVERY == 0 || done == limit)
            clkiln_read_doubles(queue, s->rr, &rr, 1, err);
        start = done == 1 ? now_us() : start;
    }
    if (!*err)
        fprintf(stderr, "%ld iterations of %zu launches, relative residual %.2g, microseconds for each: %.1f\n", done,
                clkiln_graph_count(iteration, CLKILN_GRAPH_LAUNCHES), sqrt(rr / (double)s->n),
                (now_us() - start) / fmax((double)done - 1, 1));
}

int main(int argc, char **argv)
{
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 0, limit = argc > 2 ? strtol(argv[2], NULL, 10) : 100000;
    if (side < 1 || side > MAX_SIDE || limit < 1) {
        fprintf(stderr, "usage: conjugate-gradients SIDE [MAX-ITERATIONS], with a side from 1 to %d\n", MAX_SIDE);
        return 2;
    }
    clkiln_error *err = NULL;
    clkiln_context *ctx = clkiln_context_new(NULL, &err);
    clkiln_queue *queue = clkiln_context_queue(ctx);
    solver s = {.n = (size_t)(side * side)};
    make_matrix(ctx, &s, (int)side, &err);
    s.x = vector(ctx, s.n, 0, &err);
    s.r = vector(ctx, s.n, 1, &err);
    s.p = vector(ctx, s.n, 1, &err);
    clkiln_graph *iteration = record_iteration(ctx, &s, &err);
    solve(queue, iteration, &s, limit, &err);

    float *x = malloc(s.n * sizeof *x);
    clkiln_status status = clkiln_mat_read(queue, s.x, x, 0, &err);
    for (size_t i = 0; status == CLKILN_OK && x && i < s.n; i++)
        printf("%.9g\n", x[i]);
    if (status != CLKILN_OK)
        fprintf(stderr, "conjugate-gradients: %s\n", clkiln_error_message(err));
    free(x);
    clkiln_error_free(err);
    clkiln_graph_unref(iteration);
    clkiln_mat *const arrays[] = {s.starts, s.columns, s.values, s.x, s.r, s.p, s.rr};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        clkiln_mat_unref(arrays[i]);
    clkiln_context_unref(ctx);
    return status != CLKILN_OK;
}
