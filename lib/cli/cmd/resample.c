/* clkiln resample */
#include "cli/formula.h"

enum {
    KEY_INTERPOLATION = 0x100
};

typedef struct request {
    cli_formula formula;
    clkiln_interpolation interpolation;
} request;

static error_t parse(int key, char *arg, struct argp_state *state)
{
    request *r = state->input;
    static const char *const names[] = {"nearest", "linear", "cubic", "lanczos", NULL};
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &r->formula;
    else if (key == KEY_INTERPOLATION)
        r->interpolation = (clkiln_interpolation)cli_flag_choice(state, "--interpolation", arg, names);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int cli_resample(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"interpolation", KEY_INTERPOLATION, "NAME", 0, "nearest, linear, cubic or lanczos (default: linear)", 0},
        {0},
    };
    static const struct argp argp = {
        .options = options,
        .parser = parse,
        .args_doc = "CODE OPERAND...",
        .children = cli_source_formula_children,
        .doc = "Runs a few lines of OpenCL C that read an image at any coordinates.\v" CLI_OPERAND_HELP CLI_OUTPUT_HELP
               "The source, NAME:source=PATH, is read as NAME(x, y).\n\n"
               "Example: clkiln resample 'a(col + 9 * sin(row * 0.1f), row)' a:source=a.png y:out=waves.png"};
    request r = {.interpolation = CLKILN_LINEAR};
    cli_parse(&argp, argc, argv, &r);
    clkiln_error *error = NULL;
    if (cli_formula_open(&r.formula, &error))
        clkiln_resample(r.formula.queue,
                        CLKILN_RESAMPLE(CLI_SOURCE_FORMULA_FIELDS(&r.formula), .interpolation = r.interpolation),
                        &error);
    return cli_formula_finish(&r.formula, error);
}
