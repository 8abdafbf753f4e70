/* Counts the pixels that have moved in each frame of a video, with one graph. The frames are raw 640x480 BGR:
 *
 *   ffmpeg -i video.mp4 -s 640x480 -pix_fmt bgr24 -f rawvideo - | ./motion
 */
#include <clkiln.h>
#include <stdio.h>

enum {
    ROWS = 480,
    COLS = 640
};

int main(void)
{
    static unsigned char pixels[ROWS][COLS][3];
    clkiln_error *err = NULL;
    clkiln_context *ctx = clkiln_context_new(NULL, &err);
    clkiln_queue *queue = clkiln_context_queue(ctx);
    clkiln_mat *frame = clkiln_mat_new(ctx, CLKILN_MAT(.rows = ROWS, .cols = COLS, .type = CLKILN_U8C3), &err);
    clkiln_mat *before = clkiln_mat_new(ctx, CLKILN_MAT(.rows = ROWS, .cols = COLS, .type = CLKILN_U8C1), &err);
    clkiln_mat_fill(queue, before, CLKILN_VALUES(0), &err);

    clkiln_mat *gray = NULL, *soft = NULL, *change = NULL, *mask = NULL, *count = NULL;
    clkiln_graph_begin(queue, &err); /* calls on the queue are now recorded, and not run */
    clkiln_bgr_to_gray(queue, frame, &gray, &err);
    clkiln_gaussian_blur(queue, gray, 5, 5, 0, CLKILN_BORDER_DEFAULT, &soft, &err);
    clkiln_absdiff(queue, soft, before, &change, &err);
    clkiln_threshold(queue, change, 25, 255, CLKILN_GREATER, &mask, &err);
    clkiln_count_non_zero(queue, mask, NULL, &count, &err);
    clkiln_graph *graph = clkiln_graph_end(queue, CLKILN_GRAPH(CLKILN_KEEP(soft, count)), &err);

    /* On every other frame the two blurred pictures change places, so each frame is compared with the one before it. */
    const clkiln_run_desc *swapped = CLKILN_RUN(CLKILN_SWAPS(CLKILN_SWAP(soft, before), CLKILN_SWAP(before, soft)));
    for (size_t i = 0; !err && fread(pixels, sizeof pixels, 1, stdin) == 1; i++) {
        double moved;
        clkiln_mat_write(queue, frame, pixels, 0, &err);
        clkiln_graph_run(queue, graph, i % 2 ? swapped : NULL, &err);
        if (clkiln_read_doubles(queue, count, &moved, 1, &err) == CLKILN_OK && i > 0)
            printf("frame %zu: %.0f pixels have moved\n", i, moved);
    }

    int status = err != NULL;
    if (err)
        fprintf(stderr, "motion: %s\n", clkiln_error_message(err));
    clkiln_error_free(err);
    clkiln_graph_unref(graph);
    clkiln_mat *made[] = {frame, before, gray, soft, change, mask, count};
    for (size_t i = 0; i < sizeof made / sizeof made[0]; i++)
        clkiln_mat_unref(made[i]);
    clkiln_context_unref(ctx);
    return status;
}
