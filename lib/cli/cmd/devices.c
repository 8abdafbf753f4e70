/* clkiln devices */
#include "cli/flags.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    KEY_JSON = 0x100
};

typedef struct flags {
    cli_context_flags context;
    bool json;
} flags;

static error_t parse(int key, char *arg, struct argp_state *state)
{
    flags *f = state->input;
    (void)arg;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &f->context;
    else if (key == KEY_JSON)
        f->json = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static json_t *property_value(const clkiln_device *device, clkiln_property property)
{
    uint64_t number;
    if (clkiln_device_text(device, property))
        return cli_json_text(clkiln_device_text(device, property));
    if (!clkiln_device_number(device, property, &number))
        return json_null();
    return clkiln_property_get_kind(property) == CLKILN_KIND_FLAG ? json_boolean(number)
                                                                  : json_integer((json_int_t)number);
}

static json_t *describe(const clkiln_device *device, bool is_chosen)
{
    const clkiln_platform *platform = clkiln_device_platform(device);
    const char *unusable = clkiln_device_unusable_reason(device);
    json_t *object =
        cli_need(json_pack("{sI sb so so so}", "index", (json_int_t)clkiln_device_index(device), "chosen", is_chosen,
                           "unusable", unusable ? cli_json_text(unusable) : json_null(), "platform",
                           cli_json_text(platform->name), "platform_version", cli_json_text(platform->version)));
    for (clkiln_property property = 0; clkiln_property_name(property); property++)
        json_object_set_new(object, clkiln_property_name(property), property_value(device, property));
    uint64_t bytes;
    json_object_set_new(object, "free_memory",
                        clkiln_device_free_memory(device, &bytes) ? json_integer((json_int_t)bytes) : json_null());
    return object;
}

static void print_row(const clkiln_device *device, bool is_chosen)
{
    uint64_t memory = 0, units = 0;
    clkiln_device_number(device, CLKILN_PROPERTY_GLOBAL_MEMORY, &memory);
    clkiln_device_number(device, CLKILN_PROPERTY_COMPUTE_UNITS, &units);
    const char *unusable = clkiln_device_unusable_reason(device),
               *driver = clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION);
    printf("%c %zu  %s  %s: %" PRIu64 " compute units, %s; %s %s%s%s\n", is_chosen ? '*' : ' ',
           clkiln_device_index(device), clkiln_device_text(device, CLKILN_PROPERTY_TYPE), clkiln_device_name(device),
           units, cli_size(memory).text, clkiln_device_platform(device)->name, driver ? driver : "",
           unusable ? "; unusable: " : "", unusable ? unusable : "");
}

static void print_properties(const clkiln_device *device)
{
    json_t *object = describe(device, false), *value;
    const char *name;
    json_object_del(object, "chosen");
    json_object_del(object, "unusable");
    json_object_foreach(object, name, value) {
        char *number = json_dumps(value, JSON_ENCODE_ANY);
        printf("      %-26s%s\n", name,
               json_is_null(value)     ? "unknown"
               : json_is_string(value) ? json_string_value(value)
                                       : number);
        free(number);
    }
    json_decref(object);
}

int cli_devices(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"json", KEY_JSON, NULL, 0, "Print every property as JSON; null is unknown", 0}, {0}};
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {0}};
    flags f = {0};
    cli_parse(
        &(struct argp){
            .options = options,
            .parser = parse,
            .children = children,
            .doc = "Lists the OpenCL devices, and marks the one that would be chosen. --verbose adds every property."},
        argc, argv, &f);

    clkiln_error *error = NULL, *unchosen = NULL;
    clkiln_device_list *list = clkiln_device_list_new(NULL, &error);
    clkiln_device *chosen = clkiln_device_new(f.context.device, &unchosen);
    json_t *devices = cli_need(json_array());
    for (size_t i = 0; i < clkiln_device_list_count(list); i++) {
        const clkiln_device *device = clkiln_device_list_get(list, i);
        bool is_chosen = chosen && clkiln_device_index(chosen) == i;
        if (f.json)
            json_array_append_new(devices, describe(device, is_chosen));
        else
            print_row(device, is_chosen);
        if (!f.json && f.context.verbose)
            print_properties(device);
    }
    if (f.json)
        cli_print_json(json_incref(devices));
    /* An empty list is an answer. It is a failure only if a driver cannot start, or a device was asked for. */
    int status = cli_finish(unchosen);
    json_decref(devices);
    clkiln_device_unref(chosen);
    clkiln_device_list_unref(list);
    return error || (!f.context.device && status == CLI_EXIT_NO_DEVICE) ? cli_finish(error) : status;
}
