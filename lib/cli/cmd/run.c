/* clkiln run */
#include "cli/changes.h"
#include "cli/invocation.h"
#include "cli/paths.h"
#include "cli/replay.h"
#include "cli/runner.h"
#include "cli/watch.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEY_TIME = 0x3000,
    KEY_WATCH,
    KEY_OUTPUT
};

typedef struct flags {
    cli_invocation call;
    const char *output;
    bool time, watch;
} flags;

static error_t parse(int key, char *arg, struct argp_state *state)
{
    flags *f = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &f->call;
    else if (key == KEY_TIME)
        f->time = true;
    else if (key == KEY_WATCH)
        f->watch = true;
    else if (key == KEY_OUTPUT)
        f->output = arg;
    else if (key == ARGP_KEY_END && f->output && !f->call.replay)
        argp_error(state, "--output can be used only with --replay; give each output its path as out=PATH");
    else if (key == ARGP_KEY_END && f->watch && f->call.replay)
        argp_error(state, "--watch is for a source file, and cannot be used with --replay");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* This comes before any work, so that a mistake in a name is reported at once. */
static bool check_outputs(const cli_arguments *arguments, clkiln_error **error)
{
    for (size_t i = 0; !*error && i < arguments->count; i++) {
        const cli_argument *argument = &arguments->items[i];
        if (!argument->is_written)
            continue;
        if (argument->expect_path)
            return cli_fail(error, CLKILN_ERROR_INVALID, "expect=PATH can be used only with clkiln sweep");
        if (!argument->to_path)
            return cli_fail(error, CLKILN_ERROR_INVALID,
                            "'%s' must be followed by to=PATH, which says where its result goes", argument->text);
        cli_array_can_write(argument->to_path, &argument->array, error);
    }
    return cli_will_use_arguments(arguments, true, error);
}

/* Under --watch, before holds the outputs of the last run that wrote any. */
static void run_once(cli_runner *runner, clkiln_program_source *source, cli_arguments *arguments, cli_array *before,
                     clkiln_error **error)
{
    cli_runner_launch(runner, source, error);
    cli_arguments_save(arguments, runner->launch.args, runner->queue, error);
    cli_runner_report(runner, error);
    for (size_t i = 0; before && !*error && i < arguments->count; i++) {
        cli_argument *argument = &arguments->items[i];
        if (!argument->is_written)
            continue;
        if (before[i].data)
            cli_print_changes(argument->to_path, &before[i], &argument->array);
        void *spare = before[i].data;
        before[i] = argument->array;
        argument->array.data = spare;
    }
    fflush(stdout);
    cli_runner_time(runner, error);
}

/* It returns only when the device can no longer be used. An error in one run is printed, and the next save may mend it.
 */
static void watch(cli_runner *runner, cli_invocation *call, clkiln_error **error)
{
    cli_array *before = cli_alloc(call->arguments.count, sizeof *before);
    cli_watch files = {.path = call->file, .options = runner->options};
    call->arguments.saves_drafts = true;
    fputs("clkiln: running again whenever the source or a header is saved; press Ctrl-C to stop\n", stderr);
    for (cli_runner_prepare(runner, error); !*error; cli_runner_prepare(runner, error)) {
        clkiln_error *trouble = NULL;
        clkiln_program_source *source = cli_watch_next(&files, &trouble);
        run_once(runner, source, &call->arguments, before, &trouble);
        clkiln_program_source_unref(source);
        cli_finish(trouble);
    }
    cli_watch_free(&files);
    for (size_t i = 0; i < call->arguments.count; i++)
        cli_array_free(&before[i]);
    free(before);
}

static void run(flags *f, clkiln_launch_desc launch, clkiln_error **error)
{
    cli_invocation *call = &f->call;
    const char *options = clkiln_options_text(call->options);
    clkiln_program_source *source = clkiln_program_source_new_file(call->file, error);
    cli_will_read_source(source, options, error);
    clkiln_context_desc settings = cli_context_desc(&call->context);
    /* Drafts are not worth storing, and some drivers compile a second time to give a binary. */
    const char *cache_mode = getenv("CLKILN_CACHE");
    if (f->watch && (!cache_mode || !*cache_mode))
        settings.cache_mode = CLKILN_CACHE_READ_ONLY;
    clkiln_context *context = clkiln_context_new(&settings, error);
    clkiln_arg *args = cli_arguments_send(&call->arguments, context, error);
    launch.args = args;
    launch.arg_count = call->arguments.count;
    launch.over = call->global || call->has_at_least ? NULL : args[cli_arguments_covered(&call->arguments)].value.mat;
    memcpy(launch.at_least, call->at_least, sizeof launch.at_least);

    cli_runner runner = {.context = context,
                         .kernel_name = call->kernel,
                         .options = options,
                         .launch = launch,
                         .times = f->time,
                         .watches = f->watch};
    if (f->watch && !*error)
        watch(&runner, call, error);
    else
        run_once(&runner, source, &call->arguments, NULL, error);
    cli_runner_free(&runner);
    cli_arguments_release(&call->arguments, args);
    clkiln_context_unref(context);
    clkiln_program_source_unref(source);
}

int cli_run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"time", KEY_TIME, NULL, 0,
         "Repeat the launch, and print its median time and its bytes a second beside the device's copy rate", 0},
        {"watch", KEY_WATCH, NULL, 0,
         "Run again whenever the source or a header is saved, and print the change in time and in the outputs", 0},
        {"output", KEY_OUTPUT, "FOLDER", 0, "With --replay, write each output there as PARAMETER.npy", 0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &cli_invocation_argp}, {0}};
    flags f = {0};
    cli_parse(&(struct argp){.options = options,
                             .parser = parse,
                             .args_doc = "FILE KERNEL ARG...\n--replay FOLDER",
                             .children = children,
                             .doc = "Runs a kernel and writes its outputs.\v" CLI_ARGUMENT_HELP
                                    "inout=PATH is followed by to=PATH. With --replay, it says whether the results are "
                                    "the bytes that were captured.\n\n"
                                    "Example: clkiln run blur.cl blur -D cn=3 in=a.jpg out=b.png"},
              argc, argv, &f);
    cli_invocation *call = &f.call;
    clkiln_error *error = NULL;
    clkiln_launch_desc launch = {.struct_size = sizeof launch};
    bool well_formed = cli_parse_sizes("--global", call->global, launch.global, &error) &&
                       cli_parse_sizes("--local", call->local, launch.local, &error) &&
                       cli_parse_sizes("--per-item", call->per_item, launch.per_item, &error);
    if (well_formed && call->replay)
        cli_replay_run(call, &launch, f.time, f.output, &error);
    else if (well_formed && cli_arguments_load(&call->arguments, &error) && check_outputs(&call->arguments, &error))
        run(&f, launch, &error);
    cli_invocation_free(call);
    int status = cli_finish(error);
    return well_formed ? status : CLI_EXIT_USAGE;
}
