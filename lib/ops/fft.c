/* The Fourier transform's primitives, and carrying out a script. */
#include "device/driver.h"
#include "memory/scratch.h"
#include "ops/analysis.h"
#include "ops/fft-script.h"
#include "ops/workshop.h"

#include <clkiln/analysis.h>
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
    kiln_fft_script script;
    clkiln_program_source **sources; /* for each launch */
    kiln_kept_mat *tables;           /* for each buffer but the data and the spare */
} transform;

#define LAUNCHES(t) KILN_ITEM_COUNT(&(t)->script.launches, kiln_fft_launch)
#define BUFFERS(t) KILN_ITEM_COUNT(&(t)->script.buffers, kiln_fft_buffer)

static void free_transform(void *kept)
{
    transform *t = kept;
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
    free(t);
}

static void carry_out(kiln_run *run, const transform *t, size_t first, size_t end, clkiln_mat *data, clkiln_mat *spare)
{
    /* VkFFT works in place, so a value that is loaded twice would be another's. */
    const char *options = clkiln_context_device(run->context)->driver->reloads_past_barriers
                              ? "-w -D '__local=volatile __local' -D '__global=volatile __global'"
                              : "-w";
    for (size_t i = first; !run->error && i < end; i++) {
        const kiln_fft_launch *step = &KILN_ITEMS(&t->script.launches, kiln_fft_launch)[i];
        clkiln_arg args[KILN_COUNT(step->buffers) + 1];
        clkiln_launch_desc launch =
            *CLKILN_LAUNCH(.args = args, .arg_count = step->buffer_count + (step->constants_size > 0));
        memcpy(launch.global, step->global, sizeof launch.global);
        memcpy(launch.local, step->local, sizeof launch.local);
        if (run->prepare.precompile) {
            kiln_run_precompile(run, t->sources[i], options, step->kernel, step->local);
            continue;
        }
        for (size_t j = 0; j < step->buffer_count; j++) {
            size_t index = step->buffers[j];
            clkiln_mat *mat = index == KILN_FFT_DATA ? data
                              : index == t->script.spare
                                  ? spare
                                  : kiln_run_keep(run, kiln_kept_mat_use(run->context, &t->tables[index], &run->error));
            args[j] = clkiln_arg_mat(mat, CLKILN_PTR_ONLY | CLKILN_REINTERPRET);
        }
        args[step->buffer_count] = clkiln_arg_bytes(step->constants, step->constants_size);
        clkiln_kernel *kernel = clkiln_kernel_new(run->context, step->kernel, t->sources[i], options, &run->error);
        clkiln_launch(run->queue, kernel, &launch, &run->error);
        clkiln_kernel_unref(kernel);
    }
}

static clkiln_mat *make_spare(kiln_run *run, const transform *t)
{
    size_t size = KILN_ITEMS(&t->script.buffers, kiln_fft_buffer)[t->script.spare].size;
    return t->script.spare == KILN_FFT_DATA ? NULL : kiln_run_temporary(run, 1, size, CLKILN_U8C1);
}

/* It waits for tables that a launch fills, so that any queue may read them. */
static void set_up(kiln_run *run, transform *t)
{
    t->sources = calloc(LAUNCHES(t) + 1, sizeof(clkiln_program_source *));
    t->tables = calloc(BUFFERS(t), sizeof *t->tables);
    if (!t->sources || !t->tables) {
        kiln_raise_memory(&run->error);
        return;
    }
    for (size_t i = 0; i < LAUNCHES(t); i++) {
        const clkiln_text piece = {.name = "clkiln-fft.cl",
                                   .text = KILN_ITEMS(&t->script.launches, kiln_fft_launch)[i].text};
        t->sources[i] =
            clkiln_program_source_new_pieces(CLKILN_PROGRAM_SOURCE(.pieces = &piece, .piece_count = 1), &run->error);
    }
    for (size_t i = KILN_FFT_DATA + 1; i < BUFFERS(t); i++) {
        const kiln_fft_buffer *buffer = &KILN_ITEMS(&t->script.buffers, kiln_fft_buffer)[i];
        if (i != t->script.spare)
            kiln_kept_mat_take(&t->tables[i],
                               clkiln_mat_new(run->context,
                                              CLKILN_MAT(.rows = 1, .cols = buffer->size, .data = buffer->contents),
                                              &run->error));
    }
    if (t->script.setup_count) {
        carry_out(run, t, 0, t->script.setup_count, NULL, make_spare(run, t));
        clkiln_queue_finish(run->queue, &run->error);
    }
}

static kiln_plan *make_plan(kiln_run *run, const kiln_fft_request *request, XXH128_hash_t key)
{
    kiln_plan *plan = malloc(sizeof *plan);
    transform *t = plan ? calloc(1, sizeof *t) : NULL;
    if (!t) {
        kiln_raise_memory(&run->error);
        free(plan);
        return NULL;
    }
    *plan = (kiln_plan){.key = key, .refs = 1, .more = t, .free_more = free_transform};
    if (WRITE_SCRIPT(clkiln_context_device(run->context), request, &t->script, &run->error) == CLKILN_OK)
        set_up(run, t);
    if (!run->error && !run->prepare.precompile)
        kiln_workshop_add(run->workshop, plan);
    return plan;
}

void kiln_fft(kiln_run *run, clkiln_mat *values, bool is_inverse)
{
    const kiln_fft_request request = {clkiln_mat_rows(values), clkiln_mat_cols(values),
                                      clkiln_mat_type(values) == CLKILN_F64C2, is_inverse};
    if (run->error || (request.rows * request.cols < 2 && kiln_has_fft()))
        return;
    XXH128_hash_t key = XXH3_128bits(&request, sizeof request);
    kiln_plan *plan = run->prepare.precompile ? NULL : kiln_workshop_find(run->workshop, key);
    plan = plan ? plan : make_plan(run, &request, key);
    if (plan && !run->error) {
        const transform *t = plan->more;
        carry_out(run, t, t->script.setup_count, LAUNCHES(t), values, make_spare(run, t));
    }
    kiln_plan_unref(plan);
}

static void fourier(const kiln_call *call, bool is_inverse, size_t out_channels)
{
    kiln_run *run = call->run;
    clkiln_mat_desc shape = kiln_shape_of(*call->inputs[0]);
    shape.type = clkiln_type_make(call->depth, out_channels);
    clkiln_mat *out = kiln_run_output(run, "out", call->outputs[0], &shape);
    bool is_usable = out_channels == 2 && kiln_is_packed(out) && clkiln_mat_offset(out) == 0;
    clkiln_mat *work =
        is_usable ? out : kiln_run_temporary(run, shape.rows, shape.cols, clkiln_type_make(call->depth, 2));
    if (clkiln_mat_overlap(*call->inputs[0], work) != CLKILN_SAME_PIXELS)
        kiln_map(run,
                 CLKILN_MAP(.per_pixel = call->channels == 1, .code = call->channels == 1 ? "out[0] = a" : "a",
                            CLKILN_OPERANDS(CLKILN_IN_LIST("a", call->inputs[0]), CLKILN_OUT("out", &work, 0))),
                 false);
    kiln_fft(run, work, is_inverse);
    if (!is_usable)
        kiln_map(run,
                 CLKILN_MAP(.per_pixel = out_channels == 1, .code = out_channels == 1 ? "a[0]" : "a",
                            CLKILN_OPERANDS(CLKILN_IN("a", work), CLKILN_OUT("out", &out, 0))),
                 false);
}

static void forward(kiln_call *call)
{
    fourier(call, false, 2);
}

static void inverse(kiln_call *call)
{
    fourier(call, true, kiln_number(call, 0) != 0 ? 1 : 2);
}

static const char *const parts[] = {"complex", "real", NULL};

static const kiln_op rows[] = {
    {{"fft", "fft", "the whole spectrum of a real or a complex picture, as two channels", KILN_UNARY,
      .depths = KILN_REALS, .channels = KILN_CHANNELS(1, 2)},
     .run = forward,
     .runs_entries_apart = true},
    {{"inverse-fft", "fft", "the picture that has this spectrum", KILN_UNARY, .depths = KILN_REALS,
      .channels = KILN_CHANNELS(2, 2),
      .params = {KILN_PARAM(KILN_NOT_PASSED, "part", "of the picture to keep", CLKILN_PARAM_CHOICE, "real",
                            KILN_OPTIONAL(0), .choices = parts)}},
     .run = inverse,
     .runs_entries_apart = true},
};

const kiln_family kiln_fourier = {rows, KILN_COUNT(rows)};

KILN_UNARY_FUNCTION(fft)

clkiln_status clkiln_inverse_fft(clkiln_queue *queue, clkiln_mat *a, bool real, clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(real)));
}
