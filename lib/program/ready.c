#include "program/ready.h"

#include "base/file.h"
#include "program/compiler.h"
#include "program/entry-point.h"

enum {
    MAX_LAUNCH_LIST = 1 << 16
};

typedef struct job {
    kiln_finishing finishing; /* first, so that the driver's pointer to it is one to the job */
    clkiln_context *context;
    const kiln_request *request;
} job;

void kiln_finisher_close(kiln_finisher *finisher, const kiln_driver *driver)
{
    pthread_mutex_lock(&finisher->lock);
    if (finisher->session)
        driver->end_session(finisher->session);
    finisher->session = NULL;
    pthread_mutex_unlock(&finisher->lock);
}

static clkiln_status build_again(kiln_finishing *finishing, clkiln_error **error)
{
    const job *own = (const job *)finishing;
    cl_program old = NULL, fresh = NULL;
    kiln_input input;
    clkiln_status status = kiln_input_make(own->request->unit, &input, error);
    if (status == CLKILN_OK) {
        /* Loading hands the driver what the entry already has, so that the new binary keeps it. */
        cl_int code = kiln_load(own->context, finishing->code, finishing->flags, &old);
        if (code == CL_SUCCESS)
            code = kiln_compile(own->context, &input, NULL, &fresh, NULL);
        if (code == CL_SUCCESS)
            code = kiln_fetch_binary(fresh, own->context->device, &finishing->finished);
        status = KILN_CHECK_CL(error, code, "cannot build %s again", kiln_unit_title(own->request->unit));
    }
    if (old)
        clReleaseProgram(old);
    if (fresh)
        clReleaseProgram(fresh);
    kiln_input_free(&input);
    return status;
}

/* No document promises that a driver takes finished code, so it is tried before it is stored. */
static clkiln_status try_finished(job *own, const kiln_entry *entry, clkiln_error **error)
{
    kiln_signatures signatures;
    cl_program program = NULL;
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (kiln_signatures_decode(entry->fields[KILN_FIELD_SIGNATURES], &signatures) == CLKILN_OK)
        code = kiln_load(own->context, kiln_buffer_bytes(&own->finishing.finished), own->finishing.flags, &program);
    for (size_t i = 0; code == CL_SUCCESS && i < signatures.count; i++) {
        cl_kernel kernel = clCreateKernel(program, signatures.kernels[i].name, &code);
        if (code == CL_SUCCESS)
            clReleaseKernel(kernel);
    }
    if (program)
        clReleaseProgram(program);
    kiln_signatures_free(&signatures);
    if (kiln_is_shortage(code))
        return KILN_CHECK_CL(error, code, "cannot load the native code of %s", kiln_unit_title(own->request->unit));
    if (code != CL_SUCCESS)
        own->finishing.refusal = "the driver refuses the native code";
    return CLKILN_OK;
}

/* Changes entry, which then borrows from the job. */
static clkiln_status finish(kiln_finisher *finisher, job *own, kiln_entry *entry, clkiln_error **error)
{
    kiln_finishing *finishing = &own->finishing;
    finishing->device = own->context->device;
    finishing->flags = kiln_buffer_text(&own->request->unit->options.flags);
    finishing->code = entry->fields[KILN_FIELD_CODE];
    finishing->build_again = build_again;
    finishing->session = &finisher->session;
    pthread_mutex_lock(&finisher->lock);
    clkiln_status status = finishing->device->driver->finish(finishing, error);
    pthread_mutex_unlock(&finisher->lock);
    if (finishing->is_deferred)
        return status;
    if (status == CLKILN_OK && !finishing->refusal)
        status = try_finished(own, entry, error);
    if (status != CLKILN_OK || (finishing->refusal && entry->code == CLKILN_CODE_NATIVE))
        return status;
    kiln_entry_set_note(entry, finishing->refusal, finishing->refusal_lasts);
    if (!finishing->refusal) {
        entry->code = CLKILN_CODE_NATIVE;
        entry->fields[KILN_FIELD_CODE] = kiln_buffer_bytes(&finishing->finished);
    }
    return CLKILN_OK;
}

static clkiln_status store(const job *own, const kiln_entry *entry, clkiln_error **error)
{
    clkiln_context *context = own->context;
    clkiln_status status = kiln_cache_store(&context->cache, own->request->key, entry, error);
    if (status != CLKILN_OK)
        return status;
    kiln_count(context, CLKILN_COUNT_STORES);
    kiln_bytes note = entry->fields[KILN_FIELD_NOTE];
    kiln_log(&context->logger, CLKILN_LOG_INFO, "%s: the entry %s%.*s", kiln_unit_title(own->request->unit),
             note.size ? "stays portable: " : "is ready to launch", KILN_SHOW(note));
    return CLKILN_OK;
}

void kiln_keep_missing_shapes(const kiln_driver *driver, const kiln_entry *entry, kiln_buffer *shapes)
{
    kiln_kernel_shape *all = KILN_ITEMS(shapes, kiln_kernel_shape);
    size_t kept = 0;
    for (size_t i = 0; driver->holds && i < KILN_ITEM_COUNT(shapes, kiln_kernel_shape); i++)
        if (!all[i].shape.local[0] || !driver->holds(entry->fields[KILN_FIELD_CODE], &all[i]))
            all[kept++] = all[i];
    kiln_buffer_truncate(shapes, kept * sizeof *all);
}

/* Whether any launch is new to the list. The list stops a shape that the driver never stores from costing a rebuild at
 * every release, and stands in for those whose work-group only the driver knows. */
static bool list_launches(const kiln_buffer *shapes, kiln_buffer *list)
{
    size_t before = list->size;
    for (size_t i = 0; i < KILN_ITEM_COUNT(shapes, kiln_kernel_shape) && list->size < MAX_LAUNCH_LIST; i++) {
        const kiln_kernel_shape *launch = &KILN_ITEMS(shapes, kiln_kernel_shape)[i];
        const kiln_shape *shape = &launch->shape;
        const size_t *sizes = shape->local[0] ? shape->local : shape->global;
        size_t start = list->size;
        kiln_buffer_printf(list, "%s %zux%zux%zu%s%s %s\n", shape->local[0] ? "local" : "global", sizes[0], sizes[1],
                           sizes[2], shape->is_large ? " large" : "", shape->has_offset ? " offset" : "",
                           launch->kernel);
        if (!list->failed && memmem(list->data, start, list->data + start, list->size - start))
            kiln_buffer_truncate(list, start);
    }
    return list->size > before && !list->failed;
}

/* Loads the build's entry, and says whether its use has left anything to add. launches gets the entry's new list. */
static bool load_if_it_gains(kiln_build *build, kiln_entry *entry, kiln_buffer *launches)
{
    const kiln_driver *driver = build->context->device->driver;
    if (!kiln_request_load(build->context, &build->request, 0, entry) || entry->code == CLKILN_CODE_NONE ||
        (entry->fields[KILN_FIELD_NOTE].size && !kiln_entry_retry_is_due(entry)))
        return false;
    kiln_buffer shapes = {0};
    if (entry->code == CLKILN_CODE_NATIVE)
        kiln_buffer_add(launches, entry->fields[KILN_FIELD_LAUNCHES].data, entry->fields[KILN_FIELD_LAUNCHES].size);
    kiln_build_shapes(build, &shapes);
    /* A portable entry may hold every launch already, if the driver's own cache was warm. It is finished all the same.
     */
    bool gains = entry->code == CLKILN_CODE_PORTABLE && (shapes.size || !driver->holds);
    kiln_keep_missing_shapes(driver, entry, &shapes);
    gains |= list_launches(&shapes, launches);
    kiln_buffer_free(&shapes);
    return gains && !launches->failed;
}

/* Whether the entry lacks a work-group that the build was launched with. */
static bool lacks_a_launch(kiln_build *build, const kiln_entry *entry)
{
    const kiln_driver *driver = build->context->device->driver;
    kiln_buffer shapes = {0};
    kiln_build_shapes(build, &shapes);
    kiln_keep_missing_shapes(driver, entry, &shapes);
    bool lacks = false;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&shapes, kiln_kernel_shape); i++)
        lacks |= KILN_ITEMS(&shapes, kiln_kernel_shape)[i].shape.local[0] != 0;
    kiln_buffer_free(&shapes);
    return lacks;
}

static void improve(kiln_finisher *finisher, kiln_build *build, kiln_entry *entry, const kiln_buffer *launches)
{
    job own = {.context = build->context, .request = &build->request};
    clkiln_error *trouble = NULL;
    bool is_first = entry->code == CLKILN_CODE_PORTABLE;
    if (finish(finisher, &own, entry, &trouble) != CLKILN_OK) {
        kiln_log(&build->context->logger, CLKILN_LOG_WARNING, "%s", clkiln_error_message(trouble));
    } else if (!own.finishing.is_deferred) {
        /* The first binary may be from a run whose driver filed its work elsewhere, so its launches get another try. */
        if (!is_first || !lacks_a_launch(build, entry))
            entry->fields[KILN_FIELD_LAUNCHES] = kiln_buffer_bytes(launches);
        store(&own, entry, NULL);
    }
    clkiln_error_free(trouble);
    kiln_buffer_free(&own.finishing.finished);
}

/* Whether there was anything to add. With no finisher it only looks. */
static bool improve_if_it_gains(kiln_finisher *finisher, kiln_build *build)
{
    kiln_entry entry;
    kiln_buffer launches = {0};
    bool gains = load_if_it_gains(build, &entry, &launches);
    if (gains && finisher)
        improve(finisher, build, &entry, &launches);
    kiln_buffer_free(&launches);
    kiln_entry_free(&entry);
    return gains;
}

bool kiln_ready_may_gain(const kiln_build *build)
{
    return build->may_improve && build->entry_points && build->context->device->driver->finish &&
           kiln_cache_writes(&build->context->cache) && !build->request.unit->uncacheable_reason;
}

void kiln_ready_after_use(kiln_finisher *finisher, kiln_build *build)
{
    kiln_cache *cache = &build->context->cache;
    if (!kiln_ready_may_gain(build) || !atomic_exchange(&build->may_improve, false) ||
        !improve_if_it_gains(NULL, build))
        return;
    /* Without the claim, another process is at it, or nothing can be written. */
    int claim = kiln_cache_claim(cache, build->request.key, false);
    if (claim >= 0)
        improve_if_it_gains(finisher, build);
    kiln_unlock(claim);
}

clkiln_status kiln_ready_ahead(kiln_finisher *finisher, clkiln_context *context, const kiln_request *request,
                               const kiln_entry *entry, const kiln_buffer *shapes, bool *changed, bool *is_deferred,
                               clkiln_error **error)
{
    job own = {.finishing = {.shapes = KILN_ITEMS(shapes, kiln_kernel_shape),
                             .shape_count = KILN_ITEM_COUNT(shapes, kiln_kernel_shape)},
               .context = context,
               .request = request};
    kiln_entry better = *entry;
    clkiln_error *trouble = NULL;
    *changed = false;
    if (finish(finisher, &own, &better, &trouble) == CLKILN_OK) {
        const kiln_driver *driver = context->device->driver;
        *changed = !kiln_bytes_equal(better.fields[KILN_FIELD_NOTE], entry->fields[KILN_FIELD_NOTE]) ||
                   (!driver->holds && better.code != entry->code);
        for (size_t i = 0; driver->holds && i < own.finishing.shape_count; i++)
            *changed |= driver->holds(better.fields[KILN_FIELD_CODE], &own.finishing.shapes[i]);
        if (*changed)
            store(&own, &better, &trouble);
    }
    *is_deferred = own.finishing.is_deferred;
    kiln_buffer_free(&own.finishing.finished);
    return kiln_forward(error, trouble);
}
