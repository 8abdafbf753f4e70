/* CODE and its OPERANDs, as the commands for the skeletons spell them:
 *
 *   OPERAND = NAME ":" (in | out | table | source) (":" modifier)* "=" PATH     modifiers as in arguments.h
 *           | NAME [":" DEPTH] "=" NUMBER ("," NUMBER)*
 *           | NAME ":taps=" NUMBER ("," NUMBER)*
 *           | NAME ":" (partial | combiner) [":" DEPTH]
 */
#ifndef CLI_FORMULA_H
#define CLI_FORMULA_H

#include "cli/arguments.h"
#include "cli/flags.h"

typedef struct cli_formula {
    cli_context_flags context_flags;
    clkiln_options *options;
    const char *code, *header_path, *mask_path;
    bool per_pixel, tune, takes_totals;
    cli_arguments arguments; /* one for each operand */
    clkiln_operand operands[CLKILN_MAX_OPERANDS];
    clkiln_total totals[CLKILN_MAX_TOTALS];
    size_t total_count;
    char *texts[CLKILN_MAX_OPERANDS + CLKILN_MAX_TOTALS + 1];
    size_t text_count;

    clkiln_context *context;
    clkiln_arg *sent;
    clkiln_preparation prepare;
    clkiln_search_desc search;
    clkiln_map_desc desc;
} cli_formula;

extern const struct argp cli_formula_argp;
#define CLI_OPERAND_HELP                                                                                         \
    "Each OPERAND is NAME:in[:TYPE]=PATH, NAME:table=PATH, or a scalar, NAME[:DEPTH]=NUMBER[,NUMBER...], which " \
    "has the precision of the values beside it unless DEPTH is given. "

/* Reads the files, opens the context and fills desc. */
bool cli_formula_open(cli_formula *formula, clkiln_error **error);
/* Fills the fields that a skeleton's descriptor starts with. */
#define CLI_TAKE_FORMULA(to, formula) \
    (memcpy(to, &(formula)->desc, sizeof(formula)->desc), (to)->struct_size = sizeof *(to))
/* Writes the outputs, and frees all. */
void cli_formula_close(cli_formula *formula, clkiln_error **error);

#endif
