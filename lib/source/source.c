#include "source/source.h"

#include "base/file.h"
#include "source/search.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

kiln_named_file *kiln_named_file_add(kiln_named_file **table, const char *name)
{
    size_t length = strlen(name);
    kiln_named_file *named = calloc(1, sizeof *named + length + 1);
    if (!named)
        return NULL;
    memcpy(named->name, name, length + 1);
    HASH_ADD_KEYPTR(hh, *table, named->name, length, named);
    if (KILN_ADDED(named))
        return named;
    free(named);
    return NULL;
}

static void free_named(kiln_named_file *named)
{
    if (named->owns_file)
        kiln_file_free(named->file);
    free(named);
}

void kiln_named_files_free(kiln_named_file **table)
{
    KILN_TABLE_FREE(*table, kiln_named_file, free_named);
}

static void add_components(kiln_buffer *out, kiln_bytes path)
{
    for (kiln_bytes part; kiln_bytes_split(&path, '/', &part);) {
        const char *last = kiln_base_name(kiln_buffer_text(out));
        if (kiln_bytes_are(part, "..") && *last && strcmp(last, "..") != 0) {
            size_t start = (size_t)(last - out->data);
            kiln_buffer_truncate(out, start > 1 ? start - 1 : start);
        } else if (part.size && !kiln_bytes_are(part, ".")) {
            kiln_buffer_printf(out, "%s%.*s", *last ? "/" : "", KILN_SHOW(part));
        }
    }
}

char *kiln_header_name(const char *beside, const char *name)
{
    kiln_buffer out = {0};
    if (!beside || *name == '/')
        beside = "";
    if (*name == '/' || *beside == '/')
        kiln_buffer_puts(&out, "/");
    add_components(&out, (kiln_bytes){beside, (size_t)(kiln_base_name(beside) - beside)});
    add_components(&out, kiln_bytes_of(name));
    return kiln_buffer_take(&out);
}

clkiln_status kiln_fail_too_large(const char *name, clkiln_error **error)
{
    return KILN_FAIL(error, CLKILN_ERROR_LIMIT,
                     "%s takes the program past %zu MiB of source; pass large tables in a matrix instead", name,
                     CLKILN_MAX_SOURCE_BYTES >> 20);
}

static clkiln_status read_from_disk(const char *path, size_t room, kiln_piece *piece, clkiln_error **error)
{
    kiln_buffer raw = {0};
    struct stat info;
    clkiln_status status = CLKILN_OK;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &info) != 0 || !kiln_read_all(fd, room, &raw)) {
        status = errno == EFBIG ? kiln_fail_too_large(path, error) : KILN_FAIL_ERRNO(error, "cannot read %s", path);
    } else {
        /* A pipe has no neighbours to include. */
        char *absolute = S_ISREG(info.st_mode) ? kiln_absolute_path(path) : NULL;
        if (absolute)
            piece->id = (kiln_file_id){info.st_dev, info.st_ino};
        if (absolute || !S_ISREG(info.st_mode))
            piece->file = kiln_file_new(kiln_buffer_bytes(&raw), path, absolute);
        free(absolute);
    }
    kiln_close(fd);
    kiln_buffer_free(&raw);
    return status;
}

static clkiln_status read_text(const clkiln_text *text, const char *default_name, size_t *room, kiln_piece *piece,
                               clkiln_error **error)
{
    const char *name = text->name ? text->name : default_name;
    clkiln_status status = CLKILN_OK;
    if (!text->text && !text->path)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%s needs either a text or a path", name);
    if (!text->text) {
        status = read_from_disk(text->path, *room, piece, error);
    } else {
        size_t size = text->size ? text->size : strnlen(text->text, *room + 1);
        if (size > *room)
            return kiln_fail_too_large(name, error);
        /* sizeof a string literal counts its NUL. */
        size -= size > 0 && text->text[size - 1] == '\0';
        piece->file = kiln_file_new((kiln_bytes){text->text, size}, name, NULL);
    }
    if (status != CLKILN_OK)
        return status;
    if (!piece->file)
        return KILN_FAIL_MEMORY(error);
    piece->file->origin = text->path ? strdup(text->path) : NULL;
    if (text->path && !piece->file->origin)
        return KILN_FAIL_MEMORY(error);
    *room -= piece->file->text.size < *room ? piece->file->text.size : *room;
    if (piece->file->problem)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%s %s", piece->file->shown, piece->file->problem);
    return CLKILN_OK;
}

clkiln_text kiln_file_contents(const char *name, const kiln_file *file)
{
    return (clkiln_text){.name = name,
                         .text = file->text.data,
                         .size = file->text.size,
                         .path = file->path ? file->shown : file->origin};
}

static clkiln_status name_header(clkiln_program_source *source, const char *given, kiln_named_file **named,
                                 clkiln_error **error)
{
    if (!given || !*given)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "each in-memory header needs the name that includes it");
    char *name = kiln_header_name(NULL, given);
    kiln_named_file *taken = NULL;
    if (name)
        HASH_FIND_STR(source->headers, name, taken);
    *named = name && !taken ? kiln_named_file_add(&source->headers, name) : NULL;
    free(name);
    if (taken)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "two in-memory headers are named %s", given);
    return *named ? CLKILN_OK : KILN_FAIL_MEMORY(error);
}

static clkiln_status add_header(clkiln_program_source *source, const clkiln_text *header, size_t *room,
                                clkiln_text *contents, clkiln_error **error)
{
    kiln_named_file *named = NULL, *original = NULL;
    clkiln_status status = name_header(source, header->name, &named, error);
    if (status != CLKILN_OK)
        return status;
    if (header->same_as) {
        HASH_FIND_STR(source->headers, header->same_as, original);
        if (!original || !original->file)
            return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the header %s is the same as %s, which must come before it",
                             header->name, header->same_as);
        named->file = original->file;
        *contents = (clkiln_text){.name = named->name, .same_as = original->name};
        return CLKILN_OK;
    }
    kiln_piece read = {0};
    status = read_text(header, NULL, room, &read, error);
    named->file = read.file;
    named->owns_file = true;
    if (status == CLKILN_OK)
        *contents = kiln_file_contents(named->name, named->file);
    return status;
}

static clkiln_status fill(clkiln_program_source *source, const clkiln_program_source_desc *desc, clkiln_error **error)
{
    size_t room = CLKILN_MAX_SOURCE_BYTES;
    source->pieces = calloc(desc->piece_count, sizeof *source->pieces);
    source->texts = calloc(desc->piece_count + desc->header_count, sizeof *source->texts);
    if (!source->pieces || !source->texts)
        return KILN_FAIL_MEMORY(error);
    source->piece_count = desc->piece_count;
    source->contents = (clkiln_program_source_desc){sizeof source->contents, source->texts, desc->piece_count,
                                                    source->texts + desc->piece_count, desc->header_count};
    clkiln_status status = CLKILN_OK;
    for (size_t i = 0; i < desc->piece_count && status == CLKILN_OK; i++) {
        char name[40] = "<source>";
        if (desc->piece_count > 1)
            snprintf(name, sizeof name, "<source %zu>", i + 1);
        status = read_text(&desc->pieces[i], name, &room, &source->pieces[i], error);
        if (status == CLKILN_OK)
            source->texts[i] = kiln_file_contents(source->pieces[i].file->shown, source->pieces[i].file);
    }
    for (size_t i = 0; i < desc->header_count && status == CLKILN_OK; i++)
        status = add_header(source, &desc->headers[i], &room, &source->texts[desc->piece_count + i], error);
    return status;
}

clkiln_program_source *clkiln_program_source_new_pieces(const clkiln_program_source_desc *desc, clkiln_error **error)
{
    clkiln_program_source_desc ours;
    if (kiln_stuck(error) || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK ||
        KILN_ENTER(error, ours.pieces && ours.piece_count && (ours.headers || !ours.header_count),
                   "at least one piece, and as many headers as it counts") != CLKILN_OK)
        return NULL;
    clkiln_program_source *source = calloc(1, sizeof *source);
    if (!source) {
        kiln_raise_memory(error);
        return NULL;
    }
    atomic_init(&source->refs, 1);
    atomic_init(&source->generation, kiln_serial());
    pthread_mutex_init(&source->lock, NULL);
    if (fill(source, &ours, error) == CLKILN_OK)
        return source;
    clkiln_program_source_unref(source);
    return NULL;
}

clkiln_program_source *clkiln_program_source_new(const char *text, clkiln_error **error)
{
    if (KILN_ENTER(error, text, "a text") != CLKILN_OK)
        return NULL;
    return clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces = &(clkiln_text){.text = text}, .piece_count = 1), error);
}

clkiln_program_source *clkiln_program_source_new_file(const char *path, clkiln_error **error)
{
    if (KILN_ENTER(error, path, "a path") != CLKILN_OK)
        return NULL;
    return clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces = &(clkiln_text){.path = path}, .piece_count = 1), error);
}

clkiln_program_source *clkiln_program_source_ref(clkiln_program_source *source)
{
    if (source)
        kiln_ref(&source->refs);
    return source;
}

void kiln_source_forget(clkiln_program_source *source)
{
    pthread_mutex_lock(&source->lock);
    kiln_searches_drop(&source->searches);
    atomic_store(&source->generation, kiln_serial());
    pthread_mutex_unlock(&source->lock);
}

void clkiln_program_source_unref(clkiln_program_source *source)
{
    if (!source || !kiln_unref(&source->refs))
        return;
    kiln_searches_drop(&source->searches);
    kiln_named_files_free(&source->headers);
    for (size_t i = 0; i < source->piece_count; i++)
        kiln_file_free(source->pieces[i].file);
    pthread_mutex_destroy(&source->lock);
    free(source->pieces);
    free(source->texts);
    free(source);
}

const clkiln_program_source_desc *clkiln_program_source_contents(const clkiln_program_source *source)
{
    return source ? &source->contents : NULL;
}
