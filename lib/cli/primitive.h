/* A primitive's parameters as the command line and manifests spell them, and calls on made-up matrices. */
#ifndef CLI_PRIMITIVE_H
#define CLI_PRIMITIVE_H

#include "cli/cli.h"

/* Starts zeroed. */
typedef struct cli_values {
    clkiln_value of[CLKILN_MAX_OP_PARAMS];
    double *owned[CLKILN_MAX_OP_PARAMS];
} cli_values;

size_t cli_param_count(const clkiln_op *op);
/* Numbers with commas between, a choice's name, or a depth such as f32. */
bool cli_values_parse(cli_values *values, const clkiln_op *op, size_t index, const char *text, clkiln_error **error);
/* From an object of names and texts, which may be NULL. */
bool cli_values_read(cli_values *values, const clkiln_op *op, json_t *texts, clkiln_error **error);
void cli_values_free(cli_values *values);

typedef struct cli_rehearsal {
    const clkiln_op *op;
    clkiln_mat_desc picture;
    json_t *parameters;
    bool with_mask, as_list;
    bool every_form; /* that the other parameters can give the programs; without it they have their examples */
    const clkiln_preparation *prepare;
} cli_rehearsal;

void cli_rehearse(clkiln_context *context, const cli_rehearsal *rehearsal, clkiln_error **error);

/* The depths and channels that it takes, for the caller to free. */
char *cli_op_types(const clkiln_op *op);
/* A clkiln_preparation's `tuned`. It prints a line that starts with the text that user points to. */
void cli_print_tuned(void *user, const char *kernel, clkiln_space *space, clkiln_search *search);

#endif
