#include "cli/io/array.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct format {
    const char *name, *magic, *extensions[2];
    bool (*decode)(const cli_input *input, cli_array *array, clkiln_error **error);
    bool (*write)(cli_output *output, const cli_array *array, clkiln_error **error);
    /* For image formats; 0 means any array. */
    size_t max_side;
    clkiln_type types[8];
    const char *holds;
} format;

static const format formats[] = {
    {"PNG",
     "\x89PNG",
     {".png"},
     cli_png_decode,
     cli_png_write,
     INT32_MAX,
     {CLKILN_U8C1, CLKILN_U8C2, CLKILN_U8C3, CLKILN_U8C4, CLKILN_U16C1, CLKILN_U16C2, CLKILN_U16C3, CLKILN_U16C4},
     "u8 or u16 with 1 to 4 channels"},
    {"JPEG",
     "\xff\xd8\xff",
     {".jpg", ".jpeg"},
     cli_jpeg_decode,
     cli_jpeg_write,
     65500,
     {CLKILN_U8C1, CLKILN_U8C3},
     "u8c1 or u8c3 with at most 65500 rows and columns"},
    {.name = "NumPy", .magic = "\x93NUMPY", .extensions = {".npy"}, .decode = cli_npy_decode, .write = cli_npy_write},
};

size_t cli_array_pixels(const cli_array *array)
{
    size_t pixels;
    bool overflows = __builtin_mul_overflow(array->rows, array->cols, &pixels) ||
                     __builtin_mul_overflow(pixels, array->slices ? array->slices : 1, &pixels);
    return overflows ? SIZE_MAX : pixels;
}

size_t cli_array_bytes(const cli_array *array)
{
    size_t bytes;
    return __builtin_mul_overflow(cli_array_pixels(array), clkiln_type_size(array->type), &bytes) ? SIZE_MAX : bytes;
}

bool cli_array_alloc(cli_array *array, const char *name, clkiln_error **error)
{
    size_t bytes = cli_array_bytes(array);
    if (bytes > CLI_MAX_ARRAY_BYTES)
        return cli_fail(error, CLKILN_ERROR_LIMIT, "%s would take more than the limit of %s", name,
                        cli_size(CLI_MAX_ARRAY_BYTES).text);
    array->data = calloc(bytes + 1, 1);
    cli_expect_filling(array->data, bytes);
    return array->data ||
           cli_fail(error, CLKILN_ERROR_MEMORY, "%s needs %s, and memory ran out", name, cli_size(bytes).text);
}

bool cli_array_convert(cli_array *array, clkiln_depth depth, const char *name, clkiln_error **error)
{
    size_t channels = clkiln_type_channels(array->type);
    cli_array converted = *array;
    converted.type = clkiln_type_make(depth, channels);
    if (converted.type == array->type)
        return true;
    if (!cli_array_alloc(&converted, name, error))
        return false;
    clkiln_depth_convert(clkiln_type_depth(array->type), array->data, depth, converted.data,
                         cli_array_pixels(array) * channels, error);
    cli_array_free(array);
    *array = converted;
    return !*error;
}

void cli_array_free(cli_array *array)
{
    free(array->data);
    array->data = NULL;
}

bool cli_array_decode(const cli_input *input, cli_array *array, clkiln_error **error)
{
    *array = (cli_array){0};
    for (const format *f = formats; f < formats + CLI_COUNT(formats); f++) {
        if (input->size < strlen(f->magic) || memcmp(input->bytes, f->magic, strlen(f->magic)) != 0)
            continue;
        if (input->as_3d && f->max_side)
            return cli_fail(error, CLKILN_ERROR_INVALID, "%s is a %s image, and :3d is for .npy files", input->name,
                            f->name);
        return f->decode(input, array, error);
    }
    bool is_zip = input->size >= 2 && memcmp(input->bytes, "PK", 2) == 0;
    return cli_fail(error, CLKILN_ERROR_INVALID, "%s is %s", input->name,
                    input->size == 0 ? "empty"
                    : is_zip         ? "an archive such as .npz; save one array with numpy.save"
                                     : "not a PNG, JPEG or NumPy .npy file");
}

bool cli_array_read(const char *path, bool as_3d, cli_array *array, clkiln_error **error)
{
    size_t size;
    char *bytes = cli_read_file(path, CLI_MAX_ARRAY_BYTES, &size, error);
    bool read = bytes && cli_array_decode(&(cli_input){path, (const unsigned char *)bytes, size, as_3d}, array, error);
    free(bytes);
    return read;
}

static const format *format_for(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (const format *f = formats; dot && f < formats + CLI_COUNT(formats); f++)
        for (size_t i = 0; i < CLI_COUNT(f->extensions); i++)
            if (f->extensions[i] && strcasecmp(dot, f->extensions[i]) == 0)
                return f;
    return NULL;
}

bool cli_array_can_write(const char *path, const cli_array *array, clkiln_error **error)
{
    const format *f = format_for(path);
    if (!f)
        return cli_fail(error, CLKILN_ERROR_INVALID, "%s must end in .png, .jpg or .npy", path);
    bool fits =
        !array->slices && array->rows && array->cols && array->rows <= f->max_side && array->cols <= f->max_side;
    for (size_t i = 0; fits && i < CLI_COUNT(f->types); i++)
        if (f->types[i] == array->type)
            return true;
    return !f->max_side ||
           cli_fail(error, CLKILN_ERROR_INVALID,
                    "%s cannot hold a %s%zux%zu %s matrix: %s is for 2-D images of %s; write a .npy file", path,
                    array->slices ? "3-D " : "", array->rows, array->cols, clkiln_type_name(array->type), f->name,
                    f->holds);
}

bool cli_array_write(cli_output *output, const cli_array *array, clkiln_error **error)
{
    return !*error && cli_array_can_write(output->shown, array, error) &&
           format_for(output->shown)->write(output, array, error) && cli_output_flush(output, error);
}

bool cli_array_randomise(cli_array *array, uint64_t seed, const char *name, clkiln_error **error)
{
    clkiln_depth depth = clkiln_type_depth(array->type);
    if (!cli_array_alloc(array, name, error))
        return false;
    size_t size = clkiln_type_size(clkiln_type_make(depth, 1)), count = cli_array_bytes(array) / size;
    bool is_float = depth >= CLKILN_F16 && depth <= CLKILN_F64;
    unsigned bits = depth == CLKILN_S8 ? 7 : !is_float ? 8 : depth == CLKILN_F16 ? 11 : 24;
    double values[1024], scale = is_float ? 1.0 / (1 << bits) : 1;
    uint64_t state = seed * 0x9e3779b97f4a7c15U;
    for (size_t done = 0, chunk; done < count; done += chunk) {
        chunk = count - done < CLI_COUNT(values) ? count - done : CLI_COUNT(values);
        for (size_t i = 0; i < chunk; i++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            values[i] = (double)(state >> (64 - bits)) * scale;
        }
        clkiln_depth_convert(CLKILN_F64, values, depth, (char *)array->data + done * size, chunk, error);
    }
    return true;
}
