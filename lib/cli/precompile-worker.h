/* What a worker of clkiln precompile does. Its requests and replies are
 *
 *   {"devices": true}                                        a list from cli_describe_target, under "devices"
 *   {"device", "winners": index of a file, "check": bool}    nothing
 *   {"device", "variant", "check": bool, "explain": bool}    the fields of clkiln_precompiled
 *
 * or else what cli_error_reply makes.
 */
#ifndef CLI_PRECOMPILE_WORKER_H
#define CLI_PRECOMPILE_WORKER_H

#include "cli/manifest.h"

typedef struct cli_precompiler {
    const cli_manifest *manifest;
    clkiln_context_desc desc;
    bool all_devices;
    const char *scratch; /* a folder for the drivers' own caches, or NULL */

    clkiln_context *context;
} cli_precompiler;

/* A cli_serve_fn. */
json_t *cli_precompiler_serve(void *precompiler, const json_t *request);

#endif
