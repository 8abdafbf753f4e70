/* How an output differs from that of the run before. */
#ifndef CLI_CHANGES_H
#define CLI_CHANGES_H

#include "cli/io/array.h"

/* Prints a line. The two arrays have the same shape and type. */
void cli_print_changes(const char *name, const cli_array *before, const cli_array *now);

#endif
