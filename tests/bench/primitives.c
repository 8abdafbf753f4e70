/* A row for each primitive, type and size, beside the floor, NPP and OpenCV. ROWS picks rows by a regular expression,
 * and PEERS the peers, as in PEERS='NPP UMat'. TYPES='u16c1 f32c3' and SIZE=ROWSxCOLS replace the usual ones.
 * With KEEP_CACHES, ONLY_COMPILE lets several processes fill the caches before one times. */
#include "bench/rows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLE_US = 1500,
    ROUNDS = 5,
    SLOW_US = 20000, /* a peer that takes longer is timed once */
    PEERS = 3
};

typedef struct size {
    const char *name;
    size_t rows, cols;
    bool is_view, is_flat, is_list;
} size;

static const size sizes[] = {
    {"640x480", 480, 640},
    {"640x480 list", 480, 640, .is_list = true},
    {"1920x1080", 1080, 1920},
    {"3840x2160", 2160, 3840},
    {"8192x8192", 8192, 8192},
    {"8192x8192 flat", 8192, 8192, .is_flat = true},
    {"odd view", 8189, 8187, .is_view = true},
};

static const char *const peer_names[PEERS] = {"NPP", "UMat", "Mat"};
static const primitive_peer *peers[PEERS];
static double floor_bytes_per_us;

typedef struct runner {
    void (*run)(void *call, int count);
    void *call;
    int count;
    double first_us;
} runner;

static double sample(void *state)
{
    runner *r = state;
    if (r->first_us > SLOW_US)
        return r->first_us;
    r->run(r->call, 1);
    double start = now_us();
    r->run(r->call, r->count);
    double each = (now_us() - start) / r->count;
    r->first_us = r->first_us ? r->first_us : each;
    r->count = (int)fmin(fmax(SAMPLE_US / each, each < 1000 ? 20 : 2), 300);
    return each;
}

static void run_copy(void *call, int count)
{
    clkiln_mat **mats = call;
    clkiln_program_source *source = clkiln_program_source_new(
        "kernel void copy(global const uint4 *a, global uint4 *b) { b[get_global_id(0)] = a[get_global_id(0)]; }",
        &err);
    clkiln_kernel *copy = clkiln_kernel_new(ctx, "copy", source, NULL, &err);
    for (int i = 0; i < count; i++)
        clkiln_launch(queue, copy,
                      CLKILN_LAUNCH(.global = {clkiln_mat_cols(mats[0])}, .local = {256},
                                    CLKILN_ARGS(clkiln_arg_mat(mats[0], CLKILN_PTR_ONLY),
                                                clkiln_arg_mat(mats[1], CLKILN_PTR_ONLY))),
                      &err);
    clkiln_queue_finish(queue, &err);
    clkiln_kernel_unref(copy);
    clkiln_program_source_unref(source);
}

/* With odd steps and an odd offset, which differ from one matrix to the next. */
static clkiln_mat *make_matrix(clkiln_mat_desc shape, const size *s, size_t index, bool has_pixels)
{
    bool is_view = s->is_view && shape.rows > 64;
    size_t rows = shape.rows, cols = shape.cols;
    shape.rows += is_view ? 1 : 0;
    shape.cols += is_view ? 6 + 2 * index : 0;
    size_t count = shape.rows * shape.cols * clkiln_type_channels(shape.type);
    clkiln_depth depth = clkiln_type_depth(shape.type);
    size_t bytes = shape.rows * shape.cols * clkiln_type_size(shape.type);
    void *data = has_pixels ? malloc(bytes) : NULL;
    uint64_t state = index + 1;
    for (size_t i = 0; data && i < (depth < CLKILN_F32 ? bytes : count); i++) {
        state = s->is_flat ? 1ULL << 63 : state * 6364136223846793005U + 1442695040888963407U;
        const float uniform = (float)((state >> 40) + 1) * 0x1p-24F;
        if (depth == CLKILN_F64)
            ((double *)data)[i] = uniform;
        else if (depth == CLKILN_F32)
            ((float *)data)[i] = uniform;
        else
            ((uint8_t *)data)[i] = state >> 56;
    }
    shape.data = data;
    clkiln_mat *parent = clkiln_mat_new(ctx, &shape, &err);
    clkiln_mat *mat = clkiln_mat_view(parent, is_view ? 1 + index : 0, is_view, cols, rows, &err);
    clkiln_mat_unref(parent);
    free(data);
    return mat;
}

/* Inputs are kept while the size and the type stay, for making them takes longer than the timing. */
static struct {
    clkiln_mat *mat;
    size_t index;
} kept[64];

static clkiln_mat *input_of(const own_call *c, const clkiln_mat_desc *shape, const size *s, size_t index)
{
    size_t i = 0;
    while (kept[i].mat && (kept[i].index != index || clkiln_mat_type(kept[i].mat) != shape->type ||
                           clkiln_mat_rows(kept[i].mat) != shape->rows || clkiln_mat_cols(kept[i].mat) != shape->cols))
        i++;
    kept[i].index = index;
    kept[i].mat = kept[i].mat ? kept[i].mat : make_matrix(*shape, s, index, true);
    clkiln_mat *suited = suit_input(c, index, kept[i].mat);
    if (!suited)
        return kept[i].mat;
    while (kept[i].mat)
        i++;
    kept[i].index = SIZE_MAX;
    kept[i].mat = make_matrix(*shape, s, index, false);
    clkiln_mat_copy(queue, suited, kept[i].mat, &err);
    clkiln_mat_unref(suited);
    return kept[i].mat;
}

static void forget_inputs(void)
{
    for (size_t i = 0; i < COUNT(kept); i++)
        clkiln_mat_unref(kept[i].mat);
    memset(kept, 0, sizeof kept);
    for (size_t i = 0; i < PEERS; i++)
        if (peers[i])
            peers[i]->forget_inputs();
}

/* A list counts as its entries. */
static double sample_own(void *state)
{
    return sample(state) / (double)((own_call *)((runner *)state)->call)->length;
}

static double bytes_of(const clkiln_mat *mat)
{
    return (double)(clkiln_mat_rows(mat) * clkiln_mat_cols(mat) * clkiln_type_size(clkiln_mat_type(mat)));
}

/* Returns the bytes that a call must move. */
static double make_operands(own_call *c, const clkiln_mat_desc *shapes, const size *s)
{
    peer_task *t = &c->task;
    double bytes = 0, passes = strcmp(t->name, "equalise") == 0 || strcmp(t->name, "otsu") == 0 ? 2 : 1;
    for (size_t i = 0; i < t->input_count * c->length; i++)
        c->inputs[i] = t->inputs[i / c->length] = input_of(c, &shapes[i / c->length], s, i / c->length);
    for (size_t i = 0; !t->input_count && i < c->length; i++)
        c->outputs[i] = make_matrix(shapes[0], s, 0, false);
    run_own(c, 1);
    check();
    for (size_t i = 0; i < t->output_count; i++) {
        clkiln_mat **slot = &c->outputs[i * c->length], *made = *slot;
        *slot = t->outputs[i] = make_matrix(*CLKILN_MAT(.rows = clkiln_mat_slices(made) * clkiln_mat_rows(made),
                                                        .cols = clkiln_mat_cols(made), .type = clkiln_mat_type(made)),
                                            s, 4 + i, false);
        bytes += bytes_of(*slot);
        clkiln_mat_unref(made);
    }
    for (size_t i = 0; i < t->input_count; i++)
        bytes += bytes_of(t->inputs[i]) * passes;
    return bytes;
}

static double give_number(void *number)
{
    return *(double *)number;
}

static void bench_row(setting what, clkiln_type type, const size *s)
{
    const char *row = row_name(what, type, s->name);
    clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS], picture = *CLKILN_MAT(.rows = s->rows, .cols = s->cols, .type = type);
    own_call c = {.length = s->is_list ? LIST_LENGTH : 1};
    if (!is_wanted(row) || !plan_call(&c, what, picture, shapes))
        return;
    const clkiln_op *op = c.task.op;
    if ((s->is_flat && !(op && strcmp(op->family, "histogram") == 0)) || (s->is_list && !(op && op->takes_mask)))
        return;
    double floor_us = make_operands(&c, shapes, s) / floor_bytes_per_us;
    runner own = {run_own, &c, 1}, others[PEERS];
    contender all[2 + PEERS] = {{"clkiln", sample_own, &own},
                                {"floor", s->rows > 4096 ? give_number : NULL, &floor_us}};
    for (size_t i = 0; i < PEERS; i++) {
        others[i] =
            (runner){peers[i] ? peers[i]->run : NULL, peers[i] && !s->is_list ? peers[i]->prepare(&c.task) : NULL, 1};
        all[2 + i] = (contender){peer_names[i], others[i].call ? sample : NULL, &others[i]};
    }
    if (getenv("ONLY_COMPILE"))
        puts(row);
    else
        compare(row, ROUNDS, all, COUNT(all));
    for (size_t i = 0; i < PEERS; i++)
        if (others[i].call)
            peers[i]->release(others[i].call);
    clkiln_graph_unref(c.graph);
    for (size_t i = 0; i < COUNT(c.outputs); i++)
        clkiln_mat_unref(c.outputs[i]);
}

static void find_peers(void)
{
    const clkiln_device *device = clkiln_context_device(ctx);
    bool is_cpu = clkiln_device_get_type(device) == CLKILN_DEVICE_CPU;
    const char *chosen = getenv("PEERS") ? text_of(" %s", getenv("PEERS")) : " NPP UMat Mat";
    peers[0] = strstr(chosen, " NPP") ? npp_symbol("npp_peer") : NULL;
#ifdef HAVE_OPENCV
    peers[1] = strstr(chosen, " UMat") && opencv(device) ? &opencv_on_device : NULL;
    peers[2] = strstr(chosen, " Mat") && is_cpu ? &opencv_on_host : NULL;
#else
    (void)is_cpu;
#endif
}

static void measure_floor(void)
{
    const clkiln_mat_desc *shape = CLKILN_MAT(.rows = 1, .cols = 1 << 24, .type = CLKILN_U32C4);
    clkiln_mat *mats[] = {clkiln_mat_new(ctx, shape, &err), clkiln_mat_new(ctx, shape, &err)};
    clkiln_mat_fill(queue, mats[0], &(double){1}, 1, &err);
    double samples[ROUNDS];
    runner copy = {run_copy, mats, 20};
    for (size_t i = 0; i < ROUNDS; i++)
        samples[i] = sample(&copy);
    floor_bytes_per_us = 2 * bytes_of(mats[0]) / median(samples, ROUNDS);
    printf("The floor is a row's bytes at the %.0f GB/s of a plain kernel that copies 256 MiB.\n",
           floor_bytes_per_us / 1e3);
    clkiln_mat_unref(mats[0]);
    clkiln_mat_unref(mats[1]);
}

static void bench_size(const size *s)
{
    char *types = text_of("%s", getenv("TYPES") ? getenv("TYPES") : "u8c1 u8c3 f32c1");
    while (types) {
        clkiln_type type = clkiln_type_parse(strsep(&types, " "), &err);
        check();
        for (size_t i = 0; setting_at(i).name; i++)
            bench_row(setting_at(i), type, s);
        forget_inputs();
    }
}

void bench_primitives(void)
{
    char *given = getenv("SIZE"), *rest = NULL;
    find_peers();
    measure_floor();
    for (size_t s = 0; !given && s < COUNT(sizes); s++)
        bench_size(&sizes[s]);
    if (given) {
        size_t rows = strtoul(given, &rest, 10);
        bench_size(&(size){given, rows, strtoul(rest + (*rest == 'x'), NULL, 10)});
    }
}
