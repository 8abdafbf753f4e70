/* Running one variant: checked, timed, and checked again. */
#include "tune/rig.h"

#include "tune/builtin.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    DIFFERS_GROUP = 64,
    DIFFERS_BYTES = 4 * 16 /* a work-item, as in the kernel */
};
#define SLOW 1.5 /* times the best so far: dropped after one sample */
#define MAX_TRIAL_US 1000000.0
#define WARM_UP_NS 30000000 /* for the device's clock to rise */

/* One variant under way. Whatever goes wrong with it ends up in failure, or else in wrong. */
typedef struct attempt {
    clkiln_kernel *kernel;
    clkiln_launch_desc launch;
    clkiln_error *failure;
    kiln_buffer wrong;
} attempt;

static kiln_specimen *specimen_of(const clkiln_rig *rig, const clkiln_mat *mat)
{
    for (size_t i = 0; i < rig->specimen_count; i++)
        if (rig->specimens[i].original == mat)
            return &rig->specimens[i];
    return NULL;
}

static void add_specimen(clkiln_rig *rig, size_t argument, const kiln_room *rooms, clkiln_error **error)
{
    const clkiln_rig_desc *desc = &rig->desc;
    kiln_specimen *s = &rig->specimens[rig->specimen_count++];
    bool needs_no_offset = false;
    *s = (kiln_specimen){.argument = argument, .original = desc->args[argument].value.mat};
    if (rooms)
        s->room = rooms[argument];
    for (size_t i = argument; i < desc->arg_count; i++) {
        const clkiln_arg *arg = &desc->args[i];
        if (arg->kind != CLKILN_ARG_MAT || arg->value.mat != s->original)
            continue;
        s->is_read |= !(arg->flags & CLKILN_WRITE_ONLY);
        s->is_written |= !(arg->flags & CLKILN_READ_ONLY);
        s->expected = s->expected || !desc->expected ? s->expected : desc->expected[i];
        needs_no_offset |= (arg->flags & CLKILN_PTR_ONLY) != 0;
        s->keeps_offset |= (arg->flags & CLKILN_IGNORE_OFFSET) != 0;
    }
    kiln_specimen_make(s, rig->queue, needs_no_offset, error);
}

static clkiln_image *copy_of_image(clkiln_rig *rig, size_t argument, clkiln_error **error)
{
    const clkiln_rig_desc *desc = &rig->desc;
    clkiln_image *image = desc->args[argument].value.image;
    for (const kiln_specimen *s = rig->specimens; s < rig->specimens + rig->specimen_count; s++)
        if (s->image && desc->args[s->argument].value.image == image)
            return s->image;
    kiln_specimen *s = &rig->specimens[rig->specimen_count++];
    *s = (kiln_specimen){.argument = argument, .expected = desc->expected ? desc->expected[argument] : NULL};
    kiln_specimen_make_of_image(s, rig->queue, image, error);
    return s->image;
}

static void set_up(clkiln_rig *rig, clkiln_context *context, const kiln_room *rooms, clkiln_error **error)
{
    const clkiln_rig_desc *desc = &rig->desc;
    rig->args = calloc(desc->arg_count + 1, sizeof *rig->args);
    rig->specimens = calloc(desc->arg_count + 1, sizeof *rig->specimens);
    if (!rig->args || !rig->specimens) {
        kiln_raise_memory(error);
        return;
    }
    kiln_shape_of_sweep(desc->over, desc->args, desc->arg_count, &rig->shape);
    clkiln_queue_finish(clkiln_context_queue(context), error);
    rig->queue = clkiln_queue_new(context, CLKILN_QUEUE(.timing = true), error);
    for (size_t i = 0; !*error && i < desc->arg_count; i++) {
        rig->args[i] = desc->args[i];
        clkiln_mat *mat = desc->args[i].kind == CLKILN_ARG_MAT ? desc->args[i].value.mat : NULL;
        if (mat && !mat->layout.span)
            kiln_raise(error, CLKILN_ERROR_INVALID, "argument %zu of the sweep is an empty matrix", i + 1);
        else if (mat && !specimen_of(rig, mat))
            add_specimen(rig, i, rooms, error);
        if (mat && !*error)
            rig->args[i].value.mat = specimen_of(rig, mat)->view;
        if (desc->args[i].kind == CLKILN_ARG_IMAGE && desc->args[i].value.image)
            rig->args[i].value.image = copy_of_image(rig, i, error);
    }
    if (desc->over && !specimen_of(rig, desc->over))
        kiln_raise(error, CLKILN_ERROR_INVALID, "a sweep's .over must be one of its arguments");
    rig->over = desc->over && !*error ? specimen_of(rig, desc->over)->view : NULL;
    rig->flags =
        clkiln_mat_new(context, CLKILN_MAT(.rows = 1, .cols = rig->specimen_count, .type = CLKILN_S32C1), error);
    clkiln_program_source *source = clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces =
                                  &(clkiln_text){.name = "clkiln-differs.cl", .text = "#include <clkiln/differs.cl>\n"},
                              .piece_count = 1),
        error);
    rig->differs = clkiln_kernel_new(context, "differs", source, NULL, error);
    clkiln_program_source_unref(source);
    clkiln_queue_finish(rig->queue, error);
}

static void free_rig(clkiln_rig *rig)
{
    clkiln_queue_unref(rig->queue);
    for (size_t i = 0; i < rig->specimen_count; i++)
        kiln_specimen_free(&rig->specimens[i]);
    clkiln_mat_unref(rig->flags);
    clkiln_kernel_unref(rig->differs);
    clkiln_space_unref(rig->desc.space);
    clkiln_program_source_unref(rig->desc.source);
    free(rig->specimens);
    free(rig->args);
    free(rig);
}

clkiln_rig *kiln_rig_new(clkiln_context *context, const clkiln_rig_desc *desc, const kiln_room *rooms,
                         clkiln_error **error)
{
    if (kiln_stuck(error))
        return NULL;
    clkiln_rig *rig = malloc(sizeof *rig);
    if (!rig) {
        kiln_raise_memory(error);
        return NULL;
    }
    *rig = (clkiln_rig){.refs = 1, .desc = *desc};
    clkiln_program_source_ref(desc->source);
    clkiln_space_ref(desc->space);
    clkiln_error *trouble = NULL;
    set_up(rig, context, rooms, &trouble);
    if (kiln_forward(error, trouble) == CLKILN_OK)
        return rig;
    free_rig(rig);
    return NULL;
}

clkiln_rig *clkiln_rig_new(clkiln_context *context, const clkiln_rig_desc *desc, clkiln_error **error)
{
    clkiln_rig_desc ours;
    if (kiln_stuck(error) || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK ||
        KILN_ENTER_CL(error, context && ours.source && ours.kernel && ours.space && (ours.args || !ours.arg_count),
                      "a context, a source, a kernel's name, a space and its arguments") != CLKILN_OK)
        return NULL;
    return kiln_rig_new(context, &ours, NULL, error);
}

clkiln_rig *clkiln_rig_ref(clkiln_rig *rig)
{
    if (rig)
        kiln_ref(&rig->refs);
    return rig;
}

void clkiln_rig_unref(clkiln_rig *rig)
{
    if (rig && !kiln_forked() && kiln_unref(&rig->refs))
        free_rig(rig);
}

void kiln_rig_restore(const clkiln_rig *rig, bool inputs_too, clkiln_error **error)
{
    for (const kiln_specimen *s = rig->specimens; s < rig->specimens + rig->specimen_count; s++) {
        if (s->is_written || inputs_too)
            clkiln_mat_copy(rig->queue, s->pristine, s->work, error);
        if (s->image)
            clkiln_image_copy_from(rig->queue, s->image, s->view, error);
    }
}

/* Queues them all before it waits, so that the device is not left idle between. */
static void run(const clkiln_rig *rig, attempt *a, size_t count, double *samples_us)
{
    clkiln_event *events[CLKILN_MAX_SAMPLES] = {NULL};
    for (size_t i = 0; i < count; i++) {
        kiln_rig_restore(rig, false, &a->failure);
        a->launch.event = &events[i];
        clkiln_launch(rig->queue, a->kernel, &a->launch, &a->failure);
    }
    a->launch.event = NULL;
    for (size_t i = 0; i < count; i++) {
        uint64_t start = 0, end = 0;
        clkiln_event_times(events[i], &start, &end, &a->failure);
        samples_us[i] = (double)(end - start) / 1e3;
        clkiln_event_unref(events[i]);
    }
}

/* Most variants leave the very bytes that the last right one did, and the device sees that at its own speed. */
static void judge(clkiln_rig *rig, attempt *a)
{
    int *changed = calloc(rig->specimen_count + 1, sizeof *changed);
    if (!changed) {
        kiln_raise_memory(&a->failure);
        return;
    }
    clkiln_mat_fill(rig->queue, rig->flags, &(double){0}, 1, &a->failure);
    for (size_t i = 0; i < rig->specimen_count; i++) {
        const kiln_specimen *s = &rig->specimens[i];
        if (s->image)
            clkiln_image_copy_to(rig->queue, s->image, s->view, &a->failure);
        const unsigned bytes = CLKILN_PTR_ONLY | CLKILN_REINTERPRET;
        size_t groups = s->size / DIFFERS_BYTES / DIFFERS_GROUP + 1;
        clkiln_launch(rig->queue, rig->differs,
                      CLKILN_LAUNCH(.global = {groups * DIFFERS_GROUP}, .local = {DIFFERS_GROUP},
                                    CLKILN_ARGS(clkiln_arg_mat(s->work, bytes), clkiln_arg_mat(s->accepted, bytes),
                                                s->size / 16, clkiln_arg_mat(rig->flags, CLKILN_PTR_ONLY), i)),
                      &a->failure);
    }
    clkiln_mat_read(rig->queue, rig->flags, changed, 0, &a->failure);
    for (size_t i = 0; i < rig->specimen_count && !a->failure && !a->wrong.size; i++) {
        kiln_specimen *s = &rig->specimens[i];
        if (s->has_accepted && !changed[i])
            continue;
        kiln_specimen_judge(s, rig->queue, &rig->desc, &a->wrong, &a->failure);
        if (!a->wrong.size && !a->failure)
            s->has_accepted = clkiln_mat_copy(rig->queue, s->work, s->accepted, &a->failure) == CLKILN_OK;
    }
    free(changed);
}

static bool is_sound(const attempt *a)
{
    return !a->failure && !a->wrong.size;
}

void kiln_rig_forget_reference(clkiln_rig *rig)
{
    rig->has_run = false;
    for (kiln_specimen *s = rig->specimens; s < rig->specimens + rig->specimen_count; s++) {
        free(s->reference);
        s->reference = NULL;
        s->has_accepted = !s->is_written;
    }
}

static void measure(clkiln_rig *rig, attempt *a, clkiln_trial *trial, bool is_timed)
{
    double first = 0, *samples = trial->samples_us;
    run(rig, a, 1, &first);
    judge(rig, a);
    if (!is_timed)
        return;
    for (uint64_t start = kiln_now_ns(); !rig->has_run && is_sound(a) && kiln_now_ns() - start < WARM_UP_NS;)
        run(rig, a, 1, &first);
    if (!is_sound(a))
        return;
    run(rig, a, 1, samples);
    trial->count = 1;
    bool slow = trial->is_first && rig->best_us > 0 && first > SLOW * rig->best_us && samples[0] > SLOW * rig->best_us;
    while (!slow && trial->count < trial->wanted && trial->count < CLKILN_MAX_SAMPLES &&
           (double)trial->count * samples[0] < MAX_TRIAL_US)
        trial->count++;
    run(rig, a, trial->count - 1, samples + 1);
    /* A race may show in one run of several. */
    judge(rig, a);
    double mean = 0;
    for (size_t i = 0; i < trial->count; i++)
        mean += samples[i] / (double)trial->count;
    if (is_sound(a) && (rig->best_us == 0 || mean < rig->best_us))
        rig->best_us = mean;
}

static attempt begin_attempt(const clkiln_rig *rig, const clkiln_variant *variant)
{
    attempt a = {.launch = {.struct_size = sizeof a.launch, .args = rig->args, .arg_count = rig->desc.arg_count}};
    memcpy(a.launch.local, variant->local, sizeof a.launch.local);
    if (rig->work) {
        kiln_builtin_grid(rig->work, variant->per_item, &a.launch);
    } else {
        a.launch.over = variant->global[0] ? NULL : rig->over;
        memcpy(a.launch.per_item, variant->per_item, sizeof a.launch.per_item);
        memcpy(a.launch.global, variant->global, sizeof a.launch.global);
    }
    a.kernel = clkiln_kernel_new(rig->queue->context, rig->desc.kernel, rig->desc.source, variant->options, &a.failure);
    return a;
}

clkiln_status kiln_rig_launch(clkiln_rig *rig, const clkiln_variant *variant, clkiln_error **error)
{
    if (kiln_stuck(error))
        return kiln_stuck(error);
    attempt a = begin_attempt(rig, variant);
    clkiln_launch(rig->queue, a.kernel, &a.launch, &a.failure);
    clkiln_kernel_unref(a.kernel);
    return kiln_forward(error, a.failure);
}

clkiln_status kiln_rig_try(clkiln_rig *rig, const clkiln_variant *variant, bool is_timed, clkiln_trial *trial,
                           clkiln_error **error)
{
    if (kiln_stuck(error))
        return kiln_stuck(error);
    clkiln_error *trouble = NULL;
    attempt a = begin_attempt(rig, variant);
    trial->count = 0;
    if (a.kernel)
        measure(rig, &a, trial, is_timed);
    trial->verdict = !a.kernel      ? CLKILN_VERDICT_BUILD_FAILED
                     : a.failure    ? CLKILN_VERDICT_LAUNCH_FAILED
                     : a.wrong.size ? CLKILN_VERDICT_WRONG_OUTPUT
                                    : CLKILN_VERDICT_OK;
    const char *log = clkiln_error_build_log(a.failure);
    snprintf(trial->message, sizeof trial->message, "%s",
             *log        ? log
             : a.failure ? clkiln_error_message(a.failure)
                         : kiln_buffer_text(&a.wrong));
    if (clkiln_error_status(a.failure) == CLKILN_ERROR_MEMORY)
        kiln_raise_copy(&trouble, a.failure);
    /* A variant that turns out wrong must not stay the reference for the matrices that it had passed. */
    if (!is_sound(&a) && !rig->has_run)
        kiln_rig_forget_reference(rig);
    if (!is_sound(&a) && a.kernel) {
        kiln_rig_restore(rig, true, &trouble);
        clkiln_queue_finish(rig->queue, &trouble);
    }
    rig->has_run |= is_sound(&a);
    clkiln_error_free(a.failure);
    kiln_buffer_free(&a.wrong);
    clkiln_kernel_unref(a.kernel);
    return kiln_forward(error, trouble);
}

static clkiln_status try_variant(clkiln_rig *rig, clkiln_trial *trial, clkiln_error **error)
{
    clkiln_error *trouble = NULL;
    clkiln_variant *variant = clkiln_space_variant(rig->desc.space, trial->variant, &trouble);
    kiln_rig_try(rig, variant, true, trial, &trouble);
    free(variant);
    return kiln_forward(error, trouble);
}

clkiln_status kiln_rig_use_reference(clkiln_rig *rig, size_t reference, clkiln_error **error)
{
    if (rig->has_run || reference == CLKILN_NO_VARIANT)
        return CLKILN_OK;
    clkiln_trial first = {.variant = reference, .wanted = 1};
    clkiln_status status = try_variant(rig, &first, error);
    if (status == CLKILN_OK && first.verdict != CLKILN_VERDICT_OK)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the reference variant was right before, and is not now: %s",
                         first.message);
    return status;
}

clkiln_status clkiln_rig_run(clkiln_rig *rig, clkiln_trial *trial, size_t reference, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_CL(error, rig && trial, "a rig and a trial");
    if (status == CLKILN_OK && reference != trial->variant)
        status = kiln_rig_use_reference(rig, reference, error);
    return status == CLKILN_OK ? try_variant(rig, trial, error) : status;
}
