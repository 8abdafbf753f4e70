/* What a worker of clkiln sweep does. */
#include "cli/sweep.h"
#include "cli/workers.h"

#include <stdlib.h>
#include <string.h>

json_t *cli_trial_to_json(const clkiln_trial *trial)
{
    json_t *samples = cli_need(json_array());
    for (size_t i = 0; i < trial->count; i++)
        json_array_append_new(samples, json_real(trial->samples_us[i]));
    return cli_need(json_pack("{sI ss? so so sI sb}", "index", (json_int_t)trial->variant, "status",
                              clkiln_verdict_name(trial->verdict), "message", cli_json_text(trial->message),
                              "samples_us", samples, "wanted", (json_int_t)trial->wanted, "first", trial->is_first));
}

static size_t count_at(const json_t *object, const char *key)
{
    return (size_t)json_integer_value(json_object_get(object, key));
}

clkiln_trial cli_trial_from_json(const json_t *object)
{
    clkiln_trial trial = {.variant = count_at(object, "index"),
                          .wanted = count_at(object, "wanted"),
                          .is_first = json_is_true(json_object_get(object, "first"))};
    for (clkiln_verdict verdict = CLKILN_VERDICT_OK; clkiln_verdict_name(verdict); verdict++)
        if (strcmp(clkiln_verdict_name(verdict), cli_json_get(object, "status")) == 0)
            trial.verdict = verdict;
    const json_t *samples = json_object_get(object, "samples_us");
    for (; trial.count < json_array_size(samples) && trial.count < CLKILN_MAX_SAMPLES; trial.count++)
        trial.samples_us[trial.count] = json_number_value(json_array_get(samples, trial.count));
    snprintf(trial.message, sizeof trial.message, "%s", cli_json_get(object, "message"));
    return trial;
}

/* Only the worker that measures needs the matrices. They last until it ends. */
static clkiln_rig_desc describe_rig(const cli_sweep_plan *plan, clkiln_context *context, clkiln_error **error)
{
    const cli_arguments *arguments = &plan->call.arguments;
    const clkiln_arg *args = cli_arguments_send(arguments, context, error);
    const void **expected = cli_alloc(arguments->count, sizeof(void *));
    for (size_t i = 0; i < arguments->count; i++)
        expected[i] = arguments->items[i].expected.data;
    size_t covered = cli_arguments_covered(arguments);
    return *CLKILN_RIG(.source = plan->source, .kernel = plan->call.kernel, .space = plan->space, .args = args,
                       .arg_count = arguments->count,
                       .over = covered < arguments->count ? args[covered].value.mat : NULL, .expected = expected,
                       .relative = plan->relative, .absolute = plan->absolute);
}

static json_t *describe(const cli_sweeper *s, clkiln_error **error)
{
    clkiln_variant *first = clkiln_space_variant(s->plan->space, 0, error);
    if (!first)
        return NULL;
    /* A source that cannot be cached has no key, and its sweep cannot be told from that of another text. */
    clkiln_precompiled *state = clkiln_precompile(
        s->context, CLKILN_PRECOMPILE(.source = s->plan->source, .options = first->options, .check = true), NULL);
    const char *folder = clkiln_context_binary_path(s->context);
    json_t *reply =
        json_pack("{so ss so}", "device", cli_json_text(clkiln_device_name(clkiln_context_device(s->context))), "key",
                  state ? state->key : "", "folder", cli_json_text(folder ? folder : ""));
    clkiln_free(state);
    clkiln_free(first);
    return reply;
}

/* Fills the cache for variants that share a build. Where that cannot be done, the measuring compiles instead. */
static json_t *build(const cli_sweeper *s, const json_t *request, clkiln_error **error)
{
    const json_t *indices = json_object_get(request, "build");
    clkiln_planned_launch *launches = cli_alloc(json_array_size(indices), sizeof *launches);
    clkiln_variant *variant = NULL;
    for (size_t i = 0; i < json_array_size(indices); i++) {
        clkiln_free(variant);
        variant = cli_need(
            clkiln_space_variant(s->plan->space, (size_t)json_integer_value(json_array_get(indices, i)), NULL));
        launches[i].kernel = s->plan->call.kernel;
        memcpy(launches[i].local, variant->local, sizeof variant->local);
    }
    clkiln_error *trouble = NULL;
    clkiln_precompiled *state = clkiln_precompile(
        s->context,
        CLKILN_PRECOMPILE(.source = s->plan->source, .options = variant ? variant->options : NULL, .launches = launches,
                          .launch_count = json_array_size(indices),
                          .check = json_is_true(json_object_get(request, "check")), .set_environment = setenv),
        &trouble);
    const char *log = clkiln_error_build_log(trouble);
    if (clkiln_error_status(trouble) == CLKILN_ERROR_BUILD)
        clkiln_error_set(CLKILN_ERROR_BUILD, *log ? log : clkiln_error_message(trouble), error);
    json_t *reply = json_pack("{sb}", "there", !state || state->complete || state->code == CLKILN_CODE_NATIVE);
    clkiln_error_free(trouble);
    clkiln_free(state);
    clkiln_free(variant);
    free(launches);
    return reply;
}

static json_t *measure(cli_sweeper *s, const json_t *request, clkiln_error **error)
{
    clkiln_trial trial = cli_trial_from_json(json_object_get(request, "measure"));
    if (!s->rig) {
        s->rig_desc = describe_rig(s->plan, s->context, error);
        s->rig = clkiln_rig_new(s->context, &s->rig_desc, error);
    }
    clkiln_error *trouble = NULL;
    if (s->rig)
        clkiln_rig_run(s->rig, &trial, count_at(request, "reference"), &trouble);
    /* A kernel that faults can take a GPU's whole context with it. It has its verdict, and the next needs a new worker.
     */
    bool spent = trouble && trial.verdict > CLKILN_VERDICT_OK;
    if (trouble && !spent)
        clkiln_error_set(clkiln_error_status(trouble), clkiln_error_message(trouble), error);
    clkiln_error_free(trouble);
    json_t *reply = cli_trial_to_json(&trial);
    json_object_set_new(reply, "spent", json_boolean(spent));
    return reply;
}

/* Launching it in a context that records writes its manifest and its sources. */
static void export_winner(const cli_sweeper *s, size_t variant, clkiln_error **error)
{
    const cli_sweep_plan *plan = s->plan;
    clkiln_context *context = clkiln_context_new(
        CLKILN_CONTEXT(.device = clkiln_context_device(s->context), .log = cli_forward_warning,
                       .cache_mode = CLKILN_CACHE_READ_ONLY, .binary_path = clkiln_context_binary_path(s->context),
                       .record_path = plan->export_path),
        error);
    clkiln_rig_desc rig = describe_rig(plan, context, error);
    clkiln_variant *best = clkiln_space_variant(plan->space, variant, error);
    clkiln_launch_desc launch = *CLKILN_LAUNCH(.args = rig.args, .arg_count = rig.arg_count);
    if (best) {
        launch.over = best->global[0] ? NULL : rig.over;
        memcpy(launch.per_item, best->per_item, sizeof launch.per_item);
        memcpy(launch.local, best->local, sizeof launch.local);
        memcpy(launch.global, best->global, sizeof launch.global);
        clkiln_launch(clkiln_context_queue(context),
                      clkiln_kernel_new(context, rig.kernel, rig.source, best->options, error), &launch, error);
    }
    clkiln_queue_finish(clkiln_context_queue(context), error);
    clkiln_winner_store(
        clkiln_context_new(CLKILN_CONTEXT(.device = clkiln_context_device(s->context), .cache_mode = CLKILN_CACHE_ON,
                                          .binary_path = plan->export_path, .cache_shared = true),
                           error),
        &rig, variant, error);
    clkiln_free(best);
}

static json_t *store(cli_sweeper *s, size_t variant, clkiln_error **error)
{
    if (!s->rig)
        s->rig_desc = describe_rig(s->plan, s->context, error);
    clkiln_error *trouble = NULL;
    bool stored = !*error && clkiln_winner_store(s->context, &s->rig_desc, variant, &trouble) == CLKILN_OK;
    if (trouble)
        cli_forward_warning(NULL, CLKILN_LOG_WARNING, clkiln_error_message(trouble));
    clkiln_error_free(trouble);
    if (s->plan->export_path)
        export_winner(s, variant, error);
    return json_pack("{sb}", "stored", stored);
}

json_t *cli_sweeper_serve(void *sweeper, const json_t *request)
{
    cli_sweeper *s = sweeper;
    clkiln_error *error = NULL;
    const cli_context_flags *flags = &s->plan->call.context;
    if (!s->context) {
        s->context = clkiln_context_new(CLKILN_CONTEXT(.selector = flags->device, .binary_path = flags->binary_path,
                                                       .log = cli_forward_warning, .record_path = "", .trace_path = ""),
                                        &error);
        cli_worker_is_up();
    }
    json_t *reply = error                                  ? NULL
                    : json_object_get(request, "describe") ? describe(s, &error)
                    : json_object_get(request, "build")    ? build(s, request, &error)
                    : json_object_get(request, "measure")  ? measure(s, request, &error)
                                                           : store(s, count_at(request, "store"), &error);
    if (!error)
        return reply;
    json_decref(reply);
    return cli_error_reply(error);
}
