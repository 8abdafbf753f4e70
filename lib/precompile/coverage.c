#include "precompile/coverage.h"

#define ADD(list, title, format, ...) kiln_buffer_printf(list, "%s%c" format "%c", title, '\0', __VA_ARGS__, '\0')

static bool is_recorded_for(const clkiln_manifest *manifest, const char *name, const kiln_target *target)
{
    return json_object_get(json_object_get(manifest->generated, name), target->description);
}

bool kiln_is_for_another(const clkiln_manifest *manifest, const kiln_manifest_program *program,
                         const kiln_target *target)
{
    return program->generated_for && strcmp(program->generated_for, target->description) != 0 &&
           is_recorded_for(manifest, kiln_recorded_name(program->title), target);
}

/* A manifest that does not say where it was recorded is taken to be for any device. */
static bool was_recorded_on(const clkiln_manifest *manifest, const char *key, const char *value)
{
    const json_t *devices = json_object_get(manifest->document, "recorded_on");
    json_t *wanted = kiln_json_text(value);
    bool is_found = json_array_size(devices) == 0;
    for (size_t i = 0; i < json_array_size(devices); i++)
        is_found |= json_equal(json_object_get(json_array_get(devices, i), key), wanted);
    json_decref(wanted);
    return is_found;
}

static void list_work_groups(const clkiln_manifest *manifest, const kiln_target *target, kiln_buffer *list)
{
    bool has_own_launches = false;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&manifest->programs, kiln_manifest_program); i++) {
        const kiln_manifest_program *program = &KILN_ITEMS(&manifest->programs, kiln_manifest_program)[i];
        has_own_launches |= program->launch_count && !program->generated_for;
        if (program->has_unknown_launches && !kiln_is_for_another(manifest, program, target))
            ADD(list, program->title, "%s",
                "this driver compiles code for each work-group, and some of this program's are not known; list them "
                "all under its \"launches\"");
    }
    if (has_own_launches && !was_recorded_on(manifest, "type", target->type))
        ADD(list, "the work-groups that clkiln picks",
            "this driver compiles code for each, and none was recorded on a %s; record the application on one too",
            target->type);
}

void kiln_list_uncovered(const clkiln_manifest *manifest, const kiln_target *target, kiln_buffer *list)
{
    size_t i;
    const char *name;
    json_t *item;
    json_array_foreach(json_object_get(manifest->document, "omitted"), i, item)
        ADD(list, kiln_json_get(item, "program"), "it could not be recorded: %s", kiln_json_get(item, "reason"));
    json_object_foreach(manifest->generated, name, item)
        if (!is_recorded_for(manifest, name, target))
            ADD(list, name,
                "it was generated for %s, but this is %s; record the application on this kind of device too",
                json_object_iter_key(json_object_iter(item)), target->description);
    if (manifest->winners.size && !was_recorded_on(manifest, "device", target->name))
        ADD(list, "the tuned kernels", "%s",
            "their winners serve only the device that they were found on, so here the application will ask for other "
            "variants; record it on this device too");
    if (target->compiles_each_work_group)
        list_work_groups(manifest, target, list);
}
