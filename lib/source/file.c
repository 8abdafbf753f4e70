#include "source/file.h"

#include <stdlib.h>

static const char *encoding_problem(kiln_bytes raw)
{
    if (kiln_bytes_start_with(raw, "\xff\xfe") || kiln_bytes_start_with(raw, "\xfe\xff"))
        return "is UTF-16 or UTF-32; save it as UTF-8";
    if (raw.size && memchr(raw.data, '\0', raw.size))
        return "holds NUL bytes, so it is UTF-16 or not text; save it as UTF-8";
    return NULL;
}

static void add_with_plain_newlines(kiln_buffer *text, kiln_bytes raw)
{
    while (raw.size > 0) {
        const char *cr = memchr(raw.data, '\r', raw.size);
        size_t run = cr ? (size_t)(cr - raw.data) : raw.size, taken = run + (cr != NULL);
        kiln_buffer_add(text, raw.data, run);
        if (cr && (taken == raw.size || cr[1] != '\n'))
            kiln_buffer_puts(text, "\n");
        raw.data += taken;
        raw.size -= taken;
    }
    if (text->size == 0 || text->data[text->size - 1] != '\n')
        kiln_buffer_puts(text, "\n");
}

kiln_file *kiln_file_new(kiln_bytes raw, const char *shown, const char *path)
{
    kiln_file *file = calloc(1, sizeof *file);
    if (!file)
        return NULL;
    file->shown = strdup(shown);
    file->path = path ? strdup(path) : NULL;
    file->problem = encoding_problem(raw);
    if (kiln_bytes_start_with(raw, "\xef\xbb\xbf"))
        raw = (kiln_bytes){raw.data + 3, raw.size - 3};
    add_with_plain_newlines(&file->text, file->problem ? kiln_bytes_of("") : raw);
    if (!file->shown || (path && !file->path) || file->text.failed || !kiln_file_scan(file)) {
        kiln_file_free(file);
        return NULL;
    }
    file->hash = kiln_hash_bytes(file->problem ? raw : kiln_buffer_bytes(&file->text));
    return file;
}

void kiln_file_free(kiln_file *file)
{
    if (!file)
        return;
    free(file->shown);
    free(file->path);
    free(file->origin);
    kiln_buffer_free(&file->text);
    kiln_buffer_free(&file->directives);
    kiln_buffer_free(&file->words);
    free(file);
}
