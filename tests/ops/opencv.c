/* Comparing a primitive's result with OpenCV's. */
#include "ops/trial.h"
#include "peers/peer.h"

/* Where OpenCV leaves the result open: for values that are not finite or overflow 32 bits, for a logarithm or a root
 * of what is not positive, and for a hue outside one turn. */
static bool is_defined(const trial *t, double a, double b, double ours)
{
    bool overflows = t->inputs[0].depth >= CLKILN_S32 && (fabs(a) >= 0x1p30 || fabs(b) >= 0x1p30);
    return isfinite(a) && isfinite(b) && fabs(ours) < 0x1p31 - 1 && !overflows && (a > 0 || !(IS("log") || IS("sqrt")));
}

static bool is_all_defined(const trial *t)
{
    const picture *a = &t->inputs[0];
    EACH_VALUE(a)
        if (!is_defined(t, AT(a, row, col, c), 0, 0))
            return false;
    return true;
}

static bool is_approximated(const trial *t)
{
    static const char *const names[] = {"multiply", "divide", "weighted", "convert", "scale-", "hsv-to", "square"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (MENTIONS(names[i]))
            return true;
    return false;
}

static void compare(const char *what, const trial *t, const picture *ours, const picture *theirs)
{
    const picture *a = &t->inputs[0], *b = t->input_count > 1 && !IS("lut") ? &t->inputs[1] : a;
    bool is_pointwise = !t->op->results && !IS("otsu");
    /* OpenCV's rounding can put a value that lies on an edge in the bin before. */
    bool has_inexact_bins = IS("histogram") && (t->values[1].count || __builtin_popcountl(ours->cols) != 1);
    if ((!is_pointwise && !is_all_defined(t)) || has_inexact_bins)
        return;
    EACH_VALUE(ours) {
        double has = AT(ours, row, col, c), wanted = AT(theirs, row, col, c), size = fabs(wanted) + 1e-30;
        bool defined = true;
        for (long k = 0; is_pointwise && k < a->channels; k++) {
            defined &= is_defined(t, AT(a, row, col, k), AT(b, row, col, k), has);
            defined &= !IS("in-range") || is_defined(t, param(t, "low", k), param(t, "high", k), 0);
            size += fabs(AT(a, row, col, k)) + fabs(AT(b, row, col, k)) + 1;
        }
        /* Its products pass through an int before they saturate, and so do its constants. */
        defined &= !(is_approximated(t) && ours->depth == CLKILN_U16 && has == UINT16_MAX);
        defined &= !has_param(t, "value") || is_defined(t, param(t, "value", c), 0, 0);
        defined &=
            !MENTIONS("divide-constant") || (IS("divide-constant") ? param(t, "value", c) : AT(a, row, col, c)) != 0;
        if (MENTIONS("hsv-to"))
            defined &= AT(a, row, col, 0) >= 0 && AT(a, row, col, 0) < (is_integer(a->depth) ? 180 : 360);
        size *= MENTIONS("hsv") && !is_integer(a->depth) ? size : 1;
        double slack = is_integer(ours->depth)
                           ? is_approximated(t) + (ours->depth == CLKILN_S32 ? 1e-6 * size : 0) * is_approximated(t)
                           : 1e-5 * size;
        if (defined && !(has == wanted || fabs(has - wanted) <= slack))
            ck_abort_msg("%s: at row %ld, col %ld, channel %ld it is %.17g, and OpenCV has %.17g", what, row, col, c,
                         has, wanted);
    }
}

/* OpenCV numbers its labels, where ours are places. */
static void name_by_first_pixels(picture *labels)
{
    picture names = blank_picture(1, labels->rows * labels->cols + 1, 1, CLKILN_S32);
    for (long i = 0; i < labels->rows * labels->cols; i++) {
        double *name = &names.values[(long)labels->values[i]];
        *name = *name == 0 && labels->values[i] != 0 ? (double)i + 1 : *name;
        labels->values[i] = *name;
    }
}

static double peak_of(const picture *p)
{
    double peak = 0;
    EACH_VALUE(p)
        peak = fmax(peak, fabs(AT(p, row, col, c)));
    return peak;
}

/* OpenCV 4 rounds a warp's places to 1/32 pixel, or for the nearest pixel to 1/1024, and much else to 8 or 11 bits. */
static double window_slack(const trial *t, const picture *ours)
{
    const picture *a = &t->inputs[0];
    bool is_nearest = has_param(t, "interpolation") && param(t, "interpolation", 0) == CLKILN_NEAREST;
    double peak = fmax(peak_of(a), peak_of(ours));
    if (FAMILY("geometry") && has_param(t, "border"))
        return is_nearest && !IS("remap") ? INFINITY
               : is_nearest               ? 0
                                          : 1 + fmax(peak, fmax(fabs(param(t, "fill", 0)), highest_of(a->depth))) / 7;
    bool is_exact = FAMILY("morphology") || IS("median") || IS("label") || is_nearest ||
                    (FAMILY("geometry") && !IS("resize")) ||
                    (is_integer(ours->depth) && a->depth <= CLKILN_S16 &&
                     (has_param(t, "gradient") || IS("laplace") || IS("integral"))) ||
                    (IS("gaussian-blur") && a->depth == CLKILN_U8);
    if (is_exact)
        return has_param(t, "size") && FAMILY("filters") && param(t, "size", 0) > 7 && !IS("median") &&
                       !IS("gaussian-blur")
                   ? 1 + 1e-7 * peak_of(a) * pow(4, param(t, "size", 0)) + 1e-6 * peak
                   : 1e-6 * peak * (peak > 0x1p23 && FAMILY("filters") && !IS("median"));
    return is_integer(ours->depth) + 1e-4 * (FAMILY("matching") && (int)param(t, "method", 0) % 2 ? 1 : peak);
}

static void compare_windows(const char *what, const trial *t, const picture *ours, picture *theirs)
{
    double slack = window_slack(t, ours);
    if (IS("label"))
        name_by_first_pixels(theirs);
    /* OpenCV's sums of 32-bit values overflow. */
    if (t->inputs[0].depth == CLKILN_S32 && slack > 0)
        return;
    /* Its filters do not promise to wrap, and large ones do not. */
    if (FAMILY("filters") && param(t, "border", 0) == CLKILN_BORDER_WRAP)
        return;
    EACH_VALUE(ours)
        if (fabs(AT(ours, row, col, c) - AT(theirs, row, col, c)) > slack)
            ck_abort_msg("%s: at row %ld, col %ld, channel %ld it is %.17g, and OpenCV has %.17g", what, row, col, c,
                         AT(ours, row, col, c), AT(theirs, row, col, c));
}

void compare_with_opencv(const char *what, const trial *t, clkiln_mat **inputs, clkiln_mat **outputs)
{
#ifdef HAVE_OPENCV
    const primitive_peer *peer = &opencv_on_host;
#else
    const primitive_peer *peer = NULL;
#endif
    peer_task task = {t->op->name,        t->op, queue, .input_count = t->input_count, .output_count = t->output_count,
                      .values = t->values};
    memcpy(task.inputs, inputs, t->input_count * sizeof(clkiln_mat *));
    memcpy(task.outputs, outputs, t->output_count * sizeof(clkiln_mat *));
    void *call = peer ? peer->prepare(&task) : NULL;
    if (call) {
        picture ours = picture_of(outputs[0]), theirs = blank_picture(ours.rows, ours.cols, ours.channels, ours.depth);
        ck_assert_msg(peer->result(call, theirs.values, ours.rows * ours.cols * ours.channels),
                      "%s: OpenCV's size differs", what);
        peer->release(call);
        if (has_window(t->op))
            compare_windows(what, t, &ours, &theirs);
        else
            compare(what, t, &ours, &theirs);
    }
    if (peer)
        peer->forget_inputs();
}
