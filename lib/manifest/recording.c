#include "manifest/recording.h"

#include "base/file.h"
#include "manifest/read.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define MANIFEST "manifest.json"
#define SOURCES "sources"

enum {
    LOCK_WAIT_MS = 10000,
    MAX_TEXT_PATH = 128
};

typedef struct recording {
    int folder, lock;
} recording;

/* What to add to the manifest, unless it is there. Each may be NULL. */
typedef struct additions {
    json_t *recorded_on, *omitted, *program, *launch;
} additions;

/* Makes the folder, and locks it against other recorders. Close it either way. */
static clkiln_status open_recording(const char *path, recording *opened, clkiln_error **error)
{
    char *sources = kiln_format("%s/" SOURCES, path);
    int folder = sources && kiln_make_folders(sources, 0755) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    int lock = folder >= 0 ? openat(folder, SOURCES "/.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    bool is_ready = lock >= 0 && faccessat(folder, ".", W_OK, AT_EACCESS) == 0 &&
                    faccessat(folder, SOURCES, W_OK, AT_EACCESS) == 0 && kiln_lock(lock, 0, LOCK_WAIT_MS);
    clkiln_status status = is_ready ? CLKILN_OK : KILN_FAIL_ERRNO(error, "cannot write in %s", path);
    *opened = (recording){folder, lock};
    free(sources);
    return status;
}

static void close_recording(const recording *r)
{
    kiln_unlock(r->lock);
    kiln_close(r->folder);
}

static clkiln_status rewrite_file(const recording *r, const char *name, kiln_rewrite_fn rewrite, const void *user,
                                  clkiln_error **error)
{
    kiln_buffer old = {0}, rewritten = {0};
    int fd = openat(r->folder, name, O_RDONLY | O_CLOEXEC);
    bool is_read = fd < 0 ? errno == ENOENT : kiln_read_all(fd, KILN_MAX_MANIFEST_BYTES, &old);
    clkiln_status status =
        is_read ? rewrite(user, &old, &rewritten, error) : KILN_FAIL_ERRNO(error, "cannot read %s", name);
    if (status == CLKILN_OK && !kiln_bytes_equal(kiln_buffer_bytes(&old), kiln_buffer_bytes(&rewritten)) &&
        !kiln_replace_file(r->folder, name, kiln_buffer_bytes(&rewritten), 0644))
        status = KILN_FAIL_ERRNO(error, "cannot write %s", name);
    kiln_close(fd);
    kiln_buffer_free(&old);
    kiln_buffer_free(&rewritten);
    return status;
}

clkiln_status kiln_recording_rewrite(const char *folder, const char *name, kiln_rewrite_fn rewrite, const void *user,
                                     clkiln_error **error)
{
    recording r;
    clkiln_status status = open_recording(folder, &r, error);
    if (status == CLKILN_OK)
        status = rewrite_file(&r, name, rewrite, user, error);
    close_recording(&r);
    return status;
}

/* A manifest that a person wrote is left alone. One that 0.1.0 recorded has only programs, with recorded sources. */
static bool is_recording(const json_t *manifest)
{
    const json_t *programs = json_object_get(manifest, "programs");
    if (json_object_get(manifest, "recorded_on") || json_object_get(manifest, "omitted"))
        return true;
    for (size_t i = 0; i < json_array_size(programs); i++) {
        const char *source =
            json_string_value(json_array_get(json_object_get(json_array_get(programs, i), "source"), 0));
        if (!source || kiln_recorded_name(source) == source)
            return false;
    }
    return json_is_array(programs) && json_object_size(manifest) == 1;
}

/* Whether the other has all that the item has. A program's launches are not yet in the item. */
static bool matches(json_t *item, const json_t *other)
{
    const char *key;
    json_t *value;
    json_object_foreach(item, key, value)
        if (!json_equal(value, json_object_get(other, key)))
            return false;
    return json_object_size(other) - (json_object_get(other, "launches") != NULL) == json_object_size(item);
}

typedef struct editing {
    bool is_changed, has_failed;
} editing;

/* The list under a key. It is made if there is none, and made around a value that stands alone. */
static json_t *list_at(editing *e, json_t *object, const char *key)
{
    json_t *list = json_object_get(object, key);
    if (!json_is_array(list))
        e->has_failed |= json_object_set_new(object, key, json_pack("[O*]", list)) != 0;
    return json_object_get(object, key);
}

/* Returns the item as the list holds it. */
static json_t *add_item(editing *e, json_t *list, json_t *item, bool at_front)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (matches(item, json_array_get(list, i)))
            return json_array_get(list, i);
    e->is_changed = true;
    e->has_failed |= json_array_insert(list, at_front ? 0 : json_array_size(list), item) != 0;
    return item;
}

static clkiln_status add_to_manifest(const void *user, const kiln_buffer *old, kiln_buffer *rewritten,
                                     clkiln_error **error)
{
    const additions *add = user;
    json_t *manifest =
        old->size ? kiln_manifest_parse(kiln_buffer_bytes(old), MANIFEST, NULL) : json_pack("{s[]}", "programs");
    if (old->size && !is_recording(manifest)) {
        json_decref(manifest);
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "its " MANIFEST " is not a recording; record into another folder");
    }
    editing e = {0};
    if (add->recorded_on)
        add_item(&e, list_at(&e, manifest, "recorded_on"), add->recorded_on, false);
    if (add->omitted)
        add_item(&e, list_at(&e, manifest, "omitted"), add->omitted, false);
    if (add->program) {
        json_t *launches =
            list_at(&e, add_item(&e, list_at(&e, manifest, "programs"), add->program, false), "launches");
        if (add->launch)
            add_item(&e, launches, add->launch, true);
    }
    if (e.is_changed) {
        kiln_json_dump(rewritten, e.has_failed ? NULL : manifest, JSON_INDENT(2));
        kiln_buffer_puts(rewritten, "\n");
    } else {
        kiln_buffer_add(rewritten, old->data, old->size);
    }
    json_decref(manifest);
    return kiln_buffer_check(rewritten, error);
}

clkiln_status kiln_recording_check(const char *folder, clkiln_error **error)
{
    return kiln_recording_rewrite(folder, MANIFEST, add_to_manifest, &(additions){0}, error);
}

/* Stores a text once, under a name that starts with its hash, and returns that path. */
static json_t *store_text(const recording *r, const clkiln_text *text, clkiln_error **error)
{
    kiln_bytes bytes = {text->text, text->size};
    kiln_buffer path = {0};
    kiln_buffer_printf(&path, SOURCES "/%.16s-", kiln_hash_to_name(kiln_hash_bytes(bytes)).text);
    for (const char *at = kiln_base_name(text->name); *at && path.size < MAX_TEXT_PATH; at++)
        if (strchr("._-", *at) || (*at >= '0' && *at <= '9') || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z'))
            kiln_buffer_add(&path, at, 1);
    if (kiln_buffer_check(&path, error) == CLKILN_OK && faccessat(r->folder, path.data, R_OK, 0) != 0 &&
        !kiln_replace_file(r->folder, path.data, bytes, 0644))
        kiln_raise_errno(error, "cannot write %s", path.data);
    json_t *stored = json_string(kiln_buffer_text(&path));
    kiln_buffer_free(&path);
    return stored;
}

/* For text that must come back from the manifest unchanged. */
static const char *exact(const char *text, const char *what, clkiln_error **error)
{
    if (kiln_utf8_span(kiln_bytes_of(text)) < strlen(text))
        kiln_raise(error, CLKILN_ERROR_UNSUPPORTED, "a manifest holds only UTF-8, and %s '%s' is not", what, text);
    return text;
}

/* Stores the program's texts, and returns its entry without the launches. */
static json_t *describe_program(const recording *r, const kiln_recorded_program *program, clkiln_error **error)
{
    clkiln_program_source *bundle = kiln_unit_bundle(program->unit, error);
    if (!bundle)
        return NULL;
    const clkiln_program_source_desc *contents = &bundle->contents;
    json_t *sources = json_array(), *headers = json_object();
    for (size_t i = 0; !*error && i < contents->piece_count; i++)
        if (json_array_append_new(sources, store_text(r, &contents->pieces[i], error)) != 0)
            kiln_raise_memory(error);
    for (size_t i = 0; !*error && i < contents->header_count; i++) {
        const clkiln_text *header = &contents->headers[i];
        json_t *value = header->same_as ? json_pack("{ss}", "same_as", header->same_as) : store_text(r, header, error);
        if (json_object_set_new(headers, exact(header->name, "the header's name", error), value) != 0)
            kiln_raise_memory(error);
    }
    const char *options = exact(kiln_buffer_text(&program->unit->options.canonical), "the text of the options", error);
    json_t *entry = json_pack("{so so ss}", "source", sources, "headers", headers, "options", options);
    if (!entry || (program->generated_for &&
                   json_object_set_new(entry, "generated_for", kiln_json_text(program->generated_for)) != 0))
        kiln_raise_memory(error);
    clkiln_program_source_unref(bundle);
    return entry;
}

static json_t *describe_launch(const clkiln_planned_launch *launch)
{
    json_t *kernel = launch->kernel ? kiln_json_text(launch->kernel) : NULL;
    if (launch->kernel && !kernel)
        return NULL;
    if (!launch->local[0])
        return json_pack("{so* ss}", "kernel", kernel, "local", "unknown");
    return json_pack("{so s[III] so*}", "kernel", kernel, "local", (json_int_t)launch->local[0],
                     (json_int_t)launch->local[1], (json_int_t)launch->local[2], "offset",
                     launch->offset ? json_true() : NULL);
}

static void add_program(const recording *r, const kiln_recorded_program *program, clkiln_error **error)
{
    additions add = {.recorded_on =
                         json_pack("{so ss}", "device", kiln_json_text(program->device), "type", program->device_type),
                     .program = describe_program(r, program, error),
                     .launch = program->launch ? describe_launch(program->launch) : NULL};
    if (!add.recorded_on || (program->launch && !add.launch))
        kiln_raise_memory(error);
    if (*error) {
        /* So that precompiling can say what the recording lacks. */
        add.omitted = json_pack("{so so}", "program", kiln_json_text(kiln_unit_title(program->unit)), "reason",
                                kiln_json_text(clkiln_error_message(*error)));
        rewrite_file(r, MANIFEST, add_to_manifest, &(additions){.omitted = add.omitted}, NULL);
    } else {
        rewrite_file(r, MANIFEST, add_to_manifest, &add, error);
    }
    json_decref(add.recorded_on);
    json_decref(add.omitted);
    json_decref(add.program);
    json_decref(add.launch);
}

clkiln_status kiln_recording_add(const char *folder, const kiln_recorded_program *program, clkiln_error **error)
{
    clkiln_error *trouble = NULL;
    recording r;
    if (open_recording(folder, &r, &trouble) == CLKILN_OK)
        add_program(&r, program, &trouble);
    close_recording(&r);
    return kiln_forward(error, trouble);
}
