#include "cli/flags.h"

#include "cli/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_DEVICE = 0x1000,
    KEY_BINARY_PATH,
    KEY_OPTIONS
};

static error_t parse_context_flag(int key, char *arg, struct argp_state *state)
{
    cli_context_flags *flags = state->input;
    if (key == KEY_DEVICE)
        flags->device = arg;
    else if (key == KEY_BINARY_PATH)
        flags->binary_path = arg;
    else if (key == 'v')
        flags->verbose = true;
    else
        return ARGP_ERR_UNKNOWN;
    if (key == KEY_BINARY_PATH && !*arg)
        argp_error(state, "--binary-path is empty");
    return 0;
}

static const struct argp_option context_options[] = {
    {"device", KEY_DEVICE, "WHICH", 0,
     "An index, gpu, cpu, part of a name, or platform:type:device (default: $CLKILN_DEVICE, or the best)", 0},
    {"binary-path", KEY_BINARY_PATH, "FOLDER", 0, "The cache (default: $CLKILN_BINARY_PATH, or ~/.cache/clkiln)", 0},
    {"verbose", 'v', NULL, 0, "Say what is compiled and what comes from the cache", 0},
    {0},
};

const struct argp cli_context_argp = {.options = context_options, .parser = parse_context_flag};

static void log_line(void *user, clkiln_log_level level, const char *message)
{
    const cli_context_flags *flags = user;
    if (level != CLKILN_LOG_WARNING && !flags->verbose)
        return;
    cli_clear_progress();
    fprintf(stderr, "clkiln: %s%s\n", level == CLKILN_LOG_WARNING ? "warning: " : "", message);
}

clkiln_context_desc cli_context_desc(cli_context_flags *flags)
{
    return *CLKILN_CONTEXT(.selector = flags->device, .binary_path = flags->binary_path, .log = log_line,
                           .log_user = flags);
}

clkiln_context *cli_open_context(cli_context_flags *flags, clkiln_error **error)
{
    clkiln_context_desc desc = cli_context_desc(flags);
    return clkiln_context_new(&desc, error);
}

static void add_define(clkiln_options *options, const char *text, clkiln_error **error)
{
    const char *equals = strchr(text, '=');
    char *name = cli_format("%.*s", (int)strcspn(text, "="), text);
    clkiln_options_define(options, name, equals ? equals + 1 : NULL, error);
    free(name);
}

static error_t parse_build_flag(int key, char *arg, struct argp_state *state)
{
    clkiln_options **options = state->input;
    clkiln_error *error = NULL;
    if (key == ARGP_KEY_INIT) {
        *options = cli_need(clkiln_options_new(NULL));
    } else if (key == 'D') {
        add_define(*options, arg, &error);
    } else if (key == 'U') {
        char *text = cli_format("-U \"%s\"", arg);
        clkiln_options_add(*options, strchr(arg, '"') ? "-U" : text, &error);
        free(text);
    } else if (key == 'I') {
        clkiln_options_include(*options, arg, &error);
    } else if (key == KEY_OPTIONS) {
        clkiln_options_add(*options, arg, &error);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    if (error)
        argp_error(state, "%s", clkiln_error_message(error));
    return 0;
}

static const struct argp_option build_options[] = {
    {NULL, 'D', "NAME[=VALUE]", 0, "Define a macro", 0},
    {NULL, 'U', "NAME", 0, "Undefine a macro", 0},
    {NULL, 'I', "FOLDER", 0, "Look for headers in this folder", 0},
    {"options", KEY_OPTIONS, "TEXT", 0, "Build options as one string, such as \"-cl-mad-enable -D N=4\"", 0},
    {0},
};

const struct argp cli_build_argp = {.options = build_options, .parser = parse_build_flag};

static bool is_negative_number(const char *word)
{
    return word[0] == '-' && ((word[1] && strchr("0123456789.", word[1])) || strcmp(word, "-inf") == 0);
}

void cli_parse(const struct argp *argp, int argc, char **argv, void *input)
{
    /* These few texts stay with argv for as long as the program runs. */
    for (int i = 1; i < argc; i++)
        if (is_negative_number(argv[i]) && strcmp(argv[i - 1], "-I") != 0)
            argv[i] = cli_format(" %s", argv[i]);
    argp_err_exit_status = CLI_EXIT_USAGE;
    argp_parse(argp, argc, argv, ARGP_IN_ORDER, NULL, input);
}

uint64_t cli_flag_count(const struct argp_state *state, const char *flag, const char *text, uint64_t min, uint64_t max)
{
    uint64_t count;
    if (!cli_parse_count(text, min, max, &count))
        argp_error(state, "%s takes an integer from %" PRIu64 " to %" PRIu64 ", not '%s'", flag, min, max, text);
    return count;
}

size_t cli_flag_choice(const struct argp_state *state, const char *flag, const char *text, const char *const *names)
{
    char *known = cli_format("%s", *names);
    size_t i = 0;
    for (; names[i] && strcasecmp(names[i], text) != 0; i++) {
        char *longer = names[i + 1] ? cli_format("%s, %s", known, names[i + 1]) : NULL;
        if (!longer)
            argp_error(state, "%s takes one of %s, not '%s'", flag, known, text);
        free(known);
        known = longer;
    }
    free(known);
    return i;
}

bool cli_parse_sizes(const char *flag, const char *text, size_t sizes[3], clkiln_error **error)
{
    char *copy = text ? cli_format("%s", text) : NULL, *rest = copy;
    for (size_t axis = 0; rest && !*error; axis++) {
        uint64_t size;
        if (axis < 3 && cli_parse_count(strsep(&rest, ",x"), 1, SIZE_MAX / 2, &size))
            sizes[axis] = size;
        else
            cli_fail(error, CLKILN_ERROR_INVALID, "%s takes one to three positive integers, as in 64,4, not '%s'", flag,
                     text);
    }
    free(copy);
    return !*error;
}

void cli_parse_shard(const struct argp_state *state, const char *text, cli_shard *shard)
{
    const char *slash = strchr(text, '/');
    char *index = cli_format("%.*s", (int)strcspn(text, "/"), text);
    if (slash && cli_parse_count(slash + 1, 1, UINT32_MAX, &shard->count) &&
        cli_parse_count(index, 0, shard->count, &shard->index))
        shard->index %= shard->count;
    else
        argp_error(state, "--shard takes I/N, with I from 1 to N or from 0 to N-1, not '%s'", text);
    free(index);
}

void cli_add_to_list(char **list, const char *text)
{
    char *longer = cli_format("%s%s%s", *list ? *list : "", *list ? "," : "", text);
    free(*list);
    *list = longer;
}
