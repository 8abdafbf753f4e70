/* Kernel arguments as they are written on the command line:
 *
 *   ARG      = NUMBER | NUMBER,NUMBER... | local=BYTES | matrix | to=PATH | expect=PATH
 *   matrix   = (in | out | inout) (":" modifier)* "=" (PATH | random[:SEED])
 *   modifier = nosize | ptr | 3d | channels | reinterpret | [SLICESx]ROWSxCOLS | LENGTH | TYPE
 */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli/io/array.h"

typedef struct cli_argument {
    const char *text;
    clkiln_arg value; /* for a matrix, only the kind and the flags */
    double lanes[16];

    bool is_read, is_written;
    const char *path, *to_path, *expect_path;
    bool as_3d, by_channel;
    cli_array given; /* what the modifiers say of the shape; zeros where they say nothing */
    clkiln_depth given_depth;
    cli_array array; /* once loaded: the pixels to start from, or for an output none */
    cli_array expected;
} cli_argument;

typedef struct cli_arguments {
    cli_argument *items;
    size_t count;
    bool saves_drafts; /* see cli_output */
} cli_arguments;

/* Borrows text. */
bool cli_arguments_add(cli_arguments *arguments, const char *text, clkiln_error **error);
/* Reads the inputs and gives each output its shape. */
bool cli_arguments_load(cli_arguments *arguments, clkiln_error **error);
void cli_arguments_free(cli_arguments *arguments);

/* The first output, or else the first input, or count. */
size_t cli_arguments_covered(const cli_arguments *arguments);

/* The arguments with their matrices on the device, outputs zeroed. Release them either way. */
clkiln_arg *cli_arguments_send(const cli_arguments *arguments, clkiln_context *context, clkiln_error **error);
/* Writes every output to its file, or after any failure none. */
void cli_arguments_save(cli_arguments *arguments, const clkiln_arg *args, clkiln_queue *queue, clkiln_error **error);
void cli_arguments_release(const cli_arguments *arguments, clkiln_arg *args);

#endif
