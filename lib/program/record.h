/* Recording what an application builds and launches, for clkiln precompile. Unless the context records, these do
 * nothing. Those that return nothing log their trouble. */
#ifndef KILN_PROGRAM_RECORD_H
#define KILN_PROGRAM_RECORD_H

#include "manifest/recording.h"
#include "program/build.h"

/* Adds the build to the manifest, with a launch unless that is NULL. A zeroed one stands for launches that are not
 * seen.
 */
void kiln_record(const kiln_build *build, const kiln_kernel_shape *launch);

/* Adds an item to "calls" or "graphs"; the context must be recording. It takes over trouble, which is NULL or the
 * reason why the item is to be listed as omitted instead. */
void kiln_record_calls(const clkiln_context *context, const char *list, json_t *item, const char *title,
                       clkiln_error *trouble);

/* Has add_winner rewrite the file of winners with this name that lies beside the manifest. */
void kiln_record_winner(const clkiln_context *context, const char *name, kiln_rewrite_fn add_winner, const void *user);

/* Fails unless the recording can be added to. It makes the folder, but no manifest. */
clkiln_status kiln_record_check(const clkiln_context *context, clkiln_error **error);
/* Brings manifest.json up to date. If that fails, the additions stay in the journal. */
void kiln_record_flush(const clkiln_context *context);

#endif
