/* clkiln_precompile: as much as this process can do, and then the rest in one new worker after another. */
#include "device/opencl.h"
#include "precompile/service.h"

#include <stdlib.h>

/* Replaces *result with what a new worker says, and returns whether to ask another. */
static bool ask_new_worker(kiln_workers *pool, const clkiln_precompile_desc *desc, clkiln_precompiled **result,
                           unsigned *tries, clkiln_error **error)
{
    kiln_outcome outcome;
    kiln_readiness told;
    kiln_errand_send(pool, 0, &(kiln_errand){KILN_PRECOMPILE, KILN_POOLS_DEVICE, .program = *desc}, 0);
    kiln_workers_wait(pool, &outcome);
    bool asks_again = false;
    if (kiln_get_readiness(&outcome, &told)) {
        clkiln_precompiled *before = *result;
        asks_again = !kiln_workers_in_process_reason(pool) && kiln_needs_new_worker(&told, tries);
        if (memcmp(told.result.key, before->key, sizeof before->key) != 0)
            kiln_raise(error, CLKILN_ERROR_IO, "a header has changed since the source read it; make a new source");
        told.result.written |= before->written;
        told.result.log = before->log;
        *result = kiln_precompiled_copy(&told.result, error);
        free(before);
    } else {
        kiln_raise_copy(error, outcome.error);
    }
    kiln_outcome_free(&outcome);
    kiln_workers_restart(pool);
    return asks_again && !*error;
}

static void finish_in_workers(clkiln_context *context, clkiln_precompile_desc desc, clkiln_precompiled **result,
                              clkiln_error **error)
{
    /* A bundle holds the headers as this process read them. Where there can be none, the worker reads the files. */
    clkiln_program_source *bundle = clkiln_program_source_bundle(desc.source, desc.options, NULL);
    desc.source = bundle ? bundle : desc.source;
    kiln_workers *pool = kiln_workers_new(
        &(kiln_workers_desc){.service = &kiln_precompile_service, .context = context, .limit = 1}, error);
    for (unsigned tries = 0; pool && ask_new_worker(pool, &desc, result, &tries, error);)
        continue;
    kiln_workers_free(pool);
    clkiln_program_source_unref(bundle);
}

clkiln_precompiled *clkiln_precompile_sized(clkiln_context *context, const clkiln_precompile_desc *desc,
                                            size_t launch_size, clkiln_error **error)
{
    clkiln_precompile_desc ours;
    void *launches = NULL;
    if (kiln_stuck(error) || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK ||
        KILN_ENTER_CL(error, context && ours.source && (ours.launches || !ours.launch_count),
                      "a context, a source and as many launches as it counts") != CLKILN_OK ||
        KILN_ARRAY_READ(&ours.launches, ours.launch_count, launch_size, &launches, error) != CLKILN_OK)
        return NULL;
    clkiln_error *trouble = NULL;
    kiln_sequel sequel;
    clkiln_precompiled *result = kiln_precompile_here(context, &ours, false, &sequel, &trouble);
    if (result && sequel == KILN_SEQUEL_NEEDED)
        finish_in_workers(context, ours, &result, &trouble);
    free(launches);
    if (kiln_forward(error, trouble) == CLKILN_OK)
        return result;
    free(result);
    return NULL;
}
