/* Writing the manifest of what an application builds and launches.
 *
 * The manifest has a program a line, so that it can be added to without parsing it. It is whole after every change, for
 * the application may never release its context, and several processes may share it. Each text is stored once, under a
 * name that starts with its hash.
 */
#include "program/record.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define MANIFEST "manifest.json"
#define SOURCES "sources"
#define HEAD "{\"programs\": [\n"
#define TAIL "\n]}\n"

enum {
    LOCK_WAIT_MS = 10000,
    MAX_FILE = 1 << 28
};

static bool save_text(int folder, const clkiln_text *text, kiln_buffer *line)
{
    kiln_bytes bytes = {text->text, text->size};
    kiln_buffer path = {0};
    kiln_buffer_printf(&path, SOURCES "/%.16s-", kiln_hash_to_name(kiln_hash_bytes(bytes)).text);
    for (const char *at = kiln_base_name(text->name); *at && path.size < 128; at++)
        if (strchr("._-", *at) || (*at >= '0' && *at <= '9') || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z'))
            kiln_buffer_add(&path, at, 1);
    kiln_buffer_json(line, kiln_buffer_bytes(&path));
    bool saved = !path.failed &&
                 (faccessat(folder, path.data, R_OK, 0) == 0 || kiln_replace_file(folder, path.data, bytes, 0644));
    kiln_buffer_free(&path);
    return saved;
}

/* The program's line, up to where its launches start. */
static bool describe(int folder, const clkiln_program_source_desc *contents, const kiln_unit *unit, kiln_buffer *line)
{
    bool saved = true;
    kiln_buffer_puts(line, "  {\"source\": [");
    for (size_t i = 0; saved && i < contents->piece_count; i++) {
        kiln_buffer_puts(line, i ? ", " : "");
        saved = save_text(folder, &contents->pieces[i], line);
    }
    kiln_buffer_puts(line, "], \"headers\": {");
    for (size_t i = 0; saved && i < contents->header_count; i++) {
        const clkiln_text *header = &contents->headers[i];
        kiln_buffer_puts(line, i ? ", " : "");
        kiln_buffer_json(line, kiln_bytes_of(header->name));
        kiln_buffer_puts(line, header->same_as ? ": {\"same_as\": " : ": ");
        if (header->same_as)
            kiln_buffer_json(line, kiln_bytes_of(header->same_as));
        else
            saved = save_text(folder, header, line);
        kiln_buffer_puts(line, header->same_as ? "}" : "");
    }
    kiln_buffer_puts(line, "}, \"options\": ");
    kiln_buffer_json(line, kiln_buffer_bytes(&unit->options.canonical));
    kiln_buffer_puts(line, ", \"launches\": [");
    return saved;
}

static void insert(kiln_buffer *text, size_t at, const char *more)
{
    kiln_bytes added = kiln_bytes_of(more);
    size_t after = text->size - at;
    if (kiln_buffer_extend(text, added.size)) {
        memmove(text->data + at + added.size, text->data + at, after);
        memcpy(text->data + at, added.data, added.size);
    }
}

static void merge(kiln_buffer *manifest, const char *line, const char *launch)
{
    if (!strstr(manifest->data, line)) {
        size_t end = manifest->size - strlen(TAIL);
        insert(manifest, end, "]}");
        insert(manifest, end, line);
        insert(manifest, end, end > strlen(HEAD) ? ",\n" : "");
    }
    if (!*launch || manifest->failed)
        return;
    const char *launches = strstr(manifest->data, line) + strlen(line);
    size_t at = (size_t)(launches - manifest->data);
    if (!memmem(launches, strcspn(launches, "\n"), launch, strlen(launch))) {
        insert(manifest, at, *launches == ']' ? "" : ", ");
        insert(manifest, at, launch);
    }
}

typedef struct addition {
    const char *line, *launch;
} addition;

static clkiln_status add_to_manifest(const void *user, const kiln_buffer *old, kiln_buffer *manifest,
                                     clkiln_error **error)
{
    const addition *added = user;
    if (old->size && (old->size < strlen(HEAD TAIL) || !kiln_bytes_start_with(kiln_buffer_bytes(old), HEAD) ||
                      strcmp(old->data + old->size - strlen(TAIL), TAIL) != 0))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, MANIFEST " is not as clkiln wrote it; record to another folder");
    kiln_buffer_puts(manifest, old->size ? old->data : HEAD TAIL);
    if (!manifest->failed)
        merge(manifest, added->line, added->launch);
    return kiln_buffer_check(manifest, error);
}

/* The folder, locked against other recorders. */
typedef struct recording {
    int folder, lock;
} recording;

static bool open_recording(const char *path, recording *r, clkiln_error **error)
{
    char *sources = kiln_format("%s/" SOURCES, path);
    r->folder = sources && kiln_make_folders(sources, 0755) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    r->lock = r->folder >= 0 ? openat(r->folder, SOURCES "/.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    bool locked = r->lock >= 0 && kiln_lock(r->lock, 0, LOCK_WAIT_MS);
    if (!locked)
        kiln_raise_errno(error, "cannot write there");
    free(sources);
    return locked;
}

static void close_recording(const recording *r)
{
    kiln_unlock(r->lock);
    kiln_close(r->folder);
}

static void update(const recording *r, const char *name, kiln_rewrite_fn rewrite, const void *user,
                   clkiln_error **error)
{
    kiln_buffer old = {0}, rewritten = {0};
    int fd = openat(r->folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0 ? errno != ENOENT : !kiln_read_all(fd, MAX_FILE, &old))
        kiln_raise_errno(error, "cannot read %s", name);
    else if (rewrite(user, &old, &rewritten, error) == CLKILN_OK &&
             !kiln_bytes_equal(kiln_buffer_bytes(&old), kiln_buffer_bytes(&rewritten)) &&
             !kiln_replace_file(r->folder, name, kiln_buffer_bytes(&rewritten), 0644))
        kiln_raise_errno(error, "cannot write %s", name);
    kiln_close(fd);
    kiln_buffer_free(&old);
    kiln_buffer_free(&rewritten);
}

static void record_in(const char *path, const kiln_unit *unit, const clkiln_program_source *bundle, const char *launch,
                      clkiln_error **error)
{
    kiln_buffer line = {0};
    recording r;
    if (open_recording(path, &r, error) && !describe(r.folder, &bundle->contents, unit, &line))
        kiln_raise_errno(error, "cannot write there");
    if (!*error && kiln_buffer_check(&line, error) == CLKILN_OK)
        update(&r, MANIFEST, add_to_manifest, &(addition){line.data, launch}, error);
    close_recording(&r);
    kiln_buffer_free(&line);
}

void kiln_record(const kiln_build *build, const kiln_kernel_shape *launch)
{
    const clkiln_context *context = build->context;
    const kiln_unit *unit = build->request.unit;
    if (!context->record_path || !unit || (launch && unit->open_reason))
        return;
    clkiln_error *trouble = NULL;
    kiln_buffer text = {0};
    if (launch && !launch->shape.local[0]) {
        kiln_raise(&trouble, CLKILN_ERROR_UNSUPPORTED, "the driver chose the work-group of %s; give it a .local",
                   launch->kernel);
    } else if (launch) {
        kiln_buffer_puts(&text, "{\"kernel\": ");
        kiln_buffer_json(&text, kiln_bytes_of(launch->kernel));
        kiln_buffer_printf(&text, ", \"local\": [%zu, %zu, %zu]%s}", launch->shape.local[0], launch->shape.local[1],
                           launch->shape.local[2], launch->shape.has_offset ? ", \"offset\": true" : "");
        kiln_buffer_check(&text, &trouble);
    }
    clkiln_program_source *bundle = trouble ? NULL : kiln_unit_bundle(unit, &trouble);
    if (bundle)
        record_in(context->record_path, unit, bundle, kiln_buffer_text(&text), &trouble);
    if (trouble)
        kiln_log(&context->logger, CLKILN_LOG_WARNING, "the recording in %s lacks %s%s: %s", context->record_path,
                 launch ? "a launch of " : "", kiln_unit_title(unit), clkiln_error_message(trouble));
    clkiln_program_source_unref(bundle);
    clkiln_error_free(trouble);
    kiln_buffer_free(&text);
}

void kiln_record_winner(const clkiln_context *context, const char *name, kiln_rewrite_fn add_winner, const void *user)
{
    if (!context->record_path)
        return;
    clkiln_error *trouble = NULL;
    recording r;
    if (open_recording(context->record_path, &r, &trouble))
        update(&r, name, add_winner, user, &trouble);
    close_recording(&r);
    if (trouble)
        kiln_log(&context->logger, CLKILN_LOG_WARNING, "the recording in %s lacks a winner: %s", context->record_path,
                 clkiln_error_message(trouble));
    clkiln_error_free(trouble);
}
