/* Going on from earlier results: the journal of an interrupted sweep, and the files of --merge. Both hold trials as
 * JSON objects with "index", "status", "message", "samples_us" and the resources. */
#include "cli/resources.h"
#include "cli/sweep.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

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
    if (call->has_at_least)
        hash = mix(hash, call->at_least, sizeof call->at_least);
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        for (size_t i = 0; i < plan->axes[axis].value_count; i++)
            hash = mix_text(mix_text(hash, plan->axes[axis].name), plan->axes[axis].values[i]);
    for (size_t i = 0; i < plan->constraint_count; i++)
        hash = mix_text(hash, plan->constraints[i]);
    if (call->capture)
        hash = mix_text(hash, clkiln_capture_get_info(call->capture)->id);
    for (size_t i = 0; i < call->arguments.count; i++)
        hash = mix_argument(hash, &call->arguments.items[i]);
    snprintf(results->id, sizeof results->id, "%016" PRIx64, hash);
}

static clkiln_status tell(clkiln_search *search, const json_t *object)
{
    clkiln_trial trial = {.variant = (size_t)json_integer_value(json_object_get(object, "index"))};
    for (clkiln_verdict verdict = CLKILN_VERDICT_OK; clkiln_verdict_name(verdict); verdict++)
        if (strcmp(clkiln_verdict_name(verdict), cli_json_get(object, "status")) == 0)
            trial.verdict = verdict;
    const json_t *samples = json_object_get(object, "samples_us");
    for (; trial.count < json_array_size(samples) && trial.count < CLKILN_MAX_SAMPLES; trial.count++)
        trial.samples_us[trial.count] = json_number_value(json_array_get(samples, trial.count));
    snprintf(trial.message, sizeof trial.message, "%s", cli_json_get(object, "message"));
    cli_resources_from_json(object, trial.resources);
    return clkiln_search_tell(search, &trial, NULL);
}

static void merge(const cli_sweep_results *results, const char *path, clkiln_error **error)
{
    json_t *document = cli_read_json(path, error), *variant;
    size_t i;
    if (document && strcmp(cli_json_get(document, "sweep"), results->id) != 0)
        cli_fail(
            error, CLKILN_ERROR_INVALID,
            "%s is not of this sweep; the source, the space, the arguments, the device and its driver must be the same",
            path);
    json_array_foreach(json_object_get(document, "variants"), i, variant)
        if (!*error && tell(results->search, variant) != CLKILN_OK)
            cli_fail(error, CLKILN_ERROR_INVALID, "%s: variants[%zu] is not a result of this sweep", path, i);
    json_decref(document);
}

/* The journal has a trial on each line. A line that was cut short is skipped. */
static void read_journal(cli_sweep_results *results, const char *folder)
{
    const clkiln_search_desc *search = &results->plan->search;
    results->journal_path =
        cli_format("%s/%s-%zu-%zu.sweep", folder, results->id, search->shard_index, search->shard_count);
    FILE *old = results->plan->restart ? NULL : fopen(results->journal_path, "re");
    struct stat info;
    bool trusted =
        old && fstat(fileno(old), &info) == 0 && info.st_uid == geteuid() && !(info.st_mode & (S_IWGRP | S_IWOTH));
    char *line = NULL;
    for (size_t room = 0; trusted && getline(&line, &room, old) > 0;) {
        json_t *object = json_loads(line, 0, NULL);
        tell(results->search, object);
        json_decref(object);
    }
    free(line);
    if (old)
        fclose(old);
    size_t done;
    clkiln_search_progress(results->search, &done, NULL);
    if (trusted && done)
        fprintf(stderr, "clkiln: going on after %zu variants of an interrupted sweep\n", done);
    if (!trusted)
        unlink(results->journal_path);
}

void cli_sweep_resume(cli_sweep_results *results, const char *key, const char *folder, clkiln_error **error)
{
    name_sweep(results, key);
    if (*key && folder)
        read_journal(results, folder);
    for (size_t i = 0; i < results->plan->merge_count; i++)
        merge(results, results->plan->merges[i], error);
}

void cli_sweep_log_trial(void *user, const clkiln_trial *trial)
{
    cli_sweep_results *results = user;
    /* The file is opened this late because the cache's folder may not have existed before. */
    mode_t mask = umask(077);
    if (results->journal_path && !results->journal)
        results->journal = fopen(results->journal_path, "ae");
    umask(mask);
    if (!results->journal)
        return;
    json_t *object = cli_need(json_pack("{sI ss so so}", "index", (json_int_t)trial->variant, "status",
                                        clkiln_verdict_name(trial->verdict), "message", cli_json_text(trial->message),
                                        "samples_us", cli_samples_json(trial->samples_us, trial->count)));
    cli_resources_to_json(trial->resources, object);
    fputc('\n', results->journal);
    json_dumpf(object, results->journal, JSON_COMPACT);
    fflush(results->journal);
    json_decref(object);
}

void cli_sweep_close_journal(cli_sweep_results *results, bool is_finished)
{
    if (results->journal)
        fclose(results->journal);
    if (is_finished && results->journal_path)
        unlink(results->journal_path);
    free(results->journal_path);
}
