/* Before any work, a command declares the files that it will read and write. An output that is the same file as an
 * input or as another output is refused, however the two paths are spelled. Each function takes a NULL path, does
 * nothing if there is an error already, and returns false if there is one. */
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "cli/arguments.h"

bool cli_will_read(const char *path, clkiln_error **error);
/* An input that an output may replace, as in `clkiln op invert a.png a.png`, if its path is spelled exactly alike. */
bool cli_will_read_matrix(const char *path, clkiln_error **error);
bool cli_will_write(const char *path, clkiln_error **error);
/* A source's files, and the headers that it includes under these options. */
bool cli_will_read_source(clkiln_program_source *source, const char *options, clkiln_error **error);
/* The files of matrix arguments. Without writes_outputs, the outputs do not count and no input may be replaced. */
bool cli_will_use_arguments(const cli_arguments *arguments, bool writes_outputs, clkiln_error **error);

#endif
