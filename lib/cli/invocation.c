#include "cli/invocation.h"

#include <string.h>

enum {
    KEY_GLOBAL = 0x2000,
    KEY_AT_LEAST,
    KEY_LOCAL,
    KEY_PER_ITEM,
    KEY_REPLAY,
    KEY_SOURCE
};

static void take_word(const struct argp_state *state, cli_invocation *call, const char *word)
{
    clkiln_error *error = NULL;
    if (!call->file)
        call->file = word;
    else if (!call->kernel)
        call->kernel = word;
    else if (!cli_arguments_add(&call->arguments, word, &error))
        argp_error(state, "%s", clkiln_error_message(error));
}

/* A plain 0 is the grid for empty arrays. */
static void take_at_least(const struct argp_state *state, cli_invocation *call, const char *text)
{
    clkiln_error *error = NULL;
    call->has_at_least = true;
    memset(call->at_least, 0, sizeof call->at_least);
    if (strcmp(text, "0") != 0 && !cli_parse_sizes("--at-least", text, call->at_least, &error))
        argp_error(state, "%s", clkiln_error_message(error));
}

static void check(const struct argp_state *state, const cli_invocation *call)
{
    if (call->replay && (call->file || !*call->replay))
        argp_error(state, "--replay takes the folder of a capture, and then no file, kernel or argument");
    if (call->replay_source && !call->replay)
        argp_error(state, "--source can be used only with --replay");
    if (!call->replay && (!call->kernel || strchr(call->kernel, '=')))
        argp_error(state, "name a file of OpenCL C, then a kernel in it, then its arguments");
    if (call->global && call->per_item)
        argp_error(state, "--per-item is for a grid over a matrix, and cannot be used with --global");
    if (call->global && call->has_at_least)
        argp_error(state, "give --global or --at-least, not both");
    if (!call->replay && !call->global && !call->has_at_least &&
        cli_arguments_covered(&call->arguments) == call->arguments.count)
        argp_error(state, "there is no matrix for the grid to cover; give --global or --at-least");
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    cli_invocation *call = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &call->context;
        state->child_inputs[1] = &call->options;
    } else if (key == KEY_GLOBAL) {
        call->global = arg;
    } else if (key == KEY_AT_LEAST) {
        take_at_least(state, call, arg);
    } else if (key == KEY_LOCAL) {
        call->local = arg;
    } else if (key == KEY_PER_ITEM) {
        call->per_item = arg;
    } else if (key == KEY_REPLAY) {
        call->replay = arg;
    } else if (key == KEY_SOURCE) {
        call->replay_source = arg;
    } else if (key == ARGP_KEY_ARG) {
        take_word(state, call, arg);
    } else if (key == ARGP_KEY_END) {
        check(state, call);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option options[] = {
    {"global", KEY_GLOBAL, "X,Y", 0, "Exactly this grid (default: one work-item for each pixel of the first output)",
     0},
    {"at-least", KEY_AT_LEAST, "X,Y", 0, "This grid, rounded up to the work-group; the kernel must check its position",
     0},
    {"local", KEY_LOCAL, "X,Y", 0, "The work-group (default: chosen for the device)", 0},
    {"per-item", KEY_PER_ITEM, "X,Y", 0, "The block of pixels or elements that one work-item handles", 0},
    {"replay", KEY_REPLAY, "FOLDER", 0,
     "Take the source, the kernel, its arguments and its grid from what CLKILN_CAPTURE=KERNEL:FOLDER wrote", 0},
    {"source", KEY_SOURCE, "FILE", 0, "With --replay, build this file in place of the captured source", 0},
    {0},
};
static const struct argp_child children[] = {{.argp = &cli_context_argp}, {.argp = &cli_build_argp}, {0}};

const struct argp cli_invocation_argp = {.options = options, .parser = parse, .children = children};

void cli_invocation_free(cli_invocation *invocation)
{
    clkiln_options_unref(invocation->options);
    cli_arguments_free(&invocation->arguments);
    clkiln_capture_unref(invocation->capture);
}
