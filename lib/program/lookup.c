/* Finding a request's entry, and deciding how far to go by it. */
#include "program/build.h"
#include "program/compiler.h"

static bool has_shadowed_type(const kiln_unit *unit, const kiln_entry *entry)
{
    kiln_signatures signatures;
    bool found = kiln_signatures_decode(entry->fields[KILN_FIELD_SIGNATURES], &signatures) == CLKILN_OK &&
                 kiln_macro_shadows_type(unit, &signatures);
    kiln_signatures_free(&signatures);
    return found;
}

const char *kiln_request_objection(const clkiln_context *context, const kiln_request *request, size_t folder,
                                   const kiln_entry *entry)
{
    bool can_store = kiln_cache_writes(&context->cache);
    if (entry->code == CLKILN_CODE_NONE && can_store && kiln_entry_retry_is_due(entry))
        return "has no binary, so the driver is asked for one again";
    if (entry->fields[KILN_FIELD_UNRESOLVED].size && !request->skips_types)
        return "was compiled for raw OpenCL code, so the types of the kernels' parameters were not worked out";
    if (entry->fields[KILN_FIELD_REVISION].size)
        return NULL;
    if (request->unit->options.extra_overrides)
        return "was compiled by clkiln 0.1.0, which let an option override a macro from the driver's environment";
    if (has_shadowed_type(request->unit, entry))
        return "was compiled by clkiln 0.1.0, which mistook a parameter's type if a macro had the same name";
    /* Most of these are right, so one is given up only where that costs a single compile. */
    if (context->device->driver->had_unkeyed_settings && can_store && folder == 0)
        return "was compiled by clkiln 0.1.0, which did not record all of this driver's settings";
    return NULL;
}

const char *kiln_request_load(clkiln_context *context, const kiln_request *request, unsigned look, kiln_entry *entry)
{
    kiln_cache *cache = &context->cache;
    for (size_t i = 0; i < (look & KILN_LOOK_OWN_ONLY ? 1 : cache->folder_count); i++) {
        if (!kiln_cache_load_from(cache, i, request->key, look & KILN_LOOK_USE, entry))
            continue;
        const char *objection = kiln_request_objection(context, request, i, entry);
        if (!objection)
            return cache->folders[i].path;
        if (look & KILN_LOOK_USE)
            kiln_log(&context->logger, CLKILN_LOG_INFO, "%s: the entry in %s %s", kiln_unit_title(request->unit),
                     cache->folders[i].path, objection);
        kiln_entry_free(entry);
    }
    return NULL;
}

clkiln_status kiln_entry_signatures(const clkiln_device *device, const kiln_entry *entry, kiln_signatures *signatures)
{
    clkiln_status status = kiln_signatures_decode(entry->fields[KILN_FIELD_SIGNATURES], signatures);
    bool is_shared = device->driver->shares_work_group_limit && device->type == CLKILN_DEVICE_CPU;
    for (size_t i = 0; status == CLKILN_OK && is_shared && i < signatures->count; i++)
        signatures->kernels[i].work_group_limit = kiln_device_value(device, CLKILN_PROPERTY_MAX_WORK_GROUP);
    return status;
}
