/* clkiln tune */
#include "cli/flags.h"
#include "cli/invocation.h"
#include "cli/manifest.h"

#include <stdlib.h>

enum {
    KEY_TYPE = 0x100,
    KEY_SIZE,
    KEY_TRIALS,
    DEFAULT_TRIALS = 12
};

typedef struct request {
    cli_context_flags context;
    json_t *primitives;
    clkiln_search_desc search;
} request;

static void read_size(const struct argp_state *state, request *r, const char *text)
{
    clkiln_error *error = NULL;
    size_t sizes[3] = {0};
    if (!cli_parse_sizes("--size", text, sizes, &error) || !sizes[1] || sizes[2])
        argp_error(state, "--size takes ROWSxCOLS, not '%s'", text);
    json_object_set_new(r->primitives, "size", json_pack("[II]", (json_int_t)sizes[0], (json_int_t)sizes[1]));
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    request *r = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &r->context;
    else if (key == ARGP_KEY_ARG || key == KEY_TYPE)
        cli_primitives_flag(&r->primitives, key == KEY_TYPE ? "type" : "name", arg);
    else if (key == KEY_SIZE)
        read_size(state, r, arg);
    else if (key == KEY_TRIALS)
        r->search.trials = cli_flag_count(state, "--trials", arg, 1, CLKILN_MAX_COMBINATIONS);
    else if (key == ARGP_KEY_NO_ARGS)
        cli_primitives_flag(&r->primitives, "name", "all");
    else if (key == ARGP_KEY_END && !json_object_get(r->primitives, "type"))
        cli_primitives_flag(&r->primitives, "type", "u8c1,u8c3,f32c1");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int cli_tune(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"type", KEY_TYPE, "TYPE,...", 0, "The pictures' types (default: u8c1,u8c3,f32c1)", 0},
        {"size", KEY_SIZE, "ROWSxCOLS", 0, "And their size (default: 1080x1920)", 0},
        {"trials", KEY_TRIALS, "N", 0, "Variants to try for each kernel (default: 12)", 0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {0}};
    request r = {.primitives = cli_need(json_object()), .search = *CLKILN_SEARCH(.trials = DEFAULT_TRIALS)};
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
    cli_manifest manifest;
    cli_manifest_read(NULL, r.primitives, &manifest, &error);
    clkiln_context *context = cli_open_context(&r.context, &error);
    for (size_t i = 0; !error && i < manifest.variant_count; i++) {
        cli_variant variant = cli_manifest_variant(&manifest, i);
        cli_rehearsal rehearsal = variant.program->primitive;
        rehearsal.every_form = false;
        rehearsal.prepare = CLKILN_PREPARATION(.tune = &r.search, .tuned = cli_print_tuned, .user = variant.title);
        cli_rehearse(context, &rehearsal, &error);
        cli_variant_free(&variant);
    }
    clkiln_context_unref(context);
    cli_manifest_free(&manifest);
    json_decref(r.primitives);
    return cli_finish(error);
}
