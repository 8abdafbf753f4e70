#include "worker/message.h"

#include "device/opencl.h"
#include "source/source.h"

#include <stdlib.h>

void kiln_put_string(kiln_buffer *out, const char *text)
{
    kiln_put_number(out, text != NULL);
    if (text)
        kiln_put_text(out, kiln_bytes_of(text));
}

const char *kiln_get_string(kiln_reader *reader)
{
    return kiln_get_number(reader) ? kiln_get_text(reader).data : NULL;
}

void kiln_put_fields(kiln_buffer *out, const void *value, const kiln_struct_form *form)
{
    kiln_put_text(out, (kiln_bytes){value, form->size});
    for (size_t i = 0; i < form->text_count; i++)
        kiln_put_string(out, *(const char *const *)(const void *)((const char *)value + form->texts[i]));
}

void kiln_get_fields(kiln_reader *reader, void *value, const kiln_struct_form *form)
{
    kiln_bytes bytes = kiln_get_text(reader);
    reader->failed |= bytes.size != form->size;
    memset(value, 0, form->size);
    memcpy(value, bytes.data, reader->failed ? 0 : form->size);
    for (size_t i = 0; i < form->text_count; i++) {
        const char *text = kiln_get_string(reader);
        *(const char **)(void *)((char *)value + form->texts[i]) = reader->failed ? "" : text;
    }
}

static const kiln_struct_form error_form =
    KILN_STRUCT_FORM(clkiln_error, offsetof(clkiln_error, message), offsetof(clkiln_error, build_log));

void kiln_put_error(kiln_buffer *out, const clkiln_error *error)
{
    kiln_put_number(out, error != NULL);
    if (error)
        kiln_put_fields(out, error, &error_form);
}

void kiln_get_error(kiln_reader *reader, clkiln_error **error)
{
    clkiln_error model = {0};
    if (kiln_get_number(reader))
        kiln_get_fields(reader, &model, &error_form);
    model.driver_name = model.driver_code ? kiln_cl_name(model.driver_code) : NULL;
    if (kiln_check_message(reader, error) == CLKILN_OK && model.status != CLKILN_OK)
        kiln_raise_copy(error, &model);
}

clkiln_status kiln_check_message(const kiln_reader *reader, clkiln_error **error)
{
    return reader->failed
               ? KILN_FAIL(error, CLKILN_ERROR_IO,
                           "a message between the library and its helper is malformed; are they from the same build?")
               : CLKILN_OK;
}

/* The file behind a source's text at this index, counting pieces and then headers. NULL for a header's second name. */
static kiln_file *file_at(const clkiln_program_source *source, size_t index)
{
    if (index < source->piece_count)
        return source->pieces[index].file;
    kiln_named_file *named;
    HASH_FIND_STR(source->headers, source->texts[index].name, named);
    return named && named->owns_file ? named->file : NULL;
}

/* The texts come first, and then where on the disk each was read, since includes are looked for beside it. */
void kiln_put_source(kiln_buffer *out, clkiln_program_source *source)
{
    size_t count = source->piece_count + source->contents.header_count;
    kiln_put_number(out, source->piece_count);
    kiln_put_number(out, count);
    /* Other threads' builds add clkiln's own headers to the table. */
    pthread_mutex_lock(&source->lock);
    for (size_t i = 0; i < count; i++) {
        kiln_put_string(out, source->texts[i].name);
        kiln_put_string(out, source->texts[i].text);
        kiln_put_string(out, source->texts[i].same_as);
    }
    for (size_t i = 0; i < count; i++) {
        const kiln_file *file = file_at(source, i);
        kiln_put_string(out, file ? file->path : NULL);
        if (i < source->piece_count) {
            kiln_put_number(out, source->pieces[i].id.device);
            kiln_put_number(out, source->pieces[i].id.inode);
        }
    }
    pthread_mutex_unlock(&source->lock);
}

static bool get_locations(kiln_reader *reader, clkiln_program_source *source, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        kiln_file *file = file_at(source, i);
        const char *path = kiln_get_string(reader);
        if (file && path)
            file->path = strdup(path);
        if (file && path && !file->path)
            return false;
        if (i < source->piece_count) {
            source->pieces[i].id.device = kiln_get_number(reader);
            source->pieces[i].id.inode = kiln_get_number(reader);
        }
    }
    return true;
}

clkiln_program_source *kiln_get_source(kiln_reader *reader, clkiln_error **error)
{
    size_t piece_count = (size_t)kiln_get_number(reader), count = (size_t)kiln_get_number(reader);
    reader->failed |= piece_count > count || count > reader->rest.size;
    if (kiln_check_message(reader, error) != CLKILN_OK)
        return NULL;
    clkiln_text *texts = calloc(count + 1, sizeof *texts);
    if (!texts) {
        kiln_raise_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        texts[i].name = kiln_get_string(reader);
        texts[i].text = kiln_get_string(reader);
        texts[i].same_as = kiln_get_string(reader);
    }
    clkiln_program_source *source = clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces = texts, .piece_count = piece_count, .headers = texts + piece_count,
                              .header_count = count - piece_count),
        error);
    free(texts);
    if (!source || get_locations(reader, source, count))
        return source;
    kiln_raise_memory(error);
    clkiln_program_source_unref(source);
    return NULL;
}
