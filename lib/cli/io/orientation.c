/* A camera stores pixels in the order of its sensor, and says in EXIF how to turn them upright. */
#include "cli/io/array.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

enum {
    UPRIGHT = 1,
    /* Turning reads along columns, so it goes by strips that are narrow enough to stay in the cache. */
    STRIP = 64,
    MAX_EXIF_BYTES = 1 << 24
};

/* How to find an upright pixel: swap its row and column, then count either from the far end of the stored picture. */
typedef struct turn {
    bool swaps, reverses_rows, reverses_cols;
} turn;

static const turn turns[] = {
    [2] = {false, false, true}, [3] = {false, true, true}, [4] = {false, true, false}, [5] = {true, false, false},
    [6] = {true, true, false},  [7] = {true, true, true},  [8] = {true, false, true},
};

static unsigned read_orientation(const unsigned char *tiff, size_t size)
{
    /* libexif wants the header that a JPEG has. */
    unsigned char *block = cli_alloc(sizeof CLI_EXIF_HEADER + size, 1);
    memcpy(mempcpy(block, CLI_EXIF_HEADER, sizeof CLI_EXIF_HEADER), tiff, size);
    ExifData *data = cli_need(exif_data_new());
    exif_data_unset_option(data, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_load_data(data, block, (unsigned)(sizeof CLI_EXIF_HEADER + size));
    /* The second directory describes the thumbnail. */
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    ExifByteOrder order = exif_data_get_byte_order(data);
    unsigned orientation = UPRIGHT;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        orientation = exif_get_short(entry->data, order);
    else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= sizeof(ExifLong))
        orientation = exif_get_long(entry->data, order);
    exif_data_unref(data);
    free(block);
    return orientation;
}

static void copy_turned(const cli_array *stored, turn t, const cli_array *upright)
{
    const size_t pixel = clkiln_type_size(stored->type);
    for (size_t left = 0, width = t.swaps ? STRIP : upright->cols; left < upright->cols; left += width) {
        for (size_t row = 0; row < upright->rows; row++) {
            for (size_t col = left; col < left + width && col < upright->cols; col++) {
                size_t y = t.swaps ? col : row, x = t.swaps ? row : col;
                y = t.reverses_rows ? stored->rows - 1 - y : y;
                x = t.reverses_cols ? stored->cols - 1 - x : x;
                memcpy((char *)upright->data + (row * upright->cols + col) * pixel,
                       (const char *)stored->data + (y * stored->cols + x) * pixel, pixel);
            }
        }
    }
}

bool cli_array_orient(cli_array *array, const unsigned char *exif, size_t size, const char *name, clkiln_error **error)
{
    unsigned orientation = read_orientation(exif, size < MAX_EXIF_BYTES ? size : MAX_EXIF_BYTES);
    if (orientation <= UPRIGHT || orientation >= CLI_COUNT(turns))
        return true;
    cli_array upright = *array;
    if (turns[orientation].swaps) {
        upright.rows = array->cols;
        upright.cols = array->rows;
    }
    if (!cli_array_alloc(&upright, name, error))
        return false;
    copy_turned(array, turns[orientation], &upright);
    cli_array_free(array);
    *array = upright;
    return true;
}
