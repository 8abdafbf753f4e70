/* A recording: a folder that receives manifest.json, and a copy of each source under sources/. Every addition is on the
 * disk at once, since the application may never release its context. Processes that share the folder take turns. */
#ifndef KILN_MANIFEST_RECORDING_H
#define KILN_MANIFEST_RECORDING_H

#include "base/json.h"

#include <clkiln/source.h>

typedef struct kiln_recording {
    int folder, lock;
    bool is_private; /* a capture keeps its sources in the same way, but for its owner alone */
} kiln_recording;

/* Makes the folder, and locks it against other recorders. Close it whatever this returns. In this file, error must not
 * be NULL. */
clkiln_status kiln_recording_open(const char *path, kiln_recording *r, clkiln_error **error);
void kiln_recording_close(const kiln_recording *r);

/* Stores each text of a bundle once, under a name that starts with its hash, and gives an entry its "source", "headers"
 * and "options". */
void kiln_recording_store_program(const kiln_recording *r, const clkiln_program_source *bundle, const char *options,
                                  json_t *entry, clkiln_error **error);
/* Adds what the recording lacks of a small manifest. */
void kiln_recording_add(const kiln_recording *r, const json_t *addition, clkiln_error **error);
/* Moves the journal's additions into manifest.json. Fails unless the recording can be added to. */
void kiln_recording_flush(const kiln_recording *r, clkiln_error **error);

/* Writes a file's new contents, given its old ones, which are empty if there is no such file. */
typedef clkiln_status (*kiln_rewrite_fn)(const void *user, const kiln_buffer *old, kiln_buffer *rewritten,
                                         clkiln_error **error);
/* Rewrites a file that lies beside the manifest. */
clkiln_status kiln_recording_rewrite(const kiln_recording *r, const char *name, kiln_rewrite_fn rewrite,
                                     const void *user, clkiln_error **error);

#endif
