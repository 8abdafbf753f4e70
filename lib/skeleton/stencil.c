#include "skeleton/stencil.h"

#include "base/scalar.h"
#include "skeleton/resample.h"

enum {
    /* Leaves room for several work-groups on one of a GPU's cores, and keeps a CPU's tiles in its second cache. */
    GPU_TILE_BYTES = 40 << 10,
    CPU_TILE_BYTES = 448 << 10,
    /* Operations that are unrolled in one work-item, which bounds the time to compile. */
    GPU_UNROLLED = 600,
    GPU_VALUES = 48,
    GPU_TAPS_UNROLLED = 128,
    CPU_TAPS_UNROLLED = 256,
    FEW_TAPS = 32, /* these are arguments, which a loop cannot index */
    /* The smallest tile among the variants. */
    GPU_MIN_X = 16,
    GPU_MIN_Y = 4,
    CPU_MIN_LANES = 256,
    CPU_MIN_ROWS = 32,
};

#define LANES "(KILN_GROUP_X * KILN_CHUNK)"
#define FITS                                                         \
    "(KILN_GROUP_Y * KILN_ROWS + KILN_ABOVE + KILN_BELOW) * (" LANES \
    " * KILN_LANE_BYTES + KILN_HALO_BYTES) <= KILN_TILE_BYTES"
#define GPU_TUNABLES(x_values, y_values)                                             \
    {{CLKILN_AXIS("KILN_GROUP_Y", y_values), CLKILN_AXIS("KILN_GROUP_X", x_values)}, \
     .per_item = {"KILN_CHUNK", "KILN_ROWS"},                                        \
     .local = {"KILN_GROUP_X", "KILN_GROUP_Y"},                                      \
     .constraint = FITS}
#define LIST(...) __VA_ARGS__

static const kiln_tunables wide = GPU_TUNABLES(LIST("32", "16", "64"), LIST("4", "8", "16"));
static const kiln_tunables tall = GPU_TUNABLES(LIST("16", "32", "64"), LIST("16", "8", "4"));
static const kiln_tunables for_cpu = {
    {CLKILN_AXIS("KILN_GROUP_X", "1"), CLKILN_AXIS("KILN_GROUP_Y", "1"), CLKILN_AXIS("KILN_ROWS", "32", "128"),
     CLKILN_AXIS("KILN_CHUNK", "2048", "1024", "512", "256")},
    .per_item = {"KILN_CHUNK", "KILN_ROWS"},
    .constraint = FITS " && (KILN_ROWS >= 2 * (KILN_ABOVE + KILN_BELOW) || KILN_ROWS == 128 || KILN_CHUNK == 256)",
};
static const kiln_template wide_template = {"skeletons/stencil.cl", "stencil", &wide, &for_cpu};
static const kiln_template tall_template = {"skeletons/stencil.cl", "stencil", &tall, &for_cpu};

typedef struct stencil {
    kiln_window window;   /* of this pass */
    size_t width, height; /* of the whole */
    size_t cost, fused_cost;
    bool sums_by_column;
    kiln_source source; /* its pixels are NULL unless they are the same for every entry */
} stencil;

typedef struct tiling {
    size_t lanes, rows; /* of a GPU's work-item */
    size_t lane_values, lane_bytes, halo_bytes, room;
    bool unrolls_across, unrolls_down, fits, owns_partials;
} tiling;

typedef struct tiled_stencil {
    stencil s;
    tiling t;
} tiled_stencil;

static size_t whole_words(size_t bytes)
{
    return kiln_divide_up(bytes, 16) * 16;
}

/* Only a real CPU has a large stack. */
size_t kiln_tile_room(const kiln_call *call)
{
    if (!call->is_gpu && clkiln_device_get_type(clkiln_context_device(call->context)) == CLKILN_DEVICE_CPU)
        return CPU_TILE_BYTES;
    return kiln_clamp(kiln_call_property(call, CLKILN_PROPERTY_LOCAL_MEMORY) - 256, 0, GPU_TILE_BYTES);
}

static tiling plan_tiles(const kiln_call *call, const kiln_formula *f, const kiln_term *source, const stencil *s)
{
    const kiln_window *w = &s->window;
    size_t width = w->left + 1 + w->right, height = w->above + 1 + w->below,
           partials = kiln_count_terms(f, KILN_PARTIAL);
    size_t pixel = clkiln_type_size(clkiln_mat_type(*source->mats)),
           max_taps = call->is_gpu ? GPU_TAPS_UNROLLED : CPU_TAPS_UNROLLED;
    size_t taps = partials ? height * partials : s->sums_by_column ? s->cost : width * height;
    tiling t = {.lane_values = kiln_can_join_channels(f) ? 1 : source->channels,
                .halo_bytes = whole_words(w->left * pixel) + whole_words(w->right * pixel),
                .room = kiln_tile_room(call),
                .unrolls_across = width <= max_taps,
                .unrolls_down = taps <= max_taps};
    KILN_EACH_TERM(term, f)
        t.lane_bytes += term->role == KILN_SOURCE || term->role == KILN_PARTIAL
                            ? kiln_scalars[term->depth].size * t.lane_values
                            : 0;
    /* In a sum by columns, no read is known to be aligned, and neighbours' wide values would lie in the same banks. */
    bool is_alone = s->cost > GPU_UNROLLED / 4 || (s->sums_by_column && source->depth >= CLKILN_U32);
    t.lanes = is_alone ? 1 : kiln_gpu_lanes(t.lane_values);
    size_t values = t.lanes * (t.lane_values > f->channels || kiln_can_join_channels(f) ? t.lane_values : f->channels);
    for (t.rows = 8;; t.rows /= 2) {
        size_t lanes = call->is_gpu ? GPU_MIN_X * t.lanes : CPU_MIN_LANES,
               rows = call->is_gpu ? GPU_MIN_Y * t.rows : CPU_MIN_ROWS;
        t.fits = !f->leaves_window && (rows + height - 1) * (lanes * t.lane_bytes + t.halo_bytes) <= t.room;
        if (t.rows == 1 ||
            (t.fits && t.rows * values <= GPU_VALUES &&
             t.rows * (values * ((s->cost ? s->cost : taps) + 4) + t.lanes * s->fused_cost / 2) <= GPU_UNROLLED))
            break;
    }
    t.owns_partials = call->is_gpu && partials && 4 * (height - 1) <= t.rows;
    return t;
}

static void dispatch_stencil(kiln_call *call, kiln_traversal *traversal, const void *user)
{
    const tiled_stencil *plan = user;
    const kiln_window *w = &plan->s.window;
    const tiling *t = &plan->t;
    kiln_dispatch *dispatch = &traversal->dispatch;
    kiln_source source = plan->s.source;
    kiln_traversal_open_source(call, traversal, &source, dispatch->formula->leaves_window ? NULL : w);
    const kiln_define defines[] = {{"KILN_LEFT", (int64_t)w->left, NULL},
                                   {"KILN_RIGHT", (int64_t)w->right, NULL},
                                   {"KILN_ABOVE", (int64_t)w->above, NULL},
                                   {"KILN_BELOW", (int64_t)w->below, NULL},
                                   {"WINDOW_WIDTH", (int64_t)plan->s.width, NULL},
                                   {"WINDOW_HEIGHT", (int64_t)plan->s.height, NULL},
                                   {"KILN_UNROLLS_ACROSS", t->unrolls_across, NULL},
                                   {"KILN_UNROLLS_DOWN", t->unrolls_down, NULL},
                                   {"KILN_OWN_PARTIALS", t->owns_partials, NULL},
                                   {"KILN_LANE_VALUES", (int64_t)t->lane_values, NULL},
                                   {"KILN_LANE_BYTES", (int64_t)t->lane_bytes, NULL},
                                   {"KILN_HALO_BYTES", (int64_t)t->halo_bytes, NULL},
                                   {"KILN_TILE_BYTES", (int64_t)t->room, NULL}};
    for (size_t i = 0; i < KILN_COUNT(defines); i++)
        kiln_dispatch_define(dispatch, defines[i].name, defines[i].value);
    if (plan->s.sums_by_column && !call->error) {
        kiln_dispatch_define(dispatch, "KILN_PASSES", (int64_t)plan->s.width);
        kiln_dispatch_define_text(dispatch, "KILN_CARRY",
                                  kiln_value_type(kiln_work_depth(clkiln_type_depth(clkiln_mat_type(source.pixels)))));
    }
    traversal->has_loops = true;
    if (!call->error && !t->fits)
        kiln_add_resample_dispatch(call, traversal, &source, CLKILN_NEAREST);
    if (call->error || !t->fits || !traversal->pixels)
        return;
    if (call->is_gpu) {
        kiln_dispatch_define(dispatch, "KILN_CHUNK", (int64_t)t->lanes);
        kiln_dispatch_define(dispatch, "KILN_ROWS", (int64_t)t->rows);
    }
    dispatch->kernel = w->above + w->below > 2 * t->rows && t->lanes > 1 ? &tall_template : &wide_template;
    kiln_dispatch_source(dispatch, &source);
    kiln_add_dispatch(call, dispatch);
}

static void lower_tiled(kiln_call *call, kiln_operands *o, const stencil *s);

/* Along the rows into a temporary that has the border's rows too, and then down that. */
static void lower_in_two_passes(kiln_call *call, const kiln_operands *o, const kiln_term *source, const stencil *s,
                                size_t entry)
{
    const kiln_window *w = &s->window;
    kiln_operands *first = kiln_call_copy(call, o, sizeof *o), *second = kiln_call_copy(call, o, sizeof *o);
    clkiln_mat **between = kiln_call_allocate(call, sizeof(clkiln_mat *));
    if (!first || !second || !between)
        return;
    stencil across = {{w->left, w->right, 0, 0}, s->width, s->height, .source = s->source};
    stencil down = {{0, 0, w->above, w->below}, s->width, s->height, .source = s->source};
    *between = NULL;
    kiln_source_open(call, &across.source, source->mats[entry], w);
    size_t rows = clkiln_mat_rows(across.source.pixels);
    if (w->above + w->below > rows) {
        /* Most of the border's rows would be repeats. One row of a constant border stands for all on its side. */
        long margin = across.source.border == CLKILN_BORDER_CONSTANT;
        first->shape.rows = rows + 2 * (size_t)margin;
        down.source = (kiln_source){.y = across.source.y + margin,
                                    .border = margin ? CLKILN_BORDER_REPLICATE : across.source.border};
        across.source.y = -margin;
    } else {
        first->shape.rows += w->above + w->below;
        down.source = (kiln_source){.y = (long)w->above, .border = CLKILN_BORDER_REPLICATE};
        across.source.y -= (long)w->above;
    }
    first->list_length = second->list_length = 1;
    first->formula = kiln_first_stage(&o->formula);
    second->formula.first = NULL;
    second->formula.offsets = KILN_DOWN_ONLY;
    for (size_t i = 0; i < o->formula.term_count; i++) {
        kiln_term *early = &first->formula.terms[i], *late = &second->formula.terms[i];
        if (late->role == KILN_PARTIAL) {
            *between =
                kiln_temporary(call, first->shape.rows, o->shape.cols, clkiln_type_make(late->depth, late->channels));
            early->role = KILN_OUT, late->role = KILN_SOURCE;
            early->mats = late->mats = between;
        } else if (late->role == KILN_SOURCE) {
            *late = (kiln_term){.name = "", .role = KILN_UNUSED};
        } else if (kiln_is_listed(late)) {
            late->mats += entry;
        }
    }
    down.source.pixels = *between;
    lower_tiled(call, first, &across);
    lower_tiled(call, second, &down);
}

static void lower_tiled(kiln_call *call, kiln_operands *o, const stencil *s)
{
    const kiln_term *source = kiln_find_source(call, &o->formula);
    if (!source)
        return;
    const tiled_stencil plan = {*s, plan_tiles(call, &o->formula, source, s)};
    size_t partials = kiln_count_terms(&o->formula, KILN_PARTIAL);
    if (plan.t.fits || partials != 1 || o->formula.leaves_window) {
        kiln_traverse(call, o,
                      &(kiln_traversal_desc){.layout = plan.t.fits ? KILN_BY_VALUE : KILN_BY_PIXEL,
                                             .finish = dispatch_stencil,
                                             .user = &plan});
        return;
    }
    for (size_t entry = 0; !call->error && o->shape.rows && entry < o->list_length; entry++)
        lower_in_two_passes(call, o, source, s, entry);
}

static void check_several_sources(kiln_call *call, const kiln_operands *o)
{
    const kiln_formula *f = &o->formula;
    const size_t channels = f->first ? kiln_first_stage(f).channels : 0;
    KILN_EACH_TERM(term, f) {
        clkiln_mat_desc shape = o->shape;
        shape.type = clkiln_type_make(term->depth, term->channels);
        if (term->role == KILN_SOURCE)
            kiln_expect_shape(call, term->name, *term->mats, &shape);
        if (term->role == KILN_SOURCE && channels && term->channels > 1 && term->channels != channels)
            kiln_call_raise(call, CLKILN_ERROR_INVALID,
                            "%s has %zu channels and another source has %zu; .across runs once for each channel",
                            term->name, term->channels, channels);
    }
}

static void read_stencil(kiln_call *call, const kiln_skeleton_desc *desc, kiln_operands *o)
{
    unsigned roles =
        KILN_ROLE(KILN_SOURCE) | (desc->first ? KILN_ROLE(KILN_PARTIAL) : 0) | (desc->size ? 0 : KILN_SIZED_BY_SOURCE);
    if (!kiln_operands_read(call, desc, roles, o))
        return;
    if (desc->first && !kiln_count_terms(&o->formula, KILN_PARTIAL))
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "needs a partial");
    else if (!kiln_count_terms(&o->formula, KILN_SOURCE) || !kiln_count_terms(&o->formula, KILN_OUT))
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "needs a source and an output");
    else if (kiln_count_terms(&o->formula, KILN_SOURCE) > 1)
        check_several_sources(call, o);
}

size_t kiln_stencil_passes(const kiln_skeleton_params *params)
{
    const kiln_window *w = &params->window;
    const size_t width = w->left + 1 + w->right, height = w->above + 1 + w->below;
    return params->is_total && width * height > FEW_TAPS && (height > 3 || width > FEW_TAPS) ? width : 1;
}

static stencil stencil_of(const kiln_skeleton_params *params)
{
    stencil s = {params->window, .fused_cost = params->fused_cost, .source = {.border = params->border}};
    s.width = s.window.left + 1 + s.window.right, s.height = s.window.above + 1 + s.window.below;
    s.sums_by_column = kiln_stencil_passes(params) > 1;
    s.cost = s.sums_by_column ? s.height : params->cost;
    memcpy(s.source.fill, params->fill, sizeof params->fill);
    s.source.fill_depth = params->fill_depth;
    return s;
}

bool kiln_stencil_is_one_launch(const kiln_call *call, const kiln_operands *operands)
{
    const stencil s = stencil_of(&operands->params);
    /* Other stages may keep the channels from being joined, which makes the tile wider. */
    kiln_formula f = operands->formula;
    f.channels = 1;
    KILN_EACH_TERM(term, &f)
        if (term->role == KILN_SOURCE && f.first && !plan_tiles(call, &f, term, &s).fits)
            return false;
    return true;
}

/* lib/graph has made a fused formula of a stencil over several sources. */
static void lower_stencil(kiln_call *call, kiln_operands *o)
{
    const stencil s = stencil_of(&o->params);
    lower_tiled(call, o, &s);
}

const kiln_skeleton kiln_stencil = {read_stencil, lower_stencil};
