/* JPEG, as gray or RGB, turned upright. */
#include "cli/io/array.h"

#include <jpeglib.h>
#include <setjmp.h>
#include <string.h>

#include <jerror.h>

enum {
    QUALITY = 95,
    /* A Huffman-coded block of 64 pixels takes a bit at least. */
    MAX_PIXELS_A_BYTE = 64 * 8
};

typedef struct session {
    struct jpeg_error_mgr manager; /* first, so that libjpeg's pointer to it is one to the session */
    jmp_buf escape;
    const char *verb, *name;
    cli_output *output; /* NULL when reading */
    clkiln_error **error;
} session;

static void on_error(j_common_ptr jpeg)
{
    session *s = (session *)(void *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    /* libjpeg only guesses why a write failed. */
    if (s->output)
        cli_output_flush(s->output, s->error);
    s->manager.format_message(jpeg, message);
    cli_fail(s->error, CLKILN_ERROR_IO, "cannot %s %s: %s", s->verb, s->name, message);
    longjmp(s->escape, 1);
}

/* After most of its warnings libjpeg makes pixels up. These few leave them right. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL)
        on_error(jpeg);
}

static struct jpeg_error_mgr *report_to(session *s)
{
    jpeg_std_error(&s->manager);
    s->manager.error_exit = on_error;
    s->manager.emit_message = on_message;
    return &s->manager;
}

/* XMP uses the same marker, and may come first. */
static void orient(const struct jpeg_decompress_struct *jpeg, cli_array *array, const session *s)
{
    const size_t header = sizeof CLI_EXIF_HEADER;
    jpeg_saved_marker_ptr marker = jpeg->marker_list;
    while (marker && (marker->data_length < header || memcmp(marker->data, CLI_EXIF_HEADER, header) != 0))
        marker = marker->next;
    if (marker)
        cli_array_orient(array, marker->data + header, marker->data_length - header, s->name, s->error);
}

static void decode(session *s, j_decompress_ptr jpeg, const cli_input *input, cli_array *array)
{
    if (setjmp(s->escape))
        return;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, input->bytes, input->size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    array->rows = jpeg->image_height;
    array->cols = jpeg->image_width;
    array->type = jpeg->out_color_space == JCS_GRAYSCALE ? CLKILN_U8C1 : CLKILN_U8C3;
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB)
        cli_fail(s->error, CLKILN_ERROR_UNSUPPORTED, "%s is CMYK; save it as RGB", input->name);
    else if (!jpeg->arith_code && cli_array_pixels(array) / MAX_PIXELS_A_BYTE > input->size)
        cli_fail(s->error, CLKILN_ERROR_IO,
                 "cannot read %s: the file is cut short, and cannot hold the image that its header claims",
                 input->name);
    if (*s->error || !cli_array_alloc(array, input->name, s->error))
        return;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(
            jpeg,
            &(JSAMPROW){(JSAMPROW)array->data + jpeg->output_scanline * array->cols * clkiln_type_size(array->type)},
            1);
    orient(jpeg, array, s);
    jpeg_finish_decompress(jpeg);
}

bool cli_jpeg_decode(const cli_input *input, cli_array *array, clkiln_error **error)
{
    session s = {.verb = "read", .name = input->name, .error = error};
    struct jpeg_decompress_struct jpeg = {.err = report_to(&s)};
    decode(&s, &jpeg, input, array);
    jpeg_destroy_decompress(&jpeg);
    return !*error;
}

static void encode(session *s, j_compress_ptr jpeg, const cli_array *array)
{
    if (setjmp(s->escape))
        return;
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, s->output->file);
    jpeg->image_width = (JDIMENSION)array->cols;
    jpeg->image_height = (JDIMENSION)array->rows;
    jpeg->input_components = (int)clkiln_type_channels(array->type);
    jpeg->in_color_space = array->type == CLKILN_U8C1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    jpeg_start_compress(jpeg, TRUE);
    while (jpeg->next_scanline < jpeg->image_height)
        jpeg_write_scanlines(
            jpeg,
            &(JSAMPROW){(JSAMPROW)array->data + jpeg->next_scanline * array->cols * clkiln_type_size(array->type)}, 1);
    jpeg_finish_compress(jpeg);
}

bool cli_jpeg_write(cli_output *output, const cli_array *array, clkiln_error **error)
{
    session s = {.verb = "write", .name = output->shown, .output = output, .error = error};
    struct jpeg_compress_struct jpeg = {.err = report_to(&s)};
    encode(&s, &jpeg, array);
    jpeg_destroy_compress(&jpeg);
    return !*error;
}
