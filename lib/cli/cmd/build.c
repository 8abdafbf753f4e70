/* clkiln build */
#include "cli/flags.h"

typedef struct flags {
    cli_context_flags context;
    clkiln_options *options;
    const char *file;
} flags;

static error_t parse(int key, char *arg, struct argp_state *state)
{
    flags *f = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &f->context;
        state->child_inputs[1] = &f->options;
    } else if (key == ARGP_KEY_ARG && !f->file) {
        f->file = arg;
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "name a file of OpenCL C");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int cli_build(int argc, char **argv)
{
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {.argp = &cli_build_argp}, {0}};
    flags f = {0};
    cli_parse(&(struct argp){.parser = parse,
                             .args_doc = "FILE",
                             .children = children,
                             .doc = "Compiles a file into the cache, and prints its kernels and any warnings."},
              argc, argv, &f);

    clkiln_error *error = NULL;
    clkiln_program_source *source = clkiln_program_source_new_file(f.file, &error);
    clkiln_context *context = cli_open_context(&f.context, &error);
    double start = cli_seconds();
    clkiln_program *program = clkiln_program_new(context, source, clkiln_options_text(f.options), &error);
    if (program) {
        fputs(clkiln_program_log(program), stderr);
        printf("%s: %s for %s in %.1f ms\n", f.file,
               clkiln_program_origin(program) == CLKILN_ORIGIN_DISK ? "from the cache" : "compiled",
               clkiln_device_name(clkiln_context_device(context)), 1e3 * (cli_seconds() - start));
    }
    for (size_t i = 0; i < clkiln_program_kernel_count(program); i++) {
        char *signature = cli_need(clkiln_program_kernel_signature(program, i, NULL));
        printf("  %s\n", signature);
        clkiln_free(signature);
    }
    clkiln_program_unref(program);
    clkiln_context_unref(context);
    clkiln_program_source_unref(source);
    clkiln_options_unref(f.options);
    return cli_finish(error);
}
