#include "precompile/service.h"

#include "precompile/primitive.h"
#include "worker/message.h"

#include <stdlib.h>

typedef enum request_kind {
    LIST_TARGETS,
    IMPORT_WINNERS,
    PRECOMPILE_PROGRAM,
    PRECOMPILE_PRIMITIVE,
} request_kind;

/* How every request starts. */
typedef struct request_head {
    request_kind kind;
    size_t device;
    bool all_devices, check, explain;
} request_head;

/* The variants of a program come in a row, and keeping their source saves reading its includes again. */
typedef struct last_source {
    kiln_buffer message;
    clkiln_program_source *source;
} last_source;

static void put_head(kiln_buffer *request, request_head head)
{
    const uint64_t numbers[] = {head.kind, head.device, head.all_devices, head.check, head.explain};
    for (size_t i = 0; i < KILN_COUNT(numbers); i++)
        kiln_put_number(request, numbers[i]);
}

static request_head get_head(kiln_reader *request)
{
    request_head head = {.kind = (request_kind)kiln_get_number(request)};
    head.device = (size_t)kiln_get_number(request);
    head.all_devices = kiln_get_number(request);
    head.check = kiln_get_number(request);
    head.explain = kiln_get_number(request);
    return head;
}

void kiln_ask_for_targets(kiln_buffer *request, bool all_devices)
{
    put_head(request, (request_head){.kind = LIST_TARGETS, .all_devices = all_devices});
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
        kiln_put_number(reply, i);
        kiln_put_string(reply, clkiln_device_name(device));
        kiln_put_string(reply, clkiln_device_text(device, CLKILN_PROPERTY_TYPE));
        kiln_put_string(reply, description);
        kiln_put_number(reply, clkiln_device_compiles_each_work_group(device));
        free(description);
    }
    clkiln_device_list_unref(list);
    clkiln_device_unref(chosen);
}

kiln_target kiln_get_target(kiln_reader *reply)
{
    kiln_target target = {.index = (size_t)kiln_get_number(reply)};
    target.name = kiln_get_string(reply);
    target.type = kiln_get_string(reply);
    target.description = kiln_get_string(reply);
    target.compiles_each_work_group = kiln_get_number(reply);
    return target;
}

void kiln_ask_to_import_winners(kiln_buffer *request, size_t device, const char *path, bool check)
{
    put_head(request, (request_head){.kind = IMPORT_WINNERS, .device = device, .check = check});
    kiln_put_string(request, path);
}

/* One request's programs so far. */
typedef struct batch {
    const kiln_worker *worker;
    request_head head;
    clkiln_precompiled *least_ready;
    clkiln_explanation *explanation;
    kiln_sequel sequel;
    bool written;
} batch;

static clkiln_status precompile_one(void *user, const clkiln_precompile_desc *program, clkiln_error **error)
{
    batch *b = user;
    clkiln_precompile_desc desc =
        *CLKILN_PRECOMPILE(.source = program->source, .options = program->options, .launches = program->launches,
                           .launch_count = program->launch_count, .check = b->head.check);
    kiln_sequel sequel;
    clkiln_precompiled *result = kiln_precompile_here(b->worker->context, &desc, b->worker->is_process, &sequel, error);
    if (!result)
        return kiln_stuck(error);
    b->written |= result->written;
    if (b->least_ready && (!b->least_ready->complete || (result->complete && result->code == CLKILN_CODE_NATIVE))) {
        free(result);
        return CLKILN_OK;
    }
    free(b->least_ready);
    b->least_ready = result;
    b->sequel = sequel;
    if (!result->complete && b->head.explain)
        b->explanation = clkiln_cache_explain(b->worker->context, desc.source, desc.options, NULL);
    return CLKILN_OK;
}

static void put_precompiled(kiln_buffer *reply, const batch *b)
{
    /* A primitive that only copies has no program. */
    static const clkiln_precompiled nothing = {.complete = true, .code = CLKILN_CODE_NATIVE, .note = "", .log = ""};
    const clkiln_precompiled *result = b->least_ready ? b->least_ready : &nothing;
    kiln_put_string(reply, result->key);
    kiln_put_number(reply, b->written);
    kiln_put_number(reply, result->complete);
    kiln_put_number(reply, result->code);
    kiln_put_string(reply, b->explanation && !b->explanation->hit ? b->explanation->reason : result->note);
    kiln_put_string(reply, result->log);
    kiln_put_number(reply, b->sequel);
}

clkiln_precompiled kiln_get_precompiled(kiln_reader *reply, kiln_sequel *sequel)
{
    clkiln_precompiled result = {.struct_size = sizeof result};
    strncpy(result.key, kiln_get_string(reply), sizeof result.key - 1);
    result.written = kiln_get_number(reply);
    result.complete = kiln_get_number(reply);
    result.code = (clkiln_code)kiln_get_number(reply);
    result.note = kiln_get_string(reply);
    result.log = kiln_get_string(reply);
    *sequel = (kiln_sequel)kiln_get_number(reply);
    return result;
}

bool kiln_needs_new_worker(const clkiln_precompiled *result, kiln_sequel sequel, unsigned *tries)
{
    /* After the first try, one that gained nothing is the last. */
    return sequel == KILN_SEQUEL_NEEDED || (sequel == KILN_SEQUEL_MAY_HELP && ((*tries)++ == 0 || result->written));
}

void kiln_ask_for_program(kiln_buffer *request, size_t device, const clkiln_precompile_desc *program, bool explain)
{
    kiln_buffer source = {0};
    kiln_put_source(&source, program->source);
    put_head(request, (request_head){PRECOMPILE_PROGRAM, device, .check = program->check, .explain = explain});
    kiln_put_text(request, kiln_buffer_bytes(&source));
    request->failed |= source.failed;
    kiln_buffer_free(&source);
    kiln_put_string(request, program->options);
    for (size_t i = 0; i < program->launch_count; i++) {
        const clkiln_planned_launch *launch = &program->launches[i];
        kiln_put_string(request, launch->kernel);
        for (size_t axis = 0; axis < KILN_COUNT(launch->local); axis++)
            kiln_put_number(request, launch->local[axis]);
        kiln_put_number(request, launch->offset);
    }
}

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

static void precompile_program(kiln_worker *worker, kiln_reader *request, batch *b, clkiln_error **error)
{
    clkiln_program_source *source = lend_source(worker, kiln_get_text(request), error);
    const char *options = kiln_get_string(request);
    kiln_buffer launches = {0};
    while (request->rest.size) {
        clkiln_planned_launch launch = {.kernel = kiln_get_string(request)};
        for (size_t axis = 0; axis < KILN_COUNT(launch.local); axis++)
            launch.local[axis] = (size_t)kiln_get_number(request);
        launch.offset = kiln_get_number(request);
        kiln_buffer_add(&launches, &launch, sizeof launch);
    }
    if (source && kiln_buffer_check(&launches, error) == CLKILN_OK)
        precompile_one(b,
                       CLKILN_PRECOMPILE(.source = source, .options = options,
                                         .launches = KILN_ITEMS(&launches, clkiln_planned_launch),
                                         .launch_count = KILN_ITEM_COUNT(&launches, clkiln_planned_launch)),
                       error);
    kiln_buffer_free(&launches);
}

void kiln_ask_for_primitive(kiln_buffer *request, size_t device, const kiln_variant *variant, bool check, bool explain)
{
    const kiln_manifest_primitive *primitive = &variant->program->primitive;
    const uint64_t numbers[] = {primitive->type, primitive->rows, primitive->cols, primitive->with_mask,
                                primitive->as_list};
    put_head(request, (request_head){PRECOMPILE_PRIMITIVE, device, .check = check, .explain = explain});
    kiln_put_string(request, primitive->name);
    for (size_t i = 0; i < KILN_COUNT(numbers); i++)
        kiln_put_number(request, numbers[i]);
    kiln_put_text(request, kiln_buffer_bytes(&variant->parameters));
}

static void precompile_primitive(kiln_reader *request, batch *b, clkiln_error **error)
{
    kiln_manifest_primitive primitive = {.name = kiln_get_string(request)};
    primitive.type = (clkiln_type)kiln_get_number(request);
    primitive.rows = (size_t)kiln_get_number(request);
    primitive.cols = (size_t)kiln_get_number(request);
    primitive.with_mask = kiln_get_number(request);
    primitive.as_list = kiln_get_number(request);
    kiln_prepare_primitive(b->worker->context, &primitive, kiln_get_text(request), true,
                           CLKILN_PREPARATION(.precompile = precompile_one, .user = b), error);
}

static void serve(kiln_worker *worker, kiln_reader *request, kiln_buffer *reply, clkiln_error **error)
{
    batch b = {.worker = worker, .head = get_head(request)};
    if (b.head.kind == LIST_TARGETS) {
        list_targets(worker, b.head.all_devices, reply, error);
        return;
    }
    clkiln_context *context = b.head.device == KILN_POOLS_DEVICE ? kiln_worker_context(worker, error)
                                                                 : kiln_worker_context_on(worker, b.head.device, error);
    if (!context)
        return;
    if (b.head.kind == IMPORT_WINNERS) {
        clkiln_winners_import(context, kiln_get_string(request), b.head.check, error);
        return;
    }
    if (b.head.kind == PRECOMPILE_PROGRAM)
        precompile_program(worker, request, &b, error);
    else
        precompile_primitive(request, &b, error);
    put_precompiled(reply, &b);
    free(b.least_ready);
    free(b.explanation);
}

const kiln_service kiln_precompile_service = {"precompile", serve, release};
