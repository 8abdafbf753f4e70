#include "tune/sweep-service.h"

#include "kernel/precompile.h"
#include "tune/finalize.h"
#include "tune/harness-message.h"
#include "tune/harness.h"
#include "tune/space.h"
#include "tune/winners.h"
#include "worker/message.h"

#include <stdlib.h>

enum {
    ASK_HARNESS, /* the answer is an error, or else kiln_put_harness's message */
    ASK_CHECK,   /* with an argument's index and its pixels; the answer is the callback's result */
};

typedef struct state {
    clkiln_rig *harness;
    /* Only a worker process has these, and it keeps them until it ends. */
    clkiln_rig_desc desc; /* without the arguments and the expected pixels */
    kiln_arena arena;
} state;

/* The pixels are copied, because the callback expects them to be aligned. */
static void answer_check(const clkiln_rig_desc *desc, kiln_reader *question, kiln_buffer *answer)
{
    size_t argument = kiln_get_number(question);
    kiln_bytes pixels = kiln_get_text(question);
    kiln_buffer copy = {0};
    kiln_buffer_add(&copy, pixels.data, pixels.size);
    answer->failed |= copy.failed;
    kiln_put_number(answer, !copy.failed && desc->check(desc->check_user, argument, copy.data));
    kiln_buffer_free(&copy);
}

void kiln_sweep_answer(void *user, kiln_reader *question, kiln_buffer *answer)
{
    const kiln_sweep_owner *owner = user;
    if (kiln_get_number(question) == ASK_CHECK) {
        answer_check(&owner->desc, question, answer);
        return;
    }
    clkiln_error *trouble = NULL;
    kiln_put_error(answer, NULL);
    kiln_put_harness(answer, owner->context, &owner->desc, &trouble);
    if (kiln_buffer_check(answer, &trouble) != CLKILN_OK || trouble) {
        kiln_buffer_free(answer);
        kiln_put_error(answer, trouble);
    }
    clkiln_error_free(trouble);
}

/* A worker's stand-in for the caller's check callback. */
static bool ask_to_check(void *user, size_t argument, const void *pixels)
{
    kiln_worker *worker = user;
    const clkiln_mat *mat = ((state *)worker->state)->harness->args[argument].value.mat;
    kiln_buffer question = {0}, answer = {0};
    kiln_put_number(&question, ASK_CHECK);
    kiln_put_number(&question, argument);
    kiln_put_text(&question, (kiln_bytes){pixels, kiln_pixel_bytes(&mat->layout)});
    kiln_worker_ask(worker, &question, &answer, NULL);
    bool is_correct = kiln_get_number(&(kiln_reader){.rest = kiln_buffer_bytes(&answer)});
    kiln_buffer_free(&question);
    kiln_buffer_free(&answer);
    return is_correct;
}

/* A worker reads the headers from the disk again, so the key shows whether it has the owner's text. */
void kiln_sweep_put_setup(kiln_buffer *out, const kiln_sweep_owner *owner, clkiln_error **error)
{
    const kiln_hash key = kiln_winners_of_rig(owner->context, &owner->desc, error).key;
    KILN_PUT_STRUCT(out, &key);
    KILN_PUT_STRUCT(out, &owner->desc);
    kiln_put_string(out, owner->desc.kernel);
    kiln_put_source(out, owner->desc.source);
    kiln_put_space(out, owner->desc.space);
    kiln_buffer_check(out, error);
}

/* The descriptor arrives with the owner's pointers. Those that are not replaced here, kiln_get_harness replaces. */
static void read_setup(kiln_worker *worker, clkiln_rig_desc *desc, clkiln_error **error)
{
    kiln_reader in = {.rest = worker->setup};
    kiln_hash key = {0};
    KILN_GET_STRUCT(&in, &key);
    KILN_GET_STRUCT(&in, desc);
    desc->kernel = kiln_get_string(&in);
    desc->source = kiln_get_source(&in, error);
    desc->space = kiln_get_space(&in, error);
    desc->check = desc->check ? ask_to_check : NULL;
    desc->check_user = worker;
    if (!*error && !kiln_hash_equal(kiln_winners_of_rig(worker->context, desc, error).key, key))
        kiln_raise(error, CLKILN_ERROR_IO, "a header on the disk has changed since the kernel's source first read it");
    worker->is_spent = *error != NULL;
}

static clkiln_rig *get_harness(kiln_worker *worker, clkiln_error **error)
{
    state *s = worker->state;
    if (s->harness)
        return s->harness;
    if (!worker->is_process) {
        const kiln_sweep_owner *owner = worker->user;
        s->harness = kiln_harness_new(owner->context, &owner->desc, NULL, error);
        if (s->harness)
            s->harness->work = owner->work;
        return s->harness;
    }
    kiln_buffer question = {0}, answer = {0};
    kiln_put_number(&question, ASK_HARNESS);
    kiln_worker_ask(worker, &question, &answer, error);
    kiln_reader in = {.rest = kiln_buffer_bytes(&answer)};
    kiln_get_error(&in, error);
    s->harness = kiln_get_harness(&in, worker->context, s->desc, &s->arena, error);
    worker->is_spent = !s->harness;
    kiln_buffer_free(&question);
    kiln_buffer_free(&answer);
    return s->harness;
}

/* Asking may compile, which the worker that measures would have to do for one variant after another. */
static void ask_for_resources(clkiln_context *context, const clkiln_rig_desc *rig, const char *options)
{
    int64_t resources[CLKILN_MAX_RESOURCES];
    clkiln_kernel *kernel = clkiln_kernel_new(context, rig->kernel, rig->source, options, NULL);
    clkiln_kernel_resources(kernel, resources, NULL);
    clkiln_kernel_unref(kernel);
}

static clkiln_precompiled *precompile(clkiln_context *context, const clkiln_rig_desc *rig, kiln_reader *request,
                                      bool is_worker, clkiln_error **error)
{
    kiln_buffer launches = {0};
    clkiln_variant *variant = NULL;
    do {
        free(variant);
        variant = clkiln_space_variant(rig->space, kiln_get_number(request), error);
        clkiln_planned_launch launch = {.kernel = rig->kernel, .offset = kiln_has_offset(rig)};
        if (variant)
            memcpy(launch.local, variant->local, sizeof launch.local);
        kiln_buffer_add(&launches, &launch, sizeof launch);
    } while (variant && request->rest.size);
    clkiln_precompiled *result = NULL;
    if (variant && kiln_buffer_check(&launches, error) == CLKILN_OK)
        result = kiln_precompile_here(
            context,
            CLKILN_PRECOMPILE(.source = rig->source, .options = variant->options, .check = !is_worker,
                              .launches = KILN_ITEMS(&launches, clkiln_planned_launch),
                              .launch_count = KILN_ITEM_COUNT(&launches, clkiln_planned_launch)),
            is_worker, NULL, error);
    if (result && is_worker && context->device->driver->report_option)
        ask_for_resources(context, rig, variant->options);
    free(variant);
    kiln_buffer_free(&launches);
    return result;
}

bool kiln_sweep_needs_build(const kiln_sweep_owner *owner, const kiln_buffer *request)
{
    kiln_reader reader = {.rest = kiln_buffer_bytes(request)};
    kiln_get_number(&reader);
    clkiln_precompiled *entry = precompile(owner->context, &owner->desc, &reader, false, NULL);
    bool is_needed = entry && !entry->complete && entry->code != CLKILN_CODE_NATIVE;
    free(entry);
    return is_needed;
}

/* A kernel that faults can make a GPU's context unusable. If the request got its result all the same, the sweep goes on
 * in a new worker. */
static void conclude(kiln_worker *worker, bool has_result, clkiln_error **error)
{
    if (!*error || !has_result || !worker->is_process)
        return;
    worker->is_spent = true;
    clkiln_error_free(*error);
    *error = NULL;
}

static void measure(kiln_worker *worker, kiln_reader *request, kiln_buffer *reply, clkiln_error **error)
{
    clkiln_trial trial = {0};
    KILN_GET_STRUCT(request, &trial);
    clkiln_rig_run(get_harness(worker, error), &trial, kiln_get_number(request), error);
    conclude(worker, trial.verdict > CLKILN_VERDICT_OK, error);
    KILN_PUT_STRUCT(reply, &trial);
}

static void finalize(kiln_worker *worker, kiln_reader *request, kiln_buffer *reply, clkiln_error **error)
{
    kiln_finalization finalization = {0};
    KILN_GET_STRUCT(request, &finalization);
    size_t step = finalization.step;
    clkiln_rig *harness = get_harness(worker, error);
    if (harness)
        kiln_finalize_step(&finalization, harness, worker->is_process, error);
    conclude(worker, finalization.step > step, error);
    KILN_PUT_STRUCT(reply, &finalization);
}

static void serve(kiln_worker *worker, kiln_reader *request, kiln_buffer *reply, clkiln_error **error)
{
    state *s = worker->state = worker->state ? worker->state : calloc(1, sizeof *s);
    if (!s)
        kiln_raise_memory(error);
    else if (kiln_worker_context(worker, error) && worker->is_process && !s->desc.source)
        read_setup(worker, &s->desc, error);
    if (!s || *error)
        return;
    kiln_sweep_request kind = (kiln_sweep_request)kiln_get_number(request);
    if (kind == KILN_SWEEP_PREPARE)
        get_harness(worker, error);
    else if (kind == KILN_SWEEP_MEASURE)
        measure(worker, request, reply, error);
    else if (kind == KILN_SWEEP_FINALIZE)
        finalize(worker, request, reply, error);
    else if (worker->is_process)
        free(precompile(worker->context, &s->desc, request, true, error));
}

/* In the owner's process, the state holds nothing but the harness. */
static void release(void *s)
{
    clkiln_rig_unref(((state *)s)->harness);
    free(s);
}

const kiln_service kiln_sweep_service = {"sweep", serve, release};
