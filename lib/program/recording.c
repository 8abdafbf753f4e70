/* The manifest has an item a line, so that it can be added to without parsing it:
 *
 *   manifest = "{" (list ",\n")* list "}\n"          the last list is "programs"
 *   list     = '"' key '": [\n' items "\n]"          the items are separated by ",\n"
 */
#include "program/recording.h"

#include "base/file.h"
#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define MANIFEST "manifest.json"
#define SOURCES "sources"
#define LIST(key) "\"" key "\": [\n"
#define LIST_END "\n]"
#define TAIL LIST_END "}\n"

enum {
    LOCK_WAIT_MS = 10000,
    MAX_FILE = 1 << 28,
    MAX_TEXT_PATH = 128
};

clkiln_status kiln_recording_open(const char *path, kiln_recording *recording, clkiln_error **error)
{
    char *sources = kiln_format("%s/" SOURCES, path);
    int folder = sources && kiln_make_folders(sources, 0755) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    int lock = folder >= 0 ? openat(folder, SOURCES "/.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    bool is_ready = lock >= 0 && faccessat(folder, ".", W_OK, AT_EACCESS) == 0 &&
                    faccessat(folder, SOURCES, W_OK, AT_EACCESS) == 0 && kiln_lock(lock, 0, LOCK_WAIT_MS);
    clkiln_status status = is_ready ? CLKILN_OK : KILN_FAIL_ERRNO(error, "cannot write in %s", path);
    *recording = (kiln_recording){folder, lock};
    free(sources);
    return status;
}

void kiln_recording_close(const kiln_recording *recording)
{
    kiln_unlock(recording->lock);
    kiln_close(recording->folder);
}

clkiln_status kiln_recording_add_text(const kiln_recording *recording, const char *name, kiln_bytes text,
                                      kiln_buffer *json, clkiln_error **error)
{
    kiln_buffer path = {0};
    kiln_buffer_printf(&path, SOURCES "/%.16s-", kiln_hash_to_name(kiln_hash_bytes(text)).text);
    for (const char *at = kiln_base_name(name); *at && path.size < MAX_TEXT_PATH; at++)
        if (strchr("._-", *at) || (*at >= '0' && *at <= '9') || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z'))
            kiln_buffer_add(&path, at, 1);
    kiln_buffer_json(json, kiln_buffer_bytes(&path));
    clkiln_status status = kiln_buffer_check(&path, error);
    if (status == CLKILN_OK && faccessat(recording->folder, path.data, R_OK, 0) != 0 &&
        !kiln_replace_file(recording->folder, path.data, text, 0644))
        status = KILN_FAIL_ERRNO(error, "cannot write %s", path.data);
    kiln_buffer_free(&path);
    return status;
}

clkiln_status kiln_recording_rewrite(const kiln_recording *recording, const char *name, kiln_rewrite_fn rewrite,
                                     const void *user, clkiln_error **error)
{
    kiln_buffer old = {0}, rewritten = {0};
    int fd = openat(recording->folder, name, O_RDONLY | O_CLOEXEC);
    bool is_read = fd < 0 ? errno == ENOENT : kiln_read_all(fd, MAX_FILE, &old);
    clkiln_status status =
        is_read ? rewrite(user, &old, &rewritten, error) : KILN_FAIL_ERRNO(error, "cannot read %s", name);
    if (status == CLKILN_OK && !kiln_bytes_equal(kiln_buffer_bytes(&old), kiln_buffer_bytes(&rewritten)) &&
        !kiln_replace_file(recording->folder, name, kiln_buffer_bytes(&rewritten), 0644))
        status = KILN_FAIL_ERRNO(error, "cannot write %s", name);
    kiln_close(fd);
    kiln_buffer_free(&old);
    kiln_buffer_free(&rewritten);
    return status;
}

static void insert(kiln_buffer *text, size_t at, const char *addition)
{
    kiln_bytes added = kiln_bytes_of(addition);
    size_t after = text->size - at;
    if (kiln_buffer_extend(text, added.size)) {
        memmove(text->data + at + added.size, text->data + at, after);
        memcpy(text->data + at, added.data, added.size);
    }
}

static bool has_our_layout(const char *manifest)
{
    const char *programs = strstr(manifest, LIST("programs"));
    const char *end = programs ? strstr(programs + strlen(LIST("programs")), LIST_END) : NULL;
    return strncmp(manifest, "{\"", 2) == 0 && end && strcmp(end, TAIL) == 0;
}

/* Adds a line of start and rest to the list that opens with head, unless one has that start. Returns the offset at
 * which start ends. */
static size_t add_item(kiln_buffer *manifest, const char *head, const char *start, const char *rest)
{
    if (!manifest->failed && !strstr(manifest->data, head)) {
        insert(manifest, 1, LIST_END ",\n");
        insert(manifest, 1, head);
    }
    if (manifest->failed)
        return 0;
    const char *items = strstr(manifest->data, head) + strlen(head), *end = strstr(items - 1, LIST_END);
    const char *found = strstr(items, start);
    if (found && found < end)
        return (size_t)(found - manifest->data) + strlen(start);
    const char *separator = items + strspn(items, " \t\n") < end ? ",\n  " : "  ";
    size_t at = (size_t)(end - manifest->data);
    insert(manifest, at, rest);
    insert(manifest, at, start);
    insert(manifest, at, separator);
    return at + strlen(separator) + strlen(start);
}

static void add_launch(kiln_buffer *manifest, size_t at, const char *launch)
{
    const char *launches = manifest->data + at;
    if (!memmem(launches, strcspn(launches, "\n"), launch, strlen(launch))) {
        insert(manifest, at, *launches == ']' ? "" : ", ");
        insert(manifest, at, launch);
    }
}

static clkiln_status add_items(const void *user, const kiln_buffer *old, kiln_buffer *manifest, clkiln_error **error)
{
    const kiln_manifest_items *items = user;
    if (old->size && !has_our_layout(old->data))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, MANIFEST " is not as clkiln wrote it; record to another folder");
    kiln_buffer_add(manifest, old->data, old->size);
    if (!old->size && (items->recorded_on || items->omitted || items->program))
        kiln_buffer_puts(manifest, "{" LIST("programs") TAIL);
    if (items->recorded_on)
        add_item(manifest, LIST("recorded_on"), items->recorded_on, "");
    if (items->omitted)
        add_item(manifest, LIST("omitted"), items->omitted, "");
    size_t launches_at = items->program ? add_item(manifest, LIST("programs"), items->program, "]}") : 0;
    if (items->launch && !manifest->failed)
        add_launch(manifest, launches_at, items->launch);
    return kiln_buffer_check(manifest, error);
}

clkiln_status kiln_recording_add(const kiln_recording *recording, const kiln_manifest_items *items,
                                 clkiln_error **error)
{
    return kiln_recording_rewrite(recording, MANIFEST, add_items, items, error);
}
