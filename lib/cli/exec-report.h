/* Gathering what the layer has left in files, from all the processes that ran under clkiln exec. */
#ifndef CLI_EXEC_REPORT_H
#define CLI_EXEC_REPORT_H

#include "cli/cli.h"

/* Prints each of the log's warnings once, and returns whether any process loaded the layer. */
bool cli_print_layer_log(const char *path);
void cli_print_layer_stats(const char *path);
/* Writes the events of all the traces in a folder as one trace. False, with errno, if it cannot be written. */
bool cli_merge_traces(const char *folder, FILE *out);

#endif
