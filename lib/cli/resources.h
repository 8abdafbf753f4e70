/* A kernel's resources, as inspect and sweep show them. The array is indexed by clkiln_resource. It may be NULL, or all
 * zeros, for a variant that was not built. */
#ifndef CLI_RESOURCES_H
#define CLI_RESOURCES_H

#include "cli/cli.h"

bool cli_resource_is_known(const int64_t *resources, clkiln_resource resource);
/* The number, or else the text `unknown`. */
cli_number_text cli_resource_text(const int64_t *resources, clkiln_resource resource, const char *unknown);

/* The object has a field for each resource, which is null if it is not known. */
void cli_resources_to_json(const int64_t *resources, json_t *object);
void cli_resources_from_json(const json_t *object, int64_t resources[CLKILN_MAX_RESOURCES]);

#endif
