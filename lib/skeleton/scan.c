#include "base/scalar.h"
#include "skeleton/traversal.h"

enum {
    GPU_GROUP = 256,
    GPU_BAND = 16,
    CPU_BAND = 64,
    CPU_COLUMN_BYTES = 16384,
    MAX_SUM_BYTES = 64,
    /* A line is long if it has more pixels than this, and THIN times as many as there are lines. */
    SHORT_LINE = 4096,
    THIN = 64,
    GPU_ITEM_BYTES = 64,
    MAX_GPU_STRETCHES = 4096,
    CPU_TILE = 4096, /* as in scan-line.clh */
    MIN_CPU_STRETCH = 8 * CPU_TILE,
    CPU_STRETCHES_PER_CORE = 8
};

#define GPU_GROUPS                                                            \
    {CLKILN_AXIS("KILN_GROUP", "256", "128", "64")}, .local = {"KILN_GROUP"}, \
        .constraint = "(KILN_BAND + 2) * (KILN_GROUP + 4) * KILN_SUM_BYTES <= KILN_ROOM"
static const kiln_tunables for_gpu = {GPU_GROUPS}, carries_for_gpu = {GPU_GROUPS, .per_group = {"16"}};
static const kiln_tunables for_cpu = {{CLKILN_AXIS("KILN_GROUP", "1")}, .per_item = {"KILN_COLUMNS"}};
static const kiln_template bands_template = {"skeletons/scan.cl", "scan_bands", &for_gpu, &for_cpu};
static const kiln_template carries_template = {"skeletons/scan.cl", "scan_carries", &carries_for_gpu, &for_cpu};
static const kiln_template scan_template = {"skeletons/scan.cl", "scan", &for_gpu, &for_cpu};
static const kiln_tunables line_for_gpu = {
    {CLKILN_AXIS("KILN_GROUP", "256", "128", "64")},
    .local = {"KILN_GROUP"},
    .per_group = {"1"},
    .constraint = "(KILN_ITEMS + 2) * KILN_GROUP * KILN_SUM_BYTES <= KILN_ROOM",
};
static const kiln_tunables line_for_cpu = {.axes = {CLKILN_AXIS("KILN_GROUP", "1")}};
static const kiln_template line_template = {"skeletons/scan.cl", "scan_line", &line_for_gpu, &line_for_cpu};

/* With room for the padding between sums of 4 bytes and of 8. */
static size_t sum_bytes(const kiln_formula *f)
{
    size_t bytes = 0, unit = 4;
    KILN_EACH_TERM(term, f)
        unit =
            term->role == KILN_PARTIAL && kiln_scalars[term->depth].size > unit ? kiln_scalars[term->depth].size : unit;
    KILN_EACH_TERM(term, f)
        bytes += term->role == KILN_PARTIAL
                     ? kiln_divide_up(kiln_scalars[term->depth].size * term->channels, unit) * unit
                     : 0;
    return bytes;
}

static void dispatch_scan(kiln_call *call, kiln_traversal *traversal, const void *user)
{
    (void)user;
    clkiln_direction direction = traversal->operands->params.direction;
    kiln_dispatch *dispatch = &traversal->dispatch;
    size_t cols = dispatch->work[0], rows = dispatch->work[1], bytes = sum_bytes(dispatch->formula),
           band = call->is_gpu ? GPU_BAND : CPU_BAND;
    size_t room = kiln_call_property(call, CLKILN_PROPERTY_LOCAL_MEMORY);
    while (call->is_gpu && band > 1 && (band + 2) * (GPU_GROUP + 4) * bytes > room)
        band /= 2;
    size_t bands = kiln_divide_up(rows, band), above = direction == CLKILN_ALONG_ROWS || !bands ? 0 : bands - 1;
    clkiln_mat *sums = kiln_temporary(call, above + !above, cols * bytes, CLKILN_U8C1);
    if (!traversal->pixels || !kiln_check_plane(call, "the input", dispatch->over))
        return;
    kiln_dispatch_define(dispatch, "KILN_BAND", (int64_t)band);
    kiln_dispatch_define(dispatch, "KILN_SUM_BYTES", (int64_t)bytes);
    kiln_dispatch_define(dispatch, "KILN_ROOM", (int64_t)room);
    kiln_dispatch_define(dispatch, "KILN_COLUMNS", call->is_gpu ? 1 : (int64_t)(CPU_COLUMN_BYTES / bytes));
    kiln_dispatch_define(dispatch, "KILN_ACROSS", direction != CLKILN_DOWN_COLUMNS);
    kiln_dispatch_define(dispatch, "KILN_DOWN", direction != CLKILN_ALONG_ROWS);
    kiln_dispatch_arg(dispatch, clkiln_arg_mat(sums, CLKILN_PTR_ONLY));

    kiln_dispatch carries = *dispatch;
    carries.kernel = &carries_template;
    carries.args = (clkiln_arg[]){clkiln_arg_mat(sums, CLKILN_PTR_ONLY), clkiln_arg_uint(above), clkiln_arg_uint(cols)};
    carries.arg_count = 3;
    carries.over = sums;
    carries.work[1] = 1;
    dispatch->kernel = &bands_template;
    dispatch->work[1] = above;
    /* A single band needs only the last kernel, but the same call on a taller picture needs all three. */
    carries.is_not_launched = carries.is_untunable = dispatch->is_not_launched = dispatch->is_untunable = !above;
    kiln_add_dispatch(call, dispatch);
    kiln_add_dispatch(call, &carries);
    dispatch->is_not_launched = dispatch->is_untunable = false;
    dispatch->kernel = &scan_template;
    dispatch->work[0] = direction == CLKILN_DOWN_COLUMNS ? cols : 1;
    dispatch->work[1] = bands;
    kiln_add_dispatch(call, dispatch);
}

static bool is_along_column(const kiln_operands *o)
{
    return o->shape.cols == 1 && o->shape.rows > SHORT_LINE && o->params.direction != CLKILN_ALONG_ROWS;
}

/* In a user's formula one row counts however short it is, so that a new length compiles nothing. A primitive keeps the
 * program that it has for small pictures. */
static bool has_long_lines(const kiln_operands *o)
{
    bool is_long = (o->shape.cols > SHORT_LINE && o->shape.cols / THIN >= o->shape.rows) ||
                   (o->shape.rows == 1 && o->formula.translation_hash);
    clkiln_direction direction = o->params.direction;
    bool is_along_rows = direction == CLKILN_ALONG_ROWS || (direction == CLKILN_BOTH_WAYS && o->shape.rows == 1);
    return (is_long && is_along_rows) || is_along_column(o);
}

static void dispatch_lines(kiln_call *call, kiln_traversal *traversal, const void *user)
{
    (void)user;
    if (!traversal->pixels)
        return;
    kiln_dispatch *dispatch = &traversal->dispatch;
    bool is_column = is_along_column(traversal->operands);
    size_t length = dispatch->work[is_column], lines = dispatch->work[!is_column], bytes = sum_bytes(dispatch->formula);
    size_t items = (kiln_clamp(GPU_ITEM_BYTES / bytes, 1, GPU_ITEM_BYTES) - 1) | 1;
    size_t wanted = call->is_gpu ? MAX_GPU_STRETCHES
                                 : CPU_STRETCHES_PER_CORE * kiln_call_property(call, CLKILN_PROPERTY_COMPUTE_UNITS);
    size_t unit = call->is_gpu ? GPU_GROUP * items : MIN_CPU_STRETCH;
    size_t stretch_length = kiln_divide_up(length, kiln_divide_up(wanted, lines) * unit) * unit;
    size_t stretches = kiln_divide_up(length, stretch_length);
    clkiln_mat *totals = kiln_temporary(call, lines, stretches * bytes, CLKILN_U8C1);
    kiln_dispatch_define(dispatch, "KILN_IS_LINE", 1);
    kiln_dispatch_define(dispatch, "KILN_DOWN", is_column);
    kiln_dispatch_define(dispatch, "KILN_ITEMS", (int64_t)items);
    kiln_dispatch_define(dispatch, "KILN_SUM_BYTES", (int64_t)bytes);
    kiln_dispatch_define(dispatch, "KILN_ROOM", (int64_t)kiln_call_property(call, CLKILN_PROPERTY_LOCAL_MEMORY));
    dispatch->kernel = &line_template;
    dispatch->work[1] = lines;
    for (int only_adds = stretches > 1; only_adds >= 0; only_adds--) {
        kiln_dispatch step = *dispatch;
        kiln_dispatch_arg(&step, clkiln_arg_mat(totals, CLKILN_PTR_ONLY));
        kiln_dispatch_arg(&step, clkiln_arg_uint(stretches));
        kiln_dispatch_arg(&step, clkiln_arg_uint(stretch_length));
        kiln_dispatch_arg(&step, clkiln_arg_int(only_adds));
        step.work[0] = stretches - (size_t)only_adds;
        step.is_untunable |= only_adds;
        step.repeats_program = !only_adds && stretches > 1;
        kiln_add_dispatch(call, &step);
    }
}

static void read_scan(kiln_call *call, const kiln_skeleton_desc *desc, kiln_operands *o)
{
    if (!kiln_operands_read(call, desc, KILN_ROLE(KILN_PARTIAL), o))
        return;
    if (!desc->first || !kiln_count_terms(&o->formula, KILN_PARTIAL) || !kiln_count_terms(&o->formula, KILN_OUT) ||
        o->params.direction > CLKILN_DOWN_COLUMNS)
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "needs a summand, a partial, an output and a clkiln_direction");
    if (o->shape.slices)
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "the input is 3-D; give its slices as a list");
    KILN_EACH_TERM(term, &o->formula)
        if (term->role == KILN_PARTIAL && (term->depth < CLKILN_U32 || term->depth == CLKILN_F16))
            kiln_call_raise(call, CLKILN_ERROR_INVALID, "%s is a running sum, so it is u32, s32, u64, s64, f32 or f64",
                            term->name);
}

static void lower_scan(kiln_call *call, kiln_operands *o)
{
    if (sum_bytes(&o->formula) > MAX_SUM_BYTES)
        kiln_call_raise(call, CLKILN_ERROR_LIMIT, "a pixel's partials take at most %d bytes", MAX_SUM_BYTES);
    if (has_long_lines(o))
        kiln_traverse(call, o, &(kiln_traversal_desc){.layout = KILN_BY_LINE, .finish = dispatch_lines});
    else
        kiln_traverse(call, o, &(kiln_traversal_desc){.layout = KILN_BY_PIXEL, .finish = dispatch_scan});
}

const kiln_skeleton kiln_scan = {read_scan, lower_scan};
