/* Running a sweep through the library, and exporting its winner. */
#include "cli/interruption.h"
#include "cli/progress.h"
#include "cli/replay.h"
#include "cli/sweep.h"

#include <stdlib.h>
#include <string.h>

/* The library only warns of a gap in a recording. An export keeps the first in *gap, to fail with it. */
static void log_warning(void *user, clkiln_log_level level, const char *message)
{
    char **gap = user;
    if (level != CLKILN_LOG_WARNING)
        return;
    cli_clear_progress();
    if (gap && !*gap && strstr(message, "the recording") == message && !strstr(message, "lacks a launch"))
        *gap = cli_format("%s", message);
    else
        fprintf(stderr, "clkiln: warning: %s\n", message);
}

static clkiln_context *open_context(const cli_sweep_plan *plan, const char *record_path, char **gap,
                                    clkiln_error **error)
{
    const cli_context_flags *flags = &plan->call.context;
    return clkiln_context_new(CLKILN_CONTEXT(.selector = flags->device, .binary_path = flags->binary_path,
                                             .log = log_warning, .log_user = gap, .record_path = record_path,
                                             .trace_path = ""),
                              error);
}

/* A replay's outputs start as they were captured, since the kernel may leave parts of them alone. Release the result
 * even after an error. */
static cli_replay send_arguments(const cli_invocation *call, clkiln_context *context, clkiln_error **error)
{
    if (!call->capture)
        return (cli_replay){.args = cli_arguments_send(&call->arguments, context, error)};
    cli_replay sent = cli_replay_send(call->capture, context, error);
    for (size_t i = 0; i < sent.launch.arg_count; i++)
        if (sent.args[i].kind == CLKILN_ARG_MAT)
            sent.args[i].flags &= ~(unsigned)CLKILN_WRITE_ONLY;
    return sent;
}

static void release_arguments(const cli_invocation *call, cli_replay *sent)
{
    if (call->capture)
        cli_replay_free(sent);
    else
        cli_arguments_release(&call->arguments, sent->args);
}

static clkiln_rig_desc describe(const cli_sweep_plan *plan, const clkiln_arg *args)
{
    const cli_invocation *call = &plan->call;
    const clkiln_capture_info *captured = clkiln_capture_get_info(call->capture);
    size_t count = captured ? captured->arg_count : call->arguments.count;
    size_t covered = call->has_at_least ? count
                     : captured         ? captured->untuned_over
                                        : cli_arguments_covered(&call->arguments);
    clkiln_rig_desc rig =
        *CLKILN_RIG(.source = plan->source, .kernel = call->kernel, .space = plan->space, .args = args,
                    .arg_count = count, .over = args && covered < count ? args[covered].value.mat : NULL,
                    .relative = plan->relative, .absolute = plan->absolute,
                    .shares_buffers = captured && captured->shares_buffers);
    memcpy(rig.at_least, call->at_least, sizeof rig.at_least);
    if (captured)
        memcpy(rig.offset, captured->offset, sizeof rig.offset);
    return rig;
}

/* Finds out before the sweep whether its winner can be kept, and then goes on from any earlier results. */
static void prepare(cli_sweep_results *results, clkiln_context *context, clkiln_error **error)
{
    const cli_sweep_plan *plan = results->plan;
    clkiln_variant *first = cli_need(clkiln_space_variant(plan->space, 0, NULL));
    const clkiln_precompile_desc *look =
        CLKILN_PRECOMPILE(.source = plan->source, .options = first->options, .check = true);
    const clkiln_rig_desc rig = describe(plan, NULL);
    clkiln_error *trouble = NULL;
    if (cli_sweep_stores(plan) && clkiln_winner_check_store(context, &rig, &trouble) != CLKILN_OK)
        cli_fail(error, clkiln_error_status(trouble), "%s\nWith --no-store the variants are only ranked.",
                 clkiln_error_message(trouble));
    if (plan->export_path && !trouble) {
        clkiln_context *exporter = open_context(plan, plan->export_path, NULL, error);
        clkiln_free(clkiln_precompile(exporter, look, error));
        clkiln_winner_check_store(exporter, &rig, error);
        clkiln_context_unref(exporter);
    }
    /* A source that cannot be cached has no key, so its sweep cannot be told from that of another text. */
    clkiln_precompiled *entry = clkiln_precompile(context, look, NULL);
    results->device = cli_format("%s", clkiln_device_name(clkiln_context_device(context)));
    if (!*error)
        cli_sweep_resume(results, entry ? entry->key : "", clkiln_context_binary_path(context), error);
    clkiln_free(entry);
    clkiln_free(first);
    clkiln_error_free(trouble);
}

static void search(cli_sweep_results *results, clkiln_context *context, clkiln_error **error)
{
    const cli_invocation *call = &results->plan->call;
    size_t count = describe(results->plan, NULL).arg_count;
    void **expected = cli_alloc(count, sizeof(void *));
    for (size_t i = 0; i < call->arguments.count; i++)
        expected[i] = call->arguments.items[i].expected.data;
    if (call->capture)
        cli_replay_reference(call->capture, context, expected, error);
    cli_replay sent = send_arguments(call, context, error);
    clkiln_rig_desc rig = describe(results->plan, sent.args);
    rig.expected = (const void *const *)expected;
    clkiln_search_run(results->search, context, &rig, error);
    cli_clear_progress();
    clkiln_search_winner(results->search, &results->winner);
    release_arguments(call, &sent);
    for (size_t i = 0; call->capture && i < count; i++)
        free(expected[i]);
    free(expected);
}

/* Using the winner as an application would, in a context that records, writes it with its manifest and its sources. */
void cli_sweep_export(const cli_sweep_plan *plan, clkiln_error **error)
{
    char *gap = NULL;
    clkiln_context *context = open_context(plan, plan->export_path, &gap, error);
    cli_replay sent = send_arguments(&plan->call, context, error);
    clkiln_rig_desc rig = describe(plan, sent.args);
    clkiln_launch_desc *launch = CLKILN_LAUNCH(.over = rig.over, .args = rig.args, .arg_count = rig.arg_count);
    memcpy(launch->at_least, rig.at_least, sizeof launch->at_least);
    char *options =
        clkiln_winner_options(context, rig.kernel, rig.source, clkiln_options_text(plan->call.options), launch, error);
    if (!options)
        cli_fail(error, CLKILN_ERROR_IO, "the winner was stored, but cannot be read back to export it");
    clkiln_kernel *kernel = clkiln_kernel_new(context, rig.kernel, rig.source, options, error);
    clkiln_launch(clkiln_context_queue(context), kernel, launch, error);
    clkiln_queue_finish(clkiln_context_queue(context), error);
    clkiln_kernel_unref(kernel);
    clkiln_free(options);
    release_arguments(&plan->call, &sent);
    clkiln_context_unref(context);
    if (gap)
        cli_fail(error, CLKILN_ERROR_IO, "%s", gap);
    free(gap);
}

bool cli_sweep_run(cli_sweep_results *results, clkiln_error **error)
{
    const cli_sweep_plan *plan = results->plan;
    clkiln_search_desc desc = plan->search;
    desc.should_stop = cli_should_stop;
    desc.progress = cli_report_progress;
    desc.measured = cli_sweep_log_trial;
    desc.user = results;
    results->search = clkiln_search_new(plan->space, &desc, error);
    clkiln_context *context = open_context(plan, "", NULL, error);
    if (!context)
        return false;
    cli_catch_interruptions();
    prepare(results, context, error);
    search(results, context, error);
    clkiln_context_unref(context);
    const clkiln_sweep_outcome *outcome = clkiln_search_outcome(results->search);
    return outcome->is_ranked && !outcome->stopped;
}
