/* Reading a capture. It may have come from anyone, so all of it is checked, and no link is followed. */
#include "base/file.h"
#include "base/scalar.h"
#include "manifest/capture.h"
#include "manifest/read.h"
#include "manifest/words.h"
#include "source/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_SIZE ((uint64_t)1 << 40) /* so that no product of a size and an element overflows */

enum {
    MAX_ELEMENT = 1 << 20,
    MAX_LANES = 16,
    MAX_NPY_HEADER = 1 << 17
};

typedef struct reader {
    const char *path;
    int folder;
    clkiln_capture *capture;
    clkiln_error **error;
} reader;

/* O_NOFOLLOW guards only the last step of a path, so each step is taken by itself. */
static int open_inside(int folder, char *path)
{
    int fd = folder;
    while (path && fd >= 0) {
        int outer = fd;
        fd = openat(outer, strsep(&path, "/"), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        if (outer != folder)
            kiln_close(outer);
    }
    return fd;
}

static bool leads_outside(const char *name)
{
    bool leads = *name == '/';
    for (kiln_bytes rest = kiln_bytes_of(name), step; kiln_bytes_split(&rest, '/', &step);)
        leads |= kiln_bytes_are(step, "..");
    return leads;
}

static bool refuse_file(const reader *r, const char *state, const char *name, const char *cause)
{
    kiln_raise(r->error, CLKILN_ERROR_INVALID, "the capture %s is %s: %s %s", r->path, state, name, cause);
    return false;
}

static bool read_file(const reader *r, const char *name, size_t limit, kiln_buffer *contents)
{
    if (leads_outside(name))
        return refuse_file(r, "refused", name, "is outside its folder");
    char *steps = *r->error ? NULL : kiln_allocated(strdup(name), r->error);
    if (!steps)
        return false;
    struct stat info = {0};
    int fd = open_inside(r->folder, steps);
    if (fd < 0 && errno == ELOOP)
        refuse_file(r, "refused", name, "is reached through a symbolic link, which may lead outside its folder");
    else if (fd < 0 && errno == ENOENT)
        refuse_file(r, "incomplete", name, "is missing");
    else if (fd >= 0 && fstat(fd, &info) == 0 && !S_ISREG(info.st_mode))
        refuse_file(r, "damaged", name, "is not a regular file");
    else if (fd >= 0 && (uint64_t)info.st_size > limit)
        kiln_raise(r->error, CLKILN_ERROR_LIMIT, "the capture %s is refused: %s is over its limit of %zu bytes",
                   r->path, name, limit);
    else if (fd < 0 || !kiln_read_all(fd, limit, contents))
        kiln_raise_errno(r->error, "cannot read %s/%s", r->path, name);
    kiln_close(fd);
    free(steps);
    return !*r->error;
}

static const char *need_text(const reader *r, const kiln_location *at, const json_t *object, const char *key)
{
    const char *text = kiln_read_text(at, object, key);
    if (!text)
        kiln_refuse(at, "needs \"%s\", as a string", key);
    return *r->error ? NULL : kiln_capture_keep(r->capture, kiln_bytes_of(text), r->error);
}

static size_t read_size(const kiln_location *at, const json_t *object, const char *key, uint64_t max)
{
    size_t size = kiln_read_size(at, object, key);
    if (size > max)
        kiln_refuse(KILN_AT_KEY(at, key), "must be at most %" PRIu64, max);
    return size > max ? 0 : size;
}

typedef struct source_reader {
    const reader *reader;
    size_t bytes_left;
} source_reader;

/* The hash in a source's name is that of its text with plain line endings. */
static char *load_text(void *user, const kiln_location *at, const char *name, clkiln_text *text)
{
    source_reader *sources = user;
    const reader *r = sources->reader;
    kiln_buffer raw = {0}, both = {0};
    kiln_file *file = read_file(r, name, sources->bytes_left, &raw)
                          ? kiln_allocated(kiln_file_new(kiln_buffer_bytes(&raw), name, NULL), at->error)
                          : NULL;
    if (file && !kiln_matches_recorded_name(name, file->hash))
        refuse_file(r, "damaged", name, "has changed, for it does not match the checksum in its name");
    sources->bytes_left -= file ? raw.size : 0;
    kiln_buffer_printf(&both, "%s/%s%c", r->path, name, '\0');
    size_t start = both.size;
    kiln_buffer_add(&both, raw.data, raw.size);
    if (kiln_buffer_check(&both, at->error) == CLKILN_OK)
        *text = (clkiln_text){.name = text->name ? text->name : both.data, .text = both.data + start, .size = raw.size};
    kiln_file_free(file);
    kiln_buffer_free(&raw);
    return both.data;
}

/* A header that the capture holds is in memory, so any with a path is from elsewhere. */
static const char *read_options(const reader *r, const kiln_location *at, const json_t *object)
{
    const char *options = need_text(r, at, object, "options");
    clkiln_error *trouble = NULL;
    kiln_unit *unit = NULL;
    if (options && kiln_capture_check_options(options, &trouble) == CLKILN_OK)
        kiln_unit_new(r->capture->info.source, options, &unit, &trouble);
    for (size_t i = 0; unit && i < kiln_node_count(unit); i++)
        if (kiln_node_at(unit, i)->file->path)
            refuse_file(r, "refused", kiln_node_at(unit, i)->file->path, "is included, and is outside its folder");
    if (unit && unit->uncacheable_reason)
        refuse_file(r, "refused", "its source may reach outside its folder, because", unit->uncacheable_reason);
    kiln_unit_unref(unit);
    kiln_relay(KILN_AT_KEY(at, "options"), trouble);
    return options;
}

static void *unpack(const reader *r, const char *name, const kiln_buffer *file, clkiln_npy *wanted)
{
    clkiln_error *trouble = NULL;
    clkiln_npy *npy = clkiln_npy_describe(file->data, file->size, name, &trouble);
    void *values = NULL;
    if (!npy)
        kiln_raise(r->error, CLKILN_ERROR_INVALID, "the capture %s is damaged: %s", r->path,
                   clkiln_error_message(trouble));
    else if (npy->size != wanted->size)
        refuse_file(r, "damaged", name, "does not have the size that " KILN_CAPTURE_DOCUMENT " gives it");
    else if ((values = kiln_allocated(malloc(npy->size), r->error)))
        clkiln_npy_unpack(file->data, file->size, values, r->error);
    if (npy && !wanted->depth)
        *wanted = *npy;
    free(npy);
    clkiln_error_free(trouble);
    return values;
}

static void *read_values(const reader *r, const kiln_location *at, json_t *object, clkiln_npy *npy)
{
    const char *name = kiln_check_keys(at, object, "file, checksum") ? need_text(r, at, object, "file") : NULL;
    const char *checksum = name ? kiln_read_text(at, object, "checksum") : NULL;
    kiln_buffer file = {0};
    void *values = name && read_file(r, name, npy->size + MAX_NPY_HEADER, &file) ? unpack(r, name, &file, npy) : NULL;
    if (!*r->error && checksum &&
        strcmp(checksum, kiln_hash_to_name(kiln_hash_bytes((kiln_bytes){values, npy->size})).text) != 0)
        refuse_file(r, "damaged", name, "has changed, for it does not match its checksum");
    kiln_buffer_free(&file);
    return values;
}

/* The sizes come first, so that a capture over the limit is refused before any of it is read. */
static void read_buffers(const reader *r, const kiln_location *at, json_t *list)
{
    clkiln_capture *capture = r->capture;
    uint64_t total = 0;
    if (!json_is_array(list) || json_array_size(list) > capture->info.arg_count)
        kiln_refuse(at, "must be a list that is no longer than that of the arguments");
    for (size_t i = 0; !*r->error && i < json_array_size(list); i++) {
        size_t *size = &capture->buffers[capture->buffer_count++].npy.size;
        if (kiln_check_keys(KILN_AT_INDEX(at, i), json_array_get(list, i), "size, before, after") &&
            !(*size = kiln_read_size(KILN_AT_INDEX(at, i), json_array_get(list, i), "size")))
            kiln_refuse(KILN_AT_INDEX(at, i), "needs a \"size\" that is not 0");
        if ((total += *size) > CLKILN_MAX_CAPTURE_BYTES)
            kiln_raise(r->error, CLKILN_ERROR_LIMIT, "the capture %s has buffers over the limit of %" PRIu64 " GiB",
                       r->path, CLKILN_MAX_CAPTURE_BYTES >> 30);
    }
    for (size_t i = 0; !*r->error && i < capture->buffer_count; i++) {
        const kiln_location *here = KILN_AT_INDEX(at, i);
        kiln_captured_buffer *buffer = &capture->buffers[i];
        json_t *object = json_array_get(list, i), *after = json_object_get(object, "after");
        buffer->before = read_values(r, KILN_AT_KEY(here, "before"), json_object_get(object, "before"), &buffer->npy);
        buffer->after = after ? read_values(r, KILN_AT_KEY(here, "after"), after, &buffer->npy) : NULL;
    }
}

static void read_number(const kiln_location *at, const json_t *value, clkiln_depth depth, void *number)
{
    const char *text = json_string_value(value);
    double real = json_number_value(value);
    uint64_t bits = (uint64_t)json_integer_value(value);
    if (text && strlen(text) == 18 && strncmp(text, "0x", 2) == 0 && strspn(text + 2, "0123456789abcdef") == 16)
        bits = strtoull(text, NULL, 16);
    else if (depth == CLKILN_F64 && json_is_number(value))
        memcpy(&bits, &real, sizeof bits);
    else if (!json_is_integer(value) || (depth == CLKILN_U64 && json_integer_value(value) < 0))
        kiln_refuse(at, "must be a number of its kind, or \"0x\" and 16 hexadecimal digits");
    memcpy(number, &bits, sizeof bits);
}

static clkiln_type read_type(const kiln_location *at, const json_t *object)
{
    clkiln_error *trouble = NULL;
    const char *name = kiln_read_text(at, object, "type");
    clkiln_type type = name ? clkiln_type_parse(name, &trouble) : CLKILN_TYPE_NONE;
    kiln_relay(KILN_AT_KEY(at, "type"), trouble);
    return type;
}

static void read_vector(const reader *r, const kiln_location *at, const json_t *object, clkiln_arg *vector)
{
    const json_t *list = json_object_get(object, "value");
    clkiln_depth depth = kiln_carrier_depth(clkiln_type_depth(read_type(at, object)));
    size_t count = json_array_size(list);
    double *lanes = kiln_capture_keep(r->capture, (kiln_bytes){NULL, MAX_LANES * sizeof *lanes}, r->error);
    if (!count || count > MAX_LANES)
        kiln_refuse(KILN_AT_KEY(at, "value"), "must be a list of 1 to %d numbers", MAX_LANES);
    for (size_t i = 0; !*r->error && i < count; i++)
        read_number(KILN_AT_KEY(at, "value"), json_array_get(list, i), depth, &lanes[i]);
    *vector = kiln_vector_of(depth, lanes, count);
}

static void read_bytes(const reader *r, const kiln_location *at, const json_t *object, clkiln_arg *arg)
{
    const char *text = kiln_json_get(object, "value");
    arg->size = strlen(text) / 2;
    if (!arg->size || strspn(text, "0123456789abcdef") != 2 * arg->size || text[2 * arg->size])
        kiln_refuse(KILN_AT_KEY(at, "value"), "must be a string with two hexadecimal digits for each byte");
    unsigned char *bytes = *r->error ? NULL : kiln_capture_keep(r->capture, (kiln_bytes){NULL, arg->size}, r->error);
    for (size_t i = 0; bytes && i < arg->size; i++)
        bytes[i] = (unsigned char)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    arg->value.bytes = bytes;
}

/* Whether the pixels lie inside the buffer is found when the matrix is made. */
static void read_matrix(const reader *r, const kiln_location *at, const json_t *object, kiln_captured_arg *arg)
{
    arg->shape = *CLKILN_MAT(.type = read_type(at, object));
    for (const kiln_size_key *size = kiln_matrix_keys; size->key; size++)
        *(size_t *)((char *)arg + size->offset) = read_size(at, object, size->key, MAX_SIZE);
    arg->value.wscale = (uint32_t)read_size(at, object, "wscale", UINT32_MAX);
    arg->value.iwscale = (uint32_t)read_size(at, object, "iwscale", UINT32_MAX);
    for (unsigned bit = 0; kiln_arg_flag_words[bit]; bit++) {
        bool is_set;
        kiln_read_flag(at, object, kiln_arg_flag_words[bit], &is_set);
        arg->value.flags |= (uint32_t)is_set << bit;
    }
    kiln_read_flag(at, object, "normalized", &arg->normalized);
    size_t pixel = clkiln_type_size(arg->shape.type), element = arg->element_size;
    if (element ? element > MAX_ELEMENT || (pixel && pixel != element) : !pixel)
        kiln_refuse(at, "needs a \"type\", or an \"element_size\" of up to %d bytes, or both for the same size",
                    MAX_ELEMENT);
    arg->buffer = kiln_read_size(at, object, "buffer");
    if (!kiln_has_captured_buffer(arg))
        return;
    if (!json_object_get(object, "buffer") || arg->buffer >= r->capture->buffer_count)
        kiln_refuse(at, "needs a \"buffer\", which is the index of one of the %zu buffers", r->capture->buffer_count);
    else if (!r->capture->buffers[arg->buffer].name)
        r->capture->buffers[arg->buffer].name = arg->name;
}

static const char *keys_of(clkiln_arg_kind kind)
{
    static const char *const keys[] = {
        [CLKILN_ARG_MAT] =
            ("name, kind, buffer, type, slices, rows, cols, step, slice_step, offset, element_size, "
             "misalignment, wscale, iwscale, read_only, write_only, no_size, ptr_only, reinterpret, ignore_offset, "
             "may_be_empty, as_matrix"),
        [CLKILN_ARG_VECTOR] = "name, kind, type, value",
        [CLKILN_ARG_LOCAL] = "name, kind, size",
        [CLKILN_ARG_NULL] = "name, kind",
        [CLKILN_ARG_IMAGE] = "name, kind, buffer, type, slices, rows, cols, normalized",
        [CLKILN_ARG_SAMPLER] = "name, kind, addressing, normalized, linear",
    };
    return keys[kind] ? keys[kind] : "name, kind, value";
}

static void read_arg(const reader *r, const kiln_location *at, json_t *object, kiln_captured_arg *arg)
{
    clkiln_arg_kind kind = (clkiln_arg_kind)kiln_read_word(at, object, "kind", kiln_arg_kind_words);
    if (!kind)
        kiln_refuse(at, "must be an object with a \"kind\"");
    if (!kiln_check_keys(at, object, keys_of(kind)) || !(arg->name = need_text(r, at, object, "name")))
        return;
    if (!kiln_is_captured_name(kiln_bytes_of(arg->name)))
        kiln_refuse(KILN_AT_KEY(at, "name"), "must be 1 to %d letters, digits, hyphens and underscores",
                    KILN_MAX_CAPTURED_NAME);
    arg->value = clkiln_arg_of_kind(kind, kiln_read_size(at, object, "size"));
    bool is_linear;
    if (kind == CLKILN_ARG_MAT || kind == CLKILN_ARG_IMAGE) {
        read_matrix(r, at, object, arg);
    } else if (kind == CLKILN_ARG_INT || kind == CLKILN_ARG_UINT || kind == CLKILN_ARG_REAL) {
        read_number(KILN_AT_KEY(at, "value"), json_object_get(object, "value"), kiln_depth_of_number(&arg->value),
                    &arg->value.value);
    } else if (kind == CLKILN_ARG_VECTOR) {
        read_vector(r, at, object, &arg->value);
    } else if (kind == CLKILN_ARG_BYTES || kind == CLKILN_ARG_CONSTANT) {
        read_bytes(r, at, object, &arg->value);
    } else if (kind == CLKILN_ARG_SAMPLER && kiln_read_flag(at, object, "linear", &is_linear)) {
        arg->sampler = *CLKILN_SAMPLER(.addressing = kiln_read_word(at, object, "addressing", kiln_addressing_words),
                                       .linear = is_linear);
        kiln_read_flag(at, object, "normalized", &arg->sampler.normalized_coordinates);
    }
}

static bool shares_buffer(const clkiln_capture *capture, const kiln_captured_arg *arg)
{
    if (arg->value.kind != CLKILN_ARG_MAT || !kiln_has_captured_buffer(arg))
        return false;
    const clkiln_mat_desc *shape = &arg->shape;
    size_t own = shape->slices ? shape->slices * shape->slice_step : shape->rows * shape->step;
    own = arg->element_size ? shape->cols * arg->element_size : own;
    bool shares = shape->offset || capture->buffers[arg->buffer].npy.size > own;
    for (const kiln_captured_arg *other = capture->args; other < arg; other++)
        shares |= kiln_has_captured_buffer(other) && other->buffer == arg->buffer && !kiln_pass_same_pixels(other, arg);
    return shares;
}

static void read_args(const reader *r, const kiln_location *at, json_t *list)
{
    clkiln_capture *capture = r->capture;
    clkiln_capture_info *info = &capture->info;
    const char **names = kiln_capture_keep(capture, (kiln_bytes){NULL, info->arg_count * sizeof *names}, r->error);
    info->names = names;
    if (!json_is_array(list))
        kiln_refuse(at, "must be a list");
    for (size_t i = 0; !*r->error && i < info->arg_count; i++) {
        read_arg(r, KILN_AT_INDEX(at, i), json_array_get(list, i), &capture->args[i]);
        names[i] = capture->args[i].name;
        info->shares_buffers |= !*r->error && shares_buffer(capture, &capture->args[i]);
    }
    for (size_t i = 0; i < capture->buffer_count; i++)
        if (!capture->buffers[i].name)
            kiln_refuse(at, "has none that lies in buffer %zu", i);
}

static void read_sizes(const kiln_location *at, json_t *object, const kiln_size_key *keys, clkiln_capture_info *info)
{
    for (; keys->key; keys++) {
        json_t *list = json_object_get(object, keys->key);
        json_int_t n[3] = {0};
        if (list && (json_unpack(list, "[III!]", &n[0], &n[1], &n[2]) != 0 || (n[0] | n[1] | n[2]) < 0))
            kiln_refuse(KILN_AT_KEY(at, keys->key), "must be three integers that are not negative");
        for (size_t axis = 0; axis < 3; axis++)
            ((size_t *)((char *)info + keys->offset))[axis] = (size_t)n[axis];
    }
}

static size_t read_over(const kiln_location *at, const json_t *object, const clkiln_capture *capture)
{
    size_t count = capture->info.arg_count, over = kiln_read_size(at, object, "over");
    if (!json_object_get(object, "over"))
        return count;
    if (over >= count || capture->args[over].value.kind != CLKILN_ARG_MAT)
        kiln_refuse(KILN_AT_KEY(at, "over"), "must be the index of an argument that is a matrix");
    return over;
}

static void read_grid(const kiln_location *at, json_t *grid, clkiln_capture *capture)
{
    clkiln_capture_info *info = &capture->info;
    if (!kiln_check_keys(at, grid, "over, global, at_least, per_item, local, offset, driver_local"))
        return;
    read_sizes(at, grid, kiln_grid_keys, info);
    info->over = read_over(at, grid, capture);
    bool has_over = info->over < info->arg_count;
    if (has_over + (info->global[0] != 0) + (info->at_least[0] != 0) != 1)
        kiln_refuse(at, "needs exactly one of \"over\", \"global\" and \"at_least\"");
}

static void read_untuned(const reader *r, const kiln_location *at, json_t *untuned)
{
    clkiln_capture_info *info = &r->capture->info;
    info->untuned_options = info->options;
    info->untuned_over = info->over;
    memcpy(info->untuned_per_item, info->per_item, sizeof info->per_item);
    memcpy(info->untuned_local, info->local, sizeof info->local);
    if (untuned && kiln_check_keys(at, untuned, "options, over, per_item, local")) {
        info->untuned_over = read_over(at, untuned, r->capture);
        info->untuned_options = read_options(r, at, untuned);
        read_sizes(at, untuned, kiln_untuned_keys, info);
    }
}

/* The document's checksums are optional, so the data is hashed too. */
static void name_capture(const reader *r, const json_t *document)
{
    clkiln_capture *capture = r->capture;
    kiln_buffer all = {0};
    kiln_json_dump(&all, document, JSON_COMPACT | JSON_SORT_KEYS);
    for (const kiln_captured_buffer *b = capture->buffers; b < capture->buffers + capture->buffer_count; b++)
        kiln_buffer_puts(&all, kiln_hash_to_name(kiln_hash_bytes((kiln_bytes){b->before, b->npy.size})).text);
    kiln_buffer_check(&all, r->error);
    kiln_hash_name id = kiln_hash_to_name(kiln_hash_bytes(kiln_buffer_bytes(&all)));
    capture->info.id = kiln_capture_keep(capture, kiln_bytes_of(id.text), r->error);
    kiln_buffer_free(&all);
}

static bool check_format(const kiln_location *top, json_t *document)
{
    size_t format = kiln_read_format(top, document, KILN_CAPTURE_FORMAT);
    return kiln_check_keys(top, document,
                           "format, kernel, device, has_results, source, headers, options, grid, untuned, arguments, "
                           "buffers") &&
           (format || kiln_refuse(top, "needs a \"format\", which is 1 or more"));
}

static void read_document(reader *r, const kiln_location *top, json_t *document)
{
    json_t *args = json_object_get(document, "arguments");
    clkiln_error *trouble = NULL;
    r->capture = check_format(top, document) ? kiln_capture_allocate(json_array_size(args), &trouble) : NULL;
    if (!kiln_relay(top, trouble) || !r->capture)
        return;
    clkiln_capture_info *info = &r->capture->info;
    info->kernel = need_text(r, top, document, "kernel");
    info->device = need_text(r, top, document, "device");
    kiln_read_flag(top, document, "has_results", &info->has_results);
    info->source = kiln_read_source(top, document, load_text, &(source_reader){r, CLKILN_MAX_SOURCE_BYTES});
    info->options = read_options(r, top, document);
    read_buffers(r, KILN_AT_KEY(top, "buffers"), json_object_get(document, "buffers"));
    read_args(r, KILN_AT_KEY(top, "arguments"), args);
    read_grid(KILN_AT_KEY(top, "grid"), json_object_get(document, "grid"), r->capture);
    read_untuned(r, KILN_AT_KEY(top, "untuned"), json_object_get(document, "untuned"));
    if (!*r->error)
        name_capture(r, document);
}

clkiln_capture *clkiln_capture_new(const char *folder, clkiln_error **error)
{
    if (KILN_ENTER(error, folder, "a folder") != CLKILN_OK)
        return NULL;
    clkiln_error *trouble = NULL;
    reader r = {folder, open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), NULL, &trouble};
    if (r.folder < 0)
        kiln_raise_errno(&trouble, "cannot open the capture %s", folder);
    kiln_buffer text = {0};
    char *path = kiln_allocated(kiln_format("%s/" KILN_CAPTURE_DOCUMENT, folder), &trouble);
    json_t *document = read_file(&r, KILN_CAPTURE_DOCUMENT, KILN_MAX_MANIFEST_BYTES, &text)
                           ? kiln_document_parse(kiln_buffer_bytes(&text), path, &trouble)
                           : NULL;
    if (document)
        read_document(&r, &(kiln_location){.path = path, .error = &trouble}, document);
    json_decref(document);
    kiln_buffer_free(&text);
    free(path);
    kiln_close(r.folder);
    if (kiln_forward(error, trouble) == CLKILN_OK)
        return r.capture;
    clkiln_capture_unref(r.capture);
    return NULL;
}
