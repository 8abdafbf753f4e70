#include "ops/job.h"

#include "memory/scratch.h"
#include "ops/workshop.h"
#include "tune/builtin.h"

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

static XXH128_hash_t key_of(const kiln_job *job)
{
    size_t define_count = 0, size_class = 0;
    while (define_count < KILN_MAX_DEFINES && job->defines[define_count].name)
        define_count++;
    for (size_t pixels = clkiln_mat_rows(job->over) * clkiln_mat_cols(job->over); pixels > 1; pixels /= 2)
        size_class++;
    const uint64_t head[] = {(uintptr_t)job->frame, size_class,
                             XXH3_64bits(job->defines, define_count * sizeof *job->defines)};
    return job->formula ? kiln_formula_hash(job->formula, XXH3_64bits(head, sizeof head))
                        : XXH3_128bits(head, sizeof head);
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

/* The job's variants, each with the work of a whole work-group as its per_item. */
static clkiln_space *make_space(kiln_run *run, const kiln_job *job)
{
    const kiln_tunables *t = run->is_gpu ? job->frame->gpu : job->frame->cpu;

    const char *local[] = {or_one(t->local[0]), or_one(t->local[1])};
    char fits[256], shares[2][128], per_groups[sizeof shares], locals[128];
    for (size_t axis = 0; axis < 2; axis++)
        snprintf(shares[axis], sizeof shares[axis], "(%s) * (%s)", or_one(t->per_item[axis]),
                 t->per_group[axis] ? t->per_group[axis] : local[axis]);
    snprintf(fits, sizeof fits, "(%s) * (%s) <= %" PRIu64 " && (%s) <= %" PRIu64 " && (%s) <= %" PRIu64, local[0],
             local[1], kiln_run_property(run, CLKILN_PROPERTY_MAX_WORK_GROUP), local[0],
             kiln_run_property(run, CLKILN_PROPERTY_MAX_WORK_ITEMS_X), local[1],
             kiln_run_property(run, CLKILN_PROPERTY_MAX_WORK_ITEMS_Y));
    snprintf(per_groups, sizeof per_groups, "%s,%s", shares[0], shares[1]);
    snprintf(locals, sizeof locals, "%s,%s", local[0], local[1]);
    size_t axis_count = 0;
    while (axis_count < KILN_COUNT(t->axes) && t->axes[axis_count].name)
        axis_count++;
    char *options = write_options(run, job);
    clkiln_space *space = clkiln_space_new(CLKILN_SPACE(.options = options, .axes = t->axes, .axis_count = axis_count,
                                                        .constraints = (const char *[]){fits, or_one(t->constraint)},
                                                        .constraint_count = 2, .per_item = per_groups, .local = locals),
                                           &run->error);
    free(options);
    return space;
}

static size_t group_size(const size_t local[3])
{
    return (local[0] + !local[0]) * (local[1] + !local[1]) * (local[2] + !local[2]);
}

/* Moves a plan to the first variant whose work-group has fewer work-items than this. False if there is none. */
static bool use_variant_below(kiln_run *run, const kiln_job *job, kiln_plan *plan, size_t limit)
{
    clkiln_space *space = make_space(run, job);
    bool found = false;
    for (size_t i = 0; !found && !run->error && i < clkiln_space_count(space); i++) {
        clkiln_variant *variant = clkiln_space_variant(space, i, &run->error);
        found = variant && group_size(variant->local) < limit;
        if (found) {
            free(plan->options);
            plan->options = strdup(variant->options);
            memcpy(plan->per_group, variant->per_item, sizeof plan->per_group);
            memcpy(plan->local, variant->local, sizeof plan->local);
        }
        clkiln_free(variant);
    }
    clkiln_space_unref(space);
    if (!plan->options)
        kiln_raise_memory(&run->error);
    return found && !run->error;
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
    plan->options =
        kiln_builtin_winner_options(run->context, job->frame->kernel, plan->source, options, &sizes, &run->error);
    free(options);
    memcpy(plan->per_group, sizes.per_item, sizeof plan->per_group);
    memcpy(plan->local, sizes.local, sizeof plan->local);
    if (!plan->options)
        use_variant_below(run, job, plan, SIZE_MAX);
    return plan;
}

static void tune(kiln_run *run, const kiln_job *job)
{
    const clkiln_rig_desc *rig =
        CLKILN_RIG(.source = kiln_job_source(run, job), .kernel = job->frame->kernel, .space = make_space(run, job),
                   .args = job->args, .arg_count = job->arg_count, .over = job->over);
    clkiln_queue_finish(run->queue, &run->error);
    clkiln_search *search = kiln_builtin_sweep(run->context, rig, job->work, run->prepare.tune, &run->error);
    const clkiln_result *best = clkiln_search_ranking(search, NULL);
    if (best && best->verdict != CLKILN_VERDICT_OK)
        kiln_run_raise(run, best->verdict == CLKILN_VERDICT_BUILD_FAILED ? CLKILN_ERROR_BUILD : CLKILN_ERROR_INVALID,
                       "no variant works; of the first: %s", best->message);
    if (!run->error && run->prepare.tuned)
        run->prepare.tuned(run->prepare.user, job->frame->kernel, rig->space, search);
    kiln_workshop_forget(run->workshop);
    clkiln_search_unref(search);
    clkiln_space_unref(rig->space);
    clkiln_program_source_unref(rig->source);
}

static void use_plan(kiln_run *run, const kiln_job *job, const kiln_plan *plan)
{
    clkiln_launch_desc desc = *CLKILN_LAUNCH(.args = job->args, .arg_count = job->arg_count);
    memcpy(desc.local, plan->local, sizeof desc.local);
    kiln_builtin_grid(job->work, plan->per_group, &desc);
    if (run->prepare.precompile) {
        kiln_run_precompile(run, plan->source, plan->options, job->frame->kernel, desc.local);
        return;
    }
    clkiln_kernel *kernel =
        clkiln_kernel_new(run->context, job->frame->kernel, plan->source, plan->options, &run->error);
    clkiln_launch(run->queue, kernel, &desc, &run->error);
    clkiln_kernel_unref(kernel);
}

/* A kernel's own limit on its work-group can be under the device's, and shows only once it is built, or on some drivers
 * launched. If no variant fits, the last refusal stands. */
static void use_variant_that_fits(kiln_run *run, const kiln_job *job, kiln_plan *plan)
{
    while (clkiln_error_status(run->error) == CLKILN_ERROR_LIMIT) {
        clkiln_error *refusal = run->error;
        run->error = NULL;
        if (!use_variant_below(run, job, plan, group_size(plan->local))) {
            kiln_forward(&run->error, refusal);
            return;
        }
        clkiln_error_free(refusal);
        use_plan(run, job, plan);
    }
}

void kiln_job_launch(kiln_run *run, const kiln_job *job)
{
    if (job->arg_count > KILN_MAX_ARGS)
        kiln_run_raise(run, CLKILN_ERROR_LIMIT, "the operands make more than %d arguments; put scalars in a table",
                       KILN_MAX_ARGS);
    if (!run->error && run->prepare.tune && !job->is_untunable)
        tune(run, job);
    XXH128_hash_t key = key_of(job);
    if (run->error)
        return;
    kiln_plan *plan = kiln_workshop_find(run->workshop, key);
    bool is_new = !plan;
    plan = is_new ? make_plan(run, job, key) : plan;
    if (plan && !run->error) {
        use_plan(run, job, plan);
        if (is_new)
            use_variant_that_fits(run, job, plan);
    }
    /* One that failed is not kept, so that a mended header is read again. */
    if (is_new && !run->error)
        kiln_workshop_add(run->workshop, plan);
    kiln_plan_unref(plan);
}
