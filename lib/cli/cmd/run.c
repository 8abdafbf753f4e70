/* clkiln run */
#include "cli/invocation.h"
#include "cli/paths.h"

#include <stdlib.h>
#include <string.h>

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

static void run(cli_invocation *call, clkiln_launch_desc launch, clkiln_error **error)
{
    clkiln_program_source *source = clkiln_program_source_new_file(call->file, error);
    cli_will_read_source(source, clkiln_options_text(call->options), error);
    clkiln_context *context = cli_open_context(&call->context, error);
    clkiln_queue *queue = clkiln_queue_new(context, CLKILN_QUEUE(.timing = true), error);
    clkiln_kernel *kernel = clkiln_kernel_new(context, call->kernel, source, clkiln_options_text(call->options), error);
    if (kernel)
        fputs(clkiln_program_log(clkiln_kernel_program(kernel)), stderr);
    clkiln_arg *args = cli_arguments_send(&call->arguments, context, error);
    clkiln_queue_finish(clkiln_context_queue(context), error);

    clkiln_event *event = NULL;
    uint64_t start = 0, end = 0;
    launch.args = args;
    launch.arg_count = call->arguments.count;
    launch.over = call->global || call->has_at_least ? NULL : args[cli_arguments_covered(&call->arguments)].value.mat;
    memcpy(launch.at_least, call->at_least, sizeof launch.at_least);
    launch.event = &event;
    clkiln_launch(queue, kernel, &launch, error);
    clkiln_event_times(event, &start, &end, error);
    cli_arguments_save(&call->arguments, args, queue, error);
    if (!*error)
        printf("%s: %s, ran on %s in %.3f ms\n", call->kernel,
               clkiln_program_origin(clkiln_kernel_program(kernel)) == CLKILN_ORIGIN_DISK ? "from the cache"
                                                                                          : "compiled",
               clkiln_device_name(clkiln_context_device(context)), (double)(end - start) / 1e6);
    fflush(stdout);
    clkiln_event_unref(event);
    cli_arguments_release(&call->arguments, args);
    clkiln_kernel_unref(kernel);
    clkiln_queue_unref(queue);
    clkiln_context_unref(context);
    clkiln_program_source_unref(source);
}

int cli_run(int argc, char **argv)
{
    static const struct argp_child children[] = {{.argp = &cli_invocation_argp}, {0}};
    cli_invocation call = {0};
    cli_parse(&(struct argp){.args_doc = "FILE KERNEL ARG...",
                             .children = children,
                             .doc = "Runs a kernel once and writes its outputs.\v" CLI_ARGUMENT_HELP
                                    "inout=PATH is followed by to=PATH.\n\n"
                                    "Example: clkiln run blur.cl blur -D cn=3 in=a.jpg out=b.png"},
              argc, argv, &call);
    clkiln_error *error = NULL;
    clkiln_launch_desc launch = {.struct_size = sizeof launch};
    bool well_formed = cli_parse_sizes("--global", call.global, launch.global, &error) &&
                       cli_parse_sizes("--local", call.local, launch.local, &error) &&
                       cli_parse_sizes("--per-item", call.per_item, launch.per_item, &error);
    if (well_formed && cli_arguments_load(&call.arguments, &error) && check_outputs(&call.arguments, &error))
        run(&call, launch, &error);
    cli_invocation_free(&call);
    int status = cli_finish(error);
    return well_formed ? status : CLI_EXIT_USAGE;
}
