/* clkiln reduce */
#include "cli/formula.h"
#include "cli/results.h"

#include <stdlib.h>

enum {
    KEY_COMBINE = 0x100,
    KEY_IDENTITY,
    KEY_RESULT,
    KEY_DEPTH,
    KEY_JSON
};

typedef struct reduction {
    cli_formula formula;
    const char *combine, *identity;
    char **results;
    size_t result_count;
    clkiln_depth result_depth;
    bool json;
} reduction;

static error_t parse_reduction(int key, char *arg, struct argp_state *state)
{
    static const char *const depth_names[] = {"f64", "s64", "u64", NULL};
    static const clkiln_depth depths[] = {CLKILN_F64, CLKILN_S64, CLKILN_U64};
    reduction *r = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &r->formula;
    else if (key == KEY_COMBINE || key == KEY_IDENTITY)
        *(key == KEY_COMBINE ? &r->combine : &r->identity) = arg;
    else if (key == KEY_RESULT)
        r->results[r->result_count++] = cli_format("%s", arg);
    else if (key == KEY_DEPTH)
        r->result_depth = depths[cli_flag_choice(state, "--type", arg, depth_names)];
    else if (key == KEY_JSON)
        r->json = true;
    else if (key == ARGP_KEY_SUCCESS && !r->formula.total_count)
        argp_error(state, "name a total, such as s:sum");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* The default results are written out too, as the labels. */
static void reduce(reduction *r, clkiln_error **error)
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
    clkiln_reduce_desc desc =
        *CLKILN_REDUCE(CLI_FORMULA_FIELDS(f), .totals = f->totals, .total_count = f->total_count,
                       .results = (const char *const *)r->results, .result_count = has_results ? r->result_count : 0,
                       .result_depth = r->result_depth, .to_device = &numbers);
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
        {"type", KEY_DEPTH, "DEPTH", 0,
         "The results' depth: f64, or s64 or u64 for exact integers (default: f64, unless the totals are 64-bit "
         "integers and there is no --result)",
         0},
        {"json", KEY_JSON, NULL, 0, "Print the results as JSON", 0},
        {0},
    };
    reduction r = {.formula.takes_totals = true, .results = cli_alloc(3 * (size_t)argc, sizeof(char *))};
    cli_parse(
        &(struct argp){
            .options = options,
            .parser = parse_reduction,
            .args_doc = "CODE OPERAND...",
            .children = cli_formula_children,
            .doc = "Combines the values that a few lines of OpenCL C give, for each "
                   "channel.\v" CLI_OPERAND_HELP CLI_OUTPUT_HELP
                   "A total is NAME:COMBINER[:DEPTH], where COMBINER is sum, min, max, min-place, max-place or custom. "
                   "DEPTH is the type of one value, and is f64 by default. With 64-bit integers it is s64 or u64, if "
                   "that holds the values.\n\n"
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
