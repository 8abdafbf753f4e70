#ifndef KILN_PROGRAM_RECORD_H
#define KILN_PROGRAM_RECORD_H

#include "program/build.h"

/* If the context records, adds the build to its manifest, with a launch unless that is NULL. Trouble is logged. */
void kiln_record(const kiln_build *build, const kiln_kernel_shape *launch);

/* Writes a file's new contents, given its old ones, which are empty if there is no such file. */
typedef clkiln_status (*kiln_rewrite_fn)(const void *user, const kiln_buffer *old, kiln_buffer *rewritten,
                                         clkiln_error **error);
/* If the context records, has add_winner rewrite the file of winners with this name that lies beside the manifest.
 * Trouble is logged. */
void kiln_record_winner(const clkiln_context *context, const char *name, kiln_rewrite_fn add_winner, const void *user);

#endif
