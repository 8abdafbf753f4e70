/* What random trials do not reach in the primitives of a camera's pipeline: graphs, refusals and large pictures. */
#include "ops/trial.h"

static void to_tensor(clkiln_mat *a, size_t side, const double *regions, size_t count, clkiln_mat **out)
{
    clkiln_to_tensor(queue, a, side, side, regions, count, CLKILN_FIT_LETTERBOX, 114, true, CLKILN_VALUES(1, 2, 3),
                     CLKILN_VALUES(1. / 255), 0, out, &err);
}

static void frame_to_tensor(clkiln_mat *frame, clkiln_mat **tensor)
{
    clkiln_mat *bgr = NULL;
    clkiln_nv12_to_bgr(queue, &frame, 1, CLKILN_BT709, CLKILN_LIMITED_RANGE, &bgr, &err);
    to_tensor(bgr, 640, NULL, 0, tensor);
    clkiln_mat_unref(bgr);
}

TEST_CASES(a_frame_becomes_a_letterboxed_tensor_in_one_launch, "", 2)
{
    use_shape(_i);
    clkiln_mat *frames[2], *fused = NULL, *separate = NULL;
    for (size_t i = 0; i < 2; i++) {
        clkiln_mat *parent = matrix(1620, 1920 + 7 * i, CLKILN_U8C1, random_bytes(1620 * (1920 + 7 * i)));
        frames[i] = KEEP(clkiln_mat_view(parent, 3 * i, 0, 1920, 1620, &err));
    }
    clkiln_graph_begin(queue, &err);
    frame_to_tensor(frames[0], &fused);
    clkiln_graph *graph = clkiln_graph_end(queue, CLKILN_GRAPH(CLKILN_KEEP(fused)), &err);
    assert_ok();
    ck_assert_uint_eq(clkiln_graph_count(graph, CLKILN_GRAPH_LAUNCHES), 1);
    clkiln_graph_run(queue, graph, CLKILN_RUN(CLKILN_SWAPS(CLKILN_SWAP(frames[0], frames[1]))), &err);
    clkiln_graph_unref(graph);
    frame_to_tensor(frames[1], &separate);
    const picture expected = picture_of(KEEP(separate));
    ck_assert_uint_eq(clkiln_mat_slices(KEEP(fused)), 3);
    assert_picture("the fused tensor", fused, &expected);
}

/* A recorded call takes the pixels one by one, and a plain call takes blocks. */
TEST(each_layout_gives_the_same_picture_in_a_graph, "plain oclgrind")
{
    use_shape(is_simulated());
    const picture bytes = random_picture(15, 38, CLKILN_U8C1, true), pairs = random_picture(10, 38, CLKILN_U8C2, true);
    clkiln_mat *frame = placed(&bytes), *yuyv = placed(&pairs), *out[2][3] = {{NULL}};
    for (size_t i = 0; i < 2; i++) {
        if (i)
            clkiln_graph_begin(queue, &err);
        clkiln_nv21_to_rgb(queue, &frame, 1, CLKILN_BT601, CLKILN_FULL_RANGE, &out[i][0], &err);
        clkiln_i420_to_bgr(queue, &frame, 1, CLKILN_BT709, CLKILN_FULL_RANGE, &out[i][1], &err);
        clkiln_yuyv_to_bgr(queue, yuyv, CLKILN_BT601, CLKILN_LIMITED_RANGE, &out[i][2], &err);
    }
    clkiln_graph *graph = clkiln_graph_end(queue, CLKILN_GRAPH(.keep = out[1], .keep_count = 3), &err);
    clkiln_graph_run(queue, graph, NULL, &err);
    clkiln_graph_unref(graph);
    for (size_t i = 0; i < 3; i++) {
        const picture expected = picture_of(KEEP(out[0][i]));
        assert_picture("a recorded conversion", KEEP(out[1][i]), &expected);
    }
}

TEST(a_large_picture_is_padded_in_parts, "")
{
    use_shape(0);
    const trial t = make_trial(clkiln_op_find("pad", &err), CLKILN_U8C1, 301, 450, 0, "top=2 left=5 right=1 border=3");
    picture expected;
    clkiln_mat *out = NULL;
    expect_geometry(&t, &expected);
    clkiln_pad(queue, placed(t.inputs), 2, 0, 5, 1, CLKILN_BORDER_REFLECT, &out, &err);
    assert_picture("the padded picture", KEEP(out), &expected);
}

TEST(frames_lenses_and_regions_are_refused_with_the_cause, "")
{
    const clkiln_border usual = CLKILN_BORDER_DEFAULT;
    const double camera[] = {9, 0, 3, 0, 9, 2, 0, 0, 1}, transposed[] = {9, 0, 0, 0, 9, 0, 3, 2, 1};
    clkiln_mat *a = matrix(4, 6, CLKILN_U8C1, NULL), *odd = matrix(3, 5, CLKILN_U8C1, NULL), *out = NULL;
    clkiln_mat *colour = matrix(5, 6, CLKILN_U8C3, NULL), *planes[] = {a, odd};
    REFUSED(clkiln_nv12_to_gray(queue, &a, 1, &out, &err), "3 rows for every 2", "has 4 rows");
    REFUSED(clkiln_nv12_to_gray(queue, &odd, 1, &out, &err), "5 wide", "must be even");
    REFUSED(clkiln_nv12_to_gray(queue, planes, 2, &out, &err), "the second plane", "2x6");
    REFUSED(clkiln_i420_to_gray(queue, planes, 2, &out, &err), "three planes");
    REFUSED(clkiln_yuyv_to_gray(queue, matrix(2, 3, CLKILN_U8C2, NULL), &out, &err), "the width must be even");
    REFUSED(clkiln_bgr_to_nv12(queue, colour, CLKILN_BT601, CLKILN_FULL_RANGE, &out, 1, &err), "5 high");
    REFUSED(clkiln_bayer_to_rgb(queue, matrix(2, 6, CLKILN_U8C1, NULL), CLKILN_BAYER_RGGB, &out, &err), "at least 3");
    REFUSED(clkiln_warp_perspective(queue, a, (double[]){.1, .2, .3, .4, .5, .6, .7, .8, .9}, CLKILN_LINEAR, usual,
                                    &out, &err),
            "singular");
    REFUSED(clkiln_undistort(queue, a, transposed, CLKILN_VALUES(0, 0, 0, 0), CLKILN_LINEAR, usual, &out, &err),
            "row by row");
    REFUSED(clkiln_undistort(queue, a, camera, CLKILN_VALUES(0, 0, 0, 0, 0, 0), CLKILN_LINEAR, usual, &out, &err),
            "12 or 14", "not 6");
    REFUSED(clkiln_pyr_down(queue, a, CLKILN_BORDER_CONSTANT, &out, &err), "constant");
    REFUSED(clkiln_pyr_up(queue, a, 13, 8, &out, &err), "twice that or one less");
    REFUSED(clkiln_pad(queue, a, -1, 0, 0, 0, usual, &out, &err), "top must be");
    REFUSED(to_tensor(colour, 4, CLKILN_VALUES(0, 0, 6, 5, 1, 0, 6, 5), &out), "region 2", "reaches outside");
    REFUSED(to_tensor(colour, 4, CLKILN_VALUES(0, 0, 0, 5), &out), "has no pixels");
    REFUSED(to_tensor(colour, 4, CLKILN_VALUES(0.5, 0, 1, 5), &out), "whole pixels");
    REFUSED(to_tensor(colour, 4, CLKILN_VALUES(0, 0, 1, 1, 2), &out), "four for each region");
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
}
