/* clkiln map, reduce, stencil, resample and scan */
#include "cli/formula.h"
#include "cli/results.h"

#include <stdlib.h>

enum {
    KEY_COMBINE = 0x100,
    KEY_IDENTITY,
    KEY_RESULT,
    KEY_JSON,
    KEY_SIZE,
    KEY_ACROSS,
    KEY_INTERPOLATION,
    KEY_SUMMAND,
    KEY_DIRECTION
};

/* Each command lists the flags that it takes, and the other fields stay unused. */
typedef struct request {
    cli_formula formula;
    const char *combine, *identity, *across, *summand;
    char **results;
    size_t result_count;
    bool json;
    size_t width, height;
    clkiln_interpolation interpolation;
    clkiln_direction direction;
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
    static const char *const interpolations[] = {"nearest", "linear", "cubic", "lanczos", NULL};
    static const char *const directions[] = {"both", "rows", "columns", NULL};
    request *r = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &r->formula;
    else if (key == KEY_COMBINE)
        r->combine = arg;
    else if (key == KEY_IDENTITY)
        r->identity = arg;
    else if (key == KEY_RESULT)
        r->results[r->result_count++] = cli_format("%s", arg);
    else if (key == KEY_JSON)
        r->json = true;
    else if (key == KEY_SIZE)
        read_size(state, r, arg);
    else if (key == KEY_ACROSS)
        r->across = arg;
    else if (key == KEY_INTERPOLATION)
        r->interpolation = (clkiln_interpolation)cli_flag_choice(state, "--interpolation", arg, interpolations);
    else if (key == KEY_SUMMAND)
        r->summand = arg;
    else if (key == KEY_DIRECTION)
        r->direction = (clkiln_direction)cli_flag_choice(state, "--direction", arg, directions);
    else if (key == ARGP_KEY_SUCCESS && r->formula.takes_totals && !r->formula.total_count)
        argp_error(state, "name a total, such as s:sum");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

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

/* The results are written out even where they are the default, because they are the labels too. */
static void reduce(request *r, clkiln_error **error)
{
    cli_formula *f = &r->formula;
    bool has_results = r->result_count > 0;
    for (clkiln_total *total = f->totals; total < f->totals + f->total_count; total++) {
        bool has_location = total->combiner == CLKILN_MIN_PLACE || total->combiner == CLKILN_MAX_PLACE;
        total->combine = r->combine;
        total->identity = r->identity;
        for (size_t i = 0; !has_results && i < (has_location ? 3 : 1); i++)
            r->results[r->result_count++] = cli_format("%s%s", total->name, (const char *[]){"", "_col", "_row"}[i]);
    }
    clkiln_mat *numbers = NULL;
    clkiln_reduce_desc desc = *CLKILN_REDUCE(CLI_FORMULA_FIELDS(f), .totals = f->totals, .total_count = f->total_count,
                                             .results = (const char *const *)r->results,
                                             .result_count = r->result_count, .to_device = &numbers);
    clkiln_reduce(f->queue, &desc, error);
    cli_numbers_print(f->queue, numbers, desc.results, r->json, error);
    clkiln_mat_unref(numbers);
}

int cli_reduce(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"combine", KEY_COMBINE, "EXPRESSION", 0, "For custom totals: how a and b combine", 0},
        {"identity", KEY_IDENTITY, "VALUE", 0, "For custom totals: the value that leaves a total unchanged", 0},
        {"result", KEY_RESULT, "EXPRESSION", 0,
         "Print this expression of the totals and count instead of each total; may be repeated", 0},
        {"json", KEY_JSON, NULL, 0, "Print the results as JSON", 0},
        {0},
    };
    request r = {.formula.takes_totals = true, .results = cli_alloc(3 * (size_t)argc, sizeof(char *))};
    cli_parse(
        &(struct argp){
            .options = options,
            .parser = parse,
            .args_doc = "CODE OPERAND...",
            .children = cli_formula_children,
            .doc = "Combines the values that a few lines of OpenCL C give, for each channel.\v" CLI_OPERAND_HELP
                   "A total is NAME:COMBINER[:DEPTH], where COMBINER is sum, min, max, min-place, max-place or custom. "
                   "DEPTH is the type of one value, and is f64 by default.\n\n"
                   "Example: clkiln reduce '(a - b) * (a - b)' a:in=a.png b:in=b.png e:sum --result 'e / count'"},
        argc, argv, &r);
    clkiln_error *error = NULL;
    if (cli_formula_open(&r.formula, &error))
        reduce(&r, &error);
    while (r.result_count > 0)
        free(r.results[--r.result_count]);
    free(r.results);
    return cli_formula_finish(&r.formula, error);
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
        (r.across ? clkiln_separable
                  : clkiln_stencil)(r.formula.queue,
                                    CLKILN_STENCIL(CLI_SOURCE_FORMULA_FIELDS(&r.formula), .width = r.width,
                                                   .height = r.height, .across = r.across),
                                    &error);
    return cli_formula_finish(&r.formula, error);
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
