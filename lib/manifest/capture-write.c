#include "manifest/capture-write.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/scalar.h"
#include "manifest/document.h"
#include "manifest/recording.h"
#include "manifest/words.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const parts[] = {"sources", "before", "after"};

static int is_content(const struct dirent *item)
{
    return strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0;
}

/* Returns how many files a folder has, or -1. */
static int visit(int folder, const char *name, bool removes)
{
    struct dirent **items = NULL;
    int inner = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    int count = inner >= 0 ? scandirat(inner, ".", &items, is_content, NULL) : -1;
    for (int i = 0; i < count; i++) {
        if (removes)
            unlinkat(inner, items[i]->d_name, 0);
        free(items[i]);
    }
    free(items);
    kiln_close(inner);
    return count;
}

/* Making the first part is what claims the folder. */
static bool take_if_empty(int folder)
{
    struct stat info;
    int count = fstat(folder, &info) == 0 ? visit(folder, ".", false) : -1;
    if (count > 0 || (count == 0 && info.st_uid != geteuid()))
        errno = count ? EEXIST : EPERM;
    bool is_taken = count == 0 && info.st_uid == geteuid() && fchmod(folder, 0700) == 0;
    for (size_t i = 0; is_taken && i < KILN_COUNT(parts); i++)
        is_taken = mkdirat(folder, parts[i], 0700) == 0 && fchmodat(folder, parts[i], 0700, 0) == 0;
    return is_taken;
}

int kiln_capture_claim_folder(const char *path, clkiln_error **error)
{
    int folder = kiln_make_folders(path, 0700) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0 && take_if_empty(folder))
        return folder;
    if (errno == EEXIST)
        kiln_raise(error, CLKILN_ERROR_IO,
                   "%s already exists and is not empty, and a capture never overwrites anything; remove it or name "
                   "another folder",
                   path);
    else
        kiln_raise_errno(error, "cannot write in %s", path);
    kiln_close(folder);
    return -1;
}

void kiln_capture_remove(int folder, const char *path)
{
    unlinkat(folder, KILN_CAPTURE_DOCUMENT, 0);
    for (size_t i = 0; i < KILN_COUNT(parts); i++) {
        visit(folder, parts[i], true);
        unlinkat(folder, parts[i], AT_REMOVEDIR);
    }
    rmdir(path);
}

/* Takes over the value. */
static void put(json_t *object, const char *key, json_t *value, clkiln_error **error)
{
    if ((key ? json_object_set_new(object, key, value) : json_array_append_new(object, value)) != 0)
        kiln_raise_memory(error);
}

static void put_size(json_t *object, const char *key, size_t size, clkiln_error **error)
{
    if (size)
        put(object, key, json_integer((json_int_t)size), error);
}

static void put_flag(json_t *object, const char *key, bool is_set, clkiln_error **error)
{
    if (is_set)
        put(object, key, json_true(), error);
}

static json_t *take_text(kiln_buffer *text)
{
    json_t *string = text->failed ? NULL : json_string(kiln_buffer_text(text));
    kiln_buffer_free(text);
    return string;
}

/* A number that JSON cannot hold is written as its 64 bits. */
static json_t *describe_number(clkiln_depth depth, const void *number)
{
    int64_t integer;
    double real;
    memcpy(&integer, number, sizeof integer);
    memcpy(&real, number, sizeof real);
    if (depth == CLKILN_F64 ? isfinite(real) : depth == CLKILN_S64 || integer >= 0)
        return depth == CLKILN_F64 ? json_real(real) : json_integer(integer);
    return json_sprintf("0x%016" PRIx64, (uint64_t)integer);
}

static json_t *describe_bytes(const unsigned char *bytes, size_t size)
{
    kiln_buffer text = {0};
    for (size_t i = 0; i < size; i++)
        kiln_buffer_add(&text, (char[]){"0123456789abcdef"[bytes[i] >> 4], "0123456789abcdef"[bytes[i] & 15]}, 2);
    return take_text(&text);
}

static void put_vector(json_t *object, const clkiln_arg *vector, clkiln_error **error)
{
    clkiln_depth depth = kiln_carrier_depth(vector->flags);
    json_t *lanes = json_array();
    for (size_t i = 0; i < vector->size; i++)
        put(lanes, NULL, describe_number(depth, vector->value.lanes + i), error);
    put(object, "type", json_string(clkiln_type_name(clkiln_type_make(depth, 1))), error);
    put(object, "value", lanes, error);
}

static void put_matrix(json_t *object, const kiln_captured_arg *arg, clkiln_error **error)
{
    if (kiln_has_captured_buffer(arg))
        put(object, "buffer", json_integer((json_int_t)arg->buffer), error);
    if (arg->shape.type)
        put(object, "type", json_string(clkiln_type_name(arg->shape.type)), error);
    for (const kiln_size_key *size = kiln_matrix_keys; size->key; size++)
        put_size(object, size->key, *(const size_t *)((const char *)arg + size->offset), error);
    put_size(object, "wscale", arg->value.wscale > 1 ? arg->value.wscale : 0, error);
    put_size(object, "iwscale", arg->value.iwscale > 1 ? arg->value.iwscale : 0, error);
    for (unsigned bit = 0; kiln_arg_flag_words[bit]; bit++)
        put_flag(object, kiln_arg_flag_words[bit], arg->value.flags >> bit & 1, error);
    put_flag(object, "normalized", arg->normalized, error);
}

static json_t *describe_arg(const kiln_captured_arg *arg, clkiln_error **error)
{
    const clkiln_arg *value = &arg->value;
    json_t *object = json_pack("{ss ss}", "name", arg->name, "kind", kiln_arg_kind_words[value->kind]);
    switch ((clkiln_arg_kind)value->kind) {
    case CLKILN_ARG_MAT:
    case CLKILN_ARG_IMAGE:
        put_matrix(object, arg, error);
        break;
    case CLKILN_ARG_INT:
    case CLKILN_ARG_UINT:
    case CLKILN_ARG_REAL:
        put(object, "value", describe_number(kiln_depth_of_number(value), &value->value), error);
        break;
    case CLKILN_ARG_VECTOR:
        put_vector(object, value, error);
        break;
    case CLKILN_ARG_BYTES:
    case CLKILN_ARG_CONSTANT:
        put(object, "value", describe_bytes(value->value.bytes, value->size), error);
        break;
    case CLKILN_ARG_LOCAL:
        put_size(object, "size", value->size, error);
        break;
    case CLKILN_ARG_SAMPLER:
        put(object, "addressing", json_string(kiln_addressing_words[arg->sampler.addressing]), error);
        put_flag(object, "normalized", arg->sampler.normalized_coordinates, error);
        put_flag(object, "linear", arg->sampler.linear, error);
        break;
    case CLKILN_ARG_NULL:
        break;
    }
    return object;
}

static json_t *describe_sizes(const clkiln_capture_info *info, const kiln_size_key *keys, clkiln_error **error)
{
    json_t *object = json_object();
    for (; keys->key; keys++) {
        const size_t *sizes = (const size_t *)((const char *)info + keys->offset);
        if (sizes[0] || sizes[1] || sizes[2])
            put(object, keys->key, json_pack("[III]", (json_int_t)sizes[0], (json_int_t)sizes[1], (json_int_t)sizes[2]),
                error);
    }
    return object;
}

static void write_values(int folder, const char *path, const clkiln_npy *npy, kiln_bytes values, clkiln_error **error)
{
    char header[CLKILN_NPY_MAX_HEADER];
    size_t size = clkiln_npy_header(npy->depth, npy->shape, npy->axes, header, error);
    if (!size)
        return;
    int fd = openat(folder, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool is_written = fd >= 0 && fchmod(fd, 0600) == 0 && kiln_write_at(fd, 0, (kiln_bytes){header, size}) &&
                      kiln_write_at(fd, (off_t)size, values);
    if (!is_written)
        kiln_close(fd);
    if (!is_written || close(fd) != 0)
        kiln_raise_errno(error, "cannot write %s", path);
}

/* Describes one of a buffer's two files, and writes it unless folder is -1. */
static void put_file(json_t *object, int folder, const char *part, const kiln_captured_buffer *buffer, const void *data,
                     clkiln_error **error)
{
    const kiln_bytes values = {data, buffer->npy.size};
    char *path = kiln_allocated(kiln_format("%s/%s.npy", part, buffer->name), error);
    if (path && folder >= 0)
        write_values(folder, path, &buffer->npy, values, error);
    put(object, part, json_pack("{ss ss}", "file", path, "checksum", kiln_hash_to_name(kiln_hash_bytes(values)).text),
        error);
    free(path);
}

static json_t *store_buffers(int folder, const clkiln_capture *capture, clkiln_error **error)
{
    bool has_results = capture->info.has_results;
    json_t *list = json_array();
    for (const kiln_captured_buffer *b = capture->buffers; !*error && b < capture->buffers + capture->buffer_count;
         b++) {
        json_t *object = json_pack("{sI}", "size", (json_int_t)b->npy.size);
        put_file(object, has_results ? -1 : folder, "before", b, b->before, error);
        if (has_results && b->after)
            put_file(object, folder, "after", b, b->after, error);
        put(list, NULL, object, error);
    }
    return list;
}

static void put_launch(json_t *document, const clkiln_capture *capture, clkiln_error **error)
{
    const clkiln_capture_info *info = &capture->info;
    json_t *grid = describe_sizes(info, kiln_grid_keys, error), *args = json_array();
    if (info->over < info->arg_count)
        put(grid, "over", json_integer((json_int_t)info->over), error);
    put(document, "grid", grid, error);
    if (info->untuned_options) {
        json_t *untuned = describe_sizes(info, kiln_untuned_keys, error);
        put(untuned, "options", kiln_exact_string(info->untuned_options, "the text of the options", error), error);
        if (info->untuned_over < info->arg_count)
            put(untuned, "over", json_integer((json_int_t)info->untuned_over), error);
        put(document, "untuned", untuned, error);
    }
    for (size_t i = 0; i < info->arg_count; i++)
        put(args, NULL, describe_arg(&capture->args[i], error), error);
    put(document, "arguments", args, error);
}

clkiln_status kiln_capture_write(int folder, const clkiln_capture *capture, clkiln_error **error)
{
    const clkiln_capture_info *info = &capture->info;
    json_t *document = json_pack("{si so so sb}", "format", KILN_CAPTURE_FORMAT, "kernel", kiln_json_text(info->kernel),
                                 "device", kiln_json_text(info->device), "has_results", info->has_results);
    kiln_recording_store_program(&(kiln_recording){.folder = folder, .is_private = true}, info->source, info->options,
                                 document, error);
    put_launch(document, capture, error);
    put(document, "buffers", store_buffers(folder, capture, error), error);
    kiln_buffer text = {0};
    kiln_json_dump(&text, document, JSON_INDENT(2));
    kiln_buffer_puts(&text, "\n");
    if (text.size > KILN_MAX_MANIFEST_BYTES)
        kiln_raise(error, CLKILN_ERROR_LIMIT, KILN_CAPTURE_DOCUMENT " would be over the limit of %d MiB",
                   KILN_MAX_MANIFEST_BYTES >> 20);
    if (!*error && kiln_buffer_check(&text, error) == CLKILN_OK &&
        !kiln_replace_file(folder, KILN_CAPTURE_DOCUMENT, kiln_buffer_bytes(&text), 0600))
        kiln_raise_errno(error, "cannot write " KILN_CAPTURE_DOCUMENT);
    kiln_buffer_free(&text);
    json_decref(document);
    return kiln_stuck(error);
}
