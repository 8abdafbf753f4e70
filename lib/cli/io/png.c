/* PNG. Palettes become RGB, transparency becomes alpha, and fewer than 8 bits are scaled to 8. Values are the file's:
 * no gamma is applied. An EXIF orientation is. */
#include "cli/io/array.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

enum {
    MAX_DEFLATE_RATIO = 1032
};

typedef struct session {
    const char *verb, *name;
    const unsigned char *next, *end;
    cli_output *output;
    clkiln_error **error;
} session;

static void on_error(png_structp png, png_const_charp message)
{
    const session *s = png_get_error_ptr(png);
    cli_fail(s->error, CLKILN_ERROR_IO, "cannot %s %s: %s", s->verb, s->name, message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    session *s = png_get_io_ptr(png);
    if (size > (size_t)(s->end - s->next))
        png_error(png, "the file is cut short");
    memcpy(to, s->next, size);
    s->next += size;
}

static void write_bytes(png_structp png, png_bytep from, size_t size)
{
    const session *s = png_get_io_ptr(png);
    if (fwrite(from, 1, size, s->output->file) != size && !cli_output_flush(s->output, s->error))
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static void use_host_order(png_structp png)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
}

static void decode(png_structp png, png_infop info, const cli_input *input, cli_array *array, clkiln_error **error)
{
    if (setjmp(png_jmpbuf(png)))
        return;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    array->rows = png_get_image_height(png, info);
    array->cols = png_get_image_width(png, info);
    if (png_get_rowbytes(png, info) > input->size * MAX_DEFLATE_RATIO / array->rows)
        png_error(png, "the file is cut short, and cannot hold the image that its header claims");
    png_set_expand(png);
    use_host_order(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    array->type =
        clkiln_type_make(png_get_bit_depth(png, info) == 16 ? CLKILN_U16 : CLKILN_U8, png_get_channels(png, info));
    if (!cli_array_alloc(array, input->name, error))
        return;
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < array->rows; row++)
            png_read_row(png, (png_bytep)array->data + row * png_get_rowbytes(png, info), NULL);
    png_read_end(png, info);
    png_bytep exif;
    png_uint_32 size;
    if (png_get_eXIf_1(png, info, &size, &exif))
        cli_array_orient(array, exif, size, input->name, error);
}

bool cli_png_decode(const cli_input *input, cli_array *array, clkiln_error **error)
{
    session s = {"read", input->name, input->bytes, input->bytes + input->size, NULL, error};
    png_structp png = cli_need(png_create_read_struct(PNG_LIBPNG_VER_STRING, &s, on_error, on_warning));
    png_infop info = cli_need(png_create_info_struct(png));
    png_set_read_fn(png, &s, read_bytes);
    decode(png, info, input, array, error);
    png_destroy_read_struct(&png, &info, NULL);
    return !*error;
}

static void encode(png_structp png, png_infop info, const cli_array *array, bool is_draft)
{
    static const int colours[] = {0, PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                  PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png)))
        return;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (png_uint_32)array->cols, (png_uint_32)array->rows,
                 clkiln_type_depth(array->type) == CLKILN_U16 ? 16 : 8, colours[clkiln_type_channels(array->type)],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* Searching for longer matches shrinks the files little, and takes several times as long. */
    png_set_compression_strategy(png, Z_RLE);
    png_set_compression_level(png, is_draft ? Z_NO_COMPRESSION : Z_DEFAULT_COMPRESSION);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, is_draft ? PNG_FILTER_NONE : PNG_FILTER_UP);
    png_write_info(png, info);
    use_host_order(png);
    for (size_t row = 0; row < array->rows; row++)
        png_write_row(png, (png_const_bytep)array->data + row * array->cols * clkiln_type_size(array->type));
    png_write_end(png, NULL);
}

bool cli_png_write(cli_output *output, const cli_array *array, clkiln_error **error)
{
    session s = {.verb = "write", .name = output->shown, .output = output, .error = error};
    png_structp png = cli_need(png_create_write_struct(PNG_LIBPNG_VER_STRING, &s, on_error, on_warning));
    png_infop info = cli_need(png_create_info_struct(png));
    png_set_write_fn(png, &s, write_bytes, flush_nothing);
    encode(png, info, array, output->is_draft);
    png_destroy_write_struct(&png, &info);
    return !*error;
}
