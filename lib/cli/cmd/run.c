/* clkiln run */
#include "cli/invocation.h"
#include "cli/paths.h"
#include "cli/replay.h"
#include "cli/runner.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEY_OUTPUT = 0x3100,
    KEY_TIME = 0x3000
};

typedef struct flags {
    cli_invocation call;
    const char *output;
    bool time;
} flags;

static error_t parse(int key, char *arg, struct argp_state *state)
{
    flags *f = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &f->call;
    else if (key == KEY_TIME)
        f->time = true;
    else if (key == KEY_OUTPUT)
        f->output = arg;
    else if (key == ARGP_KEY_END && f->output && !f->call.replay)
        argp_error(state, "--output can be used only with --replay; give each output its path as out=PATH");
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

static void run(flags *f, clkiln_launch_desc launch, clkiln_error **error)
{
    cli_invocation *call = &f->call;
    const char *options = clkiln_options_text(call->options);
    clkiln_program_source *source = clkiln_program_source_new_file(call->file, error);
    cli_will_read_source(source, options, error);
    clkiln_context *context = cli_open_context(&call->context, error);
    clkiln_arg *args = cli_arguments_send(&call->arguments, context, error);
    launch.args = args;
    launch.arg_count = call->arguments.count;
    launch.over = call->global || call->has_at_least ? NULL : args[cli_arguments_covered(&call->arguments)].value.mat;
    memcpy(launch.at_least, call->at_least, sizeof launch.at_least);

    cli_runner runner = {
        .context = context, .kernel_name = call->kernel, .options = options, .launch = launch, .times = f->time};
    cli_runner_launch(&runner, source, error);
    cli_arguments_save(&call->arguments, args, runner.queue, error);
    cli_runner_report(&runner, error);
    cli_runner_time(&runner, error);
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
