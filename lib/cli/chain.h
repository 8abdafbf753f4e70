/* A chain of primitives as the command line spells it: NAME [FLAG | FILE]... [--then NAME [FLAG | FILE]...]...
 * Each step's result is the first input of the next. */
#ifndef CLI_CHAIN_H
#define CLI_CHAIN_H

#include "cli/primitive.h"

typedef struct cli_step {
    const clkiln_op *op;
    char *title;
    cli_values values;
    const char *mask_path;
    clkiln_mat *mask;
    /* The inputs that do not come from the step before. */
    size_t min_inputs, max_inputs, input_count;
    clkiln_mat *inputs[CLKILN_MAX_OP_MATS];
    const char *paths[CLKILN_MAX_OP_MATS];
    size_t own_path_count; /* those that were named in the step itself come first */
} cli_step;

typedef struct cli_chain {
    cli_step *steps;
    size_t count;
    const char **paths; /* the files that are named after the last step */
    size_t path_count;
    bool json;
    clkiln_mat *outputs[CLKILN_MAX_OP_MATS];
    size_t output_count;
} cli_chain;

/* Whether the words have a --then. */
bool cli_is_chain(int argc, char **argv);
/* argv starts with the first primitive's name. The command's own flags may stand in any step, and their parser gets
 * `input`. It exits on a usage error. */
void cli_chain_parse(cli_chain *chain, const char *command, int argc, char **argv, const struct argp *flags,
                     void *input);
void cli_chain_free(cli_chain *chain);

/* Calls the steps on their inputs, and makes new outputs. With an output_count of 0, it makes those that the last step
 * needs. `supply` may be NULL. Otherwise it gives each step its inputs, once the picture that the step gets is known;
 * that is NULL for the first step. */
typedef void cli_supply_fn(void *user, cli_step *step, clkiln_mat *picture, clkiln_error **error);
void cli_chain_call(cli_chain *chain, clkiln_queue *queue, cli_supply_fn *supply, void *user, clkiln_error **error);
/* The same as a graph that keeps the outputs. prepare may be NULL. */
clkiln_graph *cli_chain_record(cli_chain *chain, clkiln_queue *queue, cli_supply_fn *supply, void *user,
                               const clkiln_preparation *prepare, clkiln_error **error);

void cli_print_explanation(clkiln_graph *graph, clkiln_graph_format format, clkiln_error **error);

#endif
