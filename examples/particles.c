/* Particles as an array of structs. They fall and bounce, and halfway a slice of them is kicked upwards.
 * Usage: particles COUNT. Prints each particle's ID, its height and how often it has bounced. */
#include <clkiln.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The kernels' struct must have the same layout. A launch checks that it has the same size. */
typedef struct {
    float x, v;
    int64_t id;
} particle;

static const char text[] = "typedef struct { float x, v; long id; } particle;\n"
                           "kernel void advance(global particle *ps, global long *bounces, int n, float dt) {\n"
                           "    int i = get_global_id(0);\n"
                           "    if (i >= n) return;\n"
                           "    particle p = ps[i];\n"
                           "    p.v -= 10 * dt;\n"
                           "    p.x += p.v * dt;\n"
                           "    if (p.x < 0) p.x = -p.x, p.v = -p.v, bounces[i]++;\n"
                           "    ps[i] = p;\n"
                           "}\n"
                           "kernel void kick(global particle *ps, int n, float dv) {\n"
                           "    int i = get_global_id(0);\n"
                           "    if (i < n) ps[i].v += dv;\n"
                           "}\n";

int main(int argc, char **argv)
{
    size_t n = argc == 2 ? strtoul(argv[1], NULL, 10) : 10, kicked = n - n / 3;
    particle *host = calloc(n ? n : 1, sizeof *host);
    int64_t *counts = calloc(n ? n : 1, sizeof *counts);
    clkiln_error *err = NULL;
    if (!host || !counts)
        clkiln_error_set(CLKILN_ERROR_MEMORY, "there are too many particles", &err);
    for (size_t i = 0; host && i < n; i++)
        host[i] = (particle){.x = (float)(1 + i % 16), .id = ((int64_t)1 << 60) + (int64_t)i};

    clkiln_context *ctx = clkiln_context_new(NULL, &err);
    clkiln_queue *queue = clkiln_context_queue(ctx);
    clkiln_program_source *source = clkiln_program_source_new(text, &err);
    clkiln_kernel *advance = clkiln_kernel_new(ctx, "advance", source, NULL, &err);
    clkiln_kernel *kick = clkiln_kernel_new(ctx, "kick", source, NULL, &err);
    clkiln_mat *particles = clkiln_array_new_structs(ctx, sizeof(particle), n, host, &err);
    clkiln_mat *bounces = clkiln_array_new(ctx, CLKILN_S64C1, n, counts, &err);
    clkiln_mat *last = clkiln_array_slice(particles, n - kicked, kicked, &err);

    for (int step = 0; step < 100; step++) {
        if (step == 50)
            clkiln_launch(queue, kick, CLKILN_LAUNCH(.at_least = {kicked}, CLKILN_ARGS(last, kicked, 2)), &err);
        clkiln_launch(queue, advance, CLKILN_LAUNCH(.at_least = {n}, CLKILN_ARGS(particles, bounces, n, 0.0625)), &err);
    }
    clkiln_mat_read(queue, particles, host, 0, &err);
    clkiln_status status = clkiln_mat_read(queue, bounces, counts, 0, &err);

    for (size_t i = 0; status == CLKILN_OK && host && counts && i < n; i++)
        printf("%" PRId64 " %.12g %" PRId64 "\n", host[i].id, host[i].x, counts[i]);
    if (status != CLKILN_OK)
        fprintf(stderr, "particles: %s\n", clkiln_error_message(err));
    clkiln_error_free(err);
    clkiln_mat_unref(last);
    clkiln_mat_unref(bounces);
    clkiln_mat_unref(particles);
    clkiln_kernel_unref(kick);
    clkiln_kernel_unref(advance);
    clkiln_program_source_unref(source);
    clkiln_context_unref(ctx);
    free(counts);
    free(host);
    return status != CLKILN_OK;
}
