/* Recording what an application builds and launches, for clkiln precompile. Unless the context records, these do
 * nothing. Those that return nothing log their trouble. */
#ifndef KILN_PROGRAM_RECORD_H
#define KILN_PROGRAM_RECORD_H

#include "manifest/recording.h"
#include "program/build.h"

/* Adds the build to the manifest, with a launch unless that is NULL. */
void kiln_record(const kiln_build *build, const kiln_kernel_shape *launch);
/* Notes that the application has the build's cl_program, and so may launch it in ways that are not seen. */
void kiln_record_unseen_launches(const kiln_build *build);

/* Has add_winner rewrite the file of winners with this name that lies beside the manifest. */
void kiln_record_winner(const clkiln_context *context, const char *name, kiln_rewrite_fn add_winner, const void *user);

/* Fails unless the recording can be added to. It makes the folder, but no manifest. */
clkiln_status kiln_record_check(const clkiln_context *context, clkiln_error **error);

#endif
