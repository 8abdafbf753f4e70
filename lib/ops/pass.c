#include "ops/pass.h"

enum {
    UNITS_PER_CORE = 2048,
    WORD_BYTES = 16,
    /* Past this, a launch costs little beside its work. */
    MAX_BATCHED_BYTES = 4 << 20,
    MIN_CPU_STRETCH = 16384,
    CPU_STRETCHES_PER_CORE = 8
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

static bool reads_place(const kiln_formula *f)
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
    return f->channels > 1 && !kiln_count_terms(f, KILN_TOTAL) && !reads_place(f) &&
           !kiln_formula_mentions(f, "channel");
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
static size_t count_independent(const kiln_formula *f, size_t first, size_t most)
{
    for (size_t count = 1; count < most; count++)
        for (size_t earlier = first; earlier < first + count; earlier++)
            if (disturbs(f, earlier, first + count) || disturbs(f, first + count, earlier))
                return count;
    return most;
}

static void check_outputs_apart(kiln_run *run, const kiln_formula *f, size_t entry)
{
    KILN_EACH_TERM(term, f)
        for (const kiln_term *earlier = f->terms; kiln_is_written(term) && earlier < term; earlier++)
            if (kiln_is_written(earlier) && clkiln_mat_overlap(mat_of(earlier, entry), mat_of(term, entry)))
                kiln_run_raise(run, CLKILN_ERROR_INVALID, "the outputs %s and %s overlap", earlier->name, term->name);
}

/* The matrix that the kernel is given. A sweep runs on copies, among which nothing may be shared. */
static clkiln_mat *stand_in(kiln_run *run, kiln_pass *pass, const kiln_pass_plan *plan, const kiln_term *term,
                            size_t entry)
{
    clkiln_mat *mat = mat_of(term, entry);
    bool needs_copy = mat && term->role == KILN_TABLE && !kiln_is_packed(mat);
    KILN_EACH_TERM(written, &pass->operands->formula) {
        clkiln_overlap overlap = kiln_is_written(written) && !kiln_is_written(term)
                                     ? clkiln_mat_overlap(mat, mat_of(written, entry))
                                     : CLKILN_APART;
        bool in_place = overlap == CLKILN_SAME_PIXELS && is_traversed(term) && is_traversed(written) &&
                        !run->prepare.tune && plan->layout == KILN_TRAVERSED;
        pass->is_in_place |= in_place;
        needs_copy |= overlap && !in_place;
    }
    return needs_copy ? kiln_run_copy(run, mat, false) : mat ? kiln_run_flatten(run, mat, kiln_is_written(term)) : NULL;
}

/* A word of the widest matrix, or three. A work-item with only one word of bytes has too little in flight for the
 * arithmetic that follows, and one that only reads is best with four words. Where writing sets the pace, neighbours
 * must write close together. */
static size_t chunk_for(const kiln_formula *f, bool only_reads)
{
    size_t widest = widest_pixel(f), even_part = widest & -widest;
    size_t read = 0;
    KILN_EACH_TERM(term, f)
        read += term->role == KILN_IN ? clkiln_type_size(clkiln_type_make(term->depth, term->channels)) : 0;
    bool mostly_writes = 2 * read < widest;
    size_t bytes = widest % 3 == 0                 ? (mostly_writes ? 4 : WORD_BYTES)
                   : only_reads                    ? 4 * WORD_BYTES
                   : widest == 1 && !mostly_writes ? 2 * WORD_BYTES
                                                   : WORD_BYTES;
    return even_part < bytes ? bytes / even_part : 1;
}

static void plan_work(kiln_run *run, kiln_pass *pass, const kiln_pass_plan *plan, size_t rows, size_t cols)
{
    kiln_job *job = &pass->job;
    if (plan->layout >= KILN_BY_VALUE) {
        job->work[0] = cols;
        job->work[1] = rows;
    } else if (run->is_gpu) {
        size_t chunk = chunk_for(job->formula, plan->layout == KILN_ONLY_READ);
        kiln_job_define(job, "KILN_CHUNK", (int64_t)chunk);
        job->work[0] = rows * (cols / chunk + kiln_clamp(cols, 1, 2 * chunk));
        if (rows * (cols / chunk + kiln_clamp(cols, 1, 8 * chunk)) > INT32_MAX)
            kiln_run_raise(run, CLKILN_ERROR_LIMIT, "%s is too large for one launch; take views of fewer rows",
                           KILN_SHAPE(&pass->operands->shape));
    } else {
        kiln_job_define(job, "KILN_STAGE_PIXELS", KILN_STAGE_PIXELS);
        size_t cores = kiln_run_property(run, CLKILN_PROPERTY_COMPUTE_UNITS);
        job->work[0] = kiln_clamp(pass->pixels / MIN_CPU_STRETCH, 1, CPU_STRETCHES_PER_CORE * cores);
    }
}

const kiln_tunables kiln_reading_on_gpu = {
    {CLKILN_AXIS("KILN_GROUP", "1024", "512", "256", "64"), CLKILN_AXIS("KILN_WIDEN", "1", "2"),
     CLKILN_AXIS("KILN_REPEAT", "2", "1", "4")},
    .per_item = {"KILN_REPEAT"},
    .local = {"KILN_GROUP"},
};

void kiln_pass_limit(const kiln_run *run, kiln_pass *pass, size_t most)
{
    size_t units = kiln_clamp(kiln_run_property(run, CLKILN_PROPERTY_COMPUTE_UNITS) * UNITS_PER_CORE, 1, most);
    size_t *work = pass->job.work;
    work[0] = kiln_clamp(work[0], 1, kiln_divide_up(units, work[2]));
}

typedef struct traversal {
    kiln_operands *operands;
    size_t cols; /* with joined channels */
    bool may_join_rows;
    const kiln_pass_plan *plan;
} traversal;

static void launch_entries(kiln_run *run, const traversal *t, size_t first, size_t count)
{
    const kiln_formula *f = &t->operands->formula;
    clkiln_arg args[KILN_MAX_ARGS];
    clkiln_mat *mats[KILN_MAX_BATCH][KILN_MAX_TERMS];
    size_t mark = kiln_run_mark(run), cols = t->cols;
    size_t rows = t->operands->shape.rows * (t->operands->shape.slices ? t->operands->shape.slices : 1);
    kiln_pass pass = {{.formula = f, .args = args, .work[2] = count}, t->operands, rows * cols, .entry = first};
    bool joins_rows = t->may_join_rows;
    for (size_t entry = 0; entry < f->batch; entry++) {
        if (entry < count)
            check_outputs_apart(run, f, first + entry);
        KILN_EACH_TERM(term, f) {
            size_t i = (size_t)(term - f->terms);
            bool is_own = entry == 0 || (entry < count && kiln_is_listed(term));
            mats[entry][i] = is_own ? stand_in(run, &pass, t->plan, term, first + entry) : mats[0][i];
            joins_rows &= !is_traversed(term) || kiln_is_packed(mats[entry][i]);
            pass.job.over = !pass.job.over && is_traversed(term) ? mats[entry][i] : pass.job.over;
        }
    }
    if (joins_rows)
        cols *= rows, rows = 1;
    kiln_buffer tables = {0};
    kiln_operands_pass(f, mats, rows, cols, &tables, &pass.job);
    plan_work(run, &pass, t->plan, rows, cols);
    if (kiln_buffer_check(&tables, &run->error) == CLKILN_OK && !run->error)
        t->plan->finish(run, &pass, t->plan->user);
    kiln_buffer_free(&tables);
    kiln_run_release(run, mark);
}

/* OpenCL promises 1024 bytes of parameters, and each here takes at most 8. */
static size_t batch_for(const kiln_operands *o, size_t most)
{
    size_t shared = 4, listed = 0;
    KILN_EACH_TERM(term, &o->formula)
        *(kiln_is_listed(term) ? &listed : &shared) +=
            kiln_is_in_memory(term) ? 3U + term->passes_length : kiln_number_count(term);
    if (o->list_length == 1 || !listed || shared > 128 ||
        pixels_in(&o->shape) > MAX_BATCHED_BYTES / widest_pixel(&o->formula))
        return 1;
    return kiln_clamp((128 - shared) / listed, 1, most);
}

void kiln_pass_over(kiln_run *run, kiln_operands *o, const kiln_pass_plan *plan)
{
    if (run->error)
        return;
    kiln_formula *f = &o->formula;
    traversal t = {o, o->shape.cols * (plan->layout == KILN_BY_PIXEL ? 1 : join_channels(f)),
                   plan->layout < KILN_BY_VALUE && !reads_place(f), plan};
    if (!t.may_join_rows &&
        (o->shape.cols > INT32_MAX || (o->shape.cols && pixels_in(&o->shape) / o->shape.cols > INT32_MAX)))
        kiln_run_raise(run, CLKILN_ERROR_LIMIT, "col and row are ints, and cannot count %s", KILN_SHAPE(&o->shape));
    f->batch = plan->max_batch ? batch_for(o, plan->max_batch) : 1;
    for (size_t first = 0, count; !run->error && first < o->list_length; first += count) {
        count = count_independent(f, first, kiln_clamp(o->list_length - first, 1, f->batch));
        launch_entries(run, &t, first, count);
    }
}
