/* The public handle of a source, which is made from the caller's pieces and in-memory headers. */
#include "base/file.h"
#include "source/search.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

/* The contents for a caller whose clkiln_text has another size than ours. Its texts follow it in memory. */
struct kiln_resized_contents {
    kiln_resized_contents *next;
    size_t text_size;
    clkiln_program_source_desc desc;
};

static clkiln_status read_from_disk(const char *path, size_t remaining, kiln_piece *piece, clkiln_error **error)
{
    kiln_buffer raw = {0};
    struct stat info;
    clkiln_status status = CLKILN_OK;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &info) != 0 || !kiln_read_all(fd, remaining, &raw)) {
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

static clkiln_status read_text(const clkiln_text *text, const char *default_name, size_t *remaining, kiln_piece *piece,
                               clkiln_error **error)
{
    const char *name = text->name ? text->name : default_name;
    clkiln_status status = CLKILN_OK;
    if (!text->text && !text->path)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%s needs either a text or a path", name);
    if (!text->text) {
        status = read_from_disk(text->path, *remaining, piece, error);
    } else {
        size_t size = text->size ? text->size : strnlen(text->text, *remaining + 1);
        if (size > *remaining)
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
    *remaining -= piece->file->text.size < *remaining ? piece->file->text.size : *remaining;
    if (piece->file->problem)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%s %s", piece->file->shown, piece->file->problem);
    return CLKILN_OK;
}

static clkiln_status name_header(clkiln_program_source *source, const char *given, kiln_named_file **named,
                                 clkiln_error **error)
{
    if (!given || !*given)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "each in-memory header needs a .name, which is what #include calls it");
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

static clkiln_status add_header(clkiln_program_source *source, const clkiln_text *header, size_t *remaining,
                                clkiln_text *contents, clkiln_error **error)
{
    kiln_named_file *named = NULL, *original = NULL;
    clkiln_status status = name_header(source, header->name, &named, error);
    if (status != CLKILN_OK)
        return status;
    if (header->same_as) {
        HASH_FIND_STR(source->headers, header->same_as, original);
        if (!original || !original->file)
            return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                             "the header %s has .same_as = %s, but no earlier header has that name", header->name,
                             header->same_as);
        named->file = original->file;
        *contents = (clkiln_text){.name = named->name, .same_as = original->name};
        return CLKILN_OK;
    }
    kiln_piece read = {0};
    status = read_text(header, NULL, remaining, &read, error);
    named->file = read.file;
    named->owns_file = true;
    if (status == CLKILN_OK)
        *contents = kiln_file_contents(named->name, named->file);
    return status;
}

static clkiln_status fill(clkiln_program_source *source, const clkiln_program_source_desc *desc, clkiln_error **error)
{
    size_t remaining = CLKILN_MAX_SOURCE_BYTES;
    source->pieces = calloc(desc->piece_count, sizeof *source->pieces);
    source->texts = calloc(desc->piece_count + desc->header_count, sizeof *source->texts);
    if (!source->pieces || !source->texts)
        return KILN_FAIL_MEMORY(error);
    source->piece_count = desc->piece_count;
    source->contents =
        (clkiln_program_source_desc){KILN_SIZE_THROUGH(clkiln_program_source_desc, header_count), source->texts,
                                     desc->piece_count, source->texts + desc->piece_count, desc->header_count};
    clkiln_status status = CLKILN_OK;
    for (size_t i = 0; i < desc->piece_count && status == CLKILN_OK; i++) {
        char name[40] = "<source>";
        if (desc->piece_count > 1)
            snprintf(name, sizeof name, "<source %zu>", i + 1);
        status = read_text(&desc->pieces[i], name, &remaining, &source->pieces[i], error);
        if (status == CLKILN_OK)
            source->texts[i] = kiln_file_contents(source->pieces[i].file->shown, source->pieces[i].file);
    }
    for (size_t i = 0; i < desc->header_count && status == CLKILN_OK; i++)
        status = add_header(source, &desc->headers[i], &remaining, &source->texts[desc->piece_count + i], error);
    return status;
}

clkiln_program_source *clkiln_program_source_new_pieces_sized(const clkiln_program_source_desc *desc, size_t text_size,
                                                              clkiln_error **error)
{
    clkiln_program_source_desc ours;
    if (kiln_stuck(error) || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK ||
        KILN_ENTER(error, ours.pieces && ours.piece_count && (ours.headers || !ours.header_count),
                   "at least one piece, and .headers if .header_count is not 0") != CLKILN_OK)
        return NULL;
    clkiln_program_source *source = kiln_allocated(calloc(1, sizeof *source), error);
    if (!source)
        return NULL;
    atomic_init(&source->refs, 1);
    atomic_init(&source->generation, kiln_serial());
    pthread_mutex_init(&source->lock, NULL);
    void *pieces = NULL, *headers = NULL;
    bool is_made = KILN_ARRAY_READ(&ours.pieces, ours.piece_count, text_size, &pieces, error) == CLKILN_OK &&
                   KILN_ARRAY_READ(&ours.headers, ours.header_count, text_size, &headers, error) == CLKILN_OK &&
                   fill(source, &ours, error) == CLKILN_OK;
    free(pieces);
    free(headers);
    if (is_made)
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
    return KILN_REF(source);
}

void clkiln_program_source_unref(clkiln_program_source *source)
{
    if (!source || !kiln_unref(&source->refs))
        return;
    kiln_source_forget(source);
    kiln_named_files_free(&source->headers);
    for (size_t i = 0; i < source->piece_count; i++)
        kiln_file_free(source->pieces[i].file);
    pthread_mutex_destroy(&source->lock);
    for (kiln_resized_contents *resized = source->resized, *next; resized; resized = next) {
        next = resized->next;
        free(resized);
    }
    free(source->pieces);
    free(source->texts);
    free(source);
}

static kiln_resized_contents *add_resized_contents(clkiln_program_source *source, size_t text_size)
{
    size_t count = source->piece_count + source->contents.header_count;
    kiln_resized_contents *resized =
        text_size <= KILN_MAX_STRUCT_SIZE ? malloc(sizeof *resized + count * text_size) : NULL;
    if (!resized)
        return NULL;
    char *texts = (char *)(resized + 1);
    KILN_ARRAY_WRITE(texts, text_size, source->texts, count);
    *resized = (kiln_resized_contents){source->resized, text_size, source->contents};
    resized->desc.pieces = (void *)texts;
    resized->desc.headers = (void *)(texts + source->piece_count * text_size);
    return source->resized = resized;
}

const clkiln_program_source_desc *clkiln_program_source_contents_sized(const clkiln_program_source *source,
                                                                       size_t text_size)
{
    if (!source || text_size == sizeof(clkiln_text))
        return source ? &source->contents : NULL;
    /* The source is const only to the caller. */
    union {
        const clkiln_program_source *given;
        clkiln_program_source *writable;
    } own = {source};
    pthread_mutex_lock(&own.writable->lock);
    kiln_resized_contents *resized;
    LL_SEARCH_SCALAR(source->resized, resized, text_size, text_size);
    resized = resized ? resized : add_resized_contents(own.writable, text_size);
    pthread_mutex_unlock(&own.writable->lock);
    return resized ? &resized->desc : NULL;
}
