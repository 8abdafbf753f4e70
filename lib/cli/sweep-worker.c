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

json_t *cli_winner_to_json(const clkiln_winner *winner)
{
    json_t *bytes = cli_need(json_array());
    for (size_t i = 0; i < sizeof *winner; i++)
        json_array_append_new(bytes, json_integer(((const unsigned char *)winner)[i]));
    return bytes;
}

clkiln_winner cli_winner_from_json(const json_t *bytes)
{
    clkiln_winner winner;
    for (size_t i = 0; i < sizeof winner; i++)
        ((unsigned char *)&winner)[i] = (unsigned char)json_integer_value(json_array_get(bytes, i));
    return winner;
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

/* The library only warns of a gap in a recording, but an export is asked for. */
static void note_export_warning(void *gaps, clkiln_log_level level, const char *message)
{
    if (gaps && level == CLKILN_LOG_WARNING && strstr(message, "the recording") == message &&
        !strstr(message, "lacks a launch"))
        json_array_append_new(gaps, cli_json_text(message));
    else
        cli_forward_warning(NULL, level, message);
}

/* What its recording lacks is added to the list of gaps. */
static clkiln_context *open_exporter(const cli_sweeper *s, json_t *gaps, clkiln_error **error)
{
    return clkiln_context_new(CLKILN_CONTEXT(.device = clkiln_context_device(s->context), .log = note_export_warning,
                                             .log_user = gaps, .binary_path = clkiln_context_binary_path(s->context),
                                             .record_path = s->plan->export_path, .trace_path = ""),
                              error);
}

static void check_winner_can_be_kept(const cli_sweeper *s, const char *options, clkiln_error **error)
{
    const cli_sweep_plan *plan = s->plan;
    const clkiln_rig_desc *rig = CLKILN_RIG(.source = plan->source, .kernel = plan->call.kernel, .space = plan->space,
                                            .arg_count = plan->call.arguments.count);
    clkiln_error *trouble = NULL;
    if (cli_sweep_stores(plan) && clkiln_winner_check_store(s->context, rig, &trouble) != CLKILN_OK)
        cli_fail(error, clkiln_error_status(trouble), "%s\nWith --no-store the variants are only ranked.",
                 clkiln_error_message(trouble));
    if (plan->export_path && !trouble) {
        clkiln_context *exporter = open_exporter(s, NULL, error);
        clkiln_free(clkiln_precompile(
            exporter, CLKILN_PRECOMPILE(.source = plan->source, .options = options, .check = true), error));
        clkiln_winner_check_store(exporter, rig, error);
        clkiln_context_unref(exporter);
    }
    clkiln_error_free(trouble);
}

static json_t *describe(const cli_sweeper *s, clkiln_error **error)
{
    clkiln_variant *first = clkiln_space_variant(s->plan->space, 0, error);
    if (!first)
        return NULL;
    check_winner_can_be_kept(s, first->options, error);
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
    clkiln_precompiled *state =
        clkiln_precompile(s->context,
                          CLKILN_PRECOMPILE(.source = s->plan->source, .options = variant ? variant->options : NULL,
                                            .launches = launches, .launch_count = json_array_size(indices),
                                            .check = json_is_true(json_object_get(request, "check"))),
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

static clkiln_rig *rig_of(cli_sweeper *s, clkiln_error **error)
{
    if (!s->rig) {
        s->rig_desc = describe_rig(s->plan, s->context, error);
        s->rig = clkiln_rig_new(s->context, &s->rig_desc, error);
    }
    return s->rig;
}

static json_t *measure(cli_sweeper *s, const json_t *request, clkiln_error **error)
{
    clkiln_trial trial = cli_trial_from_json(json_object_get(request, "measure"));
    clkiln_error *trouble = NULL;
    if (rig_of(s, error))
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

static json_t *take_step(cli_sweeper *s, const json_t *request, clkiln_error **error)
{
    clkiln_winner winner = cli_winner_from_json(json_object_get(request, "step"));
    size_t step = winner.step;
    clkiln_error *trouble = NULL;
    if (rig_of(s, error))
        clkiln_winner_take_step(&winner, s->rig, &trouble);
    bool spent = trouble && winner.step > step;
    if (trouble && !spent)
        clkiln_error_set(clkiln_error_status(trouble), clkiln_error_message(trouble), error);
    clkiln_error_free(trouble);
    return json_pack("{so sb}", "winner", cli_winner_to_json(&winner), "spent", spent);
}

/* Using the winner as an application would, in a context that records, writes it with its manifest and its sources. */
static json_t *export_winner(const cli_sweeper *s, clkiln_error **error)
{
    const cli_sweep_plan *plan = s->plan;
    json_t *gaps = cli_need(json_array());
    clkiln_context *context = open_exporter(s, gaps, error);
    clkiln_rig_desc rig = describe_rig(plan, context, error);
    clkiln_launch_desc *launch = CLKILN_LAUNCH(.over = rig.over, .args = rig.args, .arg_count = rig.arg_count);
    char *options =
        clkiln_winner_options(context, rig.kernel, rig.source, clkiln_options_text(plan->call.options), launch, error);
    if (!options)
        cli_fail(error, CLKILN_ERROR_IO, "the winner was stored, but cannot be read back to export it");
    clkiln_kernel *kernel = clkiln_kernel_new(context, rig.kernel, rig.source, options, error);
    clkiln_launch(clkiln_context_queue(context), kernel, launch, error);
    clkiln_queue_finish(clkiln_context_queue(context), error);
    if (json_array_size(gaps))
        cli_fail(error, CLKILN_ERROR_IO, "%s", json_string_value(json_array_get(gaps, 0)));
    json_decref(gaps);
    clkiln_free(options);
    return json_object();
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
                    : json_object_get(request, "step")     ? take_step(s, request, &error)
                                                           : export_winner(s, &error);
    if (!error)
        return reply;
    json_decref(reply);
    return cli_error_reply(error);
}
