/* Finds the red things in a photograph, and gives each a colour. Between the upload and the download nothing waits for
 * the device. Both pictures are binary PPM:
 *
 *   djpeg photo.jpg | ./blobs > blobs.ppm
 */
#include <clkiln.h>
#include <stdio.h>
#include <stdlib.h>

/* The next number of a PPM's header, and the one white space after it. */
static size_t read_number(void)
{
    size_t number = 0;
    int c = getchar();
    for (; c != EOF && (c < '0' || c > '9'); c = getchar())
        for (bool is_comment = c == '#'; is_comment && c != '\n' && c != EOF;)
            c = getchar();
    for (; c >= '0' && c <= '9' && number < 1000000; c = getchar())
        number = number * 10 + (size_t)(c - '0');
    return number;
}

int main(void)
{
    bool is_ppm = getchar() == 'P' && read_number() == 6;
    size_t cols = read_number(), rows = read_number();
    unsigned char *pixels = is_ppm && rows && cols && read_number() == 255 ? calloc(rows * cols, 3) : NULL;
    if (!pixels || fread(pixels, 3, rows * cols, stdin) != rows * cols) {
        fputs("blobs: standard input is not a whole 8-bit binary PPM\n", stderr);
        free(pixels);
        return 1;
    }

    clkiln_error *err = NULL;
    clkiln_context *ctx = clkiln_context_new(NULL, &err);
    clkiln_queue *queue = clkiln_context_queue(ctx);
    clkiln_mat *photo =
        clkiln_mat_new(ctx, CLKILN_MAT(.rows = rows, .cols = cols, .type = CLKILN_U8C3, .data = pixels), &err);
    clkiln_mat *hsv = NULL, *red = NULL, *labels = NULL, *count = NULL;

    clkiln_gaussian_blur(queue, photo, 5, 5, 0, CLKILN_BORDER_DEFAULT, &hsv, &err);
    clkiln_rgb_to_hsv(queue, hsv, &hsv, &err);
    clkiln_in_range(queue, hsv, CLKILN_VALUES(0, 120, 70), CLKILN_VALUES(12, 255, 255), &red, &err);
    clkiln_open(queue, red, 5, 5, 1, CLKILN_BORDER_DEFAULT, &red, &err);
    clkiln_label(queue, red, 8, &labels, &err);
    clkiln_renumber(queue, labels, &labels, &count, &err);
    clkiln_map(
        queue,
        CLKILN_MAP(.code = "label ? 64 + label * steps % 192 : photo / 4",
                   CLKILN_OPERANDS(CLKILN_IN("label", labels), CLKILN_IN("photo", photo),
                                   CLKILN_SCALAR_OF("steps", CLKILN_S32, 151, 67, 109), CLKILN_OUT("y", &photo, 0))),
        &err);

    int blobs = 0;
    clkiln_mat_read(queue, count, &blobs, 0, &err);
    clkiln_status status = clkiln_mat_read(queue, photo, pixels, 0, &err);
    if (status == CLKILN_OK) {
        printf("P6\n%zu %zu\n255\n", cols, rows);
        fwrite(pixels, 3, rows * cols, stdout);
        fprintf(stderr, "%d blobs\n", blobs);
    } else {
        fprintf(stderr, "blobs: %s\n", clkiln_error_message(err));
    }
    clkiln_error_free(err);
    clkiln_mat *made[] = {photo, hsv, red, labels, count};
    for (size_t i = 0; i < sizeof made / sizeof made[0]; i++)
        clkiln_mat_unref(made[i]);
    clkiln_context_unref(ctx);
    free(pixels);
    return status != CLKILN_OK || fflush(stdout) != 0;
}
