/* The folder of a recording. Its files are whole after every change, for the application may never release its context,
 * and several processes may share it. */
#ifndef KILN_PROGRAM_RECORDING_H
#define KILN_PROGRAM_RECORDING_H

#include "base/buffer.h"

typedef struct kiln_recording {
    int folder, lock;
} kiln_recording;

/* Makes the folder, and locks it against other recorders. Close it either way. */
clkiln_status kiln_recording_open(const char *path, kiln_recording *recording, clkiln_error **error);
void kiln_recording_close(const kiln_recording *recording);

/* Stores a text once, under a name that starts with its hash, and appends its path to json as a string. */
clkiln_status kiln_recording_add_text(const kiln_recording *recording, const char *name, kiln_bytes text,
                                      kiln_buffer *json, clkiln_error **error);

/* Writes a file's new contents, given its old ones, which are empty if there is no such file. */
typedef clkiln_status (*kiln_rewrite_fn)(const void *user, const kiln_buffer *old, kiln_buffer *rewritten,
                                         clkiln_error **error);
clkiln_status kiln_recording_rewrite(const kiln_recording *recording, const char *name, kiln_rewrite_fn rewrite,
                                     const void *user, clkiln_error **error);

/* What to add to the manifest unless it is there. Each is one line of JSON, or NULL. */
typedef struct kiln_manifest_items {
    const char *recorded_on, *omitted;
    const char *program; /* up to and with the bracket that opens its launches, which come last */
    const char *launch;
} kiln_manifest_items;

/* With no items it writes nothing, but still fails if the manifest could not be added to. */
clkiln_status kiln_recording_add(const kiln_recording *recording, const kiln_manifest_items *items,
                                 clkiln_error **error);

#endif
