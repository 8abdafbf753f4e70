/* From a camera to a neural network. It reads NV12 frames, takes out the lens's distortion, finds the regions that have
 * moved, and writes each frame's as one batch of tensors: floats from 0 to 1, in three planes of 64x64 for each region.
 * The arguments are the width, the height and the lens's radial coefficient k1. The regions are listed on stderr.
 *
 *   ffmpeg -i video.mp4 -s 1280x720 -pix_fmt nv12 -f rawvideo - | ./camera 1280 720 -0.1 > tensors.f32
 *
 * While one frame is searched, the next goes up and the tensors of the one before come down. */
#include <clkiln.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    IN_FLIGHT = 3,
    SIDE = 64,
    MAX_LABEL = 255,
    MAX_REGIONS = 32,
    MIN_AREA = 200,
    STATS = CLKILN_STAT_AREA + 1
};

/* A frame in flight. Its own queue orders its steps, and the queues overlap one another. */
typedef struct slot {
    clkiln_queue *queue;
    clkiln_graph *search;
    clkiln_mat *frame, *rgb, *soft, *stats;
    clkiln_host_mat *host_frame, *host_stats, *host_tensors;
    size_t region_count;
} slot;

static void open_slot(slot *s, clkiln_context *ctx, size_t width, size_t height, clkiln_error **err)
{
    const clkiln_mat_desc *frame = CLKILN_MAT(.rows = height + height / 2, .cols = width, .type = CLKILN_U8C1);
    const clkiln_mat_desc *stats = CLKILN_MAT(.rows = MAX_LABEL + 1, .cols = STATS, .type = CLKILN_S32C1);
    s->queue = clkiln_queue_new(ctx, NULL, err);
    s->frame = clkiln_mat_new(ctx, frame, err);
    s->rgb = clkiln_mat_new(ctx, CLKILN_MAT(.rows = height, .cols = width, .type = CLKILN_U8C3), err);
    s->soft = clkiln_mat_new(ctx, CLKILN_MAT(.rows = height, .cols = width, .type = CLKILN_U8C1), err);
    s->stats = clkiln_mat_new(ctx, stats, err);
    s->host_frame = clkiln_host_mat_new(ctx, frame, err);
    s->host_stats = clkiln_host_mat_new(ctx, stats, err);
    s->host_tensors = clkiln_host_mat_new(
        ctx, CLKILN_MAT(.rows = (size_t)MAX_REGIONS * 3 * SIDE, .cols = SIDE, .type = CLKILN_F32C1), err);
    clkiln_mat_fill(s->queue, s->soft, CLKILN_VALUES(0), err);
    clkiln_queue_finish(s->queue, err);
}

static void record_search(slot *s, clkiln_mat *soft_before, double k1, clkiln_error **err)
{
    const double width = (double)clkiln_mat_cols(s->rgb), height = (double)clkiln_mat_rows(s->rgb);
    const double camera[] = {width, 0, width / 2, 0, width, height / 2, 0, 0, 1}; /* a calibration would give these */
    clkiln_queue *queue = s->queue;
    clkiln_mat *bent = NULL, *gray = NULL, *mask = NULL, *labels = NULL;
    clkiln_graph_begin(queue, err);
    clkiln_nv12_to_rgb(queue, &s->frame, 1, CLKILN_BT601, CLKILN_LIMITED_RANGE, &bent, err);
    clkiln_undistort(queue, bent, camera, CLKILN_VALUES(k1, 0, 0, 0), CLKILN_LINEAR, CLKILN_BORDER_CONSTANT, &s->rgb,
                     err);
    clkiln_rgb_to_gray(queue, s->rgb, &gray, err);
    clkiln_gaussian_blur(queue, gray, 5, 5, 0, CLKILN_BORDER_DEFAULT, &s->soft, err);
    clkiln_absdiff(queue, s->soft, soft_before, &mask, err);
    clkiln_threshold(queue, mask, 25, 255, CLKILN_GREATER, &mask, err);
    clkiln_dilate(queue, mask, 9, 9, 1, CLKILN_BORDER_DEFAULT, &mask, err);
    clkiln_label(queue, mask, 8, &labels, err);
    clkiln_renumber(queue, labels, &labels, NULL, err);
    clkiln_label_stats(queue, labels, MAX_LABEL, &s->stats, NULL, err);
    s->search = clkiln_graph_end(queue, NULL, err);
    clkiln_mat *made[] = {bent, gray, mask, labels};
    for (size_t i = 0; i < sizeof made / sizeof made[0]; i++)
        clkiln_mat_unref(made[i]);
}

/* A search reads what the one before it wrote, on another queue. `searched` marks the end of the latest. */
static void start_search(slot *s, clkiln_event **searched, clkiln_error **err)
{
    clkiln_mat_write_async(s->queue, s->frame, clkiln_host_mat_data(s->host_frame), NULL, err);
    clkiln_queue_wait_for(s->queue, searched, *searched != NULL, err);
    clkiln_graph_run(s->queue, s->search, NULL, err);
    clkiln_event_unref(*searched);
    *searched = clkiln_queue_mark(s->queue, err);
    clkiln_mat_read_async(s->queue, s->stats, clkiln_host_mat_data(s->host_stats), NULL, err);
    clkiln_queue_flush(s->queue, err);
}

static void start_tensors(slot *s, size_t frame, clkiln_error **err)
{
    if (clkiln_queue_finish(s->queue, err) != CLKILN_OK)
        return;
    double regions[MAX_REGIONS][4];
    /* Label 0 is the background, and the last stands for all that did not fit. */
    for (size_t label = 1; label < MAX_LABEL && s->region_count < MAX_REGIONS; label++) {
        const int *stats = (const int *)clkiln_host_mat_data(s->host_stats) + label * STATS;
        if (stats[CLKILN_STAT_AREA] < MIN_AREA)
            continue;
        fprintf(stderr, "frame %zu: %dx%d at %d,%d\n", frame, stats[CLKILN_STAT_WIDTH], stats[CLKILN_STAT_HEIGHT],
                stats[CLKILN_STAT_LEFT], stats[CLKILN_STAT_TOP]);
        for (size_t i = 0; i < 4; i++)
            regions[s->region_count][i] = stats[CLKILN_STAT_LEFT + i];
        s->region_count++;
    }
    if (!s->region_count)
        return;
    clkiln_mat *tensors = NULL;
    clkiln_to_tensor(s->queue, s->rgb, SIDE, SIDE, regions[0], 4 * s->region_count, CLKILN_FIT_LETTERBOX, 114, false,
                     CLKILN_VALUES(0), CLKILN_VALUES(1. / 255), CLKILN_F32, &tensors, err);
    clkiln_mat_read_async(s->queue, tensors, clkiln_host_mat_data(s->host_tensors), NULL, err);
    clkiln_queue_flush(s->queue, err);
    clkiln_mat_unref(tensors);
}

static void write_tensors(slot *s, clkiln_error **err)
{
    if (clkiln_queue_finish(s->queue, err) == CLKILN_OK &&
        (fwrite(clkiln_host_mat_data(s->host_tensors), sizeof(float[3][SIDE][SIDE]), s->region_count, stdout) !=
             s->region_count ||
         fflush(stdout) != 0))
        clkiln_error_set(CLKILN_ERROR_IO, "the tensors could not be written", err);
    s->region_count = 0;
}

static void stream(slot *slots, size_t frame_size, clkiln_error **err)
{
    clkiln_event *searched = NULL;
    size_t frames = 0, got = frame_size;
    for (size_t i = 0; !*err && i < frames + IN_FLIGHT; i++) {
        slot *s = &slots[i % IN_FLIGHT];
        write_tensors(s, err);
        if (got == frame_size && (got = fread(clkiln_host_mat_data(s->host_frame), 1, got, stdin)) == frame_size) {
            start_search(s, &searched, err);
            frames++;
        }
        if (i > 1 && i <= frames) /* nothing has moved in the first frame */
            start_tensors(&slots[(i - 1) % IN_FLIGHT], i - 1, err);
    }
    if (!*err && got % frame_size)
        clkiln_error_set(CLKILN_ERROR_IO, "the video ends in the middle of a frame", err);
    clkiln_event_unref(searched);
}

static void close_slot(slot *s)
{
    clkiln_queue_finish(s->queue, NULL); /* after an error, a transfer may still be using the host's memory */
    clkiln_graph_unref(s->search);
    clkiln_mat *mats[] = {s->frame, s->rgb, s->soft, s->stats};
    for (size_t i = 0; i < sizeof mats / sizeof mats[0]; i++)
        clkiln_mat_unref(mats[i]);
    clkiln_host_mat_unref(s->host_frame);
    clkiln_host_mat_unref(s->host_stats);
    clkiln_host_mat_unref(s->host_tensors);
    clkiln_queue_unref(s->queue);
}

int main(int argc, char **argv)
{
    const size_t width = argc == 4 ? strtoul(argv[1], NULL, 10) : 0, height = width ? strtoul(argv[2], NULL, 10) : 0;
    if (!height) {
        fputs("Usage: camera WIDTH HEIGHT K1 < FRAMES > TENSORS\n", stderr);
        return 2;
    }
    clkiln_error *err = NULL;
    clkiln_context *ctx = clkiln_context_new(NULL, &err);
    slot slots[IN_FLIGHT] = {0};
    for (size_t i = 0; i < IN_FLIGHT; i++)
        open_slot(&slots[i], ctx, width, height, &err);
    for (size_t i = 0; i < IN_FLIGHT; i++)
        record_search(&slots[(i + 1) % IN_FLIGHT], slots[i].soft, strtod(argv[3], NULL), &err);
    stream(slots, (height + height / 2) * width, &err);

    const int status = err != NULL;
    if (err)
        fprintf(stderr, "camera: %s\n", clkiln_error_message(err));
    clkiln_error_free(err);
    for (size_t i = 0; i < IN_FLIGHT; i++)
        close_slot(&slots[i]);
    clkiln_context_unref(ctx);
    return status;
}
