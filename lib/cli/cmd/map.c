/* clkiln map */
#include "cli/formula.h"

int cli_map(int argc, char **argv)
{
    static const struct argp argp = {
        .args_doc = "CODE OPERAND...",
        .children = cli_formula_children,
        .doc = "Runs a few lines of OpenCL C on each channel of each pixel.\v" CLI_OPERAND_HELP
               "An output is NAME:out[:ROWSxCOLS][:TYPE]=PATH, and by default has the first input's shape and type. "
               "What is assigned to it is rounded and saturated. The code may read col, row and channel.\n\n"
               "Example: clkiln map 'y = a * k + b' a:in=a.png b:in=b.png k=0.5 y:out=c.png"};
    cli_formula formula = {0};
    cli_parse(&argp, argc, argv, &formula);
    clkiln_error *error = NULL;
    if (cli_formula_open(&formula, &error))
        clkiln_map(formula.queue, &formula.desc, &error);
    return cli_formula_finish(&formula, error);
}
