/* Every primitive of the registry against its reference. Each takes a sample of types and shapes, or with EVERY_TYPE
 * all; EVERY_TYPE=I/N does the Ith of N parts of that. ONLY names the primitives by a pattern, and SHAPE one shape. */
#include "ops/trial.h"

#include <fnmatch.h>

/* Cases share a process, for starting PoCL's compiler costs as much as a primitive. */
enum {
    BATCHES = 11
};

static void keep_old_pixels(const trial *t, const picture *old, picture *expected)
{
    EACH_VALUE(expected)
        if (t->mask.values && !t->op->results && AT(&t->mask, row, col, 0) == 0)
            expect_value(expected, row, col, c, old ? AT(old, row, col, c) : 0, 0);
}

typedef enum destination {
    MADE,
    GIVEN,
    IN_PLACE
} destination;

static bool same_shape(const picture *a, const picture *b)
{
    return a->rows == b->rows && a->cols == b->cols && a->channels == b->channels && a->depth == b->depth;
}

/* Ends a graph with a stencil that copies the output, so that the primitive becomes a stage among tiles. */
static void finish_fused(clkiln_mat **out, size_t count)
{
    clkiln_mat *own = out[0];
    out[0] = NULL;
    clkiln_stencil(queue,
                   CLKILN_STENCIL(.width = 3, .height = 3, .code = "a(0, 0)",
                                  CLKILN_OPERANDS(CLKILN_SOURCE("a", own), CLKILN_OUT("y", &out[0], 0))),
                   &err);
    clkiln_graph *graph =
        clkiln_graph_end(queue, CLKILN_GRAPH(.keep = out, .keep_count = count, .fusion = CLKILN_FUSE_ALL), &err);
    clkiln_graph_run(queue, graph, NULL, &err);
    clkiln_graph_unref(graph);
    clkiln_mat_unref(own);
}

/* Returns how many values were compared with OpenCV's too, as does check_type. */
static size_t check(const char *what, const trial *t, destination to, bool is_packed)
{
    picture expected[CLKILN_MAX_OP_MATS];
    placement inputs[CLKILN_MAX_OP_MATS], outputs[CLKILN_MAX_OP_MATS] = {0};
    clkiln_mat *in[CLKILN_MAX_OP_MATS], *out[CLKILN_MAX_OP_MATS] = {NULL};
    ck_assert_msg(expect_camera(t, expected) || expect_per_pixel(t, expected) || expect_statistics(t, expected) ||
                      expect_filtered(t, expected) || expect_edges(t, expected) || expect_geometry(t, expected) ||
                      expect_analysis(t, expected) || expect_per_channel(t, expected),
                  "%s has no reference", what);
    for (size_t i = 0; i < t->input_count; i++) {
        inputs[i] = place(&t->inputs[i], is_packed);
        in[i] = inputs[i].mat;
    }
    for (size_t i = 0; i < t->output_count; i++) {
        const picture *e = &expected[i];
        picture old = random_picture(e->rows, e->cols, clkiln_type_make(e->depth, e->channels), true);
        size_t shared = t->input_count ? random_below(t->input_count) : 0;
        if (to == IN_PLACE && t->input_count && i == 0 && same_shape(e, &t->inputs[shared]))
            outputs[i] = inputs[shared], old = t->inputs[shared];
        else if (to != MADE || !t->input_count)
            outputs[i] = place(&old, is_packed);
        out[i] = outputs[i].mat;
        keep_old_pixels(t, out[i] ? &old : NULL, &expected[i]);
    }
    clkiln_mat *mask = t->mask.values ? place(&t->mask, is_packed).mat : NULL;
    /* The later step is a stencil, which takes neither a tensor nor F16. */
    const bool is_fused = getenv("FUSED") && !out[0] && !t->op->results && expected[0].depth != CLKILN_F16 &&
                          strcmp(t->op->name, "to-tensor") != 0;
    if (is_fused)
        clkiln_graph_begin(queue, &err);
    clkiln_op_run(queue, t->op,
                  CLKILN_OP(.inputs = in, .input_count = t->input_count, .outputs = out,
                            .output_count = t->output_count, .values = t->values, .value_count = t->value_count,
                            .mask = mask),
                  &err);
    if (is_fused)
        finish_fused(out, t->output_count);
    for (size_t i = 0; i < t->output_count; i++) {
        assert_picture(what, outputs[i].mat ? out[i] : KEEP(out[i]), &expected[i]);
        if (outputs[i].mat)
            assert_outside_untouched(what, &outputs[i]);
    }
    return compare_with_opencv(what, t, out);
}

typedef enum way_kind {
    PLAIN,
    LONG, /* a pixel takes a thousand steps */
    TIES
} way_kind;

static size_t check_type(const clkiln_op *op, clkiln_type type, unsigned variant, int shape, const char *settings,
                         way_kind kind)
{
    use_shape(shape);
    /* The last is large enough for several work-groups or stretches. A simulator takes only the first few. */
    const long sizes[][2] = {{1, 1},
                             {0, 3},
                             {1 + random_below(9), 1 + random_below(40)},
                             {3, 90 + random_below(90)},
                             {1 + random_below(5), 128},
                             {2 + random_below(3), 50 + random_below(200)},
                             {97 + random_below(9), 340 + random_below(40)}};
    /* For these each size is a program. */
    bool is_sized = strcmp(op->family, "fft") == 0 || strcmp(op->family, "matching") == 0;
    const long own_sizes[][2] = {{24 + variant % 7, 33 + variant % 9}, {1 + variant % 2, 19 + variant % 5}};
    size_t count = is_sized          ? (is_simulated() ? 1 : COUNT(own_sizes))
                   : !is_simulated() ? COUNT(sizes)
                   : kind == LONG    ? 1
                                     : 4;
    size_t compared = 0;
    for (size_t i = 0; i < count; i++) {
        const long *size = is_sized ? own_sizes[i] : sizes[i];
        if (!size[0] &&
            (strcmp(op->family, "tensor") == 0 || (strcmp(op->name, "resize") == 0 && strstr(settings, "size="))))
            continue;
        if (strstr(text_of("%s ", settings), "scale=0.5 ") && (size[0] == 1 || size[1] == 1))
            continue; /* half a pixel rounds to none, which is refused */
        trial t =
            make_trial(op, type, size[0] * (strcmp(op->family, "blobs") == 0 ? 3 : 1), size[1], variant, settings);
        t.has_ties = kind == TIES;
        compared += check(text_of("%s %s on %s (variant %u, shape %d, size %zu)", op->name, settings,
                                  clkiln_type_name(type), variant, shape, i),
                          &t, getenv("FUSED") ? MADE : (destination)((i + variant) % 3), (i + variant / 3) % 3 == 1);
    }
    return compared;
}

/* A simulator takes too few sizes to be sure of one that OpenCV takes. */
static void assert_compared(const clkiln_op *op, const char *settings, size_t values)
{
#ifdef HAVE_OPENCV
    ck_assert_msg(values || is_simulated() || opencv_lacks(op), "%s %s was never compared with OpenCV", op->name,
                  settings);
#endif
}

static bool is_chosen(const clkiln_op *op, int shape)
{
    const char *only = getenv("ONLY"), *only_shape = getenv("SHAPE");
#ifndef HAVE_VKFFT
    if (strcmp(op->family, "fft") == 0)
        return false;
#endif
    return (!only || fnmatch(only, op->name, FNM_EXTMATCH) == 0) && (!only_shape || (*only_shape == 'g') == shape);
}

/* The CPU's shape has bytes, which OpenCV always takes, except under Oclgrind, which adds two more samples. */
static clkiln_type sampled_type(const clkiln_op *op, unsigned variant, int shape)
{
    size_t count = type_count(op), index = (variant % 1009 + (is_simulated() ? 5 : 0)) % count;
    while (!shape && !is_simulated() && index > 0 && clkiln_type_depth(type_for(op, index)) != CLKILN_U8)
        index--;
    return type_for(op, !shape && !is_simulated() && op->results ? 0 : index);
}

static void check_primitive(size_t index, int shape)
{
    const clkiln_op *op = clkiln_op_at(index);
    const char *every = getenv("EVERY_TYPE");
    char *slash = NULL;
    size_t count = type_count(op), part = every ? strtoul(every, &slash, 10) : 0;
    size_t parts = slash && *slash == '/' ? strtoul(slash + 1, NULL, 10) : 1;
    ck_assert_uint_gt(count, 0);
    for (size_t i = 0; i < (every ? count : 1) && is_chosen(op, shape); i++) {
        unsigned variant = (unsigned)((index * 2 + shape + 1) * 7919 + i * 131);
        if (every && (index + i) % parts != part % parts)
            continue;
        size_t compared =
            check_type(op, every ? type_for(op, i) : sampled_type(op, variant, shape), variant, shape, "", PLAIN);
        if (!every && !shape)
            assert_compared(op, "", compared);
    }
}

/* A real device runs each primitive in its own shape, and shares the GPU's shape with the simulator. */
static bool is_sampled(size_t index, int shape)
{
    if (getenv("SHAPE") || getenv("EVERY_TYPE"))
        return true;
    return is_simulated() ? (int)(index % 2) == shape : !shape || index % 2 == 0;
}

TEST_CASES(each_primitive_matches_its_reference, "plain oclgrind", BATCHES)
{
    for (size_t i = (size_t)_i; i < op_count(); i += BATCHES)
        for (int shape = 0; shape < 2; shape++)
            if (is_sampled(i, shape))
                check_primitive(i, shape);
    report_comparisons();
}

/* Each way that a primitive has of going about its work, and each border. */
static const struct { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order that reads best */
    const char *name;
    clkiln_type type;
    const char *settings;
    way_kind kind;
} ways[] = {
    {"gaussian-blur", CLKILN_U8C3, "size=5"},
    {"gaussian-blur", CLKILN_U8C1, "sigma=2.5 border=3"},
    {"gaussian-blur", CLKILN_F64C1, "size=3,901 border=1 fill=2", LONG},
    {"box", CLKILN_U8C3, "size=40,33 border=1 fill=1,2,3"},
    {"box", CLKILN_S16C1, "size=300,2 border=5"},
    {"box", CLKILN_F32C2, "size=1,35"},
    {"high-pass", CLKILN_F64C1, "size=41,301", LONG},
    {"black-hat", CLKILN_U8C1, "size=6,18 iterations=2"},
    {"gradient", CLKILN_F32C1, "size=45,2 border=4"},
    {"dilate", CLKILN_U8C1, "size=11 element=2"},
    {"top-hat", CLKILN_U8C3, "size=40,27 element=2"},
    {"erode", CLKILN_S16C1, "size=4,2 kernel=0,0,0,1,1,0,0,1 iterations=2"},
    {"bilateral", CLKILN_U8C3, "size=5 sigma-color=90 sigma-space=2"},
    {"adaptive-threshold", CLKILN_U8C1, "method=1 size=11 c=-2.5 threshold-type=1"},
    {"adaptive-threshold", CLKILN_U8C1, "size=35 c=3"},
    {"canny", CLKILN_U8C3, "low=9000 high=60000 size=7 norm-type=1"},
    {"canny", CLKILN_U8C1, "low=100 high=900"},
    {"clahe", CLKILN_U16C1, "clip-limit=3 tiles=2,3"},
    {"median", CLKILN_F32C1, "size=3"},
    {"median", CLKILN_U8C3, "size=5"},
    {"median", CLKILN_S8C2, "size=7 border=1 fill=-5"},
    {"median", CLKILN_S16C1, "size=7 border=5"},
    {"sobel", CLKILN_U8C1, "gradient=0 type=4"},
    {"sobel", CLKILN_U8C1, "gradient=3 size=11 type=8"},
    {"laplace", CLKILN_F64C2, "size=31 border=1 fill=3", LONG},
    {"median", CLKILN_F64C1, "size=5"},
    {"filter", CLKILN_U8C1, "taps=*289 border=2", LONG},
    {"filter", CLKILN_F64C1, "taps=*1000 width=2 border=3", LONG},
    {"resize", CLKILN_U8C3, "scale=0.7 interpolation=0"},
    {"resize", CLKILN_U8C3, "scale=1.3 interpolation=2"},
    {"resize", CLKILN_U8C1, "scale=0.8 interpolation=3"},
    {"resize", CLKILN_U8C1, "scale=0.6 interpolation=4"},
    {"resize", CLKILN_F32C3, "size=2,3 interpolation=4"},
    {"resize", CLKILN_S16C4, "size=37,150 interpolation=2"},
    {"remap", CLKILN_F32C1, "interpolation=1 border=4"},
    {"rotate", CLKILN_U16C1, "angle=-90 interpolation=3 border=3"},
    {"label", CLKILN_U8C1, "connectivity=4"},
    {"label", CLKILN_U8C1, "connectivity=8"},
    {"label-stats", CLKILN_S32C1, "max-label=600"},
    {"norm-difference", CLKILN_S16C3, "norm-type=1"},
    {"match-template", CLKILN_U8C3, "method=5 pattern=19,20"},
    {"match-template", CLKILN_U8C1, "method=6 pattern=19,20"},
    {"match-template", CLKILN_F32C1, "method=1 pattern=3,2"},
    {"match-template", CLKILN_U8C3, "method=1 pattern=19,20"},
    {"gaussian-blur", CLKILN_U8C1, "sigma=2,0"},
    {"open", CLKILN_U8C1, "border=1"},
    {"dilate", CLKILN_S16C1, "size=40,3 fill=9"},
    {"lut", CLKILN_S8C1, ""},
    {"resize", CLKILN_U8C1, "scale=0.55,2.19 interpolation=4"},
    /* Places on and halfway between pixels, and results halfway between integers. */
    {"warp-affine", CLKILN_U8C3, "matrix=1,0,0.5,0,1,-1.5 interpolation=0", TIES},
    {"warp-affine", CLKILN_U8C3, "matrix=6,0,0,0,1.2,0 interpolation=0", TIES},
    {"rotate", CLKILN_U8C3, "angle=90 interpolation=0", TIES},
    {"rotate", CLKILN_U8C3, "angle=30 interpolation=0", TIES},
    {"shear", CLKILN_U8C3, "x=0.5 interpolation=0", TIES},
    {"remap", CLKILN_U8C1, "interpolation=0", TIES},
    {"warp-affine", CLKILN_F32C1, "matrix=2,0,0.5,0,1,0.5 interpolation=1", TIES},
    {"rotate", CLKILN_F32C1, "angle=90 interpolation=2 border=2", TIES},
    {"resize", CLKILN_F32C1, "scale=0.5", TIES},
    {"resize", CLKILN_F32C1, "scale=3", TIES},
    {"resize", CLKILN_U8C3, "scale=1.5,2 interpolation=0", TIES},
    {"convert", CLKILN_S16C1, "type=2 scale=0.5 offset=1", TIES},
    {"add-weighted", CLKILN_U8C1, "alpha=0.5 beta=0.25 gamma=0.5", TIES},
    {"divide-constant", CLKILN_U8C1, "value=2", TIES},
    {"threshold-less", CLKILN_U8C1, "level=1 value=0", TIES},
    /* What the compilers of Intel's CPU runtime and of Rusticl have got wrong. */
    {"gaussian-blur", CLKILN_U8C1, "size=301", LONG},
    {"median", CLKILN_U8C1, "size=3"},
    {"median", CLKILN_S16C1, "size=3"},
    {"sobel", CLKILN_F32C1, ""},
    {"dilate", CLKILN_F32C4, ""},
};

TEST_CASES(each_way_matches_its_reference, "plain oclgrind", BATCHES)
{
    for (unsigned i = (unsigned)_i; i < 2 * COUNT(ways); i += BATCHES) {
        const clkiln_op *op = clkiln_op_find(ways[i / 2].name, &err);
        ck_assert_ptr_nonnull(op);
        const int shape = (int)(i % 2);
        if (!is_chosen(op, shape))
            continue;
        size_t compared = check_type(op, ways[i / 2].type, i, shape, ways[i / 2].settings, ways[i / 2].kind);
        if (ways[i / 2].kind == TIES)
            assert_compared(op, ways[i / 2].settings, compared);
    }
    report_comparisons();
}
