/* A primitive's parameters as the command line spells them. */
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
void cli_values_free(cli_values *values);

/* A clkiln_preparation's `tuned`. It prints a line that starts with the text that user points to. */
void cli_print_tuned(void *user, const char *kernel, clkiln_space *space, clkiln_search *search);

#endif
