/* The Fourier transform's primitives, and turning a script into commands. */
#include "device/driver.h"
#include "memory/mat.h"
#include "memory/scratch.h"
#include "ops/analysis/fft-script.h"
#include "ops/analysis/steps.h"

#include <stdlib.h>

#ifdef HAVE_VKFFT
#define WRITE_SCRIPT kiln_fft_script_write
#else
#define WRITE_SCRIPT(device, request, script, error)             \
    ((void)(request), KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, \
                                "the FFT was not built, for VkFFT was missing (Debian: libvkfft-dev)"))
#endif

bool kiln_has_fft(void)
{
#ifdef HAVE_VKFFT
    return true;
#else
    return false;
#endif
}

typedef struct transform {
    kiln_cached cached;
    kiln_fft_script script;
    kiln_setup setup;                /* fills the tables */
    clkiln_program_source **sources; /* for each launch */
    kiln_kept_mat *tables;           /* for each buffer but the data and the spare */
} transform;

#define LAUNCHES(t) KILN_ITEM_COUNT(&(t)->script.launches, kiln_fft_launch)
#define BUFFERS(t) KILN_ITEM_COUNT(&(t)->script.buffers, kiln_fft_buffer)

static void clear_transform(kiln_cached *cached)
{
    transform *t = (transform *)cached;
    for (size_t i = 0; i < LAUNCHES(t); i++) {
        free(KILN_ITEMS(&t->script.launches, kiln_fft_launch)[i].text);
        clkiln_program_source_unref(t->sources ? t->sources[i] : NULL);
    }
    for (size_t i = 0; i < BUFFERS(t); i++) {
        free(KILN_ITEMS(&t->script.buffers, kiln_fft_buffer)[i].contents);
        kiln_kept_mat_drop(t->tables ? &t->tables[i] : NULL);
    }
    kiln_buffer_free(&t->script.launches);
    kiln_buffer_free(&t->script.buffers);
    free(t->sources);
    free(t->tables);
    pthread_mutex_destroy(&t->setup.lock);
}

static void add_launches(kiln_call *call, const transform *t, size_t first, size_t end, clkiln_mat *data)
{
    /* VkFFT works in place, so a value that is loaded twice would be another's. */
    const char *options = clkiln_context_device(call->context)->driver->reloads_past_barriers
                              ? "-w -D '__local=volatile __local' -D '__global=volatile __global'"
                              : "-w";
    size_t spare_size = KILN_ITEMS(&t->script.buffers, kiln_fft_buffer)[t->script.spare].size;
    clkiln_mat *spare = t->script.spare == KILN_FFT_DATA ? NULL : kiln_temporary(call, 1, spare_size, CLKILN_U8C1);
    for (size_t i = first; !call->error && i < end; i++) {
        const kiln_fft_launch *step = &KILN_ITEMS(&t->script.launches, kiln_fft_launch)[i];
        kiln_launch launch = {.source = t->sources[i], .options = options, .kernel = step->kernel};
        memcpy(launch.global, step->global, sizeof launch.global);
        memcpy(launch.local, step->local, sizeof launch.local);
        clkiln_arg args[KILN_COUNT(step->buffers) + 1];
        for (size_t j = 0; j < step->buffer_count; j++) {
            size_t index = step->buffers[j];
            clkiln_mat *mat =
                index == KILN_FFT_DATA ? data
                : index == t->script.spare
                    ? spare
                    : kiln_call_keep(call, kiln_kept_mat_use(call->context, &t->tables[index], &call->error));
            args[j] = clkiln_arg_mat(mat, CLKILN_PTR_ONLY | CLKILN_REINTERPRET);
        }
        args[step->buffer_count] = clkiln_arg_bytes(step->constants, step->constants_size);
        kiln_add_command(call, (kiln_command){.kind = KILN_LAUNCH,
                                              .args = args,
                                              .arg_count = step->buffer_count + (step->constants_size > 0),
                                              .launch = kiln_call_copy(call, &launch, sizeof launch)});
    }
}

static void make_sources_and_tables(kiln_call *call, transform *t)
{
    t->sources = calloc(LAUNCHES(t) + 1, sizeof(clkiln_program_source *));
    t->tables = calloc(BUFFERS(t), sizeof *t->tables);
    if (!t->sources || !t->tables) {
        kiln_raise_memory(&call->error);
        return;
    }
    for (size_t i = 0; i < LAUNCHES(t); i++) {
        const clkiln_text piece = {.name = "clkiln-fft.cl",
                                   .text = KILN_ITEMS(&t->script.launches, kiln_fft_launch)[i].text};
        t->sources[i] =
            clkiln_program_source_new_pieces(CLKILN_PROGRAM_SOURCE(.pieces = &piece, .piece_count = 1), &call->error);
    }
    for (size_t i = KILN_FFT_DATA + 1; i < BUFFERS(t); i++) {
        const kiln_fft_buffer *buffer = &KILN_ITEMS(&t->script.buffers, kiln_fft_buffer)[i];
        if (i != t->script.spare)
            kiln_kept_mat_take(&t->tables[i],
                               kiln_mat_new(call->context,
                                            CLKILN_MAT(.rows = 1, .cols = buffer->size, .data = buffer->contents),
                                            &call->error));
    }
}

/* Returns one that lasts until the call ends, or NULL after an error. */
static transform *find_transform(kiln_graph *graph, const kiln_fft_request *request)
{
    kiln_call *call = &graph->call;
    const XXH128_hash_t key = XXH3_128bits(request, sizeof *request);
    transform *t = kiln_call_hold(call, kiln_plan_cache_find(graph->plans, key), kiln_cached_unref);
    if (t && !t->setup.has_failed)
        return t;
    t = kiln_cached_new(call, key, sizeof *t, clear_transform);
    if (!t)
        return NULL;
    pthread_mutex_init(&t->setup.lock, NULL);
    if (WRITE_SCRIPT(clkiln_context_device(call->context), request, &t->script, &call->error) == CLKILN_OK)
        make_sources_and_tables(call, t);
    if (!call->error)
        kiln_plan_cache_add(graph->plans, &t->cached);
    return kiln_call_hold(call, t, kiln_cached_unref);
}

void kiln_fft(kiln_graph *graph, clkiln_mat *values, bool is_inverse)
{
    kiln_call *call = &graph->call;
    const kiln_fft_request request = {clkiln_mat_rows(values), clkiln_mat_cols(values),
                                      clkiln_mat_type(values) == CLKILN_F64C2, is_inverse};
    bool has_no_work = request.rows * request.cols < 2 && kiln_has_fft();
    transform *t = call->error || has_no_work ? NULL : find_transform(graph, &request);
    if (!t)
        return;
    if (t->script.setup_count) {
        kiln_graph_add_commands(graph);
        add_launches(call, t, 0, t->script.setup_count, NULL);
        kiln_add_command(
            call, (kiln_command){.kind = KILN_SETUP, .setup = &t->setup, .setup_commands = kiln_take_commands(call)});
    }
    add_launches(call, t, t->script.setup_count, LAUNCHES(t), values);
}

static void fourier(const kiln_operation *op, bool is_inverse)
{
    kiln_call *call = op->call;
    clkiln_mat *out = *op->outputs[0];
    const clkiln_mat_desc shape = kiln_shape_of(out);
    size_t out_channels = clkiln_type_channels(shape.type);
    bool is_usable = out_channels == 2 && kiln_is_packed(out) && clkiln_mat_offset(out) == 0;
    clkiln_mat *work = is_usable ? out : kiln_temporary(call, shape.rows, shape.cols, clkiln_type_make(op->depth, 2));
    if (clkiln_mat_overlap(*op->inputs[0], work) != CLKILN_SAME_PIXELS)
        kiln_graph_add(op->graph,
                       KILN_SKELETON(map, .per_pixel = op->channels == 1,
                                     .code = op->channels == 1 ? "out[0] = a" : "a",
                                     CLKILN_OPERANDS(CLKILN_IN_LIST("a", op->inputs[0]), CLKILN_OUT("out", &work, 0))));
    kiln_fft(op->graph, work, is_inverse);
    if (!is_usable)
        kiln_graph_add(op->graph,
                       KILN_SKELETON(map, .per_pixel = out_channels == 1, .code = out_channels == 1 ? "a[0]" : "a",
                                     CLKILN_OPERANDS(CLKILN_IN("a", work), CLKILN_OUT("out", &out, 0))));
}

static void forward(const kiln_operation *op)
{
    fourier(op, false);
}

static void infer_inverse(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    outputs->type = clkiln_type_make(op->depth, kiln_integer(op, "part") ? 1 : 2);
}

static void inverse(const kiln_operation *op)
{
    fourier(op, true);
}

static const kiln_primitive rows[] = {
    {KILN_OP("fft", "fft", "the full spectrum of a real or a complex picture, as two channels"), KILN_UNARY,
     KILN_TYPES(KILN_FLOATS, 1, 2), KILN_ONE_PLANE,
     .info.details =
         "Two channels are a complex number, and the constant term comes first. Any size works, and each "
         "compiles a separate program. A library that was built without VkFFT fails with CLKILN_ERROR_UNSUPPORTED.",
     .out_channels = 2, .add_nodes = forward},
    {KILN_OP("inverse-fft", "fft", "the picture whose spectrum is A",
             KILN_CHOICE_PARAM("part", "whether to keep complex values, or only their real part", "real",
                               KILN_CHOICES("complex", "real"), KILN_DEFAULT(0), .in_c = "bool real")),
     KILN_UNARY, KILN_TYPES(KILN_FLOATS, 2, 2), KILN_ONE_PLANE,
     .info.details = "It divides by the number of pixels. Like the FFT, it needs VkFFT and a program for each size.",
     .infer = infer_inverse, .add_nodes = inverse},
};

const kiln_op_table kiln_fft_ops = {"analysis.h", rows, KILN_COUNT(rows)};
