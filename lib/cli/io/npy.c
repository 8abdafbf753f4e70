/* NumPy's .npy:
 *
 *   file   = "\x93NUMPY" major minor length header data     length: 2 bytes if major is 1, else 4; little-endian
 *   header = a Python dict of 'descr' (such as '<f4'), 'fortran_order' and 'shape'
 */
#include "cli/io/array.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define HOST_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

enum {
    MAX_AXES = 4,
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

typedef struct header {
    const element *element;
    bool swapped, fortran;
    size_t axes, shape[MAX_AXES];
} header;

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
static const char *parse_shape(const char *text, header *h)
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

static const char *parse_header(const char *dict, header *h)
{
    const char *type = value_of(dict, "descr"), *order = value_of(dict, "fortran_order");
    for (size_t i = 0; strnlen(type, 5) == 5 && i < CLI_COUNT(elements); i++)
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

static bool take_shape(const cli_input *input, const header *h, cli_array *array, clkiln_error **error)
{
    bool is_3d = input->as_3d || h->axes == MAX_AXES;
    if (is_3d && (h->axes < 3 || h->shape[0] == 0))
        return cli_fail(error, CLKILN_ERROR_INVALID, "%s is not 3-D: that takes 3 or 4 axes, the first not empty",
                        input->name);
    const size_t *sizes = h->shape + is_3d;
    array->slices = is_3d ? h->shape[0] : 0;
    array->is_1d = h->axes == 1;
    array->has_channel_axis = h->axes - is_3d == 3;
    array->rows = h->axes < 2 ? 1 : sizes[0];
    array->cols = h->axes == 0 ? 1 : sizes[h->axes > 1];
    array->type = clkiln_type_make(h->element->depth, array->has_channel_axis ? sizes[2] : 1);
    return array->type || cli_fail(error, CLKILN_ERROR_INVALID,
                                   "%s has a last axis of %zu, and a matrix has 1, 2, 3, 4, 8 or 16 channels%s",
                                   input->name, sizes[2], is_3d ? "" : "; for a 3-D matrix add :3d");
}

/* In Fortran order the first axis runs fastest. */
static void reorder(const header *h, const unsigned char *from, unsigned char *to, size_t count)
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

static void make_native(const header *h, const cli_array *array, size_t count)
{
    size_t size = h->element->size;
    for (size_t i = 0; h->swapped && i < count; i++) {
        unsigned char *value = (unsigned char *)array->data + i * size;
        for (size_t low = 0; low < size / 2; low++) {
            unsigned char byte = value[low];
            value[low] = value[size - 1 - low];
            value[size - 1 - low] = byte;
        }
    }
}

static const char *read_header(const cli_input *input, header *h, size_t *data_at)
{
    const size_t version_at = strlen(MAGIC), length_at = version_at + 2;
    if (input->size < length_at + 4)
        return "the file is cut short";
    unsigned major = input->bytes[version_at];
    if (major < 1 || major > 3)
        return "its format version is not 1, 2 or 3";
    size_t length_size = major == 1 ? 2 : 4, length = 0;
    for (size_t i = 0; i < length_size; i++)
        length |= (size_t)input->bytes[length_at + i] << (8 * i);
    *data_at = length_at + length_size + length;
    if (length > MAX_HEADER || *data_at > input->size)
        return length > MAX_HEADER ? "its header is over 64 KiB" : "the file is cut short";
    char *dict = cli_need(strndup((const char *)input->bytes + length_at + length_size, length));
    const char *problem = parse_header(dict, h);
    free(dict);
    return problem;
}

bool cli_npy_decode(const cli_input *input, cli_array *array, clkiln_error **error)
{
    header h = {0};
    size_t data_at = 0;
    const char *problem = read_header(input, &h, &data_at);
    if (problem)
        return cli_fail(error, CLKILN_ERROR_IO, "cannot read %s: %s", input->name, problem);
    if (!take_shape(input, &h, array, error))
        return false;
    size_t bytes = cli_array_bytes(array), count = bytes / h.element->size;
    if (bytes > input->size - data_at)
        return cli_fail(error, CLKILN_ERROR_IO,
                        "cannot read %s: the file is cut short, with %zu bytes of data where its header claims %s",
                        input->name, input->size - data_at, cli_size(bytes).text);
    if (!cli_array_alloc(array, input->name, error))
        return false;
    if (h.fortran)
        reorder(&h, input->bytes + data_at, array->data, count);
    else
        memcpy(array->data, input->bytes + data_at, bytes);
    make_native(&h, array, count);
    return true;
}

bool cli_npy_write(cli_output *output, const cli_array *array, clkiln_error **error)
{
    const element *e = elements;
    while (e->depth != clkiln_type_depth(array->type))
        e++;
    size_t channels = clkiln_type_channels(array->type);
    bool has_channels = channels > 1 || array->has_channel_axis;
    char slices[32] = "", rows[32] = "", last[32] = "";
    if (array->slices)
        snprintf(slices, sizeof slices, "%zu, ", array->slices);
    if (!array->is_1d || array->rows != 1 || array->slices || has_channels)
        snprintf(rows, sizeof rows, "%zu, ", array->rows);
    if (has_channels)
        snprintf(last, sizeof last, " %zu", channels);
    char *dict = cli_format("{'descr': '%c%s', 'fortran_order': False, 'shape': (%s%s%zu,%s), }",
                            e->size == 1 ? '|' : HOST_ORDER, e->code, slices, rows, array->cols, last);
    size_t start = strlen(MAGIC) + 4, length = (start + strlen(dict) + ALIGNMENT) / ALIGNMENT * ALIGNMENT - start;
    fprintf(output->file, MAGIC "%c%c%c%c%-*s\n", 1, 0, (int)(length & 255), (int)(length >> 8), (int)length - 1, dict);
    free(dict);
    fwrite(array->data, 1, cli_array_bytes(array), output->file);
    return cli_output_flush(output, error);
}
