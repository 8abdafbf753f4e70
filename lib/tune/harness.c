#include "tune/harness.h"

#include "tune/builtin.h"
#include "tune/shared-buffer.h"
#include "tune/space.h"

#include <stdlib.h>

enum {
    DIFFERS_GROUP = 64,
    DIFFERS_BYTES = 4 * 16 /* for each work-item of differs.cl */
};
#define SLOW 1.5 /* a variant that takes this many times the best so far is dropped after one sample */
#define MAX_TRIAL_US 1000000.0
#define WARM_UP_NS 30000000 /* for the device's clock to rise */

/* A variant that is being run. failure holds an error of its build or launch, and wrong describes a wrong output. */
typedef struct attempt {
    clkiln_kernel *kernel;
    clkiln_launch_desc launch;
    clkiln_error *failure;
    kiln_buffer wrong;
} attempt;

/* Replaces a matrix or an image among the harness's arguments by its guarded copy. */
static void guard_argument(clkiln_rig *harness, size_t index, const kiln_capacity *capacities, clkiln_error **error)
{
    const clkiln_rig_desc *desc = &harness->desc;
    size_t first = kiln_first_sharer(desc, index), alias = kiln_first_alias(desc->args, index), at = 0;
    while (at < harness->buffer_count && harness->buffers[at].argument != first)
        at++;
    kiln_guarded_buffer *s = &harness->buffers[at];
    bool is_shared = kiln_is_shared(desc, index);
    harness->buffer_count += first == index;
    if (first == index && is_shared)
        kiln_shared_buffer_init(s, harness->queue, desc, index, error);
    else if (first == index)
        kiln_guarded_buffer_init(s, harness->queue, desc->args, desc->arg_count, index,
                                 capacities ? capacities[index] : (kiln_capacity){0}, error);
    if (is_shared && alias == index)
        harness->views[index] = kiln_shared_buffer_view(s, desc->args[index].value.mat, error);
    if (!is_shared && desc->expected && !s->expected)
        s->expected = desc->expected[index];
    if (s->image)
        harness->args[index].value.image = s->image;
    else
        harness->args[index].value.mat = is_shared ? harness->views[alias] : s->view;
    if (!s->image && desc->args[index].value.mat == desc->over)
        harness->over = harness->args[index].value.mat;
}

clkiln_status kiln_harness_check_args(const clkiln_rig_desc *desc, clkiln_error **error)
{
    clkiln_status status = kiln_enter(error, desc->args || !desc->arg_count, "a sweep", "the arguments that it counts");
    bool has_over = !desc->over;
    for (size_t i = 0; status == CLKILN_OK && i < desc->arg_count; i++) {
        const clkiln_mat *mat = desc->args[i].kind == CLKILN_ARG_MAT ? desc->args[i].value.mat : NULL;
        if (mat && !mat->layout.span)
            return KILN_FAIL(error, CLKILN_ERROR_INVALID, "argument %zu of the sweep is an empty matrix", i + 1);
        has_over |= mat == desc->over;
    }
    if (status == CLKILN_OK && !has_over)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "a sweep's .over must be one of its arguments");
    if (status == CLKILN_OK && desc->at_least[0] && (desc->over || desc->space->global))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "a sweep that has .at_least may have neither .over nor a space with .global");
    if (status == CLKILN_OK && desc->shares_buffers && desc->check)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "a sweep that has .shares_buffers cannot have a .check");
    return status;
}

static void set_up(clkiln_rig *harness, clkiln_context *context, const kiln_capacity *capacities, clkiln_error **error)
{
    const clkiln_rig_desc *desc = &harness->desc;
    harness->args = calloc(desc->arg_count + 1, sizeof *harness->args);
    harness->buffers = calloc(desc->arg_count + 1, sizeof *harness->buffers);
    harness->views = calloc(desc->arg_count + 1, sizeof(clkiln_mat *));
    if (!harness->args || !harness->buffers || !harness->views) {
        kiln_raise_memory(error);
        return;
    }
    kiln_shape_of_sweep(desc, &harness->shape);
    clkiln_queue_finish(clkiln_context_queue(context), error);
    harness->queue = clkiln_queue_new(context, CLKILN_QUEUE(.timing = true), error);
    /* The harness makes its own checks, and its times must be those of plain launches. */
    if (harness->queue)
        harness->queue->is_observed = false;
    for (size_t i = 0; !*error && i < desc->arg_count; i++) {
        harness->args[i] = desc->args[i];
        if (kiln_layout_of_arg(&desc->args[i]))
            guard_argument(harness, i, capacities, error);
    }
    harness->desc.args = harness->args;
    harness->desc.over = harness->over;
    harness->flags =
        kiln_mat_new(context, CLKILN_MAT(.rows = 1, .cols = harness->buffer_count, .type = CLKILN_S32C1), error);
    clkiln_program_source *source = clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces =
                                  &(clkiln_text){.name = "clkiln-differs.cl", .text = "#include <clkiln/differs.cl>\n"},
                              .piece_count = 1),
        error);
    harness->differs = clkiln_kernel_new(context, "differs", source, NULL, error);
    clkiln_program_source_unref(source);
    clkiln_queue_finish(harness->queue, error);
}

static void free_harness(clkiln_rig *harness)
{
    clkiln_queue_unref(harness->queue);
    for (size_t i = 0; i < harness->buffer_count; i++)
        kiln_guarded_buffer_free(&harness->buffers[i]);
    for (size_t i = 0; harness->views && i < harness->desc.arg_count; i++)
        clkiln_mat_unref(harness->views[i]);
    clkiln_mat_unref(harness->flags);
    clkiln_kernel_unref(harness->differs);
    clkiln_space_unref(harness->desc.space);
    clkiln_program_source_unref(harness->desc.source);
    free(harness->buffers);
    free(harness->views);
    free(harness->args);
    free(harness);
}

clkiln_rig *kiln_harness_new(clkiln_context *context, const clkiln_rig_desc *desc, const kiln_capacity *capacities,
                             clkiln_error **error)
{
    if (kiln_harness_check_args(desc, error) != CLKILN_OK)
        return NULL;
    clkiln_rig *harness = malloc(sizeof *harness);
    if (!harness) {
        kiln_raise_memory(error);
        return NULL;
    }
    *harness = (clkiln_rig){.refs = 1, .desc = *desc};
    clkiln_program_source_ref(desc->source);
    clkiln_space_ref(desc->space);
    clkiln_error *trouble = NULL;
    set_up(harness, context, capacities, &trouble);
    if (kiln_forward(error, trouble) == CLKILN_OK)
        return harness;
    free_harness(harness);
    return NULL;
}

clkiln_status kiln_harness_desc_read(clkiln_rig_desc *ours, const clkiln_rig_desc *theirs, size_t arg_size, void **args,
                                     const clkiln_context *context, const char *function, clkiln_error **error)
{
    clkiln_status status = kiln_stuck(error);
    if (status == CLKILN_OK)
        status = kiln_desc_read(ours, sizeof *ours, theirs, function, error);
    if (status == CLKILN_OK)
        status = kiln_enter_cl(error, context && ours->source && ours->kernel && ours->space, function,
                               "a context, a source, a kernel's name and a space");
    if (status == CLKILN_OK && arg_size != sizeof *ours->args)
        status = kiln_array_read(&ours->args, ours->arg_count, sizeof *ours->args, arg_size, args, function, error);
    return status;
}

clkiln_rig *clkiln_rig_new_sized(clkiln_context *context, const clkiln_rig_desc *desc, size_t arg_size,
                                 clkiln_error **error)
{
    clkiln_rig_desc ours;
    void *args = NULL;
    clkiln_rig *harness = NULL;
    if (kiln_harness_desc_read(&ours, desc, arg_size, &args, context, __func__, error) == CLKILN_OK)
        harness = kiln_harness_new(context, &ours, NULL, error);
    free(args);
    return harness;
}

clkiln_rig *clkiln_rig_ref(clkiln_rig *harness)
{
    if (harness)
        kiln_ref(&harness->refs);
    return harness;
}

void clkiln_rig_unref(clkiln_rig *harness)
{
    if (harness && !kiln_forked() && kiln_unref(&harness->refs))
        free_harness(harness);
}

void kiln_harness_restore(const clkiln_rig *harness, bool inputs_too, clkiln_error **error)
{
    for (const kiln_guarded_buffer *s = harness->buffers; s < harness->buffers + harness->buffer_count; s++) {
        if (s->is_written || inputs_too)
            clkiln_mat_copy(harness->queue, s->initial, s->work, error);
        if (s->image)
            clkiln_image_copy_from(harness->queue, s->image, s->view, error);
    }
}

/* Queues them all before it waits, so that the device is not left idle between. */
static void run(const clkiln_rig *harness, attempt *a, size_t count, double *samples_us)
{
    clkiln_event *events[CLKILN_MAX_SAMPLES] = {NULL};
    for (size_t i = 0; i < count; i++) {
        kiln_harness_restore(harness, false, &a->failure);
        a->launch.event = &events[i];
        clkiln_launch(harness->queue, a->kernel, &a->launch, &a->failure);
    }
    a->launch.event = NULL;
    for (size_t i = 0; i < count; i++) {
        uint64_t start = 0, end = 0;
        clkiln_event_times(events[i], &start, &end, &a->failure);
        samples_us[i] = (double)(end - start) / 1e3;
        clkiln_event_unref(events[i]);
    }
}

/* Most variants leave the same bytes as the last correct one. The device checks that, to save reading them back. */
static void check_buffers(clkiln_rig *harness, attempt *a)
{
    int *changed = calloc(harness->buffer_count + 1, sizeof *changed);
    if (!changed) {
        kiln_raise_memory(&a->failure);
        return;
    }
    clkiln_mat_fill(harness->queue, harness->flags, &(double){0}, 1, &a->failure);
    for (size_t i = 0; i < harness->buffer_count; i++) {
        const kiln_guarded_buffer *s = &harness->buffers[i];
        if (s->image)
            clkiln_image_copy_to(harness->queue, s->image, s->view, &a->failure);
        const unsigned bytes = CLKILN_PTR_ONLY | CLKILN_REINTERPRET;
        size_t groups = s->size / DIFFERS_BYTES / DIFFERS_GROUP + 1;
        clkiln_launch(harness->queue, harness->differs,
                      CLKILN_LAUNCH(.global = {groups * DIFFERS_GROUP}, .local = {DIFFERS_GROUP},
                                    CLKILN_ARGS(clkiln_arg_mat(s->work, bytes), clkiln_arg_mat(s->accepted, bytes),
                                                s->size / 16, clkiln_arg_mat(harness->flags, CLKILN_PTR_ONLY), i)),
                      &a->failure);
    }
    clkiln_mat_read(harness->queue, harness->flags, changed, 0, &a->failure);
    for (size_t i = 0; i < harness->buffer_count && !a->failure && !a->wrong.size; i++) {
        kiln_guarded_buffer *s = &harness->buffers[i];
        if (s->has_accepted && !changed[i])
            continue;
        kiln_compare_buffer(s, harness->queue, &harness->desc, &a->wrong, &a->failure);
        if (kiln_buffer_check(&a->wrong, &a->failure) == CLKILN_OK && !a->wrong.size && !a->failure)
            s->has_accepted = clkiln_mat_copy(harness->queue, s->work, s->accepted, &a->failure) == CLKILN_OK;
    }
    free(changed);
}

static bool has_succeeded(const attempt *a)
{
    return !a->failure && !a->wrong.size;
}

void kiln_harness_forget_reference(clkiln_rig *harness)
{
    harness->has_run = false;
    for (kiln_guarded_buffer *s = harness->buffers; s < harness->buffers + harness->buffer_count; s++) {
        free(s->reference);
        s->reference = NULL;
        s->has_accepted = !s->is_written;
    }
}

static void measure(clkiln_rig *harness, attempt *a, clkiln_trial *trial, bool is_timed)
{
    double first = 0, *samples = trial->samples_us;
    run(harness, a, 1, &first);
    check_buffers(harness, a);
    if (!is_timed)
        return;
    for (uint64_t start = kiln_now_ns(); !harness->has_run && has_succeeded(a) && kiln_now_ns() - start < WARM_UP_NS;)
        run(harness, a, 1, &first);
    if (!has_succeeded(a))
        return;
    run(harness, a, 1, samples);
    trial->count = 1;
    bool slow = trial->is_first && harness->best_us > 0 && first > SLOW * harness->best_us &&
                samples[0] > SLOW * harness->best_us;
    while (!slow && trial->count < trial->wanted && trial->count < CLKILN_MAX_SAMPLES &&
           (double)trial->count * samples[0] < MAX_TRIAL_US)
        trial->count++;
    run(harness, a, trial->count - 1, samples + 1);
    /* A race may show in one run of several. */
    check_buffers(harness, a);
    double mean = 0;
    for (size_t i = 0; i < trial->count; i++)
        mean += samples[i] / (double)trial->count;
    if (has_succeeded(a) && (harness->best_us == 0 || mean < harness->best_us))
        harness->best_us = mean;
}

static attempt begin_attempt(const clkiln_rig *harness, const clkiln_variant *variant)
{
    attempt a = {
        .launch = {.struct_size = sizeof a.launch, .args = harness->args, .arg_count = harness->desc.arg_count}};
    memcpy(a.launch.local, variant->local, sizeof a.launch.local);
    if (harness->work) {
        kiln_builtin_grid(harness->work, variant->per_item, &a.launch);
    } else {
        a.launch.over = variant->global[0] ? NULL : harness->over;
        memcpy(a.launch.per_item, variant->per_item, sizeof a.launch.per_item);
        memcpy(a.launch.global, variant->global, sizeof a.launch.global);
        memcpy(a.launch.at_least, harness->desc.at_least, sizeof a.launch.at_least);
        memcpy(a.launch.offset, harness->desc.offset, sizeof a.launch.offset);
    }
    a.kernel = clkiln_kernel_new(harness->queue->context, harness->desc.kernel, harness->desc.source, variant->options,
                                 &a.failure);
    return a;
}

void kiln_harness_launch(clkiln_rig *harness, const clkiln_variant *variant, clkiln_error **error)
{
    if (*error)
        return;
    attempt a = begin_attempt(harness, variant);
    clkiln_launch(harness->queue, a.kernel, &a.launch, &a.failure);
    clkiln_kernel_unref(a.kernel);
    kiln_forward(error, a.failure);
}

void kiln_set_message(char *message, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    memcpy(message, text, length);
    message[length] = '\0';
}

clkiln_status kiln_harness_try(clkiln_rig *harness, const clkiln_variant *variant, bool is_timed, clkiln_trial *trial,
                               clkiln_error **error)
{
    if (kiln_stuck(error))
        return kiln_stuck(error);
    attempt a = begin_attempt(harness, variant);
    trial->count = 0;
    if (a.kernel && is_timed)
        clkiln_kernel_resources(a.kernel, trial->resources, NULL);
    if (a.kernel)
        measure(harness, &a, trial, is_timed);
    trial->verdict = !a.kernel      ? CLKILN_VERDICT_BUILD_FAILED
                     : a.failure    ? CLKILN_VERDICT_LAUNCH_FAILED
                     : a.wrong.size ? CLKILN_VERDICT_WRONG_OUTPUT
                                    : CLKILN_VERDICT_OK;
    const char *log = clkiln_error_build_log(a.failure);
    kiln_set_message(trial->message, sizeof trial->message,
                     *log        ? log
                     : a.failure ? clkiln_error_message(a.failure)
                                 : kiln_buffer_text(&a.wrong));
    if (clkiln_error_status(a.failure) == CLKILN_ERROR_MEMORY)
        kiln_raise_copy(error, a.failure);
    /* A variant that turns out wrong must not stay the reference for the matrices that it had passed. */
    if (!has_succeeded(&a) && !harness->has_run)
        kiln_harness_forget_reference(harness);
    if (!has_succeeded(&a) && a.kernel) {
        kiln_harness_restore(harness, true, error);
        clkiln_queue_finish(harness->queue, error);
    }
    harness->has_run |= has_succeeded(&a);
    clkiln_error_free(a.failure);
    kiln_buffer_free(&a.wrong);
    clkiln_kernel_unref(a.kernel);
    return kiln_stuck(error);
}

static clkiln_status try_variant(clkiln_rig *harness, clkiln_trial *trial, clkiln_error **error)
{
    clkiln_variant *variant = clkiln_space_variant(harness->desc.space, trial->variant, error);
    kiln_harness_try(harness, variant, true, trial, error);
    free(variant);
    return kiln_stuck(error);
}

clkiln_status kiln_harness_use_reference(clkiln_rig *harness, size_t reference, clkiln_error **error)
{
    if (harness->has_run || reference == CLKILN_NO_VARIANT)
        return CLKILN_OK;
    clkiln_trial first = {.variant = reference, .wanted = 1};
    clkiln_status status = try_variant(harness, &first, error);
    if (status == CLKILN_OK && first.verdict != CLKILN_VERDICT_OK)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the reference variant was right before, and is not now: %s",
                         first.message);
    return status;
}

clkiln_status clkiln_rig_run_sized(clkiln_rig *harness, clkiln_trial *trial, size_t reference, size_t trial_size,
                                   clkiln_error **error)
{
    clkiln_trial ours;
    clkiln_status status = KILN_ENTER_CL(error, harness && trial, "a rig and a trial");
    if (status == CLKILN_OK)
        status = KILN_STRUCT_READ(&ours, trial, trial_size, error);
    if (status != CLKILN_OK)
        return status;
    clkiln_error *trouble = NULL;
    if (reference != ours.variant)
        kiln_harness_use_reference(harness, reference, &trouble);
    try_variant(harness, &ours, &trouble);
    KILN_STRUCT_WRITE(trial, trial_size, &ours);
    return kiln_forward(error, trouble);
}
