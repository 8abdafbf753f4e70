#include "cli/resources.h"

#include <inttypes.h>

bool cli_resource_is_known(const int64_t *resources, clkiln_resource resource)
{
    return resources && resources[CLKILN_RESOURCE_MAX_WORK_GROUP] > 0 && resources[resource] >= 0;
}

cli_number_text cli_resource_text(const int64_t *resources, clkiln_resource resource, const char *unknown)
{
    cli_number_text shown;
    if (cli_resource_is_known(resources, resource))
        snprintf(shown.text, sizeof shown.text, "%" PRId64, resources[resource]);
    else
        snprintf(shown.text, sizeof shown.text, "%s", unknown);
    return shown;
}

void cli_resources_to_json(const int64_t *resources, json_t *object)
{
    for (clkiln_resource resource = 0; clkiln_resource_name(resource); resource++)
        json_object_set_new(object, clkiln_resource_name(resource),
                            cli_resource_is_known(resources, resource) ? json_integer(resources[resource])
                                                                       : json_null());
}

void cli_resources_from_json(const json_t *object, int64_t resources[CLKILN_MAX_RESOURCES])
{
    for (size_t i = 0; i < CLKILN_MAX_RESOURCES; i++) {
        const char *name = clkiln_resource_name((clkiln_resource)i);
        const json_t *number = name ? json_object_get(object, name) : NULL;
        resources[i] = json_is_integer(number) ? json_integer_value(number) : CLKILN_RESOURCE_UNKNOWN;
    }
}
