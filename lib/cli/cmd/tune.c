/* clkiln tune */
#include "cli/chain.h"
#include "cli/flags.h"
#include "cli/results.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEY_TYPE = 0x100,
    KEY_SHAPE,
    KEY_SIZE,
    KEY_TRIALS,
    KEY_MANIFEST,
    DEFAULT_TRIALS = 12,
    DEFAULT_ROWS = 1080,
    DEFAULT_COLS = 1920,
};

typedef struct request {
    cli_context_flags context;
    char *primitives, *types;
    const char *manifest;
    size_t rows, cols;
    clkiln_search_desc search;
    bool is_chain;
    int chain_start; /* the index of the chain's first word */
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
    else if (key == ARGP_KEY_ARG && r->is_chain)
        r->chain_start = state->next - 1, state->next = state->argc;
    else if (key == KEY_MANIFEST)
        r->manifest = arg;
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

static const char *types_of(const request *r)
{
    return r->types ? r->types : "u8c1,u8c3,f32c1";
}

static void tune_listed(request *r, clkiln_error **error)
{
    const char *primitives = r->primitives || r->manifest ? r->primitives : "all";
    clkiln_manifest *manifest =
        clkiln_manifest_new(CLKILN_MANIFEST(.path = r->manifest, .primitives = primitives,
                                            .types = primitives ? types_of(r) : NULL, .rows = r->rows, .cols = r->cols),
                            error);
    clkiln_context *context = cli_open_context(&r->context, error);
    clkiln_manifest_tune(context, manifest, &r->search, print_tuned, NULL, error);
    clkiln_context_unref(context);
    clkiln_manifest_unref(manifest);
}

typedef struct supplier {
    clkiln_context *context;
    clkiln_mat_desc picture;
    uint64_t seed;
    bool is_refused; /* a step does not take the type that it is given */
} supplier;

static void supply_random(void *user, cli_step *step, clkiln_mat *picture, clkiln_error **error)
{
    supplier *s = user;
    clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS], given = s->picture;
    if (picture)
        given = *CLKILN_MAT(.rows = clkiln_mat_rows(picture), .cols = clkiln_mat_cols(picture),
                            .type = clkiln_mat_type(picture));
    size_t count = clkiln_op_shapes(step->op, &given, shapes, NULL), first = picture != NULL;
    s->is_refused = !(step->op->depths >> clkiln_type_depth(given.type) & 1) ||
                    !(step->op->channels >> clkiln_type_channels(given.type) & 1);
    step->input_count = picture || !count ? step->min_inputs : count;
    for (size_t i = 0; i < step->input_count; i++) {
        const clkiln_mat_desc *shape = count ? &shapes[first + i] : &given;
        cli_array array = {.rows = shape->rows, .cols = shape->cols, .type = shape->type};
        cli_array_randomise(&array, ++s->seed, "an input", error);
        clkiln_mat_unref(step->inputs[i]);
        step->inputs[i] = cli_mat_send(s->context, &array, error);
        cli_array_free(&array);
    }
}

/* Returns false if the chain does not take this type, which is then the error. */
static bool tune_chain_on(request *r, cli_chain *chain, clkiln_context *context, const char *type, clkiln_error **error)
{
    supplier s = {context, *CLKILN_MAT(.rows = r->rows, .cols = r->cols, .type = clkiln_type_parse(type, error)), 0,
                  false};
    char *title = cli_format("the graph on %s", type);
    clkiln_graph *graph =
        cli_chain_record(chain, clkiln_context_queue(context), supply_random, &s,
                         CLKILN_PREPARATION(.tune = &r->search, .tuned = cli_print_tuned, .user = title), error);
    cli_print_explanation(graph, CLKILN_GRAPH_TEXT, error);
    clkiln_graph_unref(graph);
    free(title);
    return !s.is_refused;
}

/* Of the default types, those that the chain does not take are skipped, unless it takes none. */
static void tune_chain(request *r, cli_chain *chain, clkiln_error **error)
{
    clkiln_context *context = cli_open_context(&r->context, error);
    for (cli_step *step = chain->steps; step < chain->steps + chain->count; step++)
        step->mask = cli_mask_load(context, step->mask_path, error);
    char *types = cli_format("%s", types_of(r)), *rest = types;
    for (bool has_tuned = false; rest && !*error;) {
        if (tune_chain_on(r, chain, context, strsep(&rest, ","), error)) {
            has_tuned = true;
        } else if (!r->types && (rest || has_tuned)) {
            clkiln_error_free(*error);
            *error = NULL;
        }
    }
    free(types);
    clkiln_context_unref(context);
}

static bool names_files(const cli_chain *chain)
{
    size_t count = chain->path_count;
    for (size_t i = 0; i < chain->count; i++)
        count += chain->steps[i].own_path_count;
    return count > 0;
}

int cli_tune(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"type", KEY_TYPE, "TYPE,...", 0, "The pictures' types (default: u8c1,u8c3,f32c1)", 0},
        {"shape", KEY_SHAPE, "ROWSxCOLS", 0, "The pictures' shape (default: 1080x1920)", 0},
        {"size", KEY_SIZE, "SIZE", OPTION_HIDDEN, NULL, 0},
        {"trials", KEY_TRIALS, "N", 0, "Variants to try for each kernel (default: 12)", 0},
        {"manifest", KEY_MANIFEST, "FILE", 0, "Tune the primitives, calls and graphs that this manifest lists", 0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {0}};
    static const struct argp flags = {.options = options, .parser = parse, .children = children};
    request r = {.search = *CLKILN_SEARCH(.trials = DEFAULT_TRIALS),
                 .rows = DEFAULT_ROWS,
                 .cols = DEFAULT_COLS,
                 .is_chain = cli_is_chain(argc, argv)};
    struct argp command = flags;
    command.args_doc = "[PRIMITIVE | FAMILY]...\nPRIMITIVE [--PARAMETER VALUE]... --then PRIMITIVE...";
    command.doc = "Finds the fastest variant of each primitive on this device, or of those named.\v"
                  "The winners are stored in the cache as they are found, and serve every program that uses it, for "
                  "pictures within a factor of about 2 in pixels.\n\n"
                  "With --then, the steps are spelled as for clkiln op, but without files. It measures which of them "
                  "are best fused, and then tunes the graph's kernels. A step's own --type comes before this "
                  "command's, so give the pictures' type before the first primitive.";
    cli_parse(&command, argc, argv, &r);
    clkiln_error *error = NULL;
    cli_chain chain = {0};
    if (r.is_chain)
        cli_chain_parse(&chain, "clkiln tune", argc - r.chain_start, argv + r.chain_start, &flags, &r);
    bool is_misused = r.is_chain && (names_files(&chain) || r.manifest);
    if (is_misused)
        cli_fail(&error, CLKILN_ERROR_INVALID,
                 "a chain is tuned on random pictures, so name no files; give --type and "
                 "--shape instead");
    else if (r.is_chain)
        tune_chain(&r, &chain, &error);
    else
        tune_listed(&r, &error);
    if (r.is_chain)
        cli_chain_free(&chain);
    free(r.primitives);
    free(r.types);
    int status = cli_finish(error);
    return is_misused ? CLI_EXIT_USAGE : status;
}
