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
static bool take_head(kiln_bytes *rest, uint64_t *kernels)
{
    bool sound = kiln_bytes_start_with(take(rest, 16), "poclbin");
    uint64_t version = take_number(rest, 4);
    *kernels = take_number(rest, 4);
    take(rest, 8);
    uint64_t roots = take_number(rest, 4);
    take(rest, version == 9 ? 41 : 49);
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

/* Takes a file, and says whether its path holds part. A path that is not one leaves the data of files NULL. */
static bool take_file(kiln_bytes *files, const char *part)
{
    kiln_bytes path = take(files, take_number(files, 4));
    take(files, take_number(files, 4));
    if (!kiln_bytes_start_with(path, "/"))
        *files = (kiln_bytes){0};
    return files->data && memmem(path.data, path.size, part, strlen(part));
}

static bool copy_kernel(kiln_bytes *rest, const char *part, kiln_buffer *out)
{
    uint64_t sizes[2] = {0};
    kiln_bytes description, files;
    size_t start = out->size;
    if (!take_kernel(rest, &description, &files))
        return false;
    kiln_buffer_add(out, sizes, sizeof sizes);
    kiln_buffer_add(out, description.data, description.size);
    while (files.size) {
        const char *file = files.data;
        if (!take_file(&files, part) && files.data)
            kiln_buffer_add(out, file, (size_t)(files.data - file));
    }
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
    kiln_bytes rest = archive, description, files;
    uint64_t kernels;
    if (!take_head(&rest, &kernels)) {
        char *path = kiln_format("/%s%s", kernel, part);
        bool found = path && archive.size && memmem(archive.data, archive.size, path, strlen(path));
        free(path);
        return found;
    }
    for (; kernels > 0 && take_kernel(&rest, &description, &files); kernels--) {
        take(&description, 4);
        if (!kiln_bytes_are(take(&description, take_number(&description, 4)), kernel))
            continue;
        while (files.size)
            if (take_file(&files, part))
                return true;
    }
    return false;
}

void kiln_pocl_archive_drop(kiln_buffer *archive, const char *part)
{
    kiln_bytes rest = kiln_buffer_bytes(archive);
    uint64_t kernels;
    bool sound = take_head(&rest, &kernels);
    if (!sound)
        return;
    kiln_buffer out = {0};
    kiln_buffer_add(&out, archive->data, archive->size - rest.size);
    for (; sound && kernels > 0; kernels--)
        sound = copy_kernel(&rest, part, &out);
    if (sound && !rest.size && !out.failed) {
        kiln_buffer_free(archive);
        *archive = out;
    } else {
        kiln_buffer_free(&out);
    }
}
