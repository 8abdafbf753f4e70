/* clkiln_manifest_precompile. One worker looks at what the cache holds. Then all of them build what it lacks, in rounds
 * with new workers for each, since PoCL makes only some of an entry's code in any one process. */
#include "precompile/coverage.h"

#include <stdlib.h>

enum {
    /* Each explanation reads the whole cache. */
    MAX_EXPLAINED = 20
};

/* One variant on one device. */
typedef struct task {
    const kiln_target *target;
    size_t variant;
    size_t open_jobs;
    bool written, is_reported;
    clkiln_precompiled *least_ready; /* of its jobs that are done */
} task;

/* What a worker does at a time: a task, or one of the programs of a task's call or graph. */
typedef struct job {
    task *task;
    size_t only_program;
    size_t split_count; /* how many jobs replace it in the next round, or 0 */
    unsigned tries;
    bool is_done;
} job;

typedef struct run {
    const clkiln_manifest *manifest;
    clkiln_manifest_precompile_desc desc;
    kiln_workers *pool;
    kiln_outcome listing; /* that the targets point into */
    kiln_buffer targets;  /* kiln_target */
    kiln_buffer tasks;    /* task */
    kiln_buffer jobs;     /* job: those that were not done when the round began */
    clkiln_manifest_totals totals;
    clkiln_error *error;
} run;

static bool goes_on(const run *r)
{
    return !r->error && !kiln_workers_are_stopped(r->pool);
}

static void report(run *r, clkiln_manifest_item item)
{
    size_t *const counts[] = {[CLKILN_ITEM_BUILT] = &r->totals.built,
                              [CLKILN_ITEM_PRESENT] = &r->totals.present,
                              [CLKILN_ITEM_MISSING] = &r->totals.failed,
                              [CLKILN_ITEM_FAILED] = &r->totals.failed,
                              [CLKILN_ITEM_NOT_COVERED] = &r->totals.not_covered};
    ++*counts[item.status];
    r->totals.portable += item.status <= CLKILN_ITEM_PRESENT && item.code != CLKILN_CODE_NATIVE;
    item.struct_size = sizeof item;
    item.log = item.log ? item.log : "";
    if (r->desc.report)
        r->desc.report(r->desc.user, &item);
}

static void report_task(run *r, task *t, clkiln_item_status status, const clkiln_precompiled *result)
{
    kiln_variant variant;
    if (kiln_manifest_variant(r->manifest, t->variant, &variant, &r->error) == CLKILN_OK)
        report(r, (clkiln_manifest_item){.title = variant.title.data,
                                         .device = t->target->name,
                                         .note = result->note,
                                         .log = result->log,
                                         .status = status,
                                         .code = result->code});
    kiln_variant_free(&variant);
    t->is_reported = true;
    r->totals.remaining--;
}

/* A task is reported at its first failure, or else when its last job is done. */
static void finish_job(run *r, job *j, clkiln_item_status status, const clkiln_precompiled *result)
{
    task *t = j->task;
    bool has_succeeded = status <= CLKILN_ITEM_PRESENT;
    j->is_done = true;
    t->open_jobs--;
    if (!t->is_reported && (!has_succeeded || !t->open_jobs))
        report_task(r, t, status, has_succeeded && t->least_ready ? t->least_ready : result);
    else if (!t->is_reported && !t->least_ready && result->code != CLKILN_CODE_NATIVE)
        t->least_ready = kiln_precompiled_copy(result, &r->error);
}

static void settle(run *r, job *j, bool is_looking, kiln_outcome *outcome)
{
    kiln_readiness told;
    if (!kiln_get_readiness(outcome, &told)) {
        finish_job(r, j, CLKILN_ITEM_FAILED, &(clkiln_precompiled){.note = clkiln_error_message(outcome->error)});
        return;
    }
    clkiln_precompiled result = told.result;
    j->task->written |= result.written;
    clkiln_item_status success = j->task->written ? CLKILN_ITEM_BUILT : CLKILN_ITEM_PRESENT;
    if (r->desc.check) {
        finish_job(r, j, result.complete ? success : CLKILN_ITEM_MISSING, &result);
    } else if (is_looking) {
        /* What kept an entry portable may have been mended since, so building tries once more. */
        if (result.complete && result.code != CLKILN_CODE_PORTABLE)
            finish_job(r, j, success, &result);
        else if (kiln_manifest_program_of(r->manifest, j->task->variant)->calls.item)
            j->split_count = told.program_count;
    } else if (told.sequel == KILN_SEQUEL_NEEDED && kiln_workers_in_process_reason(r->pool)) {
        result.code = CLKILN_CODE_PORTABLE;
        finish_job(r, j, success, &result);
    } else if (!kiln_needs_new_worker(&told, &j->tries)) {
        finish_job(r, j, result.complete ? success : CLKILN_ITEM_FAILED, &result);
    }
}

static void send_job(run *r, size_t index, bool is_looking)
{
    const job *j = &KILN_ITEMS(&r->jobs, job)[index];
    kiln_variant variant;
    kiln_manifest_variant(r->manifest, j->task->variant, &variant, &r->error);
    const kiln_manifest_program *program = variant.program;
    const kiln_errand errand = {
        .kind = KILN_PRECOMPILE,
        .device = j->task->target->index,
        .explain = r->desc.check && r->totals.failed < MAX_EXPLAINED,
        .program = *CLKILN_PRECOMPILE(.source = program->source, .options = variant.options.data,
                                      .launches = program->launches, .launch_count = program->launch_count,
                                      .check = is_looking),
        .primitive = program->primitive,
        .parameters = kiln_buffer_bytes(&variant.parameters),
        .calls = program->calls,
        .only_program = j->only_program,
    };
    if (!r->error)
        kiln_errand_send(r->pool, index, &errand, r->desc.timeout_seconds);
    kiln_variant_free(&variant);
}

/* A call's or a graph's programs get a job each, so that they compile side by side. */
static void keep_open_jobs(run *r)
{
    kiln_buffer kept = {0};
    for (size_t i = 0; i < KILN_ITEM_COUNT(&r->jobs, job); i++) {
        const job *j = &KILN_ITEMS(&r->jobs, job)[i];
        if (j->split_count)
            j->task->open_jobs = j->split_count;
        else if (!j->is_done)
            kiln_buffer_add(&kept, j, sizeof *j);
        for (size_t number = 1; number <= j->split_count; number++)
            kiln_buffer_add(&kept, &(job){.task = j->task, .only_program = number}, sizeof *j);
    }
    kiln_buffer_check(&kept, &r->error);
    kiln_buffer_free(&r->jobs);
    r->jobs = kept;
}

/* Sends each job once, and keeps those that are not done. Looking is quick, so one worker does it. */
static void run_round(run *r, bool is_looking, const char *stage)
{
    job *jobs = KILN_ITEMS(&r->jobs, job);
    size_t count = KILN_ITEM_COUNT(&r->jobs, job), sent = 0;
    kiln_outcome outcome;
    for (size_t done = 0; !r->error; done++) {
        if (r->desc.progress && count)
            r->desc.progress(r->desc.user, stage, done, count);
        while (sent < count && kiln_workers_have_room(r->pool) && !(is_looking && sent > done))
            send_job(r, sent++, is_looking);
        if (!kiln_workers_wait(r->pool, &outcome))
            break;
        settle(r, &jobs[outcome.tag], is_looking, &outcome);
        kiln_outcome_free(&outcome);
    }
    keep_open_jobs(r);
}

static void find_targets(run *r)
{
    kiln_errand_send(r->pool, 0, &(kiln_errand){KILN_LIST_TARGETS, .all_devices = r->desc.all_devices},
                     r->desc.timeout_seconds);
    kiln_workers_wait(r->pool, &r->listing);
    for (kiln_target target; r->listing.reply.rest.size && kiln_get_target(&r->listing, &target);)
        kiln_buffer_add(&r->targets, &target, sizeof target);
    if (r->listing.error)
        kiln_raise_copy(&r->error, r->listing.error);
    kiln_buffer_check(&r->targets, &r->error);
}

static void plan_jobs(run *r)
{
    size_t step = r->desc.shard_count ? r->desc.shard_count : 1;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&r->targets, kiln_target); i++) {
        const kiln_target *target = &KILN_ITEMS(&r->targets, kiln_target)[i];
        for (size_t variant = 0; variant < r->manifest->variant_count; variant++)
            if (variant % step == r->desc.shard_index &&
                !kiln_is_for_another(r->manifest, kiln_manifest_program_of(r->manifest, variant), target))
                kiln_buffer_add(&r->tasks, &(task){.target = target, .variant = variant, .open_jobs = 1}, sizeof(task));
    }
    r->totals.programs = r->totals.remaining = KILN_ITEM_COUNT(&r->tasks, task);
    for (size_t i = 0; i < r->totals.programs; i++)
        kiln_buffer_add(&r->jobs, &(job){.task = &KILN_ITEMS(&r->tasks, task)[i]}, sizeof(job));
    kiln_buffer_check(&r->tasks, &r->error);
    kiln_buffer_check(&r->jobs, &r->error);
}

/* This comes before the programs, since a primitive's winner decides which variant of it is built. */
static void import_winners(run *r)
{
    for (kiln_bytes rest = kiln_buffer_bytes(&r->manifest->winners), path;
         goes_on(r) && kiln_bytes_split(&rest, '\0', &path);) {
        kiln_outcome outcome;
        const kiln_errand errand = {KILN_IMPORT_WINNERS, KILN_ITEMS(&r->targets, kiln_target)->index,
                                    .winners_path = path.data, .program.check = r->desc.check};
        kiln_errand_send(r->pool, 0, &errand, r->desc.timeout_seconds);
        if (kiln_workers_wait(r->pool, &outcome) && outcome.error) {
            bool is_missing = clkiln_error_status(outcome.error) == CLKILN_ERROR_NOT_FOUND;
            report(r, (clkiln_manifest_item){.title = path.data,
                                             .device = "",
                                             .note = clkiln_error_message(outcome.error),
                                             .status = is_missing ? CLKILN_ITEM_MISSING : CLKILN_ITEM_FAILED});
        }
        kiln_outcome_free(&outcome);
    }
}

static void report_uncovered(run *r, const kiln_target *target)
{
    kiln_buffer list = {0};
    kiln_list_uncovered(r->manifest, target, &list);
    kiln_buffer_check(&list, &r->error);
    for (kiln_bytes rest = kiln_buffer_bytes(&list), title, reason;
         !r->error && kiln_bytes_split(&rest, '\0', &title) && kiln_bytes_split(&rest, '\0', &reason);)
        report(r, (clkiln_manifest_item){.title = title.data,
                                         .device = target->name,
                                         .note = reason.data,
                                         .status = CLKILN_ITEM_NOT_COVERED});
    kiln_buffer_free(&list);
}

static void carry_out(run *r)
{
    find_targets(r);
    plan_jobs(r);
    import_winners(r);
    run_round(r, true, "looking");
    for (const char *stage = "building"; r->jobs.size && goes_on(r); stage = "finishing") {
        run_round(r, false, stage);
        kiln_workers_restart(r->pool);
    }
    for (size_t i = 0; i < KILN_ITEM_COUNT(&r->targets, kiln_target); i++)
        report_uncovered(r, &KILN_ITEMS(&r->targets, kiln_target)[i]);
}

static clkiln_status check_desc(const clkiln_manifest_precompile_desc *desc, clkiln_context_desc *context,
                                clkiln_error **error)
{
    if ((context->device != NULL) + (context->selector != NULL) + desc->all_devices > 1)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "give only one of .all_devices, .device and .selector");
    if (desc->shard_index && desc->shard_index >= desc->shard_count)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, ".shard_index is %zu, but must be less than .shard_count, %zu",
                         desc->shard_index, desc->shard_count);
    if (!(desc->timeout_seconds >= 0))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, ".timeout_seconds must be positive, or 0 for no limit");
    if (!context->cache_mode)
        context->cache_mode = desc->check ? CLKILN_CACHE_READ_ONLY : CLKILN_CACHE_ON;
    if (!desc->check)
        context->system_path = "";
    return CLKILN_OK;
}

static clkiln_manifest_totals *copy_totals(run *r)
{
    static const size_t texts[] = {offsetof(clkiln_manifest_totals, in_process_reason)};
    r->totals.struct_size = sizeof r->totals;
    r->totals.stopped = kiln_workers_are_stopped(r->pool);
    r->totals.in_process_reason = kiln_workers_in_process_reason(r->pool);
    clkiln_manifest_totals *totals =
        kiln_pack(&r->totals, sizeof r->totals, texts, r->totals.in_process_reason != NULL);
    if (!totals)
        kiln_raise_memory(&r->error);
    return totals;
}

clkiln_manifest_totals *clkiln_manifest_precompile(clkiln_manifest *manifest,
                                                   const clkiln_manifest_precompile_desc *desc, clkiln_error **error)
{
    run r = {.manifest = manifest};
    clkiln_context_desc context;
    if (KILN_ENTER(error, manifest, "a manifest") != CLKILN_OK || KILN_DESC_READ(&r.desc, desc, error) != CLKILN_OK ||
        KILN_DESC_READ(&context, r.desc.context, error) != CLKILN_OK ||
        check_desc(&r.desc, &context, error) != CLKILN_OK)
        return NULL;
    r.pool = kiln_workers_new(&(kiln_workers_desc){.service = &kiln_precompile_service,
                                                   .context_desc = &context,
                                                   .limit = r.desc.jobs,
                                                   .should_stop = r.desc.should_stop,
                                                   .user = r.desc.user},
                              &r.error);
    if (r.pool)
        carry_out(&r);
    clkiln_manifest_totals *totals = r.error ? NULL : copy_totals(&r);
    kiln_workers_free(r.pool);
    kiln_outcome_free(&r.listing);
    kiln_buffer_free(&r.targets);
    for (size_t i = 0; i < KILN_ITEM_COUNT(&r.tasks, task); i++)
        free(KILN_ITEMS(&r.tasks, task)[i].least_ready);
    kiln_buffer_free(&r.tasks);
    kiln_buffer_free(&r.jobs);
    kiln_forward(error, r.error);
    return totals;
}
