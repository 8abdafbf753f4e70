/* clkiln scan */
#include "cli/formula.h"

enum {
    KEY_SUMMAND = 0x100,
    KEY_DIRECTION
};

typedef struct request {
    cli_formula formula;
    const char *summand;
    clkiln_direction direction;
} request;

static error_t parse(int key, char *arg, struct argp_state *state)
{
    request *r = state->input;
    static const char *const names[] = {"both", "rows", "columns", NULL};
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &r->formula;
    else if (key == KEY_SUMMAND)
        r->summand = arg;
    else if (key == KEY_DIRECTION)
        r->direction = (clkiln_direction)cli_flag_choice(state, "--direction", arg, names);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int cli_scan(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"summand", KEY_SUMMAND, "CODE", 0, "Assigns the partials, whose running sums CODE then reads", 0},
        {"direction", KEY_DIRECTION, "NAME", 0, "both, rows or columns (default: both)", 0},
        {0},
    };
    static const struct argp argp = {
        .options = options,
        .parser = parse,
        .args_doc = "CODE OPERAND...",
        .children = cli_formula_children,
        .doc =
            "Runs a few lines of OpenCL C on running sums.\v" CLI_OPERAND_HELP CLI_OUTPUT_HELP CLI_PARTIAL_HELP
            "\n\nExample: clkiln scan 's / (col + 1)' --summand a --direction rows a:in=a.png s:partial y:out=b.png"};
    request r = {0};
    cli_parse(&argp, argc, argv, &r);
    clkiln_error *error = NULL;
    if (cli_formula_open(&r.formula, &error))
        clkiln_scan(r.formula.queue,
                    CLKILN_SCAN(CLI_FORMULA_FIELDS(&r.formula), .summand = r.summand, .direction = r.direction),
                    &error);
    return cli_formula_finish(&r.formula, error);
}
