#include "precompile/service.h"

#include "precompile/calls.h"
#include "precompile/primitive.h"
#include "worker/message.h"

#include <stdlib.h>

static const kiln_struct_form errand_form =
    KILN_STRUCT_FORM(kiln_errand, offsetof(kiln_errand, winners_path), offsetof(kiln_errand, program.options),
                     offsetof(kiln_errand, primitive.name), offsetof(kiln_errand, calls.path));
static const kiln_struct_form launch_form =
    KILN_STRUCT_FORM(clkiln_planned_launch, offsetof(clkiln_planned_launch, kernel));
static const kiln_struct_form target_form = KILN_STRUCT_FORM(
    kiln_target, offsetof(kiln_target, name), offsetof(kiln_target, type), offsetof(kiln_target, description));
static const kiln_struct_form readiness_form =
    KILN_STRUCT_FORM(kiln_readiness, offsetof(kiln_readiness, result.note), offsetof(kiln_readiness, result.log));

void kiln_errand_send(kiln_workers *pool, size_t tag, const kiln_errand *errand, double timeout_seconds)
{
    kiln_buffer request = {0};
    kiln_put_fields(&request, errand, &errand_form);
    kiln_put_text(&request, errand->parameters);
    if (errand->calls.item)
        kiln_json_dump(&request, errand->calls.item, JSON_COMPACT);
    for (size_t i = 0; i < errand->program.launch_count; i++)
        kiln_put_fields(&request, &errand->program.launches[i], &launch_form);
    if (errand->program.source)
        kiln_put_source(&request, errand->program.source);
    kiln_workers_send(pool, tag, &request, timeout_seconds);
}

static bool get_from_reply(kiln_outcome *outcome, void *value, const kiln_struct_form *form)
{
    kiln_get_fields(&outcome->reply, value, form);
    kiln_check_message(&outcome->reply, &outcome->error);
    return !outcome->error;
}

bool kiln_get_target(kiln_outcome *outcome, kiln_target *target)
{
    return get_from_reply(outcome, target, &target_form);
}

bool kiln_get_readiness(kiln_outcome *outcome, kiln_readiness *readiness)
{
    return get_from_reply(outcome, readiness, &readiness_form);
}

bool kiln_needs_new_worker(const kiln_readiness *readiness, unsigned *tries)
{
    /* After the first try, one that gained nothing is the last. */
    return readiness->sequel == KILN_SEQUEL_NEEDED ||
           (readiness->sequel == KILN_SEQUEL_MAY_HELP && ((*tries)++ == 0 || readiness->result.written));
}

static void list_targets(const kiln_worker *worker, bool all_devices, kiln_buffer *reply, clkiln_error **error)
{
    /* Choosing among all devices fails, with the reason, if there is none. */
    clkiln_device *chosen = all_devices ? clkiln_device_new("all", error) : kiln_worker_device_new(worker, error);
    clkiln_device_list *list = clkiln_device_list_new(NULL, error);
    for (size_t i = 0; i < clkiln_device_list_count(list); i++) {
        const clkiln_device *device = clkiln_device_list_get(list, i);
        if (all_devices ? clkiln_device_unusable_reason(device) != NULL : i != clkiln_device_index(chosen))
            continue;
        char *description = clkiln_device_target(device, error);
        kiln_put_fields(reply,
                        &(kiln_target){i, clkiln_device_name(device), clkiln_device_text(device, CLKILN_PROPERTY_TYPE),
                                       description, clkiln_device_compiles_each_work_group(device)},
                        &target_form);
        free(description);
    }
    clkiln_device_list_unref(list);
    clkiln_device_unref(chosen);
}

/* One request's programs so far. */
typedef struct batch {
    const kiln_worker *worker;
    const kiln_errand *errand;
    clkiln_precompiled *least_ready;
    clkiln_explanation *explanation;
    kiln_sequel sequel;
    size_t program_count;
    bool written;
} batch;

static clkiln_status precompile_one(void *user, const clkiln_precompile_desc *program, clkiln_error **error)
{
    batch *b = user;
    if (b->errand->only_program && b->errand->only_program != b->program_count + 1) {
        b->program_count++;
        return CLKILN_OK;
    }
    clkiln_precompile_desc desc =
        *CLKILN_PRECOMPILE(.source = program->source, .options = program->options, .launches = program->launches,
                           .launch_count = program->launch_count, .check = b->errand->program.check);
    kiln_sequel sequel;
    clkiln_precompiled *result = kiln_precompile_here(b->worker->context, &desc, b->worker->is_process, &sequel, error);
    if (!result)
        return kiln_stuck(error);
    /* One that failed is not counted, since a variant with a smaller work-group may be offered in its place. */
    b->program_count++;
    b->written |= result->written;
    if (b->least_ready && (!b->least_ready->complete || (result->complete && result->code == CLKILN_CODE_NATIVE))) {
        free(result);
        return CLKILN_OK;
    }
    free(b->least_ready);
    b->least_ready = result;
    b->sequel = sequel;
    if (!result->complete && b->errand->explain)
        b->explanation = clkiln_cache_explain(b->worker->context, desc.source, desc.options, NULL);
    return CLKILN_OK;
}

/* The variants of a program come in a row, and keeping their source saves reading its includes again. */
typedef struct last_source {
    kiln_buffer message;
    clkiln_program_source *source;
} last_source;

static void release(void *state)
{
    last_source *last = state;
    clkiln_program_source_unref(last->source);
    kiln_buffer_free(&last->message);
    free(last);
}

static clkiln_program_source *lend_source(kiln_worker *worker, kiln_bytes message, clkiln_error **error)
{
    last_source *last = worker->state;
    if (last && last->source && kiln_bytes_equal(kiln_buffer_bytes(&last->message), message))
        return last->source;
    if (last)
        release(last);
    worker->state = last = calloc(1, sizeof *last);
    if (!last) {
        kiln_raise_memory(error);
        return NULL;
    }
    kiln_buffer_add(&last->message, message.data, message.size);
    last->source = kiln_get_source(&(kiln_reader){.rest = message}, error);
    return last->source;
}

/* The rest of the request is the launches, and then the source. */
static void precompile_program(kiln_worker *worker, kiln_reader *request, batch *b, clkiln_error **error)
{
    clkiln_precompile_desc program = b->errand->program;
    kiln_buffer launches = {0};
    for (size_t i = 0; i < program.launch_count && !request->failed; i++) {
        clkiln_planned_launch launch;
        kiln_get_fields(request, &launch, &launch_form);
        kiln_buffer_add(&launches, &launch, sizeof launch);
    }
    program.launches = KILN_ITEMS(&launches, clkiln_planned_launch);
    program.source = lend_source(worker, request->rest, error);
    if (program.source && kiln_check_message(request, error) == CLKILN_OK &&
        kiln_buffer_check(&launches, error) == CLKILN_OK)
        precompile_one(b, &program, error);
    kiln_buffer_free(&launches);
}

/* The rest of the request is the item's JSON. */
static void precompile_calls(const kiln_worker *worker, const kiln_reader *request, batch *b, clkiln_error **error)
{
    kiln_manifest_calls calls = b->errand->calls;
    calls.item = kiln_document_parse(request->rest, calls.path, error);
    if (calls.item)
        kiln_prepare_calls(worker->context, &calls, CLKILN_PREPARATION(.precompile = precompile_one, .user = b), error);
    json_decref(calls.item);
}

static void precompile(kiln_worker *worker, const kiln_errand *errand, kiln_reader *request, kiln_buffer *reply,
                       clkiln_error **error)
{
    batch b = {.worker = worker, .errand = errand};
    if (errand->primitive.name)
        kiln_prepare_primitive(worker->context, &errand->primitive, errand->parameters, true,
                               CLKILN_PREPARATION(.precompile = precompile_one, .user = &b), error);
    else if (errand->calls.path)
        precompile_calls(worker, request, &b, error);
    else
        precompile_program(worker, request, &b, error);
    /* A primitive that only copies has no program. */
    static const clkiln_precompiled nothing = {.complete = true, .code = CLKILN_CODE_NATIVE, .note = "", .log = ""};
    kiln_readiness readiness = {b.least_ready ? *b.least_ready : nothing, b.sequel, b.program_count};
    readiness.result.written = b.written;
    if (b.explanation && !b.explanation->hit)
        readiness.result.note = b.explanation->reason;
    kiln_put_fields(reply, &readiness, &readiness_form);
    free(b.least_ready);
    free(b.explanation);
}

static void serve(kiln_worker *worker, kiln_reader *request, kiln_buffer *reply, clkiln_error **error)
{
    kiln_errand errand;
    kiln_get_fields(request, &errand, &errand_form);
    errand.parameters = kiln_get_text(request);
    if (kiln_check_message(request, error) != CLKILN_OK)
        return;
    if (errand.kind == KILN_LIST_TARGETS) {
        list_targets(worker, errand.all_devices, reply, error);
        return;
    }
    clkiln_context *context = errand.device == KILN_POOLS_DEVICE ? kiln_worker_context(worker, error)
                                                                 : kiln_worker_context_on(worker, errand.device, error);
    if (context && errand.kind == KILN_IMPORT_WINNERS)
        clkiln_winners_import(context, errand.winners_path, errand.program.check, error);
    else if (context)
        precompile(worker, &errand, request, reply, error);
}

const kiln_service kiln_precompile_service = {"precompile", serve, release};
