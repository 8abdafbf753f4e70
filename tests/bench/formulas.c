/* Users' formulas on bytes and floats, each beside a copy of its first input. */
#include "bench/bench.h"

#include <clkiln.h>
#include <math.h>
#include <stdlib.h>

enum {
    ROUNDS = 9,
    SAMPLE_US = 4000
};

typedef enum skeleton {
    COPY,
    MAP,
    REDUCE,
    STENCIL,
    RESAMPLE,
    SCAN
} skeleton;

typedef struct formula {
    const char *name;
    skeleton skeleton;
    clkiln_type type;
    const char *code, *first;
    size_t side;
    clkiln_depth partial;
} formula;

static const formula formulas[] = {
    {"blend", MAP, CLKILN_U8C3, "a * k + b * (1 - k)"},
    {"blend", MAP, CLKILN_F32C1, "a * k + b * (1 - k)"},
    {"threshold", MAP, CLKILN_U8C1, "abs(a - b) > n ? 255 : 0"},
    {"integer gain", MAP, CLKILN_U8C1, "(a * n + b * (256 - n) + 128) >> 8"},
    {"ratio", MAP, CLKILN_U8C1, "a * 255 / (b + 1)"},
    {"guarded ratio", MAP, CLKILN_U8C1, "a * 255 / b"},
    {"variables", MAP, CLKILN_U8C1, "int d = a - b, s = d * d; y = s / 64 + min(a, b)"},
    {"table", MAP, CLKILN_U8C1, "t[a]"},
    {"vignette", MAP, CLKILN_U8C1, "a * (1 - ((col - 900) * (col - 900) + (row - 500) * (row - 500)) * 1e-8f)"},
    {"clamp", MAP, CLKILN_F32C1, "clamp(max(a, b) * k, 0.1f, 0.9f)"},
    {"magnitude", MAP, CLKILN_F32C1, "sqrt(a * a + b * b)"},
    {"squared error", REDUCE, CLKILN_U8C1, "(a - b) * (a - b)"},
    {"squared error", REDUCE, CLKILN_F32C1, "(a - b) * (a - b)"},
    {"Laplace", STENCIL, CLKILN_U8C1, "4 * s(0, 0) - s(-1, 0) - s(1, 0) - s(0, -1) - s(0, 1)", .side = 3},
    {"box 5x5", STENCIL, CLKILN_U8C1, "int v = 0; EACH_DY(j) EACH_DX(i) v += s(i, j); y = (2 * v + 25) / 50",
     .side = 5},
    {"heat", STENCIL, CLKILN_F32C1, "s(0, 0) + k * (s(-1, 0) + s(1, 0) + s(0, -1) + s(0, 1) - 4 * s(0, 0))", .side = 3},
    {"edges", STENCIL, CLKILN_U8C1, "abs(h(-1) + 2 * h(0) + h(1)) > k ? 255 : 0", "s(1) - s(-1)", 3, CLKILN_S32},
    {"waves", RESAMPLE, CLKILN_U8C3, "s(col * 0.9f + row * 0.1f, row)"},
    {"row means", SCAN, CLKILN_U8C1, "h / (col + 1)", "a"},
};

typedef struct call {
    formula f;
    clkiln_mat *a, *b, *table, *out;
    int count;
} call;

static void run(call *c)
{
    const formula *f = &c->f;
    const clkiln_operand a = CLKILN_IN("a", c->a), b = CLKILN_IN("b", c->b), s = CLKILN_SOURCE("s", c->a),
                         k = CLKILN_SCALAR("k", 0.25), n = CLKILN_SCALAR_OF("n", CLKILN_S32, 40),
                         h = CLKILN_PARTIAL("h", f->partial), y = CLKILN_OUT("y", &c->out, 0);
    if (f->skeleton == COPY)
        clkiln_copy(queue, c->a, NULL, &c->out, &err);
    else if (f->skeleton == MAP)
        clkiln_map(queue, CLKILN_MAP(.code = f->code, CLKILN_OPERANDS(a, b, k, n, CLKILN_TABLE("t", c->table), y)),
                   &err);
    else if (f->skeleton == REDUCE)
        clkiln_reduce(queue,
                      CLKILN_REDUCE(.code = f->code, CLKILN_OPERANDS(a, b),
                                    CLKILN_TOTALS(CLKILN_TOTAL("e", CLKILN_SUM, 0)), .to_device = &c->out),
                      &err);
    else if (f->skeleton == STENCIL)
        (f->first ? clkiln_separable : clkiln_stencil)(
            queue,
            CLKILN_STENCIL(.code = f->code, .across = f->first, .width = f->side, .height = f->side,
                           .operands = (clkiln_operand[]){s, k, y, h}, .operand_count = f->first ? 4 : 3),
            &err);
    else if (f->skeleton == RESAMPLE)
        clkiln_resample(queue, CLKILN_RESAMPLE(.code = f->code, .interpolation = CLKILN_LINEAR, CLKILN_OPERANDS(s, y)),
                        &err);
    else
        clkiln_scan(
            queue,
            CLKILN_SCAN(.code = f->code, .summand = f->first, .direction = CLKILN_ALONG_ROWS, CLKILN_OPERANDS(a, h, y)),
            &err);
}

static double sample(void *state)
{
    call *c = state;
    run(c);
    clkiln_queue_finish(queue, &err);
    double start = now_us();
    for (int i = 0; i < c->count; i++)
        run(c);
    clkiln_queue_finish(queue, &err);
    double each = (now_us() - start) / c->count;
    c->count = (int)fmin(fmax(SAMPLE_US / each, 3), 500);
    return each;
}

static clkiln_mat *noise(size_t rows, size_t cols, clkiln_type type, uint64_t seed)
{
    size_t count = rows * cols * clkiln_type_channels(type);
    void *data = malloc(rows * cols * clkiln_type_size(type));
    for (size_t i = 0; data && i < count; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        if (clkiln_type_depth(type) == CLKILN_F32)
            ((float *)data)[i] = (float)(seed >> 40) * 0x1p-24F;
        else
            ((uint8_t *)data)[i] = (seed >> 56) | 1;
    }
    clkiln_mat *mat = clkiln_mat_new(ctx, CLKILN_MAT(.rows = rows, .cols = cols, .type = type, .data = data), &err);
    free(data);
    return mat;
}

void bench_formulas(void)
{
    static const size_t sizes[][2] = {{480, 640}, {2160, 3840}, {8192, 8192}};
    bool is_cpu = clkiln_device_get_type(clkiln_context_device(ctx)) == CLKILN_DEVICE_CPU;
    for (size_t i = 0; i < COUNT(sizes) - is_cpu; i++) {
        for (const formula *f = formulas; f < formulas + COUNT(formulas); f++) {
            size_t rows = sizes[i][0], cols = sizes[i][1];
            call own = {*f, noise(rows, cols, f->type, 1), noise(rows, cols, f->type, 2), noise(1, 256, CLKILN_U8C1, 3),
                        .count = 1};
            call copy = {{.skeleton = COPY}, own.a, .count = 1};
            COMPARE(text_of("%s %s %zux%zu", f->name, clkiln_type_name(f->type), cols, rows), ROUNDS,
                    {"clkiln", sample, &own}, {"copy", sample, &copy});
            clkiln_mat *const made[] = {own.a, own.b, own.table, own.out, copy.out};
            for (size_t j = 0; j < COUNT(made); j++)
                clkiln_mat_unref(made[j]);
        }
    }
}
