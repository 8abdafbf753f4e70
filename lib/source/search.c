#include "source/search.h"

#include "base/embedded.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

typedef struct read_file {
    UT_hash_handle hh;
    kiln_file_id id;
    kiln_file *file;
} read_file;

struct kiln_search {
    kiln_refs refs;
    kiln_search *next;
    clkiln_program_source *source;
    kiln_buffer folders; /* pairs of texts, each with its NUL: as given, then absolute */
    kiln_named_file *by_path;
    read_file *by_id;
    size_t bytes_read;
};

kiln_search *kiln_search_for(clkiln_program_source *source, kiln_bytes folders)
{
    kiln_buffer pairs = {0};
    for (kiln_bytes folder; kiln_bytes_split(&folders, '\0', &folder);) {
        char *absolute = kiln_absolute_path(folder.data);
        const char *slash = folder.data[folder.size - 1] == '/' ? "" : "/";
        kiln_buffer_printf(&pairs, "%s%s%c%s/%c", folder.data, slash, 0, absolute ? absolute : "", 0);
        pairs.failed |= !absolute;
        free(absolute);
    }
    kiln_search *search = pairs.failed ? NULL : source->searches;
    while (search && !kiln_bytes_equal(kiln_buffer_bytes(&search->folders), kiln_buffer_bytes(&pairs)))
        search = search->next;
    kiln_search *made = search || pairs.failed ? NULL : malloc(sizeof *made);
    if (made) {
        *made = (kiln_search){.refs = 1, .next = source->searches, .source = source, .folders = pairs};
        search = source->searches = made;
    } else {
        kiln_buffer_free(&pairs);
    }
    return KILN_REF(search);
}

static void free_read_file(read_file *read)
{
    kiln_file_free(read->file);
    free(read);
}

void kiln_search_unref(kiln_search *search)
{
    if (!search || !kiln_unref(&search->refs))
        return;
    KILN_TABLE_FREE(search->by_id, read_file, free_read_file);
    kiln_named_files_free(&search->by_path);
    kiln_buffer_free(&search->folders);
    free(search);
}

void kiln_source_forget(clkiln_program_source *source)
{
    pthread_mutex_lock(&source->lock);
    while (source->searches) {
        kiln_search *search = source->searches;
        source->searches = search->next;
        kiln_search_unref(search);
    }
    atomic_store(&source->generation, kiln_serial());
    pthread_mutex_unlock(&source->lock);
}

static kiln_file *already_read(kiln_search *search, kiln_file_id id)
{
    for (size_t i = 0; i < search->source->piece_count; i++)
        if (memcmp(&search->source->pieces[i].id, &id, sizeof id) == 0)
            return search->source->pieces[i].file;
    read_file *read;
    HASH_FIND(hh, search->by_id, &id, sizeof id, read);
    return read ? read->file : NULL;
}

static clkiln_status read_header(kiln_search *search, kiln_file_id id, const char *path, const char *shown,
                                 kiln_file **file, clkiln_error **error)
{
    kiln_buffer raw = {0};
    if (!kiln_read_file(path, CLKILN_MAX_SOURCE_BYTES - search->bytes_read, &raw)) {
        clkiln_status status = errno == EFBIG ? kiln_fail_too_large(shown, error)
                                              : KILN_FAIL_ERRNO(error, "cannot read the header %s", shown);
        kiln_buffer_free(&raw);
        return status;
    }
    search->bytes_read += raw.size;
    read_file *read = calloc(1, sizeof *read);
    if (read) {
        read->id = id;
        read->file = kiln_file_new(kiln_buffer_bytes(&raw), shown, path);
    }
    kiln_buffer_free(&raw);
    if (read && read->file)
        HASH_ADD(hh, search->by_id, id, sizeof id, read);
    if (read && KILN_ADDED(read)) {
        *file = read->file;
        return CLKILN_OK;
    }
    if (read)
        free_read_file(read);
    return KILN_FAIL_MEMORY(error);
}

static clkiln_status look_at_path(kiln_search *search, const char *path, const char *shown, const kiln_file **found,
                                  clkiln_error **error)
{
    kiln_named_file *known;
    HASH_FIND_STR(search->by_path, path, known);
    if (!known) {
        struct stat info;
        kiln_file *file = NULL;
        if (stat(path, &info) == 0 && S_ISREG(info.st_mode)) {
            kiln_file_id id = {info.st_dev, info.st_ino};
            file = already_read(search, id);
            clkiln_status status = file ? CLKILN_OK : read_header(search, id, path, shown, &file, error);
            if (status != CLKILN_OK)
                return status;
        }
        known = kiln_named_file_add(&search->by_path, path);
        if (!known)
            return KILN_FAIL_MEMORY(error);
        known->file = file;
    }
    *found = known->file;
    return CLKILN_OK;
}

/* The two folders may each end in a file's name, which is dropped. */
static clkiln_status look_in_folder(kiln_search *search, const char *folder, const char *shown_folder, const char *name,
                                    const kiln_file **found, clkiln_error **error)
{
    char *path = kiln_format("%.*s%s", KILN_SHOW(kiln_folder_of(folder)), name);
    char *shown = kiln_format("%.*s%s", KILN_SHOW(kiln_folder_of(shown_folder)), name);
    clkiln_status status = path && shown ? look_at_path(search, path, shown, found, error) : KILN_FAIL_MEMORY(error);
    free(path);
    free(shown);
    return status;
}

static clkiln_status look_in_memory(clkiln_program_source *source, kiln_found *found, clkiln_error **error)
{
    kiln_named_file *named;
    HASH_FIND_STR(source->headers, found->name, named);
    for (const kiln_embedded_file *builtin = kiln_embedded_files; !named && builtin->name; builtin++) {
        if (strcmp(builtin->name, found->name) != 0)
            continue;
        kiln_file *file = kiln_file_new((kiln_bytes){(const char *)builtin->text, builtin->size}, builtin->name, NULL);
        named = file ? kiln_named_file_add(&source->headers, builtin->name) : NULL;
        if (!named) {
            kiln_file_free(file);
            return KILN_FAIL_MEMORY(error);
        }
        named->file = file;
        named->owns_file = named->is_builtin = true;
    }
    if (named) {
        found->file = named->file;
        found->is_builtin = named->is_builtin;
    }
    return CLKILN_OK;
}

static clkiln_status find_beside(kiln_search *search, const kiln_file *includer, const char *name, kiln_found *found,
                                 clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    if (includer->path)
        status = look_in_folder(search, includer->path, includer->shown, name, &found->file, error);
    return status != CLKILN_OK || found->file ? status : look_in_memory(search->source, found, error);
}

static clkiln_status find_on_path(kiln_search *search, const char *name, kiln_found *found, clkiln_error **error)
{
    clkiln_status status = look_in_memory(search->source, found, error);
    if (status == CLKILN_OK && !found->file && *name == '/')
        return look_at_path(search, name, name, &found->file, error);
    kiln_bytes rest = kiln_buffer_bytes(&search->folders), shown, folder;
    while (status == CLKILN_OK && !found->file && kiln_bytes_split(&rest, '\0', &shown) &&
           kiln_bytes_split(&rest, '\0', &folder))
        status = look_in_folder(search, folder.data, shown.data, name, &found->file, error);
    return status;
}

clkiln_status kiln_search_find(kiln_search *search, const kiln_file *includer, const char *includer_name,
                               const char *spelling, kiln_found *found, clkiln_error **error)
{
    const char *name = spelling + 1;
    *found = (kiln_found){0};
    if (*spelling == '"' && *name != '/') {
        found->name = kiln_header_name(includer_name, name);
        clkiln_status status =
            found->name ? find_beside(search, includer, name, found, error) : KILN_FAIL_MEMORY(error);
        if (status != CLKILN_OK || found->file)
            return status;
        free(found->name);
    }
    found->name = kiln_header_name(NULL, name);
    return found->name ? find_on_path(search, name, found, error) : KILN_FAIL_MEMORY(error);
}
