#include "manifest/read.h"

#include "base/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

enum {
    DEFAULT_ROWS = 1080,
    DEFAULT_COLS = 1920
};

/* Paths in a manifest start from its own folder. The result is for the caller to free. */
static char *path_from(const kiln_location *at, const json_t *value)
{
    const char *name = json_string_value(value);
    if (!name || !*name) {
        kiln_refuse(at, "must be a path, as a string");
        return NULL;
    }
    char *path = kiln_format("%.*s%s", *name == '/' ? 0 : (int)(kiln_base_name(at->path) - at->path), at->path, name);
    if (!path)
        kiln_raise_memory(at->error);
    return path;
}

static bool read_flag(const kiln_location *at, const json_t *entry, const char *key, bool *flag)
{
    const json_t *value = json_object_get(entry, key);
    kiln_location at_flag = kiln_at_key(at, key);
    *flag = json_is_true(value);
    return !value || json_is_boolean(value) || kiln_refuse(&at_flag, "must be true or false");
}

/* texts has room for the pieces and then the headers, and paths receives what they point to. */
static void read_texts(const kiln_location *at, json_t *entry, clkiln_text *texts, char **paths)
{
    json_t *sources = json_object_get(entry, "source"), *headers = json_object_get(entry, "headers"), *value;
    kiln_location at_source = kiln_at_key(at, "source"), at_headers = kiln_at_key(at, "headers");
    size_t count = 0;
    for (; count < kiln_item_count(sources); count++)
        texts[count].path = paths[count] = path_from(&at_source, kiln_item_at(sources, count));
    if (headers && !json_is_object(headers))
        kiln_refuse(&at_headers, "must be an object from #include names to paths");
    const char *name;
    json_object_foreach(headers, name, value) {
        kiln_location at_header = kiln_at_key(&at_headers, name);
        texts[count].name = name;
        if (json_is_object(value) && kiln_check_keys(&at_header, value, "same_as"))
            texts[count].same_as = kiln_json_get(value, "same_as");
        else
            texts[count].path = paths[count] = path_from(&at_header, value);
        count++;
    }
}

static bool read_source(const kiln_location *at, json_t *entry, kiln_manifest_program *program)
{
    json_t *sources = json_object_get(entry, "source");
    size_t piece_count = kiln_item_count(sources), header_count = json_object_size(json_object_get(entry, "headers"));
    if (piece_count == 0)
        return kiln_refuse(at, "needs a \"source\"");
    clkiln_text *texts = calloc(piece_count + header_count, sizeof *texts);
    char **paths = calloc(piece_count + header_count, sizeof(char *));
    if (texts && paths)
        read_texts(at, entry, texts, paths);
    else
        kiln_raise_memory(at->error);
    clkiln_error *trouble = NULL;
    if (texts && !*at->error)
        program->source = clkiln_program_source_new_pieces(
            CLKILN_PROGRAM_SOURCE(.pieces = texts, .piece_count = piece_count, .headers = texts + piece_count,
                                  .header_count = header_count),
            &trouble);
    program->title = json_string_value(kiln_item_at(sources, piece_count - 1));
    for (size_t i = 0; paths && i < piece_count + header_count; i++)
        free(paths[i]);
    free(paths);
    free(texts);
    kiln_location at_source = kiln_at_key(at, "source");
    return kiln_relay(&at_source, trouble);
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

static bool read_options(const kiln_location *at, json_t *entry, kiln_manifest_program *program)
{
    json_t *folders = json_object_get(entry, "include"), *options = json_object_get(entry, "options");
    kiln_location at_include = kiln_at_key(at, "include"), at_options = kiln_at_key(at, "options");
    const char *text = options ? json_string_value(options) : "";
    clkiln_error *trouble = NULL;
    program->options = clkiln_options_new(at->error);
    if (!text)
        return kiln_refuse(&at_options, "must be one string");
    if (names_folder(text))
        return kiln_refuse(&at_options,
                           "must have no -I; list that folder under \"include\", relative to the manifest");
    for (size_t i = 0; !*at->error && i < kiln_item_count(folders); i++) {
        char *folder = path_from(&at_include, kiln_item_at(folders, i));
        if (folder)
            clkiln_options_include(program->options, folder, &trouble);
        free(folder);
    }
    clkiln_options_add(program->options, text, &trouble);
    return kiln_relay(&at_options, trouble);
}

/* Checks an object whose lists multiply, which may be NULL, and counts their combinations. */
static bool count_variants(const kiln_location *at, json_t *lists, size_t *variants)
{
    const char *name;
    json_t *values;
    *variants = 1;
    if (lists && !json_is_object(lists))
        return kiln_refuse(at, "must be an object from names to values or lists of values");
    json_object_foreach(lists, name, values) {
        kiln_location at_name = kiln_at_key(at, name);
        if (kiln_item_count(values) == 0)
            return kiln_refuse(&at_name, "is an empty list, which would build nothing");
        for (size_t i = 0; i < kiln_item_count(values); i++)
            if (json_is_array(kiln_item_at(values, i)) || json_is_object(kiln_item_at(values, i)))
                return kiln_refuse(&at_name, "must be a string, a number, true, false, null, or a list of those");
        if (kiln_item_count(values) > CLKILN_MAX_MANIFEST_VARIANTS / *variants)
            return kiln_refuse(at, "multiply to more than %d variants", CLKILN_MAX_MANIFEST_VARIANTS);
        *variants *= kiln_item_count(values);
    }
    return true;
}

static bool read_defines(const kiln_location *at, json_t *defines, size_t *variants)
{
    const char *name;
    json_t *values;
    if (!count_variants(at, defines, variants))
        return false;
    json_object_foreach(defines, name, values) {
        kiln_location at_name = kiln_at_key(at, name);
        clkiln_error *trouble = NULL;
        clkiln_options *scratch = clkiln_options_new(&trouble);
        for (size_t i = 0; i < kiln_item_count(values); i++) {
            kiln_buffer text = {0};
            kiln_spell_value(&text, kiln_item_at(values, i));
            clkiln_options_define(scratch, name, text.data, &trouble);
            kiln_buffer_free(&text);
        }
        clkiln_options_unref(scratch);
        if (!kiln_relay(&at_name, trouble))
            return false;
    }
    return true;
}

static bool read_launch(const kiln_location *at, json_t *entry, kiln_manifest_program *program)
{
    if (!kiln_check_keys(at, entry, "kernel, local, offset"))
        return false;
    if (strcmp(kiln_json_get(entry, "local"), "unknown") == 0) {
        program->has_unknown_launches = true;
        return true;
    }
    clkiln_planned_launch *launch = &program->launches[program->launch_count++];
    json_t *local = json_object_get(entry, "local");
    kiln_location at_local = kiln_at_key(at, "local");
    bool has_offset;
    launch->kernel = json_string_value(json_object_get(entry, "kernel"));
    if (!launch->kernel)
        return kiln_refuse(at, "needs a \"kernel\", as a string");
    if (!read_flag(at, entry, "offset", &has_offset))
        return false;
    launch->offset = has_offset;
    for (size_t axis = 0; local && (axis == 0 || axis < kiln_item_count(local)); axis++) {
        json_int_t size = json_integer_value(kiln_item_at(local, axis));
        if (axis == 3 || size < 1 || size > INT32_MAX)
            return kiln_refuse(&at_local, "must be one to three positive integers, as in [64, 4]");
        launch->local[axis] = (size_t)size;
    }
    return true;
}

/* 0.1.0 recorded the programs that it generated with no word of their target. */
static bool read_target(const kiln_location *at, const json_t *target, kiln_manifest_program *program)
{
    kiln_location at_target = kiln_at_key(at, "generated_for");
    const char *name = kiln_recorded_name(program->title);
    bool is_generated =
        name != program->title && fnmatch("clkiln-*.cl", name, 0) == 0 && strcmp(name, "clkiln-fill.cl") != 0;
    program->generated_for = target ? json_string_value(target) : is_generated ? "an earlier version of clkiln" : NULL;
    return !target || program->generated_for || kiln_refuse(&at_target, "must be a string");
}

static bool read_program(const kiln_location *at, json_t *entry, kiln_manifest_program *program, size_t *variants)
{
    kiln_location at_defines = kiln_at_key(at, "defines"), at_launches = kiln_at_key(at, "launches");
    json_t *launches = json_object_get(entry, "launches");
    program->defines = json_object_get(entry, "defines");
    if (!kiln_check_keys(at, entry, "source, include, headers, options, defines, launches, generated_for") ||
        !read_options(at, entry, program) || !read_defines(&at_defines, program->defines, variants))
        return false;
    program->launches = calloc(kiln_item_count(launches) + 1, sizeof *program->launches);
    if (!program->launches) {
        kiln_raise_memory(at->error);
        return false;
    }
    program->has_unknown_launches = launches && kiln_item_count(launches) == 0;
    for (size_t i = 0; i < kiln_item_count(launches); i++) {
        kiln_location at_launch = kiln_at_index(&at_launches, i);
        if (!read_launch(&at_launch, kiln_item_at(launches, i), program))
            return false;
    }
    return read_source(at, entry, program) && read_target(at, json_object_get(entry, "generated_for"), program);
}

typedef struct reading {
    clkiln_manifest *manifest;
    kiln_add_primitives_fn add_primitives;
} reading;

static void add_program(const kiln_location *at, json_t *entry, const reading *r)
{
    kiln_manifest_program program = {0};
    size_t variants = 0;
    if (read_program(at, entry, &program, &variants) && program.generated_for) {
        json_t *one = json_pack("{s{sn}}", kiln_recorded_name(program.title), program.generated_for);
        if (json_object_update_recursive(r->manifest->generated, one) != 0)
            kiln_raise_memory(at->error);
        json_decref(one);
    }
    kiln_manifest_add(at, r->manifest, &program, variants);
}

/* 0.1.0 called the shape "size". */
static bool read_shape(const kiln_location *at, const json_t *entry, kiln_manifest_primitive *primitive)
{
    const char *key = json_object_get(entry, "size") ? "size" : "shape";
    const json_t *shape = json_object_get(entry, key);
    kiln_location at_shape = kiln_at_key(at, key);
    json_int_t rows = json_integer_value(json_array_get(shape, 0)), cols = json_integer_value(json_array_get(shape, 1));
    primitive->rows = shape ? (size_t)rows : DEFAULT_ROWS;
    primitive->cols = shape ? (size_t)cols : DEFAULT_COLS;
    if (json_object_get(entry, "size") && json_object_get(entry, "shape"))
        return kiln_refuse(at, "has both \"shape\" and \"size\", which is its older name; keep only \"shape\"");
    return !shape || (json_array_size(shape) == 2 && rows > 0 && cols > 0) ||
           kiln_refuse(&at_shape, "must be [ROWS, COLS]");
}

static void add_primitives(const kiln_location *at, json_t *json, const reading *r)
{
    kiln_location at_parameters = kiln_at_key(at, "parameters");
    kiln_primitives_entry entry = {.names = json_object_get(json, "name"),
                                   .types = json_object_get(json, "type"),
                                   .parameters = json_object_get(json, "parameters")};
    if (!kiln_check_keys(at, json, "name, type, parameters, mask, list, shape, size") ||
        !read_flag(at, json, "mask", &entry.model.with_mask) || !read_flag(at, json, "list", &entry.model.as_list) ||
        !read_shape(at, json, &entry.model) || !count_variants(&at_parameters, entry.parameters, &entry.variants))
        return;
    if (kiln_item_count(entry.names) && kiln_item_count(entry.types))
        r->add_primitives(at, &entry, r->manifest);
    else
        kiln_refuse(at, "needs a \"name\" and a \"type\"");
}

/* With no function to read them, the items are only checked for their keys. */
static void read_list(const kiln_location *top, const char *key, const char *item_keys,
                      void (*read)(const kiln_location *, json_t *, const reading *), const reading *r)
{
    const kiln_location at_list = kiln_at_key(top, key);
    json_t *list = json_object_get(r->manifest->document, key);
    if (list && !json_is_array(list))
        kiln_refuse(&at_list, "must be a list");
    for (size_t i = 0; !*top->error && i < json_array_size(list); i++) {
        kiln_location at_entry = kiln_at_index(&at_list, i);
        if (read)
            read(&at_entry, json_array_get(list, i), r);
        else
            kiln_check_keys(&at_entry, json_array_get(list, i), item_keys);
    }
}

static int is_winners_file(const struct dirent *item)
{
    return fnmatch("*.tuned", item->d_name, FNM_PERIOD) == 0;
}

static void find_winners(const char *path, clkiln_manifest *manifest, clkiln_error **error)
{
    int folder_length = (int)(kiln_base_name(path) - path);
    char *folder = kiln_format("%.*s.", folder_length, path);
    struct dirent **items = NULL;
    int count = folder ? scandir(folder, &items, is_winners_file, alphasort) : -1;
    manifest->winners.failed = count < 0 && errno == ENOMEM;
    for (int i = 0; i < count; i++) {
        kiln_buffer_printf(&manifest->winners, "%.*s%s%c", folder_length, path, items[i]->d_name, '\0');
        free(items[i]);
    }
    kiln_buffer_check(&manifest->winners, error);
    free(items);
    free(folder);
}

json_t *kiln_manifest_parse(kiln_bytes text, const char *path, clkiln_error **error)
{
    size_t mark = kiln_bytes_start_with(text, "\xef\xbb\xbf") ? 3 : 0;
    json_error_t where;
    json_t *document = json_loadb(text.data + mark, text.size - mark, JSON_REJECT_DUPLICATES, &where);
    if (!document && memchr(text.data, '\0', text.size))
        kiln_raise(error, CLKILN_ERROR_INVALID, "%s is UTF-16 or not text; save it as UTF-8", path);
    else if (!document)
        kiln_raise(error, CLKILN_ERROR_INVALID, "%s:%d:%d: %s", path, where.line, where.column, where.text);
    return document;
}

static void read_file(const kiln_location *top, const reading *r)
{
    kiln_buffer text = {0};
    if (kiln_read_file(top->path, KILN_MAX_MANIFEST_BYTES, &text))
        r->manifest->document = kiln_manifest_parse(kiln_buffer_bytes(&text), top->path, top->error);
    else if (errno == EFBIG)
        kiln_raise(top->error, CLKILN_ERROR_LIMIT, "%s is over the limit of %d MiB", top->path,
                   KILN_MAX_MANIFEST_BYTES >> 20);
    else
        kiln_raise_errno(top->error, "cannot read %s", top->path);
    kiln_buffer_free(&text);
    if (*top->error || !kiln_check_keys(top, r->manifest->document, "programs, primitives, recorded_on, omitted"))
        return;
    if (json_object_size(r->manifest->document) == 0)
        kiln_refuse(top, "needs a list of \"programs\" or of \"primitives\"");
    read_list(top, "recorded_on", "device, type", NULL, r);
    read_list(top, "omitted", "program, reason", NULL, r);
    read_list(top, "programs", NULL, add_program, r);
    read_list(top, "primitives", NULL, add_primitives, r);
    find_winners(top->path, r->manifest, top->error);
}

/* A list of the words between the commas, or NULL if memory runs out. */
static json_t *split_words(const char *text)
{
    json_t *words = json_array();
    char *copy = strdup(text), *rest = copy;
    bool is_complete = copy;
    while (rest)
        is_complete &= json_array_append_new(words, kiln_json_text(strsep(&rest, ","))) == 0;
    free(copy);
    if (is_complete)
        return words;
    json_decref(words);
    return NULL;
}

static void add_described_primitives(const clkiln_manifest_desc *desc, const reading *r, clkiln_error **error)
{
    kiln_primitives_entry entry = {
        .names = split_words(desc->primitives),
        .types = split_words(desc->types),
        .variants = 1,
        .model = {.rows = desc->rows ? desc->rows : DEFAULT_ROWS, .cols = desc->cols ? desc->cols : DEFAULT_COLS}};
    if (entry.names && entry.types)
        r->add_primitives(&(kiln_location){.error = error}, &entry, r->manifest);
    else
        kiln_raise_memory(error);
    json_decref(entry.names);
    json_decref(entry.types);
}

clkiln_manifest *kiln_manifest_read(const clkiln_manifest_desc *desc, kiln_add_primitives_fn add, clkiln_error **error)
{
    const reading r = {calloc(1, sizeof *r.manifest), add};
    if (r.manifest)
        *r.manifest = (clkiln_manifest){.refs = 1, .generated = json_object()};
    if (!r.manifest || !r.manifest->generated)
        kiln_raise_memory(error);
    else if (desc->path)
        read_file(&(kiln_location){.path = desc->path, .error = error}, &r);
    if (!*error && desc->primitives)
        add_described_primitives(desc, &r, error);
    if (!*error)
        return r.manifest;
    clkiln_manifest_unref(r.manifest);
    return NULL;
}
