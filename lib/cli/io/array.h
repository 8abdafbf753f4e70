/* Pixels on the host, tightly packed, and the files that hold them. Channels keep the file's order. */
#ifndef CLI_ARRAY_H
#define CLI_ARRAY_H

#include "cli/io/files.h"

#define CLI_MAX_ARRAY_BYTES ((size_t)1 << (sizeof(size_t) > 4 ? 36 : 30))

typedef struct cli_array {
    size_t slices, rows, cols; /* no slices: 2-D */
    clkiln_type type;
    /* How NumPy had it, so that a result of the same shape is written the same way. */
    bool is_1d, has_channel_axis;
    void *data;
} cli_array;

/* Allocates zeros for a shape that is filled in. */
bool cli_array_alloc(cli_array *array, const char *name, clkiln_error **error);
/* The same with floats that are uniform in [0, 1), or integers in [0, 255] as far as their type goes, so that sums do
 * not overflow. */
bool cli_array_randomise(cli_array *array, uint64_t seed, const char *name, clkiln_error **error);
size_t cli_array_pixels(const cli_array *array);
size_t cli_array_bytes(const cli_array *array);
bool cli_array_convert(cli_array *array, clkiln_depth depth, const char *name, clkiln_error **error);
void cli_array_free(cli_array *array);

/* A file's bytes, and what to call it. */
typedef struct cli_input {
    const char *name;
    const unsigned char *bytes;
    size_t size;
    bool as_3d; /* a third axis is slices, and not channels */
} cli_input;

/* The format is recognised from the contents. Free the array either way. */
bool cli_array_decode(const cli_input *input, cli_array *array, clkiln_error **error);
bool cli_array_read(const char *path, bool as_3d, cli_array *array, clkiln_error **error);

/* The extension chooses the format. The first checks, before any work, that it can hold the array. */
bool cli_array_can_write(const char *path, const cli_array *array, clkiln_error **error);
bool cli_array_write(cli_output *output, const cli_array *array, clkiln_error **error);

/* What precedes EXIF data in a JPEG, with the NUL that ends this string. */
#define CLI_EXIF_HEADER "Exif\0"
/* Turns a picture upright, as its EXIF data says, which starts at the TIFF header. Data that is damaged, or has no
 * orientation, leaves the picture as it is. */
bool cli_array_orient(cli_array *array, const unsigned char *exif, size_t size, const char *name, clkiln_error **error);

bool cli_png_decode(const cli_input *input, cli_array *array, clkiln_error **error);
bool cli_jpeg_decode(const cli_input *input, cli_array *array, clkiln_error **error);
bool cli_npy_decode(const cli_input *input, cli_array *array, clkiln_error **error);
bool cli_png_write(cli_output *output, const cli_array *array, clkiln_error **error);
bool cli_jpeg_write(cli_output *output, const cli_array *array, clkiln_error **error);
bool cli_npy_write(cli_output *output, const cli_array *array, clkiln_error **error);

#endif
