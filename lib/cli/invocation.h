/* FILE KERNEL ARG... or --replay FOLDER, with the context, build and grid flags, as an argp child. */
#ifndef CLI_INVOCATION_H
#define CLI_INVOCATION_H

#include "cli/arguments.h"
#include "cli/flags.h"

typedef struct cli_sizes_text {
    char text[64];
} cli_sizes_text;

typedef struct cli_invocation {
    cli_context_flags context;
    clkiln_options *options;
    const char *file, *kernel;
    const char *global, *local, *per_item; /* X,Y,Z as given, or NULL */
    size_t at_least[3];
    bool has_at_least; /* which may be 0 */
    cli_arguments arguments;

    /* With --replay there are no arguments, and no file. See replay.h. */
    const char *replay, *replay_source;
    clkiln_capture *capture;
    cli_sizes_text captured_sizes[3]; /* global, per_item and local may point here */
} cli_invocation;

extern const struct argp cli_invocation_argp;
#define CLI_ARGUMENT_HELP                                                                                           \
    "Each ARG is a number, a vector such as 1,2,3,4, local=BYTES, or a matrix:\n"                                   \
    "  in|out|inout[:nosize|:ptr][:ROWSxCOLS|:LENGTH][:TYPE][:3d][:channels]=PATH\n"                                \
    "Files are PNG, JPEG and .npy. By default an output has the first input's shape and type. It starts as zeros. " \
    "With :ptr the kernel gets only the pointer, as for an array. A LENGTH makes a one-dimensional matrix. "        \
    "A TYPE such as f32 or u8c3 converts an input without scaling. With :channels, cols counts values instead of "  \
    "pixels. "                                                                                                      \
    "For an input with a shape and a type, PATH may be random or random:SEED. "

void cli_invocation_free(cli_invocation *invocation);

#endif
