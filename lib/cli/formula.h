/* CODE, its OPERANDs, and the flags that the commands for the skeletons share:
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
    clkiln_border border;
    double fill[4];
    uint64_t integer_fill[4];
    clkiln_depth fill_depth; /* of that, if it is to be used */

    clkiln_context *context;
    clkiln_queue *queue;
    clkiln_arg *sent;
    clkiln_preparation prepare;
    clkiln_search_desc search;
    clkiln_map_desc desc;
} cli_formula;

/* The children of a command's argp, whose input is a cli_formula. The second adds --border and --fill. */
extern const struct argp_child cli_formula_children[], cli_source_formula_children[];

#define CLI_OPERAND_HELP                                                                     \
    "Each OPERAND is an input, NAME:in[:TYPE]=PATH; a table, NAME:table=PATH; or a scalar, " \
    "NAME[:DEPTH]=NUMBER[,NUMBER...]. "                                                      \
    "Without DEPTH, a scalar has the precision of the values that it is used with. "
#define CLI_OUTPUT_HELP "Outputs are written as for clkiln map. "
#define CLI_PARTIAL_HELP                                                                                             \
    "A partial, which passes a value from one piece of code to the next, is NAME:partial[:DEPTH]. Without DEPTH it " \
    "is f32, or f64 if its values need that. "

/* Reads the files, opens the context, and fills queue and desc. */
bool cli_formula_open(cli_formula *formula, clkiln_error **error);
/* Writes the outputs, frees everything, and then does cli_finish. */
int cli_formula_finish(cli_formula *formula, clkiln_error *error);

/* Initialisers for the descriptors of the other skeletons, once the formula is open. */
#define CLI_FORMULA_FIELDS(f)                                                                               \
    .code = (f)->code, .header = (f)->desc.header, .options = (f)->desc.options, .operands = (f)->operands, \
    .operand_count = (f)->desc.operand_count, .per_pixel = (f)->per_pixel, .mask = (f)->desc.mask,          \
    .prepare = (f)->desc.prepare
#define CLI_SOURCE_FORMULA_FIELDS(f)                                                                                \
    CLI_FORMULA_FIELDS(f), .border = (f)->border, .fill = {(f)->fill[0], (f)->fill[1], (f)->fill[2], (f)->fill[3]}, \
        .fill_s64 = (f)->fill_depth == CLKILN_S64 ? (const int64_t *)(f)->integer_fill : NULL,                      \
        .fill_u64 = (f)->fill_depth == CLKILN_U64 ? (f)->integer_fill : NULL

#endif
