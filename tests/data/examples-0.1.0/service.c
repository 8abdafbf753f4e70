/* Four threads serve frames of many sizes. They share a context and a kernel, and each has its own queue. Takes the
 * number of frames, checks each result, and prints the peak memory after a tenth of them and at the end. */
#include <clkiln.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    THREADS = 4,
    MOST_ROWS = 240,
    MOST_COLS = 320
};

static const char text[] = "#include <clkiln/mat.clh>\n"
                           "kernel void brighten(MAT_INOUT(uchar, m), uchar by) {\n"
                           "    int c = get_global_id(0), r = get_global_id(1);\n"
                           "    if (c < m_cols && r < m_rows) AT(m, r, c) = add_sat(AT(m, r, c), by);\n"
                           "}\n";

static clkiln_context *ctx;
static clkiln_kernel *brighten;
static long frames, early_kib;
static atomic_long next_frame;

static long peak_kib(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_maxrss : 0;
}

static void serve_frame(clkiln_queue *queue, long frame, clkiln_error **err)
{
    unsigned char pixels[MOST_ROWS * MOST_COLS];
    size_t rows = MOST_ROWS - (size_t)frame % 97, cols = MOST_COLS - (size_t)frame % 89;
    int shade = (int)(frame % 200);
    double mean = 0;
    memset(pixels, shade, sizeof pixels);

    clkiln_mat *picture = clkiln_mat_new(ctx, CLKILN_MAT(.rows = rows, .cols = cols), err), *blurred = NULL,
               *result = NULL;
    clkiln_mat_write(queue, picture, pixels, 0, err);
    clkiln_launch(queue, brighten, CLKILN_LAUNCH(.over = picture, CLKILN_ARGS(picture, 7)), err);
    clkiln_gaussian_blur(queue, picture, 5, 5, 0, CLKILN_BORDER_DEFAULT, &blurred, err);
    clkiln_mean(queue, blurred, NULL, &result, err);
    if (clkiln_mat_read(queue, result, &mean, 0, err) == CLKILN_OK && mean != shade + 7)
        clkiln_error_set(CLKILN_ERROR_INVALID, "a frame came out wrong", err);
    clkiln_mat_unref(result);
    clkiln_mat_unref(blurred);
    clkiln_mat_unref(picture);
}

/* Returns its error. */
static void *serve(void *unused)
{
    (void)unused;
    clkiln_error *err = NULL;
    clkiln_queue *queue = clkiln_queue_new(ctx, NULL, &err);
    for (long frame; !err && (frame = next_frame++) < frames;) {
        serve_frame(queue, frame, &err);
        /* A service never releases its context, so this is when its cache entries become ready to launch. */
        if (frame == frames / 10) {
            clkiln_context_flush_cache(ctx, &err);
            early_kib = peak_kib();
        }
    }
    clkiln_queue_unref(queue);
    return err;
}

int main(int argc, char **argv)
{
    frames = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
    clkiln_error *err = NULL;
    ctx = clkiln_context_new(NULL, &err);
    clkiln_program_source *source = clkiln_program_source_new(text, &err);
    brighten = clkiln_kernel_new(ctx, "brighten", source, NULL, &err);

    pthread_t threads[THREADS];
    size_t started = 0;
    while (!err && started < THREADS && pthread_create(&threads[started], NULL, serve, NULL) == 0)
        started++;
    if (!started)
        clkiln_error_set(CLKILN_ERROR_MEMORY, "no thread starts", &err);
    while (started--) {
        void *theirs = NULL;
        pthread_join(threads[started], &theirs);
        if (theirs)
            clkiln_error_set(clkiln_error_status(theirs), clkiln_error_message(theirs), &err);
        clkiln_error_free(theirs);
    }

    clkiln_status status = clkiln_error_status(err);
    if (status == CLKILN_OK)
        printf("%ld frames, %d compiled; %ld KiB, then %ld KiB\n", frames,
               (int)clkiln_context_count(ctx, CLKILN_COUNT_COMPILES), early_kib, peak_kib());
    else
        fprintf(stderr, "service: %s\n", clkiln_error_message(err));
    clkiln_error_free(err);
    clkiln_kernel_unref(brighten);
    clkiln_program_source_unref(source);
    clkiln_context_unref(ctx);
    return status != CLKILN_OK;
}
