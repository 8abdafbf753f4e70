/* Inverts a stream of frames, with the upload of one, the kernel of another and the download of a third running at
 * once. Takes the number of frames, and then their rows and cols; the default is 200 frames of 4K. */
#include <clkiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    IN_FLIGHT = 3
};

static const char text[] = "#include <clkiln/mat.clh>\n"
                           "kernel void invert(MAT_INOUT(uchar4, m)) {\n"
                           "    int c = get_global_id(0), r = get_global_id(1);\n"
                           "    if (c < m_cols && r < m_rows) AT(m, r, c) = ~AT(m, r, c);\n"
                           "}\n";

/* A frame in flight. Its own queue orders its three steps, and the queues overlap one another. */
typedef struct slot {
    clkiln_queue *queue;
    clkiln_host_mat *in, *out;
    clkiln_mat *frame;
} slot;

static double seconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Returns how many frames came back wrong. */
static size_t stream(slot *slots, clkiln_kernel *invert, size_t frames, clkiln_error **err)
{
    size_t wrong = 0;
    for (size_t i = 0; i < frames + IN_FLIGHT; i++) {
        slot *s = &slots[i % IN_FLIGHT];
        if (clkiln_queue_finish(s->queue, err) != CLKILN_OK)
            break;
        /* Here a consumer takes frame i - IN_FLIGHT from `out`, and a camera or decoder puts frame i into `in`. */
        unsigned char *in = clkiln_host_mat_data(s->in), *out = clkiln_host_mat_data(s->out);
        wrong += i >= IN_FLIGHT && out[0] != (unsigned char)~(i - IN_FLIGHT);
        if (i >= frames)
            continue;
        in[0] = (unsigned char)i;
        clkiln_mat_write_async(s->queue, s->frame, in, NULL, err);
        clkiln_launch(s->queue, invert, CLKILN_LAUNCH(.over = s->frame, CLKILN_ARGS(s->frame)), err);
        clkiln_mat_read_async(s->queue, s->frame, out, NULL, err);
        clkiln_queue_flush(s->queue, err);
    }
    return wrong;
}

int main(int argc, char **argv)
{
    size_t frames = argc > 1 ? strtoul(argv[1], NULL, 10) : 200;
    const clkiln_mat_desc *shape =
        CLKILN_MAT(.rows = argc > 3 ? strtoul(argv[2], NULL, 10) : 2160,
                   .cols = argc > 3 ? strtoul(argv[3], NULL, 10) : 3840, .type = CLKILN_U8C4);
    clkiln_error *err = NULL;
    clkiln_context *ctx = clkiln_context_new(NULL, &err);
    clkiln_program_source *source = clkiln_program_source_new(text, &err);
    clkiln_kernel *invert = clkiln_kernel_new(ctx, "invert", source, NULL, &err);
    slot slots[IN_FLIGHT];
    for (slot *s = slots; s < slots + IN_FLIGHT; s++) {
        s->queue = clkiln_queue_new(ctx, NULL, &err);
        s->in = clkiln_host_mat_new(ctx, shape, &err);
        s->out = clkiln_host_mat_new(ctx, shape, &err);
        s->frame = clkiln_mat_new(ctx, shape, &err);
        if (clkiln_host_mat_data(s->in))
            memset(clkiln_host_mat_data(s->in), 0, shape->rows * shape->cols * 4);
    }

    size_t wrong = shape->rows && shape->cols ? stream(slots, invert, IN_FLIGHT, &err) : 1;
    double start = seconds();
    wrong = wrong ? wrong : stream(slots, invert, frames, &err);
    int failed = err || wrong;
    if (failed)
        fprintf(stderr, "stream: %s\n", err ? clkiln_error_message(err) : "frames came back wrong");
    else
        printf("%zu frames on %s: %.0f a second\n", frames, clkiln_device_name(clkiln_context_device(ctx)),
               (double)frames / (seconds() - start));

    for (slot *s = slots; s < slots + IN_FLIGHT; s++) {
        clkiln_mat_unref(s->frame);
        clkiln_host_mat_unref(s->out);
        clkiln_host_mat_unref(s->in);
        clkiln_queue_unref(s->queue);
    }
    clkiln_error_free(err);
    clkiln_kernel_unref(invert);
    clkiln_program_source_unref(source);
    clkiln_context_unref(ctx);
    return failed;
}
