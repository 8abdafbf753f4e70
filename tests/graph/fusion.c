/* Which steps share a launch, and that they then give the separate calls' bits. Even cases have the CPU's shape. */
#include "support/picture.h"

#include <clkiln.h>

enum {
    MAX_MATS = 8
};

/* A pipeline reads a frame of U8C3 and a plane of U8C1, and makes m[0] and so on. */
typedef struct pipeline {
    void (*calls)(clkiln_mat *frame, clkiln_mat *plane, clkiln_mat **m);
    size_t kept;        /* how many of the first matrices are its results */
    size_t launches[2]; /* in the CPU's shape and the GPU's */
    const char *reason; /* in the explanation, or NULL */
} pipeline;

static void motion(clkiln_mat *frame, clkiln_mat *plane, clkiln_mat **m)
{
    clkiln_bgr_to_gray(queue, frame, &m[2], &err);
    clkiln_gaussian_blur(queue, m[2], 5, 5, 0, CLKILN_BORDER_DEFAULT, &m[2], &err);
    clkiln_absdiff(queue, m[2], plane, &m[2], &err);
    clkiln_threshold(queue, m[2], 90, 255, CLKILN_GREATER, &m[2], &err);
    clkiln_dilate(queue, m[2], 4, 3, 1, CLKILN_BORDER_REPLICATE, &m[0], &err);
    clkiln_count_non_zero(queue, m[0], NULL, &m[1], &err);
}

/* A compiler would make one fused multiply-add of the last two steps. */
static void normalise(clkiln_mat *frame, clkiln_mat *plane, clkiln_mat **m)
{
    clkiln_bgr_to_gray(queue, frame, &m[1], &err);
    clkiln_resize(queue, m[1], clkiln_mat_cols(frame) / 2 + 1, 9, CLKILN_NEAREST, &m[2], &err);
    clkiln_convert(queue, m[2], CLKILN_F32, 1, 0, &m[3], &err);
    clkiln_multiply_constant(queue, m[3], CLKILN_VALUES(0.017), &m[3], &err);
    clkiln_subtract_constant(queue, m[3], CLKILN_VALUES(2.1), &m[0], &err);
}

/* One value is read with two borders and at its own pixel, is kept, and ends in a histogram under a computed mask. */
static void diamond(clkiln_mat *frame, clkiln_mat *plane, clkiln_mat **m)
{
    clkiln_flip(queue, plane, CLKILN_FLIP_VERTICAL, &m[0], &err);
    clkiln_gaussian_blur(queue, m[0], 3, 7, 1.5, CLKILN_BORDER_CONSTANT, &m[2], &err);
    clkiln_median(queue, m[0], 3, CLKILN_BORDER_REFLECT, &m[3], &err);
    clkiln_map(queue,
               CLKILN_MAP(.code = "a - b + c", CLKILN_OPERANDS(CLKILN_IN("a", m[0]), CLKILN_IN("b", m[2]),
                                                               CLKILN_IN("c", m[3]), CLKILN_OUT("y", &m[4], 0))),
               &err);
    clkiln_select_channel(queue, frame, 1, &m[5], &err);
    clkiln_threshold(queue, m[5], 99, 1, CLKILN_GREATER, &m[5], &err);
    clkiln_histogram(queue, m[4], m[5], 256, 0, 256, &m[1], &err);
}

/* The two headers give the same names different meanings, and the loop would not end on a 0. */
static void headers(clkiln_mat *frame, clkiln_mat *plane, clkiln_mat **m)
{
    clkiln_map(queue,
               CLKILN_MAP(.header = "enum { LOW = 1 }; int f(int x) { return x / K + LOW; }", .options = "-D K=3",
                          .code = "f(a)", CLKILN_OPERANDS(CLKILN_IN("a", plane), CLKILN_OUT("y", &m[1], 0))),
               &err);
    clkiln_stencil(queue,
                   CLKILN_STENCIL(.header = "#define K 2\nconstant int LOW = 1;\n"
                                            "int f(int x) { int n = 0; while (x != LOW) x /= K, n++; return n; }",
                                  .width = 3, .height = 1, .code = "t[f(a(-1, 0))] + a(1, 0)",
                                  CLKILN_OPERANDS(CLKILN_SOURCE("a", m[1]), CLKILN_OUT("y", &m[0], 0),
                                                  CLKILN_TABLE_OF("t", CLKILN_U8, ((double[]){7, 3, 90, 1, 40}), 5))),
                   &err);
}

static void running_sum(clkiln_mat *frame, clkiln_mat *plane, clkiln_mat **m)
{
    clkiln_bgr_to_gray(queue, frame, &m[1], &err);
    clkiln_convert(queue, plane, CLKILN_S32, 1, 0, &m[2], &err);
    clkiln_scan(queue,
                CLKILN_SCAN(.summand = "a", .code = "s", .mask = plane,
                            CLKILN_OPERANDS(CLKILN_IN("a", m[1]), CLKILN_PARTIAL("s", CLKILN_S32),
                                            CLKILN_OUT("y", &m[2], CLKILN_S32))),
                &err);
    clkiln_xor_constant(queue, m[2], CLKILN_VALUES(85), &m[0], &err);
}

static void wrapping(clkiln_mat *frame, clkiln_mat *plane, clkiln_mat **m)
{
    clkiln_box(queue, plane, 3, 3, CLKILN_BORDER_WRAP, &m[1], &err);
    clkiln_erode(queue, m[1], 3, 3, 1, CLKILN_BORDER_REFLECT, &m[2], &err);
    clkiln_dilate(queue, m[2], 3, 3, 1, CLKILN_BORDER_WRAP, &m[0], &err);
    clkiln_invert(queue, frame, &m[3], &err); /* nobody reads this */
}

/* Every other coordinate is halfway between two pixels, where a remap alone takes the even one. */
static void halving(clkiln_mat *frame, clkiln_mat *plane, clkiln_mat **m)
{
    clkiln_convert(queue, plane, CLKILN_F32, 0.5, 0, &m[1], &err);
    clkiln_remap(queue, frame, m[1], m[1], CLKILN_NEAREST, CLKILN_BORDER_REFLECT, &m[2], &err);
    clkiln_invert(queue, m[2], &m[0], &err);
}

static const pipeline pipelines[] = {
    {motion, 2, {1, 1}, NULL},  {normalise, 1, {1, 1}, NULL},   {diamond, 2, {1, 1}, NULL},
    {headers, 1, {1, 1}, NULL}, {running_sum, 1, {0, 0}, NULL}, {wrapping, 1, {2, 2}, "wraps around"},
    {halving, 1, {1, 1}, NULL},
};

static void compare(const pipeline *p, int shape, long rows, long cols, bool is_packed)
{
    picture colours = random_picture(rows, cols, CLKILN_U8C3, true),
            grays = random_picture(rows, cols, CLKILN_U8C1, true);
    clkiln_mat *frame = place(&colours, is_packed).mat, *plane = place(&grays, is_packed).mat;
    clkiln_mat *expected[MAX_MATS] = {NULL}, *got[MAX_MATS] = {NULL};
    p->calls(frame, plane, expected);
    clkiln_graph_begin(queue, &err);
    p->calls(frame, plane, got);
    clkiln_graph *graph =
        clkiln_graph_end(queue, CLKILN_GRAPH(.keep = got, .keep_count = p->kept, .fusion = CLKILN_FUSE_ALL), &err);
    clkiln_graph_run(queue, graph, NULL, &err);
    char *told = KEEP(clkiln_graph_explain(graph, CLKILN_GRAPH_TEXT, &err));
    assert_ok();
    /* Without a fence, totals take a second launch and a histogram a fill too. A scan has launches of its own. */
    const size_t launches = clkiln_graph_count(graph, CLKILN_GRAPH_LAUNCHES), spare = p->kept > 1 ? 2 : 0;
    if (rows > 8 && p->launches[shape])
        ck_assert_msg(launches >= p->launches[shape] && launches <= p->launches[shape] + spare, "%s", told);
    if (rows > 8)
        ck_assert_msg(p->reason ? strstr(told, p->reason) != NULL : !strstr(told, "not fused"), "%s", told);
    for (size_t i = 0; i < MAX_MATS; i++) {
        if (i < p->kept)
            assert_bytes(pixels_of(got[i]), pixels_of(expected[i]),
                         clkiln_mat_rows(got[i]) * clkiln_mat_cols(got[i]) * clkiln_type_size(clkiln_mat_type(got[i])));
        clkiln_mat_unref(got[i]), clkiln_mat_unref(expected[i]);
    }
    clkiln_graph_unref(graph);
}

/* The ragged sizes share a program. The last of them ends one pixel into a tile on either axis. */
TEST_CASES(a_fused_pipeline_gives_the_bits_of_its_calls, "oclgrind", 2 * COUNT(pipelines))
{
    const pipeline *p = &pipelines[_i / 2];
    const int shape = _i % 2;
    use_shape(shape);
    if (is_simulated()) {
        compare(p, shape, 11, 19, false);
        return;
    }
    compare(p, shape, shape ? 53 : 65, shape ? 241 : 2049, false);
    compare(p, shape, 1, 1, false);
    compare(p, shape, 3, 2, false);
    if (p->calls == motion)
        compare(p, shape, 100, 300, true);
}
