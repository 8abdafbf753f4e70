/* Driving a sweep. For each batch that the search asks for, the workers compile side by side, and only then does one of
 * them measure. Each result goes into a journal at once, from which an interrupted sweep goes on. */
#include "cli/progress.h"
#include "cli/sweep.h"
#include "cli/workers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    BATCH = 1024,
    RUNS_IN_A_STEP = 200
};

typedef struct drive {
    cli_sweep_results *results;
    const cli_sweep_plan *plan;
    cli_workers *workers;
    char *journal_path;
    FILE *journal;
    clkiln_error **error;
} drive;

/* False on an interruption. */
static bool ask_worker(const drive *d, json_t *request, double seconds, cli_outcome *outcome)
{
    *outcome = (cli_outcome){0};
    cli_workers_send(d->workers, request, seconds);
    return cli_workers_wait(d->workers, outcome);
}

static uint64_t mix(uint64_t hash, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, hash + 1);
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return mix(hash, text, text ? strlen(text) : 0);
}

static uint64_t mix_argument(uint64_t hash, const cli_argument *argument)
{
    const cli_array *array = &argument->array;
    if (argument->value.kind != CLKILN_ARG_MAT)
        return mix_text(hash, argument->text);
    const size_t shape[] = {argument->value.flags, argument->by_channel, array->slices,
                            array->rows,           array->cols,          array->type};
    hash = mix(mix(hash, shape, sizeof shape), array->data, array->data ? cli_array_bytes(array) : 0);
    return mix(hash, argument->expected.data, argument->expected.data ? cli_array_bytes(array) : 0);
}

/* key stands for the source, the base options and the device. No path is in it, so shards on other machines agree. */
static void name_sweep(cli_sweep_results *results, const char *key)
{
    const cli_sweep_plan *plan = results->plan;
    const cli_invocation *call = &plan->call;
    const char *const texts[] = {key, results->device, call->kernel, call->global, call->local, call->per_item};
    uint64_t hash = mix(0, (const double[]){plan->relative, plan->absolute}, 2 * sizeof(double));
    for (size_t i = 0; i < CLI_COUNT(texts); i++)
        hash = mix_text(hash, texts[i]);
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        for (size_t i = 0; i < plan->axes[axis].value_count; i++)
            hash = mix_text(mix_text(hash, plan->axes[axis].name), plan->axes[axis].values[i]);
    for (size_t i = 0; i < plan->constraint_count; i++)
        hash = mix_text(hash, plan->constraints[i]);
    for (size_t i = 0; i < call->arguments.count; i++)
        hash = mix_argument(hash, &call->arguments.items[i]);
    snprintf(results->id, sizeof results->id, "%016" PRIx64, hash);
}

static void merge(const drive *d, const char *path)
{
    json_t *document = cli_read_json(path, d->error), *variant;
    size_t i;
    if (document && strcmp(cli_json_get(document, "sweep"), d->results->id) != 0)
        cli_fail(
            d->error, CLKILN_ERROR_INVALID,
            "%s is not of this sweep; the source, the space, the arguments, the device and its driver must be the same",
            path);
    json_array_foreach(json_object_get(document, "variants"), i, variant) {
        clkiln_trial trial = cli_trial_from_json(variant);
        if (!*d->error && clkiln_search_tell(d->results->search, &trial, NULL) != CLKILN_OK)
            cli_fail(d->error, CLKILN_ERROR_INVALID, "%s: variants[%zu] is not a result of this sweep", path, i);
    }
    json_decref(document);
}

/* A trial a line. One that was cut short is passed over. */
static void open_journal(drive *d, const char *folder)
{
    const clkiln_search_desc *search = &d->plan->search;
    d->journal_path =
        cli_format("%s/%s-%zu-%zu.sweep", folder, d->results->id, search->shard_index, search->shard_count);
    FILE *old = d->plan->restart ? NULL : fopen(d->journal_path, "re");
    struct stat info;
    bool trusted =
        old && fstat(fileno(old), &info) == 0 && info.st_uid == geteuid() && !(info.st_mode & (S_IWGRP | S_IWOTH));
    char *line = NULL;
    for (size_t room = 0; trusted && getline(&line, &room, old) > 0;) {
        json_t *object = json_loads(line, 0, NULL);
        clkiln_trial trial = cli_trial_from_json(object);
        clkiln_search_tell(d->results->search, &trial, NULL);
        json_decref(object);
    }
    free(line);
    if (old)
        fclose(old);
    size_t done;
    clkiln_search_progress(d->results->search, &done, NULL);
    if (trusted && done)
        fprintf(stderr, "clkiln: going on after %zu variants of an interrupted sweep\n", done);
    if (!trusted)
        unlink(d->journal_path);
}

static void tell(drive *d, const clkiln_trial *trial)
{
    clkiln_search_tell(d->results->search, trial, d->error);
    /* By now a worker has made the cache's folder. */
    mode_t mask = umask(077);
    if (d->journal_path && !d->journal)
        d->journal = fopen(d->journal_path, "ae");
    umask(mask);
    if (!d->journal)
        return;
    json_t *object = cli_trial_to_json(trial);
    fputc('\n', d->journal);
    json_dumpf(object, d->journal, JSON_COMPACT);
    fflush(d->journal);
    json_decref(object);
}

/* For an outcome with no reply, or with an error that is the variant's own. */
static void condemn(const drive *d, const cli_outcome *outcome, clkiln_trial *trial)
{
    trial->verdict = outcome->reply       ? CLKILN_VERDICT_BUILD_FAILED
                     : outcome->timed_out ? CLKILN_VERDICT_TIMED_OUT
                                          : CLKILN_VERDICT_CRASHED;
    if (outcome->timed_out)
        snprintf(trial->message, sizeof trial->message, "no answer in %g s; --timeout gives it longer",
                 d->plan->timeout);
    else
        snprintf(trial->message, sizeof trial->message, "%s",
                 outcome->reply ? cli_json_get(outcome->reply, "message") : outcome->last_words);
}

/* The batch's builds that the cache lacks, each as the list of its variants. */
static json_t *missing_builds(const drive *d, const clkiln_trial *trials, size_t count)
{
    json_t *builds = cli_need(json_object()), *missing = cli_need(json_array()), *variants;
    for (size_t i = 0; i < count && trials[i].is_first; i++) {
        clkiln_variant *variant = cli_need(clkiln_space_variant(d->plan->space, trials[i].variant, NULL));
        char key[32];
        snprintf(key, sizeof key, "%zu", variant->build);
        if (!json_object_get(builds, key))
            json_object_set_new(builds, key, json_array());
        json_array_append_new(json_object_get(builds, key), json_integer((json_int_t)trials[i].variant));
        clkiln_free(variant);
    }
    const char *key;
    json_object_foreach(builds, key, variants) {
        cli_outcome outcome;
        if (!ask_worker(d, json_pack("{sO sb}", "build", variants, "check", true), 0, &outcome))
            break;
        if (!json_is_true(json_object_get(outcome.reply, "there")))
            json_array_append(missing, variants);
        cli_outcome_free(&outcome);
    }
    json_decref(builds);
    return missing;
}

static void settle_build(const drive *d, const cli_outcome *outcome, clkiln_trial *trials, size_t count)
{
    size_t i;
    json_t *variant;
    if (outcome->reply && json_integer_value(json_object_get(outcome->reply, "error")) != CLKILN_ERROR_BUILD) {
        cli_outcome_check(outcome, d->error);
        return;
    }
    json_array_foreach(json_object_get(outcome->request, "build"), i, variant)
        for (clkiln_trial *trial = trials; trial < trials + count; trial++)
            if (trial->variant == (size_t)json_integer_value(variant))
                condemn(d, outcome, trial);
}

/* Gives a verdict to the trials that do not build. */
static void build_batch(const drive *d, clkiln_trial *trials, size_t count)
{
    json_t *missing = missing_builds(d, trials, count);
    size_t sent = 0, done = 0;
    cli_progress progress = cli_progress_start("compiling", json_array_size(missing));
    for (cli_outcome outcome;; cli_outcome_free(&outcome)) {
        for (; !*d->error && sent < json_array_size(missing) && cli_workers_have_room(d->workers); sent++)
            cli_workers_send(d->workers, json_pack("{sO}", "build", json_array_get(missing, sent)), d->plan->timeout);
        if (!cli_workers_wait(d->workers, &outcome))
            break;
        settle_build(d, &outcome, trials, count);
        cli_progress_show(&progress, ++done);
    }
    cli_progress_clear(&progress);
    json_decref(missing);
}

static void measure_batch(drive *d, clkiln_trial *trials, size_t count, cli_progress *progress)
{
    for (clkiln_trial *trial = trials; trial < trials + count && !*d->error && !cli_interruption(); trial++) {
        cli_outcome outcome = {0};
        if (!trial->verdict) {
            json_t *request = json_pack("{so sI}", "measure", cli_trial_to_json(trial), "reference",
                                        (json_int_t)clkiln_search_reference(d->results->search));
            if (!ask_worker(d, request, d->plan->timeout, &outcome))
                break;
            if (!outcome.reply)
                condemn(d, &outcome, trial);
            else if (cli_outcome_check(&outcome, d->error))
                *trial = cli_trial_from_json(outcome.reply);
        }
        if (!*d->error)
            tell(d, trial);
        cli_outcome_free(&outcome);
        size_t done;
        clkiln_search_progress(d->results->search, &done, &progress->total);
        cli_progress_show(progress, done);
    }
    cli_progress_clear(progress);
}

static bool begin(drive *d)
{
    cli_outcome outcome;
    if (ask_worker(d, json_pack("{sb}", "describe", true), 0, &outcome) && cli_outcome_check(&outcome, d->error)) {
        const char *key = cli_json_get(outcome.reply, "key"), *folder = cli_json_get(outcome.reply, "folder");
        d->results->device = cli_format("%s", cli_json_get(outcome.reply, "device"));
        name_sweep(d->results, key);
        if (*key && *folder)
            open_journal(d, folder);
        for (size_t i = 0; i < d->plan->merge_count; i++)
            merge(d, d->plan->merges[i]);
    }
    cli_outcome_free(&outcome);
    return !*d->error && !cli_interruption();
}

/* A step runs the winner and its references many times over. */
static double step_timeout(const drive *d)
{
    size_t count;
    const clkiln_result *ranking = clkiln_search_ranking(d->results->search, &count);
    const clkiln_winner *winner = &d->results->winner;
    double run_us = winner->rival_us;
    for (const clkiln_result *result = ranking; result < ranking + count; result++)
        if (result == ranking || result->variant == winner->references[0] || result->variant == winner->references[1])
            run_us += result->median_us;
    return d->plan->timeout > 0 ? 2 * d->plan->timeout + RUNS_IN_A_STEP * run_us / 1e6 : 0;
}

static void take_step(const drive *d)
{
    clkiln_winner *winner = &d->results->winner;
    cli_outcome outcome;
    if (ask_worker(d, json_pack("{so}", "step", cli_winner_to_json(winner)), step_timeout(d), &outcome)) {
        const char *cause = outcome.timed_out ? "it did not finish; --timeout gives it longer" : outcome.last_words;
        bool is_passed_over =
            !outcome.reply && clkiln_winner_fail_step(
                                  winner, outcome.timed_out ? CLKILN_VERDICT_TIMED_OUT : CLKILN_VERDICT_CRASHED, cause);
        if (!is_passed_over && cli_outcome_check(&outcome, d->error))
            *winner = cli_winner_from_json(json_object_get(outcome.reply, "winner"));
    }
    cli_outcome_free(&outcome);
}

static void keep_winner(const drive *d)
{
    clkiln_winner *winner = &d->results->winner;
    if (!cli_sweep_stores(d->plan) || !clkiln_search_winner(d->results->search, winner))
        return;
    winner->may_crash = true;
    while (!winner->is_stored && !*d->error && !cli_interruption())
        take_step(d);
    cli_outcome outcome = {0};
    if (winner->is_stored && d->plan->export_path && ask_worker(d, json_pack("{sb}", "export", true), 0, &outcome))
        cli_outcome_check(&outcome, d->error);
    cli_outcome_free(&outcome);
}

bool cli_sweep_drive(cli_sweep_results *results, clkiln_error **error)
{
    cli_sweeper sweeper = {.plan = results->plan};
    drive d = {results, results->plan, cli_workers_new(results->plan->workers, cli_sweeper_serve, &sweeper),
               .error = error};
    clkiln_trial *trials = cli_alloc(BATCH, sizeof *trials);
    cli_progress progress = cli_progress_start("measuring", 0);
    for (size_t count = begin(&d); count > 0 && !cli_interruption();) {
        count = clkiln_search_ask(results->search, trials, BATCH, error);
        build_batch(&d, trials, count);
        measure_batch(&d, trials, count, &progress);
    }
    bool finished = !*error && !cli_interruption();
    if (finished)
        keep_winner(&d);
    finished &= !cli_interruption();
    cli_workers_free(d.workers);
    if (d.journal)
        fclose(d.journal);
    if (finished && !*error && d.journal_path)
        unlink(d.journal_path);
    free(d.journal_path);
    free(trials);
    return finished;
}
