/* The "primitives" of a manifest. */
#include "cli/manifest-reader.h"
#include "cli/primitive.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_ROWS = 1080,
    DEFAULT_COLS = 1920
};

static bool read_flag(const cli_reader *r, const json_t *entry, const char *key, bool *flag)
{
    const json_t *value = json_object_get(entry, key);
    cli_reader at_flag = cli_at_key(r, key);
    *flag = json_is_true(value);
    return !value || json_is_boolean(value) || cli_refuse(&at_flag, "must be true or false");
}

static bool read_size(const cli_reader *r, const json_t *size, clkiln_mat_desc *picture)
{
    json_int_t rows = json_integer_value(json_array_get(size, 0)), cols = json_integer_value(json_array_get(size, 1));
    *picture = *CLKILN_MAT(.rows = size ? (size_t)rows : DEFAULT_ROWS, .cols = size ? (size_t)cols : DEFAULT_COLS);
    return !size || (json_array_size(size) == 2 && rows > 0 && cols > 0) || cli_refuse(r, "must be [ROWS, COLS]");
}

/* Every value is parsed now, so that a slip shows before any work. */
static bool check_parameters(const cli_reader *r, const clkiln_op *op, json_t *parameters)
{
    const char *name;
    json_t *list;
    clkiln_error *trouble = NULL;
    json_object_foreach(parameters, name, list) {
        for (size_t i = 0; i < cli_item_count(list); i++) {
            cli_values values = {0};
            char *text = cli_value_text(cli_item_at(list, i));
            json_t *one = cli_need(json_pack("{ss}", name, text ? text : ""));
            cli_values_read(&values, op, one, &trouble);
            json_decref(one);
            cli_values_free(&values);
            free(text);
        }
    }
    return cli_relay(r, trouble);
}

/* Adds a program for each of the types that the primitive takes, and returns how many. */
static size_t add_types(const cli_reader *r, json_t *entry, cli_rehearsal rehearsal, cli_manifest *manifest)
{
    json_t *types = json_object_get(entry, "type"), *parameters = json_object_get(entry, "parameters");
    cli_reader at_type = cli_at_key(r, "type"), at_parameters = cli_at_key(r, "parameters");
    size_t added = 0, variants = 1;
    if (!cli_count_variants(&at_parameters, parameters, &variants) ||
        !check_parameters(&at_parameters, rehearsal.op, parameters))
        return 0;
    for (size_t i = 0; !*r->error && i < cli_item_count(types); i++) {
        clkiln_error *trouble = NULL;
        clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS];
        const char *name = json_string_value(cli_item_at(types, i));
        rehearsal.picture.type = clkiln_type_parse(name ? name : "", &trouble);
        if (!cli_relay(&at_type, trouble) || !clkiln_op_shapes(rehearsal.op, &rehearsal.picture, shapes, NULL))
            continue;
        cli_manifest_add(
            r, manifest,
            &(cli_manifest_program){.title = rehearsal.op->name, .defines = parameters, .primitive = rehearsal},
            variants);
        added++;
    }
    return added;
}

static void add_name(const cli_reader *r, json_t *entry, const char *name, cli_rehearsal rehearsal,
                     cli_manifest *manifest)
{
    size_t added = 0;
    bool is_group = false;
    for (size_t i = 0; !*r->error && (rehearsal.op = clkiln_op_at(i)); i++) {
        if (strcasecmp(name, "all") != 0 && (clkiln_op_find(name, NULL) || strcasecmp(name, rehearsal.op->family) != 0))
            continue;
        is_group = true;
        added += add_types(r, entry, rehearsal, manifest);
    }
    clkiln_error *trouble = NULL;
    cli_reader at_name = cli_at_key(r, "name");
    rehearsal.op = is_group ? NULL : clkiln_op_find(name, &trouble);
    if (cli_relay(&at_name, trouble) && rehearsal.op)
        added = add_types(r, entry, rehearsal, manifest);
    char *types = rehearsal.op ? cli_op_types(rehearsal.op) : NULL;
    if (!added)
        cli_refuse(r, "%s takes none of these types%s%s", name, types ? ", but " : "", types ? types : "");
    free(types);
}

bool cli_manifest_read_primitives(const cli_reader *r, json_t *entry, cli_manifest *manifest)
{
    cli_rehearsal rehearsal = {.every_form = true};
    cli_reader at_size = cli_at_key(r, "size");
    json_t *names = json_object_get(entry, "name");
    if (!cli_check_keys(r, entry, "name, type, parameters, mask, list, size") ||
        !read_flag(r, entry, "mask", &rehearsal.with_mask) || !read_flag(r, entry, "list", &rehearsal.as_list) ||
        !read_size(&at_size, json_object_get(entry, "size"), &rehearsal.picture))
        return false;
    if (!cli_item_count(names) || !cli_item_count(json_object_get(entry, "type")))
        return cli_refuse(r, "needs a \"name\" and a \"type\"");
    for (size_t i = 0; !*r->error && i < cli_item_count(names); i++) {
        const char *name = json_string_value(cli_item_at(names, i));
        add_name(r, entry, name ? name : "", rehearsal, manifest);
    }
    return !*r->error;
}

void cli_primitives_flag(json_t **entry, const char *key, const char *text)
{
    *entry = *entry ? *entry : cli_need(json_object());
    if (!json_object_get(*entry, key))
        json_object_set_new(*entry, key, json_array());
    char *copy = cli_format("%s", text), *rest = copy;
    while (rest)
        json_array_append_new(json_object_get(*entry, key), cli_json_text(strsep(&rest, ",")));
    free(copy);
}
