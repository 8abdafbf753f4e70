/* Comparing a primitive's result with OpenCV's. */
#include "ops/trial.h"
#include "peers/peer.h"

static size_t made, values_left_out;
static struct {
    const char *name, *reason;
    size_t count;
} skips[512];

static size_t skip(const trial *t, const char *reason)
{
    size_t i = 0;
    while (skips[i].name && (skips[i].name != t->op->name || skips[i].reason != reason))
        i++;
    ck_assert_uint_lt(i + 1, COUNT(skips));
    skips[i].name = t->op->name, skips[i].reason = reason, skips[i].count++;
    return 0;
}

static const clkiln_op *without_counterpart;
static long channels_without_counterpart;

void note_that_opencv_lacks(const trial *t)
{
    without_counterpart = t->op, channels_without_counterpart = t->inputs[0].channels;
}

bool opencv_lacks(const clkiln_op *op)
{
    return op == without_counterpart;
}

void report_comparisons(void)
{
    size_t skipped = 0;
    for (size_t i = 0; skips[i].name; skipped += skips[i++].count)
        printf("OpenCV: skipped %zu of %s, because %s\n", skips[i].count, skips[i].name, skips[i].reason);
    printf(
        "OpenCV: %zu comparisons were made and %zu skipped; %zu values for which it defines no result were left out\n",
        made, skipped, values_left_out);
    fflush(stdout);
}

/* Where OpenCV leaves the result open: for values that are not finite or overflow 32 bits, for a logarithm or a root
 * of what is not positive, for an angle that overflows the index of its table of sines, and for a hue outside one turn.
 */
static bool is_defined(const trial *t, double a, double b, double ours)
{
    bool overflows = t->inputs[0].depth >= CLKILN_S32 && (fabs(a) >= 0x1p30 || fabs(b) >= 0x1p30);
    overflows |= (IS("sin") || IS("cos")) && fabs(a) >= 0x1p27;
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
    static const char *const names[] = {"multiply", "divide", "weighted",      "convert", "scale-",
                                        "hsv-to",   "square", "levels-linear", "clahe"};
    /* A float cannot tell on which side of a half some of these lie. */
    if (t->inputs[0].depth > CLKILN_S8 && (FAMILY("unary") || MENTIONS("magnitude") || MENTIONS("average-")) &&
        !IS("abs") && !IS("invert"))
        return true;
    for (size_t i = 0; i < COUNT(names); i++)
        if (MENTIONS(names[i]))
            return !t->has_ties;
    return false;
}

/* OpenCV's rounding can put a value that lies on a bin's edge to either side. */
static picture count_values_on_edges(const trial *t, const picture *counts)
{
    const picture *a = &t->inputs[0];
    bool has_range = param_list(t, "range").count;
    double low = has_range ? param(t, "range", 0) : lowest_of(a->depth);
    double width =
        ((has_range ? param(t, "range", 1) : highest_of(a->depth) + is_integer(a->depth)) - low) / (double)counts->cols;
    picture doubts = blank_picture(counts->rows, counts->cols, 1, CLKILN_U32);
    EACH_VALUE(a) {
        double at = (AT(a, row, col, c) - low) / width, edge = rint(at);
        if (frexp(width, &(int){0}) != 0.5 && fabs(at - edge) < 1e-6 && edge > 0 && edge < (double)counts->cols)
            AT(&doubts, c, (long)edge - 1, 0)++, AT(&doubts, c, (long)edge, 0)++;
    }
    return doubts;
}

static size_t compare(const char *what, const trial *t, const picture *ours, const picture *theirs)
{
    const picture *a = &t->inputs[0], *b = t->input_count > 1 && !IS("lut") ? &t->inputs[1] : a;
    bool is_pointwise = !t->op->results && !IS("otsu");
    if (!is_pointwise && !is_all_defined(t))
        return skip(t, "the picture has values that are not finite or that overflow OpenCV's sums");
    const picture doubts = IS("histogram") ? count_values_on_edges(t, ours) : (picture){0};
    size_t compared = 0;
    EACH_VALUE(ours) {
        double has = AT(ours, row, col, c), wanted = AT(theirs, row, col, c), size = fabs(wanted) + 1e-30;
        if (is_pointwise && t->mask.values && AT(&t->mask, row, col, 0) == 0)
            continue;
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
        slack = doubts.values ? AT(&doubts, row, col, c) : slack;
        compared += defined, values_left_out += !defined;
        if (defined && !(has == wanted || fabs(has - wanted) <= slack))
            ck_abort_msg("%s: at row %ld, col %ld, channel %ld it is %.17g, and OpenCV has %.17g", what, row, col, c,
                         has, wanted);
    }
    return compared ? compared : skip(t, "OpenCV defines no result for any of these values");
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
        peak = isfinite(AT(p, row, col, c)) ? fmax(peak, fabs(AT(p, row, col, c))) : peak;
    return peak;
}

/* OpenCV 4 rounds an interpolating warp's places to 1/32 pixel, and much else to 8 or 11 bits. A place that is 1/64 off
 * each way moves a blend by up to that share of the values' range, or for the kernels that overshoot about twice that.
 */
static double window_slack(const trial *t, const picture *ours)
{
    const picture *a = &t->inputs[0];
    bool is_nearest = has_param(t, "interpolation") && param(t, "interpolation", 0) == CLKILN_NEAREST;
    double peak = fmax(peak_of(a), peak_of(ours));
    if (MENTIONS("pyr-") && !is_integer(a->depth))
        return 8 * epsilon_of(a->depth) * peak;
    if (FAMILY("camera"))
        return 0;
    if (FAMILY("geometry") && (is_nearest || !has_param(t, "interpolation")))
        return 0;
    if (FAMILY("geometry") && has_param(t, "border") && !t->has_ties) {
        double low = stored_as(a->depth, param(t, "fill", 0)), high = low;
        EACH_VALUE(a) {
            double fill = stored_as(a->depth, param(t, "fill", c));
            low = fmin(low, fmin(AT(a, row, col, c), fill)), high = fmax(high, fmax(AT(a, row, col, c), fill));
        }
        return is_integer(a->depth) + 1e-4 * peak +
               (high - low) / (param(t, "interpolation", 0) == CLKILN_LINEAR ? 30 : 14);
    }
    if (FAMILY("morphology") || IS("median") || FAMILY("blobs") || FAMILY("edges") || IS("adaptive-threshold"))
        return 0;
    bool is_derivative =
        IS("laplace") || (has_param(t, "gradient") && param(t, "gradient", 0) != CLKILN_GRADIENT_MAGNITUDE);
    if (is_integer(ours->depth) && a->depth <= CLKILN_S16 && is_derivative)
        return has_param(t, "size") && param(t, "size", 0) > 7
                   ? 1 + 1e-7 * peak_of(a) * pow(4, param(t, "size", 0)) + 1e-6 * peak
                   : 1e-6 * peak * (peak > 0x1p23);
    if ((is_integer(ours->depth) && a->depth <= CLKILN_S16 && IS("integral")) ||
        (IS("gaussian-blur") && a->depth == CLKILN_U8))
        return 0;
    if (ours->depth == CLKILN_F16)
        return 0x1p-10 * peak;
    return is_integer(ours->depth) + 1e-4 * (FAMILY("matching") && (int)param(t, "method", 0) % 2 ? 1 : peak);
}

static size_t compare_windows(const char *what, const trial *t, const picture *ours, picture *theirs)
{
    double slack = window_slack(t, ours);
    ck_assert_msg(isfinite(slack), "%s: the tolerance is %g", what, slack);
    if (IS("label"))
        name_by_first_pixels(theirs);
    if (t->inputs[0].depth == CLKILN_S32 && (slack > 0 || IS("gradient") || MENTIONS("-hat")))
        return skip(t, "OpenCV's sums of 32-bit integers overflow");
    EACH_VALUE(ours) {
        double has = AT(ours, row, col, c), wanted = AT(theirs, row, col, c);
        if (!(has == wanted || (isnan(has) && isnan(wanted)) || fabs(has - wanted) <= slack))
            ck_abort_msg(
                "%s: at row %ld, col %ld, channel %ld of %ldx%ld it is %.17g, and OpenCV has %.17g (within %g)", what,
                row, col, c, ours->rows, ours->cols, has, wanted, slack);
    }
    return ours->rows * ours->cols * ours->channels;
}

/* Returns false if OpenCV has no way to do it. The inputs are placed anew, since the call may have been in place. */
static bool ask_opencv(const char *what, const trial *t, clkiln_mat **outputs, picture *theirs)
{
#ifdef HAVE_OPENCV
    peer_task task = {t->op->name,
                      t->op,
                      queue,
                      .input_count = t->input_count,
                      .output_count = t->output_count,
                      .values = t->values,
                      .mask = t->mask.values && t->op->results ? place(&t->mask, true).mat : NULL};
    for (size_t i = 0; i < t->input_count; i++)
        task.inputs[i] = place(&t->inputs[i], true).mat;
    memcpy(task.outputs, outputs, t->output_count * sizeof(clkiln_mat *));
    /* OpenCV's filters give no U32 or F16, and their S32 does not saturate. */
    if (FAMILY("filters") && has_param(t, "type") && theirs->depth >= CLKILN_U32 && theirs->depth <= CLKILN_F16)
        task.outputs[0] = matrix(theirs->rows, theirs->cols, clkiln_type_make(CLKILN_F64, theirs->channels), NULL);
    void *call = task.mask ? NULL : opencv_on_host.prepare(&task);
    call = call ? call : opencv_prepare_in_steps(&task);
    if (call) {
        ck_assert_msg(opencv_on_host.result(call, theirs->values, theirs->rows * theirs->cols * theirs->channels),
                      "%s: OpenCV's size differs", what);
        opencv_on_host.release(call);
        EACH_VALUE(theirs)
            AT(theirs, row, col, c) = stored_as(theirs->depth, AT(theirs, row, col, c));
    }
    opencv_on_host.forget_inputs();
    return call != NULL;
#else
    return false;
#endif
}

size_t compare_with_opencv(const char *what, const trial *t, clkiln_mat **outputs)
{
    picture ours = picture_of(outputs[0]), theirs = blank_picture(ours.rows, ours.cols, ours.channels, ours.depth);
    if (opencv_lacks(t->op) && t->inputs[0].channels == channels_without_counterpart)
        return skip(t, "OpenCV has no such operation");
    if (!t->inputs[0].rows)
        return skip(t, "OpenCV takes no empty picture");
    if (t->inputs[0].parent)
        return skip(t, "the picture's border is its parent's, which OpenCV is not given");
    if (!ask_opencv(what, t, outputs, &theirs))
        return skip(t, "OpenCV is not built in, or has no call for these types and parameters");
    size_t compared = has_window(t->op) ? compare_windows(what, t, &ours, &theirs) : compare(what, t, &ours, &theirs);
    made += compared > 0;
    return compared;
}

TEST(renumbered_labels_of_four_neighbours_are_opencvs, "")
{
    use_shape(0);
    const trial t = make_trial(clkiln_op_find("label", &err), CLKILN_U8C1, 90, 130, 0, "connectivity=4");
    clkiln_mat *labels = NULL;
    clkiln_label(queue, place(&t.inputs[0], true).mat, 4, &labels, &err);
    clkiln_renumber(queue, labels, &labels, NULL, &err);
    assert_ok();
    KEEP(labels);
    picture theirs = blank_picture(90, 130, 1, CLKILN_S32);
    skip_unless(ask_opencv("label", &t, &labels, &theirs), "OpenCV is not built in");
    assert_picture("the labels", labels, &theirs);
}
