#include "ops/filters/sliding.h"

#include "base/scalar.h"

enum {
    ROW_ALIGNMENT = 64,
    MAX_VALUES_ACROSS = 2048 /* the least KILN_LANES of slide-across.cl */
};

static const kiln_tunables transposing_gpu = {
    {CLKILN_AXIS("KILN_GROUP_X", "256", "128", "512", "64"), CLKILN_AXIS("KILN_GROUP_Y", "1")},
    .local = {"KILN_GROUP_X"},
    .per_group = {"KILN_SIDE", "KILN_SIDE"}};
static const kiln_tunables transposing_cpu = {{CLKILN_AXIS("KILN_SIDE", "64", "128", "32")},
                                              .per_item = {"KILN_SIDE", "KILN_SIDE"}};
static const kiln_template transposing = {"ops/transpose.cl", "transpose", &transposing_gpu, &transposing_cpu};

static const kiln_tunables sliding_gpu = {
    {CLKILN_AXIS("KILN_GROUP", "128", "256", "64"), CLKILN_AXIS("KILN_LANES", "2", "4", "1")},
    .per_item = {"KILN_LANES"},
    .local = {"KILN_GROUP"}};
static const kiln_tunables sliding_cpu = {{CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_LANES", "1024", "4096")},
                                          .per_item = {"KILN_LANES"}};
static const kiln_template sliding = {"ops/slide.cl", "slide", &sliding_gpu, &sliding_cpu};

static const kiln_tunables sliding_across_cpu = {{CLKILN_AXIS("KILN_GROUP_X", "1"), CLKILN_AXIS("KILN_GROUP_Y", "1"),
                                                  CLKILN_AXIS("KILN_LANES", "2048", "4096"),
                                                  CLKILN_AXIS("KILN_ROWS", "16")},
                                                 .per_item = {"KILN_LANES", "KILN_ROWS"}};
static const kiln_template sliding_across = {"ops/slide-across.cl", "slide_across", NULL, &sliding_across_cpu};

void kiln_transpose(kiln_call *call, clkiln_mat *from, clkiln_mat *out)
{
    size_t pixel = clkiln_type_size(clkiln_mat_type(from));
    clkiln_arg args[KILN_MAX_ARGS];
    kiln_dispatch dispatch = {
        .kernel = &transposing, .over = out, .work = {clkiln_mat_cols(out), clkiln_mat_rows(out)}, .args = args};
    if (call->is_gpu)
        kiln_dispatch_define(&dispatch, "KILN_SIDE", pixel == 1 ? 128 : pixel <= 6 ? 64 : pixel <= 24 ? 32 : 16);
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(out, CLKILN_READ_WRITE));
    kiln_dispatch_source(&dispatch, &(kiln_source){.pixels = from, .border = CLKILN_BORDER_REPLICATE});
    if (dispatch.work[0] && dispatch.work[1])
        kiln_add_dispatch(call, &dispatch);
}

bool kiln_should_slide(const kiln_call *call, const kiln_window *w)
{
    size_t longest = w->left + w->right > w->above + w->below ? w->left + w->right : w->above + w->below;
    return longest >= (call->is_gpu ? 32 : 24);
}

clkiln_mat *kiln_aligned_temporary(kiln_call *call, size_t rows, size_t cols, clkiln_type type)
{
    /* An odd number of cache lines, so that a column's rows do not compete for one set. */
    size_t step = (kiln_divide_up(cols * clkiln_type_size(type), ROW_ALIGNMENT) | 1) * ROW_ALIGNMENT;
    return kiln_temporary_of(call, CLKILN_MAT(.rows = rows, .cols = cols, .type = type, .step = step));
}

static clkiln_mat *transposed(kiln_call *call, clkiln_mat *mat)
{
    clkiln_mat *out = kiln_aligned_temporary(call, clkiln_mat_cols(mat), clkiln_mat_rows(mat), clkiln_mat_type(mat));
    kiln_transpose(call, mat, out);
    return out;
}

typedef struct slide {
    clkiln_depth depth; /* of the call's input */
    clkiln_combiner combiner;
    double area;
} slide;

/* The narrowest depth that holds a sum of so many values, exactly if they are integers. */
static clkiln_depth depth_for(const slide *s, double count)
{
    if (s->combiner != CLKILN_SUM || !kiln_scalars[s->depth].is_integer)
        return s->depth;
    double max = count * (kiln_highest(s->depth) + 1);
    return max <= UINT16_MAX && s->depth == CLKILN_U8 ? CLKILN_U16 : max <= INT32_MAX ? CLKILN_S32 : CLKILN_F64;
}

static void slide_down(kiln_call *call, const slide *s, kiln_source source, size_t above, size_t below, clkiln_mat *out,
                       bool is_last)
{
    size_t height = above + 1 + below, values = clkiln_mat_cols(out) * clkiln_type_channels(clkiln_mat_type(out));
    bool is_exact = s->combiner == CLKILN_SUM && kiln_scalars[s->depth].is_integer;
    clkiln_depth sum = depth_for(s, is_last ? s->area : (double)height), scale = sum == CLKILN_F64 ? sum : CLKILN_F32;
    clkiln_arg args[KILN_MAX_ARGS];
    kiln_dispatch dispatch = {
        .kernel = &sliding, .over = out, .work = {values, kiln_divide_up(clkiln_mat_rows(out), height)}, .args = args};
    kiln_require_depth(call, "this sum", sum);
    source.y += (long)(height / 2) - (long)above;
    kiln_dispatch_define(&dispatch, "COMBINER", is_exact ? 0 : s->combiner);
    kiln_dispatch_define(&dispatch, "IS_SCALED", is_last && s->combiner == CLKILN_SUM);
    kiln_dispatch_define_text(&dispatch, "OUT_T", kiln_value_type(is_last ? s->depth : sum));
    kiln_dispatch_define_text(&dispatch, "SUM_T", kiln_value_type(sum));
    kiln_dispatch_define_text(&dispatch, "SCALE_T", kiln_value_type(scale));
    kiln_dispatch_arg(
        &dispatch, clkiln_arg_scaled(out, CLKILN_READ_WRITE, (uint32_t)clkiln_type_channels(clkiln_mat_type(out)), 1));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(height));
    kiln_dispatch_arg(&dispatch, clkiln_arg_real(1 / s->area));
    kiln_dispatch_source(&dispatch, &source);
    kiln_add_dispatch(call, &dispatch);
}

/* Combines each of the source's rows over the window's width, for so many columns. A GPU does that down the columns of
 * the transposed picture. */
static clkiln_mat *slide_across(kiln_call *call, const slide *s, kiln_source source, const kiln_window *w, size_t cols)
{
    const size_t width = w->left + 1 + w->right, rows = clkiln_mat_rows(source.pixels);
    const size_t channels = clkiln_type_channels(clkiln_mat_type(source.pixels));
    const clkiln_depth sum = depth_for(s, (double)width);
    if (call->is_gpu || width * channels > MAX_VALUES_ACROSS) {
        source.pixels = transposed(call, source.pixels);
        source.y = source.x, source.x = 0;
        clkiln_mat *turned = kiln_aligned_temporary(call, cols, rows, clkiln_type_make(sum, channels));
        slide_down(call, s, source, w->left, w->right, turned, false);
        return transposed(call, turned);
    }
    clkiln_mat *out = kiln_aligned_temporary(call, rows, cols, clkiln_type_make(sum, channels));
    clkiln_arg args[KILN_MAX_ARGS];
    kiln_dispatch dispatch = {.kernel = &sliding_across, .over = out, .work = {cols * channels, rows}, .args = args};
    kiln_require_depth(call, "this sum", sum);
    source.x -= (long)w->left;
    kiln_dispatch_define(&dispatch, "COMBINER", s->combiner);
    kiln_dispatch_define_text(&dispatch, "SUM_T", kiln_value_type(sum));
    kiln_dispatch_arg(&dispatch, clkiln_arg_scaled(out, CLKILN_READ_WRITE, (uint32_t)channels, 1));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(width));
    kiln_dispatch_source(&dispatch, &source);
    kiln_add_dispatch(call, &dispatch);
    return out;
}

void kiln_slide(const kiln_operation *op, const kiln_window *w, clkiln_combiner combiner)
{
    kiln_call *call = op->call;
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    double width = (double)(w->left + 1 + w->right);
    const slide s = {op->depth, combiner, width * (double)(w->above + 1 + w->below)};
    kiln_source source = kiln_border_of(op);
    kiln_source_open(call, &source, *op->inputs[0], w);
    if (call->error || !shape.rows || !shape.cols)
        return;
    source.pixels = slide_across(call, &s, source, w, shape.cols);
    source.x = 0;
    for (size_t c = 0; combiner == CLKILN_SUM && c < KILN_COUNT(source.fill); c++)
        source.fill[c] = kiln_saturate(op->depth, source.fill[c]) * width;
    slide_down(call, &s, source, w->above, w->below, *op->outputs[0], true);
}
