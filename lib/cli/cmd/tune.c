/* clkiln tune */
#include "cli/flags.h"
#include "cli/invocation.h"
#include "cli/primitive.h"

#include <stdlib.h>

enum {
    KEY_TYPE = 0x100,
    KEY_SHAPE,
    KEY_SIZE,
    KEY_TRIALS,
    DEFAULT_TRIALS = 12
};

typedef struct request {
    cli_context_flags context;
    char *primitives, *types;
    size_t rows, cols;
    clkiln_search_desc search;
} request;

static void read_shape(const struct argp_state *state, request *r, const char *text)
{
    clkiln_error *error = NULL;
    size_t sizes[3] = {0};
    if (!cli_parse_sizes("--shape", text, sizes, &error) || !sizes[1] || sizes[2])
        argp_error(state, "--shape takes ROWSxCOLS, not '%s'", text);
    r->rows = sizes[0];
    r->cols = sizes[1];
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    request *r = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &r->context;
    else if (key == ARGP_KEY_ARG || key == KEY_TYPE)
        cli_add_to_list(key == KEY_TYPE ? &r->types : &r->primitives, arg);
    else if (key == KEY_SHAPE)
        read_shape(state, r, arg);
    else if (key == KEY_SIZE)
        argp_error(state, "--size is now --shape ROWSxCOLS, because elsewhere --size has the width first");
    else if (key == KEY_TRIALS)
        r->search.trials = cli_flag_count(state, "--trials", arg, 1, CLKILN_MAX_COMBINATIONS);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void print_tuned(void *unused, const char *title, const char *kernel, clkiln_space *space, clkiln_search *search)
{
    (void)unused;
    char *copy = cli_format("%s", title);
    cli_print_tuned(copy, kernel, space, search);
    free(copy);
}

int cli_tune(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"type", KEY_TYPE, "TYPE,...", 0, "The pictures' types (default: u8c1,u8c3,f32c1)", 0},
        {"shape", KEY_SHAPE, "ROWSxCOLS", 0, "The pictures' shape (default: 1080x1920)", 0},
        {"size", KEY_SIZE, "SIZE", OPTION_HIDDEN, NULL, 0},
        {"trials", KEY_TRIALS, "N", 0, "Variants to try for each kernel (default: 12)", 0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {0}};
    request r = {.search = *CLKILN_SEARCH(.trials = DEFAULT_TRIALS)};
    cli_parse(&(struct argp){.options = options,
                             .parser = parse,
                             .children = children,
                             .args_doc = "[PRIMITIVE | FAMILY]...",
                             .doc =
                                 "Finds the fastest variant of each primitive on this device, or of those named.\v"
                                 "The winners are stored in the cache as they are found, and serve every program that "
                                 "uses it, for pictures within a factor of about 2 in pixels."},
              argc, argv, &r);
    clkiln_error *error = NULL;
    clkiln_manifest *manifest = clkiln_manifest_new(CLKILN_MANIFEST(.primitives = r.primitives ? r.primitives : "all",
                                                                    .types = r.types ? r.types : "u8c1,u8c3,f32c1",
                                                                    .rows = r.rows, .cols = r.cols),
                                                    &error);
    clkiln_context *context = cli_open_context(&r.context, &error);
    clkiln_manifest_tune(context, manifest, &r.search, print_tuned, NULL, &error);
    clkiln_context_unref(context);
    clkiln_manifest_unref(manifest);
    free(r.primitives);
    free(r.types);
    return cli_finish(error);
}
