/* clkiln cache */
#include "cli/flags.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    KEY_JSON = 0x100,
    KEY_SYSTEM,
    KEY_DEVICES,
    KEY_MAX_SIZE,
    KEY_OLDER_THAN,
    KEY_ALL,
    SECONDS_A_DAY = 24 * 60 * 60
};

typedef struct flags {
    cli_context_flags context;
    clkiln_options *options;
    const char *action, *file;
    bool json, devices;
    bool found_damage; /* by verify, which then fails */
    clkiln_cache_prune_desc prune;
} flags;

static void print_entry(const clkiln_cache_entry *entry)
{
    char used[32] = "";
    struct tm when;
    if (localtime_r(&(time_t){(time_t)entry->last_used}, &when))
        strftime(used, sizeof used, "%Y-%m-%d %H:%M", &when);
    printf("%s  %s  %10s  ", entry->key, used, cli_size(entry->size).text);
    if (*entry->problem)
        printf("damaged   it %s\n", entry->problem);
    else
        printf("%-8s  %s%s%s  [%s]%s%s\n", clkiln_code_name(entry->code), entry->source, *entry->options ? " " : "",
               entry->options, entry->device, *entry->note ? "  " : "", entry->note);
}

/* user is a JSON array to add to, or NULL to print. */
static void show_entry(void *user, const clkiln_cache_entry *entry)
{
    if (!user) {
        print_entry(entry);
        return;
    }
    json_array_append_new(user,
                          json_pack("{ss sI sI so so so so so ss so so}", "key", entry->key, "size",
                                    (json_int_t)entry->size, "last_used", (json_int_t)entry->last_used, "problem",
                                    *entry->problem ? json_string(entry->problem) : json_null(), "source",
                                    cli_json_text(entry->source), "options", cli_json_text(entry->options), "device",
                                    cli_json_text(entry->device), "driver_version",
                                    cli_json_text(entry->driver_version), "code", clkiln_code_name(entry->code), "note",
                                    cli_json_text(entry->note), "identity", cli_json_text(entry->identity)));
}

/* user is a JSON object of devices by identity. */
static void count_device(void *user, const clkiln_cache_entry *entry)
{
    if (*entry->problem)
        return;
    json_t *device = json_object_get(user, entry->identity);
    if (!device) {
        device = cli_need(json_pack("{so so so si si si}", "device", cli_json_text(entry->device), "driver_version",
                                    cli_json_text(entry->driver_version), "identity", cli_json_text(entry->identity),
                                    "native", 0, "portable", 0, "none", 0));
        json_object_set_new_nocheck(user, entry->identity, device);
    }
    json_t *count = json_object_get(device, clkiln_code_name(entry->code));
    json_integer_set(count, json_integer_value(count) + 1);
}

static json_t *list_devices(const flags *f, clkiln_error **error)
{
    json_t *by_identity = cli_need(json_object()), *devices = cli_need(json_array()), *device;
    const char *identity;
    clkiln_cache_list(f->context.binary_path, count_device, by_identity, error);
    json_object_foreach(by_identity, identity, device) {
        json_array_append(devices, device);
        if (!f->json)
            printf("%s, driver %s: %" JSON_INTEGER_FORMAT " native, %" JSON_INTEGER_FORMAT " portable\n",
                   cli_json_get(device, "device"), cli_json_get(device, "driver_version"),
                   json_integer_value(json_object_get(device, "native")),
                   json_integer_value(json_object_get(device, "portable")));
    }
    json_decref(by_identity);
    return devices;
}

static json_t *list(flags *f, clkiln_error **error)
{
    if (f->devices)
        return list_devices(f, error);
    json_t *entries = cli_need(json_array());
    clkiln_cache_list(f->context.binary_path, show_entry, f->json ? entries : NULL, error);
    return entries;
}

static json_t *verify(flags *f, clkiln_error **error)
{
    clkiln_cache_totals totals;
    json_t *problems = cli_need(json_array());
    if (clkiln_cache_verify(f->context.binary_path, show_entry, f->json ? problems : NULL, &totals, error) ==
            CLKILN_OK &&
        !f->json)
        printf("%" PRIu64 " entries, %s, %" PRIu64 " damaged\n", totals.kept, cli_size(totals.kept_bytes).text,
               totals.damaged);
    f->found_damage = totals.damaged != 0;
    return json_pack("{sI sI sI so}", "entries", (json_int_t)totals.kept, "bytes", (json_int_t)totals.kept_bytes,
                     "damaged", (json_int_t)totals.damaged, "problems", problems);
}

static json_t *prune(flags *f, clkiln_error **error)
{
    clkiln_cache_totals totals;
    if (clkiln_cache_prune(f->context.binary_path, &f->prune, &totals, error) == CLKILN_OK && !f->json)
        printf("removed %" PRIu64 " entries (%s, %" PRIu64 " damaged); %" PRIu64 " remain (%s)\n", totals.removed,
               cli_size(totals.removed_bytes).text, totals.damaged, totals.kept, cli_size(totals.kept_bytes).text);
    return json_pack("{sI sI sI sI sI}", "removed", (json_int_t)totals.removed, "removed_bytes",
                     (json_int_t)totals.removed_bytes, "damaged", (json_int_t)totals.damaged, "kept",
                     (json_int_t)totals.kept, "kept_bytes", (json_int_t)totals.kept_bytes);
}

static json_t *show_explanation(const flags *f, const clkiln_explanation *why)
{
    if (!f->json && why->hit)
        printf("hit: %s code in %s/%s.entry\n", clkiln_code_name(why->code), why->folder, why->key);
    else if (!f->json)
        printf("miss: %s%s%s\n", why->key, *why->nearest ? "; the nearest entry is " : "", why->nearest);
    if (!f->json && *why->reason)
        printf("%s\n", why->reason);
    json_t *differs = cli_need(json_array());
    const char *parts[] = {why->source_differs ? "source" : NULL, why->options_differ ? "options" : NULL,
                           why->device_differs ? "device" : NULL};
    for (size_t i = 0; i < CLI_COUNT(parts); i++)
        if (parts[i])
            json_array_append_new(differs, json_string(parts[i]));
    return json_pack("{sb ss ss so ss so so}", "hit", why->hit, "key", why->key, "code", clkiln_code_name(why->code),
                     "folder", cli_json_text(why->folder), "nearest", why->nearest, "differs", differs, "reason",
                     cli_json_text(why->reason));
}

static json_t *explain(flags *f, clkiln_error **error)
{
    clkiln_program_source *source = clkiln_program_source_new_file(f->file, error);
    clkiln_context *context = cli_open_context(&f->context, error);
    clkiln_explanation *why = clkiln_cache_explain(context, source, clkiln_options_text(f->options), error);
    json_t *result = why ? show_explanation(f, why) : NULL;
    clkiln_free(why);
    clkiln_context_unref(context);
    clkiln_program_source_unref(source);
    return result;
}

static const struct action {
    const char *name;
    json_t *(*run)(flags *f, clkiln_error **error);
} actions[] = {{"list", list}, {"verify", verify}, {"prune", prune}, {"explain", explain}};

static const struct action *find_action(const char *name)
{
    for (size_t i = 0; name && i < CLI_COUNT(actions); i++)
        if (strcmp(name, actions[i].name) == 0)
            return &actions[i];
    return NULL;
}

static void check(const struct argp_state *state, const flags *f)
{
    const struct action *action = find_action(f->action);
    if (!action)
        argp_error(state, "name an action: list, verify, prune or explain");
    else if ((action->run == explain) != (f->file != NULL))
        argp_error(state, f->file ? "only explain takes a file; the cache's folder is --binary-path"
                                  : "explain needs a file of OpenCL C");
    else if (action->run != explain && *clkiln_options_text(f->options))
        argp_error(state, "build flags go with explain only");
    else if (action->run != prune && (f->prune.all || f->prune.max_bytes || f->prune.max_age_seconds))
        argp_error(state, "--all, --max-size and --older-than go with prune only");
    else if (action->run != list && f->devices)
        argp_error(state, "--devices goes with list only");
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    flags *f = state->input;
    clkiln_error *error = NULL;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &f->context;
        state->child_inputs[1] = &f->options;
    } else if (key == KEY_JSON) {
        f->json = true;
    } else if (key == KEY_SYSTEM) {
        f->context.binary_path = clkiln_cache_system_path();
    } else if (key == KEY_DEVICES) {
        f->devices = true;
    } else if (key == KEY_MAX_SIZE) {
        if (clkiln_parse_size(arg, &f->prune.max_bytes, &error) != CLKILN_OK)
            argp_error(state, "%s", clkiln_error_message(error));
        f->prune.all |= f->prune.max_bytes == 0;
    } else if (key == KEY_OLDER_THAN) {
        f->prune.max_age_seconds = cli_flag_count(state, "--older-than", arg, 1, UINT32_MAX) * SECONDS_A_DAY;
    } else if (key == KEY_ALL) {
        f->prune.all = true;
    } else if (key == ARGP_KEY_ARG && !f->file) {
        *(f->action ? &f->file : &f->action) = arg;
    } else if (key == ARGP_KEY_END) {
        check(state, f);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int cli_cache(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"json", KEY_JSON, NULL, 0, "Print JSON", 0},
        {"system", KEY_SYSTEM, NULL, 0, "Work on the installed system cache", 0},
        {"devices", KEY_DEVICES, NULL, 0, "list: the devices that the cache was built for", 0},
        {"max-size", KEY_MAX_SIZE, "SIZE", 0,
         "prune: keep this much, such as 200M (default: $CLKILN_CACHE_LIMIT, or 1G)", 0},
        {"older-than", KEY_OLDER_THAN, "DAYS", 0,
         "prune: also remove entries that have not been used for this many days", 0},
        {"all", KEY_ALL, NULL, 0, "prune: remove every entry", 0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {.argp = &cli_build_argp}, {0}};
    flags f = {.prune.struct_size = sizeof f.prune};
    cli_parse(
        &(struct argp){
            .options = options,
            .parser = parse,
            .children = children,
            .args_doc = "list\nverify\nprune\nexplain FILE [build flags]",
            .doc =
                "Maintains a cache. verify fails if an entry is damaged, and prune removes such entries. explain says "
                "whether a build would be found in the cache, and if not, what differs from the nearest entry."},
        argc, argv, &f);
    clkiln_error *error = NULL;
    json_t *result = find_action(f.action)->run(&f, &error);
    if (f.json && !error)
        cli_print_json(json_incref(result));
    json_decref(result);
    clkiln_options_unref(f.options);
    int status = cli_finish(error);
    return status || !f.found_damage ? status : CLI_EXIT_FAILED;
}
