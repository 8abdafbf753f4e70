/* clkiln stencil */
#include "cli/formula.h"

enum {
    KEY_SIZE = 0x100,
    KEY_ACROSS
};

typedef struct request {
    cli_formula formula;
    size_t width, height;
    const char *across;
} request;

static void read_size(const struct argp_state *state, request *r, const char *text)
{
    size_t sizes[3] = {0};
    clkiln_error *error = NULL;
    if (!cli_parse_sizes("--size", text, sizes, &error) || sizes[2])
        argp_error(state, "--size takes one or two positive integers, as WIDTH[,HEIGHT], not '%s'", text);
    r->width = sizes[0];
    r->height = sizes[1] ? sizes[1] : sizes[0];
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    request *r = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &r->formula;
    else if (key == KEY_SIZE)
        read_size(state, r, arg);
    else if (key == KEY_ACROSS)
        r->across = arg;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void run(const request *r, clkiln_error **error)
{
    const clkiln_stencil_desc *desc = CLKILN_STENCIL(CLI_SOURCE_FORMULA_FIELDS(&r->formula), .width = r->width,
                                                     .height = r->height, .across = r->across);
    if (r->across)
        clkiln_separable(r->formula.queue, desc, error);
    else
        clkiln_stencil(r->formula.queue, desc, error);
}

int cli_stencil(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"size", KEY_SIZE, "WIDTH[,HEIGHT]", 0, "The size of the window (default: 3)", 0},
        {"across", KEY_ACROSS, "CODE", 0,
         "Makes the stencil separable: this code reads a(dx) and assigns partials, which CODE reads as h(dy)", 0},
        {0},
    };
    static const struct argp argp = {
        .options = options,
        .parser = parse,
        .args_doc = "CODE OPERAND...",
        .children = cli_source_formula_children,
        .doc =
            "Runs a few lines of OpenCL C on the window around each pixel.\v" CLI_OPERAND_HELP CLI_OUTPUT_HELP
            "The source, NAME:source=PATH, is read as NAME(dx, dy). NAME:taps=NUMBER,... is an array. " CLI_PARTIAL_HELP
            "\n\nExample: clkiln stencil 'abs(a(1, 0) - a(-1, 0))' a:source=a.png y:out=edges.png"};
    request r = {.width = 3, .height = 3};
    cli_parse(&argp, argc, argv, &r);
    clkiln_error *error = NULL;
    if (cli_formula_open(&r.formula, &error))
        run(&r, &error);
    return cli_formula_finish(&r.formula, error);
}
