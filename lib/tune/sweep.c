/* The sweep loop. For each batch of trials that the search asks for, the workers compile side by side, and only then
 * does one of them measure, so that no compile disturbs a timing. The pool serves the same requests in this process if
 * it has to. */
#include "device/opencl.h"
#include "program/record.h"
#include "tune/builtin.h"
#include "tune/finalize.h"
#include "tune/harness-message.h"
#include "tune/harness.h"
#include "tune/search.h"
#include "tune/sweep-service.h"
#include "tune/winners.h"
#include "worker/message.h"
#include "worker/workers.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    BATCH = 1024,
    DEFAULT_TIMEOUT = 60,
    RUNS_IN_A_STEP = 200
};

#define LONGER "--timeout or .timeout_seconds gives it longer"

typedef struct sweep {
    kiln_sweep_owner owner; /* first, because it is also the pool's `user` */
    clkiln_search *search;
    kiln_buffer setup;
    kiln_workers *pool;
    double timeout; /* 0 for none */
    clkiln_error *error;
} sweep;

static bool should_stop(void *user)
{
    const clkiln_search_desc *desc = &((sweep *)user)->search->desc;
    return desc->should_stop && desc->should_stop(desc->user);
}

static bool goes_on(const sweep *s)
{
    return !s->error && !kiln_workers_are_stopped(s->pool);
}

static void report(const sweep *s, const char *stage, size_t done, size_t total)
{
    if (s->search->desc.progress && total)
        s->search->desc.progress(s->search->desc.user, stage, done, total);
}

static kiln_buffer new_request(kiln_sweep_request kind)
{
    kiln_buffer request = {0};
    kiln_put_number(&request, kind);
    return request;
}

/* Returns false if the sweep was stopped meanwhile. */
static bool call(const sweep *s, kiln_buffer request, double timeout, kiln_outcome *outcome)
{
    kiln_workers_send(s->pool, 0, &request, timeout);
    return kiln_workers_wait(s->pool, outcome);
}

/* Makes the outcome's error the sweep's. Returns whether there was one. */
static bool take_error(sweep *s, kiln_outcome *outcome)
{
    clkiln_error *caught = outcome->error;
    outcome->error = NULL;
    return kiln_forward(&s->error, caught) != CLKILN_OK;
}

static clkiln_verdict verdict_of(const kiln_outcome *outcome)
{
    return outcome->ending == KILN_CRASHED     ? CLKILN_VERDICT_CRASHED
           : outcome->ending == KILN_TIMED_OUT ? CLKILN_VERDICT_TIMED_OUT
                                               : CLKILN_VERDICT_BUILD_FAILED;
}

static void note_in_process(sweep *s, const char *reason)
{
    if (reason && !s->search->in_process_reason && !(s->search->in_process_reason = strdup(reason)))
        kiln_raise_memory(&s->error);
}

/* Makes a pool and the harness. Returns false if a worker process cannot make it, so that this one should try. */
static bool prepare(sweep *s, bool in_process)
{
    kiln_workers_free(s->pool);
    s->pool = kiln_workers_new(&(kiln_workers_desc){.service = &kiln_sweep_service,
                                                    .setup = kiln_buffer_bytes(&s->setup),
                                                    .context = s->owner.context,
                                                    .limit = in_process ? 1 : s->search->desc.jobs,
                                                    .in_process = in_process,
                                                    .should_stop = should_stop,
                                                    .answer = kiln_sweep_answer,
                                                    .user = s},
                               &s->error);
    kiln_outcome outcome;
    if (!s->pool || !call(s, new_request(KILN_SWEEP_PREPARE), 0, &outcome))
        return true;
    note_in_process(s, kiln_workers_in_process_reason(s->pool));
    bool is_refused = outcome.error && outcome.ending == KILN_REPLIED && !s->search->in_process_reason;
    if (is_refused)
        note_in_process(s, clkiln_error_message(outcome.error));
    else
        take_error(s, &outcome);
    kiln_outcome_free(&outcome);
    return !is_refused;
}

static void open_pool(sweep *s)
{
    const clkiln_search_desc *desc = &s->search->desc;
    s->timeout = desc->timeout_seconds > 0 ? desc->timeout_seconds : desc->timeout_seconds < 0 ? 0 : DEFAULT_TIMEOUT;
    if (s->owner.work || desc->in_process) {
        note_in_process(s, s->owner.work ? "the kernel is one of the library's own" : "the search has .in_process");
        prepare(s, true);
        return;
    }
    cl_device_id parent = NULL;
    clGetDeviceInfo(s->owner.context->device->id, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, NULL);
    note_in_process(s, parent ? "a worker process cannot use a sub-device" : NULL);
    kiln_sweep_put_setup(&s->setup, s->owner.desc);
    if (kiln_buffer_check(&s->setup, &s->error) != CLKILN_OK || (!parent && prepare(s, false)))
        return;
    /* If the worker's error lay in the caller's arguments, it comes again here, and no warning is due. */
    prepare(s, true);
    if (!s->error)
        kiln_log(&s->owner.context->logger, CLKILN_LOG_WARNING,
                 "sweeping in this process, where a crash is not survived: %s", s->search->in_process_reason);
}

/* For a worker that crashed, hung, or could not build the variant. */
static void fail_trial(const sweep *s, const kiln_outcome *outcome, clkiln_trial *trial)
{
    const char *log = clkiln_error_build_log(outcome->error);
    trial->verdict = verdict_of(outcome);
    if (outcome->ending == KILN_TIMED_OUT)
        snprintf(trial->message, sizeof trial->message, "no answer in %g s; " LONGER, s->timeout);
    else
        kiln_set_message(trial->message, sizeof trial->message, *log ? log : clkiln_error_message(outcome->error));
}

/* One request for all the trials that share the first one's build. */
static kiln_buffer build_request(sweep *s, const clkiln_trial *trials, const size_t *builds, size_t count)
{
    kiln_buffer request = new_request(KILN_SWEEP_BUILD);
    size_t sharing = 0;
    for (size_t i = 0; i < count; i++)
        sharing += builds[i] == builds[0];
    for (size_t i = 0; i < count; i++) {
        clkiln_variant *variant =
            builds[i] == builds[0] ? clkiln_space_variant(s->search->space, trials[i].variant, &s->error) : NULL;
        if (variant && i == 0) {
            kiln_put_string(&request, variant->options);
            kiln_put_number(&request, sharing);
        }
        if (variant)
            KILN_PUT_STRUCT(&request, &variant->local);
        free(variant);
    }
    kiln_buffer_check(&request, &s->error);
    return request;
}

typedef struct batch {
    clkiln_trial trials[BATCH];
    size_t builds[BATCH];        /* for each trial */
    kiln_buffer requests[BATCH]; /* at the first trial of each build that the cache lacks */
    size_t count;
} batch;

/* Returns how many requests it has made. */
static size_t plan_builds(sweep *s, batch *b)
{
    size_t planned = 0;
    for (size_t i = 0; i < b->count; i++)
        b->builds[i] = kiln_space_build(s->search->space, b->trials[i].variant);
    for (size_t i = 0; i < b->count && b->trials[i].is_first; i++) {
        size_t first = 0;
        while (b->builds[first] != b->builds[i])
            first++;
        if (first < i)
            continue;
        b->requests[i] = build_request(s, b->trials + i, b->builds + i, b->count - i);
        if (!s->error && kiln_sweep_needs_build(&s->owner, &b->requests[i]))
            planned++;
        else
            kiln_buffer_free(&b->requests[i]);
    }
    return planned;
}

/* Fills the cache, and gives a verdict to the trials that do not build. After any other trouble, the worker that
 * measures a variant compiles it. */
static void build_batch(sweep *s, batch *b)
{
    if (s->search->in_process_reason || !kiln_cache_writes(&s->owner.context->cache))
        return;
    size_t total = plan_builds(s, b), done = 0, next = 0;
    for (kiln_outcome outcome; done < total; done++, kiln_outcome_free(&outcome)) {
        report(s, "compiling", done, total);
        for (; next < b->count && !s->error && kiln_workers_have_room(s->pool); next++)
            if (b->requests[next].size)
                kiln_workers_send(s->pool, next, &b->requests[next], s->timeout);
        if (!kiln_workers_wait(s->pool, &outcome))
            break;
        bool has_failed = outcome.ending != KILN_REPLIED || clkiln_error_status(outcome.error) == CLKILN_ERROR_BUILD;
        for (size_t i = 0; has_failed && i < b->count; i++)
            if (b->builds[i] == b->builds[outcome.tag])
                fail_trial(s, &outcome, &b->trials[i]);
    }
    report(s, "compiling", total, total);
    for (; next < b->count; next++)
        kiln_buffer_free(&b->requests[next]);
}

/* Runs a trial unless it has a verdict already, and tells the search. */
static void measure(sweep *s, clkiln_trial *trial)
{
    if (!trial->verdict) {
        kiln_buffer request = new_request(KILN_SWEEP_MEASURE);
        kiln_outcome outcome;
        KILN_PUT_STRUCT(&request, trial);
        kiln_put_number(&request, s->search->reference);
        if (!call(s, request, s->timeout, &outcome))
            return;
        if (outcome.ending != KILN_REPLIED)
            fail_trial(s, &outcome, trial);
        else if (!take_error(s, &outcome))
            KILN_GET_STRUCT(&outcome.reply, trial);
        kiln_outcome_free(&outcome);
    }
    if (clkiln_search_tell(s->search, trial, &s->error) == CLKILN_OK && s->search->desc.measured)
        s->search->desc.measured(s->search->desc.user, trial);
}

static void run_search(sweep *s)
{
    batch *b = calloc(1, sizeof *b);
    if (!b)
        kiln_raise_memory(&s->error);
    size_t done = 0, total = 0;
    s->search->start_ns = kiln_now_ns(); /* setting up does not count against a budget of time */
    while (b && goes_on(s) && (b->count = clkiln_search_ask(s->search, b->trials, BATCH, &s->error))) {
        build_batch(s, b);
        for (size_t i = 0; i < b->count && goes_on(s); i++) {
            measure(s, &b->trials[i]);
            clkiln_search_progress(s->search, &done, &total);
            report(s, "measuring", done, total);
        }
    }
    if (done < total)
        report(s, "measuring", total, total);
    free(b);
}

/* A step runs the winner and its references many times over. */
static double step_timeout(const sweep *s, const kiln_finalization *f)
{
    size_t count;
    const clkiln_result *ranking = clkiln_search_ranking(s->search, &count);
    double run_us = f->winner.rival_us;
    for (const clkiln_result *r = ranking; r < ranking + count; r++)
        if (r->variant == f->winner.variant || r->variant == f->references[0] || r->variant == f->references[1])
            run_us += r->median_us;
    return s->timeout > 0 ? 2 * s->timeout + RUNS_IN_A_STEP * run_us / 1e6 : 0;
}

static void store_winner(sweep *s, size_t variant)
{
    kiln_finalization f = {.winner.variant = variant,
                           .references = {s->search->reference, kiln_search_other_build(s->search, variant)}};
    for (kiln_outcome outcome; !f.winner.is_stored && goes_on(s); kiln_outcome_free(&outcome)) {
        kiln_buffer request = new_request(KILN_SWEEP_FINALIZE);
        KILN_PUT_STRUCT(&request, &f);
        if (!call(s, request, step_timeout(s, &f), &outcome))
            break;
        const char *cause =
            outcome.ending == KILN_TIMED_OUT ? "it did not finish; " LONGER : clkiln_error_message(outcome.error);
        bool is_skipped = outcome.ending != KILN_REPLIED && kiln_finalize_fail_step(&f, verdict_of(&outcome), cause);
        if (!is_skipped && !take_error(s, &outcome))
            KILN_GET_STRUCT(&outcome.reply, &f);
    }
    s->search->winner = f.winner;
}

static clkiln_status check_storable(clkiln_context *context, const clkiln_rig_desc *desc, clkiln_error **error)
{
    kiln_winners winners;
    clkiln_status status =
        kiln_winners_init(&winners, context, desc->kernel, desc->source, desc->space->options, error);
    if (status == CLKILN_OK)
        status = kiln_check_line_fits(desc, error);
    if (status == CLKILN_OK)
        status = kiln_winners_check_storable(&winners, error);
    kiln_winners_free(&winners);
    return status;
}

static void begin(sweep *s, bool stores)
{
    free(s->search->in_process_reason);
    s->search->in_process_reason = NULL;
    s->search->winner = (clkiln_winner){0};
    if (kiln_harness_check_args(s->owner.desc, &s->error) == CLKILN_OK &&
        (!stores || check_storable(s->owner.context, s->owner.desc, &s->error) == CLKILN_OK))
        open_pool(s);
}

static clkiln_status end(sweep *s, clkiln_error **error)
{
    note_in_process(s, s->pool ? kiln_workers_in_process_reason(s->pool) : NULL);
    s->search->outcome.stopped = s->pool && kiln_workers_are_stopped(s->pool);
    s->search->outcome.in_process_reason = s->search->in_process_reason;
    kiln_workers_free(s->pool);
    kiln_buffer_free(&s->setup);
    return kiln_forward(error, s->error);
}

static clkiln_status run(clkiln_search *search, kiln_sweep_owner owner, clkiln_error **error)
{
    sweep s = {.owner = owner, .search = search};
    bool stores = !search->desc.no_store &&
                  (owner.work || (search->desc.shard_count < 2 && owner.context->cache.mode == CLKILN_CACHE_ON));
    begin(&s, stores);
    run_search(&s);
    search->outcome.is_ranked = goes_on(&s);
    clkiln_winner best;
    if (stores && goes_on(&s) && clkiln_search_winner(search, &best))
        store_winner(&s, best.variant);
    return end(&s, error);
}

static clkiln_search *run_new_search(clkiln_context *context, const clkiln_rig_desc *rig, const size_t *work,
                                     const clkiln_search_desc *desc, size_t arg_size, clkiln_error **error)
{
    clkiln_rig_desc ours;
    void *args = NULL;
    clkiln_search *search = NULL;
    if (kiln_harness_desc_read(&ours, rig, arg_size, &args, context, "clkiln_sweep", error) == CLKILN_OK)
        search = clkiln_search_new(ours.space, desc, error);
    if (search && run(search, (kiln_sweep_owner){context, &ours, work}, error) != CLKILN_OK) {
        clkiln_search_unref(search);
        search = NULL;
    }
    free(args);
    return search;
}

clkiln_search *clkiln_sweep_sized(clkiln_context *context, const clkiln_rig_desc *rig, const clkiln_search_desc *search,
                                  size_t arg_size, clkiln_error **error)
{
    return run_new_search(context, rig, NULL, search, arg_size, error);
}

clkiln_search *kiln_builtin_sweep(clkiln_context *context, const clkiln_rig_desc *rig, const size_t work[3],
                                  const clkiln_search_desc *search, clkiln_error **error)
{
    return run_new_search(context, rig, work, search, sizeof(clkiln_arg), error);
}

clkiln_status clkiln_search_run_sized(clkiln_search *search, clkiln_context *context, const clkiln_rig_desc *rig,
                                      size_t arg_size, clkiln_error **error)
{
    clkiln_rig_desc ours;
    void *args = NULL;
    clkiln_status status = KILN_ENTER(error, search, "a search");
    if (status == CLKILN_OK)
        status = kiln_harness_desc_read(&ours, rig, arg_size, &args, context, __func__, error);
    if (status == CLKILN_OK && ours.space != search->space)
        status = KILN_FAIL(error, CLKILN_ERROR_INVALID, "the search and the rig must have the same space");
    if (status == CLKILN_OK)
        status = run(search, (kiln_sweep_owner){context, &ours, NULL}, error);
    free(args);
    return status;
}

/* The variant is compared with the first one that runs correctly, as in a sweep. */
static clkiln_status try_and_store(kiln_sweep_owner owner, size_t variant, clkiln_error **error)
{
    sweep s = {.owner = owner};
    free(clkiln_space_variant(owner.desc->space, variant, &s.error));
    s.search = clkiln_search_new(owner.desc->space, NULL, &s.error);
    if (!s.search)
        return kiln_forward(error, s.error);
    begin(&s, true);
    for (size_t first = 0; first < variant && goes_on(&s) && s.search->reference == CLKILN_NO_VARIANT; first++)
        measure(&s, &(clkiln_trial){.variant = first});
    clkiln_trial trial = {.variant = variant};
    if (goes_on(&s))
        measure(&s, &trial);
    if (trial.verdict != CLKILN_VERDICT_OK)
        kiln_raise(&s.error, CLKILN_ERROR_INVALID, "variant %zu is not stored, because it is not right: %s", variant,
                   trial.message);
    store_winner(&s, variant);
    clkiln_status status = end(&s, error);
    clkiln_search_unref(s.search);
    return status;
}

clkiln_status clkiln_winner_store_sized(clkiln_context *context, const clkiln_rig_desc *rig, size_t variant,
                                        size_t arg_size, clkiln_error **error)
{
    clkiln_rig_desc ours;
    void *args = NULL;
    clkiln_status status = kiln_harness_desc_read(&ours, rig, arg_size, &args, context, __func__, error);
    if (status == CLKILN_OK && ours.arg_count)
        status = try_and_store((kiln_sweep_owner){context, &ours, NULL}, variant, error);
    else if (status == CLKILN_OK && (status = check_storable(context, &ours, error)) == CLKILN_OK)
        status = kiln_finalize_untried(context, &ours, variant, error);
    free(args);
    return status;
}

clkiln_status clkiln_winner_check_store_sized(clkiln_context *context, const clkiln_rig_desc *rig, size_t arg_size,
                                              clkiln_error **error)
{
    clkiln_rig_desc ours;
    void *args = NULL;
    clkiln_status status = kiln_harness_desc_read(&ours, rig, arg_size, &args, context, __func__, error);
    if (status == CLKILN_OK)
        status = check_storable(context, &ours, error);
    free(args);
    return status == CLKILN_OK ? kiln_record_check(context, error) : status;
}
