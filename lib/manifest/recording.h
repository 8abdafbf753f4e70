/* A recording: a folder that receives manifest.json, and a copy of each source under sources/. Its files are complete
 * after every change, since the application may never release its context. Processes that share it take turns. */
#ifndef KILN_MANIFEST_RECORDING_H
#define KILN_MANIFEST_RECORDING_H

#include "source/unit.h"

#include <clkiln/precompile.h>

typedef struct kiln_recorded_program {
    const kiln_unit *unit;
    const char *device, *device_type; /* that it was built for */
    const char *generated_for;        /* NULL unless the library generated it */
    /* May be NULL. Zeros in its .local say that the work-group is unknown, and its .kernel may then be NULL. */
    const clkiln_planned_launch *launch;
} kiln_recorded_program;

/* Adds what the manifest lacks of the program. One that a manifest cannot hold is an error, and is listed as omitted.
 */
clkiln_status kiln_recording_add(const char *folder, const kiln_recorded_program *program, clkiln_error **error);

/* Fails unless the recording can be added to. It makes the folder, but no manifest. */
clkiln_status kiln_recording_check(const char *folder, clkiln_error **error);

/* Writes a file's new contents, given its old ones, which are empty if there is no such file. */
typedef clkiln_status (*kiln_rewrite_fn)(const void *user, const kiln_buffer *old, kiln_buffer *rewritten,
                                         clkiln_error **error);
/* Rewrites a file that lies beside the manifest. */
clkiln_status kiln_recording_rewrite(const char *folder, const char *name, kiln_rewrite_fn rewrite, const void *user,
                                     clkiln_error **error);

#endif
