#include "source/source.h"

#include "base/file.h"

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
    add_components(&out, kiln_folder_of(beside));
    add_components(&out, kiln_bytes_of(name));
    return kiln_buffer_take(&out);
}

clkiln_text kiln_file_contents(const char *name, const kiln_file *file)
{
    return (clkiln_text){.name = name,
                         .text = file->text.data,
                         .size = file->text.size,
                         .path = file->path ? file->shown : file->origin};
}
