/* clkiln exec */
#include "cli/child.h"
#include "cli/exec-report.h"
#include "cli/flags.h"
#include "cli/scratch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    KEY_BINARY_PATH = 0x100,
    KEY_RECORD,
    KEY_TRACE,
    KEY_STATS,
    KEY_PRINT_ENV,
    /* As in the shell. */
    EXIT_NOT_RUNNABLE = 126,
    EXIT_NOT_FOUND = 127,
};

typedef struct flags {
    const char *binary_path, *record, *trace;
    bool stats, print_env;
    int program_at; /* in argv, or 0 */
} flags;

/* Sets a variable, or prints it. The path, which follows so many other characters, is made absolute, since the program
 * may change its working folder. */
static void put_ending_path(const flags *f, const char *name, const char *value, size_t start)
{
    const char *path = value + start;
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
    char *absolute = cli_format("%.*s%s%s%s", (int)start, value, folder ? folder : "", folder ? "/" : "", path);
    if (f->print_env)
        printf("%s=%s\n", name, absolute);
    else
        setenv(name, absolute, 1);
    free(absolute);
    free(folder);
}

static void put_path(const flags *f, const char *name, const char *path)
{
    if (path && *path)
        put_ending_path(f, name, path, 0);
}

static bool put_variables(const flags *f, const char *program, clkiln_error **error)
{
    char **variables = clkiln_layer_environment(program, error);
    if (!variables)
        return false;
    for (char **variable = variables; *variable; variable++) {
        char *value = *variable, *name = strsep(&value, "=");
        if (f->print_env)
            printf("%s=%s\n", name, value);
        else
            setenv(name, value, 1);
    }
    clkiln_free(variables);
    put_path(f, "CLKILN_BINARY_PATH", f->binary_path);
    put_path(f, "CLKILN_RECORD", f->record);
    put_path(f, "CLKILN_LAYER_TRACE", f->trace);
    const char *capture = getenv("CLKILN_CAPTURE"), *colon = capture ? strchr(capture, ':') : NULL;
    if (colon && colon[1])
        put_ending_path(f, "CLKILN_CAPTURE", capture, (size_t)(colon + 1 - capture));
    return true;
}

static int fail_to_start(const char *program)
{
    int cause = errno;
    fprintf(stderr, "clkiln: cannot run %s: %s\n", program, strerror(cause));
    return cause == ENOENT || cause == ENOTDIR ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE;
}

static void say_no_effect(const char *program, const char *obstacle)
{
    fprintf(stderr, "clkiln: exec had no effect on %s: %s\n", program, obstacle);
}

/* The layer leaves its reports in the scratch folder, with a trace for each process. */
static bool run_and_report(const flags *f, char **command, const char *scratch, FILE *trace, int *status)
{
    char *log = cli_format("%s/log", scratch), *stats = cli_format("%s/stats", scratch);
    char *traces = cli_format("%s/", scratch);
    put_path(f, "CLKILN_LAYER_LOG", log);
    put_path(f, "CLKILN_LAYER_STATS", f->stats ? stats : NULL);
    put_path(f, "CLKILN_LAYER_TRACE", trace ? traces : NULL);
    bool has_run = cli_run_child(command, status);
    if (!has_run) {
        *status = fail_to_start(*command);
    } else if (!cli_print_layer_log(log)) {
        clkiln_error *error = NULL;
        char *obstacle = clkiln_layer_obstacle(*command, &error);
        say_no_effect(*command, obstacle ? obstacle : clkiln_error_message(error));
        clkiln_free(obstacle);
        clkiln_error_free(error);
    } else if (f->stats) {
        cli_print_layer_stats(stats);
    }
    if (trace && (!cli_merge_traces(scratch, trace) | (fclose(trace) != 0)))
        fprintf(stderr, "clkiln: warning: cannot write %s: %s\n", f->trace, strerror(errno));
    free(log);
    free(stats);
    free(traces);
    return has_run;
}

static int run(const flags *f, char **command)
{
    clkiln_error *error = NULL;
    /* A name with %p asks for a file for each process, which the layer writes itself. */
    bool merges = f->trace && *f->trace && !strstr(f->trace, "%p");
    FILE *trace = merges ? fopen(f->trace, "we") : NULL;
    if (merges && !trace) {
        cli_fail(&error, CLKILN_ERROR_IO, "cannot write %s: %s", f->trace, strerror(errno));
        return cli_finish(error);
    }
    /* The layer traces a program that uses libclkiln too, so the library must not. */
    unsetenv("CLKILN_TRACE");
    char *scratch = put_variables(f, *command, &error) ? cli_scratch_folder_new() : NULL;
    if (scratch) {
        int status;
        bool has_run = run_and_report(f, command, scratch, trace, &status);
        cli_scratch_folder_remove(scratch);
        return has_run ? cli_end_like_child(status) : status;
    }
    if (error)
        say_no_effect(*command, clkiln_error_message(error));
    else if (f->stats)
        fprintf(stderr, "clkiln: warning: --stats needs a temporary folder: %s\n", strerror(errno));
    clkiln_error_free(error);
    if (trace)
        fclose(trace);
    execvp(*command, command);
    return fail_to_start(*command);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    flags *f = state->input;
    if (key == KEY_BINARY_PATH || key == KEY_RECORD || key == KEY_TRACE) {
        *(key == KEY_BINARY_PATH ? &f->binary_path : key == KEY_RECORD ? &f->record : &f->trace) = arg;
        if (!*arg)
            argp_error(state, "--%s is empty",
                       key == KEY_BINARY_PATH ? "binary-path"
                       : key == KEY_RECORD    ? "record"
                                              : "trace");
    } else if (key == KEY_STATS || key == KEY_PRINT_ENV) {
        *(key == KEY_STATS ? &f->stats : &f->print_env) = true;
    } else if (key == ARGP_KEY_ARG) {
        f->program_at = state->next - 1;
        state->next = state->argc;
    } else if (key == ARGP_KEY_END) {
        f->print_env |= !f->program_at;
        if (f->print_env && f->stats)
            argp_error(state, "--stats needs a program to run; a service can set CLKILN_LAYER_STATS to a file instead");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int cli_exec(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"binary-path", KEY_BINARY_PATH, "FOLDER", 0, "The cache (default: $CLKILN_BINARY_PATH, or ~/.cache/clkiln)",
         0},
        {"record", KEY_RECORD, "FOLDER", 0, "Write a manifest of what is built and launched, for clkiln precompile", 0},
        {"trace", KEY_TRACE, "FILE", 0, "Write a timeline of builds, transfers and kernels, for Perfetto", 0},
        {"stats", KEY_STATS, NULL, 0, "Say which builds hit the cache, why the others did not, and the time saved", 0},
        {"print-env", KEY_PRINT_ENV, NULL, 0, "Run nothing, and print the variables that a service would set", 0},
        {0},
    };
    flags f = {getenv("CLKILN_BINARY_PATH"), getenv("CLKILN_RECORD"), getenv("CLKILN_TRACE"), false, false, 0};
    /* cli_parse would rewrite the program's negative numbers. */
    argp_err_exit_status = CLI_EXIT_USAGE;
    argp_parse(&(struct argp){.options = options,
                              .parser = parse,
                              .args_doc = "[--] [PROGRAM [ARGUMENT]...]",
                              .doc = "Runs an unmodified OpenCL program, and its children, on clkiln's cache.\v"
                                     "With no program, it prints the variables. The exit status is the program's, or "
                                     "127 if there is no such program."},
               argc, argv, ARGP_IN_ORDER, NULL, &f);
    if (!f.print_env)
        return run(&f, argv + f.program_at);
    clkiln_error *error = NULL;
    put_variables(&f, f.program_at ? argv[f.program_at] : NULL, &error);
    return cli_finish(error);
}
