/* NumPy's .npy:
 *
 *   file   = "\x93NUMPY" major minor length header data     length: 2 bytes if major is 1, else 4; little-endian
 *   header = a Python dict of 'descr' (such as '<f4'), 'fortran_order' and 'shape'
 */
#include "base/buffer.h"

#include <clkiln/npy.h>
#include <stdio.h>
#include <stdlib.h>

#define MAGIC "\x93NUMPY"
#define HOST_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

enum {
    MAX_AXES = CLKILN_NPY_MAX_AXES,
    MAX_HEADER = 1 << 16,
    ALIGNMENT = 64
};

typedef struct element {
    const char *code;
    clkiln_depth depth;
    size_t size;
} element;

/* The first for each depth is the one that is written. */
static const element elements[] = {
    {"u1", CLKILN_U8, 1},  {"i1", CLKILN_S8, 1},  {"u2", CLKILN_U16, 2}, {"i2", CLKILN_S16, 2},
    {"u4", CLKILN_U32, 4}, {"i4", CLKILN_S32, 4}, {"f2", CLKILN_F16, 2}, {"f4", CLKILN_F32, 4},
    {"f8", CLKILN_F64, 8}, {"b1", CLKILN_U8, 1},  {"i8", CLKILN_S64, 8}, {"u8", CLKILN_U64, 8},
};

typedef struct layout {
    const element *element;
    bool swapped, fortran;
    size_t axes, shape[MAX_AXES];
    size_t data_at, size;
} layout;

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\n");
}

/* What follows a key and its colon, or "". */
static const char *value_of(const char *dict, const char *key)
{
    const char *at = strstr(dict, key);
    if (!at || !at[strlen(key)])
        return "";
    at = skip_spaces(at + strlen(key) + 1);
    return *at == ':' ? skip_spaces(at + 1) : "";
}

/* NULL, or what is wrong. */
static const char *parse_shape(const char *text, layout *h)
{
    if (*text != '(')
        return "its header has no shape";
    for (text = skip_spaces(text + 1); *text != ')'; text = skip_spaces(text + (*text == ','))) {
        char *end;
        if (*text < '0' || *text > '9')
            return "the shape in its header is malformed";
        if (h->axes == MAX_AXES)
            return "it has more than 4 axes";
        h->shape[h->axes++] = strtoull(text, &end, 10);
        text = skip_spaces(end + (*end == 'L'));
    }
    return NULL;
}

static const char *parse_header(const char *dict, layout *h)
{
    const char *type = value_of(dict, "descr"), *order = value_of(dict, "fortran_order");
    for (size_t i = 0; strnlen(type, 5) == 5 && i < KILN_COUNT(elements); i++)
        if (strchr("'\"", type[0]) && strchr("<>|=", type[1]) && strncmp(type + 2, elements[i].code, 2) == 0 &&
            type[4] == type[0])
            h->element = &elements[i];
    if (!h->element)
        return "its dtype is not bool, an integer, or float16, 32 or 64";
    h->swapped = strchr("<>", type[1]) && type[1] != HOST_ORDER;
    h->fortran = strncmp(order, "True", 4) == 0;
    if (!h->fortran && strncmp(order, "False", 5) != 0)
        return "its header has no fortran_order";
    return parse_shape(value_of(dict, "shape"), h);
}

/* In Fortran order the first axis runs fastest. */
static void reorder(const layout *h, const unsigned char *from, unsigned char *to, size_t count)
{
    size_t size = h->element->size, strides[MAX_AXES], index[MAX_AXES] = {0}, at = 0;
    for (size_t axis = 0; axis < h->axes; axis++)
        strides[axis] = axis ? strides[axis - 1] * h->shape[axis - 1] : size;
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * size, from + at, size);
        for (size_t axis = h->axes; axis-- > 0; index[axis] = 0) {
            at += strides[axis];
            if (++index[axis] < h->shape[axis])
                break;
            at -= h->shape[axis] * strides[axis];
        }
    }
}

static void make_native(const layout *h, unsigned char *values, size_t count)
{
    size_t size = h->element->size;
    for (size_t i = 0; h->swapped && i < count; i++) {
        unsigned char *value = values + i * size;
        for (size_t low = 0; low < size / 2; low++) {
            unsigned char byte = value[low];
            value[low] = value[size - 1 - low];
            value[size - 1 - low] = byte;
        }
    }
}

static const char *find_dict(const unsigned char *file, size_t size, kiln_bytes *dict)
{
    const size_t version_at = strlen(MAGIC), length_at = version_at + 2;
    if (size >= version_at && memcmp(file, MAGIC, version_at) != 0)
        return "it is not a NumPy .npy file";
    if (size < length_at + 4)
        return "the file is cut short";
    unsigned major = file[version_at];
    if (major < 1 || major > 3)
        return "its format version is not 1, 2 or 3";
    size_t length_size = major == 1 ? 2 : 4, length = 0;
    for (size_t i = 0; i < length_size; i++)
        length |= (size_t)file[length_at + i] << (8 * i);
    *dict = (kiln_bytes){(const char *)file + length_at + length_size, length};
    if (length > MAX_HEADER)
        return "its header is over 64 KiB";
    return length_at + length_size + length > size ? "the file is cut short" : NULL;
}

/* SIZE_MAX if it overflows. */
static size_t size_of_values(const layout *h)
{
    size_t size = h->element->size;
    for (size_t axis = 0; axis < h->axes; axis++)
        if (__builtin_mul_overflow(size, h->shape[axis], &size))
            size = SIZE_MAX;
    return size;
}

static clkiln_status read_header(const void *file, size_t size, const char *name, layout *h, clkiln_error **error)
{
    kiln_bytes dict = {0};
    const char *problem = find_dict(file, size, &dict);
    char *text = problem ? NULL : strndup(dict.data, dict.size);
    if (!problem && !text)
        return KILN_FAIL_MEMORY(error);
    problem = problem ? problem : parse_header(text, h);
    free(text);
    if (problem)
        return KILN_FAIL(error, CLKILN_ERROR_IO, "cannot read %s: %s", name, problem);
    h->data_at = (size_t)(dict.data + dict.size - (const char *)file);
    h->size = size_of_values(h);
    if (h->size > size - h->data_at)
        return KILN_FAIL(error, CLKILN_ERROR_IO,
                         "cannot read %s: the file is cut short, with %zu bytes of data where its header claims %s%zu",
                         name, size - h->data_at, h->size == SIZE_MAX ? "more than " : "", h->size);
    return CLKILN_OK;
}

clkiln_npy *clkiln_npy_describe(const void *file, size_t file_size, const char *name, clkiln_error **error)
{
    layout h = {0};
    if (KILN_ENTER(error, (file || !file_size) && name, "a file's bytes and its name") != CLKILN_OK ||
        read_header(file, file_size, name, &h, error) != CLKILN_OK)
        return NULL;
    clkiln_npy *npy = kiln_allocated(malloc(sizeof *npy), error);
    if (npy) {
        *npy = (clkiln_npy){.struct_size = sizeof *npy, .depth = h.element->depth, .axes = h.axes, .size = h.size};
        memcpy(npy->shape, h.shape, sizeof h.shape);
    }
    return npy;
}

clkiln_status clkiln_npy_unpack(const void *file, size_t file_size, void *values, clkiln_error **error)
{
    layout h = {0};
    clkiln_status status = KILN_ENTER(error, file && values, "a file's bytes and room for its values");
    if (status == CLKILN_OK)
        status = read_header(file, file_size, "the .npy file", &h, error);
    if (status != CLKILN_OK)
        return status;
    const unsigned char *data = (const unsigned char *)file + h.data_at;
    if (h.fortran)
        reorder(&h, data, values, h.size / h.element->size);
    else
        memcpy(values, data, h.size);
    make_native(&h, values, h.size / h.element->size);
    return CLKILN_OK;
}

size_t clkiln_npy_header(clkiln_depth depth, const size_t *shape, size_t axes, char header[CLKILN_NPY_MAX_HEADER],
                         clkiln_error **error)
{
    const element *e = elements;
    while (e < elements + KILN_COUNT(elements) && e->depth != depth)
        e++;
    if (KILN_ENTER(error, header && (shape || !axes), "a shape and room for the header") != CLKILN_OK)
        return 0;
    if (e == elements + KILN_COUNT(elements) || axes > MAX_AXES) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "a .npy file needs a depth such as CLKILN_F32, and at most %d axes",
                   MAX_AXES);
        return 0;
    }
    const size_t room = CLKILN_NPY_MAX_HEADER, start = strlen(MAGIC) + 4;
    size_t end = (size_t)snprintf(header, room, MAGIC "\1%c  {'descr': '%c%s', 'fortran_order': False, 'shape': (", 0,
                                  e->size == 1 ? '|' : HOST_ORDER, e->code);
    for (size_t axis = 0; axis < axes; axis++)
        end +=
            (size_t)snprintf(header + end, room - end, "%s%zu%s", axis ? ", " : "", shape[axis], axes == 1 ? "," : "");
    end += (size_t)snprintf(header + end, room - end, "), }");
    size_t size = (end + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
    memset(header + end, ' ', size - end);
    header[size - 1] = '\n';
    header[start - 2] = (char)(size - start);
    header[start - 1] = 0;
    return size;
}
