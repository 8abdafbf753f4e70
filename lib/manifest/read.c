#include "manifest/read.h"

#include "base/file.h"
#include "source/options.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

/* Paths in a manifest start from its own folder. The result is for the caller to free. */
static char *path_beside(const kiln_location *at, const char *name)
{
    char *path = kiln_format("%.*s%s", *name == '/' ? 0 : (int)(kiln_base_name(at->path) - at->path), at->path, name);
    if (!path)
        kiln_raise_memory(at->error);
    return path;
}

static bool is_path(const kiln_location *at, const json_t *value)
{
    return json_string_length(value) || kiln_refuse(at, "must be a path, as a string");
}

static char *path_from(const kiln_location *at, const json_t *value)
{
    return is_path(at, value) ? path_beside(at, json_string_value(value)) : NULL;
}

/* For a path that is opened only later, when the working folder may be another. Takes over the path, which may be NULL.
 */
static char *make_absolute(const kiln_location *at, char *path)
{
    char *absolute = path ? kiln_absolute_path(path) : NULL;
    if (!absolute)
        kiln_raise_memory(at->error);
    free(path);
    return absolute;
}

static char *locate_text(void *unused, const kiln_location *at, const char *name, clkiln_text *text)
{
    (void)unused;
    char *path = path_beside(at, name);
    text->path = path;
    return path;
}

/* texts has room for the pieces and then the headers, and held receives what they point to. */
static void read_texts(const kiln_location *at, json_t *entry, kiln_load_text_fn load, void *user, clkiln_text *texts,
                       char **held)
{
    json_t *sources = json_object_get(entry, "source"), *headers = json_object_get(entry, "headers"), *value;
    const kiln_location *at_source = KILN_AT_KEY(at, "source"), *at_headers = KILN_AT_KEY(at, "headers");
    size_t count = 0;
    for (; count < kiln_item_count(sources); count++)
        if (is_path(at_source, value = kiln_item_at(sources, count)))
            held[count] = load(user, at_source, json_string_value(value), &texts[count]);
    if (headers && !json_is_object(headers))
        kiln_refuse(at_headers, "must be an object from #include names to paths");
    const char *name;
    json_object_foreach(headers, name, value) {
        const kiln_location *at_header = KILN_AT_KEY(at_headers, name);
        texts[count].name = name;
        if (json_is_object(value) && kiln_check_keys(at_header, value, "same_as"))
            texts[count].same_as = kiln_json_get(value, "same_as");
        else if (is_path(at_header, value))
            held[count] = load(user, at_header, json_string_value(value), &texts[count]);
        count++;
    }
}

clkiln_program_source *kiln_read_source(const kiln_location *at, json_t *entry, kiln_load_text_fn load, void *user)
{
    size_t piece_count = kiln_item_count(json_object_get(entry, "source"));
    size_t header_count = json_object_size(json_object_get(entry, "headers"));
    if (piece_count == 0) {
        kiln_refuse(at, "needs a \"source\"");
        return NULL;
    }
    clkiln_text *texts = calloc(piece_count + header_count, sizeof *texts);
    char **held = calloc(piece_count + header_count, sizeof(char *));
    if (texts && held)
        read_texts(at, entry, load, user, texts, held);
    else
        kiln_raise_memory(at->error);
    clkiln_error *trouble = NULL;
    clkiln_program_source *source = NULL;
    if (texts && !*at->error)
        source = clkiln_program_source_new_pieces(CLKILN_PROGRAM_SOURCE(.pieces = texts, .piece_count = piece_count,
                                                                        .headers = texts + piece_count,
                                                                        .header_count = header_count),
                                                  &trouble);
    for (size_t i = 0; held && i < piece_count + header_count; i++)
        free(held[i]);
    free(held);
    free(texts);
    kiln_relay(KILN_AT_KEY(at, "source"), trouble);
    return source;
}

static bool read_source(const kiln_location *at, json_t *entry, kiln_manifest_program *program)
{
    json_t *sources = json_object_get(entry, "source");
    program->source = kiln_read_source(at, entry, locate_text, NULL);
    program->title = json_string_value(kiln_item_at(sources, kiln_item_count(sources) - 1));
    return program->source;
}

bool kiln_names_folder(const char *text)
{
    kiln_options options;
    if (kiln_options_parse(text, &options, NULL) != CLKILN_OK)
        return false;
    bool has_folder = options.folders.size;
    kiln_options_free(&options);
    return has_folder;
}

clkiln_options *kiln_read_options(const kiln_location *at, json_t *entry)
{
    json_t *folders = json_object_get(entry, "include"), *given = json_object_get(entry, "options");
    const char *text = given ? json_string_value(given) : "";
    clkiln_error *trouble = NULL;
    clkiln_options *options = clkiln_options_new(at->error);
    if (!text)
        kiln_refuse(KILN_AT_KEY(at, "options"), "must be one string");
    else if (kiln_names_folder(text))
        kiln_refuse(KILN_AT_KEY(at, "options"),
                    "must have no -I; list that folder under \"include\", relative to the manifest");
    for (size_t i = 0; !*at->error && i < kiln_item_count(folders); i++) {
        char *folder = make_absolute(at, path_from(KILN_AT_KEY(at, "include"), kiln_item_at(folders, i)));
        if (folder)
            clkiln_options_include(options, folder, &trouble);
        free(folder);
    }
    if (!*at->error)
        clkiln_options_add(options, text, &trouble);
    kiln_relay(KILN_AT_KEY(at, "options"), trouble);
    return options;
}

static bool check_values(const kiln_location *at, json_t *values, kiln_check_value_fn check, const void *user)
{
    clkiln_error *trouble = NULL;
    if (kiln_item_count(values) == 0)
        return kiln_refuse(at, "is an empty list, which would build nothing");
    for (size_t i = 0; !trouble && i < kiln_item_count(values); i++) {
        const json_t *value = kiln_item_at(values, i);
        if (json_is_array(value) || json_is_object(value))
            return kiln_refuse(at, "must be a string, a number, true, false, null, or a list of those");
        kiln_buffer text = {0};
        kiln_spell_value(&text, value);
        if (kiln_buffer_check(&text, &trouble) == CLKILN_OK)
            check(user, at->key, text.data, &trouble);
        kiln_buffer_free(&text);
    }
    return kiln_relay(at, trouble);
}

bool kiln_read_variants(const kiln_location *at, json_t *lists, kiln_check_value_fn check, const void *user,
                        size_t *variants)
{
    const char *name;
    json_t *values;
    *variants = 1;
    if (lists && !json_is_object(lists))
        return kiln_refuse(at, "must be an object from names to values or lists of values");
    json_object_foreach(lists, name, values) {
        if (!check_values(KILN_AT_KEY(at, name), values, check, user))
            return false;
        if (kiln_item_count(values) > CLKILN_MAX_MANIFEST_VARIANTS / *variants)
            return kiln_refuse(at, "multiply to more than %d variants", CLKILN_MAX_MANIFEST_VARIANTS);
        *variants *= kiln_item_count(values);
    }
    return true;
}

static void check_define(const void *unused, const char *name, const char *text, clkiln_error **error)
{
    (void)unused;
    clkiln_options *scratch = clkiln_options_new(error);
    clkiln_options_define(scratch, name, text, error);
    clkiln_options_unref(scratch);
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
    bool has_offset;
    launch->kernel = json_string_value(json_object_get(entry, "kernel"));
    if (!launch->kernel)
        return kiln_refuse(at, "needs a \"kernel\", as a string");
    if (!kiln_read_flag(at, entry, "offset", &has_offset))
        return false;
    launch->offset = has_offset;
    for (size_t axis = 0; local && (axis == 0 || axis < kiln_item_count(local)); axis++) {
        json_int_t size = json_integer_value(kiln_item_at(local, axis));
        if (axis == 3 || size < 1 || size > INT32_MAX)
            return kiln_refuse(KILN_AT_KEY(at, "local"), "must be one to three positive integers, as in [64, 4]");
        launch->local[axis] = (size_t)size;
    }
    return true;
}

/* 0.1.0 recorded the programs that it generated with no word of their target. */
static bool read_target(const kiln_location *at, const json_t *target, kiln_manifest_program *program)
{
    const char *name = kiln_recorded_name(program->title);
    bool is_generated =
        name != program->title && fnmatch("clkiln-*.cl", name, 0) == 0 && strcmp(name, "clkiln-fill.cl") != 0;
    program->generated_for = target ? json_string_value(target) : is_generated ? "an earlier version of clkiln" : NULL;
    return !target || program->generated_for || kiln_refuse(KILN_AT_KEY(at, "generated_for"), "must be a string");
}

static bool read_launches(const kiln_location *at, json_t *launches, bool has_no_other, kiln_manifest_program *program)
{
    program->launches = calloc(kiln_item_count(launches) + 1, sizeof *program->launches);
    if (!program->launches)
        kiln_raise_memory(at->error);
    else if (has_no_other && kiln_item_count(launches) == 0)
        program->launches[program->launch_count++].kernel = "";
    program->has_unknown_launches = launches && kiln_item_count(launches) == 0 && !has_no_other;
    for (size_t i = 0; program->launches && !*at->error && i < kiln_item_count(launches); i++)
        read_launch(KILN_AT_INDEX(at, i), kiln_item_at(launches, i), program);
    return !*at->error;
}

static void read_program(const kiln_location *at, json_t *entry, clkiln_manifest *manifest)
{
    kiln_manifest_program program = {.defines = json_object_get(entry, "defines"),
                                     .options = kiln_read_options(at, entry)};
    size_t variants = 0;
    bool has_no_other = false;
    if (!*at->error && kiln_read_flag(at, entry, "no_other_launches", &has_no_other) &&
        kiln_read_variants(KILN_AT_KEY(at, "defines"), program.defines, check_define, NULL, &variants) &&
        read_launches(KILN_AT_KEY(at, "launches"), json_object_get(entry, "launches"), has_no_other, &program) &&
        read_source(at, entry, &program) && read_target(at, json_object_get(entry, "generated_for"), &program) &&
        program.generated_for) {
        json_t *one = json_pack("{s{sn}}", kiln_recorded_name(program.title), program.generated_for);
        if (json_object_update_recursive(manifest->generated, one) != 0)
            kiln_raise_memory(at->error);
        json_decref(one);
    }
    kiln_manifest_add(at, manifest, &program, variants);
}

void kiln_read_list(const kiln_location *top, clkiln_manifest *manifest, const char *key, const char *item_keys,
                    void (*read)(const kiln_location *at, json_t *item, clkiln_manifest *manifest))
{
    const kiln_location *at = KILN_AT_KEY(top, key);
    json_t *list = json_object_get(manifest->document, key);
    if (list && !json_is_array(list))
        kiln_refuse(at, "must be a list");
    for (size_t i = 0; !*at->error && i < json_array_size(list); i++)
        if ((!item_keys || kiln_check_keys(KILN_AT_INDEX(at, i), json_array_get(list, i), item_keys)) && read)
            read(KILN_AT_INDEX(at, i), json_array_get(list, i), manifest);
}

static int is_winners_file(const struct dirent *item)
{
    return fnmatch("*.tuned", item->d_name, FNM_PERIOD) == 0;
}

static void find_winners(const kiln_location *top, clkiln_manifest *manifest)
{
    char *folder = make_absolute(top, path_beside(top, ""));
    struct dirent **items = NULL;
    int count = folder ? scandir(folder, &items, is_winners_file, alphasort) : 0;
    manifest->winners.failed = count < 0 && errno == ENOMEM;
    for (int i = 0; i < count; i++) {
        kiln_buffer_printf(&manifest->winners, "%s%s%c", folder, items[i]->d_name, '\0');
        free(items[i]);
    }
    kiln_buffer_check(&manifest->winners, top->error);
    free(items);
    free(folder);
}

/* The journal is read first. If a recorder removes it meanwhile, the manifest has its additions by then. */
static json_t *read_document(const kiln_location *top)
{
    kiln_buffer text = {0}, journal = {0};
    char *journal_path = path_beside(top, KILN_JOURNAL);
    int journal_cause = journal_path && !kiln_read_file(journal_path, KILN_MAX_MANIFEST_BYTES, &journal) ? errno : 0;
    json_t *document = NULL;
    if (kiln_read_file(top->path, KILN_MAX_MANIFEST_BYTES, &text))
        document = kiln_document_parse(kiln_buffer_bytes(&text), top->path, top->error);
    else if (errno == EFBIG)
        kiln_raise(top->error, CLKILN_ERROR_LIMIT, "%s is over the limit of %d MiB", top->path,
                   KILN_MAX_MANIFEST_BYTES >> 20);
    else
        kiln_raise_errno(top->error, "cannot read %s", top->path);
    if (kiln_document_is_recording(document)) {
        errno = journal_cause;
        if (errno && errno != ENOENT && errno != ENOTDIR)
            kiln_raise_errno(top->error, "cannot read %s", journal_path);
        kiln_document_merge(document, kiln_buffer_bytes(&journal), top->error);
    }
    kiln_buffer_free(&text);
    kiln_buffer_free(&journal);
    free(journal_path);
    return document;
}

size_t kiln_read_format(const kiln_location *top, const json_t *document, size_t newest)
{
    size_t format = kiln_read_size(top, document, "format");
    if (format > newest)
        kiln_raise(top->error, CLKILN_ERROR_UNSUPPORTED,
                   "%s has format %zu, and this version of clkiln reads up to %zu", top->path, format, newest);
    return format;
}

void kiln_manifest_read(const kiln_location *top, clkiln_manifest *manifest)
{
    manifest->document = read_document(top);
    manifest->path = kiln_allocated(kiln_absolute_path(top->path), top->error);
    kiln_read_format(top, manifest->document, KILN_MANIFEST_FORMAT);
    if (*top->error ||
        !kiln_check_keys(top, manifest->document, "programs, primitives, calls, graphs, format, recorded_on, omitted"))
        return;
    if (json_object_size(manifest->document) == 0)
        kiln_refuse(top, "needs a list of \"programs\", \"primitives\", \"calls\" or \"graphs\"");
    kiln_read_list(top, manifest, "recorded_on", "device, type", NULL);
    kiln_read_list(top, manifest, "omitted", "program, reason", NULL);
    kiln_read_list(top, manifest, "programs",
                   "source, include, headers, options, defines, launches, no_other_launches, generated_for",
                   read_program);
    find_winners(top, manifest);
}
