#include "skeleton/resample.h"

#include "codegen/fused.h"

enum {
    MAX_TAPS = 8,
    OVERREAD_BYTES = 6
};

#define GPU_TUNABLES(...) \
    {{__VA_ARGS__}, .per_item = {"KILN_CHUNK", "KILN_ROWS"}, .local = {"KILN_GROUP_X", "KILN_GROUP_Y"}}
static const kiln_tunables wide_for_gpu =
    GPU_TUNABLES(CLKILN_AXIS("KILN_GROUP_X", "32", "16", "8"), CLKILN_AXIS("KILN_GROUP_Y", "4", "8", "16"));
static const kiln_tunables square_for_gpu =
    GPU_TUNABLES(CLKILN_AXIS("KILN_GROUP_X", "8", "16", "32", "4"), CLKILN_AXIS("KILN_GROUP_Y", "16", "8", "4", "32"));
static const kiln_tunables row_for_gpu =
    GPU_TUNABLES(CLKILN_AXIS("KILN_GROUP_X", "128", "256", "64"), CLKILN_AXIS("KILN_GROUP_Y", "1"));
#define CPU_TUNABLES(...)                                                               \
    {{CLKILN_AXIS("KILN_GROUP_X", "1"), CLKILN_AXIS("KILN_GROUP_Y", "1"), __VA_ARGS__}, \
     .per_item = {"KILN_CHUNK", "KILN_ROWS"}}
static const kiln_tunables wide_for_cpu =
    CPU_TUNABLES(CLKILN_AXIS("KILN_CHUNK", "4096", "1024", "256"), CLKILN_AXIS("KILN_ROWS", "8", "32"));
static const kiln_tunables square_for_cpu =
    CPU_TUNABLES(CLKILN_AXIS("KILN_CHUNK", "128", "64", "256", "1024"), CLKILN_AXIS("KILN_ROWS", "64", "16"));
static const kiln_tunables row_for_cpu =
    CPU_TUNABLES(CLKILN_AXIS("KILN_CHUNK", "4096", "1024"), CLKILN_AXIS("KILN_ROWS", "1"));
static const kiln_template row_template = {"skeletons/resample.cl", "resample", &row_for_gpu, &row_for_cpu};
static const kiln_template wide_template = {"skeletons/resample.cl", "resample", &wide_for_gpu, &wide_for_cpu};
static const kiln_template square_template = {"skeletons/resample.cl", "resample", &square_for_gpu, &square_for_cpu};

const kiln_term *kiln_find_source(kiln_call *call, const kiln_formula *formula)
{
    if (kiln_count_terms(formula, KILN_SOURCE) != 1 || !kiln_count_terms(formula, KILN_OUT))
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "needs one source, and an output");
    KILN_EACH_TERM(term, formula)
        if (term->role == KILN_SOURCE && !call->error)
            return term;
    return NULL;
}

void kiln_traversal_open_source(kiln_call *call, const kiln_traversal *traversal, kiln_source *source,
                                const kiln_window *window)
{
    const kiln_term *found = kiln_find_source(call, traversal->dispatch.formula);
    const kiln_fused *fused = traversal->dispatch.formula->fused;
    if (found && fused && fused->stages[0].feeds_source)
        source->pixels = *found->mats, source->computed_type = clkiln_type_make(found->depth, found->channels);
    if (found && !source->pixels)
        kiln_source_open(call, source, found->mats[traversal->entry], window);
    KILN_EACH_TERM(term, traversal->dispatch.formula)
        if (term->role == KILN_OUT && kiln_check_plane(call, term->name, term->mats[traversal->entry]))
            kiln_source_protect(call, source, term->mats[traversal->entry]);
    if (traversal->pixels)
        kiln_source_has_pixels(call, source);
}

bool kiln_has_room_for_taps(const clkiln_mat *mat)
{
    return clkiln_mat_rows(mat) >= MAX_TAPS && clkiln_mat_cols(mat) >= MAX_TAPS + OVERREAD_BYTES;
}

/* A copy of a small source in the corner of a larger matrix, for the kernel reads a whole set of taps at once. */
static clkiln_mat *with_room(kiln_call *call, clkiln_mat *pixels, size_t overread)
{
    size_t rows = clkiln_mat_rows(pixels), cols = clkiln_mat_cols(pixels);
    if (rows >= MAX_TAPS && cols >= MAX_TAPS + overread)
        return pixels;
    clkiln_mat *larger = kiln_temporary(call, rows + MAX_TAPS, cols + MAX_TAPS + overread, clkiln_mat_type(pixels));
    clkiln_mat *corner = kiln_view(call, larger, 0, 0, cols, rows);
    kiln_add_copy(call, pixels, corner);
    return corner;
}

/* A pixel that is done twice must find its inputs as they were, and loops might never end on the values of a failed
 * fast path. */
static bool can_redo_pixels(const kiln_traversal *traversal)
{
    bool can = !traversal->has_loops;
    KILN_EACH_TERM(out, traversal->dispatch.formula)
        KILN_EACH_TERM(in, traversal->dispatch.formula)
            if (out->role == KILN_OUT && in->role != KILN_OUT && in->role != KILN_SOURCE && kiln_is_listed(in))
                can &= !clkiln_mat_overlap(out->mats[traversal->entry], in->mats[traversal->entry]);
    return can;
}

void kiln_dispatch_define_blending(const kiln_call *call, kiln_dispatch *dispatch, clkiln_type type,
                                   clkiln_interpolation interpolation)
{
    bool is_wide = call->has_doubles && kiln_work_depth(clkiln_type_depth(type)) == CLKILN_F64;
    kiln_dispatch_define(dispatch, "KILN_INTERPOLATION", interpolation);
    kiln_dispatch_define_text(dispatch, "KILN_BLEND", is_wide ? "double" : "float");
}

/* Returns KILN_OVERREAD. */
static size_t define_overread(const kiln_call *call, kiln_dispatch *dispatch, clkiln_type type, bool is_computed)
{
    const size_t pixel = clkiln_type_size(type);
    bool by_words = !is_computed && pixel <= clkiln_type_channels(type) * (call->is_gpu ? 1 : 2) &&
                    kiln_call_property(call, CLKILN_PROPERTY_LITTLE_ENDIAN);
    size_t overread = by_words ? kiln_divide_up(OVERREAD_BYTES, pixel) : 0;
    kiln_dispatch_define(dispatch, "KILN_OVERREAD", (int64_t)overread);
    return overread;
}

void kiln_define_sampling(const kiln_call *call, kiln_dispatch *dispatch, const kiln_source *source,
                          clkiln_interpolation interpolation, bool is_computed)
{
    kiln_define_source(dispatch, source);
    kiln_dispatch_define_blending(call, dispatch, kiln_source_type(source), interpolation);
    define_overread(call, dispatch, kiln_source_type(source), is_computed);
}

void kiln_add_resample_dispatch(kiln_call *call, kiln_traversal *traversal, const kiln_source *source,
                                clkiln_interpolation interpolation)
{
    kiln_dispatch *dispatch = &traversal->dispatch;
    clkiln_type type = kiln_source_type(source);
    size_t channels = clkiln_type_channels(type);
    bool has_fast_path = interpolation != CLKILN_NEAREST && (call->is_gpu || can_redo_pixels(traversal));
    bool is_by_row = traversal->operands->params.has_unrelated_rows;
    dispatch->kernel = is_by_row ? &row_template : has_fast_path ? &square_template : &wide_template;
    kiln_dispatch_define_blending(call, dispatch, type, interpolation);
    kiln_dispatch_define(dispatch, "KILN_FAST_PATH", has_fast_path);
    /* About 32 loads for a work-item, where a pixel has no more. */
    if (call->is_gpu) {
        size_t pixels = 32 / (traversal->has_loops ? 32 : (size_t)1 << 2 * interpolation) / channels;
        size_t lanes = pixels < 2 && interpolation != CLKILN_LINEAR ? 1 : kiln_gpu_lanes(channels);
        kiln_dispatch_define(dispatch, "KILN_CHUNK", (int64_t)lanes);
        kiln_dispatch_define(dispatch, "KILN_ROWS", (int64_t)kiln_clamp(pixels / lanes, 1, is_by_row ? 1 : 4));
    }
    kiln_source roomy = *source;
    size_t overread = define_overread(call, dispatch, type, source->computed_type != 0);
    roomy.pixels = has_fast_path ? with_room(call, source->pixels, overread) : source->pixels;
    kiln_dispatch_source(dispatch, &roomy);
    if (traversal->pixels)
        kiln_add_dispatch(call, dispatch);
}

static void dispatch_resample(kiln_call *call, kiln_traversal *traversal, const void *user)
{
    (void)user;
    const kiln_skeleton_params *params = &traversal->operands->params;
    kiln_source source = {.border = params->border, .fill_depth = params->fill_depth};
    memcpy(source.fill, params->fill, sizeof source.fill);
    kiln_traversal_open_source(call, traversal, &source, NULL);
    traversal->has_loops = kiln_formula_mentions(traversal->dispatch.formula, "for") ||
                           kiln_formula_mentions(traversal->dispatch.formula, "while");
    if (!call->error)
        kiln_add_resample_dispatch(call, traversal, &source, params->interpolation);
}

static void read_resample(kiln_call *call, const kiln_skeleton_desc *desc, kiln_operands *o)
{
    if (desc->params.interpolation > CLKILN_LANCZOS)
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "takes nearest, linear, cubic or Lanczos interpolation");
    else if (kiln_operands_read(call, desc, KILN_ROLE(KILN_SOURCE), o))
        kiln_find_source(call, &o->formula);
}

static void lower_resample(kiln_call *call, kiln_operands *o)
{
    kiln_traverse(call, o, &(kiln_traversal_desc){.layout = KILN_BY_PIXEL, .finish = dispatch_resample});
}

const kiln_skeleton kiln_resample = {read_resample, lower_resample};
