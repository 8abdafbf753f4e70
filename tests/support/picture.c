#include "support/picture.h"

#include <float.h>

double lowest_of(clkiln_depth depth)
{
    return depth == CLKILN_S8 ? -128 : depth == CLKILN_S16 ? -32768 : depth == CLKILN_S32 ? -0x1p31 : 0;
}

double highest_of(clkiln_depth depth)
{
    return is_integer(depth) ? lowest_of(depth) + ldexp(1, 8 << (depth - 1) / 2) - 1 : 1;
}

double epsilon_of(clkiln_depth depth)
{
    return depth == CLKILN_U32 || depth == CLKILN_S32 || depth == CLKILN_F64 ? DBL_EPSILON : FLT_EPSILON;
}

static long double saturated(clkiln_depth depth, long double value)
{
    return isnan(value) ? 0 : fminl(fmaxl(value, lowest_of(depth)), highest_of(depth));
}

double stored_as(clkiln_depth depth, long double value)
{
    if (depth == CLKILN_F16) {
        long double unit = ldexpl(1, (value && isfinite(value) && ilogbl(value) > -14 ? ilogbl(value) : -14) - 10);
        return fabsl(value) >= 65520 ? copysign(INFINITY, (double)value) : (double)(rintl(value / unit) * unit);
    }
    return is_integer(depth)     ? (double)rintl(saturated(depth, value)) + 0.
           : depth == CLKILN_F32 ? (float)value
                                 : (double)value;
}

double random_between(double low, double high)
{
    return low + (high - low) * (random_below(1 << 26) + random_below(1 << 26) * 0x1p-26) * 0x1p-26;
}

picture blank_picture(long rows, long cols, long channels, clkiln_depth depth)
{
    size_t count = rows * cols * channels;
    double *values = KEEP((double *)calloc(2 * count + 1, sizeof(double)));
    return (picture){rows, cols, channels, depth, values, .slack = values + count};
}

static double random_value(clkiln_depth depth, bool is_tame)
{
    double largest = depth == CLKILN_F64 ? DBL_MAX : FLT_MAX, least = depth == CLKILN_F64 ? DBL_MIN : FLT_MIN;
    const double extremes[] = {0,       1,        -1,    lowest_of(depth), highest_of(depth), highest_of(depth) - 1,
                               0.5,     2.5,      -0.,   INFINITY,         -INFINITY,         NAN,
                               largest, -largest, least, 0x1p31,           -0x1p31,           0x1p32};
    uint32_t kind = random_below(8);
    if (kind == 0)
        return extremes[random_below(is_tame || is_integer(depth) ? 8 : COUNT(extremes))];
    if (kind < 3)
        return random_between(is_integer(depth) && !lowest_of(depth) ? 0 : -20, 20);
    if (kind == 3 && !is_integer(depth))
        return is_tame ? random_between(-300, 300) : ldexp(random_between(-1, 1), (int)random_below(200) - 100);
    return random_between(lowest_of(depth), highest_of(depth));
}

picture random_picture(long rows, long cols, clkiln_type type, bool is_tame)
{
    picture p = blank_picture(rows, cols, (long)clkiln_type_channels(type), clkiln_type_depth(type));
    EACH_VALUE(&p)
        AT(&p, row, col, c) = stored_as(p.depth, random_value(p.depth, is_tame));
    return p;
}

/* With slack it is left unrounded, so that either neighbour of a near tie passes. */
void expect_value(picture *p, long row, long col, long channel, long double value, double slack)
{
    double *at = &AT(p, row, col, channel);
    *at = slack > 0 && is_integer(p->depth) ? (double)saturated(p->depth, value) : stored_as(p->depth, value);
    p->slack[at - p->values] = slack;
}

/* -1 for a constant border's. */
static long step_inside(clkiln_border kind, long at, long count)
{
    while (at < 0 || at >= count) {
        long edge = at < 0 ? 0 : count - 1, inwards = at < 0 ? 1 : -1;
        if (kind == CLKILN_BORDER_CONSTANT)
            return -1;
        at = kind == CLKILN_BORDER_REPLICATE || count == 1 ? edge
             : kind == CLKILN_BORDER_WRAP                  ? at + inwards * count
                                          : 2 * edge - at - (kind == CLKILN_BORDER_REFLECT ? inwards : 0);
    }
    return at;
}

double beyond(const picture *p, border b, long row, long col, long channel)
{
    if (p->parent)
        return beyond(p->parent, b, p->y + row, p->x + col, channel);
    row = step_inside(b.kind, row, p->rows), col = step_inside(b.kind, col, p->cols);
    return row < 0 || col < 0 ? b.fill[channel] : AT(p, row, col, channel);
}

placement place(const picture *p, bool is_packed)
{
    if (p->parent) {
        placement whole = place(p->parent, is_packed);
        whole.mat = KEEP(clkiln_mat_view_in_parent(whole.mat, p->x, p->y, p->cols, p->rows, &err));
        return whole;
    }
    clkiln_type type = clkiln_type_make(p->depth, p->channels);
    size_t unit = clkiln_type_size(type) / p->channels, width = p->cols * p->channels;
    size_t offset = is_packed ? 0 : random_below(40) * unit, step = (width + (is_packed ? 0 : random_below(20))) * unit;
    size_t size = offset + (p->rows ? p->rows - 1 : 0) * step + width * unit;
    placement result = {.before = random_bytes(size + 1)};
    for (long row = 0; row < p->rows; row++)
        clkiln_depth_convert(CLKILN_F64, &AT(p, row, 0, 0), p->depth, result.before + offset + row * step, width, &err);
    result.parent = matrix(1, size, CLKILN_U8C1, result.before);
    result.mat = KEEP(clkiln_mat_reshape(
        result.parent, CLKILN_MAT(.rows = p->rows, .cols = p->cols, .type = type, .step = step, .offset = offset),
        &err));
    assert_ok();
    return result;
}

picture picture_of(clkiln_mat *mat)
{
    clkiln_type type = clkiln_mat_type(mat);
    assert_ok();
    picture p = blank_picture((long)(clkiln_mat_slices(mat) * clkiln_mat_rows(mat)), (long)clkiln_mat_cols(mat),
                              (long)clkiln_type_channels(type), clkiln_type_depth(type));
    clkiln_depth_convert(p.depth, pixels_of(mat), CLKILN_F64, p.values, p.rows * p.cols * p.channels, &err);
    return p;
}

void assert_picture(const char *what, clkiln_mat *mat, const picture *expected)
{
    ck_assert_msg(!err, "%s: %s", what, clkiln_error_message(err));
    picture got = picture_of(mat);
    ck_assert_msg(got.rows == expected->rows && got.cols == expected->cols && got.channels == expected->channels &&
                      got.depth == expected->depth,
                  "%s: the result is %ldx%ld %s", what, got.rows, got.cols, clkiln_type_name(clkiln_mat_type(mat)));
    EACH_VALUE(&got) {
        double has = AT(&got, row, col, c), wanted = AT(expected, row, col, c);
        double slack = expected->slack[&AT(&got, row, col, c) - got.values];
        slack += slack > 0 && is_integer(got.depth) ? 0.5 : 0;
        if (!(has == wanted || (isnan(has) && isnan(wanted)) || fabs(has - wanted) <= slack || slack == INFINITY))
            ck_abort_msg("%s: at row %ld, col %ld, channel %ld of %ldx%ld it is %.17g, and must be %.17g (within %g)",
                         what, row, col, c, got.rows, got.cols, has, wanted, slack);
    }
}

void assert_outside_untouched(const char *what, const placement *given)
{
    const unsigned char *after = pixels_of(given->parent);
    size_t offset = clkiln_mat_offset(given->mat), step = clkiln_mat_step(given->mat);
    size_t width = clkiln_mat_cols(given->mat) * clkiln_type_size(clkiln_mat_type(given->mat));
    for (size_t i = 0; i < clkiln_mat_cols(given->parent); i++)
        if (after[i] != given->before[i] &&
            (i < offset || (i - offset) % step >= width || (i - offset) / step >= clkiln_mat_rows(given->mat)))
            ck_abort_msg("%s: byte %zu, outside the view, has changed", what, i);
}

bool is_simulated(void)
{
    return getenv("OCLGRIND_DATA_RACES");
}

void use_shape(int shape)
{
    /* PoCL would print a warning where the caller sees it. */
    setenv("POCL_EXTRA_BUILD_FLAGS", "-Werror", 1);
    /* A CPU takes both shapes. A GPU has no stack for the other's. */
    setenv("CLKILN_KERNEL_SHAPE", shape ? "gpu" : "", 1);
    /* PoCL 7.1's compiler crashes on a variable that the GPU's shape leaves unset across a barrier. */
    setenv("POCL_PREGION_VALUE_REMAT", shape ? "0" : "1", 1);
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_OFF));
}
