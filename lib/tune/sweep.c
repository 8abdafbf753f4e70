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
    SHAPE_CHECK_TIMEOUT = 60,
    RUNS_IN_A_STEP = 200
};

#define LONGER "--timeout or .timeout_seconds gives it longer"

typedef struct sweep {
    kiln_sweep_owner owner; /* first, because it is also the pool's `user` */
    void *converted_args;
    clkiln_search *search;
    kiln_buffer setup;
    kiln_workers *pool;
    clkiln_error *error;
} sweep;

static bool should_stop(void *user)
{
    clkiln_search *search = ((sweep *)user)->search;
    if (search->desc.should_stop && !search->outcome.stopped)
        search->outcome.stopped = search->desc.should_stop(search->desc.user);
    return search->outcome.stopped;
}

static bool goes_on(const sweep *s)
{
    return !s->error && !s->search->outcome.stopped;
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

/* Reads the struct that a worker has sent back, or makes its error the sweep's. */
static void read_reply(sweep *s, kiln_outcome *outcome, void *value, size_t size)
{
    if (outcome->error)
        kiln_raise_copy(&s->error, outcome->error);
    kiln_get_struct(&outcome->reply, value, size);
    if (outcome->reply.failed)
        kiln_raise(&s->error, CLKILN_ERROR_DRIVER, "a worker process sent a damaged reply");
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
    s->search->outcome.in_process_reason = s->search->in_process_reason;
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
    else if (outcome.error)
        kiln_raise_copy(&s->error, outcome.error);
    kiln_outcome_free(&outcome);
    return !is_refused;
}

static void open_pool(sweep *s)
{
    if (s->owner.work || s->search->desc.in_process) {
        note_in_process(s, s->owner.work ? "the kernel is one of the library's own" : "the search has .in_process");
        prepare(s, true);
        return;
    }
    cl_device_id parent = NULL;
    clGetDeviceInfo(s->owner.context->device->id, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, NULL);
    note_in_process(s, parent ? "a worker process cannot use a sub-device" : NULL);
    kiln_sweep_put_setup(&s->setup, &s->owner, &s->error);
    if (s->error || (!parent && prepare(s, false)))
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
        snprintf(trial->message, sizeof trial->message, "no answer in %g s; " LONGER, s->search->desc.timeout_seconds);
    else
        kiln_set_message(trial->message, sizeof trial->message, *log ? log : clkiln_error_message(outcome->error));
}

typedef struct batch {
    clkiln_trial trials[BATCH];
    size_t builds[BATCH];        /* for each trial */
    kiln_buffer requests[BATCH]; /* one for each build that the cache lacks, at its first trial */
    size_t count;
} batch;

/* Returns how many requests it has made. */
static size_t plan_builds(const sweep *s, batch *b)
{
    for (size_t i = 0; i < b->count; i++) {
        b->builds[i] = kiln_space_build(s->search->space, b->trials[i].variant);
        size_t first = 0;
        while (b->builds[first] != b->builds[i])
            first++;
        if (first == i)
            b->requests[i] = new_request(KILN_SWEEP_BUILD);
        kiln_put_number(&b->requests[first], b->trials[i].variant);
    }
    size_t planned = 0;
    for (size_t i = 0; i < b->count; i++) {
        if (b->requests[i].size && kiln_sweep_needs_build(&s->owner, &b->requests[i]))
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
    if (!b->trials->is_first || s->search->in_process_reason || !kiln_cache_writes(&s->owner.context->cache))
        return;
    size_t total = plan_builds(s, b), done = 0, next = 0;
    for (kiln_outcome outcome; done < total; done++, kiln_outcome_free(&outcome)) {
        report(s, "compiling", done, total);
        for (; next < b->count && kiln_workers_have_room(s->pool); next++)
            if (b->requests[next].size)
                kiln_workers_send(s->pool, next, &b->requests[next], s->search->desc.timeout_seconds);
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
        if (!call(s, request, s->search->desc.timeout_seconds, &outcome))
            return;
        if (outcome.ending != KILN_REPLIED)
            fail_trial(s, &outcome, trial);
        else
            read_reply(s, &outcome, trial, sizeof *trial);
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

/* A step runs the winner and its references many times over. The shape checks have a limit even if the caller gave
 * none, because a kernel that is right on the caller's shape may hang on another. */
static double step_timeout(const sweep *s, const kiln_finalization *f)
{
    size_t count;
    const clkiln_result *ranking = clkiln_search_ranking(s->search, &count);
    double run_us = f->winner.rival_us;
    for (const clkiln_result *r = ranking; r < ranking + count; r++)
        if (r->variant == f->winner.variant || r->variant == f->references[0] || r->variant == f->references[1])
            run_us += r->median_us;
    double timeout = s->search->desc.timeout_seconds;
    if (timeout == 0 && kiln_finalize_is_checking(f))
        timeout = SHAPE_CHECK_TIMEOUT;
    return timeout > 0 ? 2 * timeout + RUNS_IN_A_STEP * run_us / 1e6 : 0;
}

static void store_winner(sweep *s, size_t variant)
{
    kiln_finalization f = {.winner.variant = variant,
                           .references = {s->search->reference, kiln_search_first_ok(s->search, variant)}};
    for (kiln_outcome outcome; !f.winner.is_stored && goes_on(s); kiln_outcome_free(&outcome)) {
        kiln_buffer request = new_request(KILN_SWEEP_FINALIZE);
        KILN_PUT_STRUCT(&request, &f);
        if (!call(s, request, step_timeout(s, &f), &outcome))
            break;
        const char *cause =
            outcome.ending == KILN_TIMED_OUT ? "it did not finish; " LONGER : clkiln_error_message(outcome.error);
        if (outcome.ending == KILN_REPLIED || !kiln_finalize_fail_step(&f, verdict_of(&outcome), cause))
            read_reply(s, &outcome, &f, sizeof f);
    }
    s->search->winner = f.winner;
}

/* Reads the arguments of a public call. Whatever goes wrong from here on is handed to the caller by end. */
static sweep begin(clkiln_context *context, const clkiln_rig_desc *rig, size_t arg_size, const char *function,
                   clkiln_error **error)
{
    sweep s = {.owner.context = context};
    if (kiln_stuck(error))
        kiln_raise_copy(&s.error, *error);
    kiln_harness_desc_read(&s.owner.desc, rig, arg_size, &s.converted_args, context, function, &s.error);
    return s;
}

static clkiln_status end(sweep *s, clkiln_error **error)
{
    if (s->pool)
        note_in_process(s, kiln_workers_in_process_reason(s->pool));
    kiln_workers_free(s->pool);
    kiln_buffer_free(&s->setup);
    free(s->converted_args);
    return kiln_forward(error, s->error);
}

static void start(sweep *s, clkiln_search *search, bool stores)
{
    s->search = search;
    free(search->in_process_reason);
    search->in_process_reason = NULL;
    search->outcome = (clkiln_sweep_outcome){.struct_size = sizeof search->outcome};
    search->winner = (clkiln_winner){0};
    if (kiln_harness_check_args(&s->owner.desc, &s->error) == CLKILN_OK &&
        (!stores || kiln_winners_check_storable(s->owner.context, &s->owner.desc, &s->error) == CLKILN_OK))
        open_pool(s);
}

static void run(sweep *s, clkiln_search *search)
{
    bool stores = !search->desc.no_store &&
                  (s->owner.work || (search->desc.shard_count < 2 && s->owner.context->cache.mode == CLKILN_CACHE_ON));
    start(s, search, stores);
    run_search(s);
    search->outcome.is_ranked = goes_on(s);
    clkiln_winner best;
    if (stores && goes_on(s) && clkiln_search_winner(search, &best))
        store_winner(s, best.variant);
}

static clkiln_search *run_new_search(clkiln_context *context, const clkiln_rig_desc *rig, const size_t *work,
                                     const clkiln_search_desc *desc, size_t arg_size, clkiln_error **error)
{
    sweep s = begin(context, rig, arg_size, "clkiln_sweep", error);
    s.owner.work = work;
    clkiln_search *search = clkiln_search_new(s.owner.desc.space, desc, &s.error);
    if (search)
        run(&s, search);
    if (end(&s, error) == CLKILN_OK)
        return search;
    clkiln_search_unref(search);
    return NULL;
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
    sweep s = begin(context, rig, arg_size, __func__, error);
    if (KILN_ENTER(&s.error, search, "a search") == CLKILN_OK && s.owner.desc.space == search->space)
        run(&s, search);
    else
        kiln_raise(&s.error, CLKILN_ERROR_INVALID, "the search and the rig must have the same space");
    return end(&s, error);
}

/* The variant is compared with the first one that runs correctly, as in a sweep. */
static void try_and_store(sweep *s, clkiln_search *search, size_t variant)
{
    start(s, search, true);
    for (size_t first = 0; first < variant && goes_on(s) && search->reference == CLKILN_NO_VARIANT; first++)
        measure(s, &(clkiln_trial){.variant = first});
    clkiln_trial trial = {.variant = variant};
    if (goes_on(s))
        measure(s, &trial);
    if (trial.verdict > CLKILN_VERDICT_OK)
        kiln_raise(&s->error, CLKILN_ERROR_INVALID, "variant %zu is not stored, because its verdict is %s: %s", variant,
                   clkiln_verdict_name(trial.verdict), trial.message);
    store_winner(s, variant);
}

clkiln_status clkiln_winner_store_sized(clkiln_context *context, const clkiln_rig_desc *rig, size_t variant,
                                        size_t arg_size, clkiln_error **error)
{
    sweep s = begin(context, rig, arg_size, __func__, error);
    clkiln_variant *chosen = clkiln_space_variant(s.owner.desc.space, variant, &s.error);
    clkiln_search *search = clkiln_search_new(s.owner.desc.space, NULL, &s.error);
    if (search && s.owner.desc.arg_count)
        try_and_store(&s, search, variant);
    else if (search && kiln_winners_check_storable(context, &s.owner.desc, &s.error) == CLKILN_OK)
        kiln_finalize_untried(context, &s.owner.desc, chosen, &s.error);
    clkiln_status status = end(&s, error);
    clkiln_search_unref(search);
    free(chosen);
    return status;
}

clkiln_status clkiln_winner_check_store_sized(clkiln_context *context, const clkiln_rig_desc *rig, size_t arg_size,
                                              clkiln_error **error)
{
    sweep s = begin(context, rig, arg_size, __func__, error);
    if (!s.error && kiln_winners_check_storable(context, &s.owner.desc, &s.error) == CLKILN_OK)
        kiln_record_check(context, &s.error);
    return end(&s, error);
}
