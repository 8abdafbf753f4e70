#include "kernel/precompile.h"

#include "base/file.h"
#include "kernel/grid.h"
#include "program/program-cache.h"
#include "source/input.h"

#include <stdlib.h>

typedef struct task {
    clkiln_context *context;
    clkiln_precompile_desc desc;
    kiln_request request;
    /* The entry as it stands, and what it lacks. */
    kiln_entry entry;
    bool found;
    kiln_signatures signatures;
    kiln_buffer missing;
    bool is_worker, written, gained, is_deferred;
} task;

static clkiln_status add_shapes(task *t, const kiln_signature *signature, const clkiln_planned_launch *launch,
                                clkiln_error **error)
{
    kiln_kernel_shape planned = {signature->name, {.has_offset = launch->offset != 0}};
    clkiln_status status =
        kiln_image_work_group(t->context->device, signature, launch->local, planned.shape.local, error);
    for (; status == CLKILN_OK && planned.shape.is_large < 2; planned.shape.is_large++)
        kiln_buffer_add(&t->missing, &planned, sizeof planned);
    return status == CLKILN_OK ? kiln_buffer_check(&t->missing, error) : status;
}

static clkiln_status plan_shapes(task *t, clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    for (size_t i = 0; status == CLKILN_OK && !t->desc.launch_count && i < t->signatures.count; i++)
        status = add_shapes(t, &t->signatures.kernels[i], &(clkiln_planned_launch){0}, error);
    for (size_t i = 0; status == CLKILN_OK && i < t->desc.launch_count; i++) {
        const clkiln_planned_launch *launch = &t->desc.launches[i];
        if (launch->kernel && !*launch->kernel)
            continue;
        const kiln_signature *signature = kiln_signatures_find(&t->signatures, launch->kernel ? launch->kernel : "",
                                                               kiln_unit_title(t->request.unit), error);
        status = signature ? add_shapes(t, signature, launch, error) : CLKILN_ERROR_NOT_FOUND;
    }
    return status;
}

static void forget_entry(task *t)
{
    kiln_entry_free(&t->entry);
    kiln_signatures_free(&t->signatures);
    kiln_buffer_free(&t->missing);
}

static clkiln_status look(task *t, clkiln_error **error)
{
    forget_entry(t);
    t->found = kiln_request_load(t->context, &t->request, t->desc.check ? 0 : KILN_LOOK_OWN_ONLY, &t->entry);
    clkiln_status status = t->found ? kiln_entry_signatures(t->context->device, &t->entry, &t->signatures) : CLKILN_OK;
    if (status == CLKILN_ERROR_MEMORY)
        return KILN_FAIL_MEMORY(error);
    t->found &= status == CLKILN_OK;
    status = t->found ? plan_shapes(t, error) : CLKILN_OK;
    /* A driver's own cache may have put every shape into a fresh entry, which must still be finished to be native. */
    bool is_unfinished = t->context->device->driver->holds && t->entry.code == CLKILN_CODE_PORTABLE &&
                         !t->entry.fields[KILN_FIELD_NOTE].size;
    if (!is_unfinished || t->desc.check)
        kiln_keep_missing_shapes(t->context->device->driver, &t->entry, &t->missing);
    return status;
}

/* Whether the driver could make the entry readier. */
static bool can_gain(const task *t)
{
    const kiln_driver *driver = t->context->device->driver;
    if (!driver->finish || t->entry.code == CLKILN_CODE_NONE)
        return false;
    return driver->holds ? t->missing.size > 0 : t->entry.code == CLKILN_CODE_PORTABLE;
}

/* This bypasses the program cache: a program in memory says nothing of what is on disk, and an installer keeps none. */
static clkiln_status build(task *t, clkiln_error **error)
{
    kiln_request request = {.unit = kiln_unit_ref(t->request.unit), .key = t->request.key};
    kiln_buffer_add(&request.identity, t->request.identity.data, t->request.identity.size);
    kiln_build *built = request.identity.failed ? NULL : kiln_build_new(t->context, &request);
    clkiln_status status = built ? kiln_build_obtain(built, true, error) : KILN_FAIL_MEMORY(error);
    kiln_request_free(&request);
    if (built) {
        t->written = built->origin == CLKILN_ORIGIN_COMPILER;
        kiln_build_free(built);
    }
    if (status == CLKILN_ERROR_BUILD)
        kiln_source_forget(t->desc.source);
    if (status == CLKILN_OK)
        status = look(t, error);
    if (status == CLKILN_OK && !t->found)
        return KILN_FAIL(error, CLKILN_ERROR_IO, "the entry of %s was written, but cannot be read back",
                         kiln_unit_title(t->request.unit));
    return status;
}

static clkiln_status make_ready(task *t, clkiln_error **error)
{
    kiln_finisher *finisher = kiln_program_cache_finisher(t->context);
    int claim = kiln_cache_claim(&t->context->cache, t->request.key, true);
    /* Another process may have added to the entry meanwhile, and that must not be lost. */
    clkiln_status status = finisher ? look(t, error) : KILN_FAIL_MEMORY(error);
    if (status == CLKILN_OK && t->found && can_gain(t))
        status = kiln_ready_ahead(finisher, t->context, &t->request, &t->entry, &t->missing, &t->gained,
                                  &t->is_deferred, error);
    kiln_unlock(claim);
    t->written |= t->gained;
    return status == CLKILN_OK && t->gained ? look(t, error) : status;
}

static clkiln_status carry_out(task *t, clkiln_error **error)
{
    const kiln_unit *unit = t->request.unit;
    if (unit->uncacheable_reason)
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "%s cannot be cached: %s", kiln_unit_title(unit),
                         unit->uncacheable_reason);
    if (!t->desc.check && !kiln_cache_writes(&t->context->cache))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "there is no cache to precompile into: %s",
                         t->context->cache.mode == CLKILN_CACHE_ON ? "give a binary path"
                                                                   : "the cache mode forbids writing");
    clkiln_status status = look(t, error);
    if (status != CLKILN_OK || t->desc.check)
        return status;
    if (!t->found)
        status = build(t, error);
    if (status != CLKILN_OK || !can_gain(t))
        return status;
    t->is_deferred = t->context->device->driver->holds && !t->is_worker;
    return t->is_deferred ? CLKILN_OK : make_ready(t, error);
}

static void write_note(const task *t, kiln_buffer *note)
{
    kiln_bytes stored = t->entry.fields[KILN_FIELD_NOTE];
    if (!t->found) {
        kiln_buffer_puts(note, "it is not in the cache");
    } else if (stored.size) {
        kiln_buffer_add(note, stored.data, stored.size);
    } else if (t->missing.size) {
        const kiln_kernel_shape *first = KILN_ITEMS(&t->missing, kiln_kernel_shape);
        kiln_buffer_printf(note, "it has no code for %s with the work-group %zux%zux%zu on %s grids%s", first->kernel,
                           first->shape.local[0], first->shape.local[1], first->shape.local[2],
                           first->shape.is_large ? "large" : "small",
                           t->is_deferred ? ", which this driver makes only in a new worker process" : "");
    } else if (t->entry.code == CLKILN_CODE_PORTABLE) {
        kiln_buffer_puts(note,
                         can_gain(t) ? "it has not been made ready to launch" : "this is the driver's own binary");
    }
}

clkiln_precompiled *kiln_precompiled_copy(const clkiln_precompiled *result, clkiln_error **error)
{
    static const size_t texts[] = {offsetof(clkiln_precompiled, note), offsetof(clkiln_precompiled, log)};
    clkiln_precompiled *copy =
        result->note && result->log ? kiln_pack(result, sizeof *result, texts, KILN_COUNT(texts)) : NULL;
    if (!copy)
        kiln_raise_memory(error);
    return copy;
}

static clkiln_precompiled *report(const task *t, clkiln_error **error)
{
    kiln_buffer note = {0};
    write_note(t, &note);
    char *log = kiln_log_show(t->request.unit, t->found ? t->entry.fields[KILN_FIELD_LOG].data : "");
    clkiln_precompiled result = {.struct_size = sizeof result,
                                 .written = t->written,
                                 .complete = t->found && (!can_gain(t) || t->entry.fields[KILN_FIELD_NOTE].size),
                                 .code = t->entry.code,
                                 .note = note.failed ? NULL : kiln_buffer_text(&note),
                                 .log = log};
    memcpy(result.key, kiln_hash_to_name(t->request.key).text, sizeof result.key);
    clkiln_precompiled *copy = kiln_precompiled_copy(&result, error);
    kiln_buffer_free(&note);
    free(log);
    return copy;
}

clkiln_precompiled *kiln_precompile_here(clkiln_context *context, const clkiln_precompile_desc *desc, bool is_worker,
                                         kiln_sequel *sequel, clkiln_error **error)
{
    if (kiln_stuck(error))
        return NULL;
    task t = {.context = context, .desc = *desc, .is_worker = is_worker};
    clkiln_precompiled *result = NULL;
    if (kiln_request_make(context, desc->source, desc->options, &t.request, error) == CLKILN_OK &&
        carry_out(&t, error) == CLKILN_OK)
        result = report(&t, error);
    if (result && sequel)
        *sequel = result->complete || desc->check || !t.found ? KILN_SEQUEL_NONE
                  : t.is_deferred                             ? KILN_SEQUEL_NEEDED
                                                              : KILN_SEQUEL_MAY_HELP;
    forget_entry(&t);
    kiln_request_free(&t.request);
    return result;
}

bool clkiln_device_compiles_each_work_group(const clkiln_device *device)
{
    return device && device->driver->holds;
}
