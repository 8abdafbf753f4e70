/* The reference for Canny's detector, and edges that wind through many tiles. */
#include "ops/trial.h"

static double magnitude_at(const picture *magnitudes, long row, long col)
{
    return beyond(magnitudes, (border){CLKILN_BORDER_CONSTANT}, row, col, 0);
}

/* OpenCV's tangent of 22.5 degrees has 15 bits. */
static bool is_peak(const picture *magnitudes, long row, long col, double dx, double dy)
{
    const double own = AT(magnitudes, row, col, 0), slope = 13573 / 32768.;
    const long down = fabs(dy) >= slope * fabs(dx);
    const long across = !down ? 1 : fabs(dy) > (slope + 2) * fabs(dx) ? 0 : (dx < 0) == (dy < 0) ? 1 : -1;
    const double before = magnitude_at(magnitudes, row - down, col - across);
    const double after = magnitude_at(magnitudes, row + down, col + across);
    return own > before && (down && across ? own > after : own >= after);
}

/* Weak pixels are 1 until they turn out to touch an edge. */
static void follow(picture *edges)
{
    long *stack = KEEP((long *)calloc(edges->rows * edges->cols + 1, sizeof(long))), count = 0;
    EACH_PIXEL(edges)
        if (AT(edges, row, col, 0) == 255)
            stack[count++] = row * edges->cols + col;
    while (count > 0) {
        const long at = stack[--count];
        for (long i = 0; i < 9; i++) {
            const long row = at / edges->cols + i / 3 - 1, col = at % edges->cols + i % 3 - 1;
            if (magnitude_at(edges, row, col) == 1)
                AT(edges, row, col, 0) = 255, stack[count++] = row * edges->cols + col;
        }
    }
    EACH_PIXEL(edges)
        AT(edges, row, col, 0) = AT(edges, row, col, 0) == 255 ? 255 : 0;
}

bool expect_edges(const trial *t, picture *out)
{
    if (!IS("canny"))
        return false;
    const picture *a = &t->inputs[0];
    const border b = border_of(t, CLKILN_BORDER_REPLICATE);
    const picture x = sobel_of(t, b, 0), y = sobel_of(t, b, 1);
    const double scale = param(t, "size", 0) == 7 ? 1 / 16. : 1;
    const double low = scale * fmin(param(t, "low", 0), param(t, "high", 0));
    const double high = scale * fmax(param(t, "low", 0), param(t, "high", 0));
    picture magnitudes = blank_picture(a->rows, a->cols, 1, CLKILN_F64),
            steepest = blank_picture(a->rows, a->cols, 2, CLKILN_F64);
    EACH_VALUE(a) {
        const double dx = rint(scale * AT(&x, row, col, c)), dy = rint(scale * AT(&y, row, col, c));
        const double magnitude = param(t, "norm-type", 0) ? sqrt(dx * dx + dy * dy) : fabs(dx) + fabs(dy);
        if (magnitude > AT(&magnitudes, row, col, 0))
            AT(&magnitudes, row, col, 0) = magnitude, AT(&steepest, row, col, 0) = dx, AT(&steepest, row, col, 1) = dy;
    }
    *out = blank_picture(a->rows, a->cols, 1, CLKILN_U8);
    EACH_PIXEL(out)
        if (AT(&magnitudes, row, col, 0) > low &&
            is_peak(&magnitudes, row, col, AT(&steepest, row, col, 0), AT(&steepest, row, col, 1)))
            AT(out, row, col, 0) = AT(&magnitudes, row, col, 0) > high ? 255 : 1;
    follow(out);
    return true;
}

/* The outline of a spiral that fades outwards is strong only near its centre. */
TEST_CASES(a_weak_edge_is_followed_to_its_end_in_a_graph, "plain", 2)
{
    use_shape(_i);
    trial t = make_trial(clkiln_op_find("canny", &err), CLKILN_U8C1, 401, 397, 0, "low=20 high=200");
    picture *a = &t.inputs[0], expected = {0};
    a->parent = NULL;
    EACH_PIXEL(a) {
        const double x = (double)col - 200, y = (double)row - 200, radius = hypot(x, y);
        AT(a, row, col, 0) = rint((10 + 75 * exp(-radius / 20)) * (1 + tanh(2 * sin(radius / 3 - atan2(y, x)))));
    }
    expect_edges(&t, &expected);
    long far_out = 0;
    EACH_PIXEL(&expected)
        far_out += AT(&expected, row, col, 0) && hypot((double)col - 200, (double)row - 200) > 180;
    ck_assert_int_gt(far_out, 1000);

    clkiln_mat *frame = placed(a), *edges = NULL;
    clkiln_graph_begin(queue, &err);
    clkiln_canny(queue, frame, 20, 2000, 3, false, CLKILN_BORDER_DEFAULT, &edges, &err);
    clkiln_graph *graph = clkiln_graph_end(queue, CLKILN_GRAPH(CLKILN_KEEP(edges)), &err);
    clkiln_graph_run(queue, graph, NULL, &err);
    const picture none = blank_picture(a->rows, a->cols, 1, CLKILN_U8);
    assert_picture("without a strong pixel", KEEP(edges), &none);
    clkiln_graph_run(queue, graph, CLKILN_RUN(CLKILN_SWAPS(CLKILN_SET(1, "high", 200))), &err);
    assert_picture("with one", edges, &expected);
    clkiln_graph_unref(graph);
}
