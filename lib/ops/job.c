#include "ops/job.h"

#include "memory/scratch.h"
#include "ops/workshop.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void add_define(kiln_job *job, kiln_define define)
{
    kiln_define *free_place = job->defines;
    while (free_place->name)
        free_place++;
    *free_place = define;
}

void kiln_job_define(kiln_job *job, const char *name, int64_t value)
{
    add_define(job, (kiln_define){name, value, NULL});
}

void kiln_job_define_text(kiln_job *job, const char *name, const char *text)
{
    add_define(job, (kiln_define){name, 0, text});
}

/* Read-only in that a launch leaves it as it was, which a sweep then checks. */
void kiln_job_add_scratch(kiln_run *run, kiln_job *job)
{
    clkiln_mat *scratch = kiln_run_keep(run, kiln_scratch(run->queue, &run->error));
    kiln_job_add(job, clkiln_arg_mat(scratch, CLKILN_PTR_ONLY | CLKILN_READ_ONLY | CLKILN_REINTERPRET));
}

static XXH128_hash_t key_of(kiln_run *run, const kiln_job *job)
{
    struct {
        const kiln_frame *frame;
        size_t size_class;
        kiln_define defines[KILN_MAX_DEFINES];
    } head = {job->frame, 0, {{0}}};
    for (size_t pixels = clkiln_mat_rows(job->over) * clkiln_mat_cols(job->over); pixels > 1; pixels /= 2)
        head.size_class++;
    memcpy(head.defines, job->defines, sizeof head.defines);
    kiln_buffer bytes = {0};
    kiln_buffer_add(&bytes, &head, sizeof head);
    if (job->formula)
        kiln_formula_identify(job->formula, &bytes);
    kiln_buffer_check(&bytes, &run->error);
    XXH128_hash_t key = XXH3_128bits(bytes.data, bytes.size);
    kiln_buffer_free(&bytes);
    return key;
}

/* That every variant has. For the caller to free. */
static char *write_options(kiln_run *run, const kiln_job *job)
{
    kiln_buffer text = {0};
    for (const kiln_define *define = job->defines; define->name; define++) {
        if (define->text)
            kiln_buffer_printf(&text, "-D %s=%s ", define->name, define->text);
        else
            kiln_buffer_printf(&text, "-D %s=%" PRId64 " ", define->name, define->value);
    }
    kiln_buffer_puts(&text, run->optimises ? "" : "-cl-opt-disable -D KILN_INLINE=static ");
    kiln_buffer_puts(&text, job->formula && job->formula->options ? job->formula->options : "");
    kiln_buffer_check(&text, &run->error);
    return kiln_buffer_take(&text);
}

static const char *or_one(const char *expression)
{
    return expression ? expression : "1";
}

/* The job's variants, each with the work of a whole work-group as its per_item, or else with the grid that comes of
 * that. */
static clkiln_space *make_space(kiln_run *run, const kiln_job *job, bool with_grid)
{
    const kiln_tunables *t = run->is_gpu ? job->frame->gpu : job->frame->cpu;

    const char *local[] = {or_one(t->local[0]), or_one(t->local[1])};
    char fits[256], shares[2][128], per_groups[sizeof shares], locals[128], grid[1024];
    for (size_t axis = 0; axis < 2; axis++)
        snprintf(shares[axis], sizeof shares[axis], "(%s) * (%s)", or_one(t->per_item[axis]),
                 t->per_group[axis] ? t->per_group[axis] : local[axis]);
    snprintf(fits, sizeof fits, "(%s) * (%s) <= %" PRIu64 " && (%s) <= %" PRIu64 " && (%s) <= %" PRIu64, local[0],
             local[1], kiln_run_property(run, CLKILN_PROPERTY_MAX_WORK_GROUP), local[0],
             kiln_run_property(run, CLKILN_PROPERTY_MAX_WORK_ITEMS_X), local[1],
             kiln_run_property(run, CLKILN_PROPERTY_MAX_WORK_ITEMS_Y));
    snprintf(per_groups, sizeof per_groups, "%s,%s", shares[0], shares[1]);
    snprintf(locals, sizeof locals, "%s,%s", local[0], local[1]);
    int used = 0;
    for (size_t axis = 0; axis < 2; axis++)
        used += snprintf(grid + used, sizeof grid - (size_t)used, "(%zu / (%s) + 1) * (%s),",
                         job->work[axis] - (job->work[axis] > 0), shares[axis], local[axis]);
    snprintf(grid + used, sizeof grid - (size_t)used, "%zu", job->work[2] + !job->work[2]);
    size_t axis_count = 0;
    while (axis_count < KILN_COUNT(t->axes) && t->axes[axis_count].name)
        axis_count++;
    char *options = write_options(run, job);
    clkiln_space *space = clkiln_space_new(
        CLKILN_SPACE(.options = options, .axes = t->axes, .axis_count = axis_count,
                     .constraints = (const char *[]){fits, or_one(t->constraint)}, .constraint_count = 2,
                     .per_item = with_grid ? NULL : per_groups, .local = locals, .global = with_grid ? grid : NULL),
        &run->error);
    free(options);
    return space;
}

static kiln_plan *make_plan(kiln_run *run, const kiln_job *job, XXH128_hash_t key)
{
    kiln_plan *plan = malloc(sizeof *plan);
    if (!plan) {
        kiln_raise_memory(&run->error);
        return NULL;
    }
    *plan = (kiln_plan){.key = key, .refs = 1, .source = kiln_job_source(run, job)};
    clkiln_launch_desc sizes = *CLKILN_LAUNCH(.over = job->over);
    char *options = write_options(run, job);
    plan->options = clkiln_winner_options(run->context, job->frame->kernel, plan->source, options, &sizes, &run->error);
    free(options);
    if (!plan->options) {
        clkiln_space *space = make_space(run, job, false);
        clkiln_variant *first = clkiln_space_variant(space, 0, &run->error);
        plan->options = first ? strdup(first->options) : NULL;
        if (first) {
            memcpy(sizes.per_item, first->per_item, sizeof sizes.per_item);
            memcpy(sizes.local, first->local, sizeof sizes.local);
        }
        clkiln_free(first);
        clkiln_space_unref(space);
    }
    for (size_t axis = 0; axis < 3; axis++) {
        plan->per_group[axis] = sizes.per_item[axis] + !sizes.per_item[axis];
        plan->local[axis] = sizes.local[axis] + !sizes.local[axis];
    }
    if (!plan->options)
        kiln_raise_memory(&run->error);
    return plan;
}

/* The sweep runs on this very grid. Its winner is stored again without the grid, to serve the whole size class. */
static void tune(kiln_run *run, const kiln_job *job)
{
    clkiln_rig_desc rig = *CLKILN_RIG(.source = kiln_job_source(run, job), .kernel = job->frame->kernel,
                                      .space = make_space(run, job, true), .args = job->args,
                                      .arg_count = job->arg_count, .over = job->over);
    clkiln_queue_finish(run->queue, &run->error);
    clkiln_search *search = clkiln_sweep(run->context, &rig, run->prepare.tune, &run->error);
    const clkiln_result *best = clkiln_search_ranking(search, NULL);
    clkiln_space_unref(rig.space);
    rig.space = make_space(run, job, false);
    if (best && best->verdict != CLKILN_VERDICT_OK)
        kiln_run_raise(run, best->verdict == CLKILN_VERDICT_BUILD_FAILED ? CLKILN_ERROR_BUILD : CLKILN_ERROR_INVALID,
                       "no variant works; of the first: %s", best->message);
    else if (best)
        clkiln_winner_store(run->context, &rig, best->variant, &run->error);
    if (!run->error && run->prepare.tuned)
        run->prepare.tuned(run->prepare.user, job->frame->kernel, rig.space, search);
    kiln_workshop_forget(run->workshop);
    clkiln_search_unref(search);
    clkiln_space_unref(rig.space);
    clkiln_program_source_unref(rig.source);
}

static void launch(kiln_run *run, const kiln_job *job, const kiln_plan *plan)
{
    clkiln_launch_desc desc = *CLKILN_LAUNCH(.args = job->args, .arg_count = job->arg_count);
    for (size_t axis = 0; axis < 3; axis++) {
        size_t local = desc.local[axis] = plan->local[axis];
        desc.global[axis] = kiln_divide_up(job->work[axis] + !job->work[axis], plan->per_group[axis]) * local;
    }
    clkiln_kernel *kernel =
        clkiln_kernel_new(run->context, job->frame->kernel, plan->source, plan->options, &run->error);
    clkiln_launch(run->queue, kernel, &desc, &run->error);
    clkiln_kernel_unref(kernel);
}

void kiln_job_launch(kiln_run *run, const kiln_job *job)
{
    if (job->arg_count > KILN_MAX_ARGS)
        kiln_run_raise(run, CLKILN_ERROR_LIMIT, "the operands make more than %d arguments; put scalars in a table",
                       KILN_MAX_ARGS);
    if (!run->error && run->prepare.tune && !job->is_untunable)
        tune(run, job);
    XXH128_hash_t key = key_of(run, job);
    if (run->error)
        return;
    kiln_plan *plan = kiln_workshop_find(run->workshop, key);
    bool is_new = !plan;
    plan = is_new ? make_plan(run, job, key) : plan;
    if (plan && !run->error && run->prepare.precompile)
        kiln_run_precompile(run, plan->source, plan->options, job->frame->kernel, plan->local);
    else if (plan && !run->error)
        launch(run, job, plan);
    /* One that failed is not kept, so that a mended header is read again. */
    if (is_new && !run->error)
        kiln_workshop_add(run->workshop, plan);
    kiln_plan_unref(plan);
}
