#include "cli/io/files.h"
#include "cli/manifest-reader.h"

#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static char *path_from(const cli_reader *r, const json_t *value)
{
    const char *name = json_string_value(value), *slash = strrchr(r->path, '/');
    if (name && *name)
        return cli_format("%.*s%s", slash && *name != '/' ? (int)(slash + 1 - r->path) : 0, r->path, name);
    cli_refuse(r, "must be a path, as a string");
    return NULL;
}

static bool read_source(const cli_reader *r, json_t *entry, cli_manifest_program *program)
{
    json_t *sources = json_object_get(entry, "source"), *headers = json_object_get(entry, "headers"), *value;
    size_t piece_count = cli_item_count(sources), count = 0;
    cli_reader at_source = cli_at_key(r, "source"), at_headers = cli_at_key(r, "headers");
    if (piece_count == 0)
        return cli_refuse(r, "needs a \"source\"");
    if (headers && !json_is_object(headers))
        return cli_refuse(&at_headers, "must be an object from #include names to paths");
    clkiln_text *texts = cli_alloc(piece_count + json_object_size(headers), sizeof *texts);
    char **paths = cli_alloc(piece_count + json_object_size(headers), sizeof(char *));
    for (; count < piece_count; count++)
        texts[count].path = paths[count] = path_from(&at_source, cli_item_at(sources, count));
    const char *name;
    json_object_foreach(headers, name, value) {
        cli_reader at_header = cli_at_key(&at_headers, name);
        texts[count].name = name;
        if (json_is_object(value) && cli_check_keys(&at_header, value, "same_as"))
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
    program->title = json_string_value(cli_item_at(sources, piece_count - 1));
    while (count > 0)
        free(paths[--count]);
    free(paths);
    free(texts);
    return cli_relay(&at_source, trouble);
}

/* Whether a word of the options starts with -I. What is in quotes, as a macro's value may be, starts no word. */
static bool names_folder(const char *options)
{
    char quote = '\0';
    for (const char *at = options; *at; at++) {
        bool starts_word = !quote && (at == options || isspace((unsigned char)at[-1]));
        if (starts_word && strncmp(at, "-I", 2) == 0)
            return true;
        if (quote != '\'' && *at == '\\' && (at[1] == '"' || (quote && at[1] == '\\')))
            at++;
        else if (quote && *at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || (starts_word && *at == '\'')))
            quote = *at;
    }
    return false;
}

static bool read_options(const cli_reader *r, json_t *entry, cli_manifest_program *program)
{
    json_t *folders = json_object_get(entry, "include"), *options = json_object_get(entry, "options");
    cli_reader at_include = cli_at_key(r, "include"), at_options = cli_at_key(r, "options");
    const char *text = options ? json_string_value(options) : "";
    clkiln_error *trouble = NULL;
    program->options = cli_need(clkiln_options_new(NULL));
    if (!text)
        return cli_refuse(&at_options, "must be one string");
    if (names_folder(text))
        return cli_refuse(&at_options,
                          "has a -I; put its folder in \"include\", which names it from the manifest's own");
    for (size_t i = 0; !*r->error && i < cli_item_count(folders); i++) {
        char *folder = path_from(&at_include, cli_item_at(folders, i));
        if (folder)
            clkiln_options_include(program->options, folder, &trouble);
        free(folder);
    }
    clkiln_options_add(program->options, text, &trouble);
    return cli_relay(&at_options, trouble);
}

static bool read_defines(const cli_reader *r, json_t *defines, size_t *variants)
{
    const char *name;
    json_t *values;
    if (!cli_count_variants(r, defines, variants))
        return false;
    json_object_foreach(defines, name, values) {
        cli_reader at_name = cli_at_key(r, name);
        clkiln_error *trouble = NULL;
        clkiln_options *scratch = cli_need(clkiln_options_new(NULL));
        for (size_t i = 0; i < cli_item_count(values); i++) {
            char *text = cli_value_text(cli_item_at(values, i));
            clkiln_options_define(scratch, name, text, &trouble);
            free(text);
        }
        clkiln_options_unref(scratch);
        if (!cli_relay(&at_name, trouble))
            return false;
    }
    return true;
}

static bool read_launch(const cli_reader *r, json_t *entry, cli_manifest_program *program)
{
    if (!cli_check_keys(r, entry, "kernel, local, offset"))
        return false;
    if (strcmp(cli_json_get(entry, "local"), "unknown") == 0) {
        program->has_unknown_launches = true;
        return true;
    }
    clkiln_planned_launch *launch = &program->launches[program->launch_count++];
    json_t *local = json_object_get(entry, "local"), *offset = json_object_get(entry, "offset");
    cli_reader at_local = cli_at_key(r, "local"), at_offset = cli_at_key(r, "offset");
    launch->kernel = json_string_value(json_object_get(entry, "kernel"));
    launch->offset = json_is_true(offset);
    if (!launch->kernel)
        return cli_refuse(r, "needs a \"kernel\", as a string");
    if (offset && !json_is_boolean(offset))
        return cli_refuse(&at_offset, "must be true or false");
    for (size_t axis = 0; local && (axis == 0 || axis < cli_item_count(local)); axis++) {
        json_int_t size = json_integer_value(cli_item_at(local, axis));
        if (axis == 3 || size < 1 || size > INT32_MAX)
            return cli_refuse(&at_local, "must be one to three positive whole numbers, as in [64, 4]");
        launch->local[axis] = (size_t)size;
    }
    return true;
}

const char *cli_recorded_name(const char *path)
{
    int start = 0;
    (void)sscanf(path, "sources/%*16[0-9a-f]-%n", &start);
    return path + start;
}

/* 0.1.0 recorded the programs that it generated with no word of their target. */
static bool read_target(const cli_reader *r, const json_t *target, cli_manifest_program *program)
{
    cli_reader at_target = cli_at_key(r, "generated_for");
    const char *name = cli_recorded_name(program->title);
    bool is_generated =
        name != program->title && fnmatch("clkiln-*.cl", name, 0) == 0 && strcmp(name, "clkiln-fill.cl") != 0;
    program->generated_for = target ? json_string_value(target) : is_generated ? "an earlier version of clkiln" : NULL;
    return !target || program->generated_for || cli_refuse(&at_target, "must be a string");
}

static bool read_program(const cli_reader *r, json_t *entry, cli_manifest_program *program, size_t *variants)
{
    cli_reader at_defines = cli_at_key(r, "defines"), at_launches = cli_at_key(r, "launches");
    json_t *launches = json_object_get(entry, "launches");
    program->defines = json_object_get(entry, "defines");
    if (!cli_check_keys(r, entry, "source, include, headers, options, defines, launches, generated_for") ||
        !read_options(r, entry, program) || !read_defines(&at_defines, program->defines, variants))
        return false;
    program->launches = cli_alloc(cli_item_count(launches), sizeof *program->launches);
    program->has_unknown_launches = launches && cli_item_count(launches) == 0;
    for (size_t i = 0; i < cli_item_count(launches); i++) {
        cli_reader at_launch = cli_at_index(&at_launches, i);
        if (!read_launch(&at_launch, cli_item_at(launches, i), program))
            return false;
    }
    return read_source(r, entry, program) && read_target(r, json_object_get(entry, "generated_for"), program);
}

static bool add_program(const cli_reader *r, json_t *entry, cli_manifest *manifest)
{
    cli_manifest_program program = {0};
    size_t variants = 1;
    bool is_sound = read_program(r, entry, &program, &variants);
    if (program.generated_for) {
        json_t *one = cli_need(json_pack("{s{sn}}", cli_recorded_name(program.title), program.generated_for));
        json_object_update_recursive(manifest->generated, one);
        json_decref(one);
    }
    return cli_manifest_add(r, manifest, &program, variants) && is_sound;
}

static bool check_device(const cli_reader *r, json_t *entry, cli_manifest *manifest)
{
    (void)manifest;
    return cli_check_keys(r, entry, "device, type");
}

static bool check_omission(const cli_reader *r, json_t *entry, cli_manifest *manifest)
{
    (void)manifest;
    return cli_check_keys(r, entry, "program, reason");
}

static int is_winners_file(const struct dirent *item)
{
    return fnmatch("*.tuned", item->d_name, FNM_PERIOD) == 0;
}

static void find_winners(const char *path, cli_manifest *manifest)
{
    int folder_length = strrchr(path, '/') ? (int)(strrchr(path, '/') + 1 - path) : 0;
    char *folder = cli_format("%.*s.", folder_length, path);
    struct dirent **items = NULL;
    int count = scandir(folder, &items, is_winners_file, alphasort);
    manifest->winners = cli_alloc(count > 0 ? (size_t)count : 0, sizeof(char *));
    for (int i = 0; i < count; i++) {
        manifest->winners[manifest->winner_count++] = cli_format("%.*s%s", folder_length, path, items[i]->d_name);
        free(items[i]);
    }
    free(items);
    free(folder);
}

static bool read_list(const cli_reader *top, const char *key,
                      bool (*read)(const cli_reader *, json_t *, cli_manifest *), cli_manifest *manifest)
{
    const cli_reader at_list = cli_at_key(top, key);
    json_t *list = json_object_get(manifest->document, key);
    if (list && !json_is_array(list))
        return cli_refuse(&at_list, "must be a list");
    for (size_t i = 0; !*top->error && i < json_array_size(list); i++) {
        cli_reader at_entry = cli_at_index(&at_list, i);
        read(&at_entry, json_array_get(list, i), manifest);
    }
    return !*top->error;
}

bool cli_manifest_read(const char *path, json_t *primitives, cli_manifest *manifest, clkiln_error **error)
{
    *manifest =
        (cli_manifest){.document = path ? cli_read_json(path, error) : NULL, .generated = cli_need(json_object())};
    const cli_reader top = {.path = path, .error = error}, flags = {.error = error};
    if (path &&
        !(manifest->document &&
          cli_check_keys(&top, manifest->document, "programs, primitives, recorded_on, omitted") &&
          read_list(&top, "recorded_on", check_device, manifest) &&
          read_list(&top, "omitted", check_omission, manifest) && read_list(&top, "programs", add_program, manifest) &&
          read_list(&top, "primitives", cli_manifest_read_primitives, manifest)))
        return false;
    if (path && json_object_size(manifest->document) == 0)
        return cli_refuse(&top, "needs a list of \"programs\" or of \"primitives\"");
    if (path)
        find_winners(path, manifest);
    return !primitives || cli_manifest_read_primitives(&flags, primitives, manifest);
}

void cli_manifest_free(cli_manifest *manifest)
{
    for (size_t i = 0; i < manifest->program_count; i++) {
        clkiln_program_source_unref(manifest->programs[i].source);
        clkiln_options_unref(manifest->programs[i].options);
        free(manifest->programs[i].launches);
    }
    free(manifest->programs);
    for (size_t i = 0; i < manifest->winner_count; i++)
        free(manifest->winners[i]);
    free(manifest->winners);
    json_decref(manifest->generated);
    json_decref(manifest->document);
}

const cli_manifest_program *cli_manifest_program_of(const cli_manifest *manifest, size_t variant)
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
    const cli_manifest_program *program = cli_manifest_program_of(manifest, index);
    clkiln_options *defines = cli_need(clkiln_options_new(NULL));
    cli_variant variant = {.program = program, .parameters = cli_need(json_object())};
    const char *name;
    json_t *values;
    index -= program->first_variant;
    json_object_foreach(program->defines, name, values) {
        char *text = cli_value_text(cli_item_at(values, index % cli_item_count(values)));
        if (program->primitive.op)
            json_object_set_new(variant.parameters, name, json_string(text));
        else if (text && clkiln_options_define(defines, name, text, NULL) != CLKILN_OK)
            cli_need(NULL);
        free(text);
        index /= cli_item_count(values);
    }
    char *parameters = json_object_size(variant.parameters) ? json_dumps(variant.parameters, 0) : NULL;
    const char *text =
        program->primitive.op ? clkiln_type_name(program->primitive.picture.type) : clkiln_options_text(defines);
    variant.options = program->primitive.op ? NULL : cli_format("%s %s", clkiln_options_text(program->options), text);
    variant.title = cli_format("%s%s%s%s%s", program->title, *text ? " " : "", text, parameters ? " " : "",
                               parameters ? parameters : "");
    free(parameters);
    clkiln_options_unref(defines);
    return variant;
}

void cli_variant_free(cli_variant *variant)
{
    json_decref(variant->parameters);
    free(variant->options);
    free(variant->title);
}
