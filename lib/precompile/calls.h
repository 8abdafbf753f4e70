/* A manifest's calls and graphs. They are checked when it is read, and made on made-up matrices to precompile or tune
 * the programs that the application's own would need. */
#ifndef KILN_PRECOMPILE_CALLS_H
#define KILN_PRECOMPILE_CALLS_H

#include "manifest/manifest.h"

#include <clkiln/skeleton.h>

/* Adds the document's "calls" and "graphs" to the manifest, once for each of their shapes. */
void kiln_read_calls(const kiln_location *top, clkiln_manifest *manifest);

/* Tuning skips a graph that launches a user's kernel, since it cannot be run. error must not be NULL. */
void kiln_prepare_calls(clkiln_context *context, const kiln_manifest_calls *calls, const clkiln_preparation *prepare,
                        clkiln_error **error);

#endif
