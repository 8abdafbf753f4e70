/* Versions 9 to 11, of PoCL 3 to 7. Numbers have 4 or 8 bytes, least significant first.
 *
 *   archive     = "poclbin\0" device:8 version:4 kernels:4 flags:8 roots:4 hash:41 [variables:8] root* kernel*
 *   root        = size:8 file*                              variables came with version 10
 *   kernel      = size:8 files_size:8 description file*     size counts itself
 *   description = size:4 size:4 name ...                    the second size is the name's
 *   file        = size:4 path size:4 content
 */
#include "device/pocl-archive.h"

#include <endian.h>
#include <stdlib.h>

/* These take from the front of rest. Past its end they give nothing, and leave its data NULL. */
static kiln_bytes take(kiln_bytes *rest, uint64_t size)
{
    if (!rest->data || size > rest->size)
        return *rest = (kiln_bytes){0};
    kiln_bytes taken = {rest->data, size};
    *rest = (kiln_bytes){rest->data + size, rest->size - size};
    return taken;
}

static uint64_t take_number(kiln_bytes *rest, size_t size)
{
    uint64_t number = 0;
    kiln_bytes bytes = take(rest, size);
    if (bytes.data)
        memcpy(&number, bytes.data, size);
    return le64toh(number);
}

/* Takes all that comes before the kernels. False if the archive is not of a known version. */
static bool take_head(kiln_bytes *rest, uint64_t *kernels, kiln_bytes *hash)
{
    bool sound = kiln_bytes_start_with(take(rest, 16), "poclbin");
    uint64_t version = take_number(rest, 4);
    *kernels = take_number(rest, 4);
    take(rest, 8);
    uint64_t roots = take_number(rest, 4);
    *hash = take(rest, 41);
    take(rest, version == 9 ? 0 : 8);
    for (; rest->data && roots > 0; roots--)
        take(rest, take_number(rest, 8));
    return sound && rest->data && version >= 9 && version <= 11;
}

static bool take_kernel(kiln_bytes *rest, kiln_bytes *description, kiln_bytes *files)
{
    uint64_t size = take_number(rest, 8), files_size = take_number(rest, 8);
    *files = take(rest, size - 2 * sizeof size);
    *description = take(files, files->size - files_size);
    return files->data != NULL;
}

bool kiln_pocl_files_next(kiln_bytes *files, kiln_bytes *path, kiln_bytes *content)
{
    *path = take(files, take_number(files, 4));
    *content = take(files, take_number(files, 4));
    if (!kiln_bytes_start_with(*path, "/"))
        *files = (kiln_bytes){0};
    return files->data != NULL;
}

/* Takes a file, and says whether its path holds part. A path that is not one leaves the data of files NULL. */
static bool take_file(kiln_bytes *files, const char *part)
{
    kiln_bytes path, content;
    return kiln_pocl_files_next(files, &path, &content) && memmem(path.data, path.size, part, strlen(part));
}

size_t kiln_pocl_files_count(kiln_bytes files, const char *part)
{
    size_t count = 0;
    while (files.size)
        count += take_file(&files, part);
    return count;
}

static void add_sized(kiln_buffer *out, kiln_bytes bytes)
{
    uint32_t size = htole32((uint32_t)bytes.size);
    kiln_buffer_add(out, &size, sizeof size);
    kiln_buffer_add(out, bytes.data, bytes.size);
}

void kiln_pocl_files_add(kiln_buffer *files, const char *path, kiln_bytes content)
{
    add_sized(files, kiln_bytes_of(path));
    add_sized(files, content);
}

static kiln_bytes name_of(kiln_bytes description)
{
    take(&description, 4);
    return take(&description, take_number(&description, 4));
}

/* PoCL shortens a long name in a path, so a kernel's own files tell its folder best. NULL if memory runs out. */
static char *folder_of(kiln_bytes description, kiln_bytes files)
{
    kiln_bytes path = take(&files, take_number(&files, 4)), folder;
    take(&path, 1);
    if (!kiln_bytes_split(&path, '/', &folder))
        folder = name_of(description);
    return strndup(folder.data ? folder.data : "", folder.size);
}

static bool copy_kernel(kiln_bytes *rest, const char *part, kiln_pocl_add_fn add, void *user, kiln_buffer *out)
{
    uint64_t sizes[2] = {0};
    kiln_bytes description, files;
    size_t start = out->size;
    if (!take_kernel(rest, &description, &files))
        return false;
    kiln_buffer_add(out, sizes, sizeof sizes);
    kiln_buffer_add(out, description.data, description.size);
    const kiln_bytes all = files;
    while (files.size) {
        const char *file = files.data;
        if (!take_file(&files, part) && files.data)
            kiln_buffer_add(out, file, (size_t)(files.data - file));
    }
    char *folder = add && files.data ? folder_of(description, all) : NULL;
    if (folder)
        add(user, folder, all, out);
    free(folder);
    if (!files.data || out->failed)
        return false;
    sizes[0] = htole64(out->size - start);
    sizes[1] = htole64(out->size - start - sizeof sizes - description.size);
    memcpy(out->data + start, sizes, sizeof sizes);
    return true;
}

/* A path does not tell the kernel, since PoCL shortens a long name there, to a length that depends on its version. */
bool kiln_pocl_archive_holds(kiln_bytes archive, const char *kernel, const char *part)
{
    kiln_bytes rest = archive, hash, description, files;
    uint64_t kernels;
    if (!take_head(&rest, &kernels, &hash)) {
        char *path = kiln_format("/%s%s", kernel, part);
        bool found = path && archive.size && memmem(archive.data, archive.size, path, strlen(path));
        free(path);
        return found;
    }
    for (; kernels > 0 && take_kernel(&rest, &description, &files); kernels--)
        if (kiln_bytes_are(name_of(description), kernel) && kiln_pocl_files_count(files, part))
            return true;
    return false;
}

bool kiln_pocl_archive_kernel(kiln_bytes archive, size_t index, kiln_bytes *name, kiln_bytes *files)
{
    kiln_bytes hash, description = {0};
    uint64_t kernels;
    bool found = take_head(&archive, &kernels, &hash) && index < kernels;
    for (size_t i = 0; found && i <= index; i++)
        found = take_kernel(&archive, &description, files);
    *name = name_of(description);
    return found;
}

kiln_bytes kiln_pocl_archive_folder(kiln_bytes archive)
{
    uint64_t kernels;
    kiln_bytes hash;
    return take_head(&archive, &kernels, &hash) ? (kiln_bytes){hash.data, strnlen(hash.data, hash.size)}
                                                : kiln_bytes_of("");
}

bool kiln_pocl_archive_copy(kiln_bytes archive, const char *part, kiln_pocl_add_fn add, void *user, kiln_buffer *out)
{
    kiln_bytes rest = archive, hash;
    uint64_t kernels;
    bool sound = take_head(&rest, &kernels, &hash);
    if (sound)
        kiln_buffer_add(out, archive.data, archive.size - rest.size);
    for (; sound && kernels > 0; kernels--)
        sound = copy_kernel(&rest, part, add, user, out);
    return sound && !rest.size && !out->failed;
}

void kiln_pocl_archive_drop(kiln_buffer *archive, const char *part)
{
    kiln_buffer out = {0};
    if (kiln_pocl_archive_copy(kiln_buffer_bytes(archive), part, NULL, NULL, &out)) {
        kiln_buffer_free(archive);
        *archive = out;
    } else {
        kiln_buffer_free(&out);
    }
}
