#include "cli/coverage.h"

#include <stdlib.h>
#include <string.h>

json_t *cli_describe_target(const clkiln_device *device, clkiln_error **error)
{
    char *target = clkiln_device_target(device, error);
    json_t *described = cli_need(json_pack(
        "{sI so ss so sb}", "index", (json_int_t)clkiln_device_index(device), "name",
        cli_json_text(clkiln_device_name(device)), "type", clkiln_device_text(device, CLKILN_PROPERTY_TYPE), "target",
        cli_json_text(target ? target : ""), "by_work_group", clkiln_device_compiles_each_work_group(device)));
    clkiln_free(target);
    return described;
}

static bool is_recorded_for(const cli_manifest *manifest, const char *name, const json_t *device)
{
    return json_object_get(json_object_get(manifest->generated, name), cli_json_get(device, "target"));
}

bool cli_is_for_another(const cli_manifest *manifest, const cli_manifest_program *program, const json_t *device)
{
    return program->generated_for && strcmp(program->generated_for, cli_json_get(device, "target")) != 0 &&
           is_recorded_for(manifest, cli_recorded_name(program->title), device);
}

typedef struct report {
    FILE *out;
    const json_t *device;
    size_t count;
} report;

/* Takes over reason. */
static void say(report *r, const char *subject, char *reason)
{
    fprintf(r->out, "not covered: %s [%s]: %s\n", subject, cli_json_get(r->device, "name"), reason);
    free(reason);
    r->count++;
}

static void report_generated(report *r, const cli_manifest *manifest)
{
    const char *name;
    json_t *targets;
    json_object_foreach(manifest->generated, name, targets) {
        if (!is_recorded_for(manifest, name, r->device))
            say(r, name,
                cli_format("it was generated for %s, but this is %s; record the application on this kind of device too",
                           json_object_iter_key(json_object_iter(targets)), cli_json_get(r->device, "target")));
    }
}

/* A manifest that does not say where it was recorded is taken to be for any device. */
static bool was_recorded_on(const cli_manifest *manifest, const char *key, const char *value)
{
    const json_t *devices = json_object_get(manifest->document, "recorded_on");
    for (size_t i = 0; i < json_array_size(devices); i++)
        if (strcmp(cli_json_get(json_array_get(devices, i), key), value) == 0)
            return true;
    return json_array_size(devices) == 0;
}

static void report_work_groups(report *r, const cli_manifest *manifest)
{
    bool has_own_launches = false;
    for (size_t i = 0; i < manifest->program_count; i++) {
        const cli_manifest_program *program = &manifest->programs[i];
        has_own_launches |= program->launch_count && !program->generated_for;
        if (program->has_unknown_launches && !cli_is_for_another(manifest, program, r->device))
            say(r, program->title,
                cli_format("this driver compiles code for each work-group, and some of this program's are not known; "
                           "list them all under its \"launches\""));
    }
    const char *type = cli_json_get(r->device, "type");
    if (has_own_launches && !was_recorded_on(manifest, "type", type))
        say(r, "the work-groups that clkiln picks",
            cli_format("this driver compiles code for each, and none was recorded on a %s; record the application on "
                       "one too",
                       type));
}

size_t cli_report_uncovered(FILE *out, const cli_manifest *manifest, const json_t *device)
{
    report r = {out, device, 0};
    const json_t *omitted = json_object_get(manifest->document, "omitted");
    for (size_t i = 0; i < json_array_size(omitted); i++)
        say(&r, cli_json_get(json_array_get(omitted, i), "program"),
            cli_format("it could not be recorded: %s", cli_json_get(json_array_get(omitted, i), "reason")));
    report_generated(&r, manifest);
    if (manifest->winner_count && !was_recorded_on(manifest, "device", cli_json_get(device, "name")))
        say(&r, "the tuned kernels",
            cli_format("their winners serve only the device that they were found on, so here the application will ask "
                       "for other variants; record it on this device too"));
    if (json_is_true(json_object_get(device, "by_work_group")))
        report_work_groups(&r, manifest);
    return r.count;
}
