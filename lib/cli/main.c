#include "cli/paths.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"devices", "list the OpenCL devices", cli_devices},
    {"doctor", "check the drivers, the device and the caches", cli_doctor},
    {"build", "compile a file and list its kernels", cli_build},
    {"inspect", "show kernels' parameters, memory, registers and assembly", cli_inspect},
    {"run", "run a kernel on PNG, JPEG or .npy files", cli_run},
    {"sweep", "find the fastest correct variant of a kernel", cli_sweep},
    {"op", "run an image primitive on such files", cli_op},
    {"map", "run an expression on each pixel", cli_map},
    {"reduce", "combine an expression over all pixels", cli_reduce},
    {"stencil", "run an expression on each pixel's window", cli_stencil},
    {"resample", "run an expression that reads anywhere", cli_resample},
    {"scan", "run an expression on running sums", cli_scan},
    {"tune", "find the primitives' fastest variants for this device", cli_tune},
    {"precompile", "fill a cache from a manifest, ready to launch", cli_precompile},
    {"exec", "run an unmodified OpenCL program on the cache", cli_exec},
    {"cache", "list, verify, prune or explain a cache", cli_cache},
    {"embed", "turn kernel files and their headers into C", cli_embed},
};

static void print_usage(FILE *out)
{
    fputs("Usage: clkiln COMMAND [ARGUMENT]...\nCompiles, caches and runs OpenCL kernels.\n\n", out);
    for (size_t i = 0; i < CLI_COUNT(commands); i++)
        fprintf(out, "  %-12s%s\n", commands[i].name, commands[i].summary);
    fputs("\nSee clkiln COMMAND --help. Exit status: 0 done, 1 failed, 2 wrong usage, 3 no such device here.\n", out);
}

static void do_nothing(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    cli_watch_stdout();
    /* A write past the limit on a file's size then fails, and is reported. A program that clkiln exec starts would
     * inherit SIG_IGN, but does not inherit a handler. */
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
    /* Every command may write a trace. Nothing has been declared yet, so this is not refused. */
    cli_will_write(getenv("CLKILN_TRACE"), &(clkiln_error *){NULL});
    const char *word = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < CLI_COUNT(commands); i++) {
        if (strcmp(word, commands[i].name) == 0) {
            static char title[32];
            snprintf(title, sizeof title, "clkiln %s", word);
            argv[1] = title;
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    if (strcmp(word, "--version") == 0) {
        printf("clkiln %s\n", clkiln_version());
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_usage(stdout);
    } else {
        if (*word)
            fprintf(stderr, "clkiln: '%s' is not a command%s\n", word,
                    *word == '-' ? "; flags go after the command" : "");
        print_usage(stderr);
        return CLI_EXIT_USAGE;
    }
    return cli_finish(NULL);
}
