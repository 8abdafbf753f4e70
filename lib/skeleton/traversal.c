#include "skeleton/traversal.h"

#include "codegen/fused.h"

enum {
    UNITS_PER_CORE = 2048,
    WORD_BYTES = 16,
    /* Past this, a launch costs little beside its work. */
    MAX_BATCHED_BYTES = 4 << 20,
    MIN_CPU_STRETCH = 16384,
    CPU_STRETCHES_PER_CORE = 8,
    /* Operations that are unrolled in one work-item, which bounds the time to compile. */
    GPU_UNROLLED = 1000,
    UNITS_PER_TILE = 256,
    /* With totals, a work-group's fixed cost is shared among several tiles. */
    GPU_TILE_GROUPS_PER_CORE = 4
};

static clkiln_mat *mat_of(const kiln_term *term, size_t entry)
{
    return term->mats && term->role != KILN_SOURCE ? term->mats[kiln_is_listed(term) ? entry : 0] : NULL;
}

static bool is_traversed(const kiln_term *term)
{
    return term->role == KILN_IN || term->role == KILN_OUT || term->role == KILN_MASK;
}

static size_t pixel_size(const kiln_term *term)
{
    return clkiln_type_size(clkiln_type_make(term->depth, term->channels));
}

static size_t widest_pixel(const kiln_formula *f)
{
    size_t widest = 1;
    KILN_EACH_TERM(term, f)
        widest = is_traversed(term) && pixel_size(term) > widest ? pixel_size(term) : widest;
    return widest;
}

static size_t pixels_in(const clkiln_mat_desc *shape)
{
    return (shape->slices ? shape->slices : 1) * shape->rows * shape->cols;
}

static bool reads_location(const kiln_formula *f)
{
    return kiln_formula_mentions(f, "col") || kiln_formula_mentions(f, "row");
}

bool kiln_can_join_channels(const kiln_formula *f)
{
    KILN_EACH_TERM(term, f) {
        bool is_shared = term->role == KILN_SCALAR || term->role == KILN_TAPS || term->role == KILN_TABLE;
        if (term->role != KILN_UNUSED && term->channels != (is_shared ? 1 : f->channels))
            return false;
    }
    return f->channels > 1 && (!f->fused || f->fused->joins_channels) && !kiln_count_terms(f, KILN_TOTAL) &&
           !reads_location(f) && !kiln_formula_mentions(f, "channel");
}

/* Returns how many channels became columns. */
static size_t join_channels(kiln_formula *f)
{
    size_t channels = f->channels;
    if (!kiln_can_join_channels(f))
        return 1;
    for (size_t i = 0; i < f->term_count; i++)
        f->terms[i].channels = 1;
    f->channels = 1;
    return channels;
}

static bool disturbs(const kiln_formula *f, size_t writer, size_t other)
{
    KILN_EACH_TERM(written, f)
        KILN_EACH_TERM(term, f)
            if (kiln_is_written(written) && clkiln_mat_overlap(mat_of(written, writer), mat_of(term, other)))
                return true;
    return false;
}

/* How many entries from the first on can run at once. */
static size_t count_independent(const kiln_formula *f, size_t first, size_t max)
{
    for (size_t count = 1; count < max; count++)
        for (size_t earlier = first; earlier < first + count; earlier++)
            if (disturbs(f, earlier, first + count) || disturbs(f, first + count, earlier))
                return count;
    return max;
}

static void check_outputs_apart(kiln_call *call, const kiln_formula *f, size_t entry)
{
    KILN_EACH_TERM(term, f)
        for (const kiln_term *earlier = f->terms; kiln_is_written(term) && earlier < term; earlier++)
            if (kiln_is_written(earlier) && clkiln_mat_overlap(mat_of(earlier, entry), mat_of(term, entry)))
                kiln_call_raise(call, CLKILN_ERROR_INVALID, "the outputs %s and %s overlap", earlier->name, term->name);
}

/* Whether the kernel must be given a copy of a term's matrix. */
static bool needs_copy(kiln_traversal *traversal, const kiln_traversal_desc *desc, const kiln_term *term, size_t entry)
{
    const clkiln_mat *mat = mat_of(term, entry);
    bool needs = !kiln_slices_are_adjacent(mat) || (term->role == KILN_TABLE && !kiln_is_packed(mat));
    KILN_EACH_TERM(written, &traversal->operands->formula) {
        clkiln_overlap overlap = kiln_is_written(written) && !kiln_is_written(term)
                                     ? clkiln_mat_overlap(mat, mat_of(written, entry))
                                     : CLKILN_APART;
        bool in_place = overlap == CLKILN_SAME_PIXELS && is_traversed(term) && is_traversed(written) &&
                        !traversal->operands->will_be_tuned &&
                        (desc->layout == KILN_TRAVERSED || desc->layout == KILN_BY_LINE);
        traversal->is_in_place |= in_place;
        needs |= overlap && !in_place;
    }
    return needs;
}

/* A kernel takes the slices of a 3-D matrix as further rows. */
static clkiln_mat *join_slices(kiln_call *call, clkiln_mat *mat)
{
    if (clkiln_mat_dims(mat) != 3)
        return mat;
    const clkiln_mat_desc *flat = CLKILN_MAT(.rows = clkiln_mat_slices(mat) * clkiln_mat_rows(mat),
                                             .cols = clkiln_mat_cols(mat), .step = clkiln_mat_step(mat));
    return kiln_call_keep(call, clkiln_mat_reshape(mat, flat, &call->error));
}

/* A word of the widest matrix, or three. A work-item with only one word of bytes has too little in flight for the
 * arithmetic that follows, and one that only reads is best with four words. Where writing sets the pace, neighbours
 * must write close together. */
static size_t chunk_for(const kiln_formula *f, bool only_reads, size_t fused_cost)
{
    size_t widest = widest_pixel(f), even_part = 1, read = 0;
    while (widest % (2 * even_part) == 0)
        even_part *= 2;
    KILN_EACH_TERM(term, f)
        read += term->role == KILN_IN ? clkiln_type_size(clkiln_type_make(term->depth, term->channels)) : 0;
    bool mostly_writes = 2 * read < widest;
    size_t bytes = widest % 3 == 0                 ? (mostly_writes ? 4 : WORD_BYTES)
                   : only_reads                    ? 4 * WORD_BYTES
                   : widest == 1 && !mostly_writes ? 2 * WORD_BYTES
                                                   : WORD_BYTES;
    size_t chunk = even_part < bytes ? bytes / even_part : 1;
    while (chunk > 4 && chunk * fused_cost > GPU_UNROLLED)
        chunk /= 2;
    return chunk;
}

const kiln_tunables kiln_tiles_on_gpu = {
    {CLKILN_AXIS("KILN_GROUP", "256", "128", "512", "64"), CLKILN_AXIS("KILN_REPEAT", "1", "2")},
    .per_group = {"256 * KILN_REPEAT"},
    .local = {"KILN_GROUP"},
};
const kiln_tunables kiln_tiles_on_cpu = {
    {CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_REPEAT", "1", "2", "4")},
    .per_item = {"KILN_REPEAT"},
};

static size_t work_in_tiles(const kiln_call *call, const kiln_fused *fused, size_t rows, size_t cols)
{
    const size_t cores = kiln_call_property(call, CLKILN_PROPERTY_COMPUTE_UNITS);
    size_t count = kiln_divide_up(cols, (size_t)(fused->tile_size[0] - 2 * fused->margin[0])) *
                   kiln_divide_up(rows, (size_t)(fused->tile_size[1] - 2 * fused->margin[1]));
    if (fused->tail != KILN_NONE) {
        const size_t groups = cores * (call->is_gpu ? GPU_TILE_GROUPS_PER_CORE : CPU_STRETCHES_PER_CORE);
        count = kiln_divide_up(count, kiln_divide_up(count + !count, groups + !groups));
    }
    return kiln_clamp(count, 1, INT32_MAX / UNITS_PER_TILE) * (call->is_gpu ? UNITS_PER_TILE : 1);
}

void kiln_traversal_complete(kiln_call *call, kiln_traversal *traversal, const kiln_traversing_templates *templates)
{
    kiln_dispatch *dispatch = &traversal->dispatch;
    const bool is_tiled = kiln_is_tiled(dispatch->formula);
    size_t output_size = 0;
    KILN_EACH_TERM(term, dispatch->formula)
        output_size += term->role == KILN_OUT ? pixel_size(term) : 0;
    dispatch->kernel = is_tiled ? &templates->tiled : &templates->plain;
    if (is_tiled || !output_size)
        return;
    clkiln_arg staging = clkiln_arg_null();
    if (!call->is_gpu && traversal->is_in_place)
        staging = clkiln_arg_mat(
            kiln_temporary(call, dispatch->work[0] * dispatch->work[2], KILN_STAGING_PIXELS * output_size, CLKILN_U8C1),
            CLKILN_PTR_ONLY);
    kiln_dispatch_arg(dispatch, staging);
}

static void plan_work(kiln_call *call, kiln_traversal *traversal, const kiln_traversal_desc *desc, size_t rows,
                      size_t cols)
{
    kiln_dispatch *dispatch = &traversal->dispatch;
    if (desc->layout == KILN_IN_TILES) {
        dispatch->work[0] = work_in_tiles(call, dispatch->formula->fused, rows, cols);
    } else if (desc->layout >= KILN_BY_VALUE) {
        dispatch->work[0] = cols;
        dispatch->work[1] = rows;
    } else if (call->is_gpu) {
        size_t chunk =
            chunk_for(dispatch->formula, desc->layout == KILN_ONLY_READ, traversal->operands->params.fused_cost);
        kiln_dispatch_define(dispatch, "KILN_CHUNK", (int64_t)chunk);
        dispatch->work[0] = rows * (cols / chunk + kiln_clamp(cols, 1, 2 * chunk));
        if (rows * (cols / chunk + kiln_clamp(cols, 1, 8 * chunk)) > INT32_MAX)
            kiln_call_raise(call, CLKILN_ERROR_LIMIT, "%s is too large for one launch; take views of fewer rows",
                            KILN_SHAPE(&traversal->operands->shape));
    } else {
        kiln_dispatch_define(dispatch, "KILN_STAGING_PIXELS", KILN_STAGING_PIXELS);
        size_t cores = kiln_call_property(call, CLKILN_PROPERTY_COMPUTE_UNITS);
        dispatch->work[0] = kiln_clamp(traversal->pixels / MIN_CPU_STRETCH, 1, CPU_STRETCHES_PER_CORE * cores);
    }
}

const kiln_tunables kiln_reading_on_gpu = {
    {CLKILN_AXIS("KILN_GROUP", "1024", "512", "256", "64"), CLKILN_AXIS("KILN_WIDEN", "1", "2"),
     CLKILN_AXIS("KILN_REPEAT", "2", "1", "4")},
    .per_item = {"KILN_REPEAT"},
    .local = {"KILN_GROUP"},
};

void kiln_traversal_limit(const kiln_call *call, kiln_traversal *traversal, size_t max)
{
    size_t units = kiln_clamp(kiln_call_property(call, CLKILN_PROPERTY_COMPUTE_UNITS) * UNITS_PER_CORE, 1, max);
    size_t *work = traversal->dispatch.work;
    work[0] = kiln_clamp(work[0], 1, kiln_divide_up(units, work[2]));
}

typedef struct batches {
    kiln_operands *operands;
    size_t cols; /* with joined channels */
    bool may_join_rows;
    const kiln_traversal_desc *desc;
} batches;

static void dispatch_entries(kiln_call *call, const batches *t, size_t first, size_t count)
{
    const kiln_formula *f = &t->operands->formula;
    clkiln_arg args[KILN_MAX_ARGS];
    clkiln_mat *mats[KILN_MAX_BATCH][KILN_MAX_TERMS], *copies[KILN_MAX_BATCH * KILN_MAX_TERMS][2];
    size_t copy_count = 0, cols = t->cols;
    size_t rows = t->operands->shape.rows * (t->operands->shape.slices ? t->operands->shape.slices : 1);
    kiln_traversal traversal = {
        {.formula = f, .args = args, .work[2] = count}, t->operands, rows * cols, .entry = first};
    bool joins_rows = t->may_join_rows;
    for (; traversal.dispatch.define_count < t->operands->define_count; traversal.dispatch.define_count++)
        traversal.dispatch.defines[traversal.dispatch.define_count] =
            t->operands->defines[traversal.dispatch.define_count];
    for (size_t entry = 0; entry < f->batch; entry++) {
        if (entry < count)
            check_outputs_apart(call, f, first + entry);
        KILN_EACH_TERM(term, f) {
            size_t i = (size_t)(term - f->terms);
            bool is_own = entry == 0 || (entry < count && kiln_is_listed(term));
            clkiln_mat *mat = is_own ? mat_of(term, first + entry) : mats[0][i], *used = mat;
            if (is_own && mat && needs_copy(&traversal, t->desc, term, first + entry))
                used = kiln_temporary_copy(call, mat);
            if (used != mat && kiln_is_written(term))
                copies[copy_count][0] = used, copies[copy_count++][1] = mat;
            mats[entry][i] = join_slices(call, used);
            joins_rows &= !is_traversed(term) || kiln_is_packed(mats[entry][i]);
            if (!traversal.dispatch.over && (is_traversed(term) || term->role == KILN_SAMPLED))
                traversal.dispatch.over = mats[entry][i];
        }
    }
    if (joins_rows)
        cols *= rows, rows = 1;
    kiln_dispatch_operands(call, &traversal.dispatch, mats, rows, cols);
    plan_work(call, &traversal, t->desc, rows, cols);
    if (!call->error)
        t->desc->finish(call, &traversal, t->desc->user);
    for (size_t i = 0; i < copy_count; i++)
        kiln_add_copy(call, copies[i][0], copies[i][1]);
}

/* OpenCL promises 1024 bytes of parameters, and each here takes at most 8. */
static size_t batch_for(const kiln_operands *o, size_t max)
{
    size_t shared = 4, listed = 0;
    KILN_EACH_TERM(term, &o->formula)
        *(kiln_is_listed(term) ? &listed : &shared) +=
            kiln_is_in_memory(term) ? 3U + term->passes_length : kiln_number_count(term);
    if (o->list_length == 1 || !listed || shared > 128 ||
        pixels_in(&o->shape) > MAX_BATCHED_BYTES / widest_pixel(&o->formula))
        return 1;
    return kiln_clamp((128 - shared) / listed, 1, max);
}

void kiln_traverse(kiln_call *call, kiln_operands *o, const kiln_traversal_desc *desc)
{
    if (call->error)
        return;
    kiln_formula *f = &o->formula;
    kiln_traversal_desc in_tiles;
    if (kiln_is_tiled(f)) {
        in_tiles = *desc, in_tiles.layout = KILN_IN_TILES;
        desc = &in_tiles;
    }
    batches t = {o, o->shape.cols * (desc->layout >= KILN_BY_PIXEL ? 1 : join_channels(f)),
                 desc->layout < KILN_BY_VALUE && !reads_location(f), desc};
    if (!t.may_join_rows && (desc->layout != KILN_BY_LINE || reads_location(f)) &&
        (o->shape.cols > INT32_MAX || (o->shape.cols && pixels_in(&o->shape) / o->shape.cols > INT32_MAX)))
        kiln_call_raise(call, CLKILN_ERROR_LIMIT, "col and row are ints, and cannot count %s", KILN_SHAPE(&o->shape));
    f->batch = desc->max_batch ? batch_for(o, desc->max_batch) : 1;
    for (size_t first = 0, count; !call->error && first < o->list_length; first += count) {
        count = count_independent(f, first, kiln_clamp(o->list_length - first, 1, f->batch));
        dispatch_entries(call, &t, first, count);
    }
}
