#include "manifest/recording.h"

#include "base/file.h"
#include "base/hash.h"
#include "manifest/document.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MANIFEST "manifest.json"
#define SOURCES "sources"

enum {
    LOCK_WAIT_MS = 10000,
    MAX_TEXT_PATH = 128,
    /* Up to this size, the manifest is rewritten for every addition. */
    SMALL_MANIFEST = 16384
};

clkiln_status kiln_recording_open(const char *path, kiln_recording *r, clkiln_error **error)
{
    char *sources = kiln_format("%s/" SOURCES, path);
    int folder = sources && kiln_make_folders(sources, 0755) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    int lock = folder >= 0 ? openat(folder, SOURCES "/.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    bool is_ready = lock >= 0 && faccessat(folder, ".", W_OK, AT_EACCESS) == 0 &&
                    faccessat(folder, SOURCES, W_OK, AT_EACCESS) == 0 && kiln_lock(lock, 0, LOCK_WAIT_MS);
    clkiln_status status = is_ready ? CLKILN_OK : KILN_FAIL_ERRNO(error, "cannot write in %s", path);
    *r = (kiln_recording){.folder = folder, .lock = lock};
    free(sources);
    return status;
}

void kiln_recording_close(const kiln_recording *r)
{
    kiln_unlock(r->lock);
    kiln_close(r->folder);
}

/* A file that does not exist counts as empty. */
static clkiln_status read_file(const kiln_recording *r, const char *name, kiln_buffer *contents, clkiln_error **error)
{
    int fd = openat(r->folder, name, O_RDONLY | O_CLOEXEC);
    bool is_read = fd < 0 ? errno == ENOENT : kiln_read_all(fd, KILN_MAX_MANIFEST_BYTES, contents);
    kiln_close(fd);
    return is_read ? CLKILN_OK : KILN_FAIL_ERRNO(error, "cannot read %s", name);
}

clkiln_status kiln_recording_rewrite(const kiln_recording *r, const char *name, kiln_rewrite_fn rewrite,
                                     const void *user, clkiln_error **error)
{
    kiln_buffer old = {0}, rewritten = {0};
    if (read_file(r, name, &old, error) == CLKILN_OK && rewrite(user, &old, &rewritten, error) == CLKILN_OK &&
        !kiln_bytes_equal(kiln_buffer_bytes(&old), kiln_buffer_bytes(&rewritten)) &&
        !kiln_replace_file(r->folder, name, kiln_buffer_bytes(&rewritten), 0644))
        kiln_raise_errno(error, "cannot write %s", name);
    kiln_buffer_free(&old);
    kiln_buffer_free(&rewritten);
    return kiln_stuck(error);
}

static clkiln_status merge(const void *journal, const kiln_buffer *old, kiln_buffer *rewritten, clkiln_error **error)
{
    json_t *manifest =
        old->size ? kiln_document_parse(kiln_buffer_bytes(old), MANIFEST, NULL) : json_pack("{s[]}", "programs");
    if (old->size && !kiln_document_is_recording(manifest)) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "its " MANIFEST " is not a recording; record into another folder");
    } else if (kiln_document_merge(manifest, kiln_buffer_bytes(journal), error)) {
        kiln_json_dump(rewritten, manifest, JSON_INDENT(2));
        kiln_buffer_puts(rewritten, "\n");
    } else {
        kiln_buffer_add(rewritten, old->data, old->size);
    }
    json_decref(manifest);
    kiln_buffer_check(rewritten, error);
    return kiln_stuck(error);
}

static off_t size_of(const kiln_recording *r, const char *name)
{
    struct stat info;
    return fstatat(r->folder, name, &info, 0) == 0 ? info.st_size : 0;
}

/* The journal is removed last, since merging it twice does no harm. If the manifest has been deleted, the user is
 * starting afresh, and the journal is not read. */
static void flush_with(const kiln_recording *r, kiln_bytes line, clkiln_error **error)
{
    kiln_buffer journal = {0};
    if (size_of(r, MANIFEST))
        read_file(r, KILN_JOURNAL, &journal, error);
    const char *last_newline = memrchr(kiln_buffer_text(&journal), '\n', journal.size);
    kiln_buffer_truncate(&journal, last_newline ? (size_t)(last_newline + 1 - journal.data) : 0);
    kiln_buffer_add(&journal, line.data, line.size);
    if (!*error && kiln_buffer_check(&journal, error) == CLKILN_OK &&
        kiln_recording_rewrite(r, MANIFEST, merge, &journal, error) == CLKILN_OK)
        unlinkat(r->folder, KILN_JOURNAL, 0);
    kiln_buffer_free(&journal);
}

void kiln_recording_flush(const kiln_recording *r, clkiln_error **error)
{
    flush_with(r, kiln_bytes_of(""), error);
}

/* Fails if the journal's last line is unfinished. */
static bool append_to_journal(const kiln_recording *r, off_t size, kiln_bytes line)
{
    char last;
    int fd = openat(r->folder, KILN_JOURNAL, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    bool can_append = size ? pread(fd, &last, 1, size - 1) == 1 && last == '\n' : fchmod(fd, 0644) == 0;
    bool is_appended = can_append && kiln_write_at(fd, size, line);
    kiln_close(fd);
    return is_appended;
}

/* The manifest is rewritten only when the journal has grown to its size, so the time stays in proportion to the number
 * of additions. */
void kiln_recording_add(const kiln_recording *r, const json_t *addition, clkiln_error **error)
{
    kiln_buffer line = {0};
    kiln_json_dump(&line, addition, JSON_COMPACT);
    kiln_buffer_puts(&line, "\n");
    kiln_buffer_check(&line, error);
    off_t manifest_size = size_of(r, MANIFEST), journal_size = size_of(r, KILN_JOURNAL);
    bool can_wait = manifest_size > SMALL_MANIFEST && journal_size < manifest_size;
    /* Only a recording may get a journal, and flushing checks that. */
    if (can_wait && journal_size == 0)
        kiln_recording_flush(r, error);
    if (!*error && !(can_wait && append_to_journal(r, journal_size, kiln_buffer_bytes(&line))))
        flush_with(r, kiln_buffer_bytes(&line), error);
    kiln_buffer_free(&line);
}

static json_t *store_text(const kiln_recording *r, const clkiln_text *text, clkiln_error **error)
{
    kiln_bytes bytes = {text->text, text->size};
    kiln_buffer path = {0};
    kiln_buffer_printf(&path, SOURCES "/%.16s-", kiln_hash_to_name(kiln_hash_bytes(bytes)).text);
    for (const char *at = kiln_base_name(text->name); *at && path.size < MAX_TEXT_PATH; at++)
        if (strchr("._-", *at) || (*at >= '0' && *at <= '9') || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z'))
            kiln_buffer_add(&path, at, 1);
    if (kiln_buffer_check(&path, error) == CLKILN_OK && faccessat(r->folder, path.data, R_OK, 0) != 0 &&
        !kiln_replace_file(r->folder, path.data, bytes, r->is_private ? 0600 : 0644))
        kiln_raise_errno(error, "cannot write %s", path.data);
    json_t *stored = json_string(kiln_buffer_text(&path));
    kiln_buffer_free(&path);
    return stored;
}

void kiln_recording_store_program(const kiln_recording *r, const clkiln_program_source *bundle, const char *options,
                                  json_t *entry, clkiln_error **error)
{
    const clkiln_program_source_desc *contents = clkiln_program_source_contents(bundle);
    json_t *sources = json_array(), *headers = json_object();
    for (size_t i = 0; !*error && i < contents->piece_count; i++)
        if (json_array_append_new(sources, store_text(r, &contents->pieces[i], error)) != 0)
            kiln_raise_memory(error);
    for (size_t i = 0; !*error && i < contents->header_count; i++) {
        const clkiln_text *header = &contents->headers[i];
        json_decref(kiln_exact_string(header->name, "the header's name", error));
        json_t *value = header->same_as ? json_pack("{ss}", "same_as", header->same_as) : store_text(r, header, error);
        if (json_object_set_new(headers, header->name, value) != 0)
            kiln_raise_memory(error);
    }
    json_t *text = kiln_exact_string(options, "the text of the options", error);
    if (json_object_update_new(entry, json_pack("{so so so}", "source", sources, "headers", headers, "options", text)))
        kiln_raise_memory(error);
}
