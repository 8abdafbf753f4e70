#include "cli/manifest-reader.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool cli_refuse(const cli_reader *r, const char *format, ...)
{
    char reason[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    if (!r->path)
        return cli_fail(r->error, CLKILN_ERROR_INVALID, "%s", reason);
    return cli_fail(r->error, CLKILN_ERROR_INVALID, "%s: %s: %s", r->path, *r->place ? r->place : "at the top", reason);
}

bool cli_relay(const cli_reader *r, clkiln_error *trouble)
{
    if (trouble)
        cli_refuse(r, "%s", clkiln_error_message(trouble));
    clkiln_error_free(trouble);
    return !*r->error;
}

cli_reader cli_at_key(const cli_reader *r, const char *key)
{
    cli_reader inner = *r;
    size_t used = strlen(inner.place);
    snprintf(inner.place + used, sizeof inner.place - used, "%s%s", used ? "." : "", key);
    return inner;
}

cli_reader cli_at_index(const cli_reader *r, size_t index)
{
    cli_reader inner = *r;
    size_t used = strlen(inner.place);
    snprintf(inner.place + used, sizeof inner.place - used, "[%zu]", index);
    return inner;
}

bool cli_check_keys(const cli_reader *r, json_t *object, const char *keys)
{
    const char *key;
    json_t *value;
    if (!json_is_object(object))
        return cli_refuse(r, "must be an object with %s", keys);
    json_object_foreach(object, key, value) {
        const char *known = keys;
        while (*known && (strcspn(known, ",") != strlen(key) || strncmp(known, key, strlen(key)) != 0)) {
            known += strcspn(known, ",");
            known += strspn(known, ", ");
        }
        if (!*known)
            return cli_refuse(r, "unknown key \"%s\"; the keys are %s", key, keys);
    }
    return true;
}

size_t cli_item_count(const json_t *value)
{
    return json_is_array(value) ? json_array_size(value) : value != NULL;
}

json_t *cli_item_at(json_t *value, size_t index)
{
    return json_is_array(value) ? json_array_get(value, index) : value;
}

char *cli_value_text(const json_t *value)
{
    if (json_is_string(value))
        return cli_format("%s", json_string_value(value));
    if (json_is_integer(value) || json_is_boolean(value))
        return cli_format("%" JSON_INTEGER_FORMAT, json_is_true(value) ? 1 : json_integer_value(value));
    if (!json_is_real(value))
        return NULL;
    cli_real_text real = cli_real(json_real_value(value));
    return cli_format("%s%s", real.text, strpbrk(real.text, ".e") ? "" : ".0");
}

bool cli_count_variants(const cli_reader *r, json_t *lists, size_t *variants)
{
    const char *name;
    json_t *values;
    if (lists && !json_is_object(lists))
        return cli_refuse(r, "must be an object from names to values or lists of values");
    json_object_foreach(lists, name, values) {
        cli_reader at_name = cli_at_key(r, name);
        if (cli_item_count(values) == 0)
            return cli_refuse(&at_name, "is an empty list, which would build nothing");
        for (size_t i = 0; i < cli_item_count(values); i++)
            if (json_is_array(cli_item_at(values, i)) || json_is_object(cli_item_at(values, i)))
                return cli_refuse(&at_name, "must be a string, a number, true, false, null, or a list of those");
        *variants *= cli_item_count(values);
        if (*variants > CLI_MAX_VARIANTS)
            return cli_refuse(r, "multiply to more than %d variants", CLI_MAX_VARIANTS);
    }
    return true;
}

bool cli_manifest_add(const cli_reader *r, cli_manifest *manifest, const cli_manifest_program *program, size_t variants)
{
    size_t count = manifest->program_count++;
    if ((count & (count - 1)) == 0)
        manifest->programs = cli_need(reallocarray(manifest->programs, 2 * count + 1, sizeof *program));
    manifest->programs[count] = *program;
    manifest->programs[count].first_variant = manifest->variant_count;
    manifest->variant_count += variants;
    return manifest->variant_count <= CLI_MAX_VARIANTS ||
           cli_refuse(r, "takes the manifest past %d variants", CLI_MAX_VARIANTS);
}
