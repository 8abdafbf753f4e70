/* The headers that recorded formulas include. A formula can take headers only from folders, so a recording rebuilds a
 * folder of them under sources/, with the names that they were included by. */
#ifndef KILN_MANIFEST_INCLUDES_H
#define KILN_MANIFEST_INCLUDES_H

#include "manifest/recording.h"

/* Copies the headers of a call or of a graph's steps, and replaces the -I in their "options" by an "include" that leads
 * to the copies. error must not be NULL. */
void kiln_recording_store_includes(const kiln_recording *r, json_t *item, clkiln_error **error);

#endif
