#include "cli/manifest.h"

#include "cli/files.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
    const char *path;
    char place[256]; /* as in programs[2].defines.T */
    clkiln_error **error;
} reader;

static bool fail(const reader *r, const char *format, ...) CLI_PRINTF(2, 3);
static bool fail(const reader *r, const char *format, ...)
{
    char reason[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    return cli_fail(r->error, CLKILN_ERROR_INVALID, "%s: %s: %s", r->path, *r->place ? r->place : "at the top", reason);
}

/* Takes over trouble, which may be NULL. */
static bool relay(const reader *r, clkiln_error *trouble)
{
    if (trouble)
        fail(r, "%s", clkiln_error_message(trouble));
    clkiln_error_free(trouble);
    return !*r->error;
}

static reader at_key(const reader *r, const char *key)
{
    reader inner = *r;
    size_t used = strlen(inner.place);
    snprintf(inner.place + used, sizeof inner.place - used, "%s%s", used ? "." : "", key);
    return inner;
}

static reader at_index(const reader *r, size_t index)
{
    reader inner = *r;
    size_t used = strlen(inner.place);
    snprintf(inner.place + used, sizeof inner.place - used, "[%zu]", index);
    return inner;
}

/* keys: "a, b, c". */
static bool check_keys(const reader *r, json_t *object, const char *keys)
{
    const char *key;
    json_t *value;
    if (!json_is_object(object))
        return fail(r, "must be an object with %s", keys);
    json_object_foreach(object, key, value) {
        const char *known = keys;
        while (*known && (strcspn(known, ",") != strlen(key) || strncmp(known, key, strlen(key)) != 0)) {
            known += strcspn(known, ",");
            known += strspn(known, ", ");
        }
        if (!*known)
            return fail(r, "unknown key \"%s\"; the keys are %s", key, keys);
    }
    return true;
}

/* A list, or one value in its place. */
static size_t item_count(const json_t *value)
{
    return json_is_array(value) ? json_array_size(value) : value != NULL;
}

static json_t *item_at(json_t *value, size_t index)
{
    return json_is_array(value) ? json_array_get(value, index) : value;
}

static char *path_from(const reader *r, const json_t *value)
{
    const char *name = json_string_value(value), *slash = strrchr(r->path, '/');
    if (name && *name)
        return cli_format("%.*s%s", slash && *name != '/' ? (int)(slash + 1 - r->path) : 0, r->path, name);
    fail(r, "must be a path, as a string");
    return NULL;
}

static bool read_source(const reader *r, json_t *entry, cli_manifest_program *program)
{
    json_t *sources = json_object_get(entry, "source"), *headers = json_object_get(entry, "headers"), *value;
    size_t piece_count = item_count(sources), count = 0;
    reader at_source = at_key(r, "source"), at_headers = at_key(r, "headers");
    if (piece_count == 0)
        return fail(r, "needs a \"source\"");
    if (headers && !json_is_object(headers))
        return fail(&at_headers, "must be an object from #include names to paths");
    clkiln_text *texts = cli_alloc(piece_count + json_object_size(headers), sizeof *texts);
    char **paths = cli_alloc(piece_count + json_object_size(headers), sizeof(char *));
    for (; count < piece_count; count++)
        texts[count].path = paths[count] = path_from(&at_source, item_at(sources, count));
    const char *name;
    json_object_foreach(headers, name, value) {
        reader at_header = at_key(&at_headers, name);
        texts[count].name = name;
        if (json_is_object(value) && check_keys(&at_header, value, "same_as"))
            texts[count].same_as = cli_json_get(value, "same_as");
        else
            texts[count].path = paths[count] = path_from(&at_header, value);
        count++;
    }
    clkiln_error *trouble = NULL;
    if (!*r->error)
        program->source = clkiln_program_source_new_pieces(
            CLKILN_PROGRAM_SOURCE(.pieces = texts, .piece_count = piece_count, .headers = texts + piece_count,
                                  .header_count = count - piece_count),
            &trouble);
    program->title = json_string_value(item_at(sources, piece_count - 1));
    while (count > 0)
        free(paths[--count]);
    free(paths);
    free(texts);
    return relay(&at_source, trouble);
}

static bool read_options(const reader *r, json_t *entry, cli_manifest_program *program)
{
    json_t *folders = json_object_get(entry, "include"), *options = json_object_get(entry, "options");
    reader at_include = at_key(r, "include"), at_options = at_key(r, "options");
    const char *text = options ? json_string_value(options) : "";
    clkiln_error *trouble = NULL;
    program->options = cli_need(clkiln_options_new(NULL));
    if (!text)
        return fail(&at_options, "must be one string");
    if (strncmp(text, "-I", 2) == 0 || strstr(text, " -I"))
        return fail(&at_options, "has a -I; put its folder in \"include\", which names it from the manifest's own");
    for (size_t i = 0; !*r->error && i < item_count(folders); i++) {
        char *folder = path_from(&at_include, item_at(folders, i));
        if (folder)
            clkiln_options_include(program->options, folder, &trouble);
        free(folder);
    }
    clkiln_options_add(program->options, text, &trouble);
    return relay(&at_options, trouble);
}

/* The text of a define's value, for the caller to free; NULL for null, which leaves the name undefined. */
static char *define_text(const json_t *value)
{
    if (json_is_string(value))
        return cli_format("%s", json_string_value(value));
    if (json_is_integer(value) || json_is_boolean(value))
        return cli_format("%" JSON_INTEGER_FORMAT, json_is_true(value) ? 1 : json_integer_value(value));
    if (!json_is_real(value))
        return NULL;
    /* The shortest spelling that is the same number, which as a rule is the one in the file. */
    char text[40];
    double real = json_real_value(value);
    for (int digits = 15; digits == 15 || (digits <= 17 && strtod(text, NULL) != real); digits++)
        snprintf(text, sizeof text, "%.*g", digits, real);
    return cli_format("%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static bool read_defines(const reader *r, json_t *defines, size_t *variants)
{
    const char *name;
    json_t *values;
    if (defines && !json_is_object(defines))
        return fail(r, "must be an object from names to values or lists of values");
    json_object_foreach(defines, name, values) {
        reader at_name = at_key(r, name);
        if (item_count(values) == 0)
            return fail(&at_name, "is an empty list, which would build nothing");
        clkiln_error *trouble = NULL;
        clkiln_options *scratch = cli_need(clkiln_options_new(NULL));
        for (size_t i = 0; i < item_count(values); i++) {
            char *text = define_text(item_at(values, i));
            if (!text && !json_is_null(item_at(values, i)))
                fail(&at_name, "must be a string, a number, true, false, null, or a list of those");
            clkiln_options_define(scratch, name, text, &trouble);
            free(text);
        }
        clkiln_options_unref(scratch);
        if (!relay(&at_name, trouble))
            return false;
        *variants *= item_count(values);
        if (*variants > CLI_MAX_VARIANTS)
            return fail(r, "multiply to more than %d variants", CLI_MAX_VARIANTS);
    }
    return true;
}

static bool read_launch(const reader *r, json_t *entry, clkiln_planned_launch *launch)
{
    if (!check_keys(r, entry, "kernel, local, offset"))
        return false;
    json_t *local = json_object_get(entry, "local"), *offset = json_object_get(entry, "offset");
    reader at_local = at_key(r, "local"), at_offset = at_key(r, "offset");
    launch->kernel = json_string_value(json_object_get(entry, "kernel"));
    launch->offset = json_is_true(offset);
    if (!launch->kernel)
        return fail(r, "needs a \"kernel\", as a string");
    if (offset && !json_is_boolean(offset))
        return fail(&at_offset, "must be true or false");
    for (size_t axis = 0; local && (axis == 0 || axis < item_count(local)); axis++) {
        json_int_t size = json_integer_value(item_at(local, axis));
        if (axis == 3 || size < 1 || size > INT32_MAX)
            return fail(&at_local, "must be one to three positive whole numbers, as in [64, 4]");
        launch->local[axis] = (size_t)size;
    }
    return true;
}

static bool read_program(const reader *r, json_t *entry, cli_manifest_program *program, size_t *variants)
{
    reader at_defines = at_key(r, "defines"), at_launches = at_key(r, "launches");
    json_t *launches = json_object_get(entry, "launches");
    program->defines = json_object_get(entry, "defines");
    if (!check_keys(r, entry, "source, include, headers, options, defines, launches") ||
        !read_options(r, entry, program) || !read_defines(&at_defines, program->defines, variants))
        return false;
    program->launches = cli_alloc(item_count(launches), sizeof *program->launches);
    for (; program->launch_count < item_count(launches); program->launch_count++) {
        reader at_launch = at_index(&at_launches, program->launch_count);
        if (!read_launch(&at_launch, item_at(launches, program->launch_count),
                         &program->launches[program->launch_count]))
            return false;
    }
    return read_source(r, entry, program);
}

bool cli_manifest_read(const char *path, cli_manifest *manifest, clkiln_error **error)
{
    *manifest = (cli_manifest){.document = cli_read_json(path, error)};
    const reader top = {.path = path, .error = error}, at_programs = at_key(&top, "programs");
    if (!manifest->document || !check_keys(&top, manifest->document, "programs"))
        return false;
    json_t *programs = json_object_get(manifest->document, "programs");
    if (!json_is_array(programs))
        return fail(&at_programs, "must be a list");
    manifest->programs = cli_alloc(json_array_size(programs), sizeof *manifest->programs);
    while (manifest->program_count < json_array_size(programs)) {
        size_t index = manifest->program_count++, variants = 1;
        reader at_program = at_index(&at_programs, index);
        manifest->programs[index].first_variant = manifest->variant_count;
        if (!read_program(&at_program, json_array_get(programs, index), &manifest->programs[index], &variants))
            return false;
        manifest->variant_count += variants;
        if (manifest->variant_count > CLI_MAX_VARIANTS)
            return fail(&at_program, "takes the manifest past %d variants", CLI_MAX_VARIANTS);
    }
    return true;
}

void cli_manifest_free(cli_manifest *manifest)
{
    for (size_t i = 0; i < manifest->program_count; i++) {
        clkiln_program_source_unref(manifest->programs[i].source);
        clkiln_options_unref(manifest->programs[i].options);
        free(manifest->programs[i].launches);
    }
    free(manifest->programs);
    json_decref(manifest->document);
}

static const cli_manifest_program *program_of(const cli_manifest *manifest, size_t variant)
{
    size_t low = 0, high = manifest->program_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(manifest->programs[middle].first_variant <= variant ? &low : &high) = middle;
    }
    return &manifest->programs[low];
}

cli_variant cli_manifest_variant(const cli_manifest *manifest, size_t index)
{
    const cli_manifest_program *program = program_of(manifest, index);
    clkiln_options *defines = cli_need(clkiln_options_new(NULL));
    const char *name;
    json_t *values;
    index -= program->first_variant;
    json_object_foreach(program->defines, name, values) {
        char *text = define_text(item_at(values, index % item_count(values)));
        if (text && clkiln_options_define(defines, name, text, NULL) != CLKILN_OK)
            cli_need(NULL);
        free(text);
        index /= item_count(values);
    }
    const char *text = clkiln_options_text(defines);
    cli_variant variant = {program, cli_format("%s %s", clkiln_options_text(program->options), text),
                           cli_format("%s%s%s", program->title, *text ? " " : "", text)};
    clkiln_options_unref(defines);
    return variant;
}

void cli_variant_free(cli_variant *variant)
{
    free(variant->options);
    free(variant->title);
}
